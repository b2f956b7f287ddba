//! Finding the parts of a string or of bytes, as ranges of positions. Invariant: a search takes time in proportion to
//! the sum of the lengths of what is sought and what is passed over.

use super::two_way;
use memchr::memmem;
use sidewinder_core::prelude::*;
use sidewinder_text::chars;
use std::borrow::Cow;
use std::ops::Range;

/// A search looks at so many bytes first, and then at eight times as many, so what it copies follows what it passes over.
const FIRST_WINDOW: usize = 512;
/// Up to this length, a wide part is compared in full wherever its first character is.
const SHORT_PART: usize = 16;

pub(in crate::scalars) trait Text: Copy + Root {
    fn length(self) -> usize;
    fn code_at(self, index: usize) -> u32;
    /// Those codes, if all of its own are bytes. They may have to be copied.
    fn narrow(&self, span: Range<usize>) -> Option<Cow<'_, [u8]>>;
    fn is_space(code: u32) -> bool;
    fn is_line_break(code: u32) -> bool;

    fn position_of(self, code: u32, mut span: Range<usize>) -> Option<usize> {
        span.find(|&index| self.code_at(index) == code)
    }
}

impl Text for Str {
    fn length(self) -> usize {
        Str::length(self)
    }

    fn code_at(self, index: usize) -> u32 {
        Str::code_at(self, index)
    }

    fn narrow(&self, span: Range<usize>) -> Option<Cow<'_, [u8]>> {
        if let Units::Narrow(units) = self.units() { Some(units[span].into()) } else { None }
    }

    fn is_space(code: u32) -> bool {
        chars::is_space(code)
    }

    fn is_line_break(code: u32) -> bool {
        matches!(code, 0x0a..=0x0d | 0x1c..=0x1e | 0x85 | 0x2028 | 0x2029)
    }

    #[allow(clippy::useless_conversion)]
    fn position_of(self, code: u32, span: Range<usize>) -> Option<usize> {
        let offset = sidewinder_core::with_units!(self.units(), |units| units[span.clone()]
            .iter()
            .position(|&unit| u32::from(unit) == code));
        Some(span.start + offset?)
    }
}

pub(super) fn codes(text: impl Text) -> impl DoubleEndedIterator<Item = u32> {
    (0..text.length()).map(move |index| text.code_at(index))
}

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub(in crate::scalars) enum End {
    Left,
    Right,
}

/// Calls `found` with where each of at most `limit` matches starts, going in from one end. They do not overlap.
pub(in crate::scalars) fn search<T: Text>(
    text: T,
    part: T,
    span: Range<usize>,
    from: End,
    limit: usize,
    mut found: impl FnMut(usize),
) {
    let (size, mut rest) = (part.length(), span);
    if from == End::Left
        && rest.start <= rest.end
        && limit >= rest.len()
        && let Some((bytes, sought)) = text.narrow(rest.clone()).zip(part.narrow(0..size))
    {
        return match *sought {
            [byte] => for_each_position(byte, &bytes, |at| found(rest.start + at)),
            _ => memmem::find_iter(&bytes, &sought).take(limit).for_each(|at| found(rest.start + at)),
        };
    }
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

pub(in crate::scalars) fn first_match<T: Text>(text: T, part: T, span: Range<usize>, from: End) -> Option<usize> {
    if span.start + part.length() > span.end {
        return None;
    }
    let last_start = span.end - part.length();
    match (text.narrow(0..0), part.narrow(0..part.length()), from) {
        (Some(_), Some(part), _) => first_narrow_match(text, &part, span, from),
        (.., End::Left) if (1..=SHORT_PART).contains(&part.length()) => {
            let after = |start: usize| text.position_of(part.code_at(0), start..last_start + 1);
            let mut candidates = std::iter::successors(after(span.start), |&start| after(start + 1));
            candidates.find(|&start| has_affix(text, part, start..span.end, End::Left))
        }
        _ => {
            let distance = two_way::find(read(text, span.clone(), from), read(part, 0..part.length(), from))?;
            Some(if from == End::Left { span.start + distance } else { last_start - distance })
        }
    }
}

/// The length of `span`, and its codes by their distance from one end.
fn read(text: impl Text, span: Range<usize>, from: End) -> (usize, impl Fn(usize) -> u32) {
    (span.len(), move |index| text.code_at(if from == End::Left { span.start + index } else { span.end - 1 - index }))
}

fn first_narrow_match(text: impl Text, part: &[u8], span: Range<usize>, from: End) -> Option<usize> {
    let mut size = FIRST_WINDOW + part.len();
    loop {
        size = size.min(span.len());
        let window = if from == End::Left { span.start..span.start + size } else { span.end - size..span.end };
        let bytes = text.narrow(window.clone())?;
        let offset = match (part, from) {
            (&[byte], End::Left) => memchr::memchr(byte, &bytes),
            (_, End::Left) => memmem::find(&bytes, part),
            (_, End::Right) => memmem::rfind(&bytes, part),
        };
        if offset.is_some() || size == span.len() {
            return Some(window.start + offset?);
        }
        size *= 8;
    }
}

/// It reads a word at a time, since starting `memchr` again costs much where matches are close together.
#[inline]
fn for_each_position(byte: u8, bytes: &[u8], mut found: impl FnMut(usize)) {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(word) ^ u64::from_ne_bytes([byte; 8]);
        // The top bit of each byte that is zero.
        let mut matches = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
        while matches != 0 {
            found(index * 8 + matches.trailing_zeros() as usize / 8);
            matches &= matches - 1;
        }
    }
    (bytes.len() - tail.len()..bytes.len()).filter(|&index| bytes[index] == byte).for_each(found);
}

#[traced]
#[inline]
pub(in crate::scalars) fn bounds_of(cx: Cx, start: Option<Value>, end: Option<Value>) -> Result<(i64, i64)> {
    Ok((bound(cx, start.unwrap_or(NONE), 0)?, bound(cx, end.unwrap_or(NONE), Value::MAX_INT)?))
}

#[collects]
pub(in crate::scalars) fn span_of<T: Text>(
    cx: Cx,
    text: T,
    start: Option<Value>,
    end: Option<Value>,
) -> Result<Range<usize>> {
    let (start, end) = bounds_of(cx, start, end)?;
    Ok(span_between(text, start, end))
}

/// The start is not clamped to the length, since not even an empty string is found beyond it.
pub(in crate::scalars) fn span_between(text: impl Text, start: i64, end: i64) -> Range<usize> {
    let length = text.length() as i64;
    let [start, end] = [start, end.min(length)].map(|index| if index < 0 { (index + length).max(0) } else { index });
    start as usize..end as usize
}

pub(in crate::scalars) fn has_affix<T: Text>(text: T, affix: T, span: Range<usize>, end: End) -> bool {
    if span.start + affix.length() > span.end {
        return false;
    }
    let start = if end == End::Left { span.start } else { span.end - affix.length() };
    codes(affix).zip(start..).all(|(code, index)| text.code_at(index) == code)
}

/// A negative limit is none.
pub(in crate::scalars) fn limit_of(limit: Option<i64>) -> usize {
    limit.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX)
}

/// A text may be split into more parts than there is room for, and only a long one need be counted first.
fn check_parts(text: impl Text, count: impl FnOnce() -> usize) -> Result<()> {
    const LONG_TEXT: usize = 1 << 18;
    /// For its end and its span, in buffers that grow by doubling, and a slice of it.
    const SCRATCH_PER_PART: usize = 64;
    if text.length() < LONG_TEXT || has_room_for(text.length() * SCRATCH_PER_PART) {
        return Ok(());
    }
    let count = count();
    check_scratch(count * size_of::<Value>(), count * SCRATCH_PER_PART)
}

pub(in crate::scalars) fn list_parts(
    spans: Vec<Range<usize>>,
    make: impl Fn(Range<usize>) -> Result<Value>,
) -> Result<List> {
    const CHECK_PERIOD: usize = 1 << 12;
    let parts = Array::new(spans.len());
    for (index, span) in spans.into_iter().enumerate() {
        if (index + 1).is_multiple_of(CHECK_PERIOD) {
            check_heap()?;
        }
        parts.set(index, make(span)?);
    }
    Ok(List::new(parts.len(), parts))
}

pub(super) fn count_matches<T: Text>(text: T, part: T, span: Range<usize>, limit: usize) -> usize {
    let mut count = 0;
    search(text, part, span, End::Left, limit, |_| count += 1);
    count
}

/// What lies between the separators, from left to right.
pub(in crate::scalars) fn between<T: Text>(
    text: T,
    separator: T,
    from: End,
    limit: usize,
) -> Result<Vec<Range<usize>>> {
    check_parts(text, || count_matches(text, separator, 0..text.length(), limit))?;
    let mut ends = Vec::new();
    search(text, separator, 0..text.length(), from, limit, |start| ends.push(start));
    if from == End::Right {
        ends.reverse();
    }
    let mut next = 0;
    let up_to = |end| std::mem::replace(&mut next, end + separator.length())..end;
    Ok(ends.into_iter().chain([text.length()]).map(up_to).collect())
}

/// What lies between the runs of whitespace, from left to right.
pub(in crate::scalars) fn words<T: Text>(text: T, from: End, limit: usize) -> Result<Vec<Range<usize>>> {
    let ends_word = |&(code, next): &(u32, u32)| !T::is_space(code) && T::is_space(next);
    check_parts(text, || codes(text).zip(codes(text).skip(1)).filter(ends_word).take(limit).count())?;
    let (length, mut spans, mut next) = (text.length(), Vec::new(), 0);
    let is_gap = |step: usize| T::is_space(text.code_at(if from == End::Left { step } else { length - 1 - step }));
    while let Some(start) = (next..length).find(|&step| !is_gap(step)) {
        next = (start..length).find(|&step| spans.len() < limit && is_gap(step)).unwrap_or(length);
        spans.push(if from == End::Left { start..next } else { length - next..length - start });
    }
    if from == End::Right {
        spans.reverse();
    }
    Ok(spans)
}

pub(in crate::scalars) fn nonempty<T: Text>(separator: T) -> Result<T> {
    if separator.length() > 0 { Ok(separator) } else { Err(Type::ValueError.error("empty separator")) }
}

pub(in crate::scalars) fn lines<T: Text>(text: T, keeps_ends: bool) -> Result<Vec<Range<usize>>> {
    check_parts(text, || codes(text).filter(|&code| T::is_line_break(code)).count())?;
    let (length, mut spans, mut start) = (text.length(), Vec::new(), 0);
    while start < length {
        let end = (start..length).find(|&index| T::is_line_break(text.code_at(index))).unwrap_or(length);
        let is_pair = end + 1 < length && [text.code_at(end), text.code_at(end + 1)] == [0x0d, 0x0a];
        let next = length.min(end + 1 + usize::from(is_pair));
        spans.push(start..if keeps_ends { next } else { end });
        start = next;
    }
    Ok(spans)
}

/// What comes before the separator, the separator, and what comes after.
pub(in crate::scalars) fn around<T: Text>(text: T, separator: T, from: End) -> Result<[Range<usize>; 3]> {
    let length = text.length();
    let (start, end) = match first_match(text, nonempty(separator)?, 0..length, from) {
        Some(start) => (start, start + separator.length()),
        None if from == End::Left => (length, length),
        None => (0, 0),
    };
    Ok([0..start, start..end, end..length])
}

/// What is left without the unwanted codes, or else the whitespace, at the chosen ends.
pub(in crate::scalars) fn trimmed<T: Text>(text: T, unwanted: Option<T>, [left, right]: [bool; 2]) -> Range<usize> {
    /// More characters than this are sorted, so that the cost is not the product of two lengths.
    const FEW: usize = 16;
    let mut sorted = unwanted.filter(|all| all.length() > FEW).map(|all| codes(all).collect::<Vec<_>>());
    sorted.iter_mut().for_each(|codes| codes.sort_unstable());
    let is_kept = |&index: &usize| match unwanted {
        _ if let Some(codes) = &sorted => codes.binary_search(&text.code_at(index)).is_err(),
        Some(few) => codes(few).all(|code| code != text.code_at(index)),
        None => !T::is_space(text.code_at(index)),
    };
    let length = text.length();
    let start = if left { (0..length).find(is_kept).unwrap_or(length) } else { 0 };
    start..if right { (start..length).rfind(is_kept).map_or(start, |last| last + 1) } else { length }
}
