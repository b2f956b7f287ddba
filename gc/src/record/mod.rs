//! Type records: all that is known of a type at run time. Invariant: a record refers only to old objects, and what it says
//! never changes once it has been asked.
//!
//! A record fixes an object's layout and number of slots, and carries one value for the guest, such as a class. Unlike
//! the layout it can be made at run time and swapped, so a guard on a guest's whole notion of type is one comparison.
//! It may extend another, and lists all that it extends by depth, so a subclass test takes constant time. One that was made
//! at run time is freed like an object, when no instance and nothing else holds it.

mod description;
pub mod table;

pub use description::{Description, Hooks};

use crate::cx::Cx;
use crate::header::{HAS_EXTRAS, Header};
use crate::layout::Layout;
use crate::places::Outline;
use crate::thread::thread;
use crate::{Handle, Value, collect, heap, native};
use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;
use table::Entry;

/// A type at run time. Every object's header names one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Record(u64, PhantomData<*const ()>);

// SAFETY: it is an immediate value, which the collector knows for a record.
unsafe impl crate::Stored for Record {
    const VALUE_WORDS: u64 = 1;
}
crate::root_as_value!(Record);

/// What tells one declared record from every other.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    layout: u16,
    slot_count: u8,
    name: String,
    base: Option<Record>,
    arguments: Vec<Record>,
}

impl Record {
    /// A new record for `H` whose instances have `slot_count` more values. `None` while there are eight million.
    pub fn new<H: Handle>(slot_count: u8) -> Option<Record> {
        Record::make(H::LAYOUT, None, slot_count)
    }

    /// Like [`Record::new`], for one that [extends](Record::extends) `base`, whose layout may be another.
    pub fn extending<H: Handle>(base: Record, slot_count: u8) -> Option<Record> {
        Record::make(H::LAYOUT, Some(base), slot_count)
    }

    /// A new record with this one's layout and base.
    pub fn sibling(self, slot_count: u8) -> Option<Record> {
        Record::make(self.layout(), self.base(), slot_count)
    }

    /// The one record with this name and these type arguments, as in `List<T>`, and whether this call has made it. If so,
    /// [describe](Record::describe) it next. Since it exists by then, a type that refers to itself finds it.
    pub fn declare<H: Handle>(
        cx: Cx,
        name: String,
        arguments: Vec<Record>,
        base: Option<Record>,
        slot_count: u8,
    ) -> Option<(Record, bool)> {
        let mut held = (base, arguments);
        // SAFETY: it is a local that nothing else borrows.
        unsafe { crate::raw::with_roots(&raw mut held, || collect::settle(cx)) };
        let key = Rc::new(Key { layout: H::LAYOUT_ID, slot_count, name, base, arguments: held.1 });
        if let Some(known) = heap::with(|spaces| spaces.records.declared.get(&key).copied()) {
            return Some((known, false));
        }
        let record = Record::make(H::LAYOUT, base, slot_count)?;
        heap::with(|spaces| spaces.records.declared.insert(record.entry().key.get_or_init(|| key).clone(), record));
        record.barrier();
        Some((record, true))
    }

    fn make(layout: &'static Layout, base: Option<Record>, slot_count: u8) -> Option<Record> {
        let ancestry =
            base.iter().flat_map(|base| base.entry().ancestors().iter().copied().chain([base.bits()])).collect();
        let flags = if base.is_some_and(|base| base.description().has_extras()) { HAS_EXTRAS } else { 0 };
        let template = Header { flags, slot_count, ..Header::of_layout(layout.id) };
        heap::with(|spaces| spaces.records.add(template, layout, ancestry)).inspect(|record| record.barrier())
    }

    /// The record that `H::new` gives.
    pub const fn default_of<H: Handle>() -> Record {
        Record::from_header(Header::of_layout(H::LAYOUT_ID))
    }

    /// Whether it is the one that its layout started with.
    #[inline(always)]
    pub fn is_default(self) -> bool {
        !table::is_dynamic(self.0)
    }

    /// The one that it directly extends.
    pub fn base(self) -> Option<Record> {
        self.entry().ancestors().last().map(|&word| Record(word.into(), PhantomData))
    }

    /// Whether this is `base`, or was made by extending it, however indirectly.
    #[inline]
    pub fn extends(self, base: Record) -> bool {
        self == base || self.entry().ancestors().get(base.entry().ancestors().len()) == Some(&base.bits())
    }

    /// What it was [declared](Record::declare) with.
    pub fn arguments(self) -> Vec<Record> {
        self.entry().key.get().map(|key| key.arguments.clone()).unwrap_or_default()
    }

    /// How many values its instances have besides their fields.
    #[inline(always)]
    pub fn slot_count(self) -> u8 {
        self.header().slot_count
    }

    /// Of an instance with so many items, in bytes. `None` if none could exist.
    pub fn instance_size(self, length: usize) -> Option<usize> {
        self.layout().size(length, self.slot_count())
    }

    /// Where such an instance holds values, in bytes from its start.
    pub fn pointer_map(self, length: usize) -> impl Iterator<Item = usize> {
        let (layout, slots) = (self.layout(), usize::from(self.slot_count()));
        let masked =
            |start: usize, mask: u64| (0..64).filter(move |bit| mask >> bit & 1 != 0).map(move |bit| start + bit * 8);
        let items = (0..if layout.item_value_words == 0 { 0 } else { length })
            .flat_map(move |item| masked(layout.fixed_size + item * layout.item_size, layout.item_value_words));
        let slots =
            layout.size(length, 0).into_iter().flat_map(move |first| (0..slots).map(move |slot| first + slot * 8));
        masked(0, layout.value_words).chain(items).chain(slots)
    }

    /// Whether its instances own Rust data, whose `Drop` runs when they are freed.
    pub fn has_destructor(self) -> bool {
        native::has_payload(self.layout())
    }

    /// Whether an object may exchange this record for `other`: both were made at run time, for the same layout and number
    /// of slots, and `other` has an image or a finalizer only if this has. An object never gains or loses a default record,
    /// so compiled code need check for one only once.
    #[inline(always)]
    pub fn can_become(self, other: Record) -> bool {
        let (a, b) = (self.header(), other.header());
        Header { record: b.record, flags: a.flags & b.flags, ..a } == b && !self.is_default() && !other.is_default()
    }

    /// Null until it is set.
    #[inline(always)]
    pub fn data(self) -> Value {
        self.entry().data.get()
    }

    /// # Panics
    /// If it was set before, or `data` is young: compiled code folds it, and minor collections skip the table.
    pub fn set_data(self, data: Value) {
        assert!(self.data().is_null() && !heap::is_young(data), "a record's data is set once, to an old object");
        self.entry().data.set(data);
        self.barrier();
    }

    /// Call after giving it a reference, since the marker may have passed it.
    fn barrier(self) {
        heap::with(|spaces| spaces.cycle.marker().map(|marker| self.for_each_referent(|value| marker.shade(value))));
    }

    pub(crate) fn for_each_referent(self, mut visit: impl FnMut(Value)) {
        let entry = self.entry();
        visit(entry.data.get());
        let arguments = entry.key.get().into_iter().flat_map(|key| key.arguments.iter().copied());
        self.base().into_iter().chain(arguments).for_each(|record| visit(record.word()));
        self.own_description().into_iter().flat_map(|description| description.values()).for_each(visit);
    }

    #[inline(always)]
    pub(crate) fn last_marked(self) -> &'static Cell<u32> {
        &self.entry().last_marked
    }

    /// What a header holds.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn bits(self) -> u32 {
        self.0 as u32
    }

    /// The same, as the collector and compiled code hold it.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn word(self) -> Value {
        // SAFETY: it is no reference.
        unsafe { Value::from_bits(self.0) }
    }

    /// # Safety
    /// `bits` are those of a live record of this heap.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_bits(bits: u64) -> Record {
        Record(bits, PhantomData)
    }

    #[inline(always)]
    pub(crate) fn from_word(word: Value) -> Record {
        Record(word.bits(), PhantomData)
    }

    #[inline(always)]
    pub(crate) const fn from_header(header: Header) -> Record {
        Record(header.record as u64, PhantomData)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn header(self) -> Header {
        self.entry().header.get()
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn layout(self) -> &'static Layout {
        // SAFETY: a filled entry has a layout.
        unsafe { self.entry().layout.unwrap_unchecked() }
    }

    /// # Safety
    /// This thread is inside a heap.
    #[inline(always)]
    pub(crate) unsafe fn tracing_info(self) -> (&'static Layout, Option<Outline>) {
        // SAFETY: the caller's promise. A filled entry has a layout.
        unsafe { ((*self.place()).layout.unwrap_unchecked(), (*self.place()).outline) }
    }

    #[inline(always)]
    fn place(self) -> *const Entry {
        thread().records.get().wrapping_add(self.0 as usize * table::SCALE) as *const Entry
    }

    /// The reference must not be kept across a collection.
    #[inline(always)]
    fn entry(self) -> &'static Entry {
        assert!(thread().records.get() != 0, "no heap has been entered on this thread");
        // SAFETY: the table's invariant.
        unsafe { &*self.place() }
    }
}
