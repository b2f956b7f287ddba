//! UTF-16 and UTF-32. A byte order is -1 for little-endian, 1 for big-endian, and 0 for whichever a mark says.

use super::{counted, handler_name};
use sidewinder_builtins::codecs::{Decoding, Encoding, Fault, Repertoire, Scanned};
use sidewinder_calls::to_bytes;
use sidewinder_core::prelude::*;

const MARK: u32 = 0xfeff;

/// By width, and then by byte order.
const NAMES: [[&str; 3]; 2] = [["utf-16-le", "utf-16", "utf-16-be"], ["utf-32-le", "utf-32", "utf-32-be"]];

fn name(size: usize, order: i64) -> &'static str {
    NAMES[size / 4][(order.signum() + 1) as usize]
}

fn put<const SIZE: usize, const IS_BIG_ENDIAN: bool>(code: u32, output: &mut Vec<u8>) -> bool {
    let mut put_unit = |unit: u32| match IS_BIG_ENDIAN {
        true => output.extend_from_slice(&unit.to_be_bytes()[4 - SIZE..]),
        false => output.extend_from_slice(&unit.to_le_bytes()[..SIZE]),
    };
    match char::from_u32(code) {
        Some(letter) if SIZE == 2 => letter.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| put_unit(unit.into())),
        Some(_) => put_unit(code),
        None => return false,
    }
    true
}

#[collects]
fn encode(cx: Cx, size: usize, text: Str, errors: Option<Value>, order: i64) -> Result<Tuple> {
    let put = [[put::<2, false>, put::<2, true>], [put::<4, false>, put::<4, true>]][size / 4][usize::from(order > 0)];
    let repertoire = Repertoire {
        name: name(size, order),
        reason: "surrogates not allowed",
        put,
        unit: size,
        widest_replacement: 0x7f,
    };
    let mut job = Encoding::new(repertoire.name, text, handler_name(errors)?);
    if order == 0 {
        put(MARK, &mut job.output);
    }
    Ok(counted(repertoire.encode(cx, job)?, text.length()))
}

fn unit_at(input: &[u8], position: usize, size: usize, order: i64) -> Option<u32> {
    let (bytes, append) =
        (input.get(position..position + size)?.iter(), |unit: u32, &byte: &u8| unit << 8 | u32::from(byte));
    Some(if order > 0 { bytes.fold(0, append) } else { bytes.rev().fold(0, append) })
}

fn scan(size: usize, order: i64, input: &[u8], mut start: usize, is_final: bool, output: &mut Vec<u32>) -> Scanned {
    let cut_short = |start: usize, reason| {
        if is_final && start < input.len() { Err(Fault { start, end: input.len(), reason }) } else { Ok(start) }
    };
    loop {
        let Some(unit) = unit_at(input, start, size, order) else { return cut_short(start, "truncated data") };
        let fault = |reason| Err(Fault { start, end: start + size, reason });
        match unit {
            0xd800..0xdc00 if size == 2 => match unit_at(input, start + size, size, order) {
                Some(low @ 0xdc00..0xe000) => {
                    output.push(0x10000 + ((unit & 0x3ff) << 10 | low & 0x3ff));
                    start += size;
                }
                Some(_) => return fault("illegal UTF-16 surrogate"),
                None => return cut_short(start, "unexpected end of data"),
            },
            0xdc00..0xe000 if size == 2 => return fault("illegal encoding"),
            0xd800..0xe000 => return fault("code point in surrogate code point range(0xd800, 0xe000)"),
            0x110000.. => return fault("code point not in range(0x110000)"),
            _ => output.push(unit),
        }
        start += size;
    }
}

/// Returns the text, the bytes used and the byte order.
#[collects]
fn decode(
    cx: Cx,
    size: usize,
    data: Value,
    errors: Option<Value>,
    given: i64,
    is_final: Option<bool>,
) -> Result<Tuple> {
    let input = to_bytes(cx, data)?;
    let marked = [-1, 1].into_iter().find(|&order| given == 0 && unit_at(input.bytes(), 0, size, order) == Some(MARK));
    let (order, start) = marked.map_or((given, 0), |order| (order, size));
    let job = Decoding::new(name(size, if order > 0 { 1 } else { -1 }), input, handler_name(errors)?)?;
    let scanner =
        Box::new(move |input: &[u8], from, ends, output: &mut Vec<u32>| scan(size, order, input, from, ends, output));
    let (text, used) = job.run(cx, start, is_final == Some(true), scanner)?;
    Ok(Tuple::new(&[text.value(), from_length(used), from_i64(order)]))
}

macro_rules! codecs {
    ($($size:literal $marked:ident $ex:ident: $($encode:ident $order:literal)*, $($decode:ident $given:literal)*;)*) => {
        pub(super) const FUNCTIONS: &[Definition] = definitions![$($marked, $ex, $($encode,)* $($decode,)*)*];
        $(
            #[builtin]
            fn $marked(cx: Cx, text: Str, errors: Option<Value>, byteorder: Option<i64>) -> Result<Tuple> {
                encode(cx, $size, text, errors, byteorder.unwrap_or(0))
            }

            #[builtin]
            fn $ex(cx: Cx, data: Value, errors: Option<Value>, byteorder: Option<i64>, final_: Option<bool>) -> Result<Tuple> {
                decode(cx, $size, data, errors, byteorder.unwrap_or(0), final_)
            }

            $(#[builtin]
            fn $encode(cx: Cx, text: Str, errors: Option<Value>) -> Result<Tuple> {
                encode(cx, $size, text, errors, $order)
            })*

            $(#[builtin]
            fn $decode(cx: Cx, data: Value, errors: Option<Value>, final_: Option<bool>) -> Result<Tuple> {
                let all = decode(cx, $size, data, errors, $given, final_)?;
                Ok(Tuple::new(&all.items()[..2]))
            })*
        )*
    };
}

codecs! {
    2 utf_16_encode utf_16_ex_decode: utf_16_le_encode -1 utf_16_be_encode 1,
        utf_16_decode 0 utf_16_le_decode -1 utf_16_be_decode 1;
    4 utf_32_encode utf_32_ex_decode: utf_32_le_encode -1 utf_32_be_encode 1,
        utf_32_decode 0 utf_32_le_decode -1 utf_32_be_decode 1;
}
