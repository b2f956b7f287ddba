//! Memory outside the heap, as an object that views can show. Invariant: its address and size describe memory that is there,
//! and every access is checked against that size, so a view that outlives the memory finds it empty.

use super::exports;
use sidewinder_core::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

#[object(sealed)]
pub struct Region {
    start: usize,
    length: usize,
    is_mutable: bool,
    /// What keeps the memory there, and anything else that its class needs.
    pub keeper: Value,
    pub(super) views: Option<List>,
}

sidewinder_core::builtin_handles!(Region "memory");

#[collects]
impl Region {
    pub fn empty(record: Record) -> Region {
        Region::new_as(record, 0, 0, false, NONE, None)
    }

    /// # Safety
    /// The memory stays there, and writable if it is said to be, until this is called again or the region is dead.
    pub unsafe fn point(self, address: usize, size: usize, is_writable: bool) {
        self.set_start(address);
        self.set_length(size);
        self.set_is_mutable(is_writable);
    }

    pub fn address(self) -> usize {
        self.start()
    }

    pub fn size(self) -> usize {
        self.length()
    }

    pub fn is_writable(self) -> bool {
        self.is_mutable()
    }

    pub fn has_views(self, cx: Cx) -> bool {
        exports::is_any_open(cx, self.views())
    }

    /// They are atomic because another process, or a C function on another thread, may be writing them.
    pub fn cells(&self) -> &[AtomicU8] {
        if self.length() == 0 {
            return &[];
        }
        // SAFETY: the module's invariant.
        unsafe { std::slice::from_raw_parts(self.start() as *const AtomicU8, self.length()) }
    }

    pub fn read(self, span: Range<usize>) -> Vec<u8> {
        let cells = &self.cells()[span];
        let mut bytes = Vec::<u8>::with_capacity(cells.len());
        // SAFETY: the copy fills the room, and any bits are bytes.
        unsafe {
            bytes.as_mut_ptr().copy_from_nonoverlapping(cells.as_ptr().cast(), cells.len());
            bytes.set_len(cells.len());
        }
        bytes
    }

    pub fn write(self, place: usize, bytes: &[u8]) {
        assert!(self.is_mutable(), "the region is read-only");
        // SAFETY: the cells are writable, and as many as the bytes.
        unsafe {
            self.cells()[place..][..bytes.len()].as_ptr().cast::<u8>().cast_mut().copy_from(bytes.as_ptr(), bytes.len())
        }
    }
}

#[residual(writes())]
impl Region {
    pub fn load(self, place: usize) -> u8 {
        self.cells()[place].load(Relaxed)
    }

    pub fn store(self, place: usize, byte: u8) {
        self.write(place, &[byte]);
    }
}
