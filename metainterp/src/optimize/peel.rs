//! Loop peeling. The recorded turn stays as it is, and the loop's body is made by replaying it through a fresh optimizer.
//! Whenever that is about to compute or check something that the first turn has by its end, the work moves into the
//! loop's header instead, and the label carries the result. So what does not vary is done once, numbers stay unboxed,
//! and objects stay virtual.
//!
//! Invariant: an instruction is hoisted only if it would give the same result at the top of the turn, and is safe there.

use super::calls::Refs;
use super::facts::{Role, form};
use super::guards::{Snapshot, Test};
use super::header::{Header, Shape};
use super::heap::{MAX_ENTRIES, Place};
use super::range::Range;
use super::{Optimizer, Remark};
use crate::resume::{State, Virtual};
use rustc_hash::{FxHashMap, FxHashSet};
use sidewinder_backend::{Effects, FieldId, Inst, Op, Ref, Type};
use smallvec::SmallVec;

/// The most virtual objects that go round a loop.
const MAX_VIRTUALS: usize = 16;
/// How many operations deep a guard is searched for the object that it checks.
const MAX_TEST_DEPTH: u32 = 4;

pub(super) struct Loop {
    pub body: Optimizer,
    pub header: Header,
    /// What each instruction of the header is at the end of the first turn, and of the body.
    pub first: Vec<Ref>,
    pub next: Vec<Ref>,
}

/// What the body may have written so far.
#[derive(Default)]
struct Written {
    places: FxHashMap<FieldId, Vec<Place>>,
    /// Of fields that may have been written anywhere.
    names: FxHashSet<&'static str>,
    everything: bool,
    /// Whether there has been a call that may do anything.
    anything: bool,
}

struct Peeler<'a> {
    turn: &'a mut Optimizer,
    body: Optimizer,
    header: Header,
    first: Vec<Ref>,
    /// What each instruction of the first turn is in the body.
    counterparts: Vec<Ref>,
    /// The slots that the first turn changed, as the body finds them.
    carried: Vec<(u32, Ref)>,
    /// How many of the body's instructions have been considered for hoisting.
    considered: usize,
    written: Written,
    /// The objects that a guard in the body checks, and the calls whose results it does. Loads from them stay behind it.
    doubted: FxHashSet<Ref>,
}

impl Optimizer {
    /// Closes the loop. `state` is that at its merge point. It fails if a second turn would be sure to leave, and then the
    /// trace still means what it did, and can end another way.
    pub fn peel(&mut self, state: &State<Ref>, frame_length: usize) -> bool {
        let end = self.snapshot(state.clone());
        self.peeled = (end.virtuals.len() <= MAX_VIRTUALS).then(|| Peeler::peel(self, &end, frame_length)).flatten();
        if self.peeled.is_none() && !end.virtuals.is_empty() {
            state.parts().for_each(|value| _ = self.materialize(value));
            return self.peel(state, frame_length);
        }
        self.peeled.is_some()
    }
}

impl Peeler<'_> {
    fn peel(turn: &mut Optimizer, end: &Snapshot, frame_length: usize) -> Option<Box<Loop>> {
        let (length, body) = (turn.length(), Optimizer::new(turn.descrs, turn.header));
        let (header, counterparts) = (Header { frame_length, ..Header::default() }, vec![Ref::NONE; length]);
        let (first, carried, considered, written, doubted) = Default::default();
        let mut peeler = Peeler { turn, body, header, first, counterparts, carried, considered, written, doubted };
        peeler.carry_slots(end);
        let mut remarks = peeler.turn.remarks.clone().into_iter().peekable();
        for index in 0..length {
            while let Some((_, remark)) = remarks.next_if(|remark| remark.0 <= index) {
                peeler.replay_remark(remark)?;
            }
            peeler.replay(index)?;
            peeler.hoist();
        }
        let state = replay_state(end, peeler.turn, &mut peeler.body, &mut peeler.counterparts, &peeler.carried);
        let Peeler { mut body, header, first, .. } = peeler;
        let next = body.enter(&header, &state)?;
        Some(Box::new(Loop { body, header, first, next }))
    }

    fn carry_slots(&mut self, end: &Snapshot) {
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
        let (shape, made_by) = (Shape::Real(self.move_to_header(input, value)), self.turn.trace.definition(value));
        self.considered = self.body.length();
        let boxing = match made_by.map(|inst| inst.op) {
            Some(op @ Op::TagInt) => Some((Op::IsInt, Op::UntagInt, op)),
            Some(op @ Op::BoxFloat) => Some((Op::IsFloat, Op::UnboxFloat, op)),
            _ => None,
        };
        if let Some((test, unbox, op)) = boxing {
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

    /// Equal floats may be in different boxes.
    fn is_comparable(&self, constant: Ref, is_read: bool) -> bool {
        let is_box = self.turn.trace.ty(constant) == Type::Value && self.turn.forms(constant) == form::BOXED_FLOAT;
        (is_read || self.turn.known(constant) == Some(0)) && !is_box
    }

    /// Fails at a promise that cannot be kept, which a second turn would never get to.
    fn replay_remark(&mut self, remark: Remark) -> Option<()> {
        match remark {
            Remark::Note(text) => self.body.note(text),
            Remark::Promise(object, record) => {
                let object = self.body.import(&self.turn.trace, object, &self.counterparts);
                self.body.may_have_record(object, record).then_some(())?;
                self.doubted.insert(self.body.resolve(object));
                self.body.promise_record(object, record);
            }
        }
        Some(())
    }

    /// Fails if the instruction is a guard that is sure to.
    fn replay(&mut self, index: usize) -> Option<()> {
        let (source, role) = (&self.turn.trace, self.turn.facts[index].role);
        let inst = source.insts[index];
        // An allocation has its length already.
        let stores_length = inst.op == Op::Store && inst.field() == self.turn.header.length;
        if matches!(role, Role::Placeholder(_) | Role::Overwritten) || inst.op == Op::Result || stores_length {
            return Some(());
        }
        let uses: SmallVec<[Ref; 8]> =
            source.uses(&inst).map(|value| self.body.import(source, value, &self.counterparts)).collect();
        match inst.op {
            Op::GuardTrue | Op::GuardFalse => match self.body.test_for(uses[0], inst.op == Op::GuardTrue) {
                Ok(test) => return self.replay_guard(index, test),
                Err(passes) => return passes.then_some(()),
            },
            Op::GuardNotInvalidated if !self.body.may_be_invalidated => {}
            Op::GuardNotInvalidated if !self.written.anything && !self.turn.may_be_invalidated => {
                self.add_to_header(inst, &[], Ref::NONE);
                self.body.may_be_invalidated = false;
            }
            Op::GuardNotInvalidated | Op::GuardNotForced => {
                let state = self.replay_state(index);
                if inst.op == Op::GuardNotForced {
                    self.body.guard_not_forced(state)
                } else {
                    self.body.guard_not_invalidated(state)
                }
            }
            op if op.is_call() => {
                let (operands, arguments) = uses.split_at(inst.operands().len());
                let results = self.body.call_like(inst, operands, arguments);
                self.counterparts[index + 1..][..results.len()].copy_from_slice(&results);
            }
            Op::StackLoad => {
                let offset = source.immediate(inst, 0);
                let slot = (offset + self.header.frame_length as i64) as u32;
                self.counterparts[index] = match self.carried.binary_search_by_key(&slot, |carried| carried.0) {
                    Ok(position) if self.carried[position].1 == Ref::NONE => self.body.null(),
                    Ok(position) => self.carried[position].1,
                    Err(_) => self.body.stack_load(offset),
                };
            }
            _ if let Role::Allocation(object) = role => {
                let Virtual { record, length, .. } = self.turn.virtuals[object as usize];
                self.counterparts[index] = self.body.new_virtual(record, length);
            }
            _ => self.counterparts[index] = self.body.repeat(inst, &uses),
        }
        Some(())
    }

    fn replay_guard(&mut self, index: usize, test: Test) -> Option<()> {
        if let Some(passes) = self.hoist_guard(test) {
            return passes.then_some(());
        }
        self.doubt(test.0, MAX_TEST_DEPTH);
        if !self.body.strengthen(test) {
            let state = self.replay_state(index);
            self.body.guard(test, state);
        }
        Some(())
    }

    fn replay_state(&mut self, guard: usize) -> State<Ref> {
        replay_state(self.turn.snapshot_of(guard), self.turn, &mut self.body, &mut self.counterparts, &self.carried)
    }

    /// Notes what a guard on `value` says something about. Neither the length nor another field makes a load safe.
    fn doubt(&mut self, value: Ref, depth: u32) {
        let (Some(inst), header) = (self.body.trace.definition(value), self.body.header) else { return };
        let describes_object =
            |field| [header.layout, header.slot_count, header.record, header.first_record].contains(&field);
        match inst.op {
            Op::Result => self.doubted.extend([value, inst.operand(0)]),
            _ if inst.ty == Type::Value => _ = self.doubted.insert(value),
            Op::ValueEq if !inst.operand(1).is_constant() => {}
            Op::Load if describes_object(inst.field()) => self.doubt(inst.operand(0), depth),
            op if op.is_pure() && depth > 0 => {
                inst.operands().iter().for_each(|&operand| self.doubt(operand, depth - 1))
            }
            _ => {}
        }
    }

    /// What a value of the body is at the end of the first turn, if it is hoisted or a constant.
    fn first_value(&mut self, value: Ref) -> Option<Ref> {
        match self.body.trace.definition(value).map(|_| self.body.facts[value.index()].role) {
            None => Some(self.turn.import(&self.body.trace, value, &[])),
            Some(Role::Hoisted(name)) => Some(self.turn.resolve(self.first[name.index()])),
            Some(_) => None,
        }
    }

    /// Moves the guard to the header, if the first turn has settled its flag. Then returns whether it passes.
    fn hoist_guard(&mut self, (flag, expected): Test) -> Option<bool> {
        let first = self.first_value(flag)?;
        let passes = self.turn.test_for(first, expected).err()?;
        if passes {
            self.add_to_header(
                Inst::new(if expected { Op::GuardTrue } else { Op::GuardFalse }, &[]),
                &[flag],
                Ref::NONE,
            );
            self.body.learn(flag, expected);
        }
        Some(passes)
    }

    /// Has the header check that a test holds, if the first turn knows so. Returns whether the body then does.
    fn assume(&mut self, op: Op, operands: &[Ref]) -> bool {
        let flag = self.body.pure(op, operands);
        if self.body.trace.definition(flag).is_some_and(|_| self.body.facts[flag.index()].role == Role::Ordinary) {
            self.consider(flag.index());
        }
        self.body.test_for(flag, true).map_or_else(|holds| holds, |test| self.hoist_guard(test) == Some(true))
    }

    /// Only in round figures, which hold on later turns too and are one comparison.
    fn assume_range(&mut self, value: Ref, first: Ref) {
        let fits = |range: Range| self.turn.range(first).is_within(range) && !self.body.range(value).is_within(range);
        if fits(Range::of_width(32, false)) {
            let limit = self.body.int(1 << 32);
            self.assume(Op::UintLt, &[value, limit]);
        } else if fits(Range::up_to(i64::MAX)) {
            let limit = self.body.int(-1);
            self.assume(Op::IntLt, &[limit, value]);
        }
    }

    /// Looks at the instructions that the body has gained.
    fn hoist(&mut self) {
        while self.considered < self.body.length() {
            self.considered += 1;
            if self.body.facts[self.considered - 1].role == Role::Ordinary {
                self.consider(self.considered - 1);
            }
        }
    }

    fn consider(&mut self, index: usize) {
        let (name, inst) = (Ref::instruction(index), self.body.trace.insts[index]);
        let uses: Refs = self.body.trace.uses(&inst).collect();
        let first_uses: Option<Refs> = uses.iter().map(|&value| self.first_value(value)).collect();
        match first_uses {
            Some(arguments) if inst.op == Op::Call && self.hoist_call(index, &arguments).is_some() => {}
            Some(first_uses) if let Some(first) = self.known_in_first_turn(inst, &first_uses) => {
                self.move_to_header(name, first);
                if inst.op == Op::UntagInt || matches!(inst.op, Op::Load | Op::LoadItem) && inst.ty == Type::Int {
                    self.assume_range(name, first);
                }
            }
            _ => self.note_writes(inst),
        }
    }

    fn known_in_first_turn(&mut self, inst: Inst, uses: &[Ref]) -> Option<Ref> {
        match inst.op {
            Op::Load | Op::LoadItem => {
                self.may_load_early(inst).then(|| self.turn.known_load(uses[0], uses.get(1).copied(), inst.field()))?
            }
            Op::StackLoad => self.turn.loaded_slot(self.body.trace.immediate(inst, 0)),
            Op::CallsLeft => self.turn.calls_left.filter(|_| !self.written.anything),
            Op::StackAddress if self.body.trace.immediate(inst, 0) != 0 => None,
            op if op.is_pure() || matches!(op, Op::StackAddress | Op::StacksHaveRoom) => {
                // What this adds to the first turn is never used.
                Some(self.turn.repeat(inst, uses))
                    .filter(|found| found.is_constant() || found.index() < self.counterparts.len())
            }
            _ => None,
        }
    }

    fn may_load_early(&mut self, load: Inst) -> bool {
        let (descr, object) = (self.body.descrs.borrow()[load.field()], load.operand(0));
        let place = Place { object, index: load.operands().get(1).copied() };
        let call = self.body.made_by(Op::Result, object).map(|(call, _)| call);
        let overlaps = |&other: &Place| self.body.may_overlap(other, place, load.field());
        let is_written = self.written.everything
            || self.written.names.contains(descr.name)
            || self.written.places.get(&load.field()).is_some_and(|places| places.iter().any(overlaps));
        if descr.mutable && is_written || [object].into_iter().chain(call).any(|value| self.doubted.contains(&value)) {
            return false;
        }
        // Its own check may have been dropped for one that stays in the body.
        let (Some(index), Some(count)) = (place.index, descr.count) else { return place.index.is_none() };
        let count = self.body.load(object, None, count);
        if self.body.trace.definition(count).is_some_and(|_| self.body.facts[count.index()].role == Role::Ordinary) {
            self.consider(count.index());
        }
        self.check_in_header(Op::UintLt, [index, count])
    }

    /// Like `assume`, whatever the body knows.
    fn check_in_header(&mut self, op: Op, operands: [Ref; 2]) -> bool {
        let [Some(a), Some(b)] = operands.map(|operand| self.first_value(operand)) else { return false };
        let first = self.turn.pure(op, &[a, b]);
        let holds = self.turn.known(first) == Some(1);
        if holds {
            let flag = self.add_to_header(Inst::new(op, &[]), &operands, first);
            self.header.trace.push(Inst::new(Op::GuardTrue, &[flag]));
            self.first.push(Ref::NONE);
        }
        holds
    }

    fn hoist_call(&mut self, index: usize, first_arguments: &[Ref]) -> Option<()> {
        let (id, descrs, written) = (self.body.trace.insts[index].call(), self.body.descrs.borrow(), &self.written);
        if let Effects::Reads(names) = &descrs[id].effects {
            let is_stored = |name: &str| written.places.keys().any(|&field| descrs[field].name == name);
            (!written.everything && !names.iter().any(|name| written.names.contains(name) || is_stored(name)))
                .then_some(())?;
        }
        let results = self.turn.known_call(id, first_arguments)?;
        for (position, first) in (index..).zip([Ref::NONE].into_iter().chain(results)) {
            self.move_to_header(Ref::instruction(position), first);
        }
        Some(())
    }

    fn note_writes(&mut self, inst: Inst) {
        let (descrs, written) = (self.body.descrs.borrow(), &mut self.written);
        match inst.op {
            Op::Store | Op::StoreItem if self.body.made_by(Op::New, inst.operand(0)).is_none() => {
                let places = written.places.entry(inst.field()).or_default();
                if places.len() < MAX_ENTRIES {
                    places.push(Place {
                        object: inst.operand(0),
                        index: (inst.op == Op::StoreItem).then(|| inst.operand(1)),
                    });
                } else {
                    written.names.insert(descrs[inst.field()].name);
                }
            }
            Op::CopyItems => _ = written.names.insert(descrs[inst.field()].name),
            op if op.is_call() => {
                match if op == Op::CallTrace { &Effects::Anything } else { &descrs[inst.call()].effects } {
                    Effects::Writes(names) => written.names.extend(names),
                    effects => {
                        written.everything |= !effects.are_invisible();
                        written.anything |= *effects == Effects::Anything;
                    }
                }
            }
            _ => {}
        }
    }

    /// Returns the name in the header of `value`, an instruction of the body.
    fn move_to_header(&mut self, value: Ref, first: Ref) -> Ref {
        let inst = self.body.trace.insts[value.index()];
        let name = self.add_to_header(inst, &self.body.trace.uses(&inst).collect::<Refs>(), first);
        self.body.facts[value.index()].role = Role::Hoisted(name);
        name
    }

    /// `uses` are the body's, and hoisted or constant.
    fn add_to_header(&mut self, mut inst: Inst, uses: &[Ref], first: Ref) -> Ref {
        let (body, trace) = (&self.body, &mut self.header.trace);
        let name = |&value: &Ref| match body.trace.definition(value).map(|_| body.facts[value.index()].role) {
            None => trace.push_constant(body.trace.constants[value.index()]),
            Some(Role::Hoisted(name)) => name,
            Some(_) => unreachable!("the header uses only what is in it"),
        };
        let uses: Refs = uses.iter().map(name).collect();
        let (operands, list) = uses.split_at(inst.operands().len());
        inst.operands_mut().copy_from_slice(operands);
        self.first.push(first);
        if inst.has_list() { trace.push_with_list(inst, list.iter().copied()) } else { trace.push(inst) }
    }
}

/// A state of the first turn as it is in the body, where the frame also lacks what the turn before wrote.
fn replay_state(
    Snapshot { state, virtuals, .. }: &Snapshot,
    turn: &Optimizer,
    body: &mut Optimizer,
    counterparts: &mut [Ref],
    carried: &[(u32, Ref)],
) -> State<Ref> {
    for (name, contents) in virtuals {
        counterparts[name.index()] = body.new_virtual(contents.record, contents.length);
    }
    for (name, contents) in virtuals {
        let contents = contents.map(|value| body.import(&turn.trace, value, counterparts));
        *body.contents(counterparts[name.index()]) = contents;
    }
    let mut replayed = state.map(|value| body.import(&turn.trace, value, counterparts));
    replayed.slots.extend(carried.iter().filter(|carried| state.slot(carried.0 as usize).is_none()));
    replayed.slots.sort_by_key(|slot| slot.0);
    replayed
}
