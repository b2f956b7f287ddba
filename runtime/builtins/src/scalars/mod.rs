//! Numbers, strings, bytes and the constants, and the builtin functions on them.

pub(crate) mod bytes;
pub mod codecs;
mod complexes;
mod constants;
mod floats;
mod functions;
mod ints;
mod strings;

pub use bytes::{ByteArray, copy_bytes};
pub(crate) use codecs::unencodable;
pub use complexes::complex_parts;
pub use ints::{digit_limit, lift_digit_limit, set_digit_limit};
use sidewinder_core::prelude::*;

#[collects]
pub(crate) fn install(cx: Cx, builtins: Module) {
    constants::install(cx, builtins);
    ints::install(cx);
    floats::install(cx);
    complexes::install(cx);
    strings::install(cx);
    bytes::install(cx, builtins);
    functions::install(cx, builtins);
    for ty in [Type::Int, Type::Bool, Type::Float, Type::Complex, Type::Str, Type::Bytes] {
        builtins.add_class(cx, ty.class());
    }
}

/// Defines the plain and reflected methods of each operator, and `OPERATORS`, which lists them. `$This::accepts` says
/// which other operands they take.
macro_rules! operator_methods {
    ($This:ident; $($Operator:ident $plain:ident $plain_name:literal $reflected:ident $reflected_name:literal)*) => {
        $(
            #[builtin(name = $plain_name)]
            fn $plain(this: $This, other: Value) -> Result<Value> {
                if !$This::accepts(other) {
                    return Ok(NOT_IMPLEMENTED);
                }
                numeric::binary(BinaryOperator::$Operator, this.value, other)
            }

            #[builtin(name = $reflected_name)]
            fn $reflected(this: $This, other: Value) -> Result<Value> {
                if !$This::accepts(other) {
                    return Ok(NOT_IMPLEMENTED);
                }
                numeric::binary(BinaryOperator::$Operator, other, this.value)
            }
        )*
        const OPERATORS: &[Definition] = definitions![$($plain, $reflected),*];
    };
}
use operator_methods;

/// Defines what ints and floats have alike, and `NUMBER_METHODS`, which lists it.
macro_rules! number_methods {
    ($This:ident; $($more:tt)*) => {
        $crate::scalars::operator_methods! {
            $This;
            Add plus "__add__" reflected_plus "__radd__"
            Subtract minus "__sub__" reflected_minus "__rsub__"
            Multiply times "__mul__" reflected_times "__rmul__"
            TrueDivide over "__truediv__" reflected_over "__rtruediv__"
            FloorDivide quotient "__floordiv__" reflected_quotient "__rfloordiv__"
            Modulo remainder "__mod__" reflected_remainder "__rmod__"
            $($more)*
        }

        $crate::containers::comparison_methods!(compare_number, $This);

        const NUMBER_METHODS: [&[Definition]; 3] =
            [OPERATORS, COMPARISONS, definitions![divided, reflected_divided, raised, reflected_raised]];

        #[builtin(name = "__divmod__")]
        fn divided(this: $This, other: Value) -> Result<Value> {
            if $This::accepts(other) { $This::divide(this.value, other) } else { Ok(NOT_IMPLEMENTED) }
        }

        #[builtin(name = "__rdivmod__")]
        fn reflected_divided(this: $This, other: Value) -> Result<Value> {
            if $This::accepts(other) { $This::divide(other, this.value) } else { Ok(NOT_IMPLEMENTED) }
        }

        #[builtin(name = "__pow__")]
        fn raised(this: $This, other: Value, modulus: Option<Value>) -> Result<Value> {
            match modulus {
                None | Some(NONE) if !$This::accepts(other) => Ok(NOT_IMPLEMENTED),
                None | Some(NONE) => numeric::binary(BinaryOperator::Power, this.value, other),
                Some(modulus) => $This::modular_power(this.value, other, modulus),
            }
        }

        #[builtin(name = "__rpow__")]
        fn reflected_raised(this: $This, other: Value, modulus: Option<Value>) -> Result<Value> {
            match modulus {
                None | Some(NONE) if !$This::accepts(other) => Ok(NOT_IMPLEMENTED),
                None | Some(NONE) => numeric::binary(BinaryOperator::Power, other, this.value),
                Some(modulus) => $This::modular_power(other, this.value, modulus),
            }
        }
    };
}
use number_methods;

/// An int, or the nearest one that fits.
fn clamped(n: &dashu_int::IBig) -> i64 {
    i64::try_from(n).unwrap_or(if *n < dashu_int::IBig::ZERO { i64::MIN } else { i64::MAX })
}

/// The text that `int` and `float` parse, if `value` is a string or bytes-like.
fn numeral(value: Value) -> Result<Option<Vec<u32>>> {
    // A byte beyond ASCII is no space and no digit, as the character with its number might be.
    let code = |byte: u8| u32::from(if byte.is_ascii() { byte } else { b'?' });
    if let Some(text) = Str::of(value) {
        return text.working_codes().map(Some);
    }
    let Ok(bytes) = copy_bytes(value) else { return Ok(None) };
    check_scratch(0, bytes.len() * SCRATCH_PER_CHARACTER).map(|()| Some(bytes.into_iter().map(code).collect()))
}

/// A complaint about a numeral quotes it as a string. This has it quote bytes as bytes.
fn about_numeral(source: Value, error: sidewinder_text::Error) -> Exception {
    match (error, copy_bytes(source)) {
        (sidewinder_text::Error::Value(message), Ok(bytes)) if message.ends_with(['\'', '"']) => {
            let shown = sidewinder_text::repr::bytes(&bytes[..bytes.len().min(200)]);
            Type::ValueError.error(format!("{}: {shown}", message.split(": ").next().unwrap_or_default()))
        }
        (other, _) => other.into(),
    }
}

/// For the result of `__int__`, `__float__` or `__complex__`, which is an instance of `wanted`.
#[collects]
fn warn_if_inexact(cx: Cx, method: String, wanted: Type, result: Value) -> Result<()> {
    if class_of(result) == wanted.class() {
        return Ok(());
    }
    let (name, actual) = (wanted.class().name().to_string(), type_name(result));
    let message = format!(
        "{method} returned non-{name} (type {actual}).  The ability to return an instance of a strict subclass of {name} \
         is deprecated, and may be removed in a future version of Python."
    );
    crate::system::warn(cx, Type::DeprecationWarning, message)
}

/// For a message that is seldom needed, so that of an unboxed number or an exact string is not copied.
fn name_of_class(value: Value) -> std::borrow::Cow<'static, str> {
    match value {
        _ if value.int().is_some() => "int".into(),
        _ if value.is_float() => "float".into(),
        _ if Str::exactly(value).is_some() => "str".into(),
        _ => type_name(value).into(),
    }
}

/// The text of a format specification, unless it asks for more than the heap could hold.
fn format_codes(spec: Str) -> Result<Vec<u32>> {
    /// A shorter one has too few digits for that.
    const SHORTEST_RISKY: usize = 7;
    let codes = spec.to_codes();
    if codes.len() >= SHORTEST_RISKY {
        check_size(sidewinder_text::format::least_length(&codes))?;
    }
    Ok(codes)
}
