//! Stacks of roots: one for each thread that is inside the heap, and one for each coroutine.
//!
//! Invariant: the running stack is the thread's. Each other one is parked, and is scanned as a root if a thread waits on
//! it, and otherwise through the coroutine that has it.

mod coroutine;
mod lock;
mod shadow;

pub use coroutine::{Coroutine, NotResumable, Resumed};
pub(crate) use lock::Lock;
pub use lock::{set_switch_interval, switch_interval};
pub use shadow::{Checkpoint, Roots, with_roots};

use crate::Value;
use crate::address_space::{Reservation, affordable};
use crate::collect::Visitor;
use crate::heap::shared;
use crate::thread::thread;
use std::cell::{Cell, RefCell};
use std::ptr::{null, null_mut};
use std::rc::{Rc, Weak};
use std::sync::LazyLock;
use std::thread::ThreadId;
use std::{fs, io};

/// Of the value stack, beyond its limit.
const RESERVE: usize = 32 << 20;
/// Where address space is limited: the share of it that each of a stack's two parts takes, and their least size.
const PERCENT: usize = 3;
const LEAST_PART: usize = 1 << 20;

static MOST_COROUTINES: LazyLock<usize> = LazyLock::new(|| {
    const MAPPINGS_EACH: usize = 3;
    let allowed = fs::read_to_string("/proc/sys/vm/max_map_count").ok().and_then(|text| text.trim().parse().ok());
    allowed.unwrap_or(usize::MAX) / 16 * 15 / MAPPINGS_EACH
});

macro_rules! stack {
    ($($(#[$doc:meta])* $visibility:vis $name:ident: $ty:ty = $none:expr,)*) => {
        #[repr(C)]
        pub struct Stack {
            $($(#[$doc])* $visibility $name: Cell<$ty>,)*
        }

        impl Stack {
            pub(crate) const fn none() -> Stack {
                Stack { $($name: Cell::new($none),)* }
            }

            pub(crate) fn swap(&self, other: &Stack) {
                $(self.$name.swap(&other.$name);)*
            }
        }
    };
}

stack! {
    shadow: *mut shadow::Link = null_mut(),
    /// The value stack, which holds guest frames. All below the top is a root, and all above it is null.
    pub top: *mut Value = null_mut(),
    pub base: *mut Value = null_mut(),
    pub end: *mut Value = null_mut(),
    /// Past these, the value stack and the native one are nearly full. What is left is for one call, and for unwinding.
    pub limit: *mut Value = null_mut(),
    pub native_limit: usize = 0,
    /// How much deeper the guest may recurse.
    pub calls_left: i64 = 0,
    /// Belongs to whatever runs machine code on this stack.
    pub machine_state: *mut u8 = null_mut(),
    /// Where that code last made a call, if it was compiled to say so.
    pub call_site: usize = 0,
    /// An old object in which the host keeps what must go when this stack does.
    pub host_state: Value = Value::NULL,
    pub(crate) native_base: usize = 0,
    /// The lowest that `native_limit` may be.
    pub native_floor: usize = 0,
    /// The lowest slot that was written below a checkpoint since the last minor collection.
    lowest_written: usize = usize::MAX,
    /// The one whose own stack this is.
    coroutine: Value = Value::NULL,
    pub(crate) is_finalizing: bool = false,
    /// Of a thread's own stack. They outlive it.
    pub(crate) value_memory: *const Reservation = null(),
    pub native_memory: *const Reservation = null(),
    /// How far the native stack had grown when this one last stopped running.
    native_top: usize = 0,
}

impl Stack {
    /// With room for `size` bytes of values, in memory that must outlive it.
    pub(crate) fn new(size: usize) -> io::Result<(Stack, Reservation)> {
        let [size, spare] = [size, RESERVE].map(|wanted| affordable(wanted, PERCENT).max(LEAST_PART).min(wanted));
        let (stack, memory) = (Stack::none(), Reservation::new(size.saturating_add(spare))?);
        let at = |offset: usize| (memory.addresses().start + offset / 8 * 8) as *mut Value;
        stack.base.set(at(0));
        stack.top.set(at(0));
        stack.limit.set(at(size));
        stack.end.set(at(memory.addresses().len()));
        Ok((stack, memory))
    }

    /// Of the running one.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        let local = std::mem::MaybeUninit::<u8>::uninit();
        self.top.get() < self.limit.get() && self.native_limit.get() < local.as_ptr() as usize
    }

    /// Lets the native stack grow to so many bytes, or as far as it can.
    pub fn allow_native(&self, bytes: usize) {
        self.native_limit.set(self.native_base.get().saturating_sub(bytes).max(self.native_floor.get()));
    }

    /// Call on the running one, before another takes its place.
    fn note_native_top(&self) {
        let local = std::mem::MaybeUninit::<u8>::uninit();
        self.native_top.set(local.as_ptr() as usize);
    }

    /// Leaves a thread's own stack about `room` bytes to grow by.
    fn shrink(&self, room: usize) {
        let part = (room / 8).max(LEAST_PART) / 8 * 8;
        // SAFETY: each outlives the stack. What goes is past the part in use, and past the limits that stop its growth.
        unsafe {
            if let Some(memory) = self.value_memory.get().as_ref() {
                self.limit.set(self.limit.get().min(self.top.get().wrapping_byte_add(part)));
                self.end.set(self.end.get().min(self.top.get().wrapping_byte_add(2 * part)));
                memory.keep(0..self.end.get() as usize);
            }
            if let Some(memory) = self.native_memory.get().as_ref() {
                self.native_floor.update(|floor| floor.max(self.native_top.get().saturating_sub(4 * part)));
                self.native_limit.update(|limit| limit.max(self.native_floor.get()));
                memory.keep(self.native_top.get().saturating_sub(6 * part)..memory.addresses().end);
            }
        }
    }

    /// The bytes that the running one takes.
    pub(crate) fn size(&self) -> usize {
        let local = std::mem::MaybeUninit::<u8>::uninit();
        self.native_base.get().saturating_sub(local.as_ptr() as usize)
            + (self.top.get() as usize - self.base.get() as usize)
    }

    /// The barrier for a slot that belongs to an outer guest call.
    pub fn note_write(&self, slot: *mut Value) {
        self.lowest_written.set(self.lowest_written.get().min(slot as usize));
    }

    pub(crate) fn scan(&self, visitor: &mut Visitor) {
        let outer_floor = std::mem::replace(&mut visitor.floor, self.base.get());
        visitor.visit(&mut self.coroutine.get());
        visitor.visit(&mut self.host_state.get());
        shadow::scan(self.shadow.get(), visitor);
        let mut slot = std::mem::replace(&mut visitor.floor, outer_floor);
        if !visitor.wants_old_objects() {
            slot = slot.min(self.lowest_written.replace(usize::MAX) as *mut Value);
        }
        while slot < self.top.get() {
            // SAFETY: it is in the used part of the value stack, which nothing borrows across a `cx` call.
            visitor.visit(unsafe { &mut *slot });
            slot = slot.wrapping_add(1);
        }
    }
}

/// Holds a stack while it is not running.
pub(crate) struct Parked {
    stack: Stack,
    /// The only thread that can run it, since its frames may hold the address of a thread-local.
    owner: Cell<Option<ThreadId>>,
}

#[derive(Default)]
pub(crate) struct Stacks {
    /// Those that threads wait on.
    waiting: RefCell<Vec<Rc<Parked>>>,
    coroutines: RefCell<Vec<Weak<Parked>>>,
}

impl Stacks {
    /// Visits the running stack, and those of the other threads.
    pub fn scan(&self, visitor: &mut Visitor) {
        thread().stack.scan(visitor);
        self.waiting.borrow().iter().for_each(|parked| parked.stack.scan(visitor));
    }

    /// Among those of the other threads.
    pub fn any_waiting(&self, holds: impl Fn(&Stack) -> bool) -> bool {
        self.waiting.borrow().iter().any(|parked| holds(&parked.stack))
    }

    /// Running out of mappings would also stop `malloc` and changes to machine code, so some are left for those.
    fn has_room_for_coroutine(&self) -> bool {
        let mut coroutines = self.coroutines.borrow_mut();
        if coroutines.len() >= *MOST_COROUTINES {
            coroutines.retain(|parked| parked.strong_count() > 0);
        }
        coroutines.len() < *MOST_COROUTINES
    }

    fn add_coroutine(&self, parked: &Rc<Parked>) {
        let mut coroutines = self.coroutines.borrow_mut();
        if coroutines.len() == coroutines.capacity() {
            coroutines.retain(|parked| parked.strong_count() > 0);
            let count = coroutines.len();
            coroutines.reserve(count);
        }
        coroutines.push(Rc::downgrade(parked));
    }

    fn parked(&self) -> Vec<Rc<Parked>> {
        self.waiting.borrow().iter().cloned().chain(self.coroutines.borrow().iter().filter_map(Weak::upgrade)).collect()
    }
}

/// Makes each stack that a thread is waiting on the thread's in turn, the running one first, until `action` answers.
///
/// # Safety
/// `action` neither collects nor panics.
pub unsafe fn find_in_threads<R>(mut action: impl FnMut() -> Option<R>) -> Option<R> {
    action().or_else(|| {
        let waiting = shared().stacks.waiting.borrow().clone();
        waiting.into_iter().find_map(|parked| {
            thread().stack.swap(&parked.stack);
            let answer = action();
            thread().stack.swap(&parked.stack);
            answer
        })
    })
}

/// Makes each of the heap's stacks the thread's in turn, while `action` looks at it. That includes those of coroutines that
/// are garbage and have yet to be freed.
///
/// # Safety
/// `action` neither collects nor panics, and follows no reference that it finds.
pub unsafe fn for_each_stack(mut action: impl FnMut()) {
    action();
    for parked in shared().stacks.parked() {
        thread().stack.swap(&parked.stack);
        action();
        thread().stack.swap(&parked.stack);
    }
}

/// Shares so many bytes among the threads.
pub(crate) fn shrink_stacks(room: usize) {
    let share = room / (shared().stacks.waiting.borrow().len() + 1);
    thread().stack.note_native_top();
    thread().stack.shrink(share);
    shared().stacks.parked().iter().for_each(|parked| parked.stack.shrink(share));
}
