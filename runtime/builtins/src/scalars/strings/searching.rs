//! Finding one string in another. Invariant: a search takes time in proportion to the sum of their lengths.

use memchr::memmem;
use sidewinder_core::prelude::*;
use std::ops::Range;

pub(super) const METHODS: &[Definition] =
    definitions![has, find, rfind, index, rindex, count, startswith, endswith, removeprefix, removesuffix];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Left,
    Right,
}

/// Calls `found` with where each of at most `limit` matches starts, going in from one end. They do not overlap.
pub(super) fn search(text: Str, part: Str, span: Range<usize>, from: End, limit: usize, mut found: impl FnMut(usize)) {
    let (size, mut rest) = (part.length(), span);
    for _ in 0..limit {
        let Some(start) = first_match(text, part, rest.clone(), from) else { return };
        found(start);
        rest = match from {
            End::Left => start + size.max(1)..rest.end,
            End::Right if let Some(end) = start.checked_sub(usize::from(size == 0)) => rest.start..end,
            End::Right => return,
        };
    }
}

pub(super) fn first_match(text: Str, part: Str, span: Range<usize>, from: End) -> Option<usize> {
    if span.start + part.length() > span.end {
        return None;
    }
    let last_start = span.end - part.length();
    match (text.units(), part.units(), from) {
        (Units::Narrow(text), Units::Narrow(part), End::Left) => Some(span.start + memmem::find(&text[span], part)?),
        (Units::Narrow(text), Units::Narrow(part), End::Right) => Some(span.start + memmem::rfind(&text[span], part)?),
        (.., End::Left) => Some(span.start + scan(span.map(|index| text.code_at(index)), &part.to_codes())?),
        (.., End::Right) => {
            let reversed: Vec<_> = part.codes().rev().collect();
            Some(last_start - scan(span.rev().map(|index| text.code_at(index)), &reversed)?)
        }
    }
}

/// Knuth, Morris and Pratt's search. Searching the bytes of wide characters would also match between them.
fn scan(text: impl Iterator<Item = u32>, part: &[u32]) -> Option<usize> {
    if part.is_empty() {
        return Some(0);
    }
    // For each prefix of `part`, the length of the longest shorter one that it ends with.
    let mut borders = vec![0; part.len()];
    let extend = |borders: &[usize], mut matched: usize, code| {
        while matched > 0 && part[matched] != code {
            matched = borders[matched - 1];
        }
        matched + usize::from(part[matched] == code)
    };
    for index in 1..part.len() {
        borders[index] = extend(&borders, borders[index - 1], part[index]);
    }
    let mut matched = 0;
    let end = text.into_iter().position(|code| {
        matched = extend(&borders, matched, code);
        matched == part.len()
    })?;
    Some(end + 1 - part.len())
}

/// The start is not clamped to the length, since not even an empty string is found beyond it.
#[collects]
fn span_of(cx: Cx, text: Str, start: Option<Value>, end: Option<Value>) -> Result<Range<usize>> {
    let (start, end) = (bound(cx, start.unwrap_or(NONE), 0)?, bound(cx, end.unwrap_or(NONE), Value::MAX_INT)?);
    let length = text.length() as i64;
    let [start, end] = [start, end.min(length)].map(|index| if index < 0 { (index + length).max(0) } else { index });
    Ok(start as usize..end as usize)
}

#[builtin(name = "__contains__")]
fn has(this: Str, sought: Value) -> Result<bool> {
    let complaint = || Type::TypeError.error_about("'in <string>' requires string as left operand, not {}", sought);
    Ok(first_match(this, Str::of(sought).ok_or_else(complaint)?, 0..this.length(), End::Left).is_some())
}

macro_rules! finders {
    ($($find:ident $index:ident $End:ident),*) => {$(
        #[builtin]
        fn $find(cx: Cx, this: Str, part: Str, start: Option<Value>, end: Option<Value>) -> Result<i64> {
            let span = span_of(cx, this, start, end)?;
            Ok(first_match(this, part, span, End::$End).map_or(-1, |position| position as i64))
        }

        #[builtin]
        fn $index(cx: Cx, this: Str, part: Str, start: Option<Value>, end: Option<Value>) -> Result<usize> {
            let span = span_of(cx, this, start, end)?;
            first_match(this, part, span, End::$End).ok_or_else(|| Type::ValueError.error("substring not found"))
        }
    )*};
}

finders!(find index Left, rfind rindex Right);

#[builtin]
fn count(cx: Cx, this: Str, part: Str, start: Option<Value>, end: Option<Value>) -> Result<usize> {
    let (span, mut total) = (span_of(cx, this, start, end)?, 0);
    search(this, part, span, End::Left, usize::MAX, |_| total += 1);
    Ok(total)
}

fn has_affix(text: Str, affix: Str, span: Range<usize>, end: End) -> bool {
    if span.start + affix.length() > span.end {
        return false;
    }
    let start = if end == End::Left { span.start } else { span.end - affix.length() };
    affix.codes().zip(start..).all(|(code, index)| text.code_at(index) == code)
}

fn has_any_affix(method: &str, text: Str, affixes: Value, span: Range<usize>, end: End) -> Result<bool> {
    let refuse = |complaint: String, culprit| Type::TypeError.error(format!("{complaint}, not {}", type_name(culprit)));
    let Some(affixes) = Tuple::of(affixes) else {
        let complaint = || refuse(format!("{method} first arg must be str or a tuple of str"), affixes);
        return Ok(has_affix(text, Str::of(affixes).ok_or_else(complaint)?, span, end));
    };
    for &affix in affixes.items() {
        let complaint = || refuse(format!("tuple for {method} must only contain str"), affix);
        if has_affix(text, Str::of(affix).ok_or_else(complaint)?, span.clone(), end) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[builtin]
fn startswith(cx: Cx, this: Str, prefixes: Value, start: Option<Value>, end: Option<Value>) -> Result<bool> {
    let span = span_of(cx, this, start, end)?;
    has_any_affix("startswith", this, prefixes, span, End::Left)
}

#[builtin]
fn endswith(cx: Cx, this: Str, suffixes: Value, start: Option<Value>, end: Option<Value>) -> Result<bool> {
    let span = span_of(cx, this, start, end)?;
    has_any_affix("endswith", this, suffixes, span, End::Right)
}

#[builtin]
fn removeprefix(this: Str, prefix: Str) -> Str {
    let removed = if has_affix(this, prefix, 0..this.length(), End::Left) { prefix.length() } else { 0 };
    this.substring(removed..this.length())
}

#[builtin]
fn removesuffix(this: Str, suffix: Str) -> Str {
    let removed = if has_affix(this, suffix, 0..this.length(), End::Right) { suffix.length() } else { 0 };
    this.substring(0..this.length() - removed)
}
