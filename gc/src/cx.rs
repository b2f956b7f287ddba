//! The right to collect. Invariant: whoever holds a `Cx` has rooted all its live references whenever it passes it on.

use crate::limit::{OutOfMemory, check_limit};
use crate::thread::{COLLECTION_WANTED, FINALIZERS_DUE, LOCK_WANTED, STRESS, thread};
use crate::{collect, finalize};
use std::marker::PhantomData;

/// Not exported under this name: `#[collects]` resolves it, so a function without the attribute cannot take one.
#[derive(Clone, Copy)]
pub struct Cx(PhantomData<*const ()>);

impl Cx {
    /// # Safety
    /// A heap has been entered, and every live reference of every caller is rooted.
    #[inline(always)]
    pub unsafe fn assume() -> Cx {
        Cx(PhantomData)
    }

    /// Whether [`Cx::collect_if_due`] would do anything.
    #[inline(always)]
    pub fn collection_is_due() -> bool {
        thread().has_request(COLLECTION_WANTED | STRESS)
    }

    /// Gives the collector a step, if an allocation has asked for it, and runs no guest code. A function that takes `cx`
    /// does this on entry, unless it is `#[inline(always)]`; a long loop that allocates and calls no such function should
    /// do it too.
    #[inline(always)]
    pub fn collect_if_due(self) {
        if Cx::collection_is_due() {
            collect::step(self, 1);
        }
    }

    /// Does all that waits for a point at which guest code may run: collects, runs finalizers and callbacks, hands the
    /// heap to a thread that has asked for it, and reports that the heap is over its limit.
    #[inline(always)]
    pub fn poll(self) -> Result<(), OutOfMemory> {
        if poll_is_due() { self.serve_requests() } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn serve_requests(self) -> Result<(), OutOfMemory> {
        self.collect_if_due();
        if thread().take_requests(FINALIZERS_DUE) != 0 {
            let was_full = check_limit().is_err();
            finalize::run_due(self);
            // What has been finalized can now be freed.
            if was_full {
                self.collect();
            }
        }
        if thread().take_requests(LOCK_WANTED) != 0 {
            self.blocking(|| ());
        }
        check_limit()
    }

    /// Frees everything unreachable, in one pause. Finalizers run at the next poll.
    pub fn collect(self) {
        collect::fully(self);
    }
}

/// Whether `cx.poll()` would do anything. Asking first spares a hot function the rooting of its locals.
#[inline(always)]
pub fn poll_is_due() -> bool {
    thread().has_request(u8::MAX)
}

/// A function that the heap calls with `cx`. [`entry!`](crate::entry!) makes one.
pub struct Entry<A, R>(fn(Cx, A) -> R);

impl<A, R> Clone for Entry<A, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, R> Copy for Entry<A, R> {}

/// `entry!(name)` is the [`Entry`] for `fn name(cx: Cx, argument: A) -> R`. It takes no closure, which would be given
/// `cx` without being rooted.
#[macro_export]
macro_rules! entry {
    ($function:path) => {
        // SAFETY: a constant path names an item, and only `#[collects]` lets an item take `cx`.
        const { unsafe { $crate::Entry::new($function) } }
    };
}

impl<A, R> Entry<A, R> {
    /// # Safety
    /// `function` is `#[collects]`.
    #[doc(hidden)]
    pub const unsafe fn new(function: fn(Cx, A) -> R) -> Entry<A, R> {
        Entry(function)
    }

    #[doc(hidden)]
    pub fn call(self, cx: Cx, argument: A) -> R {
        self.0(cx, argument)
    }
}
