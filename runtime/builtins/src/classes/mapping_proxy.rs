//! A class's `__dict__`. Invariant: no Python code gets hold of the dict, since a change must bump the class's version.

use super::call_named;
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;

#[object]
pub(crate) struct MappingProxy {
    #[immutable]
    pub dict: Dict,
}

builtin_handles!(MappingProxy "mappingproxy");

#[collects]
pub(super) fn install(cx: Cx) {
    let members = definitions![item, has, len, iter, get, keys, values, items, copy, is_equal, repr, text];
    let class = Class::builtin(cx, ClassSpec::of::<MappingProxy>("mappingproxy").sealed(), members);
    class.set_own(cx, Name::Hash.str(), Some(NONE));
}

#[builtin(name = "__getitem__")]
fn item(cx: Cx, this: MappingProxy, key: Value) -> Result<Value> {
    get_item(cx, this.dict().value(), key)
}

#[builtin(name = "__contains__")]
fn has(cx: Cx, this: MappingProxy, key: Value) -> Result<bool> {
    Ok(this.dict().get(cx, key)?.is_some())
}

#[builtin(name = "__len__")]
fn len(this: MappingProxy) -> usize {
    this.dict().length()
}

#[builtin(name = "__iter__")]
fn iter(cx: Cx, this: MappingProxy) -> Result<Value> {
    iterate(cx, this.dict().value())
}

#[builtin]
fn get(cx: Cx, this: MappingProxy, key: Value, default: Option<Value>) -> Result<Option<Value>> {
    Ok(this.dict().get(cx, key)?.or(default))
}

#[builtin]
fn keys(cx: Cx, this: MappingProxy) -> Result<Value> {
    call_named(cx, this.dict().value(), "keys", Vec::new())
}

#[builtin]
fn values(cx: Cx, this: MappingProxy) -> Result<Value> {
    call_named(cx, this.dict().value(), "values", Vec::new())
}

#[builtin]
fn items(cx: Cx, this: MappingProxy) -> Result<Value> {
    call_named(cx, this.dict().value(), "items", Vec::new())
}

#[builtin]
fn copy(this: MappingProxy) -> Dict {
    this.dict().copy()
}

#[builtin(name = "__eq__")]
fn is_equal(cx: Cx, this: MappingProxy, other: Value) -> Result<Value> {
    compare(cx, Comparison::Equal, this.dict().copy().value(), other)
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: MappingProxy) -> Result<Str> {
    let entries = text(cx, this)?;
    Ok(format!("mappingproxy({entries})").into())
}

#[builtin(name = "__str__")]
fn text(cx: Cx, this: MappingProxy) -> Result<Str> {
    to_repr(cx, this.dict().value())
}
