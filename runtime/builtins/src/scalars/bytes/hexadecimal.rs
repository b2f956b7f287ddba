//! `hex` and `fromhex`.

use super::binary::{Binary, fixed};
use super::buffer::Buffer;
use crate::scalars::strings::spans::Text;
use sidewinder_core::prelude::*;

#[collects]
fn separator_of(cx: Cx, separator: Value) -> Result<u8> {
    if length(cx, separator)? != 1 {
        return Err(Type::ValueError.error("sep must be length 1."));
    }
    let text = Str::of(separator).or_else(|| Bytes::of(separator).map(|bytes| Str::from_units(bytes.bytes())));
    let text = text.ok_or_else(|| Type::TypeError.error("sep must be str or bytes."))?;
    let byte = text.codes().next().and_then(|code| u8::try_from(code).ok()).filter(u8::is_ascii);
    byte.ok_or_else(|| Type::ValueError.error("sep must be ASCII."))
}

#[builtin]
pub(super) fn hex(
    cx: Cx,
    this: Binary,
    #[named] sep: Option<Value>,
    #[named] bytes_per_sep: Option<i64>,
) -> Result<Str> {
    let digits = hexadecimal(cx, Buffer::of(cx, this.value())?, sep, bytes_per_sep)?;
    Ok(Str::from_units(&digits))
}

/// Groups are counted from the right, unless their size is negative.
#[collects]
pub fn hexadecimal(cx: Cx, data: Buffer, sep: Option<Value>, bytes_per_sep: Option<i64>) -> Result<Vec<u8>> {
    let Ok(group) = i32::try_from(bytes_per_sep.unwrap_or(1)) else {
        return Err(Type::OverflowError.error("Python int too large to convert to C int"));
    };
    let separator = if let Some(given) = sep { Some(separator_of(cx, given)?) } else { None };
    check_size(data.size() * 2)?;
    let mut digits = Vec::with_capacity(data.size() * 2);
    for (index, byte) in data.contents().iter().enumerate() {
        let distance = if group < 0 { index } else { data.size() - index };
        if index > 0 && distance.checked_rem(group.unsigned_abs() as usize) == Some(0) {
            digits.extend(separator);
        }
        digits.extend([byte >> 4, byte & 0xf].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
    Ok(digits)
}

fn parse(source: Value) -> Result<Bytes> {
    let bad =
        |index| Type::ValueError.error(format!("non-hexadecimal number found in fromhex() arg at position {index}"));
    let text = match Str::of(source) {
        Some(text) => text.codes().position(|code| code >= 0x80).map_or(Ok(text), |index| Err(bad(index)))?,
        None if let Some(binary) = Binary::try_like(source)? => binary.to_latin1(),
        None => return Err(Type::TypeError.error_about("fromhex() argument must be str or bytes-like, not {}", source)),
    };
    let digit = |(index, code): (usize, u32)| char::from(code as u8).to_digit(16).ok_or_else(|| bad(index));
    let odd = || Type::ValueError.error("fromhex() arg must contain an even number of hexadecimal digits");
    let (mut codes, mut bytes) = (text.codes().enumerate(), Vec::new());
    while let Some(high) = codes.find(|&(_, code)| !Binary::is_space(code)) {
        bytes.push((digit(high)? << 4 | digit(codes.next().ok_or_else(odd)?)?) as u8);
    }
    fixed(&bytes)
}

#[builtin(class_method)]
pub(super) fn fromhex(cx: Cx, this: Class, source: Value) -> Result<Value> {
    let bytes = parse(source)?;
    call_1(cx, this.value(), bytes.value())
}
