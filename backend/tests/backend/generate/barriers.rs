//! Stores that need the barrier. Invariant: what is remembered is asked only where nothing can have collected since the
//! nursery was emptied, so the answer is the same on every heap.

use super::Generator;
use crate::shapes::Shape;
use crate::values::Kind;
use crate::world::records;
use sidewinder_backend::{Constant, FieldId, Inst, Op, Ref, Storage, Type};

impl Generator<'_> {
    fn boxed_float(&mut self) -> Ref {
        let huge = self.trace.push_constant(Constant { ty: Type::Float, bits: 1e200_f64.to_bits() });
        self.define(Inst::new(Op::BoxFloat, &[huge]), Kind::FloatValue)
    }

    /// Into an object that may or may not have left the nursery since it was made. It is looked at after a collection.
    pub(super) fn store_young(&mut self) {
        let is_link = |place: &&(Shape, FieldId)| self.world.descrs[place.1].name == "Node.left";
        let (field, holder) = (self.world.places.iter().find(is_link).unwrap().1, self.new_object(Shape::Node));
        let before = match self.rng.u8(..3) {
            0 => self.define(Inst::new(Op::Load, &[holder]).with_field(field), Kind::Any),
            1 => {
                self.call_named("promote");
                holder
            }
            _ => holder,
        };
        let young = if self.rng.bool() { self.new_object(Shape::Node) } else { self.boxed_float() };
        self.trace.push(Inst::new(Op::Store, &[holder, young]).with_field(field));
        self.call_named("promote");
        self.call_with(self.function("link"), vec![holder, before]);
    }

    /// What is stored may be old too, which only a marker would miss. So the barrier's own state is compared.
    pub(super) fn store_into_old(&mut self) {
        let (shape, field) = self.choose(&self.holding_values(&self.world.places));
        let holder = self.pick(Kind::Object(shape));
        self.call_named("promote");
        for _ in 0..self.rng.usize(1..4) {
            let stored = Kind::Object(self.choose(&Shape::ALL));
            let value = match self.rng.u8(..4) {
                0 => self.constant(stored),
                1 => self.boxed_float(),
                2 => self.pick(stored),
                _ => holder,
            };
            let inst = match shape {
                Shape::Node => Inst::new(Op::Store, &[holder, value]),
                _ => Inst::new(Op::StoreItem, &[holder, self.index_below(self.reach(shape, field)), value]),
            };
            self.trace.push(inst.with_field(field));
        }
        self.call_with(self.function("remembered"), vec![holder]);
    }

    pub(super) fn store_record_into_old(&mut self) {
        let (holder, dynamic) = (self.pick(Kind::Object(Shape::Node)), self.choose(&records()[1..]));
        let mut record = self.value(dynamic.into());
        if self.rng.bool() {
            record = self.define(Inst::new(Op::Copy, &[record]), Kind::Record);
        }
        self.call_named("promote");
        self.trace.push(Inst::new(Op::Store, &[holder, record]).with_field(self.world.record));
        self.call_with(self.function("remembered"), vec![holder]);
    }

    /// A young object gets into an array that may be old by a copy alone, and is looked at after a collection.
    pub(super) fn copy_young(&mut self) {
        let (places, runs) = (self.holding_values(&self.world.places), self.holding_values(&self.world.runs));
        let (shape, run) = self.choose(&runs);
        let item = places.iter().find(|place| place.0 == shape).unwrap().1;
        let source = if shape == Shape::Slabs { self.pick(Kind::Object(shape)) } else { self.new_object(shape) };
        let (target, young) = (self.pick(Kind::Object(shape)), self.new_object(Shape::Node));
        let [zero, one] = [0, 1].map(|n| self.int(n));
        self.trace.push(Inst::new(Op::StoreItem, &[source, zero, young]).with_field(item));
        self.trace.push_with_list(Inst::new(Op::CopyItems, &[]).with_field(run), [source, zero, target, one, one]);
        self.call_named("promote");
        self.call_with(self.function("link"), vec![target, target]);
    }

    fn holding_values(&self, places: &[(Shape, FieldId)]) -> Vec<(Shape, FieldId)> {
        places.iter().copied().filter(|place| self.world.descrs[place.1].storage == Storage::Value).collect()
    }
}
