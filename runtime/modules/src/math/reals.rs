//! The functions of floats. The common ones are traced around a pure call, so they need no boxes and cannot collect.

use super::{c_library, lanczos};
use dashu_int::IBig;
use dashu_int::ops::BitTest;
use sidewinder_core::prelude::*;

pub(super) const FUNCTIONS: &[Definition] = definitions![
    sqrt, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, exp, exp2, expm1, log1p, cbrt, erf,
    erfc, log, log2, log10, fabs, floor, ceil, trunc, atan2, pow, fmod, copysign, isnan, isinf, isfinite, isclose,
    degrees, radians, modf, frexp, ldexp, remainder, fma, gamma, lgamma, nextafter, ulp,
];

/// Floats below this in magnitude round to an `i64`.
const WORD_LIMIT: f64 = (1_i64 << 62) as f64;
const SIGN_BIT: u64 = 1 << 63;

#[residual(writes())]
#[cold]
fn outside_domain(domain: &'static str, x: f64) -> Exception {
    Type::ValueError.error(format!("expected {domain}, got {}", sidewinder_text::float::repr(x)))
}

/// Each row has the function's domain, or `overflows` if only its result can be out of range, or `total`.
macro_rules! elementary {
    ($($name:ident, $pure:ident = $function:path, $failure:tt;)*) => {$(
        #[residual(pure)]
        #[inline]
        fn $pure(x: f64) -> f64 {
            $function(x)
        }

        elementary!(@builtin $name, $pure, $failure);
    )*};
    (@builtin $name:ident, $pure:ident, total) => {
        #[builtin(traced)]
        fn $name(x: f64) -> f64 {
            $pure(x)
        }
    };
    (@builtin $name:ident, $pure:ident, overflows) => {
        #[builtin(traced)]
        fn $name(x: f64) -> Result<f64> {
            let y = $pure(x);
            if y.is_finite() || !x.is_finite() { Ok(y) } else { Err(range_error()) }
        }
    };
    (@builtin $name:ident, $pure:ident, $domain:literal) => {
        #[builtin(traced)]
        fn $name(x: f64) -> Result<f64> {
            let y = $pure(x);
            if y.is_finite() || x.is_nan() || !x.is_finite() && !y.is_nan() { Ok(y) } else { Err(outside_domain($domain, x)) }
        }
    };
}

elementary! {
    sin, pure_sin = f64::sin, "a finite input";
    cos, pure_cos = f64::cos, "a finite input";
    tan, pure_tan = f64::tan, "a finite input";
    asin, pure_asin = f64::asin, "a number in range from -1 up to 1";
    acos, pure_acos = f64::acos, "a number in range from -1 up to 1";
    atan, pure_atan = f64::atan, total;
    sinh, pure_sinh = f64::sinh, overflows;
    cosh, pure_cosh = f64::cosh, overflows;
    tanh, pure_tanh = f64::tanh, total;
    asinh, pure_asinh = c_library::asinh, total;
    acosh, pure_acosh = c_library::acosh, "argument value not less than 1";
    atanh, pure_atanh = c_library::atanh, "a number between -1 and 1";
    exp, pure_exp = f64::exp, overflows;
    exp2, pure_exp2 = f64::exp2, overflows;
    expm1, pure_expm1 = f64::exp_m1, overflows;
    log1p, pure_log1p = f64::ln_1p, "argument value > -1";
    cbrt, pure_cbrt = c_library::cbrt, total;
    erf, pure_erf = c_library::erf, total;
    erfc, pure_erfc = c_library::erfc, total;
}

#[residual(writes())]
#[cold]
fn range_error() -> Exception {
    Type::OverflowError.error("math range error")
}

#[builtin(traced)]
fn sqrt(x: f64) -> Result<f64> {
    if x < 0.0 { Err(outside_domain("a nonnegative input", x)) } else { Ok(x.sqrt()) }
}

#[derive(Clone, Copy, Data)]
enum Base {
    Natural,
    Two,
    Ten,
}

#[residual(pure)]
#[inline]
fn pure_log(base: Base, x: f64) -> f64 {
    match base {
        Base::Natural => x.ln(),
        Base::Two => x.log2(),
        Base::Ten => x.log10(),
    }
}

#[traced]
#[inline]
fn logarithm(cx: Cx, base: Base, number: Value) -> Result<f64> {
    if let Some(n) = number.int()
        && n > 0
    {
        return Ok(pure_log(base, n as f64));
    } else if !number.is_float()
        && let Some(result) = logarithm_of_int(base, number)?
    {
        return Ok(result);
    }
    let x = to_float(cx, number)?;
    if x <= 0.0 { Err(outside_domain("a positive input", x)) } else { Ok(pure_log(base, x)) }
}

/// An int may be too large for a float. `None` if it is no int.
#[residual(writes())]
fn logarithm_of_int(base: Base, number: Value) -> Result<Option<f64>> {
    let Some(n) = as_big(number) else { return Ok(None) };
    if n <= IBig::ZERO {
        return Err(Type::ValueError.error("expected a positive input"));
    } else if let Ok(x) = sidewinder_text::int::to_float(&n) {
        return Ok(Some(pure_log(base, x)));
    }
    let fraction = sidewinder_text::int::true_divide(&n, &(IBig::ONE << n.bit_len()))?;
    Ok(Some(pure_log(base, fraction) + pure_log(base, 2.0) * n.bit_len() as f64))
}

#[builtin(traced)]
fn log(cx: Cx, x: Value, base: Option<Value>) -> Result<f64> {
    let natural = logarithm(cx, Base::Natural, x)?;
    let Some(base) = base else { return Ok(natural) };
    let divisor = logarithm(cx, Base::Natural, base)?;
    if divisor == 0.0 { Err(Type::ZeroDivisionError.fixed_error("division by zero")) } else { Ok(natural / divisor) }
}

#[builtin(traced)]
fn log2(cx: Cx, x: Value) -> Result<f64> {
    logarithm(cx, Base::Two, x)
}

#[builtin(traced)]
fn log10(cx: Cx, x: Value) -> Result<f64> {
    logarithm(cx, Base::Ten, x)
}

#[builtin(traced)]
fn fabs(x: f64) -> f64 {
    x.abs()
}

#[builtin(traced)]
fn floor(cx: Cx, number: Value) -> Result<Value> {
    if let Some(x) = number.float()
        && x.abs() < WORD_LIMIT
    {
        let whole = x as i64;
        return Ok(from_i64(whole - (whole as f64 > x) as i64));
    }
    if number.int().is_some() { Ok(number) } else { round_object(cx, number, "__floor__") }
}

#[builtin(traced)]
fn ceil(cx: Cx, number: Value) -> Result<Value> {
    if let Some(x) = number.float()
        && x.abs() < WORD_LIMIT
    {
        let whole = x as i64;
        return Ok(from_i64(whole + ((whole as f64) < x) as i64));
    }
    if number.int().is_some() { Ok(number) } else { round_object(cx, number, "__ceil__") }
}

/// By the object's own method, or else by that of the float that it converts to.
#[residual]
fn round_object(cx: Cx, number: Value, name: &'static str) -> Result<Value> {
    match class_of(number).lookup(Str::interned(name)) {
        Some(method) => call_method_0(cx, method, number),
        None => round_object(cx, Value::from_f64(to_float(cx, number)?), name),
    }
}

#[builtin]
fn trunc(cx: Cx, number: Value) -> Result<Value> {
    match class_of(number).lookup(Str::interned("__trunc__")) {
        Some(method) => call_method_0(cx, method, number),
        None => Err(Type::TypeError.error_about("type {} doesn't define __trunc__ method", number)),
    }
}

#[residual(pure)]
#[inline]
fn pure_atan2(y: f64, x: f64) -> f64 {
    y.atan2(x)
}

#[builtin(traced)]
fn atan2(y: f64, x: f64) -> f64 {
    pure_atan2(y, x)
}

#[builtin(traced)]
fn pow(x: f64, y: f64) -> Result<f64> {
    let result = numeric::power(x, y);
    if result.is_finite() || !x.is_finite() || !y.is_finite() {
        Ok(result)
    } else if result.is_nan() || x == 0.0 {
        Err(Type::ValueError.fixed_error("math domain error"))
    } else {
        Err(range_error())
    }
}

fn defined(result: f64, x: f64, y: f64) -> Result<f64> {
    if result.is_nan() && !x.is_nan() && !y.is_nan() {
        return Err(Type::ValueError.error("math domain error"));
    }
    Ok(result)
}

#[builtin]
fn fmod(x: f64, y: f64) -> Result<f64> {
    defined(x % y, x, y)
}

#[builtin]
fn remainder(x: f64, y: f64) -> Result<f64> {
    defined(libm::remainder(x, y), x, y)
}

#[builtin]
fn fma(x: f64, y: f64, z: f64) -> Result<f64> {
    let (result, operands) = (x.mul_add(y, z), [x, y, z]);
    if result.is_nan() && !operands.iter().any(|operand| operand.is_nan()) {
        return Err(Type::ValueError.error("invalid operation in fma"));
    } else if result.is_infinite() && operands.iter().all(|operand| operand.is_finite()) {
        return Err(Type::OverflowError.error("overflow in fma"));
    }
    Ok(result)
}

/// `function` has a pole at each whole number that is not positive.
fn of_gamma_kind(function: fn(f64) -> f64, x: f64) -> Result<f64> {
    let y = function(x);
    if x <= 0.0 && x.fract() == 0.0 || y.is_nan() && !x.is_nan() {
        return Err(outside_domain("a noninteger or positive integer", x));
    }
    if y.is_infinite() && x.is_finite() { Err(range_error()) } else { Ok(y) }
}

#[builtin]
fn gamma(x: f64) -> Result<f64> {
    of_gamma_kind(lanczos::gamma, x)
}

#[builtin]
fn lgamma(x: f64) -> Result<f64> {
    of_gamma_kind(lanczos::log_gamma, x)
}

#[builtin]
fn nextafter(cx: Cx, x: f64, y: f64, #[keyword] steps: Option<Value>) -> Result<f64> {
    let Some(steps) = steps.filter(|&steps| steps != NONE) else { return Ok(libm::nextafter(x, y)) };
    let steps = as_big(to_integer(cx, steps)?).expect("it is an int");
    if steps < IBig::ZERO {
        return Err(Type::ValueError.error("steps must be a non-negative integer"));
    } else if steps.is_zero() || x.is_nan() {
        return Ok(x);
    }
    // Floats of one sign are in the order of their bits.
    let rank = |number: f64| i128::from(number.abs().to_bits()) * if number.is_sign_negative() { -1 } else { 1 };
    let (steps, distance) = (i128::from(u64::try_from(steps).unwrap_or(u64::MAX)), rank(y) - rank(x));
    if y.is_nan() || steps >= distance.abs() {
        return Ok(y);
    }
    let reached = rank(x) + steps * distance.signum();
    Ok(f64::from_bits(reached.unsigned_abs() as u64).copysign(if reached == 0 { x } else { reached as f64 }))
}

#[builtin]
fn ulp(x: f64) -> f64 {
    match x.abs() {
        size if !size.is_finite() => size,
        f64::MAX => f64::MAX - f64::MAX.next_down(),
        size => size.next_up() - size,
    }
}

#[builtin(traced)]
fn copysign(x: f64, y: f64) -> f64 {
    f64::from_bits(x.abs().to_bits() | y.to_bits() & SIGN_BIT)
}

#[builtin(traced)]
fn isnan(x: f64) -> bool {
    x.is_nan()
}

#[builtin(traced)]
fn isinf(x: f64) -> bool {
    x.abs() == f64::INFINITY
}

#[builtin(traced)]
fn isfinite(x: f64) -> bool {
    x.is_finite()
}

#[builtin]
fn isclose(
    #[named] a: f64,
    #[named] b: f64,
    #[keyword] rel_tol: Option<f64>,
    #[keyword] abs_tol: Option<f64>,
) -> Result<bool> {
    let (relative, absolute) = (rel_tol.unwrap_or(1e-9), abs_tol.unwrap_or(0.0));
    if relative < 0.0 || absolute < 0.0 {
        return Err(Type::ValueError.error("tolerances must be non-negative"));
    }
    Ok(a == b || a.is_finite() && b.is_finite() && (a - b).abs() <= absolute.max(relative * a.abs().max(b.abs())))
}

#[builtin(traced)]
fn degrees(x: f64) -> f64 {
    x * (180.0 / std::f64::consts::PI)
}

#[builtin(traced)]
fn radians(x: f64) -> f64 {
    x * (std::f64::consts::PI / 180.0)
}

#[builtin]
fn modf(x: f64) -> Tuple {
    let (fraction, whole) = libm::modf(x);
    Tuple::pair(Value::from_f64(fraction), Value::from_f64(whole))
}

#[builtin]
fn frexp(x: f64) -> Tuple {
    let (fraction, exponent) = libm::frexp(x);
    Tuple::pair(Value::from_f64(fraction), Value::from_i32(exponent))
}

#[builtin]
fn ldexp(x: f64, exponent: Value) -> Result<f64> {
    let exponent =
        as_big(exponent).ok_or_else(|| Type::TypeError.error("Expected an int as second argument to ldexp."))?;
    let clamped = i32::try_from(&exponent).unwrap_or(if exponent < IBig::ZERO { i32::MIN } else { i32::MAX });
    let result = libm::ldexp(x, clamped);
    if result.is_infinite() && x.is_finite() { Err(range_error()) } else { Ok(result) }
}
