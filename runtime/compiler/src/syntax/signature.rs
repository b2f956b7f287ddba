//! Parses `(a, *b, **c) -> d` as the pair `[a, b, c], d`. Invariant: the rewriting moves no token.

use ruff_python_ast::token::TokenKind::{Comma, DoubleStar, Lpar, Rarrow, Rpar, Star};
use ruff_python_ast::{Expr, Mod};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{Tree, nesting};
use crate::Mode;
use crate::error::CompileError;
use crate::source::Source;

pub(super) fn parse(source: &Source) -> Result<Tree, CompileError> {
    let parsed = nesting::parse(source.text, ruff_python_parser::Mode::Expression)?;
    let tokens: Vec<_> = parsed.tokens().iter().filter(|token| !token.kind().is_trivia()).copied().collect();
    drop(Tree(parsed.into_syntax()));

    let invalid = || source.error(TextRange::up_to(TextSize::of(source.text.trim_end())), "invalid syntax");
    let arrow = tokens.iter().position(|token| token.kind() == Rarrow).ok_or_else(invalid)?;
    let mut text = source.text.to_owned();
    let mut replace = |at: TextRange, with: &str| text.replace_range(std::ops::Range::<usize>::from(at), with);
    match &tokens[..arrow] {
        [open, .., close] if open.kind() == Lpar && close.kind() == Rpar => {
            replace(open.range(), "[");
            replace(close.range(), "]");
            replace(tokens[arrow].range(), ", ");
        }
        _ => return Err(invalid()),
    }
    for (index, pair) in tokens[..arrow].windows(2).enumerate() {
        if (index == 0 || pair[0].kind() == Comma) && matches!(pair[1].kind(), Star | DoubleStar) {
            replace(pair[1].range(), &" ".repeat(pair[1].range().len().into()));
        }
    }
    let tree = super::parse(&Source::new(&text, "", source.options)?, Mode::Expression)?;
    let Mod::Expression(root) = tree.root() else { unreachable!("an expression was asked for") };
    let is_pair = root.body.as_tuple_expr().is_some_and(|pair| matches!(pair.elts[..], [Expr::List(_), _]));
    if is_pair { Ok(tree) } else { Err(invalid()) }
}
