//! Making decimals. Invariant: the class converts exactly, and a context rounds.

use crate::arithmetic::status::{BAD_SYNTAX, FLOAT_OPERATION};
use crate::arithmetic::{Calculator, Coefficient, Kind, Number};
use crate::context::{Context, word};
use crate::current::given_or_current;
use crate::object::{Decimal, SHORT_LIMIT, Short, cannot_convert, is_operand, operand};
use sidewinder_core::prelude::*;
use sidewinder_text::chars::{decimal_value, is_space};

pub const MEMBERS: &[Definition] = definitions![new, from_float, from_number];

/// Only the class is lenient, and lets a numeral have underscores in it and space around it.
fn parse(text: Str, is_lenient: bool) -> Option<Number> {
    text.ascii().and_then(Number::parse).or_else(|| {
        let codes = text.to_codes();
        let is_kept = |&code: &u32| !(is_lenient && is_space(code));
        let trimmed = &codes[codes.iter().position(is_kept)?..=codes.iter().rposition(is_kept)?];
        let kept = trimmed.iter().filter(|&&code| !(is_lenient && code == u32::from('_')));
        let in_ascii = |&code: &u32| if code < 0x80 { Some(code as u8) } else { Some(b'0' + decimal_value(code)?) };
        Number::parse(&kept.map(in_ascii).collect::<Option<Vec<u8>>>()?)
    })
}

/// A trace folds it for a literal.
#[residual(pure)]
fn parse_short(text: Str) -> Option<Short> {
    let number = Number::parse(text.ascii()?).filter(|it| it.is_finite() && i32::try_from(it.exponent).is_ok())?;
    let magnitude = number.coefficient.to_i64().filter(|&n| n < SHORT_LIMIT && n >= i64::from(number.is_negative))?;
    Some(Short { units: if number.is_negative { -magnitude } else { magnitude }, exponent: number.exponent })
}

fn items_of(value: Value) -> Option<Vec<Value>> {
    Tuple::of(value).map(|tuple| tuple.items().to_vec()).or_else(|| Some(List::of(value)?.to_vec()))
}

fn from_triple(parts: &[Value]) -> Result<Number> {
    let wrong = |complaint: &str| Type::ValueError.error(complaint);
    let &[sign, digits, exponent] = parts else { return Err(wrong("argument must be a sequence of length 3")) };
    let below = |value: Value, limit: u8| u8::try_from(word(value)?.ok()?).ok().filter(|&n| n < limit);
    let is_negative = below(sign, 2).ok_or_else(|| wrong("sign must be an integer with the value 0 or 1"))? == 1;
    let (kind, exponent) = match Str::of(exponent) {
        Some(letter) if letter.is("F") => (Kind::Infinite, 0),
        Some(letter) if letter.is("n") => (Kind::Quiet, 0),
        Some(letter) if letter.is("N") => (Kind::Signaling, 0),
        Some(_) => return Err(wrong("string argument in the third position must be 'F', 'n' or 'N'")),
        None => (Kind::Finite, word(exponent).ok_or_else(|| wrong("exponent must be an integer"))??),
    };
    let in_ascii = |items: Vec<Value>| items.into_iter().map(|digit| Some(b'0' + below(digit, 10)?)).collect();
    let digits: Vec<u8> =
        items_of(digits).and_then(in_ascii).ok_or_else(|| wrong("coefficient must be a tuple of digits"))?;
    let coefficient = Coefficient::from_digits(digits.into_iter().filter(|_| kind != Kind::Infinite));
    Ok(Number { kind, ..Number::from_parts(is_negative, coefficient, exponent) })
}

fn convert(value: Value, context: Context, is_exact: bool) -> Result<Number> {
    let read = if let Some(text) = Str::of(value) {
        check_scratch(0, text.length() * SCRATCH_PER_CHARACTER)?;
        parse(text, is_exact)
    } else if let Some(x) = as_float(value) {
        context.signal(FLOAT_OPERATION)?;
        Some(Number::from_float(x))
    } else {
        Some(items_of(value).map_or_else(|| operand(value), |parts| from_triple(&parts))?)
    };
    let admit = if is_exact { Calculator::admit_exactly } else { Calculator::admit };
    context.calculate(|calculator| match read {
        Some(number) => admit(calculator, number),
        None => calculator.fail(BAD_SYNTAX),
    })
}

#[residual(writes(Context.flags))]
fn convert_exactly(record: Record, value: Value, context: Context) -> Result<Decimal> {
    match Decimal::exactly(value) {
        Some(same) if record.is_default() => Ok(same),
        _ => Ok(Decimal::holding_as(record, &convert(value, context, true)?)),
    }
}

#[builtin(traced, static_method, name = "__new__")]
fn new(cx: Cx, class: Class, #[named] value: Option<Value>, #[named] context: Option<Value>) -> Result<Decimal> {
    let (record, source) = (record_for::<Decimal>(class)?, value.unwrap_or(from_length(0)));
    let short = if source.int().is_some() {
        Short::of(source)
    } else if let Some(text) = Str::exactly(source) {
        parse_short(text)
    } else {
        None
    };
    match short {
        Some(number) if context.is_none() => Ok(number.stored_as(record)),
        _ => convert_exactly(record, source, given_or_current(cx, context)?),
    }
}

/// Of a float or an int.
fn real(value: Value) -> Result<Number> {
    match as_float(value) {
        Some(x) => Ok(Number::from_float(x)),
        None => {
            as_big(value).map(Number::from_big).ok_or_else(|| Type::TypeError.error("argument must be int or float"))
        }
    }
}

#[collects]
fn as_instance_of(cx: Cx, class: Class, exact: Decimal) -> Result<Value> {
    if class == class_for::<Decimal>() { Ok(exact.value()) } else { call_1(cx, class.value(), exact.value()) }
}

#[builtin(class_method)]
fn from_float(cx: Cx, this: Class, f: Value) -> Result<Value> {
    as_instance_of(cx, this, Decimal::holding(&real(f)?))
}

#[builtin(class_method)]
fn from_number(cx: Cx, this: Class, number: Value) -> Result<Value> {
    let exact = match Decimal::exactly(number) {
        Some(same) => same,
        None if is_operand(number) => Decimal::holding(&operand(number)?),
        None => Decimal::holding(&real(number).map_err(|_| cannot_convert(number))?),
    };
    as_instance_of(cx, this, exact)
}

#[builtin]
pub fn create_decimal(this: Context, num: Option<Value>) -> Result<Decimal> {
    Ok(Decimal::holding(&convert(num.unwrap_or(from_length(0)), this, false)?))
}

#[builtin]
pub fn create_decimal_from_float(this: Context, f: Value) -> Result<Decimal> {
    let number = real(f)?;
    this.decimal(|calculator| calculator.finish(number))
}
