//! The codecs that write and read backslash escapes, as in literals.

use super::{bytes_or_text, counted, handler_name};
use sidewinder_builtins::codecs::{Decoding, Fault, Scanned};
use sidewinder_builtins::system::warn;
use sidewinder_core::prelude::*;
use std::sync::{Arc, OnceLock};

pub(super) const FUNCTIONS: &[Definition] = definitions![
    escape_encode,
    escape_decode,
    unicode_escape_encode,
    unicode_escape_decode,
    raw_unicode_escape_encode,
    raw_unicode_escape_decode,
];

fn put_escaped(code: u32, output: &mut Vec<u8>) {
    match code {
        0x09 | 0x0a | 0x0d | 0x5c => output.extend((code as u8).escape_ascii()),
        0x20..0x7f => output.push(code as u8),
        _ => output.extend(match code {
            ..0x100 => format!("\\x{code:02x}").into_bytes(),
            0x100..0x10000 => format!("\\u{code:04x}").into_bytes(),
            _ => format!("\\U{code:08x}").into_bytes(),
        }),
    }
}

fn encode_each(codes: impl ExactSizeIterator<Item = u32>, put: impl Fn(u32, &mut Vec<u8>)) -> Result<Tuple> {
    let (used, mut output) = (codes.len(), Vec::new());
    for code in codes {
        make_room(&mut output, r"\U0010ffff".len())?;
        put(code, &mut output);
    }
    Ok(counted(Bytes::try_new(&output).ok_or_else(memory_error)?, used))
}

#[builtin]
fn escape_encode(data: Bytes, _errors: Option<Value>) -> Result<Tuple> {
    encode_each(data.bytes().iter().map(|&byte| byte.into()), |code, output| {
        output.extend((code == u32::from(b'\'')).then_some(b'\\'));
        put_escaped(code, output);
    })
}

#[builtin]
fn unicode_escape_encode(text: Str, _errors: Option<Value>) -> Result<Tuple> {
    encode_each(text.codes(), put_escaped)
}

#[builtin]
fn raw_unicode_escape_encode(text: Str, _errors: Option<Value>) -> Result<Tuple> {
    encode_each(
        text.codes(),
        |code, output| if code < 0x100 { output.push(code as u8) } else { put_escaped(code, output) },
    )
}

/// The value of up to `most` digits at the start of `input`, and their number.
fn number(input: &[u8], radix: u32, most: usize) -> (u32, usize) {
    let digits = input.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1))
}

/// The first escape that will one day be an error, as a warning tells of it.
type Doubt = OnceLock<String>;

/// The escapes that strings and bytes share, but for `\x`. `rest` follows the backslash. Returns how much of it was used.
fn take_simple(rest: &[u8], prefix: &str, doubt: &Doubt, output: &mut Vec<u32>) -> usize {
    let suspect = |shown: String, kind: &str| {
        doubt.get_or_init(|| {
            format!("{prefix}\"\\{shown}\" is an invalid {kind}escape sequence. Such sequences will not work in the future. ")
        })
    };
    if let (code, count @ 1..) = number(rest, 8, 3) {
        if code > 0xff {
            suspect(format!("{code:o}"), "octal ");
        }
        output.push(code);
        return count;
    }
    match b"\\'\"abfnrtv".iter().position(|&letter| letter == rest[0]) {
        Some(index) => output.push(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[index].into()),
        None if rest[0] == b'\n' => {}
        None => {
            suspect(char::from(rest[0]).into(), "");
            output.extend([b'\\', rest[0]].map(u32::from));
        }
    }
    1
}

fn unescape_bytes(input: &[u8], errors: Option<Str>, doubt: &Doubt) -> Result<Vec<u8>> {
    let (mut output, mut start) = (Vec::new(), 0);
    while let Some(&byte) = input.get(start) {
        let rest = &input[start + 1..];
        if byte != b'\\' {
            output.push(byte.into());
        } else if rest.is_empty() {
            return Err(Type::ValueError.error("Trailing \\ in string"));
        } else if rest[0] != b'x' {
            start += take_simple(rest, "b", doubt, &mut output);
        } else {
            let (code, count) = number(&rest[1..], 16, 2);
            match errors.map_or("strict".into(), |name| name.to_string()).as_str() {
                _ if count == 2 => output.push(code),
                "strict" => return Err(Type::ValueError.error(format!("invalid \\x escape at position {start}"))),
                "replace" => output.push(b'?'.into()),
                "ignore" => {}
                other => {
                    return Err(Type::ValueError.error(format!("decoding error; unknown error handling code: {other}")));
                }
            }
            start += 1 + count;
        }
        start += 1;
    }
    Ok(output.into_iter().map(|code| code as u8).collect())
}

#[builtin]
fn escape_decode(cx: Cx, data: Value, errors: Option<Value>) -> Result<Tuple> {
    let input = bytes_or_text(cx, data)?;
    let doubt = Doubt::new();
    let output = Bytes::new(&unescape_bytes(input.bytes(), handler_name(errors)?, &doubt)?);
    if let Some(message) = doubt.into_inner() {
        warn(cx, Type::DeprecationWarning, message)?;
    }
    Ok(counted(output, input.len()))
}

/// An escape that is wrong: how much of what follows the backslash is at fault, why, and whether more input could mend it.
type Flaw = (usize, &'static str, bool);

fn take_hexadecimal(rest: &[u8], is_raw: bool, output: &mut Vec<u32>) -> std::result::Result<usize, Flaw> {
    let (wanted, truncated) = match rest[0] {
        b'x' => (2, "truncated \\xXX escape"),
        b'u' => (4, "truncated \\uXXXX escape"),
        _ => (8, "truncated \\UXXXXXXXX escape"),
    };
    match number(&rest[1..], 16, wanted) {
        (_, count) if count < wanted => return Err((1 + count, truncated, 1 + count == rest.len())),
        (0x110000.., _) if is_raw => return Err((1 + wanted, "\\Uxxxxxxxx out of range", false)),
        (0x110000.., _) => return Err((1 + wanted, "illegal Unicode character", false)),
        (code, _) => output.push(code),
    }
    Ok(1 + wanted)
}

fn take_named(rest: &[u8], output: &mut Vec<u32>) -> std::result::Result<usize, Flaw> {
    const MALFORMED: &str = "malformed \\N character escape";
    if rest.get(1) != Some(&b'{') {
        return Err((1, MALFORMED, rest.len() == 1));
    }
    let close = rest.iter().position(|&byte| byte == b'}').ok_or((rest.len(), MALFORMED, true))?;
    if close == 2 {
        return Err((close, MALFORMED, false));
    }
    let found = str::from_utf8(&rest[2..close]).ok().and_then(unicode_names2::character);
    output.push(found.ok_or((close + 1, "unknown Unicode character name", false))?.into());
    Ok(close + 1)
}

/// Without a `doubt`, only `\u` and `\U` are escapes.
fn scan(doubt: Option<&Doubt>, input: &[u8], mut start: usize, is_final: bool, output: &mut Vec<u32>) -> Scanned {
    while let Some(&byte) = input.get(start) {
        let rest = &input[start + 1..];
        let taken = match (rest.first(), doubt) {
            (None, _) if byte == b'\\' && (doubt.is_some() || !is_final) => Err((0, "\\ at end of string", true)),
            (next, _) if byte != b'\\' || next.is_none() => {
                output.push(byte.into());
                Ok(0)
            }
            (Some(b'u' | b'U'), _) | (Some(b'x'), Some(_)) => take_hexadecimal(rest, doubt.is_none(), output),
            (Some(b'N'), Some(_)) => take_named(rest, output),
            (_, Some(doubt)) => Ok(take_simple(rest, "", doubt, output)),
            (_, None) => {
                output.extend([byte, rest[0]].map(u32::from));
                Ok(1)
            }
        };
        match taken {
            Ok(count) => start += 1 + count,
            Err((_, _, true)) if !is_final => break,
            Err((count, reason, _)) => return Err(Fault { start, end: start + 1 + count, reason }),
        }
    }
    Ok(start)
}

#[builtin]
fn unicode_escape_decode(cx: Cx, data: Value, errors: Option<Value>, final_: Option<bool>) -> Result<Tuple> {
    let job = Decoding::new("unicodeescape", bytes_or_text(cx, data)?, handler_name(errors)?)?;
    let doubt = Arc::new(Doubt::new());
    let noted = doubt.clone();
    let scanner =
        Box::new(move |input: &[u8], from, ends, output: &mut Vec<u32>| scan(Some(&noted), input, from, ends, output));
    let (text, used) = job.run(cx, 0, final_ != Some(false), scanner)?;
    if let Some(message) = doubt.get().cloned() {
        warn(cx, Type::DeprecationWarning, message)?;
    }
    Ok(counted(text, used))
}

#[builtin]
fn raw_unicode_escape_decode(cx: Cx, data: Value, errors: Option<Value>, final_: Option<bool>) -> Result<Tuple> {
    let job = Decoding::new("rawunicodeescape", bytes_or_text(cx, data)?, handler_name(errors)?)?;
    let scanner = Box::new(|input: &[u8], from, ends, output: &mut Vec<u32>| scan(None, input, from, ends, output));
    let (text, used) = job.run(cx, 0, final_ != Some(false), scanner)?;
    Ok(counted(text, used))
}
