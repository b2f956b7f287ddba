//! The heap's table of records. Invariant: the word in a header or a `Record` names a filled entry.
//!
//! A record's word is an immediate value, so whatever roots values roots records too, compiled code included. It also fits
//! the 32 bits of a header, and an instruction's immediate.

use super::{Description, Key, Record};
use crate::Value;
use crate::address_space::{affordable, reserve, truncate};
use crate::header::Header;
use crate::layout::{LAYOUTS, Layout};
use crate::places::Outline;
use crate::thread::thread;
use memmap2::MmapRaw;
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell};
use std::io;
use std::mem::offset_of;
use std::rc::Rc;

pub(crate) const FIRST_WORD: u32 = 1 << 30;
/// Lower indices are the ids of layouts, and name their default records.
const FIRST_DYNAMIC: u32 = 1 << 16;
const CAPACITY: u32 = 1 << 23;
/// Where address space is limited: the table's share of it, and the fewest entries.
const PERCENT: usize = 10;
const LEAST_CAPACITY: u32 = FIRST_DYNAMIC + (1 << 14);

/// The table's shape, for code generators. See [`Thread`](crate::raw::Thread).
pub const SCALE: usize = size_of::<Entry>() / 8;
pub const ANCESTORS: i32 = offset_of!(Entry, ancestors) as i32;
pub const DEPTH: i32 = offset_of!(Entry, depth) as i32;

pub(crate) const fn word_of(index: u32) -> u32 {
    FIRST_WORD + (index << 3)
}

/// Whether these bits, of any value, are a record.
pub fn is_record(bits: u64) -> bool {
    bits.wrapping_sub(FIRST_WORD.into()).rotate_right(3) < u64::from(CAPACITY)
}

/// Whether these bits, of any value, are a record that was made at run time.
#[inline(always)]
pub fn is_dynamic(bits: u64) -> bool {
    bits.wrapping_sub(word_of(FIRST_DYNAMIC).into()).rotate_right(3) < u64::from(CAPACITY - FIRST_DYNAMIC)
}

pub(crate) fn defaults() -> impl Iterator<Item = Record> {
    LAYOUTS.iter().map(|layout| Record::from_header(Header::of_layout(layout.id)))
}

#[repr(C, align(64))]
pub(super) struct Entry {
    pub header: Cell<Header>,
    /// `None` in an entry that is not filled, which has nothing else either.
    pub layout: Option<&'static Layout>,
    pub outline: Option<Outline>,
    pub data: Cell<Value>,
    /// The words of the `depth` records that it extends, the most remote first. It owns them.
    ancestors: *mut u32,
    depth: u32,
    pub last_marked: Cell<u32>,
    pub description: OnceCell<Rc<Description>>,
    pub key: OnceCell<Rc<Key>>,
}

impl Entry {
    #[inline]
    pub fn ancestors(&self) -> &[u32] {
        // SAFETY: see the field.
        unsafe { std::slice::from_raw_parts(self.ancestors, self.depth as usize) }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        // SAFETY: `fill` made them from a box.
        drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(self.ancestors, self.depth as usize)) });
    }
}

pub(crate) struct Table {
    /// Reserved whole, so that it never moves.
    memory: MmapRaw,
    /// Those that were made at run time.
    pub dynamic: Vec<Record>,
    free: Vec<u32>,
    next: u32,
    /// Those that [`Record::declare`] made. It does not keep them alive.
    pub(super) declared: FxHashMap<Rc<Key>, Record>,
    /// Counts the major collections that have begun.
    pub epoch: u32,
}

impl Table {
    pub fn new() -> io::Result<Table> {
        let [least, most] = [LEAST_CAPACITY, CAPACITY].map(|entries| entries as usize * size_of::<Entry>());
        let memory = reserve(affordable(most, PERCENT).max(least))?;
        let (dynamic, free, declared) = Default::default();
        let mut table = Table { memory, dynamic, free, next: word_of(FIRST_DYNAMIC), declared, epoch: 0 };
        for &layout in LAYOUTS {
            let header = Header::of_layout(layout.id);
            if let Some(other) = table.layout_of(header.record) {
                let (a, b) = (layout.name, other.name);
                panic!("the layouts `{a}` and `{b}` have the same id; rename one with `#[object(name = \"..\")]`");
            }
            table.fill(header, layout, Box::default());
        }
        Ok(table)
    }

    /// To about `size` bytes, or what it is using.
    pub fn shrink(&mut self, size: usize) {
        let used = (self.next - FIRST_WORD) as usize * SCALE;
        let kept = size.max(used + (LEAST_CAPACITY - FIRST_DYNAMIC) as usize * size_of::<Entry>());
        // SAFETY: no record has been made there, and `memory` says where the last may be.
        unsafe { truncate(&mut self.memory, kept) };
    }

    pub fn attach(&self) {
        thread().records.set((self.memory.as_ptr() as usize).wrapping_sub(FIRST_WORD as usize * SCALE));
    }

    /// `word` is in range.
    fn place(&self, word: u32) -> *mut Entry {
        self.memory.as_mut_ptr().wrapping_add((word - FIRST_WORD) as usize * SCALE).cast()
    }

    fn layout_of(&self, word: u32) -> Option<&'static Layout> {
        // SAFETY: it is inside the mapping, and zeroed bytes are `None`.
        unsafe { (*self.place(word)).layout }
    }

    /// `None` unless these bits are a record that exists.
    pub fn header_of(&self, bits: u64) -> Option<Header> {
        let word = (is_record(bits) && bits < self.next.into()).then_some(bits as u32)?;
        // SAFETY: it is filled.
        self.layout_of(word).map(|_| unsafe { (*self.place(word)).header.get() })
    }

    /// It counts as marked, if a major collection is under way.
    fn fill(&mut self, header: Header, layout: &'static Layout, ancestry: Box<[u32]>) {
        let entry = Entry {
            header: Cell::new(header),
            layout: Some(layout),
            outline: Outline::of(layout, header.slot_count),
            data: Cell::new(Value::NULL),
            depth: ancestry.len() as u32,
            ancestors: Box::into_raw(ancestry).cast(),
            last_marked: Cell::new(self.epoch),
            description: OnceCell::new(),
            key: OnceCell::new(),
        };
        // SAFETY: it is inside the mapping, and not filled.
        unsafe { self.place(header.record).write(entry) };
    }

    /// It takes all of `template` but the record.
    pub(super) fn add(&mut self, template: Header, layout: &'static Layout, ancestry: Box<[u32]>) -> Option<Record> {
        let end = word_of((self.memory.len() / size_of::<Entry>()) as u32);
        let record = self.free.pop().or((self.next < end).then_some(self.next))?;
        self.next = self.next.max(record + 8);
        let header = Header { record, ..template };
        self.fill(header, layout, ancestry);
        self.dynamic.push(Record::from_header(header));
        self.dynamic.last().copied()
    }

    /// # Safety
    /// It will not be used again, and is not among `dynamic`.
    pub unsafe fn free(&mut self, record: Record) {
        let place = self.place(record.bits());
        // SAFETY: the caller's promise.
        let entry = unsafe { place.read() };
        // SAFETY: it has been moved out.
        unsafe { place.write_bytes(0, 1) };
        entry.key.get().into_iter().for_each(|key| _ = self.declared.remove(key));
        self.free.push(record.bits());
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        for record in defaults().chain(std::mem::take(&mut self.dynamic)) {
            if self.layout_of(record.bits()).is_some() {
                // SAFETY: the heap is being dropped.
                unsafe { self.free(record) };
            }
        }
    }
}
