//! The parser wants an expression between `raise` and `;`. Such a `raise` is parsed as a `pass`, and then put back.
//!
//! Invariant: the disguise moves no token.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::visitor::transformer::{Transformer, walk_stmt};
use ruff_python_ast::{Expr, Mod, Stmt, StmtRaise};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::Tree;
use crate::stack::with_stack;

const KEYWORD: &str = "raise";

/// `None` if `text` has no such `raise`.
pub(super) fn disguise(text: &str, tokens: &[Token]) -> Option<String> {
    let mut disguised = None;
    for pair in tokens.windows(2).filter(|pair| (pair[0].kind(), pair[1].kind()) == (TokenKind::Raise, TokenKind::Semi))
    {
        let keyword = pair[0].start().to_usize()..pair[0].end().to_usize();
        disguised.get_or_insert_with(|| text.to_owned()).replace_range(keyword, "pass ");
    }
    disguised
}

pub(super) fn restore(text: &str, mut tree: Tree) -> Tree {
    if let Mod::Module(module) = &mut tree.0 {
        Restorer { text }.visit_body(&mut module.body);
    }
    tree
}

struct Restorer<'a> {
    text: &'a str,
}

impl Transformer for Restorer<'_> {
    fn visit_stmt(&self, statement: &mut Stmt) {
        if statement.is_pass_stmt() && self.text[statement.start().to_usize()..].starts_with(KEYWORD) {
            let range = TextRange::at(statement.start(), TextSize::of(KEYWORD));
            *statement = StmtRaise { range, exc: None, cause: None, node_index: Default::default() }.into();
        }
        with_stack(|| walk_stmt(self, statement));
    }

    fn visit_expr(&self, _: &mut Expr) {}

    fn visit_pattern(&self, _: &mut ruff_python_ast::Pattern) {}
}
