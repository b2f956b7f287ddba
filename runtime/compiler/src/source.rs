//! Turns byte offsets into lines and columns. Invariant: lines end in `\n` alone, and every offset fits 32 bits.

use std::sync::Arc;

use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::error::{CompileError, ErrorKind};
use crate::unit::{Constant, Position};

pub(crate) struct Source<'a> {
    /// Empty if a tree is being compiled.
    pub text: &'a str,
    pub filename: Arc<str>,
    pub options: Options,
    line_starts: Vec<u32>,
    synthetic: Option<Synthetic>,
}

/// What stands in for the text of a tree that was not parsed.
#[derive(Default)]
pub(crate) struct Synthetic {
    /// The line and column of each offset.
    pub points: Vec<(u32, u32)>,
    /// The value of the literal, or the text of the interpolation, that starts at an offset.
    pub constants: FxHashMap<TextSize, Constant>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, filename: &str, options: Options) -> Result<Self, CompileError> {
        if u32::try_from(text.len()).is_err() {
            return Err(CompileError::unplaced("source code is larger than 4 GiB"));
        } else if text.contains('\0') {
            return Err(CompileError::unplaced("source code string cannot contain null bytes"));
        }
        let later_starts = text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        let line_starts = [0].into_iter().chain(later_starts).collect();
        Ok(Self { text, filename: filename.into(), options, line_starts, synthetic: None })
    }

    pub fn synthetic(synthetic: Synthetic, filename: &str, options: Options) -> Self {
        Self { text: "", filename: filename.into(), options, line_starts: Vec::new(), synthetic: Some(synthetic) }
    }

    /// The value that a tree gave for the node at `at`.
    pub fn given(&self, at: impl Ranged) -> Option<&Constant> {
        self.synthetic.as_ref()?.constants.get(&at.start())
    }

    fn point(&self, offset: TextSize) -> (u32, u32) {
        if let Some(synthetic) = &self.synthetic {
            return synthetic.points[offset.to_usize()];
        }
        let line = self.line_starts.partition_point(|&start| start <= offset.to_u32());
        (line as u32, offset.to_u32() - self.line_starts[line - 1])
    }

    pub fn line(&self, offset: TextSize) -> u32 {
        self.point(offset).0
    }

    pub fn position(&self, at: impl Ranged) -> Position {
        let ((line, column), (end_line, end_column)) = (self.point(at.start()), self.point(at.end()));
        Position { line, end_line, column, end_column }
    }

    /// A definition's span from its keyword on. The parser's includes the decorators.
    pub fn definition_span(&self, keyword: &str, name: impl Ranged, node: TextRange) -> TextRange {
        let start = self.text.get(..name.start().to_usize()).and_then(|before| before.rfind(keyword));
        start.map_or(node, |start| TextRange::new(TextSize::new(start as u32), node.end()))
    }

    pub fn error(&self, at: impl Ranged, message: impl Into<String>) -> CompileError {
        CompileError { kind: ErrorKind::Syntax, message: message.into(), position: Some(self.position(at)) }
    }
}
