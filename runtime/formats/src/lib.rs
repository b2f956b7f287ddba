//! The native modules for encodings, hashes and compression. Each is made when it is first imported.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod binascii;
mod builder;
mod compression;
mod csv;
mod hashes;
mod json;
mod pickle;
mod unicode;
mod xml;

use sidewinder_builtins::{call_named, full_name};
use sidewinder_core::prelude::*;

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx) {
    sidewinder_builtins::system::register_modules(cx, compression::MODULES);
    sidewinder_builtins::system::register_modules(cx, hashes::MODULES);
    sidewinder_builtins::system::register_modules(
        cx,
        definitions![
            binascii::initialize,
            csv::initialize,
            json::initialize,
            pickle::initialize,
            unicode::initialize,
            xml::initialize
        ],
    );
}

fn to_bytes(bytes: &[u8]) -> Result<Bytes> {
    Bytes::try_new(bytes).ok_or_else(memory_error)
}

/// Says where in a document the error arose.
#[collects]
fn noted(cx: Cx, error: Exception, container: Value, place: String) -> Exception {
    let note = Str::from(format!("when serializing {} {place}", full_name(class_of(container))));
    call_named(cx, error.value(), "add_note", vec![note.value()]).err().unwrap_or(error)
}

/// The low bits of any integer, as a checksum's starting value is taken.
#[collects]
fn low_bits(cx: Cx, number: Option<Value>, default: u32) -> Result<u32> {
    let Some(number) = number else { return Ok(default) };
    let whole = as_big(to_integer(cx, number)?).expect("it is an int");
    Ok(u32::try_from(whole & dashu_int::IBig::from(u32::MAX)).expect("it has been masked"))
}
