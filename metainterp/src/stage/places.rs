//! Staging loads and stores. Invariant: whatever its type, a content is read and written as its scalar parts, each with
//! a descr of its own, so a struct in an array costs only the fields that are used.

use super::control::statement;
use super::{Scalar, Storage, Var, builder, compose, constant, equal, not, operand};
use crate::Data;
use crate::jit::jit;
use crate::jitcode::Step;
use sidewinder_backend::{FieldDescr, FieldId};
use sidewinder_gc::{Handle, Value, raw};

/// What traced code can load from a field, an item or raw memory. For a struct, derive `Inline`.
#[diagnostic::on_unimplemented(message = "traced code cannot load or store a field of type `{Self}`")]
pub trait Storable: Data {
    /// `None` for a struct.
    #[doc(hidden)]
    const STORAGE: Option<Storage>;
    #[doc(hidden)]
    fn load_from(place: Place) -> Var<Self>;
    #[doc(hidden)]
    fn store_to(place: Place, content: Var<Self>) -> Var<()>;
}

impl<T: Scalar> Storable for T {
    const STORAGE: Option<Storage> = Some(<T as Scalar>::STORAGE);

    fn load_from(place: Place) -> Var<T> {
        place.load(<T as Scalar>::STORAGE).part(0)
    }

    fn store_to(place: Place, content: Var<T>) -> Var<()> {
        place.store(<T as Scalar>::STORAGE, content.part(0))
    }
}

impl<H: Handle + Scalar> Storable for Option<H> {
    const STORAGE: Option<Storage> = Some(Storage::Value);

    fn load_from(place: Place) -> Var<Self> {
        let value = Value::load_from(place);
        compose(&[not(equal(value, constant(Value::NULL))).words(), value.words()])
    }

    fn store_to(place: Place, content: Var<Self>) -> Var<()> {
        Value::store_to(place, content.part(1))
    }
}

/// Where something is in memory. The storage of its descr is yet to be filled in.
#[derive(Clone, Copy)]
pub struct Place {
    /// An object, or a raw address.
    pub(super) base: Var<u64>,
    pub(super) index: Option<Var<usize>>,
    pub(super) descr: FieldDescr,
    pub(super) is_quasi_immutable: bool,
}

pub(super) fn intern(descr: FieldDescr) -> FieldId {
    jit().descrs.borrow_mut().field(descr)
}

#[inline(never)]
pub(super) fn load<T: Data>(object: Var<Value>, index: Option<Var<usize>>, field: FieldId, quasi: bool) -> Var<T> {
    let (object, index) = (operand(object), index.map(operand));
    let FieldDescr { offset, storage, mutable, .. } = jit().descrs.borrow()[field];
    Var::new(builder::produce(|to| match index {
        None if !mutable => Step::LoadImmutable { storage, to, object, field, offset },
        _ => Step::Load { to, object, index, field, quasi },
    }))
}

#[inline(never)]
pub(super) fn store(object: Var<Value>, index: Option<Var<usize>>, field: FieldId, value: Var<u64>) -> Var<()> {
    statement(Step::Store { object: operand(object), index: index.map(operand), value: operand(value), field })
}

impl Place {
    pub fn raw(address: Var<usize>) -> Place {
        let descr = FieldDescr::new("raw", 0, Storage::U8, true);
        Place { base: address.part(0), index: Some(constant(0)), descr, is_quasi_immutable: false }
    }

    /// Of an immutable field.
    pub(crate) fn id_of<T: Scalar>(field: raw::Field<T>) -> FieldId {
        intern(FieldDescr::new(field.name, field.offset, T::STORAGE, false))
    }

    /// Of a field of the struct that is here.
    pub fn offset_by(mut self, offset: usize) -> Place {
        self.descr.offset += offset as i32;
        self
    }

    #[inline(never)]
    fn field(mut self, storage: Storage) -> FieldId {
        self.descr.storage = storage;
        intern(if self.index.is_some() { self.descr } else { self.descr.with_stride(storage.size() as u32) })
    }

    fn load(self, storage: Storage) -> Var<u64> {
        load(self.base.part(0), self.index, self.field(storage), self.is_quasi_immutable)
    }

    fn store(self, storage: Storage, word: Var<u64>) -> Var<()> {
        store(self.base.part(0), self.index, self.field(storage), word)
    }
}
