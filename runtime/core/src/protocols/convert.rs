//! Asking an object for its truth, its length, a number or a text, and checking what it answers.

use crate::objects::Appended;
use crate::prelude::*;

/// `bool(value)`.
#[traced]
#[inline(always)]
pub fn is_true(cx: Cx, value: Value) -> Result<bool> {
    if let Some(n) = value.int() {
        Ok(n != 0)
    } else if value == TRUE {
        Ok(true)
    } else if value == FALSE || value == NONE {
        Ok(false)
    } else {
        is_object_true(cx, value)
    }
}

#[traced]
#[inline(never)]
fn is_object_true(cx: Cx, value: Value) -> Result<bool> {
    if let Some(x) = value.float() {
        return Ok(x != 0.0);
    } else if let Some(length) = builtin_length(value) {
        return Ok(length != 0);
    }
    let class = class_of(value);
    match class.special(Name::Bool) {
        Some(method) => match call_method_0(cx, method, value)? {
            TRUE => Ok(true),
            FALSE => Ok(false),
            other => Err(Type::TypeError.error_about("__bool__ should return bool, returned {}", other)),
        },
        None => Ok(class.special(Name::Len).is_none() || length(cx, value)? != 0),
    }
}

#[traced]
#[inline(always)]
fn builtin_length(value: Value) -> Option<usize> {
    if let Some(list) = List::exactly(value) {
        Some(list.length())
    } else if let Some(tuple) = Tuple::exactly(value) {
        Some(tuple.len())
    } else if let Some(text) = Str::plain_exactly(value) {
        Some(text.length())
    } else if let Some(text) = Appended::exactly(value) {
        Some(text.length())
    } else if let Some(set) = Set::exactly(value) {
        Some(set.length())
    } else {
        Some(Dict::exactly(value)?.length())
    }
}

/// `len(value)`, which may be up to 2^63 - 1.
#[traced]
#[inline]
pub fn length(cx: Cx, value: Value) -> Result<i64> {
    if let Some(length) = builtin_length(value) {
        return Ok(length as i64);
    }
    let Some(method) = class_of(value).special(Name::Len) else {
        return Err(Type::TypeError.error_about("object of type '{}' has no len()", value));
    };
    let length = to_index(cx, call_method_0(cx, method, value)?)?;
    if length < 0 { Err(Type::ValueError.fixed_error("__len__() should return >= 0")) } else { Ok(length) }
}

/// `operator.index(value)`, which is an exact int, or `None` if it has no `__index__`.
#[residual]
pub fn try_integer(cx: Cx, value: Value) -> Result<Option<Value>> {
    if value.int().is_some() {
        return Ok(Some(value));
    } else if let Some(n) = as_big(value) {
        return from_big(&n).map(Some);
    }
    let Some(method) = class_of(value).special(Name::Index) else { return Ok(None) };
    let result = call_method_0(cx, method, value)?;
    from_big(
        &as_big(result).ok_or_else(|| Type::TypeError.error_about("__index__ returned non-int (type {})", result))?,
    )
    .map(Some)
}

/// `operator.index(value)`.
#[residual]
pub fn to_integer(cx: Cx, value: Value) -> Result<Value> {
    try_integer(cx, value)?
        .ok_or_else(|| Type::TypeError.error_about("'{}' object cannot be interpreted as an integer", value))
}

/// `operator.index(value)`, which must fit.
#[traced]
#[inline(always)]
pub fn to_index(cx: Cx, value: Value) -> Result<i64> {
    if let Some(n) = value.int() { Ok(n) } else { to_index_slowly(cx, value) }
}

#[residual]
fn to_index_slowly(cx: Cx, value: Value) -> Result<i64> {
    let fitting = as_big(to_integer(cx, value)?).and_then(|n| i64::try_from(n).ok());
    fitting.ok_or_else(|| Type::OverflowError.error("Python int too large to convert to C ssize_t"))
}

/// What the functions of `math` take: a float, or anything with `__float__` or `__index__`.
#[traced]
#[inline(always)]
pub fn to_float(cx: Cx, value: Value) -> Result<f64> {
    if let Some(n) = value.int() {
        Ok(n as f64)
    } else if let Some(x) = value.float() {
        Ok(x)
    } else {
        to_float_slowly(cx, value)
    }
}

#[residual]
fn to_float_slowly(cx: Cx, value: Value) -> Result<f64> {
    if as_float(value).is_none()
        && let Some(method) = class_of(value).special(Name::Float)
    {
        let result = call_method_0(cx, method, value)?;
        let complaint = || format!("{}.__float__ returned non-float (type {})", type_name(value), type_name(result));
        return as_float(result).ok_or_else(|| Type::TypeError.error(complaint()));
    }
    let number = try_integer(cx, value)?.unwrap_or(value);
    numeric::real(number)?.ok_or_else(|| Type::TypeError.error_about("must be real number, not {}", value))
}

#[traced]
fn text_from(cx: Cx, value: Value, name: Name, complaint: &'static str) -> Result<Str> {
    let Some(method) = class_of(value).special(name) else { unreachable!("`object` has it") };
    let result = call_method_0(cx, method, value)?;
    if let Some(text) = Str::of(result) { Ok(text) } else { Err(Type::TypeError.error_about(complaint, result)) }
}

/// `repr(value)`.
#[residual]
pub fn to_repr(cx: Cx, value: Value) -> Result<Str> {
    if let Some(n) = value.int() {
        return Ok(Str::from_int(n));
    }
    let _deeper = deeper()?;
    text_from(cx, value, Name::Repr, "__repr__ returned non-string (type {})")
}

/// `str(value)`.
#[traced]
pub fn to_str(cx: Cx, value: Value) -> Result<Str> {
    if let Some(text) = Str::exactly(value) {
        Ok(text)
    } else if let Some(n) = value.int() {
        Ok(Str::from_int(n))
    } else if let Some(x) = value.float() {
        Ok(float_text(x))
    } else {
        to_str_slowly(cx, value)
    }
}

#[residual(writes())]
fn float_text(x: f64) -> Str {
    sidewinder_text::float::repr(x).into()
}

#[residual]
fn to_str_slowly(cx: Cx, value: Value) -> Result<Str> {
    let _deeper = deeper()?;
    text_from(cx, value, Name::Str, "__str__ returned non-string (type {})")
}

/// `ascii(value)`.
#[residual]
pub fn to_ascii(cx: Cx, value: Value) -> Result<Str> {
    Ok(sidewinder_text::repr::escape_non_ascii(&to_repr(cx, value)?.working_codes()?).into())
}

/// `format(value, spec)`.
#[traced]
pub fn format_value(cx: Cx, value: Value, spec: Option<Str>) -> Result<Str> {
    if spec.is_none() && (Str::exactly(value).is_some() || value.object().is_none()) {
        to_str(cx, value)
    } else {
        call_format(cx, value, spec.unwrap_or(Str::empty()))
    }
}

#[residual]
fn call_format(cx: Cx, value: Value, spec: Str) -> Result<Str> {
    let method = class_of(value).special(Name::Format).expect("`object` has it");
    let result = call_method_1(cx, method, value, spec.value())?;
    Str::of(result).ok_or_else(|| Type::TypeError.error_about("__format__ must return a str, not {}", result))
}
