//! Arithmetic on complex numbers. Invariant: a real operand has no imaginary part, rather than one of zero, which
//! would change the sign of a zero and turn an infinity into a NaN.
//!
//! Where the usual formula gives NaN for both parts of an infinite or zero result, it is recovered as Annex G of C99 says.

use super::numeric::division_by_zero;
use crate::prelude::*;

/// Whole exponents up to this are done by multiplying, which is faster and more exact than going through the angle.
const MAX_MULTIPLIED_EXPONENT: f64 = 100.0;

/// The value of a complex number.
#[derive(Clone, Copy, Data, Root)]
pub struct Parts {
    pub real: f64,
    pub imaginary: f64,
}

/// A real or a complex number.
#[derive(Clone, Copy, Data, Root)]
pub struct Operand {
    pub real: f64,
    pub imaginary: Option<f64>,
}

#[traced]
impl IntoValue for Parts {
    fn into_value(self) -> Value {
        Complex::new(self.real, self.imaginary).value()
    }
}

#[traced]
impl Parts {
    pub fn of(number: Complex) -> Parts {
        Parts { real: number.real(), imaginary: number.imaginary() }
    }

    pub fn operand(self) -> Operand {
        Operand { real: self.real, imaginary: Some(self.imaginary) }
    }

    pub fn is_zero(self) -> bool {
        self.real == 0.0 && self.imaginary == 0.0
    }

    fn is_finite(self) -> bool {
        self.real.is_finite() && self.imaginary.is_finite()
    }

    fn is_infinite(self) -> bool {
        self.real.abs() == f64::INFINITY || self.imaginary.abs() == f64::INFINITY
    }

    fn is_undefined(self) -> bool {
        self.real.is_nan() && self.imaginary.is_nan()
    }

    fn scaled(self, factor: f64) -> Parts {
        Parts { real: self.real * factor, imaginary: self.imaginary * factor }
    }

    fn plain_product(self, other: Parts) -> Parts {
        Parts {
            real: self.real * other.real - self.imaginary * other.imaginary,
            imaginary: self.real * other.imaginary + self.imaginary * other.real,
        }
    }

    fn times(self, other: Parts) -> Parts {
        let result = self.plain_product(other);
        if result.is_undefined() { recover_product(self, other) } else { result }
    }

    pub fn magnitude(self) -> Result<f64> {
        let distance = hypotenuse(self.real, self.imaginary);
        if !distance.is_finite() && self.is_finite() {
            return Err(Type::OverflowError.fixed_error("absolute value too large"));
        }
        Ok(distance)
    }
}

impl Parts {
    /// Of an infinite number: each part as a one if it is infinite and a zero if not, with its sign.
    fn direction(self) -> Parts {
        let unit = |part: f64| f64::from(u8::from(part.is_infinite())).copysign(part);
        Parts { real: unit(self.real), imaginary: unit(self.imaginary) }
    }

    fn without_nans(self) -> Parts {
        let cleared = |part: f64| if part.is_nan() { 0.0_f64.copysign(part) } else { part };
        Parts { real: cleared(self.real), imaginary: cleared(self.imaginary) }
    }
}

#[traced]
impl Operand {
    pub fn parts(self) -> Parts {
        Parts { real: self.real, imaginary: self.imaginary.unwrap_or(0.0) }
    }

    /// A term of a sum. An absent one is -0.0, since adding that changes nothing.
    fn imaginary_times(self, factor: f64) -> f64 {
        if let Some(part) = self.imaginary { part * factor } else { -0.0 }
    }

    /// The product with the conjugate of `other`.
    fn times_conjugate(self, other: Parts) -> Parts {
        Parts {
            real: self.real * other.real + self.imaginary_times(other.imaginary),
            imaginary: self.imaginary_times(other.real) - self.real * other.imaginary,
        }
    }
}

#[residual(pure)]
fn hypotenuse(x: f64, y: f64) -> f64 {
    x.hypot(y)
}

#[traced]
pub fn sum(a: Operand, b: Operand) -> Result<Parts> {
    Ok(Parts { real: a.real + b.real, imaginary: a.imaginary.unwrap_or(-0.0) + b.imaginary.unwrap_or(-0.0) })
}

#[traced]
pub fn difference(a: Operand, b: Operand) -> Result<Parts> {
    Ok(Parts { real: a.real - b.real, imaginary: a.imaginary.unwrap_or(-0.0) - b.imaginary.unwrap_or(0.0) })
}

#[traced]
pub fn product(a: Operand, b: Operand) -> Result<Parts> {
    Ok(if b.imaginary.is_none() {
        a.parts().scaled(b.real)
    } else if a.imaginary.is_none() {
        b.parts().scaled(a.real)
    } else {
        a.parts().times(b.parts())
    })
}

#[residual(pure)]
#[cold]
fn recover_product(a: Parts, b: Parts) -> Parts {
    let overflowed = a.scaled(b.real).is_infinite() || a.scaled(b.imaginary).is_infinite();
    if !(a.is_infinite() || b.is_infinite() || overflowed) {
        return a.plain_product(b);
    }
    let tamed = |factor: Parts| if factor.is_infinite() { factor.direction() } else { factor.without_nans() };
    tamed(a).plain_product(tamed(b)).scaled(f64::INFINITY)
}

/// By Smith's method: dividing through by the divisor's larger part avoids squaring it, which could overflow.
#[traced]
pub fn quotient(a: Operand, b: Operand) -> Result<Parts> {
    let divisor = b.parts();
    if divisor.is_zero() {
        return Err(division_by_zero());
    } else if b.imaginary.is_none() {
        return Ok(Parts { real: a.real / b.real, imaginary: a.parts().imaginary / b.real });
    }
    let reduced = if divisor.real.abs() >= divisor.imaginary.abs() {
        Parts { real: 1.0, imaginary: divisor.imaginary / divisor.real }
    } else {
        Parts { real: divisor.real / divisor.imaginary, imaginary: 1.0 }
    };
    let (numerator, denominator) = (a.times_conjugate(reduced), b.times_conjugate(reduced).real);
    let result = Parts { real: numerator.real / denominator, imaginary: numerator.imaginary / denominator };
    Ok(if result.is_undefined() { recover_quotient(a, divisor) } else { result })
}

#[residual(pure)]
#[cold]
fn recover_quotient(a: Operand, b: Parts) -> Parts {
    if a.imaginary.is_some() && a.parts().is_infinite() && b.is_finite() {
        a.parts().direction().operand().times_conjugate(b).scaled(f64::INFINITY)
    } else if a.parts().is_finite() && b.is_infinite() {
        a.times_conjugate(b.direction()).scaled(0.0)
    } else {
        Parts { real: f64::NAN, imaginary: f64::NAN }
    }
}

/// Unlike the other operators, it takes a real operand as a complex one.
#[traced]
pub fn power(a: Operand, b: Operand) -> Result<Parts> {
    let (base, exponent) = (a.parts(), b.parts());
    let is_small = exponent.imaginary == 0.0 && exponent.real.abs() <= MAX_MULTIPLIED_EXPONENT;
    let outcome = if is_small && (exponent.real as i64) as f64 == exponent.real {
        whole_power(base, exponent.real as i64)
    } else {
        polar_power(base, exponent)
    };
    match outcome {
        None => Err(Type::ZeroDivisionError.fixed_error("zero to a negative or complex power")),
        Some(result) if result.is_infinite() => Err(Type::OverflowError.fixed_error("complex exponentiation")),
        Some(result) => Ok(result),
    }
}

#[traced]
fn whole_power(base: Parts, exponent: i64) -> Option<Parts> {
    let one = Parts { real: 1.0, imaginary: 0.0 };
    let mut result = one;
    let mut square = base;
    let mut bits = exponent.max(-exponent);
    #[unroll]
    while bits != 0 {
        if bits & 1 != 0 {
            result = result.times(square);
        }
        bits >>= 1;
        if bits != 0 {
            square = square.times(square);
        }
    }
    if exponent < 0 { quotient(one.operand(), result.operand()).ok() } else { Some(result) }
}

/// `None` outside the domain, which an infinite angle is too.
#[residual(pure)]
fn polar_power(base: Parts, exponent: Parts) -> Option<Parts> {
    if base.is_zero() {
        let is_pole = exponent.imaginary != 0.0 || exponent.real < 0.0;
        return (!is_pole).then_some(Parts { real: 0.0, imaginary: 0.0 });
    }
    let (radius, angle) = (base.real.hypot(base.imaginary), base.imaginary.atan2(base.real));
    let (mut length, mut phase) = (radius.powf(exponent.real), angle * exponent.real);
    if exponent.imaginary != 0.0 {
        length *= (-angle * exponent.imaginary).exp();
        phase += exponent.imaginary * radius.ln();
    }
    (!phase.is_infinite()).then(|| Parts { real: phase.cos(), imaginary: phase.sin() }.scaled(length))
}
