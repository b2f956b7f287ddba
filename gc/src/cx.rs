//! The right to collect. Invariant: whoever holds a `Cx` has rooted all its live references whenever it passes it on.

use crate::collect::{self, Generation};
use crate::thread::thread;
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

    /// Whether [`Cx::poll`] would do anything.
    #[inline(always)]
    pub fn poll_is_due() -> bool {
        thread().poll.get() != 0
    }

    /// Collects if an allocation has asked for it. A function that takes `cx` does this on entry, unless it is
    /// `#[inline(always)]`; a long loop that allocates and calls no such function should do it too.
    #[inline(always)]
    pub fn poll(self) {
        if Cx::poll_is_due() {
            collect::collect(Generation::AsNeeded);
        }
    }

    /// Frees everything unreachable.
    pub fn collect(self) {
        collect::collect(Generation::All);
    }
}

/// The first function to get `cx`. [`entry!`](crate::entry!) makes one.
pub struct Entry<A, R>(fn(Cx, A) -> R);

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
