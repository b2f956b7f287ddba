//! Bytes-like arguments. Invariant: the system works on a copy, since objects move while it waits.

use sidewinder_builtins::Buffer;
use sidewinder_core::prelude::*;
use std::ops::Range;

#[collects]
pub fn to_vec(cx: Cx, data: Value) -> Result<Vec<u8>> {
    let buffer = Buffer::of(cx, data)?;
    check_size(buffer.size()).map(|()| buffer.to_vec())
}

#[collects]
pub fn to_bytes(cx: Cx, data: Value) -> Result<Bytes> {
    if let Some(bytes) = Bytes::of(data) {
        return Ok(bytes);
    }
    let buffer = Buffer::of(cx, data)?;
    Bytes::try_new(&buffer.contents()).ok_or_else(memory_error)
}

pub fn slice_of(span: Range<usize>) -> Value {
    Slice::new(from_length(span.start), from_length(span.end), NONE).value()
}

/// An argument to read into.
#[derive(Clone, Copy, Root)]
pub struct Writable {
    buffer: Buffer,
    pub size: usize,
}

#[collects]
impl Writable {
    pub fn of(cx: Cx, target: Value, function: &'static str) -> Result<Writable> {
        let found = Buffer::writable(cx, target);
        let complaint =
            |_| format!("{function}() argument must be read-write bytes-like object, not {}", type_name(target));
        let buffer = found.map_err(complaint).map_err(|message| Type::TypeError.error(message))?;
        Ok(Writable { buffer, size: buffer.size() })
    }

    /// With the sum of their sizes.
    pub fn all_of(cx: Cx, targets: Value, function: &'static str) -> Result<(Vec<Writable>, usize)> {
        let mut all: Vec<Writable> = Vec::new();
        for target in List::collect(cx, targets)?.to_vec() {
            all.push(Writable::of(cx, target, function)?);
        }
        let size = all.iter().map(|target| target.size).sum();
        Ok((all, size))
    }

    /// Writes at its start, and returns the number of bytes.
    pub fn fill(self, data: &[u8]) -> Result<usize> {
        if data.len() > self.buffer.size() {
            return Err(Type::BufferError.error("the buffer was resized while it was being read into"));
        }
        self.buffer.write(0, data);
        Ok(data.len())
    }

    /// Fills each in turn.
    pub fn scatter(targets: &[Writable], data: &[u8]) -> Result<usize> {
        targets
            .iter()
            .try_fold(0, |done, target| Ok(done + target.fill(&data[done..data.len().min(done + target.size)])?))
    }
}
