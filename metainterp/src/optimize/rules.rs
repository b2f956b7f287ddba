//! The rules for integers. Invariant: a rule only ever simplifies, so folding ends. Constants are on the right by now,
//! where the operation commutes.

use super::Optimizer;
use super::numbers::{OVERFLOW_TESTS, width_extended};
use super::range::Range;
use sidewinder_backend::Op::{self, *};
use sidewinder_backend::{Form, Ref};

/// The first rule whose pattern fits the operation, and its second operand if that is known, gives the result.
macro_rules! rules {
    (
        |$this:ident, $op:ident, $a:ident, $b:ident, $c:ident|
        $($name:ident: $pattern:pat, ($($condition:tt)*) => $result:expr;)*
    ) => {
        #[cfg(test)]
        pub(super) const RULES: &[&str] = &[$(stringify!($name)),*];

        impl Optimizer {
            pub(super) fn simplify_integer(&mut self, $op: Op, [$a, $b, $c]: [Ref; 3]) -> Option<Ref> {
                let $this = self;
                match ($op, $this.known_int($b)) {
                    $($pattern if $($condition)* => {
                        #[cfg(test)]
                        super::tests::FIRED.with_borrow_mut(|fired| fired.insert(stringify!($name)));
                        Some($result)
                    })*
                    _ => None,
                }
            }
        }
    };
}

rules! { |o, op, a, b, c|
    zero_changes_nothing: (IntAdd | IntSub | IntXor | IntShl | IntShr | UintShr, Some(n)), (n == 0) => a;
    one_changes_nothing: (IntMul | IntDiv | UintDiv, Some(n)), (n == 1) => a;
    cancels_itself: (IntSub | IntXor, _), (a == b) => o.int(0);
    mask_keeps_all: (IntAnd, _), (a == b || o.bits(a).zeros | o.bits(b).ones == u64::MAX) => a;
    or_adds_nothing: (IntOr, _), (a == b || o.bits(a).ones | o.bits(b).zeros == u64::MAX) => a;
    already_extended: (_, _), (width_extended(op).is_some_and(|width| o.fits_signed(a, width))) => a;

    // Arithmetic that may overflow stays as it is, since the backend fuses it with its test.
    subtract_constant: (IntSub, Some(n)), (o.exact_range(op, a, b).fits()) => o.with_int(IntAdd, a, n.wrapping_neg());
    add_constants: (IntAdd, Some(n)),
        (let (x, m) = o.as_sum(a) && x != a && o.exact_range(op, a, b).fits() && let Some(sum) = m.checked_add(n)
            && o.range(x).combine(Range::of(sum), |x, y| x + y).fits())
        => o.with_int(IntAdd, x, sum);
    subtract_addend: (IntSub, None), (let Some((x, y)) = o.made_by(IntAdd, a) && (x == b || y == b))
        => if x == b { y } else { x };
    multiply_by_power_of_two: (IntMul, Some(n @ 2..)), (n.count_ones() == 1 && o.exact_range(op, a, b).fits())
        => o.with_int(IntShl, a, n.ilog2().into());
    mask_twice: (IntAnd, Some(n)), (let Some((x, mask)) = o.made_by(IntAnd, a) && let Some(m) = o.known_int(mask))
        => o.with_int(IntAnd, x, m & n);
    shift_and_back: (IntShr, Some(n @ 1..64)),
        (let Some((x, count)) = o.made_by(IntShl, a) && count == b && o.fits_signed(x, 64 - n as usize))
        => x;
    // How interpreters floor a quotient: `((x ^ sign) >> n) ^ sign`.
    floor_by_shifting: (IntXor, None),
        (let Some((shifted, count)) = o.made_by(IntShr, b) && let Some((x, sign)) = o.made_by(IntXor, shifted)
            && sign == a && o.is_sign_of(a, x))
        => o.pure(IntShr, &[x, count]);

    cannot_overflow: (_, _),
        (let Some(&(plain, _)) = OVERFLOW_TESTS.iter().find(|row| row.1 == op) && o.exact_range(plain, a, b).fits())
        => o.int(0);
    fits_tag: (FitsTag, _), (o.range(a).is_within(Range::TAGGED)) => o.int(1);
    compare_with_itself: (IntEq | IntLt | UintLt, _), (a == b) => o.int((op == IntEq).into());
    ranges_differ: (IntEq, _), (o.range(a).intersect(o.range(b)).is_none()) => o.int(0);
    bits_differ: (IntEq, _), (o.bits(a).merge(o.bits(b)).is_none()) => o.int(0);
    compare_flag: (IntEq, Some(n @ (0 | 1))), (o.is_flag(a)) => if n == 1 { a } else { o.pure(Not, &[a]) };
    ranges_are_ordered: (IntLt | UintLt, _),
        ((op == IntLt || o.are_natural(a, b)) && let Some(less) = o.range(a).is_below(o.range(b)))
        => o.int(less.into());
    nothing_is_below_zero: (UintLt, Some(n)), (n == 0) => o.int(0);
    only_the_end_matters: (IntBetween, _), (o.range(a).min >= o.range(b).max) => o.pure(IntLt, &[a, c]);
    only_the_start_matters: (IntBetween, _), (o.range(a).max < o.range(c).min) => {
        let is_before = o.pure(IntLt, &[a, b]);
        o.pure(Not, &[is_before])
    };
    outside_the_range: (IntBetween, _), (o.range(a).max < o.range(b).min || o.range(a).min >= o.range(c).max)
        => o.int(0);
    range_from_zero: (IntBetween, Some(0)), (o.range(c).min >= 0) => o.pure(UintLt, &[a, c]);

    // Where signedness makes no difference there is one form, so that equal operations are found.
    shift_natural: (UintShr, _), (o.range(a).min >= 0) => o.pure(IntShr, &[a, b]);
    compare_naturals: (IntLt, None), (o.are_natural(a, b)) => o.pure(UintLt, &[a, b]);
    divide_naturals: (UintDiv | UintRem, _), (o.are_natural(a, b))
        => o.pure(if op == UintDiv { IntDiv } else { IntRem }, &[a, b]);

    divide_by_power_of_two: (UintDiv | IntDiv, Some(n @ 2..)),
        (n.count_ones() == 1 && (op == UintDiv || o.are_natural(a, b)))
        => o.with_int(UintShr, a, n.ilog2().into());
    remainder_by_power_of_two: (UintRem | IntRem, Some(n @ 1..)),
        (n.count_ones() == 1 && (op == UintRem || o.are_natural(a, b)))
        => o.with_int(IntAnd, a, n - 1);
    divide_signed_by_power_of_two: (IntDiv, Some(n @ 2..)), (n.count_ones() == 1) => o.shift_towards_zero(a, n.ilog2());
    divide_signed: (IntDiv, Some(n)), (n.checked_abs() > Some(1)) => o.divide_signed(a, n);
    divide_unsigned: (UintDiv, Some(n)), (n > 2) => o.divide_unsigned(a, n);
    remainder_by_constant: (IntRem | UintRem, Some(n)), (n > 1 || op == IntRem && n.checked_abs() > Some(0))
        => o.remainder(op, a, n);
}

impl Optimizer {
    fn with_int(&mut self, op: Op, a: Ref, n: i64) -> Ref {
        let n = self.int(n);
        self.pure(op, &[a, n])
    }

    /// By how it is made. A range would not do: it may rest on a guard in a loop's body, which the header lacks.
    fn is_flag(&self, value: Ref) -> bool {
        self.trace.definition(value).is_some_and(|inst| inst.op.result() == Form::Flag)
            || self.made_by(IntAnd, value).is_some_and(|(_, mask)| self.trace.constant(mask) == Some(1))
    }

    fn are_natural(&self, a: Ref, b: Ref) -> bool {
        self.range(a).min >= 0 && self.range(b).min >= 0
    }

    fn fits_signed(&self, value: Ref, width: usize) -> bool {
        self.range(value).is_within(Range::of_width(width, true))
    }

    /// A shift rounds down, so a negative dividend first gains one less than the divisor.
    fn shift_towards_zero(&mut self, dividend: Ref, count: u32) -> Ref {
        let sign = self.with_int(IntShr, dividend, 63);
        let bias = self.with_int(UintShr, sign, (64 - count).into());
        let biased = self.pure(IntAdd, &[dividend, bias]);
        let quotient = self.with_int(IntShr, biased, count.into());
        self.narrow(quotient, self.range(dividend).combine(Range::of(1 << count), |x, y| x / y).wrapped());
        quotient
    }

    /// Multiplies by a reciprocal of 64 bits, rounded up, as Granlund and Montgomery do. That rounds down, so the
    /// quotient of a negative dividend is one more.
    fn divide_signed(&mut self, dividend: Ref, divisor: i64) -> Ref {
        let shift = (divisor.abs() - 1).ilog2();
        // The reciprocal's top bit is set, so as a signed factor it is 2^64 too small, which adding the dividend mends.
        let reciprocal = ((1_u128 << (64 + shift)) / u128::from(divisor.unsigned_abs()) + 1) as i64;
        let product = self.with_int(IntMulHigh, dividend, reciprocal);
        let product = self.pure(IntAdd, &[product, dividend]);
        let (floor, sign) = (self.with_int(IntShr, product, shift.into()), self.with_int(IntShr, dividend, 63));
        let quotient = self.pure(IntSub, &if divisor > 0 { [floor, sign] } else { [sign, floor] });
        self.narrow(quotient, self.range(dividend).combine(Range::of(divisor), |x, y| x / y).wrapped());
        quotient
    }

    /// Here the reciprocal has 65 bits. Its top one adds the dividend, by way of a mean, which cannot overflow.
    fn divide_unsigned(&mut self, dividend: Ref, divisor: i64) -> Ref {
        let shift = (divisor - 1).ilog2();
        let reciprocal = ((1_u128 << (65 + shift)) - 1) / divisor as u128 + 1;
        let product = self.with_int(UintMulHigh, dividend, reciprocal as i64);
        let difference = self.pure(IntSub, &[dividend, product]);
        let half = self.with_int(UintShr, difference, 1);
        let mean = self.pure(IntAdd, &[half, product]);
        self.with_int(UintShr, mean, shift.into())
    }

    fn remainder(&mut self, op: Op, dividend: Ref, divisor: i64) -> Ref {
        let quotient = self.with_int(if op == IntRem { IntDiv } else { UintDiv }, dividend, divisor.abs());
        let multiple = self.with_int(IntMul, quotient, divisor.abs());
        let remainder = self.pure(IntSub, &[dividend, multiple]);
        let signed = self.range(dividend).remainder(divisor.abs());
        self.narrow(remainder, if op == IntRem { signed } else { Range::up_to(divisor - 1) });
        remainder
    }
}
