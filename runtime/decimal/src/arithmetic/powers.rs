//! Square roots and whole powers.

use super::status::*;
use super::{Calculator, Coefficient, Number, Rounding, is_too_long};

impl Number {
    /// Its magnitude, if that is a whole number of at most 18 digits.
    fn small_whole_magnitude(&self) -> Option<i64> {
        let (whole, is_inexact) =
            (self.is_finite() && self.adjusted() < 18).then(|| self.rescaled(0, Rounding::Down))?;
        whole.coefficient.to_i64().filter(|_| !is_inexact)
    }
}

impl Calculator {
    pub fn sqrt(&mut self, a: &Number) -> Number {
        if let Some(nan) = self.propagate(&[a]) {
            return nan;
        } else if a.is_negative && !a.is_zero() {
            return self.fail(INVALID);
        } else if a.is_infinite() {
            return a.clone();
        }
        let (square, mut exponent) = (a.coefficient.padded(a.exponent & 1), a.exponent >> 1);
        let (mut root, is_exact) = square.square_root();
        if !is_exact {
            let places = (self.precision + 1 - root.digits()).max(0);
            if is_too_long(places.saturating_mul(2)) {
                return self.fail(NO_MEMORY);
            }
            (root, exponent) =
                (square.padded(2 * places).square_root().0.with_sticky_digit(true), exponent - places - 1);
        }
        self.rounding = Rounding::HalfEven;
        self.finish(Number::finite(a.is_negative, root, exponent))
    }

    /// `None` unless `b` is whole, and the result is defined and far from the limits of the exponent.
    ///
    /// CPython does not round such a power correctly, so the steps are taken at the precision that gives its digits.
    pub fn whole_power(&mut self, a: &Number, b: &Number) -> Option<Number> {
        let count = b.small_whole_magnitude().filter(|_| a.is_finite())?;
        let is_negative = a.is_negative && count % 2 == 1;
        if a.is_zero() {
            return (count > 0 && !b.is_negative).then(|| Number::finite(is_negative, Coefficient::ZERO, 0));
        } else if count == 0 {
            return Some(Number::integer(1));
        } else if a.small_whole_magnitude() == Some(1) {
            let ideal = if b.is_negative { 0 } else { count.saturating_mul(-a.exponent) };
            let zeros = Some(ideal.min(self.precision - 1)).filter(|&zeros| !is_too_long(zeros))?;
            self.status |= if zeros < ideal { ROUNDED } else { 0 };
            return Some(Number::finite(is_negative, Coefficient::ONE.padded(zeros), -zeros));
        }
        let reach = count.saturating_mul(a.adjusted().abs() + 1);
        if reach >= self.max_exponent.min(-self.min_exponent) {
            return None;
        } else if is_too_long(self.precision.min(count.saturating_mul(a.coefficient.digits()))) {
            return Some(self.fail(NO_MEMORY));
        }
        let precision = self.precision + b.adjusted() + 3 + i64::from(b.is_negative);
        let mut work = Calculator { precision, ..Calculator::WIDEST };
        let base = if b.is_negative { work.divide(&Number::integer(1), a) } else { a.clone() };
        let mut power = base.clone();
        for bit in (0..count.ilog2()).rev() {
            power = work.multiply(&power, &power);
            if count >> bit & 1 == 1 {
                power = work.multiply(&power, &base);
            }
        }
        self.status |= work.status;
        Some(self.finish(power))
    }
}
