//! `bytes % arguments`: the conversions that differ from a string's. Invariant: every code that they give is a byte.

use super::binary::Binary;
use super::creation::{buffer_contents, converted};
use crate::scalars::strings::percent as text;
use sidewinder_core::prelude::*;
use sidewinder_text::percent::Field;

pub(super) const METHODS: &[Definition] = definitions![interpolate, reflected_interpolate];

#[builtin(name = "__mod__")]
fn interpolate(cx: Cx, this: Binary, arguments: Value) -> Result<Value> {
    let codes = text::fill_in(cx, this.to_latin1(), arguments, true)?;
    this.holding(&narrowed(&codes))
}

#[builtin(name = "__rmod__")]
fn reflected_interpolate(cx: Cx, this: Binary, other: Value) -> Result<Value> {
    match Binary::of(other).filter(|template| template.is_mutable() == this.is_mutable()) {
        Some(template) => interpolate(cx, template, this.value()),
        None => Ok(NOT_IMPLEMENTED),
    }
}

pub(in crate::scalars) fn narrowed(codes: &[u32]) -> Vec<u8> {
    codes.iter().map(|&code| code as u8).collect()
}

#[collects]
pub(in crate::scalars) fn render(cx: Cx, field: Field, argument: Value) -> Result<Vec<u32>> {
    let shown = match field.letter {
        's' | 'b' => contents_of(cx, argument)?,
        'r' | 'a' => to_ascii(cx, argument)?,
        'c' => {
            let byte = single_byte(cx, argument)?;
            return Ok(field.format_char(byte.into())?);
        }
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' => {
            let x = to_float(cx, argument);
            let x = x.map_err(|_| Type::TypeError.error_about("float argument required, not {}", argument))?;
            return Ok(field.format_float(x)?);
        }
        _ => return text::render(cx, field, argument),
    };
    Ok(field.format_text(&shown.working_codes()?)?)
}

#[collects]
fn contents_of(cx: Cx, argument: Value) -> Result<Str> {
    const COMPLAINT: &str = "%b requires a bytes-like object, or an object that implements __bytes__, not '{}'";
    if Binary::of(argument).is_none()
        && let Some(bytes) = converted(cx, argument)?
    {
        return Ok(Str::from_units(bytes.bytes()));
    }
    let contents = buffer_contents(cx, argument)?;
    Ok(Str::from_units(&contents.ok_or_else(|| Type::TypeError.error_about(COMPLAINT, argument))?))
}

#[collects]
fn single_byte(cx: Cx, argument: Value) -> Result<u8> {
    let actual = match Binary::of(argument) {
        Some(binary) if binary.size() == 1 => return Ok(binary.get(0)),
        Some(binary) => format!("a {} object of length {}", binary.kind(), binary.size()),
        None => match try_integer(cx, argument)? {
            Some(code) => {
                let byte = code.int().and_then(|code| u8::try_from(code).ok());
                return byte.ok_or_else(|| Type::OverflowError.error("%c arg not in range(256)"));
            }
            None => type_name(argument),
        },
    };
    Err(Type::TypeError.error(format!("%c requires an integer in range(256) or a single byte, not {actual}")))
}
