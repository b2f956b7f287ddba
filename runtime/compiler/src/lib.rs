//! Compiles Python source to register bytecode. The result is plain data: this crate never touches a heap.

#![forbid(unsafe_code)]

mod assembler;
mod carets;
mod child;
mod codegen;
mod decode;
mod disassembly;
mod effects;
mod error;
mod flow;
mod instruction;
mod jumping;
mod literals;
mod liveness;
mod memory;
mod namespace;
mod scopes;
mod source;
mod stack;
mod storing;
mod syntax;
pub mod tree;
mod unit;
mod unparse;
mod warnings;

use std::sync::Arc;

use source::Source;
use stack::on_own_stack;

pub use carets::{caret_anchors, is_whole_statement_call};
pub use child::Child;
pub use decode::{decode_source, foreign_encoding};
pub use effects::Effects;
pub use error::{CompileError, ErrorKind};
pub use instruction::*;
pub use jumping::Jump;
pub use memory::system_grants;
pub use stack::release_stack;
pub use storing::BYTECODE_VERSION;
pub use unit::{CodeUnit, Constant, Handler, Position, UnitKind};

/// What a source text holds. Its top-level names are globals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Statements. The unit returns `None`.
    Module,
    /// One expression. The unit returns its value.
    Expression,
    /// What a prompt takes at once. Its expression statements show their values.
    Interactive,
    /// A signature such as `(int, str) -> bool`, which can only be [parsed](parse).
    FunctionType,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// From 1 on, assertions are left out and `__debug__` is false. From 2 on, so are docstrings.
    pub optimization: u8,
    /// As if the source began with `from __future__ import annotations`.
    pub annotations_are_text: bool,
    /// Whether the last block stays open unless a line end follows it.
    pub keeps_blocks_open: bool,
    /// Whether an error that more text could mend is [`ErrorKind::Incomplete`].
    pub reports_incomplete_input: bool,
    /// Whether an `await` outside a function is [`ErrorKind::Unsupported`], and not a mistake.
    pub allows_top_level_await: bool,
}

#[cfg(feature = "vm")]
const _: () = {
    sidewinder_gc::plain!(Instruction, Mode, Options);
    sidewinder_gc::root_as_nothing!(tree::Tree);
    sidewinder_gc::root_as_nothing!(tree::Node);
    sidewinder_gc::root_as_nothing!(tree::Field);
    sidewinder_gc::root_as_nothing!(tree::Slot);
};

/// Compiles `source`, or reports its first error.
pub fn compile(source: &str, filename: &str, mode: Mode) -> Result<Arc<CodeUnit>, CompileError> {
    compile_with(source, filename, mode, Options::default())
}

pub fn compile_with(text: &str, filename: &str, mode: Mode, options: Options) -> Result<Arc<CodeUnit>, CompileError> {
    let (text, filename) = (decode::normalize_newlines(text).into_owned(), filename.to_owned());
    on_own_stack(move || {
        let source = Source::new(&text, &filename, options)?;
        translate(&source, &syntax::parse(&source, mode)?, mode)
    })
}

pub fn compile_tree(tree: tree::Tree, filename: &str, options: Options) -> Result<Arc<CodeUnit>, CompileError> {
    let mode = if tree.nodes[tree.root].kind.name == "Interactive" { Mode::Interactive } else { Mode::Module };
    let filename = filename.to_owned();
    // A node stands for about two tokens.
    memory::check_memory(tree.nodes.len() * 2, 0, 0)?;
    on_own_stack(move || {
        let (tree, synthetic) = tree::import(&tree)?;
        translate(&Source::synthetic(synthetic, &filename, options), &tree, mode)
    })
}

/// Reports only the errors of the grammar, and not those such as a `return` outside a function.
pub fn parse(text: &str, mode: Mode, options: Options) -> Result<tree::Tree, CompileError> {
    let text = decode::normalize_newlines(text).into_owned();
    on_own_stack(move || {
        let source = Source::new(&text, "", options)?;
        Ok(tree::export(&source, syntax::parse(&source, mode)?.root(), mode))
    })
}

fn translate(source: &Source, tree: &syntax::Tree, mode: Mode) -> Result<Arc<CodeUnit>, CompileError> {
    let scopes = scopes::analyze(source, tree.root())?;
    let mut unit = codegen::generate(source, &scopes, tree.root(), mode)?;
    Arc::make_mut(&mut unit).warnings = warnings::find(source, tree.root());
    Ok(unit)
}
