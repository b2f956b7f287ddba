//! Hashing. Invariant: numbers and tuples hash as they do in CPython, since the order of a set depends on it.

use super::comparing::MAX_SIMPLE_DEPTH;
use crate::objects::as_wide;
use crate::prelude::*;
use sidewinder_text::hash;

/// What CPython has for `None`.
const NONE_HASH: i64 = 0xfca8_6420;

/// For exact builtin values, objects that hash by identity, and tuples of those. `None` if it would take Python code.
#[residual(writes())]
#[inline(always)]
pub fn simple_hash(value: Value) -> Option<i64> {
    hash_within(value, MAX_SIMPLE_DEPTH)
}

/// For one of a code object's constants, which the compiler has been able to recurse through.
pub(crate) fn constant_hash(constant: Value) -> i64 {
    hash_within(constant, usize::MAX).expect("a constant hashes without Python code")
}

#[inline(always)]
fn hash_within(value: Value, depth: usize) -> Option<i64> {
    match (value.int(), Str::exactly(value)) {
        (Some(n), _) => Some(hash::int(n)),
        (_, Some(text)) => Some(text.hash()),
        _ => hash_other(value, depth),
    }
}

fn hash_other(value: Value, depth: usize) -> Option<i64> {
    if let Some(tuple) = Tuple::inheriting(value, Name::Hash) {
        if tuple.cached_hash() == 0 {
            let depth = depth.checked_sub(1)?;
            let step = |state, &item| Some(hash::tuple_step(state, hash_within(item, depth)?));
            let state = tuple.items().iter().try_fold(hash::TUPLE_START, step)?;
            tuple.set_cached_hash(hash::tuple_finish(state, tuple.len()));
        }
        return Some(tuple.cached_hash());
    }
    Some(match value {
        // Every NaN with the same bits is the same object here, so they can share a hash.
        _ if let Some(x) = value.float() => hash::float(x).unwrap_or(0),
        NONE => NONE_HASH,
        TRUE | FALSE => (value == TRUE).into(),
        _ if Instance::of(value).is_some() || Class::of(value).is_some() => return inherited_hash(value),
        _ if let Some(n) = as_wide(value) => hash::wide_int(n),
        _ if let Some(n) = BigInt::exactly(value) => hash::big_int(&n.to_big()),
        _ if let Some(data) = Bytes::exactly(value) => hash_bytes(data.bytes()),
        _ if let Some(set) = FrozenSet::exactly(value) => set.hash(),
        _ if let Some(z) = Complex::exactly(value) => hash::complex(z.real(), z.imaginary()),
        _ => return inherited_hash(value),
    })
}

#[inline(always)]
fn inherited_hash(value: Value) -> Option<i64> {
    (Class::exactly(value).is_some() || class_of(value).inherits(Type::Object, Name::Hash))
        .then(|| identity_hash(value))
}

#[collects]
impl Tuple {
    /// What `tuple.__hash__` gives. As in CPython, its items are asked once.
    pub fn hash(self, cx: Cx) -> Result<i64> {
        if self.cached_hash() == 0 {
            let (_deeper, mut state) = (deeper()?, hash::TUPLE_START);
            for index in 0..self.len() {
                state = hash::tuple_step(state, hash_of(cx, self.get(index))?);
            }
            self.set_cached_hash(hash::tuple_finish(state, self.len()));
        }
        Ok(self.cached_hash())
    }
}

/// The low bits of an address are zeros, which would crowd a table.
#[residual(writes())]
pub fn identity_hash(value: Value) -> i64 {
    let address = || value.object().map_or(value.bits(), |object| object.identity());
    (value.float().map_or_else(address, f64::to_bits) >> 3) as i64
}

/// `hash(value)`.
#[traced]
pub fn hash_of(cx: Cx, value: Value) -> Result<i64> {
    // A trace that follows the method of an instance may not have to allocate that.
    if !(tracing() && Instance::of(value).is_some())
        && let Some(hash) = simple_hash(value)
    {
        return Ok(hash);
    }
    match class_of(value).special(Name::Hash) {
        Some(method) if method != NONE => as_hash(call_method_0(cx, method, value)?),
        _ => Err(Type::TypeError.error_about("unhashable type: '{}'", value)),
    }
}

#[traced]
fn as_hash(result: Value) -> Result<i64> {
    match result.int() {
        Some(hash) if hash != -1 => Ok(hash),
        _ => as_unusual_hash(result),
    }
}

#[residual(writes())]
fn as_unusual_hash(result: Value) -> Result<i64> {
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
