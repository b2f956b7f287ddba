//! Guards, and the state that each one captures for its exit.

use super::{Origin, Recorder, Slot};
use crate::data::Kind;
use crate::jitcode::Register;
use crate::machine::{Activation, Held, Stack};
use crate::resume::{Level, LevelId, Source, State, Tree};
use sidewinder_backend::{Op, Ref};
use sidewinder_gc::raw::tags;
use std::ops::Range;
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Levels {
    levels: Vec<Level>,
    registers: Vec<(Register, Source)>,
    /// For each level, the names of its variable registers, after those of all its callers.
    names_of: Vec<Range<usize>>,
    names: Vec<Ref>,
}

impl Recorder {
    pub fn guard(&mut self, flag: Held, stack: &mut Stack, otherwise: usize) {
        if let Ok(test) = self.optimizer.test_for(flag.name, flag.bits != 0) {
            let state = self.capture(stack, otherwise, true);
            self.optimizer.guard(test, state);
        }
    }

    pub fn guard_not_invalidated(&mut self, stack: &mut Stack, at: usize) {
        if self.optimizer.may_be_invalidated() {
            let state = self.capture(stack, at, false);
            self.optimizer.guard_not_invalidated(state);
        }
    }

    /// Leaves for the interpreter if the collector is waiting. With no bridge to come back by, it stops no hoisting.
    pub(super) fn poll(&mut self, stack: &mut Stack) {
        let at = stack.activations.last().map_or(0, |portal| portal.step);
        let (wanted, state) = (self.optimizer.effect(Op::PollWanted, &[]), self.capture(stack, at, false));
        self.optimizer.guard((wanted, false), state);
    }

    /// `Ref::NONE` stands for a dead slot of the real frame.
    pub(super) fn changed_slots(&self) -> Vec<(u32, Ref)> {
        let changed = self.slots.iter().enumerate().filter_map(|(index, slot)| match *slot {
            Slot::Written(name) => Some((index as u32, name)),
            Slot::Dead if index < self.real_slots => Some((index as u32, Ref::NONE)),
            Slot::Dead | Slot::Untouched => None,
        });
        changed.collect()
    }

    fn capture(&mut self, stack: &mut Stack, resume_at: usize, may_bridge: bool) -> State<Ref> {
        let Stack { activations, registers } = stack;
        let (innermost, callers) = activations.split_last_mut().expect("the root portal is active");
        let shared = callers.iter().rposition(|caller| caller.level.is_some());
        let mut level = shared.and_then(|index| callers[index].level);
        for caller in &mut callers[shared.map_or(0, |index| index + 1)..] {
            level = Some(self.add_level(level, caller, registers, None));
            caller.level = level;
        }
        let level = self.add_level(level, innermost, registers, Some(resume_at));
        // Only this guard needs the innermost level's names.
        let values = self.levels.names.split_off(self.levels.names_of[level.0 as usize].start);
        State { level, values, slots: self.changed_slots(), stack_height: self.slots.len(), may_bridge }
    }

    /// Without `resume_at`, the activation is waiting for a call.
    fn add_level(
        &mut self,
        caller: Option<LevelId>,
        activation: &Activation,
        registers: &[Held],
        resume_at: Option<usize>,
    ) -> LevelId {
        let (code, first_register, first_name) =
            (activation.code, self.levels.registers.len(), self.levels.names.len());
        if let Some(caller) = caller {
            self.levels.names.extend_from_within(self.levels.names_of[caller.0 as usize].clone());
        }
        let save = |register: Register| {
            let held = registers[activation.base + usize::from(register)];
            let may_move = held.kind == Kind::Value && held.bits & tags::REFERENCE_MASK == tags::REFERENCE;
            let source = match held.kind {
                Kind::Frame => Source::Plain(held.bits.wrapping_sub(self.root), Kind::Frame),
                kind if held.is_constant() && !may_move => Source::Plain(held.bits, kind),
                _ => {
                    let name = self.name(held);
                    self.levels.names.push(name);
                    Source::Variable
                }
            };
            self.levels.registers.push((register, source));
        };
        match resume_at {
            Some(step) => code.live.for_each(step, save),
            None => code.live_across(activation.step, save),
        }
        let Levels { levels, registers, names_of, names } = &mut self.levels;
        levels.push(Level {
            caller,
            code,
            step: resume_at.unwrap_or(activation.step),
            registers: first_register..registers.len(),
        });
        names_of.push(first_name..names.len());
        LevelId(levels.len() as u32 - 1)
    }

    pub fn take_tree(&mut self) -> Rc<Tree> {
        let (Levels { levels, registers, .. }, anchor) = (std::mem::take(&mut self.levels), self.origin.anchor());
        let retries = if let Origin::Exit(_, exit) = &self.origin { exit.retries } else { 0 };
        Rc::new(Tree { anchor: anchor.clone(), generation: anchor.generation.get(), retries, levels, registers })
    }
}
