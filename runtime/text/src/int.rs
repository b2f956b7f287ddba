//! Big ints as text and as floats. Invariant: a float result is the exact value rounded once, ties to even.

use std::cmp::Ordering;

use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig, Word};

use crate::float::{MIN_EXPONENT, decompose};
use crate::{Error, Result};

/// A `limit` is the most digits converted to or from a base that is not a power of two, which takes superlinear time.
pub const DEFAULT_DIGIT_LIMIT: usize = 4300;

pub(crate) fn digit_limit_error(limit: usize, detail: &str) -> Error {
    Error::Value(format!(
        "Exceeds the limit ({limit} digits) for integer string conversion{detail}; \
         use sys.set_int_max_str_digits() to increase the limit"
    ))
}

pub fn repr(value: &IBig, limit: usize) -> Result<String> {
    let digits = digits(value, 'd', limit)?;
    Ok(if *value < IBig::ZERO { format!("-{digits}") } else { digits })
}

/// The digits of the magnitude, for a presentation type; any but `b`, `o`, `x` and `X` is decimal.
pub(crate) fn digits(value: &IBig, presentation: char, limit: usize) -> Result<String> {
    let magnitude = value.unsigned_abs();
    Ok(match presentation {
        'b' => binary_digits(&magnitude, 1, b"01"),
        'o' => binary_digits(&magnitude, 3, b"01234567"),
        'x' => binary_digits(&magnitude, 4, b"0123456789abcdef"),
        'X' => binary_digits(&magnitude, 4, b"0123456789ABCDEF"),
        _ if let Ok(small) = u64::try_from(&magnitude) => itoa::Buffer::new().format(small).to_owned(),
        // A digit holds under four bits, so what is far too long is refused without being converted.
        _ => (magnitude.bit_len() <= limit.saturating_mul(4))
            .then(|| magnitude.to_string())
            .filter(|digits| digits.len() <= limit)
            .ok_or_else(|| digit_limit_error(limit, ""))?,
    })
}

/// In a base of so many bits a digit.
fn binary_digits(magnitude: &UBig, bits: usize, alphabet: &[u8]) -> String {
    const WORD_BITS: usize = Word::BITS as usize;
    let words = magnitude.as_words();
    let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
    let digit = |place: usize| {
        let (index, shift) = (place * bits / WORD_BITS, place * bits % WORD_BITS);
        alphabet[((word(index + 1) << WORD_BITS | word(index)) >> shift) as usize & (alphabet.len() - 1)]
    };
    let digits = (0..magnitude.bit_len().div_ceil(bits).max(1)).rev().map(digit).collect();
    String::from_utf8(digits).expect("the alphabet is ASCII")
}

/// `bin`, `oct` or `hex`, for the presentation `b`, `o` or `x`.
pub fn with_prefix(value: &IBig, presentation: char) -> Result<String> {
    Ok([if *value < IBig::ZERO { "-" } else { "" }, base_prefix(presentation), &digits(value, presentation, 0)?]
        .concat())
}

pub(crate) fn base_prefix(presentation: char) -> &'static str {
    match presentation {
        'b' => "0b",
        'o' => "0o",
        'x' => "0x",
        'X' => "0X",
        _ => "",
    }
}

pub fn to_float(value: &IBig) -> Result<f64> {
    let magnitude = nearest_float(value.unsigned_abs(), UBig::ONE)
        .ok_or_else(|| Error::overflow("int too large to convert to float"))?;
    Ok(if *value < IBig::ZERO { -magnitude } else { magnitude })
}

/// `int(value)`, which truncates.
pub fn from_float(value: f64) -> Result<IBig> {
    if value.is_nan() {
        return Err(Error::value("cannot convert float NaN to integer"));
    }
    if value.is_infinite() {
        return Err(Error::overflow("cannot convert float infinity to integer"));
    }
    let (mantissa, exponent) = decompose(value);
    let shift = exponent.unsigned_abs() as usize;
    let magnitude = if exponent < 0 { IBig::from(mantissa) >> shift } else { IBig::from(mantissa) << shift };
    Ok(if value < 0.0 { -magnitude } else { magnitude })
}

pub fn true_divide(dividend: &IBig, divisor: &IBig) -> Result<f64> {
    if divisor.is_zero() {
        return Err(Error::ZeroDivision("division by zero".into()));
    }
    let magnitude = nearest_float(dividend.unsigned_abs(), divisor.unsigned_abs())
        .ok_or_else(|| Error::overflow("integer division result too large for a float"))?;
    Ok(if dividend.sign() == divisor.sign() { magnitude } else { -magnitude })
}

/// Compares without rounding either side. `None` for a NaN.
pub fn compare_with_float(int: &IBig, float: f64) -> Option<Ordering> {
    match from_float(float) {
        Ok(whole) => Some(int.cmp(&whole).then(0.0.partial_cmp(&float.fract())?)),
        Err(_) => 0.0.partial_cmp(&float),
    }
}

/// The quotient, rounded to the nearest integer with ties to even.
pub(crate) fn divide_to_nearest(numerator: UBig, denominator: &UBig) -> UBig {
    let (quotient, remainder) = numerator.div_rem(denominator);
    let rounds_up = match (remainder << 1).cmp(denominator) {
        Ordering::Less => false,
        Ordering::Equal => quotient.bit(0),
        Ordering::Greater => true,
    };
    quotient + u8::from(rounds_up)
}

/// The float nearest to a fraction, or `None` if that overflows.
pub(crate) fn nearest_float(numerator: UBig, denominator: UBig) -> Option<f64> {
    const FRACTION_BITS: i64 = f64::MANTISSA_DIGITS as i64 - 1;
    if numerator.is_zero() {
        return Some(0.0);
    }
    let divided_by_power_of_two = |exponent: i64| match exponent.unsigned_abs() as usize {
        shift if exponent < 0 => (&numerator << shift, denominator.clone()),
        shift => (numerator.clone(), &denominator << shift),
    };
    let estimate = numerator.bit_len() as i64 - denominator.bit_len() as i64;
    let (top, bottom) = divided_by_power_of_two(estimate);
    let leading_bit = estimate - i64::from(top < bottom);
    if leading_bit >= f64::MAX_EXP.into() {
        return None;
    }
    let last_bit = (leading_bit - FRACTION_BITS).max(MIN_EXPONENT.into());
    let (top, bottom) = divided_by_power_of_two(last_bit);
    let mantissa = u64::try_from(divide_to_nearest(top, &bottom)).expect("the quotient is at most 2^53");
    // The mantissa's leading bit carries into the exponent field, which also covers subnormals and rounding up.
    let exponent_field = (last_bit - i64::from(MIN_EXPONENT)) as u64;
    Some(f64::from_bits((exponent_field << FRACTION_BITS) + mantissa)).filter(|float| float.is_finite())
}
