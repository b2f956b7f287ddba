//! `float(str)`, `complex(str)` and `int(str, base)`. Invariant: text is reduced to ASCII and checked against Python's grammar
//! before a library converts it, so the library's own extensions are never accepted.

use dashu_int::IBig;

use crate::int::digit_limit_error;
use crate::{Error, Result, chars, lossy_string, repr};

/// How much of a bad int literal's `repr` the message shows.
const SHOWN_LENGTH: usize = 200;

pub fn float(text: &[u32]) -> Result<f64> {
    let ascii = to_ascii(text);
    // Apart from underscores, Rust's grammar for floats is Python's.
    without_underscores(trim(&ascii), 10)
        .and_then(|literal| literal.parse().ok())
        .ok_or_else(|| Error::Value(format!("could not convert string to float: {}", lossy_string(&repr::str(text)))))
}

/// The real and imaginary parts.
pub fn complex(text: &[u32]) -> Result<(f64, f64)> {
    let literal = without_underscores(&to_ascii(text), 10).ok_or_else(|| {
        Error::Value(format!("could not convert string to complex: {}", lossy_string(&repr::str(text))))
    })?;
    let trimmed = trim(&literal);
    let bare = trimmed.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).map_or(trimmed, trim);
    complex_parts(bare).ok_or_else(|| Error::value("complex() arg is a malformed string"))
}

fn complex_parts(literal: &str) -> Option<(f64, f64)> {
    let Some(terms) = literal.strip_suffix(['j', 'J']) else { return Some((literal.parse().ok()?, 0.0)) };
    let mut signs = terms.rmatch_indices(['+', '-']).map(|(at, _)| at);
    let (real, imaginary) = terms.split_at(signs.find(|&at| !terms[..at].ends_with(['e', 'E'])).unwrap_or(0));
    let imaginary = match imaginary {
        "" | "+" => 1.0,
        "-" => -1.0,
        _ => imaginary.parse().ok()?,
    };
    Some((if real.is_empty() { 0.0 } else { real.parse().ok()? }, imaginary))
}

/// Base 0 takes the base from a prefix, as source code does.
pub fn int(text: &[u32], base: i64, limit: usize) -> Result<IBig> {
    if base != 0 && !(2..=36).contains(&base) {
        return Err(Error::value("int() base must be >= 2 and <= 36, or 0"));
    }
    let invalid = || {
        let shown = repr::str(&text[..text.len().min(SHOWN_LENGTH)]);
        let shown = lossy_string(&shown[..shown.len().min(SHOWN_LENGTH)]);
        Error::Value(format!("invalid literal for int() with base {base}: {shown}"))
    };
    let ascii = to_ascii(text);
    let signed = trim(&ascii);
    let literal = signed.strip_prefix(['+', '-']).unwrap_or(signed);
    let prefix_radix = match literal.as_bytes() {
        [b'0', b'x' | b'X', ..] => Some(16),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'b' | b'B', ..] => Some(2),
        _ => None,
    };
    let radix = if base == 0 { prefix_radix.unwrap_or(10) } else { base as u32 };
    let body =
        if prefix_radix == Some(radix) { literal[2..].strip_prefix('_').unwrap_or(&literal[2..]) } else { literal };
    let digits = without_underscores(body, radix)
        .filter(|digits| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)))
        .ok_or_else(invalid)?;
    if !radix.is_power_of_two() && digits.len() > limit {
        return Err(digit_limit_error(limit, &format!(": value has {} digits", digits.len())));
    }
    let magnitude = IBig::from_str_radix(&digits, radix).expect("the digits were checked");
    let looks_octal = base == 0 && prefix_radix.is_none() && digits.starts_with('0') && !magnitude.is_zero();
    if looks_octal {
        return Err(invalid());
    }
    Ok(if signed.starts_with('-') { -magnitude } else { magnitude })
}

/// Maps the digits and spaces of all scripts to ASCII's, and whatever else is not ASCII to `?`.
fn to_ascii(text: &[u32]) -> String {
    let reduce = |code: u32| match code {
        ..0x80 => code as u8,
        _ if chars::is_space(code) => b' ',
        _ => chars::decimal_value(code).map_or(b'?', |digit| b'0' + digit),
    };
    text.iter().map(|&code| char::from(reduce(code))).collect()
}

pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|next| matches!(next, ' ' | '\t'..='\r'))
}

/// `None` unless each underscore stands between two digits.
fn without_underscores(text: &str, radix: u32) -> Option<String> {
    let is_digit = |next: char| next.is_digit(radix);
    text.match_indices('_')
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit))
        .then(|| text.replace('_', ""))
}
