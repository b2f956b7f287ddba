//! Taking `bytes` and `bytearray` apart, and joining them.

use super::binary::Binary;
use crate::scalars::strings::spans::{End, around, between, limit_of, lines, list_parts, nonempty, words};
use sidewinder_core::prelude::*;
use std::borrow::Cow;
use std::ops::Range;

pub(super) const METHODS: &[Definition] = definitions![split, rsplit, splitlines, partition, rpartition, join, replace];

fn list_of(binary: Binary, spans: Vec<Range<usize>>) -> Result<List> {
    list_parts(spans, |span| binary.part(span))
}

fn split_from(from: End, binary: Binary, separator: Option<Value>, limit: Option<i64>) -> Result<List> {
    let spans = match separator {
        None | Some(NONE) => words(binary, from, limit_of(limit)),
        Some(separator) => between(binary, nonempty(Binary::like(separator)?)?, from, limit_of(limit)),
    };
    list_of(binary, spans?)
}

#[builtin]
fn split(this: Binary, #[named] sep: Option<Value>, #[named] maxsplit: Option<i64>) -> Result<List> {
    split_from(End::Left, this, sep, maxsplit)
}

#[builtin]
fn rsplit(this: Binary, #[named] sep: Option<Value>, #[named] maxsplit: Option<i64>) -> Result<List> {
    split_from(End::Right, this, sep, maxsplit)
}

#[builtin]
fn splitlines(this: Binary, #[named] keepends: Option<bool>) -> Result<List> {
    list_of(this, lines(this, keepends == Some(true))?)
}

/// `bytes` hands back the very separator that it was given, whatever its type.
fn partition_from(from: End, binary: Binary, separator: Value) -> Result<Tuple> {
    let [before, found, after] = around(binary, Binary::like(separator)?, from)?;
    let middle = if found.is_empty() || binary.is_mutable() { binary.part(found)? } else { separator };
    Ok(Tuple::new(&[binary.part(before)?, middle, binary.part(after)?]))
}

#[builtin]
fn partition(this: Binary, separator: Value) -> Result<Tuple> {
    partition_from(End::Left, this, separator)
}

#[builtin]
fn rpartition(this: Binary, separator: Value) -> Result<Tuple> {
    partition_from(End::Right, this, separator)
}

fn joined(separator: Binary, parts: &[Cow<[u8]>]) -> Result<Vec<u8>> {
    let gaps = separator.size().saturating_mul(parts.len().saturating_sub(1));
    check_size(parts.iter().map(|part| part.len()).fold(gaps, usize::saturating_add))?;
    Ok(parts.join(&*separator.contents()))
}

#[builtin]
fn join(cx: Cx, this: Binary, iterable: Value) -> Result<Value> {
    if !is_iterable(iterable) {
        return Err(Type::TypeError.error("can only join an iterable"));
    }
    let items = List::collect(cx, iterable)?;
    let part = |index| {
        let item = items.get(index);
        let complaint = || format!("sequence item {index}: expected a bytes-like object, {} found", type_name(item));
        Binary::if_readable(item)?.ok_or_else(|| Type::TypeError.error(complaint()))
    };
    let parts = (0..items.length()).map(part).collect::<Result<Vec<_>>>()?;
    check_size(parts.iter().map(|part| part.size()).fold(0, usize::saturating_add))?;
    this.holding(&joined(this, &parts.iter().map(Binary::contents).collect::<Vec<_>>())?)
}

#[builtin]
fn replace(this: Binary, old: Value, new: Value, count: Option<i64>) -> Result<Value> {
    let (old, new) = (Binary::like(old)?, Binary::like(new)?);
    let (contents, spans) = (this.contents(), between(this, old, End::Left, limit_of(count))?);
    let kept: Vec<_> = spans.into_iter().map(|span| Cow::Borrowed(&contents[span])).collect();
    this.holding(&joined(new, &kept)?)
}
