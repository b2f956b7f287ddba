//! Long strings that `+` has made, so that `s += t` in a loop takes linear time.
//!
//! Invariant: such a string is a prefix of a buffer, and only the longest prefix may be extended in place. To the rest of
//! the runtime it is a [`Str`], since casting it to one makes a copy of the usual kind, once. What a loop is likely to ask of
//! it between two steps, which is its length or a short part, needs no copy.

use crate::prelude::*;

/// In bytes. A shorter string is cheap to copy.
const LONG: usize = 1024;

#[object]
struct TextBuffer {
    used: usize,
    /// As in `Str`.
    #[immutable]
    shift: u8,
    bytes: [u8],
}

#[object]
pub(crate) struct Appended {
    #[immutable]
    buffer: TextBuffer,
    /// In bytes.
    #[immutable]
    size: usize,
    #[zeroed]
    copy: Option<Str>,
}

#[traced]
impl Str {
    #[inline(always)]
    pub fn of(value: Value) -> Option<Str> {
        if let Some(text) = Str::plain_of(value) { Some(text) } else { Some(Appended::of(value)?.to_str()) }
    }

    #[inline(always)]
    pub fn exactly(value: Value) -> Option<Str> {
        if let Some(text) = Str::plain_exactly(value) { Some(text) } else { Some(Appended::exactly(value)?.to_str()) }
    }
}

/// `a + b`, if both are exact strings.
#[traced]
#[inline(always)]
pub(crate) fn add_strings(a: Value, b: Value) -> Result<Option<Value>> {
    if let Some(text) = Str::plain_exactly(a)
        && let Some(suffix) = Str::exactly(b)
    {
        Ok(Some(append_to_str(text, suffix)?))
    } else if let Some(text) = Appended::exactly(a)
        && let Some(suffix) = Str::exactly(b)
    {
        Ok(Some(text.append(suffix)?))
    } else {
        Ok(None)
    }
}

#[residual(writes())]
#[inline]
fn append_to_str(text: Str, suffix: Str) -> Result<Value> {
    // What grows by half at each step is linear without a buffer.
    if text.len() < LONG || suffix.len() * 2 > text.len() || suffix.shift() > text.shift() {
        return Ok(text.followed_by(suffix)?.value());
    }
    let buffer = TextBuffer::for_text(text.len(), text.shift(), suffix)?;
    buffer.bytes().slice(0..text.len()).copy_from_slice(text.data());
    Ok(buffer.followed_by(suffix))
}

impl TextBuffer {
    /// With `used` bytes to be filled in, and room for `suffix` and more.
    fn for_text(used: usize, shift: u8, suffix: Str) -> Result<TextBuffer> {
        TextBuffer::try_new(used, shift, used + used / 2 + (suffix.length() << shift)).ok_or_else(memory_error)
    }

    fn followed_by(self, suffix: Str) -> Value {
        let (start, width) = (self.used(), 1 << self.shift());
        let end = start + suffix.length() * width;
        if suffix.shift() == self.shift() {
            self.bytes().slice(start..end).copy_from_slice(suffix.data());
        } else {
            let bytes = suffix.codes().flat_map(|code| code.to_ne_bytes().into_iter().take(width));
            (start..).zip(bytes).for_each(|(index, byte)| self.set(index, byte));
        }
        self.set_used(end);
        Appended::new(self, end).value()
    }
}

// No trace loads what these write.
#[residual(writes())]
impl Appended {
    #[cold]
    fn to_str(self) -> Str {
        self.copy().unwrap_or_else(|| {
            let (buffer, record) = (self.buffer(), Record::default_of::<Str>());
            let bytes = &buffer.bytes().cells()[..self.size()];
            let copy = Str::new_from_fn(record, buffer.shift(), bytes.len(), |index| bytes[index].get());
            self.set_copy(Some(copy));
            copy
        })
    }

    /// It copies only that part, unless it is much of the whole.
    pub fn slice(self, selection: Selection) -> Str {
        let (buffer, shift) = (self.buffer(), self.buffer().shift());
        if self.copy().is_some() || selection.count > LONG {
            return self.to_str().slice(selection);
        }
        let code_at = |position: usize| {
            (position << shift..(position + 1) << shift)
                .rfold(0, |code, index| code << 8 | u32::from(buffer.get(index)))
        };
        match selection.count {
            1 => Str::character(code_at(selection.start as usize)),
            _ => Str::from_units(&selection.positions().map(code_at).collect::<Vec<_>>()),
        }
    }

    fn append(self, suffix: Str) -> Result<Value> {
        let (buffer, size) = (self.buffer(), self.size());
        if suffix.shift() > buffer.shift() {
            return append_to_str(self.to_str(), suffix);
        } else if buffer.used() == size && size + (suffix.length() << buffer.shift()) <= buffer.len() {
            return Ok(buffer.followed_by(suffix));
        }
        let larger = TextBuffer::for_text(size, buffer.shift(), suffix)?;
        larger.copy_from(0, buffer, 0, size);
        Ok(larger.followed_by(suffix))
    }
}

#[traced]
impl Appended {
    /// In characters.
    pub fn length(self) -> usize {
        self.size() >> self.buffer().shift()
    }
}

/// The first or the last `count` characters of `text`, or more, if that is a string.
#[residual(writes())]
pub fn end_of(text: Value, count: usize, is_last: bool) -> Option<Str> {
    let Some(growing) = Appended::exactly(text) else { return Str::of(text) };
    let count = count.min(growing.length());
    let start = if is_last { growing.length() - count } else { 0 };
    Some(growing.slice(Selection { start: start as i64, step: 1, count }))
}

/// Whether `a` is such a string, and `b` a string of another length.
#[traced]
#[inline(always)]
pub(crate) fn has_other_length(a: Value, b: Value) -> bool {
    let Some(growing) = Appended::exactly(a) else { return false };
    if let Some(text) = Str::plain_exactly(b) { growing.length() != text.length() } else { false }
}

/// `object[key]`, if the object is such a string and has that.
#[traced]
#[inline(always)]
pub(crate) fn part_of_appended(cx: Cx, object: Value, key: Value) -> Result<Option<Value>> {
    let Some(text) = Appended::exactly(object) else { return Ok(None) };
    let selection = match (Slice::of(key), key.int()) {
        (Some(slice), _) => slice.bounds(cx)?.within(text.length()),
        (_, Some(index)) if let Some(position) = position_in(text.length(), index) => {
            Selection { start: position as i64, step: 1, count: 1 }
        }
        _ => return Ok(None),
    };
    Ok(Some(text.slice(selection).value()))
}
