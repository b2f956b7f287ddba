//! Numbers as C takes them, and spans of time.

use sidewinder_core::prelude::*;
use std::time::{Duration, Instant};

pub const NANOSECONDS: i64 = 1_000_000_000;

#[residual]
pub fn to_c_int(cx: Cx, value: Value) -> Result<i32> {
    let fitting = as_big(to_integer(cx, value)?).and_then(|number| i32::try_from(number).ok());
    fitting.ok_or_else(|| Type::OverflowError.error("Python int too large to convert to C int"))
}

/// An argument that must fit C's `int`.
#[derive(Clone, Copy, Data, Root)]
pub struct CInt {
    pub number: i32,
}

#[traced]
impl FromValue for CInt {
    const EXPECTED: &'static str = "int";

    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>> {
        Ok(Some(CInt { number: to_c_int(cx, value)? }))
    }
}

impl CInt {
    pub fn or(given: Option<CInt>, default: i32) -> i32 {
        given.map_or(default, |given| given.number)
    }
}

/// The id of a user or a group. Python's -1 is the greatest, which stands for none.
#[derive(Clone, Copy, Data, Root)]
pub struct OwnerId {
    pub number: u32,
}

#[traced]
impl FromValue for OwnerId {
    const EXPECTED: &'static str = "int";

    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>> {
        Ok(Some(OwnerId { number: to_owner_id(cx, value)? }))
    }
}

#[residual]
pub fn to_owner_id(cx: Cx, value: Value) -> Result<u32> {
    let id =
        try_integer(cx, value)?.ok_or_else(|| Type::TypeError.error_about("id should be integer, not {}", value))?;
    match id.int() {
        Some(id @ -1..0xffff_ffff) => Ok(id as u32),
        Some(..-1) => Err(Type::OverflowError.error("id is less than minimum")),
        _ => Err(Type::OverflowError.error("id is greater than maximum")),
    }
}

/// A number of `unit`s, each of that many nanoseconds, rounded away from zero so that a wait is never too short.
#[collects]
pub fn to_nanoseconds(cx: Cx, span: Value, unit: i64) -> Result<i64> {
    let fitting = match as_float(span).map(|span| span * unit as f64) {
        Some(exact) if exact.is_nan() => return Err(Type::ValueError.error("Invalid value NaN (not a number)")),
        Some(exact) => (exact.abs() < i64::MAX as f64).then(|| exact.abs().ceil().copysign(exact) as i64),
        None if class_of(span).special(Name::Index).is_none() => {
            return Err(Type::TypeError.error_about("'{}' object cannot be interpreted as an integer or float", span));
        }
        None => as_big(to_integer(cx, span)?).and_then(|count| i64::try_from(count).ok()?.checked_mul(unit)),
    };
    fitting.ok_or_else(|| Type::OverflowError.error("timestamp out of range for platform time_t"))
}

/// When a wait ends, however often it is interrupted.
#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

sidewinder_gc::root_as_nothing!(Deadline);

impl Deadline {
    pub const NEVER: Deadline = Deadline(None);

    /// A negative span never ends.
    pub fn after(nanoseconds: i64) -> Deadline {
        Deadline(u64::try_from(nanoseconds).ok().map(|span| Instant::now() + Duration::from_nanos(span)))
    }

    pub fn left(self) -> Option<Duration> {
        self.0.map(|end| end.saturating_duration_since(Instant::now()))
    }

    pub fn is_never(self) -> bool {
        self.0.is_none()
    }

    pub fn has_passed(self) -> bool {
        self.left() == Some(Duration::ZERO)
    }

    pub fn timespec(self) -> Option<rustix::fs::Timespec> {
        self.left().and_then(|left| left.try_into().ok())
    }
}

/// A tuple of ints.
pub fn integers<T: Into<i64>>(numbers: impl IntoIterator<Item = T>) -> Tuple {
    Tuple::new(&numbers.into_iter().map(|number| from_i64(number.into())).collect::<Vec<_>>())
}

pub fn list_of(items: impl IntoIterator<Item = impl Into<Value>>) -> List {
    List::from_slice(&items.into_iter().map(Into::into).collect::<Vec<_>>())
}

/// The items of an iterable, each of which must fit C's `int`.
#[collects]
pub fn to_c_ints(cx: Cx, iterable: Value) -> Result<Vec<i32>> {
    let mut numbers: Vec<i32> = Vec::new();
    for item in List::collect(cx, iterable)?.to_vec() {
        numbers.push(to_c_int(cx, item)?);
    }
    Ok(numbers)
}
