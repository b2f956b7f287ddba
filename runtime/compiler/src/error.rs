//! Why a source text did not compile.

use std::fmt;

use crate::unit::Position;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    pub kind: ErrorKind,
    pub message: String,
    pub position: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    Indentation,
    Tab,
    /// The text ends where more must follow.
    Incomplete,
    /// A tree that no text could have given, where Python raises a `ValueError` or a `TypeError`.
    InvalidValue,
    InvalidType,
    /// Valid Python that this compiler does not translate.
    Unsupported,
    OutOfMemory,
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.position.map_or(Ok(()), |position| write!(f, " (line {})", position.line))
    }
}

impl std::error::Error for CompileError {}

impl CompileError {
    pub(crate) fn unplaced(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Syntax, message: message.into(), position: None }
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}
