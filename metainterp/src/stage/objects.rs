//! Staging access to objects. Each checks what its native counterpart checks, so the optimizer sees those checks too.

use super::control::{assert, some_if};
use super::numbers::unary;
use super::places::{intern, load, store};
use super::{
    Counter, Integer, Mutability, Place, Storable, Storage, Var, builder, constant, equal, label, less, operand,
};
use crate::jit::jit;
use crate::jitcode::{Intrinsic, Step};
use crate::{Args, Data, residual};
use sidewinder_backend::{FieldDescr, FieldId, Op};
use sidewinder_gc::raw::{self, header};
use sidewinder_gc::{Handle, Record, Stored, Value};
use std::marker::PhantomData;

/// The fields that every object may have. The optimizer knows how they relate.
#[derive(Clone, Copy)]
pub(crate) struct HeaderFields {
    pub layout: FieldId,
    pub slot_count: FieldId,
    pub record: FieldId,
    /// The record again, read only to compare it with a default one. The answer to that never changes.
    pub first_record: FieldId,
    pub length: FieldId,
}

impl HeaderFields {
    /// Whether it says what kind of object this is, and so which other fields there are.
    pub fn tells_class(self, field: FieldId) -> bool {
        [self.layout, self.slot_count, self.record, self.first_record].contains(&field)
    }

    pub fn new(descrs: &mut sidewinder_backend::Descrs) -> HeaderFields {
        let mut field = |name, offset, storage, mutable| descrs.field(FieldDescr::new(name, offset, storage, mutable));
        HeaderFields {
            layout: field("header.layout", header::LAYOUT_OFFSET, Storage::U16, false),
            slot_count: field("header.slot_count", header::SLOT_COUNT_OFFSET, Storage::U8, false),
            record: field("header.record", header::RECORD_OFFSET, Storage::Record, true),
            first_record: field("header.first_record", header::RECORD_OFFSET, Storage::Record, false),
            length: field("header.length", header::LENGTH_OFFSET, Storage::I64, false),
        }
    }
}

pub struct Field<T>(FieldDescr, bool, PhantomData<T>);

impl<T: Storable> Field<T> {
    pub fn of(field: raw::Field<T>, mutability: Mutability) -> Field<T> {
        let descr = FieldDescr::new(field.name, field.offset, Storage::U8, mutability != Mutability::Immutable);
        Field(descr, mutability == Mutability::Quasi, PhantomData)
    }

    fn place<H: Data>(self, object: Var<H>) -> Place {
        Place { base: object.part(0), index: None, descr: self.0, is_quasi_immutable: self.1 }
    }

    pub fn load<H: Data>(self, object: Var<H>) -> Var<T> {
        T::load_from(self.place(object))
    }

    pub fn store<H: Data>(self, object: Var<H>, content: Var<T>) -> Var<()> {
        T::store_to(self.place(object), content)
    }
}

/// The items or the slots of an object.
#[derive(Clone, Copy)]
pub struct Items<T>(FieldDescr, PhantomData<T>);

impl<T: Storable + Stored> Items<T> {
    pub fn of(field: raw::ItemField<T>, mutable: bool) -> Items<T> {
        Items::counted_by(field.name, field.offset, mutable, jit().header.length)
    }

    fn counted_by(name: &'static str, offset: i32, mutable: bool, count: FieldId) -> Items<T> {
        // A struct's must not be of its own size, or it would be copied as if it were a scalar.
        let plain = if size_of::<T>() == 1 { Storage::U16 } else { Storage::U8 };
        let storage = T::STORAGE.unwrap_or(if T::VALUE_WORDS == 0 { plain } else { Storage::Value });
        Items(
            FieldDescr::new(name, offset, storage, mutable).with_stride(size_of::<T>() as u32).counted_by(count),
            PhantomData,
        )
    }

    /// The descr for copying items. For scalars it is also the one for loading them.
    pub(crate) fn whole(self) -> FieldId {
        intern(self.0)
    }

    fn count<H: Data>(self, object: Var<H>) -> Var<usize> {
        load(object.part(0), None, self.0.count.expect("items are counted"), false)
    }

    fn place<H: Data>(self, object: Var<H>, index: Var<usize>) -> Place {
        assert(less(index, self.count(object)), "item index out of range");
        Place { base: object.part(0), index: Some(index), descr: self.0, is_quasi_immutable: false }
    }

    pub fn load<H: Data>(self, object: Var<H>, index: Var<usize>) -> Var<T> {
        T::load_from(self.place(object, index))
    }

    pub fn store<H: Data>(self, object: Var<H>, index: Var<usize>, item: Var<T>) -> Var<()> {
        T::store_to(self.place(object, index), item)
    }

    fn check_run<H: Data>(self, object: Var<H>, start: Var<usize>, count: Var<usize>) {
        let length = self.count(object);
        assert(super::at_most(start, length), "item range out of range");
        assert(super::at_most(count, super::subtract(length, start)), "item range out of range");
    }

    /// Each array comes with where its run starts.
    pub fn copy<H: Data>(
        self,
        target: (Var<H>, Var<usize>),
        source: (Var<H>, Var<usize>),
        count: Var<usize>,
    ) -> Var<()> {
        self.check_run(target.0, target.1, count);
        self.check_run(source.0, source.1, count);
        self.copy_unchecked(target, source, count)
    }

    fn copy_unchecked<H: Data>(
        self,
        target: (Var<H>, Var<usize>),
        source: (Var<H>, Var<usize>),
        count: Var<usize>,
    ) -> Var<()> {
        let list = [source.0.words(), source.1.words(), target.0.words(), target.1.words(), count.words()];
        super::intrinsic(Intrinsic::CopyItems(self.whole()), &list)
    }

    pub fn allocate_joined<H: Handle + Data>(self, first: Var<H>, second: Var<H>) -> Var<H> {
        let (middle, rest, zero) = (self.count(first), self.count(second), constant(0));
        let object = allocate(constant(Record::default_of::<H>()), super::add(middle, rest));
        self.copy_unchecked((object, zero), (first, zero), middle);
        self.copy_unchecked((object, middle), (second, zero), rest);
        object
    }

    pub fn allocate_sliced<H: Handle + Data>(self, source: Var<H>, start: Var<usize>, count: Var<usize>) -> Var<H> {
        self.check_run(source, start, count);
        let object = allocate(constant(Record::default_of::<H>()), count);
        self.copy_unchecked((object, constant(0)), (source, start), count);
        object
    }

    /// A trace that meets other items takes a new sample, and compares again.
    pub fn promote<H: Handle + Data>(self, object: Var<H>) -> Var<H>
    where
        T: Integer,
    {
        let again = label();
        again.place();
        let sample = super::intrinsic(Intrinsic::Sample, &[object.words()]);
        same_items::twin(object, sample).require(again);
        sample
    }
}

/// Of objects whose items are immutable integers.
#[residual(pure)]
fn same_items<H: Handle + Data>(a: H, b: H) -> bool {
    let bytes = |object: raw::Reference| {
        // SAFETY: the object has a length, and that many items, which nothing writes.
        unsafe {
            let size = object.read::<usize>(header::LENGTH_OFFSET) * H::LAYOUT.item_size;
            std::slice::from_raw_parts(object.pointer::<u8>(header::from_reference(H::LAYOUT.fixed_size)), size)
        }
    };
    bytes(a.reference()) == bytes(b.reference())
}

impl Items<Value> {
    pub fn slots<H: Handle>() -> Items<Value> {
        Items::counted_by(H::LAYOUT.name, header::from_reference(H::LAYOUT.fixed_size), true, jit().header.slot_count)
    }

    pub fn allocate_from<H: Handle + Data>(self, record: Var<Record>, items: Var<Args>) -> Var<H> {
        use super::twins::ArgsTwins;
        let length = items.dummy().len_twin(items);
        let (object, counter, head, end) =
            (allocate::<H>(record, length), Counter::new(constant(0), length), label(), label());
        head.place();
        let index = counter.next(end);
        store(object.part(0), Some(index), self.whole(), items.dummy().get_twin(items, index).part(0));
        head.jump();
        end.place();
        object
    }
}

/// A zeroed object. The stores that initialize it follow, with nothing between that could leave the trace.
#[inline(never)]
pub fn allocate<H: Handle + Data>(record: Var<Record>, length: Var<usize>) -> Var<H> {
    let record = super::promote(record);
    let default = Record::default_of::<H>().word().bits();
    if builder::with(|builder| builder.constant_bits(builder.operands(record.words())[0])) != Some(default) {
        assert(
            equal(super::twins::layout_id::twin(record), constant(H::LAYOUT_ID)),
            "the record is for another layout",
        );
    }
    let (record, length) = (operand(record), operand(length));
    Var::new(builder::produce(|to| Step::Allocate { to, record, length }))
}

#[inline(never)]
pub fn downcast<H: Handle + Data>(value: Var<Value>, exactly: bool) -> Var<Option<H>> {
    let test = |fail| {
        unary::<_, bool>(Op::IsObject, value).require(fail);
        let matches = if exactly {
            equal(load(value, None, jit().header.first_record, false), constant(Record::default_of::<H>()))
        } else {
            equal(load(value, None, jit().header.layout, false), constant(H::LAYOUT_ID))
        };
        matches.require(fail);
    };
    some_if(test, || value.part(0))
}

pub fn record_of(object: Var<Value>) -> Var<Record> {
    load(object, None, jit().header.record, false)
}

pub(super) fn store_record(object: Var<Value>, record: Var<Record>) -> Var<()> {
    store(object, None, jit().header.record, record.part(0))
}

pub fn length_of(object: Var<Value>) -> Var<usize> {
    load(object, None, jit().header.length, false)
}

/// What the setter of a quasi-immutable field does after its store.
#[inline(always)]
pub fn field_changed<H: Handle>(cx: sidewinder_gc::raw::Cx, object: H, offset: i32) {
    const { assert!(H::LAYOUT.born_old, "an object with a quasi-immutable field must be `#[object(old)]`") };
    if object.reference().has_flag(header::WATCHED) {
        jit().invalidate_watchers(cx, object.reference().bits(), offset);
    }
}
