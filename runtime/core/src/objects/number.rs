//! Ints and floats. Invariant: an exact `int` that fits in a word is never a `BigInt`.

use crate::prelude::*;
use dashu_int::{IBig, Sign, UBig};

/// An `int` too large for a word, or an instance of a subclass of any size.
#[object]
pub struct BigInt {
    #[immutable]
    is_negative: bool,
    /// The magnitude, least significant first.
    #[immutable]
    words: [u64],
}

/// An instance of a subclass of `float`. Exact floats are values.
#[object]
pub struct FloatInstance {
    #[immutable]
    pub number: f64,
}

impl BigInt {
    pub fn with_record(record: Record, n: &IBig) -> Result<BigInt> {
        let (sign, words) = n.as_sign_words();
        BigInt::try_new_as(record, sign == Sign::Negative, words).ok_or_else(memory_error)
    }

    /// `n` needs more than a word, and is in memory already.
    pub(crate) fn constant(n: &IBig) -> BigInt {
        let (sign, words) = n.as_sign_words();
        BigInt::new(sign == Sign::Negative, words)
    }

    pub fn to_big(self) -> IBig {
        IBig::from_parts(
            if self.is_negative() { Sign::Negative } else { Sign::Positive },
            UBig::from_words(self.words()),
        )
    }
}

pub fn from_big(n: &IBig) -> Result<Value> {
    match i64::try_from(n).ok().and_then(Value::from_i64) {
        Some(small) => Ok(small),
        None => Ok(BigInt::with_record(Record::default_of::<BigInt>(), n)?.value()),
    }
}

#[traced]
#[inline(always)]
pub fn from_i64(n: i64) -> Value {
    if let Some(small) = Value::from_i64(n) { small } else { from_large_i64(n) }
}

/// Not pure, since `is` tells its results apart.
#[residual(writes())]
#[cold]
fn from_large_i64(n: i64) -> Value {
    BigInt::new(n < 0, &[n.unsigned_abs()]).value()
}

/// For a number of 63 bits or more.
#[residual(writes())]
pub fn from_large_u64(n: u64) -> Value {
    BigInt::new(false, &[n]).value()
}

#[traced]
#[inline(always)]
pub fn from_length(length: usize) -> Value {
    Value::from_small_i64(length as i64)
}

/// The value of any instance of `int`, `bool` included.
pub fn as_big(value: Value) -> Option<IBig> {
    match value {
        TRUE | FALSE => Some(IBig::from(value == TRUE)),
        _ => value.int().map(IBig::from).or_else(|| BigInt::of(value).map(BigInt::to_big)),
    }
}

/// The value of any instance of `float`.
#[traced]
#[inline(always)]
pub fn as_float(value: Value) -> Option<f64> {
    if let Some(x) = value.float() { Some(x) } else { Some(FloatInstance::of(value)?.number()) }
}

/// An exact `int` of less than 128 bits.
#[inline(always)]
pub(crate) fn as_wide(value: Value) -> Option<i128> {
    if let Some(n) = value.int() {
        return Some(n.into());
    }
    let big = BigInt::exactly(value)?;
    let magnitude = match *big.words() {
        [low] => low.into(),
        [low, high] => i128::from(i64::try_from(high).ok()?) << 64 | i128::from(low),
        _ => return None,
    };
    Some(if big.is_negative() { -magnitude } else { magnitude })
}

#[inline(always)]
pub(crate) fn from_wide(n: i128) -> Value {
    i64::try_from(n).ok().and_then(Value::from_i64).unwrap_or_else(|| {
        let (low, high) = (n.unsigned_abs() as u64, (n.unsigned_abs() >> 64) as u64);
        if high == 0 { BigInt::new(n < 0, &[low]) } else { BigInt::new(n < 0, &[low, high]) }.value()
    })
}
