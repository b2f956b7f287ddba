//! Finding bytes in `bytes` and `bytearray`. Invariant: the receiver is searched in place, and never copied.

use super::binary::{BYTE_RANGE, Binary, to_byte};
use crate::scalars::strings::spans::{End, first_match, has_affix, search, span_of};
use sidewinder_core::prelude::*;
use std::ops::Range;

pub(super) const METHODS: &[Definition] =
    definitions![has, find, rfind, index, rindex, count, startswith, endswith, removeprefix, removesuffix];

/// What is sought, if it is bytes-like or one byte as an integer.
#[collects]
fn needle(cx: Cx, sought: Value) -> Result<Option<Binary>> {
    if let Some(part) = Binary::try_like(sought)? {
        return Ok(Some(part));
    } else if class_of(sought).special(Name::Index).is_none() {
        return Ok(None);
    }
    let byte = to_byte(cx, sought, BYTE_RANGE)?;
    Ok(Some(Binary::from(Bytes::new(&[byte]))))
}

#[collects]
fn query(
    cx: Cx,
    binary: Binary,
    sought: Value,
    start: Option<Value>,
    end: Option<Value>,
) -> Result<(Binary, Range<usize>)> {
    let Some(part) = needle(cx, sought)? else {
        return Err(Type::TypeError.error_about("argument should be integer or bytes-like object, not '{}'", sought));
    };
    let span = span_of(cx, binary, start, end)?;
    Ok((part, span))
}

#[builtin(name = "__contains__")]
fn has(cx: Cx, this: Binary, sought: Value) -> Result<bool> {
    let part = needle(cx, sought)?.map_or_else(|| Binary::like(sought), Ok)?;
    Ok(first_match(this, part, 0..this.size(), End::Left).is_some())
}

macro_rules! finders {
    ($($find:ident $index:ident $End:ident),*) => {$(
        #[builtin]
        fn $find(cx: Cx, this: Binary, sought: Value, start: Option<Value>, end: Option<Value>) -> Result<i64> {
            let (part, span) = query(cx, this, sought, start, end)?;
            Ok(first_match(this, part, span, End::$End).map_or(-1, |position| position as i64))
        }

        #[builtin]
        fn $index(cx: Cx, this: Binary, sought: Value, start: Option<Value>, end: Option<Value>) -> Result<usize> {
            let (part, span) = query(cx, this, sought, start, end)?;
            first_match(this, part, span, End::$End).ok_or_else(|| Type::ValueError.error("subsection not found"))
        }
    )*};
}

finders!(find index Left, rfind rindex Right);

#[builtin]
fn count(cx: Cx, this: Binary, sought: Value, start: Option<Value>, end: Option<Value>) -> Result<usize> {
    let ((part, span), mut total) = (query(cx, this, sought, start, end)?, 0);
    search(this, part, span, End::Left, usize::MAX, |_| total += 1);
    Ok(total)
}

fn has_any_affix(method: &str, binary: Binary, affixes: Value, span: Range<usize>, end: End) -> Result<bool> {
    let Some(choices) = Tuple::of(affixes) else {
        let complaint = || format!("{method} first arg must be bytes or a tuple of bytes, not {}", type_name(affixes));
        let affix = Binary::try_like(affixes)?.ok_or_else(|| Type::TypeError.error(complaint()))?;
        return Ok(has_affix(binary, affix, span, end));
    };
    for &affix in choices.items() {
        if has_affix(binary, Binary::like(affix)?, span.clone(), end) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[builtin]
fn startswith(cx: Cx, this: Binary, prefixes: Value, start: Option<Value>, end: Option<Value>) -> Result<bool> {
    let span = span_of(cx, this, start, end)?;
    has_any_affix("startswith", this, prefixes, span, End::Left)
}

#[builtin]
fn endswith(cx: Cx, this: Binary, suffixes: Value, start: Option<Value>, end: Option<Value>) -> Result<bool> {
    let span = span_of(cx, this, start, end)?;
    has_any_affix("endswith", this, suffixes, span, End::Right)
}

/// The size of `affix` if it is at that end, or else zero.
fn affix_size(binary: Binary, affix: Value, end: End) -> Result<usize> {
    let affix = Binary::like(affix)?;
    Ok(if has_affix(binary, affix, 0..binary.size(), end) { affix.size() } else { 0 })
}

#[builtin]
fn removeprefix(this: Binary, prefix: Value) -> Result<Value> {
    this.part(affix_size(this, prefix, End::Left)?..this.size())
}

#[builtin]
fn removesuffix(this: Binary, suffix: Value) -> Result<Value> {
    this.part(0..this.size() - affix_size(this, suffix, End::Right)?)
}
