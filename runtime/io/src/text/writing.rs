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
        if self.with(|state| state.pending.is_empty()) { Ok(()) } else { self.pass_on_pending(cx) }
    }

    pub fn is_listed(self) -> bool {
        self.listed_in().is_some()
    }

    /// Like `flush`, but it calls no method that a subclass may have.
    pub fn hand_to_system(self, cx: Cx) -> Result<()> {
        let Some(below) = Buffered::plain(self.buffer()) else { return self.pass_on(cx) };
        if self.with(|state| !state.pending.is_empty()) {
            // On a full disk, a full buffer would refuse the text and drop it.
            below.hand_to_system(cx)?;
            self.pass_on(cx)?;
        }
        below.hand_to_system(cx)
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
        // Any thread may flush this file. Text that it took before the lock could be overtaken, or find the file closed.
        plain.enter(cx, "write to")?;
        plain.leave(plain.append_locked(cx, self.with(|state| take(&mut state.pending))))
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
    let (newline, was_empty) = this.with(|state| (state.newline, state.pending.is_empty()));
    let expanded = newline.expand(text);
    if !this.with(|state| state.codec.is_some_and(|codec| codec.try_encode(expanded, &mut state.pending))) {
        let encoded = this.encode(cx, expanded)?;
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
        this.set_listed_in(Some(note_writer(this.value(), this.listed_in())?));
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
