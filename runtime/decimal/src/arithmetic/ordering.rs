//! Comparing numbers. Invariant: a coefficient is padded only to the length of the other.

use super::status::INVALID;
use super::{Calculator, Kind, Number};
use std::cmp::Ordering;

impl Number {
    /// Neither is a NaN.
    #[inline]
    fn order_of_magnitude(&self, other: &Number) -> Ordering {
        let (x, y, gap) = (&self.coefficient, &other.coefficient, self.exponent - other.exponent);
        if !self.is_finite() || !other.is_finite() {
            self.is_infinite().cmp(&other.is_infinite())
        } else if gap == 0 || x.is_zero() || y.is_zero() {
            x.cmp(y)
        } else {
            let by_digits = || if gap > 0 { x.padded(gap).cmp(y) } else { x.cmp(&y.padded(-gap)) };
            self.adjusted().cmp(&other.adjusted()).then_with(by_digits)
        }
    }

    /// `None` if either is a NaN.
    #[inline]
    pub fn order(&self, other: &Number) -> Option<Ordering> {
        Some(match (self.is_negative, other.is_negative) {
            _ if self.is_nan() || other.is_nan() => return None,
            (false, false) => self.order_of_magnitude(other),
            (true, true) => other.order_of_magnitude(self),
            _ if self.is_zero() && other.is_zero() => Ordering::Equal,
            (mine, theirs) => theirs.cmp(&mine),
        })
    }

    /// A word that compares with others as the number does, unless that is too long or too extreme to have one.
    pub fn rank(&self) -> Option<i64> {
        const DIGITS: i64 = 16;
        const DIGIT_BITS: u32 = 10_i64.pow(DIGITS as u32).ilog2() + 1;
        const EXPONENTS: i64 = 1 << (i64::BITS - 1 - DIGIT_BITS);
        let (spare, biased) = (DIGITS - self.coefficient.digits(), self.adjusted() + EXPONENTS / 2);
        if self.is_zero() {
            return Some(0);
        } else if !self.is_finite() || spare < 0 || !(0..EXPONENTS).contains(&biased) {
            return None;
        }
        let magnitude = biased << DIGIT_BITS | self.coefficient.padded(spare).to_i64()?;
        Some(if self.is_negative { -magnitude } else { magnitude })
    }

    /// Tells apart all representations.
    pub fn total_order(&self, other: &Number) -> Ordering {
        let rank = |it: &Number| [Kind::Signaling, Kind::Quiet].iter().position(|&kind| kind == it.kind);
        let unsigned = if self.is_nan() || other.is_nan() {
            (rank(self), &self.coefficient).cmp(&(rank(other), &other.coefficient))
        } else {
            self.order_of_magnitude(other).then(self.exponent.cmp(&other.exponent))
        };
        other.is_negative.cmp(&self.is_negative).then(if self.is_negative { unsigned.reverse() } else { unsigned })
    }

    pub fn has_quantum_of(&self, other: &Number) -> bool {
        self.is_nan() && other.is_nan() || self.kind == other.kind && self.exponent == other.exponent
    }
}

impl Calculator {
    pub fn compare(&mut self, a: &Number, b: &Number) -> Number {
        self.propagate(&[a, b]).unwrap_or_else(|| Number::integer(a.order(b).map_or(0, |order| order as i64)))
    }

    pub fn compare_signal(&mut self, a: &Number, b: &Number) -> Number {
        self.status |= if a.is_nan() || b.is_nan() { INVALID } else { 0 };
        self.compare(a, b)
    }

    /// The operand that is on that `side` of the other. A number is preferred to a quiet NaN.
    pub fn extreme(&mut self, a: &Number, b: &Number, side: Ordering, by_magnitude: bool) -> Number {
        let chosen = match (a.kind, b.kind) {
            (Kind::Quiet, _) if !b.is_nan() => b,
            (_, Kind::Quiet) if !a.is_nan() => a,
            _ if let Some(nan) = self.propagate(&[a, b]) => return nan,
            _ => {
                let first = if by_magnitude { a.order_of_magnitude(b) } else { Ordering::Equal };
                if first.then_with(|| a.total_order(b)) == side { a } else { b }
            }
        };
        self.finish(chosen.clone())
    }
}
