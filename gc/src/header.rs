//! The word in front of each object. Invariant: only the flags and the record ever change.
//!
//! Offsets here and in every field descr are from the reference, which points at the record index.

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
/// Reached by the major collection in progress.
pub(crate) const MARKED: u8 = 4;
/// Compiled code has assumed the value of one of this object's fields.
pub const WATCHED: u8 = 8;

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
    /// Each layout has a default record, whose index is the layout's id.
    pub const fn of_layout(layout: u16) -> Header {
        Header { flags: 0, slot_count: 0, layout, record: layout as u32 }
    }

    pub const fn bits(self) -> u64 {
        self.flags as u64 | (self.slot_count as u64) << 8 | (self.layout as u64) << 16 | (self.record as u64) << 32
    }
}

/// Turns an offset from the start of an object into one from its reference.
pub const fn from_reference(offset: usize) -> i32 {
    offset as i32 - tags::REFERENCE as i32
}
