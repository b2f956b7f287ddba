//! Gives a loop's body the slots that the first turn has changed.
//!
//! Invariant: the body assumes of them only what the header checks, and what the first turn is known to end with.

use super::Peeler;
use crate::optimize::facts::{Role, form};
use crate::optimize::guards::Snapshot;
use crate::optimize::header::Shape;
use crate::resume::Virtual;
use sidewinder_backend::{Inst, Op, Ref, Type};

/// For each kind of number: the test for it, and the operations that unbox and box it.
const BOXINGS: [(Op, Op, Op); 2] = [(Op::IsInt, Op::UntagInt, Op::TagInt), (Op::IsFloat, Op::UnboxFloat, Op::BoxFloat)];

impl Peeler<'_> {
    pub(super) fn carry_slots(&mut self, end: &Snapshot) {
        let objects: Vec<_> =
            end.virtuals.iter().map(|(_, contents)| self.body.new_virtual(contents.record, contents.length)).collect();
        let carry = |peeler: &mut Self, value: Ref, is_read: bool| {
            let position = end.virtuals.iter().position(|(name, _)| *name == value);
            position
                .map_or_else(|| peeler.carry(value, is_read), |index| (Shape::Virtual(index as u32), objects[index]))
        };
        for ((_, Virtual { record, length, fields }), &object) in end.virtuals.iter().zip(&objects) {
            let mut shapes = Vec::new();
            for &(field, index, value) in fields {
                let (shape, content) = carry(self, value, true);
                shapes.push((field, index, shape));
                self.body.contents(object).fields.push((field, index, content));
            }
            self.header.virtuals.push(Virtual { record: *record, length: *length, fields: shapes });
        }
        for &(slot, value) in &end.state.slots {
            let is_read = self.turn.loaded_slot(i64::from(slot) - self.header.frame_length as i64).is_some();
            let carried = (value != Ref::NONE).then(|| carry(self, value, is_read));
            self.header.slots.extend(carried.map(|(shape, _)| (slot, shape)));
            self.carried.push((slot, carried.map_or(Ref::NONE, |(_, content)| content)));
        }
    }

    /// Gives the body a real value of the first turn. A constant stays one where the body can profit by it.
    fn carry(&mut self, value: Ref, is_read: bool) -> (Shape, Ref) {
        let ty = self.turn.trace.ty(value);
        let input = self.body.input(ty);
        let shape = Shape::Real(self.move_to_header(input, value));
        self.considered = self.body.length();
        if let Some((test, unbox, op)) = BOXINGS.into_iter().find(|&(_, unbox, op)| self.is_unboxed(value, unbox, op)) {
            self.assume(test, &[input]);
            let number = self.body.pure(unbox, &[input]);
            self.hoist();
            // Exits can box it themselves, so the label carries only the number.
            let boxed = self.body.emit_as(Role::Private, Inst::new(op, &[number]));
            self.body.facts[input.index()].same_as = Some(boxed);
        } else if value.is_constant() && ty != Type::Float && self.is_comparable(value, is_read) {
            let constant = self.body.import(&self.turn.trace, value, &[]);
            self.assume(if ty == Type::Int { Op::IntEq } else { Op::ValueEq }, &[input, constant]);
        } else if ty == Type::Int {
            self.assume_range(input, value);
        }
        (shape, input)
    }

    /// Whether the first turn has the number in `value`.
    fn is_unboxed(&self, value: Ref, unbox: Op, boxing: Op) -> bool {
        self.turn.made_by(boxing, value).is_some() || self.turn.common.contains_key(&Inst::new(unbox, &[value]))
    }

    /// Equal floats may be in different boxes.
    fn is_comparable(&self, constant: Ref, is_read: bool) -> bool {
        let is_box = self.turn.trace.ty(constant) == Type::Value && self.turn.forms(constant) == form::BOXED_FLOAT;
        (is_read || self.turn.known(constant) == Some(0)) && !is_box
    }
}
