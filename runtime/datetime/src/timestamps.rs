//! What relates dates and datetimes to UTC: timestamps, the present, and changing zones.

use crate::calendar::{DAY, EPOCH, SECOND};
use crate::date::{Date, make_date};
use crate::delta::{Delta, total_seconds};
use crate::fields::check_ordinal;
use crate::local;
use crate::moment::{Moment, make_moment};
use crate::zone::{check_zone, from_utc};
use sidewinder_builtins::call_named;
use sidewinder_builtins::system::{import_name, os_error, warn};
use sidewinder_core::prelude::*;
use std::time::{SystemTime, UNIX_EPOCH};

pub const OF_DATE: &[Definition] = definitions![today, date_from_timestamp];
pub const OF_MOMENT: &[Definition] = definitions![now, utcnow, fromtimestamp, utcfromtimestamp, timestamp, astimezone];

const SECONDS_IN_DAY: i64 = DAY / SECOND;

/// Seconds from the epoch, and microseconds that are not negative.
type Stamp = (i64, i64);

fn present_stamp() -> Stamp {
    let since = SystemTime::now().duration_since(UNIX_EPOCH);
    let count = since.map_or_else(|before| -(before.duration().as_micros() as i64), |after| after.as_micros() as i64);
    (count.div_euclid(SECOND), count.rem_euclid(SECOND))
}

#[collects]
fn to_stamp(cx: Cx, value: Value, round: fn(f64) -> f64) -> Result<Stamp> {
    let fitting = match as_float(value) {
        Some(x) if x.is_nan() => return Err(Type::ValueError.error("Invalid value NaN (not a number)")),
        Some(x) => (x.abs() < i64::MAX as f64).then(|| {
            let rest = round(x.fract() * SECOND as f64) as i64;
            (x as i64 + rest.div_euclid(SECOND), rest.rem_euclid(SECOND))
        }),
        None => as_big(to_integer(cx, value)?).and_then(|n| Some((n.try_into().ok()?, 0))),
    };
    fitting.ok_or_else(|| Type::OverflowError.error("timestamp out of range for platform time_t"))
}

fn instant_of(seconds: i64, microseconds: i64) -> Result<i64> {
    // Further away, the year does not fit libc's fields.
    if seconds.unsigned_abs() > i32::MAX as u64 * 365 * SECONDS_IN_DAY as u64 {
        return Err(os_error(std::io::Error::from_raw_os_error(libc::EOVERFLOW), &[]));
    }
    let ordinal = check_ordinal(seconds.div_euclid(SECONDS_IN_DAY) + EPOCH / DAY)?;
    Ok(ordinal * DAY + seconds.rem_euclid(SECONDS_IN_DAY) * SECOND + microseconds)
}

#[collects]
fn local_date(cx: Cx, class: Class, seconds: i64) -> Result<Value> {
    make_date(cx, class, instant_of(local::reading_at(seconds)?, 0)? / DAY)
}

#[builtin(class_method)]
fn today(cx: Cx, this: Class) -> Result<Value> {
    if this == class_for::<Date>() {
        return local_date(cx, this, present_stamp().0);
    }
    let seconds = call_0(cx, import_name(cx, "time", "time")?)?;
    call_named(cx, this.value(), "fromtimestamp", vec![seconds])
}

#[builtin(class_method, name = "fromtimestamp")]
fn date_from_timestamp(cx: Cx, this: Class, timestamp_: Value) -> Result<Value> {
    let (seconds, _) = to_stamp(cx, timestamp_, f64::floor)?;
    local_date(cx, this, seconds)
}

/// In the system's zone if `zone` is `None`.
#[collects]
fn moment_at(cx: Cx, class: Class, stamp: Stamp, zone: Value) -> Result<Value> {
    let (seconds, microseconds) = stamp;
    if zone == NONE {
        let reading = local::reading_at(seconds)?;
        return make_moment(cx, class, instant_of(reading, microseconds)?, NONE, local::is_repeat(seconds, reading)?);
    }
    let in_utc = make_moment(cx, class, instant_of(seconds, microseconds)?, zone, false)?;
    from_utc(cx, zone, in_utc)
}

#[builtin(class_method)]
fn now(cx: Cx, this: Class, #[named] tz: Option<Value>) -> Result<Value> {
    moment_at(cx, this, present_stamp(), check_zone(tz.unwrap_or(NONE))?)
}

#[builtin(class_method)]
fn fromtimestamp(cx: Cx, this: Class, #[named] timestamp_: Value, #[named] tz: Option<Value>) -> Result<Value> {
    let zone = check_zone(tz.unwrap_or(NONE))?;
    let stamp = to_stamp(cx, timestamp_, f64::round_ties_even)?;
    moment_at(cx, this, stamp, zone)
}

#[collects]
fn deprecate(cx: Cx, method: &'static str, replacement: &'static str) -> Result<()> {
    let message = format!(
        "datetime.datetime.{method}() is deprecated and scheduled for removal in a future version. \
         Use timezone-aware objects to represent datetimes in UTC: datetime.datetime.{replacement}."
    );
    warn(cx, Type::DeprecationWarning, message)
}

#[builtin(class_method)]
fn utcnow(cx: Cx, this: Class) -> Result<Value> {
    deprecate(cx, "utcnow", "now(datetime.UTC)")?;
    let (seconds, microseconds) = present_stamp();
    make_moment(cx, this, instant_of(seconds, microseconds)?, NONE, false)
}

#[builtin(class_method)]
fn utcfromtimestamp(cx: Cx, this: Class, timestamp_: Value) -> Result<Value> {
    deprecate(cx, "utcfromtimestamp", "fromtimestamp(timestamp, datetime.UTC)")?;
    let (seconds, microseconds) = to_stamp(cx, timestamp_, f64::round_ties_even)?;
    make_moment(cx, this, instant_of(seconds, microseconds)?, NONE, false)
}

fn whole_seconds(instant: i64) -> i64 {
    (instant - EPOCH).div_euclid(SECOND)
}

#[builtin(traced)]
fn timestamp(cx: Cx, this: Moment) -> Result<f64> {
    match this.offset(cx)? {
        Some(offset) => total_seconds(Delta::of_microseconds(this.instant() - offset - EPOCH)),
        None if this.zone() == NONE => local_timestamp(this),
        None => Err(Type::TypeError.fixed_error("can't subtract offset-naive and offset-aware datetimes")),
    }
}

#[residual(writes())]
fn local_timestamp(moment: Moment) -> Result<f64> {
    let seconds = local::timestamp_of(whole_seconds(moment.instant()), moment.fold())?;
    Ok(seconds as f64 + (moment.instant() % SECOND) as f64 / SECOND as f64)
}

#[residual(writes())]
fn local_offset(moment: Moment) -> Result<i64> {
    Ok(local::offset_for(whole_seconds(moment.instant()), moment.fold())? * SECOND)
}

#[residual(writes())]
fn local_zone(instant_in_utc: i64) -> Result<Value> {
    local::zone_at(whole_seconds(instant_in_utc))
}

#[builtin(traced)]
fn astimezone(cx: Cx, this: Moment, #[named] tz: Option<Value>) -> Result<Value> {
    let given = check_zone(tz.unwrap_or(NONE))?;
    if given != NONE && given == this.zone() {
        return Ok(this.value());
    }
    let offset = if let Some(own) = this.offset(cx)? { own } else { local_offset(this)? };
    let zone = if given == NONE { local_zone(this.instant() - offset)? } else { given };
    let in_utc = this.shifted(cx, -offset, zone)?;
    from_utc(cx, zone, in_utc)
}
