//! Type records. Invariant: an index that a header or a `Record` holds names a filled entry of the heap's table.
//!
//! A record fixes an object's layout and number of slots, and carries one value for the guest, such as a class. Unlike
//! the layout it can be made at run time and swapped, so a guard on a guest's whole notion of type is one comparison.
//! It may extend another, and lists all that it extends by depth, so a subclass test takes constant time. Records are
//! never freed.

use crate::header::Header;
use crate::layout::{LAYOUTS, Layout};
use crate::{Handle, Value, heap, thread::thread};
use memmap2::{MmapMut, MmapOptions};
use std::io;
use std::marker::PhantomData;
use std::mem::offset_of;

/// Lower indices are the ids of layouts, and name their default records.
const FIRST_DYNAMIC: u32 = 1 << 16;
const CAPACITY: u32 = 1 << 23;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    header: Header,
    layout: Option<&'static Layout>,
    data: Value,
    /// The indices of the `depth` records that it extends, the most remote first.
    ancestors: *const u32,
    depth: u32,
}

/// The table's shape, for code generators.
pub mod table {
    use super::{Entry, offset_of};

    pub const ENTRY_SIZE: i32 = size_of::<Entry>() as i32;
    pub const ANCESTORS: i32 = offset_of!(Entry, ancestors) as i32;
    pub const DEPTH: i32 = offset_of!(Entry, depth) as i32;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Record(u32, PhantomData<*const ()>);

impl Record {
    /// A new record for `H` whose instances have `slot_count` more values. `None` once there are eight million.
    pub fn new<H: Handle>(slot_count: u8) -> Option<Record> {
        Record::default_of::<H>().sibling(slot_count)
    }

    /// Like [`Record::new`], for one that [extends](Record::extends) `base`, whose layout may be another.
    pub fn extending<H: Handle>(base: Record, slot_count: u8) -> Option<Record> {
        let ancestors = base.ancestors().iter().copied().chain([base.0]).collect();
        heap::with(|heap| heap.records.add(H::LAYOUT, slot_count, ancestors))
    }

    /// A new record with this one's layout and base.
    pub fn sibling(self, slot_count: u8) -> Option<Record> {
        let (layout, ancestors) = (self.layout(), self.ancestors().to_vec());
        heap::with(|heap| heap.records.add(layout, slot_count, ancestors))
    }

    /// Whether this is `base`, or was made by extending it, however indirectly.
    #[inline]
    pub fn extends(self, base: Record) -> bool {
        self == base || self.ancestors().get(base.entry().depth as usize) == Some(&base.0)
    }

    #[inline]
    fn ancestors(&self) -> &[u32] {
        let Entry { ancestors, depth, .. } = self.entry();
        // SAFETY: the table owns the list, and never changes it.
        if depth == 0 { &[] } else { unsafe { std::slice::from_raw_parts(ancestors, depth as usize) } }
    }

    /// The record that `H::new` gives.
    pub const fn default_of<H: Handle>() -> Record {
        Record::from_index(H::LAYOUT_ID as u32)
    }

    #[inline(always)]
    pub fn is_default(self) -> bool {
        self.0 < FIRST_DYNAMIC
    }

    #[inline(always)]
    pub fn slot_count(self) -> u8 {
        self.header().slot_count
    }

    /// Whether both were made at run time, for the same layout and number of slots. An object never gains or loses a
    /// default record, so compiled code need check for one only once.
    #[inline(always)]
    pub fn is_interchangeable_with(self, other: Record) -> bool {
        let (a, b) = (self.header(), other.header());
        a.layout == b.layout && a.slot_count == b.slot_count && !self.is_default() && !other.is_default()
    }

    /// Null until it is set.
    #[inline(always)]
    pub fn data(self) -> Value {
        self.entry().data
    }

    /// # Panics
    /// If it was set before, or `data` is young: compiled code folds it, and minor collections skip the table.
    pub fn set_data(self, data: Value) {
        assert!(self.data().is_null() && !heap::is_young(data), "a record's data is set once, to an old object");
        // SAFETY: the module's invariant.
        unsafe { (*self.place()).data = data }
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0
    }

    /// # Safety
    /// `index` came from [`Record::index`], for this heap.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw(index: u32) -> Record {
        Record::from_index(index)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn header(self) -> Header {
        self.entry().header
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn layout(self) -> &'static Layout {
        // SAFETY: a filled entry has a layout.
        unsafe { self.entry().layout.unwrap_unchecked() }
    }

    #[inline(always)]
    pub(crate) const fn from_index(index: u32) -> Record {
        Record(index, PhantomData)
    }

    #[inline(always)]
    fn place(self) -> *mut Entry {
        let table = thread().records.get();
        assert!(!table.is_null(), "no heap has been entered on this thread");
        table.wrapping_add(self.0 as usize)
    }

    #[inline(always)]
    fn entry(self) -> Entry {
        // SAFETY: the module's invariant.
        unsafe { self.place().read() }
    }
}

// SAFETY: an index is no reference.
unsafe impl crate::Stored for Record {
    const VALUE_WORDS: u64 = 0;
}
crate::root_as_nothing!(Record);

/// Reserved whole, so that it never moves. Only the pages in use cost memory.
pub(crate) struct Table {
    memory: MmapMut,
    next: u32,
    ancestries: Vec<Vec<u32>>,
}

impl Table {
    pub fn new() -> io::Result<Table> {
        let memory = MmapOptions::new().len(CAPACITY as usize * size_of::<Entry>()).no_reserve_swap().map_anon()?;
        let mut table = Table { memory, next: FIRST_DYNAMIC, ancestries: Vec::new() };
        for &layout in LAYOUTS {
            let entry = &mut table.entries()[usize::from(layout.id)];
            if let Some(other) = entry.layout.replace(layout) {
                let (a, b) = (layout.name, other.name);
                panic!("the layouts `{a}` and `{b}` have the same id; rename one with `#[object(name = \"..\")]`");
            }
            entry.header = Header::of_layout(layout.id);
        }
        Ok(table)
    }

    pub fn entries(&mut self) -> &mut [Entry] {
        // SAFETY: the mapping has this size, and zeroed bytes are an empty entry.
        unsafe { std::slice::from_raw_parts_mut(self.memory.as_mut_ptr().cast(), CAPACITY as usize) }
    }

    fn add(&mut self, layout: &'static Layout, slot_count: u8, ancestry: Vec<u32>) -> Option<Record> {
        let record = self.next;
        let header = Header { flags: 0, slot_count, layout: layout.id, record };
        let (ancestors, depth) = (ancestry.as_ptr(), ancestry.len() as u32);
        *self.entries().get_mut(record as usize)? =
            Entry { header, layout: Some(layout), data: Value::NULL, ancestors, depth };
        self.ancestries.extend((depth > 0).then_some(ancestry));
        self.next += 1;
        Some(Record::from_index(record))
    }

    pub fn data(&mut self) -> Vec<Value> {
        let indices = LAYOUTS.iter().map(|layout| u32::from(layout.id)).chain(FIRST_DYNAMIC..self.next);
        indices.map(|index| self.entries()[index as usize].data).collect()
    }
}
