//! Random traces. Invariant: each is valid, meets every precondition, ends, and shows no address and no NaN's payload.

use crate::calls::LEAF;
use crate::program::{Guard, STACK_SLOTS, old_object};
use crate::world::{Kind, LENGTH, Shape, World, random_float, random_int};
use fastrand::Rng;
use sidewinder_backend::{CallId, Constant, FieldId, Form, Inst, Op, Ref, Storage, Trace, Type};
use sidewinder_gc::Value;

pub struct Generator<'a> {
    pub world: &'a World,
    pub rng: &'a mut Rng,
    /// What each entry takes.
    pub entries: &'a [Vec<Kind>],
    /// The entry that this trace descends from. It reaches only later ones, so nothing recurses.
    pub level: usize,
    /// The number that the CPU will give it.
    pub code: usize,
    pub guards: &'a mut Vec<Guard>,
    pub trace: Trace,
    /// What can be used as an operand.
    pub pool: Vec<(Ref, Kind)>,
}

impl Generator<'_> {
    pub fn generate(mut self, inputs: &[Kind]) -> Trace {
        for &kind in inputs {
            self.define(Inst::new(Op::Input, &[]), kind);
        }
        if self.one_in(3) {
            (0..self.rng.usize(2..6)).for_each(|_| self.call_named("produce"));
        }
        self.steps();
        match self.rng.u8(..6) {
            0 | 1 => self.repeat(),
            2 => {
                // A label needs no jump.
                self.label(None);
                self.steps();
                self.end();
            }
            _ => self.end(),
        }
        self.trace
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn int(&mut self, n: i64) -> Ref {
        self.trace.push_constant(Constant { ty: Type::Int, bits: n as u64 })
    }

    fn value(&mut self, bits: u64) -> Ref {
        self.trace.push_constant(Constant { ty: Type::Value, bits })
    }

    fn constant(&mut self, kind: Kind) -> Ref {
        let bits = match kind {
            Kind::Int => random_int(self.rng) as u64,
            Kind::Flag => self.rng.u64(..2),
            Kind::Float => random_float(self.rng).to_bits(),
            Kind::IntValue => Value::from_small_i64(random_int(self.rng)).bits(),
            Kind::FloatValue if self.one_in(3) => old_object(kind),
            Kind::FloatValue => Value::from_f64(self.choose(&[0.0, -0.0, 1.5, f64::NAN, f64::INFINITY])).bits(),
            Kind::Object(_) => old_object(kind),
            Kind::Any if self.one_in(3) => Value::immediate(self.rng.u32(..3)).bits(),
            Kind::Any => {
                let kind = Kind::random_value_kind(self.rng);
                return self.constant(kind);
            }
        };
        self.trace.push_constant(Constant { ty: kind.ty(), bits })
    }

    fn pick(&mut self, kind: Kind) -> Ref {
        let fitting: Vec<_> = self.pool.iter().filter(|known| kind.accepts(known.1)).map(|known| known.0).collect();
        match self.rng.u8(..6) {
            _ if fitting.is_empty() => self.constant(kind),
            0 => self.constant(kind),
            1 | 2 => fitting[fitting.len() - 1],
            _ => self.choose(&fitting),
        }
    }

    fn define(&mut self, inst: Inst, kind: Kind) -> Ref {
        let result = self.trace.push(inst.typed(kind.ty()));
        self.pool.push((result, kind));
        result
    }

    /// Its result stays out of the pool, so that it has only the uses that the caller gives it.
    fn private(&mut self, op: Op, operands: &[Ref]) -> Ref {
        self.trace.push(Inst::new(op, operands))
    }

    fn with_immediate(&mut self, op: Op, n: i64) -> Inst {
        Inst::new(op, &[self.int(n)])
    }

    fn test(&mut self, op: Op, operands: &[Ref]) -> Ref {
        if self.one_in(4) { self.define(Inst::new(op, operands), Kind::Flag) } else { self.private(op, operands) }
    }

    fn sample(&mut self) -> Vec<(Ref, Kind)> {
        let share = self.choose(&[1, 1, 2, 4, 16]);
        let mut sample: Vec<_> = self.pool.iter().copied().filter(|_| self.rng.u32(..share) == 0).collect();
        self.rng.shuffle(&mut sample);
        sample
    }

    /// It is `reversible` if nothing after it relies on what it tests.
    fn guard(&mut self, op: Op, operands: &[Ref], reversible: bool) {
        let mut list = self.sample();
        for _ in 0..self.rng.usize(..3) {
            let kind = self.choose(&[Kind::Int, Kind::Float, Kind::Any]);
            list.insert(self.rng.usize(..=list.len()), (self.pick(kind), kind));
        }
        let at = self.trace.push_with_list(Inst::new(op, operands), list.iter().map(|known| known.0)).index();
        let kinds = list.iter().map(|known| known.1).collect();
        self.guards.push(Guard { code: self.code, at, level: self.level, kinds, reversible });
    }

    fn require(&mut self, test: Op, operands: &[Ref]) {
        let flag = self.test(test, operands);
        self.guard(Op::GuardTrue, &[flag], false);
    }

    fn branch_on(&mut self, flag: Ref) {
        let op = self.choose(&[Op::GuardTrue, Op::GuardFalse]);
        self.guard(op, &[flag], true);
    }

    fn steps(&mut self) {
        let most = self.choose(&[4, 20, 50]);
        for _ in 0..self.rng.usize(..most) {
            match self.rng.u8(..41) {
                0..18 => self.pure(),
                18..22 => self.load(),
                22..27 => self.store(None),
                27..29 => self.allocate(),
                29 => self.stack(),
                30 => self.thread_state(),
                31..33 => self.call(),
                33 => self.call_trace(),
                34 => self.checked_arithmetic(),
                35 => self.compare_field(),
                36 => self.checked_unboxing(),
                37 => self.store_young(),
                38 if self.one_in(2) => self.guard(Op::GuardNotInvalidated, &[], false),
                _ => {
                    let flag = self.pick(Kind::Flag);
                    self.branch_on(flag);
                }
            }
        }
    }

    fn pure(&mut self) {
        let op = std::iter::repeat_with(|| self.choose(Op::ALL)).find(|op| op.is_pure()).unwrap();
        let kind = |form: Form| if form == Form::Flag { Kind::Flag } else { Kind::of(form.ty().unwrap()) };
        let (mut operands, mut result) = (Vec::new(), kind(op.result()));
        operands.extend(op.operands().iter().map(|&form| self.pick(kind(form))));
        match op {
            Op::TagInt if self.one_in(3) => self.require(Op::FitsTag, &operands),
            Op::TagInt => operands[0] = self.tag_sized(operands[0]),
            Op::UntagInt => operands[0] = self.pick(Kind::IntValue),
            Op::UnboxFloat => operands[0] = self.pick(Kind::FloatValue),
            Op::FloatToBits if !operands[0].is_constant() => self.require(Op::FloatEq, &[operands[0]; 2]),
            // Two NaNs compare by payload, so one side is no float, or is the other side.
            Op::ValueEq => {
                let (kind, side) = (self.choose(&[Kind::IntValue, Kind::Object(Shape::Node)]), self.rng.usize(..2));
                operands[side] = if self.one_in(3) { operands[1 - side] } else { self.pick(kind) };
            }
            _ => {}
        }
        match op {
            Op::TagInt => result = Kind::IntValue,
            Op::BoxFloat => result = Kind::FloatValue,
            _ if result == Kind::Flag && self.one_in(3) => {
                let flag = self.test(op, &operands);
                return self.branch_on(flag);
            }
            _ => {}
        }
        self.define(Inst::new(op, &operands), result);
    }

    fn tag_sized(&mut self, n: Ref) -> Ref {
        match self.trace.constant(n) {
            Some(bits) => self.int(bits as i64 >> 1),
            None => {
                let one = self.int(1);
                self.private(Op::IntShr, &[n, one])
            }
        }
    }

    fn checked_arithmetic(&mut self) {
        let pairs = [(Op::AddOverflows, Op::IntAdd), (Op::SubOverflows, Op::IntSub), (Op::MulOverflows, Op::IntMul)];
        let ((test, op), operands) = (self.choose(&pairs), [self.pick(Kind::Int), self.pick(Kind::Int)]);
        let flag = self.test(test, &operands);
        self.guard(Op::GuardFalse, &[flag], true);
        self.interlude();
        self.define(Inst::new(op, &operands), Kind::Int);
    }

    fn checked_unboxing(&mut self) {
        let is_float = !self.one_in(3);
        let (kind, test, op, result) = match is_float {
            true => (Kind::FloatValue, Op::IsFloat, Op::UnboxFloat, Kind::Float),
            false => (Kind::IntValue, Op::IsInt, Op::UntagInt, Kind::Int),
        };
        let kind = self.choose(&[kind, kind, Kind::Any]);
        let value = self.pick(kind);
        self.require(test, &[value]);
        self.interlude();
        self.define(Inst::new(op, &[value]), result);
    }

    /// Sometimes comes between the parts of a pattern that is fused.
    fn interlude(&mut self) {
        match self.rng.u8(..8) {
            0 => self.pure(),
            1 => self.allocate(),
            _ => {}
        }
    }

    fn compare_field(&mut self) {
        let (mut field, mut object) = (self.world.layout, self.pick(Kind::Object(Shape::Node)));
        let mut expected = self.int(Shape::Node.header_and_size().0.layout.into());
        if self.one_in(5) {
            object = self.pick(Kind::Object(Shape::Array));
        } else if !self.one_in(5) {
            let comparable = |&(shape, field): &(Shape, FieldId)| {
                shape == Shape::Node && self.world.descrs[field].storage != Storage::F64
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
        let flag = self.test(if ty == Type::Int { Op::IntEq } else { Op::ValueEq }, &[loaded, expected]);
        self.branch_on(flag);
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
            let last = self.choose(&[1, LENGTH * 8 / self.world.descrs[field].storage.size() - 1]) as i64;
            let index = self.pick(Kind::Int);
            operands.push(match self.trace.constant(index) {
                Some(bits) => self.int(bits as i64 & last),
                None => {
                    let mask = self.int(last);
                    self.define(Inst::new(Op::IntAnd, &[index, mask]), Kind::Int)
                }
            });
        }
        (field, operands)
    }

    fn load(&mut self) {
        let (field, operands) = self.place(None);
        let inst = Inst::new(if operands.len() == 1 { Op::Load } else { Op::LoadItem }, &operands);
        self.define(inst.with_field(field), Kind::of(self.world.descrs[field].storage.ty()));
    }

    fn store(&mut self, within: Option<(Ref, Shape)>) {
        let (field, mut operands) = self.place(within);
        operands.push(self.pick(Kind::of(self.world.descrs[field].storage.ty())));
        let op = if operands.len() == 2 { Op::Store } else { Op::StoreItem };
        self.trace.push(Inst::new(op, &operands).with_field(field));
    }

    fn new_object(&mut self, shape: Shape) -> Ref {
        let (header, size) = shape.header_and_size();
        let operands = [self.int(header.bits() as i64), self.int(size as i64)];
        let object = self.define(Inst::new(Op::New, &operands), Kind::Object(shape));
        if shape != Shape::Node {
            let length = self.int(LENGTH as i64);
            self.trace.push(Inst::new(Op::Store, &[object, length]).with_field(self.world.length));
        }
        object
    }

    /// Into an object that may or may not have left the nursery since it was made. It is looked at after a collection.
    fn store_young(&mut self) {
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
        let young = if self.rng.bool() {
            self.new_object(Shape::Node)
        } else {
            let huge = self.trace.push_constant(Constant { ty: Type::Float, bits: 1e200_f64.to_bits() });
            self.define(Inst::new(Op::BoxFloat, &[huge]), Kind::FloatValue)
        };
        self.trace.push(Inst::new(Op::Store, &[holder, young]).with_field(field));
        self.call_named("promote");
        self.call_with(self.function("link"), vec![holder, before]);
    }

    fn allocate(&mut self) {
        // The longest runs do not fit in one group.
        let (count, mut made) = (if self.one_in(30) { 24 } else { self.rng.usize(1..4) }, Vec::new());
        for _ in 0..count {
            let shape = if self.one_in(3) { Shape::Node } else { self.choose(&Shape::ALL) };
            made.push((self.new_object(shape), shape));
            for _ in 0..self.rng.usize(..4) {
                let within = self.choose(&made);
                if count < 4 && self.one_in(5) { self.pure() } else { self.store(Some(within)) }
            }
        }
    }

    fn stack(&mut self) {
        let slot = -self.rng.i64(1..=STACK_SLOTS as i64);
        match self.rng.u8(..4) {
            0 => {
                let inst = self.with_immediate(Op::StackLoad, slot);
                self.define(inst, Kind::Any);
            }
            1 => {
                let operands = [self.int(slot), self.pick(Kind::Any)];
                self.private(Op::StackStore, &operands);
            }
            2 => {
                let inst = self.with_immediate(Op::StackAddress, slot);
                let address = self.trace.push(inst);
                self.call_with(self.function("read_slot"), vec![address]);
            }
            _ => {
                let (grow, top) = (self.with_immediate(Op::StackGrow, 2), self.int(-1));
                self.trace.push(grow);
                let value = self.pick(Kind::Any);
                self.private(Op::StackStore, &[top, value]);
                self.interlude();
                self.define(Inst::new(Op::StackLoad, &[top]), Kind::Any);
                // All above the top must be null.
                let null = self.value(Value::NULL.bits());
                self.private(Op::StackStore, &[top, null]);
                self.private(Op::StackGrow, &[top]);
            }
        }
    }

    fn thread_state(&mut self) {
        match self.rng.u8(..3) {
            0 => _ = self.define(Inst::new(Op::CallsLeft, &[]), Kind::Int),
            1 => {
                let change = self.rng.i64(-300..300);
                let inst = self.with_immediate(Op::AddCallsLeft, change);
                self.trace.push(inst);
            }
            _ => {
                // Elsewhere the flag depends on when each CPU last collected.
                let (name, arguments) = if self.rng.bool() { ("want_poll", 0) } else { ("promote", 3) };
                let zero = [Kind::IntValue, Kind::Float, Kind::IntValue].map(|kind| self.constant(kind));
                self.call_with(self.function(name), zero[..arguments].to_vec());
                let flag =
                    if self.rng.bool() { self.test(Op::PollWanted, &[]) } else { self.test(Op::StacksHaveRoom, &[]) };
                self.branch_on(flag);
            }
        }
    }

    fn function(&self, name: &str) -> CallId {
        self.world.calls.iter().copied().find(|&call| self.world.descrs[call].name == name).unwrap()
    }

    fn call(&mut self) {
        match self.choose(&["pure", "observe", "produce", "link", "promote", "collect", "reenter", "invalidate"]) {
            "reenter" if self.level >= LEAF.0 as usize => {}
            "invalidate" if self.one_in(2) => {
                let code = self.int(self.code as i64);
                self.call_with(self.function("invalidate"), vec![code]);
            }
            "invalidate" => {}
            name => self.call_named(name),
        }
    }

    fn call_named(&mut self, name: &str) {
        let call = self.function(name);
        let arguments = self.world.descrs[call].arguments.iter().map(|&ty| self.pick(Kind::of(ty))).collect();
        self.call_with(call, arguments);
    }

    fn call_with(&mut self, call: CallId, arguments: Vec<Ref>) {
        let made = self.trace.push_with_list(Inst::new(Op::Call, &[]).with_call(call), arguments);
        self.results(made, self.world.descrs[call].results.iter().map(|&ty| Kind::of(ty)));
    }

    fn results(&mut self, call: Ref, kinds: impl IntoIterator<Item = Kind>) {
        let mut taken: Vec<_> = (0..).zip(kinds).filter(|_| !self.one_in(5)).collect();
        self.rng.shuffle(&mut taken);
        for (number, kind) in taken {
            let number = self.int(number);
            self.define(Inst::new(Op::Result, &[call, number]), kind);
        }
    }

    fn transfer(&mut self, op: Op) -> Ref {
        let entry = self.rng.usize(self.level + 1..self.entries.len());
        let arguments: Vec<_> = self.entries[entry].iter().map(|&kind| self.pick(kind)).collect();
        let inst = self.with_immediate(op, entry as i64);
        self.trace.push_with_list(inst, arguments)
    }

    fn call_trace(&mut self) {
        let call = self.transfer(Op::CallTrace);
        self.results(call, [Kind::Flag, Kind::Any]);
    }

    fn label(&mut self, counter: Option<Ref>) -> Vec<(Ref, Kind)> {
        self.pool = self.sample();
        self.trace.push_with_list(Inst::new(Op::Label, &[]), self.pool.iter().map(|known| known.0).chain(counter));
        self.pool.clone()
    }

    fn repeat(&mut self) {
        let start = [self.rng.i64(1..5), 0].map(|n| self.int(n));
        let counter = self.private(Op::IntAdd, &start);
        let carried = self.label(Some(counter));
        self.steps();
        let [zero, one] = [0, 1].map(|n| self.int(n));
        self.require(Op::IntLt, &[zero, counter]);
        let counter = self.private(Op::IntSub, &[counter, one]);

        let mut next: Vec<_> = carried.iter().map(|known| known.0).collect();
        for position in 0..next.len() {
            let other = self.rng.usize(..next.len());
            match self.rng.u8(..3) {
                0 => next[position] = self.pick(carried[position].1),
                1 if carried[position].1 == carried[other].1 => next.swap(position, other),
                _ => {}
            }
        }
        self.trace.push_with_list(Inst::new(Op::Jump, &[]), next.into_iter().chain([counter]));
    }

    fn end(&mut self) {
        match self.rng.u8(..4) {
            0 => {}
            1 => self.call_named("observe"),
            _ => {
                let never = self.int(0);
                self.guard(Op::GuardTrue, &[never], true);
            }
        }
        if self.one_in(3) {
            self.transfer(Op::JumpToTrace);
        } else {
            let operands = [self.pick(Kind::Flag), self.pick(Kind::Any)];
            self.private(Op::Finish, &operands);
        }
    }
}
