//! Where objects are born. Invariant: the young objects are exactly those from `start` up to the thread's `nursery_next`.
//!
//! Rust code cannot collect when it allocates, so the mapping is several times the nominal size: past the thread's limit
//! an allocation asks for a collection, and goes on into the spare room.

use crate::address_space::reserve;
use crate::thread::thread;
use memmap2::MmapRaw;
use std::io;
use std::ops::Range;

const SPARE_CHUNKS: usize = 2;
/// As a header this names no record, and as a value it is a reference to unmapped memory.
pub(crate) const POISON: u8 = 0xdc;

pub(crate) struct Nursery {
    memory: MmapRaw,
    pub size: usize,
    start: usize,
    /// The thread's `nursery_next`, while no thread has the heap.
    parked_next: usize,
    /// Past here the collector wants to run, whether or not the nursery is full.
    limit: usize,
    stress: bool,
}

impl Nursery {
    pub fn new(size: usize, stress: bool) -> io::Result<Nursery> {
        let memory = reserve(size * (1 + SPARE_CHUNKS))?;
        let start = memory.as_ptr() as usize;
        Ok(Nursery { memory, size, start, parked_next: start, limit: start + size, stress })
    }

    pub fn addresses(&self) -> Range<usize> {
        self.memory.as_ptr() as usize..self.memory.as_ptr() as usize + self.memory.len()
    }

    pub fn attach(&self) {
        thread().nursery_next.set(self.parked_next);
        self.open();
    }

    pub fn detach(&mut self) {
        self.parked_next = thread().nursery_next.get();
    }

    /// Lets this thread allocate without asking.
    pub fn open(&self) {
        // With no room, every allocation in compiled code takes its slow path, which collects.
        thread().nursery_limit.set(if self.stress { 0 } else { self.limit });
    }

    /// Asks for the collector again once `bytes` more have been allocated, or the nursery is full.
    pub fn wake_after(&mut self, bytes: usize) {
        self.limit = thread().nursery_next.get() + bytes.min(self.room());
    }

    pub fn used(&self) -> usize {
        thread().nursery_next.get() - self.start
    }

    pub fn room(&self) -> usize {
        self.size.saturating_sub(self.used())
    }

    pub fn allocate_past_limit(&self, size: usize) -> Option<*mut u8> {
        let start = thread().nursery_next.get();
        if start + size > self.limit {
            thread().want_collection();
        }
        (start + size <= self.addresses().end).then(|| {
            thread().nursery_next.set(start + size);
            start as *mut u8
        })
    }

    /// Call once the survivors have left.
    pub fn reset(&mut self) {
        if self.stress {
            let (base, end) = (self.addresses().start, thread().nursery_next.get());
            // SAFETY: these bytes are in the mapping, and nothing refers to them any more.
            unsafe { (self.start as *mut u8).write_bytes(POISON, self.used()) };
            // Moving on keeps the poison in place for a while, so that a stale reference finds it.
            self.start = if end - base < self.size { end } else { base };
        }
        thread().nursery_next.set(self.start);
    }
}
