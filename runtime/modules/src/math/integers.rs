//! The functions of ints, which are exact.

use dashu_int::UBig;
use dashu_int::ops::{BitTest, Gcd, SquareRoot, UnsignedAbs};
use sidewinder_core::prelude::*;

pub(super) const FUNCTIONS: &[Definition] = definitions![gcd, lcm, isqrt, factorial, perm, comb];

#[collects]
fn magnitude(cx: Cx, number: Value) -> Result<UBig> {
    Ok(as_big(to_integer(cx, number)?).expect("it is an int").unsigned_abs())
}

#[collects]
fn natural(cx: Cx, number: Value, complaint: &'static str) -> Result<UBig> {
    let n = as_big(to_integer(cx, number)?).expect("it is an int");
    UBig::try_from(n).map_err(|_| Type::ValueError.error(complaint))
}

/// `dashu` refuses two zeros.
fn common_divisor(a: &UBig, b: &UBig) -> UBig {
    if a.is_zero() { b.clone() } else { a.gcd(b) }
}

#[builtin]
fn gcd(cx: Cx, numbers: Args) -> Result<Value> {
    let mut divisor = UBig::ZERO;
    for index in 0..numbers.len() {
        let n = magnitude(cx, numbers.get(index))?;
        divisor = common_divisor(&divisor, &n);
    }
    from_big(&divisor.into())
}

#[builtin]
fn lcm(cx: Cx, numbers: Args) -> Result<Value> {
    let mut multiple = UBig::ONE;
    for index in 0..numbers.len() {
        let n = magnitude(cx, numbers.get(index))?;
        multiple = if n.is_zero() { n } else { &multiple / common_divisor(&multiple, &n) * n };
    }
    from_big(&multiple.into())
}

#[builtin]
fn isqrt(cx: Cx, n: Value) -> Result<Value> {
    let n = natural(cx, n, "isqrt() argument must be nonnegative")?;
    from_big(&n.sqrt().into())
}

/// The product of `count` numbers from `top` down.
fn falling(top: &UBig, count: &UBig) -> Result<UBig> {
    /// Halving keeps the factors of each multiplication alike in size, which is when it is fast.
    fn product(top: &UBig, count: usize) -> UBig {
        match count {
            0 => UBig::ONE,
            1 => top.clone(),
            _ => product(top, count / 2) * product(&(top - count / 2), count - count / 2),
        }
    }
    let count = usize::try_from(count).ok().filter(|count| count.saturating_mul(top.bit_len()) <= numeric::MAX_BITS);
    Ok(product(top, count.ok_or_else(memory_error)?))
}

#[builtin]
fn factorial(cx: Cx, n: Value) -> Result<Value> {
    let n = natural(cx, n, "factorial() not defined for negative values")?;
    from_big(&falling(&n, &n)?.into())
}

#[builtin]
fn perm(cx: Cx, n: Value, k: Option<Value>) -> Result<Value> {
    let Some(k) = k.filter(|&k| k != NONE) else { return factorial(cx, n) };
    let n = natural(cx, n, "n must be a non-negative integer")?;
    let k = natural(cx, k, "k must be a non-negative integer")?;
    from_big(&if k > n { UBig::ZERO } else { falling(&n, &k)? }.into())
}

#[builtin]
fn comb(cx: Cx, n: Value, k: Value) -> Result<Value> {
    let n = natural(cx, n, "n must be a non-negative integer")?;
    let k = natural(cx, k, "k must be a non-negative integer")?;
    if k > n {
        return Ok(from_length(0));
    }
    let k = (&n - &k).min(k);
    from_big(&(falling(&n, &k)? / falling(&k, &k)?).into())
}
