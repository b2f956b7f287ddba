//! Writing text. Small writes are gathered here, and reach the buffer a chunk at a time.

use super::newlines::has;
use super::{Wrapper, decoder};
use crate::buffered::Buffered;
use crate::file::FileIO;
use crate::support::{persist, unsupported_operation};
use sidewinder_builtins::call_named;
use sidewinder_calls::note_writer;
use sidewinder_core::prelude::*;
use std::mem::take;

#[collects]
impl Wrapper {
    /// Gives the buffer what is pending.
    #[inline(always)]
    pub(super) fn pass_on(self, cx: Cx) -> Result<()> {
        if self.has_pending() { self.pass_on_pending(cx) } else { Ok(()) }
    }

    pub fn is_listed(self) -> bool {
        self.listed_in().is_some()
    }

    pub fn list(self) -> Result<()> {
        note_writer(self.value(), self.listed_in()).map(|list| self.set_listed_in(Some(list)))
    }

    #[inline(always)]
    pub fn has_pending(self) -> bool {
        self.with(|state| !state.pending.is_empty())
    }

    pub fn move_pending_to(self, output: &mut Vec<u8>) {
        self.with(|state| output.append(&mut state.pending));
    }

    /// As [`Buffered::hand_to_system`].
    pub fn hand_to_system(self, cx: Cx) -> Result<bool> {
        let Some(below) = Buffered::plain(self.buffer()) else { return Ok(true) };
        below.hand_to_system(cx, Some(self))
    }

    fn pass_on_pending(self, cx: Cx) -> Result<()> {
        let below = self.attached()?;
        let Some(plain) = Buffered::plain(below).filter(|plain| plain.is_writer()) else {
            let data = Bytes::try_new(&self.with(|state| take(&mut state.pending))).ok_or_else(memory_error)?;
            return persist(cx, below, "write", vec![data.value()]).map(drop);
        };
        if self.with(|state| plain.try_append(&state.pending).then(|| state.pending.clear())).is_some() {
            return Ok(());
        }
        // Text that was taken before the lock could be overtaken by another thread's. Text that is refused must not come later.
        let entered = plain.enter(cx, "write to");
        let data: Vec<u8> = self.with(|state| take(&mut state.pending));
        entered?;
        plain.leave(plain.append_locked(cx, data))
    }

    fn encode(self, cx: Cx, text: Str) -> Result<Bytes> {
        if let Some(codec) = self.with(|state| state.codec) {
            return codec.encode(cx, text, self.errors());
        } else if self.encoder() == NONE {
            return Err(unsupported_operation("not writable"));
        }
        let encoded = call_named(cx, self.encoder(), "encode", vec![text.value()])?;
        Bytes::of(encoded)
            .ok_or_else(|| Type::TypeError.error_about("encoder should return a bytes object, not '{}'", encoded))
    }
}

#[builtin]
pub(crate) fn write(cx: Cx, this: Wrapper, text: Str) -> Result<usize> {
    this.require_open(cx)?;
    if this.with(|state| text.length() >= state.chunk_size) {
        this.pass_on(cx)?;
    }
    let (newline, mut was_empty) = this.with(|state| (state.newline, state.pending.is_empty()));
    let expanded = newline.expand(text);
    if !this.with(|state| state.codec.is_some_and(|codec| codec.try_encode(expanded, &mut state.pending))) {
        let encoded = this.encode(cx, expanded)?;
        // The encoder may have run code that flushed it.
        was_empty = !this.has_pending();
        this.with(|state| state.pending.extend_from_slice(encoded.bytes()));
    }
    let (ends_line, is_due) = this.with(|state| {
        (
            state.line_buffering && (has(text, b'\n') || has(text, b'\r')),
            state.write_through || state.pending.len() >= state.chunk_size,
        )
    });
    if ends_line || is_due {
        this.pass_on(cx)?;
    } else if was_empty && this.file().is_some_and(FileIO::is_on_disk) {
        this.list()?;
    }
    if ends_line {
        this.flush_buffer(cx)?;
    }
    if this.decoder() != NONE {
        this.forget_decoded();
        decoder::reset(cx, this.decoder())?;
    }
    Ok(text.length())
}
