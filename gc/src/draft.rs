//! Arrays whose length is known only once they have been filled.
//!
//! Invariant: no handle to a draft's object exists, so nothing has relied on its length, not even compiled code, and it can
//! shrink where it is.

use crate::collect::Visitor;
use crate::{Handle, Items, Scan, Stored, header};
use std::marker::PhantomData;

/// An `H` whose items, of type `T`, can be written even if they are to be immutable. `H::draft` makes one, zeroed.
pub struct Draft<H, T> {
    object: crate::handle::Reference,
    of: PhantomData<(H, T)>,
}

impl<H: Handle, T: Stored> Draft<H, T> {
    /// # Safety
    /// Nothing else refers to the object, which has no slots, and whose items are of type `T`.
    #[doc(hidden)]
    pub unsafe fn new(handle: H) -> Self {
        // SAFETY: it is about to.
        unsafe { handle.reference().set_flag(header::UNFINISHED, true) };
        Draft { object: handle.reference(), of: PhantomData }
    }

    /// As many as its capacity, to be filled in.
    pub fn items(&self) -> Items<'_, T> {
        // SAFETY: the promise made to `new`.
        unsafe { Items::new(&self.object, header::from_reference(H::LAYOUT.fixed_size), self.object.length(H::LAYOUT)) }
    }

    /// Keeps the first `length` items, without copying them. The rest of the memory is reused once the object has moved, or
    /// if it is large, has survived a major collection.
    ///
    /// # Panics
    /// If there are not so many.
    pub fn finish(self, length: usize) -> H {
        assert!(length <= self.items().len(), "a draft cannot grow");
        // SAFETY: the module's invariant. The collector asks an object for its size whenever it needs that.
        unsafe {
            self.object.initialize(header::LENGTH_OFFSET, length);
            self.object.set_flag(header::UNFINISHED, false);
            H::from_reference(self.object)
        }
    }
}

// SAFETY: its one reference has the representation of a value.
unsafe impl<H, T> Scan for Draft<H, T> {
    fn scan(&mut self, visitor: &mut Visitor) {
        // SAFETY: as above.
        visitor.visit(unsafe { &mut *(&raw mut self.object).cast() });
    }
}

crate::root_in_place!([H, T] Draft<H, T>);
