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
