//! Checking the fields that a program gives, with CPython's messages.

use crate::calendar::{Civil, HOUR, LAST_ORDINAL, LAST_YEAR, MINUTE, SECOND, civil, days_in_month};
use sidewinder_core::prelude::*;

/// An argument that fits 32 bits, so that no sum of fields overflows.
#[derive(Clone, Copy, Data, Root)]
pub struct Field {
    pub number: i64,
}

#[traced]
impl FromValue for Field {
    const EXPECTED: &'static str = "int";

    #[inline(always)]
    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>> {
        Ok(Some(Field { number: field(cx, value)? }))
    }
}

#[traced]
#[inline(always)]
pub fn field(cx: Cx, value: Value) -> Result<i64> {
    match value.int() {
        Some(n) if n as i32 as i64 == n => Ok(n),
        _ => unusual_field(cx, value),
    }
}

#[residual]
fn unusual_field(cx: Cx, value: Value) -> Result<i64> {
    let n = as_big(to_integer(cx, value)?).and_then(|n| i64::try_from(n).ok());
    Err(Type::OverflowError.error(match n {
        Some(n) if i32::try_from(n).is_ok() => return Ok(n),
        Some(..0) => "signed integer is less than minimum",
        Some(_) => "signed integer is greater than maximum",
        None => "Python int too large to convert to C long",
    }))
}

#[traced]
#[inline(always)]
pub fn or_else(given: Option<Field>, default: i64) -> i64 {
    if let Some(it) = given { it.number } else { default }
}

#[residual(writes())]
#[cold]
pub fn missing(name: &'static str, position: i64) -> Exception {
    Type::TypeError.error(format!("function missing required argument '{name}' (pos {position})"))
}

#[inline]
fn check(name: &str, n: i64, least: i64, most: i64) -> Result<i64> {
    let complaint = || Type::ValueError.error(format!("{name} must be in {least}..{most}, not {n}"));
    if (least..=most).contains(&n) { Ok(n) } else { Err(complaint()) }
}

pub fn check_year(year: i64) -> Result<i64> {
    check("year", year, 1, LAST_YEAR)
}

pub fn check_ordinal(ordinal: i64) -> Result<i64> {
    if (1..=LAST_ORDINAL).contains(&ordinal) { Ok(ordinal) } else { check_year(civil(ordinal).year) }
}

#[residual(writes())]
pub fn ordinal_from(year: i64, month: i64, day: i64) -> Result<i64> {
    let length = days_in_month(check_year(year)?, check("month", month, 1, 12)?);
    if !(1..=length).contains(&day) {
        let complaint = format!("day {day} must be in range 1..{length} for month {month} in year {year}");
        return Err(Type::ValueError.error(complaint));
    }
    Ok(Civil { year, month, day }.ordinal())
}

#[residual(writes())]
pub fn clock_from(hour: i64, minute: i64, second: i64, microsecond: i64) -> Result<i64> {
    Ok(check("hour", hour, 0, 23)? * HOUR
        + check("minute", minute, 0, 59)? * MINUTE
        + check("second", second, 0, 59)? * SECOND
        + check("microsecond", microsecond, 0, SECOND - 1)?)
}

#[traced]
#[inline(always)]
pub fn fold_from(given: Option<Field>, default: bool) -> Result<bool> {
    let Some(fold) = given else { return Ok(default) };
    if fold.number as u64 > 1 { Err(bad_fold(fold.number)) } else { Ok(fold.number == 1) }
}

#[residual(writes())]
#[cold]
fn bad_fold(fold: i64) -> Exception {
    Type::ValueError.error(format!("fold must be either 0 or 1, not {fold}"))
}

#[residual(writes())]
#[cold]
pub fn out_of_range() -> Exception {
    Type::OverflowError.error("date value out of range")
}

/// `class(*fields)`, and then the zone and the fold if there is a `clock`. It is how a subclass's instances are made.
#[residual]
pub fn construct(
    cx: Cx,
    class: Class,
    ordinal: Option<i64>,
    clock: Option<i64>,
    zone: Value,
    fold: bool,
) -> Result<Value> {
    let date = ordinal.map(civil).into_iter().flat_map(|it| [it.year, it.month, it.day]);
    let time = clock.map(crate::calendar::clock_fields).into_iter().flat_map(<[i64; 4]>::from);
    let positional: Vec<Value> = date.chain(time).map(from_i64).chain(clock.and(Some(zone))).collect();
    let keywords: Vec<(Str, Value)> = fold.then(|| (Str::interned("fold"), from_length(1))).into_iter().collect();
    call_with(cx, class.value(), positional, keywords)
}
