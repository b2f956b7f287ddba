//! The system's time zone, as libc knows it. A *timestamp* here is in whole seconds, and a *reading* is what the local wall
//! clock shows, in seconds from the same epoch.

use crate::calendar::{DAY, EPOCH, SECOND};
use crate::delta::Delta;
use crate::fields::ordinal_from;
use crate::zone::fixed_zone;
use sidewinder_builtins::system::os_error;
use sidewinder_calls::c_text;
use sidewinder_core::prelude::*;

/// No zone has moved its clocks by more at once.
const LONGEST_JUMP: i64 = DAY / SECOND;

fn break_down(timestamp: i64) -> Result<libc::tm> {
    // SAFETY: it is numbers, and a pointer that may be null.
    let mut fields = unsafe { std::mem::zeroed() };
    // SAFETY: it only reads the timestamp and fills in the fields.
    let failed = unsafe { libc::localtime_r(&raw const timestamp, &raw mut fields) }.is_null();
    if failed { Err(os_error(std::io::Error::last_os_error(), &[])) } else { Ok(fields) }
}

/// It is within the calendar. A leap second reads as the second before.
pub fn reading_at(timestamp: i64) -> Result<i64> {
    let it = break_down(timestamp)?;
    let ordinal = ordinal_from(i64::from(it.tm_year) + 1900, i64::from(it.tm_mon) + 1, it.tm_mday.into())?;
    Ok((ordinal * DAY - EPOCH) / SECOND + i64::from(it.tm_hour * 3600 + it.tm_min * 60 + it.tm_sec.min(59)))
}

/// Whether the clock has shown that reading before, and has since been put back.
pub fn is_repeat(timestamp: i64, reading: i64) -> Result<bool> {
    let put_back = reading_at(timestamp - LONGEST_JUMP)? + LONGEST_JUMP - reading;
    Ok(put_back > 0 && reading_at(timestamp - put_back)? == reading)
}

/// Where the clock jumps, `fold` chooses the offset from after the jump over the one from before.
pub fn timestamp_of(reading: i64, fold: bool) -> Result<i64> {
    let offset_at = |timestamp: i64| reading_at(timestamp).map(|shown| shown - timestamp);
    let guess = reading - offset_at(reading)?;
    let offset_there = offset_at(guess)?;
    let guess_fits = guess + offset_there == reading;
    let rival = reading
        - if guess_fits { offset_at(guess + if fold { LONGEST_JUMP } else { -LONGEST_JUMP })? } else { offset_there };
    Ok(match guess_fits {
        _ if rival == guess || reading_at(rival)? == reading => rival,
        true => guess,
        // The clock skipped this reading.
        false if fold => guess.min(rival),
        false => guess.max(rival),
    })
}

/// A `timezone` with the offset and the name that are in force.
pub fn zone_at(timestamp: i64) -> Result<Value> {
    let fields = break_down(timestamp)?;
    // SAFETY: libc has filled it in, and keeps the names of zones for ever.
    let name = unsafe { c_text(fields.tm_zone) };
    fixed_zone(Delta::of_microseconds(fields.tm_gmtoff * SECOND), Str::of(name))
}

/// In seconds. For a reading that the clock skipped, it is the one on the side of the jump that `fold` names.
pub fn offset_for(reading: i64, fold: bool) -> Result<i64> {
    let (one, other) = (timestamp_of(reading, false)?, timestamp_of(reading, true)?);
    Ok(break_down(if fold { one.max(other) } else { one.min(other) })?.tm_gmtoff)
}
