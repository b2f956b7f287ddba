//! `str.format`: fetches and formats the fields that `sidewinder_text::template` finds.

use sidewinder_core::prelude::*;
use sidewinder_text::template::{self, Conversion, Field, Key, Piece};

#[builtin]
pub(super) fn format(cx: Cx, this: Str, positional: Args, keywords: Keywords) -> Result<Str> {
    let named = Dict::empty();
    keywords.to_vec().into_iter().for_each(|(name, value)| named.append_name(name, value));
    let pieces = template::parse(&this.working_codes()?);
    fill(cx, pieces, Some(Tuple::from_args(positional)), named.value())
}

#[builtin]
pub(super) fn format_map(cx: Cx, this: Str, mapping: Value) -> Result<Str> {
    let pieces = template::parse(&this.working_codes()?);
    fill(cx, pieces, None, mapping)
}

#[collects]
fn fill(cx: Cx, pieces: Vec<Piece>, positional: Option<Tuple>, named: Value) -> Result<Str> {
    if let [Piece::Literal(codes)] = &pieces[..] {
        return Ok(Str::from_units(codes));
    }
    let mut parts: Vec<Str> = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let part = match piece {
            Piece::Literal(codes) => Str::from_units(&codes),
            Piece::Field(field) => render(cx, field, positional, named)?,
            Piece::Malformed(error) => return Err(error.into()),
        };
        parts.push(part);
    }
    Str::concatenate(&parts)
}

fn key_value(key: Key) -> Value {
    match key {
        Key::Index(index) => from_i64(index as i64),
        Key::Name(name) => Str::from_units(&name).value(),
    }
}

fn positional_argument(arguments: Option<Tuple>, index: usize) -> Result<Value> {
    let arguments = arguments.ok_or_else(|| Type::ValueError.error("Format string contains positional fields"))?;
    let complaint = || format!("Replacement index {index} out of range for positional args tuple");
    arguments.items().get(index).copied().ok_or_else(|| Type::IndexError.error(complaint()))
}

#[collects]
fn render(cx: Cx, field: Field, positional: Option<Tuple>, named: Value) -> Result<Str> {
    let Field { argument, accessors, conversion, spec } = field;
    let mut object = match argument {
        Key::Index(index) => positional_argument(positional, index)?,
        name => get_item(cx, named, key_value(name))?,
    };
    for accessor in accessors {
        object = match accessor? {
            template::Accessor::Attribute(codes) => {
                let attribute = Str::from_units(&codes).intern();
                get_attribute(cx, object, attribute)?
            }
            template::Accessor::Item(key) => get_item(cx, object, key_value(key))?,
        };
    }
    let converted = match conversion? {
        None => object,
        Some(Conversion::Str) => to_str(cx, object)?.value(),
        Some(Conversion::Repr) => to_repr(cx, object)?.value(),
        Some(Conversion::Ascii) => to_ascii(cx, object)?.value(),
    };
    let filled = if spec.is_empty() { None } else { Some(fill(cx, spec, positional, named)?) };
    format_value(cx, converted, filled)
}
