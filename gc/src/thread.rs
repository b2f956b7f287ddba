//! The state that fast paths touch. Invariant: it describes the heap that this thread has entered, or is all zero.
//!
//! It is a thread-local so that allocating needs no argument, and `cx` no register. Compiled code keeps its address.

use crate::Value;
use crate::heap::Shared;
use crate::stacks::Stack;
use std::cell::Cell;
use std::mem::offset_of;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// A bit of `poll`: the collector wants to run.
pub const COLLECTION_WANTED: u8 = 1;
/// A bit of `poll` that is never cleared in stress mode. Compiled loops ignore it, or they would never go round.
pub const STRESS: u8 = 2;
/// These three wait for [`Cx::poll`](crate::raw::Cx::poll).
pub(crate) const FINALIZERS_DUE: u8 = 4;
pub(crate) const LOCK_WANTED: u8 = 8;
pub(crate) const OUT_OF_MEMORY: u8 = 16;
/// Waits for [`take_interrupt`](crate::take_interrupt).
pub(crate) const INTERRUPTED: u8 = 32;

pub const NURSERY_NEXT: i32 = offset_of!(Thread, nursery_next) as i32;
pub const NURSERY_LIMIT: i32 = offset_of!(Thread, nursery_limit) as i32;
pub const POLL: i32 = offset_of!(Thread, poll) as i32;
pub const STACK_TOP: i32 = offset_of!(Thread, stack.top) as i32;
pub const STACK_LIMIT: i32 = offset_of!(Thread, stack.limit) as i32;
pub const NATIVE_STACK_LIMIT: i32 = offset_of!(Thread, stack.native_limit) as i32;
pub const CALLS_LEFT: i32 = offset_of!(Thread, stack.calls_left) as i32;
pub const MACHINE_STATE: i32 = offset_of!(Thread, stack.machine_state) as i32;
pub const CALL_SITE: i32 = offset_of!(Thread, stack.call_site) as i32;
pub const RECORDS: i32 = offset_of!(Thread, records) as i32;
pub const CARDS: i32 = offset_of!(Thread, cards) as i32;

#[repr(C)]
pub struct Thread {
    pub(crate) nursery_next: Cell<usize>,
    /// Allocating past this takes the slow path.
    pub(crate) nursery_limit: Cell<usize>,
    /// It is atomic because a thread that waits for the heap sets a bit.
    pub(crate) poll: AtomicU8,
    /// Add an old address divided by the size of a card, and there is that card's byte.
    pub(crate) cards: Cell<usize>,
    /// Add a record's word times [`SCALE`](crate::raw::record_table::SCALE), and there is its entry.
    pub(crate) records: Cell<usize>,
    /// The one that is running.
    pub stack: Stack,
    pub(crate) globals: Cell<Value>,
    pub(crate) heap: Cell<*const Shared>,
    /// The address of its [`Host`](crate::raw::Host), if it has one.
    pub host: Cell<*const ()>,
    /// For a profiler.
    pub is_collecting: Cell<bool>,
}

thread_local! {
    static THREAD: Thread = const {
        Thread {
            nursery_next: Cell::new(0),
            nursery_limit: Cell::new(0),
            poll: AtomicU8::new(0),
            cards: Cell::new(0),
            records: Cell::new(0),
            stack: Stack::none(),
            globals: Cell::new(Value::NULL),
            heap: Cell::new(std::ptr::null()),
            host: Cell::new(std::ptr::null()),
            is_collecting: Cell::new(false),
        }
    };
}

#[inline(always)]
pub fn thread() -> &'static Thread {
    // SAFETY: `Thread` has no destructor, and is not `Sync`, so the reference cannot outlive its thread.
    unsafe { &*THREAD.with(std::ptr::from_ref) }
}

impl Thread {
    /// Whether any of these bits of `poll` is set.
    #[inline(always)]
    pub fn has_request(&self, bits: u8) -> bool {
        self.poll.load(Relaxed) & bits != 0
    }

    pub fn request(&self, bits: u8) {
        if self.poll.load(Relaxed) & bits != bits {
            self.poll.fetch_or(bits, Relaxed);
        }
    }

    /// Clears these bits, and returns those that were set.
    #[inline]
    pub fn take_requests(&self, bits: u8) -> u8 {
        if self.has_request(bits) { self.poll.fetch_and(!bits, Relaxed) & bits } else { 0 }
    }

    pub(crate) fn want_collection(&self) {
        self.request(COLLECTION_WANTED);
    }

    pub(crate) fn clear(&self) {
        [&self.nursery_next, &self.nursery_limit, &self.cards, &self.records].into_iter().for_each(|word| word.set(0));
        self.globals.set(Value::NULL);
        self.heap.set(std::ptr::null());
        self.host.set(std::ptr::null());
    }
}
