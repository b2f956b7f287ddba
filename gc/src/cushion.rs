//! Memory that is held back from `malloc` where address space is limited. Rust aborts when an allocation fails, so a failure
//! is instead met from here, and becomes [`OutOfMemory`](crate::OutOfMemory) unless a full collection makes it good.
//!
//! Invariant: the cushion's blocks come straight from the system's allocator, so using it never re-enters [`Allocator`].

use crate::thread::thread;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

/// Small enough to fit among `malloc`'s free memory, which it seldom gives back to the system.
const BLOCK: Layout = Layout::new::<[usize; 8 << 10]>();
const BLOCKS: usize = 128;

/// A stack of blocks, each of which starts with the address of the next.
pub(crate) struct Cushion {
    top: Cell<*mut u8>,
    count: Cell<usize>,
    is_wanted: Cell<bool>,
    has_been_drawn_on: Cell<bool>,
}

impl Cushion {
    pub fn empty() -> Cushion {
        Cushion {
            top: null_mut::<u8>().into(),
            count: 0.into(),
            is_wanted: false.into(),
            has_been_drawn_on: false.into(),
        }
    }

    pub fn lay(&self) {
        self.is_wanted.set(true);
        self.grow_to(BLOCKS);
    }

    pub fn has_been_drawn_on(&self) -> bool {
        self.has_been_drawn_on.get()
    }

    /// Call after a full collection. Returns false if it has just been drawn on, and `malloc` still has no room to spare.
    pub fn refill(&self) -> bool {
        let before = self.count.get();
        let has_room = !self.is_wanted.get() || before == BLOCKS || self.grow_to(BLOCKS * 2);
        self.shrink_to(if has_room { BLOCKS } else { before });
        !self.has_been_drawn_on.take() || has_room
    }

    fn grow_to(&self, count: usize) -> bool {
        while self.count.get() < count {
            // SAFETY: the layout has a size.
            let block = unsafe { System.alloc(BLOCK) };
            if block.is_null() {
                return false;
            }
            // SAFETY: the block is ours, and is aligned for an address.
            unsafe { block.cast::<*mut u8>().write(self.top.replace(block)) };
            self.count.update(|count| count + 1);
        }
        true
    }

    fn shrink_to(&self, count: usize) {
        while self.count.get() > count {
            let block = self.top.get();
            // SAFETY: `grow_to` has made it, and written its link.
            unsafe {
                self.top.set(block.cast::<*mut u8>().read());
                System.dealloc(block, BLOCK);
            }
            self.count.update(|count| count - 1);
        }
    }

    /// Gives up half of what is left, if that may be enough for `size`.
    fn draw(&self, size: usize) -> bool {
        let could_do = size < self.count.get() * BLOCK.size();
        if could_do {
            self.shrink_to(self.count.get() / 2);
            self.has_been_drawn_on.set(true);
            thread().want_collection();
        }
        could_do
    }
}

impl Drop for Cushion {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

/// The system's allocator, with a cushion. Make it the `#[global_allocator]` of a program that may run under `ulimit -v`.
pub struct Allocator;

#[inline(always)]
fn persist(size: usize, attempt: impl Fn() -> *mut u8) -> *mut u8 {
    let block = attempt();
    if block.is_null() { try_again(size, &attempt) } else { block }
}

#[cold]
fn try_again(size: usize, attempt: &dyn Fn() -> *mut u8) -> *mut u8 {
    // SAFETY: the pointer is set only while this thread has the heap.
    let Some(heap) = (unsafe { thread().heap.get().as_ref() }) else { return null_mut() };
    let mut attempts = std::iter::from_fn(|| heap.cushion.draw(size).then(attempt));
    attempts.find(|block| !block.is_null()).unwrap_or(null_mut())
}

// SAFETY: every block is `System`'s, and nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        persist(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        persist(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise. An attempt that fails leaves the block as it was.
        persist(size, || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}
