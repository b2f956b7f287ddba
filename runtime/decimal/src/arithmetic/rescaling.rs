//! The operations that choose an exponent.

use super::status::*;
use super::{Calculator, Number, is_too_long};

impl Calculator {
    pub fn quantize(&mut self, a: &Number, pattern: &Number) -> Number {
        if !a.is_finite() || !pattern.is_finite() {
            let nan = self.propagate(&[a, pattern]);
            return nan.unwrap_or_else(|| if a.kind == pattern.kind { a.clone() } else { self.fail(INVALID) });
        }
        let exponent = pattern.exponent;
        if exponent > self.max_exponent || exponent < self.tiny_exponent() {
            return self.fail(INVALID);
        } else if a.is_zero() {
            return self.finish(Number { exponent, ..a.clone() });
        }
        let length = a.adjusted() + 1 - exponent;
        if length > self.precision || is_too_long(length) {
            return self.fail(if length > self.precision { INVALID } else { NO_MEMORY });
        }
        let (result, is_inexact) = a.rescaled(exponent, self.rounding);
        if result.coefficient.digits() > self.precision || result.adjusted() > self.max_exponent {
            return self.fail(INVALID);
        }
        self.status |= if exponent > a.exponent { ROUNDED } else { 0 } | if is_inexact { INEXACT } else { 0 };
        self.finish(result)
    }

    pub fn nearest_integer_exact(&mut self, a: &Number) -> Number {
        if a.exponent >= 0 {
            return self.propagate(&[a]).unwrap_or_else(|| a.clone());
        }
        let (result, is_inexact) = a.rescaled(0, self.rounding);
        self.status |= if a.is_zero() { 0 } else { ROUNDED } | if is_inexact { INEXACT } else { 0 };
        result
    }

    pub fn nearest_integer(&mut self, a: &Number) -> Number {
        let result = self.nearest_integer_exact(a);
        self.status &= !(ROUNDED | INEXACT);
        result
    }

    pub fn normalize(&mut self, a: &Number) -> Number {
        let a = self.propagate(&[a]).unwrap_or_else(|| self.finish(a.clone()));
        if !a.is_finite() || a.is_zero() {
            return Number { exponent: 0, ..a };
        }
        let (coefficient, zeros) = a.coefficient.stripped(self.greatest_stored_exponent() - a.exponent);
        Number::finite(a.is_negative, coefficient, a.exponent + zeros)
    }

    pub fn scaleb(&mut self, a: &Number, b: &Number) -> Number {
        if let Some(nan) = self.propagate(&[a, b]) {
            return nan;
        }
        let is_fit =
            |&distance: &i64| b.is_finite() && b.exponent == 0 && distance <= 2 * (self.max_exponent + self.precision);
        match b.coefficient.to_i64().filter(is_fit) {
            None => self.fail(INVALID),
            Some(_) if a.is_infinite() => a.clone(),
            Some(distance) => {
                let exponent = a.exponent + if b.is_negative { -distance } else { distance };
                self.finish(Number { exponent, ..a.clone() })
            }
        }
    }
}
