//! Operations on the thread's state. Invariant: all above the top of the value stack stays null.

use super::Generator;
use crate::program::STACK_SLOTS;
use crate::values::Kind;
use sidewinder_backend::{Inst, Op};
use sidewinder_gc::Value;

impl Generator<'_> {
    pub(super) fn stack(&mut self) {
        let slot = -self.rng.i64(1..=STACK_SLOTS as i64);
        match self.rng.u8(..4) {
            0 => {
                let inst = self.with_immediate(Op::StackLoad, slot);
                self.define(inst, Kind::Any);
            }
            1 => {
                let operands = [self.int(slot), self.pick(Kind::Any)];
                self.private(Op::StackStore, &operands);
            }
            2 => {
                let inst = self.with_immediate(Op::StackAddress, slot);
                let address = self.trace.push(inst);
                self.call_with(self.function("read_slot"), vec![address]);
            }
            _ => {
                let (grow, top) = (self.with_immediate(Op::StackGrow, 2), self.int(-1));
                self.trace.push(grow);
                let value = self.pick(Kind::Any);
                self.private(Op::StackStore, &[top, value]);
                self.interlude();
                self.define(Inst::new(Op::StackLoad, &[top]), Kind::Any);
                let null = self.value(Value::NULL.bits());
                self.private(Op::StackStore, &[top, null]);
                self.private(Op::StackGrow, &[top]);
            }
        }
    }

    pub(super) fn thread_state(&mut self) {
        match self.rng.u8(..3) {
            0 => _ = self.define(Inst::new(Op::CallsLeft, &[]), Kind::Int),
            1 => {
                let change = self.rng.i64(-300..300);
                let inst = self.with_immediate(Op::AddCallsLeft, change);
                self.trace.push(inst);
            }
            _ => {
                // Elsewhere the flag depends on when each CPU last collected.
                let (name, arguments) = if self.rng.bool() { ("want_poll", 0) } else { ("promote", 3) };
                let zero = [Kind::IntValue, Kind::Float, Kind::IntValue].map(|kind| self.constant(kind));
                self.call_with(self.function(name), zero[..arguments].to_vec());
                let flag =
                    if self.rng.bool() { self.test(Op::PollWanted, &[]) } else { self.test(Op::StacksHaveRoom, &[]) };
                self.branch_on(flag);
            }
        }
    }
}
