//! The mistakes that CPython names, or blames on another token than the parser does.
//!
//! Invariant: a rule sees only the parser's first error and the tokens around it, and changes wording and place only.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{Expr, Number};
use ruff_python_parser::{InterpolatedStringErrorType, ParseErrorType};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::messages::Explainer;
use crate::error::CompileError;

const INVALID: &str = "invalid syntax";

type Hint = Option<(TextRange, String)>;

fn hint(at: impl Ranged, message: impl Into<String>) -> Hint {
    Some((at.range(), message.into()))
}

/// The tokens that are outside all the brackets that open and close within `tokens`, which may run backwards.
fn outermost<'t>(tokens: impl Iterator<Item = &'t Token>, is_backwards: bool) -> impl Iterator<Item = &'t Token> {
    let mut depth = 0;
    tokens.filter(move |token| {
        let was_outside = depth == 0;
        let (opens, closes) = (is_opener(token), is_closer(token));
        let (enters, leaves) = if is_backwards { (closes, opens) } else { (opens, closes) };
        depth = (depth + i32::from(enters) - i32::from(leaves)).max(0);
        was_outside && !enters
    })
}

fn is_opener(token: &Token) -> bool {
    matches!(token.kind(), TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace)
}

fn is_closer(token: &Token) -> bool {
    matches!(token.kind(), TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace)
}

impl Explainer<'_> {
    pub fn hinted(&self) -> Option<CompileError> {
        let found = self.known_error().or_else(|| self.known_message()).or_else(|| self.known_tokens());
        found.map(|(at, message)| self.source.error(self.within_line(at), message))
    }

    /// The first token after what the parser blames.
    fn following(&self) -> Option<&Token> {
        self.after.iter().find(|token| token.start() >= self.error.end())
    }

    fn opener(&self) -> Option<&Token> {
        outermost(Self::last_line(self.before).iter().rev(), true).find(|token| is_opener(token))
    }

    fn closer(&self) -> Option<&Token> {
        outermost(self.after.iter(), false).find(|token| is_closer(token))
    }

    /// The tokens before the error in the same item of a list.
    fn item(&self) -> &[Token] {
        let line = Self::last_line(self.before);
        let boundary = outermost(line.iter().rev(), true).find(|it| is_opener(it) || it.kind() == TokenKind::Comma);
        &line[boundary.map_or(0, |boundary| line.partition_point(|token| token.start() <= boundary.start()))..]
    }

    fn is_inside(&self, bracket: TokenKind) -> bool {
        self.opener().is_some_and(|opener| opener.kind() == bracket)
    }

    fn known_error(&self) -> Hint {
        use ParseErrorType::*;
        let (at, previous) = (self.error.location, self.before.last());
        let follows = |kind| previous.is_some_and(|token| token.kind() == kind);
        match &self.error.error {
            ExpectedKeywordParam if self.line_starts_with(&[TokenKind::Def, TokenKind::Async]) => {
                let star =
                    self.after.iter().take(1).chain(self.before.iter().rev()).find(|it| it.kind() == TokenKind::Star);
                hint(star?, "named arguments must follow bare *")
            }
            ExpectedKeywordParam => hint(self.following()?, "named arguments must follow bare *"),
            VarParameterWithDefault if self.item().iter().any(|token| token.kind() == TokenKind::DoubleStar) => {
                hint(at, "var-keyword argument cannot have default value")
            }
            VarParameterWithDefault => hint(at, "var-positional argument cannot have default value"),
            PositionalAfterKeywordArgument => hint(self.closer()?, "positional argument follows keyword argument"),
            PositionalAfterKeywordUnpacking => {
                hint(self.closer()?, "positional argument follows keyword argument unpacking")
            }
            InvalidArgumentUnpackingOrder => {
                hint(previous?.range().cover(at), "iterable argument unpacking follows keyword argument unpacking")
            }
            InvalidStarredExpressionUsage
                if self.following()?.kind() == TokenKind::Colon && !follows(TokenKind::Rarrow) =>
            {
                hint(self.following()?, INVALID)
            }
            InvalidStarredExpressionUsage if follows(TokenKind::Lpar) => hint(at, "cannot use starred expression here"),
            InvalidStarredExpressionUsage if follows(TokenKind::Colon) && self.is_inside(TokenKind::Lbrace) => {
                hint(at, "cannot use a starred expression in a dictionary value")
            }
            InvalidStarredExpressionUsage | ExpectedExpression if follows(TokenKind::Rarrow) => {
                hint(previous?, "expected ':'")
            }
            InvalidStarredExpressionUsage => hint(self.after.first()?, INVALID),
            InvalidStarPatternUsage if follows(TokenKind::Colon) => hint(at, INVALID),
            InvalidStarPatternUsage | UnparenthesizedNamedExpression => hint(self.following()?, INVALID),
            UnparenthesizedTupleExpression => {
                hint(outermost(self.after.iter(), false).find(|token| token.kind() == TokenKind::Comma)?, INVALID)
            }
            InvalidMatchPatternTarget if follows(TokenKind::As) => hint(at, "cannot use '_' as a target"),
            ExpectedImaginaryNumber => hint(at, "imaginary number required in complex literal"),
            ExpectedRealNumber if !at.is_empty() => hint(at, "real number required in complex literal"),
            EmptyTypeParams => hint(at, "Type parameter list cannot be empty"),
            EmptyImportNames if self.after.first()?.kind() == TokenKind::Newline => {
                hint(at, "Expected one or more names after 'import'")
            }
            FStringError(InterpolatedStringErrorType::InvalidConversionFlag) => match &self.source.text[at] {
                "}" | ":" => hint(at, "f-string: missing conversion character"),
                flag => hint(at, format!("f-string: invalid conversion character '{flag}': expected 's', 'r', or 'a'")),
            },
            _ => None,
        }
    }

    fn known_message(&self) -> Hint {
        let (ParseErrorType::OtherError(message), at) = (&self.error.error, self.error.location) else { return None };
        match message.as_str() {
            "Expected a parameter name" => {
                let message = match &self.source.text[at] {
                    text if text.starts_with('*') => "cannot assign to iterable argument unpacking".into(),
                    constant @ ("True" | "False" | "None") => {
                        format!("cannot assign to {constant}")
                    }
                    _ => "expression cannot contain assignment, perhaps you meant \"==\"?".into(),
                };
                hint(at.cover(self.following()?.range()), message)
            }
            "Trailing comma not allowed" if self.line_starts_with(&[TokenKind::From]) => {
                hint(self.following()?, "trailing comma not allowed without surrounding parentheses")
            }
            "Trailing comma not allowed" | "Invalid mapping pattern key" => hint(self.following()?, INVALID),
            "Bytes literal cannot be mixed with non-bytes literals" => {
                hint(self.following()?, "cannot mix bytes and nonbytes literals")
            }
            "Star import cannot be parenthesized" | "Star import must be the only import" => {
                hint(self.after.get(1)?, INVALID)
            }
            _ => None,
        }
    }

    fn known_tokens(&self) -> Hint {
        use TokenKind::*;
        let (item, next) = (self.item(), self.after.first()?);
        let (previous, first) = (self.before.last(), item.first());
        let kinds: Vec<_> = item.iter().map(Token::kind).collect();
        let in_parameters = self.line_starts_with(&[Def, Async]) && self.is_inside(Lpar);
        let is_missing = self.error.error == ParseErrorType::ExpectedExpression;
        let from_item = |end: &Token| first.unwrap_or(end).range().cover(end.range());
        match (&kinds[..], next.kind()) {
            ([], Lpar) if in_parameters => hint(next, "Function parameters cannot be parenthesized"),
            ([.., Equal], Comma | Rpar) if in_parameters => hint(previous?, "expected default value expression"),
            ([Name, Equal], Comma | Rpar) if self.is_inside(Lpar) => {
                hint(from_item(previous?), "expected argument value expression")
            }
            ([], DoubleStar) if self.is_inside(Lpar) && is_missing => {
                hint(next, "cannot use double starred expression here")
            }
            ([Star], Comma | Rpar) if is_missing => hint(next, "Invalid star expression"),
            ([DoubleStar, ..], Equal) if self.is_inside(Lpar) => {
                hint(from_item(next), "cannot assign to keyword argument unpacking")
            }
            ([Name, Equal, ..], For) if self.is_inside(Lpar) => {
                hint(from_item(&item[1]), "invalid syntax. Maybe you meant '==' or ':=' instead of '='?")
            }
            ([_, ..], For)
                if !self.is_inside(Lpar) && self.opener()?.end() < first?.start() && !kinds.contains(&Colon) =>
            {
                let target = TextRange::new(self.opener()?.end(), previous?.end());
                hint(target, "did you forget parentheses around the comprehension target?")
            }
            ([], Rbrace)
                if self
                    .before
                    .iter()
                    .rev()
                    .nth(1)
                    .is_some_and(|it| matches!(it.kind(), FStringStart | FStringMiddle)) =>
            {
                hint(next, "f-string: valid expression required before '}'")
            }
            ([.., Colon], Comma | Rbrace) if self.is_inside(Lbrace) && is_missing => {
                hint(previous?, "expression expected after dictionary key and ':'")
            }
            ([_, ..], Comma | Rbrace) if self.expected(Colon) => {
                hint(self.last_character(previous?), "':' expected after dictionary key")
            }
            _ if self.expected(In) && self.opener().is_some() => hint(next, "'in' expected after for-loop variables"),
            ([Star, Name], Colon) if self.expected(Rsqb) => hint(next, "cannot use bound with TypeVarTuple"),
            ([DoubleStar, Name], Colon) if self.expected(Rsqb) => hint(next, "cannot use bound with ParamSpec"),
            ([.., As, Name], Dot) => {
                let message = match Self::last_line(self.before).first()?.kind() {
                    Import | From => "cannot use attribute as import target",
                    Except => "cannot use except statement with attribute",
                    _ => "cannot use attribute as pattern target",
                };
                hint(previous?.range().cover(self.after.get(1)?.range()), message)
            }
            ([_, ..], Not) if self.error.error == ParseErrorType::SimpleStatementsOnSameLine => {
                hint(self.after.get(1)?, INVALID)
            }
            ([Import, ..], From) => {
                hint(from_item(self.after.get(1)?), "Did you mean to use 'from ... import ...' instead?")
            }
            ([.., Less], Greater) if previous?.end() == next.start() => {
                hint(previous?.range().cover(next.range()), "invalid syntax.  Maybe you meant '!=' instead of '<>'?")
            }
            ([_, .., Else], Pass | Return | Break | Continue | Raise | Del | Assert | Import | Newline)
                if kinds.contains(&If) =>
            {
                hint(next, "expected expression after 'else', but statement is given")
            }
            ([.., Int | Float | Complex], kind)
                if (kind == Name || kind.is_keyword()) && previous?.end() == next.start() =>
            {
                let number = self.innermost(|it| it.end() == next.start()).and_then(Expr::as_number_literal_expr);
                let is_imaginary = number.is_some_and(|it| matches!(it.value, Number::Complex { .. }));
                let last = self.last_character(previous?);
                match self.source.text[next.range()].starts_with('_') {
                    _ if is_imaginary => hint(last, "invalid imaginary literal"),
                    true => hint(TextRange::empty(next.start()), "invalid decimal literal"),
                    false => hint(last, "invalid decimal literal"),
                }
            }
            _ => Option::None,
        }
    }

    fn expected(&self, kind: TokenKind) -> bool {
        matches!(self.error.error, ParseErrorType::ExpectedToken { expected, .. } if expected == kind)
    }

    fn last_character(&self, token: &Token) -> TextRange {
        let width = self.source.text[token.range()].chars().next_back().map(TextSize::of).unwrap_or_default();
        TextRange::new(token.end() - width, token.end())
    }
}
