//! `_sre`. The library's `re` parses a pattern and hands over its code; this crate translates that, and matches.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod characters;
mod machine;
mod matches;
mod pattern;
mod program;
mod starts;
mod subject;
mod substitution;

use characters::Folding;
use sidewinder_core::prelude::*;

/// The version of the code that `re` emits.
const MAGIC: i64 = 20230612;

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx) {
    sidewinder_builtins::system::register_modules(cx, definitions![initialize]);
}

#[builtin(name = "_sre")]
fn initialize(cx: Cx, module: Module) {
    let numbers =
        &[("MAGIC", MAGIC), ("CODESIZE", 4), ("MAXREPEAT", program::UNBOUNDED as i64), ("MAXGROUPS", (1 << 30) - 1)];
    module.add_numbers(cx, numbers);
    module.define(cx, definitions![pattern::compile, substitution::template]);
    module.define(cx, definitions![ascii_iscased, unicode_iscased, ascii_tolower, unicode_tolower]);
    pattern::install(cx);
    matches::install(cx);
    substitution::install(cx);
}

#[builtin]
fn ascii_iscased(code: i64) -> bool {
    u8::try_from(code).is_ok_and(|byte| byte.is_ascii_alphabetic())
}

#[builtin]
fn unicode_iscased(code: i64) -> bool {
    unicode_tolower(code) != code || i64::from(characters::upper(code as u32)) != code
}

#[builtin]
fn ascii_tolower(code: i64) -> i64 {
    Folding::Ascii.apply(code as u32).into()
}

#[builtin]
fn unicode_tolower(code: i64) -> i64 {
    Folding::Unicode.apply(code as u32).into()
}
