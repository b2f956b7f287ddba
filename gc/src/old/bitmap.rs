//! One bit for each old object, kept apart from the objects, so that neither testing a mark nor sweeping touches them.
//!
//! Invariant: objects start at least `GRANULE` bytes apart, so no two share a bit.

use crate::address_space::{reserve, truncate};
use crate::places::prefetch;
use memmap2::MmapRaw;
use std::io;
use std::ops::Range;

pub(super) const GRANULE: usize = 16;
const BYTES_PER_WORD: usize = GRANULE * 64;

pub(crate) struct Bitmap {
    memory: MmapRaw,
    pub bits: Bits,
}

/// A view of a bitmap, which must not outlive it.
#[derive(Clone, Copy)]
pub(crate) struct Bits {
    words: *mut u64,
    base: usize,
    size: usize,
}

impl Bitmap {
    pub fn new(addresses: Range<usize>) -> io::Result<Bitmap> {
        let memory = reserve(addresses.len() / GRANULE / 8)?;
        let bits = Bits { words: memory.as_mut_ptr().cast(), base: addresses.start, size: addresses.len() };
        Ok(Bitmap { memory, bits })
    }

    pub fn reserved(&self) -> usize {
        self.memory.len()
    }

    /// # Safety
    /// No view of it is asked again about an address past the first `size` bytes, unless that was never covered.
    pub unsafe fn shrink(&mut self, size: usize) {
        self.bits.size = size;
        // SAFETY: the caller's promise.
        unsafe { truncate(&mut self.memory, size / GRANULE / 8) };
    }
}

impl Bits {
    #[inline(always)]
    pub fn covers(self, address: usize) -> bool {
        address.wrapping_sub(self.base) < self.size
    }

    #[inline(always)]
    fn locate(self, address: usize) -> Option<(*mut u64, u64)> {
        let offset = address.wrapping_sub(self.base);
        self.covers(address).then(|| (self.words.wrapping_add(offset / BYTES_PER_WORD), 1 << (offset / GRANULE % 64)))
    }

    #[inline(always)]
    pub fn prefetch(self, address: usize) {
        self.locate(address).into_iter().for_each(|(word, _)| prefetch(word as usize));
    }

    /// An address that it does not cover, such as a young object's, counts as set.
    #[inline(always)]
    pub fn get(self, address: usize) -> bool {
        // SAFETY: the word is inside the bitmap.
        self.locate(address).is_none_or(|(word, bit)| unsafe { *word } & bit != 0)
    }

    /// Returns whether it was clear.
    #[inline(always)]
    pub fn set(self, address: usize) -> bool {
        // SAFETY: the word is inside the bitmap.
        self.locate(address).is_some_and(|(word, bit)| unsafe {
            let was_clear = *word & bit == 0;
            if was_clear {
                *word |= bit;
            }
            was_clear
        })
    }

    /// `pages` are whole ones.
    fn words(self, pages: &Range<usize>) -> *mut [u64] {
        assert!(self.covers(pages.start) && self.covers(pages.end - 1), "the pages are outside the bitmap");
        let first = self.words.wrapping_add((pages.start - self.base) / BYTES_PER_WORD);
        std::ptr::slice_from_raw_parts_mut(first, pages.len() / BYTES_PER_WORD)
    }

    pub(super) fn count(self, pages: &Range<usize>) -> usize {
        // SAFETY: the words are inside the bitmap.
        unsafe { &*self.words(pages) }.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn clear(self, pages: &Range<usize>) {
        // SAFETY: the words are inside the bitmap.
        unsafe { &mut *self.words(pages) }.fill(0);
    }
}
