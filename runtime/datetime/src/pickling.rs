//! The bytes that stand for dates and times in a pickle, which are CPython's.
//!
//! CPython checks only the month or the hour of a state. So does this, and it moves what is out of range to the nearest
//! value that is in it.

use crate::calendar::{Civil, DAY, HOUR, LAST_ORDINAL, MINUTE, SECOND, civil, clock_fields};
use crate::zone::check_zone;
use sidewinder_core::prelude::*;

/// Added to the hour of a time, or to the month of a datetime.
const FOLD: u8 = 0x80;
const FIRST_PROTOCOL_WITH_FOLD: i64 = 4;

pub fn reduction(object: Value, arguments: &[Value]) -> Tuple {
    Tuple::pair(class_of(object).value(), Tuple::new(arguments).value())
}

pub fn reduce_parts(
    object: Value,
    ordinal: Option<i64>,
    clock: Option<i64>,
    zone: Value,
    fold: bool,
    protocol: i64,
) -> Tuple {
    let date = ordinal.map(civil).into_iter().flat_map(|it| [it.year >> 8, it.year, it.month, it.day]);
    let time = clock.map(clock_fields).into_iter().flat_map(|(h, m, s, rest)| [h, m, s, rest >> 16, rest >> 8, rest]);
    let mut state: Vec<u8> = date.chain(time).map(|field| field as u8).collect();
    if fold && protocol >= FIRST_PROTOCOL_WITH_FOLD {
        state[if ordinal.is_some() { 2 } else { 0 }] |= FOLD;
    }
    reduction(object, &[Bytes::new(&state).value(), zone][..1 + usize::from(zone != NONE)])
}

/// `None` unless `argument` is a state, whose field at `key` is one that `is_sane` accepts. Python 2 wrote it as a str.
fn state<const N: usize>(argument: Value, kind: &str, key: usize, is_sane: fn(u32) -> bool) -> Result<Option<[u8; N]>> {
    let of_bytes = || Some(Bytes::of(argument)?.bytes().iter().map(|&byte| byte.into()).collect());
    let found: Option<Vec<u32>> = Str::of(argument).map(Str::to_codes).or_else(of_bytes);
    let Some(codes) = found.filter(|codes| codes.len() == N && is_sane(codes[key])) else { return Ok(None) };
    if codes.iter().any(|&code| code > 0xff) {
        return Err(Type::ValueError.error(format!(
            "Failed to encode latin1 string when unpickling a {kind} object. \
             pickle.load(data, encoding='latin1') is assumed."
        )));
    }
    Ok(Some(std::array::from_fn(|index| codes[index] as u8)))
}

fn ordinal_in(state: [u8; 4]) -> i64 {
    let [high, low, month, day] = state.map(i64::from);
    Civil { year: high << 8 | low, month, day }.ordinal().clamp(1, LAST_ORDINAL)
}

fn clock_in(state: [u8; 6]) -> i64 {
    let [hour, minute, second, high, middle, low] = state.map(i64::from);
    (hour * HOUR + minute * MINUTE + second * SECOND + (high << 16 | middle << 8 | low)).min(DAY - 1)
}

fn zone_in(argument: Option<Value>) -> Result<Value> {
    check_zone(argument.unwrap_or(NONE)).map_err(|_| Type::TypeError.error("bad tzinfo state arg"))
}

/// Gives an ordinal.
#[residual(writes())]
pub fn date_state(argument: Value) -> Result<Option<i64>> {
    Ok(state(argument, "date", 2, |month| (1..=12).contains(&month))?.map(ordinal_in))
}

/// Gives a clock, a zone and a fold.
#[residual(writes())]
pub fn time_state(argument: Value, zone: Option<Value>) -> Result<Option<(i64, Value, bool)>> {
    let Some(mut bytes) = state(argument, "time", 0, |hour| hour & 0x7f < 24)? else { return Ok(None) };
    let fold = bytes[0] & FOLD != 0;
    bytes[0] &= !FOLD;
    Ok(Some((clock_in(bytes), zone_in(zone)?, fold)))
}

/// Gives an instant, a zone and a fold.
#[residual(writes())]
pub fn moment_state(argument: Value, zone: Option<Value>) -> Result<Option<(i64, Value, bool)>> {
    let found = state::<10>(argument, "datetime", 2, |month| (1..=12).contains(&(month & 0x7f)))?;
    let Some([high, low, month, day, time @ ..]) = found else { return Ok(None) };
    Ok(Some((ordinal_in([high, low, month & !FOLD, day]) * DAY + clock_in(time), zone_in(zone)?, month & FOLD != 0)))
}
