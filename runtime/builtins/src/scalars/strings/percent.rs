//! `text % arguments`: fetches and converts the arguments that `sidewinder_text::percent` lays out.

use crate::scalars::{bytes, clamped};
use dashu_int::IBig;
use sidewinder_core::prelude::*;
use sidewinder_text::percent::{Conversion, Field, Piece, parse};

#[builtin(name = "__mod__")]
pub(super) fn interpolate(cx: Cx, this: Str, arguments: Value) -> Result<Str> {
    let codes = fill_in(cx, this, arguments, false)?;
    Ok(Str::from_units(&codes))
}

#[builtin(name = "__rmod__")]
pub(super) fn reflected_interpolate(cx: Cx, this: Str, other: Value) -> Result<Value> {
    let Some(template) = Str::of(other) else { return Ok(NOT_IMPLEMENTED) };
    interpolate(cx, template, this.value()).map(Str::value)
}

/// If it is `for_bytes`, each code of the template and of the result is a byte.
#[collects]
pub(in crate::scalars) fn fill_in(cx: Cx, template: Str, arguments: Value, for_bytes: bool) -> Result<Vec<u32>> {
    let is_text = Str::of(arguments).is_some() || for_bytes && bytes::Binary::of(arguments).is_some();
    let is_sequence = is_text || Tuple::of(arguments).is_some();
    let is_mapping = !is_sequence && class_of(arguments).special(Name::GetItem).is_some();
    let mut unused: Vec<Value> = Tuple::of(arguments).map_or(vec![arguments], |tuple| tuple.items().to_vec());
    unused.reverse();
    let (pieces, mut output) = (parse(&template.to_codes()), Vec::<u32>::new());
    for piece in pieces {
        let mut field = match piece {
            Piece::Literal(codes) => {
                output.extend(codes);
                continue;
            }
            Piece::Malformed(error) => return Err(error.into()),
            Piece::Field(field) => field,
        };
        if let Some(key) = field.key.as_deref().map(|codes| key_from(codes, for_bytes)) {
            if !is_mapping {
                return Err(Type::TypeError.error("format requires a mapping"));
            }
            let found = get_item(cx, arguments, key)?;
            unused = vec![found];
        }
        if field.takes_width {
            field.set_width(starred(take(&mut unused)?)?);
        }
        if field.takes_precision {
            field.set_precision(starred(take(&mut unused)?)?)?;
        }
        check_size(field.least_length())?;
        let argument = take(&mut unused)?;
        let rendered = if for_bytes { bytes::render(cx, field, argument)? } else { render(cx, field, argument)? };
        output.extend(rendered);
    }
    if !unused.is_empty() && !is_mapping {
        let kind = if for_bytes { "bytes" } else { "string" };
        return Err(Type::TypeError.error(format!("not all arguments converted during {kind} formatting")));
    }
    Ok(output)
}

fn key_from(codes: &[u32], for_bytes: bool) -> Value {
    if for_bytes { Bytes::new(&bytes::narrowed(codes)).value() } else { Str::from_units(codes).value() }
}

fn take(unused: &mut Vec<Value>) -> Result<Value> {
    unused.pop().ok_or_else(|| Type::TypeError.error("not enough arguments for format string"))
}

fn starred(size: Value) -> Result<i64> {
    let size = as_big(size).ok_or_else(|| Type::TypeError.error("* wants int"))?;
    i64::try_from(size).map_err(|_| Type::OverflowError.error("Python int too large to convert to C ssize_t"))
}

#[collects]
pub(in crate::scalars) fn render(cx: Cx, field: Field, argument: Value) -> Result<Vec<u32>> {
    let conversion = field.conversion.clone()?;
    let text = match conversion {
        Conversion::Str => to_str(cx, argument)?,
        Conversion::Repr => to_repr(cx, argument)?,
        Conversion::Ascii => to_ascii(cx, argument)?,
        Conversion::Char => {
            let code = character(cx, argument)?;
            return Ok(field.format_char(code)?);
        }
        Conversion::Float => {
            let x = to_float(cx, argument)?;
            return Ok(field.format_float(x)?);
        }
        Conversion::Decimal | Conversion::Index => {
            let truncates = conversion == Conversion::Decimal;
            let Some(n) = integer(cx, argument, truncates)? else {
                let (wanted, actual) = (if truncates { "a real number" } else { "an integer" }, type_name(argument));
                return Err(
                    Type::TypeError.error(format!("%{} format: {wanted} is required, not {actual}", field.letter))
                );
            };
            return Ok(field.format_int(&n, crate::digit_limit())?);
        }
    };
    Ok(field.format_text(&text.to_codes())?)
}

#[collects]
fn integer(cx: Cx, argument: Value, truncates: bool) -> Result<Option<IBig>> {
    match class_of(argument).special(Name::Int) {
        Some(method) if truncates && as_big(argument).is_none() => Ok(as_big(call_method_0(cx, method, argument)?)),
        _ => Ok(try_integer(cx, argument)?.and_then(as_big)),
    }
}

#[collects]
fn character(cx: Cx, argument: Value) -> Result<i64> {
    let actual = match Str::of(argument) {
        Some(text) if text.length() == 1 => return Ok(text.code_at(0).into()),
        Some(text) => format!("a string of length {}", text.length()),
        None => match integer(cx, argument, false)? {
            Some(code) => return Ok(clamped(&code)),
            None => type_name(argument),
        },
    };
    Err(Type::TypeError.error(format!("%c requires an int or a unicode character, not {actual}")))
}
