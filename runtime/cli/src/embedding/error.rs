//! Exceptions, outside the heap.

use sidewinder_builtins::report_exception;
use sidewinder_core::prelude::*;
use std::{fmt, io};

/// A Python exception.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Error {
    /// The name of its class, such as `ValueError`.
    pub class: String,
    /// What `str` gives.
    pub message: String,
    /// All that Python would print. It is empty unless Python has raised it.
    pub traceback: String,
}

impl Error {
    /// For a registered function to return. If `class` names no builtin exception, Python sees a `RuntimeError`.
    pub fn new(class: &str, message: impl Into<String>) -> Error {
        Error { class: class.into(), message: message.into(), traceback: String::new() }
    }

    pub(super) fn to_exception(&self) -> Exception {
        let class = vm().builtins().get_name(Str::from_text(&self.class)).and_then(Class::of);
        match class.filter(|class| class.is_subclass(Type::BaseException.class())) {
            Some(class) => Exception::blank(class, Tuple::new(&[Str::from_text(&self.message).value()])),
            None => Type::RuntimeError.error(self.to_string()),
        }
    }
}

#[collects]
pub(super) fn describe(cx: Cx, exception: Exception) -> Error {
    let message: String = to_str(cx, exception.value()).map(|text| text.to_string()).unwrap_or_default();
    let traceback = report_exception(cx, exception);
    Error { class: type_name(exception.value()), message, traceback }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.message.is_empty() { f.write_str(&self.class) } else { write!(f, "{}: {}", self.class, self.message) }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::new("OSError", error.to_string())
    }
}
