//! The bytes of a pickle that is being read. Invariant: it takes from a file no more than the pickle has, so what follows
//! can still be read.

use super::UNPICKLING_ERROR;
use sidewinder_builtins::Buffer;
use sidewinder_core::prelude::*;
use std::ops::Range;

/// A count in a pickle may be a lie, so a file is asked for no more than this at first, and then for as much again.
const FIRST_READ_SIZE: usize = 1 << 20;

#[derive(Root)]
pub(super) struct Input {
    /// All of the pickle, or the latest frame or piece of it.
    pub data: Bytes,
    at: usize,
    /// A file's `read` and `readline`.
    file: Option<(Value, Value)>,
}

pub(super) fn truncated() -> Exception {
    UNPICKLING_ERROR.error("pickle data was truncated")
}

#[collects]
impl Input {
    pub fn new(data: Bytes, file: Option<(Value, Value)>) -> Input {
        Input { data, at: 0, file }
    }

    /// Says whether there are `count` bytes.
    #[inline(always)]
    pub fn has(&mut self, cx: Cx, count: usize) -> Result<bool> {
        if count <= self.data.len() - self.at { Ok(true) } else { self.refill(cx, count) }
    }

    fn refill(&mut self, cx: Cx, count: usize) -> Result<bool> {
        let Some((read, _)) = self.file else { return Ok(false) };
        let mut gathered: Vec<u8> = self.data.bytes()[self.at..].to_vec();
        while gathered.len() < count {
            let wanted = (count - gathered.len()).min(gathered.len().max(FIRST_READ_SIZE));
            let piece = Buffer::of(cx, call_1(cx, read, from_length(wanted))?)?;
            gathered.extend_from_slice(&piece.contents());
            if piece.size() < wanted {
                return Ok(false);
            }
        }
        (self.data, self.at) = (crate::to_bytes(&gathered)?, 0);
        Ok(true)
    }

    /// Where in `data` the next `count` bytes are.
    #[inline(always)]
    pub fn take(&mut self, cx: Cx, count: usize) -> Result<Range<usize>> {
        if !self.has(cx, count)? {
            return Err(truncated());
        }
        self.at += count;
        Ok(self.at - count..self.at)
    }

    /// Little-endian, of `size` bytes.
    #[inline(always)]
    pub fn number(&mut self, cx: Cx, size: usize) -> Result<u64> {
        let span = self.take(cx, size)?;
        Ok(self.data.bytes()[span].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// A count of bytes. `what` it counts is for errors.
    pub fn count(&mut self, cx: Cx, size: usize, what: &'static str) -> Result<usize> {
        let count = isize::try_from(self.number(cx, size)?).map(isize::unsigned_abs);
        count.map_err(|_| {
            Type::OverflowError.error(format!("{what} exceeds system's maximum size of {} bytes", isize::MAX))
        })
    }

    /// Without its end.
    pub fn line(&mut self, cx: Cx) -> Result<Vec<u8>> {
        let rest = &self.data.bytes()[self.at..];
        let mut line: Vec<u8> =
            rest[..rest.iter().position(|&byte| byte == b'\n').map_or(rest.len(), |end| end + 1)].to_vec();
        self.at += line.len();
        if let Some((_, readline)) = self.file.filter(|_| !line.ends_with(b"\n")) {
            let more = Buffer::of(cx, call_0(cx, readline)?)?;
            line.extend_from_slice(&more.contents());
        }
        line.pop_if(|last| *last == b'\n').ok_or_else(truncated).and(Ok(line))
    }
}
