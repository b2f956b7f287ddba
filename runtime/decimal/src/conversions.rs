//! What a decimal turns into: text, other numbers, and its parts.

use crate::SUPPORT;
use crate::arithmetic::format::{Punctuation, Spec};
use crate::arithmetic::{Coefficient, Kind, Number, Rounding};
use crate::context::word;
use crate::current::getcontext;
use crate::object::Decimal;
use sidewinder_builtins::system::{call_embedded, embedded};
use sidewinder_core::prelude::*;

#[rustfmt::skip]
pub const MEMBERS: &[Definition] = definitions![
    text, repr, formatted, to_int, truncated, floor, ceiling, rounded, float, complex, as_integer_ratio, as_tuple,
    adjusted, real, imag, conjugate, canonical, shallow_copy, deep_copy, reduce,
];

#[builtin(name = "__str__")]
fn text(cx: Cx, this: Decimal) -> Result<Str> {
    // Only an exponent depends on the context.
    let number = this.number();
    let is_capital = number.needs_exponent() && getcontext(cx)?.capitals();
    Ok(number.to_text(is_capital, false).into())
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Decimal) -> Result<Str> {
    let numeral = text(cx, this)?;
    Str::concatenate(&[Str::interned("Decimal('"), numeral, Str::interned("')")])
}

/// `conventions` stands for what `locale.localeconv` gives.
#[builtin(name = "__format__")]
fn formatted(cx: Cx, this: Decimal, specifier: Value, conventions: Option<Value>) -> Result<Str> {
    let written = Str::of(specifier).ok_or_else(|| Type::TypeError.error("format arg must be str"))?;
    let mut spec = Spec::parse(&written.to_string()).ok_or_else(|| Type::ValueError.error("invalid format string"))?;
    if spec.is_local() || conventions.is_some() {
        spec.punctuation = punctuation(call_embedded(cx, SUPPORT, "punctuation", vec![conventions.unwrap_or(NONE)])?);
    }
    let context = getcontext(cx)?;
    Ok(spec.apply(this.number(), context.calculator().rounding, context.capitals()).ok_or_else(memory_error)?.into())
}

fn punctuation(parts: Value) -> Punctuation {
    let parts = Tuple::of(parts).expect("it is a tuple");
    let [point, separator] = [0, 1].map(|index| Str::of(parts.get(index)).expect("it is a str").to_string().into());
    let groups = parts.items()[2..].iter().filter_map(|size| Some(size.int()? as usize)).collect();
    Punctuation { point, separator, groups }
}

fn finite(decimal: Decimal, target: &str) -> Result<Number> {
    match decimal.number() {
        number if number.is_nan() => Err(Type::ValueError.error(format!("cannot convert NaN to {target}"))),
        number if number.is_infinite() => {
            Err(Type::OverflowError.error(format!("cannot convert Infinity to {target}")))
        }
        number => Ok(number),
    }
}

fn integer(decimal: Decimal, rounding: Rounding) -> Result<Value> {
    let number = finite(decimal, "integer")?;
    match number.to_word(rounding) {
        Some(word) => Ok(from_i64(word)),
        None => from_big(&number.to_integer(rounding).ok_or_else(memory_error)?),
    }
}

macro_rules! integers {
    ($($function:ident $name:literal $Rounding:ident)*) => {$(
        #[builtin(writes(), name = $name)]
        fn $function(this: Decimal) -> Result<Value> {
            integer(this, Rounding::$Rounding)
        }
    )*};
}

integers!(to_int "__int__" Down truncated "__trunc__" Down floor "__floor__" Floor ceiling "__ceil__" Ceiling);

#[builtin(name = "__round__")]
fn rounded(cx: Cx, this: Decimal, ndigits: Option<Value>) -> Result<Value> {
    let Some(places) = ndigits else { return integer(this, Rounding::HalfEven) };
    let count = word(places).ok_or_else(|| Type::TypeError.error("optional arg must be an integer"))??;
    let context = getcontext(cx)?;
    let pattern = Number::from_parts(false, Coefficient::ONE, count.saturating_neg());
    Ok(context.decimal(|calculator| calculator.quantize(&this.number(), &pattern))?.value())
}

#[builtin(writes(), name = "__float__")]
fn float(this: Decimal) -> Result<f64> {
    match this.number() {
        Number { kind: Kind::Signaling, .. } => Err(Type::ValueError.error("cannot convert signaling NaN to float")),
        number => Ok(number.to_float()),
    }
}

#[builtin(name = "__complex__")]
fn complex(this: Decimal) -> Result<Complex> {
    Ok(Complex::new(float(this)?, 0.0))
}

#[builtin]
fn as_integer_ratio(this: Decimal) -> Result<Tuple> {
    let (numerator, denominator) = finite(this, "integer ratio")?.to_ratio().ok_or_else(memory_error)?;
    Ok(Tuple::pair(from_big(&numerator)?, from_big(&denominator)?))
}

#[builtin]
fn as_tuple(cx: Cx, this: Decimal) -> Result<Tuple> {
    let class = Class::of(embedded(cx, SUPPORT, "DecimalTuple")?).expect("it is a class");
    let number = this.number();
    let digits = number.coefficient.with_digits(|digits| {
        let shown = if number.is_nan() && number.coefficient.is_zero() { "" } else { digits };
        Tuple::collect(shown.bytes().map(|digit| from_length((digit - b'0').into())))
    });
    let exponent = match number.kind {
        Kind::Finite => from_i64(number.exponent),
        Kind::Infinite => Str::character('F'.into()).value(),
        Kind::Quiet => Str::character('n'.into()).value(),
        Kind::Signaling => Str::character('N'.into()).value(),
    };
    Ok(Tuple::new_as(class.instance_record(), &[from_length(number.is_negative.into()), digits.value(), exponent]))
}

#[builtin]
fn adjusted(this: Decimal) -> i64 {
    Some(this.number()).filter(Number::is_finite).map_or(0, |number| number.adjusted())
}

#[builtin(getter)]
fn real(this: Decimal) -> Decimal {
    this
}

#[builtin(getter)]
fn imag(_this: Decimal) -> Decimal {
    Decimal::holding(&Number::integer(0))
}

#[builtin]
fn conjugate(this: Decimal) -> Decimal {
    this
}

#[builtin]
fn canonical(this: Decimal) -> Decimal {
    this
}

#[builtin(name = "__copy__")]
fn shallow_copy(this: Decimal) -> Decimal {
    this
}

#[builtin(name = "__deepcopy__")]
fn deep_copy(this: Decimal, _memo: Value) -> Decimal {
    this
}

#[builtin(name = "__reduce__")]
fn reduce(cx: Cx, this: Decimal) -> Result<Tuple> {
    let numeral = text(cx, this)?;
    Ok(Tuple::pair(class_of(this.value()).value(), Tuple::new(&[numeral.value()]).value()))
}
