//! `str.encode` and `bytes.decode`, for UTF-8, ASCII and Latin-1.

use super::bytes::Binary;
use sidewinder_core::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Codec {
    Utf8,
    Ascii,
    Latin1,
}

impl Codec {
    fn named(name: Option<Str>) -> Result<Codec> {
        let Some(name) = name else { return Ok(Codec::Utf8) };
        match name.to_string().to_ascii_lowercase().replace(['-', '_', ' '], "").as_str() {
            "utf8" => Ok(Codec::Utf8),
            "ascii" | "usascii" => Ok(Codec::Ascii),
            "latin1" | "iso88591" => Ok(Codec::Latin1),
            _ => Err(unsupported(format!("the encoding '{name}'"))),
        }
    }

    fn holds(self, code: u32) -> bool {
        match self {
            Codec::Utf8 => char::from_u32(code).is_some(),
            Codec::Ascii => code < 0x80,
            Codec::Latin1 => code < 0x100,
        }
    }

    fn encode_error(self, text: Str, start: usize) -> Exception {
        let (name, reason) = match self {
            Codec::Utf8 => ("utf-8", "surrogates not allowed"),
            Codec::Ascii => ("ascii", "ordinal not in range(128)"),
            Codec::Latin1 => ("latin-1", "ordinal not in range(256)"),
        };
        let culprit = match text.codes().skip(start).take_while(|&code| !self.holds(code)).count() {
            1 => {
                let escape = sidewinder_text::repr::escape_non_ascii(&[text.code_at(start)]);
                format!("character '{escape}' in position {start}")
            }
            count => format!("characters in position {start}-{}", start + count - 1),
        };
        Type::UnicodeEncodeError.error(format!("'{name}' codec can't encode {culprit}: {reason}"))
    }
}

/// For a lone surrogate in what was to become UTF-8.
pub(crate) fn unencodable(text: Str, position: usize) -> Exception {
    Codec::Utf8.encode_error(text, position)
}

/// What the error handler puts in place of what cannot be converted.
fn substitute<T>(handler: Option<Str>, replacement: T, error: impl FnOnce() -> Exception) -> Result<Option<T>> {
    match handler {
        Some(name) if name.is("ignore") => Ok(None),
        Some(name) if name.is("replace") => Ok(Some(replacement)),
        Some(name) if !name.is("strict") => Err(unsupported(format!("the error handler '{name}'"))),
        _ => Err(error()),
    }
}

#[builtin]
pub(super) fn encode(this: Str, #[named] encoding: Option<Str>, #[named] errors: Option<Str>) -> Result<Bytes> {
    let (codec, mut bytes) = (Codec::named(encoding)?, Vec::with_capacity(this.length()));
    for (position, code) in this.codes().enumerate() {
        match char::from_u32(code).filter(|_| codec.holds(code)) {
            Some(letter) if codec == Codec::Utf8 => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
            Some(_) => bytes.push(code as u8),
            None => bytes.extend(substitute(errors, b'?', || codec.encode_error(this, position))?),
        }
    }
    Bytes::try_new(&bytes).ok_or_else(memory_error)
}

fn decode_error(codec: &str, start: usize, culprits: &[u8], reason: &str) -> Exception {
    let culprit = match culprits {
        [byte] => format!("byte {byte:#04x} in position {start}"),
        _ => format!("bytes in position {start}-{}", start + culprits.len() - 1),
    };
    Type::UnicodeDecodeError.error(format!("'{codec}' codec can't decode {culprit}: {reason}"))
}

#[builtin]
pub(super) fn decode(this: Binary, #[named] encoding: Option<Str>, #[named] errors: Option<Str>) -> Result<Str> {
    let contents = this.contents();
    let (bytes, mut text) = (&*contents, String::new());
    match Codec::named(encoding)? {
        Codec::Latin1 => return Ok(Str::from_units(bytes)),
        Codec::Ascii => {
            for (position, &byte) in bytes.iter().enumerate() {
                let error = || decode_error("ascii", position, &[byte], "ordinal not in range(128)");
                let letter = byte.is_ascii().then_some(char::from(byte));
                text.extend(if letter.is_some() { letter } else { substitute(errors, '\u{fffd}', error)? });
            }
        }
        Codec::Utf8 => {
            let mut end = 0;
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                let (start, culprits) = (end + chunk.valid().len(), chunk.invalid());
                end = start + culprits.len();
                let reason = match culprits.first() {
                    None => continue,
                    Some(0xc2..=0xf4) if end == bytes.len() => "unexpected end of data",
                    Some(0xc2..=0xf4) => "invalid continuation byte",
                    Some(_) => "invalid start byte",
                };
                text.extend(substitute(errors, '\u{fffd}', || decode_error("utf-8", start, culprits, reason))?);
            }
        }
    }
    Ok(text.into())
}
