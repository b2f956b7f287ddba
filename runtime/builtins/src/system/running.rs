//! Running source text as the main module.

use super::os::from_os;
use crate::language::decode_file;
use crate::syntax_error;
use sidewinder_compiler::{Mode, Options, compile_with};
use sidewinder_core::prelude::*;
use sidewinder_core::remember_source;
use std::path::PathBuf;

const OPTIMIZATION: &str = "optimization";

/// The level of `-O`.
pub fn optimization() -> u8 {
    super::extension(OPTIMIZATION).and_then(Value::int).unwrap_or(0) as u8
}

#[collects]
pub fn set_optimization(cx: Cx, level: u8) {
    vm().extensions().insert_name(cx, Str::interned(OPTIMIZATION), from_length(level.into()));
    Module::new(vm().builtins()).add(cx, "__debug__", from_bool(level == 0));
}

/// Makes `__main__`.
#[collects]
pub fn main_module(cx: Cx) -> Module {
    let name = Str::interned("__main__");
    let module = Module::named(cx, name);
    for attribute in ["__package__", "__loader__", "__spec__"].to_vec() {
        module.add(cx, attribute, NONE);
    }
    module.add(cx, "__builtins__", vm().modules().get_name(Str::interned("builtins")).unwrap_or(NONE));
    vm().modules().insert_name(cx, name, module.value());
    module
}

#[collects]
pub fn run_file(cx: Cx, module: Module, path: PathBuf, bytes: Vec<u8>) -> Result<()> {
    let filename = from_os(&path);
    module.add(cx, "__file__", filename.value());
    module.add(cx, "__cached__", NONE);
    let source = decode_file(cx, bytes, filename)?;
    run_source(cx, module, filename, source)
}

#[collects]
pub fn run_source(cx: Cx, module: Module, filename: Str, source: String) -> Result<()> {
    let name = filename.to_string();
    let compiled =
        compile_with(&source, &name, Mode::Module, Options { optimization: optimization(), ..Options::default() });
    let code = match compiled {
        Ok(unit) => Code::link(&unit, module.dict()),
        Err(error) => return Err(syntax_error(error, filename, &source)),
    };
    remember_source(&name, &source);
    let unit = code.unit().get().clone();
    crate::report::issue_warnings(cx, unit, Str::from(source).value())?;
    code.evaluate(cx, module.dict().value()).map(drop)
}
