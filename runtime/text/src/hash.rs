//! CPython's 64-bit hashes. Invariant: a number hashes to its value modulo 2^61 - 1, so equal numbers of different
//! types hash alike, and no hash is -1.

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;

use crate::float::decompose;

const MODULUS_BITS: i32 = 61;
const MODULUS: u64 = (1 << MODULUS_BITS) - 1;
const INFINITY_HASH: u64 = 314_159;
const IMAGINARY_HASH: i64 = 1_000_003;

fn signed(negative: bool, residue: u64) -> i64 {
    let hash = if negative { -(residue as i64) } else { residue as i64 };
    if hash == -1 { -2 } else { hash }
}

#[inline]
pub fn int(value: i64) -> i64 {
    if (value as u64) < MODULUS { value } else { signed(value < 0, value.unsigned_abs() % MODULUS) }
}

pub fn wide_int(value: i128) -> i64 {
    signed(value < 0, (value.unsigned_abs() % u128::from(MODULUS)) as u64)
}

pub fn big_int(value: &IBig) -> i64 {
    signed(*value < IBig::ZERO, value.unsigned_abs() % MODULUS)
}

/// `None` for a NaN, which hashes by identity.
pub fn float(value: f64) -> Option<i64> {
    if value.is_nan() {
        return None;
    }
    if value.is_infinite() {
        return Some(signed(value < 0.0, INFINITY_HASH));
    }
    // 2^61 is 1 under the modulus, so the exponent only matters modulo 61.
    let (mantissa, exponent) = decompose(value);
    let residue = (u128::from(mantissa) << exponent.rem_euclid(MODULUS_BITS)) % u128::from(MODULUS);
    Some(signed(value < 0.0, residue as u64))
}

/// A part that is a NaN counts as zero.
pub fn complex(real: f64, imaginary: f64) -> i64 {
    let [real, imaginary] = [real, imaginary].map(|part| float(part).unwrap_or(0));
    let hash = real.wrapping_add(imaginary.wrapping_mul(IMAGINARY_HASH));
    if hash == -1 { -2 } else { hash }
}

// A tuple's hash is a simplified xxHash over the hashes of its items.
const PRIME_1: u64 = 11_400_714_785_074_694_791;
const PRIME_2: u64 = 14_029_467_366_897_019_727;
const PRIME_5: u64 = 2_870_177_450_012_600_261;

/// The state before a tuple's first item. It is a plain integer so that traced code can carry it.
pub const TUPLE_START: i64 = PRIME_5 as i64;

#[inline]
pub fn tuple_step(state: i64, item_hash: i64) -> i64 {
    (state as u64).wrapping_add((item_hash as u64).wrapping_mul(PRIME_2)).rotate_left(31).wrapping_mul(PRIME_1) as i64
}

#[inline]
pub fn tuple_finish(state: i64, length: usize) -> i64 {
    let hash = (state as u64).wrapping_add(length as u64 ^ PRIME_5 ^ 3_527_539) as i64;
    if hash == -1 { 1_546_275_796 } else { hash }
}
