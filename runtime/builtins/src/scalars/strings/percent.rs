//! `text % arguments`: fetches and converts the arguments that `sidewinder_text::percent` lays out.

use crate::scalars::{bytes, clamped};
use dashu_int::IBig;
use sidewinder_core::prelude::*;
use sidewinder_text::percent::{Conversion, Field, Piece, piece_at};

/// How much longer than its template a result has room to be at first.
const USUAL_GROWTH: usize = 64;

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
    let (codes, mut unused, mut position) = (template.working_codes()?, Unused::all(arguments), 0);
    let mut output = Vec::<u32>::with_capacity(codes.len() + USUAL_GROWTH);
    while let Some((piece, end)) = piece_at(&codes, position) {
        position = end;
        let mut field = match piece {
            Piece::Literal(range) => {
                try_extend(&mut output, &codes[range])?;
                continue;
            }
            Piece::UnclosedKey(error) if is_mapping => return Err(error.into()),
            Piece::Field(field) if is_mapping || field.key.is_none() => field,
            _ => return Err(Type::TypeError.error("format requires a mapping")),
        };
        if let Some(key) = field.key.as_deref().map(|codes| key_from(codes, for_bytes)) {
            let found = get_item(cx, arguments, key)?;
            unused = Unused::all(Tuple::new(&[found]).value());
        }
        if field.takes_width {
            field.set_width(starred(unused.take()?)?);
        }
        if field.takes_precision {
            field.set_precision(starred(unused.take()?)?)?;
        }
        if let Some(flaw) = field.flaw.take() {
            return Err(flaw.into());
        }
        check_size(field.least_length())?;
        let argument = unused.take()?;
        let is_str = field.letter == 's' || field.letter == 'd' && argument.int().is_some();
        if is_str && field.is_bare() && !for_bytes {
            let text = to_str(cx, argument)?;
            append(&mut output, text)?;
            continue;
        }
        let rendered = if for_bytes { bytes::render(cx, field, argument)? } else { render(cx, field, argument)? };
        try_extend(&mut output, &rendered)?;
    }
    if unused.taken < unused.arguments.len() && !is_mapping {
        let kind = if for_bytes { "bytes" } else { "string" };
        return Err(Type::TypeError.error(format!("not all arguments converted during {kind} formatting")));
    }
    Ok(output)
}

fn key_from(codes: &[u32], for_bytes: bool) -> Value {
    if for_bytes { Bytes::new(&bytes::narrowed(codes)).value() } else { Str::from_units(codes).value() }
}

#[allow(clippy::useless_conversion)]
fn append(output: &mut Vec<u32>, text: Str) -> Result<()> {
    make_room(output, text.length())?;
    sidewinder_core::with_units!(text.units(), |units| output.extend(units.iter().copied().map(Into::<u32>::into)));
    Ok(())
}

#[derive(Root)]
struct Unused {
    arguments: Tuple,
    taken: usize,
}

impl Unused {
    fn all(arguments: Value) -> Unused {
        Unused { arguments: Tuple::of(arguments).unwrap_or_else(|| Tuple::new(&[arguments])), taken: 0 }
    }

    fn take(&mut self) -> Result<Value> {
        self.taken += 1;
        let next = self.arguments.items().get(self.taken - 1).copied();
        next.ok_or_else(|| Type::TypeError.error("not enough arguments for format string"))
    }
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
        _ if let Some(n) = argument.int() => return Ok(field.format_int(&n.into(), usize::MAX)?),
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
    Ok(field.format_text(&text.working_codes()?)?)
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
