//! How an `array.array` is stored. Invariant: its length never changes while an unreleased view of it is reachable.
//!
//! The storage is words, and not bytes, so that a trace reads an item of any size with one load.

use super::exports;
use super::formats::ItemKind;
use sidewinder_core::prelude::*;
use std::cell::Cell;
use std::ops::Range;

const WORD: usize = size_of::<u64>();

#[object]
pub struct WordStorage {
    words: [u64],
}

#[object]
pub struct TypedArray {
    /// In items.
    pub length: usize,
    pub storage: WordStorage,
    /// Weak references to its views, some of which may be released or dead.
    pub(super) views: Option<List>,
    #[immutable]
    pub letter: u8,
    #[immutable]
    pub kind: ItemKind,
    /// A power of two, and at most a word.
    #[immutable]
    pub item_size: usize,
}

sidewinder_core::builtin_handles!(TypedArray "array.array");

#[traced]
impl TypedArray {
    pub fn empty(record: Record, letter: u8, kind: ItemKind, item_size: usize) -> TypedArray {
        TypedArray::new_as(record, 0, WordStorage::new(0), None, letter, kind, item_size)
    }

    /// The `size` bytes at `place`, which is a multiple of that.
    #[inline(always)]
    pub(super) fn load(self, place: usize, size: usize) -> u64 {
        self.storage().get(place / WORD) >> (place % WORD * 8) & u64::MAX >> (64 - size * 8)
    }

    #[inline(always)]
    pub(super) fn store(self, place: usize, size: usize, bits: u64) {
        let (mask, shift) = (u64::MAX >> (64 - size * 8), place % WORD * 8);
        let others = self.storage().get(place / WORD) & !(mask << shift);
        self.storage().set(place / WORD, others | (bits & mask) << shift);
    }

    /// `index` is below the length.
    #[inline(always)]
    pub fn get(self, index: usize) -> u64 {
        let size = promote(self.item_size());
        if size == WORD { self.storage().get(index) } else { self.load(index * size, size) }
    }

    #[inline(always)]
    pub fn set(self, index: usize, bits: u64) {
        let size = promote(self.item_size());
        if size == WORD { self.storage().set(index, bits) } else { self.store(index * size, size, bits) }
    }

    #[inline]
    pub fn push(self, cx: Cx, bits: u64) -> Result<()> {
        let length = self.length();
        if self.views().is_some() || length * self.item_size() >= self.storage().len() * WORD {
            self.splice(cx, length, 0, 1)?;
        }
        self.set_length(length + 1);
        self.set(length, bits);
        Ok(())
    }

    /// Replaces `removed` items from `position` on with `added` places, which the caller then fills. It runs no Python code.
    #[residual]
    pub fn splice(self, cx: Cx, position: usize, removed: usize, added: usize) -> Result<()> {
        if added == removed {
            return Ok(());
        } else if exports::is_any_open(cx, self.views()) {
            return Err(Type::BufferError.error("cannot resize an array that is exporting buffers"));
        }
        self.set_views(None);
        let (old_length, size) = (self.length(), self.item_size());
        let length = (old_length - removed).saturating_add(added);
        let words = length.saturating_mul(size).div_ceil(WORD);
        let tail = self.read((position + removed) * size..old_length * size);
        if words > self.storage().len() || words < self.storage().len() / 4 {
            // Growth is in proportion to the length, so that it is amortized.
            let capacity = words.max(old_length.min(length) * size / WORD * 3 / 2 + 2);
            check_size(capacity.saturating_mul(WORD))?;
            let storage = WordStorage::try_new(capacity).ok_or_else(memory_error)?;
            storage.copy_from(0, self.storage(), 0, (position * size).div_ceil(WORD));
            self.set_storage(storage);
        }
        self.set_length(length);
        self.write((position + added) * size, &tail);
        Ok(())
    }
}

impl TypedArray {
    /// In bytes.
    pub fn size(self) -> usize {
        self.length() * self.item_size()
    }

    pub fn with_cells<R>(self, span: Range<usize>, action: impl FnOnce(&[Cell<u8>]) -> R) -> R {
        let storage = self.storage();
        let words = storage.words().cells();
        // SAFETY: a word's cell is eight bytes' cells, and neither type has an invalid value.
        let bytes = unsafe { std::slice::from_raw_parts(words.as_ptr().cast::<Cell<u8>>(), size_of_val(words)) };
        action(&bytes[span])
    }

    pub fn read(self, span: Range<usize>) -> Vec<u8> {
        self.with_cells(span, |cells| cells.iter().map(Cell::get).collect())
    }

    pub fn write(self, place: usize, bytes: &[u8]) {
        self.with_cells(place..place + bytes.len(), |cells| {
            cells.iter().zip(bytes).for_each(|(cell, &byte)| cell.set(byte))
        });
    }
}
