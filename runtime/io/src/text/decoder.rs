//! Driving an incremental decoder: one of ours directly, and any other through its methods.

use super::newlines::{self, NewlineDecoder};
use sidewinder_builtins::call_named;
use sidewinder_builtins::codecs::Codec;
use sidewinder_calls::to_bytes;
use sidewinder_core::prelude::*;

/// For UTF-8, ASCII and Latin-1, so that a file in one of those imports nothing. Python never sees one.
#[object]
pub(super) struct CommonDecoder {
    #[immutable]
    codec: Codec,
    #[immutable]
    errors: Str,
    /// The start of a character.
    pending: Bytes,
}

pub(super) fn common(codec: Codec, errors: Str) -> Value {
    CommonDecoder::new(codec, errors, Bytes::new(&[])).value()
}

pub(super) fn checked_text(decoded: Value) -> Result<Str> {
    Str::of(decoded)
        .ok_or_else(|| Type::TypeError.error_about("decoder should return a string result, not '{}'", decoded))
}

pub(super) fn joined(first: Bytes, second: Bytes) -> Bytes {
    if first.len() == 0 { second } else { Bytes::new(&[first.bytes(), second.bytes()].concat()) }
}

#[collects]
pub(super) fn decode(cx: Cx, decoder: Value, input: Value, is_final: bool) -> Result<Str> {
    if let Some(ours) = NewlineDecoder::exactly(decoder) {
        let _deeper = deeper()?;
        return newlines::decode(cx, ours, input, Some(is_final));
    }
    let Some(ours) = CommonDecoder::of(decoder) else {
        return checked_text(call_named(cx, decoder, "decode", vec![input, from_bool(is_final)])?);
    };
    let all = joined(ours.pending(), to_bytes(cx, input)?);
    let (text, used) = ours.codec().decode(cx, all, Some(ours.errors()), is_final)?;
    ours.set_pending(Bytes::new(all.bytes().get(used..).unwrap_or_default()));
    Ok(text)
}

/// The input that it has not decoded yet, and a number for the rest of its state.
#[collects]
pub(super) fn state(cx: Cx, decoder: Value) -> Result<(Bytes, i64)> {
    let answer = match (CommonDecoder::of(decoder), NewlineDecoder::exactly(decoder)) {
        (Some(ours), _) => return Ok((ours.pending(), 0)),
        (_, Some(ours)) => newlines::getstate(cx, ours)?.value(),
        _ => call_named(cx, decoder, "getstate", Vec::new())?,
    };
    let pair = Tuple::of(answer)
        .filter(|pair| pair.len() == 2)
        .ok_or_else(|| Type::TypeError.error("illegal decoder state"))?;
    let complaint = "illegal decoder state: the first item should be a bytes object, not '{}'";
    let pending = Bytes::of(pair.get(0)).ok_or_else(|| Type::TypeError.error_about(complaint, pair.get(0)))?;
    Ok((pending, to_index(cx, pair.get(1))?))
}

#[collects]
pub(super) fn restore(cx: Cx, decoder: Value, pending: Value, flags: i64) -> Result<()> {
    let Some(ours) = CommonDecoder::of(decoder) else {
        return call_named(cx, decoder, "setstate", vec![Tuple::pair(pending, from_i64(flags)).value()]).map(drop);
    };
    ours.set_pending(to_bytes(cx, pending)?);
    Ok(())
}

#[collects]
pub(super) fn reset(cx: Cx, decoder: Value) -> Result<()> {
    let Some(ours) = CommonDecoder::of(decoder) else { return call_named(cx, decoder, "reset", Vec::new()).map(drop) };
    ours.set_pending(Bytes::new(&[]));
    Ok(())
}
