//! `int` and `bool`. Invariant: a method takes any instance, and returns an exact int.

use super::{about_numeral, clamped, number_methods, numeral, warn_if_inexact};
use crate::scalars::format_codes;
use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::{Abs, BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use sidewinder_core::prelude::*;
use sidewinder_text as text;

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Type::Int.class();
    for members in NUMBER_METHODS {
        class.define(cx, members);
    }
    class.define(cx, definitions![new, repr, formatted, hash, is_nonzero, negative, absolute, inverted, to_real]);
    class.define(cx, definitions![positive, as_int, index, truncated, floor, ceil, conjugate, real, numerator]);
    class.define(cx, definitions![imag, denominator, rounded, bit_length, bit_count, is_integer, as_integer_ratio]);
    class.define(cx, definitions![to_bytes, from_bytes, new_arguments]);
    Type::Bool.class().define(cx, definitions![new_bool, show_bool]);
}

const DIGIT_LIMIT: &str = "limit on digits";

/// The most decimal digits that are converted to or from an int.
pub fn digit_limit() -> usize {
    if IS_LIFTED.get() {
        return usize::MAX;
    }
    let chosen = crate::system::extension(DIGIT_LIMIT).and_then(Value::int);
    chosen.map_or(text::int::DEFAULT_DIGIT_LIMIT, |limit| if limit == 0 { usize::MAX } else { limit as usize })
}

thread_local! {
    static IS_LIFTED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// For this thread alone. Returns whether it was lifted before.
pub fn lift_digit_limit(is_lifted: bool) -> bool {
    IS_LIFTED.replace(is_lifted)
}

/// Zero means no limit.
#[collects]
pub fn set_digit_limit(cx: Cx, limit: u32) {
    vm().extensions().insert_name(cx, Str::interned(DIGIT_LIMIT), from_i64(limit.into()));
}

/// An instance of `int`.
#[derive(Clone, Copy, Data, Root)]
struct Int {
    value: Value,
}

#[traced]
impl FromValue for Int {
    const EXPECTED: &'static str = "int";

    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>> {
        Ok(if Int::accepts(value) { Some(Int { value }) } else { None })
    }
}

#[traced]
impl Int {
    fn accepts(value: Value) -> bool {
        value.int().is_some() || value == TRUE || value == FALSE || BigInt::of(value).is_some()
    }
}

fn big(value: Value) -> IBig {
    as_big(value).expect("it is an int")
}

impl Int {
    fn big(self) -> IBig {
        big(self.value)
    }

    fn divide(dividend: Value, divisor: Value) -> Result<Value> {
        let (quotient, remainder) = numeric::int_divmod(&big(dividend), &big(divisor))?;
        Ok(Tuple::pair(from_big(&quotient)?, from_big(&remainder)?).value())
    }

    fn modular_power(base: Value, exponent: Value, modulus: Value) -> Result<Value> {
        let [Some(base), Some(exponent), Some(modulus)] = [base, exponent, modulus].map(as_big) else {
            return Ok(NOT_IMPLEMENTED);
        };
        if modulus.is_zero() {
            return Err(Type::ValueError.error("pow() 3rd argument cannot be 0"));
        } else if (&modulus).abs().is_one() {
            return Ok(from_length(0));
        }
        let ring = ConstDivisor::new((&modulus).unsigned_abs());
        let base = ring.reduce(base);
        let base = if exponent < IBig::ZERO { base.inv() } else { Some(base) };
        let base = base.ok_or_else(|| Type::ValueError.error("base is not invertible for the given modulus"))?;
        from_big(&numeric::int_divmod(&base.pow(&exponent.unsigned_abs()).residue().into(), &modulus)?.1)
    }
}

number_methods! {
    Int;
    ShiftLeft left "__lshift__" reflected_left "__rlshift__"
    ShiftRight right "__rshift__" reflected_right "__rrshift__"
    And both "__and__" reflected_both "__rand__"
    Or either "__or__" reflected_either "__ror__"
    Xor exclusive "__xor__" reflected_exclusive "__rxor__"
}

#[collects]
fn compare_number(cx: Cx, operator: Comparison, this: Int, other: Value) -> Result<Value> {
    let order = numeric::order(this.value, other).filter(|_| Int::accepts(other));
    Ok(order.map_or(NOT_IMPLEMENTED, |order| from_bool(satisfies(operator, order))))
}

/// Floats below this in magnitude truncate to a small int.
const SMALL_LIMIT: f64 = Value::MAX_INT as f64;

#[builtin(traced, static_method, name = "__new__")]
fn new(cx: Cx, class: Class, source: Option<Value>, #[named] base: Option<Value>) -> Result<Value> {
    if promote(class) == Type::Int.class()
        && base.is_none()
        && let Some(number) = source
    {
        if number.int().is_some() {
            return Ok(number);
        } else if number == TRUE || number == FALSE {
            return Ok(from_length((number == TRUE) as usize));
        } else if let Some(x) = number.float()
            && x.abs() < SMALL_LIMIT
        {
            return Ok(Value::from_small_i64(x as i64));
        } else if let Some(text) = Str::plain_exactly(number)
            && let Some(n) = plain_decimal(text)
        {
            return Ok(from_i64(n));
        }
    }
    construct(cx, class, source, base)
}

#[residual]
fn construct(cx: Cx, class: Class, source: Option<Value>, base: Option<Value>) -> Result<Value> {
    let record = class.record_as(Type::Int.class())?;
    if class == Type::Bool.class() {
        return Err(Type::TypeError.error("int.__new__(bool) is not safe, use bool.__new__()"));
    }
    let n = match (source, base) {
        (None, None) => IBig::ZERO,
        (None, Some(_)) => return Err(Type::TypeError.error("int() missing string argument")),
        (Some(object), None) => convert(cx, object)?,
        (Some(digits), Some(radix)) => {
            let radix = clamped(&big(to_integer(cx, radix)?));
            let complaint = || Type::TypeError.error("int() can't convert non-string with explicit base");
            let is_string = Str::of(digits).is_some() || super::bytes::Binary::of(digits).is_some();
            let codes = numeral(digits)?.filter(|_| is_string).ok_or_else(complaint)?;
            text::parse::int(&codes, radix, digit_limit()).map_err(|error| about_numeral(digits, error))?
        }
    };
    if record.is_default() { from_big(&n) } else { Ok(BigInt::with_record(record, &n)?.value()) }
}

#[residual(pure)]
fn plain_decimal(text: Str) -> Option<i64> {
    const LONGEST: usize = 24;
    str::from_utf8((text.length() <= LONGEST).then(|| text.ascii())??.trim_ascii()).ok()?.parse().ok()
}

#[collects]
fn convert(cx: Cx, object: Value) -> Result<IBig> {
    if let Some(method) = class_of(object).special(Name::Int) {
        let result = call_method_0(cx, method, object)?;
        let n =
            as_big(result).ok_or_else(|| Type::TypeError.error_about("__int__ returned non-int (type {})", result))?;
        return warn_if_inexact(cx, "__int__".into(), Type::Int, result).and(Ok(n));
    } else if let Some(n) = try_integer(cx, object)? {
        return Ok(big(n));
    }
    let complaint = "int() argument must be a string, a bytes-like object or a real number, not '{}'";
    let codes = numeral(object)?.ok_or_else(|| Type::TypeError.error_about(complaint, object))?;
    text::parse::int(&codes, 10, digit_limit()).map_err(|error| about_numeral(object, error))
}

#[builtin(traced, static_method, name = "__new__")]
fn new_bool(class: Class, truth: Option<bool>) -> Result<bool> {
    class.record_as(Type::Bool.class())?;
    Ok(truth.unwrap_or(false))
}

#[builtin(name = "__repr__")]
fn show_bool(this: Int) -> Str {
    Str::interned(if this.big().is_zero() { "False" } else { "True" })
}

#[builtin(name = "__repr__")]
fn repr(this: Int) -> Result<Str> {
    Ok(if let Some(n) = this.value.int() {
        Str::from_int(n)
    } else {
        text::int::repr(&this.big(), digit_limit())?.into()
    })
}

#[builtin(name = "__format__")]
fn formatted(cx: Cx, this: Int, spec: Str) -> Result<Str> {
    if spec.length() == 0 {
        return to_str(cx, this.value);
    }
    Ok(Str::from_units(&text::format::int(
        &this.big(),
        &format_codes(spec)?,
        &super::name_of_class(this.value),
        digit_limit(),
    )?))
}

#[builtin(name = "__hash__")]
fn hash(this: Int) -> i64 {
    text::hash::big_int(&this.big())
}

#[builtin(name = "__bool__")]
fn is_nonzero(this: Int) -> bool {
    !this.big().is_zero()
}

#[builtin(name = "__float__")]
fn to_real(this: Int) -> Result<f64> {
    Ok(text::int::to_float(&this.big())?)
}

macro_rules! unary_methods {
    ($($function:ident ($($option:tt)*) |$n:pat_param| $result:expr;)*) => {$(
        #[builtin($($option)*)]
        fn $function(this: Int) -> Result<Value> {
            let $n = this.big();
            from_big(&$result)
        }
    )*};
}

unary_methods! {
    negative (name = "__neg__") |n| -n;
    absolute (name = "__abs__") |n| n.abs();
    inverted (name = "__invert__") |n| !n;
    positive (name = "__pos__") |n| n;
    as_int (name = "__int__") |n| n;
    index (name = "__index__") |n| n;
    truncated (name = "__trunc__") |n| n;
    floor (name = "__floor__") |n| n;
    ceil (name = "__ceil__") |n| n;
    conjugate () |n| n;
    real (getter) |n| n;
    numerator (getter) |n| n;
    imag (getter) |_| IBig::ZERO;
    denominator (getter) |_| IBig::ONE;
}

#[builtin(traced)]
fn bit_length(this: Int) -> usize {
    significant_bits(this.value)
}

#[residual(pure)]
fn significant_bits(n: Value) -> usize {
    n.int().map_or_else(|| big(n).unsigned_abs().bit_len(), |small| small.unsigned_abs().bit_len())
}

#[builtin(traced)]
fn bit_count(this: Int) -> usize {
    set_bits(this.value)
}

#[residual(pure)]
fn set_bits(n: Value) -> usize {
    n.int().map_or_else(|| big(n).unsigned_abs().count_ones(), |small| small.unsigned_abs().count_ones() as usize)
}

#[builtin]
fn is_integer(this: Int) -> bool {
    Int::accepts(this.value)
}

#[builtin]
fn as_integer_ratio(this: Int) -> Result<Tuple> {
    Ok(Tuple::pair(from_big(&this.big())?, from_length(1)))
}

#[builtin(name = "__getnewargs__")]
fn new_arguments(this: Int) -> Result<Tuple> {
    Ok(Tuple::new(&[from_big(&this.big())?]))
}

/// A tie goes to the even multiple.
#[builtin(name = "__round__")]
fn rounded(cx: Cx, this: Int, places: Option<Value>) -> Result<Value> {
    let places = to_integer(cx, places.filter(|&places| places != NONE).unwrap_or(FALSE))?;
    let (n, zeros) = (this.big(), clamped(&big(places)).min(0).unsigned_abs() as usize);
    if zeros > n.bit_len() + 1 {
        return Ok(from_length(0));
    }
    let unit = IBig::from(10).pow(zeros);
    let (units, rest) = numeric::int_divmod(&n, &unit)?;
    let rounds_up = (rest << 1) + u8::from(!(&units & IBig::ONE).is_zero()) > unit;
    from_big(&((units + u8::from(rounds_up)) * unit))
}

fn is_big_endian(order: Option<Str>) -> Result<bool> {
    match order {
        Some(order) if order.is("little") => Ok(false),
        Some(order) if !order.is("big") => Err(Type::ValueError.error("byteorder must be either 'little' or 'big'")),
        _ => Ok(true),
    }
}

#[builtin]
fn to_bytes(
    this: Int,
    #[named] length_: Option<i64>,
    #[named] byteorder: Option<Str>,
    #[keyword] signed: Option<bool>,
) -> Result<Bytes> {
    let (n, is_big_endian, signed) = (this.big(), is_big_endian(byteorder)?, signed.unwrap_or(false));
    let size = usize::try_from(length_.unwrap_or(1));
    let size = size.map_err(|_| Type::ValueError.error("length argument must be non-negative"))?;
    let is_negative = n < IBig::ZERO;
    if is_negative && !signed {
        return Err(Type::OverflowError.error("can't convert negative int to unsigned"));
    }
    // A negative number's bytes are the complement of its complement's.
    let (sign_bits, fill) = (usize::from(signed && !n.is_zero()), if is_negative { 0xff } else { 0 });
    let magnitude = if is_negative { !n } else { n }.unsigned_abs();
    if (magnitude.bit_len() + sign_bits).div_ceil(8) > size {
        return Err(Type::OverflowError.error("int too big to convert"));
    }
    let digits = magnitude.to_le_bytes();
    let byte = |index| digits.get(if is_big_endian { size - 1 - index } else { index }).unwrap_or(&0) ^ fill;
    Bytes::from_fn(Record::default_of::<Bytes>(), size, byte).ok_or_else(memory_error)
}

#[builtin(class_method)]
fn from_bytes(
    cx: Cx,
    this: Class,
    #[named] bytes: Value,
    #[named] byteorder: Option<Str>,
    #[keyword] signed: Option<bool>,
) -> Result<Value> {
    let mut digits = super::bytes::collect(cx, bytes)?;
    check_scratch(digits.len(), digits.len() * 3)?;
    if !is_big_endian(byteorder)? {
        digits.reverse();
    }
    let is_negative = signed == Some(true) && digits.first().is_some_and(|&top| top >= 0x80);
    let n = IBig::from(UBig::from_be_bytes(&digits)) - (IBig::from(is_negative) << (8 * digits.len()));
    let exact = from_big(&n)?;
    call_1(cx, this.value(), exact)
}
