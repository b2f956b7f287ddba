//! What an operation's operands say about its integer result, and what a guard says about its operands.
//! Invariant: a value's range and its known bits each hold every number that it can be.

use super::Optimizer;
use super::bits::Bits;
use super::range::{Exact, Range};
use sidewinder_backend::{Inst, Op, Ref, Storage};

/// No object has more items.
const MAX_LENGTH: i64 = 1 << 46;

/// The operation that tells whether `op` overflows.
pub(super) const OVERFLOW_TESTS: [(Op, Op); 3] =
    [(Op::IntAdd, Op::AddOverflows), (Op::IntSub, Op::SubOverflows), (Op::IntMul, Op::MulOverflows)];

/// How many bits an operation that extends a sign keeps.
pub(super) fn width_extended(op: Op) -> Option<usize> {
    match op {
        Op::SignExtend8 => Some(8),
        Op::SignExtend16 => Some(16),
        Op::SignExtend32 => Some(32),
        _ => None,
    }
}

impl Optimizer {
    pub(super) fn range(&self, value: Ref) -> Range {
        let value = self.resolve(value);
        self.trace.constant(value).map_or_else(|| self.facts[value.index()].known.range, |n| Range::of(n as i64))
    }

    pub(super) fn bits(&self, value: Ref) -> Bits {
        let value = self.resolve(value);
        let of_constant = |n| Bits::some_of(n as i64, u64::MAX);
        self.trace.constant(value).map_or_else(|| self.facts[value.index()].known.bits, of_constant)
    }

    pub(super) fn exact_range(&self, op: Op, a: Ref, b: Ref) -> Exact {
        let (a, b) = (self.range(a), self.range(b));
        match op {
            Op::IntAdd => a.combine(b, |a, b| a + b),
            Op::IntSub => a.combine(b, |a, b| a - b),
            _ => a.combine(b, |a, b| a * b),
        }
    }

    pub(super) fn result_bits(&self, inst: Inst) -> Bits {
        let operand = |index| self.bits(inst.operand(index));
        let count = || self.known(inst.operand(1)).map(|count| count & 63);
        match inst.op {
            Op::IntAdd => operand(0).add(operand(1)),
            Op::IntSub => operand(0).subtract(operand(1)),
            Op::IntMul => operand(0).multiply(operand(1)),
            Op::IntAnd => operand(0).and(operand(1)),
            Op::IntOr => operand(0).or(operand(1)),
            Op::IntXor => operand(0).xor(operand(1)),
            Op::IntShl if let Some(count) = count() => operand(0).rearranged(|n| n << count),
            Op::IntShr if let Some(count) = count() => operand(0).rearranged(|n| (n as i64 >> count) as u64),
            Op::UintShr if let Some(count) = count() => operand(0).rearranged(|n| n >> count),
            op if let Some(width) = width_extended(op) => {
                operand(0).rearranged(|n| Storage::int(width / 8, true).widen(n))
            }
            _ => Bits::default(),
        }
    }

    pub(super) fn result_range(&self, inst: Inst) -> Range {
        let (a, b) = (inst.operand(0), inst.operand(1));
        if let Some(&(_, test)) = OVERFLOW_TESTS.iter().find(|row| row.0 == inst.op) {
            let checked =
                || self.common.get(&Inst::new(test, &[a, b])).is_some_and(|&flag| self.known(flag) == Some(0));
            let exact = self.exact_range(inst.op, a, b);
            return if exact.fits() || checked() { exact.clamped() } else { Range::ALL };
        }
        let shift_count = || Some(self.range(b)).filter(|count| count.is_within(Range::up_to(63)));
        match inst.op {
            op if let Some(width) = width_extended(op) => Range::of_width(width, true),
            Op::UntagInt => Range::TAGGED,
            Op::SingleToBits => Range::of_width(32, false),
            Op::Load if inst.field() == self.header.length => Range::up_to(MAX_LENGTH),
            Op::Load | Op::LoadItem | Op::RawLoad => match self.descrs.borrow()[inst.field()].storage {
                Storage::I64 => Range::ALL,
                narrow => Range::of_width(narrow.size() * 8, narrow.is_signed()),
            },
            Op::IntAnd => {
                let masks = [a, b].map(|operand| self.range(operand)).into_iter().filter(|range| range.min >= 0);
                masks.map(|mask| mask.max).min().map_or_else(|| self.range(a).bitwise(self.range(b)), Range::up_to)
            }
            Op::IntXor if self.is_sign_of(b, a) => Range::up_to(self.range(a).max.max(!self.range(a).min)),
            Op::IntOr | Op::IntXor => self.range(a).bitwise(self.range(b)),
            Op::IntShl if let Some(count) = shift_count() => self.range(a).combine(count, |a, n| a << n).wrapped(),
            Op::IntShr => self.range(a).combine(shift_count().unwrap_or(Range::up_to(63)), |a, n| a >> n).wrapped(),
            Op::UintShr if let Some(count) = shift_count().filter(|count| count.min > 0) => {
                Range::up_to((u64::MAX >> count.min) as i64)
            }
            Op::IntMulHigh => self.range(a).combine(self.range(b), |a, b| (a * b) >> 64).wrapped(),
            Op::IntDiv if self.range(b).min > 0 => self.range(a).combine(self.range(b), |a, b| a / b).wrapped(),
            Op::IntRem if self.range(b).min > 0 => self.range(a).remainder(self.range(b).max),
            _ => Range::ALL,
        }
    }

    /// Whether `sign` is `value >> 63`.
    pub(super) fn is_sign_of(&self, sign: Ref, value: Ref) -> bool {
        self.made_by(Op::IntShr, sign).is_some_and(|(shifted, count)| shifted == value && self.known(count) == Some(63))
    }

    pub(super) fn narrow(&mut self, value: Ref, range: Range) {
        self.refine(value, range, Bits::default());
    }

    /// A contradiction is ignored: the guard that led to it always fails, so what follows never runs.
    fn refine(&mut self, value: Ref, range: Range, bits: Bits) {
        let value = self.resolve(value);
        let (Some(range), Some(bits)) = (self.range(value).intersect(range), self.bits(value).merge(bits)) else {
            return;
        };
        let refined = reconcile(range, bits);
        if refined != (self.range(value), self.bits(value)) && !value.is_constant() {
            let known = self.known_mut(value);
            (known.range, known.bits) = refined;
            if refined.0.min == refined.0.max {
                self.learn_constant(value, refined.0.min);
            }
        }
    }

    /// Takes in that `value`, which is an instruction's result, is `n`.
    pub(super) fn learn_masked_bits(&mut self, value: Ref, n: i64) {
        if let Some((masked, mask)) = self.made_by(Op::IntAnd, value).filter(|&(_, mask)| mask.is_constant()) {
            self.refine(masked, Range::ALL, Bits::some_of(n, self.bits(mask).ones));
        }
    }

    /// Takes in that a guard has found a comparison to be `holds`.
    pub(super) fn learn_comparison(&mut self, test: Inst, holds: bool) {
        let (a, b) = (test.operand(0), test.operand(1));
        match (test.op, holds) {
            (Op::FitsTag, true) => self.narrow(a, Range::TAGGED),
            (Op::IntLt, true) => self.learn_order(a, b, 1),
            (Op::IntLt, false) => self.learn_order(b, a, 0),
            (Op::IntBetween, true) => {
                self.learn_order(b, a, 0);
                self.learn_order(a, test.operand(2), 1);
            }
            (Op::UintLt, true) if self.range(b).min >= 0 => {
                self.narrow(a, Range::up_to(i64::MAX));
                self.learn_order(a, b, 1);
            }
            (Op::UintLt, false) if self.range(a).min >= 0 => {
                self.narrow(b, Range::up_to(i64::MAX));
                self.learn_order(b, a, 0);
            }
            (Op::IntEq, true) => {
                self.refine(a, self.range(b), self.bits(b));
                self.refine(b, self.range(a), self.bits(a));
            }
            (Op::IntEq, false) if let Some(n) = self.known_int(b) => {
                let (Range { min, max }, unknown) = (self.range(a), self.bits(a).unknown());
                let (min, max) = (min.saturating_add((min == n).into()), max.saturating_sub((max == n).into()));
                // If only one bit can tell it from `n`, that one does.
                let differing = if unknown.is_power_of_two() && (self.bits(a).ones ^ n as u64) & !unknown == 0 {
                    unknown
                } else {
                    0
                };
                self.refine(a, Range { min, max }, Bits::some_of(!n, differing));
            }
            _ => {}
        }
    }

    /// `low + gap <= high`.
    fn learn_order(&mut self, low: Ref, high: Ref, gap: i64) {
        self.narrow(low, Range { min: i64::MIN, max: self.range(high).max.saturating_sub(gap) });
        self.narrow(high, Range { min: self.range(low).min.saturating_add(gap), max: i64::MAX });
    }
}

/// Lets each improve the other.
pub(super) fn reconcile(range: Range, bits: Bits) -> (Range, Bits) {
    let range = range.intersect(bits.range()).unwrap_or(range);
    (range, bits.merge(Bits::of_range(range)).unwrap_or(Bits::of_range(range)))
}
