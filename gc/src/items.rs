//! The mutable items of an object. Invariant: no `&T` or `&mut T` to one is ever lent, because the same object can be
//! reached through any number of handles: `list.extend(list)` must be safe.

use crate::handle::{Reference, Stored};
use crate::{Plain, Value, object};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

/// A run of values with no other fields.
#[object]
pub struct Array {
    pub items: [Value],
}

/// A view that borrows its handle, so that it cannot be kept across a collection.
#[derive(Clone, Copy)]
pub struct Items<'a, T> {
    owner: Reference,
    first: *mut T,
    length: usize,
    handle: PhantomData<&'a ()>,
}

impl<'a, T: Stored> Items<'a, T> {
    /// # Safety
    /// `owner` has `length` mutable items at `offset`.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn new(owner: &'a Reference, offset: i32, length: usize) -> Self {
        Items { owner: *owner, first: owner.pointer(offset), length, handle: PhantomData }
    }

    /// How many there are.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.length
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    #[inline(always)]
    fn place(self, index: usize) -> *mut T {
        assert!(index < self.length, "item index out of range");
        self.first.wrapping_add(index)
    }

    /// It panics past the end.
    #[inline(always)]
    pub fn get(self, index: usize) -> T {
        // SAFETY: `place` checks the index.
        unsafe { self.place(index).read() }
    }

    /// It includes the write barrier, and panics past the end.
    #[inline(always)]
    pub fn set(self, index: usize, item: T) {
        // SAFETY: `place` checks the index.
        unsafe { self.owner.write(self.place(index), item) }
    }

    /// Some of them. It panics past the end.
    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.length, "item range out of range");
        Items { first: self.first.wrapping_add(range.start), length: range.len(), ..self }
    }

    /// Each is read when it is reached.
    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + 'a {
        (0..self.length).map(move |index| self.get(index))
    }

    /// The two may overlap, and must be equally long.
    #[inline(always)]
    pub fn copy_from(self, source: Items<T>) {
        assert!(source.length == self.length, "copying between runs of different lengths");
        // SAFETY: a view is valid for its length.
        unsafe {
            if T::VALUE_WORDS == 0 {
                return self.first.copy_from(source.first, self.length);
            }
            self.owner.copy_values(self.first.cast(), source.owner, source.first.cast(), self.length * size_of::<T>())
        }
    }

    /// `source` must be equally long.
    #[inline(always)]
    pub fn copy_from_slice(self, source: &[T]) {
        assert!(source.len() == self.length, "copying between runs of different lengths");
        // SAFETY: a view is valid for its length, and no slice of mutable items is ever lent.
        unsafe { self.first.copy_from_nonoverlapping(source.as_ptr(), self.length) };
        self.owner.barrier(self.first, self.length);
    }

    /// Sets every item.
    #[inline]
    pub fn fill(self, item: T) {
        // SAFETY: a view is valid for its length.
        (0..self.length).for_each(|index| unsafe { self.first.add(index).write(item) });
        // SAFETY: `VALUE_WORDS` promises that the first word is a value.
        if T::VALUE_WORDS != 1 || unsafe { (&raw const item).cast::<Value>().read() }.is_traced() {
            self.owner.barrier(self.first, self.length);
        }
    }

    /// Only for plain data, since a store through a cell has no barrier.
    #[inline(always)]
    pub fn cells(self) -> &'a [Cell<T>]
    where
        T: Plain,
    {
        // SAFETY: the view is valid for `'a`, and every other access is through cells or raw pointers.
        unsafe { std::slice::from_raw_parts(self.first.cast(), self.length) }
    }
}
