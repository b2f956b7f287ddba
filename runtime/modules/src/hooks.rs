//! `sys.settrace` and `sys.setprofile`.

use sidewinder_core::prelude::*;

pub(crate) const FUNCTIONS: &[Definition] = definitions![settrace, gettrace, setprofile, getprofile, call_tracing];

#[builtin]
fn settrace(cx: Cx, function: Value) {
    vm().hooks().install(cx, function, getprofile());
}

#[builtin]
fn gettrace() -> Value {
    vm().thread().trace()
}

#[builtin]
fn setprofile(cx: Cx, function: Value) {
    vm().hooks().install(cx, gettrace(), function);
}

#[builtin]
fn getprofile() -> Value {
    vm().thread().profile()
}

/// Lets a hook, such as a debugger, watch a call of its own.
#[builtin]
fn call_tracing(cx: Cx, function: Value, args: Tuple) -> Result<Value> {
    let was_in_hook = vm().thread().is_in_hook();
    vm().thread().set_is_in_hook(false);
    let outcome = call_with(cx, function, args.items().to_vec(), Vec::new());
    vm().thread().set_is_in_hook(was_in_hook);
    outcome
}
