//! What `await` and `yield from` delegate to. Invariant: it is an iterator or a coroutine.

use crate::prelude::*;
use sidewinder_compiler::AwaitSource;

#[traced]
#[inline]
fn as_coroutine(value: Value) -> Option<Generator> {
    let generator = Generator::of(value)?;
    if generator.is_coroutine() { Some(generator) } else { None }
}

#[residual(pure)]
fn is_awaitable(code: Code) -> bool {
    code.unit().get().is_awaitable
}

#[traced]
pub(super) fn delegated_iterator(cx: Cx, code: Code, iterable: Value) -> Result<Value> {
    if as_coroutine(iterable).is_some() {
        if is_awaitable(code) {
            return Ok(iterable);
        }
        return Err(Type::TypeError.fixed_error("cannot 'yield from' a coroutine object in a non-coroutine generator"));
    }
    iterate(cx, iterable)
}

#[traced]
pub fn awaited_iterator(cx: Cx, awaitable: Value, source: AwaitSource) -> Result<Value> {
    if let Some(coroutine) = as_coroutine(awaitable) {
        if coroutine.progress() == Progress::Suspended {
            return Err(Type::RuntimeError.fixed_error("coroutine is being awaited already"));
        }
        return Ok(awaitable);
    } else if let Some(generator) = Generator::exactly(awaitable)
        && is_awaitable(promote(generator.code()))
    {
        return Ok(awaitable);
    }
    let Some(method) = class_of(awaitable).special(Name::Await) else { return Err(not_awaitable(awaitable, source)) };
    let iterator = call_method_0(cx, method, awaitable)?;
    if as_coroutine(iterator).is_some() {
        Err(Type::TypeError.fixed_error("__await__() returned a coroutine"))
    } else if class_of(iterator).special(Name::Next).is_none() {
        Err(Type::TypeError.error_about("__await__() returned non-iterator of type '{}'", iterator))
    } else {
        Ok(iterator)
    }
}

#[residual(writes())]
#[cold]
fn not_awaitable(culprit: Value, source: AwaitSource) -> Exception {
    let template = match source {
        AwaitSource::Expression => "'{}' object can't be awaited",
        AwaitSource::Enter => "'async with' received an object from __aenter__ that does not implement __await__: {}",
        AwaitSource::Exit => "'async with' received an object from __aexit__ that does not implement __await__: {}",
        AwaitSource::Next => "'async for' received an invalid object from __anext__: {}",
    };
    Type::TypeError.error_about(template, culprit)
}
