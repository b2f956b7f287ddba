//! Rebuilding the interpreter's state. It goes through the machine's ordinary operations, so a recorder sees the
//! objects and boxes being made, and its bridge keeps them virtual.
//!
//! Invariant: nothing here collects, and each virtual object is built once, even if its activation is forced first.

use super::{ExitState, Level, Levels, Recipe, Saved};
use crate::Frame;
use crate::data::Kind;
use crate::machine::{Held, Machine};
use crate::portal::Position;
use sidewinder_backend::Constant;
use sidewinder_gc::Value;
use smallvec::SmallVec;

/// What an activation's objects and frames have been since something looked at them from inside a call.
pub(crate) struct Forced {
    pub objects: Vec<Value>,
    /// All of them, from the root frame up.
    pub slots: Vec<Value>,
    /// The calls that were looked at.
    pub culprits: Vec<Position>,
}

impl Machine {
    #[inline]
    fn cook(&self, exit: &ExitState, recipe: Recipe) -> Held {
        let index = match recipe {
            Recipe::Constant(Constant { ty, bits }) => return Held::constant(bits, Kind::of(ty)),
            Recipe::Live(index) => index as usize,
            Recipe::Computed(index) => exit.inputs.len() + index as usize,
            Recipe::Virtual(index) => exit.inputs.len() + exit.computations.len() + index as usize,
        };
        self.cooked[index].copied()
    }

    /// Makes all that the recipes of `exit` name, from `exit_values`.
    fn prepare(&mut self, exit: &ExitState, forced: Option<&Forced>) {
        self.cooked.clear();
        for (index, &heritage) in exit.inputs.iter().enumerate() {
            let mut input = Held::constant(self.exit_values[index], Kind::of(heritage.ty));
            self.record(|recorder, _| input = input.named(recorder.optimizer.inherit(heritage)));
            self.cooked.push(input);
        }
        for &(op, operands) in &exit.computations {
            let result = self.operation(op, operands.map(|operand| self.cook(exit, operand)));
            self.cooked.push(result);
        }
        if let Some(forced) = forced {
            return self.cooked.extend(forced.objects.iter().copied().map(Held::from));
        }
        for contents in &exit.virtuals {
            let object = self.allocate(contents.record, Held::int(contents.length as u64));
            self.cooked.push(object);
        }
        for (number, contents) in (0..).zip(&exit.virtuals) {
            for &(field, index, recipe) in &contents.fields {
                self.store(
                    self.cook(exit, Recipe::Virtual(number)),
                    index.map(Held::int),
                    field,
                    self.cook(exit, recipe),
                );
            }
        }
    }

    /// `memory` gives the slots that the trace has not written.
    pub fn force(&mut self, exit: &ExitState, memory: impl Fn(usize) -> Value) -> Forced {
        self.prepare(exit, None);
        let slot = |slot| exit.state.slot(slot).map_or_else(|| memory(slot), |recipe| self.cook(exit, recipe).value());
        Forced {
            objects: (0..exit.virtuals.len() as u32)
                .map(|index| self.cook(exit, Recipe::Virtual(index)).value())
                .collect(),
            slots: (0..exit.state.stack_height).map(slot).collect(),
            culprits: Vec::new(),
        }
    }

    /// The machine has been reset for `stack`, which is the exit's run of the value stack.
    pub fn rebuild(&mut self, exit: &ExitState, levels: &Levels, stack: Frame, forced: Option<&Forced>) {
        self.prepare(exit, forced);
        match forced {
            Some(forced) => forced.slots.iter().enumerate().for_each(|(slot, &value)| stack.set(slot, value)),
            None => exit
                .state
                .slots
                .iter()
                .for_each(|&(slot, recipe)| self.set_slot(stack, slot as usize, self.cook(exit, recipe))),
        }
        let mut chain = SmallVec::<[&Level; 32]>::new();
        levels.chain(exit.state.level).for_each(|level| chain.push(level));
        self.stack.looped = chain[0].looped;
        let mut values = exit.state.values.iter();
        for level in chain.iter().rev() {
            self.push_activation(level.code, level.step as usize);
            level.call.into_iter().for_each(|call| self.begin_call(call.moved_by(stack.address())));
            let registers = level.registers.start as usize..level.registers.end as usize;
            for &Saved { bits, register, kind } in &levels.registers[registers] {
                let held = match kind {
                    Some(Kind::Frame) => Held::constant(bits.wrapping_add(stack.address()), Kind::Frame),
                    Some(kind) => Held::constant(bits, kind),
                    None => self.cook(exit, *values.next().expect("each variable has a value")),
                };
                self.write(register, held);
            }
        }
    }
}
