//! The guards of [`Mode::Flaky`](crate::Mode::Flaky), which fail at random.
//!
//! Invariant: each stands at a merge point and resumes there, so its failure changes no result. Any other guard resumes on
//! its other branch, and so cannot be made to fail when its test passes.

use super::Recorder;
use crate::jit::jit;
use crate::machine::Stack;
use crate::resume::Departure;
use sidewinder_backend::{FieldDescr, Inst, Op, Storage, Type};

/// Knuth's linear congruential generator, whose top bits are the random ones.
const MULTIPLIER: i64 = 6_364_136_223_846_793_005;
const INCREMENT: i64 = 1_442_695_040_888_963_407;
/// A guard fails once in two to this power times.
const FAILURE_BITS: i64 = 6;

impl Recorder {
    /// Adds one at a quarter of the merge points. A quarter of those may get a bridge.
    pub(super) fn add_flaky_guard(&mut self, stack: &mut Stack) {
        let Some(dice) = &jit().dice else { return };
        dice.set(dice.get().wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT));
        let departure = match dice.get() as u64 >> 60 {
            0 => Departure::Branch,
            1..4 => Departure::ForGood,
            _ => return,
        };
        let field = jit().descrs.borrow_mut().field(FieldDescr::new("dice", 0, Storage::I64, true));
        let [address, zero, multiplier, increment, shift] =
            [dice.as_ptr() as i64, 0, MULTIPLIER, INCREMENT, 64 - FAILURE_BITS].map(|n| self.optimizer.int(n));
        let load = Inst::new(Op::RawLoad, &[]).with_field(field).typed(Type::Int);
        let last = self.optimizer.effect_like(load, &[address, zero], &[]);
        let product = self.optimizer.pure(Op::IntMul, &[last, multiplier]);
        let next = self.optimizer.pure(Op::IntAdd, &[product, increment]);
        self.optimizer.effect_like(Inst::new(Op::RawStore, &[]).with_field(field), &[address, zero, next], &[]);
        let roll = self.optimizer.pure(Op::IntShr, &[next, shift]);
        let fails = self.optimizer.pure(Op::IntEq, &[roll, zero]);
        let state = self.capture(stack, stack.innermost_step(), departure);
        self.optimizer.guard((fails, false), state);
    }
}
