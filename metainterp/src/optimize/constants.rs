//! The constant pool, and computing on it. Invariant: equal constants have one name, and those that are references
//! are alive, because the pool is a root. They move, so the index by address is rebuilt after each collection.

#![allow(unsafe_code)]

use super::Optimizer;
use sidewinder_backend::{Constant, FieldDescr, Op, Ref, Type};
use sidewinder_gc::{Record, Value, Visitor, raw};

impl Optimizer {
    /// A reference must be to a live object.
    #[inline]
    pub fn constant(&mut self, constant: Constant) -> Ref {
        *self.constants.entry(constant).or_insert_with(|| self.trace.push_constant(constant))
    }

    #[inline]
    pub fn int(&mut self, n: i64) -> Ref {
        self.constant(Constant { ty: Type::Int, bits: n as u64 })
    }

    pub fn null(&mut self) -> Ref {
        self.constant(Constant { ty: Type::Value, bits: 0 })
    }

    /// The bits of `value`, if it is a constant by now.
    #[inline]
    pub fn known(&self, value: Ref) -> Option<u64> {
        self.trace.constant(self.resolve(value))
    }

    pub(super) fn known_int(&self, value: Ref) -> Option<i64> {
        self.known(value).map(u64::cast_signed)
    }

    /// `value` is of type `Value`.
    pub(super) fn known_value(&self, value: Ref) -> Option<Value> {
        // SAFETY: the module's invariant.
        self.known(value).map(|bits| unsafe { Value::from_bits(bits) })
    }

    /// `value` was loaded from, or stored in, the record field of a header.
    pub(super) fn known_record(&self, value: Ref) -> Option<Record> {
        // SAFETY: such a value is a record's index.
        self.known(value).map(|bits| unsafe { Record::from_raw(bits as u32) })
    }

    pub(super) fn evaluate(&mut self, op: Op, [a, b]: [Ref; 2]) -> Option<Ref> {
        // SAFETY: the module's invariant.
        let bits = unsafe { op.evaluate([self.known(a)?, self.known(b)?]) };
        Some(self.constant(Constant { ty: op.result().ty()?, bits }))
    }

    /// For an immutable field.
    pub(super) fn evaluate_load(&mut self, object: Ref, index: Option<Ref>, field: &FieldDescr) -> Option<Ref> {
        let (object, index) = (self.known(object)?, index.map_or(Some(0), |index| self.known(index))?);
        // SAFETY: the guards that check the layout and the index come first, and would have been found to fail.
        Some(self.constant(Constant { ty: field.storage.ty(), bits: unsafe { field.load(object, index) } }))
    }

    fn references(&self) -> impl Iterator<Item = Value> {
        let values = self.trace.constants.iter().enumerate().filter(|(_, constant)| constant.ty == Type::Value);
        values.filter_map(|(index, _)| self.known_value(Ref::constant(index)))
    }

    pub fn has_young_constants(&self) -> bool {
        self.references().any(raw::is_young)
    }

    pub fn scan(&mut self, visitor: &mut Visitor) {
        for (index, constant) in
            self.trace.constants.iter_mut().enumerate().filter(|(_, constant)| constant.ty == Type::Value)
        {
            // SAFETY: the module's invariant.
            let mut value = unsafe { Value::from_bits(constant.bits) };
            visitor.visit(&mut value);
            if value.bits() != constant.bits {
                self.constants.remove(constant);
                constant.bits = value.bits();
                self.constants.insert(*constant, Ref::constant(index));
            }
        }
    }
}
