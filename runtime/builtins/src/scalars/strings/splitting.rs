//! Taking strings apart, and joining them.

use super::spans::{End, around, between, limit_of, lines, nonempty, words};
use sidewinder_core::prelude::*;
use std::ops::Range;

pub(super) const METHODS: &[Definition] = definitions![split, rsplit, splitlines, partition, rpartition, join, replace];

fn list_of(text: Str, spans: Vec<Range<usize>>) -> List {
    List::from_slice(&spans.into_iter().map(|span| text.substring(span).value()).collect::<Vec<_>>())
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
    list_of(this, lines(this, keepends == Some(true)))
}

fn partition_from(from: End, text: Str, separator: Value) -> Result<Tuple> {
    let complaint = || Type::TypeError.error_about("must be str, not {}", separator);
    let spans = around(text, Str::of(separator).ok_or_else(complaint)?, from)?;
    Ok(Tuple::new(&spans.map(|span| text.substring(span).value())))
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
    if let Some(only) = (items.length() == 1).then(|| Str::exactly(items.get(0))).flatten() {
        return Ok(only);
    }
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
