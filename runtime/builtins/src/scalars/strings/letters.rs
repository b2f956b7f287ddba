//! The methods of `str` that ask what its characters are, or change their case.

use sidewinder_core::prelude::*;
use sidewinder_text::{case, chars};

pub(super) const METHODS: &[Definition] = definitions![
    lower,
    upper,
    casefold,
    capitalize,
    title,
    swapcase,
    isalpha,
    isalnum,
    isdecimal,
    isdigit,
    isnumeric,
    isspace,
    isascii,
    isprintable,
    isidentifier,
    islower,
    isupper,
    istitle,
];

macro_rules! case_methods {
    ($($name:ident)*) => {$(
        #[builtin]
        fn $name(this: Str) -> Result<Str> {
            Ok(Str::from_units(&case::$name(&this.working_codes()?)))
        }
    )*};
}

case_methods!(casefold capitalize title swapcase);

fn change_case(text: Str, of_ascii: impl Fn(&u8) -> u8, of_any: fn(&[u32]) -> Vec<u32>) -> Result<Str> {
    Ok(match text.ascii() {
        Some(bytes) if bytes.iter().all(|byte| of_ascii(byte) == *byte) => text.exact(),
        Some(bytes) => Str::from_narrow(bytes.len(), |index| of_ascii(&bytes[index])),
        None => Str::from_units(&of_any(&text.working_codes()?)),
    })
}

#[builtin(writes())]
fn lower(this: Str) -> Result<Str> {
    change_case(this, u8::to_ascii_lowercase, case::lower)
}

#[builtin(writes())]
fn upper(this: Str) -> Result<Str> {
    change_case(this, u8::to_ascii_uppercase, case::upper)
}

macro_rules! class_methods {
    ($($name:ident $is_member:ident)*) => {$(
        #[builtin(writes())]
        fn $name(this: Str) -> bool {
            this.length() > 0 && this.codes().all(chars::$is_member)
        }
    )*};
}

class_methods!(isalpha is_alpha isalnum is_alnum isdecimal is_decimal isdigit is_digit isnumeric is_numeric isspace is_space);

#[builtin]
fn isascii(this: Str) -> bool {
    this.codes().all(|code| code < 0x80)
}

#[builtin]
fn isprintable(this: Str) -> bool {
    this.codes().all(chars::is_printable)
}

#[builtin]
fn isidentifier(this: Str) -> Result<bool> {
    check_scratch(0, this.length() * size_of::<u32>()).map(|()| chars::is_identifier(&this.to_codes()))
}

/// Whether it has cased characters, and `is_right` holds for the position of each.
fn has_case(text: Str, is_right: impl Fn(usize) -> bool) -> bool {
    let mut cased = (0..text.length()).filter(|&index| chars::is_cased(text.code_at(index))).peekable();
    cased.peek().is_some() && cased.all(is_right)
}

#[builtin]
fn islower(this: Str) -> bool {
    has_case(this, |index| chars::is_lower(this.code_at(index)))
}

#[builtin]
fn isupper(this: Str) -> bool {
    has_case(this, |index| chars::is_upper(this.code_at(index)))
}

#[builtin]
fn istitle(this: Str) -> bool {
    has_case(this, |index| {
        chars::is_lower(this.code_at(index)) == (index > 0 && chars::is_cased(this.code_at(index - 1)))
    })
}
