//! Reading through the buffer. Invariant: the raw stream is read only when nothing is left ahead.

use super::Buffered;
use crate::base::{self, read_to_end};
use crate::support::{is_plain, limit};
use sidewinder_calls::Writable;
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] = definitions![read, read1, peek, readinto, readinto1, readline, next];

/// A larger request is read in parts, so that memory follows what arrives and not what was asked for.
const LARGEST_READ: usize = 16 << 20;

fn to_object(data: Vec<u8>) -> Result<Bytes> {
    Bytes::try_new(&data).ok_or_else(memory_error)
}

#[collects]
impl Buffered {
    /// Takes as many of the bytes ahead as `measure` says, if it can tell.
    #[inline]
    fn take_ready(self, measure: impl FnOnce(&[u8]) -> Option<usize>) -> Option<Bytes> {
        self.with(|buffers| {
            let taken = Bytes::try_new(buffers.ahead().get(..measure(buffers.ahead()).filter(|&count| count > 0)?)?)?;
            buffers.used += taken.len();
            Some(taken)
        })
    }

    fn take_up_to(self, size: usize, taken: &mut Vec<u8>) {
        self.with(|buffers| {
            let count = buffers.ahead().len().min(size);
            taken.extend_from_slice(&buffers.ahead()[..count]);
            buffers.used += count;
        });
    }

    /// Reads once, unless something is ahead. Returns how much is, or `None` if it would have to wait.
    fn fill(self, cx: Cx, wanted: usize) -> Result<Option<usize>> {
        if let ahead @ 1.. = self.with(|buffers| buffers.ahead().len()) {
            return Ok(Some(ahead));
        }
        self.drain(cx)?;
        self.forget_input();
        let Some(data) = self.read_raw(cx, wanted.min(LARGEST_READ))? else { return Ok(None) };
        let count = data.len();
        self.with(|buffers| buffers.input = data);
        Ok(Some(count))
    }

    fn read_exactly(self, cx: Cx, size: usize) -> Result<Option<Vec<u8>>> {
        let mut taken: Vec<u8> = Vec::new();
        while taken.len() < size {
            match self.fill(cx, (size - taken.len()).max(self.size()))? {
                None if taken.is_empty() => return Ok(None),
                None | Some(0) => break,
                Some(ahead) => {
                    let count = ahead.min(size - taken.len());
                    make_room(&mut taken, count)?;
                    self.take_up_to(count, &mut taken);
                }
            }
        }
        Ok(Some(taken))
    }

    /// It never reads ahead, so that what follows is left for another reader of the same pipe.
    fn read_once(self, cx: Cx, size: usize) -> Result<Option<Vec<u8>>> {
        let mut taken: Vec<u8> = Vec::new();
        if size > 0 && self.fill(cx, size)?.is_none() {
            return Ok(None);
        }
        self.take_up_to(size, &mut taken);
        Ok(Some(taken))
    }

    fn read_all(self, cx: Cx) -> Result<Option<Bytes>> {
        self.drain(cx)?;
        let mut taken: Vec<u8> = Vec::new();
        self.take_up_to(usize::MAX, &mut taken);
        self.forget_input();
        if let Some(file) = self.file() {
            return file.read_rest(cx, taken);
        }
        let Some(method) = find_attribute(cx, self.attached()?, Str::interned("readall"))? else {
            return read_to_end(cx, self.attached()?, Vec::new(), taken);
        };
        match present(Some(call_0(cx, method)?)).map(Bytes::of) {
            Some(None) => return Err(Type::TypeError.error("readall() should return bytes")),
            rest if taken.is_empty() => return Ok(rest.flatten()),
            rest => taken.extend(rest.flatten().iter().flat_map(Bytes::bytes)),
        }
        to_object(taken).map(Some)
    }

    fn read_line(self, cx: Cx, most: usize) -> Result<Bytes> {
        let mut line: Vec<u8> = Vec::new();
        while line.len() < most
            && line.last() != Some(&b'\n')
            && let Some(ahead @ 1..) = self.fill(cx, self.size())?
        {
            let count = self.with(|buffers| line_length(buffers.ahead())).unwrap_or(ahead);
            make_room(&mut line, count)?;
            self.take_up_to(count.min(most - line.len()), &mut line);
        }
        to_object(line)
    }

    /// What `read1` returns.
    pub fn read_some(self, cx: Cx, size: usize) -> Result<Bytes> {
        if let Some(ready) = self.take_ready(|ahead| Some(ahead.len().min(size))) {
            return Ok(ready);
        }
        self.enter(cx, "read of")?;
        to_object(self.leave(self.read_once(cx, size))?.unwrap_or_default())
    }
}

fn line_length(bytes: &[u8]) -> Option<usize> {
    memchr::memchr(b'\n', bytes).map(|end| end + 1)
}

#[builtin]
fn read(cx: Cx, this: Buffered, size: Option<Value>) -> Result<Option<Bytes>> {
    let most = limit(cx, size)?;
    if let Some(ready) = this.take_ready(|_| most) {
        return Ok(Some(ready));
    } else if size.and_then(Value::int).is_some_and(|size| size < -1) {
        return Err(Type::ValueError.error("read length must be non-negative or -1"));
    }
    this.enter(cx, "read of")?;
    let Some(most) = most else { return this.leave(this.read_all(cx)) };
    this.leave(this.read_exactly(cx, most))?.map(to_object).transpose()
}

#[builtin]
fn read1(cx: Cx, this: Buffered, size: Option<i64>) -> Result<Bytes> {
    this.read_some(cx, size.and_then(|size| size.try_into().ok()).unwrap_or(this.size()))
}

#[builtin]
fn peek(cx: Cx, this: Buffered, _size: Option<i64>) -> Result<Bytes> {
    this.enter(cx, "peek of")?;
    this.leave(this.fill(cx, this.size()))?;
    this.with(|buffers| Bytes::try_new(buffers.ahead())).ok_or_else(memory_error)
}

#[builtin]
fn readinto(cx: Cx, this: Buffered, buffer: Value) -> Result<Option<usize>> {
    let target = Writable::of(cx, buffer, "readinto")?;
    this.enter(cx, "readinto of")?;
    let Some(data) = this.leave(this.read_exactly(cx, target.size))? else { return Ok(None) };
    target.fill(&data).map(Some)
}

#[builtin]
fn readinto1(cx: Cx, this: Buffered, buffer: Value) -> Result<Option<usize>> {
    let target = Writable::of(cx, buffer, "readinto1")?;
    this.enter(cx, "readinto of")?;
    let mut data: Vec<u8> = Vec::new();
    this.take_up_to(target.size, &mut data);
    // What is ahead will do, unless more than a whole buffer is still wanted.
    let wanted = target.size - data.len();
    let reads = wanted > this.size() || wanted > 0 && data.is_empty();
    let filled = if reads { this.fill(cx, wanted.max(this.size())) } else { Ok(Some(0)) };
    this.take_up_to(wanted, &mut data);
    if this.leave(filled)?.is_none() && data.is_empty() { Ok(None) } else { target.fill(&data).map(Some) }
}

#[builtin]
fn readline(cx: Cx, this: Buffered, size: Option<Value>) -> Result<Bytes> {
    let most = limit(cx, size)?.unwrap_or(usize::MAX);
    if let Some(ready) = this.take_ready(|ahead| line_length(&ahead[..most.min(ahead.len())]).or(Some(most))) {
        return Ok(ready);
    }
    this.enter(cx, "readline of")?;
    this.leave(this.read_line(cx, most))
}

#[builtin(name = "__next__")]
fn next(cx: Cx, this: Buffered) -> Result<Value> {
    if !is_plain(this.value()) {
        return base::next(cx, this.value());
    }
    let line = readline(cx, this, None)?;
    Ok(if line.len() == 0 { EXHAUSTED } else { line.value() })
}
