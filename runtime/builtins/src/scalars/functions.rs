//! The builtin functions on numbers and text.

use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, definitions![abs, divmod, pow, round, bin, oct, hex, ord, chr, formatted, repr, ascii]);
}

#[builtin(traced)]
fn abs(cx: Cx, number: Value) -> Result<Value> {
    if let Some(n) = number.int() {
        // Without a branch, a trace serves both signs.
        let sign = n >> 63;
        Ok(from_i64((n ^ sign) - sign))
    } else if let Some(x) = number.float() {
        Ok(Value::from_f64(x.abs()))
    } else if let Some(method) = class_of(number).special(Name::Abs) {
        call_method_0(cx, method, number)
    } else {
        Err(Type::TypeError.error_about("bad operand type for abs(): '{}'", number))
    }
}

#[builtin(traced)]
fn divmod(cx: Cx, dividend: Value, divisor: Value) -> Result<Value> {
    if dividend.int().is_some() && divisor.int().is_some() {
        let quotient = binary(cx, BinaryOperator::FloorDivide, dividend, divisor, false)?;
        let remainder = binary(cx, BinaryOperator::Modulo, dividend, divisor, false)?;
        return Ok(Tuple::pair(quotient, remainder).value());
    }
    divide_objects(cx, dividend, divisor)
}

#[residual]
fn divide_objects(cx: Cx, dividend: Value, divisor: Value) -> Result<Value> {
    match dispatch_binary(cx, Name::DivMod, Name::ReflectedDivMod, dividend, divisor)? {
        NOT_IMPLEMENTED => Err(unsupported_operands("divmod()", &[dividend, divisor], " and ")),
        result => Ok(result),
    }
}

fn unsupported_operands(operation: &str, operands: &[Value], separator: &str) -> Exception {
    let names: Vec<_> = operands.iter().map(|&operand| format!("'{}'", type_name(operand))).collect();
    Type::TypeError.error(format!("unsupported operand type(s) for {operation}: {}", names.join(separator)))
}

#[builtin(traced)]
fn pow(cx: Cx, #[named] base: Value, #[named] exp: Value, #[named] mod_: Option<Value>) -> Result<Value> {
    let modulus = mod_.unwrap_or(NONE);
    if modulus == NONE { binary(cx, BinaryOperator::Power, base, exp, false) } else { modular(cx, base, exp, modulus) }
}

#[residual]
fn modular(cx: Cx, base: Value, exponent: Value, modulus: Value) -> Result<Value> {
    let mut result = NOT_IMPLEMENTED;
    if let Some(method) = class_of(base).special(Name::Power) {
        result = call_method_2(cx, method, base, exponent, modulus)?;
    }
    if result == NOT_IMPLEMENTED
        && class_of(base) != class_of(exponent)
        && let Some(method) = class_of(exponent).special(Name::ReflectedPower)
    {
        result = call_method_2(cx, method, exponent, base, modulus)?;
    }
    // A builtin class of numbers is asked for its modulus too. A float refuses any base, and the others convert an int.
    let class = class_of(modulus);
    if result == NOT_IMPLEMENTED
        && class.is_builtin()
        && let Some(method) = class.special(Name::Power)
    {
        if as_float(modulus).is_some() {
            result = call_method_2(cx, method, modulus, exponent, modulus)?;
        } else if as_big(base).is_some() {
            let converted = call_1(cx, class.value(), base)?;
            result = call_method_2(cx, method, converted, exponent, modulus)?;
        }
    }
    if result == NOT_IMPLEMENTED {
        return Err(unsupported_operands("** or pow()", &[base, exponent, modulus], ", "));
    }
    Ok(result)
}

#[builtin(traced)]
fn round(cx: Cx, #[named] number: Value, #[named] ndigits: Option<Value>) -> Result<Value> {
    let Some(method) = class_of(number).special(Name::Round) else {
        return Err(Type::TypeError.error_about("type {} doesn't define __round__ method", number));
    };
    let places = ndigits.unwrap_or(NONE);
    if places == NONE { call_method_0(cx, method, number) } else { call_method_1(cx, method, number, places) }
}

#[collects]
fn with_prefix(cx: Cx, number: Value, presentation: char) -> Result<Str> {
    let exact = as_big(to_integer(cx, number)?).expect("it is an int");
    let digits = exact.as_sign_words().1.len() * usize::BITS as usize / if presentation == 'b' { 1 } else { 3 };
    // They are copied to follow the prefix.
    check_scratch(digits, digits * 2)?;
    Ok(sidewinder_text::int::with_prefix(&exact, presentation)?.into())
}

#[builtin]
fn bin(cx: Cx, number: Value) -> Result<Str> {
    with_prefix(cx, number, 'b')
}

#[builtin]
fn oct(cx: Cx, number: Value) -> Result<Str> {
    with_prefix(cx, number, 'o')
}

#[builtin]
fn hex(cx: Cx, number: Value) -> Result<Str> {
    with_prefix(cx, number, 'x')
}

#[builtin(traced)]
fn ord(character: Value) -> Result<i64> {
    if let Some(text) = Str::of(character)
        && text.length() == 1
    {
        return Ok(text.code_at(0) as i64);
    }
    code_of_byte(character)
}

#[residual(writes())]
fn code_of_byte(character: Value) -> Result<i64> {
    let length = match (super::bytes::Binary::of(character), Str::of(character)) {
        (Some(bytes), _) if bytes.size() == 1 => return Ok(bytes.get(0).into()),
        (Some(bytes), _) => bytes.size(),
        (_, Some(text)) => text.length(),
        _ => return Err(Type::TypeError.error_about("ord() expected string of length 1, but {} found", character)),
    };
    Err(Type::TypeError.error(format!("ord() expected a character, but string of length {length} found")))
}

#[builtin(traced)]
fn chr(cx: Cx, code: Value) -> Result<Str> {
    let exact = if code.int().is_some() { code } else { to_integer(cx, code)? };
    match exact.int() {
        Some(n) if (n as u64) < 0x11_0000 => Ok(Str::character(n as u32)),
        _ => Err(Type::ValueError.fixed_error("chr() arg not in range(0x110000)")),
    }
}

#[builtin(name = "format")]
fn formatted(cx: Cx, object: Value, spec: Option<Str>) -> Result<Str> {
    format_value(cx, object, spec)
}

#[builtin]
fn repr(cx: Cx, object: Value) -> Result<Str> {
    to_repr(cx, object)
}

#[builtin]
fn ascii(cx: Cx, object: Value) -> Result<Str> {
    to_ascii(cx, object)
}
