//! Turns byte offsets into lines and columns. Invariant: lines end in `\n` alone, and every offset fits 32 bits.

use std::sync::Arc;

use ruff_text_size::{Ranged, TextSize};

use crate::error::{CompileError, ErrorKind};
use crate::unit::Position;

pub(crate) struct Source<'a> {
    pub text: &'a str,
    pub filename: Arc<str>,
    line_starts: Vec<u32>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, filename: &str) -> Result<Self, CompileError> {
        if u32::try_from(text.len()).is_err() {
            return Err(CompileError::unplaced("source code is larger than 4 GiB"));
        }
        let later_starts = text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        Ok(Self { text, filename: filename.into(), line_starts: [0].into_iter().chain(later_starts).collect() })
    }

    pub fn line(&self, offset: TextSize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset.to_u32()) as u32
    }

    pub fn position(&self, at: impl Ranged) -> Position {
        let (line, end_line) = (self.line(at.start()), self.line(at.end()));
        let column = at.start().to_u32() - self.line_starts[line as usize - 1];
        let end_column = at.end().to_u32() - self.line_starts[end_line as usize - 1];
        Position { line, end_line, column, end_column }
    }

    pub fn error(&self, at: impl Ranged, message: impl Into<String>) -> CompileError {
        CompileError { kind: ErrorKind::Syntax, message: message.into(), position: Some(self.position(at)) }
    }
}
