//! `float`. Invariant: a method takes any instance, and returns an exact float.

use super::{about_numeral, clamped, number_methods, numeral, warn_if_inexact};
use crate::scalars::format_codes;
use dashu_int::IBig;
use sidewinder_core::prelude::*;
use sidewinder_text as text;

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Type::Float.class();
    for members in NUMBER_METHODS {
        class.define(cx, members);
    }
    class.define(cx, definitions![new, repr, formatted, hash, is_nonzero, negative, positive, absolute, as_real]);
    class.define(cx, definitions![conjugate, real, imag, as_int, truncated, floor, ceil, rounded]);
    class.define(
        cx,
        definitions![is_integer, as_integer_ratio, hex, fromhex, from_number, new_arguments, storage_format],
    );
}

/// An instance of `float`.
#[derive(Clone, Copy, Data, Root)]
struct Float {
    value: Value,
    number: f64,
}

#[traced]
impl FromValue for Float {
    const EXPECTED: &'static str = "float";

    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>> {
        let Some(number) = as_float(value) else { return Ok(None) };
        Ok(Some(Float { value, number }))
    }
}

impl Float {
    fn accepts(value: Value) -> bool {
        as_float(value).is_some() || as_big(value).is_some()
    }

    fn divide(dividend: Value, divisor: Value) -> Result<Value> {
        let quotient = numeric::binary(BinaryOperator::FloorDivide, dividend, divisor)?;
        Ok(Tuple::pair(quotient, numeric::binary(BinaryOperator::Modulo, dividend, divisor)?).value())
    }

    fn modular_power(_base: Value, _exponent: Value, _modulus: Value) -> Result<Value> {
        Err(Type::TypeError.error("pow() 3rd argument not allowed unless all arguments are integers"))
    }
}

number_methods!(Float;);

#[collects]
fn compare_number(cx: Cx, operator: Comparison, this: Float, other: Value) -> Result<Value> {
    Ok(numeric::order(this.value, other).map_or(NOT_IMPLEMENTED, |order| from_bool(satisfies(operator, order))))
}

#[builtin(traced, static_method, name = "__new__")]
fn new(cx: Cx, class: Class, source: Option<Value>) -> Result<Value> {
    let source = source.unwrap_or(from_length(0));
    let x = if source.int().is_some() || source.is_float() { to_float(cx, source)? } else { convert(cx, source)? };
    if promote(class) == Type::Float.class() {
        return Ok(Value::from_f64(x));
    }
    Ok(FloatInstance::new_as(class.record_as(Type::Float.class())?, x).value())
}

#[residual]
fn convert(cx: Cx, object: Value) -> Result<f64> {
    // Rust's grammar is a part of Python's.
    if let Some(x) = Str::exactly(object).and_then(|text| str::from_utf8(text.ascii()?.trim_ascii()).ok()?.parse().ok())
    {
        return Ok(x);
    } else if let Some(method) = class_of(object).special(Name::Float) {
        let result = call_method_0(cx, method, object)?;
        let complaint = || format!("{}.__float__ returned non-float (type {})", type_name(object), type_name(result));
        let x = as_float(result).ok_or_else(|| Type::TypeError.error(complaint()))?;
        return warn_if_inexact(cx, format!("{}.__float__", type_name(object)), Type::Float, result).and(Ok(x));
    } else if let Some(n) = try_integer(cx, object)? {
        return to_float(cx, n);
    }
    let complaint = "float() argument must be a string or a real number, not '{}'";
    let codes = numeral(object)?.ok_or_else(|| Type::TypeError.error_about(complaint, object))?;
    text::parse::float(&codes).map_err(|error| about_numeral(object, error))
}

#[builtin(name = "__repr__")]
fn repr(this: Float) -> Str {
    text::float::repr(this.number).into()
}

#[builtin(name = "__format__")]
fn formatted(cx: Cx, this: Float, spec: Str) -> Result<Str> {
    if spec.length() == 0 {
        return to_str(cx, this.value);
    }
    Ok(Str::from_units(&text::format::float(this.number, &format_codes(spec)?, &super::name_of_class(this.value))?))
}

#[builtin(name = "__hash__")]
fn hash(this: Float) -> Option<i64> {
    simple_hash(Value::from_f64(this.number))
}

fn whole(x: f64) -> Result<Value> {
    from_big(&text::int::from_float(x)?)
}

macro_rules! unary_methods {
    ($($function:ident ($($option:tt)*) |$x:pat_param| -> $Result:ty = $body:expr;)*) => {$(
        #[builtin($($option)*)]
        fn $function(this: Float) -> $Result {
            let $x = this.number;
            $body
        }
    )*};
}

unary_methods! {
    is_nonzero (name = "__bool__") |x| -> bool = x != 0.0;
    negative (name = "__neg__") |x| -> f64 = -x;
    positive (name = "__pos__") |x| -> f64 = x;
    absolute (name = "__abs__") |x| -> f64 = x.abs();
    as_real (name = "__float__") |x| -> f64 = x;
    conjugate () |x| -> f64 = x;
    real (getter) |x| -> f64 = x;
    imag (getter) |_| -> f64 = 0.0;
    hex () |x| -> Str = text::hex_float::write(x).into();
    new_arguments (name = "__getnewargs__") |x| -> Tuple = Tuple::new(&[Value::from_f64(x)]);
    is_integer () |x| -> bool = x.fract() == 0.0;
}

#[builtin(name = "__int__")]
fn as_int(this: Float) -> Result<Value> {
    whole(this.number)
}

#[builtin(name = "__trunc__")]
fn truncated(this: Float) -> Result<Value> {
    whole(this.number)
}

#[builtin(name = "__floor__")]
fn floor(this: Float) -> Result<Value> {
    whole(this.number.floor())
}

#[builtin(name = "__ceil__")]
fn ceil(this: Float) -> Result<Value> {
    whole(this.number.ceil())
}

#[builtin(name = "__round__")]
fn rounded(cx: Cx, this: Float, places: Option<Value>) -> Result<Value> {
    let Some(places) = places.filter(|&places| places != NONE) else { return whole(this.number.round_ties_even()) };
    let places = as_big(to_integer(cx, places)?).expect("it is an int");
    Ok(Value::from_f64(text::float::round(this.number, clamped(&places))?))
}

#[builtin]
fn as_integer_ratio(this: Float) -> Result<Tuple> {
    if this.number.is_nan() {
        return Err(Type::ValueError.error("cannot convert NaN to integer ratio"));
    } else if this.number.is_infinite() {
        return Err(Type::OverflowError.error("cannot convert Infinity to integer ratio"));
    }
    let (mut scaled, mut doublings) = (this.number, 0);
    while scaled.fract() != 0.0 {
        (scaled, doublings) = (scaled * 2.0, doublings + 1);
    }
    Ok(Tuple::pair(whole(scaled)?, from_big(&(IBig::ONE << doublings))?))
}

#[builtin(class_method)]
fn fromhex(cx: Cx, this: Class, digits: Str) -> Result<Value> {
    let exact = Value::from_f64(text::hex_float::read(&digits.working_codes()?)?);
    call_1(cx, this.value(), exact)
}

#[builtin(class_method)]
fn from_number(cx: Cx, this: Class, number: f64) -> Result<Value> {
    call_1(cx, this.value(), Value::from_f64(number))
}

#[builtin(static_method, name = "__getformat__")]
fn storage_format(c_type: Str) -> Result<Str> {
    if !c_type.is("double") && !c_type.is("float") {
        return Err(Type::ValueError.error("__getformat__() argument 1 must be 'double' or 'float'"));
    }
    Ok(Str::from_text(if cfg!(target_endian = "little") { "IEEE, little-endian" } else { "IEEE, big-endian" }))
}
