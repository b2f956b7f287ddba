//! Numbers, strings and the constants.

use sidewinder_core::prelude::*;

#[collects]
pub(crate) fn install(cx: Cx, builtins: Module) {
    for ty in [Type::Int, Type::Float, Type::Bool, Type::NoneType, Type::Str] {
        ty.class().define(cx, definitions![scalar_repr]);
    }
    Type::Str.class().define(cx, definitions![plain_str]);
    builtins.define(cx, definitions![repr, ord, chr]);
}

pub(crate) fn unencodable(codec: &str, code: u32, position: usize, reason: &str) -> Exception {
    let escape = sidewinder_text::repr::escape_non_ascii(&[code]);
    let message = format!("'{codec}' codec can't encode character '{escape}' in position {position}: {reason}");
    Type::UnicodeEncodeError.error(message)
}

#[builtin(name = "__repr__")]
fn scalar_repr(this: Value) -> Result<Str> {
    Ok(match this {
        TRUE => Str::from_text("True"),
        FALSE => Str::from_text("False"),
        _ if let Some(n) = as_big(this) => sidewinder_text::int::repr(&n)?.into(),
        _ if let Some(x) = as_float(this) => sidewinder_text::float::repr(x).into(),
        _ if let Some(text) = Str::of(this) => Str::from_units(&sidewinder_text::repr::str(&text.to_codes())),
        _ => Str::from_text("None"),
    })
}

#[builtin(name = "__str__")]
fn plain_str(this: Str) -> Str {
    this.with_record(Record::default_of::<Str>())
}

#[builtin]
fn repr(cx: Cx, object: Value) -> Result<Str> {
    to_repr(cx, object)
}

#[builtin]
fn ord(text: Str) -> Result<i64> {
    if text.length() == 1 {
        Ok(text.code_at(0).into())
    } else {
        Err(Type::TypeError.error("ord() expected a character"))
    }
}

#[builtin]
fn chr(code: i64) -> Result<Str> {
    if (0..0x11_0000).contains(&code) {
        Ok(Str::character(code as u32))
    } else {
        Err(Type::ValueError.error("chr() arg not in range(0x110000)"))
    }
}
