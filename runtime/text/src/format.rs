//! `__format__` of int, float, complex and str. Invariant: the locale is always "C", so `n` groups nothing.
//!
//! `type_name` is the class of the value, for error messages. For an empty specification Python calls `str()`, which
//! a subclass such as `bool` may override; that is the caller's to do.

use dashu_int::IBig;

use crate::float::Notation;
use crate::layout::{self, Align, Padding};
use crate::spec::{NO_PRESENTATION, Spec};
use crate::{Error, Result, code_points};

pub fn str(text: &[u32], spec: &[u32], type_name: &str) -> Result<Vec<u32>> {
    let spec = Spec::parse(spec, type_name, 's', Align::Left)?;
    if spec.presentation() != 's' {
        return Err(spec.unknown_presentation(type_name));
    }
    refuse(
        "in string format specifier",
        &[
            (spec.sign == Some(' '), "Space"),
            (spec.sign.is_some(), "Sign"),
            (spec.no_negative_zero, "Negative zero coercion (z)"),
            (spec.alternate, "Alternate form (#)"),
            (spec.padding.align == Align::AfterSign, "'=' alignment"),
        ],
    )?;
    spec.padding.apply("", spec.precision.and_then(|length| text.get(..length)).unwrap_or(text))
}

pub fn int(value: &IBig, spec: &[u32], type_name: &str, digit_limit: usize) -> Result<Vec<u32>> {
    let spec = Spec::parse(spec, type_name, 'd', Align::Right)?;
    let presentation = spec.presentation();
    match presentation {
        'b' | 'c' | 'd' | 'n' | 'o' | 'x' | 'X' => {}
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%' => return lay_out_float(crate::int::to_float(value)?, &spec),
        _ => return Err(spec.unknown_presentation(type_name)),
    }
    refuse(
        "in integer format specifier",
        &[(spec.precision.is_some(), "Precision"), (spec.no_negative_zero, "Negative zero coercion (z)")],
    )?;
    if presentation == 'c' {
        refuse(
            "with integer format specifier 'c'",
            &[(spec.sign.is_some(), "Sign"), (spec.alternate, "Alternate form (#)")],
        )?;
        let code = i64::try_from(value).map_err(|_| Error::overflow("Python int too large to convert to C long"))?;
        return spec.padding.apply("", &[character(code)?]);
    }
    let prefix = if spec.alternate { crate::int::base_prefix(presentation) } else { "" };
    let head = [layout::sign(*value < IBig::ZERO, spec.sign), prefix].concat();
    lay_out_number(&head, &crate::int::digits(value, presentation, digit_limit)?, "", &spec)
}

pub fn float(value: f64, spec: &[u32], type_name: &str) -> Result<Vec<u32>> {
    let spec = Spec::parse(spec, type_name, NO_PRESENTATION, Align::Right)?;
    match spec.presentation() {
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'n' | '%' | NO_PRESENTATION => lay_out_float(value, &spec),
        _ => Err(spec.unknown_presentation(type_name)),
    }
}

/// With an empty specification, this is the `repr`.
pub fn complex(real: f64, imaginary: f64, spec: &[u32], type_name: &str) -> Result<Vec<u32>> {
    let mut spec = Spec::parse(spec, type_name, NO_PRESENTATION, Align::Right)?;
    if !matches!(spec.presentation(), 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'n' | NO_PRESENTATION) {
        return Err(spec.unknown_presentation(type_name));
    }
    let padding = spec.padding;
    refuse(
        "in complex format specifier",
        &[
            (padding.fill == '0'.into(), "Zero padding is"),
            (padding.align == Align::AfterSign, "'=' alignment flag is"),
        ],
    )?;
    spec.padding = Padding { width: 0, ..padding };
    let notation = spec.precision.map_or(Notation::Shortest, Notation::General);
    let is_like_repr = spec.presentation() == NO_PRESENTATION;
    let shows_real = !(is_like_repr && real == 0.0 && real.is_sign_positive());
    let (open, close) = if is_like_repr && shows_real { ("(", "j)") } else { ("", "j") };
    let mut body = code_points(open);
    if shows_real {
        body.extend(lay_out_part(real, &spec, notation)?);
        spec.sign = Some('+');
    }
    body.extend(lay_out_part(imaginary, &spec, notation)?);
    body.extend(code_points(close));
    padding.apply("", &body)
}

pub(crate) fn character(code: i64) -> Result<u32> {
    let valid = u32::try_from(code).ok().filter(|&code| code <= char::MAX.into());
    valid.ok_or_else(|| Error::overflow("%c arg not in range(0x110000)"))
}

/// Fails on the first of the options that is present.
fn refuse(place: &str, options: &[(bool, &str)]) -> Result<()> {
    match options.iter().find(|(present, _)| *present) {
        Some((_, option)) => Err(Error::Value(format!("{option} not allowed {place}"))),
        None => Ok(()),
    }
}

fn lay_out_float(value: f64, spec: &Spec) -> Result<Vec<u32>> {
    lay_out_part(value, spec, spec.precision.map_or(Notation::ShortestWithPoint, Notation::GeneralWithPoint))
}

/// A float, or a part of a complex number. `default` is for a specification that names no presentation type.
fn lay_out_part(value: f64, spec: &Spec, default: Notation) -> Result<Vec<u32>> {
    if spec.precision.is_some_and(|precision| i32::try_from(precision).is_err()) {
        return Err(Error::value("precision too big"));
    }
    let text = match spec.presentation() {
        NO_PRESENTATION => crate::float::magnitude(value, default, spec.alternate),
        '%' => crate::float::presented(value * 100.0, 'f', spec.precision, spec.alternate) + "%",
        presentation => crate::float::presented(value, presentation, spec.precision, spec.alternate),
    };
    let (whole, rest) = split_digits(&text);
    let drops_sign = spec.no_negative_zero && whole == "0" && !rest.contains(|digit| matches!(digit, '1'..='9'));
    let head = layout::sign(crate::float::is_negative(value) && !drops_sign, spec.sign);
    let Some((separator, after_point)) = spec.fraction_separator.zip(rest.strip_prefix('.')) else {
        return lay_out_number(head, whole, rest, spec);
    };
    let (fraction, suffix) = split_digits(after_point);
    let mut tail = String::from(".");
    for (index, digit) in fraction.char_indices() {
        if index > 0 && index % 3 == 0 {
            tail.push(separator);
        }
        tail.push(digit);
    }
    lay_out_number(head, whole, &(tail + suffix), spec)
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn lay_out_number(head: &str, whole: &str, tail: &str, spec: &Spec) -> Result<Vec<u32>> {
    let padding = spec.padding;
    let mut body = match spec.separator {
        Some(separator) if !whole.is_empty() => {
            let pads_with_digits = padding.fill == '0'.into() && padding.align == Align::AfterSign;
            let least_width = if pads_with_digits { padding.width.saturating_sub(head.len() + tail.len()) } else { 0 };
            let size = if matches!(spec.presentation(), 'b' | 'o' | 'x' | 'X') { 4 } else { 3 };
            layout::group(whole, separator, size, least_width)?
        }
        _ => return padding.apply_to_ascii(head, [whole, tail]),
    };
    body.extend(tail.chars().map(u32::from));
    padding.apply(head, &body)
}

/// How many characters the width and precision of `spec` alone call for. None if it is malformed.
pub fn least_length(spec: &[u32]) -> usize {
    let Ok(spec) = Spec::parse(spec, "", NO_PRESENTATION, Align::Right) else { return 0 };
    spec.padding.width.max(spec.precision.filter(|_| "eEfF%".contains(spec.presentation())).unwrap_or(0))
}
