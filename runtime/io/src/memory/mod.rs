//! The streams that are kept in memory. Invariant: the position may lie beyond the end, and writing there pads with zeros.

mod bytes;
mod strings;

use sidewinder_builtins::call_named;
use sidewinder_core::prelude::*;
use std::ops::Range;

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    bytes::install(cx, module);
    strings::install(cx, module);
}

/// What a read of at most `most` would get.
fn span_from(position: usize, length: usize, most: Option<usize>) -> Range<usize> {
    position.min(length)..position.saturating_add(most.unwrap_or(usize::MAX)).min(length)
}

/// The last part of a pickled state.
fn attributes(stream: Value) -> Result<Value> {
    let own = instance_dict(stream)?;
    Ok(if own.length() == 0 { NONE } else { own.copy().value() })
}

/// Checks a pickled state that should have `count` parts, of which the last two are the position and the attributes.
fn checked_state(stream: Value, state: Value, count: usize) -> Result<Tuple> {
    let (class, given) = (crate::support::class_name(stream), type_name(state));
    let complaint =
        || Type::TypeError.error(format!("{class}.__setstate__ argument should be {count}-tuple, got {given}"));
    Tuple::of(state).filter(|state| state.len() >= count).ok_or_else(complaint)
}

/// Returns the position.
#[collects]
fn restore(cx: Cx, stream: Value, position: Value, saved: Value) -> Result<usize> {
    if as_big(position).is_none() {
        return Err(Type::TypeError.error_about("the position in a state must be an integer, not {}", position));
    }
    let position = usize::try_from(to_index(cx, position)?)
        .map_err(|_| Type::ValueError.error("position value cannot be negative"))?;
    if Dict::of(saved).is_some() {
        call_named(cx, instance_dict(stream)?.value(), "update", vec![saved])?;
    } else if saved != NONE {
        return Err(Type::TypeError.error_about("the last item of a state should be a dict, got a {}", saved));
    }
    Ok(position)
}

/// Defines the methods that only need the stream to be open.
macro_rules! abilities {
    ($This:ident; $($method:ident $answer:literal)*) => {$(
        #[builtin]
        fn $method(this: $This) -> Result<bool> {
            this.open().and(Ok($answer))
        }
    )*};
}
use abilities;
