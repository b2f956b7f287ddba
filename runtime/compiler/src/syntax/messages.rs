//! Rewords the parser's first error as CPython would.
//!
//! Invariant: only the earliest error is explained, since the later ones may be products of the parser's recovery.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Mod, UnaryOp};
use ruff_python_parser::{ParseError, ParseErrorType, Parsed, UnsupportedSyntaxError};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::tokens::{ambiguous_indentation, lexical_error, open_brackets, overlong_integer};
use crate::error::{CompileError, ErrorKind};
use crate::source::Source;
use crate::stack::with_stack;

/// The parser's messages, and CPython's for the same mistakes.
const REWORDINGS: &[(&str, &str)] = &[
    ("Boolean 'not' expression cannot be used here", "'not' after an operator must be parenthesized"),
    (
        "Cannot have both 'except' and 'except*' on the same 'try'",
        "cannot have both 'except' and 'except*' on the same 'try'",
    ),
    (
        "Cannot mix t-string literals with string or bytes literals",
        "cannot mix t-string literals with string or bytes literals",
    ),
    ("Expected one or more exception types", "expected one or more exception types"),
    ("Position-only parameter separator not allowed as first parameter", "at least one argument must precede /"),
    ("Positional patterns cannot follow keyword patterns", "positional patterns follow keyword patterns"),
    (
        "Multiple exception types must be parenthesized when using `as`",
        "multiple exception types must be parenthesized when using 'as'",
    ),
    ("Only single target (not list) can be annotated", "only single target (not list) can be annotated"),
    ("Only single target (not tuple) can be annotated", "only single target (not tuple) can be annotated"),
    ("Only one '*' parameter allowed", "* argument may appear only once"),
    ("Only one '/' separator allowed", "/ may appear only once"),
    ("'/' parameter must appear before '*' parameter", "/ must be ahead of *"),
];

/// A bad target is only to blame if it has parsed, along with its annotation if it has one.
pub(super) fn earliest_error<'a>(source: &Source, parsed: &'a Parsed<Mod>) -> Option<&'a ParseError> {
    use ParseErrorType::*;
    let is_target = |error: &&ParseError| {
        matches!(
            error.error,
            InvalidAssignmentTarget
                | InvalidAugmentedAssignmentTarget
                | InvalidAnnotatedAssignmentTarget
                | InvalidDeleteTarget
        )
    };
    let first = parsed.errors().iter().min_by_key(|error| error.start())?;
    let rest = &source.text[first.end().to_usize()..];
    let reach = match first.error {
        InvalidAnnotatedAssignmentTarget => rest.find(['\n', '=']).unwrap_or(rest.len()),
        _ => rest.len() - rest.trim_start_matches(' ').len(),
    };
    let other = parsed.errors().iter().filter(|error| !is_target(error)).min_by_key(|error| error.start());
    other
        .filter(|other| is_target(&first) && other.start().to_usize() <= first.end().to_usize() + reach)
        .or(Some(first))
}

pub(super) fn first_error(source: &Source, parsed: &Parsed<Mod>) -> Option<CompileError> {
    let earliest = earliest_error(source, parsed);
    if source.text.contains('\t')
        && let Some(line_start) = ambiguous_indentation(source.text, parsed.tokens())
        && earliest.is_none_or(|error| line_start <= error.start())
    {
        let message = "inconsistent use of tabs and spaces in indentation";
        return Some(source.error(TextRange::empty(line_start), message).with_kind(ErrorKind::Tab));
    }
    let Some(error) = earliest else {
        let unknown = parsed.unsupported_syntax_errors().first().map(|error| too_new(source, error));
        return unknown.or_else(|| overlong_integer(source, parsed.tokens()));
    };
    let tokens: Vec<Token> = parsed.tokens().iter().filter(|token| !token.kind().is_trivia()).copied().collect();
    let index = tokens.partition_point(|token| token.start() < error.start());
    let explainer =
        Explainer { source, root: parsed.syntax(), before: &tokens[..index], after: &tokens[index..], error };
    let explained = explainer.hinted().unwrap_or_else(|| explainer.explain());
    Some(if explained.kind == ErrorKind::Syntax {
        tokenizer_error(source, parsed, &tokens, error).unwrap_or(explained)
    } else {
        explained
    })
}

/// An error of the tokenizer outranks one of the grammar, even if it comes later.
fn tokenizer_error(
    source: &Source,
    parsed: &Parsed<Mod>,
    tokens: &[Token],
    first: &ParseError,
) -> Option<CompileError> {
    let lexical = parsed.errors().iter().find_map(|error| match &error.error {
        ParseErrorType::Lexical(lexical) => lexical_error(source, tokens, lexical, error.location)
            .filter(|found| found.kind == ErrorKind::Syntax || error.start() <= first.start())
            .map(|found| (error.start(), found)),
        _ => None,
    });
    let scanned =
        lexical.as_ref().map_or(tokens.len(), |(start, _)| tokens.partition_point(|token| token.start() < *start));
    match (open_brackets(source, &tokens[..scanned]), lexical) {
        (Err(error), _) | (_, Some((_, error))) => Some(error),
        (Ok(open), None) => {
            let opener = open.last()?;
            let is_at_line_end =
                source.text[first.start().to_usize()..].lines().next().is_none_or(|rest| rest.trim().is_empty());
            let is_to_blame = opener.start() <= first.start()
                && (is_at_line_end || source.line(first.start()) > source.line(opener.start()));
            is_to_blame.then(|| source.error(opener, format!("'{}' was never closed", &source.text[opener.range()])))
        }
    }
}

pub(super) struct Explainer<'a> {
    pub source: &'a Source<'a>,
    root: &'a Mod,
    /// The significant tokens on either side of where the error starts.
    pub before: &'a [Token],
    pub after: &'a [Token],
    pub error: &'a ParseError,
}

/// Explains syntax that the parser knows from later versions of Python.
fn too_new(source: &Source, error: &UnsupportedSyntaxError) -> CompileError {
    let message = error.to_string();
    let message = match message.as_str() {
        it if it.starts_with("Cannot use iterable unpacking in a") => {
            "iterable unpacking cannot be used in comprehension"
        }
        it if it.starts_with("Cannot use dictionary unpacking in a") => {
            "dict unpacking cannot be used in dict comprehension"
        }
        _ => "invalid syntax",
    };
    source.error(error.range, message)
}

impl<'a> Explainer<'a> {
    fn explain(&self) -> CompileError {
        use ParseErrorType::*;
        let at = self.error.location;
        let message = match &self.error.error {
            UnexpectedIndentation => {
                let last_space = TextRange::new(at.end().checked_sub(1.into()).unwrap_or_default(), at.end());
                return self.source.error(last_space, "unexpected indent").with_kind(ErrorKind::Indentation);
            }
            OtherError(message) if message.starts_with("Expected an indented block") => return self.missing_block(),
            OtherError(message) if message.starts_with("Expected `except` or") => return self.missing_handler(),
            OtherError(_)
                if self.after.first().is_some_and(|token| token.kind() == TokenKind::Elif) && self.follows_else() =>
            {
                "'elif' block follows an 'else' block"
            }
            OtherError(message) => match REWORDINGS.iter().find(|(theirs, _)| theirs == message) {
                Some((_, ours)) => ours,
                None => return self.unexpected_token(),
            },
            InvalidAssignmentTarget
            | InvalidNamedAssignmentTarget
            | InvalidAugmentedAssignmentTarget
            | InvalidDeleteTarget => {
                return self.invalid_target();
            }
            ExpectedToken { expected: TokenKind::Colon, found: TokenKind::Newline } => "expected ':'",
            ExpectedToken { expected: TokenKind::Colon, .. }
                if self.line_starts_with(&[TokenKind::Def, TokenKind::Else, TokenKind::Try, TokenKind::Finally]) =>
            {
                "expected ':'"
            }
            ExpectedToken { expected: TokenKind::Lpar, .. } => "expected '('",
            ExpectedToken { expected: TokenKind::Else, found } if *found != TokenKind::Colon => {
                let choice = self.innermost(|it| {
                    it.as_if_expr().is_some_and(|it| it.start() < at.start() && it.test.end() <= at.start())
                });
                let span = choice.and_then(Expr::as_if_expr).map_or(at, |it| it.body.range().cover(it.test.range()));
                return self.source.error(span, "expected 'else' after 'if' expression");
            }
            InvalidAnnotatedAssignmentTarget => "illegal target for annotation",
            NonDefaultParamAfterDefaultParam => "parameter without a default follows parameter with a default",
            ParamAfterVarKeywordParam => "arguments cannot follow var-keyword argument",
            IterableUnpackingInComprehension => "iterable unpacking cannot be used in comprehension",
            UnparenthesizedGeneratorExpression => "Generator expression must be parenthesized",
            FStringError(error) => return self.source.error(at, format!("f-string: {error}").replace('`', "'")),
            _ => return self.unexpected_token(),
        };
        self.source.error(self.within_line(at), message)
    }

    /// A newline token would otherwise end on the next line.
    pub fn within_line(&self, at: TextRange) -> TextRange {
        if self.source.text[at].starts_with('\n') { TextRange::empty(at.start()) } else { at }
    }

    /// The tokens of the last logical line in `tokens`.
    pub fn last_line(tokens: &[Token]) -> &[Token] {
        let is_boundary =
            |token: &Token| matches!(token.kind(), TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent);
        tokens.rsplit(is_boundary).next().unwrap_or_default()
    }

    pub fn line_starts_with(&self, keywords: &[TokenKind]) -> bool {
        Self::last_line(self.before).first().is_some_and(|token| keywords.contains(&token.kind()))
    }

    fn missing_block(&self) -> CompileError {
        let colon = self.before.iter().rposition(|token| token.kind() == TokenKind::Colon).unwrap_or(0);
        let Some(keyword) =
            Self::last_line(&self.before[..colon]).iter().find(|token| token.kind() != TokenKind::Async)
        else {
            return self.unexpected_token();
        };
        let clause = match keyword.kind() {
            TokenKind::Def => "function definition".into(),
            TokenKind::Class => "class definition".into(),
            _ => format!("'{}' statement", &self.source.text[keyword.range()]),
        };
        let next = self.after.iter().find(|token| !matches!(token.kind(), TokenKind::Newline | TokenKind::Dedent));
        let at = next.map_or(TextRange::empty(TextSize::of(self.source.text.trim_end_matches('\n'))), Ranged::range);
        let message =
            format!("expected an indented block after {clause} on line {}", self.source.line(keyword.start()));
        self.source.error(at, message).with_kind(ErrorKind::Indentation)
    }

    fn missing_handler(&self) -> CompileError {
        let end = TextRange::empty(TextSize::of(self.source.text.trim_end_matches('\n')));
        let at = self.after.iter().find(|token| !token.range().is_empty()).map_or(end, Ranged::range);
        self.source.error(at, "expected 'except' or 'finally' block")
    }

    /// Whether the last line that starts in the error's column starts with `else`.
    fn follows_else(&self) -> bool {
        let column = |at: TextRange| self.source.position(at).column;
        let above =
            self.before.iter().rfind(|it| !it.range().is_empty() && column(it.range()) == column(self.error.location));
        above.is_some_and(|token| token.kind() == TokenKind::Else)
    }

    fn invalid_target(&self) -> CompileError {
        let at = self.error.location;
        let Some(target) = self.innermost(|expression| expression.range() == at) else {
            return self.unexpected_token();
        };
        let noun = describe(target);
        let message = match self.error.error {
            ParseErrorType::InvalidDeleteTarget => format!("cannot delete {noun}"),
            ParseErrorType::InvalidNamedAssignmentTarget => format!("cannot use assignment expressions with {noun}"),
            ParseErrorType::InvalidAugmentedAssignmentTarget => {
                format!("'{noun}' is an illegal expression for augmented assignment")
            }
            _ if target.is_yield_expr() && self.before.last().is_none_or(|token| token.kind() != TokenKind::Lpar) => {
                "assignment to yield expression not possible".into()
            }
            _ => {
                let is_first_target = Self::last_line(self.before).iter().all(|token| token.kind() != TokenKind::Equal);
                let rest = self.after.iter().skip_while(|token| token.start() < at.end());
                let mut rest = rest.map(Token::kind).take_while(|&kind| kind != TokenKind::Newline);
                let is_last_target = rest.next() == Some(TokenKind::Equal) && rest.all(|kind| kind != TokenKind::Equal);
                let hint = if is_first_target && is_last_target && could_be_compared(target) {
                    " here. Maybe you meant '==' instead of '='?"
                } else {
                    ""
                };
                format!("cannot assign to {noun}{hint}")
            }
        };
        self.source.error(at, message)
    }

    /// Guesses at what was meant, or says "invalid syntax".
    fn unexpected_token(&self) -> CompileError {
        let next = self.after.iter().find(|token| !token.range().is_empty());
        let (Some(previous), Some(next)) = (self.before.last(), next) else {
            return self.source.error(self.within_line(self.error.location), "invalid syntax");
        };
        let word = &self.source.text[previous.range()];
        let is_in_brackets = open_brackets(self.source, self.before).is_ok_and(|open| !open.is_empty());
        let starts_here =
            |start| self.outermost(|it| it.start() == start && !it.range().is_empty() && !it.is_tuple_expr());
        let left = self.outermost(|it| it.end() == previous.end() && !it.is_tuple_expr());

        if let (Some(left), Some(right)) = (left, starts_here(next.start())) {
            if matches!(word, "print" | "exec") && left.is_name_expr() {
                let message = format!("Missing parentheses in call to '{word}'. Did you mean {word}(...)?");
                return self.source.error(left.range().cover(right.range()), message);
            }
            let is_operand = next.kind().is_singleton() || !next.kind().is_keyword();
            if is_in_brackets && is_operand && self.error.error != ParseErrorType::ExpectedExpression {
                return self
                    .source
                    .error(left.range().cover(right.range()), "invalid syntax. Perhaps you forgot a comma?");
            }
        }
        if next.kind().as_augmented_assign_operator().is_some()
            && let Some(tuple) = self.outermost(|it| it.is_tuple_expr() && it.range().contains_range(previous.range()))
            && !is_in_brackets
        {
            return self.source.error(tuple, "'tuple' is an illegal expression for augmented assignment");
        }
        if next.kind() == TokenKind::Equal
            && (is_in_brackets || self.line_starts_with(&[TokenKind::If, TokenKind::Elif, TokenKind::While]))
            && let (Some(left), Some(value)) = (left, self.after.get(1))
        {
            let end = starts_here(value.start()).map_or(value.end(), Ranged::end);
            if left.is_name_expr() {
                let message = "invalid syntax. Maybe you meant '==' or ':=' instead of '='?";
                return self.source.error(TextRange::new(left.start(), end), message);
            }
            if could_be_compared(left) {
                let message = format!("cannot assign to {} here. Maybe you meant '==' instead of '='?", describe(left));
                return self.source.error(left, message);
            }
        }
        self.source.error(self.within_line(next.range()), "invalid syntax")
    }

    fn outermost(&self, accepts: impl Fn(&Expr) -> bool) -> Option<&'a Expr> {
        self.search(accepts).first().copied()
    }

    pub fn innermost(&self, accepts: impl Fn(&Expr) -> bool) -> Option<&'a Expr> {
        self.search(accepts).last().copied()
    }

    fn search(&self, accepts: impl Fn(&Expr) -> bool) -> Vec<&'a Expr> {
        let mut search = Search { accepts, found: Vec::new() };
        match self.root {
            Mod::Module(module) => with_stack(|| search.visit_body(&module.body)),
            Mod::Expression(expression) => search.visit_expr(&expression.body),
        }
        search.found
    }
}

struct Search<'a, F> {
    accepts: F,
    found: Vec<&'a Expr>,
}

impl<'a, F: Fn(&Expr) -> bool> Visitor<'a> for Search<'a, F> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        if (self.accepts)(expression) {
            self.found.push(expression);
        }
        with_stack(|| visitor::walk_expr(self, expression));
    }
}

/// Whether `expression = ...` is likely a mistyped `==`.
fn could_be_compared(expression: &Expr) -> bool {
    use Expr::*;
    match expression {
        UnaryOp(unary) => unary.op != self::UnaryOp::Not,
        Compare(_) | BoolOp(_) | If(_) | Lambda(_) | Generator(_) | Tuple(_) | List(_) => false,
        _ => !matches!(expression, BooleanLiteral(_) | NoneLiteral(_)),
    }
}

fn describe(expression: &Expr) -> &'static str {
    match expression {
        Expr::Attribute(_) => "attribute",
        Expr::Subscript(_) => "subscript",
        Expr::Starred(_) => "starred",
        Expr::List(_) => "list",
        Expr::Tuple(_) => "tuple",
        Expr::Lambda(_) => "lambda",
        Expr::Call(_) => "function call",
        Expr::Generator(_) => "generator expression",
        Expr::Yield(_) | Expr::YieldFrom(_) => "yield expression",
        Expr::Await(_) => "await expression",
        Expr::ListComp(_) => "list comprehension",
        Expr::SetComp(_) => "set comprehension",
        Expr::DictComp(_) => "dict comprehension",
        Expr::Dict(_) => "dict literal",
        Expr::Set(_) => "set display",
        Expr::FString(_) => "f-string expression",
        Expr::TString(_) => "t-string expression",
        Expr::NoneLiteral(_) => "None",
        Expr::BooleanLiteral(literal) if literal.value => "True",
        Expr::BooleanLiteral(_) => "False",
        Expr::EllipsisLiteral(_) => "ellipsis",
        Expr::NumberLiteral(_) | Expr::StringLiteral(_) | Expr::BytesLiteral(_) => "literal",
        Expr::Compare(_) => "comparison",
        Expr::If(_) => "conditional expression",
        Expr::Named(_) => "named expression",
        _ => "expression",
    }
}
