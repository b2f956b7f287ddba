//! Modules as objects.

use super::call_named;
use crate::system::call_embedded;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    Type::Module.class().define(cx, definitions![new, init, dict, repr]);
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Module> {
    let dict = Dict::empty();
    dict.make_namespace();
    Ok(Module::new_as(class.record_as(Type::Module.class())?, dict))
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: Module, #[named] name: Str, #[named] doc: Option<Value>) {
    this.add(cx, "__name__", name.value());
    this.add(cx, "__doc__", doc.unwrap_or(NONE));
    this.add(cx, "__package__", NONE);
    this.add(cx, "__loader__", NONE);
    this.add(cx, "__spec__", NONE);
}

#[builtin(getter, name = "__dict__")]
fn dict(this: Module) -> Dict {
    this.dict()
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Module) -> Result<Value> {
    let importlib = call_embedded(cx, "_startup", "complete", Vec::new())?;
    call_named(cx, importlib, "_module_repr", vec![this.value()])
}
