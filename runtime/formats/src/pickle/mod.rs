//! `_pickle`. Invariant: it writes the instructions that CPython's does, and shares an object exactly where `is` would.

mod buffer;
mod building;
mod input;
mod loading;
mod opcodes;
mod output;
mod pickler;
mod reducing;
mod saving;
mod unpickler;

use sidewinder_builtins::ModuleError;
use sidewinder_builtins::system::import_name;
use sidewinder_core::prelude::*;

const PICKLING_ERROR: ModuleError = ModuleError("_pickle.PicklingError");
const UNPICKLING_ERROR: ModuleError = ModuleError("_pickle.UnpicklingError");
const HIGHEST_PROTOCOL: u8 = 5;

#[builtin(name = "_pickle")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    let base = ModuleError("_pickle.PickleError").define(cx, module, Type::Exception);
    PICKLING_ERROR.define_under(cx, module, base);
    UNPICKLING_ERROR.define_under(cx, module, base);
    buffer::install(cx, module);
    pickler::install(cx, module);
    unpickler::install(cx, module);
}

/// A module and a name in it, as the other major version of Python has them, by two tables of `_compat_pickle`.
#[collects]
fn translated(cx: Cx, module: Value, name: Value, [names, modules]: [&'static str; 2]) -> Result<(Value, Value)> {
    let (table, key) = (import_name(cx, "_compat_pickle", names)?, Tuple::pair(module, name).value());
    if contains(cx, table, key)? {
        let renamed = get_item(cx, table, key)?;
        return Ok((get_item(cx, renamed, from_length(0))?, get_item(cx, renamed, from_length(1))?));
    }
    let table = import_name(cx, "_compat_pickle", modules)?;
    Ok((if contains(cx, table, module)? { get_item(cx, table, module)? } else { module }, name))
}

#[collects]
fn builtin_named(cx: Cx, name: &'static str) -> Result<Value> {
    get_item(cx, vm().builtins().value(), Str::interned(name).value())
}
