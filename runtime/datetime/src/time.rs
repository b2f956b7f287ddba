//! `time`, and the fields that it shares with `datetime`. Invariant: its clock is less than a day.

use crate::calendar::{Civil, DAY, clock_fields};
use crate::delta::Delta;
use crate::fields::{Field, clock_from, construct, field, fold_from, or_else};
use crate::pickling::{reduce_parts, time_state};
use crate::strftime::{Subject, fill_in, formatted, parse_with};
use crate::writing::{Detail, Text, constructor_call};
use crate::zone::{check_zone, offset_at, offset_for_sorting};
use crate::{parsing, scatter};
use sidewinder_builtins::call_named;
use sidewinder_core::prelude::*;

#[object(name = "TimeOfDay")]
pub struct Time {
    #[immutable]
    pub clock: i64,
    /// A `tzinfo`, or `None`.
    #[immutable]
    pub zone: Value,
    #[immutable]
    pub fold: bool,
}

sidewinder_core::builtin_handles!(Time "datetime.time");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let members = definitions![new, fromisoformat, strptime, replace, hash];
    let class = Class::builtin(cx, ClassSpec::of::<Time>("datetime.time"), members);
    class.define(cx, definitions![repr, text, isoformat, strftime, formatted, reduce_ex]);
    class.define(cx, CLOCK_MEMBERS);
    class.define(cx, COMPARISONS);
    sidewinder_builtins::register_rank(cx, class, rank);
    let [first, last] = [0, DAY - 1].map(|clock| Time::new(clock, NONE, false).value());
    crate::publish(cx, module, class, "resolution", [first, last, Delta::new(0, 1).value()]);
}

/// Defines `CLOCK_MEMBERS` for a class that has a `clock`, a `zone` and a `fold`. `$asking` is what its zone is passed.
macro_rules! clock_members {
    ($This:ident, |$this:ident| $asking:expr) => {
        $crate::time::clock_members!($This: hour 0, minute 1, second 2, microsecond 3);

        #[builtin(traced, getter)]
        fn tzinfo(this: $This) -> Value {
            this.zone()
        }

        #[builtin(traced, getter)]
        fn fold(this: $This) -> i64 {
            this.fold() as i64
        }

        #[builtin(traced)]
        fn utcoffset(cx: Cx, $this: $This) -> Result<Option<Delta>> {
            crate::zone::ask_offset(cx, $this.zone(), $asking)
        }

        #[builtin]
        pub fn dst(cx: Cx, $this: $This) -> Result<Option<Delta>> {
            crate::zone::ask_saving(cx, $this.zone(), $asking)
        }

        #[builtin]
        fn tzname(cx: Cx, $this: $This) -> Result<Option<Str>> {
            crate::zone::name_at(cx, $this.zone(), $asking)
        }

        #[builtin(name = "__replace__")]
        fn copy_with(cx: Cx, _this: $This, changes: Keywords) -> Result<Value> {
            replace::DEFINITION.entry.call(cx, (changes.args, changes.names))
        }

        #[builtin(name = "__reduce__")]
        fn reduce(this: $This) -> Tuple {
            reduce_ex(this, 2)
        }

        const CLOCK_MEMBERS: &[Definition] =
            definitions![hour, minute, second, microsecond, tzinfo, fold, utcoffset, dst, tzname, copy_with, reduce];
    };
    ($This:ident: $($name:ident $index:tt),*) => {$(
        #[builtin(traced, getter)]
        fn $name(this: $This) -> i64 {
            clock_fields(this.clock()).$index
        }
    )*};
}

pub(crate) use clock_members;

clock_members!(Time, |this| NONE);

#[traced]
#[inline(always)]
fn make_time(cx: Cx, class: Class, clock: i64, zone: Value, is_repeat: bool) -> Result<Value> {
    if class == class_for::<Time>() {
        Ok(Time::new(clock, zone, is_repeat).value())
    } else {
        construct(cx, class, None, Some(clock), zone, is_repeat)
    }
}

#[builtin(traced, static_method, name = "__new__")]
#[allow(clippy::too_many_arguments)]
fn new(
    cx: Cx,
    class: Class,
    #[named] hour_: Option<Value>,
    #[named] minute_: Option<Value>,
    #[named] second_: Option<Field>,
    #[named] microsecond_: Option<Field>,
    #[named] tzinfo_: Option<Value>,
    #[keyword] fold_: Option<Field>,
) -> Result<Time> {
    let (record, first) = (record_for::<Time>(class)?, hour_.unwrap_or(from_length(0)));
    if first.int().is_none()
        && second_.is_none()
        && let Some((clock, zone, is_repeat)) = time_state(first, minute_)?
    {
        return Ok(Time::new_as(record, clock, zone, is_repeat));
    }
    let h = field(cx, first)?;
    let m = field(cx, minute_.unwrap_or(from_length(0)))?;
    let (clock, is_repeat) =
        (clock_from(h, m, or_else(second_, 0), or_else(microsecond_, 0))?, fold_from(fold_, false)?);
    Ok(Time::new_as(record, clock, check_zone(tzinfo_.unwrap_or(NONE))?, is_repeat))
}

#[builtin(class_method)]
fn fromisoformat(cx: Cx, this: Class, string: Value) -> Result<Value> {
    let (clock, zone) = parsing::time(string)?;
    make_time(cx, this, clock, zone, false)
}

#[builtin(class_method)]
fn strptime(cx: Cx, this: Class, string: Str, format: Str) -> Result<Value> {
    parse_with(cx, "_strptime_datetime_time", this, string, format)
}

#[traced]
#[inline(always)]
pub fn changed_clock(
    clock: i64,
    h: Option<Field>,
    m: Option<Field>,
    s: Option<Field>,
    rest: Option<Field>,
) -> Result<i64> {
    if h.is_none() && m.is_none() && s.is_none() && rest.is_none() {
        return Ok(clock);
    }
    let old = clock_fields(clock);
    clock_from(or_else(h, old.0), or_else(m, old.1), or_else(s, old.2), or_else(rest, old.3))
}

#[builtin]
#[allow(clippy::too_many_arguments)]
fn replace(
    cx: Cx,
    this: Time,
    #[named] hour_: Option<Field>,
    #[named] minute_: Option<Field>,
    #[named] second_: Option<Field>,
    #[named] microsecond_: Option<Field>,
    #[named] tzinfo_: Option<Value>,
    #[keyword] fold_: Option<Field>,
) -> Result<Value> {
    let (clock, is_repeat) =
        (changed_clock(this.clock(), hour_, minute_, second_, microsecond_)?, fold_from(fold_, this.fold())?);
    make_time(cx, class_of(this.value()), clock, check_zone(tzinfo_.unwrap_or(this.zone()))?, is_repeat)
}

#[traced]
#[inline(always)]
fn keys(cx: Cx, this: Time, other: Value, is_equality: bool) -> Result<Option<(i64, i64)>> {
    let Some(that) = Time::of(other) else { return Ok(None) };
    Ok(Some(if this.zone() == that.zone() {
        (this.clock(), that.clock())
    } else {
        keys_across_zones(cx, this, that, is_equality)?
    }))
}

#[residual]
fn keys_across_zones(cx: Cx, a: Time, b: Time, is_equality: bool) -> Result<(i64, i64)> {
    let (x, y) = (offset_at(cx, a.zone(), NONE)?, offset_at(cx, b.zone(), NONE)?);
    match x.is_some() == y.is_some() {
        true => Ok((a.clock() - x.unwrap_or(0), b.clock() - y.unwrap_or(0))),
        false if is_equality => Ok((0, 1)),
        false => Err(Type::TypeError.error("can't compare offset-naive and offset-aware times")),
    }
}

crate::comparisons!(Time, keys);

fn rank(first: Value, key: Value) -> Option<i64> {
    let time = Time::exactly(key)?;
    Some(time.clock() - offset_for_sorting(Time::of(first)?.zone(), time.zone())?)
}

#[builtin(name = "__hash__")]
fn hash(cx: Cx, this: Time) -> Result<i64> {
    let offset = offset_at(cx, this.zone(), NONE)?;
    Ok(scatter(this.clock() - offset.unwrap_or(0)))
}

#[builtin(name = "__reduce_ex__")]
fn reduce_ex(this: Time, protocol: i64) -> Tuple {
    reduce_parts(this.value(), None, Some(this.clock()), this.zone(), this.fold(), protocol)
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Time) -> Result<Str> {
    constructor_call(cx, this.value(), None, Some(this.clock()), this.zone(), this.fold())
}

#[builtin(name = "__str__")]
fn text(cx: Cx, this: Time) -> Result<Value> {
    call_named(cx, this.value(), "isoformat", Vec::new())
}

#[builtin]
fn isoformat(cx: Cx, this: Time, #[named] timespec: Option<Str>) -> Result<Str> {
    let detail = Detail::named(timespec, this.clock())?;
    let offset = offset_at(cx, this.zone(), NONE)?;
    Ok(Text::new().clock(this.clock(), detail, ":").offset(offset, ":").finish())
}

#[builtin]
fn strftime(cx: Cx, this: Time, #[named] format: Str) -> Result<Value> {
    let ordinal = Civil { year: 1900, month: 1, day: 1 }.ordinal();
    fill_in(cx, Subject { ordinal, clock: this.clock(), zone: this.zone(), dated: NONE }, format)
}
