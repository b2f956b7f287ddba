//! Labels and endings. Invariant: a loop counts down, and a jump to another trace's label uses up fuel, so all ends.

use super::Generator;
use crate::program::Label;
use crate::values::Kind;
use sidewinder_backend::{Inst, Op, Ref, Type};

impl Generator<'_> {
    pub(super) fn label(&mut self, counter: Option<Ref>) -> Vec<(Ref, Kind)> {
        self.pool = self.sample();
        self.trace.push_with_list(Inst::new(Op::Label, &[]), self.pool.iter().map(|known| known.0).chain(counter));
        let kinds = self.pool.iter().map(|known| known.1).collect();
        self.labels.push(Label { code: self.code, kinds, has_counter: counter.is_some() });
        self.pool.clone()
    }

    pub(super) fn repeat(&mut self) {
        let start = [self.rng.i64(1..5), 0].map(|n| self.int(n));
        let counter = self.private(Op::IntAdd, &start);
        let carried = self.label(Some(counter));
        self.steps();
        let [zero, one] = [0, 1].map(|n| self.int(n));
        self.require(Op::IntLt, &[zero, counter]);
        let counter = self.private(Op::IntSub, &[counter, one]);

        let mut next: Vec<_> = carried.iter().map(|known| known.0).collect();
        for position in 0..next.len() {
            let other = self.rng.usize(..next.len());
            match self.rng.u8(..3) {
                0 => next[position] = self.pick(carried[position].1),
                1 if carried[position].1 == carried[other].1 => next.swap(position, other),
                _ => {}
            }
        }
        self.trace.push_with_list(Inst::new(Op::Jump, &[]), next.into_iter().chain([counter]));
    }

    pub(super) fn end(&mut self) {
        let earlier: Vec<_> = self.labels.iter().filter(|label| label.code != self.code).cloned().collect();
        if let Some(label) = self.rng.choice(earlier).filter(|_| self.rng.bool()) {
            return self.jump_to_label(&label);
        }
        match self.rng.u8(..4) {
            0 => {}
            1 => self.call_named("observe"),
            _ => {
                let never = self.int(0);
                self.guard(Op::GuardTrue, &[never], true);
            }
        }
        if self.one_in(3) {
            self.transfer(Op::JumpToTrace);
        } else {
            let operands = [self.pick(Kind::Flag), self.pick(Kind::Any)];
            self.private(Op::Finish, &operands);
        }
    }

    fn jump_to_label(&mut self, Label { code, kinds, has_counter }: &Label) {
        let (address, [zero, one]) = (self.pick(Kind::Address), [0, 1].map(|n| self.int(n)));
        let fuel =
            self.trace.push(Inst::new(Op::RawLoad, &[address, zero]).with_field(self.world.fuel).typed(Type::Int));
        self.require(Op::IntLt, &[zero, fuel]);
        let fuel = self.private(Op::IntSub, &[fuel, one]);
        self.trace.push(Inst::new(Op::RawStore, &[address, zero, fuel]).with_field(self.world.fuel));

        let values: Vec<_> = kinds.iter().map(|&kind| self.pick(kind)).collect();
        let jump = self.with_immediate(Op::JumpToLabel, *code as i64);
        self.trace.push_with_list(jump, values.into_iter().chain(has_counter.then_some(one)));
    }
}
