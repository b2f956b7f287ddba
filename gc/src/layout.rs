//! What `#[object]` knows about a struct. Invariant: no two layouts in a program share an id.
//!
//! An id is a hash of the layout's name, so that a downcast compares with an immediate and nobody numbers types by
//! hand. The linker gathers every layout, and a new heap refuses to start if two collide.

use std::marker::PhantomData;

#[linkme::distributed_slice]
pub static LAYOUTS: [&'static Layout];

/// An object is a header, an item count if it has items, its fields, its items, and its record's slots.
#[derive(Debug)]
pub struct Layout {
    pub name: &'static str,
    pub id: u16,
    /// In bytes, up to the items.
    pub fixed_size: usize,
    /// Bit `i` is set if word `i` of the object is a value.
    pub value_words: u64,
    /// Zero if there are no items.
    pub item_size: usize,
    /// Like `value_words`, for each item.
    pub item_value_words: u64,
    /// Instances never move.
    pub born_old: bool,
    pub tracing: Tracing,
}

/// What the marker does with an object.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Tracing {
    Strong,
    /// It empties the items.
    Cache,
    /// The object is a [`Weak`](crate::Weak).
    Weak,
    /// The object is a [`Traced`](crate::Traced).
    Custom,
}

impl Layout {
    /// `None` if no such object could exist.
    #[inline(always)]
    pub fn size(&self, length: usize, slot_count: u8) -> Option<usize> {
        const MAX_ITEM_BYTES: usize = 1 << 46;
        let items = length.checked_mul(self.item_size).filter(|&bytes| bytes <= MAX_ITEM_BYTES)?;
        Some(self.fixed_size + items.next_multiple_of(8) + usize::from(slot_count) * 8)
    }
}

/// Describes a field of type `T`.
pub struct Field<T> {
    /// As in `Point.x`.
    pub name: &'static str,
    pub offset: i32,
    pub stored: PhantomData<T>,
}

/// Describes the items of a layout: `offset` is that of the first.
pub type ItemField<T> = Field<[T; 0]>;
