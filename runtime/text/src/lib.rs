//! Python's number and text conversions. Invariant: everything here is a pure function of plain data, so it cannot
//! collect or run guest code, and its results and error messages are CPython 3.14's.
//!
//! Text is a slice of code points, which may include lone surrogates. Results that are always ASCII are `String`s.

#![forbid(unsafe_code)]

pub mod case;
pub mod chars;
mod cursor;
pub mod float;
pub mod format;
pub mod hash;
pub mod hex_float;
pub mod int;
mod layout;
pub mod parse;
pub mod percent;
pub mod repr;
mod spec;
pub mod suggest;
pub mod template;

/// The Python exception to raise, with its message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    Value(String),
    Overflow(String),
    ZeroDivision(String),
    Memory,
}

impl Error {
    fn value(message: impl Into<String>) -> Self {
        Self::Value(message.into())
    }

    fn overflow(message: impl Into<String>) -> Self {
        Self::Overflow(message.into())
    }
}

pub type Result<T> = std::result::Result<T, Error>;

fn code_points(text: &str) -> Vec<u32> {
    text.chars().map(u32::from).collect()
}

/// A lone surrogate becomes U+FFFD, which is neither Python syntax nor ASCII.
fn lossy_char(code: u32) -> char {
    char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
}

fn lossy_string(text: &[u32]) -> String {
    text.iter().copied().map(lossy_char).collect()
}

/// A format character as error messages show it.
fn shown(code: u32) -> String {
    if (33..128).contains(&code) { lossy_char(code).to_string() } else { format!("\\x{code:x}") }
}
