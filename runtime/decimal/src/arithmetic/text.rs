//! Numerals. Invariant: reading what has been written in scientific notation gives the same representation.

use super::{Coefficient, Kind, MAX_EXPONENT, Number};
use std::iter::repeat_n;

/// An exponent beyond this is as far outside every context as this is, and adding two cannot overflow.
const FARTHEST_EXPONENT: i64 = 4 * MAX_EXPONENT;
/// A number whose first digit is further down is written with an exponent.
const LEAST_PLAIN_EXPONENT: i64 = -6;

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    if let [sign @ (b'+' | b'-'), rest @ ..] = text { (*sign == b'-', rest) } else { (false, text) }
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn parse_exponent(text: &[u8]) -> Option<i64> {
    let (is_negative, unsigned) = split_sign(text);
    let (digits @ [_, ..], []) = split_digits(unsigned) else { return None };
    let size = digits.iter().fold(0_i64, |n, digit| n.saturating_mul(10).saturating_add((digit - b'0').into()));
    Some(if is_negative { -size } else { size })
}

fn parse_special(is_negative: bool, text: &[u8]) -> Option<Number> {
    let (word, payload) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
    let kind = match &word.to_ascii_lowercase()[..] {
        b"inf" | b"infinity" if payload.is_empty() => Kind::Infinite,
        b"nan" => Kind::Quiet,
        b"snan" => Kind::Signaling,
        _ => return None,
    };
    let (digits, []) = split_digits(payload) else { return None };
    Some(Number { kind, is_negative, coefficient: Coefficient::from_digits(digits.iter().copied()), exponent: 0 })
}

/// The digits before and after a point that comes after `point` of them, and how many zeros go on the side of each that is
/// next to the point.
pub(super) fn around_point(digits: &str, point: i64) -> (&str, usize, usize, &str) {
    let (whole, fraction) = digits.split_at(point.clamp(0, digits.len() as i64) as usize);
    let trailing = if whole.is_empty() { 1 } else { point as usize - whole.len() };
    (whole, trailing, (-point).max(0) as usize, fraction)
}

pub(super) fn push_exponent(out: &mut String, is_capital: bool, exponent: i64) {
    out.extend([if is_capital { 'E' } else { 'e' }, if exponent < 0 { '-' } else { '+' }]);
    out.push_str(itoa::Buffer::new().format(exponent.unsigned_abs()));
}

impl Number {
    /// For an exponent from outside, which may be any.
    pub fn from_parts(is_negative: bool, coefficient: Coefficient, exponent: i64) -> Number {
        Number::finite(is_negative, coefficient, exponent.clamp(-FARTHEST_EXPONENT, FARTHEST_EXPONENT))
    }

    pub fn parse(text: &[u8]) -> Option<Number> {
        let (is_negative, unsigned) = split_sign(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
        let exponent = match rest {
            _ if whole.is_empty() && fraction.is_empty() => return parse_special(is_negative, unsigned),
            [] => 0,
            [b'e' | b'E', exponent @ ..] => parse_exponent(exponent)?,
            _ => return None,
        };
        let coefficient = Coefficient::from_digits(whole.iter().chain(fraction).copied());
        Some(Number::from_parts(is_negative, coefficient, exponent.saturating_sub(fraction.len() as i64)))
    }

    pub fn needs_exponent(&self) -> bool {
        self.exponent > 0 || self.adjusted() < LEAST_PLAIN_EXPONENT
    }

    /// An engineering exponent is a multiple of three.
    pub fn to_text(&self, is_capital: bool, is_engineering: bool) -> String {
        let mut out = String::with_capacity(48);
        out.extend(self.is_negative.then_some('-'));
        self.coefficient.with_digits(|digits| {
            if !self.is_finite() {
                out.push_str(["Infinity", "NaN", "sNaN"][self.kind as usize - Kind::Infinite as usize]);
                return out.push_str(if self.coefficient.is_zero() { "" } else { digits });
            }
            let natural = self.exponent + digits.len() as i64;
            let point = match is_engineering {
                _ if !self.needs_exponent() => natural,
                false => 1,
                true if self.is_zero() => (natural + 1).rem_euclid(3) - 1,
                true => (natural - 1).rem_euclid(3) + 1,
            };
            let (whole, trailing, leading, fraction) = around_point(digits, point);
            out.push_str(whole);
            out.extend(repeat_n('0', trailing));
            out.extend((!fraction.is_empty()).then_some('.'));
            out.extend(repeat_n('0', leading));
            out.push_str(fraction);
            if point != natural {
                push_exponent(&mut out, is_capital, natural - point);
            }
        });
        out
    }
}
