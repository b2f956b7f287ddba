//! Calling the raw stream, and checking what it answers.

use super::Buffered;
use crate::support::{ask, persist};
use sidewinder_builtins::{ByteArray, call_named, view_of};
use sidewinder_calls::{slice_of, to_vec};
use sidewinder_core::prelude::*;

/// What `method` returned, unless it would have had to wait.
#[collects]
fn count_from(cx: Cx, raw: Value, method: &'static str, view: Value, size: usize) -> Result<Option<usize>> {
    let Some(answer) = present(Some(persist(cx, raw, method, vec![view])?)) else { return Ok(None) };
    match to_index(cx, answer) {
        Ok(count) if count as usize <= size => Ok(Some(count as usize)),
        Ok(count) => Err(Type::OSError
            .error(format!("raw {method}() returned invalid length {count} (should have been between 0 and {size})"))),
        Err(cause) => {
            let error = Type::OSError.error(format!("raw {method}() failed"));
            error.set_cause(Some(cause));
            Err(error)
        }
    }
}

#[collects]
fn position_from(cx: Cx, answer: Value) -> Result<i64> {
    match to_index(cx, answer)? {
        position @ 0.. => Ok(position),
        position => Err(Type::OSError.error(format!("Raw stream returned invalid position {position}"))),
    }
}

#[collects]
impl Buffered {
    /// `None` if it would have to wait, and must not.
    pub(super) fn read_raw(self, cx: Cx, size: usize) -> Result<Option<Vec<u8>>> {
        if let Some(file) = self.file() {
            return file.read_some(cx, size);
        }
        if self.scratch() == NONE || length(cx, self.scratch())? < size as i64 {
            let room = ByteArray::from_slice(&[])?;
            room.resize(cx, size)?;
            self.set_scratch(view_of(cx, room.value())?);
        }
        let scratch = self.scratch();
        let lent = get_item(cx, scratch, slice_of(0..size))?;
        let Some(count) = count_from(cx, self.attached()?, "readinto", lent, size)? else { return Ok(None) };
        to_vec(cx, get_item(cx, scratch, slice_of(0..count))?).map(Some)
    }

    /// For a raw stream that is no plain file.
    pub(super) fn write_raw(self, cx: Cx, data: Bytes, start: usize) -> Result<Option<usize>> {
        let rest = get_item(cx, view_of(cx, data.value())?, slice_of(start..data.len()))?;
        count_from(cx, self.attached()?, "write", rest, data.len() - start)
    }

    pub(super) fn seek_raw(self, cx: Cx, target: i64, whence: i64) -> Result<i64> {
        if let Some(file) = self.file() {
            return file.move_to(target, whence);
        }
        position_from(cx, call_named(cx, self.attached()?, "seek", vec![from_i64(target), from_i64(whence)])?)
    }

    pub(super) fn tell_raw(self, cx: Cx) -> Result<i64> {
        if let Some(file) = self.file() {
            return file.move_to(0, libc::SEEK_CUR.into());
        }
        position_from(cx, ask(cx, self.attached()?, "tell")?)
    }
}
