//! Random paths. Each instruction runs as it is made, as under a tracer, so the guards pass on that run.
//!
//! Invariant: a path is safe on every scene, by its guards and by what Rust's types would promise.

mod numbers;
mod objects;

use super::callees::RAW;
use super::choose;
use super::direct::{Interpreter, Path};
use super::scene::{FRAME_LENGTH, Scene};
use super::world::{Shape, Sort, record_of, value, world};
use fastrand::Rng;
use sidewinder_backend::{Constant, Effects, Inst, Op, Ref, Type};

/// The first path's guard that ends the loop when the fuel runs out.
pub const FUEL_GUARD: usize = 4;

pub struct Generator<'a> {
    rng: &'a mut Rng,
    scene: &'a Scene,
    /// The slots that are dead at the top of the loop.
    temporaries: [bool; FRAME_LENGTH],
    path: Path,
    interpreter: Interpreter,
    /// The places that this path prefers, so that its accesses meet.
    favourites: u32,
}

impl<'a> Generator<'a> {
    pub fn new(
        rng: &'a mut Rng,
        scene: &'a Scene,
        temporaries: [bool; FRAME_LENGTH],
        interpreter: Interpreter,
    ) -> Self {
        // The same for all the paths of a program.
        let favourites = Rng::with_seed(
            scene.objects.iter().fold(0, |sum, &object| sum * 7 + record_of(object).unwrap().bits() as u64),
        )
        .u32(..);
        Generator { rng, scene, temporaries, path: Path::default(), interpreter, favourites }
    }

    /// Returns the path, and the frame at its end.
    pub fn root(mut self) -> (Path, [Option<u64>; FRAME_LENGTH]) {
        let (address, zero, one) = (self.raw_memory(), self.int(0), self.int(1));
        let fuel = self
            .emit(Inst::new(Op::RawLoad, &[address, zero]).with_field(world().fuel).typed(Type::Int), Sort::Private);
        let less = self.emit(Inst::new(Op::IntSub, &[fuel, one]), Sort::Private);
        self.emit(Inst::new(Op::RawStore, &[address, zero, less]).with_field(world().fuel), Sort::Private);
        let has_fuel = self.emit(Inst::new(Op::IntLt, &[zero, less]), Sort::Private);
        assert_eq!(self.emit_with_list(Inst::new(Op::GuardTrue, &[has_fuel]), &[]).index(), FUEL_GUARD);
        // A few are long enough to fill the optimizer's caches.
        let most_actions = if self.one_in(100) { 150 } else { 14 };
        self.finish(most_actions)
    }

    pub fn bridge(mut self, number: usize, inputs: &[(Type, Sort)]) -> (Path, [Option<u64>; FRAME_LENGTH]) {
        inputs.iter().for_each(|&(ty, sort)| _ = self.emit(Inst::new(Op::Input, &[]).typed(ty), sort));
        let number = self.int(number as i64);
        self.emit_with_list(Inst::new(Op::Call, &[]).with_call(world().calls.enter_bridge), &[number]);
        self.finish(6)
    }

    fn finish(mut self, most_actions: usize) -> (Path, [Option<u64>; FRAME_LENGTH]) {
        let actions: [fn(&mut Self); 23] = [
            Self::read_again,
            Self::disturb,
            Self::disturb,
            Self::arithmetic,
            Self::arithmetic,
            Self::count_in_slot,
            Self::count_in_slot,
            Self::branch,
            Self::test_value,
            Self::write_slot,
            Self::write_slot,
            Self::read_object,
            Self::read_object,
            Self::write_object,
            Self::write_object,
            Self::replace_in_slot,
            Self::allocate_any,
            Self::copy_items,
            Self::grow_array,
            Self::use_record,
            Self::call,
            Self::use_raw_memory,
            Self::oddment,
        ];
        // Leaving some kinds out makes room for the rest to meet.
        let chosen: Vec<_> = (0..self.rng.usize(2..12)).map(|_| choose(self.rng, &actions)).collect();
        for _ in 0..self.rng.usize(1..=most_actions) {
            choose(self.rng, &chosen)(&mut self);
        }
        if self.one_in(12) {
            let operands = [self.flag(), self.value()];
            self.emit(Inst::new(Op::Finish, &operands), Sort::Private);
        } else {
            for slot in 0..FRAME_LENGTH {
                if self.temporaries[slot] {
                    self.set_slot(slot, Ref::NONE);
                } else if self.interpreter.slots[slot].is_none() {
                    let content = self.value();
                    self.set_slot(slot, content);
                }
            }
            self.emit_with_list(Inst::new(Op::Jump, &[]), &[]);
        }
        (self.path, self.interpreter.slots)
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn emit(&mut self, inst: Inst, sort: Sort) -> Ref {
        self.path.sorts.push(sort);
        let name = self.path.trace.push(inst);
        self.interpreter.step(&self.path.trace);
        name
    }

    fn emit_with_list(&mut self, inst: Inst, list: &[Ref]) -> Ref {
        self.path.sorts.push(Sort::Private);
        let name = self.path.trace.push_with_list(inst, list.iter().copied());
        self.interpreter.step(&self.path.trace);
        name
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Ref {
        self.path.trace.push_constant(Constant { ty, bits })
    }

    fn int(&mut self, n: i64) -> Ref {
        self.constant(Type::Int, n as u64)
    }

    fn raw_memory(&mut self) -> Ref {
        self.int(RAW.with(|raw| raw.as_ptr() as i64))
    }

    /// What it is on this run.
    fn now(&self, value: Ref) -> u64 {
        self.interpreter.get(&self.path.trace, value)
    }

    /// An earlier result, and most often a recent one.
    fn earlier(&mut self, suits: impl Fn(Sort, u64) -> bool) -> Option<Ref> {
        let all = (0..self.path.sorts.len()).map(Ref::instruction);
        let suitable: Vec<_> = all.filter(|&name| suits(self.path.sorts[name.index()], self.now(name))).collect();
        let first = if self.rng.bool() { suitable.len().saturating_sub(3) } else { 0 };
        self.rng.choice(&suitable[first..]).copied()
    }

    fn emit_guard(&mut self, inst: Inst) {
        let mut live: Vec<_> =
            (0..self.rng.u8(..4)).filter_map(|_| self.earlier(|sort, _| sort != Sort::Private)).collect();
        if self.one_in(16) {
            live = (0..self.path.sorts.len())
                .filter(|&index| self.path.sorts[index] != Sort::Private)
                .map(Ref::instruction)
                .collect();
        }
        let guard = self.emit_with_list(inst, &live);
        if self.one_in(5) {
            self.path.plain_guards.push(guard.index());
        }
    }

    /// Guards that `flag` is as it is now, which it returns.
    fn guard(&mut self, flag: Ref) -> bool {
        let holds = self.now(flag) != 0;
        self.emit_guard(Inst::new(if holds { Op::GuardTrue } else { Op::GuardFalse }, &[flag]));
        holds
    }

    fn test(&mut self, op: Op, operands: &[Ref]) -> bool {
        let flag = self.pure(op, operands);
        self.guard(flag)
    }

    fn slot(&mut self, slot: usize) -> Option<Ref> {
        let number = self.int(slot as i64);
        self.interpreter.slots[slot].map(|_| self.emit(Inst::new(Op::StackLoad, &[number]), Sort::Any))
    }

    /// Reads a slot whose content suits.
    fn find_slot(&mut self, suits: impl Fn(u64) -> bool) -> Option<(usize, Ref)> {
        let suitable: Vec<_> =
            (0..FRAME_LENGTH).filter(|&slot| self.interpreter.slots[slot].is_some_and(&suits)).collect();
        let slot = self.rng.choice(suitable)?;
        Some((slot, self.slot(slot)?))
    }

    fn set_slot(&mut self, slot: usize, content: Ref) {
        let number = self.int(slot as i64);
        self.emit(Inst::new(Op::StackStore, &[number, content]), Sort::Private);
    }

    /// From a register or a slot.
    fn find_value(&mut self, suits: impl Fn(u64) -> bool) -> Option<Ref> {
        let is_value = |sort| matches!(sort, Sort::Any | Sort::Object(_) | Sort::OptionalNode);
        let earlier = self.earlier(|sort, bits| is_value(sort) && suits(bits));
        earlier.filter(|_| !self.one_in(3)).or_else(|| Some(self.find_slot(&suits)?.1)).or(earlier)
    }

    fn value(&mut self) -> Ref {
        let found = match self.rng.u8(..10) {
            0 => None,
            1 | 2 => Some(self.boxed_int()),
            3 => Some(self.boxed_float()),
            _ => self.find_value(|_| true),
        };
        found.unwrap_or_else(|| {
            let bits = self.scene.content(self.rng, Sort::Any);
            self.constant(Type::Value, bits)
        })
    }

    /// Mostly one that passes the same tests of form and layout, so that a loop goes round.
    fn value_like(&mut self, bits: u64) -> Ref {
        match Shape::of(bits) {
            _ if self.one_in(5) => self.value(),
            Some(shape) if self.one_in(3) => self.allocate(shape, record_of(bits)),
            Some(shape) => self.object(shape),
            None if value(bits).int().is_some() => self.boxed_int(),
            None if value(bits).is_float() => self.boxed_float(),
            None => self.value(),
        }
    }

    fn write_slot(&mut self) {
        let slot = self.rng.usize(..FRAME_LENGTH);
        let old = self.interpreter.slots[slot];
        let content = match old {
            Some(_) if self.one_in(8) => Ref::NONE,
            Some(bits) => self.value_like(bits),
            None => self.value(),
        };
        self.set_slot(slot, content);
    }

    fn test_value(&mut self) {
        let subject = self.value();
        for _ in 0..self.rng.u8(1..4) {
            let op = choose(self.rng, &[Op::IsInt, Op::IsFloat, Op::IsObject, Op::ValueEq]);
            if op != Op::ValueEq {
                let flag = self.pure(op, &[subject]);
                _ = !self.one_in(4) && self.guard(flag);
                continue;
            }
            // Floats have no identity.
            let (other, is_promotion) = (self.value(), self.rng.bool() && !value(self.now(subject)).is_float());
            let is_old = self.scene.objects.contains(&self.now(subject)) || record_of(self.now(subject)).is_none();
            if is_promotion && is_old {
                let constant = self.constant(Type::Value, self.now(subject));
                self.test(op, &[subject, constant]);
            } else if !self.test(Op::IsFloat, &[other]) {
                let flag = self.pure(op, &[subject, other]);
                _ = self.rng.bool() && self.guard(flag);
            }
        }
    }

    fn call(&mut self) {
        let calls = &world().calls;
        let id = choose(
            self.rng,
            &[
                calls.pure,
                calls.pure,
                calls.reads,
                calls.reads,
                calls.writes,
                calls.writes,
                calls.as_node,
                calls.writes_only,
                calls.writes_everything,
                calls.anything,
                calls.lends,
            ],
        );
        let descr = &world().descrs[id];
        let subject = self.find_value(|bits| Shape::of(bits).is_some()).unwrap_or_else(|| self.value());
        let arguments = [subject, if self.one_in(3) { self.some_int() } else { self.int(0) }];
        let call = if id == calls.writes_only {
            let flag = self.flag();
            self.emit_with_list(Inst::new(Op::CallIf, &[flag]).with_call(id), &arguments);
            return;
        } else if id == calls.anything && self.rng.bool() {
            let entry = self.int(0);
            self.emit_with_list(Inst::new(Op::CallTrace, &[entry]), &arguments[..1])
        } else if id != calls.lends && self.one_in(8) {
            let address = self.int(descr.address as i64);
            self.emit_with_list(Inst::new(Op::CallIndirect, &[address]).with_call(id), &arguments)
        } else {
            self.emit_with_list(Inst::new(Op::Call, &[]).with_call(id), &arguments)
        };
        let [number, object] = self.results(call, if id == calls.as_node { Sort::Flag } else { Sort::Int });
        if descr.effects == Effects::Anything {
            self.emit_guard(Inst::new(Op::GuardNotForced, &[]));
            if self.rng.bool() {
                self.emit_guard(Inst::new(Op::GuardNotInvalidated, &[]));
            }
        } else if id == calls.as_node && self.guard(number) {
            self.read_from(object, Shape::Node);
        }
    }

    fn results(&mut self, call: Ref, first: Sort) -> [Ref; 2] {
        [(0, Type::Int, first), (1, Type::Value, Sort::Any)].map(|(index, ty, sort)| {
            let index = self.int(index);
            self.emit(Inst::new(Op::Result, &[call, index]).typed(ty), sort)
        })
    }

    fn use_raw_memory(&mut self) {
        let (field, address) = (choose(self.rng, &world().raw_places), self.raw_memory());
        let operands = [self.some_int(), self.int(7)];
        let index = self.pure(Op::IntAnd, &operands);
        if self.rng.bool() {
            self.emit(Inst::new(Op::RawLoad, &[address, index]).with_field(field).typed(Type::Int), Sort::Int);
        } else {
            let content = self.some_int();
            self.emit(Inst::new(Op::RawStore, &[address, index, content]).with_field(field), Sort::Private);
        }
    }

    fn load_raw(&mut self) -> Ref {
        let operands = [self.raw_memory(), self.int(0)];
        self.emit(Inst::new(Op::RawLoad, &operands).with_field(world().raw_places[2]).typed(Type::Int), Sort::Int)
    }

    /// Makes the end of every run depend on `result`, since what nothing uses is not judged.
    fn observe(&mut self, result: Ref) {
        let n = match self.path.trace.ty(result) {
            Type::Int => result,
            Type::Float => self.pure(Op::FloatToBits, &[result]),
            _ if value(self.now(result)).int().is_some() => self.unbox(result),
            _ => {
                let slot = self.rng.usize(..FRAME_LENGTH);
                return self.set_slot(slot, result);
            }
        };
        let (place, field) = ([self.raw_memory(), self.int(8)], world().raw_places[2]);
        let old = self.emit(Inst::new(Op::RawLoad, &place).with_field(field).typed(Type::Int), Sort::Private);
        let new = self.emit(Inst::new(Op::IntSub, &[n, old]), Sort::Private);
        self.emit(Inst::new(Op::RawStore, &[place[0], place[1], new]).with_field(field), Sort::Private);
    }

    /// Does an earlier load or invisible call again, which its guards still make safe.
    fn read_again(&mut self) {
        let (trace, calls) = (&self.path.trace, &world().calls);
        let is_read = |&index: &usize| match trace.insts[index] {
            inst if inst.op == Op::Call => [calls.pure, calls.reads, calls.record_of].contains(&inst.call()),
            inst => matches!(inst.op, Op::Load | Op::LoadItem) && world().descrs[inst.field()].mutable,
        };
        let Some(index) = self.rng.choice((0..trace.insts.len()).filter(is_read).collect::<Vec<_>>()) else { return };
        let (inst, arguments) = (trace.insts[index], trace.list(trace.insts[index]).to_vec());
        let result = if inst.op == Op::Call {
            let call = self.emit_with_list(inst, &arguments);
            self.results(call, Sort::Int)[0]
        } else {
            self.emit(inst, self.path.sorts[index])
        };
        self.observe(result);
    }

    /// Reads, does something that may change what was read, and reads again.
    fn disturb(&mut self) {
        self.read_object();
        choose(self.rng, &[Self::call, Self::call, Self::write_object, Self::copy_items, Self::use_record])(self);
        (0..2).for_each(|_| self.read_again());
    }

    fn oddment(&mut self) {
        match choose(
            self.rng,
            &[Op::KeepAlive, Op::GuardNotInvalidated, Op::CallsLeft, Op::StacksHaveRoom, Op::PollWanted],
        ) {
            op @ Op::KeepAlive => {
                let kept = self.value();
                self.emit(Inst::new(op, &[kept]), Sort::Private);
            }
            op @ Op::GuardNotInvalidated => self.emit_guard(Inst::new(op, &[])),
            op @ Op::CallsLeft => {
                let operands = [self.int(1), self.emit(Inst::new(op, &[]), Sort::Int)];
                self.test(Op::IntLt, &operands);
            }
            op => {
                let flag = self.emit(Inst::new(op, &[]), Sort::Private);
                self.guard(flag);
            }
        }
    }
}
