//! Bytes-like arguments of native functions. Invariant: a buffer does not keep its object from shrinking, and shrinks with
//! it, so its size must be read again after anything that may run Python code.

use super::memory::Memory;
use super::view::MemoryView;
use super::{Binary, lending};
use sidewinder_core::prelude::*;
use std::borrow::Cow;
use std::ops::Range;

/// A contiguous run of bytes in some object. It is read and written in place.
#[derive(Clone, Copy, Data, Root)]
pub struct Buffer {
    memory: Memory,
    start: usize,
    length: usize,
    is_readonly: bool,
}

#[traced]
impl FromValue for Buffer {
    const EXPECTED: &'static str = "a bytes-like object";

    fn from_value(cx: Cx, value: Value) -> Result<Option<Buffer>> {
        Ok(Some(buffer_of(cx, value)?))
    }
}

#[residual]
fn buffer_of(cx: Cx, value: Value) -> Result<Buffer> {
    Buffer::of(cx, value)
}

#[collects]
impl Buffer {
    pub fn of(cx: Cx, value: Value) -> Result<Buffer> {
        let complaint = "a bytes-like object is required, not '{}'";
        Buffer::try_of(cx, value, lending::SIMPLE)?.ok_or_else(|| Type::TypeError.error_about(complaint, value))
    }

    /// For [`Buffer::write`].
    pub fn writable(cx: Cx, value: Value) -> Result<Buffer> {
        let buffer = Buffer::try_of(cx, value, lending::WRITABLE).ok().flatten().filter(|buffer| !buffer.is_readonly);
        buffer
            .ok_or_else(|| Type::TypeError.error_about("argument must be read-write bytes-like object, not {}", value))
    }

    fn try_of(cx: Cx, value: Value, flags: i64) -> Result<Option<Buffer>> {
        if let Some(memory) = Memory::of(value) {
            return Ok(Some(Buffer::whole(memory)));
        } else if let Some(view) = lending::view_in(value) {
            return Buffer::within(view).map(Some);
        }
        let Some(view) = lending::borrow(cx, value, flags)? else { return Ok(None) };
        // What is only read is copied, since the lender may change it once it has it back.
        let copied = |buffer: Buffer| Ok(Buffer::from(super::binary::fixed(&buffer.contents())?));
        let buffer =
            Buffer::within(view).and_then(|buffer| if flags == lending::SIMPLE { copied(buffer) } else { Ok(buffer) });
        lending::release(cx, view);
        buffer.map(Some)
    }

    fn whole(memory: Memory) -> Buffer {
        Buffer { memory, start: 0, length: memory.size(), is_readonly: !memory.is_mutable() }
    }

    fn within(view: MemoryView) -> Result<Buffer> {
        view.require_contiguous()?;
        Ok(Buffer { memory: view.source(), start: view.place(0), length: view.size(), is_readonly: view.is_readonly() })
    }

    /// Only of `bytes` or a `bytearray`.
    pub fn of_binary(value: Value) -> Option<Buffer> {
        Binary::of(value).and(Memory::of(value)).map(Buffer::whole)
    }

    pub fn is_offered_by(value: Value) -> bool {
        Memory::of(value).is_some() || lending::method_of(value).is_some()
    }

    /// If it is outside the heap, and so stays where it is.
    pub fn address(self) -> Option<usize> {
        Some(self.memory.address()? + self.start)
    }

    pub fn size(self) -> usize {
        self.length.min(self.memory.size().saturating_sub(self.start))
    }

    /// `span` is within the size.
    pub fn read(&self, span: Range<usize>) -> Cow<'_, [u8]> {
        if span.is_empty() {
            Cow::Borrowed(&[])
        } else {
            self.memory.read(self.start + span.start..self.start + span.end)
        }
    }

    pub fn contents(&self) -> Cow<'_, [u8]> {
        self.read(0..self.size())
    }

    pub fn to_vec(self) -> Vec<u8> {
        self.contents().into_owned()
    }

    /// It came from [`Buffer::writable`], and has room.
    pub fn write(self, position: usize, bytes: &[u8]) {
        assert!(!self.is_readonly && position + bytes.len() <= self.size(), "the buffer cannot take these bytes");
        if !bytes.is_empty() {
            self.memory.write(self.start + position, bytes);
        }
    }
}

impl From<Bytes> for Buffer {
    fn from(bytes: Bytes) -> Buffer {
        Buffer::of_binary(bytes.value()).expect("it is `bytes`")
    }
}
