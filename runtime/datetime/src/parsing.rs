//! Reading ISO 8601, as far as `fromisoformat` does. Invariant: the whole text is read before any field's range is checked.

use crate::calendar::{DAY, HOUR, LAST_YEAR, MINUTE, SECOND, civil, iso_monday};
use crate::fields::{check_ordinal, clock_from, ordinal_from};
use crate::zone::zone_with_offset;
use sidewinder_core::prelude::*;

/// A year, a month and a day.
type DateFields = [i64; 3];

#[derive(Default)]
struct TimeFields {
    /// The hour, minute, second and microsecond.
    clock: [i64; 4],
    offset: Option<i64>,
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn eat(&mut self, byte: u8) -> bool {
        self.0.strip_prefix(&[byte]).map(|rest| self.0 = rest).is_some()
    }

    fn digits_ahead(&self) -> usize {
        self.0.iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    fn number(&mut self, width: usize) -> Option<i64> {
        let digits = self.0.split_off(..width)?;
        digits.iter().try_fold(0, |n, &digit| Some(n * 10 + i64::from(char::from(digit).to_digit(10)?)))
    }

    /// Any character may come between a date and a time, so a time that follows can decide where a week date ends.
    fn date(&mut self, may_have_time: bool) -> Option<DateFields> {
        let (year, has_dashes) = (self.number(4)?, self.eat(b'-'));
        if !self.eat(b'W') {
            let month = self.number(2).filter(|_| !has_dashes || self.eat(b'-'))?;
            return Some([year, month, self.number(2)?]);
        }
        let week = self.number(2)?;
        let has_weekday = if has_dashes {
            !(may_have_time && self.0.get(2).is_some_and(u8::is_ascii_digit)) && self.eat(b'-')
        } else {
            self.digits_ahead() == 1 || self.digits_ahead() > 0 && self.digits_ahead().is_multiple_of(2)
        };
        let weekday = if has_weekday { self.number(1).filter(|day| (1..=7).contains(day))? } else { 1 };
        let it = civil(iso_monday(year, week).filter(|_| (1..=LAST_YEAR).contains(&year))? + weekday - 1);
        Some([it.year, it.month, it.day])
    }

    /// Also says how many digits its fraction has.
    fn clock(&mut self) -> Option<([i64; 4], usize)> {
        let (mut fields, has_colons) = ([self.number(2)?, 0, 0, 0], self.0.starts_with(b":"));
        for index in 1..3 {
            if !(if has_colons { self.eat(b':') } else { self.digits_ahead() > 0 }) {
                return Some((fields, 0));
            }
            fields[index] = self.number(2)?;
        }
        if !self.eat(b'.') && !self.eat(b',') {
            return Some((fields, 0));
        }
        let length = Some(self.digits_ahead()).filter(|&length| length > 0)?;
        let kept = length.min(6);
        fields[3] = self.number(kept)? * 10_i64.pow(6 - kept as u32);
        self.0 = &self.0[length - kept..];
        Some((fields, length))
    }

    fn time(&mut self) -> Option<TimeFields> {
        let (clock, fraction_length) = self.clock()?;
        if self.0.is_empty() {
            return Some(TimeFields { clock, offset: None });
        } else if !(1..6).contains(&fraction_length) {
            // CPython lets this pass only there, and programs rely on it.
            self.eat(b' ');
        }
        let sign = match self.0.split_off_first()? {
            b'Z' => return Some(TimeFields { clock, offset: Some(0) }),
            b'+' => 1,
            b'-' => -1,
            _ => return None,
        };
        let [hours, minutes, seconds, microseconds] = self.clock()?.0;
        Some(TimeFields {
            clock,
            offset: Some(sign * (hours * HOUR + minutes * MINUTE + seconds * SECOND + microseconds)),
        })
    }
}

impl TimeFields {
    /// The clock, which is a whole day for `24:00`, and the zone.
    fn checked(self) -> Result<(i64, Value)> {
        let zone = self.offset.map_or(Ok(NONE), zone_with_offset)?;
        match self.clock {
            [24, 0, 0, 0] => Ok((DAY, zone)),
            [24, ..] => Err(Type::ValueError.error("minute, second, and microsecond must be 0 when hour is 24")),
            [hour, minute, second, microsecond] => Ok((clock_from(hour, minute, second, microsecond)?, zone)),
        }
    }
}

fn read<T>(text: Value, grammar: impl FnOnce(&mut Reader) -> Option<T>) -> Result<T> {
    let text = Str::of(text).ok_or_else(|| Type::TypeError.error("fromisoformat: argument must be str"))?;
    let narrowed = || text.codes().map(|code| code.min(0x80) as u8).collect::<Vec<_>>().into();
    let bytes = text.ascii().map_or_else(narrowed, std::borrow::Cow::Borrowed);
    let mut reader = Reader(&bytes);
    grammar(&mut reader).filter(|_| reader.0.is_empty()).ok_or_else(|| {
        let quoted = Str::from_units(&sidewinder_text::repr::str(&text.to_codes()));
        Type::ValueError.error(format!("Invalid isoformat string: {quoted}"))
    })
}

/// Gives an ordinal.
pub fn date(text: Value) -> Result<i64> {
    let [year, month, day] = read(text, |reader| reader.date(false))?;
    ordinal_from(year, month, day)
}

/// Gives a clock and a zone.
pub fn time(text: Value) -> Result<(i64, Value)> {
    let fields = read(text, |reader| {
        reader.eat(b'T');
        reader.time()
    })?;
    fields.checked().map(|(clock, zone)| (clock % DAY, zone))
}

/// Gives an instant and a zone.
pub fn moment(text: Value) -> Result<(i64, Value)> {
    let ([year, month, day], fields) = read(text, |reader| {
        let date = reader.date(true)?;
        Some((date, if reader.0.split_off_first().is_some() { reader.time()? } else { TimeFields::default() }))
    })?;
    let (ordinal, (clock, zone)) = (ordinal_from(year, month, day)?, fields.checked()?);
    Ok((check_ordinal(ordinal + clock / DAY)? * DAY + clock % DAY, zone))
}
