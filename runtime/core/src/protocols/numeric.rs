//! Arithmetic on any instances of `int` and `float`, in full. It runs no Python code, so it is also their methods.

use super::complex_math::{self, Operand};
use crate::objects::{as_wide, from_wide};
use crate::prelude::*;
use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivRem};
use std::cmp::Ordering;

/// An int of more bits than this is refused before any memory is asked for.
pub const MAX_BITS: usize = 1 << 35;

/// `NotImplemented` unless both are numbers that have the operator.
#[residual(writes())]
pub fn binary(operator: BinaryOperator, a: Value, b: Value) -> Result<Value> {
    match as_wide(a).zip(as_wide(b)).and_then(|(x, y)| of_wide_ints(operator, x, y)) {
        Some(result) => Ok(from_wide(result)),
        None => of_any_numbers(operator, a, b),
    }
}

/// For the arithmetic of 64-bit hashes and generators. `None` leaves it to the general case.
#[inline(always)]
fn of_wide_ints(operator: BinaryOperator, x: i128, y: i128) -> Option<i128> {
    match operator {
        BinaryOperator::Add => x.checked_add(y),
        BinaryOperator::Subtract => x.checked_sub(y),
        BinaryOperator::Multiply => x.checked_mul(y),
        BinaryOperator::FloorDivide if y > 0 => Some(x.div_euclid(y)),
        BinaryOperator::Modulo if y > 0 => Some(x.rem_euclid(y)),
        BinaryOperator::ShiftLeft if (0..128).contains(&y) && (x << y) >> y == x => Some(x << y),
        BinaryOperator::ShiftRight if (0..128).contains(&y) => Some(x >> y),
        BinaryOperator::And => Some(x & y),
        BinaryOperator::Or => Some(x | y),
        BinaryOperator::Xor => Some(x ^ y),
        _ => None,
    }
}

#[inline(never)]
fn of_any_numbers(operator: BinaryOperator, a: Value, b: Value) -> Result<Value> {
    let are_bools = [a, b].iter().all(|&operand| operand == TRUE || operand == FALSE);
    match (as_big(a), as_big(b)) {
        (Some(x), Some(y))
            if are_bools && matches!(operator, BinaryOperator::And | BinaryOperator::Or | BinaryOperator::Xor) =>
        {
            Ok(from_bool(of_ints(operator, x, y)? != from_length(0)))
        }
        (Some(x), Some(y)) => of_ints(operator, x, y),
        _ => match (real(a)?, real(b)?) {
            (Some(x), Some(y)) => of_floats(operator, x, y),
            _ => Ok(NOT_IMPLEMENTED),
        },
    }
}

/// Any instance of `float` or `int`, as a float.
pub fn real(value: Value) -> Result<Option<f64>> {
    match as_float(value) {
        Some(x) => Ok(Some(x)),
        None => Ok(as_big(value).map(|n| sidewinder_text::int::to_float(&n)).transpose()?),
    }
}

#[residual(writes())]
#[cold]
pub(super) fn division_by_zero() -> Exception {
    Type::ZeroDivisionError.error("division by zero")
}

/// Rounds down, so the remainder has the divisor's sign.
pub fn int_divmod(x: &IBig, y: &IBig) -> Result<(IBig, IBig)> {
    if y.is_zero() {
        return Err(division_by_zero());
    }
    let (quotient, remainder) = x.div_rem(y);
    Ok(if !remainder.is_zero() && remainder.sign() != y.sign() {
        (quotient - 1, remainder + y)
    } else {
        (quotient, remainder)
    })
}

/// It takes the operands whole, so that the result can have the memory of one.
fn of_ints(operator: BinaryOperator, x: IBig, y: IBig) -> Result<Value> {
    let count = usize::try_from(&y).unwrap_or(usize::MAX);
    let bounded = |bits: usize| if bits <= MAX_BITS { check_size(bits / 8) } else { Err(memory_error()) };
    from_big(&match operator {
        BinaryOperator::Add => x + y,
        BinaryOperator::Subtract => x - y,
        BinaryOperator::Multiply => bounded(x.bit_len() + y.bit_len()).map(|()| x * y)?,
        BinaryOperator::MatrixMultiply => return Ok(NOT_IMPLEMENTED),
        BinaryOperator::TrueDivide => return Ok(Value::from_f64(sidewinder_text::int::true_divide(&x, &y)?)),
        BinaryOperator::FloorDivide if x >= IBig::ZERO && y > IBig::ZERO => x / y,
        BinaryOperator::FloorDivide => int_divmod(&x, &y)?.0,
        BinaryOperator::Modulo => int_divmod(&x, &y)?.1,
        BinaryOperator::Power if y < IBig::ZERO => {
            return of_floats(operator, sidewinder_text::int::to_float(&x)?, sidewinder_text::int::to_float(&y)?);
        }
        // Only whether the exponent is zero, or odd, matters to these.
        BinaryOperator::Power if (IBig::NEG_ONE..=IBig::ONE).contains(&x) => {
            x.pow(if y.is_zero() { 0 } else { 2 + usize::from(y.bit(0)) })
        }
        BinaryOperator::Power => bounded(x.bit_len().saturating_mul(count)).map(|()| x.pow(count))?,
        BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight if y < IBig::ZERO => {
            return Err(Type::ValueError.error("negative shift count"));
        }
        BinaryOperator::ShiftLeft if x.is_zero() => IBig::ZERO,
        BinaryOperator::ShiftLeft if y.bit_len() > 66 => {
            return Err(Type::OverflowError.error("too many digits in integer"));
        }
        BinaryOperator::ShiftLeft => bounded(count).map(|()| x << count)?,
        BinaryOperator::ShiftRight => &x >> count.min(x.bit_len() + 1),
        BinaryOperator::And => x & y,
        BinaryOperator::Or => x | y,
        BinaryOperator::Xor => x ^ y,
    })
}

fn of_floats(operator: BinaryOperator, x: f64, y: f64) -> Result<Value> {
    Ok(Value::from_f64(match operator {
        BinaryOperator::Add => x + y,
        BinaryOperator::Subtract => x - y,
        BinaryOperator::Multiply => x * y,
        BinaryOperator::TrueDivide | BinaryOperator::FloorDivide | BinaryOperator::Modulo if y == 0.0 => {
            return Err(division_by_zero());
        }
        BinaryOperator::TrueDivide => x / y,
        BinaryOperator::FloorDivide => float_divmod(x, y).0,
        BinaryOperator::Modulo => float_divmod(x, y).1,
        BinaryOperator::Power => match power(x, y) {
            result if result.is_finite() || !x.is_finite() || !y.is_finite() => result,
            _ if x == 0.0 => return Err(Type::ZeroDivisionError.error("zero to a negative power")),
            _ if x < 0.0 && y.fract() != 0.0 => {
                let [base, exponent] = [x, y].map(|real| Operand { real, imaginary: None });
                return Ok(complex_math::power(base, exponent)?.into_value());
            }
            _ => {
                let args = Tuple::pair(from_length(34), Str::from_text("Numerical result out of range").value());
                return Err(Exception::blank(Type::OverflowError.class(), args));
            }
        },
        _ => return Ok(NOT_IMPLEMENTED),
    }))
}

#[residual(pure)]
#[inline]
pub fn power(x: f64, y: f64) -> f64 {
    x.powf(y)
}

/// `y` is not zero. The remainder is exact and has its sign, and the quotient is the whole number that goes with it.
#[residual(pure)]
pub fn float_divmod(x: f64, y: f64) -> (f64, f64) {
    let truncated = x % y;
    let wraps = truncated != 0.0 && (truncated < 0.0) != (y < 0.0);
    let quotient = (x - truncated) / y - f64::from(u8::from(wraps));
    let remainder = if wraps {
        truncated + y
    } else if truncated == 0.0 {
        0.0_f64.copysign(y)
    } else {
        truncated
    };
    let whole = quotient.floor() + f64::from(u8::from(quotient - quotient.floor() > 0.5));
    (if quotient == 0.0 { 0.0_f64.copysign(x / y) } else { whole }, remainder)
}

/// Exact, however large the int. `None` unless both are numbers, and `Some(None)` if one is NaN.
pub fn order(a: Value, b: Value) -> Option<Option<Ordering>> {
    use sidewinder_text::int::compare_with_float;
    Some(match (as_float(a), as_float(b)) {
        (Some(x), Some(y)) => x.partial_cmp(&y),
        (None, Some(y)) => compare_with_float(&as_big(a)?, y),
        (Some(x), None) => compare_with_float(&as_big(b)?, x).map(Ordering::reverse),
        (None, None) if let Some((x, y)) = as_wide(a).zip(as_wide(b)) => Some(x.cmp(&y)),
        (None, None) => Some(as_big(a)?.cmp(&as_big(b)?)),
    })
}
