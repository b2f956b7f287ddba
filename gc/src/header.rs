//! The word in front of each object. Invariant: only the flags and the record ever change.
//!
//! Offsets here and in every field descr are from the reference, which points at the record.

use crate::record::table;
use crate::value::tags;

pub const FLAGS_OFFSET: i32 = -4;
pub const SLOT_COUNT_OFFSET: i32 = -3;
pub const LAYOUT_OFFSET: i32 = -2;
pub const RECORD_OFFSET: i32 = 0;
/// Of the item count, in an object that has items.
pub const LENGTH_OFFSET: i32 = 4;

/// The object has left the nursery, and the rest of this word is its new address.
pub(crate) const FORWARDED: u8 = 1;
/// The object is old and not remembered, so a store of a reference must take the write barrier.
pub const NEEDS_BARRIER: u8 = 2;
/// The object is old, and so large that the barrier remembers its cards and not all of it.
pub(crate) const CARDED: u8 = 4;
/// Compiled code has assumed the value of one of this object's fields.
pub const WATCHED: u8 = 8;
/// The object is young, and an old cell has been kept for it, whose address is its identity.
pub(crate) const HAS_DESTINATION: u8 = 16;
/// When the marker reaches the object, it must also mark what weak references keep for as long as this lives.
pub(crate) const AWAITED: u8 = 32;
/// In a record's header: its instances have an initial image or a finalizer, so none is allocated inline.
pub(crate) const HAS_EXTRAS: u8 = 64;
/// The object belongs to a [`Draft`](crate::Draft), so nothing may give out a handle to it.
pub(crate) const UNFINISHED: u8 = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(C, align(8))]
pub struct Header {
    pub flags: u8,
    /// How many values follow the fields and items.
    pub slot_count: u8,
    pub layout: u16,
    pub record: u32,
}

impl Header {
    /// With the layout's default record.
    pub const fn of_layout(layout: u16) -> Header {
        Header { flags: 0, slot_count: 0, layout, record: table::word_of(layout as u32) }
    }

    pub const fn from_bits(bits: u64) -> Header {
        Header {
            flags: bits as u8,
            slot_count: (bits >> 8) as u8,
            layout: (bits >> 16) as u16,
            record: (bits >> 32) as u32,
        }
    }

    pub const fn bits(self) -> u64 {
        self.flags as u64 | (self.slot_count as u64) << 8 | (self.layout as u64) << 16 | (self.record as u64) << 32
    }
}

/// Turns an offset from the start of an object into one from its reference.
pub const fn from_reference(offset: usize) -> i32 {
    offset as i32 - tags::REFERENCE as i32
}
