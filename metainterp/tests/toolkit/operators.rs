//! Every operator and cast, at every width. Plain operators get operands that cannot overflow, since that panics
//! natively.

use crate::probe::{mix, probes};
use sidewinder_metainterp::{function, in_range, multiply_high, multiply_high_unsigned, traced};

macro_rules! at_width {
    ($($module:ident: $int:ty,)*) => {$(
        mod $module {
            use super::*;

            #[traced]
            fn arithmetic(a: i64, b: i64) -> i64 {
                let (x, y) = (a as $int, b as $int);
                let mut sum = mix(x.wrapping_add(y) as i64, x.wrapping_sub(y) as i64);
                sum = mix(mix(sum, x.wrapping_mul(y) as i64), x.wrapping_neg() as i64);
                sum = mix(mix(sum, (x / 2 + y / 2) as i64), ((x & 7) * (y & 15) + 9 - (x & 7)) as i64);
                sum = mix(mix(mix(sum, (x & y) as i64), (x | y) as i64), (x ^ y) as i64);
                let count = b as u32 % <$int>::BITS;
                sum = mix(mix(mix(sum, (x << count) as i64), (x >> count) as i64), !x as i64);
                if y != 0 && (x != <$int>::MIN || y != !0) {
                    sum = mix(mix(sum, (x / y) as i64), (x % y) as i64);
                }
                let mut z = x & 3;
                z += 9;
                z -= y & 3;
                z *= 5;
                z /= 2;
                z %= 23;
                z |= y;
                z <<= 3;
                z ^= x;
                z >>= 1;
                z &= !8;
                mix(sum, z as i64)
            }

            #[traced]
            fn comparisons_and_casts(a: i64, b: i64) -> i64 {
                let (x, y) = (a as $int, b as $int);
                let order = (x < y) as i64 | ((x <= y) as i64) << 1 | ((x > y) as i64) << 2 | ((x >= y) as i64) << 3;
                let mut sum = mix(mix(order, (x == y) as i64), (x != y) as i64);
                sum = mix(mix(sum, x.min(y) as i64), x.max(y) as i64);
                sum = mix(mix(mix(sum, x as u8 as i64), x as u16 as i64), x as u32 as i64);
                sum = mix(mix(mix(sum, x as i8 as i64), x as i16 as i64), x as i32 as i64);
                mix(mix(sum, x as u64 as i64), x as isize as i64)
            }

            probes! {
                computes: function!(arithmetic(a, b) without cx);
                compares_and_casts: function!(comparisons_and_casts(a, b) without cx);
            }
        }
    )*};
}

at_width! {
    signed_8: i8, signed_16: i16, signed_32: i32, signed_64: i64,
    unsigned_8: u8, unsigned_16: u16, unsigned_32: u32, unsigned_64: usize,
}

#[traced]
fn checked(a: i64, b: i64) -> i64 {
    let sum = mix(a.checked_add(b).unwrap_or(11), a.checked_sub(b).unwrap_or(12));
    mix(mix(sum, a.checked_mul(b).unwrap_or(13)), -(a >> 1))
}

#[traced]
fn flags(a: i64, b: i64) -> i64 {
    let (p, q) = (a > 2, b & 1 == 0);
    let mut either = p;
    either ^= !q;
    let strict = mix(mix((p & q) as i64, (p | q) as i64), mix(either as i64, (p == q) as i64));
    mix(mix(strict, (p && q) as i64), (!p || q && a != b) as u8 as i64)
}

#[traced]
fn float_bits(x: f64) -> i64 {
    if x.is_nan() { 1 } else { x.to_bits() as i64 }
}

#[traced]
fn floats(a: i64, b: i64) -> i64 {
    let (x, y) = (f64::from_bits(a as u64), if b & 4 == 0 { b as f64 } else { f64::from_bits(b as u64) });
    let mut sum = mix(mix(float_bits(x + y), float_bits(x - y)), mix(float_bits(x * y), float_bits(x / y)));
    sum = mix(mix(sum, float_bits(-x)), mix(float_bits(y.abs()), float_bits(y.sqrt())));
    sum = mix(mix(sum, (x < y) as i64), mix((x <= y) as i64, (x > y) as i64));
    sum = mix(mix(sum, (x >= y) as i64), mix((x == y) as i64, (x != y) as i64));
    sum = mix(mix(sum, x.is_finite() as i64), mix(x as i64, (y * -1.5) as i64));
    mix(sum, float_bits(a as u32 as f64 / 4.0 - b as i8 as f64))
}

#[traced]
fn singles(a: i64, b: i64) -> i64 {
    let (x, y) = (f32::from_bits(a as u32), if b & 4 == 0 { b as f32 } else { f64::from_bits(b as u64) as f32 });
    let mut sum = mix(mix(float_bits((x + y) as f64), float_bits((x - y) as f64)), float_bits((x * y + 0.1) as f64));
    sum = mix(mix(sum, float_bits((-x / y) as f64)), mix(float_bits(y.abs().sqrt() as f64), (x < y) as i64));
    mix(mix(sum, (x == y) as i64), if y.is_nan() { 0 } else { (y * 3.0).to_bits() as i64 })
}

#[traced]
fn float_casts(a: i64, b: i64) -> i64 {
    let x = if b & 1 == 0 { f64::from_bits(a as u64) } else { a as f64 * b as f64 };
    let narrow = mix(mix(x as u8 as i64, x as i8 as i64), mix(x as u32 as i64, x as f32 as i32 as i64));
    mix(mix(narrow, x as u64 as i64), mix(float_bits(a as u64 as f64), float_bits(a as u16 as f32 as f64)))
}

#[traced]
fn wide_and_unsigned(a: i64, b: i64) -> i64 {
    let (x, y) = (a as u64, b as u64);
    let sum = mix(x.checked_add(y).unwrap_or(11) as i64, x.checked_sub(y).unwrap_or(12) as i64);
    let product =
        mix(mix(multiply_high(a, b), multiply_high_unsigned(x, y) as i64), x.checked_mul(y).unwrap_or(13) as i64);
    let ranges = in_range(a, -8, 127) as i64 + 2 * in_range(a, b, 256) as i64 + 4 * in_range(5, a, b) as i64;
    mix(mix(sum, product), if in_range(b, 0, a) { ranges } else { !ranges })
}

probes! {
    single_precision: function!(singles(a, b) without cx);
    casts_saturate: function!(float_casts(a, b) without cx);
    high_products_and_ranges: function!(wide_and_unsigned(a, b) without cx);
    checked_arithmetic: function!(checked(a, b) without cx);
    boolean_operators: function!(flags(a, b) without cx);
    float_operators: function!(floats(a, b) without cx);
}
