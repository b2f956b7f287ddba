//! `complex`. Invariant: a method takes any instance, and returns an exact complex.

use super::format_codes;
use sidewinder_core::builtin::{Signature, check_arguments, keyword_argument};
use sidewinder_core::complex_math::{self, Operand, Parts};
use sidewinder_core::prelude::*;
use sidewinder_text as text;

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Type::Complex.class();
    class.define(cx, OPERATORS);
    class.define(cx, definitions![new, from_number, repr, formatted, hash, equals, differs, is_nonzero]);
    class.define(cx, definitions![raised, reflected_raised, negative, positive, absolute, as_complex]);
    class.define(cx, definitions![conjugate, real, imag, new_arguments]);
}

/// Any instance of `complex`, `float` or `int`.
#[traced]
fn operand(value: Value) -> Result<Option<Operand>> {
    if let Some(n) = value.int() {
        Ok(Some(Operand { real: n as f64, imaginary: None }))
    } else if let Some(x) = value.float() {
        Ok(Some(Operand { real: x, imaginary: None }))
    } else if let Some(number) = Complex::of(value) {
        Ok(Some(Parts::of(number).operand()))
    } else {
        rare_operand(value)
    }
}

#[residual(writes())]
fn rare_operand(value: Value) -> Result<Option<Operand>> {
    Ok(numeric::real(value)?.map(|x| Operand { real: x, imaginary: None }))
}

macro_rules! operators {
    ($($operation:ident $plain:ident $plain_name:literal $reflected:ident $reflected_name:literal)*) => {
        $(
            #[builtin(traced, name = $plain_name)]
            fn $plain(this: Complex, other: Value) -> Result<Value> {
                let Some(right) = operand(other)? else { return Ok(NOT_IMPLEMENTED) };
                Ok(complex_math::$operation(Parts::of(this).operand(), right)?.into_value())
            }

            #[builtin(traced, name = $reflected_name)]
            fn $reflected(this: Complex, other: Value) -> Result<Value> {
                let Some(left) = operand(other)? else { return Ok(NOT_IMPLEMENTED) };
                Ok(complex_math::$operation(left, Parts::of(this).operand())?.into_value())
            }
        )*
        const OPERATORS: &[Definition] = definitions![$($plain, $reflected),*];
    };
}

operators! {
    sum plus "__add__" reflected_plus "__radd__"
    difference minus "__sub__" reflected_minus "__rsub__"
    product times "__mul__" reflected_times "__rmul__"
    quotient over "__truediv__" reflected_over "__rtruediv__"
}

#[traced]
fn exponentiate(base: Value, exponent: Value, modulus: Option<Value>) -> Result<Value> {
    let Some(left) = operand(base)? else { return Ok(NOT_IMPLEMENTED) };
    let Some(right) = operand(exponent)? else { return Ok(NOT_IMPLEMENTED) };
    if modulus.unwrap_or(NONE) != NONE {
        return Err(Type::ValueError.fixed_error("complex modulo"));
    }
    Ok(complex_math::power(left, right)?.into_value())
}

#[builtin(traced, name = "__pow__")]
fn raised(this: Complex, other: Value, modulus: Option<Value>) -> Result<Value> {
    exponentiate(this.value(), other, modulus)
}

#[builtin(traced, name = "__rpow__")]
fn reflected_raised(this: Complex, other: Value, modulus: Option<Value>) -> Result<Value> {
    exponentiate(other, this.value(), modulus)
}

/// `None` unless `other` is a number.
#[traced]
fn is_equal(number: Complex, other: Value) -> Option<bool> {
    if let Some(z) = Complex::of(other) {
        Some(number.real() == z.real() && number.imaginary() == z.imaginary())
    } else {
        Some(is_exactly(number.real(), other)? && number.imaginary() == 0.0)
    }
}

#[residual(pure)]
fn is_exactly(x: f64, other: Value) -> Option<bool> {
    numeric::order(Value::from_f64(x), other).map(|order| satisfies(Comparison::Equal, order))
}

#[builtin(traced, name = "__eq__")]
fn equals(this: Complex, other: Value) -> Value {
    if let Some(same) = is_equal(this, other) { from_bool(same) } else { NOT_IMPLEMENTED }
}

#[builtin(traced, name = "__ne__")]
fn differs(this: Complex, other: Value) -> Value {
    if let Some(same) = is_equal(this, other) { from_bool(!same) } else { NOT_IMPLEMENTED }
}

#[builtin(traced, name = "__bool__")]
fn is_nonzero(this: Complex) -> bool {
    !Parts::of(this).is_zero()
}

#[builtin(traced, name = "__neg__")]
fn negative(this: Complex) -> Complex {
    Complex::new(-this.real(), -this.imaginary())
}

#[builtin(traced, name = "__pos__")]
fn positive(this: Complex) -> Complex {
    as_complex(this)
}

#[builtin(traced, name = "__complex__")]
fn as_complex(this: Complex) -> Complex {
    if Complex::exactly(this.value()).is_some() { this } else { Complex::new(this.real(), this.imaginary()) }
}

#[builtin(traced, name = "__abs__")]
fn absolute(this: Complex) -> Result<f64> {
    Parts::of(this).magnitude()
}

#[builtin(traced)]
fn conjugate(this: Complex) -> Complex {
    Complex::new(this.real(), -this.imaginary())
}

#[builtin(traced, getter)]
fn real(this: Complex) -> f64 {
    this.real()
}

#[builtin(traced, getter)]
fn imag(this: Complex) -> f64 {
    this.imaginary()
}

#[builtin(name = "__getnewargs__")]
fn new_arguments(this: Complex) -> Tuple {
    Tuple::pair(Value::from_f64(this.real()), Value::from_f64(this.imaginary()))
}

#[builtin(name = "__hash__")]
fn hash(this: Complex) -> i64 {
    text::hash::complex(this.real(), this.imaginary())
}

#[builtin(name = "__repr__")]
fn repr(this: Complex) -> Result<Str> {
    Ok(Str::from_units(&text::format::complex(this.real(), this.imaginary(), &[], "complex")?))
}

#[builtin(name = "__format__")]
fn formatted(cx: Cx, this: Complex, spec: Str) -> Result<Str> {
    if spec.length() == 0 {
        return to_str(cx, this.value());
    }
    let (codes, name) = (format_codes(spec)?, type_name(this.value()));
    Ok(Str::from_units(&text::format::complex(this.real(), this.imaginary(), &codes, &name)?))
}

#[builtin(traced, static_method, name = "__new__")]
fn new(cx: Cx, class: Class, given: Args, keywords: Keywords) -> Result<Complex> {
    let record = class.record_as(Type::Complex.class())?;
    let parts = if keywords.names.is_some() || given.len() > 2 || given.is_empty() {
        from_any_arguments(cx, given, keywords)?
    } else if given.len() == 2 {
        from_pair(cx, given.get(0), given.get(1))?
    } else if class == Type::Complex.class()
        && let Some(same) = Complex::exactly(given.get(0))
    {
        return Ok(same);
    } else if is_plain_real(given.get(0)) {
        Parts { real: to_float(cx, given.get(0))?, imaginary: 0.0 }
    } else {
        convert(cx, given.get(0))?
    };
    Ok(Complex::new_as(record, parts.real, parts.imaginary))
}

#[traced]
fn is_plain_real(value: Value) -> bool {
    value.int().is_some() || value.is_float()
}

/// `new` binds these itself, because a lone argument means more by position than by name.
const PARAMETERS: Static<Signature> = Static::new(&Signature {
    name: "complex",
    names: &["real", "imag"],
    text: "real=..., imag=...",
    required: 0,
    positional: 2,
    has_receiver: false,
    has_rest: false,
    any_keywords: false,
});

#[residual]
fn from_any_arguments(cx: Cx, given: Args, keywords: Keywords) -> Result<Parts> {
    let count = keywords.args.len() - 1;
    if count > 2 {
        return Err(Type::TypeError.error(format!("complex() takes at most 2 arguments ({count} given)")));
    }
    check_arguments(PARAMETERS, keywords.args.slice(1, count), keywords.names)?;
    let first = if given.is_empty() {
        keyword_argument(PARAMETERS, 0, keywords.args, keywords.names)
    } else {
        Some(given.get(0))
    };
    let second = if given.len() < 2 {
        keyword_argument(PARAMETERS, 1, keywords.args, keywords.names)
    } else {
        Some(given.get(1))
    };
    combine(cx, first.unwrap_or(from_length(0)), second)
}

#[traced]
fn from_pair(cx: Cx, first: Value, second: Value) -> Result<Parts> {
    if is_plain_real(first) && is_plain_real(second) {
        let x = to_float(cx, first)?;
        let y = to_float(cx, second)?;
        return Ok(Parts { real: x, imaginary: y });
    }
    combine(cx, first, Some(second))
}

/// `first + second * 1j`, where either may itself be complex.
#[residual]
fn combine(cx: Cx, first: Value, second: Option<Value>) -> Result<Parts> {
    let first = ask_for_complex(cx, first)?.map_or(first, Complex::value);
    let is_unfit = |value: Value| Complex::of(value).is_none() && !converts_to_float(value);
    for (name, argument) in [("real", Some(first)), ("imag", second)] {
        if let Some(unfit) = argument.filter(|&value| is_unfit(value)) {
            let complaint = format!("complex() argument '{name}' must be a real number, not {}", type_name(unfit));
            return Err(Type::TypeError.error(complaint));
        }
    }
    let a = to_operand(cx, first)?;
    let Some(second) = second else { return Ok(a.parts()) };
    let b = to_operand(cx, second)?;
    Ok(Parts { real: a.real - b.imaginary.unwrap_or(0.0), imaginary: b.real + a.imaginary.unwrap_or(-0.0) })
}

#[residual]
fn convert(cx: Cx, object: Value) -> Result<Parts> {
    if let Some(numeral) = Str::of(object) {
        let (x, y) = text::parse::complex(&numeral.working_codes()?)?;
        return Ok(Parts { real: x, imaginary: y });
    }
    match ask_for_complex(cx, object)? {
        Some(number) => Ok(Parts::of(number)),
        None if converts_to_float(object) => Ok(to_operand(cx, object)?.parts()),
        None => Err(Type::TypeError.error_about("complex() argument must be a string or a number, not {}", object)),
    }
}

#[builtin(class_method)]
fn from_number(cx: Cx, this: Class, number: Value) -> Result<Value> {
    let converted = if Complex::of(number).is_some() { None } else { ask_for_complex(cx, number)? };
    let exact = match Complex::exactly(number) {
        Some(_) => number,
        None => to_operand(cx, converted.map_or(number, Complex::value))?.parts().into_value(),
    };
    call_1(cx, this.value(), exact)
}

/// The real and imaginary parts of any number.
#[collects]
pub fn complex_parts(cx: Cx, number: Value) -> Result<(f64, f64)> {
    let converted = if Complex::of(number).is_some() { None } else { ask_for_complex(cx, number)? };
    let parts = to_operand(cx, converted.map_or(number, Complex::value))?.parts();
    Ok((parts.real, parts.imaginary))
}

fn converts_to_float(value: Value) -> bool {
    class_of(value).special(Name::Float).is_some() || class_of(value).special(Name::Index).is_some()
}

#[collects]
fn to_operand(cx: Cx, value: Value) -> Result<Operand> {
    if let Some(number) = Complex::of(value) {
        return Ok(Parts::of(number).operand());
    }
    Ok(Operand { real: to_float(cx, value)?, imaginary: None })
}

/// `None` if `object` has no `__complex__`.
#[collects]
fn ask_for_complex(cx: Cx, object: Value) -> Result<Option<Complex>> {
    let Some(method) = class_of(object).lookup(Str::interned("__complex__")) else { return Ok(None) };
    let result = call_method_0(cx, method, object)?;
    let complaint = || Type::TypeError.error_about("__complex__ returned non-complex (type {})", result);
    let number = Complex::of(result).ok_or_else(complaint)?;
    super::warn_if_inexact(cx, "__complex__".into(), Type::Complex, result).and(Ok(Some(number)))
}
