//! Parses source text.
//!
//! Invariant: nothing recurses over the tree without [`with_stack`]. The parser builds trees of any depth, so that
//! holds for dropping one too.

mod bare_raise;
mod hints;
mod interactive;
mod messages;
mod signature;
mod tokens;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::transformer::{self, Transformer};
use ruff_python_ast::{self as ast, Expr, Mod, Pattern, PythonVersion, Stmt};
use ruff_python_parser::{ParseOptions, lexer, parse_unchecked};

use crate::Mode;
use crate::error::{CompileError, ErrorKind};
use crate::source::Source;

const MAX_BRACKET_DEPTH: u32 = 200;
const MAX_INDENTATION_DEPTH: u32 = 99;

pub(crate) struct Tree(Mod);

impl Tree {
    pub fn new(root: Mod) -> Self {
        Self(root)
    }

    pub fn root(&self) -> &Mod {
        &self.0
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        match &mut self.0 {
            Mod::Module(module) => with_stack(|| Pruner.visit_body(&mut module.body)),
            Mod::Expression(expression) => Pruner.visit_expr(&mut expression.body),
        }
    }
}

/// Drops expressions from the leaves up.
struct Pruner;

impl Transformer for Pruner {
    fn visit_expr(&self, expression: &mut Expr) {
        with_stack(|| transformer::walk_expr(self, expression));
        *expression = Expr::NoneLiteral(ast::ExprNoneLiteral::default());
    }
}

/// Runs `work` with enough stack for one more level of a recursion over the tree.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 1 << 20, work)
}

pub(crate) fn parse(source: &Source, mode: Mode) -> Result<Tree, CompileError> {
    let grammar = match mode {
        Mode::Module | Mode::Interactive => ruff_python_parser::Mode::Module,
        Mode::Expression => ruff_python_parser::Mode::Expression,
        Mode::FunctionType => return signature::parse(source),
    };
    check_nesting(source.text, grammar)?;
    let parsed = parse_unchecked(source.text, ParseOptions::from(grammar).with_target_version(PythonVersion::PY314));
    if !parsed.errors().is_empty()
        && let Some(text) = bare_raise::disguise(source.text, parsed.tokens())
    {
        drop(Tree(parsed.into_syntax()));
        return parse(&Source::new(&text, "", source.options)?, mode)
            .map(|tree| bare_raise::restore(source.text, tree));
    }
    let error = match messages::first_error(source, &parsed) {
        Some(error) => Some(interactive::unless_incomplete(source, &parsed, error)),
        None => interactive::check_ending(source, &parsed, mode).err(),
    };
    let tree = Tree(parsed.into_syntax());
    error.map_or(Ok(tree), Err)
}

/// Runs before the parser, which validates nested assignment targets without growing the stack.
fn check_nesting(text: &str, mode: ruff_python_parser::Mode) -> Result<(), CompileError> {
    let (mut lexer, mut brackets, mut indentation) = (lexer::lex(text, mode), 0_u32, 0_u32);
    loop {
        match lexer.next_token() {
            TokenKind::EndOfFile => return Ok(()),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => brackets += 1,
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => brackets = brackets.saturating_sub(1),
            TokenKind::Indent => indentation += 1,
            TokenKind::Dedent => indentation = indentation.saturating_sub(1),
            _ => {}
        }
        if brackets > MAX_BRACKET_DEPTH {
            return Err(CompileError::unplaced("too many nested parentheses"));
        }
        if indentation > MAX_INDENTATION_DEPTH {
            return Err(CompileError::unplaced("too many levels of indentation").with_kind(ErrorKind::Indentation));
        }
    }
}

pub(crate) fn future_import(statement: &Stmt) -> Option<&ast::StmtImportFrom> {
    statement.as_import_from_stmt().filter(|import| import.level == 0 && import.module.as_deref() == Some("__future__"))
}

/// The name that `pattern` itself binds, apart from those of the patterns inside it.
pub(crate) fn captured_name(pattern: &Pattern) -> Option<&str> {
    match pattern {
        Pattern::MatchAs(it) => it.name.as_deref(),
        Pattern::MatchStar(it) => it.name.as_deref(),
        Pattern::MatchMapping(it) => it.rest.as_deref(),
        _ => None,
    }
}
