//! The errors that CPython's tokenizer reports: of brackets, strings, indentation and stray characters.
//!
//! Invariant: apart from [`ambiguous_indentation`] and [`overlong_integer`], this changes the wording of the
//! parser's verdict, never the verdict.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_parser::{InterpolatedStringErrorType, LexicalErrorType};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::error::{CompileError, ErrorKind};
use crate::source::Source;

/// Converting decimal digits takes more than linear time.
const MAX_DECIMAL_DIGITS: usize = 4_300;

pub(super) fn overlong_integer(source: &Source, tokens: &[Token]) -> Option<CompileError> {
    tokens.iter().filter(|token| token.kind() == TokenKind::Int).find_map(|token| {
        let text = &source.text[token.range()];
        let digits = text.bytes().filter(u8::is_ascii_digit).count();
        (!text.starts_with('0') && digits > MAX_DECIMAL_DIGITS).then(|| {
            let message = format!(
                "Exceeds the limit ({MAX_DECIMAL_DIGITS} digits) for integer string conversion: value has {digits} \
                 digits; consider hexadecimal for huge integer literals"
            );
            source.error(token, message)
        })
    })
}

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
    let literal = || tokens.iter().find(|token| token.range().contains_range(at)).map_or(at, Ranged::range);
    Some(match error {
        LexicalErrorType::Eof if source.text.ends_with("\\\n") => {
            source.error(TextRange::empty(TextSize::of(source.text) - TextSize::new(1)), "unexpected EOF while parsing")
        }
        LexicalErrorType::Eof => return None,
        LexicalErrorType::UnclosedStringError => unterminated_string(source, at, "string"),
        LexicalErrorType::FStringError(UnterminatedString | UnterminatedTripleQuotedString) => {
            let opener =
                tokens.iter().rfind(|token| token.kind() == TokenKind::FStringStart && token.start() <= at.start());
            unterminated_string(source, opener.map_or(at, |opener| opener.range().cover(at)), "f-string")
        }
        LexicalErrorType::IndentationError => unmatched_dedent(source, at),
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
        LexicalErrorType::OtherError(_) if text.starts_with(|first: char| first.is_ascii_digit()) => {
            let base = match text.get(..2) {
                Some("0x" | "0X") => "hexadecimal",
                Some("0o" | "0O") => "octal",
                Some("0b" | "0B") => "binary",
                _ => "decimal",
            };
            let next = one_character(source.text, at.end());
            match &source.text[next] {
                digit if digit.parse::<u8>().is_ok() => {
                    source.error(next, format!("invalid digit '{digit}' in {base} literal"))
                }
                _ => source
                    .error(one_character(source.text, at.end() - TextSize::new(1)), format!("invalid {base} literal")),
            }
        }
        LexicalErrorType::InvalidByteLiteral => {
            source.error(literal(), "bytes can only contain ASCII literal characters")
        }
        LexicalErrorType::UnicodeError => {
            source.error(literal(), "(unicode error) malformed or unknown escape sequence")
        }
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

fn unmatched_dedent(source: &Source, indentation: TextRange) -> CompileError {
    let rest = source.text[indentation.end().to_usize()..].lines().next().unwrap_or_default();
    let line_end = TextRange::empty(indentation.end() + TextSize::of(rest));
    source.error(line_end, "unindent does not match any outer indentation level").with_kind(ErrorKind::Indentation)
}

/// The start of the first line whose block depends on whether a tab is one column wide or eight. The parser assumes
/// other widths, so it accepts some such lines.
pub(super) fn ambiguous_indentation(text: &str, tokens: &[Token]) -> Option<TextSize> {
    use TokenKind::{Dedent, Indent, Newline, Unknown};
    let (mut open, mut starts_line) = (vec![(0, 0)], true);
    for token in tokens.iter().filter(|it| !it.kind().is_trivia() && !matches!(it.kind(), Indent | Dedent | Unknown)) {
        if !std::mem::replace(&mut starts_line, token.kind() == Newline) {
            continue;
        }
        let before = &text[..token.start().to_usize()];
        let line_start = before.trim_end_matches([' ', '\t']);
        if line_start.ends_with("\\\n") {
            continue;
        }
        let indentation = &before[line_start.len()..];
        let advance = |width: usize, byte| if byte == b'\t' { (width + 1).next_multiple_of(8) } else { width + 1 };
        let (wide, narrow) = (indentation.bytes().fold(0, advance), indentation.len());
        let kept = open.partition_point(|&(outer, _)| outer <= wide);
        let (outer_wide, outer_narrow) = open[kept - 1];
        let is_unmatched_dedent = kept < open.len() && wide != outer_wide;
        if !is_unmatched_dedent && wide.cmp(&outer_wide) != narrow.cmp(&outer_narrow) {
            return Some(TextSize::of(line_start));
        }
        open.truncate(kept);
        open.extend((wide > outer_wide).then_some((wide, narrow)));
    }
    None
}
