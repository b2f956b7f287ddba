//! UTF-7, as in RFC 2152: ASCII, with runs of UTF-16 in base 64 after a plus sign.

use super::{counted, handler_name};
use sidewinder_builtins::codecs::{Decoding, Fault, Scanned};
use sidewinder_calls::to_bytes;
use sidewinder_core::prelude::*;

pub(super) const FUNCTIONS: &[Definition] = definitions![utf_7_encode, utf_7_decode];

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn digit(byte: u8) -> Option<u32> {
    DIGITS.iter().position(|&digit| digit == byte).map(|value| value as u32)
}

fn is_direct(code: u32) -> bool {
    u8::try_from(code).is_ok_and(|byte| matches!(byte, b'\t' | b'\n' | b'\r' | b' '..=b'}') && !b"+\\".contains(&byte))
}

fn put_run(codes: &[u32], output: &mut Vec<u8>) {
    let units = codes.iter().flat_map(|&code| match code.checked_sub(0x10000) {
        Some(beyond) => [Some(0xd800 | beyond >> 10), Some(0xdc00 | beyond & 0x3ff)],
        None => [Some(code), None],
    });
    let (mut bits, mut count) = (0, 0);
    for unit in units.flatten() {
        (bits, count) = (bits << 16 | unit, count + 16);
        while count >= 6 {
            count -= 6;
            output.push(DIGITS[(bits >> count) as usize % 64]);
        }
    }
    output.extend((count > 0).then(|| DIGITS[(bits << (6 - count)) as usize % 64]));
}

#[builtin]
fn utf_7_encode(text: Str, _errors: Option<Value>) -> Result<Tuple> {
    let (codes, mut output) = (text.working_codes()?, Vec::new());
    let mut rest = &codes[..];
    while let Some(&first) = rest.first() {
        if is_direct(first) || first == u32::from(b'+') {
            output.push(first as u8);
            output.extend((!is_direct(first)).then_some(b'-'));
            rest = &rest[1..];
            continue;
        }
        let run;
        (run, rest) = rest.split_at(rest.iter().take_while(|&&code| !is_direct(code)).count());
        output.push(b'+');
        put_run(run, &mut output);
        let needs_end = rest.first().is_none_or(|&next| next == u32::from(b'-') || digit(next as u8).is_some());
        output.extend(needs_end.then_some(b'-'));
    }
    Ok(counted(Bytes::try_new(&output).ok_or_else(memory_error)?, codes.len()))
}

/// Appends the characters that `digits` spell, but for a high surrogate at the end. Returns that, the number of bits left
/// over and their value.
fn take_run(digits: &[u8], output: &mut Vec<u32>) -> (Option<u32>, u32, u32) {
    let (mut high, mut count, mut bits) = (None::<u32>, 0, 0_u32);
    for value in digits.iter().filter_map(|&byte| digit(byte)) {
        (bits, count) = (bits << 6 | value, count + 6);
        if count < 16 {
            continue;
        }
        count -= 16;
        let unit = bits >> count;
        bits &= (1 << count) - 1;
        match (high.take(), unit) {
            (Some(high), 0xdc00..0xe000) => output.push(0x10000 + ((high & 0x3ff) << 10 | unit & 0x3ff)),
            (lone, 0xd800..0xdc00) => {
                output.extend(lone);
                high = Some(unit);
            }
            (lone, _) => output.extend(lone.into_iter().chain([unit])),
        }
    }
    (high, count, bits)
}

fn scan(input: &[u8], mut start: usize, is_final: bool, output: &mut Vec<u32>) -> Scanned {
    while let Some(&byte) = input.get(start) {
        let fault = |end, reason| Err(Fault { start, end, reason });
        if !byte.is_ascii() {
            return fault(start + 1, "unexpected special character");
        } else if byte != b'+' {
            output.push(byte.into());
            start += 1;
            continue;
        }
        let end = start + 1 + input[start + 1..].iter().take_while(|&&byte| digit(byte).is_some()).count();
        let next = input.get(end).copied();
        if next.is_none() && !is_final {
            return Ok(start);
        }
        match (next, take_run(&input[start + 1..end], output)) {
            (None, (None, ..6, 0)) => {}
            (None, _) => return fault(end, "unterminated shift sequence"),
            (Some(b'-'), _) if end == start + 1 => output.push(b'+'.into()),
            (Some(_), _) if end == start + 1 => return fault(end + 1, "ill-formed sequence"),
            (Some(_), (_, 6.., _)) => return fault(end + 1, "partial character in shift sequence"),
            (Some(_), (_, _, 1..)) => return fault(end + 1, "non-zero padding bits in shift sequence"),
            (Some(next), (high, ..)) => output.extend(high.filter(|_| next.is_ascii())),
        }
        start = end + usize::from(next == Some(b'-'));
    }
    Ok(start)
}

#[builtin]
fn utf_7_decode(cx: Cx, data: Value, errors: Option<Value>, final_: Option<bool>) -> Result<Tuple> {
    let job = Decoding::new("utf7", to_bytes(cx, data)?, handler_name(errors)?)?;
    let (text, used) = job.run(cx, 0, final_ == Some(true), Box::new(scan))?;
    Ok(counted(text, used))
}
