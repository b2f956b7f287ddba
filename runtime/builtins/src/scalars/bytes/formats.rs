//! The native `struct` formats that a view's items can have. Invariant: an item is the low bytes of a `u64`.

use sidewinder_core::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub(in crate::scalars) enum ItemKind {
    Unsigned,
    Signed,
    /// It reads as unsigned, and takes either.
    Pointer,
    Real,
    Truth,
    Character,
}

/// The kind and size of the items that `format` describes.
pub(super) fn parse(format: Str) -> Result<(ItemKind, usize)> {
    use std::ffi::{c_int, c_long, c_longlong, c_short};
    let format = format.to_string();
    let letter = format.strip_prefix('@').unwrap_or(&format);
    let integer = if letter.chars().all(char::is_lowercase) { ItemKind::Signed } else { ItemKind::Unsigned };
    Ok(match letter {
        "b" | "B" => (integer, 1),
        "h" | "H" => (integer, size_of::<c_short>()),
        "i" | "I" => (integer, size_of::<c_int>()),
        "l" | "L" => (integer, size_of::<c_long>()),
        "q" | "Q" => (integer, size_of::<c_longlong>()),
        "n" | "N" => (integer, size_of::<usize>()),
        "P" => (ItemKind::Pointer, size_of::<usize>()),
        "f" => (ItemKind::Real, size_of::<f32>()),
        "d" => (ItemKind::Real, size_of::<f64>()),
        "?" => (ItemKind::Truth, 1),
        "c" => (ItemKind::Character, 1),
        "e" => return Err(unsupported("the memoryview format 'e'")),
        _ => {
            return Err(Type::ValueError.error(
                "memoryview: destination format must be a native single character format prefixed with an optional '@'",
            ));
        }
    })
}

pub(super) fn unpack(kind: ItemKind, size: usize, bits: u64) -> Result<Value> {
    let unused = 64 - 8 * size;
    Ok(match kind {
        ItemKind::Unsigned | ItemKind::Pointer => from_big(&bits.into())?,
        ItemKind::Signed => from_i64((bits << unused) as i64 >> unused),
        ItemKind::Real if size == size_of::<f32>() => Value::from_f64(f32::from_bits(bits as u32).into()),
        ItemKind::Real => Value::from_f64(f64::from_bits(bits)),
        ItemKind::Truth => from_bool(bits != 0),
        ItemKind::Character => Bytes::new(&[bits as u8]).value(),
    })
}

#[collects]
pub(super) fn pack(cx: Cx, format: Str, item: Value) -> Result<u64> {
    let (kind, size) = parse(format)?;
    let fault = match bits_of(cx, kind, size, item) {
        Ok(Some(bits)) => return Ok(bits),
        Err(error) if error.is(Type::TypeError) => (Type::TypeError, "type"),
        Err(error) if !error.is(Type::OverflowError) && !error.is(Type::ValueError) => return Err(error),
        _ => (Type::ValueError, "value"),
    };
    let letter = format.to_string().replace('@', "");
    Err(fault.0.error(format!("memoryview: invalid {} for format '{letter}'", fault.1)))
}

/// `None` if it is out of range.
#[collects]
fn bits_of(cx: Cx, kind: ItemKind, size: usize, item: Value) -> Result<Option<u64>> {
    let half = 1_i128 << (8 * size - 1);
    let (least, limit) = match kind {
        ItemKind::Unsigned => (0, 2 * half),
        ItemKind::Signed => (-half, half),
        ItemKind::Pointer => (-half, 2 * half),
        ItemKind::Real if size == size_of::<f32>() => return Ok(Some((to_float(cx, item)? as f32).to_bits().into())),
        ItemKind::Real => return Ok(Some(to_float(cx, item)?.to_bits())),
        ItemKind::Truth => return Ok(Some(is_true(cx, item)?.into())),
        ItemKind::Character => {
            let bytes = Bytes::of(item).ok_or_else(|| Type::TypeError.error("expected bytes"))?;
            return Ok((bytes.len() == 1).then(|| bytes.get(0).into()));
        }
    };
    let number = as_big(to_integer(cx, item)?).and_then(|n| i128::try_from(n).ok());
    Ok(number.filter(|n| (least..limit).contains(n)).map(|n| n as u64))
}
