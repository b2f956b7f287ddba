//! Writing through the buffer. Invariant: what a call has reported as written stays pending until the raw stream takes it.

use super::Buffered;
use crate::file::FileIO;
use crate::text::Wrapper;
use sidewinder_calls::{note_writer, to_vec};
use sidewinder_core::handle_signals;
use sidewinder_core::prelude::*;
use std::mem::take;
use std::sync::Arc;

fn would_block(written: usize) -> Exception {
    let (error, reason) = (Type::BlockingIOError.error_with(Value::NULL), "write could not complete without blocking");
    error.set_args(Tuple::new(&[Value::from_i32(libc::EAGAIN), Str::from_text(reason).value(), from_length(written)]));
    error.with_field("characters_written", from_length(written))
}

#[collects]
impl Buffered {
    pub fn is_writer(self) -> bool {
        self.can_write()
    }

    /// Writes all that is pending.
    pub(super) fn drain(self, cx: Cx) -> Result<()> {
        if self.with(|buffers| buffers.output.is_empty()) || self.try_drain(cx)? { Ok(()) } else { Err(would_block(0)) }
    }

    pub fn is_listed(self) -> bool {
        self.listed_in().is_some()
    }

    pub fn list(self) -> Result<()> {
        note_writer(self.value(), self.listed_in()).map(|list| self.set_listed_in(Some(list)))
    }

    /// Writes what is pending, and then the text that is pending `above` it. Returns false if the stream is in use. Only a
    /// finalizer can be using one that has been dropped, so nothing else is waited for.
    pub fn hand_to_system(self, cx: Cx, above: Option<Wrapper>) -> Result<bool> {
        let is_taken = self.lock().try_take() || sidewinder_gc::is_finalizing_elsewhere() && self.wait_for_lock(cx)?;
        if !is_taken {
            return Ok(false);
        }
        if let Some(file) = self.file().filter(|file| self.can_write() && file.is_on_disk()) {
            self.write_unseen(file, above.filter(|text| text.has_pending()));
        }
        self.leave(Ok(true))
    }

    /// It runs no guest code and no other thread, so none finds the stream half flushed. What the system refuses stays pending,
    /// and the stream's owner is told.
    fn write_unseen(self, file: FileIO, above: Option<Wrapper>) {
        let ahead = self.with(|buffers| buffers.ahead().len() as i64);
        if let Some(text) = above.filter(|_| ahead == 0 || file.move_to(-ahead, libc::SEEK_CUR.into()).is_ok()) {
            self.forget_input();
            self.with(|buffers| text.move_pending_to(&mut buffers.output));
        }
        self.with(|buffers| drop(buffers.output.drain(..file.write_at_once(&buffers.output))));
    }

    /// Says whether it could without waiting where it must not.
    fn try_drain(self, cx: Cx) -> Result<bool> {
        let data = Arc::new(self.with(|buffers| take(&mut buffers.output)));
        let (mut written, mut outcome, mut copy) = (0, Ok(true), None);
        while written < data.len() && matches!(outcome, Ok(true)) {
            let step = match self.file() {
                Some(file) => file.write_some(cx, data.clone(), written),
                None => {
                    let bytes = copy.unwrap_or_else(|| Bytes::new(&data));
                    copy = Some(bytes);
                    self.write_raw(cx, bytes, written)
                }
            };
            written += step.ok().flatten().unwrap_or(0);
            outcome = step.map(|count| count.is_some());
            // A signal may have cut the write short, and the next might wait for ever.
            if written < data.len() && matches!(outcome, Ok(true)) {
                outcome = handle_signals(cx).and(outcome);
            }
        }
        let mut rest = Arc::unwrap_or_clone(data);
        rest.drain(..written);
        rest.shrink_to(self.size() * 2);
        self.with(|buffers| buffers.output = rest);
        outcome
    }

    /// Says whether it could take `data` at once.
    #[inline]
    pub fn try_append(self, data: &[u8]) -> bool {
        let is_ready =
            self.can_write() && self.lock().count() == 0 && self.file().is_some_and(|file| !file.is_closed());
        self.with(|buffers| {
            let fits = is_ready && !buffers.output.is_empty() && buffers.output.len() + data.len() <= self.size();
            if fits {
                buffers.output.extend_from_slice(data);
            }
            fits
        })
    }

    fn append(self, cx: Cx, data: Vec<u8>) -> Result<()> {
        if self.try_append(&data) {
            return Ok(());
        }
        self.enter(cx, "write to")?;
        self.leave(self.append_locked(cx, data))
    }

    pub fn append_locked(self, cx: Cx, data: Vec<u8>) -> Result<()> {
        if self.with(|buffers| !buffers.input.is_empty()) {
            self.settle(cx)?;
        }
        let (count, pending) = (data.len(), || self.with(|buffers| buffers.output.len()));
        let is_full = pending() + count > self.size();
        self.with(|buffers| {
            if buffers.output.is_empty() { buffers.output = data } else { buffers.output.extend_from_slice(&data) }
        });
        let outcome = if is_full { self.try_drain(cx) } else { Ok(true) };
        let left = self.with(|buffers| buffers.output.len());
        let refused = if outcome.is_ok() { left.saturating_sub(self.size()) } else { left.min(count) };
        self.with(|buffers| buffers.output.truncate(left - refused));
        if left > refused && self.file().is_some_and(FileIO::is_on_disk) {
            self.list()?;
        }
        outcome?;
        if refused > 0 { Err(would_block(count - refused)) } else { Ok(()) }
    }
}

#[builtin]
pub(super) fn write(cx: Cx, this: Buffered, data: Value) -> Result<usize> {
    if let Some(bytes) = Bytes::of(data).filter(|bytes| this.try_append(bytes.bytes())) {
        return Ok(bytes.len());
    }
    let copy = to_vec(cx, data)?;
    let count = copy.len();
    this.append(cx, copy).and(Ok(count))
}
