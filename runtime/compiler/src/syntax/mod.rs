//! Parses source text.
//!
//! Invariant: nothing recurses over the tree without [`with_stack`]. The parser builds trees of any depth, so that
//! holds for dropping one too.

mod bare_raise;
mod hints;
mod interactive;
mod messages;
mod nesting;
mod signature;
mod tokens;

use ruff_python_ast::visitor::transformer::{self, Transformer};
use ruff_python_ast::{self as ast, Expr, Mod, Pattern, Stmt};

use crate::Mode;
use crate::error::CompileError;
use crate::source::Source;
use crate::stack::with_stack;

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

pub(crate) fn parse(source: &Source, mode: Mode) -> Result<Tree, CompileError> {
    let grammar = match mode {
        Mode::Module | Mode::Interactive => ruff_python_parser::Mode::Module,
        Mode::Expression => ruff_python_parser::Mode::Expression,
        Mode::FunctionType => return signature::parse(source),
    };
    let parsed = nesting::parse(source.text, grammar)?;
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
