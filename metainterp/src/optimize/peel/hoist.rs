//! Moves work from a loop's body to its header.
//!
//! Invariant: an instruction is hoisted only if it would give the same result at the top of the turn, and is safe
//! there.

use super::Peeler;
use crate::optimize::calls::Refs;
use crate::optimize::facts::Role;
use crate::optimize::guards::Test;
use crate::optimize::heap::{MAX_ENTRIES, Place};
use crate::optimize::range::Range;
use rustc_hash::{FxHashMap, FxHashSet};
use sidewinder_backend::{Effects, FieldId, Inst, Op, Ref, Type};

/// How many operations deep a guard is searched for the object that it checks.
pub(super) const MAX_TEST_DEPTH: u32 = 4;

/// What the body may have written so far.
#[derive(Default)]
pub(super) struct Written {
    places: FxHashMap<FieldId, Vec<Place>>,
    /// Of fields that may have been written anywhere.
    names: FxHashSet<&'static str>,
    everything: bool,
    /// Whether there has been a call that may do anything.
    pub anything: bool,
}

impl Peeler<'_> {
    /// Notes what a guard on `value` says something about. Neither the length nor another field makes a load safe.
    pub(super) fn doubt(&mut self, value: Ref, depth: u32) {
        let (Some(inst), header) = (self.body.trace.definition(value), self.body.header) else { return };
        match inst.op {
            Op::Result => self.doubted.extend([value, inst.operand(0)]),
            Op::Load if header.tells_class(inst.field()) => self.doubt(inst.operand(0), depth),
            _ if inst.ty == Type::Value => _ = self.doubted.insert(value),
            Op::ValueEq if !inst.operand(1).is_constant() => {}
            op if op.is_pure() && depth > 0 => {
                inst.operands().iter().for_each(|&operand| self.doubt(operand, depth - 1))
            }
            _ => {}
        }
    }

    /// What a value of the body is at the end of the first turn, if it is hoisted or a constant.
    fn first_value(&mut self, value: Ref) -> Option<Ref> {
        match self.body.role(value) {
            None => Some(self.turn.import(&self.body.trace, value, &[])),
            Some(Role::Hoisted(name)) => Some(self.turn.resolve(self.first[name.index()])),
            Some(_) => None,
        }
    }

    /// Moves the guard to the header, if the first turn has settled its flag. Then returns whether it passes.
    pub(super) fn hoist_guard(&mut self, (flag, expected): Test) -> Option<bool> {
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

    /// Has the header check that a test holds, if the first turn knows so.
    pub(super) fn assume(&mut self, op: Op, operands: &[Ref]) {
        let flag = self.body.pure(op, operands);
        self.consider(flag);
        if let Ok(test) = self.body.test_for(flag, true) {
            self.hoist_guard(test);
        }
    }

    /// Only in round figures, which hold on later turns too and are one comparison.
    pub(super) fn assume_range(&mut self, value: Ref, first: Ref) {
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
    pub(super) fn hoist(&mut self) {
        while self.considered < self.body.length() {
            self.considered += 1;
            self.consider(Ref::instruction(self.considered - 1));
        }
    }

    fn consider(&mut self, name: Ref) {
        if self.body.role(name) != Some(Role::Ordinary) {
            return;
        }
        let inst = self.body.trace.insts[name.index()];
        let uses: Refs = self.body.trace.uses(&inst).collect();
        let first_uses: Option<Refs> = uses.iter().map(|&value| self.first_value(value)).collect();
        match first_uses {
            Some(arguments) if inst.op == Op::Call && self.hoist_call(name.index(), &arguments).is_some() => {}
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
                // What this adds to the first turn is dropped afterwards.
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
        self.consider(count);
        self.check_bound_in_header([index, count])
    }

    /// Like `assume`, whatever the body knows. Returns whether the header then checks it.
    fn check_bound_in_header(&mut self, operands: [Ref; 2]) -> bool {
        let [Some(a), Some(b)] = operands.map(|operand| self.first_value(operand)) else { return false };
        let first = self.turn.pure(Op::UintLt, &[a, b]);
        let holds = self.turn.known(first) == Some(1);
        if holds {
            let flag = self.add_to_header(Inst::new(Op::UintLt, &[]), &operands, first);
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
    pub(super) fn move_to_header(&mut self, value: Ref, first: Ref) -> Ref {
        let inst = self.body.trace.insts[value.index()];
        let name = self.add_to_header(inst, &self.body.trace.uses(&inst).collect::<Refs>(), first);
        self.body.facts[value.index()].role = Role::Hoisted(name);
        name
    }

    /// `uses` are the body's, and hoisted or constant.
    pub(super) fn add_to_header(&mut self, mut inst: Inst, uses: &[Ref], first: Ref) -> Ref {
        let (body, trace) = (&self.body, &mut self.header.trace);
        let name = |&value: &Ref| match body.role(value) {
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
