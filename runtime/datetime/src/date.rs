//! `date`. Invariant: its ordinal is that of a day in the years 1 to 9999.

use crate::calendar::{LAST_ORDINAL, civil, clock_fields, iso_monday, iso_week, weekday_of};
use crate::delta::Delta;
use crate::fields::{Field, check_ordinal, check_year, construct, field, missing, or_else, ordinal_from, out_of_range};
use crate::moment::Moment;
use crate::pickling::{date_state, reduce_parts};
use crate::strftime::{Subject, fill_in, formatted, parse_with, time_structure};
use crate::writing::{Text, constructor_call};
use crate::{parsing, scatter, timestamps};
use sidewinder_builtins::{call_named, structure, structure_class};
use sidewinder_core::prelude::*;

#[object]
pub struct Date {
    #[immutable]
    ordinal: i64,
}

/// A date, or a datetime, which has another layout.
#[derive(Clone, Copy, Data, Root)]
pub struct AnyDate {
    pub object: Value,
    pub ordinal: i64,
}

#[traced]
impl FromValue for AnyDate {
    const EXPECTED: &'static str = "datetime.date";

    #[inline(always)]
    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>> {
        if let Some(date) = Date::of(value) {
            return Ok(Some(AnyDate { object: value, ordinal: date.ordinal() }));
        }
        let Some(moment) = Moment::of(value) else { return Ok(None) };
        Ok(Some(AnyDate { object: value, ordinal: moment.ordinal() }))
    }
}

const WEEK_DATE: &str = "IsoCalendarDate";

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let members = definitions![new, fromordinal, fromisoformat, fromisocalendar, strptime, replace, copy_with];
    let class = Class::builtin(cx, ClassSpec::of::<Date>("datetime.date"), members);
    class.define(cx, definitions![year, month, day, toordinal, weekday, isoweekday, isocalendar, timetuple]);
    class.define(cx, definitions![plus, reflected_plus, minus, reflected_minus, hash, reduce]);
    class.define(cx, definitions![repr, text, isoformat, ctime, strftime, formatted]);
    class.define(cx, timestamps::OF_DATE);
    class.define(cx, COMPARISONS);
    sidewinder_builtins::register_rank(cx, class, |_, key| Some(Date::exactly(key)?.ordinal()));
    let constants = [Date::new(1).value(), Date::new(LAST_ORDINAL).value(), Delta::new(1, 0).value()];
    crate::publish(cx, module, class, "resolution", constants);
    let week_date = structure_class(cx, "datetime.IsoCalendarDate", "year week weekday");
    week_date.define(cx, definitions![reduce_to_tuple]);
    vm().extensions().insert_name(cx, Str::interned(WEEK_DATE), week_date.value());
}

#[traced]
#[inline(always)]
pub fn make_date(cx: Cx, class: Class, ordinal: i64) -> Result<Value> {
    if class == class_for::<Date>() {
        Ok(Date::new(ordinal).value())
    } else {
        construct(cx, class, Some(ordinal), None, NONE, false)
    }
}

/// Of the arguments of a date's or a datetime's constructor.
#[traced]
#[inline(always)]
pub fn required_fields(cx: Cx, first: Value, second: Option<Value>, third: Option<Value>) -> Result<(i64, i64, i64)> {
    let given_year = field(cx, first)?;
    let given_month = if let Some(it) = second { field(cx, it)? } else { return Err(missing("month", 2)) };
    let given_day = if let Some(it) = third { field(cx, it)? } else { return Err(missing("day", 3)) };
    Ok((given_year, given_month, given_day))
}

#[builtin(traced, static_method, name = "__new__")]
fn new(
    cx: Cx,
    class: Class,
    #[named] year_: Value,
    #[named] month_: Option<Value>,
    #[named] day_: Option<Value>,
) -> Result<Value> {
    let record = record_for::<Date>(class)?;
    if month_.is_none()
        && let Some(ordinal) = date_state(year_)?
    {
        return Ok(Date::new_as(record, ordinal).value());
    }
    let (y, m, d) = required_fields(cx, year_, month_, day_)?;
    Ok(Date::new_as(record, ordinal_from(y, m, d)?).value())
}

#[builtin(class_method)]
fn fromordinal(cx: Cx, this: Class, ordinal: Field) -> Result<Value> {
    if ordinal.number < 1 {
        return Err(Type::ValueError.error("ordinal must be >= 1"));
    }
    make_date(cx, this, check_ordinal(ordinal.number)?)
}

#[builtin(class_method)]
fn fromisoformat(cx: Cx, this: Class, string: Value) -> Result<Value> {
    make_date(cx, this, parsing::date(string)?)
}

#[collects]
fn week_field(cx: Cx, value: Value) -> Result<i64> {
    match field(cx, value) {
        Err(error) if error.is(Type::OverflowError) => {
            Err(Type::ValueError.error("ISO calendar component out of range"))
        }
        outcome => outcome,
    }
}

#[builtin(class_method)]
fn fromisocalendar(
    cx: Cx,
    this: Class,
    #[named] year_: Value,
    #[named] week: Value,
    #[named] day_: Value,
) -> Result<Value> {
    let (y, w, d) = (week_field(cx, year_)?, week_field(cx, week)?, week_field(cx, day_)?);
    let monday = iso_monday(check_year(y)?, w).ok_or_else(|| Type::ValueError.error(format!("Invalid week: {w}")))?;
    if !(1..=7).contains(&d) {
        return Err(Type::ValueError.error(format!("Invalid weekday: {d} (range is [1, 7])")));
    }
    make_date(cx, this, check_ordinal(monday + d - 1)?)
}

#[builtin(class_method)]
fn strptime(cx: Cx, this: Class, string: Str, format: Str) -> Result<Value> {
    parse_with(cx, "_strptime_datetime_date", this, string, format)
}

#[traced]
#[inline(always)]
pub fn changed_ordinal(ordinal: i64, y: Option<Field>, m: Option<Field>, d: Option<Field>) -> Result<i64> {
    if y.is_none() && m.is_none() && d.is_none() {
        return Ok(ordinal);
    }
    let old = civil(ordinal);
    ordinal_from(or_else(y, old.year), or_else(m, old.month), or_else(d, old.day))
}

#[builtin(traced)]
fn replace(
    cx: Cx,
    this: AnyDate,
    #[named] year_: Option<Field>,
    #[named] month_: Option<Field>,
    #[named] day_: Option<Field>,
) -> Result<Value> {
    make_date(cx, class_of(this.object), changed_ordinal(this.ordinal, year_, month_, day_)?)
}

#[builtin(name = "__replace__")]
fn copy_with(cx: Cx, _this: AnyDate, changes: Keywords) -> Result<Value> {
    replace::DEFINITION.entry.call(cx, (changes.args, changes.names))
}

#[builtin(traced, getter)]
fn year(this: AnyDate) -> i64 {
    civil(this.ordinal).year
}

#[builtin(traced, getter)]
fn month(this: AnyDate) -> i64 {
    civil(this.ordinal).month
}

#[builtin(traced, getter)]
fn day(this: AnyDate) -> i64 {
    civil(this.ordinal).day
}

#[builtin(traced)]
fn toordinal(this: AnyDate) -> i64 {
    this.ordinal
}

#[builtin(traced)]
fn weekday(this: AnyDate) -> i64 {
    weekday_of(this.ordinal)
}

#[builtin(traced)]
fn isoweekday(this: AnyDate) -> i64 {
    weekday_of(this.ordinal) + 1
}

#[builtin]
fn isocalendar(this: AnyDate) -> Result<Tuple> {
    structure(kept_class(WEEK_DATE), &iso_week(this.ordinal).map(from_i64))
}

/// A week date's class has no public name to be pickled by.
#[builtin(name = "__reduce__")]
fn reduce_to_tuple(this: Tuple) -> Tuple {
    Tuple::pair(Type::Tuple.class().value(), Tuple::new(&[Tuple::new(this.items()).value()]).value())
}

#[builtin]
fn timetuple(cx: Cx, this: AnyDate) -> Result<Tuple> {
    time_structure(cx, this.ordinal, 0, -1)
}

#[traced]
#[inline(always)]
fn shifted(cx: Cx, date: Date, days: i64) -> Result<Value> {
    let ordinal = date.ordinal() + days;
    if ((ordinal - 1) as u64) < LAST_ORDINAL as u64 {
        make_date(cx, class_of(date.value()), ordinal)
    } else {
        Err(out_of_range())
    }
}

#[builtin(traced, name = "__add__")]
fn plus(cx: Cx, this: Value, other: Value) -> Result<Value> {
    let Some(date) = Date::of(this) else { return Ok(NOT_IMPLEMENTED) };
    if let Some(delta) = Delta::of(other) { shifted(cx, date, delta.days()) } else { Ok(NOT_IMPLEMENTED) }
}

#[builtin(name = "__radd__")]
fn reflected_plus(cx: Cx, this: Value, other: Value) -> Result<Value> {
    plus(cx, this, other)
}

#[builtin(traced, name = "__sub__")]
fn minus(cx: Cx, this: Value, other: Value) -> Result<Value> {
    let Some(date) = Date::of(this) else { return Ok(NOT_IMPLEMENTED) };
    if let Some(earlier) = Date::of(other) {
        return Ok(Delta::new(date.ordinal() - earlier.ordinal(), 0).value());
    }
    if let Some(delta) = Delta::of(other) { shifted(cx, date, -delta.days()) } else { Ok(NOT_IMPLEMENTED) }
}

#[builtin(name = "__rsub__")]
fn reflected_minus(cx: Cx, this: AnyDate, other: Value) -> Result<Value> {
    minus(cx, other, this.object)
}

#[traced]
#[inline(always)]
fn keys(cx: Cx, this: AnyDate, other: Value, _is_equality: bool) -> Result<Option<(i64, i64)>> {
    let Some(that) = Date::of(other) else { return Ok(None) };
    Ok(Some((this.ordinal, that.ordinal())))
}

crate::comparisons!(AnyDate, keys);

#[builtin(traced, name = "__hash__")]
fn hash(this: AnyDate) -> i64 {
    scatter(this.ordinal)
}

#[builtin(name = "__reduce__")]
fn reduce(this: AnyDate) -> Tuple {
    reduce_parts(this.object, Some(this.ordinal), None, NONE, false, 0)
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: AnyDate) -> Result<Str> {
    constructor_call(cx, this.object, Some(this.ordinal), None, NONE, false)
}

/// A subclass may have its own `isoformat`.
#[builtin(name = "__str__")]
fn text(cx: Cx, this: AnyDate) -> Result<Value> {
    if Date::exactly(this.object).is_some() {
        Ok(isoformat(this).value())
    } else {
        call_named(cx, this.object, "isoformat", Vec::new())
    }
}

#[builtin(writes())]
fn isoformat(this: AnyDate) -> Str {
    Text::new().date(this.ordinal).finish()
}

#[builtin]
fn ctime(this: AnyDate) -> Str {
    const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let (hour, minute, second, _) = clock_fields(Moment::of(this.object).map_or(0, Moment::clock));
    let (it, name) = (civil(this.ordinal), DAYS[weekday(this) as usize]);
    format!("{name} {} {:2} {hour:02}:{minute:02}:{second:02} {:04}", MONTHS[it.month as usize - 1], it.day, it.year)
        .into()
}

#[builtin]
fn strftime(cx: Cx, this: AnyDate, #[named] format: Str) -> Result<Value> {
    let (clock, zone) = Moment::of(this.object).map_or((0, NONE), |moment| (moment.clock(), moment.zone()));
    fill_in(cx, Subject { ordinal: this.ordinal, clock, zone, dated: this.object }, format)
}
