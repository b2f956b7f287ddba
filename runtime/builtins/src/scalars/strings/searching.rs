//! Finding one string in another.

use super::spans::{End, Text as _, bounds_of, count_matches, first_match, has_affix, span_between, span_of};
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] =
    definitions![has, find, rfind, index, rindex, count, startswith, endswith, removeprefix, removesuffix];

#[builtin(writes(), name = "__contains__")]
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
    let span = span_of(cx, this, start, end)?;
    if span.start <= span.end
        && let Some(&[byte]) = part.narrow(0..part.length()).as_deref()
        && let Some(bytes) = this.narrow(span.clone())
    {
        return Ok(memchr::memchr_iter(byte, &bytes).count());
    }
    Ok(count_matches(this, part, span, usize::MAX))
}

#[residual(writes())]
fn has_any_affix(text: Str, affixes: Value, start: i64, stop: i64, end: End) -> Result<bool> {
    let (method, span) = (if end == End::Left { "startswith" } else { "endswith" }, span_between(text, start, stop));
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

#[builtin(traced)]
fn startswith(cx: Cx, this: Text, prefixes: Value, start: Option<Value>, end: Option<Value>) -> Result<bool> {
    let (first, stop) = bounds_of(cx, start, end)?;
    has_any_affix(this.enough_for(prefixes, start.is_none(), false), prefixes, first, stop, End::Left)
}

#[builtin(traced)]
fn endswith(cx: Cx, this: Text, suffixes: Value, start: Option<Value>, end: Option<Value>) -> Result<bool> {
    let (first, stop) = bounds_of(cx, start, end)?;
    has_any_affix(this.enough_for(suffixes, start.is_none(), true), suffixes, first, stop, End::Right)
}

/// A string that has not been cast yet, which would copy one that is being built with `+=`.
#[derive(Clone, Copy, Data, Root)]
struct Text {
    text: Value,
}

#[traced]
impl FromValue for Text {
    const EXPECTED: &'static str = "str";

    #[inline(always)]
    fn from_value(cx: Cx, text: Value) -> Result<Option<Self>> {
        Ok(if Str::plain_of(text).is_some() || end_of(text, 0, false).is_some() { Some(Text { text }) } else { None })
    }
}

#[traced]
impl Text {
    #[inline(always)]
    fn enough_for(self, affixes: Value, is_unbounded: bool, is_last: bool) -> Str {
        match Str::plain_of(self.text) {
            Some(text) => text,
            None if let Some(end) =
                end_of(self.text, if is_unbounded { longest(affixes) } else { usize::MAX }, is_last) =>
            {
                end
            }
            None => unreachable!("it is a string"),
        }
    }
}

#[residual(writes())]
fn longest(affixes: Value) -> usize {
    let length = |&affix: &Value| Str::of(affix).map_or(0, Str::length);
    Tuple::of(affixes).map_or(length(&affixes), |all| all.items().iter().map(length).max().unwrap_or(0))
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
