//! Taking strings apart, and joining them.

use super::spans::{End, around, between, count_matches, limit_of, lines, list_parts, nonempty, search, words};
use sidewinder_core::prelude::*;
use std::ops::Range;

pub(super) const METHODS: &[Definition] = definitions![split, rsplit, splitlines, partition, rpartition, join, replace];

fn list_of(text: Str, spans: Vec<Range<usize>>) -> Result<List> {
    list_parts(spans, |span| Ok(text.substring(span).value()))
}

fn split_from(from: End, text: Str, separator: Option<Value>, limit: Option<i64>) -> Result<List> {
    let spans = match separator {
        None | Some(NONE) => words(text, from, limit_of(limit)),
        Some(other) if let Some(separator) = Str::of(other) => {
            between(text, nonempty(separator)?, from, limit_of(limit))
        }
        Some(other) => return Err(Type::TypeError.error_about("must be str or None, not {}", other)),
    };
    list_of(text, spans?)
}

#[builtin(writes())]
fn split(this: Str, #[named] sep: Option<Value>, #[named] maxsplit: Option<i64>) -> Result<List> {
    split_from(End::Left, this, sep, maxsplit)
}

#[builtin]
fn rsplit(this: Str, #[named] sep: Option<Value>, #[named] maxsplit: Option<i64>) -> Result<List> {
    split_from(End::Right, this, sep, maxsplit)
}

#[builtin]
fn splitlines(this: Str, #[named] keepends: Option<bool>) -> Result<List> {
    list_of(this, lines(this, keepends == Some(true))?)
}

fn partition_from(from: End, text: Str, separator: Value) -> Result<Tuple> {
    let complaint = || Type::TypeError.error_about("must be str, not {}", separator);
    let spans = around(text, Str::of(separator).ok_or_else(complaint)?, from)?;
    Ok(Tuple::new(&spans.map(|span| text.substring(span).value())))
}

#[builtin(writes())]
fn partition(this: Str, separator: Value) -> Result<Tuple> {
    partition_from(End::Left, this, separator)
}

#[builtin(writes())]
fn rpartition(this: Str, separator: Value) -> Result<Tuple> {
    partition_from(End::Right, this, separator)
}

fn joined(separator: Str, parts: impl Iterator<Item = Str> + Clone) -> Result<Str> {
    if separator.length() == 0 { Str::join(parts) } else { Str::join(parts.flat_map(|part| [separator, part]).skip(1)) }
}

#[builtin(traced)]
fn join(cx: Cx, this: Str, iterable: Value) -> Result<Str> {
    let items = match List::exactly(iterable) {
        Some(list) => list,
        None if is_iterable(iterable) => List::collect(cx, iterable)?,
        None => return Err(Type::TypeError.fixed_error("can only join an iterable")),
    };
    join_list(this, items)
}

#[residual(writes())]
fn join_list(this: Str, items: List) -> Result<Str> {
    if let Some(index) = (0..items.length()).find(|&index| Str::of(items.get(index)).is_none()) {
        let found = type_name(items.get(index));
        return Err(Type::TypeError.error(format!("sequence item {index}: expected str instance, {found} found")));
    } else if let Some(only) = (items.length() == 1).then(|| Str::exactly(items.get(0))).flatten() {
        return Ok(only);
    }
    joined(this, (0..items.length()).filter_map(|index| Str::of(items.get(index))))
}

#[builtin(writes())]
fn replace(this: Str, old: Str, new: Str, #[named] count: Option<i64>) -> Result<Str> {
    let limit = limit_of(count);
    if let (Units::Narrow(text), Units::Narrow(image)) = (this.units(), new.units()) {
        return Ok(replace_narrow(this, text, old, image, limit)?.unwrap_or_else(|| this.exact()));
    }
    join_list(new, list_of(this, between(this, old, End::Left, limit)?)?)
}

/// `text` is the bytes of `this`. `None` if nothing matches.
fn replace_narrow(this: Str, text: &[u8], old: Str, image: &[u8], limit: usize) -> Result<Option<Str>> {
    let length_after =
        |matches: usize| matches.saturating_mul(image.len().saturating_sub(old.length())).saturating_add(text.len());
    // The buffer grows by doubling. The matches need counting only if the worst case would not fit.
    let mut result = Vec::new();
    if !has_room_for(length_after(limit.min(text.len() + 1)).saturating_mul(2)) {
        make_room(&mut result, length_after(count_matches(this, old, 0..this.length(), limit)))?;
    }
    let mut rest = None;
    search(this, old, 0..text.len(), End::Left, limit, |found| {
        if rest.is_none() {
            result.reserve(length_after(1));
        }
        result.extend_from_slice(&text[rest.unwrap_or(0)..found]);
        result.extend_from_slice(image);
        rest = Some(found + old.length());
    });
    Ok(rest.map(|rest| {
        result.extend_from_slice(&text[rest..]);
        Str::from_units(&result)
    }))
}
