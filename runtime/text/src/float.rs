//! Floats in decimal. Invariant: digits are rounded once, from the float's exact value, ties to even.

use dashu_int::UBig;

use crate::int::{divide_to_nearest, nearest_float};
use crate::{Error, Result};

/// The exponent of the smallest subnormal.
pub(crate) const MIN_EXPONENT: i32 = -1074;
/// Every float's decimal expansion ends within this many places. Rust refuses precisions far above it.
const EXACT_PLACES: usize = 1074;
/// The most characters in a result of `scaled`, with a point.
const SCALED_LENGTH: usize = 21;
/// `repr` uses an exponent from this power of ten on.
const REPR_EXPONENT_LIMIT: i64 = 16;

pub fn repr(value: f64) -> String {
    let digits = magnitude(value, Notation::ShortestWithPoint, false);
    if is_negative(value) { format!("-{digits}") } else { digits }
}

/// `round(value, places)`. A caller clamps a larger `places` to `i64`.
pub fn round(value: f64, places: i64) -> Result<f64> {
    if !value.is_finite() || places > EXACT_PLACES as i64 {
        return Ok(value);
    }
    if places < -i64::from(f64::MAX_10_EXP) {
        return Ok(0.0_f64.copysign(value));
    }
    if let Ok(places) = usize::try_from(places) {
        // Both are exact as floats, so their quotient is rounded once.
        if let Some(units) = scaled(value, places).filter(|&units| units < 1 << f64::MANTISSA_DIGITS) {
            return Ok((units as f64 / 10_u64.pow(places as u32) as f64).copysign(value));
        }
        return Ok(format!("{value:.places$}").parse().expect("Rust reads the floats that it prints"));
    }
    let unit = UBig::from(10_u8).pow(places.unsigned_abs() as usize);
    let (mantissa, exponent) = decompose(value);
    let numerator = UBig::from(mantissa) << exponent.max(0) as usize;
    let units = divide_to_nearest(numerator, &(&unit << (-exponent).max(0) as usize));
    let rounded = nearest_float(units * unit, UBig::ONE);
    Ok(rounded.ok_or_else(|| Error::overflow("rounded value too large to represent"))?.copysign(value))
}

/// The magnitude of a finite float times `10^places`, rounded, where machine integers can work that out.
fn scaled(value: f64, places: usize) -> Option<u64> {
    let (mantissa, exponent) = decompose(value);
    let exact = u128::from(mantissa) * u128::from(10_u64.checked_pow(places.try_into().ok()?)?);
    let shift = u32::try_from(-exponent).ok().filter(|&shift| shift > 0)?.min(u128::BITS - 1);
    let (whole, rest, half) = (exact >> shift, exact & ((1 << shift) - 1), 1 << (shift - 1));
    (whole + u128::from(rest > half || rest == half && whole % 2 == 1)).try_into().ok()
}

/// The magnitude of a finite float, as `mantissa * 2^exponent`.
pub fn decompose(value: f64) -> (u64, i32) {
    const IMPLICIT_BIT: u64 = 1 << (f64::MANTISSA_DIGITS - 1);
    let bits = value.abs().to_bits();
    match (bits / IMPLICIT_BIT) as i32 {
        0 => (bits, MIN_EXPONENT),
        biased => (bits % IMPLICIT_BIT + IMPLICIT_BIT, biased - 1 + MIN_EXPONENT),
    }
}

/// Whether a float prints with a minus sign, which a NaN never does.
pub(crate) fn is_negative(value: f64) -> bool {
    value.is_sign_negative() && !value.is_nan()
}

#[derive(Clone, Copy)]
pub(crate) enum Notation {
    Shortest,
    /// Like `Shortest`, but never looks like an int.
    ShortestWithPoint,
    Fixed(usize),
    Scientific(usize),
    General(usize),
    /// Like `General`, but never looks like an int.
    GeneralWithPoint(usize),
}

/// The magnitude for one of the presentation types `eEfFgG`.
pub(crate) fn presented(value: f64, presentation: char, precision: Option<usize>, alternate: bool) -> String {
    let precision = precision.unwrap_or(6);
    let notation = match presentation {
        'e' | 'E' => Notation::Scientific(precision),
        'f' | 'F' => Notation::Fixed(precision),
        _ => Notation::General(precision),
    };
    let mut text = magnitude(value, notation, alternate);
    if presentation.is_ascii_uppercase() {
        text.make_ascii_uppercase();
    }
    text
}

/// The `alternate` form keeps the decimal point and trailing zeros.
pub(crate) fn magnitude(value: f64, notation: Notation, alternate: bool) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "nan" } else { "inf" }.into();
    }
    let value = value.abs();
    let rounded = |significant: usize| Decimal::read(&format!("{value:.*e}", (significant - 1).min(EXACT_PLACES)));
    match notation {
        // In this range Ryu lays it out as Python does.
        Notation::ShortestWithPoint if (1e-4..1e16).contains(&value) => ryu::Buffer::new().format_finite(value).into(),
        Notation::Fixed(places @ 1..) if let Some(units) = scaled(value, places) => {
            let (mut buffer, mut text) = (itoa::Buffer::new(), String::with_capacity(SCALED_LENGTH));
            let digits = buffer.format(units);
            text.extend(std::iter::repeat_n('0', (places + 1).saturating_sub(digits.len())));
            text.push_str(digits);
            text.insert(text.len() - places, '.');
            text
        }
        Notation::Shortest | Notation::ShortestWithPoint => {
            // Rust's own shortest form breaks ties upwards, where Python's and Ryu's go to even.
            let decimal = Decimal::read(ryu::Buffer::new().format_finite(value));
            if (-4..REPR_EXPONENT_LIMIT).contains(&decimal.exponent) {
                decimal.positional(matches!(notation, Notation::ShortestWithPoint).into(), alternate)
            } else {
                decimal.scientific(0, alternate)
            }
        }
        Notation::Fixed(places) => {
            Decimal::read(&format!("{value:.*}", places.min(EXACT_PLACES))).positional(places, alternate)
        }
        Notation::Scientific(places) => rounded(places + 1).scientific(places, alternate),
        Notation::General(precision) | Notation::GeneralWithPoint(precision) => {
            let significant = precision.max(1);
            let decimal = rounded(significant);
            let least_places = i64::from(matches!(notation, Notation::GeneralWithPoint(_)));
            if (-4..significant as i64 - least_places).contains(&decimal.exponent) {
                let places = if alternate { significant as i64 - 1 - decimal.exponent } else { least_places };
                decimal.positional(places as usize, alternate)
            } else {
                decimal.scientific(if alternate { significant - 1 } else { 0 }, alternate)
            }
        }
    }
}

/// `d.ddd * 10^exponent`. The digits have no leading or trailing zeros, unless they are just `0`.
struct Decimal {
    digits: String,
    exponent: i64,
}

impl Decimal {
    fn read(printed: &str) -> Self {
        let (mantissa, exponent) = printed.split_once('e').unwrap_or((printed, "0"));
        let exponent: i64 = exponent.parse().expect("a printed exponent is an integer");
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        let significant = all.trim_start_matches('0');
        if significant.is_empty() {
            return Self { digits: "0".into(), exponent: 0 };
        }
        let exponent = exponent + significant.len() as i64 - fraction.len() as i64 - 1;
        Self { digits: significant.trim_end_matches('0').into(), exponent }
    }

    fn positional(&self, least_places: usize, keep_point: bool) -> String {
        let distance = self.exponent.unsigned_abs() as usize;
        if self.exponent < 0 {
            return with_point("0".into(), &("0".repeat(distance - 1) + &self.digits), least_places, keep_point);
        }
        let (whole, fraction) = self.digits.split_at(self.digits.len().min(distance + 1));
        with_point(format!("{whole:0<0$}", distance + 1), fraction, least_places, keep_point)
    }

    fn scientific(&self, least_places: usize, keep_point: bool) -> String {
        let (first, fraction) = self.digits.split_at(1);
        with_point(first.into(), fraction, least_places, keep_point) + &format!("e{:+03}", self.exponent)
    }
}

fn with_point(mut text: String, fraction: &str, least_places: usize, keep_point: bool) -> String {
    if keep_point || least_places > 0 || !fraction.is_empty() {
        text.push('.');
    }
    text.push_str(fraction);
    text.extend(std::iter::repeat_n('0', least_places.saturating_sub(fraction.len())));
    text
}
