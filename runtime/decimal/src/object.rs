//! Decimals on the heap. Invariant: they own nothing outside it, so the collector has nothing to do for a dead one.

use crate::arithmetic::{Coefficient, Kind, Number};
use dashu_int::UBig;
use sidewinder_core::prelude::*;

/// A coefficient that is too large for a small int, least significant first.
#[object(name = "DecimalWords")]
struct Words {
    #[immutable]
    words: [u64],
}

#[object]
pub struct Decimal {
    /// Twice the [`Kind`], plus one if it is negative.
    #[immutable]
    pub form: u8,
    #[immutable]
    pub exponent: i64,
    /// A small int, or `Words`.
    #[immutable]
    pub coefficient: Value,
}

sidewinder_core::builtin_handles!(Decimal "decimal.Decimal");

impl Decimal {
    #[inline(always)]
    pub fn holding_as(record: Record, number: &Number) -> Decimal {
        let coefficient = match &number.coefficient {
            any if let Some(small) = any.to_i64().and_then(Value::from_i64) => small,
            &Coefficient::Small(n) => Words::new(&[n as u64, (n >> 64) as u64]).value(),
            Coefficient::Large(n) => Words::new(n.as_words()).value(),
        };
        Decimal::new_as(record, number.kind as u8 * 2 + u8::from(number.is_negative), number.exponent, coefficient)
    }

    #[inline]
    pub fn holding(number: &Number) -> Decimal {
        Decimal::holding_as(const { Record::default_of::<Decimal>() }, number)
    }

    #[inline(always)]
    pub fn number(self) -> Number {
        let coefficient = match Words::of(self.coefficient()) {
            None => self.coefficient().int().map_or(0, i64::cast_unsigned).into(),
            Some(long) => match *long.words() {
                [low, high] => Coefficient::Small(u128::from(high) << 64 | u128::from(low)),
                ref words => Coefficient::Large(UBig::from_words(words)),
            },
        };
        let kind = [Kind::Finite, Kind::Infinite, Kind::Quiet, Kind::Signaling][usize::from(self.form() >> 1 & 3)];
        Number { kind, is_negative: self.form() & 1 == 1, coefficient, exponent: self.exponent() }
    }
}

/// A finite number whose coefficient is a small int, in a form that traces can work on.
#[derive(Clone, Copy, Data)]
pub struct Short {
    /// With the number's sign. It is never a negative zero.
    pub units: i64,
    pub exponent: i64,
}

/// The units of a [`Short`] are nearer to zero than this.
pub const SHORT_LIMIT: i64 = 1 << 62;

#[traced]
impl Short {
    /// Of a decimal or an int.
    #[inline(always)]
    pub fn of(value: Value) -> Option<Short> {
        if let Some(units) = value.int() {
            return if units > -SHORT_LIMIT { Some(Short { units, exponent: 0 }) } else { None };
        }
        let decimal = Decimal::of(value)?;
        let (magnitude, form) = (decimal.coefficient().int()?, decimal.form() as i64);
        // One test serves both signs, so a trace needs no bridge for the other.
        if (form > 1) | (form > magnitude) {
            return None;
        }
        Some(Short { units: (magnitude ^ -form) + form, exponent: decimal.exponent() })
    }

    #[inline(always)]
    pub fn magnitude(self) -> i64 {
        (self.units ^ self.units >> 63) - (self.units >> 63)
    }

    #[inline(always)]
    pub fn stored_as(self, record: Record) -> Decimal {
        Decimal::new_as(record, (self.units < 0) as u8, self.exponent, Value::from_small_i64(self.magnitude()))
    }

    /// Its units at an exponent that is no greater than its own.
    #[inline(always)]
    pub fn units_at(self, exponent: i64) -> Option<i64> {
        if self.exponent == exponent {
            Some(self.units)
        } else {
            self.units.checked_mul(ten_to(self.exponent - exponent)?)
        }
    }
}

#[residual(pure)]
#[inline]
fn ten_to(power: i64) -> Option<i64> {
    10_i64.checked_pow(power.try_into().ok()?)
}

/// Whether arithmetic takes it: any instance of `Decimal` or `int`.
#[traced]
#[inline(always)]
pub fn is_operand(value: Value) -> bool {
    value.int().is_some()
        || Decimal::of(value).is_some()
        || BigInt::of(value).is_some()
        || value == TRUE
        || value == FALSE
}

#[inline(always)]
pub fn operand(value: Value) -> Result<Number> {
    match (Decimal::of(value), value.int()) {
        (Some(decimal), _) => Ok(decimal.number()),
        (_, Some(n)) => Ok(Number::integer(n)),
        _ => as_big(value).map(Number::from_big).ok_or_else(|| cannot_convert(value)),
    }
}

pub fn cannot_convert(value: Value) -> Exception {
    Type::TypeError.error_about("conversion from {} to Decimal is not supported", value)
}
