//! `_json`.

mod encoder;
mod scanner;
mod strings;

use sidewinder_core::prelude::*;

#[builtin(name = "_json")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.add(cx, "make_scanner", scanner::install(cx).value());
    module.add(cx, "make_encoder", encoder::install(cx).value());
    module.define(cx, definitions![scanstring, encode_basestring, encode_basestring_ascii]);
}

fn text_argument(argument: Value) -> Result<Str> {
    Str::of(argument).ok_or_else(|| Type::TypeError.error_about("first argument must be a string, not {}", argument))
}

/// What to raise for a fault of the document at `position`.
#[collects]
fn decode_error(cx: Cx, message: &'static str, document: Str, position: usize) -> Exception {
    let made = match sidewinder_builtins::system::import_name(cx, "json.decoder", "JSONDecodeError") {
        Ok(class) => call_3(cx, class, Str::from_text(message).value(), document.value(), from_length(position)),
        Err(error) => Err(error),
    };
    let not_an_exception = || Type::TypeError.error("exceptions must derive from BaseException");
    made.map_or_else(|error| error, |error| Exception::of(error).unwrap_or_else(not_an_exception))
}

#[builtin]
fn scanstring(cx: Cx, string: Value, end: i64, strict: Option<bool>) -> Result<Tuple> {
    let document = text_argument(string)?;
    let start = usize::try_from(end).ok().filter(|&start| start <= document.length());
    match strings::read(
        document,
        start.ok_or_else(|| Type::ValueError.error("end is out of bounds"))?,
        strict != Some(false),
    ) {
        Ok((text, after)) => Ok(Tuple::pair(text.value(), from_length(after))),
        Err((message, position)) => Err(decode_error(cx, message, document, position)),
    }
}

fn quoted(string: Value, is_ascii: bool) -> Result<Str> {
    let mut output = crate::builder::TextBuilder::default();
    strings::write(&mut output, text_argument(string)?, is_ascii)?;
    Ok(output.take())
}

#[builtin]
fn encode_basestring(string: Value) -> Result<Str> {
    quoted(string, false)
}

#[builtin]
fn encode_basestring_ascii(string: Value) -> Result<Str> {
    quoted(string, true)
}
