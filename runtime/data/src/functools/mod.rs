//! `_functools`.

mod cache;
mod ordering;
mod partial;

use sidewinder_core::prelude::*;

#[builtin(name = "_functools")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    cache::install(cx, module);
    ordering::install(cx, module);
    partial::install(cx, module);
    module.define(cx, definitions![reduce]);
}

#[builtin]
fn reduce(cx: Cx, function: Value, iterable: Value, #[named] initial: Option<Value>) -> Result<Value> {
    if !is_iterable(iterable) {
        return Err(Type::TypeError.error("reduce() arg 2 must support iteration"));
    }
    let iterator = iterate(cx, iterable)?;
    let first = if initial.is_some() { initial } else { next_item(cx, iterator)? };
    let mut total = first.ok_or_else(|| Type::TypeError.error("reduce() of empty iterable with no initial value"))?;
    while let Some(item) = next_item(cx, iterator)? {
        total = call_2(cx, function, total, item)?;
    }
    Ok(total)
}

/// For the callables that become methods, as functions do.
#[builtin(traced, name = "__get__")]
fn bind(this: Value, instance: Value, _owner: Option<Value>) -> Value {
    if instance == NONE { this } else { Method::new(this, instance).value() }
}

fn callable(function: Value) -> Result<Value> {
    let is_callable = class_of(function).special(Name::Call).is_some();
    is_callable.then_some(function).ok_or_else(|| Type::TypeError.error("the first argument must be callable"))
}
