//! `_codecs`, which the library's `encodings` are built on. Each codec returns its result and how much input it has used.

mod charmap;
mod escapes;
mod utf7;
mod wide;

use sidewinder_builtins::codecs::{Codec, registry};
use sidewinder_calls::to_bytes;
use sidewinder_core::prelude::*;

#[builtin(name = "_codecs")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(
        cx,
        definitions![utf_8_encode, ascii_encode, latin_1_encode, utf_8_decode, ascii_decode, latin_1_decode],
    );
    module.define(cx, definitions![readbuffer_encode]);
    for functions in [registry::FUNCTIONS, charmap::FUNCTIONS, escapes::FUNCTIONS, utf7::FUNCTIONS, wide::FUNCTIONS] {
        module.define(cx, functions);
    }
}

/// An `errors` argument.
fn handler_name(errors: Option<Value>) -> Result<Option<Str>> {
    let complaint = |given| Type::TypeError.error_about("argument 2 must be str or None, not {}", given);
    present(errors).map(|given| Str::of(given).ok_or_else(|| complaint(given))).transpose()
}

fn counted(result: impl Into<Value>, used: usize) -> Tuple {
    Tuple::pair(result.into(), from_length(used))
}

/// Bytes, or a string as UTF-8.
#[collects]
fn bytes_or_text(cx: Cx, data: Value) -> Result<Bytes> {
    if let Some(text) = Str::of(data) { Codec::Utf8.encode(cx, text, None) } else { to_bytes(cx, data) }
}

macro_rules! common_codecs {
    ($($Codec:ident $encode:ident $decode:ident $($is_final:ident)?;)*) => {$(
        #[builtin]
        fn $encode(cx: Cx, text: Str, errors: Option<Value>) -> Result<Tuple> {
            Ok(counted(Codec::$Codec.encode(cx, text, handler_name(errors)?)?, text.length()))
        }

        #[builtin]
        fn $decode(cx: Cx, data: Value, errors: Option<Value> $(, $is_final: Option<bool>)?) -> Result<Tuple> {
            let is_final = true $(&& $is_final == Some(true))?;
            let (text, used) = Codec::$Codec.decode(cx, to_bytes(cx, data)?, handler_name(errors)?, is_final)?;
            Ok(counted(text, used))
        }
    )*};
}

common_codecs! {
    Utf8 utf_8_encode utf_8_decode ends;
    Ascii ascii_encode ascii_decode;
    Latin1 latin_1_encode latin_1_decode;
}

#[builtin]
fn readbuffer_encode(cx: Cx, data: Value, _errors: Option<Value>) -> Result<Tuple> {
    let bytes = bytes_or_text(cx, data)?;
    Ok(counted(bytes, bytes.len()))
}
