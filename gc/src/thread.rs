//! The state that fast paths touch. Invariant: it describes the heap that this thread has entered, or is all zero.
//!
//! It is a thread-local so that allocating needs no argument, and `cx` no register. Compiled code keeps its address.

use crate::Value;
use crate::heap::Spaces;
use crate::record::Entry;
use crate::shadow_stack::Link;
use std::cell::Cell;
use std::mem::offset_of;
use std::ptr::null_mut;

/// A bit of `poll`: the collector wants to run.
pub const COLLECTION_WANTED: u8 = 1;
/// A bit of `poll` that is never cleared in stress mode. Compiled loops ignore it, or they would never go round.
pub const STRESS: u8 = 2;

pub const NURSERY_NEXT: i32 = offset_of!(Thread, nursery_next) as i32;
pub const NURSERY_LIMIT: i32 = offset_of!(Thread, nursery_limit) as i32;
pub const POLL: i32 = offset_of!(Thread, poll) as i32;
pub const STACK_TOP: i32 = offset_of!(Thread, stack_top) as i32;
pub const STACK_LIMIT: i32 = offset_of!(Thread, stack_limit) as i32;
pub const NATIVE_STACK_LIMIT: i32 = offset_of!(Thread, native_stack_limit) as i32;
pub const CALLS_LEFT: i32 = offset_of!(Thread, calls_left) as i32;
pub const RECORDS: i32 = offset_of!(Thread, records) as i32;
pub const MACHINE_STATE: i32 = offset_of!(Thread, machine_state) as i32;

#[repr(C)]
pub struct Thread {
    pub(crate) nursery_next: Cell<usize>,
    /// Allocating past this takes the slow path.
    pub(crate) nursery_limit: Cell<usize>,
    pub poll: Cell<u8>,
    pub(crate) shadow_stack: Cell<*mut Link>,
    /// The value stack, which holds guest frames. All below the top is a root, and all above it is null.
    pub stack_top: Cell<*mut Value>,
    pub stack_base: Cell<*mut Value>,
    pub stack_end: Cell<*mut Value>,
    /// Past these, the value stack and the native one are nearly full. What is left is for one call, and for unwinding.
    pub stack_limit: Cell<*mut Value>,
    pub native_stack_limit: Cell<usize>,
    /// How much deeper the guest may recurse.
    pub calls_left: Cell<i64>,
    /// Belongs to whatever runs machine code on this thread.
    pub machine_state: Cell<*mut u8>,
    pub(crate) globals: Cell<Value>,
    pub(crate) records: Cell<*mut Entry>,
    pub(crate) spaces: Cell<*mut Spaces>,
}

thread_local! {
    static THREAD: Thread = const {
        Thread {
            nursery_next: Cell::new(0),
            nursery_limit: Cell::new(0),
            poll: Cell::new(0),
            shadow_stack: Cell::new(null_mut()),
            stack_top: Cell::new(null_mut()),
            stack_base: Cell::new(null_mut()),
            stack_end: Cell::new(null_mut()),
            stack_limit: Cell::new(null_mut()),
            native_stack_limit: Cell::new(0),
            calls_left: Cell::new(0),
            machine_state: Cell::new(null_mut()),
            globals: Cell::new(Value::NULL),
            records: Cell::new(null_mut()),
            spaces: Cell::new(null_mut()),
        }
    };
}

#[inline(always)]
pub fn thread() -> &'static Thread {
    // SAFETY: `Thread` has no destructor, and is not `Sync`, so the reference cannot outlive its thread.
    unsafe { &*THREAD.with(std::ptr::from_ref) }
}

impl Thread {
    #[inline(always)]
    pub fn stacks_have_room(&self) -> bool {
        let local = std::mem::MaybeUninit::<u8>::uninit();
        self.stack_top.get() < self.stack_limit.get() && self.native_stack_limit.get() < local.as_ptr() as usize
    }

    pub(crate) fn clear(&self) {
        self.nursery_next.set(0);
        self.nursery_limit.set(0);
        self.poll.set(0);
        self.shadow_stack.set(null_mut());
        [&self.stack_top, &self.stack_base, &self.stack_end, &self.stack_limit]
            .into_iter()
            .for_each(|end| end.set(null_mut()));
        self.globals.set(Value::NULL);
        self.records.set(null_mut());
        self.spaces.set(null_mut());
    }

    pub(crate) fn want_collection(&self) {
        self.poll.set(self.poll.get() | COLLECTION_WANTED);
    }
}
