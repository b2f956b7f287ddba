//! The objects that own what a view shows: `bytes`, `bytearray` and `array.array`. Invariant: only this file tells them apart.

use super::array::ByteArray;
use super::exports;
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
        if is_owner { Some(Memory { owner, bytes }) } else { None }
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
        } else {
            self.typed().load(place, 1) as u8
        }
    }

    /// It is mutable.
    #[inline(always)]
    pub(super) fn set(self, place: usize, byte: u8) {
        if let Some(array) = ByteArray::of(self.owner) {
            array.set(place, byte)
        } else {
            self.typed().store(place, 1, byte as u64)
        }
    }
}

impl Memory {
    pub(super) fn is_mutable(self) -> bool {
        self.bytes.is_none()
    }

    pub(super) fn size(self) -> usize {
        let mutable = || ByteArray::of(self.owner).map_or_else(|| self.typed().size(), ByteArray::length);
        self.bytes.map_or_else(mutable, Bytes::len)
    }

    pub(super) fn read(&self, span: Range<usize>) -> Cow<'_, [u8]> {
        match (&self.bytes, ByteArray::of(self.owner)) {
            (Some(bytes), _) => Cow::Borrowed(&bytes.bytes()[span]),
            (_, Some(array)) => array.with_cells(span, |cells| cells.iter().map(Cell::get).collect()),
            _ => self.typed().read(span).into(),
        }
    }

    /// It is mutable.
    pub(super) fn write(self, place: usize, bytes: &[u8]) {
        ByteArray::of(self.owner).map_or_else(|| self.typed().write(place, bytes), |array| array.write(place, bytes));
    }

    /// Keeps it from being resized until the view is released.
    pub(super) fn add_view(self, view: MemoryView) -> Result<()> {
        if let Some(array) = ByteArray::of(self.owner) {
            array.set_views(exports::adding(array.views(), view)?);
        } else if let Some(typed) = TypedArray::of(self.owner) {
            typed.set_views(exports::adding(typed.views(), view)?);
        }
        Ok(())
    }
}
