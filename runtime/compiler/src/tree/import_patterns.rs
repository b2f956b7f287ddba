//! From Python's tree to the parser's: patterns. Invariant: a star stands only directly in a sequence.

use ruff_python_ast::ExprContext::Load;
use ruff_python_ast::{self as ast, Expr, Identifier, Pattern, Singleton};
use ruff_text_size::TextRange;

use super::import::{Importer, Result, invalid, make, require};
use super::import_expressions::check_name;
use super::{Field, Node};
use crate::stack::with_stack;
use crate::unit::Constant;

impl Importer<'_> {
    pub fn case(&mut self, field: &Field) -> Result<ast::MatchCase> {
        let it = self.node(field)?;
        Ok(make!(MatchCase TextRange::default(),
            pattern: self.pattern(&it["pattern"])?, guard: self.optional(&it["guard"])?, body: self.body(it)?))
    }

    fn pattern(&mut self, field: &Field) -> Result<Pattern> {
        require(self.node(field)?.kind.name != "MatchStar", "can't use MatchStar here")?;
        self.pattern_or_star(field)
    }

    fn pattern_or_star(&mut self, field: &Field) -> Result<Pattern> {
        let it = self.node(field)?;
        let (start, count) = (self.open(it)?, |name| it[name].items().len());
        macro_rules! pattern {
            ($Node:ident $($fields:tt)*) => { Pattern::from(make!($Node self.close(start, it) $($fields)*)) };
        }
        with_stack(|| {
            Ok(match it.kind.name {
                "MatchValue" => {
                    let value = self.compared_value(&it["value"])?;
                    let is_singleton = value.is_none_literal_expr() || value.is_boolean_literal_expr();
                    require(!is_singleton, "unexpected constant inside of a literal pattern")?;
                    pattern!(PatternMatchValue, value: value.into())
                }
                "MatchSingleton" => pattern!(PatternMatchSingleton, value: match it["value"] {
                    Field::Constant(Constant::None) => Singleton::None,
                    Field::Constant(Constant::Bool(value)) => value.into(),
                    _ => return Err(invalid("MatchSingleton can only contain None, True and False")),
                }),
                "MatchSequence" => {
                    pattern!(PatternMatchSequence, patterns: self.each(&it["patterns"], Self::pattern_or_star)?)
                }
                "MatchMapping" => {
                    let complaint = "MatchMapping doesn't have the same number of keys as patterns";
                    require(count("keys") == count("patterns"), complaint)?;
                    pattern!(PatternMatchMapping, keys: self.each(&it["keys"], Self::compared_value)?,
                        patterns: self.each(&it["patterns"], Self::pattern)?, rest: self.capture(it, "rest")?)
                }
                "MatchClass" => {
                    pattern!(PatternMatchClass, cls: self.class_name(it)?, arguments: self.class_arguments(it)?)
                }
                "MatchStar" => pattern!(PatternMatchStar, name: self.capture(it, "name")?),
                "MatchAs" => {
                    let inner = Some(&it["pattern"]).filter(|inner| !inner.is_none());
                    let complaint = "MatchAs must specify a target name if a pattern is given";
                    require(inner.is_none() || !it["name"].is_none(), complaint)?;
                    pattern!(PatternMatchAs, name: self.capture(it, "name")?,
                        pattern: inner.map(|inner| self.pattern(inner).map(Box::new)).transpose()?)
                }
                _ => {
                    require(count("patterns") >= 2, "MatchOr requires at least 2 patterns")?;
                    pattern!(PatternMatchOr, patterns: self.each(&it["patterns"], Self::pattern)?)
                }
            })
        })
    }

    fn compared_value(&mut self, field: &Field) -> Result<Expr> {
        let value = self.expression(field, Load)?;
        let is_signed =
            |number: &Expr| number.as_unary_op_expr().map_or(number, |it| &it.operand).is_number_literal_expr();
        let is_allowed = match &value {
            Expr::BinOp(complex) => is_signed(&complex.left) && complex.right.is_number_literal_expr(),
            Expr::Attribute(_) | Expr::FString(_) | Expr::TString(_) => true,
            other => other.is_literal_expr() || is_signed(other),
        };
        require(is_allowed, "patterns may only match literals and attribute lookups")?;
        Ok(value)
    }

    fn capture(&mut self, pattern: &Node, field: &str) -> Result<Option<Identifier>> {
        let Some(name) = self.optional_name(pattern, &pattern[field]) else { return Ok(None) };
        require(name.as_str() != "_", "can't capture name '_' in patterns")?;
        check_name(&name).map(|()| Some(name))
    }

    fn class_name(&mut self, pattern: &Node) -> Result<Box<Expr>> {
        let class = self.boxed(&pattern["cls"])?;
        let path = std::iter::successors(Some(&*class), |part| part.as_attribute_expr().map(|it| &*it.value));
        let complaint = "MatchClass cls field can only contain Name or Attribute nodes.";
        require(path.last().is_some_and(Expr::is_name_expr), complaint).map(|()| class)
    }

    fn class_arguments(&mut self, it: &Node) -> Result<ast::PatternArguments> {
        let (names, named) = (it["kwd_attrs"].items(), it["kwd_patterns"].items());
        let complaint = "MatchClass doesn't have the same number of keyword attributes as patterns";
        require(names.len() == named.len(), complaint)?;
        let patterns = self.each(&it["patterns"], Self::pattern)?;
        let keywords = names.iter().zip(named).map(|(name, pattern)| {
            Ok(make!(PatternKeyword self.span_like(it), attr: self.name(it, name), pattern: self.pattern(pattern)?))
        });
        let keywords = keywords.collect::<Result<_>>()?;
        Ok(make!(PatternArguments self.span_like(it), patterns, keywords))
    }
}
