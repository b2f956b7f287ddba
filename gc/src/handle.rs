//! References to objects. Invariant: a handle refers to a live, fully initialized object of this thread's heap.
//!
//! Handles are `Copy` and have no lifetime. What upholds the invariant is that they are not `Send`, so they cannot
//! leave `Heap::enter`, and that `#[collects]` updates every one that is live across a collection.

use crate::header::{self, Header};
use crate::layout::Layout;
use crate::places::Outline;
use crate::value::tags;
use crate::{Record, Value, allocate, barrier};
use std::hash::BuildHasher;
use std::ptr::NonNull;

/// A type that can be a field or an item.
///
/// # Safety
/// Word `i` of the type has the representation of a [`Value`] if bit `i` of `VALUE_WORDS` is set. No other part of it
/// holds a reference.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in an object",
    note = "use numbers, `Value`, handles and optional handles; for other `Copy` data write `plain!({Self})`, and \
            put anything else in a `Native<T>`"
)]
pub unsafe trait Stored: Copy + 'static {
    const VALUE_WORDS: u64;
}

/// # Safety
/// All-zero bytes are a valid instance.
pub unsafe trait Zeroable: Stored {}

#[inline(always)]
pub fn zero<T: Zeroable>() -> T {
    // SAFETY: the trait's promise.
    unsafe { std::mem::zeroed() }
}

macro_rules! zeroable {
    // SAFETY: zero is a number, `false`, and null.
    ($($ty:ty),*) => { $(unsafe impl Zeroable for $ty {})* };
}
zeroable!(u8, u16, u32, u64, usize, i8, i16, i32, i64, f32, f64, bool, Value);

// SAFETY: it is one.
unsafe impl Stored for Value {
    const VALUE_WORDS: u64 = 1;
}

// SAFETY: a handle is a non-null word, so `None` is represented as null.
unsafe impl<H: Handle> Stored for Option<H> {
    const VALUE_WORDS: u64 = 1;
}

// SAFETY: as above.
unsafe impl<H: Handle> Zeroable for Option<H> {}

/// The `Copy` reference that `#[object]` makes of a struct.
///
/// # Safety
/// The type is a transparent wrapper of a `Reference` to an object with `LAYOUT`.
pub unsafe trait Handle: Stored {
    #[doc(hidden)]
    const LAYOUT: &'static Layout;
    #[doc(hidden)]
    const LAYOUT_ID: u16 = Self::LAYOUT.id;

    #[doc(hidden)]
    fn reference(self) -> Reference;

    /// # Safety
    /// The object has this type's layout.
    #[doc(hidden)]
    unsafe fn from_reference(reference: Reference) -> Self;
}

/// The `of` and `value` of an [`object`](macro@crate::object), for generic code.
pub trait Downcast: Handle {
    /// `None` unless the value is one.
    fn downcast(value: Value) -> Option<Self>;

    /// The same object, as a value.
    fn upcast(self) -> Value {
        self.reference().value()
    }
}

/// An untyped, unchecked handle. All reads and writes of objects go through it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Reference(NonNull<u8>);

impl Reference {
    /// # Safety
    /// `bits` refers to a live object.
    #[inline(always)]
    pub unsafe fn from_bits(bits: u64) -> Reference {
        // SAFETY: a reference has a tag, so it is not zero.
        Reference(unsafe { NonNull::new_unchecked(bits as *mut u8) })
    }

    /// # Safety
    /// An object starts at `start`.
    #[inline(always)]
    pub(crate) unsafe fn at(start: *mut u8) -> Reference {
        // SAFETY: the caller's promise.
        unsafe { Reference::from_bits(start as u64 + tags::REFERENCE) }
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.as_ptr() as u64
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: the module's invariant.
        unsafe { Value::from_bits(self.bits()) }
    }

    #[inline(always)]
    pub(crate) fn object(self) -> Object {
        Object(self)
    }

    #[inline(always)]
    pub(crate) fn start(self) -> *mut u8 {
        self.pointer(header::FLAGS_OFFSET)
    }

    #[inline(always)]
    pub fn pointer<T>(self, offset: i32) -> *mut T {
        self.0.as_ptr().wrapping_offset(offset as isize).cast()
    }

    #[inline(always)]
    pub fn header(self) -> Header {
        // SAFETY: every object has a header.
        unsafe { self.read(header::FLAGS_OFFSET) }
    }

    #[inline(always)]
    pub fn has_flag(self, flag: u8) -> bool {
        self.header().flags & flag != 0
    }

    /// # Safety
    /// The collector's own flags keep their meanings.
    #[inline(always)]
    pub unsafe fn set_flag(self, flag: u8, on: bool) {
        let flags = self.header().flags;
        // SAFETY: every object has a header.
        unsafe { self.initialize(header::FLAGS_OFFSET, if on { flags | flag } else { flags & !flag }) }
    }

    /// # Safety
    /// A `T` is stored at `offset`.
    #[inline(always)]
    pub unsafe fn read<T: Copy>(self, offset: i32) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.pointer::<T>(offset).read() }
    }

    /// A store without a barrier.
    ///
    /// # Safety
    /// A `T` belongs at `offset`. If it is a value, there has been no collection since the object was allocated, and
    /// for an item, [`Reference::barrier`] follows.
    #[inline(always)]
    pub unsafe fn initialize<T: Copy>(self, offset: i32, content: T) {
        // SAFETY: the caller's promise.
        unsafe { self.pointer::<T>(offset).write(content) }
    }

    /// # Safety
    /// `place` is a mutable `T` inside this object.
    #[inline(always)]
    pub unsafe fn write<T: Stored>(self, place: *mut T, content: T) {
        // SAFETY: the caller's promise.
        unsafe { place.write(content) };
        if T::VALUE_WORDS == 1 {
            // SAFETY: `VALUE_WORDS` promises that the first word is a value.
            if self.has_flag(header::NEEDS_BARRIER) && unsafe { place.cast::<Value>().read() }.is_traced() {
                barrier::remember(self, place as usize);
            }
        } else {
            self.barrier(place, 1);
        }
    }

    /// Call after storing `count` things from `first` on.
    #[inline(always)]
    pub fn barrier<T: Stored>(self, first: *mut T, count: usize) {
        if T::VALUE_WORDS != 0 && self.has_flag(header::NEEDS_BARRIER) && count != 0 {
            barrier::remember_run(self, first as usize..first.wrapping_add(count) as usize);
        }
    }

    /// Copies `size` bytes, which hold values, from another object or from this one.
    ///
    /// # Safety
    /// `to` is inside this object and `from` inside `source`, at items of one type that fill so many bytes.
    #[inline(always)]
    pub unsafe fn copy_values(self, to: *mut u8, source: Reference, from: *const u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe { to.copy_from(from, size) };
        if self.has_flag(header::NEEDS_BARRIER) && size != 0 {
            barrier::remember_copy((self, to as usize), (source, from as usize), size);
        }
    }

    #[inline(always)]
    pub(crate) fn record(self) -> Record {
        Record::from_header(self.header())
    }

    /// # Safety
    /// The object's own record can become `record`.
    #[inline(always)]
    pub unsafe fn set_record(self, record: Record) {
        // SAFETY: the size and pointer map stay the same.
        unsafe { self.initialize(header::RECORD_OFFSET, record.bits()) };
        if self.has_flag(header::NEEDS_BARRIER) {
            barrier::remember(self, self.start() as usize);
        }
    }

    #[inline(always)]
    pub(crate) fn layout(self) -> &'static Layout {
        // SAFETY: the module's invariant.
        unsafe { self.record().tracing_info().0 }
    }

    #[inline(always)]
    pub(crate) fn outline(self) -> Option<Outline> {
        // SAFETY: the module's invariant.
        unsafe { self.record().tracing_info().1 }
    }

    /// The number of items.
    #[inline(always)]
    pub(crate) fn length(self, layout: &Layout) -> usize {
        // SAFETY: a layout with items has their count here.
        if layout.item_size == 0 { 0 } else { unsafe { self.read(header::LENGTH_OFFSET) } }
    }

    /// In bytes, from the start of the object to its first slot.
    #[inline(always)]
    pub(crate) fn slots_start(self, layout: &Layout) -> usize {
        layout.fixed_size + (self.length(layout) * layout.item_size).next_multiple_of(8)
    }

    #[inline(always)]
    pub(crate) fn size(self, layout: &Layout) -> usize {
        self.slots_start(layout) + usize::from(self.header().slot_count) * 8
    }

    #[inline(always)]
    fn slot_place(self, layout: &Layout, index: usize) -> *mut Value {
        assert!(index < self.header().slot_count.into(), "the object's record has no such slot");
        self.start().wrapping_add(self.slots_start(layout) + index * 8).cast()
    }

    /// # Safety
    /// The object has `layout`.
    #[inline(always)]
    pub unsafe fn slot(self, layout: &Layout, index: usize) -> Value {
        // SAFETY: `slot_place` checks the index.
        unsafe { self.slot_place(layout, index).read() }
    }

    /// # Safety
    /// The object has `layout`.
    #[inline(always)]
    pub unsafe fn set_slot(self, layout: &Layout, index: usize, value: Value) {
        // SAFETY: `slot_place` checks the index.
        unsafe { self.write(self.slot_place(layout, index), value) }
    }
}

/// A handle to an object of any layout.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object(Reference);

impl Object {
    /// # Safety
    /// `bits` refers to a live object.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_bits(bits: u64) -> Object {
        // SAFETY: the caller's promise.
        Object(unsafe { Reference::from_bits(bits) })
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn reference(self) -> Reference {
        self.0
    }

    /// The same object, as a value.
    #[inline(always)]
    pub fn value(self) -> Value {
        self.0.value()
    }

    /// Its type at run time.
    #[inline(always)]
    pub fn record(self) -> Record {
        self.0.record()
    }

    /// # Panics
    /// Unless the old record [can become](Record::can_become) the new.
    #[inline(always)]
    pub fn set_record(self, record: Record) {
        assert!(self.record().can_become(record), "incompatible records");
        // SAFETY: checked above.
        unsafe { self.0.set_record(record) }
    }

    /// One of the values that the object's record adds to its layout.
    #[inline]
    pub fn slot(self, index: usize) -> Value {
        // SAFETY: it is the object's own layout.
        unsafe { self.0.slot(self.layout(), index) }
    }

    /// Writes one of the slots that its record gives it.
    #[inline]
    pub fn set_slot(self, index: usize, value: Value) {
        // SAFETY: it is the object's own layout.
        unsafe { self.0.set_slot(self.layout(), index, value) }
    }

    /// A number that stays the same as the object moves, and that no other live object has.
    pub fn identity(self) -> u64 {
        allocate::identity(self.0)
    }

    /// The [identity](Object::identity), with its bits mixed for use in a hash table.
    pub fn identity_hash(self) -> u64 {
        rustc_hash::FxBuildHasher.hash_one(self.identity())
    }

    /// In bytes, without what a Rust payload owns.
    pub fn size(self) -> usize {
        self.0.size(self.layout())
    }

    #[inline(always)]
    pub(crate) fn layout(self) -> &'static Layout {
        self.0.layout()
    }
}

crate::root_as_value!(Object);
