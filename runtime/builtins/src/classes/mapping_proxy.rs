//! A read-only view of a mapping. Invariant: no Python code gets hold of a class's dict through one, since a change must bump
//! the class's version.

use super::call_named;
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;

#[object]
pub(crate) struct MappingProxy {
    #[immutable]
    pub mapping: Value,
}

builtin_handles!(MappingProxy "mappingproxy");

#[collects]
pub(super) fn install(cx: Cx) {
    let members = definitions![new, item, has, len, iter, get, keys, values, items, copy, backwards, repr, text];
    let class = Class::builtin(cx, ClassSpec::of::<MappingProxy>("mappingproxy").sealed(), members);
    class.define(cx, definitions![union, reflected_union, update, hash, crate::language::class_get_item]);
    class.define(cx, COMPARISONS);
}

impl MappingProxy {
    /// What the other operand of an operator gets to see.
    fn operand(self) -> Value {
        Dict::exactly(self.mapping()).map_or(self.mapping(), |dict| dict.copy().value())
    }
}

#[builtin(static_method, name = "__new__")]
fn new(_class: Class, #[named] mapping: Value) -> Result<MappingProxy> {
    if class_of(mapping).special(Name::GetItem).is_none() || List::of(mapping).is_some() || Tuple::of(mapping).is_some()
    {
        return Err(Type::TypeError.error_about("mappingproxy() argument must be a mapping, not {}", mapping));
    }
    Ok(MappingProxy::new(mapping))
}

#[builtin(traced, name = "__getitem__")]
fn item(cx: Cx, this: MappingProxy, key: Value) -> Result<Value> {
    get_item(cx, this.mapping(), key)
}

#[builtin(traced, name = "__contains__")]
fn has(cx: Cx, this: MappingProxy, key: Value) -> Result<bool> {
    contains(cx, this.mapping(), key)
}

#[builtin(name = "__len__")]
fn len(cx: Cx, this: MappingProxy) -> Result<i64> {
    length(cx, this.mapping())
}

#[builtin(name = "__iter__")]
fn iter(cx: Cx, this: MappingProxy) -> Result<Value> {
    iterate(cx, this.mapping())
}

#[builtin]
fn get(cx: Cx, this: MappingProxy, key: Value, default: Option<Value>) -> Result<Option<Value>> {
    match Dict::exactly(this.mapping()) {
        Some(dict) => Ok(dict.get(cx, key)?.or(default)),
        None => call_named(cx, this.mapping(), "get", vec![key, default.unwrap_or(NONE)]).map(Some),
    }
}

macro_rules! forwarded_methods {
    ($($function:ident $name:literal)*) => {$(
        #[builtin(name = $name)]
        fn $function(cx: Cx, this: MappingProxy) -> Result<Value> {
            call_named(cx, this.mapping(), $name, Vec::new())
        }
    )*};
}

forwarded_methods!(keys "keys" values "values" items "items" copy "copy" backwards "__reversed__");

#[collects]
fn compare_contents(cx: Cx, operator: Comparison, proxy: MappingProxy, other: Value) -> Result<Value> {
    compare(cx, operator, proxy.operand(), other)
}

crate::containers::comparison_methods!(compare_contents, MappingProxy);

#[builtin(name = "__or__")]
fn union(cx: Cx, this: MappingProxy, other: Value) -> Result<Value> {
    binary(cx, BinaryOperator::Or, this.operand(), MappingProxy::of(other).map_or(other, MappingProxy::operand), false)
}

#[builtin(name = "__ror__")]
fn reflected_union(cx: Cx, this: MappingProxy, other: Value) -> Result<Value> {
    binary(cx, BinaryOperator::Or, other, this.operand(), false)
}

#[builtin(name = "__ior__")]
fn update(_proxy: MappingProxy, _other: Value) -> Result<()> {
    Err(Type::TypeError.error("'|=' is not supported by mappingproxy; use '|' instead"))
}

#[builtin(name = "__hash__")]
fn hash(cx: Cx, this: MappingProxy) -> Result<i64> {
    hash_of(cx, this.mapping())
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: MappingProxy) -> Result<Str> {
    let entries = to_repr(cx, this.mapping())?;
    Ok(format!("mappingproxy({entries})").into())
}

#[builtin(name = "__str__")]
fn text(cx: Cx, this: MappingProxy) -> Result<Str> {
    to_str(cx, this.mapping())
}
