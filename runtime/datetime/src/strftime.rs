//! `strftime`, `strptime` and `timetuple`, which go through the `time` and `_strptime` modules. A format that has only
//! numeric directives, which are the same in every locale, is filled in here.

use crate::calendar::{civil, clock_fields, day_of_year, iso_week, weekday_of};
use crate::writing::{Detail, Text};
use crate::zone::{name_at, offset_at};
use sidewinder_builtins::system::{builtin_module, import_name};
use sidewinder_builtins::{call_named, structure};
use sidewinder_core::prelude::*;

/// libc lacks these, or does not pad them.
const ALWAYS_OURS: &[u8] = b"fz:ZYGCF";
const NUMERIC: &[u8] = b"fzYGCFymdjHMST%";
const PERCENT: u32 = b'%' as u32;

#[derive(Clone, Copy, Root)]
pub struct Subject {
    pub ordinal: i64,
    pub clock: i64,
    pub zone: Value,
    /// The date or datetime, which has a `timetuple`. For a time it is `None`.
    pub dated: Value,
}

/// The letter of the directive that `format` starts with, which is `:` for `%:z`, and its length.
fn directive(format: &[u32]) -> Option<(u8, usize)> {
    let &[PERCENT, letter, ref rest @ ..] = format else { return None };
    Some(match u8::try_from(letter) {
        Ok(b':') if rest.first() == Some(&b'z'.into()) => (b':', 3),
        Ok(b':') | Err(_) => (0, 2),
        Ok(letter) => (letter, 2),
    })
}

fn is_numeric(mut format: &[u32]) -> bool {
    while !format.is_empty() {
        match directive(format) {
            Some((letter, length)) if NUMERIC.contains(&letter) => format = &format[length..],
            Some(_) => return false,
            None => format = &format[1..],
        }
    }
    true
}

fn write_numeric(out: &mut Text, letter: u8, ordinal: i64, clock: i64) {
    let (hour, minute, second, microsecond) = clock_fields(clock);
    match letter {
        b'Y' => out.number(civil(ordinal).year, 4),
        b'G' => out.number(iso_week(ordinal)[0], 4),
        b'C' => out.number(civil(ordinal).year / 100, 2),
        b'y' => out.number(civil(ordinal).year, 2),
        b'm' => out.number(civil(ordinal).month, 2),
        b'd' => out.number(civil(ordinal).day, 2),
        b'j' => out.number(day_of_year(ordinal), 3),
        b'F' => out.date(ordinal),
        b'H' => out.number(hour, 2),
        b'M' => out.number(minute, 2),
        b'S' => out.number(second, 2),
        b'f' => out.number(microsecond, 6),
        b'T' => out.clock(clock, Detail::Seconds, ":"),
        _ => out.literal("%"),
    };
}

#[collects]
fn escaped_zone_name(cx: Cx, subject: Subject) -> Result<Str> {
    let Some(name) = name_at(cx, subject.zone, subject.dated)? else { return Ok(Str::empty()) };
    let escaped =
        call_named(cx, name.value(), "replace", vec![Str::interned("%").value(), Str::interned("%%").value()])?;
    Str::of(escaped).ok_or_else(|| Type::TypeError.error("tzname.replace() did not return a string"))
}

#[collects]
pub fn fill_in(cx: Cx, subject: Subject, format: Str) -> Result<Value> {
    let (codes, mut out, mut at) = (format.working_codes()?, Text::new(), 0);
    let is_all_ours = is_numeric(&codes);
    while at < codes.len() {
        let (letter, length) = directive(&codes[at..]).unwrap_or((0, 1));
        if length == 1 || !is_all_ours && !ALWAYS_OURS.contains(&letter) {
            out.0.extend_from_slice(&codes[at..at + length]);
        } else if letter == b'z' || letter == b':' {
            let offset = offset_at(cx, subject.zone, subject.dated)?;
            out.offset(offset, if letter == b':' { ":" } else { "" });
        } else if letter == b'Z' {
            let name = escaped_zone_name(cx, subject)?;
            out.0.extend(name.codes());
        } else {
            write_numeric(&mut out, letter, subject.ordinal, subject.clock);
        }
        at += length;
    }
    if is_all_ours {
        return Ok(out.finish().value());
    }
    let fields = if subject.dated == NONE {
        time_structure(cx, subject.ordinal, subject.clock, -1)?.value()
    } else {
        call_named(cx, subject.dated, "timetuple", Vec::new())?
    };
    let function = import_name(cx, "time", "strftime")?;
    call_2(cx, function, out.finish().value(), fields)
}

#[collects]
pub fn time_structure(cx: Cx, ordinal: i64, clock: i64, daylight: i64) -> Result<Tuple> {
    builtin_module(cx, Str::interned("time"))?;
    let (date, (hour, minute, second, _)) = (civil(ordinal), clock_fields(clock));
    let numbers =
        [date.year, date.month, date.day, hour, minute, second, weekday_of(ordinal), day_of_year(ordinal), daylight];
    let fields: [Value; 11] = std::array::from_fn(|index| numbers.get(index).map_or(NONE, |&n| from_i64(n)));
    structure(kept_class("struct_time"), &fields)
}

#[builtin(name = "__format__")]
pub fn formatted(cx: Cx, this: Value, format: Str) -> Result<Value> {
    if format.length() == 0 {
        Ok(to_str(cx, this)?.value())
    } else {
        call_named(cx, this, "strftime", vec![format.value()])
    }
}

/// `parser` is a function of `_strptime`.
#[collects]
pub fn parse_with(cx: Cx, parser: &'static str, class: Class, text: Str, format: Str) -> Result<Value> {
    let function = import_name(cx, "_strptime", parser)?;
    call_3(cx, function, class.value(), text.value(), format.value())
}
