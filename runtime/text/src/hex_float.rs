//! Floats in hexadecimal. Invariant: writing is exact, and reading rounds once, ties to even.

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use crate::float::{MIN_EXPONENT, decompose, is_negative};
use crate::int::nearest_float;
use crate::parse::trim;
use crate::{Error, Result, lossy_string};

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

pub fn write(value: f64) -> String {
    if !value.is_finite() {
        return crate::float::repr(value);
    }
    let sign = if is_negative(value) { "-" } else { "" };
    let (mantissa, exponent) = decompose(value);
    if mantissa == 0 {
        return format!("{sign}0x0.0p+0");
    }
    let (whole, fraction) = (mantissa >> FRACTION_BITS, mantissa % (1 << FRACTION_BITS));
    format!("{sign}0x{whole}.{fraction:013x}p{:+}", exponent + FRACTION_BITS as i32)
}

pub fn read(text: &[u32]) -> Result<f64> {
    let lowered = lossy_string(text).to_ascii_lowercase();
    let (is_negative, unsigned) = split_sign(trim(&lowered));
    let magnitude = match unsigned {
        "inf" | "infinity" => f64::INFINITY,
        "nan" => f64::NAN,
        _ => {
            let (mantissa, exponent) = mantissa_and_exponent(unsigned)
                .ok_or_else(|| Error::value("invalid hexadecimal floating-point string"))?;
            scale(mantissa, exponent)
                .ok_or_else(|| Error::overflow("hexadecimal value too large to represent as a float"))?
        }
    };
    Ok(if is_negative { -magnitude } else { magnitude })
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn mantissa_and_exponent(text: &str) -> Option<(UBig, i64)> {
    let are_digits = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    let body = text.strip_prefix("0x").unwrap_or(text);
    let (number, power) = body.split_once('p').unwrap_or((body, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let (digits, (is_negative, power)) = ([whole, fraction].concat(), split_sign(power));
    if !are_digits(&digits, 16) || !are_digits(power, 10) {
        return None;
    }
    let power = power.parse().unwrap_or(i64::MAX);
    let exponent = if is_negative { -power } else { power }.saturating_sub(4 * fraction.len() as i64);
    Some((UBig::from_str_radix(&digits, 16).ok()?, exponent))
}

/// `mantissa * 2^exponent`, or `None` if that overflows.
fn scale(mantissa: UBig, exponent: i64) -> Option<f64> {
    // Beyond these the result is zero, or overflows, all the same.
    let exponent = exponent.clamp(i64::from(MIN_EXPONENT) - 1 - mantissa.bit_len() as i64, f64::MAX_EXP.into());
    nearest_float(mantissa << exponent.max(0) as usize, UBig::ONE << (-exponent).max(0) as usize)
}
