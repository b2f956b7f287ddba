//! `UnicodeEncodeError`, `UnicodeDecodeError` and `UnicodeTranslateError`. Invariant: their fields may hold anything, so
//! whoever reads one checks its type and its bounds.

use super::exception;
use super::exception_fields::{assign, field};
use crate::codecs::Fault;
use crate::copy_bytes;
use sidewinder_core::prelude::*;
use std::ops::Range;

/// In the order of the arguments. A `UnicodeTranslateError` is not given the first.
const FIELDS: [&str; 5] = ["encoding", "object", "start", "end", "reason"];

#[collects]
pub(super) fn install(cx: Cx) {
    for ty in [Type::UnicodeEncodeError, Type::UnicodeDecodeError, Type::UnicodeTranslateError].map(Type::class) {
        ty.define(cx, definitions![init, text, encoding, set_encoding, subject, set_subject, reason, set_reason]);
        ty.define(cx, definitions![start, set_start, end, set_end]);
    }
}

pub(crate) fn unicode_error(ty: Type, encoding: &str, subject: Value, fault: Fault) -> Exception {
    let [name, reason] = [encoding, fault.reason].map(|text| Str::from_text(text).value());
    let args = [name, subject, from_length(fault.start), from_length(fault.end), reason];
    let error = ty.error_with(Value::NULL);
    error.set_args(Tuple::new(&args));
    FIELDS.into_iter().zip(args).fold(error, |error, (name, value)| error.with_field(name, value))
}

/// Makes `error` tell of another fault in the same input.
#[collects]
pub(crate) fn place(cx: Cx, error: Exception, fault: Fault) -> Exception {
    assign(cx, error, "start", from_length(fault.start));
    assign(cx, error, "end", from_length(fault.end));
    assign(cx, error, "reason", Str::from_text(fault.reason).value());
    error
}

/// What was being converted.
#[derive(Clone, Copy)]
pub(crate) enum Culprit {
    Encoded(Str),
    Decoded(Bytes),
    Translated(Str),
}

impl Culprit {
    fn length(self) -> usize {
        match self {
            Culprit::Encoded(text) | Culprit::Translated(text) => text.length(),
            Culprit::Decoded(bytes) => bytes.len(),
        }
    }
}

/// With the span of the fault, brought within bounds. `None` for any other kind of exception.
pub(crate) fn culprit(error: Exception) -> Result<Option<(Culprit, Range<usize>)>> {
    let subject = field(error, "object");
    let (found, kind) = match () {
        _ if error.is(Type::UnicodeEncodeError) => (Str::of(subject).map(Culprit::Encoded), "string"),
        _ if error.is(Type::UnicodeDecodeError) => (Bytes::of(subject).map(Culprit::Decoded), "bytes"),
        _ if error.is(Type::UnicodeTranslateError) => (Str::of(subject).map(Culprit::Translated), "string"),
        _ => return Ok(None),
    };
    let complaint = if subject == NONE { "is not set".into() } else { format!("must be a {kind}") };
    let found = found.ok_or_else(|| Type::TypeError.error(format!("UnicodeError 'object' attribute {complaint}")))?;
    let length = found.length() as i64;
    Ok(Some((found, start(error).min(length - 1).max(0) as usize..end(error).max(1).min(length) as usize)))
}

/// As a string literal would have it.
pub(crate) fn escape(code: u32) -> String {
    match code {
        ..0x100 => format!("\\x{code:02x}"),
        0x100..0x10000 => format!("\\u{code:04x}"),
        _ => format!("\\U{code:08x}"),
    }
}

macro_rules! fields {
    ($($name:literal $getter:ident $setter:ident)*; $($bound:literal $bound_getter:ident $bound_setter:ident)*) => {
        $(
            #[builtin(getter, name = $name)]
            fn $getter(this: Exception) -> Value {
                field(this, $name)
            }

            #[builtin(setter, name = $name)]
            fn $setter(cx: Cx, this: Exception, value: Option<Value>) {
                assign(cx, this, $name, value.unwrap_or(NONE));
            }
        )*
        $(
            #[builtin(getter, name = $bound)]
            fn $bound_getter(this: Exception) -> i64 {
                as_big(field(this, $bound)).and_then(|position| position.try_into().ok()).unwrap_or(0)
            }

            #[builtin(setter, name = $bound)]
            fn $bound_setter(cx: Cx, this: Exception, position: Option<i64>) -> Result<()> {
                let position = position.ok_or_else(|| Type::TypeError.error("can't delete numeric/char attribute"))?;
                assign(cx, this, $bound, from_i64(position));
                Ok(())
            }
        )*
    };
}

fields! {
    "encoding" encoding set_encoding "object" subject set_subject "reason" reason set_reason;
    "start" start set_start "end" end set_end
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: Exception, args: Args, keywords: Keywords) -> Result<()> {
    exception::init(this, args, keywords)?;
    let skipped = usize::from(this.is(Type::UnicodeTranslateError));
    if args.len() + skipped != FIELDS.len() {
        let (wanted, given) = (FIELDS.len() - skipped, args.len());
        return Err(Type::TypeError.error(format!("function takes exactly {wanted} arguments ({given} given)")));
    }
    for index in 0..args.len() {
        let (name, given) = (FIELDS[index + skipped], args.get(index));
        let value = match name {
            "start" | "end" => from_i64(to_index(cx, given)?),
            "object" if this.is(Type::UnicodeDecodeError) && Bytes::of(given).is_some() => given,
            "object" if this.is(Type::UnicodeDecodeError) => Bytes::new(&copy_bytes(given)?).value(),
            _ if Str::of(given).is_some() => given,
            _ => {
                return Err(Type::TypeError.error(format!(
                    "argument {} must be str, not {}",
                    index + 1,
                    type_name(given)
                )));
            }
        };
        assign(cx, this, name, value);
    }
    Ok(())
}

#[builtin(name = "__str__")]
fn text(cx: Cx, this: Exception) -> Result<Str> {
    if subject(this) == NONE {
        return Ok(Str::from_text(""));
    }
    let (why, codec) = (to_str(cx, reason(this))?, to_str(cx, encoding(this))?);
    let (found, _) = culprit(this)?.expect("only Unicode errors have this method");
    let (first, last) = (start(this), end(this).wrapping_sub(1));
    let single = usize::try_from(first).ok().filter(|&index| first == last && index < found.length());
    let what = match (found, single) {
        (Culprit::Decoded(bytes), Some(index)) => format!("byte {:#04x} in position {first}", bytes.get(index)),
        (Culprit::Decoded(_), None) => format!("bytes in position {first}-{last}"),
        (Culprit::Encoded(text) | Culprit::Translated(text), Some(index)) => {
            format!("character '{}' in position {first}", escape(text.code_at(index)))
        }
        _ => format!("characters in position {first}-{last}"),
    };
    Ok(Str::from(match found {
        Culprit::Encoded(_) => format!("'{codec}' codec can't encode {what}: {why}"),
        Culprit::Decoded(_) => format!("'{codec}' codec can't decode {what}: {why}"),
        Culprit::Translated(_) => format!("can't translate {what}: {why}"),
    }))
}
