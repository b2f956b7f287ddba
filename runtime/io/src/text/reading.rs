//! Reading text, which is decoded a chunk at a time.

use super::newlines::Newline;
use super::{Wrapper, decoder};
use crate::buffered::Buffered;
use crate::support::{ask, is_plain, limit, persist, unsupported_operation};
use sidewinder_calls::to_bytes;
use sidewinder_core::prelude::*;

fn join(parts: Vec<Str>) -> Result<Str> {
    if let [only] = parts[..] { Ok(only) } else { Str::concatenate(&parts) }
}

#[collects]
impl Wrapper {
    fn checked_decoder(self) -> Result<Value> {
        present(Some(self.decoder())).ok_or_else(|| unsupported_operation("not readable"))
    }

    #[inline]
    fn ahead(self) -> usize {
        self.decoded().map_or(0, |text| text.length() - self.used())
    }

    #[inline]
    fn take_up_to(self, count: usize) -> Str {
        let Some(text) = self.decoded() else { return Str::from_text("") };
        let span = self.used()..self.used() + count.min(self.ahead());
        self.set_used(span.end);
        if span.len() == text.length() && Str::exactly(text.value()).is_some() { text } else { text.substring(span) }
    }

    fn read_bytes(self, cx: Cx, size: usize) -> Result<Bytes> {
        let below = self.attached()?;
        if let Some(plain) = Buffered::plain(below) {
            return plain.read_some(cx, size);
        }
        let method = if self.with(|state| state.has_read1) { "read1" } else { "read" };
        let answer = persist(cx, below, method, vec![from_length(size)])?;
        let complaint =
            || format!("underlying {method}() should have returned a bytes-like object, not '{}'", type_name(answer));
        let refusal = Bytes::of(answer).is_none().then(complaint);
        to_bytes(cx, answer).map_err(|error| refusal.map_or(error, |message| Type::TypeError.error(message)))
    }

    /// Decodes more, if nothing is ahead. Says whether anything is by then.
    fn fill(self, cx: Cx, wanted: usize) -> Result<bool> {
        while self.ahead() == 0 {
            let (reader, is_telling) = (self.checked_decoder()?, self.with(|state| state.is_telling));
            let before = if is_telling { Some(decoder::state(cx, reader)?) } else { None };
            let input = self.read_bytes(cx, self.with(|state| state.chunk_size).max(wanted))?;
            let text = decoder::decode(cx, reader, input.value(), input.len() == 0)?;
            self.set_decoded(Some(text));
            self.set_used(0);
            if let Some((pending, flags)) = before {
                self.set_snapshot(Some(decoder::joined(pending, input)));
                self.with(|state| state.snapshot_flags = flags);
            }
            if input.len() == 0 {
                break;
            }
        }
        Ok(self.ahead() > 0)
    }

    fn read_all(self, cx: Cx) -> Result<Str> {
        let input = ask(cx, self.attached()?, "read")?;
        if input == NONE {
            return Err(Type::BlockingIOError.error("Read returned None."));
        }
        let rest = decoder::decode(cx, self.checked_decoder()?, input, true)?;
        let all = if self.ahead() == 0 { rest } else { join(vec![self.take_up_to(usize::MAX), rest])? };
        if self.snapshot().is_some() {
            self.forget_decoded();
        }
        Ok(all)
    }

    #[inline(always)]
    fn read_line(self, cx: Cx, most: usize) -> Result<Str> {
        self.require_open(cx)?;
        let newline = self.with(|state| state.newline);
        match self.decoded().and_then(|text| newline.line_length_in(text, self.used())) {
            Some(length) => Ok(self.take_up_to(length.min(most))),
            None => self.read_line_in_parts(cx, newline, most),
        }
    }

    fn read_line_in_parts(self, cx: Cx, newline: Newline, mut most: usize) -> Result<Str> {
        self.pass_on(cx)?;
        let mut parts: Vec<Str> = Vec::new();
        while most > 0 {
            if !self.fill(cx, 0)? {
                self.forget_decoded();
                break;
            }
            let text = self.decoded().expect("something is ahead");
            let follows_return = parts.last().is_some_and(|last| last.codes().next_back() == Some(b'\r'.into()));
            let is_split = newline == Newline::Both && follows_return && text.code_at(self.used()) == u32::from(b'\n');
            let length = if is_split { Some(1) } else { newline.line_length_in(text, self.used()) };
            let part = self.take_up_to(length.unwrap_or(usize::MAX).min(most));
            most = if length.is_some() { 0 } else { most - part.length() };
            parts.push(part);
            check_heap()?;
        }
        join(parts)
    }
}

#[builtin]
pub(super) fn read(cx: Cx, this: Wrapper, size: Option<Value>) -> Result<Str> {
    /// More is read in several calls, so that memory follows what arrives.
    const LARGEST_CHUNK: usize = 1 << 20;
    let size = limit(cx, size)?;
    this.require_open(cx)?;
    this.checked_decoder()?;
    this.pass_on(cx)?;
    let Some(mut wanted) = size else { return this.read_all(cx) };
    if wanted <= this.ahead() {
        return Ok(this.take_up_to(wanted));
    }
    let mut parts: Vec<Str> = Vec::new();
    while wanted > 0 && this.fill(cx, wanted.min(LARGEST_CHUNK))? {
        let part = this.take_up_to(wanted);
        wanted -= part.length();
        parts.push(part);
        check_heap()?;
    }
    join(parts)
}

#[builtin]
pub(crate) fn readline(cx: Cx, this: Wrapper, size: Option<i64>) -> Result<Str> {
    this.read_line(cx, size.and_then(|size| size.try_into().ok()).unwrap_or(usize::MAX))
}

#[builtin(name = "__next__")]
pub(super) fn next(cx: Cx, this: Wrapper) -> Result<Value> {
    this.with(|state| state.is_telling = false);
    let line = if is_plain(this.value()) {
        this.read_line(cx, usize::MAX)?
    } else {
        let answer = ask(cx, this.value(), "readline")?;
        Str::of(answer).ok_or_else(|| {
            Type::OSError.error_about("readline() should have returned a str object, not '{}'", answer)
        })?
    };
    if line.length() > 0 {
        return Ok(line.value());
    }
    this.set_snapshot(None);
    this.with(|state| state.is_telling = state.can_seek);
    Ok(EXHAUSTED)
}
