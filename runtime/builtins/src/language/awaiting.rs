//! The asynchronous iterator protocol: `async for`, `aiter` and `anext`.

use crate::classes::call_named;
use sidewinder_compiler::AwaitSource;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    define_intrinsics!(AsyncIterator => start_loop, AsyncNext => next_in_loop, IsAsyncStop => is_stop);
    builtins.define(cx, definitions![aiter, anext]);
    let members = definitions![wait, iter, next, send, throw, close];
    Class::builtin(cx, ClassSpec::of::<NextOrDefault>("anext_awaitable").sealed(), members);
}

#[traced]
fn call_special(cx: Cx, object: Value, name: Name, complaint: &'static str) -> Result<Value> {
    match class_of(object).special(name) {
        Some(method) => call_method_0(cx, method, object),
        None => Err(Type::TypeError.error_about(complaint, object)),
    }
}

#[traced]
fn checked_iterator(iterator: Value, complaint: &'static str) -> Result<Value> {
    if class_of(iterator).special(Name::AsyncNext).is_some() {
        Ok(iterator)
    } else {
        Err(Type::TypeError.error_about(complaint, iterator))
    }
}

#[builtin(traced)]
fn start_loop(cx: Cx, iterable: Value) -> Result<Value> {
    let iterator =
        call_special(cx, iterable, Name::AsyncIter, "'async for' requires an object with __aiter__ method, got {}")?;
    checked_iterator(iterator, "'async for' received an object from __aiter__ that does not implement __anext__: {}")
}

#[builtin(traced)]
fn next_in_loop(cx: Cx, iterator: Value) -> Result<Value> {
    call_special(cx, iterator, Name::AsyncNext, "'async for' requires an iterator with __anext__ method, got {}")
}

#[builtin(traced)]
fn is_stop(exception: Exception) -> bool {
    exception.is(Type::StopAsyncIteration)
}

#[builtin(traced)]
fn aiter(cx: Cx, iterable: Value) -> Result<Value> {
    let iterator = call_special(cx, iterable, Name::AsyncIter, "'{}' object is not an async iterable")?;
    checked_iterator(iterator, "aiter() returned not an async iterator of type '{}'")
}

#[builtin(traced)]
fn anext(cx: Cx, iterator: Value, default: Option<Value>) -> Result<Value> {
    let awaitable = call_special(cx, iterator, Name::AsyncNext, "'{}' object is not an async iterator")?;
    Ok(if let Some(default) = default {
        NextOrDefault::new(awaitable, default, Value::NULL).value()
    } else {
        awaitable
    })
}

/// Waits for `awaitable`, and gives `default` if that ends the iteration.
#[object]
struct NextOrDefault {
    #[immutable]
    awaitable: Value,
    #[immutable]
    default: Value,
    /// Null until it has started.
    iterator: Value,
}

sidewinder_core::builtin_handles!(NextOrDefault "anext_awaitable");

#[collects]
impl NextOrDefault {
    fn forward(self, cx: Cx, method: &'static str, args: Vec<Value>) -> Result<Value> {
        let iterator = match non_null(self.iterator()) {
            Some(started) => started,
            None => sidewinder_core::awaited_iterator(cx, self.awaitable(), AwaitSource::Expression)?,
        };
        self.set_iterator(iterator);
        let is_plain_step = method == "send" && args == [NONE] && Generator::of(iterator).is_none();
        let outcome = if is_plain_step { advance(cx, iterator) } else { call_named(cx, iterator, method, args) };
        outcome.map_err(|error| if is_stop(error) { Type::StopIteration.error_with(self.default()) } else { error })
    }
}

#[builtin(name = "__await__")]
fn wait(this: NextOrDefault) -> NextOrDefault {
    this
}

#[builtin(name = "__iter__")]
fn iter(this: NextOrDefault) -> NextOrDefault {
    this
}

#[builtin(name = "__next__")]
fn next(cx: Cx, this: NextOrDefault) -> Result<Value> {
    send(cx, this, NONE)
}

#[builtin]
fn send(cx: Cx, this: NextOrDefault, value: Value) -> Result<Value> {
    this.forward(cx, "send", vec![value])
}

#[builtin]
fn throw(cx: Cx, this: NextOrDefault, args: Args) -> Result<Value> {
    this.forward(cx, "throw", args.iter().collect())
}

#[builtin]
fn close(cx: Cx, this: NextOrDefault) -> Result<Value> {
    this.forward(cx, "close", Vec::new())
}
