//! The constant pool, and all computing on real values. Invariant: equal constants have one name, and those that are
//! references are alive, because the pool is a root. They move, so the index by address is rebuilt after each
//! collection.

#![allow(unsafe_code)]

use super::Optimizer;
use super::header::{Header, Shape};
use crate::stage::HeaderFields;
use sidewinder_backend::{Constant, Descrs, FieldDescr, Op, Ref, Trace, Type};
use sidewinder_gc::{Record, Value, Visitor, raw};

impl Optimizer {
    /// A reference must be to a live object.
    #[inline]
    pub fn constant(&mut self, constant: Constant) -> Ref {
        self.constants.get(&constant).copied().unwrap_or_else(|| self.add_constant(constant))
    }

    #[inline(never)]
    fn add_constant(&mut self, constant: Constant) -> Ref {
        *self.constants.entry(constant).or_insert(self.trace.push_constant(constant))
    }

    #[inline]
    pub fn int(&mut self, n: i64) -> Ref {
        self.constant(Constant { ty: Type::Int, bits: n as u64 })
    }

    pub fn null(&mut self) -> Ref {
        self.constant(Constant { ty: Type::Value, bits: 0 })
    }

    /// Every record that the optimizer knows of passes through here, so that the pool keeps it alive.
    pub fn record(&mut self, record: Record) -> Ref {
        self.constant(Constant { ty: Type::Value, bits: record.word().bits() })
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

    /// `value` is of type `Value`.
    pub(super) fn known_record(&self, value: Ref) -> Option<Record> {
        // SAFETY: the module's invariant.
        self.known(value)
            .filter(|&bits| raw::record_table::is_record(bits))
            .map(|bits| unsafe { Record::from_bits(bits) })
    }

    pub(super) fn evaluate(&mut self, op: Op, operands: &[Ref]) -> Option<Ref> {
        let mut known = [0; 3];
        for (bits, &operand) in known.iter_mut().zip(operands) {
            *bits = self.known(operand)?;
        }
        // SAFETY: the module's invariant.
        Some(self.constant(Constant { ty: op.result().ty()?, bits: unsafe { op.evaluate(known) } }))
    }

    /// For an immutable field.
    pub(super) fn evaluate_load(&mut self, object: Ref, index: Option<Ref>, field: &FieldDescr) -> Option<Ref> {
        let (object, index) = (self.known(object)?, index.map_or(Some(0), |index| self.known(index))?);
        // SAFETY: the guards that check the layout and the index come first, and would have been found to fail.
        Some(self.constant(Constant { ty: field.storage.ty(), bits: unsafe { field.load(object, index) } }))
    }

    fn all_references(&self) -> impl Iterator<Item = Value> {
        let peeled = self.peeled.iter().flat_map(|peeled| [&peeled.body.trace, &peeled.header.trace]);
        peeled.chain([&self.trace]).flat_map(references)
    }

    pub fn has_young_constants(&self) -> bool {
        self.all_references().any(raw::is_young)
    }

    /// Those that it has used for anything, of which its exits and its code may name any.
    pub fn dynamic_records(&self) -> Vec<Record> {
        let words = self.all_references().map(Value::bits).filter(|&bits| raw::record_table::is_dynamic(bits));
        // SAFETY: the module's invariant.
        words.map(|bits| unsafe { Record::from_bits(bits) }).collect()
    }

    pub fn scan(&mut self, visitor: &mut Visitor) {
        scan_constants(&mut self.trace, visitor, |old, new, name| {
            self.constants.remove(&old);
            self.constants.insert(new, name);
        });
        if let Some(peeled) = &mut self.peeled {
            peeled.body.scan(visitor);
            scan_constants(&mut peeled.header.trace, visitor, |_, _, _| {});
        }
    }
}

/// Of a trace that an optimizer has made, while that or the compiled code keeps them alive.
pub(crate) fn references(trace: &Trace) -> impl Iterator<Item = Value> {
    let values = trace.constants.iter().filter(|constant| constant.ty == Type::Value);
    // SAFETY: see above.
    values.map(|constant| unsafe { Value::from_bits(constant.bits) })
}

/// `moved` is told each constant that changes, what to, and its name.
fn scan_constants(trace: &mut Trace, visitor: &mut Visitor, mut moved: impl FnMut(Constant, Constant, Ref)) {
    for (index, constant) in trace.constants.iter_mut().enumerate().filter(|(_, constant)| constant.ty == Type::Value) {
        // SAFETY: the module's invariant.
        let (old, mut value) = (*constant, unsafe { Value::from_bits(constant.bits) });
        visitor.visit(&mut value);
        constant.bits = value.bits();
        if *constant != old {
            moved(old, *constant, Ref::constant(index));
        }
    }
}

impl Header {
    /// Whether a frame with these slots would pass its guards now. A trace that ends with guards that it knows to fail
    /// would only need another.
    pub fn admits(&self, descrs: &Descrs, fields: HeaderFields, slot: impl Fn(usize) -> Value) -> bool {
        let (trace, mut results, mut is_seen) =
            (&self.trace, vec![0; self.trace.insts.len()], vec![false; self.virtuals.len()]);
        let mut pending: Vec<_> =
            self.slots.iter().map(|&(index, shape)| (shape, slot(index as usize).bits())).collect();
        // SAFETY: the slots are live, a field is loaded only once its object's record and length are known, and the
        // header's loads follow the guards that make them safe.
        unsafe {
            while let Some((shape, bits)) = pending.pop() {
                match shape {
                    Shape::Real(input) => results[input.index()] = bits,
                    Shape::Virtual(index) if std::mem::replace(&mut is_seen[index as usize], true) => {}
                    Shape::Virtual(index) => {
                        let wanted = &self.virtuals[index as usize];
                        let has_length =
                            || wanted.length == 0 || descrs[fields.length].load(bits, 0) == wanted.length as u64;
                        if !(Value::from_bits(bits).object().is_some_and(|object| object.record() == wanted.record)
                            && has_length())
                        {
                            return false;
                        }
                        let contents = wanted.fields.iter();
                        pending.extend(
                            contents.map(|&(field, item, shape)| (shape, descrs[field].load(bits, item.unwrap_or(0)))),
                        );
                    }
                }
            }
            for (index, &inst) in trace.insts.iter().enumerate() {
                let read = |&operand: &Ref| trace.constant(operand).unwrap_or_else(|| results[operand.index()]);
                let operands @ [a, b, _] = [0, 1, 2].map(|position| inst.operands().get(position).map_or(0, read));
                results[index] = match inst.op {
                    op if op.is_pure() => op.evaluate(operands),
                    Op::Load | Op::LoadItem => descrs[inst.field()].load(a, b),
                    Op::StackLoad => slot(self.frame_length.wrapping_add(a as usize)).bits(),
                    Op::CallsLeft => raw::thread().stack.calls_left.get() as u64,
                    Op::StacksHaveRoom => raw::thread().stack.has_room().into(),
                    Op::GuardTrue | Op::GuardFalse if (a != 0) != (inst.op == Op::GuardTrue) => return false,
                    Op::Call => return false,
                    _ => results[index],
                };
            }
        }
        true
    }
}
