//! Fitting a result to a context. Invariant: a result is rounded once, from a value that is exact or ends in a sticky digit.

use super::Coefficient::Small;
use super::coefficient::{Dropped, POWERS, small_digits, small_truncated};
use super::status::*;
use super::{Calculator, Coefficient, Kind, Number, is_too_long};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    ZeroFiveUp,
}

impl Rounding {
    /// In the order of the variants.
    pub const ALL: [(Rounding, &str); 8] = [
        (Rounding::Up, "ROUND_UP"),
        (Rounding::Down, "ROUND_DOWN"),
        (Rounding::Ceiling, "ROUND_CEILING"),
        (Rounding::Floor, "ROUND_FLOOR"),
        (Rounding::HalfUp, "ROUND_HALF_UP"),
        (Rounding::HalfDown, "ROUND_HALF_DOWN"),
        (Rounding::HalfEven, "ROUND_HALF_EVEN"),
        (Rounding::ZeroFiveUp, "ROUND_05UP"),
    ];

    /// Whether it goes away from zero, given that something was dropped.
    #[inline(always)]
    fn increments(self, is_negative: bool, kept: &Coefficient, dropped: Dropped) -> bool {
        match self {
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::Ceiling => !is_negative,
            Rounding::Floor => is_negative,
            Rounding::HalfUp => dropped >= Dropped::Half,
            Rounding::HalfDown => dropped > Dropped::Half,
            Rounding::HalfEven => dropped > Dropped::Half || dropped == Dropped::Half && kept.is_odd(),
            Rounding::ZeroFiveUp => kept.modulo(5) == 0,
        }
    }
}

impl Number {
    /// A finite number with another exponent, and whether that has changed its value.
    #[inline(always)]
    pub(super) fn rescaled(&self, exponent: i64, rounding: Rounding) -> (Number, bool) {
        if exponent <= self.exponent {
            return (
                Number::finite(self.is_negative, self.coefficient.padded(self.exponent - exponent), exponent),
                false,
            );
        }
        let (mut kept, dropped) = self.coefficient.truncated(exponent - self.exponent);
        let is_inexact = dropped != Dropped::Nothing;
        if is_inexact && rounding.increments(self.is_negative, &kept, dropped) {
            kept = kept.plus(&Coefficient::ONE);
        }
        (Number::finite(self.is_negative, kept, exponent), is_inexact)
    }

    /// The same, for the exponent that leaves it `digits` digits.
    #[inline]
    pub(super) fn with_length(&self, digits: i64, rounding: Rounding) -> (Number, bool) {
        let (rounded, is_inexact) = self.rescaled(self.adjusted() + 1 - digits, rounding);
        let has_carried = is_inexact && rounded.coefficient.digits() > digits;
        (if has_carried { rounded.rescaled(rounded.exponent + 1, rounding).0 } else { rounded }, is_inexact)
    }
}

impl Calculator {
    /// Rounds to the precision, and brings the exponent within its limits.
    #[inline(always)]
    pub fn finish(&mut self, a: Number) -> Number {
        if let Small(n) = a.coefficient
            && let excess = (small_digits(n) - self.precision).max(0)
            && a.is_finite()
            && a.exponent >= self.min_exponent
            && a.exponent + excess < self.top_exponent()
        {
            let (kept, carry) = if excess > 0 { self.shorten_small(a.is_negative, n, excess) } else { (n, 0) };
            return Number::finite(a.is_negative, Small(kept), a.exponent + excess + carry);
        }
        self.finish_any(a)
    }

    /// Most results come through here, so it keeps to registers. It also says whether rounding up has added a digit.
    #[inline]
    fn shorten_small(&mut self, is_negative: bool, n: u128, excess: i64) -> (u128, i64) {
        let (kept, dropped) = small_truncated(n, excess);
        self.status |= if dropped == Dropped::Nothing { ROUNDED } else { ROUNDED | INEXACT };
        let goes_up = dropped != Dropped::Nothing && self.rounding.increments(is_negative, &Small(kept), dropped);
        let (rounded, limit) = (kept + u128::from(goes_up), self.precision as usize);
        if rounded == POWERS[limit] { (POWERS[limit - 1], 1) } else { (rounded, 0) }
    }

    #[inline(never)]
    fn finish_any(&mut self, mut a: Number) -> Number {
        if !a.is_finite() {
            let room = self.payload_room();
            if a.coefficient.digits() > room {
                a.coefficient = a.coefficient.div_rem(&Coefficient::ONE.padded(room)).1;
            }
            return a;
        } else if a.is_zero() {
            let exponent = a.exponent.clamp(self.tiny_exponent(), self.greatest_stored_exponent());
            self.status |= if exponent == a.exponent { 0 } else { CLAMPED };
            return Number { exponent, ..a };
        }
        let (digits, exponent) = (a.coefficient.digits(), a.exponent);
        if exponent + digits <= self.min_exponent {
            self.status |= SUBNORMAL;
            if exponent < self.tiny_exponent() {
                let (rounded, is_inexact) = a.rescaled(self.tiny_exponent(), self.rounding);
                self.status |= if is_inexact { ROUNDED | INEXACT | UNDERFLOW } else { ROUNDED };
                self.status |= if rounded.is_zero() { CLAMPED } else { 0 };
                return rounded;
            }
        } else if digits > self.precision {
            let (rounded, is_inexact) = a.with_length(self.precision, self.rounding);
            self.status |= if is_inexact { ROUNDED | INEXACT } else { ROUNDED };
            a = rounded;
        }
        if a.exponent + digits.min(self.precision) - 1 > self.max_exponent {
            self.overflow(a.is_negative)
        } else if a.exponent <= self.greatest_stored_exponent() {
            a
        } else if is_too_long(a.exponent - self.top_exponent()) {
            self.fail(NO_MEMORY)
        } else {
            self.status |= CLAMPED;
            a.rescaled(self.top_exponent(), self.rounding).0
        }
    }

    fn overflow(&mut self, is_negative: bool) -> Number {
        self.status |= OVERFLOW | INEXACT | ROUNDED;
        if self.rounding.increments(is_negative, &9.into(), Dropped::AboveHalf) {
            Number::special(Kind::Infinite, is_negative)
        } else if is_too_long(self.precision) {
            self.fail(NO_MEMORY)
        } else {
            let nines = Coefficient::ONE.padded(self.precision).minus(&Coefficient::ONE);
            Number::finite(is_negative, nines, self.top_exponent())
        }
    }

    fn payload_room(&self) -> i64 {
        self.precision - i64::from(self.clamps)
    }

    /// For a number that is being converted to this context.
    pub fn admit(&mut self, a: Number) -> Number {
        let is_too_long = a.is_nan() && !a.coefficient.is_zero() && a.coefficient.digits() > self.payload_room();
        if is_too_long { self.fail(BAD_SYNTAX) } else { self.finish(a) }
    }

    /// For one that is being converted exactly, which its exponent may not allow.
    pub fn admit_exactly(&mut self, a: Number) -> Number {
        let mut widest = Calculator::WIDEST;
        let result = widest.finish(a);
        if widest.status & (ROUNDED | CLAMPED) == 0 { result } else { self.fail(INVALID) }
    }
}
