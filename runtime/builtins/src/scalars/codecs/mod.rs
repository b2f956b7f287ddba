//! `str.encode` and `bytes.decode`. Invariant: UTF-8, ASCII and Latin-1 never go through the registry, so they import nothing.

mod common;
mod handlers;
mod recovery;
pub mod registry;

use super::bytes::Binary;
pub use common::Codec;
pub use recovery::{Decoding, Encoding, Fault, Repertoire, Scanned};
use sidewinder_core::prelude::*;

/// Refuses a name that C could not take.
pub fn checked_name(name: Str) -> Result<Str> {
    if let Some(position) = name.codes().position(|code| char::from_u32(code).is_none()) {
        return Err(unencodable(name, position));
    }
    if name.codes().any(|code| code == 0) { Err(Type::ValueError.error("embedded null character")) } else { Ok(name) }
}

/// For a lone surrogate in what was to become UTF-8.
pub(crate) fn unencodable(text: Str, position: usize) -> Exception {
    let repertoire = Codec::Utf8.repertoire();
    Encoding::new(repertoire.name, text, None).describe(repertoire.fault(text, position))
}

#[builtin]
pub fn encode(cx: Cx, this: Str, #[named] encoding: Option<Str>, #[named] errors: Option<Str>) -> Result<Bytes> {
    let errors = errors.map(checked_name).transpose()?;
    let Some(name) = encoding else { return Codec::Utf8.encode(cx, this, errors) };
    if let Some(codec) = Codec::named(name) {
        return codec.encode(cx, this, errors);
    }
    let codec = registry::lookup_text(cx, name, "codecs.encode()")?;
    let result = registry::apply(cx, codec, registry::Direction::Encode, name, this.value(), errors)?;
    Bytes::of(result).ok_or_else(|| wrong_result(name, "encode", result, "bytes"))
}

#[builtin]
pub(super) fn decode(
    cx: Cx,
    this: Binary,
    #[named] encoding: Option<Str>,
    #[named] errors: Option<Str>,
) -> Result<Str> {
    let input = match Bytes::exactly(this.value()) {
        Some(bytes) => bytes,
        None => Bytes::try_new(&this.contents()).ok_or_else(memory_error)?,
    };
    decode_bytes(cx, input, encoding, errors)
}

#[collects]
pub fn decode_bytes(cx: Cx, input: Bytes, encoding: Option<Str>, errors: Option<Str>) -> Result<Str> {
    let errors = errors.map(checked_name).transpose()?;
    let Some(name) = encoding else { return Ok(Codec::Utf8.decode(cx, input, errors, true)?.0) };
    if let Some(codec) = Codec::named(name) {
        return Ok(codec.decode(cx, input, errors, true)?.0);
    } else if input.len() == 0 {
        return checked_name(name).and(Ok(Str::from_text("")));
    }
    let codec = registry::lookup_text(cx, name, "codecs.decode()")?;
    let result = registry::apply(cx, codec, registry::Direction::Decode, name, input.value(), errors)?;
    Str::of(result).ok_or_else(|| wrong_result(name, "decode", result, "str"))
}

fn wrong_result(encoding: Str, verb: &str, result: Value, wanted: &str) -> Exception {
    Type::TypeError.error(format!(
        "'{encoding}' {verb}r returned '{}' instead of '{wanted}'; use codecs.{verb}() to {verb} to arbitrary types",
        type_name(result)
    ))
}
