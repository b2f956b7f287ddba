//! The transfer functions of ranges and known bits: given what holds of two numbers, each must hold of their result.

use super::number;
use crate::optimize::bits::Bits;
use crate::optimize::numbers::reconcile;
use crate::optimize::range::Range;
use fastrand::Rng;

const TRIALS: usize = 100_000;

/// A number, and something that is true of it.
fn sample(rng: &mut Rng) -> (i64, Range, Bits) {
    let n = number(rng);
    let [a, b] = [(); 2].map(|()| if rng.u8(..3) == 0 { n } else { number(rng) });
    let mask = if rng.bool() { rng.u64(..) | rng.u64(..) } else { number(rng) as u64 };
    (n, Range { min: n.min(a).min(b), max: n.max(a).max(b) }, Bits { zeros: !n as u64 & mask, ones: n as u64 & mask })
}

fn is_in(n: i64, range: Range) -> bool {
    range.min <= n && n <= range.max
}

fn fits(n: i64, bits: Bits) -> bool {
    n as u64 & bits.zeros == 0 && !n as u64 & bits.ones == 0
}

#[test]
fn known_bits_hold_of_every_result() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..TRIALS {
        let ((x, range, a), (y, _, b), count) = (sample(rng), sample(rng), rng.u32(..64));
        for (name, result, bits) in [
            ("not", !x, a.not()),
            ("and", x & y, a.and(b)),
            ("or", x | y, a.or(b)),
            ("xor", x ^ y, a.xor(b)),
            ("add", x.wrapping_add(y), a.add(b)),
            ("subtract", x.wrapping_sub(y), a.subtract(b)),
            ("multiply", x.wrapping_mul(y), a.multiply(b)),
            ("shift left", x << count, a.rearranged(|n| n << count)),
            ("shift right", x >> count, a.rearranged(|n| (n as i64 >> count) as u64)),
            ("shift unsigned", (x as u64 >> count) as i64, a.rearranged(|n| n >> count)),
            ("of_range", x, Bits::of_range(range)),
            ("merge", x, a.merge(Bits::some_of(x, y as u64)).expect("one number fits both")),
            ("reconcile", x, reconcile(range, a).1),
        ] {
            assert!(fits(result, bits), "{name} gives {bits:x?} for {x:#x} with {a:x?} and {y:#x} with {b:x?}");
        }
    }
}

#[test]
fn ranges_hold_every_result() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..TRIALS {
        let ((x, a, bits), (y, b, _)) = (sample(rng), sample(rng));
        let (sum, product) = (a.combine(b, |x, y| x + y), a.combine(b, |x, y| x * y));
        for (name, result, range) in [
            ("add", Some(x.wrapping_add(y)), sum.wrapped()),
            ("checked add", x.checked_add(y), sum.clamped()),
            ("subtract", Some(x.wrapping_sub(y)), a.combine(b, |x, y| x - y).wrapped()),
            ("multiply", Some(x.wrapping_mul(y)), product.wrapped()),
            ("checked multiply", x.checked_mul(y), product.clamped()),
            ("and", Some(x & y), a.bitwise(b)),
            ("or", Some(x | y), a.bitwise(b)),
            ("xor", Some(x ^ y), a.bitwise(b)),
            ("remainder", (y > 0).then(|| x % y), a.remainder(b.max.max(1))),
            ("of bits", Some(x), bits.range()),
            ("reconcile", Some(x), reconcile(a, bits).0),
        ] {
            assert!(result.is_none_or(|n| is_in(n, range)), "{name} gives {range:?} for {x} in {a:?} and {y} in {b:?}");
        }
        let claims = [
            a.is_below(b).is_none_or(|is_below| is_below == (x < y)),
            a.intersect(b).is_some_and(|both| is_in(x, both)) == is_in(x, b),
            !a.is_within(b) || is_in(x, b),
            !sum.fits() || x.checked_add(y).is_some(),
            matches!(x >> a.magnitude(), 0 | -1),
        ];
        assert_eq!(claims, [true; 5], "for {x} in {a:?} and {y} in {b:?}");
    }
}
