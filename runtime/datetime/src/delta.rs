//! `timedelta`. Invariant: a result is the exact value rounded once to a microsecond, ties to even.

use crate::calendar::{DAY, HOUR, MINUTE, SECOND, clock_fields};
use crate::writing::{Text, class_name};
use dashu_int::IBig;
use dashu_int::ops::{DivRemEuclid, UnsignedAbs};
use sidewinder_builtins::call_named;
use sidewinder_core::numeric::int_divmod;
use sidewinder_core::prelude::*;
use sidewinder_text::{hash as hashing, int};

const MAX_DAYS: i64 = 999_999_999;
/// The microseconds in fewer days than this are exact as a float.
const EXACT_DAYS: i64 = (1 << f64::MANTISSA_DIGITS) / DAY;

#[object]
pub struct Delta {
    #[immutable]
    pub days: i64,
    /// The rest, in microseconds: less than a day, and not negative.
    #[immutable]
    pub clock: i64,
}

sidewinder_core::builtin_handles!(Delta "datetime.timedelta");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let members = definitions![new, days, seconds, microseconds, total_seconds, is_nonzero, hash, repr, text, reduce];
    let class = Class::builtin(cx, ClassSpec::of::<Delta>("datetime.timedelta"), members);
    class.define(cx, definitions![negative, positive, absolute]);
    class.define(cx, OPERATORS);
    class.define(cx, COMPARISONS);
    sidewinder_builtins::register_rank(cx, class, |_, key| Delta::exactly(key)?.short_length());
    let constants = [Delta::new(-MAX_DAYS, 0), Delta::new(MAX_DAYS, DAY - 1), Delta::new(0, 1)];
    crate::publish(cx, module, class, "resolution", constants.map(Delta::value));
}

#[traced]
impl Delta {
    /// For a length that is known to be within the limit.
    #[inline(always)]
    pub fn of_microseconds(count: i64) -> Delta {
        let whole = whole_days(count);
        Delta::new(whole, count - whole * DAY)
    }

    #[inline(always)]
    fn normalized(whole: i64, rest: i64) -> Result<Delta> {
        let carried = whole_days(rest);
        if (whole + carried + MAX_DAYS) as u64 > (2 * MAX_DAYS) as u64 {
            return Err(too_long(whole + carried));
        }
        Ok(Delta::new(whole + carried, rest - carried * DAY))
    }

    /// In microseconds, if it is under some 280 years.
    #[inline(always)]
    pub fn short_length(self) -> Option<i64> {
        if ((self.days() + EXACT_DAYS) as u64) < (2 * EXACT_DAYS) as u64 {
            Some(self.days() * DAY + self.clock())
        } else {
            None
        }
    }
}

/// Rounded down.
#[traced]
#[inline(always)]
fn whole_days(count: i64) -> i64 {
    ((count ^ count >> 63) / DAY) ^ count >> 63
}

#[residual(writes())]
#[cold]
fn too_long(whole: i64) -> Exception {
    Type::OverflowError.error(match i32::try_from(whole) {
        Ok(_) => format!("days={whole}; must have magnitude <= {MAX_DAYS}"),
        Err(_) => "Python int too large to convert to C int".into(),
    })
}

impl Delta {
    fn length(self) -> IBig {
        IBig::from(i128::from(self.days()) * i128::from(DAY) + i128::from(self.clock()))
    }

    fn of_length(length: IBig) -> Result<Delta> {
        if let Ok(count) = i64::try_from(&length) {
            return Ok(Delta::of_microseconds(count));
        }
        let (whole, rest) = length.div_rem_euclid(IBig::from(DAY));
        Delta::normalized(
            i32::try_from(whole).map_err(|_| too_long(i64::MAX))?.into(),
            rest.try_into().expect("it is under a day"),
        )
    }

    fn of_ratio(numerator: &IBig, denominator: &IBig) -> Result<Delta> {
        let (floor, rest) = int_divmod(numerator, denominator)?;
        let against_half = (rest.unsigned_abs() << 1).cmp(&denominator.unsigned_abs());
        let goes_up = against_half.is_gt() || against_half.is_eq() && &floor & IBig::ONE == IBig::ONE;
        Delta::of_length(floor + u8::from(goes_up))
    }
}

/// Adds a part that is an int. `None` for any other, or if the sum does not fit a word.
#[traced]
#[inline(always)]
fn plus_part(sum: Option<i64>, part: Option<Value>, unit: i64) -> Option<i64> {
    if let Some(count) = part { sum?.checked_add(count.int()?.checked_mul(unit)?) } else { sum }
}

#[builtin(traced, static_method, name = "__new__")]
#[allow(clippy::too_many_arguments)]
fn new(
    class: Class,
    #[named] days_: Option<Value>,
    #[named] seconds_: Option<Value>,
    #[named] microseconds_: Option<Value>,
    #[named] milliseconds: Option<Value>,
    #[named] minutes: Option<Value>,
    #[named] hours: Option<Value>,
    #[named] weeks: Option<Value>,
) -> Result<Delta> {
    let record = record_for::<Delta>(class)?;
    let small = plus_part(plus_part(plus_part(Some(0), microseconds_, 1), milliseconds, 1000), seconds_, SECOND);
    let large =
        plus_part(plus_part(plus_part(plus_part(small, minutes, MINUTE), hours, HOUR), days_, DAY), weeks, 7 * DAY);
    let Some(count) = large else {
        let sum = sum_of_parts((microseconds_, milliseconds, seconds_), (minutes, hours, days_, weeks))?;
        return Ok(Delta::new_as(record, sum.days(), sum.clock()));
    };
    let whole = whole_days(count);
    Ok(Delta::new_as(record, whole, count - whole * DAY))
}

type Part = Option<Value>;

/// Only what the floats have below a microsecond is added up as a float.
#[residual(writes())]
fn sum_of_parts(small: (Part, Part, Part), large: (Part, Part, Part, Part)) -> Result<Delta> {
    let parts = [
        ("microseconds", small.0, 1),
        ("milliseconds", small.1, 1000),
        ("seconds", small.2, SECOND),
        ("minutes", large.0, MINUTE),
        ("hours", large.1, HOUR),
        ("days", large.2, DAY),
        ("weeks", large.3, 7 * DAY),
    ];
    let (mut sum, mut leftover) = (IBig::ZERO, 0.0);
    for (name, part, unit) in parts.into_iter().filter_map(|(name, part, unit)| Some((name, part?, unit))) {
        if let Some(x) = as_float(part) {
            let fraction = x.fract() * unit as f64;
            sum += int::from_float(x)? * unit + fraction as i64;
            leftover += fraction.fract();
        } else {
            let complaint = || format!("unsupported type for timedelta {name} component: {}", type_name(part));
            sum += as_big(part).ok_or_else(|| Type::TypeError.error(complaint()))? * unit;
        }
    }
    let is_tie = leftover.fract().abs() == 0.5;
    let parity = if is_tie && &sum & IBig::ONE == IBig::ONE { 1.0 } else { 0.0 };
    Delta::of_length(sum + ((leftover + parity).round_ties_even() - parity) as i64)
}

#[builtin(traced, getter)]
fn days(this: Delta) -> i64 {
    this.days()
}

#[builtin(traced, getter)]
fn seconds(this: Delta) -> i64 {
    this.clock() / SECOND
}

#[builtin(traced, getter)]
fn microseconds(this: Delta) -> i64 {
    this.clock() % SECOND
}

#[builtin(traced)]
pub fn total_seconds(this: Delta) -> Result<f64> {
    if let Some(count) = this.short_length() { Ok(count as f64 / SECOND as f64) } else { many_seconds(this) }
}

#[residual(writes())]
fn many_seconds(delta: Delta) -> Result<f64> {
    Ok(int::true_divide(&delta.length(), &SECOND.into())?)
}

#[builtin(traced, name = "__bool__")]
fn is_nonzero(this: Delta) -> bool {
    this.days() | this.clock() != 0
}

/// That of the tuple of its fields, so that sets have CPython's order.
#[builtin(writes(), name = "__hash__")]
pub fn hash(this: Delta) -> i64 {
    let hashes = [days(this), seconds(this), microseconds(this)].map(hashing::int);
    hashing::tuple_finish(hashes.into_iter().fold(hashing::TUPLE_START, hashing::tuple_step), hashes.len())
}

#[traced]
#[inline(always)]
fn keys(cx: Cx, this: Delta, other: Value, _is_equality: bool) -> Result<Option<(i64, i64)>> {
    let Some(that) = Delta::of(other) else { return Ok(None) };
    let by_days = (this.days() > that.days()) as i64 - (this.days() < that.days()) as i64;
    Ok(Some((by_days * DAY + this.clock(), that.clock())))
}

crate::comparisons!(Delta, keys);

#[builtin(traced, name = "__neg__")]
fn negative(this: Delta) -> Result<Delta> {
    Delta::normalized(-this.days(), -this.clock())
}

#[builtin(traced, name = "__pos__")]
fn positive(this: Delta) -> Delta {
    Delta::new(this.days(), this.clock())
}

#[builtin(traced, name = "__abs__")]
fn absolute(this: Delta) -> Result<Delta> {
    if this.days() < 0 { negative(this) } else { Ok(positive(this)) }
}

#[traced]
#[inline(always)]
fn sum(cx: Cx, a: Delta, other: Value) -> Result<Value> {
    let Some(b) = Delta::of(other) else { return Ok(NOT_IMPLEMENTED) };
    Ok(Delta::normalized(a.days() + b.days(), a.clock() + b.clock())?.value())
}

#[traced]
#[inline(always)]
fn difference(cx: Cx, a: Delta, other: Value) -> Result<Value> {
    let Some(b) = Delta::of(other) else { return Ok(NOT_IMPLEMENTED) };
    Ok(Delta::normalized(a.days() - b.days(), a.clock() - b.clock())?.value())
}

#[traced]
fn product(cx: Cx, a: Delta, other: Value) -> Result<Value> {
    if let Some(factor) = other.int()
        && let Some(length) = a.short_length()
        && let Some(count) = length.checked_mul(factor)
    {
        return Ok(Delta::of_microseconds(count).value());
    }
    scaled(cx, a, other, false)
}

/// Times an int or a float, or else over it.
#[residual]
fn scaled(cx: Cx, a: Delta, number: Value, divides: bool) -> Result<Value> {
    let (top, bottom) = match as_big(number) {
        Some(n) => (n, IBig::ONE),
        None if as_float(number).is_some() => ratio_of(call_named(cx, number, "as_integer_ratio", Vec::new())?)?,
        None => return Ok(NOT_IMPLEMENTED),
    };
    let (factor, divisor) = if divides { (bottom, top) } else { (top, bottom) };
    Ok(Delta::of_ratio(&(a.length() * factor), &divisor)?.value())
}

fn ratio_of(answer: Value) -> Result<(IBig, IBig)> {
    let complaint = "unexpected return type from as_integer_ratio(): expected tuple, not '{}'";
    let pair = Tuple::of(answer).ok_or_else(|| Type::TypeError.error_about(complaint, answer))?;
    let &[top, bottom] = pair.items() else {
        return Err(Type::ValueError.error("as_integer_ratio() must return a 2-tuple"));
    };
    as_big(top).zip(as_big(bottom)).ok_or_else(|| Type::TypeError.error("as_integer_ratio() must return ints"))
}

/// The lengths of two short deltas, of which the second is positive.
#[traced]
#[inline(always)]
fn short_lengths(a: Delta, other: Value) -> Option<(i64, i64)> {
    let (x, y) = (a.short_length()?, Delta::of(other)?.short_length()?);
    if y > 0 { Some((x, y)) } else { None }
}

#[traced]
fn quotient(cx: Cx, a: Delta, other: Value) -> Result<Value> {
    match short_lengths(a, other) {
        Some((x, y)) => Ok(Value::from_f64(x as f64 / y as f64)),
        None if let Some(b) = Delta::of(other) => long_quotient(a, b),
        None => scaled(cx, a, other, true),
    }
}

#[residual(writes())]
fn long_quotient(a: Delta, b: Delta) -> Result<Value> {
    Ok(Value::from_f64(int::true_divide(&a.length(), &b.length())?))
}

#[residual(writes())]
fn divide_wholly(a: Delta, b: Delta) -> Result<(Value, Value)> {
    if let Some((x, y)) = short_lengths(a, b.value()) {
        return Ok((from_i64(x.div_euclid(y)), Delta::of_microseconds(x.rem_euclid(y)).value()));
    }
    let (count, rest) = int_divmod(&a.length(), &b.length())?;
    Ok((from_big(&count)?, Delta::of_length(rest)?.value()))
}

#[residual(writes())]
fn whole_part(a: Delta, other: Value) -> Result<Value> {
    let Some(divisor) = as_big(other) else { return Ok(NOT_IMPLEMENTED) };
    Ok(Delta::of_length(int_divmod(&a.length(), &divisor)?.0)?.value())
}

#[traced]
fn floor(cx: Cx, a: Delta, other: Value) -> Result<Value> {
    if let Some(b) = Delta::of(other) { Ok(divide_wholly(a, b)?.0) } else { whole_part(a, other) }
}

#[traced]
fn remainder(cx: Cx, a: Delta, other: Value) -> Result<Value> {
    if let Some(b) = Delta::of(other) { Ok(divide_wholly(a, b)?.1) } else { Ok(NOT_IMPLEMENTED) }
}

#[traced]
fn floor_and_remainder(cx: Cx, a: Delta, other: Value) -> Result<Value> {
    let Some(b) = Delta::of(other) else { return Ok(NOT_IMPLEMENTED) };
    let (count, rest) = divide_wholly(a, b)?;
    Ok(Tuple::pair(count, rest).value())
}

macro_rules! operators {
    ($($operation:ident $plain:ident $plain_name:literal $reflected:ident $reflected_name:literal)*) => {
        $(
            #[builtin(traced, name = $plain_name)]
            fn $plain(cx: Cx, this: Delta, other: Value) -> Result<Value> {
                $operation(cx, this, other)
            }

            #[builtin(name = $reflected_name)]
            fn $reflected(cx: Cx, this: Delta, other: Value) -> Result<Value> {
                if let Some(left) = Delta::of(other) { $operation(cx, left, this.value()) } else { Ok(NOT_IMPLEMENTED) }
            }
        )*
        const OPERATORS: &[Definition] = definitions![$($plain, $reflected,)* times, reflected_times];
    };
}

operators! {
    sum plus "__add__" reflected_plus "__radd__"
    difference minus "__sub__" reflected_minus "__rsub__"
    quotient over "__truediv__" reflected_over "__rtruediv__"
    floor wholly_over "__floordiv__" reflected_wholly_over "__rfloordiv__"
    remainder modulo "__mod__" reflected_modulo "__rmod__"
    floor_and_remainder divided "__divmod__" reflected_divided "__rdivmod__"
}

#[builtin(traced, name = "__mul__")]
fn times(cx: Cx, this: Delta, other: Value) -> Result<Value> {
    product(cx, this, other)
}

#[builtin(traced, name = "__rmul__")]
fn reflected_times(cx: Cx, this: Delta, other: Value) -> Result<Value> {
    product(cx, this, other)
}

#[builtin(name = "__repr__")]
pub fn repr(this: Delta) -> Str {
    let fields = [("days", days(this)), ("seconds", seconds(this)), ("microseconds", microseconds(this))];
    let shown: Vec<_> = fields.iter().filter(|field| field.1 != 0).map(|(name, n)| format!("{name}={n}")).collect();
    format!("{}({})", class_name(this.value()), if shown.is_empty() { "0".into() } else { shown.join(", ") }).into()
}

#[builtin(name = "__str__")]
fn text(this: Delta) -> Str {
    let (mut out, (hour, minute, second, microsecond)) = (Text::new(), clock_fields(this.clock()));
    if this.days() != 0 {
        out.literal(&format!("{} day{}, ", this.days(), if this.days().abs() == 1 { "" } else { "s" }));
    }
    out.number(hour, if hour < 10 { 1 } else { 2 }).literal(":").number(minute, 2).literal(":").number(second, 2);
    if microsecond != 0 {
        out.literal(".").number(microsecond, 6);
    }
    out.finish()
}

#[builtin(name = "__reduce__")]
fn reduce(this: Delta) -> Tuple {
    crate::pickling::reduction(this.value(), &[days(this), seconds(this), microseconds(this)].map(from_i64))
}
