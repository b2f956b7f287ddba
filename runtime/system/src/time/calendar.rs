//! Dates and time zones, as libc knows them. Invariant: libc is given only fields that are within its tables.

use sidewinder_builtins::system::{encode_os, from_os, import_name, made_module, os_error};
use sidewinder_builtins::{structure, structure_class, structure_fields};
use sidewinder_calls::c_text;
use sidewinder_calls::to_c_int;
use sidewinder_core::prelude::*;
use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;

const DAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const FIRST_YEAR: i32 = 1900;

unsafe extern "C" {
    #[link_name = "tzset"]
    safe fn read_zone();
}

#[collects]
pub(super) fn install(cx: Cx, module: Module) -> Result<()> {
    let fields = "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst | tm_zone tm_gmtoff";
    module.keep_class(cx, structure_class(cx, "time.struct_time", fields));
    module.add(cx, "_STRUCT_TM_ITEMS", from_length(11));
    module.define(cx, definitions![gmtime, localtime, mktime, asctime, ctime, strftime, strptime, tzset]);
    tzset(cx)
}

fn blank() -> libc::tm {
    // SAFETY: it is numbers, and a pointer that may be null.
    unsafe { std::mem::zeroed() }
}

fn break_down(moment: i64, is_local: bool) -> Result<libc::tm> {
    let (mut fields, function) = (blank(), if is_local { libc::localtime_r } else { libc::gmtime_r });
    // SAFETY: both only read the moment and fill in the fields.
    let failed = unsafe { function(&raw const moment, &raw mut fields) }.is_null();
    if failed { Err(os_error(std::io::Error::last_os_error(), &[])) } else { Ok(fields) }
}

fn zone_name(fields: libc::tm) -> Value {
    // SAFETY: libc has filled it in, and keeps the names of zones for ever.
    unsafe { c_text(fields.tm_zone) }
}

#[builtin]
fn tzset(cx: Cx) -> Result<()> {
    const YEAR: i64 = (365 * 24 + 6) * 3600;
    read_zone();
    let january = super::time_ns() / sidewinder_calls::NANOSECONDS / YEAR * YEAR;
    let mut seasons = [break_down(january, true)?, break_down(january + YEAR / 2, true)?];
    seasons.sort_by_key(|season| season.tm_gmtoff);
    let values: Vec<(&'static str, Value)> = vec![
        ("timezone", from_i64(-seasons[0].tm_gmtoff)),
        ("altzone", from_i64(-seasons[1].tm_gmtoff)),
        ("daylight", from_i64((seasons[0].tm_gmtoff != seasons[1].tm_gmtoff).into())),
        ("tzname", Tuple::new(&seasons.map(zone_name)).value()),
    ];
    let module = made_module("time").expect("this is its function");
    for (name, value) in values {
        module.add(cx, name, value);
    }
    Ok(())
}

#[collects]
fn to_moment(cx: Cx, seconds: Option<Value>) -> Result<i64> {
    let Some(seconds) = present(seconds) else { return Ok(super::time_ns() / sidewinder_calls::NANOSECONDS) };
    let fitting = match as_float(seconds) {
        Some(exact) if exact.is_nan() => return Err(Type::ValueError.error("Invalid value NaN (not a number)")),
        Some(exact) => (exact.abs() < i64::MAX as f64).then(|| exact.floor() as i64),
        None => as_big(to_integer(cx, seconds)?).and_then(|count| count.try_into().ok()),
    };
    fitting.ok_or_else(|| Type::OverflowError.error("timestamp out of range for platform time_t"))
}

fn describe(it: libc::tm) -> Result<Tuple> {
    let rest = [
        it.tm_mon + 1,
        it.tm_mday,
        it.tm_hour,
        it.tm_min,
        it.tm_sec,
        (it.tm_wday + 6) % 7,
        it.tm_yday + 1,
        it.tm_isdst,
    ];
    let year = from_i64(i64::from(it.tm_year) + i64::from(FIRST_YEAR));
    let fields = [&[year][..], &rest.map(Value::from_i32), &[zone_name(it), from_i64(it.tm_gmtoff)]].concat();
    structure(kept_class("struct_time"), &fields)
}

#[builtin]
fn gmtime(cx: Cx, seconds: Option<Value>) -> Result<Tuple> {
    describe(break_down(to_moment(cx, seconds)?, false)?)
}

#[builtin]
fn localtime(cx: Cx, seconds: Option<Value>) -> Result<Tuple> {
    describe(break_down(to_moment(cx, seconds)?, true)?)
}

/// A time as Python gives it.
struct Given {
    numbers: Vec<i32>,
    zone: Option<CString>,
    offset: i64,
}

#[collects]
fn parse(cx: Cx, function: &'static str, time: Option<Value>) -> Result<Given> {
    let time = if let Some(time) = time { time } else { localtime(cx, None)?.value() };
    let time = Tuple::of(time).ok_or_else(|| Type::TypeError.error("Tuple or struct_time argument required"))?;
    if time.len() != 9 {
        return Err(Type::TypeError.error(format!("{function}(): illegal time tuple argument")));
    }
    let mut numbers: Vec<i32> = Vec::new();
    for index in 0..time.len() {
        numbers.push(to_c_int(cx, time.get(index))?);
    }
    numbers[0] = numbers[0].checked_sub(FIRST_YEAR).ok_or_else(|| Type::OverflowError.error("year out of range"))?;
    let hidden = structure_fields(time).split_off(time.len());
    let zone = hidden.first().and_then(|&zone| CString::new(encode_os(Str::of(zone)?).ok()?).ok());
    Ok(Given { numbers, zone, offset: hidden.get(1).and_then(|offset| offset.int()).unwrap_or(0) })
}

impl Given {
    /// It borrows the zone's name.
    fn fields(&self) -> libc::tm {
        let [tm_year, month, tm_mday, tm_hour, tm_min, tm_sec, weekday, day, tm_isdst] = self.numbers[..] else {
            unreachable!("`parse` counts them")
        };
        let (tm_mon, tm_wday, tm_yday) = (month.saturating_sub(1), weekday.wrapping_add(1) % 7, day.saturating_sub(1));
        let tm_zone = self.zone.as_ref().map_or(std::ptr::null(), |zone| zone.as_ptr());
        libc::tm {
            tm_year,
            tm_mon,
            tm_mday,
            tm_hour,
            tm_min,
            tm_sec,
            tm_wday,
            tm_yday,
            tm_isdst,
            tm_zone,
            tm_gmtoff: self.offset,
        }
    }

    /// Zero stands for the first month or day.
    fn checked_fields(&self) -> Result<libc::tm> {
        let it = self.fields();
        let ranges = [
            (it.tm_mon, -1..=11, "month"),
            (it.tm_mday, 0..=31, "day of month"),
            (it.tm_hour, 0..=23, "hour"),
            (it.tm_min, 0..=59, "minute"),
            (it.tm_sec, 0..=61, "seconds"),
            (it.tm_wday, 0..=6, "day of week"),
            (it.tm_yday, -1..=365, "day of year"),
        ];
        if let Some((_, _, name)) = ranges.iter().find(|(number, range, _)| !range.contains(number)) {
            return Err(Type::ValueError.error(format!("{name} out of range")));
        }
        let (tm_mon, tm_mday, tm_yday) = (it.tm_mon.max(0), it.tm_mday.max(1), it.tm_yday.max(0));
        Ok(libc::tm { tm_mon, tm_mday, tm_yday, tm_isdst: it.tm_isdst.signum(), ..it })
    }
}

#[builtin]
fn mktime(cx: Cx, time: Value) -> Result<f64> {
    let given = parse(cx, "mktime", Some(time))?;
    // Minus one is also a moment, so only the weekday being set tells of success.
    let mut fields = libc::tm { tm_wday: -1, ..given.fields() };
    // SAFETY: it takes any numbers, and changes only the fields.
    let moment = unsafe { libc::mktime(&raw mut fields) };
    if fields.tm_wday < 0 { Err(Type::OverflowError.error("mktime argument out of range")) } else { Ok(moment as f64) }
}

fn spell(it: libc::tm) -> Str {
    let (day, month, year) =
        (DAYS[it.tm_wday as usize], MONTHS[it.tm_mon as usize], i64::from(it.tm_year) + i64::from(FIRST_YEAR));
    format!("{day} {month}{:3} {:02}:{:02}:{:02} {year}", it.tm_mday, it.tm_hour, it.tm_min, it.tm_sec).into()
}

#[builtin]
fn asctime(cx: Cx, time: Option<Value>) -> Result<Str> {
    parse(cx, "asctime", time)?.checked_fields().map(spell)
}

#[builtin]
fn ctime(cx: Cx, seconds: Option<Value>) -> Result<Str> {
    break_down(to_moment(cx, seconds)?, true).map(spell)
}

/// `format` is ASCII, with no null.
fn expand(format: &[u32], fields: &libc::tm) -> Str {
    /// An empty result looks like one that does not fit. None grows by more than this.
    const GREATEST_GROWTH: usize = 256;
    let format = CString::new(format.iter().map(|&code| code as u8).collect::<Vec<_>>()).expect("it has no null");
    let mut room = vec![0_u8; 1024];
    loop {
        // SAFETY: it writes no more than it is told to, and the module's invariant holds.
        let length = unsafe { libc::strftime(room.as_mut_ptr().cast(), room.len(), format.as_ptr(), fields) };
        if length > 0 || room.len() >= format.as_bytes().len() * GREATEST_GROWTH {
            return from_os(OsStr::from_bytes(&room[..length]));
        }
        room.resize(room.len() * 2, 0);
    }
}

#[builtin]
fn strftime(cx: Cx, format: Str, time: Option<Value>) -> Result<Str> {
    let given = parse(cx, "strftime", time)?;
    let (fields, codes) = (given.checked_fields()?, format.working_codes()?);
    let is_plain = |code: &u32| (1..0x80).contains(code);
    let runs = codes.chunk_by(|one, next| is_plain(one) == is_plain(next));
    Str::concatenate(
        &runs
            .map(|run| if is_plain(&run[0]) { expand(run, &fields) } else { Str::from_units(run) })
            .collect::<Vec<_>>(),
    )
}

#[builtin]
fn strptime(cx: Cx, args: Args) -> Result<Value> {
    call(cx, import_name(cx, "_strptime", "_strptime_time")?, args, None)
}
