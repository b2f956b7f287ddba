//! The named operations. Most are methods both of a decimal, which may be given a context, and of a context, and one row
//! of a table defines the two.

use crate::arithmetic::{Calculator, Kind, Number, Status};
use crate::construction::{create_decimal, create_decimal_from_float};
use crate::context::{Context, rounding_named};
use crate::current::given_or_current;
use crate::object::{Decimal, operand};
use sidewinder_builtins::system::call_embedded;
use sidewinder_core::prelude::*;
use std::cmp::Ordering::{Greater, Less};

#[collects]
pub(crate) fn install(cx: Cx, decimal: Class, context: Class) {
    let tables = [plain::BOTH, unary::BOTH, binary::BOTH, rare_unary::BOTH, rare_binary::BOTH, integral::BOTH];
    for (of_decimal, of_context) in tables {
        decimal.define(cx, of_decimal);
        context.define(cx, of_context);
    }
    decimal.define(cx, definitions![quantize, fma, radix, is_canonical]);
    context.define(cx, CONTEXT_OPERATORS);
    context.define(cx, definitions![create_decimal, create_decimal_from_float, apply, divmod, power, radix]);
    context.define(cx, definitions![context_fma, context_canonical, context_is_canonical]);
}

/// What an operation gives, before it is a Python object.
trait Answer {
    fn stored(self) -> Value;
}

impl Answer for Number {
    fn stored(self) -> Value {
        Decimal::holding(&self).value()
    }
}

impl Answer for bool {
    fn stored(self) -> Value {
        from_bool(self)
    }
}

impl Answer for String {
    fn stored(self) -> Value {
        Str::from(self).value()
    }
}

fn of_one<A: Answer>(context: Context, a: Value, operation: fn(&mut Calculator, &Number) -> A) -> Result<Value> {
    let a = operand(a)?;
    context.calculate(|calculator| operation(calculator, &a).stored())
}

fn of_two<A: Answer>(
    context: Context,
    a: Value,
    b: Value,
    operation: fn(&mut Calculator, &Number, &Number) -> A,
) -> Result<Value> {
    let (a, b) = (operand(a)?, operand(b)?);
    context.calculate(|calculator| operation(calculator, &a, &b).stored())
}

/// Has the library's `_pydecimal` do it. The operands and the result travel as numerals, which lose nothing.
#[collects]
fn delegate(cx: Cx, context: Context, name: &'static str, operands: Vec<Value>) -> Result<Value> {
    let numerals = operands.iter().map(|&value| Ok(operand(value)?.to_text(true, false).stored()));
    let arguments: Vec<Value> =
        [Ok(context.value()), Ok(Str::interned(name).value())].into_iter().chain(numerals).collect::<Result<_>>()?;
    // It turns ints into strings and back, which the limit that guards programs' own input must not stop.
    let was_lifted = sidewinder_builtins::lift_digit_limit(true);
    let outcome = call_embedded(cx, "_rare_decimals", "calculate", arguments);
    sidewinder_builtins::lift_digit_limit(was_lifted);
    let outcome = Tuple::of(outcome?).expect("it is a pair");
    context.signal(outcome.get(1).int().expect("it is a status") as Status)?;
    let result = Str::of(outcome.get(0)).and_then(|numeral| Number::parse(numeral.ascii()?));
    Ok(result.expect("it is a numeral").stored())
}

/// Makes a module with `BOTH`, the methods of the two classes. A row has a name, the signatures' shape, and what to compute.
macro_rules! table {
    ($module:ident { $($name:ident)* } { $($of_decimal:item)* } { $($of_context:item)* }) => {
        mod $module {
            use super::*;

            pub const BOTH: (&[Definition], &[Definition]) =
                (definitions![$(of_decimal::$name),*], definitions![$(of_context::$name),*]);

            mod of_decimal {
                use super::*;
                $($of_decimal)*
            }

            mod of_context {
                use super::*;
                $($of_context)*
            }
        }
    };
}

/// These need no context.
macro_rules! plain {
    ($($name:ident |$a:ident| $answer:expr;)*) => {
        table!(plain { $($name)* } {$(
            #[builtin(writes())]
            pub fn $name(this: Decimal) -> Value {
                let $a = this.number();
                Answer::stored($answer)
            }
        )*} {$(
            #[builtin]
            pub fn $name(this: Context, x: Value) -> Result<Value> {
                of_one(this, x, |_, $a| $answer)
            }
        )*});
    };
}

plain! {
    is_finite |a| a.is_finite();
    is_infinite |a| a.is_infinite();
    is_nan |a| a.is_nan();
    is_qnan |a| a.kind == Kind::Quiet;
    is_snan |a| a.kind == Kind::Signaling;
    is_signed |a| a.is_negative;
    is_zero |a| a.is_zero();
    copy_abs |a| a.with_sign(false);
    copy_negate |a| a.with_sign(!a.is_negative);
}

macro_rules! unary {
    ($module:ident |$cx:ident, $context:ident, $a:ident| $($name:ident => $answer:expr;)*) => {
        table!($module { $($name)* } {$(
            #[builtin]
            pub fn $name($cx: Cx, this: Decimal, #[named] $context: Option<Value>) -> Result<Value> {
                let chosen = given_or_current($cx, $context)?;
                super::of_context::$name($cx, chosen, this.value())
            }
        )*} {$(
            #[builtin]
            pub fn $name($cx: Cx, this: Context, $a: Value) -> Result<Value> {
                let $context = this;
                $answer
            }
        )*});
    };
}

unary! {
    unary |cx, context, x|
    normalize => of_one(context, x, Calculator::normalize);
    sqrt => of_one(context, x, Calculator::sqrt);
    is_subnormal => of_one(context, x, |it, a| it.is_subnormal(a));
    is_normal => of_one(context, x, |it, a| a.is_finite() && !a.is_zero() && !it.is_subnormal(a));
    number_class => of_one(context, x, |it, a| class_name(it, a));
    to_eng_string => Ok(operand(x)?.to_text(context.capitals(), true).stored());
}

fn class_name(calculator: &Calculator, a: &Number) -> String {
    let size = match a.kind {
        Kind::Quiet => return "NaN".into(),
        Kind::Signaling => return "sNaN".into(),
        Kind::Infinite => "Infinity",
        Kind::Finite if a.is_zero() => "Zero",
        Kind::Finite if calculator.is_subnormal(a) => "Subnormal",
        Kind::Finite => "Normal",
    };
    format!("{}{size}", if a.is_negative { '-' } else { '+' })
}

macro_rules! binary {
    ($module:ident |$cx:ident, $context:ident, $a:ident, $b:ident| $($name:ident => $answer:expr;)*) => {
        table!($module { $($name)* } {$(
            #[builtin]
            pub fn $name($cx: Cx, this: Decimal, #[named] other: Value, #[named] $context: Option<Value>) -> Result<Value> {
                let chosen = given_or_current($cx, $context)?;
                super::of_context::$name($cx, chosen, this.value(), other)
            }
        )*} {$(
            #[builtin]
            pub fn $name($cx: Cx, this: Context, $a: Value, $b: Value) -> Result<Value> {
                let $context = this;
                $answer
            }
        )*});
    };
}

binary! {
    binary |cx, context, x, y|
    compare => of_two(context, x, y, Calculator::compare);
    compare_signal => of_two(context, x, y, Calculator::compare_signal);
    compare_total => of_two(context, x, y, |_, a, b| Number::integer(a.total_order(b) as i64));
    compare_total_mag =>
        of_two(context, x, y, |_, a, b| Number::integer(a.with_sign(false).total_order(&b.with_sign(false)) as i64));
    max => of_two(context, x, y, |it, a, b| it.extreme(a, b, Greater, false));
    min => of_two(context, x, y, |it, a, b| it.extreme(a, b, Less, false));
    max_mag => of_two(context, x, y, |it, a, b| it.extreme(a, b, Greater, true));
    min_mag => of_two(context, x, y, |it, a, b| it.extreme(a, b, Less, true));
    copy_sign => of_two(context, x, y, |_, a, b| a.with_sign(b.is_negative));
    same_quantum => of_two(context, x, y, |_, a, b| a.has_quantum_of(b));
    scaleb => of_two(context, x, y, Calculator::scaleb);
}

macro_rules! delegated {
    ($($unary:ident)*; $($binary:ident)*) => {
        unary!(rare_unary |cx, context, x| $($unary => delegate(cx, context, stringify!($unary), vec![x]);)*);
        binary!(rare_binary |cx, context, x, y| $($binary => delegate(cx, context, stringify!($binary), vec![x, y]);)*);
    };
}

delegated! {
    exp ln log10 logb logical_invert next_minus next_plus;
    logical_and logical_or logical_xor next_toward remainder_near rotate shift
}

/// A context's calculation, with the rounding that an optional argument names.
fn rounded_by(
    context: Context,
    rounding: Option<Value>,
    operation: impl FnOnce(&mut Calculator) -> Number,
) -> Result<Decimal> {
    let chosen = present(rounding).map(rounding_named).transpose()?;
    context.decimal(|calculator| {
        calculator.rounding = chosen.unwrap_or(calculator.rounding);
        operation(calculator)
    })
}

macro_rules! integral {
    ($($name:ident => $operation:ident;)*) => {
        table!(integral { $($name)* } {$(
            #[builtin]
            pub fn $name(cx: Cx, this: Decimal, #[named] rounding: Option<Value>, #[named] context: Option<Value>) -> Result<Decimal> {
                let chosen = given_or_current(cx, context)?;
                rounded_by(chosen, rounding, |calculator| calculator.$operation(&this.number()))
            }
        )*} {$(
            #[builtin]
            pub fn $name(this: Context, x: Value) -> Result<Value> {
                of_one(this, x, Calculator::$operation)
            }
        )*});
    };
}

integral! {
    to_integral => nearest_integer;
    to_integral_value => nearest_integer;
    to_integral_exact => nearest_integer_exact;
}

/// These are operators of a decimal, or have another signature there.
macro_rules! context_operators {
    ($($name:ident($this:ident, $($operand:ident),*) => $answer:expr;)*) => {
        const CONTEXT_OPERATORS: &[Definition] = definitions![$(context_operators::$name),*];

        mod context_operators {
            use super::*;
            $(
                #[builtin]
                pub fn $name($this: Context, $($operand: Value),*) -> Result<Value> {
                    $answer
                }
            )*
        }
    };
}

context_operators! {
    abs(this, x) => of_one(this, x, Calculator::abs);
    plus(this, x) => of_one(this, x, Calculator::plus);
    minus(this, x) => of_one(this, x, Calculator::minus);
    copy_decimal(this, x) => if Decimal::of(x).is_some() { Ok(x) } else { of_one(this, x, |_, a| a.clone()) };
    to_sci_string(this, x) => Ok(operand(x)?.to_text(this.capitals(), false).stored());
    add(this, x, y) => of_two(this, x, y, Calculator::add);
    subtract(this, x, y) => of_two(this, x, y, Calculator::subtract);
    multiply(this, x, y) => of_two(this, x, y, Calculator::multiply);
    divide(this, x, y) => of_two(this, x, y, Calculator::divide);
    divide_int(this, x, y) => of_two(this, x, y, Calculator::divide_int);
    remainder(this, x, y) => of_two(this, x, y, Calculator::remainder);
    quantize(this, x, y) => of_two(this, x, y, Calculator::quantize);
}

#[builtin(traced)]
fn quantize(
    cx: Cx,
    this: Decimal,
    #[named] exp: Value,
    #[named] rounding: Option<Value>,
    #[named] context: Option<Value>,
) -> Result<Decimal> {
    quantize_in(given_or_current(cx, context)?, this, exp, rounding.unwrap_or(NONE))
}

#[residual(writes(Context.flags))]
fn quantize_in(context: Context, decimal: Decimal, pattern: Value, rounding: Value) -> Result<Decimal> {
    let pattern = operand(pattern)?;
    rounded_by(context, Some(rounding), |calculator| calculator.quantize(&decimal.number(), &pattern))
}

#[builtin]
fn fma(
    cx: Cx,
    this: Decimal,
    #[named] other: Value,
    #[named] third: Value,
    #[named] context: Option<Value>,
) -> Result<Decimal> {
    let chosen = given_or_current(cx, context)?;
    context_fma(chosen, this.value(), other, third)
}

#[builtin(name = "fma")]
fn context_fma(this: Context, x: Value, y: Value, z: Value) -> Result<Decimal> {
    let (a, b, c) = (operand(x)?, operand(y)?, operand(z)?);
    this.decimal(|calculator| calculator.fma(&a, &b, &c))
}

#[builtin(writes(Context.flags))]
pub fn divmod(this: Context, x: Value, y: Value) -> Result<Tuple> {
    let (a, b) = (operand(x)?, operand(y)?);
    this.calculate(|calculator| {
        let (quotient, remainder) = &calculator.divmod(&a, &b);
        Tuple::pair(Decimal::holding(quotient).value(), Decimal::holding(remainder).value())
    })
}

#[builtin]
pub fn power(
    cx: Cx,
    this: Context,
    #[named] a: Value,
    #[named] b: Value,
    #[named] modulo: Option<Value>,
) -> Result<Value> {
    let (base, exponent) = (operand(a)?, operand(b)?);
    if present(modulo).is_none()
        && let Some(result) = this.calculate(|calculator| calculator.whole_power(&base, &exponent))?
    {
        return Ok(result.stored());
    }
    delegate(cx, this, "power", [a, b].into_iter().chain(present(modulo)).collect())
}

#[builtin(name = "_apply")]
fn apply(this: Context, x: Value) -> Result<Value> {
    of_one(this, x, |calculator, a| calculator.admit(a.clone()))
}

#[builtin]
fn radix(_this: Value) -> Value {
    Number::integer(10).stored()
}

/// Each value has only one encoding here.
#[builtin]
fn is_canonical(_this: Decimal) -> bool {
    true
}

#[builtin(name = "canonical")]
fn context_canonical(_this: Context, x: Value) -> Result<Decimal> {
    Decimal::of(x).ok_or_else(|| Type::TypeError.error("argument must be a Decimal"))
}

#[builtin(name = "is_canonical")]
fn context_is_canonical(this: Context, x: Value) -> Result<bool> {
    context_canonical(this, x).map(is_canonical)
}
