//! Loads, stores, copies and allocation. Invariant: every index is within its array.

use super::Generator;
use crate::raw_memory;
use crate::shapes::Shape;
use crate::values::Kind;
use sidewinder_backend::{FieldId, Inst, Op, Ref, Storage, Type};

impl Generator<'_> {
    pub(super) fn compare_field(&mut self) -> Ref {
        let (mut field, mut object) = (self.world.layout, self.pick(Kind::Object(Shape::Node)));
        let mut expected = self.int(Shape::Node.header_and_size().0.layout.into());
        if self.one_in(5) {
            object = self.pick(Kind::Object(Shape::Array));
        } else if !self.one_in(5) {
            let comparable = |&(shape, field): &(Shape, FieldId)| {
                shape == Shape::Node && self.world.descrs[field].storage.ty() != Type::Float
            };
            field = self.choose(&self.world.places.iter().copied().filter(comparable).collect::<Vec<_>>()).1;
            let is_value = self.world.descrs[field].storage == Storage::Value;
            expected = self.constant(if is_value { Kind::IntValue } else { Kind::Int });
            if self.rng.bool() {
                self.trace.push(Inst::new(Op::Store, &[object, expected]).with_field(field));
            }
        }
        let ty = self.trace.ty(expected);
        let loaded = self.trace.push(Inst::new(Op::Load, &[object]).with_field(field).typed(ty));
        if self.one_in(5) {
            self.pool.push((loaded, Kind::of(ty)));
        }
        self.test(if ty == Type::Int { Op::IntEq } else { Op::ValueEq }, &[loaded, expected])
    }

    /// A field with its object, or an item with its array and index.
    fn place(&mut self, within: Option<(Ref, Shape)>) -> (FieldId, Vec<Ref>) {
        let wants_value = self.one_in(3) && within.is_none();
        let suits = |&(shape, field): &(Shape, FieldId)| {
            within.is_none_or(|within| within.1 == shape)
                && (!wants_value || self.world.descrs[field].storage == Storage::Value)
        };
        let (shape, field) = self.choose(&self.world.places.iter().copied().filter(suits).collect::<Vec<_>>());
        let mut operands = vec![within.map_or_else(|| self.pick(Kind::Object(shape)), |within| within.0)];
        if shape != Shape::Node {
            operands.push(self.index_below(self.reach(shape, field)));
        }
        (field, operands)
    }

    pub(super) fn load(&mut self) {
        let (field, operands) = self.place(None);
        let inst = Inst::new(if operands.len() == 1 { Op::Load } else { Op::LoadItem }, &operands);
        self.define(inst.with_field(field), Kind::of(self.world.descrs[field].storage.ty()));
    }

    pub(super) fn store(&mut self, within: Option<(Ref, Shape)>) {
        let (field, mut operands) = self.place(within);
        operands.push(self.pick(Kind::of(self.world.descrs[field].storage.ty())));
        let op = if operands.len() == 2 { Op::Store } else { Op::StoreItem };
        self.trace.push(Inst::new(op, &operands).with_field(field));
    }

    pub(super) fn new_object(&mut self, shape: Shape) -> Ref {
        let (header, size) = shape.header_and_size();
        let operands = [self.int(header.bits() as i64), self.int(size as i64)];
        let object = self.define(Inst::new(Op::New, &operands), Kind::Object(shape));
        if shape != Shape::Node {
            let length = self.int(shape.length() as i64);
            self.trace.push(Inst::new(Op::Store, &[object, length]).with_field(self.world.length));
        }
        object
    }

    pub(super) fn allocate(&mut self) {
        // The longest runs do not fit in one group.
        let (count, mut made) = (if self.one_in(30) { 36 } else { self.rng.usize(1..4) }, Vec::new());
        for _ in 0..count {
            let shape = match self.choose(&Shape::ALL) {
                shape if shape == Shape::Slabs || self.one_in(4) => Shape::Node,
                shape => shape,
            };
            made.push((self.new_object(shape), shape));
            for _ in 0..self.rng.usize(..4) {
                let within = self.choose(&made);
                if count < 4 && self.one_in(5) { self.pure() } else { self.store(Some(within)) }
            }
        }
    }

    /// The greatest power of two that is no more than the number of items.
    pub(super) fn reach(&self, shape: Shape, field: FieldId) -> u64 {
        let (descr, bytes) = (self.world.descrs[field], shape.length() * shape.layout().item_size);
        1 << ((bytes - descr.storage.size()) / descr.stride as usize + 1).ilog2()
    }

    /// `bound` is a power of two. Low indices are favoured, so that accesses meet.
    pub(super) fn index_below(&mut self, bound: u64) -> Ref {
        let (last, index) = (self.choose(&[1, bound as i64 - 1]), self.pick(Kind::Int));
        match self.trace.constant(index) {
            Some(bits) => self.int(bits as i64 & last),
            None => {
                let mask = self.int(last);
                self.define(Inst::new(Op::IntAnd, &[index, mask]), Kind::Int)
            }
        }
    }

    pub(super) fn load_record(&mut self) {
        let shape = self.choose(&[Shape::Node, Shape::Array]);
        let object = self.pick(Kind::Object(shape));
        self.define(Inst::new(Op::Load, &[object]).with_field(self.world.record), Kind::Record);
    }

    pub(super) fn keep_alive(&mut self) {
        let value = self.pick(Kind::Any);
        self.private(Op::KeepAlive, &[value]);
    }

    pub(super) fn copy_items(&mut self) {
        let (shape, field) = self.choose(&self.world.runs);
        let source = self.pick(Kind::Object(shape));
        let target = if self.one_in(3) { source } else { self.pick(Kind::Object(shape)) };
        let [from, to, count] = [(); 3].map(|()| self.index_below(self.reach(shape, field) / 2));
        self.trace.push_with_list(Inst::new(Op::CopyItems, &[]).with_field(field), [source, from, target, to, count]);
    }

    pub(super) fn raw_access(&mut self) {
        let field = self.choose(&self.world.raw_places);
        let (address, index) = (self.pick(Kind::Address), self.index_below(raw_memory::LENGTH));
        let kind = Kind::of(self.world.descrs[field].storage.ty());
        if self.rng.bool() {
            self.define(Inst::new(Op::RawLoad, &[address, index]).with_field(field), kind);
        } else {
            let content = self.pick(kind);
            self.trace.push(Inst::new(Op::RawStore, &[address, index, content]).with_field(field));
        }
    }
}
