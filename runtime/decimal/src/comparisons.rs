//! Comparing a decimal with any number. Invariant: it is exact, and nothing is rounded to the context.

use crate::arithmetic::status::{FLOAT_OPERATION, INVALID};
use crate::arithmetic::{Kind, Number};
use crate::current::getcontext;
use crate::object::{Decimal, Short, is_operand, operand};
use sidewinder_builtins::is_instance;
use sidewinder_builtins::system::embedded;
use sidewinder_core::prelude::*;

macro_rules! comparisons {
    ($($function:ident $name:literal $Comparison:ident $operator:tt)*) => {
        $(
            #[builtin(traced, name = $name)]
            fn $function(cx: Cx, this: Decimal, other: Value) -> Result<Value> {
                match in_proportion(this, other) {
                    Some((x, y)) => Ok(from_bool(x $operator y)),
                    None => compare_any(cx, Comparison::$Comparison, this, other),
                }
            }
        )*
        pub const MEMBERS: &[Definition] = definitions![$($function,)* hash];
    };
}

comparisons! {
    equals "__eq__" Equal ==
    differs "__ne__" NotEqual !=
    less "__lt__" Less <
    at_most "__le__" LessOrEqual <=
    greater "__gt__" Greater >
    at_least "__ge__" GreaterOrEqual >=
}

/// Two words that compare as the numbers do, unless one is a NaN or `other` is no operand.
#[traced]
#[inline(always)]
fn in_proportion(this: Decimal, other: Value) -> Option<(i64, i64)> {
    if let Some(a) = Short::of(this.value())
        && let Some(b) = Short::of(other)
        && let Some(x) = a.units_at(a.exponent.min(b.exponent))
        && let Some(y) = b.units_at(a.exponent.min(b.exponent))
    {
        return Some((x, y));
    }
    Some((order(this, other)?, 0))
}

#[residual(writes())]
fn order(this: Decimal, other: Value) -> Option<i64> {
    Some(this.number().order(&operand(Some(other).filter(|&it| is_operand(it))?).ok()?)? as i64)
}

#[residual]
fn compare_any(cx: Cx, comparison: Comparison, this: Decimal, other: Value) -> Result<Value> {
    let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
    let (context, mut a) = (getcontext(cx)?, this.number());
    let real = Complex::of(other).filter(|z| is_equality && z.imaginary() == 0.0).map(Complex::real);
    let b = if is_operand(other) {
        operand(other)?
    } else if let Some(x) = as_float(other).or(real) {
        let outcome = context.signal(FLOAT_OPERATION);
        // Equality sets the flag, and is never trapped.
        if !is_equality {
            outcome?;
        }
        Number::from_float(x)
    } else if other != NONE && is_instance(cx, other, embedded(cx, crate::SUPPORT, "Rational")?)? {
        let denominator = operand(get_attribute(cx, other, Str::interned("denominator"))?)?;
        a.coefficient = a.coefficient.times(&denominator.coefficient);
        operand(get_attribute(cx, other, Str::interned("numerator"))?)?
    } else {
        return Ok(NOT_IMPLEMENTED);
    };
    let order = a.order(&b);
    if order.is_none() && (!is_equality || a.kind == Kind::Signaling || b.kind == Kind::Signaling) {
        context.signal(INVALID)?;
    }
    Ok(from_bool(satisfies(comparison, order)))
}

#[builtin(writes(), name = "__hash__")]
fn hash(this: Decimal) -> Result<i64> {
    match this.number() {
        Number { kind: Kind::Signaling, .. } => Err(Type::TypeError.error("Cannot hash a signaling NaN value")),
        number => Ok(number.hash().unwrap_or_else(|| identity_hash(this.value()))),
    }
}
