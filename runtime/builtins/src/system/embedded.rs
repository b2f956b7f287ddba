//! The parts of the runtime that are written in Python. Invariant: each is run on first use, so it costs nothing at
//! start-up, and is kept where a program's own modules cannot replace it.

use super::importing::builtin_module;
use sidewinder_compiler::CodeUnit;
use sidewinder_core::prelude::*;

/// The code of the embedded file at `path`, if there is one.
pub fn embedded_code(path: &str, filename: &str, globals: Dict) -> Option<Code> {
    let unit = CodeUnit::from_bytes((vm().library().get().bytecode)(path)?.into(), filename);
    Some(Code::link(&unit.expect("this compiler built the library"), globals))
}

/// Runs `folder/name.py` in `module`, and says whether there is such a file.
#[collects]
pub(super) fn run_embedded(cx: Cx, folder: &'static str, name: String, module: Module) -> Result<bool> {
    let code = embedded_code(&format!("{folder}/{name}.py"), &format!("{EMBEDDED_PREFIX}{name}>"), module.dict());
    let Some(code) = code else { return Ok(false) };
    code.evaluate(cx, module.dict().value()).and(Ok(true))
}

/// A builtin module, or one of the library's `private` files.
#[builtin]
pub fn private_module(cx: Cx, name: Str) -> Result<Value> {
    let loaded = vm().extension_or("private modules", Dict::empty);
    if let Some(known) = loaded.get_name(name) {
        return Ok(known);
    }
    let made = load(cx, name)?;
    loaded.insert_name(cx, name, made.value());
    Ok(made.value())
}

/// A global of a [`private_module`].
#[collects]
pub fn embedded(cx: Cx, module: &'static str, name: &'static str) -> Result<Value> {
    get_attribute(cx, private_module(cx, Str::interned(module))?, Str::interned(name))
}

#[collects]
fn load(cx: Cx, name: Str) -> Result<Module> {
    let module = Module::named(cx, name);
    let text = name.to_string();
    if run_embedded(cx, "private", text, module)? {
        return Ok(module);
    }
    builtin_module(cx, name)?.ok_or_else(|| Type::ImportError.error(format!("the runtime has no module {name}")))
}

#[collects]
pub fn call_embedded(cx: Cx, module: &'static str, function: &'static str, args: Vec<Value>) -> Result<Value> {
    call_with(cx, embedded(cx, module, function)?, args, Vec::new())
}

/// Defines builtins that call the functions of the same names in an embedded module. Each is followed by its name in Python.
#[macro_export]
macro_rules! forwarded {
    ($module:literal: $($function:ident $name:literal),* $(,)?) => {$(
        #[builtin(name = $name)]
        fn $function(cx: Cx, _args: Args, keywords: Keywords) -> Result<Value> {
            call(cx, $crate::system::embedded(cx, $module, stringify!($function))?, keywords.args, keywords.names)
        }
    )*};
}
