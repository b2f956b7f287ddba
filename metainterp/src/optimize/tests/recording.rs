//! Gives a path to the optimizer. Invariant: it makes the calls that the recorder would, in the same order.

use super::direct::{Path, Point};
use super::scene::FRAME_LENGTH;
use super::world::world;
use crate::optimize::{Header, Optimizer};
use crate::resume::{Departure, ExitState, LevelId, Recipe, State};
use sidewinder_backend::{CodeId, Effects, EntryId, Inst, Op, Ref};
use sidewinder_gc::{Record, Value};

/// The program's own, which its links jump to.
pub const ENTRY: EntryId = EntryId(1);
pub const ROOT: CodeId = CodeId(1);
const MAX_VIRTUAL_LENGTH: u64 = 6;

impl Point {
    /// The optimizer passes a level on without looking at it.
    fn level(self) -> LevelId {
        LevelId((self.path << 16 | self.index) as u32)
    }

    pub fn of(exit: &ExitState) -> Point {
        Point { path: exit.state.level.0 as usize >> 16, index: exit.state.level.0 as usize & 0xffff }
    }
}

/// How a path that ends with `jump` gets to the top.
pub enum Closing<'a> {
    Peel,
    /// With the frame that the path was generated with, at its end.
    Enter(&'a Header, [Option<u64>; FRAME_LENGTH]),
    Link,
}

pub struct Recording {
    pub optimizer: Optimizer,
    pub strengthened: usize,
    /// What has been written to each slot, or `Ref::NONE` if it has died.
    slots: [Option<Ref>; FRAME_LENGTH],
    inputs: Vec<Ref>,
    names: Vec<Ref>,
    results: Vec<Ref>,
}

fn offset(slot: usize) -> i64 {
    slot as i64 - FRAME_LENGTH as i64
}

impl Recording {
    pub fn new() -> Recording {
        let (optimizer, (strengthened, slots, inputs, names, results)) =
            (Optimizer::new(world().shared, world().header), Default::default());
        Recording { optimizer, strengthened, slots, inputs, names, results }
    }

    pub fn from_exit(exit: &ExitState) -> Recording {
        let mut recording = Recording::new();
        let optimizer = &mut recording.optimizer;
        let mut made: Vec<_> = exit.inputs.iter().map(|&heritage| optimizer.inherit(heritage)).collect();
        let name = |optimizer: &mut Optimizer, made: &[Ref], recipe| match recipe {
            Recipe::Constant(constant) => optimizer.constant(constant),
            Recipe::Live(index) => made[index as usize],
            Recipe::Computed(index) => made[exit.inputs.len() + index as usize],
            Recipe::Virtual(index) => made[exit.inputs.len() + exit.computations.len() + index as usize],
        };
        for &(op, operands) in &exit.computations {
            let operands = operands.map(|operand| name(optimizer, &made, operand));
            made.push(optimizer.pure(op, &operands));
        }
        made.extend(exit.virtuals.iter().map(|contents| optimizer.new_virtual(contents.record, contents.length)));
        for (number, contents) in (0..).zip(&exit.virtuals) {
            for &(field, index, recipe) in &contents.fields {
                let [object, content] = [Recipe::Virtual(number), recipe].map(|recipe| name(optimizer, &made, recipe));
                let index = index.map(|index| optimizer.int(index as i64));
                optimizer.store(object, index, field, content);
            }
        }
        for &(slot, recipe) in &exit.state.slots {
            recording.slots[slot as usize] = Some(name(optimizer, &made, recipe));
        }
        recording.inputs = exit.state.values.iter().map(|&recipe| name(optimizer, &made, recipe)).collect();
        recording
    }

    fn state(&self, point: Point, values: &[Ref], departure: Departure) -> State<Ref> {
        let slots = (0..).zip(self.slots).filter_map(|(slot, name)| Some((slot, name?))).collect();
        let (level, values) = (point.level(), values.to_vec());
        State { level, values, slots, stack_height: FRAME_LENGTH, stack_top: None, departure }
    }

    pub fn record(&mut self, number: usize, path: &Path, closing: Closing) {
        for (index, inst) in path.trace.insts.iter().enumerate() {
            let point = Point { path: number, index };
            let uses: Vec<_> =
                path.trace.uses(inst).map(|value| self.optimizer.import(&path.trace, value, &self.names)).collect();
            let (operands, list) = uses.split_at(inst.operands().len());
            let mut name = Ref::NONE;
            match inst.op {
                Op::Jump => self.close(point, &closing),
                op if op.is_guard() => self.guard(op, point, operands, list, !path.plain_guards.contains(&index)),
                op if op.is_call() => self.call(*inst, operands, list),
                _ => name = self.operation(*inst, operands, list),
            }
            self.names.push(name);
        }
    }

    fn operation(&mut self, inst: Inst, operands: &[Ref], list: &[Ref]) -> Ref {
        let optimizer = &mut self.optimizer;
        let known =
            |optimizer: &Optimizer, at: usize| optimizer.known(operands[at]).expect("it is a constant") as usize;
        match (inst.op, operands) {
            (op, _) if op.is_pure() => return optimizer.pure(op, operands),
            (Op::Input, _) => {
                return self.inputs.get(self.names.len()).copied().unwrap_or_else(|| optimizer.input(inst.ty));
            }
            (Op::Result, _) => return self.results[known(optimizer, 1)],
            (Op::StackLoad, _) => {
                let slot = known(optimizer, 0);
                return self.slots[slot].unwrap_or_else(|| optimizer.stack_load(offset(slot)));
            }
            // Only a slot that has been written can be said to die.
            (Op::StackStore, &[_, Ref::NONE]) => {
                let null = optimizer.null();
                self.slots[known(optimizer, 0)]
                    .iter_mut()
                    .filter(|name| **name != null)
                    .for_each(|name| *name = Ref::NONE)
            }
            (Op::StackStore, &[_, value]) => self.slots[known(optimizer, 0)] = Some(value),
            (Op::Load, &[object]) => return optimizer.load(object, None, inst.field()),
            (Op::LoadItem, &[object, index]) => return optimizer.load(object, Some(index), inst.field()),
            (Op::Store, &[object, value]) => optimizer.store(object, None, inst.field(), value),
            (Op::StoreItem, &[object, index, value]) => optimizer.store(object, Some(index), inst.field(), value),
            (Op::CopyItems, _) => optimizer.copy_items(inst.field(), list.try_into().unwrap()),
            (Op::KeepAlive, &[value]) => optimizer.keep_alive(value),
            (Op::CallsLeft, _) => return optimizer.calls_left(),
            (Op::StacksHaveRoom, _) => return optimizer.stacks_have_room(),
            (Op::New, &[_, length]) => {
                // SAFETY: a program allocates with its world's records.
                let record = unsafe { Record::from_bits(known(optimizer, 0) as u64) };
                if let Some(length) = optimizer.known(length).filter(|&length| length <= MAX_VIRTUAL_LENGTH) {
                    return optimizer.new_virtual(record, length as usize);
                }
                let object = optimizer.call(world().calls.allocate, operands)[0];
                optimizer.learn_allocation(object, record, length);
                return object;
            }
            _ => {
                return optimizer.effect_like(
                    Inst::new(inst.op, &[]).with_field(inst.field()).typed(inst.ty),
                    operands,
                    &[],
                );
            }
        }
        Ref::NONE
    }

    fn call(&mut self, inst: Inst, operands: &[Ref], arguments: &[Ref]) {
        let (optimizer, calls) = (&mut self.optimizer, &world().calls);
        let (id, bare) =
            (inst.op.has_call_descr().then(|| inst.call()), Inst::new(inst.op, &[]).with_call(inst.call()));
        if id.is_none_or(|id| world().descrs[id].effects == Effects::Anything) {
            optimizer.stack_top();
        }
        if id == Some(calls.promise) {
            if optimizer.known(arguments[0]).is_none() {
                optimizer.promise_record(arguments[0], optimizer.known_record(arguments[1]).unwrap());
            }
        } else if id == Some(calls.lends) {
            let (last, null) = (optimizer.int(-1), optimizer.null());
            optimizer.adjust(Op::StackGrow, 1);
            optimizer.effect(Op::StackStore, &[last, arguments[0]]);
            optimizer.adjust(Op::AddCallsLeft, -1);
            let address = optimizer.effect(Op::StackAddress, &[last]);
            self.results = optimizer.call(calls.borrower, &[address, arguments[1]]).to_vec();
            optimizer.adjust(Op::AddCallsLeft, 1);
            optimizer.adjust(Op::StackGrow, -1);
            optimizer.stack_store(0, null);
        } else {
            self.results = optimizer.call_like(bare, operands, arguments).to_vec();
        }
    }

    fn guard(&mut self, op: Op, point: Point, operands: &[Ref], values: &[Ref], can_retest: bool) {
        let state = self.state(point, values, Departure::ForGood);
        let optimizer = &mut self.optimizer;
        match op {
            Op::GuardNotInvalidated if optimizer.may_be_invalidated() => optimizer.guard_not_invalidated(state),
            Op::GuardNotInvalidated => {}
            Op::GuardNotForced => {
                let stack_top = Some(optimizer.stack_top());
                optimizer.guard_not_forced(State { stack_top, ..state });
            }
            _ => match optimizer.test_for(operands[0], op == Op::GuardTrue) {
                Err(passes) => assert!(passes, "the guard at {point:?} has passed, and is said to fail"),
                Ok(test) if optimizer.strengthen(test) => self.strengthened += 1,
                Ok(test) => {
                    let retests = can_retest && optimizer.may_be_strengthened(test);
                    let departure = if retests { Departure::Retest } else { Departure::Branch };
                    optimizer.guard(test, State { departure, ..state });
                }
            },
        }
    }

    fn close(&mut self, point: Point, closing: &Closing) {
        let is_closed = match *closing {
            Closing::Peel => self.optimizer.peel(&self.state(point, &[], Departure::Branch), FRAME_LENGTH),
            Closing::Enter(header, frame) => {
                for slot in header.carried_slots().map(|slot| slot as usize).filter(|&slot| frame[slot].is_none()) {
                    self.slots[slot].get_or_insert(Ref::NONE);
                }
                let slot = |slot: usize| frame[slot].map_or(Value::NULL, super::world::value);
                header.admits(&world().descrs, world().header, slot)
                    && self.optimizer.jump_to_label(ROOT, header, &self.state(point, &[], Departure::Branch))
            }
            Closing::Link => false,
        };
        if !is_closed {
            for (slot, name) in self.slots.into_iter().enumerate() {
                name.filter(|&name| name != Ref::NONE).inspect(|&name| self.optimizer.stack_store(offset(slot), name));
            }
            let entry = self.optimizer.int(ENTRY.0.into());
            self.optimizer.effect_like(Inst::new(Op::JumpToTrace, &[]), &[entry], &[]);
        }
    }
}
