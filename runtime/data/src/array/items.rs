//! The types of an array's items. Invariant: an item is converted before the array's length is read, since converting
//! may change it.

use sidewinder_builtins::{ItemKind, TypedArray};
use sidewinder_core::prelude::*;

pub(super) const LETTERS: &str = "bBuwhHiIlLqQfd";
const MAX_CODE_POINT: u64 = 0x10_ffff;

/// The kind and size of a type code's items, on a system with 64-bit longs.
pub(super) fn meaning(letter: u8) -> Option<(ItemKind, usize)> {
    let integer = if letter.is_ascii_lowercase() { ItemKind::Signed } else { ItemKind::Unsigned };
    Some(match letter {
        b'b' | b'B' => (integer, 1),
        b'h' | b'H' => (integer, 2),
        b'i' | b'I' => (integer, 4),
        b'l' | b'L' | b'q' | b'Q' => (integer, 8),
        b'u' | b'w' => (ItemKind::Unsigned, 4),
        b'f' => (ItemKind::Real, 4),
        b'd' => (ItemKind::Real, 8),
        _ => return None,
    })
}

#[traced]
#[inline(always)]
pub(super) fn is_text(array: TypedArray) -> bool {
    matches!(promote(array.letter()), b'u' | b'w')
}

/// `index` is below the length.
#[traced]
#[inline]
pub(super) fn item_at(array: TypedArray, index: usize) -> Result<Value> {
    let bits = array.get(index);
    if is_text(array) {
        return Ok(Str::character(code_point(bits)?).value());
    }
    Ok(promote(array.kind()).unpack(promote(array.item_size()), bits))
}

#[residual(writes())]
pub(super) fn code_point(bits: u64) -> Result<u32> {
    if bits > MAX_CODE_POINT {
        return Err(Type::ValueError.error(format!("character U+{bits:x} is not in range [U+0000; U+10ffff]")));
    }
    Ok(bits as u32)
}

#[traced]
#[inline]
pub(super) fn bits_for(cx: Cx, array: TypedArray, item: Value) -> Result<u64> {
    let (kind, size) = (promote(array.kind()), promote(array.item_size()));
    if kind == ItemKind::Real {
        let number = to_float(cx, item)?;
        return Ok(if size == 8 { number.to_bits() } else { (number as f32).to_bits() as u64 });
    } else if let Some(number) = item.int()
        && !is_text(array)
    {
        let unused = 64 - 8 * size;
        if if kind == ItemKind::Signed {
            number << unused >> unused == number
        } else {
            number as u64 <= u64::MAX >> unused.max(1)
        } {
            return Ok(number as u64);
        }
    }
    rare_bits(cx, array, item)
}

#[residual]
fn rare_bits(cx: Cx, array: TypedArray, item: Value) -> Result<u64> {
    if is_text(array) {
        let found = match Str::of(item) {
            Some(text) if text.length() == 1 => return Ok(text.code_at(0).into()),
            Some(text) => format!("a string of length {}", text.length()),
            None => type_name(item),
        };
        return Err(Type::TypeError.error(format!("array item must be a unicode character, not {found}")));
    }
    let integer = to_integer(cx, item)?;
    array.kind().integer_bits(array.item_size(), integer).ok_or_else(|| out_of_range(array.letter(), integer))
}

fn out_of_range(letter: u8, integer: Value) -> Exception {
    let is_negative = as_big(integer).is_some_and(|number| number < dashu_int::IBig::ZERO);
    let c_type = match letter {
        b'b' => "signed char",
        b'B' => "unsigned byte integer",
        b'h' => "signed short integer",
        b'H' => "unsigned short",
        b'i' => "signed integer",
        b'I' | b'L' if is_negative => return Type::OverflowError.error("can't convert negative value to unsigned int"),
        b'I' => "unsigned int",
        b'l' => return Type::OverflowError.error("Python int too large to convert to C long"),
        b'L' => return Type::OverflowError.error("Python int too large to convert to C unsigned long"),
        b'Q' if is_negative => return Type::OverflowError.error("can't convert negative int to unsigned"),
        _ => return Type::OverflowError.error("int too big to convert"),
    };
    Type::OverflowError
        .error(format!("{c_type} is {}", if is_negative { "less than minimum" } else { "greater than maximum" }))
}
