//! How a `bytearray` is stored. Invariant: its length never changes while an unreleased view of it is reachable, so a
//! view's offsets stay in range.

use super::exports;
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;
use std::cell::Cell;
use std::ops::Range;

#[object]
pub(in crate::scalars) struct ByteStorage {
    bytes: [u8],
}

#[object]
pub struct ByteArray {
    /// Where in the storage it begins, so that deleting from the front moves nothing.
    start: usize,
    pub length: usize,
    storage: ByteStorage,
    /// Weak references to its views, some of which may be released or dead.
    pub views: Option<List>,
}

builtin_handles!(ByteArray "bytearray");

pub(super) fn still_exported() -> Exception {
    Type::BufferError.error("Existing exports of data: object cannot be re-sized")
}

#[traced]
impl ByteArray {
    pub fn empty(record: Record) -> ByteArray {
        ByteArray::new_as(record, 0, 0, ByteStorage::new(0), None)
    }

    /// `index` is below the length.
    #[inline(always)]
    pub fn get(self, index: usize) -> u8 {
        self.storage().get(self.start() + index)
    }

    #[inline(always)]
    pub fn set(self, index: usize, byte: u8) {
        self.storage().set(self.start() + index, byte);
    }

    #[inline]
    pub fn push(self, cx: Cx, byte: u8) -> Result<()> {
        self.require_resizable(cx)?;
        let length = self.length();
        if self.start() + length >= self.storage().len() {
            self.reserve(length + 1)?;
        }
        self.set(length, byte);
        self.set_length(length + 1);
        Ok(())
    }

    /// Call it before changing the length. It runs no Python code.
    #[inline(always)]
    pub fn require_resizable(self, cx: Cx) -> Result<()> {
        if self.views().is_some() { self.require_no_views(cx) } else { Ok(()) }
    }

    #[residual]
    #[cold]
    fn require_no_views(self, cx: Cx) -> Result<()> {
        if exports::is_any_open(cx, self.views()) {
            return Err(still_exported());
        }
        self.set_views(None);
        Ok(())
    }

    /// Growth is in proportion to the length, so that it is amortized.
    #[residual(writes(ByteArray.start, ByteArray.storage))]
    fn reserve(self, length: usize) -> Result<()> {
        if self.start().saturating_add(length) <= self.storage().len() {
            return Ok(());
        }
        self.reallocate(length.max(self.length() + self.length() / 2 + 8))
    }
}

impl ByteArray {
    pub fn from_slice(bytes: &[u8]) -> Result<ByteArray> {
        let storage = ByteStorage::try_new(bytes.len()).ok_or_else(memory_error)?;
        storage.bytes().copy_from_slice(bytes);
        Ok(ByteArray::new(0, bytes.len(), storage, None))
    }

    pub fn capacity(self) -> usize {
        self.storage().len()
    }

    pub fn with_cells<R>(self, span: Range<usize>, action: impl FnOnce(&[Cell<u8>]) -> R) -> R {
        action(&self.storage().bytes().cells()[self.start()..][span])
    }

    pub fn write(self, position: usize, bytes: &[u8]) {
        let first = self.start() + position;
        self.storage().bytes().slice(first..first + bytes.len()).copy_from_slice(bytes);
    }

    fn reallocate(self, capacity: usize) -> Result<()> {
        let storage = ByteStorage::try_new(capacity).ok_or_else(memory_error)?;
        storage.copy_from(0, self.storage(), self.start(), self.length());
        self.set_storage(storage);
        self.set_start(0);
        Ok(())
    }
}

#[collects]
impl ByteArray {
    /// Replaces `removed` bytes from `position` on with `added` places, which the caller then fills.
    pub fn splice(self, cx: Cx, position: usize, removed: usize, added: usize) -> Result<()> {
        if added == removed {
            return Ok(());
        }
        self.require_resizable(cx)?;
        let (length, tail) = ((self.length() - removed).saturating_add(added), self.length() - position - removed);
        if position == 0 && added < removed {
            self.set_start(self.start() + removed - added);
        } else {
            self.reserve(length)?;
            let first = self.start() + position;
            self.storage().copy_from(first + added, self.storage(), first + removed, tail);
        }
        self.set_length(length);
        if added < removed && length < self.capacity() / 4 { self.reallocate(length * 2) } else { Ok(()) }
    }

    pub fn replace(self, cx: Cx, position: usize, removed: usize, bytes: Vec<u8>) -> Result<()> {
        self.splice(cx, position, removed, bytes.len())?;
        self.write(position, &bytes);
        Ok(())
    }

    /// What is added is zeros.
    pub fn resize(self, cx: Cx, length: usize) -> Result<()> {
        let kept = length.min(self.length());
        cx.make_room(length - kept)?;
        self.splice(cx, kept, self.length() - kept, length - kept)?;
        self.with_cells(kept..length, |cells| cells.iter().for_each(|cell| cell.set(0)));
        Ok(())
    }
}
