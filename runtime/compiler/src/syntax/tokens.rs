//! The errors that CPython's tokenizer reports: of brackets, strings, indentation and stray characters.
//!
//! Invariant: this runs only on source that the parser has rejected, so it changes the wording but never the verdict.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_parser::{InterpolatedStringErrorType, LexicalErrorType};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::error::{CompileError, ErrorKind};
use crate::source::Source;

pub(super) fn one_character(text: &str, at: TextSize) -> TextRange {
    TextRange::at(at, text[at.to_usize()..].chars().next().map(TextSize::of).unwrap_or_default())
}

/// Matches the brackets of `tokens`. Returns those left open, or the error of the first closer that does not fit.
pub(super) fn open_brackets(source: &Source, tokens: &[Token]) -> Result<Vec<Token>, CompileError> {
    let mut open: Vec<Token> = Vec::new();
    for token in tokens {
        let expected = match token.kind() {
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                open.push(*token);
                continue;
            }
            TokenKind::Rpar => TokenKind::Lpar,
            TokenKind::Rsqb => TokenKind::Lsqb,
            TokenKind::Rbrace => TokenKind::Lbrace,
            _ => continue,
        };
        let closer = &source.text[token.range()];
        let opener = open.pop().ok_or_else(|| source.error(token, format!("unmatched '{closer}'")))?;
        if opener.kind() != expected {
            let (text, line) = (&source.text[opener.range()], source.line(opener.start()));
            let place = if line == source.line(token.start()) { String::new() } else { format!(" on line {line}") };
            let message = format!("closing parenthesis '{closer}' does not match opening parenthesis '{text}'{place}");
            return Err(source.error(token, message));
        }
    }
    Ok(open)
}

/// `None` for an error that CPython leaves to its parser.
pub(super) fn lexical_error(
    source: &Source,
    tokens: &[Token],
    error: &LexicalErrorType,
    at: TextRange,
) -> Option<CompileError> {
    use InterpolatedStringErrorType::{UnterminatedString, UnterminatedTripleQuotedString};
    let text = &source.text[at];
    Some(match error {
        LexicalErrorType::Eof => return None,
        LexicalErrorType::UnclosedStringError => unterminated_string(source, at, "string"),
        LexicalErrorType::FStringError(UnterminatedString | UnterminatedTripleQuotedString) => {
            let opener =
                tokens.iter().rfind(|token| token.kind() == TokenKind::FStringStart && token.start() <= at.start());
            unterminated_string(source, opener.map_or(at, |opener| opener.range().cover(at)), "f-string")
        }
        LexicalErrorType::IndentationError => indentation_error(source, tokens, at),
        LexicalErrorType::UnrecognizedToken { tok } if tok.is_ascii_graphic() => return None,
        LexicalErrorType::UnrecognizedToken { tok } => {
            let code = u32::from(*tok);
            if tok.escape_debug().len() == 1 {
                source.error(at, format!("invalid character '{tok}' (U+{code:04X})"))
            } else {
                source.error(at, format!("invalid non-printable character U+{code:04X}"))
            }
        }
        LexicalErrorType::LineContinuationError => {
            source.error(one_character(source.text, at.end()), "unexpected character after line continuation character")
        }
        LexicalErrorType::OtherError(_) if text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit()) => {
            let message =
                "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers";
            source.error(one_character(source.text, at.start()), message)
        }
        LexicalErrorType::UnicodeError => source.error(at, "(unicode error) malformed or unknown escape sequence"),
        _ => source.error(at, error.to_string().replace('`', "'")),
    })
}

fn unterminated_string(source: &Source, at: TextRange, noun: &str) -> CompileError {
    let quoted = source.text[at].trim_start_matches(char::is_alphabetic);
    let is_triple = quoted.starts_with("'''") || quoted.starts_with("\"\"\"");
    let line = source.line(at.end() - TextSize::new(source.text[at].ends_with('\n').into()));
    let message = format!(
        "unterminated {}{noun} literal (detected at line {line})",
        if is_triple { "triple-quoted " } else { "" }
    );
    source.error(one_character(source.text, at.start()), message)
}

/// A line whose indentation matches an open block's if tabs are eight wide, but not otherwise, is a `TabError`.
fn indentation_error(source: &Source, tokens: &[Token], at: TextRange) -> CompileError {
    let width = |indentation: &str| {
        indentation
            .chars()
            .fold(0_usize, |width, it| if it == '\t' { (width + 1).next_multiple_of(8) } else { width + 1 })
    };
    let mut open = Vec::new();
    for token in tokens.iter().take_while(|token| token.start() < at.start()) {
        match token.kind() {
            TokenKind::Indent => open.push(width(&source.text[token.range()])),
            TokenKind::Dedent => drop(open.pop()),
            _ => {}
        }
    }
    let found = width(&source.text[at]);
    if open.contains(&found) || open.last().is_some_and(|&innermost| found > innermost) {
        let at = TextRange::empty(at.start());
        return source.error(at, "inconsistent use of tabs and spaces in indentation").with_kind(ErrorKind::Tab);
    }
    let rest = source.text[at.end().to_usize()..].lines().next().unwrap_or_default();
    let line_end = TextRange::empty(at.end() + TextSize::of(rest));
    source.error(line_end, "unindent does not match any outer indentation level").with_kind(ErrorKind::Indentation)
}
