//! Where objects are born. Invariant: the young objects are exactly those in `start..thread.nursery_next`.
//!
//! Rust code cannot collect when it allocates, so the mapping is several times the nominal size: past that size an
//! allocation asks for a collection, and goes on into the spare room.

use crate::thread::thread;
use memmap2::{MmapMut, MmapOptions};
use std::io;

const SPARE_CHUNKS: usize = 2;
/// As a header this names no record, and as a value it is a reference to unmapped memory.
pub(crate) const POISON: u8 = 0xdc;

pub(crate) struct Nursery {
    memory: MmapMut,
    size: usize,
    start: usize,
    stress: bool,
}

impl Nursery {
    pub fn new(size: usize, stress: bool) -> io::Result<Nursery> {
        let memory = MmapOptions::new().len(size * (1 + SPARE_CHUNKS)).no_reserve_swap().map_anon()?;
        Ok(Nursery { start: memory.as_ptr() as usize, memory, size, stress })
    }

    fn base(&self) -> usize {
        self.memory.as_ptr() as usize
    }

    /// Hands the empty nursery to this thread.
    pub fn open(&self) {
        thread().nursery_next.set(self.start);
        // With no room, every allocation in compiled code takes its slow path, which collects.
        thread().nursery_limit.set(if self.stress { 0 } else { self.start + self.size });
    }

    #[inline(always)]
    pub fn contains(&self, address: u64) -> bool {
        (address as usize).wrapping_sub(self.base()) < self.memory.len()
    }

    pub fn allocate_past_limit(&self, size: usize) -> Option<*mut u8> {
        let start = thread().nursery_next.get();
        if start + size > self.start + self.size {
            thread().want_collection();
        }
        (start + size <= self.base() + self.memory.len()).then(|| {
            thread().nursery_next.set(start + size);
            start as *mut u8
        })
    }

    /// Call once the survivors have left.
    pub fn reset(&mut self) {
        if self.stress {
            let (base, end) = (self.base(), thread().nursery_next.get());
            self.memory[self.start - base..end - base].fill(POISON);
            // Moving on keeps the poison in place for a while, so that a stale reference finds it.
            self.start = if end - base < self.size { end } else { base };
        }
        self.open();
    }
}
