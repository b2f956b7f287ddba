//! The builtins for people at a prompt. CPython's `site` adds most of them, and nothing imports that module here.

use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins
        .define(cx, definitions![leave, quit, show_help, show_copyright, show_credits, show_license, start_debugger]);
    let hook = Builtin::function(const { &breakpointhook::DEFINITION }, Some(super::sys())).value();
    super::sys().add(cx, "breakpointhook", hook);
    super::sys().add(cx, "__breakpointhook__", hook);
}

crate::forwarded! {
    "_interactive": leave "exit", quit "quit", show_help "help", show_copyright "copyright", show_credits "credits",
    show_license "license",
}

#[builtin(name = "breakpoint")]
fn start_debugger(cx: Cx, _args: Args, keywords: Keywords) -> Result<Value> {
    call(cx, super::sys_attribute("breakpointhook")?, keywords.args, keywords.names)
}

/// The debugger is called from here, so that the frame above it is the program's.
#[builtin]
fn breakpointhook(cx: Cx, _args: Args, keywords: Keywords) -> Result<Value> {
    match super::call_embedded(cx, "_interactive", "find_debugger", Vec::new())? {
        NONE => Ok(NONE),
        debugger => call(cx, debugger, keywords.args, keywords.names),
    }
}
