//! Loop peeling. The recorded turn stays as it is, and a second one is made by replaying it through the optimizer, which
//! still knows all that the first turn established. Checks and loads that do not vary find themselves done already.
//!
//! Invariant: whatever is true of the first turn's values at its end is true of their counterparts at the end of the
//! second, since it is the same code. So the second turn can repeat, with each first-turn value that it uses replaced by
//! its counterpart. Numbers stay unboxed and objects virtual across the jump without any matching of states.

use super::{Optimizer, Snapshot};
use crate::resume::State;
use sidewinder_backend::{EntryId, Op, Ref};
use smallvec::SmallVec;

struct Replay<'a> {
    /// Of each first-turn instruction.
    counterparts: Vec<Ref>,
    /// The slots that the first turn changed.
    carried: &'a [(u32, Ref)],
    frame_length: usize,
}

impl Replay<'_> {
    fn counterpart(&self, value: Ref) -> Ref {
        if value.is_constant() { value } else { self.counterparts[value.index()] }
    }
}

impl Optimizer {
    /// Closes the loop. Fails, changing nothing, if a second turn would be sure to leave it.
    pub fn peel(&mut self, carried: &[(u32, Ref)], frame_length: usize) -> bool {
        let (before, first_turn) = (self.clone(), self.length());
        let mut replay = Replay { counterparts: vec![Ref::NONE; first_turn], carried, frame_length };
        let mut notes = before.notes.iter().peekable();
        for index in 0..first_turn {
            while let Some((_, text)) = notes.next_if(|note| note.0 <= index) {
                self.notes.push((self.length(), text.clone()));
            }
            if self.replay(index, &mut replay).is_none() {
                // Nothing has collected, so the copy's constants are still right.
                *self = before.clone();
                return false;
            }
        }
        self.peeled = Some((first_turn, replay.counterparts));
        true
    }

    fn replay(&mut self, index: usize, replay: &mut Replay) -> Option<()> {
        let inst = self.trace.insts[index];
        if self.facts[index].is_placeholder || inst.op == Op::Result {
            return Some(());
        }
        let operands: SmallVec<[Ref; 8]> = self.trace.uses(&inst).map(|operand| replay.counterpart(operand)).collect();
        let mut results = |names: &[Ref]| replay.counterparts[index + 1..][..names.len()].copy_from_slice(names);
        match (inst.op, &operands[..]) {
            // The allocation has it already.
            (Op::Store, _) if inst.field() == self.header.length => {}
            (Op::Store, &[object, value]) => self.store(object, None, inst.field(), value),
            (Op::StoreItem, &[object, item, value]) => self.store(object, Some(item), inst.field(), value),
            (Op::Call, arguments) => results(&self.call(inst.call(), arguments)),
            (Op::CallTrace, [_, arguments @ ..]) => {
                results(&self.call_trace(EntryId(self.trace.immediate(inst, 0) as u32), arguments))
            }
            (Op::GuardNotInvalidated, _) => {
                if self.may_be_invalidated {
                    let state = self.replay_state(index, replay);
                    self.guard_not_invalidated(state);
                }
            }
            (Op::GuardTrue | Op::GuardFalse, &[flag]) => match self.test_for(flag, inst.op == Op::GuardTrue) {
                Ok(test) => {
                    let state = self.replay_state(index, replay);
                    self.guard(test, state);
                }
                Err(passes) => return passes.then_some(()),
            },
            _ => replay.counterparts[index] = self.replay_value(index, &operands, replay),
        }
        Some(())
    }

    fn replay_value(&mut self, index: usize, operands: &[Ref], replay: &Replay) -> Ref {
        let inst = self.trace.insts[index];
        match (inst.op, operands) {
            (op, &[a] | &[a, _]) if op.is_pure() => self.pure(op, [a, operands[operands.len() - 1]]),
            (Op::Load, &[object]) => self.load(object, None, inst.field()),
            (Op::LoadItem, &[object, item]) => self.load(object, Some(item), inst.field()),
            (Op::New, _) => {
                let contents = self.contents(Ref::instruction(index));
                let (record, length) = (contents.record, contents.length);
                self.new_virtual(record, length)
            }
            (Op::StackLoad, _) => {
                let slot = (self.trace.immediate(inst, 0) + replay.frame_length as i64) as u32;
                match replay.carried.iter().find(|carried| carried.0 == slot) {
                    Some(&(_, Ref::NONE)) => self.null(),
                    Some(&(_, value)) => value,
                    None => Ref::instruction(index),
                }
            }
            (Op::StacksHaveRoom, _) => self.stacks_have_room(),
            (Op::CallsLeft, _) => self.calls_left(),
            (op, _) => self.effect(op, operands),
        }
    }

    /// A guard's state on the second turn, when the frame also lacks what the first turn wrote.
    fn replay_state(&mut self, guard: usize, replay: &mut Replay) -> State<Ref> {
        let Snapshot { state, virtuals } = &*self.snapshot_of(guard);
        for (name, contents) in virtuals {
            replay.counterparts[name.index()] = self.new_virtual(contents.record, contents.length);
        }
        for (name, contents) in virtuals {
            let fields = contents.fields.iter().map(|&(field, index, value)| (field, index, replay.counterpart(value)));
            self.contents(replay.counterpart(*name)).fields = fields.collect();
        }
        let values = state.values.iter().map(|&value| replay.counterpart(value)).collect();
        let rewritten = |slot: u32| state.slots.binary_search_by_key(&slot, |written| written.0).is_ok();
        let older = replay.carried.iter().copied().filter(|&(slot, _)| !rewritten(slot));
        let slots = state.slots.iter().map(|&(slot, value)| (slot, replay.counterpart(value))).chain(older).collect();
        State { values, slots, ..*state }
    }
}
