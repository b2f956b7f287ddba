//! The native `struct` formats that the items of views and arrays can have. Invariant: an item is the low bytes of a `u64`.

use sidewinder_core::prelude::*;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub enum ItemKind {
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
        "e" => (ItemKind::Real, 2),
        _ => {
            return Err(Type::ValueError.error(
                "memoryview: destination format must be a native single character format prefixed with an optional '@'",
            ));
        }
    })
}

#[traced]
impl ItemKind {
    #[inline]
    pub fn unpack(self, size: usize, bits: u64) -> Value {
        let unused = 64 - 8 * size;
        match self {
            ItemKind::Unsigned | ItemKind::Pointer if bits as i64 >= 0 => from_i64(bits as i64),
            ItemKind::Signed => from_i64((bits << unused) as i64 >> unused),
            ItemKind::Real => Value::from_f64(widen_real(size, bits)),
            ItemKind::Truth => from_bool(bits != 0),
            _ => self.unpack_rare(bits),
        }
    }

    #[residual(writes())]
    fn unpack_rare(self, bits: u64) -> Value {
        if self == ItemKind::Character {
            Bytes::new(&[bits as u8]).value()
        } else {
            BigInt::new(false, &[bits]).value()
        }
    }
}

impl ItemKind {
    /// Of a kind of integer.
    pub fn range(self, size: usize) -> RangeInclusive<i128> {
        let half = 1_i128 << (8 * size - 1);
        (if self == ItemKind::Unsigned { 0 } else { -half })
            ..=(if self == ItemKind::Signed { half } else { 2 * half }) - 1
    }

    /// `None` if the int is out of range.
    pub fn integer_bits(self, size: usize, integer: Value) -> Option<u64> {
        let number = integer.int().map(i128::from).or_else(|| i128::try_from(as_big(integer)?).ok())?;
        self.range(size).contains(&number).then_some(number as u64)
    }
}

/// The bits of a half's fraction, and the exponent of its least normal number.
const HALF_FRACTION_BITS: i32 = 10;
const HALF_MIN_EXPONENT: i32 = -14;
const HALF_INFINITY: u64 = 0x7c00;

/// The IEEE 754 number of `size` bytes with these bits.
#[traced]
#[inline(always)]
pub fn widen_real(size: usize, bits: u64) -> f64 {
    match size {
        8 => f64::from_bits(bits),
        4 => f32::from_bits(bits as u32) as f64,
        _ => widen_half(bits),
    }
}

#[residual(pure)]
fn widen_half(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> HALF_FRACTION_BITS & 0x1f) as i32, bits & 0x3ff);
    let magnitude = match exponent {
        0x1f => f64::from_bits(f64::INFINITY.to_bits() | fraction << 42),
        0 => fraction as f64 * 2_f64.powi(HALF_MIN_EXPONENT - HALF_FRACTION_BITS),
        _ => (fraction | 0x400) as f64 * 2_f64.powi(exponent - 1 + HALF_MIN_EXPONENT - HALF_FRACTION_BITS),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

/// The bits of the nearest number of `size` bytes, or `None` if only an infinity is near.
///
/// The `half` crate rounds twice on the way from a double, so a half is worked out here.
pub fn narrow_real(size: usize, number: f64) -> Option<u64> {
    let half = |magnitude: u64| u64::from(number.is_sign_negative()) << 15 | magnitude;
    match size {
        8 => Some(number.to_bits()),
        4 => Some(number as f32)
            .filter(|single| single.is_finite() == number.is_finite())
            .map(|single| single.to_bits().into()),
        _ if number.is_nan() => Some(half(
            HALF_INFINITY | Some(number.to_bits() >> 42 & 0x3ff).filter(|&payload| payload != 0).unwrap_or(0x200),
        )),
        _ if number.is_infinite() => Some(half(HALF_INFINITY)),
        _ => {
            let exponent = ((number.to_bits() >> 52 & 0x7ff) as i32 - 1023).max(HALF_MIN_EXPONENT);
            // A significand that rounds up to the next power of two carries into the exponent.
            let significand = (number.abs() * 2_f64.powi(HALF_FRACTION_BITS - exponent)).round_ties_even() as u64;
            let magnitude = (((exponent - HALF_MIN_EXPONENT) as u64) << HALF_FRACTION_BITS) + significand;
            (magnitude < HALF_INFINITY).then(|| half(magnitude))
        }
    }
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
    Ok(match kind {
        ItemKind::Real if size == size_of::<f32>() => Some((to_float(cx, item)? as f32).to_bits().into()),
        ItemKind::Real => narrow_real(size, to_float(cx, item)?),
        ItemKind::Truth => Some(is_true(cx, item)?.into()),
        ItemKind::Character => {
            let bytes = Bytes::of(item).ok_or_else(|| Type::TypeError.error("expected bytes"))?;
            (bytes.len() == 1).then(|| bytes.get(0).into())
        }
        ItemKind::Unsigned | ItemKind::Signed | ItemKind::Pointer => kind.integer_bits(size, to_integer(cx, item)?),
    })
}
