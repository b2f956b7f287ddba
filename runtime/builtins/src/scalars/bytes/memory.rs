//! The objects that own what a view shows: `bytes`, `bytearray`, `array.array` and regions. Invariant: only this file tells
//! them apart.

use super::array::ByteArray;
use super::exports;
use super::region::Region;
use super::typed::TypedArray;
use super::view::MemoryView;
use sidewinder_core::prelude::*;
use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

#[derive(Clone, Copy, Data, Root)]
pub struct Memory {
    owner: Value,
    /// The same object if it is `bytes`, as a handle that its contents can be borrowed from.
    bytes: Option<Bytes>,
}

#[traced]
impl Memory {
    #[inline(always)]
    pub(super) fn of(owner: Value) -> Option<Memory> {
        let bytes = Bytes::of(owner);
        let is_owner = bytes.is_some() || ByteArray::of(owner).is_some() || TypedArray::of(owner).is_some();
        if is_owner || Region::of(owner).is_some() { Some(Memory { owner, bytes }) } else { None }
    }

    #[inline(always)]
    fn typed(self) -> TypedArray {
        let Some(typed) = TypedArray::of(self.owner) else { unreachable!("it is of no other kind") };
        typed
    }

    /// `place` is below the size.
    #[inline(always)]
    pub(super) fn get(self, place: usize) -> u8 {
        if let Some(bytes) = self.bytes {
            bytes.get(place)
        } else if let Some(array) = ByteArray::of(self.owner) {
            array.get(place)
        } else if let Some(region) = Region::of(self.owner) {
            region.load(place)
        } else {
            self.typed().load(place, 1) as u8
        }
    }

    /// It is mutable.
    #[inline(always)]
    pub(super) fn set(self, place: usize, byte: u8) {
        if let Some(array) = ByteArray::of(self.owner) {
            array.set(place, byte)
        } else if let Some(region) = Region::of(self.owner) {
            region.store(place, byte)
        } else {
            self.typed().store(place, 1, byte as u64)
        }
    }
}

impl Memory {
    pub(super) fn is_mutable(self) -> bool {
        self.bytes.is_none() && Region::of(self.owner).is_none_or(Region::is_writable)
    }

    /// If it is outside the heap.
    pub(super) fn address(self) -> Option<usize> {
        Region::of(self.owner).map(Region::address)
    }

    pub(super) fn size(self) -> usize {
        if let Some(region) = Region::of(self.owner) {
            return region.size();
        }
        let mutable = || ByteArray::of(self.owner).map_or_else(|| self.typed().size(), ByteArray::length);
        self.bytes.map_or_else(mutable, Bytes::len)
    }

    pub(super) fn read(&self, span: Range<usize>) -> Cow<'_, [u8]> {
        match (&self.bytes, ByteArray::of(self.owner)) {
            (Some(bytes), _) => Cow::Borrowed(&bytes.bytes()[span]),
            (_, Some(array)) => array.with_cells(span, |cells| cells.iter().map(Cell::get).collect()),
            _ if let Some(region) = Region::of(self.owner) => region.read(span).into(),
            _ => self.typed().read(span).into(),
        }
    }

    /// It is mutable.
    pub(super) fn write(self, place: usize, bytes: &[u8]) {
        if let Some(region) = Region::of(self.owner) {
            return region.write(place, bytes);
        }
        ByteArray::of(self.owner).map_or_else(|| self.typed().write(place, bytes), |array| array.write(place, bytes));
    }

    /// Keeps it from being resized until the view is released.
    pub(super) fn add_view(self, view: MemoryView) -> Result<()> {
        if let Some(array) = ByteArray::of(self.owner) {
            array.set_views(exports::adding(array.views(), view)?);
        } else if let Some(typed) = TypedArray::of(self.owner) {
            typed.set_views(exports::adding(typed.views(), view)?);
        } else if let Some(region) = Region::of(self.owner) {
            region.set_views(exports::adding(region.views(), view)?);
        }
        Ok(())
    }
}
