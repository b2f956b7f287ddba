//! The string literals of JSON.

use crate::builder::TextBuilder;
use sidewinder_core::prelude::*;
use sidewinder_core::with_units;

/// Each letter that may follow a backslash, and what it stands for.
const ESCAPES: [(u8, u8); 8] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'b', 8), (b'f', 12), (b'n', b'\n'), (b'r', b'\r'), (b't', b'\t'), (b'/', b'/')];
const QUOTE: u32 = b'"' as u32;
const BACKSLASH: u32 = b'\\' as u32;

/// A message and its position.
type Fault = (&'static str, usize);

/// The literal whose opening quote is just before `start`, and the position after it.
pub(super) fn read(document: Str, start: usize, is_strict: bool) -> std::result::Result<(Str, usize), Fault> {
    let end = with_units!(document.units(), |units| plain_end(units, start));
    if end < document.length() && document.code_at(end) == QUOTE {
        return Ok((document.substring(start..end), end + 1));
    }
    with_units!(document.units(), |units| unescape(units, start, is_strict))
}

fn is_plain(code: u32) -> bool {
    code >= 0x20 && code != QUOTE && code != BACKSLASH
}

fn plain_end<U: Copy + Into<u32>>(units: &[U], start: usize) -> usize {
    start + units[start..].iter().take_while(|&&unit| is_plain(unit.into())).count()
}

fn unescape<U: Copy + Into<u32>>(
    units: &[U],
    start: usize,
    is_strict: bool,
) -> std::result::Result<(Str, usize), Fault> {
    let at = |position: usize| units.get(position).map(|&unit| unit.into());
    let unterminated = ("Unterminated string starting at", start.saturating_sub(1));
    // The four digits after the `u` at `position`.
    let hexadecimal = |position: usize| {
        let append = |code: u32, offset| Some(code << 4 | char::from_u32(at(position + offset)?)?.to_digit(16)?);
        (1..=4).try_fold(0, append).ok_or(("Invalid \\uXXXX escape", position))
    };
    let (mut text, mut position) = (TextBuilder::default(), start);
    loop {
        let (code, width) = match at(position).ok_or(unterminated)? {
            QUOTE => return Ok((text.take(), position + 1)),
            BACKSLASH if at(position + 1) == Some('u'.into()) => {
                let first = hexadecimal(position + 1)?;
                let is_followed = at(position + 6) == Some(BACKSLASH) && at(position + 7) == Some('u'.into());
                match (0xd800..0xdc00).contains(&first) && is_followed {
                    true if let second @ 0xdc00..0xe000 = hexadecimal(position + 7)? => {
                        (0x1_0000 + ((first & 0x3ff) << 10 | second & 0x3ff), 12)
                    }
                    _ => (first, 6),
                }
            }
            BACKSLASH => {
                let letter = at(position + 1).ok_or(unterminated)?;
                let escape = ESCAPES.iter().find(|escape| u32::from(escape.0) == letter);
                (escape.ok_or(("Invalid \\escape", position))?.1.into(), 2)
            }
            ..0x20 if is_strict => return Err(("Invalid control character at", position)),
            other => (other, 1),
        };
        text.push(code);
        position += width;
    }
}

pub(super) fn write(output: &mut TextBuilder, text: Str, is_ascii: bool) -> Result<()> {
    /// Two escapes for one character, and the closing quote.
    const MOST_ADDED: usize = 13;
    let is_kept = |code: u32| is_plain(code) && (code < 0x7f || !is_ascii);
    output.make_room(text.length() + MOST_ADDED)?;
    output.push(QUOTE);
    match text.units() {
        Units::Narrow(bytes) if bytes.iter().all(|&byte| is_kept(byte.into())) => output.push_latin1(bytes),
        _ => {
            for code in text.codes() {
                output.make_room(MOST_ADDED)?;
                if is_kept(code) { output.push(code) } else { write_escape(output, code) }
            }
        }
    }
    output.push(QUOTE);
    Ok(())
}

fn write_escape(output: &mut TextBuilder, code: u32) {
    if let Some(&(letter, _)) = ESCAPES.iter().find(|escape| u32::from(escape.1) == code) {
        output.push_latin1(&[b'\\', letter]);
    } else if let Some(offset) = code.checked_sub(0x1_0000) {
        write_escape(output, 0xd800 | offset >> 10);
        write_escape(output, 0xdc00 | offset & 0x3ff);
    } else {
        output.push_latin1(b"\\u");
        output.push_latin1(&[12, 8, 4, 0].map(|shift| b"0123456789abcdef"[(code >> shift & 0xf) as usize]));
    }
}
