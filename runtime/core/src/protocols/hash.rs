//! Hashing. Invariant: numbers and tuples hash as they do in CPython, since the order of a set depends on it.

use super::comparing::MAX_SIMPLE_DEPTH;
use crate::prelude::*;
use sidewinder_text::hash;

/// What CPython has for `None`.
const NONE_HASH: i64 = 0xfca8_6420;

/// For exact strings, numbers, `None` and tuples of those. `None` if it would take Python code.
#[residual(pure)]
#[inline]
pub fn simple_hash(value: Value) -> Option<i64> {
    match (value.int(), Str::exactly(value)) {
        (Some(n), _) => Some(hash::int(n)),
        (_, Some(text)) => Some(text.hash()),
        _ => hash_within(value, MAX_SIMPLE_DEPTH),
    }
}

fn hash_within(value: Value, depth: usize) -> Option<i64> {
    if let Some(n) = value.int() {
        Some(hash::int(n))
    } else if let Some(x) = value.float() {
        // Every NaN with the same bits is the same object here, so they can share a hash.
        Some(hash::float(x).unwrap_or(0))
    } else if let Some(tuple) = Tuple::exactly(value) {
        let depth = depth.checked_sub(1)?;
        let state = tuple
            .items()
            .iter()
            .try_fold(hash::TUPLE_START, |state, &item| Some(hash::tuple_step(state, hash_within(item, depth)?)))?;
        Some(hash::tuple_finish(state, tuple.len()))
    } else {
        match value {
            NONE => Some(NONE_HASH),
            TRUE | FALSE => Some((value == TRUE).into()),
            _ => Str::exactly(value)
                .map(Str::hash)
                .or_else(|| BigInt::exactly(value).map(|n| hash::big_int(&n.to_big()))),
        }
    }
}

/// `hash(value)`.
#[traced]
pub fn hash_of(cx: Cx, value: Value) -> Result<i64> {
    if let Some(hash) = simple_hash(value) {
        return Ok(hash);
    }
    match class_of(value).special(Name::Hash) {
        Some(method) if method != NONE => as_hash(call_method_0(cx, method, value)?),
        _ => Err(Type::TypeError.error_about("unhashable type: '{}'", value)),
    }
}

#[residual(writes())]
fn as_hash(result: Value) -> Result<i64> {
    let big = || as_big(result).map(|n| i64::try_from(&n).unwrap_or_else(|_| hash::big_int(&n)));
    let hash =
        result.int().or_else(big).ok_or_else(|| Type::TypeError.error("__hash__ method should return an integer"))?;
    Ok(if hash == -1 { -2 } else { hash })
}

/// Like `hash_of`, but a `TypeError` says what the value was to be used as.
#[traced]
pub fn hash_key(cx: Cx, key: Value, purpose: &'static str) -> Result<i64> {
    match hash_of(cx, key) {
        Err(error) if class_of(error.value()) == Type::TypeError.class() => Err(unusable_key(cx, key, purpose, error)),
        outcome => outcome,
    }
}

#[residual]
#[cold]
fn unusable_key(cx: Cx, key: Value, purpose: &'static str, error: Exception) -> Exception {
    match to_str(cx, error.value()) {
        Ok(reason) => Type::TypeError.error(format!("cannot use '{}' as a {purpose} ({reason})", type_name(key))),
        Err(other) => other,
    }
}
