//! Arithmetic, boxing, and branches on numbers.

use super::Generator;
use crate::optimize::tests::choose;
use crate::optimize::tests::scene::{float, small_number};
use crate::optimize::tests::world::{Sort, value};
use sidewinder_backend::{Form, Inst, Op, Ref, Type};

impl Generator<'_> {
    pub(super) fn pure(&mut self, op: Op, operands: &[Ref]) -> Ref {
        let sort = match op.result() {
            Form::Flag => Sort::Flag,
            Form::Of(Type::Float) => Sort::Float,
            Form::Of(Type::Value) => Sort::Any,
            _ => Sort::Int,
        };
        // Which of two NaNs these give is the host compiler's choice.
        if matches!(op, Op::FloatAdd | Op::FloatMul) && !self.test(Op::FloatEq, &[operands[1]; 2]) {
            return operands[0];
        }
        self.emit(Inst::new(op, operands), sort)
    }

    /// Unboxes an int or a float, as an interpreter would: perhaps after trying the other.
    pub(super) fn unbox(&mut self, boxed: Ref) -> Ref {
        let is_int = value(self.now(boxed)).int().is_some();
        let [wrong, right] = if is_int { [Op::IsFloat, Op::IsInt] } else { [Op::IsInt, Op::IsFloat] };
        _ = self.one_in(3) && self.test(wrong, &[boxed]);
        self.test(right, &[boxed]);
        self.pure(if is_int { Op::UntagInt } else { Op::UnboxFloat }, &[boxed])
    }

    pub(super) fn some_int(&mut self) -> Ref {
        let found = match self.rng.u8(..8) {
            0 | 1 => None,
            2 | 3 => self.find_value(|bits| value(bits).int().is_some()).map(|boxed| self.unbox(boxed)),
            _ => self.earlier(|sort, _| matches!(sort, Sort::Int | Sort::Flag)),
        };
        found.unwrap_or_else(|| {
            let n = small_number(self.rng);
            self.int(n)
        })
    }

    pub(super) fn some_float(&mut self) -> Ref {
        let found = match self.rng.u8(..8) {
            0 | 1 => None,
            2 | 3 => self.find_value(|bits| value(bits).is_float()).map(|boxed| self.unbox(boxed)),
            _ => self.earlier(|sort, _| sort == Sort::Float),
        };
        found.unwrap_or_else(|| {
            let bits = float(self.rng).to_bits();
            self.constant(Type::Float, bits)
        })
    }

    pub(super) fn flag(&mut self) -> Ref {
        let earlier = self.earlier(|sort, _| sort == Sort::Flag).filter(|_| self.rng.bool());
        earlier.unwrap_or_else(|| {
            let op = choose(self.rng, &[Op::IntEq, Op::IntLt, Op::UintLt, Op::IntBetween, Op::FloatLt, Op::Not]);
            self.apply(op)
        })
    }

    fn apply(&mut self, op: Op) -> Ref {
        let operand = |form: &Form| match form {
            Form::Flag => self.flag(),
            Form::Of(Type::Float) => self.some_float(),
            _ => self.some_int(),
        };
        let operands: Vec<_> = op.operands().iter().map(operand).collect();
        self.pure(op, &operands)
    }

    fn tag(&mut self, n: Ref) -> Ref {
        let n = if self.test(Op::FitsTag, &[n]) { n } else { self.int(1) };
        self.pure(Op::TagInt, &[n])
    }

    pub(super) fn boxed_int(&mut self) -> Ref {
        let n = self.some_int();
        self.tag(n)
    }

    pub(super) fn boxed_float(&mut self) -> Ref {
        let x = self.some_float();
        self.pure(Op::BoxFloat, &[x])
    }

    pub(super) fn arithmetic(&mut self) {
        let is_on_numbers = |op: &&Op| {
            let is_number = |form: &Form| !matches!(form, Form::Of(Type::Value) | Form::Record);
            op.is_pure() && op.operands().iter().chain([&op.result()]).all(is_number)
        };
        let op = choose(self.rng, &Op::ALL.iter().filter(is_on_numbers).copied().collect::<Vec<_>>());
        let result = self.apply(op);
        let checked = [(Op::AddOverflows, Op::IntAdd), (Op::SubOverflows, Op::IntSub), (Op::MulOverflows, Op::IntMul)];
        if let Some(&(_, plain)) = checked.iter().find(|row| row.0 == op) {
            self.guard(result);
            let test = self.path.trace.insts[result.index()];
            self.pure(plain, test.operands());
        }
    }

    /// Gives a boxed number that follows from `boxed`.
    pub(super) fn step_number(&mut self, boxed: Ref) -> Ref {
        let old = self.unbox(boxed);
        if self.path.trace.ty(old) == Type::Float {
            let (op, other) = (choose(self.rng, &[Op::FloatSub, Op::FloatDiv]), self.some_float());
            let new = self.pure(op, &[old, other]);
            return self.pure(Op::BoxFloat, &[new]);
        }
        let op = choose(self.rng, &[Op::IntAdd, Op::IntAdd, Op::IntSub, Op::IntXor, Op::IntMul, Op::IntAnd]);
        let other = if self.rng.bool() { self.int(1) } else { self.some_int() };
        let new = self.pure(op, &[old, other]);
        self.tag(new)
    }

    pub(super) fn count_in_slot(&mut self) {
        if let Some((slot, boxed)) = self.find_slot(|bits| value(bits).int().is_some() || value(bits).is_float()) {
            let new = self.step_number(boxed);
            self.set_slot(slot, new);
        }
    }

    pub(super) fn branch(&mut self) {
        let n = self.some_int();
        match self.rng.u8(..6) {
            0 | 2 => {
                // A guard that may stay in a loop's body, and says much about what may be hoisted.
                if self.rng.bool() {
                    let mask = self.rng.i64(1..4);
                    let [other, mask] = [self.load_raw(), self.int(mask)];
                    let operands = [self.pure(Op::IntAnd, &[other, mask]), n];
                    self.test(Op::UintLt, &operands);
                }
                let promoted = self.int(self.now(n) as i64);
                self.test(Op::IntEq, &[n, promoted]);
            }
            1 => {
                for _ in 0..2 {
                    let limit = self.rng.i64(-1..4);
                    let limit = self.int(limit);
                    self.test(Op::UintLt, &[limit, n]);
                }
            }
            _ => {
                let flag = self.flag();
                self.guard(flag);
            }
        }
    }
}
