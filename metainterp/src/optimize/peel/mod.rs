//! Loop peeling. The recorded turn stays as it is, and the loop's body is made by replaying it through a fresh
//! optimizer. Whenever that is about to compute or check something that the first turn has by its end, the work moves
//! into the loop's header instead, and the label carries the result. So what does not vary is done once, numbers stay
//! unboxed, and objects stay virtual.
//!
//! Invariant: the body does what the first turn does, from any state that the header admits.

mod carry;
mod hoist;

use super::facts::Role;
use super::guards::{Snapshot, Test};
use super::header::Header;
use super::{Optimizer, Remark};
use crate::resume::{State, Virtual};
use hoist::{MAX_TEST_DEPTH, Written};
use rustc_hash::FxHashSet;
use sidewinder_backend::{Op, Ref};
use smallvec::SmallVec;

/// The most virtual objects that go round a loop.
const MAX_VIRTUALS: usize = 16;

pub(super) struct Loop {
    pub body: Optimizer,
    pub header: Header,
    /// What each instruction of the header is at the end of the first turn, and of the body.
    pub first: Vec<Ref>,
    pub next: Vec<Ref>,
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
    /// The objects that a guard in the body checks, and the calls whose results it does. Loads from them stay behind
    /// it.
    doubted: FxHashSet<Ref>,
}

impl Optimizer {
    /// Closes the loop. `state` is that at its merge point. It fails if a second turn would be sure to leave, and then
    /// the trace still means what it did, and can end another way.
    pub fn peel(&mut self, state: &State<Ref>, frame_length: usize) -> bool {
        self.verify("recording");
        let (end, length) = (self.snapshot(state.clone()), self.length());
        self.peeled = (end.virtuals.len() <= MAX_VIRTUALS).then(|| Peeler::peel(self, &end, frame_length)).flatten();
        self.drop_queries(length);
        if self.peeled.is_none() && !end.virtuals.is_empty() {
            state.parts().for_each(|value| _ = self.materialize(value));
            return self.peel(state, frame_length);
        }
        self.peeled.is_some()
    }

    /// Peeling asks what this turn knows by giving it pure operations, which no guard has made safe. They start at
    /// `length`, and must not be taken for its own.
    fn drop_queries(&mut self, length: usize) {
        let is_kept = |value: Ref| value.is_constant() || value.index() < length;
        self.trace.insts.truncate(length);
        self.facts.truncate(length);
        self.common.retain(|_, &mut value| is_kept(value));
        self.journal.retain(|&(_, value, _)| is_kept(value));
        self.journal.iter_mut().for_each(|(time, ..)| *time = (*time).min(length as u32));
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
