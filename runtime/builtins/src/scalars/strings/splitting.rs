//! Taking strings apart, and joining them.

use super::searching::{End, first_match, search};
use sidewinder_core::prelude::*;
use sidewinder_text::chars::is_space;
use std::ops::Range;

pub(super) const METHODS: &[Definition] = definitions![split, rsplit, splitlines, partition, rpartition, join, replace];

fn list_of(text: Str, spans: Vec<Range<usize>>) -> List {
    List::from_slice(&spans.into_iter().map(|span| text.substring(span).value()).collect::<Vec<_>>())
}

/// A negative limit is none.
fn limit_of(limit: Option<i64>) -> usize {
    limit.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX)
}

/// What lies between the separators, from left to right.
fn between(text: Str, separator: Str, from: End, limit: usize) -> Vec<Range<usize>> {
    let mut ends = Vec::new();
    search(text, separator, 0..text.length(), from, limit, |start| ends.push(start));
    if from == End::Right {
        ends.reverse();
    }
    let mut next = 0;
    let up_to = |end| std::mem::replace(&mut next, end + separator.length())..end;
    ends.into_iter().chain([text.length()]).map(up_to).collect()
}

/// What lies between the runs of whitespace, from left to right.
fn words(text: Str, from: End, limit: usize) -> Vec<Range<usize>> {
    let (length, mut spans, mut next) = (text.length(), Vec::new(), 0);
    let is_gap = |step: usize| is_space(text.code_at(if from == End::Left { step } else { length - 1 - step }));
    while let Some(start) = (next..length).find(|&step| !is_gap(step)) {
        next = (start..length).find(|&step| spans.len() < limit && is_gap(step)).unwrap_or(length);
        spans.push(if from == End::Left { start..next } else { length - next..length - start });
    }
    if from == End::Right {
        spans.reverse();
    }
    spans
}

fn nonempty(separator: Str) -> Result<Str> {
    if separator.length() > 0 { Ok(separator) } else { Err(Type::ValueError.error("empty separator")) }
}

fn split_from(from: End, text: Str, separator: Option<Value>, limit: Option<i64>) -> Result<List> {
    let spans = match separator {
        None | Some(NONE) => words(text, from, limit_of(limit)),
        Some(other) if let Some(separator) = Str::of(other) => {
            between(text, nonempty(separator)?, from, limit_of(limit))
        }
        Some(other) => return Err(Type::TypeError.error_about("must be str or None, not {}", other)),
    };
    Ok(list_of(text, spans))
}

#[builtin]
fn split(this: Str, #[named] sep: Option<Value>, #[named] maxsplit: Option<i64>) -> Result<List> {
    split_from(End::Left, this, sep, maxsplit)
}

#[builtin]
fn rsplit(this: Str, #[named] sep: Option<Value>, #[named] maxsplit: Option<i64>) -> Result<List> {
    split_from(End::Right, this, sep, maxsplit)
}

#[builtin]
fn splitlines(this: Str, #[named] keepends: Option<bool>) -> List {
    let (length, mut spans, mut start) = (this.length(), Vec::new(), 0);
    let is_break = |&index: &usize| matches!(this.code_at(index), 0x0a..=0x0d | 0x1c..=0x1e | 0x85 | 0x2028 | 0x2029);
    while start < length {
        let end = (start..length).find(is_break).unwrap_or(length);
        let is_pair = end + 1 < length && [this.code_at(end), this.code_at(end + 1)] == [0x0d, 0x0a];
        let next = length.min(end + 1 + usize::from(is_pair));
        spans.push(start..if keepends == Some(true) { next } else { end });
        start = next;
    }
    list_of(this, spans)
}

fn partition_from(from: End, text: Str, separator: Value) -> Result<Tuple> {
    let complaint = || Type::TypeError.error_about("must be str, not {}", separator);
    let (separator, length) = (nonempty(Str::of(separator).ok_or_else(complaint)?)?, text.length());
    let (start, end) = match first_match(text, separator, 0..length, from) {
        Some(start) => (start, start + separator.length()),
        None if from == End::Left => (length, length),
        None => (0, 0),
    };
    Ok(Tuple::new(&[0..start, start..end, end..length].map(|span| text.substring(span).value())))
}

#[builtin]
fn partition(this: Str, separator: Value) -> Result<Tuple> {
    partition_from(End::Left, this, separator)
}

#[builtin]
fn rpartition(this: Str, separator: Value) -> Result<Tuple> {
    partition_from(End::Right, this, separator)
}

fn joined(separator: Str, parts: impl IntoIterator<Item = Str>) -> Result<Str> {
    Str::concatenate(&parts.into_iter().flat_map(|part| [separator, part]).skip(1).collect::<Vec<_>>(), 1)
}

#[builtin]
fn join(cx: Cx, this: Str, iterable: Value) -> Result<Str> {
    if !is_iterable(iterable) {
        return Err(Type::TypeError.error("can only join an iterable"));
    }
    let items = List::collect(cx, iterable)?;
    let part = |index| {
        let complaint =
            || format!("sequence item {index}: expected str instance, {} found", type_name(items.get(index)));
        Str::of(items.get(index)).ok_or_else(|| Type::TypeError.error(complaint()))
    };
    joined(this, (0..items.length()).map(part).collect::<Result<Vec<_>>>()?)
}

#[builtin]
fn replace(this: Str, old: Str, new: Str, #[named] count: Option<i64>) -> Result<Str> {
    joined(new, between(this, old, End::Left, limit_of(count)).into_iter().map(|span| this.substring(span)))
}
