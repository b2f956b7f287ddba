//! Allocation, loads, stores and records, each with the checks that an interpreter would make first.

use super::Generator;
use crate::optimize::tests::choose;
use crate::optimize::tests::world::{Place, Shape, Sort, record_of, value, world};
use sidewinder_backend::{FieldId, Inst, Op, Ref, Storage, Type};
use sidewinder_gc::Record;
use sidewinder_gc::raw::Header;

/// No array grows past this.
const MAX_LENGTH: i64 = 12;

impl Generator<'_> {
    fn shape(&mut self) -> Shape {
        let shapes = [Shape::Node, Shape::Node, Shape::Array].into_iter().chain(Shape::ALL).collect::<Vec<_>>();
        if self.rng.bool() { shapes[self.favourites as usize % shapes.len()] } else { choose(self.rng, &shapes) }
    }

    fn place(&mut self, shape: Shape, suits: impl Fn(&Place) -> bool) -> Option<Place> {
        let places: Vec<_> = world().places_of(shape).copied().filter(suits).collect();
        let favourite = (self.favourites >> choose(self.rng, &[8, 16])) as usize % places.len().max(1);
        let index = choose(&mut self.rng.fork(), &[favourite, favourite, self.rng.usize(..4), self.rng.usize(..16)]);
        places.get(index % places.len().max(1)).copied()
    }

    fn load(&mut self, object: Ref, index: Option<Ref>, field: FieldId, sort: Sort) -> Ref {
        let inst = index.map_or(Inst::new(Op::Load, &[object]), |index| Inst::new(Op::LoadItem, &[object, index]));
        self.emit(inst.with_field(field).typed(world().descrs[field].storage.ty()), sort)
    }

    fn store(&mut self, object: Ref, index: Option<Ref>, field: FieldId, content: Ref) {
        let item = |index| Inst::new(Op::StoreItem, &[object, index, content]);
        self.emit(index.map_or(Inst::new(Op::Store, &[object, content]), item).with_field(field), Sort::Private);
    }

    fn guard_header(&mut self, object: Ref, field: FieldId) {
        let ty = world().descrs[field].storage.ty();
        let loaded = self.load(object, None, field, if ty == Type::Value { Sort::Private } else { Sort::Int });
        let expected = self.constant(ty, self.now(loaded));
        self.test(if ty == Type::Value { Op::ValueEq } else { Op::IntEq }, &[loaded, expected]);
    }

    /// Makes sure of the shape that `object` has now, in one of the ways that there are to.
    fn check_shape(&mut self, object: Ref) {
        let (header, bits) = (world().header, self.now(object));
        let record = record_of(bits).unwrap();
        match (self.path.sorts[object.index()], self.rng.u8(..12)) {
            (Sort::Object(_), 2..) => {}
            (Sort::OptionalNode, 1..) => {
                let null = self.constant(Type::Value, 0);
                self.test(Op::ValueEq, &[object, null]);
            }
            (_, 0) => {
                let arguments = [object, self.int(0)];
                let call = self.emit_with_list(Inst::new(Op::Call, &[]).with_call(world().calls.record_of), &arguments);
                let operands = [self.results(call, Sort::Int)[0], self.int(record.bits().into())];
                self.test(Op::IntEq, &operands);
                let arguments = [object, self.record(record)];
                self.emit_with_list(Inst::new(Op::Call, &[]).with_call(world().calls.promise), &arguments);
            }
            (_, 1) if self.scene.objects.contains(&bits) => {
                let constant = self.constant(Type::Value, bits);
                self.test(Op::ValueEq, &[object, constant]);
            }
            (_, way) => {
                _ = self.one_in(4) && self.test(Op::IsInt, &[object]);
                self.test(Op::IsObject, &[object]);
                match way % 3 {
                    0 if record.is_default() => self.guard_header(object, header.first_record),
                    1 => self.guard_header(object, header.record),
                    _ => self.guard_header(object, header.layout),
                }
            }
        }
    }

    pub(super) fn object(&mut self, shape: Shape) -> Ref {
        match self.find_value(|bits| Shape::of(bits) == Some(shape)).filter(|_| !self.one_in(8)) {
            Some(object) => {
                self.check_shape(object);
                object
            }
            None => {
                let bits = self.scene.object(self.rng, shape);
                self.constant(Type::Value, bits)
            }
        }
    }

    /// `Some(None)` for a field, and `None` if the index has turned out to be out of bounds.
    fn index(&mut self, object: Ref, place: Place) -> Option<Option<Ref>> {
        let Some(count) = place.descr.count else { return Some(None) };
        let count = self.load(object, None, count, Sort::Int);
        let (limit, small) = (self.now(count), self.rng.i64(0..3));
        let index = match self.rng.u8(..6) {
            0 | 1 => self.earlier(|sort, bits| sort == Sort::Int && bits < limit).unwrap_or_else(|| self.some_int()),
            2 => {
                let op = choose(self.rng, &[Op::IntAdd, Op::IntSub, Op::IntAnd]);
                let operands =
                    [self.earlier(|sort, bits| sort == Sort::Int && bits <= limit).unwrap(), self.int(small)];
                self.pure(op, &operands)
            }
            3 => {
                let operands = [self.some_int(), count];
                self.pure(Op::UintRem, &operands)
            }
            _ => self.int(small),
        };
        self.test(Op::UintLt, &[index, count]).then_some(Some(index))
    }

    /// Something that `place` can hold as it is, in the place of `old`.
    fn content(&mut self, place: Place, old: Option<u64>) -> Ref {
        match (place.sort, place.descr.storage) {
            (Sort::Flag, _) => self.flag(),
            (Sort::Object(shape), _) => self.object(shape),
            (Sort::OptionalNode, _) if self.one_in(4) => self.constant(Type::Value, 0),
            (Sort::OptionalNode, _) => self.object(Shape::Node),
            (Sort::Any, _) if let Some(old) = old => self.value_like(old),
            (Sort::Any, _) => self.value(),
            (_, Storage::F64) => self.some_float(),
            (_, Storage::F32) => {
                let x = self.some_float();
                self.pure(Op::RoundToSingle, &[x])
            }
            (_, Storage::I64) => self.some_int(),
            (_, signed @ (Storage::I16 | Storage::I32)) => {
                let n = self.some_int();
                self.pure(if signed == Storage::I16 { Op::SignExtend16 } else { Op::SignExtend32 }, &[n])
            }
            (_, unsigned) => {
                let operands = [self.some_int(), self.int(unsigned.widen(u64::MAX) as i64)];
                self.pure(Op::IntAnd, &operands)
            }
        }
    }

    pub(super) fn read_from(&mut self, object: Ref, shape: Shape) {
        let place = self.place(shape, |_| true).unwrap();
        if let Some(index) = self.index(object, place) {
            let loaded = self.load(object, index, place.id, place.sort);
            if self.rng.bool() {
                self.observe(loaded);
            }
        }
    }

    pub(super) fn read_object(&mut self) {
        let shape = self.shape();
        let object = self.object(shape);
        self.read_from(object, shape);
    }

    pub(super) fn write_object(&mut self) {
        let shape = self.shape();
        let Some(place) = self.place(shape, |place| place.descr.mutable) else { return };
        let object = self.object(shape);
        let Some(index) = self.index(object, place) else { return };
        for _ in 0..if self.one_in(4) { 2 } else { 1 } {
            let old = world().load(self.now(object), index.map_or(0, |index| self.now(index)), place.id);
            let is_number = place.sort == Sort::Any && (value(old).int().is_some() || value(old).is_float());
            let content = if is_number && self.rng.bool() {
                let boxed = self.load(object, index, place.id, place.sort);
                self.step_number(boxed)
            } else {
                self.content(place, Some(old))
            };
            self.store(object, index, place.id, content);
        }
    }

    fn record(&mut self, record: Record) -> Ref {
        self.constant(Type::Value, record.word().bits())
    }

    fn new_object(&mut self, shape: Shape, record: Record, length: Ref) -> Ref {
        let record = self.record(record);
        self.emit(Inst::new(Op::New, &[record, length]), Sort::Object(shape))
    }

    /// No guard comes between an allocation and the stores that initialize it.
    pub(super) fn allocate(&mut self, shape: Shape, record: Option<Record>) -> Ref {
        let record = record.unwrap_or_else(|| choose(self.rng, &world().records_of(shape)));
        let has_items = record.layout().item_size != 0;
        let count = if has_items { choose(self.rng, &[0, 1, 2, 3, 3, 4, 7]) } else { 0 };
        let mut contents = Vec::new();
        for &place in world().places_of(shape) {
            let indices = place.descr.count.map_or(1, |_| count + i64::from(record.slot_count()));
            for index in 0..indices {
                if matches!(place.sort, Sort::Object(_)) || self.one_in(if shape == Shape::Node { 5 } else { 2 }) {
                    let index = place.descr.count.map(|_| self.int(index));
                    contents.push((index, place.id, self.content(place, None)));
                }
            }
        }
        let mut length = self.int(count);
        if has_items && self.one_in(5) {
            let operands = [self.some_int(), self.int(3)];
            let extra = self.pure(Op::IntAnd, &operands);
            length = self.pure(Op::IntAdd, &[length, extra]);
        }
        let object = self.new_object(shape, record, length);
        contents.into_iter().for_each(|(index, field, content)| self.store(object, index, field, content));
        object
    }

    pub(super) fn allocate_any(&mut self) {
        let shape = self.shape();
        self.allocate(shape, None);
    }

    /// As `point = Point(point.x + 1)` does.
    pub(super) fn replace_in_slot(&mut self) {
        let Some((slot, old)) = self.find_slot(|bits| Shape::of(bits).is_some()) else { return };
        let shape = Shape::of(self.now(old)).unwrap();
        if !self.one_in(4) {
            self.check_shape(old);
            (0..self.rng.u8(..3)).for_each(|_| self.read_from(old, shape));
        }
        let new = self.allocate(shape, record_of(self.now(old)));
        self.set_slot(slot, new);
    }

    /// Whether the array has `count` items from `start`.
    fn has_run(&mut self, array: Ref, start: Ref, count: Ref) -> bool {
        let length = self.load(array, None, world().header.length, Sort::Int);
        !self.test(Op::UintLt, &[length, start]) && {
            let rest = self.pure(Op::IntSub, &[length, start]);
            !self.test(Op::UintLt, &[rest, count])
        }
    }

    pub(super) fn copy_items(&mut self) {
        let (shape, field) = choose(self.rng, &world().runs);
        let [from, to, count] = [2, 2, 3].map(|limit| {
            let small = self.rng.i64(0..limit);
            self.earlier(|sort, bits| sort == Sort::Int && bits < 3)
                .filter(|_| self.one_in(3))
                .unwrap_or_else(|| self.int(small))
        });
        let source = self.object(shape);
        if !self.has_run(source, from, count) {
            return;
        }
        let list = if shape == Shape::Tuple {
            [source, from, self.new_object(shape, world().records_of(shape)[0], count), self.int(0), count]
        } else {
            let target = self.object(shape);
            if !self.has_run(target, to, count) {
                return;
            }
            [source, from, target, to, count]
        };
        self.emit_with_list(Inst::new(Op::CopyItems, &[]).with_field(field), &list);
    }

    /// Appends to a node's array.
    pub(super) fn grow_array(&mut self) {
        let holder = *world().places.iter().find(|place| place.sort == Sort::Object(Shape::Array)).unwrap();
        let (items, node) = (world().places_of(Shape::Array).next().unwrap().id, self.object(Shape::Node));
        let (item, old) = (self.value(), self.load(node, None, holder.id, holder.sort));
        let [length, limit, zero, one] =
            [self.load(old, None, world().header.length, Sort::Int), self.int(MAX_LENGTH), self.int(0), self.int(1)];
        if self.test(Op::IntLt, &[length, limit]) {
            let longer = self.pure(Op::IntAdd, &[length, one]);
            let new = self.new_object(Shape::Array, world().records_of(Shape::Array)[0], longer);
            self.emit_with_list(Inst::new(Op::CopyItems, &[]).with_field(items), &[old, zero, new, zero, length]);
            self.store(new, Some(length), items, item);
            self.store(node, None, holder.id, new);
        }
    }

    pub(super) fn use_record(&mut self) {
        let (shape, field) = (choose(self.rng, &[Shape::Node, Shape::Instance]), world().header.record);
        let object = self.object(shape);
        let other = self.rng.choice(world().alternatives(record_of(self.now(object)).unwrap()));
        match (other, self.rng.u8(..4)) {
            (Some(other), 0 | 1) => {
                let new = self.record(other);
                if self.rng.bool() {
                    self.guard_header(object, field);
                } else {
                    // It may have any of several records here.
                    self.guard_header(object, world().header.slot_count);
                    let operands = [
                        self.load(object, None, world().header.first_record, Sort::Private),
                        self.constant(Type::Value, Header::of_layout(shape.layout()).record.into()),
                    ];
                    self.test(Op::ValueEq, &operands);
                }
                self.store(object, None, field, new);
            }
            (_, 2) => self.guard_header(object, field),
            _ => {
                let base = choose(self.rng, &world().records_of(shape));
                let operands = [self.load(object, None, field, Sort::Private), self.record(base)];
                self.test(Op::RecordExtends, &operands);
            }
        }
    }
}
