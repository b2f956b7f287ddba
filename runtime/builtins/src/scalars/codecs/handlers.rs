//! The error handlers that are built in. Each takes a Unicode error, and returns a replacement and where to go on.

use crate::classes::exception_fields::field;
use crate::classes::unicode_errors::{Culprit, culprit, escape};
use sidewinder_core::prelude::*;
use std::ops::Range;

/// By their names in the registry.
pub(super) const HANDLERS: [(&str, &Definition); 8] = [
    ("strict", &strict_errors::DEFINITION),
    ("ignore", &ignore_errors::DEFINITION),
    ("replace", &replace_errors::DEFINITION),
    ("xmlcharrefreplace", &xmlcharrefreplace_errors::DEFINITION),
    ("backslashreplace", &backslashreplace_errors::DEFINITION),
    ("namereplace", &namereplace_errors::DEFINITION),
    ("surrogateescape", &surrogateescape::DEFINITION),
    ("surrogatepass", &surrogatepass::DEFINITION),
];

const SURROGATES: Range<u32> = 0xd800..0xe000;
/// Added to a byte that `surrogateescape` keeps.
const ESCAPE_BASE: u32 = 0xdc00;

fn refuse(error: Value) -> Exception {
    Type::TypeError.error_about("don't know how to handle {} in error callback", error)
}

fn inspect(error: Value) -> Result<(Exception, Culprit, Range<usize>)> {
    let exception = Exception::of(error).ok_or_else(|| refuse(error))?;
    let (culprit, span) = culprit(exception)?.ok_or_else(|| refuse(error))?;
    Ok((exception, culprit, span))
}

fn answer(replacement: impl Into<Value>, position: usize) -> Result<Tuple> {
    Ok(Tuple::pair(replacement.into(), from_length(position)))
}

fn spell(text: Str, span: Range<usize>, spelling: impl Fn(u32) -> String) -> Result<Tuple> {
    answer(Str::from(span.clone().map(|index| spelling(text.code_at(index))).collect::<String>()), span.end)
}

#[builtin]
fn strict_errors(error: Value) -> Result<()> {
    Err(Exception::of(error).unwrap_or_else(|| Type::TypeError.error("codec must pass exception instance")))
}

#[builtin]
fn ignore_errors(error: Value) -> Result<Tuple> {
    answer(Str::from_text(""), inspect(error)?.2.end)
}

#[builtin]
fn replace_errors(error: Value) -> Result<Tuple> {
    let (_, culprit, span) = inspect(error)?;
    let replacement = match culprit {
        Culprit::Encoded(_) => "?".repeat(span.len()),
        Culprit::Decoded(_) => "\u{fffd}".into(),
        Culprit::Translated(_) => "\u{fffd}".repeat(span.len()),
    };
    answer(Str::from(replacement), span.end)
}

#[builtin]
fn xmlcharrefreplace_errors(error: Value) -> Result<Tuple> {
    let (_, Culprit::Encoded(text), span) = inspect(error)? else { return Err(refuse(error)) };
    spell(text, span, |code| format!("&#{code};"))
}

#[builtin]
fn backslashreplace_errors(error: Value) -> Result<Tuple> {
    match inspect(error)? {
        (_, Culprit::Encoded(text) | Culprit::Translated(text), span) => spell(text, span, escape),
        (_, Culprit::Decoded(bytes), span) => {
            answer(Str::from(span.clone().map(|index| escape(bytes.get(index).into())).collect::<String>()), span.end)
        }
    }
}

#[builtin]
fn namereplace_errors(error: Value) -> Result<Tuple> {
    let (_, Culprit::Encoded(text), span) = inspect(error)? else { return Err(refuse(error)) };
    let name = |code| char::from_u32(code).and_then(unicode_names2::name);
    spell(text, span, |code| name(code).map_or_else(|| escape(code), |name| format!("\\N{{{name}}}")))
}

#[builtin]
fn surrogateescape(error: Value) -> Result<Tuple> {
    match inspect(error)? {
        (exception, Culprit::Encoded(text), span) => {
            let byte = |index| {
                u8::try_from(text.code_at(index).wrapping_sub(ESCAPE_BASE)).ok().filter(|byte| !byte.is_ascii())
            };
            answer(Bytes::new(&span.clone().map(byte).collect::<Option<Vec<_>>>().ok_or(exception)?), span.end)
        }
        (exception, Culprit::Decoded(bytes), span) => {
            let kept = span.clone().take(4).map(|index| bytes.get(index)).take_while(|byte| !byte.is_ascii());
            let codes: Vec<_> = kept.map(|byte| ESCAPE_BASE + u32::from(byte)).collect();
            if codes.is_empty() { Err(exception) } else { answer(Str::from_units(&codes), span.start + codes.len()) }
        }
        _ => Err(refuse(error)),
    }
}

/// How a Unicode encoding would write a surrogate if it allowed one.
#[derive(Clone, Copy)]
enum Form {
    Utf8,
    Units { size: usize, is_big_endian: bool },
}

impl Form {
    fn of(exception: Exception) -> Option<Form> {
        let name = Str::of(field(exception, "encoding"))?.to_string().to_ascii_lowercase().replace(['-', '_'], "");
        let is_big_endian = name.ends_with("be");
        match name.as_str() {
            "utf8" | "cp65001" => Some(Form::Utf8),
            "utf16" | "utf16le" | "utf16be" => Some(Form::Units { size: 2, is_big_endian }),
            "utf32" | "utf32le" | "utf32be" => Some(Form::Units { size: 4, is_big_endian }),
            _ => None,
        }
    }

    fn write(self, code: u32) -> Vec<u8> {
        match self {
            Form::Utf8 => {
                [0xe0 | code >> 12, 0x80 | code >> 6 & 0x3f, 0x80 | code & 0x3f].map(|byte| byte as u8).to_vec()
            }
            Form::Units { size, is_big_endian: true } => code.to_be_bytes()[4 - size..].to_vec(),
            Form::Units { size, is_big_endian: false } => code.to_le_bytes()[..size].to_vec(),
        }
    }

    /// The code at the start of `bytes`, and its size.
    fn read(self, bytes: &[u8]) -> Option<(u32, usize)> {
        let append = |code: u32, &byte: &u8| code << 8 | u32::from(byte);
        match (self, bytes) {
            (Form::Utf8, &[0xed, middle @ 0x80..=0xbf, last @ 0x80..=0xbf, ..]) => {
                Some((0xd000 | u32::from(middle & 0x3f) << 6 | u32::from(last & 0x3f), 3))
            }
            (Form::Utf8, _) => None,
            (Form::Units { size, is_big_endian: true }, _) => Some((bytes.get(..size)?.iter().fold(0, append), size)),
            (Form::Units { size, is_big_endian: false }, _) => {
                Some((bytes.get(..size)?.iter().rev().fold(0, append), size))
            }
        }
    }
}

#[builtin]
fn surrogatepass(error: Value) -> Result<Tuple> {
    match inspect(error)? {
        (exception, Culprit::Encoded(text), span) => {
            let (form, codes) = (Form::of(exception).ok_or(exception)?, span.clone().map(|index| text.code_at(index)));
            if !codes.clone().all(|code| SURROGATES.contains(&code)) {
                return Err(exception);
            }
            answer(Bytes::new(&codes.flat_map(|code| form.write(code)).collect::<Vec<_>>()), span.end)
        }
        (exception, Culprit::Decoded(bytes), span) => {
            let found = Form::of(exception).and_then(|form| form.read(&bytes.bytes()[span.start..]));
            let (code, size) = found.filter(|(code, _)| SURROGATES.contains(code)).ok_or(exception)?;
            answer(Str::character(code), span.start + size)
        }
        _ => Err(refuse(error)),
    }
}
