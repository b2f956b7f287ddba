//! Pure operations. Invariant: a rule only ever simplifies, so folding ends. Constants go on the right first.

use super::Optimizer;
use super::facts::{OVERFLOW_TESTS, forms_tested};
use super::range::Range;
use sidewinder_backend::{Inst, Op, Ref};

impl Optimizer {
    /// An operation with one operand is given it twice.
    pub fn pure(&mut self, op: Op, operands: [Ref; 2]) -> Ref {
        let [mut a, mut b] = operands.map(|operand| self.resolve(operand));
        if op.commutes() && a > b {
            std::mem::swap(&mut a, &mut b);
        }
        if let Some(simpler) = self.evaluate(op, [a, b]).or_else(|| self.simplify(op, a, b)) {
            return self.resolve(simpler);
        }
        let name = self.emit_common(Inst::new(op, &[a, b][..op.operands().len()]));
        if !name.is_constant()
            && let Range { min, max } = self.range(name)
            && min == max
        {
            return self.int(min);
        }
        name
    }

    fn with_int(&mut self, op: Op, a: Ref, n: i64) -> Ref {
        let n = self.int(n);
        self.pure(op, [a, n])
    }

    /// The operands of `value`, if `op` made it.
    fn made_by(&self, op: Op, value: Ref) -> Option<(Ref, Ref)> {
        self.trace.definition(value).filter(|inst| inst.op == op).map(|inst| (inst.operand(0), inst.operand(1)))
    }

    /// `value` as a base plus a constant.
    pub(super) fn as_sum(&self, value: Ref) -> (Ref, i64) {
        let sum = self.made_by(Op::IntAdd, value).and_then(|(base, offset)| Some((base, self.known_int(offset)?)));
        sum.unwrap_or((value, 0))
    }

    fn simplify(&mut self, op: Op, a: Ref, b: Ref) -> Option<Ref> {
        if let Some(answer) = self.decide(op, a, b) {
            return Some(self.int(answer.into()));
        }
        let inverse = match op {
            Op::UntagInt => Op::TagInt,
            Op::TagInt => Op::UntagInt,
            Op::UnboxFloat => Op::BoxFloat,
            Op::BoxFloat => Op::UnboxFloat,
            Op::FloatToBits => Op::BitsToFloat,
            Op::BitsToFloat => Op::FloatToBits,
            Op::Not | Op::FloatNeg => op,
            Op::ValueEq => return self.simplify_identity(a, b),
            // Only zero becomes zero.
            Op::FloatEq if self.known(b) == Some(0) => {
                return self.made_by(Op::IntToFloat, a).map(|(n, _)| self.with_int(Op::IntEq, n, 0));
            }
            Op::FloatMul | Op::FloatDiv => return self.simplify_scaling(op, a, b),
            _ if op.operands()[0].ty() == Some(sidewinder_backend::Type::Int) => {
                return self.simplify_arithmetic(op, a, b);
            }
            _ => return None,
        };
        self.made_by(inverse, a).map(|(original, _)| original)
    }

    /// The result of a test that the facts settle.
    fn decide(&self, op: Op, a: Ref, b: Ref) -> Option<bool> {
        let settle = |always: bool, never: bool| (always || never).then_some(always);
        if let Some(tested) = forms_tested(op) {
            return settle(self.forms(a) & !tested == 0, self.forms(a) & tested == 0);
        }
        if let Some(&(arithmetic, _)) = OVERFLOW_TESTS.iter().find(|row| row.1 == op) {
            return settle(false, self.exact_range(arithmetic, a, b).fits());
        }
        let less = |x: Range, y: Range| settle(x.max < y.min, x.min >= y.max || a == b);
        match op {
            Op::FitsTag => settle(self.range(a).is_within(Range::TAGGED), false),
            Op::IntEq => settle(a == b, self.range(a).intersect(self.range(b)).is_none()),
            Op::IntLt => less(self.range(a), self.range(b)),
            Op::UintLt if self.range(a).min >= 0 && self.range(b).min >= 0 => less(self.range(a), self.range(b)),
            Op::UintLt => settle(false, a == b || self.known(b) == Some(0)),
            Op::ValueEq => {
                settle(a == b, self.forms(a) & self.forms(b) == 0 || self.is_virtual(a) || self.is_virtual(b))
            }
            _ => None,
        }
    }

    /// Compares ints without tagging them.
    fn simplify_identity(&mut self, a: Ref, b: Ref) -> Option<Ref> {
        let (x, _) = self.made_by(Op::TagInt, a)?;
        let y = match self.known_value(b) {
            Some(constant) => self.int(constant.int()?),
            None => self.made_by(Op::TagInt, b)?.0,
        };
        Some(self.pure(Op::IntEq, [x, y]))
    }

    /// Dividing by a power of two is exactly multiplying by its reciprocal.
    fn simplify_scaling(&mut self, op: Op, a: Ref, b: Ref) -> Option<Ref> {
        let divisor = f64::from_bits(self.known(b).filter(|bits| op == Op::FloatDiv && bits << 12 == 0)?);
        let bits = Some(1.0 / divisor).filter(|reciprocal| divisor.is_normal() && reciprocal.is_normal())?.to_bits();
        let reciprocal = self.constant(sidewinder_backend::Constant { ty: sidewinder_backend::Type::Float, bits });
        Some(self.pure(Op::FloatMul, [a, reciprocal]))
    }

    fn simplify_arithmetic(&mut self, op: Op, a: Ref, b: Ref) -> Option<Ref> {
        let natural = |value| self.range(value).min >= 0;
        Some(match (op, self.known_int(b)) {
            (Op::IntAdd | Op::IntSub | Op::IntOr | Op::IntXor | Op::IntShl | Op::IntShr | Op::UintShr, Some(0)) => a,
            (Op::IntMul | Op::IntDiv | Op::UintDiv, Some(1)) | (Op::IntAnd, Some(-1)) => a,
            // A subtraction that may overflow stays one, since the backend fuses it with its test.
            (Op::IntSub, Some(n)) if self.exact_range(op, a, b).fits() => {
                self.with_int(Op::IntAdd, a, n.wrapping_neg())
            }
            (Op::IntAnd | Op::IntOr, _) if a == b => a,
            (Op::IntSub | Op::IntXor, _) if a == b => self.int(0),
            (Op::IntAnd, Some(mask))
                if mask >= 0 && mask & mask.wrapping_add(1) == 0 && self.range(a).is_within(Range::up_to(mask)) =>
            {
                a
            }
            (Op::IntEq, Some(n @ (0 | 1))) if self.range(a).is_within(Range::FLAG) => {
                if n == 1 {
                    a
                } else {
                    self.pure(Op::Not, [a; 2])
                }
            }
            // Floor division by a power of two: `((x ^ sign) >> n) ^ sign`.
            (Op::IntXor, None) => {
                let (shifted, count) = self.made_by(Op::IntShr, b)?;
                let (x, _) =
                    self.made_by(Op::IntXor, shifted).filter(|&(x, sign)| sign == a && self.is_sign_of(a, x))?;
                self.pure(Op::IntShr, [x, count])
            }
            (Op::IntShr, Some(count)) => {
                let (x, _) = self.made_by(Op::IntShl, a).filter(|&(_, left)| left == b && (1..64).contains(&count))?;
                Some(x).filter(|&x| self.range(x).is_within(Range::of_width(64 - count as usize, true)))?
            }
            (Op::UintShr, _) if natural(a) => self.pure(Op::IntShr, [a, b]),
            (Op::IntLt, None) if natural(a) && natural(b) => self.pure(Op::UintLt, [a, b]),
            (Op::UintDiv, _) if natural(a) && natural(b) => self.pure(Op::IntDiv, [a, b]),
            (Op::UintRem, _) if natural(a) && natural(b) => self.pure(Op::IntRem, [a, b]),
            (Op::IntDiv, Some(divisor @ 2..)) if natural(a) => self.divide_natural(a, divisor),
            (Op::IntRem, Some(divisor @ 1..)) if natural(a) => {
                let quotient = self.pure(Op::IntDiv, [a, b]);
                let multiple = self.pure(Op::IntMul, [quotient, b]);
                let remainder = self.pure(Op::IntSub, [a, multiple]);
                self.narrow(remainder, Range::up_to(divisor - 1));
                remainder
            }
            _ => return None,
        })
    }

    /// Multiplies by a rounded-up reciprocal of 64 bits, which is exact for every dividend of 63 (Granlund and Montgomery).
    fn divide_natural(&mut self, dividend: Ref, divisor: i64) -> Ref {
        let shift = (divisor - 1).ilog2();
        if divisor & (divisor - 1) == 0 {
            return self.with_int(Op::IntShr, dividend, i64::from(shift) + 1);
        }
        // The reciprocal's top bit is set, so as a signed factor it is 2^64 too small, which adding the dividend mends.
        let reciprocal = (1_u128 << (64 + shift)).div_ceil(divisor as u128) as i64;
        let product = self.with_int(Op::IntMulHigh, dividend, reciprocal);
        let product = self.pure(Op::IntAdd, [product, dividend]);
        let quotient = self.with_int(Op::IntShr, product, shift.into());
        let Range { min, max } = self.range(dividend);
        self.narrow(quotient, Range { min: min / divisor, max: max / divisor });
        quotient
    }
}
