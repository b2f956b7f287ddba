//! `binascii`. Decoding is written out, since each of these formats forgives more than a crate's decoder does.

use crate::{low_bits, to_bytes};
use base64::Engine;
use sidewinder_builtins::{Buffer, ModuleError};
use sidewinder_core::prelude::*;

const ERROR: ModuleError = ModuleError("binascii.Error");
const UU_LINE_LENGTH: usize = 45;

#[builtin(name = "binascii")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    ERROR.define(cx, module, Type::ValueError);
    ModuleError("binascii.Incomplete").define(cx, module, Type::Exception);
    module.define(cx, definitions![a2b_base64, b2a_base64, a2b_hex, b2a_hex, unhexlify, hexlify, a2b_uu, b2a_uu]);
    module.define(cx, definitions![a2b_qp, b2a_qp, crc32, crc_hqx]);
}

/// What a decoder takes: bytes, or a string of ASCII.
#[collects]
fn ascii_of(cx: Cx, data: Value) -> Result<Vec<u8>> {
    if let Some(text) = Str::of(data) {
        return match text.units() {
            Units::Narrow(bytes) if bytes.is_ascii() => check_input(bytes.len()).map(|()| bytes.to_vec()),
            _ => Err(Type::ValueError.error("string argument should contain only ASCII characters")),
        };
    }
    let complaint = "argument should be bytes, buffer or ASCII string, not '{}'";
    let buffer = Buffer::of(cx, data).map_err(|_| Type::TypeError.error_about(complaint, data))?;
    check_input(buffer.size()).map(|()| buffer.to_vec())
}

/// There must be room for a copy of it, and for a result as long.
fn check_input(size: usize) -> Result<()> {
    check_scratch(0, size * 2)
}

#[builtin]
fn b2a_base64(data: Buffer, #[keyword] newline: Option<bool>) -> Result<Bytes> {
    let length = data.size().div_ceil(3) * 4;
    check_scratch(length, data.size() + length)?;
    let mut encoded = vec![b'\n'; length + usize::from(newline != Some(false))];
    base64::engine::general_purpose::STANDARD.encode_slice(data.contents(), &mut encoded).expect("there is room");
    to_bytes(&encoded)
}

#[builtin]
fn a2b_base64(cx: Cx, data: Value, #[keyword] strict_mode: Option<bool>) -> Result<Bytes> {
    let text = ascii_of(cx, data)?;
    match base64::engine::general_purpose::STANDARD.decode(&text) {
        Ok(canonical) => to_bytes(&canonical),
        Err(_) => to_bytes(&decode_base64(&text, strict_mode == Some(true)).map_err(|reason| ERROR.error(reason))?),
    }
}

fn decode_base64(text: &[u8], is_strict: bool) -> std::result::Result<Vec<u8>, String> {
    let refuse = |reason: &str| if is_strict { Err(reason.to_owned()) } else { Ok(()) };
    let (mut decoded, mut bits, mut digits, mut pads) = (Vec::with_capacity(text.len() / 4 * 3 + 2), 0_u32, 0_usize, 0);
    for (position, &byte) in text.iter().enumerate() {
        let digit = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            b'=' => {
                pads += 1;
                match digits % 4 {
                    1 if is_strict => break,
                    0 if position == 0 => refuse("Leading padding not allowed")?,
                    begun if begun < 2 || begun + pads > 4 => refuse("Excess padding not allowed")?,
                    _ => {}
                }
                continue;
            }
            _ => {
                refuse("Only base64 data is allowed")?;
                continue;
            }
        };
        if pads > 0 {
            refuse(if digits % 4 + pads == 4 {
                "Excess data after padding"
            } else {
                "Discontinuous padding not allowed"
            })?;
        }
        (bits, digits, pads) = (bits << 6 | u32::from(digit), digits + 1, 0);
        if digits % 4 != 1 {
            decoded.push((bits >> (digits * 6 % 8)) as u8);
        }
    }
    match digits % 4 {
        1 => Err(format!(
            "Invalid base64-encoded string: number of data characters ({digits}) cannot be 1 more than a multiple of 4"
        )),
        begun if begun > 0 && begun + pads < 4 => Err("Incorrect padding".into()),
        _ => Ok(decoded),
    }
}

#[builtin]
fn b2a_hex(
    cx: Cx,
    #[named] data: Buffer,
    #[named] sep: Option<Value>,
    #[named] bytes_per_sep: Option<i64>,
) -> Result<Bytes> {
    let digits = sidewinder_builtins::hexadecimal(cx, data, sep, bytes_per_sep)?;
    to_bytes(&digits)
}

#[builtin]
fn hexlify(
    cx: Cx,
    #[named] data: Buffer,
    #[named] sep: Option<Value>,
    #[named] bytes_per_sep: Option<i64>,
) -> Result<Bytes> {
    b2a_hex(cx, data, sep, bytes_per_sep)
}

fn hex_pair(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? << 4 | char::from(low).to_digit(16)?) as u8)
}

#[builtin]
fn a2b_hex(cx: Cx, hexstr: Value) -> Result<Bytes> {
    let text = ascii_of(cx, hexstr)?;
    let (pairs, []) = text.as_chunks() else { return Err(ERROR.error("Odd-length string")) };
    let decoded: Option<Vec<u8>> = pairs.iter().map(|&[high, low]| hex_pair(high, low)).collect();
    to_bytes(&decoded.ok_or_else(|| ERROR.error("Non-hexadecimal digit found"))?)
}

#[builtin]
fn unhexlify(cx: Cx, hexstr: Value) -> Result<Bytes> {
    a2b_hex(cx, hexstr)
}

#[builtin]
fn b2a_uu(data: Buffer, #[keyword] backtick: Option<bool>) -> Result<Bytes> {
    if data.size() > UU_LINE_LENGTH {
        return Err(ERROR.error("At most 45 bytes at once"));
    }
    let bytes = data.contents();
    let digits = bytes.chunks(3).flat_map(|group| {
        let bits = (0..3).fold(0, |bits, index| bits << 8 | u32::from(*group.get(index).unwrap_or(&0)));
        [18, 12, 6, 0].map(|shift| (bits >> shift & 0x3f) as u8)
    });
    let letter = |digit: u8| if digit == 0 && backtick == Some(true) { b'`' } else { b' ' + digit };
    to_bytes(&[bytes.len() as u8].into_iter().chain(digits).map(letter).chain(*b"\n").collect::<Vec<_>>())
}

/// A line that is too short counts as ending in spaces, which mail programs strip.
#[builtin]
fn a2b_uu(cx: Cx, string: Value) -> Result<Bytes> {
    let text = ascii_of(cx, string)?;
    let (count, body) = text.split_first().ok_or_else(|| ERROR.error("Missing length byte"))?;
    let length = usize::from(count.wrapping_sub(b' ') & 0x3f);
    let (mut letters, mut decoded, mut bits, mut bit_count) = (body.iter(), Vec::new(), 0_u32, 0);
    while decoded.len() < length {
        let digit = match letters.next() {
            None | Some(b'\n' | b'\r') => 0,
            Some(letter @ b' '..=b'`') => (letter - b' ') & 0x3f,
            Some(_) => return Err(ERROR.error("Illegal char")),
        };
        (bits, bit_count) = (bits << 6 | u32::from(digit), bit_count + 6);
        if bit_count >= 8 {
            bit_count -= 8;
            decoded.push((bits >> bit_count) as u8);
        }
    }
    if letters.all(|letter| b" `\r\n".contains(letter)) {
        to_bytes(&decoded)
    } else {
        Err(ERROR.error("Trailing garbage"))
    }
}

#[builtin]
fn a2b_qp(cx: Cx, #[named] data: Value, #[named] header: Option<bool>) -> Result<Bytes> {
    let text = ascii_of(cx, data)?;
    let (mut rest, mut decoded) = (&text[..], Vec::with_capacity(text.len()));
    loop {
        let (byte, used) = match *rest {
            [] | [b'='] => return to_bytes(&decoded),
            [b'=', b'\r' | b'\n', ..] => {
                (None, rest.iter().position(|&byte| byte == b'\n').map_or(rest.len(), |end| end + 1))
            }
            [b'=', b'=', ..] => (Some(b'='), 2),
            [b'=', high, low, ..] if let Some(byte) = hex_pair(high, low) => (Some(byte), 3),
            [b'_', ..] if header == Some(true) => (Some(b' '), 1),
            [byte, ..] => (Some(byte), 1),
        };
        decoded.extend(byte);
        rest = &rest[used..];
    }
}

#[builtin]
fn b2a_qp(
    #[named] data: Buffer,
    #[named] quotetabs: Option<bool>,
    #[named] istext: Option<bool>,
    #[named] header: Option<bool>,
) -> Result<Bytes> {
    const LINE_LENGTH: usize = 76;
    /// Each may become three, in a buffer that grows by doubling.
    const SCRATCH_PER_BYTE: usize = 8;
    check_scratch(0, data.size() * SCRATCH_PER_BYTE)?;
    let (bytes, is_text, is_header) = (data.contents(), istext != Some(false), header == Some(true));
    let first_break = bytes.iter().position(|&byte| byte == b'\n');
    let line_end: &[u8] = if first_break.is_some_and(|at| bytes[..at].ends_with(b"\r")) { b"\r\n" } else { b"\n" };
    let escape = |byte: u8| format!("={byte:02X}").into_bytes();
    let (mut rest, mut encoded, mut column) = (&bytes[..], Vec::new(), 0);
    while let Some((&byte, following)) = rest.split_first() {
        if is_text && let Some(next_line) = rest.strip_prefix(b"\n").or(rest.strip_prefix(b"\r\n")) {
            if let Some(blank) = encoded.pop_if(|last| matches!(*last, b' ' | b'\t')) {
                encoded.extend(escape(blank));
            }
            encoded.extend(line_end);
            (rest, column) = (next_line, 0);
            continue;
        }
        let is_escaped = match byte {
            b'_' => is_header,
            b'.' => column == 0 && matches!(following.first(), None | Some(b'\n' | b'\r' | 0)),
            b'\r' | b'\n' => !is_text,
            b' ' | b'\t' => following.is_empty() || quotetabs == Some(true),
            _ => byte == b'=' || !byte.is_ascii_graphic(),
        };
        let width = if is_escaped { 3 } else { 1 };
        if column + width >= LINE_LENGTH && (is_escaped || following.first().is_some_and(|&next| next != b'\n')) {
            encoded.extend([b"=", line_end].concat());
            column = 0;
        }
        if is_escaped {
            encoded.extend(escape(byte));
        } else {
            encoded.push(if is_header && byte == b' ' { b'_' } else { byte });
        }
        (rest, column) = (following, column + width);
    }
    to_bytes(&encoded)
}

#[builtin]
pub(crate) fn crc32(cx: Cx, data: Buffer, value: Option<Value>) -> Result<i64> {
    let mut checksum = crc32fast::Hasher::new_with_initial(low_bits(cx, value, 0)?);
    checksum.update(&data.contents());
    Ok(checksum.finalize().into())
}

#[builtin]
fn crc_hqx(cx: Cx, data: Buffer, value: Value) -> Result<i64> {
    static CCITT: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_XMODEM);
    let start = low_bits(cx, Some(value), 0)? as u16;
    let mut checksum = CCITT.digest_with_initial(start);
    checksum.update(&data.contents());
    Ok(checksum.finalize().into())
}
