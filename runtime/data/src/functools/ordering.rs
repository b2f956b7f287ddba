//! `cmp_to_key`.

use sidewinder_builtins::comparison_methods;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let class = Class::builtin(cx, ClassSpec::of::<KeyWrapper>("functools.KeyWrapper").sealed(), COMPARISONS);
    class.define(cx, definitions![wrap, wrapped, set_wrapped]);
    class.set_own(cx, Name::Hash.str(), Some(NONE));
    module.define(cx, definitions![cmp_to_key]);
}

#[object]
struct KeyWrapper {
    #[immutable]
    function: Value,
    /// Null in the one that makes the others.
    item: Value,
}

sidewinder_core::builtin_handles!(KeyWrapper "functools.KeyWrapper");

#[builtin]
fn cmp_to_key(#[named] mycmp: Value) -> KeyWrapper {
    KeyWrapper::new(mycmp, Value::NULL)
}

#[builtin(traced, name = "__call__")]
fn wrap(this: KeyWrapper, #[named] obj: Value) -> KeyWrapper {
    KeyWrapper::new(this.function(), obj)
}

#[builtin(getter, name = "obj")]
fn wrapped(this: KeyWrapper) -> Option<Value> {
    non_null(this.item())
}

#[builtin(setter, name = "obj")]
fn set_wrapped(this: KeyWrapper, item: Option<Value>) {
    this.set_item(item.unwrap_or(Value::NULL));
}

#[collects]
fn compare_keys(cx: Cx, operator: Comparison, key: KeyWrapper, other: Value) -> Result<Value> {
    let other = KeyWrapper::of(other).ok_or_else(|| Type::TypeError.error("other argument must be K instance"))?;
    let (left, right) = wrapped(key).zip(wrapped(other)).ok_or_else(|| Type::AttributeError.error("object"))?;
    compare(cx, operator, call_2(cx, key.function(), left, right)?, from_length(0))
}

comparison_methods!(compare_keys, KeyWrapper);
