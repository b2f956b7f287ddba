//! The object model as Python sees it: `object`, `type`, descriptors, callables, exceptions and introspection.

mod annotations;
mod async_generator;
pub(crate) mod async_hooks;
mod attributes;
mod builtin_function;
mod cell;
mod class;
mod class_layout;
mod code;
mod code_changes;
mod creation;
mod descriptors;
mod exception;
pub(crate) mod exception_fields;
pub(crate) mod exception_group;
mod finalizing;
mod function;
mod generator;
mod instance;
mod mapping_proxy;
mod method;
mod module;
mod property;
mod structure;
mod subtyping;
mod superclass;
mod traceback;
pub(crate) mod unicode_errors;
mod weak;
mod wrappers;

pub(crate) use attributes::dir;
pub use class::full_name;
pub(crate) use class::module_of;
pub(crate) use mapping_proxy::MappingProxy;
use sidewinder_core::prelude::*;
pub use structure::{structure, structure_class, structure_fields};
pub use subtyping::{is_instance, is_subclass};
pub use weak::{first_weak_reference, note_weak_reference, weak_references};

#[collects]
pub(crate) fn install(cx: Cx, builtins: Module) {
    instance::install(cx, builtins);
    attributes::install(cx, builtins);
    class::install(cx, builtins);
    creation::install(cx, builtins);
    subtyping::install(cx, builtins);
    mapping_proxy::install(cx);
    wrappers::install(cx, builtins);
    property::install(cx, builtins);
    superclass::install(cx, builtins);
    function::install(cx);
    cell::install(cx);
    traceback::install(cx);
    code::install(cx);
    code_changes::install(cx);
    finalizing::install();
    method::install(cx);
    builtin_function::install(cx);
    descriptors::install(cx);
    structure::install(cx);
    generator::install(cx);
    async_generator::install(cx);
    annotations::install(cx);
    module::install(cx);
    exception::install(cx, builtins);
    exception_fields::install(cx);
    unicode_errors::install(cx);
    exception_group::install(cx, builtins);
}

/// A read-only view of `dict`.
pub fn mapping_proxy(dict: Dict) -> Value {
    MappingProxy::new(dict.value()).value()
}

/// `id(value)`. Floats with the same bits are one object, boxed or not, and their ids lie beyond all the others.
fn identity(value: Value) -> u128 {
    match value.float() {
        Some(x) => 1 << 64 | u128::from(x.to_bits()),
        None => value.object().map_or(value.bits(), |object| object.identity()).into(),
    }
}

/// As a `repr` shows it.
pub fn address(value: Value) -> String {
    format!("{:#014x}", identity(value))
}

/// `receiver.name(*args)`.
#[collects]
pub fn call_named(cx: Cx, receiver: Value, name: &'static str, args: Vec<Value>) -> Result<Value> {
    let interned = Str::interned(name);
    match (unbound_method(receiver, interned), args.len()) {
        (Some(method), 0) => call_1(cx, method, receiver),
        (Some(method), 1) => call_2(cx, method, receiver, args[0]),
        _ => call_with(cx, get_attribute(cx, receiver, interned)?, args, Vec::new()),
    }
}

/// The value given to a setter, which must be a string.
fn required_name(value: Option<Value>, complaint: impl FnOnce() -> String) -> Result<Str> {
    value.and_then(Str::of).ok_or_else(|| Type::TypeError.error(complaint()))
}

/// The value given to a setter, which must be a bool.
pub(crate) fn assigned_flag(value: Option<Value>) -> Result<bool> {
    match value {
        Some(flag @ (TRUE | FALSE)) => Ok(flag == TRUE),
        Some(_) => Err(Type::TypeError.error("attribute value type must be bool")),
        None => Err(Type::TypeError.error("can't delete numeric/char attribute")),
    }
}
