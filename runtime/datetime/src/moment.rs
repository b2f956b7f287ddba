//! `datetime`. Invariant: its instant is what a wall clock in its zone shows, in the years 1 to 9999.

use crate::calendar::{DAY, LAST_INSTANT, LAST_ORDINAL, clock_fields};
use crate::date::{AnyDate, Date, changed_ordinal, make_date, required_fields};
use crate::delta::Delta;
use crate::fields::{Field, clock_from, construct, fold_from, or_else, ordinal_from, out_of_range};
use crate::pickling::{moment_state, reduce_parts};
use crate::strftime::{parse_with, time_structure};
use crate::time::{Time, changed_clock, clock_members};
use crate::writing::{Detail, Text, constructor_call};
use crate::zone::{check_zone, offset_at, offset_for_sorting};
use crate::{parsing, scatter, timestamps};
use sidewinder_builtins::call_named;
use sidewinder_core::prelude::*;

#[object(name = "DateTime")]
pub struct Moment {
    #[immutable]
    pub instant: i64,
    /// A `tzinfo`, or `None`.
    #[immutable]
    pub zone: Value,
    #[immutable]
    pub fold: bool,
}

sidewinder_core::builtin_handles!(Moment "datetime.datetime");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let members = definitions![new, combine, fromisoformat, strptime, replace, date_part, time_part, timetz];
    let class =
        Class::builtin_under(cx, Some(class_for::<Date>()), ClassSpec::of::<Moment>("datetime.datetime"), members);
    class.define(cx, definitions![plus, reflected_plus, minus, reflected_minus, hash, reduce_ex]);
    class.define(cx, definitions![repr, text, isoformat, timetuple, utctimetuple]);
    class.define(cx, timestamps::OF_MOMENT);
    class.define(cx, CLOCK_MEMBERS);
    class.define(cx, COMPARISONS);
    sidewinder_builtins::register_rank(cx, class, rank);
    let [first, last] = [DAY, LAST_INSTANT].map(|instant| Moment::new(instant, NONE, false).value());
    crate::publish(cx, module, class, "resolution", [first, last, Delta::new(0, 1).value()]);
}

#[traced]
impl Moment {
    #[inline(always)]
    pub fn ordinal(self) -> i64 {
        self.instant() / DAY
    }

    #[inline(always)]
    pub fn clock(self) -> i64 {
        self.instant() % DAY
    }

    #[inline(always)]
    pub fn offset(self, cx: Cx) -> Result<Option<i64>> {
        offset_at(cx, self.zone(), self.value())
    }

    /// So many microseconds later on the wall clock, and in `zone`.
    #[inline(always)]
    pub fn shifted(self, cx: Cx, distance: i64, zone: Value) -> Result<Value> {
        make_moment(cx, class_of(self.value()), in_range(self.instant() + distance)?, zone, false)
    }

    fn with_fold(self, is_repeat: bool) -> Moment {
        Moment::new_as(class_of(self.value()).instance_record(), self.instant(), self.zone(), is_repeat)
    }
}

#[traced]
#[inline(always)]
fn in_range(instant: i64) -> Result<i64> {
    if (instant - DAY) as u64 <= (LAST_INSTANT - DAY) as u64 { Ok(instant) } else { Err(out_of_range()) }
}

#[traced]
#[inline(always)]
pub fn make_moment(cx: Cx, class: Class, instant: i64, zone: Value, is_repeat: bool) -> Result<Value> {
    if class == class_for::<Moment>() {
        Ok(Moment::new(instant, zone, is_repeat).value())
    } else {
        construct(cx, class, Some(instant / DAY), Some(instant % DAY), zone, is_repeat)
    }
}

clock_members!(Moment, |this| this.value());

#[builtin(traced, static_method, name = "__new__")]
#[allow(clippy::too_many_arguments)]
fn new(
    cx: Cx,
    class: Class,
    #[named] year: Value,
    #[named] month: Option<Value>,
    #[named] day: Option<Value>,
    #[named] hour_: Option<Field>,
    #[named] minute_: Option<Field>,
    #[named] second_: Option<Field>,
    #[named] microsecond_: Option<Field>,
    #[named] tzinfo_: Option<Value>,
    #[keyword] fold_: Option<Field>,
) -> Result<Moment> {
    let record = record_for::<Moment>(class)?;
    if day.is_none()
        && let Some((instant, zone, is_repeat)) = moment_state(year, month)?
    {
        return Ok(Moment::new_as(record, instant, zone, is_repeat));
    }
    let (y, m, d) = required_fields(cx, year, month, day)?;
    let ordinal = ordinal_from(y, m, d)?;
    let clock = clock_from(or_else(hour_, 0), or_else(minute_, 0), or_else(second_, 0), or_else(microsecond_, 0))?;
    let is_repeat = fold_from(fold_, false)?;
    Ok(Moment::new_as(record, ordinal * DAY + clock, check_zone(tzinfo_.unwrap_or(NONE))?, is_repeat))
}

#[builtin(traced, class_method)]
fn combine(
    cx: Cx,
    this: Class,
    #[named] date: AnyDate,
    #[named] time: Time,
    #[named] tzinfo_: Option<Value>,
) -> Result<Value> {
    make_moment(cx, this, date.ordinal * DAY + time.clock(), check_zone(tzinfo_.unwrap_or(time.zone()))?, time.fold())
}

#[builtin(class_method)]
fn fromisoformat(cx: Cx, this: Class, string: Value) -> Result<Value> {
    let (instant, zone) = parsing::moment(string)?;
    make_moment(cx, this, instant, zone, false)
}

#[builtin(class_method)]
fn strptime(cx: Cx, this: Class, string: Str, format: Str) -> Result<Value> {
    parse_with(cx, "_strptime_datetime_datetime", this, string, format)
}

#[builtin(traced)]
#[allow(clippy::too_many_arguments)]
fn replace(
    cx: Cx,
    this: Moment,
    #[named] year: Option<Field>,
    #[named] month: Option<Field>,
    #[named] day: Option<Field>,
    #[named] hour_: Option<Field>,
    #[named] minute_: Option<Field>,
    #[named] second_: Option<Field>,
    #[named] microsecond_: Option<Field>,
    #[named] tzinfo_: Option<Value>,
    #[keyword] fold_: Option<Field>,
) -> Result<Value> {
    let ordinal = changed_ordinal(this.ordinal(), year, month, day)?;
    let (clock, is_repeat) =
        (changed_clock(this.clock(), hour_, minute_, second_, microsecond_)?, fold_from(fold_, this.fold())?);
    let zone = if let Some(given) = tzinfo_ { check_zone(given)? } else { this.zone() };
    make_moment(cx, class_of(this.value()), ordinal * DAY + clock, zone, is_repeat)
}

#[builtin(traced, name = "date")]
fn date_part(cx: Cx, this: Moment) -> Result<Value> {
    make_date(cx, class_for::<Date>(), this.ordinal())
}

#[builtin(traced, name = "time")]
fn time_part(this: Moment) -> Time {
    Time::new(this.clock(), NONE, this.fold())
}

#[builtin]
fn timetz(this: Moment) -> Time {
    Time::new(this.clock(), this.zone(), this.fold())
}

/// In microseconds, unless it is longer than the calendar.
#[traced]
#[inline(always)]
fn span(delta: Delta) -> Result<i64> {
    if (delta.days() + LAST_ORDINAL) as u64 > (2 * LAST_ORDINAL) as u64 {
        Err(out_of_range())
    } else {
        Ok(delta.days() * DAY + delta.clock())
    }
}

#[builtin(traced, name = "__add__")]
fn plus(cx: Cx, this: Moment, other: Value) -> Result<Value> {
    if let Some(delta) = Delta::of(other) { this.shifted(cx, span(delta)?, this.zone()) } else { Ok(NOT_IMPLEMENTED) }
}

#[builtin(name = "__radd__")]
fn reflected_plus(cx: Cx, this: Moment, other: Value) -> Result<Value> {
    plus(cx, this, other)
}

#[builtin(traced, name = "__sub__")]
fn minus(cx: Cx, this: Moment, other: Value) -> Result<Value> {
    if let Some(delta) = Delta::of(other) {
        return this.shifted(cx, -span(delta)?, this.zone());
    }
    let Some(that) = Moment::of(other) else { return Ok(NOT_IMPLEMENTED) };
    match on_one_scale(cx, this, that)? {
        Some((x, y)) => Ok(Delta::of_microseconds(x - y).value()),
        None => Err(Type::TypeError.fixed_error("can't subtract offset-naive and offset-aware datetimes")),
    }
}

#[builtin(name = "__rsub__")]
fn reflected_minus(cx: Cx, this: Moment, other: Value) -> Result<Value> {
    if let Some(left) = Moment::of(other) { minus(cx, left, this.value()) } else { Ok(NOT_IMPLEMENTED) }
}

/// Their instants, in UTC unless they have the same zone. `None` if only one has an offset.
#[traced]
#[inline(always)]
fn on_one_scale(cx: Cx, a: Moment, b: Moment) -> Result<Option<(i64, i64)>> {
    if a.zone() == b.zone() { Ok(Some((a.instant(), b.instant()))) } else { in_utc(cx, a, b) }
}

#[traced]
fn in_utc(cx: Cx, a: Moment, b: Moment) -> Result<Option<(i64, i64)>> {
    let x = a.offset(cx)?;
    let y = b.offset(cx)?;
    Ok(if x.is_some() == y.is_some() {
        Some((a.instant() - x.unwrap_or(0), b.instant() - y.unwrap_or(0)))
    } else {
        None
    })
}

#[residual]
fn depends_on_fold(cx: Cx, moment: Moment) -> Result<bool> {
    let own = moment.offset(cx)?;
    let other = moment.with_fold(!moment.fold()).offset(cx)?;
    Ok(own != other)
}

/// One whose offset depends on its fold equals nothing in another zone, or the two could not hash alike.
#[traced]
#[inline(always)]
fn keys(cx: Cx, this: Moment, other: Value, is_equality: bool) -> Result<Option<(i64, i64)>> {
    let Some(that) = Moment::of(other) else { return Ok(None) };
    match on_one_scale(cx, this, that)? {
        Some((x, y)) if !is_equality || this.zone() == that.zone() || x != y => Ok(Some((x, y))),
        Some(_) => Ok(Some((0, (depends_on_fold(cx, this)? || depends_on_fold(cx, that)?) as i64))),
        None if is_equality => Ok(Some((0, 1))),
        None => Err(Type::TypeError.fixed_error("can't compare offset-naive and offset-aware datetimes")),
    }
}

crate::comparisons!(Moment, keys);

fn rank(first: Value, key: Value) -> Option<i64> {
    let moment = Moment::exactly(key)?;
    Some(moment.instant() - offset_for_sorting(Moment::of(first)?.zone(), moment.zone())?)
}

#[builtin(traced, name = "__hash__")]
fn hash(cx: Cx, this: Moment) -> Result<i64> {
    let first = if this.fold() { this.with_fold(false) } else { this };
    let offset = first.offset(cx)?;
    Ok(scatter(this.instant() - offset.unwrap_or(0)))
}

#[builtin(name = "__reduce_ex__")]
fn reduce_ex(this: Moment, protocol: i64) -> Tuple {
    reduce_parts(this.value(), Some(this.ordinal()), Some(this.clock()), this.zone(), this.fold(), protocol)
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Moment) -> Result<Str> {
    constructor_call(cx, this.value(), Some(this.ordinal()), Some(this.clock()), this.zone(), this.fold())
}

/// A subclass may have its own `isoformat`.
#[builtin(name = "__str__")]
fn text(cx: Cx, this: Moment) -> Result<Value> {
    let space = Str::character(' '.into()).value();
    if Moment::exactly(this.value()).is_none() {
        return call_named(cx, this.value(), "isoformat", vec![space]);
    }
    Ok(isoformat(cx, this, Some(space), None)?.value())
}

fn character(separator: Value) -> Result<u32> {
    let what = match Str::of(separator) {
        Some(one) if one.length() == 1 => return Ok(one.code_at(0)),
        Some(other) => format!("a string of length {}", other.length()),
        None => type_name(separator),
    };
    Err(Type::TypeError.error(format!("isoformat() argument 1 must be a unicode character, not {what}")))
}

#[builtin]
fn isoformat(cx: Cx, this: Moment, #[named] sep: Option<Value>, #[named] timespec: Option<Str>) -> Result<Str> {
    let (separator, detail) = (sep.map_or(Ok('T'.into()), character)?, Detail::named(timespec, this.clock())?);
    let offset = this.offset(cx)?;
    let mut out = Text::new();
    out.date(this.ordinal()).0.push(separator);
    Ok(out.clock(this.clock(), detail, ":").offset(offset, ":").finish())
}

#[builtin]
fn timetuple(cx: Cx, this: Moment) -> Result<Tuple> {
    let daylight = dst(cx, this)?.map_or(-1, |saving| i64::from(saving.short_length() != Some(0)));
    time_structure(cx, this.ordinal(), this.clock(), daylight)
}

#[builtin]
fn utctimetuple(cx: Cx, this: Moment) -> Result<Tuple> {
    let offset = this.offset(cx)?;
    let instant = in_range(this.instant() - offset.unwrap_or(0))?;
    time_structure(cx, instant / DAY, instant % DAY, 0)
}
