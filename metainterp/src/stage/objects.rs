//! Staging access to objects. Each checks what its native counterpart checks, so the optimizer sees those checks too.

use super::control::{assert, some_if, statement};
use super::numbers::{binary, unary};
use super::operand;
use super::{Counter, Mutability, Scalar, Storage, Var, builder, compose, constant, equal, label, less, not};
use crate::jit::jit;
use crate::jitcode::Step;
use crate::{Args, Data};
use sidewinder_backend::{FieldDescr, FieldId, Op};
use sidewinder_gc::raw::{self, header};
use sidewinder_gc::{Handle, Record, Value};
use std::marker::PhantomData;

/// What traced code can load from a field.
#[diagnostic::on_unimplemented(message = "traced code cannot load or store a field of type `{Self}`")]
pub trait Storable: Data {
    const STORAGE: Storage;
    fn from_word(word: Var<u64>) -> Var<Self>;
    fn to_word(content: Var<Self>) -> Var<u64>;
}

impl<T: Scalar> Storable for T {
    const STORAGE: Storage = <T as Scalar>::STORAGE;

    fn from_word(word: Var<u64>) -> Var<T> {
        word.part(0)
    }

    fn to_word(content: Var<T>) -> Var<u64> {
        content.part(0)
    }
}

impl<H: Handle + Scalar> Storable for Option<H> {
    const STORAGE: Storage = Storage::Value;

    fn from_word(word: Var<u64>) -> Var<Self> {
        compose(&[not(equal(word.part(0), constant(Value::NULL))).words(), word.words()])
    }

    fn to_word(content: Var<Self>) -> Var<u64> {
        content.part(1)
    }
}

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
    pub fn new(descrs: &mut sidewinder_backend::Descrs) -> HeaderFields {
        let mut field = |name, offset, storage, mutable| descrs.field(FieldDescr { name, offset, storage, mutable });
        HeaderFields {
            layout: field("header.layout", header::LAYOUT_OFFSET, Storage::U16, false),
            slot_count: field("header.slot_count", header::SLOT_COUNT_OFFSET, Storage::U8, false),
            record: field("header.record", header::RECORD_OFFSET, Storage::U32, true),
            first_record: field("header.first_record", header::RECORD_OFFSET, Storage::U32, false),
            length: field("header.length", header::LENGTH_OFFSET, Storage::I64, false),
        }
    }
}

#[inline(never)]
fn load<T: Data>(object: Var<Value>, index: Option<Var<usize>>, field: FieldId, quasi: bool) -> Var<T> {
    let (object, index) = (operand(object), index.map(operand));
    Var::new(builder::produce(|to| Step::Load { to, object, index, field, quasi }))
}

#[inline(never)]
fn store(object: Var<Value>, index: Option<Var<usize>>, field: FieldId, value: Var<u64>) -> Var<()> {
    statement(Step::Store { object: operand(object), index: index.map(operand), value: operand(value), field })
}

#[inline(never)]
fn intern(name: &'static str, offset: i32, storage: Storage, mutable: bool) -> FieldId {
    jit().descrs.borrow_mut().field(FieldDescr { name, offset, storage, mutable })
}

pub struct Field<T>(FieldId, bool, PhantomData<T>);

impl<T: Storable> Field<T> {
    pub fn of(field: raw::Field<T>, mutability: Mutability) -> Field<T> {
        let id = intern(field.name, field.offset, T::STORAGE, mutability != Mutability::Immutable);
        Field(id, mutability == Mutability::Quasi, PhantomData)
    }

    pub fn load<H: Data>(self, object: Var<H>) -> Var<T> {
        T::from_word(load(object.part(0), None, self.0, self.1))
    }

    pub fn store<H: Data>(self, object: Var<H>, content: Var<T>) -> Var<()> {
        store(object.part(0), None, self.0, T::to_word(content))
    }
}

/// The items or the slots of an object.
pub struct Items<T> {
    items: FieldId,
    count: FieldId,
    item: PhantomData<T>,
}

impl<T: Storable> Items<T> {
    pub fn of(field: raw::ItemField<T>, mutable: bool) -> Items<T> {
        Items {
            items: intern(field.name, field.offset, T::STORAGE, mutable),
            count: jit().header.length,
            item: PhantomData,
        }
    }

    fn check(&self, object: Var<Value>, index: Var<usize>) {
        assert(less(index, load(object, None, self.count, false)), "item index out of range");
    }

    pub fn load<H: Data>(self, object: Var<H>, index: Var<usize>) -> Var<T> {
        self.check(object.part(0), index);
        T::from_word(load(object.part(0), Some(index), self.items, false))
    }

    pub fn store<H: Data>(self, object: Var<H>, index: Var<usize>, item: Var<T>) -> Var<()> {
        self.check(object.part(0), index);
        store(object.part(0), Some(index), self.items, T::to_word(item))
    }
}

impl Items<Value> {
    pub fn slots<H: Handle>() -> Items<Value> {
        let items = intern(H::LAYOUT.name, header::from_reference(H::LAYOUT.fixed_size), Storage::Value, true);
        Items { items, count: jit().header.slot_count, item: PhantomData }
    }

    pub fn allocate_from<H: Handle + Data>(self, record: Var<Record>, items: Var<Args>) -> Var<H> {
        use super::twins::ArgsTwins;
        let length = items.dummy().len_twin(items);
        let (object, counter, head, end) =
            (allocate::<H>(record, length), Counter::new(constant(0), length), label(), label());
        head.place();
        let index = counter.next(end);
        store(object.part(0), Some(index), self.items, items.dummy().get_twin(items, index).part(0));
        head.jump();
        end.place();
        object
    }
}

/// A zeroed object. The stores that initialize it follow, with nothing between that could leave the trace.
#[inline(never)]
pub fn allocate<H: Handle + Data>(record: Var<Record>, length: Var<usize>) -> Var<H> {
    let record = super::promote(record);
    if builder::with(|builder| builder.constant_bits(builder.operands(record.words())[0])) != Some(H::LAYOUT_ID.into())
    {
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
    let field = if exactly { jit().header.first_record } else { jit().header.layout };
    let test = |fail| {
        unary::<_, bool>(Op::IsObject, value).require(fail);
        binary::<u64, _, bool>(Op::IntEq, load(value, None, field, false), constant(H::LAYOUT_ID)).require(fail);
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
pub fn field_changed<H: Handle>(object: H, offset: i32) {
    const { assert!(H::LAYOUT.born_old, "an object with a quasi-immutable field must be `#[object(old)]`") };
    if object.reference().has_flag(header::WATCHED) {
        jit().invalidate_watchers(object.reference().bits(), offset);
    }
}
