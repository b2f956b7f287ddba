//! Guards, and the state that each one captures for its exit.

use super::{Recorder, Slot};
use crate::data::Kind;
use crate::explain::{Evidence, Explainer, Note};
use crate::jit::jit;
use crate::jitcode::{Register, Step};
use crate::machine::{Activation, Held, Stack};
use crate::resume::{Departure, Level, LevelId, Levels, Saved, State};
use sidewinder_backend::{Op, Ref};
use sidewinder_gc::raw::is_traced;
use std::ops::Range;

const USUAL_SLOT_COUNT: usize = 32;

#[derive(Default)]
pub(super) struct SharedLevels {
    data: Levels,
    /// For each level, the names of its variable registers, after those of all its callers.
    names_of: Vec<Range<usize>>,
    names: Vec<Ref>,
}

impl SharedLevels {
    pub fn has_any(&self) -> bool {
        !self.names_of.is_empty()
    }
}

impl Recorder {
    /// `retest` is the step that tests `flag`, and `otherwise` where it goes if that is not as it is now.
    pub fn guard(&mut self, flag: Held, stack: &mut Stack, retest: usize, otherwise: usize) {
        self.effort.operations += 1;
        let Ok(test) = self.optimizer.test_for(flag.name(), flag.bits != 0) else { return };
        // A promotion keeps its own guard, by whose failures it is judged.
        let is_branch = retest != otherwise;
        if !(is_branch && self.optimizer.strengthen(test)) {
            let innermost = &stack.activations[stack.activations.len() - 1];
            let state = match innermost.code.steps[otherwise] {
                _ if is_branch && self.optimizer.may_be_strengthened(test) => {
                    self.capture(stack, retest, Departure::Retest)
                }
                // Nothing is left to resume, so the trace need keep nothing for it.
                Step::Panic(_) => {
                    let (level, stack_height) =
                        (self.add_level(None, innermost, stack, Some(otherwise)), self.real_slots);
                    let (values, slots, stack_top) = Default::default();
                    State { level, values, slots, stack_height, stack_top, departure: Departure::ForGood }
                }
                _ => self.capture(stack, otherwise, Departure::Branch),
            };
            self.note_evidence(stack);
            self.optimizer.guard(test, state);
        }
    }

    fn note_evidence(&mut self, stack: &Stack) {
        if jit().explainer.as_ref().is_some_and(Explainer::wants_evidence)
            && let Some(&call) = stack.calls.last()
            && self.has_evidence_at.replace(call.position) != Some(call.position)
        {
            self.optimizer.note(Note::Evidence(Evidence::gather(call).into()));
        }
    }

    pub fn guard_not_invalidated(&mut self, stack: &mut Stack, at: usize) {
        if self.optimizer.may_be_invalidated() {
            let state = self.capture(stack, at, Departure::ForGood);
            self.optimizer.guard_not_invalidated(state);
        }
    }

    /// The innermost activation has just moved past its call.
    pub fn guard_not_forced(&mut self, stack: &mut Stack) {
        let state = self.capture(stack, stack.innermost_step(), Departure::ForGood);
        let stack_top = self.stack_top();
        self.optimizer.guard_not_forced(State { stack_top, ..state });
    }

    /// Where the real root frame ends, if there is one.
    pub(super) fn stack_top(&mut self) -> Option<Ref> {
        (self.real_slots > 0).then(|| self.optimizer.stack_top())
    }

    /// Leaves for the interpreter if the collector is waiting. With no bridge to come back by, it stops no hoisting.
    pub(super) fn poll(&mut self, stack: &mut Stack) {
        let wanted = self.optimizer.effect(Op::PollWanted, &[]);
        let state = self.capture(stack, stack.innermost_step(), Departure::ForGood);
        self.optimizer.guard((wanted, false), state);
    }

    /// `Ref::NONE` stands for a dead slot of the real frame.
    pub(super) fn changed_slots(&self) -> Vec<(u32, Ref)> {
        let mut changed = Vec::with_capacity(self.slots.len().min(USUAL_SLOT_COUNT));
        for (index, &slot) in self.slots.iter().enumerate() {
            match slot {
                Slot::Written(name) => changed.push((index as u32, name)),
                Slot::Dead if index < self.real_slots => changed.push((index as u32, Ref::NONE)),
                Slot::Dead | Slot::Untouched => {}
            }
        }
        changed
    }

    pub(super) fn capture(&mut self, stack: &mut Stack, resume_at: usize, departure: Departure) -> State<Ref> {
        let innermost = stack.activations.len() - 1;
        let shared = stack.activations[..innermost].iter().rposition(|caller| caller.level.is_some());
        let mut level = shared.and_then(|index| stack.activations[index].level);
        for caller in shared.map_or(0, |index| index + 1)..innermost {
            level = Some(self.add_level(level, &stack.activations[caller], stack, None));
            stack.activations[caller].level = level;
        }
        let level = self.add_level(level, &stack.activations[innermost], stack, Some(resume_at));
        // Only this guard needs the innermost level's names.
        let values = self.levels.names.split_off(self.levels.names_of[level.0 as usize].start);
        State { level, values, slots: self.changed_slots(), stack_height: self.slots.len(), stack_top: None, departure }
    }

    /// Without `resume_at`, the activation is waiting for a call.
    fn add_level(
        &mut self,
        caller: Option<LevelId>,
        activation: &Activation,
        stack: &Stack,
        resume_at: Option<usize>,
    ) -> LevelId {
        let (code, first_register, first_name) =
            (activation.code, self.levels.data.registers.len(), self.levels.names.len());
        if let Some(caller) = caller {
            self.levels.names.extend_from_within(self.levels.names_of[caller.0 as usize].clone());
        }
        let save = |register: Register| {
            let held = stack.registers[activation.base + usize::from(register)];
            let needs_root = held.kind() == Kind::Value && is_traced(held.bits);
            let (bits, kind) = match held.kind() {
                // The unused word of a `None` or an `Err`, which must stay zero wherever the root frame is.
                Kind::Frame if held.bits == 0 => (0, Some(Kind::Int)),
                Kind::Frame => (held.bits.wrapping_sub(self.root), Some(Kind::Frame)),
                kind if held.is_constant() && !needs_root => (held.bits, Some(kind)),
                _ => {
                    let name = self.name(held);
                    self.levels.names.push(name);
                    (0, None)
                }
            };
            self.levels.data.registers.push(Saved { bits, register, kind });
        };
        match resume_at {
            Some(step) => code.live.for_each(step, save),
            None => code.live_across(activation.step, save),
        }
        let SharedLevels { data: Levels { levels, registers }, names_of, names } = &mut self.levels;
        levels.push(Level {
            caller,
            code,
            step: resume_at.unwrap_or(activation.step) as u32,
            registers: first_register as u32..registers.len() as u32,
            call: code.portal.map(|_| stack.calls[activation.callers].moved_by(self.root.wrapping_neg())),
            looped: stack.looped,
        });
        names_of.push(first_name..names.len());
        LevelId(levels.len() as u32 - 1)
    }

    pub fn take_levels(&mut self) -> Levels {
        let mut kept = std::mem::take(&mut self.levels).data;
        kept.levels.shrink_to_fit();
        kept.registers.shrink_to_fit();
        kept
    }
}
