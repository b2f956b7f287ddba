//! The arithmetic operators. Traces step into the sums and products of short numbers that need no rounding, so those
//! are often not allocated. Invariant: that path gives what the general one would.

use crate::context::Context;
use crate::current::getcontext;
use crate::methods::{divmod, power};
use crate::object::{Decimal, Short, is_operand, operand};
use sidewinder_core::prelude::*;

pub const OTHERS: &[Definition] = definitions![negative, positive, absolute, is_nonzero, raised, reflected_raised];

#[derive(Clone, Copy, PartialEq, Eq, Data)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    DivMod,
}

/// The exact result. A zero is left to the general path, which knows its sign, unless all the signs are positive.
#[traced]
#[inline(always)]
fn of_shorts(operator: Operator, left: Value, right: Value) -> Option<Short> {
    if !matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply) {
        return None;
    }
    let (a, b) = (Short::of(left)?, Short::of(right)?);
    let result = if operator == Operator::Multiply {
        Short { units: a.units.checked_mul(b.units)?, exponent: a.exponent + b.exponent }
    } else {
        let exponent = a.exponent.min(b.exponent);
        let (x, y) = (a.units_at(exponent)?, b.units_at(exponent)?);
        Short { units: if operator == Operator::Add { x.checked_add(y)? } else { x.checked_sub(y)? }, exponent }
    };
    if (result.units != 0) | (operator != Operator::Subtract) & (a.units | b.units >= 0) { Some(result) } else { None }
}

#[traced]
#[inline(always)]
fn operate(cx: Cx, operator: Operator, left: Value, right: Value) -> Result<Value> {
    if !is_operand(left) || !is_operand(right) {
        return Ok(NOT_IMPLEMENTED);
    }
    let context = getcontext(cx)?;
    match of_shorts(operator, left, right) {
        Some(result) if context.admits(result) => {
            Ok(result.stored_as(const { Record::default_of::<Decimal>() }).value())
        }
        _ if operator == Operator::DivMod => Ok(divmod(context, left, right)?.value()),
        _ => Ok(of_any(context, operator, left, right)?.value()),
    }
}

#[residual(writes(Context.flags))]
fn of_any(context: Context, operator: Operator, left: Value, right: Value) -> Result<Decimal> {
    let (a, b) = (operand(left)?, operand(right)?);
    context.decimal(|calculator| match operator {
        Operator::Add => calculator.add(&a, &b),
        Operator::Subtract => calculator.subtract(&a, &b),
        Operator::Multiply => calculator.multiply(&a, &b),
        Operator::Divide => calculator.divide(&a, &b),
        Operator::FloorDivide => calculator.divide_int(&a, &b),
        Operator::Modulo => calculator.remainder(&a, &b),
        Operator::DivMod => unreachable!("it has two results"),
    })
}

macro_rules! operators {
    ($($Operator:ident $plain:ident $plain_name:literal $reflected:ident $reflected_name:literal)*) => {
        $(
            #[builtin(traced, name = $plain_name)]
            fn $plain(cx: Cx, this: Decimal, other: Value) -> Result<Value> {
                operate(cx, Operator::$Operator, this.value(), other)
            }

            #[builtin(traced, name = $reflected_name)]
            fn $reflected(cx: Cx, this: Decimal, other: Value) -> Result<Value> {
                operate(cx, Operator::$Operator, other, this.value())
            }
        )*
        pub const ARITHMETIC: &[Definition] = definitions![$($plain, $reflected),*];
    };
}

operators! {
    Add sum "__add__" reflected_sum "__radd__"
    Subtract difference "__sub__" reflected_difference "__rsub__"
    Multiply times "__mul__" reflected_times "__rmul__"
    Divide over "__truediv__" reflected_over "__rtruediv__"
    FloorDivide wholly_over "__floordiv__" reflected_wholly_over "__rfloordiv__"
    Modulo modulo "__mod__" reflected_modulo "__rmod__"
    DivMod divided "__divmod__" reflected_divided "__rdivmod__"
}

#[collects]
fn exponentiate(cx: Cx, base: Value, exponent: Value, modulus: Option<Value>) -> Result<Value> {
    if !is_operand(base) || !is_operand(exponent) || !present(modulus).is_none_or(is_operand) {
        return Ok(NOT_IMPLEMENTED);
    }
    let context = getcontext(cx)?;
    power(cx, context, base, exponent, modulus)
}

#[builtin(name = "__pow__")]
fn raised(cx: Cx, this: Decimal, other: Value, modulus: Option<Value>) -> Result<Value> {
    exponentiate(cx, this.value(), other, modulus)
}

#[builtin(name = "__rpow__")]
fn reflected_raised(cx: Cx, this: Decimal, other: Value, modulus: Option<Value>) -> Result<Value> {
    exponentiate(cx, other, this.value(), modulus)
}

macro_rules! signs {
    ($($function:ident $name:literal $operation:ident)*) => {$(
        #[builtin(traced, name = $name)]
        fn $function(cx: Cx, this: Decimal) -> Result<Decimal> {
            $operation(getcontext(cx)?, this)
        }

        #[residual(writes(Context.flags))]
        fn $operation(context: Context, decimal: Decimal) -> Result<Decimal> {
            context.decimal(|calculator| calculator.$operation(&decimal.number()))
        }
    )*};
}

signs!(negative "__neg__" minus positive "__pos__" plus absolute "__abs__" abs);

#[builtin(traced, name = "__bool__")]
fn is_nonzero(this: Decimal) -> bool {
    this.form() > 1 || this.coefficient() != from_length(0)
}
