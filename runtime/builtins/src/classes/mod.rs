//! The object model as Python sees it: `object`, `type`, descriptors, callables, exceptions and introspection.

mod absent;
mod annotations;
mod async_generator;
mod attributes;
mod class;
mod code;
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
mod subtyping;
mod superclass;
mod wrappers;

pub(crate) use attributes::dir;
pub(crate) use class::module_of;
pub(crate) use mapping_proxy::MappingProxy;
use sidewinder_core::prelude::*;
pub(crate) use subtyping::is_instance;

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
    code::install(cx);
    finalizing::install();
    method::install(cx);
    descriptors::install(cx);
    generator::install(cx);
    async_generator::install(cx);
    annotations::install(cx);
    module::install(cx);
    absent::install(cx, builtins);
    exception::install(cx, builtins);
    exception_fields::install(cx);
    exception_group::install(cx, builtins);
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
pub(crate) fn call_named(cx: Cx, receiver: Value, name: &'static str, args: Vec<Value>) -> Result<Value> {
    let method = get_attribute(cx, receiver, Str::interned(name))?;
    call_with(cx, method, args, Vec::new())
}

/// The value given to a setter, which must be a string.
fn required_name(value: Option<Value>, complaint: impl FnOnce() -> String) -> Result<Str> {
    value.and_then(Str::of).ok_or_else(|| Type::TypeError.error(complaint()))
}
