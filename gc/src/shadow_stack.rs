//! The roots in Rust frames. Invariant: each linked record lies in a live frame, and they are unlinked in reverse
//! order.

use crate::collect::Visitor;
use crate::root::{InPlace, Scan};
use crate::thread::thread;
use std::mem::MaybeUninit;

pub(crate) struct Link {
    previous: *mut Link,
    scan: unsafe fn(*mut Link, &mut Visitor),
}

/// What one function has saved across one call. With nothing to save it compiles to nothing.
#[repr(C)]
pub struct Roots<T> {
    link: MaybeUninit<Link>,
    saved: T,
}

impl<T: Scan> Roots<T> {
    #[inline(always)]
    pub fn new(saved: T) -> Self {
        Roots { link: MaybeUninit::uninit(), saved }
    }

    /// # Safety
    /// The record stays where it is until `unlink`, which follows unless a panic leaves the heap.
    #[inline(always)]
    pub unsafe fn link(&mut self) {
        if size_of::<T>() != 0 {
            self.link.write(Link { previous: thread().shadow_stack.get(), scan: Self::scan_saved });
            thread().shadow_stack.set(std::ptr::from_mut(self).cast());
        }
    }

    /// # Safety
    /// This is the record that was linked last.
    #[inline(always)]
    pub unsafe fn unlink(self) -> T {
        if size_of::<T>() != 0 {
            // SAFETY: `link` wrote it.
            thread().shadow_stack.set(unsafe { self.link.assume_init_ref() }.previous);
        }
        self.saved
    }

    unsafe fn scan_saved(link: *mut Link, visitor: &mut Visitor) {
        // SAFETY: a link is the first field of the record that named this function.
        unsafe { (*link.cast::<Self>()).saved.scan(visitor) }
    }
}

/// Roots by hand, for code that the macro cannot see through.
///
/// # Safety
/// `roots` stays valid, and is not borrowed whenever `action` collects.
#[inline(always)]
pub unsafe fn with_roots<T: Scan, R>(roots: *mut T, action: impl FnOnce() -> R) -> R {
    let mut record = Roots::new(InPlace(roots));
    // SAFETY: the record is a local, and `action` unlinks all that it links.
    unsafe {
        record.link();
        let result = action();
        record.unlink();
        result
    }
}

pub(crate) fn scan(visitor: &mut Visitor) {
    let mut link = thread().shadow_stack.get();
    while !link.is_null() {
        // SAFETY: the module's invariant.
        unsafe {
            ((*link).scan)(link, visitor);
            link = (*link).previous;
        }
    }
}
