//! `cmath`. Invariant: a NaN or an infinity comes out only if one went in; otherwise it is an exception.
//!
//! Numbers of ordinary size go by Kahan's formulas, which give CPython's last digits. The C library has the rest, with the
//! special values of C99's Annex G.

use sidewinder_builtins::complex_parts;
use sidewinder_core::prelude::*;
use std::f64::consts::{E, LN_10, PI, TAU};

#[builtin(name = "cmath")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    for (name, constant) in [("pi", PI), ("e", E), ("tau", TAU), ("inf", f64::INFINITY), ("nan", f64::NAN)] {
        module.add(cx, name, Value::from_f64(constant));
    }
    module.add(cx, "infj", Complex::new(0.0, f64::INFINITY).value());
    module.add(cx, "nanj", Complex::new(0.0, f64::NAN).value());
    module.define(cx, ELEMENTARY);
    module.define(cx, definitions![log, log10, phase, polar, rect, isfinite, isinf, isnan, isclose]);
}

/// C passes a `double complex` as it does this struct.
#[derive(Clone, Copy, PartialEq, Data)]
#[repr(C)]
struct Point {
    x: f64,
    y: f64,
}

unsafe extern "C" {
    safe fn csqrt(z: Point) -> Point;
    safe fn cexp(z: Point) -> Point;
    safe fn clog(z: Point) -> Point;
    safe fn ccosh(z: Point) -> Point;
    safe fn csinh(z: Point) -> Point;
    safe fn ctanh(z: Point) -> Point;
    safe fn cacos(z: Point) -> Point;
    safe fn cacosh(z: Point) -> Point;
    safe fn casinh(z: Point) -> Point;
    safe fn catanh(z: Point) -> Point;
    /// Rust's own is a formula that loses digits.
    #[link_name = "asinh"]
    safe fn real_asinh(x: f64) -> f64;
}

sidewinder_gc::root_as_nothing!(Point);

#[traced]
impl FromValue for Point {
    const EXPECTED: &'static str = "complex";

    fn from_value(cx: Cx, value: Value) -> Result<Option<Point>> {
        let Some(number) = Complex::of(value) else { return Ok(Some(converted(cx, value)?)) };
        Ok(Some(Point { x: number.real(), y: number.imaginary() }))
    }
}

#[residual]
fn converted(cx: Cx, value: Value) -> Result<Point> {
    complex_parts(cx, value).map(|(x, y)| Point { x, y })
}

impl Point {
    /// Whether squaring its parts can neither overflow nor lose digits.
    fn is_ordinary(self) -> bool {
        self.is_finite() && (1e-150..1e150).contains(&self.x.abs().max(self.y.abs()))
    }

    fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }

    fn is_nan(self) -> bool {
        self.x.is_nan() || self.y.is_nan()
    }

    fn magnitude(self) -> f64 {
        self.x.hypot(self.y)
    }

    /// `-i f(iz)`, which makes a circular function of a hyperbolic one.
    fn turned(self, function: fn(Point) -> Point) -> Point {
        let Point { x, y } = function(Point { x: -self.y, y: self.x });
        Point { x: y, y: -x }
    }
}

fn square_root(z: Point) -> Point {
    if !z.is_ordinary() {
        return csqrt(z);
    }
    let eighth = z.x.abs() / 8.0;
    let larger = 2.0 * (eighth + eighth.hypot(z.y / 8.0)).sqrt();
    let smaller = z.y.abs() / (2.0 * larger);
    let (x, y) = if z.x >= 0.0 { (larger, smaller) } else { (smaller, larger) };
    Point { x, y: y.copysign(z.y) }
}

fn logarithm(z: Point) -> Point {
    if !z.is_ordinary() {
        return clog(z);
    }
    let (larger, smaller) = (z.x.abs().max(z.y.abs()), z.x.abs().min(z.y.abs()));
    let is_near_one = (0.71..=1.73).contains(&z.magnitude());
    let x = if is_near_one {
        ((larger - 1.0) * (larger + 1.0) + smaller * smaller).ln_1p() / 2.0
    } else {
        z.magnitude().ln()
    };
    Point { x, y: z.y.atan2(z.x) }
}

fn arc_cosine(z: Point) -> Point {
    if !z.is_ordinary() {
        return cacos(z);
    }
    let (a, b) = (square_root(Point { x: 1.0 - z.x, y: -z.y }), square_root(Point { x: 1.0 + z.x, y: z.y }));
    Point { x: 2.0 * a.x.atan2(b.x), y: real_asinh(b.x * a.y - b.y * a.x) }
}

fn area_cosine(z: Point) -> Point {
    if !z.is_ordinary() {
        return cacosh(z);
    }
    let (a, b) = (square_root(Point { x: z.x - 1.0, y: z.y }), square_root(Point { x: z.x + 1.0, y: z.y }));
    Point { x: real_asinh(a.x * b.x + a.y * b.y), y: 2.0 * a.y.atan2(b.x) }
}

fn area_sine(z: Point) -> Point {
    if !z.is_ordinary() {
        return casinh(z);
    }
    let (a, b) = (square_root(Point { x: 1.0 + z.y, y: -z.x }), square_root(Point { x: 1.0 - z.y, y: z.x }));
    Point { x: real_asinh(a.x * b.y - b.x * a.y), y: z.y.atan2(a.x * b.x - a.y * b.y) }
}

fn area_tangent(z: Point) -> Point {
    if !z.is_ordinary() || z.x.abs() == 1.0 {
        return catanh(z);
    }
    let (x, squared) = (z.x.abs(), z.y * z.y);
    let real = (4.0 * x / ((1.0 - x) * (1.0 - x) + squared)).ln_1p() / 4.0;
    Point { x: real.copysign(z.x), y: -(-2.0 * z.y).atan2((1.0 - x) * (1.0 + x) - squared) / 2.0 }
}

fn hyperbolic_tangent(z: Point) -> Point {
    if !z.is_ordinary() || z.x.abs() > 300.0 {
        return ctanh(z);
    }
    let (across, along, secant) = (z.x.tanh(), z.y.tan(), 1.0 / z.x.cosh());
    let divisor = 1.0 + (across * along) * (across * along);
    Point { x: across * (1.0 + along * along) / divisor, y: along / divisor * secant * secant }
}

fn domain_error() -> Exception {
    Type::ValueError.error("math domain error")
}

/// A function that `has_poles` is infinite there, and another only by overflowing.
fn checked(z: Point, result: Point, has_poles: bool) -> Result<Complex> {
    if result.is_nan() && !z.is_nan() || z.is_finite() && !result.is_finite() && has_poles {
        Err(domain_error())
    } else if z.is_finite() && !result.is_finite() {
        Err(Type::OverflowError.error("math range error"))
    } else {
        Ok(Complex::new(result.x, result.y))
    }
}

macro_rules! elementary {
    ($($name:ident($z:ident) = $result:expr, $has_poles:literal;)*) => {
        $(
            #[builtin]
            fn $name($z: Point) -> Result<Complex> {
                checked($z, $result, $has_poles)
            }
        )*
        const ELEMENTARY: &[Definition] = definitions![$($name),*];
    };
}

elementary! {
    sqrt(z) = square_root(z), false;
    exp(z) = cexp(z), false;
    cosh(z) = ccosh(z), false;
    sinh(z) = csinh(z), false;
    tanh(z) = hyperbolic_tangent(z), false;
    cos(z) = ccosh(Point { x: -z.y, y: z.x }), false;
    sin(z) = z.turned(|turned| csinh(turned)), false;
    tan(z) = z.turned(hyperbolic_tangent), false;
    acos(z) = arc_cosine(z), false;
    acosh(z) = area_cosine(z), false;
    asinh(z) = area_sine(z), false;
    atanh(z) = area_tangent(z), true;
    asin(z) = z.turned(area_sine), false;
    atan(z) = z.turned(area_tangent), true;
}

#[builtin]
fn log(cx: Cx, z: Point, base: Option<Point>) -> Result<Value> {
    let natural = checked(z, logarithm(z), true)?.value();
    let Some(base) = base else { return Ok(natural) };
    let divisor = checked(base, logarithm(base), true)?.value();
    binary(cx, BinaryOperator::TrueDivide, natural, divisor, false).map_err(|_| domain_error())
}

#[builtin]
fn log10(z: Point) -> Result<Complex> {
    let Point { x, y } = logarithm(z);
    checked(z, Point { x: x / LN_10, y: y / LN_10 }, true)
}

#[builtin]
fn phase(z: Point) -> f64 {
    z.y.atan2(z.x)
}

#[builtin]
fn polar(z: Point) -> Result<Tuple> {
    let length = checked(z, Point { x: z.magnitude(), y: 0.0 }, false)?.real();
    Ok(Tuple::pair(Value::from_f64(length), Value::from_f64(phase(z))))
}

#[builtin]
fn rect(r: f64, phi: f64) -> Result<Complex> {
    let (x, y) = match (r, phi) {
        _ if phi.is_infinite() && r != 0.0 && !r.is_nan() => return Err(domain_error()),
        (0.0, _) if !phi.is_finite() => (0.0, 0.0),
        (_, 0.0) => (r, if r.is_nan() { 0.0 } else { phi * r.signum() }),
        _ if r.is_infinite() && phi.is_nan() => (f64::INFINITY, f64::NAN),
        _ => (r * phi.cos(), r * phi.sin()),
    };
    Ok(Complex::new(x, y))
}

#[builtin]
fn isfinite(z: Point) -> bool {
    z.is_finite()
}

#[builtin]
fn isinf(z: Point) -> bool {
    z.x.is_infinite() || z.y.is_infinite()
}

#[builtin]
fn isnan(z: Point) -> bool {
    z.is_nan()
}

#[builtin]
fn isclose(
    #[named] a: Point,
    #[named] b: Point,
    #[keyword] rel_tol: Option<f64>,
    #[keyword] abs_tol: Option<f64>,
) -> Result<bool> {
    let (relative, absolute) = (rel_tol.unwrap_or(1e-9), abs_tol.unwrap_or(0.0));
    if relative < 0.0 || absolute < 0.0 {
        return Err(Type::ValueError.error("tolerances must be non-negative"));
    }
    let distance = Point { x: a.x - b.x, y: a.y - b.y }.magnitude();
    Ok(a == b
        || a.is_finite() && b.is_finite() && distance <= absolute.max(relative * a.magnitude().max(b.magnitude())))
}
