//! The roots in Rust frames. Invariant: each linked record lies in a live frame, and they are unlinked in reverse
//! order. A signal handler may walk them, so each is whole before it is linked.
//!
//! A deep stack is mostly unchanged from one minor collection to the next. [`Checkpoint`]s let them skip that part.

use crate::Value;
use crate::collect::Visitor;
use crate::root::{InPlace, Scan};
use crate::thread::thread;
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::atomic::{Ordering, compiler_fence};

pub(crate) struct Link {
    previous: *mut Link,
    /// `None` in a checkpoint.
    scan: Option<unsafe fn(*mut Link, &mut Visitor)>,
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
            self.link.write(Link { previous: thread().stack.shadow.get(), scan: Some(Self::scan_saved) });
            compiler_fence(Ordering::Release);
            thread().stack.shadow.set(std::ptr::from_mut(self).cast());
        }
    }

    /// # Safety
    /// This is the record that was linked last.
    #[inline(always)]
    pub unsafe fn unlink(self) -> T {
        if size_of::<T>() != 0 {
            // SAFETY: `link` wrote it.
            thread().stack.shadow.set(unsafe { self.link.assume_init_ref() }.previous);
            compiler_fence(Ordering::Release);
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

/// The start of a guest call. While it is linked, no older record changes, and no slot of the value stack below `floor`,
/// unless [`Stack::note_write`](super::Stack::note_write) is told.
#[repr(C)]
pub struct Checkpoint<T> {
    link: Link,
    pub floor: *mut Value,
    /// An old object, which it keeps alive.
    pub program: Value,
    /// Whether a minor collection has scanned all that is older.
    is_passed: Cell<bool>,
    pub data: T,
}

impl<T> Checkpoint<T> {
    /// # Safety
    /// See above. Every checkpoint on this stack has the same `T`, and `floor` is not above the top until `action` returns.
    #[inline(always)]
    pub unsafe fn during<R>(floor: *mut Value, program: Value, data: T, action: impl FnOnce() -> R) -> R {
        let link = Link { previous: thread().stack.shadow.get(), scan: None };
        let checkpoint = Checkpoint { link, floor, program, is_passed: Cell::new(false), data };
        compiler_fence(Ordering::Release);
        thread().stack.shadow.set((&raw const checkpoint).cast_mut().cast());
        let result = action();
        thread().stack.shadow.set(checkpoint.link.previous);
        compiler_fence(Ordering::Release);
        result
    }

    /// Those of the running stack, the innermost first.
    ///
    /// # Safety
    /// They have this `T`, and none is used after its call has ended.
    #[inline(always)]
    pub unsafe fn all<'a>() -> impl Iterator<Item = &'a Checkpoint<T>>
    where
        T: 'a,
    {
        // SAFETY: the module's invariant, and the caller's promise.
        links(thread().stack.shadow.get()).filter_map(|link| unsafe { (*link).scan.is_none().then(|| &*link.cast()) })
    }
}

#[inline(always)]
fn links(newest: *mut Link) -> impl Iterator<Item = *mut Link> {
    // SAFETY: the module's invariant.
    std::iter::successors(NonNull::new(newest), |link| NonNull::new(unsafe { link.as_ref() }.previous))
        .map(NonNull::as_ptr)
}

pub(super) fn scan(newest: *mut Link, visitor: &mut Visitor) {
    for link in links(newest) {
        // SAFETY: the module's invariant. A checkpoint's fields do not depend on its `T`.
        unsafe {
            if let Some(scan) = (*link).scan {
                scan(link, visitor);
                continue;
            }
            let checkpoint = &*link.cast::<Checkpoint<()>>();
            if visitor.wants_old_objects() {
                visitor.visit(&mut { checkpoint.program });
            } else if checkpoint.is_passed.replace(true) {
                return visitor.skip_slots_below(checkpoint.floor);
            }
        }
    }
}
