//! The proleptic Gregorian calendar, on plain numbers.
//!
//! An *ordinal* counts days, and is 1 on 1 January of the year 1. A *clock* counts microseconds from midnight. An
//! *instant* is an ordinal times [`DAY`], plus a clock.

use sidewinder_core::prelude::*;

pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
pub const LAST_YEAR: i64 = 9999;
pub const LAST_ORDINAL: i64 = Civil { year: LAST_YEAR, month: 12, day: 31 }.ordinal();
pub const LAST_INSTANT: i64 = (LAST_ORDINAL + 1) * DAY - 1;
/// The instant at which timestamps are zero.
pub const EPOCH: i64 = Civil { year: 1970, month: 1, day: 1 }.ordinal() * DAY;

const DAYS_IN_400_YEARS: i64 = 146_097;
const DAYS_IN_4_YEARS: u64 = 1461;
/// Years are reckoned from March, so that a leap day comes last. This is the ordinal of 1 March of the year 0.
const FIRST_OF_MARCH: i64 = -305;

#[derive(Clone, Copy, Data)]
pub struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
}

#[residual(pure)]
#[inline]
pub fn civil(ordinal: i64) -> Civil {
    // In quarters of a day, the one longer century of four and the one longer year of four need no cases.
    let quarters = 4 * (ordinal - FIRST_OF_MARCH) + 3;
    let (century, in_century) =
        (quarters.div_euclid(DAYS_IN_400_YEARS), quarters.rem_euclid(DAYS_IN_400_YEARS) as u64 | 3);
    let (year, in_year) = (in_century / DAYS_IN_4_YEARS, in_century % DAYS_IN_4_YEARS / 4);
    // From March on, each five months have 153 days.
    let months = (5 * in_year + 2) / 153;
    let (day, is_next_year) = (in_year - (153 * months + 2) / 5 + 1, months >= 10);
    let month = if is_next_year { months - 9 } else { months + 3 };
    Civil { year: century * 100 + year as i64 + i64::from(is_next_year), month: month as i64, day: day as i64 }
}

impl Civil {
    pub const fn ordinal(self) -> i64 {
        let (year, months) = if self.month > 2 { (self.year, self.month - 3) } else { (self.year - 1, self.month + 9) };
        let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
        FIRST_OF_MARCH + year * 365 + leap_days + (153 * months + 2) / 5 + self.day - 1
    }
}

pub fn days_in_month(year: i64, month: i64) -> i64 {
    match month {
        2 => 28 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// From 1.
pub fn day_of_year(ordinal: i64) -> i64 {
    ordinal - Civil { month: 1, day: 0, ..civil(ordinal) }.ordinal()
}

/// Monday is 0.
#[traced]
#[inline(always)]
pub fn weekday_of(ordinal: i64) -> i64 {
    (ordinal + 6) % 7
}

/// The ISO year, week and weekday. A week belongs to the year of its Thursday.
pub fn iso_week(ordinal: i64) -> [i64; 3] {
    let thursday = ordinal - weekday_of(ordinal) + 3;
    [civil(thursday).year, (day_of_year(thursday) + 6) / 7, weekday_of(ordinal) + 1]
}

/// The ordinal of a week's Monday, if the year has such a week.
pub fn iso_monday(year: i64, week: i64) -> Option<i64> {
    let in_first_week = Civil { year, month: 1, day: 4 }.ordinal();
    let monday = in_first_week - weekday_of(in_first_week) + (week - 1) * 7;
    (civil(monday + 3).year == year).then_some(monday)
}

/// The hour, minute, second and microsecond.
#[traced]
#[inline(always)]
pub fn clock_fields(clock: i64) -> (i64, i64, i64, i64) {
    (clock / HOUR, clock / MINUTE % 60, clock / SECOND % 60, clock % SECOND)
}
