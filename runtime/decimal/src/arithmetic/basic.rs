//! Signs, sums, products and quotients. Invariant: the work follows the operands' digits and the precision, and not the
//! distance between their exponents.

use super::coefficient::{Dropped, SMALL_DIGITS};
use super::status::*;
use super::{Calculator, Coefficient, Kind, Number, Rounding, Status, is_too_long};
use std::cmp::Ordering;

/// A finite number's magnitude, in units of ten to the `exponent`, which is no greater than its own.
#[inline]
fn aligned(a: &Number, exponent: i64) -> Coefficient {
    a.coefficient.padded(a.exponent - exponent)
}

impl Calculator {
    fn signed(&mut self, a: &Number, is_negative: bool) -> Number {
        let keeps_sign = !a.is_zero() || self.rounding == Rounding::Floor;
        self.propagate(&[a]).unwrap_or_else(|| self.finish(a.with_sign(is_negative && keeps_sign)))
    }

    pub fn plus(&mut self, a: &Number) -> Number {
        self.signed(a, a.is_negative)
    }

    pub fn minus(&mut self, a: &Number) -> Number {
        self.signed(a, !a.is_negative)
    }

    pub fn abs(&mut self, a: &Number) -> Number {
        self.signed(a, false)
    }

    #[inline]
    pub fn add(&mut self, a: &Number, b: &Number) -> Number {
        self.sum(a, b, b.is_negative)
    }

    #[inline]
    pub fn subtract(&mut self, a: &Number, b: &Number) -> Number {
        self.sum(a, b, !b.is_negative)
    }

    fn sum(&mut self, a: &Number, b: &Number, b_is_negative: bool) -> Number {
        if !a.is_finite() || !b.is_finite() {
            return self.propagate(&[a, b]).unwrap_or_else(|| match (a.is_finite(), b.is_finite()) {
                (false, false) if a.is_negative != b_is_negative => self.fail(INVALID),
                (false, _) => a.clone(),
                _ => b.with_sign(b_is_negative),
            });
        }
        let lined_up = if a.exponent >= b.exponent {
            self.line_up(a, b)
        } else {
            self.line_up(b, a).map(|(y, x, exponent)| (x, y, exponent))
        };
        let Some((x, y, exponent)) = lined_up else { return self.fail(NO_MEMORY) };
        let (is_negative, coefficient) = match x.cmp(&y) {
            _ if a.is_negative == b_is_negative => (b_is_negative, x.plus(&y)),
            Ordering::Greater => (a.is_negative, x.minus(&y)),
            Ordering::Less => (b_is_negative, y.minus(&x)),
            Ordering::Equal => (self.rounding == Rounding::Floor, Coefficient::ZERO),
        };
        self.finish(Number::finite(is_negative, coefficient, exponent))
    }

    /// Two terms with one exponent. The digits of `fine` that are too far down to be rounded to become one sticky digit.
    #[inline(always)]
    fn line_up(&self, coarse: &Number, fine: &Number) -> Option<(Coefficient, Coefficient, i64)> {
        if coarse.exponent == fine.exponent || coarse.is_zero() {
            return Some((coarse.coefficient.clone(), fine.coefficient.clone(), fine.exponent));
        }
        let first = coarse.adjusted();
        let last = coarse.exponent.min(first - self.precision - 1);
        // So much smaller a term cancels at most one digit.
        let (tail, exponent) = if fine.exponent < last - 1 && fine.adjusted() < first - 1 {
            let (kept, dropped) = fine.coefficient.truncated(last - fine.exponent);
            (kept.with_sticky_digit(dropped != Dropped::Nothing), last - 1)
        } else {
            (fine.coefficient.clone(), fine.exponent)
        };
        (!is_too_long(first - exponent)).then(|| (aligned(coarse, exponent), tail, exponent))
    }

    #[inline(always)]
    pub fn multiply(&mut self, a: &Number, b: &Number) -> Number {
        let product = self.product(a, b, self.precision);
        self.finish(product)
    }

    /// `a * b + c`, rounded once.
    pub fn fma(&mut self, a: &Number, b: &Number, c: &Number) -> Number {
        let product = self.product(a, b, i64::MAX);
        if self.status & INVALID == 0 { self.add(&product, c) } else { product }
    }

    /// Exact enough to be rounded to `precision` digits.
    #[inline(always)]
    fn product(&mut self, a: &Number, b: &Number, precision: i64) -> Number {
        let is_negative = a.is_negative != b.is_negative;
        if !a.is_finite() || !b.is_finite() {
            return self.propagate(&[a, b]).unwrap_or_else(|| {
                if a.is_zero() || b.is_zero() {
                    self.fail(INVALID)
                } else {
                    Number::special(Kind::Infinite, is_negative)
                }
            });
        }
        let (coefficient, scale) = a.coefficient.times_for(&b.coefficient, precision);
        Number::finite(is_negative, coefficient, a.exponent + b.exponent + scale)
    }

    /// What both kinds of quotient are if an operand is a NaN, the dividend is infinite or the divisor is zero.
    #[inline(always)]
    fn unusual_quotient(&mut self, a: &Number, b: &Number) -> Option<Number> {
        if a.is_finite() && !b.is_nan() && !b.is_zero() {
            return None;
        }
        Some(self.propagate(&[a, b]).unwrap_or_else(|| match a.kind {
            Kind::Infinite if b.is_infinite() => self.fail(INVALID),
            _ if a.is_zero() => self.fail(DIVISION_UNDEFINED),
            _ => {
                self.status |= if a.is_finite() { DIVISION_BY_ZERO } else { 0 };
                Number::special(Kind::Infinite, a.is_negative != b.is_negative)
            }
        }))
    }

    pub fn divide(&mut self, a: &Number, b: &Number) -> Number {
        let (is_negative, ideal) = (a.is_negative != b.is_negative, a.exponent - b.exponent);
        if let Some(result) = self.unusual_quotient(a, b) {
            return result;
        } else if b.is_infinite() {
            self.status |= CLAMPED;
            return Number::finite(is_negative, Coefficient::ZERO, self.tiny_exponent());
        } else if a.is_zero() {
            return self.finish(Number::finite(is_negative, Coefficient::ZERO, ideal));
        }
        let (x, y) = (&a.coefficient, &b.coefficient);
        let wanted = (y.digits() - x.digits() + self.precision + 1).max(0);
        // An exact quotient has no more places than the divisor has bits, so it needs little of a vast precision.
        let enough_if_exact = y.digits() * 4 + SMALL_DIGITS;
        let (mut quotient, mut places, mut is_exact) = x.over(y, wanted.min(enough_if_exact));
        if !is_exact && places < wanted {
            if is_too_long(wanted) {
                return self.fail(NO_MEMORY);
            }
            (quotient, places, is_exact) = x.over(y, wanted);
        }
        let (coefficient, shift) =
            if is_exact { quotient.stripped(places) } else { (quotient.with_sticky_digit(true), -1) };
        self.finish(Number::finite(is_negative, coefficient, ideal - places + shift))
    }

    /// The whole quotient and the remainder, neither rounded. `a` is finite, and `b` is no NaN and not zero.
    fn whole_division(&self, a: &Number, b: &Number) -> Result<(Number, Number), Status> {
        let whole = |quotient| Number::finite(a.is_negative != b.is_negative, quotient, 0);
        if b.is_infinite() {
            return Ok((whole(Coefficient::ZERO), a.clone()));
        }
        let (exponent, length) = (a.exponent.min(b.exponent), a.adjusted() - b.adjusted());
        let (quotient, remainder) = match length {
            _ if a.is_zero() || length < 0 => (Coefficient::ZERO, aligned(a, exponent)),
            _ if length > self.precision => return Err(DIVISION_IMPOSSIBLE),
            _ if is_too_long(length) => return Err(NO_MEMORY),
            _ => aligned(a, exponent).div_rem(&aligned(b, exponent)),
        };
        if quotient.digits() > self.precision {
            return Err(DIVISION_IMPOSSIBLE);
        }
        Ok((whole(quotient), Number::finite(a.is_negative, remainder, exponent)))
    }

    pub fn divide_int(&mut self, a: &Number, b: &Number) -> Number {
        self.unusual_quotient(a, b).unwrap_or_else(|| match self.whole_division(a, b) {
            Ok((quotient, _)) if b.is_infinite() => quotient,
            Ok((quotient, _)) => self.finish(quotient),
            Err(reason) => self.fail(reason),
        })
    }

    pub fn remainder(&mut self, a: &Number, b: &Number) -> Number {
        if let Some(nan) = self.propagate(&[a, b]) {
            return nan;
        } else if a.is_infinite() || b.is_zero() {
            return self.fail(if a.is_zero() { DIVISION_UNDEFINED } else { INVALID });
        }
        match self.whole_division(a, b) {
            Ok((_, remainder)) => self.finish(remainder),
            Err(reason) => self.fail(reason),
        }
    }

    pub fn divmod(&mut self, a: &Number, b: &Number) -> (Number, Number) {
        if let Some(quotient) = self.unusual_quotient(a, b) {
            return (quotient, self.remainder(a, b));
        }
        match self.whole_division(a, b) {
            Ok((quotient, remainder)) if b.is_infinite() => (quotient, self.finish(remainder)),
            Ok((quotient, remainder)) => (self.finish(quotient), self.finish(remainder)),
            Err(reason) => (self.fail(reason), self.fail(reason)),
        }
    }
}
