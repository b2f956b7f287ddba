//! The binary and unary operators: words first, then other exact numbers, then the special methods.

use crate::objects::add_strings;
use crate::prelude::*;

/// Floats up to here are exactly the ints that they came from.
pub(super) const EXACT_IN_FLOAT: i64 = 1 << 53;

/// A float, or an int rounded as mixed arithmetic rounds it.
#[traced]
#[inline(always)]
fn real(value: Value) -> Option<f64> {
    if let Some(n) = value.int() { Some(n as f64) } else { value.float() }
}

macro_rules! common_operators {
    ($($name:ident, $Operator:ident, $op:tt, |$x:ident, $y:ident| $exact:expr;)*) => {$(
        #[traced]
        #[inline(always)]
        pub fn $name(cx: Cx, a: Value, b: Value, in_place: bool) -> Result<Value> {
            if let Some($x) = a.int() && let Some($y) = b.int() {
                if let Some(exact) = $exact {
                    return Ok(from_i64(exact));
                }
            } else if let Some(x) = real(a) && let Some(y) = real(b) {
                return Ok(Value::from_f64(x $op y));
            }
            binary_objects(cx, BinaryOperator::$Operator, a, b, in_place)
        }
    )*};
}

// Two ints of 63 bits cannot overflow 64 by adding.
common_operators! {
    add, Add, +, |x, y| Some(x + y);
    subtract, Subtract, -, |x, y| Some(x - y);
    multiply, Multiply, *, |x, y| x.checked_mul(y);
}

#[traced]
#[inline(always)]
pub fn binary(cx: Cx, operator: BinaryOperator, a: Value, b: Value, in_place: bool) -> Result<Value> {
    if let Some(x) = a.int()
        && let Some(y) = b.int()
    {
        if let Some(result) = of_small_ints(operator, x, y) {
            return Ok(result);
        }
    } else if let Some(x) = real(a)
        && let Some(y) = real(b)
        && let Some(result) = of_floats(operator, x, y)
    {
        return Ok(Value::from_f64(result));
    }
    binary_objects(cx, operator, a, b, in_place)
}

/// `None` leaves it to the general case, which also raises the errors.
#[traced]
#[inline(always)]
fn of_small_ints(operator: BinaryOperator, x: i64, y: i64) -> Option<Value> {
    Some(match operator {
        BinaryOperator::Add => from_i64(x + y),
        BinaryOperator::Subtract => from_i64(x - y),
        BinaryOperator::Multiply => from_i64(x.checked_mul(y)?),
        BinaryOperator::FloorDivide if y > 0 => Value::from_small_i64(floor_divide(x, y)),
        BinaryOperator::Modulo if y > 0 => Value::from_small_i64(x - floor_divide(x, y) * y),
        BinaryOperator::TrueDivide if y != 0 && is_exact_in_float(x) && is_exact_in_float(y) => {
            Value::from_f64(x as f64 / y as f64)
        }
        BinaryOperator::Power if y == 2 => from_i64(x.checked_mul(x)?),
        BinaryOperator::ShiftLeft if (y as u64) < 63 && (x << y) >> y == x => from_i64(x << y),
        BinaryOperator::ShiftRight if (y as u64) < 64 => Value::from_small_i64(x >> y),
        BinaryOperator::And => Value::from_small_i64(x & y),
        BinaryOperator::Or => Value::from_small_i64(x | y),
        BinaryOperator::Xor => Value::from_small_i64(x ^ y),
        _ => return None,
    })
}

#[traced]
#[inline(always)]
pub(super) fn is_exact_in_float(n: i64) -> bool {
    ((n + EXACT_IN_FLOAT) as u64) < (EXACT_IN_FLOAT * 2) as u64
}

/// By a positive divisor. Complementing a negative dividend before and after rounds down without a branch.
#[traced]
#[inline(always)]
fn floor_divide(x: i64, y: i64) -> i64 {
    let sign = x >> 63;
    ((x ^ sign) / y) ^ sign
}

#[traced]
#[inline(always)]
fn of_floats(operator: BinaryOperator, x: f64, y: f64) -> Option<f64> {
    match operator {
        BinaryOperator::Add => Some(x + y),
        BinaryOperator::Subtract => Some(x - y),
        BinaryOperator::Multiply => Some(x * y),
        BinaryOperator::TrueDivide if y != 0.0 => Some(x / y),
        // What is not finite may be an error.
        BinaryOperator::Power
            if let power = numeric::power(x, y)
                && power.is_finite() =>
        {
            Some(power)
        }
        BinaryOperator::Modulo if y != 0.0 => Some(numeric::float_divmod(x, y).1),
        BinaryOperator::FloorDivide if y != 0.0 => Some(numeric::float_divmod(x, y).0),
        _ => None,
    }
}

/// An int that is a word, or a `bool`.
#[traced]
#[inline(always)]
pub fn small_int(value: Value) -> Option<i64> {
    if let Some(n) = value.int() {
        Some(n)
    } else if value.object().is_none() && (value == TRUE || value == FALSE) {
        Some((value == TRUE) as i64)
    } else {
        None
    }
}

/// Whether `value` is exactly an `int`, a `bool` or a `float`.
#[traced]
#[inline]
pub(super) fn is_exact_number(value: Value) -> bool {
    value.int().is_some() || value.is_float() || BigInt::exactly(value).is_some() || value == TRUE || value == FALSE
}

#[traced]
#[inline(never)]
fn binary_objects(cx: Cx, operator: BinaryOperator, a: Value, b: Value, in_place: bool) -> Result<Value> {
    if let Some(x) = small_int(a)
        && let Some(y) = small_int(b)
        && let Some(result) = of_small_ints(operator, x, y)
    {
        let is_logical = matches!(operator, BinaryOperator::And | BinaryOperator::Or | BinaryOperator::Xor);
        let stays_bool = is_logical && a.int().is_none() && b.int().is_none();
        return Ok(if stays_bool { from_bool(result != from_length(0)) } else { result });
    }
    let (name, reflected_name, in_place_name) = Name::of_binary(operator);
    let mut result = NOT_IMPLEMENTED;
    if is_exact_number(a) && is_exact_number(b) {
        result = numeric::binary(operator, a, b)?;
    } else if operator == BinaryOperator::Add
        && let Some(text) = add_strings(a, b)?
    {
        result = text;
    } else {
        if in_place && let Some(method) = class_of(a).special(in_place_name) {
            if class_of(a).is_builtin()
                && let Some(reflected) = class_of(b).special(reflected_name)
                && goes_before_sequence(reflected, name, method, a)
            {
                result = call_method_1(cx, reflected, b, a)?;
            }
            if result == NOT_IMPLEMENTED {
                result = call_method_1(cx, method, a, b)?;
            }
        }
        if result == NOT_IMPLEMENTED {
            result = dispatch_binary(cx, name, reflected_name, a, b)?;
        }
    }
    if result == NOT_IMPLEMENTED { Err(unsupported_operands(operator, a, b, in_place)) } else { Ok(result) }
}

/// Whether `method` concatenates or repeats the builtin sequence `a`, and so waits for the other operand's `reflected` method.
/// It raises where other methods would give `NotImplemented`. No builtin one would take the sequence.
#[traced]
#[inline]
fn goes_before_sequence(reflected: Value, name: Name, method: Value, a: Value) -> bool {
    Builtin::of(reflected).is_none()
        && (name == Name::Add || name == Name::Multiply)
        && Builtin::of(method).is_some()
        && class_of(a).special(Name::Len).is_some()
        && class_of(a).special(Name::Negative).is_none()
}

/// Tries a method of `a` and the reflected one of `b`, which goes first if a subclass overrides it. May give `NotImplemented`.
#[traced]
pub fn dispatch_binary(cx: Cx, name: Name, reflected_name: Name, a: Value, b: Value) -> Result<Value> {
    let (left, right) = (class_of(a), class_of(b));
    let mut reflected = if left == right { None } else { right.special(reflected_name) };
    let own = left.special(name);
    if let Some(method) = reflected
        && (right.is_subclass(left) && reflected != left.special(reflected_name)
            || if let Some(own) = own { goes_before_sequence(method, name, own, a) } else { false })
    {
        let result = call_method_1(cx, method, b, a)?;
        if result != NOT_IMPLEMENTED {
            return Ok(result);
        }
        reflected = None;
    }
    let result = if let Some(method) = own { call_method_1(cx, method, a, b)? } else { NOT_IMPLEMENTED };
    if result == NOT_IMPLEMENTED
        && let Some(method) = reflected
    {
        call_method_1(cx, method, b, a)
    } else {
        Ok(result)
    }
}

#[residual(writes())]
#[cold]
fn unsupported_operands(operator: BinaryOperator, a: Value, b: Value, in_place: bool) -> Exception {
    const SYMBOLS: [&str; 13] = ["+", "-", "*", "@", "/", "//", "%", "**", "<<", ">>", "&", "|", "^"];
    let suffix = if in_place {
        "="
    } else if operator == BinaryOperator::Power {
        " or pow()"
    } else {
        ""
    };
    let (left, right) = (type_name(a), type_name(b));
    let symbol = SYMBOLS[operator as usize];
    Type::TypeError.error(format!("unsupported operand type(s) for {symbol}{suffix}: '{left}' and '{right}'"))
}

#[traced]
#[inline]
pub fn unary(cx: Cx, operator: UnaryOperator, value: Value) -> Result<Value> {
    match operator {
        UnaryOperator::Negative if let Some(n) = value.int() => Ok(from_i64(-n)),
        UnaryOperator::Negative if let Some(x) = value.float() => Ok(Value::from_f64(-x)),
        UnaryOperator::Invert if let Some(n) = value.int() => Ok(Value::from_small_i64(!n)),
        _ if let Some(method) = class_of(value).special(Name::of_unary(operator)) => call_method_0(cx, method, value),
        UnaryOperator::Negative => Err(Type::TypeError.error_about("bad operand type for unary -: '{}'", value)),
        UnaryOperator::Positive => Err(Type::TypeError.error_about("bad operand type for unary +: '{}'", value)),
        UnaryOperator::Invert => Err(Type::TypeError.error_about("bad operand type for unary ~: '{}'", value)),
    }
}
