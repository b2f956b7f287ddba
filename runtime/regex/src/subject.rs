//! The text that a pattern is applied to.

use sidewinder_builtins::copy_bytes;
use sidewinder_core::prelude::*;

/// A `str`, or `bytes`. Any other buffer is copied, so it cannot change under a search.
#[derive(Clone, Copy, Root)]
pub enum Subject {
    Text(Str),
    Binary(Bytes),
}

impl Subject {
    pub fn of(value: Value) -> Result<Subject> {
        if let Some(subject) = Str::of(value).map(Subject::Text).or(Bytes::of(value).map(Subject::Binary)) {
            return Ok(subject);
        }
        let complaint = |_| Type::TypeError.error_about("expected string or bytes-like object, got '{}'", value);
        Ok(Subject::Binary(Bytes::new(&copy_bytes(value).map_err(complaint)?)))
    }

    pub fn value(self) -> Value {
        match self {
            Subject::Text(text) => text.value(),
            Subject::Binary(bytes) => bytes.value(),
        }
    }

    pub fn units(&self) -> Units<'_> {
        match self {
            Subject::Text(text) => text.units(),
            Subject::Binary(bytes) => Units::Narrow(bytes.bytes()),
        }
    }

    pub fn length(self) -> usize {
        sidewinder_core::with_units!(self.units(), |units| units.len())
    }

    /// An exact `str` or `bytes`.
    pub fn slice(self, (start, end): (usize, usize)) -> Value {
        match self {
            _ if end - start == self.length() && class_of(self.value()).is_builtin() => self.value(),
            Subject::Text(text) if end - start == 1 => Str::character(text.code_at(start)).value(),
            Subject::Text(text) => text.substring(start..end).value(),
            Subject::Binary(bytes) => Bytes::new(&bytes.bytes()[start..end]).value(),
        }
    }
}
