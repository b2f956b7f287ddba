//! Where and how a trace ends. Invariant: every cycle, of jumps or of calls, passes a poll.

use super::{Origin, Recorder, Slot};
use crate::anchor::Anchor;
use crate::explain::{Activity, Note, doing};
use crate::jit::jit;
use crate::machine::{Held, Stack};
use crate::portal::Position;
use crate::resume::Departure;
use crate::tree::Crowding;
use crate::{Counters, Frame};
use sidewinder_backend::{Inst, Op, Ref};
use sidewinder_gc::Value;
use std::rc::Rc;

/// Past this many instructions, a trace is cut at the next merge point.
const MAX_LENGTH: usize = 6000;
/// Past this many at one guard, virtual objects are allocated, or each later guard would describe them all again.
const MAX_VIRTUALS: usize = 48;

/// What to do at a merge point.
pub(crate) enum Verdict {
    Continue,
    /// It is the one at which the tree's loop starts.
    CloseLoop,
    /// Leave the rest of this guest call to the trace that starts here.
    Link,
}

impl Recorder {
    pub fn is_too_long(&self) -> bool {
        self.optimizer.length() > MAX_LENGTH
    }

    pub fn is_far_too_long(&self) -> bool {
        self.optimizer.length() > MAX_LENGTH * 4
    }

    pub fn merge_point(&mut self, position: Position, frame: Frame, looped: bool, stack: &mut Stack) -> Verdict {
        assert!(frame.is_topmost(), "a portal has pushed a frame and not popped it");
        self.drop_dead_slots(position, frame);
        if self.optimizer.virtuals_at_last_guard() > MAX_VIRTUALS {
            self.materialize_slots(stack.calls[0].frame(), None);
        }
        let is_start = matches!(self.origin, Origin::Anchor(_)) && self.effort.instructions == 0;
        if looped || is_start && self.origin.anchor().is_call {
            self.poll(stack);
        }
        let verdict = if is_start { Verdict::Continue } else { self.judge(position, looped) };
        if !is_start && matches!(verdict, Verdict::Continue) {
            self.add_flaky_guard(stack);
        }
        self.effort.instructions += 1;
        self.visited.last_mut().into_iter().for_each(|visited| visited.push(position.pc));
        self.note(|| Note::Instruction(position));
        self.has_evidence_at = None;
        verdict
    }

    /// A null stays: it may be a local that was unbound, which must not find its old value when it is live again.
    fn drop_dead_slots(&mut self, position: Position, frame: Frame) {
        let (first, null) = (self.offset(frame), self.optimizer.null());
        for (index, slot) in self.slots[first..][..frame.len()].iter_mut().enumerate() {
            if matches!(*slot, Slot::Written(name) if name != null) && !position.is_live(index) {
                *slot = Slot::Dead;
                frame.set(index, Value::NULL);
            }
        }
    }

    fn judge(&self, position: Position, looped: bool) -> Verdict {
        let anchor = self.origin.anchor();
        if self.visited.len() == 1 && anchor.arguments.is_none() {
            if !anchor.is_call && position.pc == anchor.position.pc {
                return Verdict::CloseLoop;
            }
            // With a real frame a link is a jump, so it is worth making as soon as there is something to jump to.
            if position.counters().compiled(Counters::index(position.pc, false)).is_some() {
                return Verdict::Link;
            }
        }
        // Not on the first visit, so that a loop that runs no turn, or a generator's back edge, is still inlined.
        let is_loop = looped && self.visited.last().is_some_and(|visited| visited.contains(&position.pc));
        if self.is_too_long() && self.visited.first().is_some_and(|own| own.len() as u64 * 2 > self.effort.instructions)
        {
            self.origin.tree().has_long_body.set(true);
        }
        let crowding = self.origin.tree().crowding();
        let should_merge = crowding >= Crowding::Crowded || crowding == Crowding::Busy && position.is_join();
        if is_loop || should_merge || self.is_too_long() { Verdict::Link } else { Verdict::Continue }
    }

    /// Peels the loop, or from a bridge, jumps to its label. If that fails the trace must link to the top.
    pub fn close_loop(&mut self, frame: Frame, stack: &mut Stack) -> bool {
        self.effort.stop_tracing();
        let (tree, position) = (self.origin.tree().clone(), self.origin.anchor().position);
        if let Some(header) = tree.header.get() {
            // The body may expect one to be null.
            for slot in header.carried_slots().map(|slot| slot as usize).filter(|&slot| slot < frame.len()) {
                if self.slots[slot] == Slot::Untouched && !position.is_live(slot) {
                    self.slots[slot] = Slot::Dead;
                    frame.set(slot, Value::NULL);
                }
            }
        }
        let state = self.capture(stack, stack.activations[0].step, Departure::Branch);
        let (root, slots) = (tree.codes.borrow().first().copied(), frame.with_hidden_slots());
        match (&self.origin, root.zip(tree.header.get())) {
            (Origin::Anchor(_), _) => doing(Activity::Compiling, || self.optimizer.peel(&state, self.real_slots)),
            (Origin::Exit(..), Some((root, header))) => {
                let is_admitted = header.admits(&jit().descrs.borrow(), jit().header, |slot| slots.get(slot));
                is_admitted && self.optimizer.jump_to_label(root, header, &state)
            }
            (Origin::Exit(..), None) => false,
        }
    }

    pub fn link(&mut self, target: Rc<Anchor>, frame: Frame) {
        if self.origin.anchor().arguments.is_some() {
            let results = self.call_trace(target, frame, 0);
            self.optimizer.effect(Op::Finish, &results);
            return;
        }
        for (slot, name) in self.changed_slots().into_iter().filter(|&(_, name)| name != Ref::NONE) {
            self.optimizer.stack_store(i64::from(slot) - self.real_slots as i64, name);
        }
        let entry = self.link_to(target);
        self.optimizer.effect_like(Inst::new(Op::JumpToTrace, &[]), &[entry], &[]);
    }

    /// Returns the operand that names its entry.
    pub(super) fn link_to(&mut self, target: Rc<Anchor>) -> Ref {
        let entry = self.optimizer.int(target.entry.0.into());
        self.links.push(target);
        entry
    }

    pub fn finish(&mut self, succeeded: Held, value: Held) {
        let operands = [self.name(succeeded), self.name(value)];
        self.optimizer.effect(Op::Finish, &operands);
    }
}
