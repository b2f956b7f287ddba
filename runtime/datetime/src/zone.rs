//! `tzinfo` and `timezone`, and asking a zone its questions. Invariant: an offset that is let through is less than a day.

use crate::calendar::{DAY, MINUTE};
use crate::delta::{self, Delta};
use crate::moment::Moment;
use crate::writing::Text;
use sidewinder_builtins::call_named;
use sidewinder_core::prelude::*;

const UTC: &str = "datetime.UTC";

#[object]
pub struct FixedZone {
    #[immutable]
    offset: Delta,
    #[immutable]
    name: Option<Str>,
}

sidewinder_core::builtin_handles!(FixedZone "datetime.timezone");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let members = definitions![new_zone, no_offset, no_saving, no_name, standard_from_utc, reduce];
    let base = Class::builtin(cx, ClassSpec::derived("datetime.tzinfo", Type::Object), members);
    module.keep_class(cx, base);
    let spec = ClassSpec::of::<FixedZone>("datetime.timezone").sealed();
    let class = Class::builtin_under(cx, Some(base), spec, definitions![new, utcoffset, dst, tzname, fromutc]);
    class.define(cx, definitions![equals, hash, repr, text, initial_arguments]);
    let [west, east] =
        [MINUTE - DAY, DAY - MINUTE].map(|offset| FixedZone::new(Delta::of_microseconds(offset), None).value());
    crate::publish(cx, module, class, "utc", [west, east, utc()]);
    module.add(cx, "UTC", utc());
}

fn utc() -> Value {
    vm().extension_or(UTC, || FixedZone::new(Delta::new(0, 0), None)).value()
}

#[residual(pure)]
fn interned(text: &'static str) -> Str {
    Str::interned(text)
}

#[traced]
#[inline(always)]
pub fn check_zone(zone: Value) -> Result<Value> {
    if zone == NONE || FixedZone::of(zone).is_some() || class_of(zone).is_subclass(kept_class("tzinfo")) {
        return Ok(zone);
    }
    Err(Type::TypeError.error_about("tzinfo argument must be None or of a tzinfo subclass, not type '{}'", zone))
}

#[traced]
#[inline(always)]
fn length_of(offset: Delta) -> i64 {
    offset.days() * DAY + offset.clock()
}

#[traced]
#[inline(always)]
fn check_offset(offset: Delta) -> Result<Delta> {
    if (offset.days() + 1) as u64 <= 1 && length_of(offset) > -DAY { Ok(offset) } else { Err(too_far(offset)) }
}

#[residual(writes())]
#[cold]
fn too_far(offset: Delta) -> Exception {
    Type::ValueError.error(format!(
        "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24), not {}",
        delta::repr(offset)
    ))
}

#[traced]
fn ask(cx: Cx, zone: Value, method: &'static str, argument: Value) -> Result<Value> {
    let bound = get_attribute(cx, zone, interned(method))?;
    call_1(cx, bound, argument)
}

#[traced]
fn ask_for_delta(cx: Cx, zone: Value, method: &'static str, moment: Value) -> Result<Option<Delta>> {
    let answer = ask(cx, zone, method, moment)?;
    match Delta::of(answer) {
        Some(offset) => Ok(Some(check_offset(offset)?)),
        None if answer == NONE => Ok(None),
        None => Err(wrong_answer(method, "timedelta", answer)),
    }
}

#[residual(writes())]
#[cold]
fn wrong_answer(method: &'static str, wanted: &'static str, answer: Value) -> Exception {
    Type::TypeError.error(format!("tzinfo.{method}() must return None or {wanted}, not '{}'", type_name(answer)))
}

/// Here and below, `zone` may be `None`, and `moment` is `None` for a time.
#[traced]
#[inline(always)]
pub fn ask_offset(cx: Cx, zone: Value, moment: Value) -> Result<Option<Delta>> {
    match FixedZone::of(zone) {
        Some(fixed) => Ok(Some(fixed.offset())),
        None if zone == NONE => Ok(None),
        None => ask_for_delta(cx, zone, "utcoffset", moment),
    }
}

/// In microseconds.
#[traced]
#[inline(always)]
pub fn offset_at(cx: Cx, zone: Value, moment: Value) -> Result<Option<i64>> {
    let Some(offset) = ask_offset(cx, zone, moment)? else { return Ok(None) };
    Ok(Some(length_of(offset)))
}

/// Keys can be sorted without asking their zones if all have the `first` one's, or all have fixed ones.
pub fn offset_for_sorting(first: Value, zone: Value) -> Option<i64> {
    if FixedZone::of(first).is_some() {
        Some(length_of(FixedZone::of(zone)?.offset()))
    } else {
        (zone == first).then_some(0)
    }
}

#[collects]
pub fn ask_saving(cx: Cx, zone: Value, moment: Value) -> Result<Option<Delta>> {
    if zone == NONE || FixedZone::of(zone).is_some() { Ok(None) } else { ask_for_delta(cx, zone, "dst", moment) }
}

#[collects]
pub fn name_at(cx: Cx, zone: Value, moment: Value) -> Result<Option<Str>> {
    let answer = if zone == NONE { NONE } else { ask(cx, zone, "tzname", moment)? };
    present(Some(answer)).map(|name| Str::of(name).ok_or_else(|| wrong_answer("tzname", "a string", name))).transpose()
}

/// `zone.fromutc(moment)`.
#[traced]
pub fn from_utc(cx: Cx, zone: Value, moment: Value) -> Result<Value> {
    if let Some(fixed) = FixedZone::of(zone) { fromutc(cx, fixed, moment) } else { ask(cx, zone, "fromutc", moment) }
}

pub fn zone_with_offset(offset: i64) -> Result<Value> {
    fixed_zone(Delta::of_microseconds(offset), None)
}

pub fn fixed_zone(offset: Delta, name: Option<Str>) -> Result<Value> {
    Ok(if length_of(check_offset(offset)?) == 0 && name.is_none() {
        utc()
    } else {
        FixedZone::new(offset, name).value()
    })
}

#[builtin(static_method, name = "__new__")]
fn new_zone(class: Class, _args: Args, _keywords: Keywords) -> Result<Value> {
    class.record_as(kept_class("tzinfo"))?;
    Ok(Instance::new_as(class.roomy_record()).value())
}

macro_rules! left_to_subclasses {
    ($($function:ident $name:literal)*) => {$(
        #[builtin(name = $name)]
        fn $function(_this: Value, _dt: Value) -> Result<()> {
            Err(Type::NotImplementedError.error(concat!("a tzinfo subclass must implement ", $name, "()")))
        }
    )*};
}

left_to_subclasses!(no_offset "utcoffset" no_saving "dst" no_name "tzname");

#[traced]
#[inline(always)]
fn moment_in(zone: Value, argument: Value) -> Result<Moment> {
    match Moment::of(argument) {
        Some(moment) if moment.zone() == zone => Ok(moment),
        Some(_) => Err(Type::ValueError.fixed_error("fromutc: dt.tzinfo is not self")),
        None => Err(Type::TypeError.fixed_error("fromutc: argument must be a datetime")),
    }
}

fn required(answer: Option<Delta>, complaint: &str) -> Result<i64> {
    answer.map(length_of).ok_or_else(|| Type::ValueError.error(format!("fromutc: {complaint}")))
}

/// Right for a zone whose standard offset never changes.
#[builtin(name = "fromutc")]
fn standard_from_utc(cx: Cx, this: Value, dt: Value) -> Result<Value> {
    let moment = moment_in(this, dt)?;
    let offset = required(ask_offset(cx, this, dt)?, "non-None utcoffset() result required")?;
    let saving = required(ask_saving(cx, this, dt)?, "non-None dst() result required")?;
    let standard = moment.shifted(cx, offset - saving, this)?;
    match required(ask_saving(cx, this, standard)?, "tz.dst() gave inconsistent results; cannot convert")? {
        0 => Ok(standard),
        actual => moment_in(this, standard)?.shifted(cx, actual, this),
    }
}

#[builtin(name = "__reduce__")]
fn reduce(cx: Cx, this: Value) -> Result<Tuple> {
    let arguments = match find_attribute(cx, this, Str::interned("__getinitargs__"))? {
        Some(method) => call_0(cx, method)?,
        None => Tuple::new(&[]).value(),
    };
    let state = call_named(cx, this, "__getstate__", Vec::new())?;
    Ok(Tuple::new(&[class_of(this).value(), arguments, state]))
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, #[named] offset: Delta, #[named] name: Option<Str>) -> Result<Value> {
    record_for::<FixedZone>(class)?;
    fixed_zone(offset, name)
}

fn check_argument(method: &str, argument: Value) -> Result<()> {
    if argument == NONE || Moment::of(argument).is_some() {
        return Ok(());
    }
    Err(Type::TypeError
        .error(format!("{method}(dt) argument must be a datetime instance or None, not {}", type_name(argument))))
}

#[builtin]
fn utcoffset(this: FixedZone, dt: Value) -> Result<Delta> {
    check_argument("utcoffset", dt).and(Ok(this.offset()))
}

#[builtin]
fn dst(_this: FixedZone, dt: Value) -> Result<()> {
    check_argument("dst", dt)
}

#[builtin]
fn tzname(this: FixedZone, dt: Value) -> Result<Str> {
    check_argument("tzname", dt).map(|()| text(this))
}

#[builtin(traced)]
fn fromutc(cx: Cx, this: FixedZone, dt: Value) -> Result<Value> {
    moment_in(this.value(), dt)?.shifted(cx, length_of(this.offset()), this.value())
}

#[builtin(name = "__eq__")]
fn equals(this: FixedZone, other: Value) -> Value {
    FixedZone::of(other).map_or(NOT_IMPLEMENTED, |that| from_bool(length_of(this.offset()) == length_of(that.offset())))
}

#[builtin(name = "__hash__")]
fn hash(this: FixedZone) -> i64 {
    delta::hash(this.offset())
}

#[builtin(name = "__getinitargs__")]
fn initial_arguments(this: FixedZone) -> Tuple {
    this.name()
        .map_or_else(|| Tuple::new(&[this.offset().value()]), |name| Tuple::pair(this.offset().value(), name.value()))
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: FixedZone) -> Result<Str> {
    if this.value() == utc() {
        return Ok(Str::from_text("datetime.timezone.utc"));
    }
    let offset = to_repr(cx, this.offset().value())?;
    let Some(name) = this.name() else { return Ok(format!("datetime.timezone({offset})").into()) };
    let quoted = to_repr(cx, name.value())?;
    Ok(format!("datetime.timezone({offset}, {quoted})").into())
}

#[builtin(name = "__str__")]
fn text(this: FixedZone) -> Str {
    let offset = Some(length_of(this.offset())).filter(|&offset| offset != 0);
    this.name().unwrap_or_else(|| Text::new().literal("UTC").offset(offset, ":").finish())
}
