//! To and from ints and floats. Invariant: equal numbers hash alike, whatever their types.

use super::{Coefficient, Kind, Number, Rounding, is_too_long};
use dashu_int::ops::Gcd;
use dashu_int::{IBig, Sign, UBig};
use sidewinder_text::hash;

const HASH_MODULUS: u64 = (1 << 61) - 1;
const INVERSE_OF_TEN: u64 = 2_075_258_708_292_324_556;
const _: () = assert!(hash_product(INVERSE_OF_TEN, 10) == 1);

const fn hash_product(a: u64, b: u64) -> u64 {
    let product = a as u128 * b as u128;
    ((product as u64 & HASH_MODULUS) + (product >> 61) as u64) % HASH_MODULUS
}

/// The powers of ten that a float holds exactly.
const EXACT_POWERS: [f64; 23] = {
    let (mut powers, mut index) = ([1.0; 23], 1);
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10.0;
        index += 1;
    }
    powers
};

impl Number {
    pub fn from_big(n: IBig) -> Number {
        let (sign, magnitude) = n.into_parts();
        Number::finite(sign == Sign::Negative, magnitude.into(), 0)
    }

    pub fn from_float(x: f64) -> Number {
        let is_negative = x.is_sign_negative();
        if x.is_nan() {
            return Number::special(Kind::Quiet, false);
        } else if x.is_infinite() || x == 0.0 {
            return Number::special(if x == 0.0 { Kind::Finite } else { Kind::Infinite }, is_negative);
        }
        let (mantissa, exponent) = sidewinder_text::float::decompose(x);
        let (odd, twos) =
            (UBig::from(mantissa >> mantissa.trailing_zeros()), exponent + mantissa.trailing_zeros() as i32);
        let magnitude = if twos < 0 { odd * UBig::from(5_u8).pow(-twos as usize) } else { odd << twos as usize };
        Number::finite(is_negative, magnitude.into(), twos.min(0).into())
    }

    /// Correctly rounded.
    pub fn to_float(&self) -> f64 {
        let exact = self.coefficient.to_i64().filter(|&n| n < 1 << f64::MANTISSA_DIGITS).map(|n| n as f64);
        let magnitude = match (exact, EXACT_POWERS.get(self.exponent.unsigned_abs() as usize)) {
            _ if self.is_nan() => f64::NAN,
            _ if self.is_infinite() => f64::INFINITY,
            (Some(n), Some(power)) if self.exponent < 0 => n / power,
            (Some(n), Some(power)) => n * power,
            _ => self.coefficient.with_digits(|digits| {
                format!("0.{digits}e{}", (self.adjusted() + 1).clamp(-999, 999)).parse().expect("it is a numeral")
            }),
        };
        if self.is_negative { -magnitude } else { magnitude }
    }

    /// For a finite number. `None` does not always mean that it would not fit.
    pub fn to_word(&self, rounding: Rounding) -> Option<i64> {
        let magnitude = (self.exponent <= 0).then(|| self.rescaled(0, rounding).0.coefficient.to_i64())??;
        Some(if self.is_negative { -magnitude } else { magnitude })
    }

    /// For a finite number. `None` if there would be too many digits.
    pub fn to_integer(&self, rounding: Rounding) -> Option<IBig> {
        (self.is_zero() || !is_too_long(self.exponent)).then(|| {
            let magnitude = self.rescaled(0, rounding).0.coefficient.big().into_owned();
            IBig::from_parts(if self.is_negative { Sign::Negative } else { Sign::Positive }, magnitude)
        })
    }

    /// The same for a ratio, which is in its lowest terms.
    pub fn to_ratio(&self) -> Option<(IBig, IBig)> {
        let places = Some(if self.is_zero() { 0 } else { (-self.exponent).max(0) }).filter(|&n| !is_too_long(n))?;
        let numerator = Number { exponent: self.exponent + places, ..self.clone() }.to_integer(Rounding::Down)?;
        let denominator = IBig::from(Coefficient::ONE.padded(places).big().into_owned());
        let common = IBig::from((&numerator).gcd(&denominator));
        Some((numerator / &common, denominator / common))
    }

    /// `None` for a NaN.
    pub fn hash(&self) -> Option<i64> {
        if !self.is_finite() {
            return hash::float(self.to_float());
        }
        let (mut residue, mut count) = (self.coefficient.modulo(HASH_MODULUS), self.exponent.unsigned_abs());
        let mut factor = if self.exponent < 0 { INVERSE_OF_TEN } else { 10 };
        while count > 0 {
            residue = if count & 1 == 1 { hash_product(residue, factor) } else { residue };
            (factor, count) = (hash_product(factor, factor), count >> 1);
        }
        Some(hash::int(if self.is_negative { -(residue as i64) } else { residue as i64 }))
    }
}
