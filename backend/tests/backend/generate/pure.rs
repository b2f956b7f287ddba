//! Pure operations, and the guards that their preconditions need.

use super::Generator;
use crate::shapes::Shape;
use crate::values::Kind;
use sidewinder_backend::{Form, Inst, Op, Ref};

impl Generator<'_> {
    pub(super) fn pure(&mut self) {
        let op = std::iter::repeat_with(|| self.choose(Op::ALL)).find(|op| op.is_pure()).unwrap();
        let kind = |form: Form| match form {
            Form::Flag => Kind::Flag,
            Form::Record => Kind::Record,
            _ => Kind::of(form.ty().unwrap()),
        };
        let (mut operands, mut result) = (Vec::new(), kind(op.result()));
        operands.extend(op.operands().iter().map(|&form| self.pick(kind(form))));
        match op {
            Op::TagInt if self.one_in(3) => self.require(Op::FitsTag, &operands),
            Op::TagInt => operands[0] = self.tag_sized(operands[0]),
            // Constant bounds have code of their own.
            Op::IntBetween if self.rng.bool() => {
                let start = self.choose(&[0, 0, -2, 1, i32::MIN.into()]);
                let end = self.rng.i64(-1..4);
                operands[1..].copy_from_slice(&[self.int(start), self.int(end)]);
            }
            Op::UntagInt => operands[0] = self.pick(Kind::IntValue),
            Op::UnboxFloat => operands[0] = self.pick(Kind::FloatValue),
            Op::FloatToBits | Op::SingleToBits if !operands[0].is_constant() => {
                self.require(Op::FloatEq, &[operands[0]; 2])
            }
            // Two NaNs compare by payload, so one side is no float, or is the other side.
            Op::ValueEq => {
                let (kind, side) = (self.choose(&[Kind::IntValue, Kind::Object(Shape::Node)]), self.rng.usize(..2));
                operands[side] = if self.one_in(3) { operands[1 - side] } else { self.pick(kind) };
            }
            _ => {}
        }
        match op {
            Op::TagInt => result = Kind::IntValue,
            Op::BoxFloat => result = Kind::FloatValue,
            _ if result == Kind::Flag && self.one_in(3) => {
                let flag = self.test(op, &operands);
                return self.branch_on(flag);
            }
            _ => {}
        }
        self.define(Inst::new(op, &operands), result);
    }

    fn tag_sized(&mut self, n: Ref) -> Ref {
        match self.trace.constant(n) {
            Some(bits) => self.int(bits as i64 >> 1),
            None => {
                let one = self.int(1);
                self.private(Op::IntShr, &[n, one])
            }
        }
    }

    pub(super) fn checked_arithmetic(&mut self) {
        let pairs = [(Op::AddOverflows, Op::IntAdd), (Op::SubOverflows, Op::IntSub), (Op::MulOverflows, Op::IntMul)];
        let ((test, op), operands) = (self.choose(&pairs), [self.pick(Kind::Int), self.pick(Kind::Int)]);
        let flag = self.test(test, &operands);
        self.guard(Op::GuardFalse, &[flag], true);
        self.interlude();
        self.define(Inst::new(op, &operands), Kind::Int);
    }

    pub(super) fn checked_unboxing(&mut self) {
        let is_float = !self.one_in(3);
        let (kind, test, op, result) = match is_float {
            true => (Kind::FloatValue, Op::IsFloat, Op::UnboxFloat, Kind::Float),
            false => (Kind::IntValue, Op::IsInt, Op::UntagInt, Kind::Int),
        };
        let kind = self.choose(&[kind, kind, Kind::Any]);
        let value = self.pick(kind);
        self.require(test, &[value]);
        self.interlude();
        self.define(Inst::new(op, &[value]), result);
    }

    /// Sometimes comes between the parts of a pattern that is fused.
    pub(super) fn interlude(&mut self) {
        match self.rng.u8(..8) {
            0 => self.pure(),
            1 => self.allocate(),
            _ => {}
        }
    }

    pub(super) fn copy(&mut self) {
        let kind =
            self.choose(&[Kind::Int, Kind::Float, Kind::Any, Kind::Object(Shape::Node), Kind::Record, Kind::Address]);
        let original = self.pick(kind);
        self.define(Inst::new(Op::Copy, &[original]), kind);
    }
}
