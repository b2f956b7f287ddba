//! Compiles Python source to register bytecode. The result is plain data: this crate never touches a heap.

#![forbid(unsafe_code)]

mod assembler;
mod carets;
mod codegen;
mod decode;
mod disassembly;
mod effects;
mod error;
mod flow;
mod instruction;
mod literals;
mod liveness;
mod namespace;
mod scopes;
mod source;
mod syntax;
mod unit;
mod unparse;

use std::sync::Arc;

pub use carets::{caret_anchors, is_whole_statement_call};
pub use decode::decode_source;
pub use effects::Effects;
pub use error::{CompileError, ErrorKind};
pub use instruction::*;
pub use unit::{CodeUnit, Constant, Handler, Position, UnitKind};

/// What a source text holds. Either way, its top-level names are globals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Statements. The unit returns `None`.
    Module,
    /// One expression. The unit returns its value.
    Expression,
}

/// Compiles `source`, or reports its first error.
pub fn compile(source: &str, filename: &str, mode: Mode) -> Result<Arc<CodeUnit>, CompileError> {
    if source.contains('\0') {
        return Err(CompileError::unplaced("source code string cannot contain null bytes"));
    }
    let text = decode::normalize_newlines(source);
    let source = source::Source::new(&text, filename)?;
    let tree = syntax::parse(&source, mode)?;
    let scopes = scopes::analyze(&source, tree.root())?;
    codegen::generate(&source, &scopes, tree.root())
}
