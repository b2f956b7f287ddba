//! Codecs that are a table, as the code pages are.

use super::{counted, handler_name};
use sidewinder_builtins::codecs::{Codec, Decoding, Encoding, Fault};
use sidewinder_calls::to_bytes;
use sidewinder_core::prelude::*;

pub(super) const FUNCTIONS: &[Definition] = definitions![charmap_build, charmap_encode, charmap_decode];

/// Marks a byte that stands for no character.
const UNDEFINED: u32 = 0xfffe;
const REASON: &str = "character maps to <undefined>";

#[builtin]
fn charmap_build(cx: Cx, table: Str) -> Result<Dict> {
    if table.length() == 0 {
        return Err(Type::TypeError.error("bad argument type for built-in operation"));
    }
    let inverse = Dict::empty();
    for byte in 0..table.length().min(256) {
        if table.code_at(byte) != UNDEFINED {
            inverse.insert(cx, from_i64(table.code_at(byte).into()), from_length(byte))?;
        }
    }
    Ok(inverse)
}

#[collects]
fn look_up(cx: Cx, mapping: Value, key: u32) -> Result<Option<Value>> {
    if let Some(dict) = Dict::exactly(mapping) {
        return Ok(present(dict.get(cx, from_i64(key.into()))?));
    }
    match get_item(cx, mapping, from_i64(key.into())) {
        Err(error) if error.is(Type::LookupError) => Ok(None),
        found => Ok(present(Some(found?))),
    }
}

/// Says whether the mapping has the character.
#[collects]
fn put(cx: Cx, mapping: Value, code: u32, output: &mut Vec<u8>) -> Result<bool> {
    let Some(found) = look_up(cx, mapping, code)? else { return Ok(false) };
    if let Some(byte) = found.int().and_then(|number| u8::try_from(number).ok()) {
        output.push(byte);
    } else if let Some(bytes) = Bytes::of(found) {
        output.extend_from_slice(bytes.bytes());
    } else if as_big(found).is_some() {
        return Err(Type::TypeError.error("character mapping must be in range(256)"));
    } else {
        return Err(Type::TypeError.error_about("character mapping must return integer, bytes or None, not {}", found));
    }
    Ok(true)
}

#[builtin]
fn charmap_encode(cx: Cx, text: Str, errors: Option<Value>, mapping: Option<Value>) -> Result<Tuple> {
    let errors = handler_name(errors)?;
    let Some(mapping) = present(mapping) else {
        return Ok(counted(Codec::Latin1.encode(cx, text, errors)?, text.length()));
    };
    let (mut job, mut start) = (Encoding::new("charmap", text, errors), 0);
    while start < text.length() {
        if put(cx, mapping, text.code_at(start), &mut job.output)? {
            start += 1;
            continue;
        }
        let mut fault = Fault { start, end: start + 1, reason: REASON };
        while fault.end < text.length() && look_up(cx, mapping, text.code_at(fault.end))?.is_none() {
            fault.end += 1;
        }
        let (replacement, next) = job.recover(cx, fault)?;
        job.output.extend(Bytes::of(replacement).iter().flat_map(Bytes::bytes));
        for code in Str::of(replacement).map(Str::to_codes).unwrap_or_default() {
            if !put(cx, mapping, code, &mut job.output)? {
                return Err(job.describe(fault));
            }
        }
        start = next;
    }
    Ok(counted(job.finish()?, text.length()))
}

/// Says whether `found` stands for any text.
fn take(found: Value, output: &mut Vec<u32>) -> Result<bool> {
    let codes = match (Str::of(found), as_big(found).map(u32::try_from)) {
        (Some(text), _) => text.to_codes(),
        (_, Some(Ok(code @ ..0x110000))) => vec![code],
        (_, Some(_)) => return Err(Type::TypeError.error("character mapping must be in range(0x110000)")),
        _ => return Err(Type::TypeError.error("character mapping must return integer, None or str")),
    };
    output.extend(codes.iter().filter(|_| codes != [UNDEFINED]));
    Ok(codes != [UNDEFINED])
}

#[builtin]
fn charmap_decode(cx: Cx, data: Value, errors: Option<Value>, mapping: Option<Value>) -> Result<Tuple> {
    let (input, errors) = (to_bytes(cx, data)?, handler_name(errors)?);
    let Some(mapping) = present(mapping) else { return Ok(counted(Str::from_units(input.bytes()), input.len())) };
    let (mut job, mut start) = (Decoding::new("charmap", input, errors)?, 0);
    while start < job.input.len() {
        let byte = job.input.get(start);
        let is_defined = if let Some(table) = Str::exactly(mapping) {
            let code = if usize::from(byte) < table.length() { table.code_at(byte.into()) } else { UNDEFINED };
            job.output.extend((code != UNDEFINED).then_some(code));
            code != UNDEFINED
        } else if let Some(found) = look_up(cx, mapping, byte.into())? {
            take(found, &mut job.output)?
        } else {
            false
        };
        start = if is_defined { start + 1 } else { job.recover(cx, Fault { start, end: start + 1, reason: REASON })? };
    }
    Ok(counted(Str::from_units(&job.output), input.len()))
}
