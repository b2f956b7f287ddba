//! UTF-8, ASCII and Latin-1. Invariant: input with no fault is converted in one pass that calls nothing.

use super::{Decoding, Encoding, Fault, Repertoire, Scanned};
use sidewinder_core::prelude::*;
use sidewinder_core::with_units;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub enum Codec {
    Utf8,
    Ascii,
    Latin1,
}

/// Text is converted in blocks of this length, since most of those are ASCII in any language that has a Latin script.
const BLOCK: usize = 32;
const SURROGATES: &str = "surrogates not allowed";
const BEYOND_ASCII: &str = "ordinal not in range(128)";

impl Codec {
    pub fn named(name: Str) -> Option<Codec> {
        const LONGEST: usize = "iso_8859_1".len();
        let Units::Narrow(letters) = name.units() else { return None };
        let mut normal = [0; LONGEST];
        let normal = normal.get_mut(..letters.len())?;
        for (place, letter) in normal.iter_mut().zip(letters) {
            *place = if matches!(letter, b'-' | b' ') { b'_' } else { letter.to_ascii_lowercase() };
        }
        match &*normal {
            b"utf_8" | b"utf8" => Some(Codec::Utf8),
            b"ascii" | b"us_ascii" => Some(Codec::Ascii),
            b"latin1" | b"latin_1" | b"iso_8859_1" | b"iso8859_1" => Some(Codec::Latin1),
            _ => None,
        }
    }

    pub(super) fn repertoire(self) -> Repertoire {
        let (name, reason, put): (_, _, fn(u32, &mut Vec<u8>) -> bool) = match self {
            Codec::Utf8 => ("utf-8", SURROGATES, put_utf8),
            Codec::Ascii => ("ascii", BEYOND_ASCII, put_below::<0x80>),
            Codec::Latin1 => ("latin-1", "ordinal not in range(256)", put_below::<0x100>),
        };
        Repertoire { name, reason, put, unit: 1, widest_replacement: if self == Codec::Latin1 { 0xff } else { 0x7f } }
    }

    /// Appends all of `text`, or nothing if that would take an error handler.
    #[inline]
    pub fn try_encode(self, text: Str, output: &mut Vec<u8>) -> bool {
        if let Some(same) = self.as_encoded(&text) {
            output.extend_from_slice(same);
            return true;
        }
        let start = output.len();
        let fits = self == Codec::Utf8 && with_units!(text.units(), |units| put_all_utf8(units, output));
        if !fits {
            output.truncate(start);
        }
        fits
    }

    /// The string's own bytes, if they are its encoding.
    #[inline]
    fn as_encoded(self, text: &Str) -> Option<&[u8]> {
        let Units::Narrow(units) = text.units() else { return None };
        (self == Codec::Latin1 || units.is_ascii()).then_some(units)
    }

    /// All of `input`, unless it has a fault or ends inside a character.
    pub fn try_decode(self, input: &[u8]) -> Option<Str> {
        if self == Codec::Latin1 || input.is_ascii() {
            return Some(Str::from_units(input));
        }
        str::from_utf8(input).ok().filter(|_| self == Codec::Utf8).map(widen)
    }
}

#[collects]
impl Codec {
    pub fn encode(self, cx: Cx, text: Str, errors: Option<Str>) -> Result<Bytes> {
        if let Some(same) = self.as_encoded(&text) {
            return Bytes::try_new(same).ok_or_else(memory_error);
        }
        check_scratch(text.length(), text.size_in_bytes() * 2)?;
        let mut output = Vec::with_capacity(text.size_in_bytes() * 2);
        if self.try_encode(text, &mut output) {
            return Bytes::try_new(&output).ok_or_else(memory_error);
        }
        self.repertoire().encode(cx, Encoding::new(self.repertoire().name, text, errors))
    }

    /// Also returns how many bytes it has used.
    pub fn decode(self, cx: Cx, input: Bytes, errors: Option<Str>, is_final: bool) -> Result<(Str, usize)> {
        let end = if self == Codec::Utf8 && !is_final { whole_characters(input.bytes()) } else { input.len() };
        check_scratch(end, end * 2)?;
        if let Some(text) = self.try_decode(&input.bytes()[..end]) {
            return Ok((text, end));
        }
        let scan = if self == Codec::Utf8 { scan_utf8 } else { scan_ascii };
        Decoding::new(self.repertoire().name, input, errors)?.run(cx, 0, is_final, Box::new(scan))
    }
}

fn put_below<const LIMIT: u32>(code: u32, output: &mut Vec<u8>) -> bool {
    output.extend((code < LIMIT).then_some(code as u8));
    code < LIMIT
}

#[inline]
fn put_utf8(code: u32, output: &mut Vec<u8>) -> bool {
    match char::from_u32(code) {
        Some('\0'..='\x7f') => output.push(code as u8),
        Some(letter) => output.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
        None => return false,
    }
    true
}

fn put_all_utf8<U: Copy + Into<u32>>(units: &[U], output: &mut Vec<u8>) -> bool {
    units.chunks(BLOCK).all(|block| {
        let is_ascii = block.iter().fold(0, |all, &unit| all | unit.into()) < 0x80;
        if is_ascii {
            output.extend(block.iter().map(|&unit| unit.into() as u8));
        }
        is_ascii || block.iter().all(|&unit| put_utf8(unit.into(), output))
    })
}

/// Each character fits a `U`.
fn units_of<U: From<u8>>(mut text: &str, narrow: impl Fn(char) -> U) -> Vec<U> {
    let mut units = Vec::with_capacity(text.len());
    while !text.is_empty() {
        let (block, rest) = text.split_at(text.ceil_char_boundary(BLOCK));
        if block.is_ascii() {
            units.extend(block.bytes().map(U::from))
        } else {
            units.extend(block.chars().map(&narrow))
        }
        text = rest;
    }
    units
}

/// The greatest byte tells the width, so the characters are copied once.
fn widen(text: &str) -> Str {
    match text.bytes().reduce(u8::max) {
        Some(0xf0..) => Str::from_text(text),
        Some(0xc4..) => Str::from_units(&units_of(text, |letter| letter as u16)),
        _ => Str::from_units(&units_of(text, |letter| letter as u8)),
    }
}

/// Whether more bytes could make a character of these, or a surrogate for `surrogatepass`.
fn is_unfinished(bytes: &[u8]) -> bool {
    matches!(bytes, [0xed, 0xa0..=0xbf])
        || str::from_utf8(bytes).is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
}

/// Where a character that `input` leaves unfinished starts, or else its end.
fn whole_characters(input: &[u8]) -> usize {
    (input.len().saturating_sub(3)..input.len()).find(|&start| is_unfinished(&input[start..])).unwrap_or(input.len())
}

fn scan_utf8(input: &[u8], from: usize, is_final: bool, output: &mut Vec<u32>) -> Scanned {
    let Some(chunk) = input[from..].utf8_chunks().next() else { return Ok(from) };
    output.extend(chunk.valid().chars().map(u32::from));
    let start = from + chunk.valid().len();
    let is_cut = input.len() - start < 4 && is_unfinished(&input[start..]);
    let end = start + chunk.invalid().len();
    let reason = match chunk.invalid().first() {
        None => return Ok(start),
        Some(_) if is_cut && !is_final => return Ok(start),
        Some(0xc2..=0xf4) if end == input.len() => "unexpected end of data",
        Some(0xc2..=0xf4) => "invalid continuation byte",
        Some(_) => "invalid start byte",
    };
    Err(Fault { start, end, reason })
}

fn scan_ascii(input: &[u8], from: usize, _is_final: bool, output: &mut Vec<u32>) -> Scanned {
    let start = from + input[from..].iter().take_while(|byte| byte.is_ascii()).count();
    output.extend(input[from..start].iter().map(|&byte| u32::from(byte)));
    if start == input.len() { Ok(start) } else { Err(Fault { start, end: start + 1, reason: BEYOND_ASCII }) }
}
