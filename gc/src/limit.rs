//! The heap's maximum size. Allocating cannot collect, so it cannot tell what is garbage, and may overshoot.
//!
//! Invariant: a heap that has grown past its limit is collected fully at the next chance, and if it is still too big,
//! the next poll fails.

use crate::collect;
use crate::cx::Cx;
use crate::heap::{self, Spaces};
use crate::thread::{OUT_OF_MEMORY, thread};
use std::fmt;

/// No allocation that may fail takes the heap past this many times its limit.
const MAX_OVERSHOOT: usize = 2;
/// After a full collection the heap may always grow by this share of its limit, so that a handler can run.
const GRACE_DIVISOR: usize = 32;

/// More would be alive than the heap's limit allows. The heap is still usable.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct OutOfMemory;

crate::plain!(OutOfMemory);

impl fmt::Display for OutOfMemory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the heap has reached its maximum size")
    }
}

impl std::error::Error for OutOfMemory {}

pub(crate) struct Limit {
    pub size: usize,
    /// The size past which a full collection is due.
    pub next_check: usize,
}

fn machine_memory() -> usize {
    let info = rustix::system::sysinfo();
    (info.totalram + info.totalswap) as usize * info.mem_unit as usize
}

impl Limit {
    /// Enough address space for a heap as big as the machine to overshoot, with some to spare for gaps.
    pub fn capacity_wanted() -> usize {
        machine_memory() / 2 * (2 * MAX_OVERSHOOT + 1)
    }

    pub fn new(size: usize, capacity: usize) -> Limit {
        let size = size.min(machine_memory()).min(capacity / (2 * MAX_OVERSHOOT + 1) * 2);
        Limit { size, next_check: size }
    }

    pub fn grace(size: usize) -> usize {
        size / GRACE_DIVISOR
    }
}

impl Spaces {
    /// Without the nursery.
    pub fn size(&self) -> usize {
        self.old.bytes + self.outside.bytes()
    }

    pub fn refuses(&self, size: usize) -> bool {
        size > self.limit.size || self.size() + size > self.limit.size * MAX_OVERSHOOT
    }

    /// Call after a full collection. Returns whether the heap is within its limit.
    pub fn review_limit(&mut self) -> bool {
        self.limit.next_check = self.limit.size.max(self.size() + Limit::grace(self.limit.size));
        self.size() <= self.limit.size
    }
}

impl Cx {
    /// Makes sure that `bytes` more would be within the heap's limit, by collecting if it must. Call it before an
    /// allocation whose size comes from input, so that the error comes at once.
    #[inline]
    pub fn make_room(self, bytes: usize) -> Result<(), OutOfMemory> {
        if bytes <= crate::allocate::MAX_YOUNG_SIZE { Ok(()) } else { make_much_room(self, bytes) }
    }
}

fn make_much_room(cx: Cx, bytes: usize) -> Result<(), OutOfMemory> {
    let fits = || heap::with(|spaces| spaces.size().saturating_add(bytes) <= spaces.limit.size);
    if !fits() && bytes <= max_size() {
        collect::fully(cx);
    }
    if fits() { Ok(()) } else { check_limit().and(Err(OutOfMemory)) }
}

/// Fails, once, if a collection has found too much alive. [`Cx::poll`] does this too, but may also run guest code.
#[inline(always)]
pub fn check_limit() -> Result<(), OutOfMemory> {
    if thread().take_requests(OUT_OF_MEMORY) == 0 { Ok(()) } else { Err(OutOfMemory) }
}

/// Whether `try_new` and its kin would still give so many bytes. A loop that allocates and cannot collect should ask.
pub fn could_take(bytes: usize) -> bool {
    heap::with(|spaces| !spaces.refuses(bytes))
}

/// The limit in force. See [`Config::max_size`](crate::Config::max_size).
pub fn max_size() -> usize {
    heap::with(|spaces| spaces.limit.size)
}

/// Changes the limit, which the next collection enforces.
pub fn set_max_size(bytes: usize) {
    heap::with(|spaces| {
        spaces.limit = Limit::new(bytes, spaces.old.addresses().len());
        spaces.ask_if_behind();
    });
}
