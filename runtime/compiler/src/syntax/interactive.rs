//! What a prompt needs to know: whether its input is one statement, and whether more lines may follow.
//!
//! Invariant: input is incomplete only if nothing is wrong before its end.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{Mod, Stmt};
use ruff_python_parser::{ParseErrorType, Parsed};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::messages::earliest_error;
use crate::Mode;
use crate::error::{CompileError, ErrorKind};
use crate::source::Source;

fn incomplete(error: CompileError) -> CompileError {
    CompileError { kind: ErrorKind::Incomplete, message: "incomplete input".into(), ..error }
}

/// Relabels `error` if the options ask for that, and more text could mend it.
pub(super) fn unless_incomplete(source: &Source, parsed: &Parsed<Mod>, error: CompileError) -> CompileError {
    use TokenKind::{Dedent, EndOfFile, Newline};
    let first = earliest_error(source, parsed);
    let Some(first) = first.filter(|_| source.options.reports_incomplete_input) else { return error };
    let is_written =
        |token: &&Token| !token.kind().is_trivia() && !matches!(token.kind(), Newline | Dedent | EndOfFile);
    let written = parsed.tokens().iter().filter(is_written).rfind(|token| !token.range().is_empty());
    let end = written.map(Ranged::end).unwrap_or_default();
    let ends_line =
        parsed.tokens().iter().any(|it| it.kind() == Newline && it.start() >= end && !it.range().is_empty());
    let is_continued = source.text.strip_suffix('\n').unwrap_or(source.text).ends_with('\\');

    let needs_more = match &first.error {
        ParseErrorType::OtherError(message) if message.starts_with("Expected an indented block") => {
            first.start() >= end
        }
        ParseErrorType::OtherError(message) if message.starts_with("Expected `except` or") => first.start() >= end,
        ParseErrorType::OtherError(message) if message.ends_with("after decorator") => first.start() >= end,
        _ if error.message.starts_with("unterminated triple-quoted") => true,
        _ if error.message.starts_with("unterminated") => is_continued,
        ParseErrorType::Lexical(_) if is_continued && first.end() >= end => true,
        _ => first.start() >= end && !ends_line,
    };
    if needs_more { incomplete(error) } else { error }
}

/// Checks a text that has parsed.
pub(super) fn check_ending(source: &Source, parsed: &Parsed<Mod>, mode: Mode) -> Result<(), CompileError> {
    let Mod::Module(module) = parsed.syntax() else { return Ok(()) };
    let is_open = match (&module.body[..], mode) {
        ([], Mode::Interactive) => true,
        ([first, .., last], Mode::Interactive)
            if let Some(line_end) =
                parsed.tokens().iter().find(|it| it.kind() == TokenKind::Newline && it.end() >= first.end())
                && line_end.end() <= last.start() =>
        {
            let at = TextRange::empty(line_end.start());
            return Err(source.error(at, "multiple statements found while compiling a single statement"));
        }
        ([only], Mode::Interactive) if is_compound(only) && !ends_its_line(&source.text[only.end().into()..]) => {
            let has_block = parsed.tokens().iter().rev().take(3).any(|token| token.kind() == TokenKind::Dedent);
            source.options.keeps_blocks_open || !has_block
        }
        _ => false,
    };
    if !is_open {
        return Ok(());
    }
    let error = source.error(TextRange::empty(TextSize::of(source.text)), "invalid syntax");
    Err(if source.options.reports_incomplete_input { incomplete(error) } else { error })
}

/// Whether `rest`, which follows the last statement, has a line end and then no indentation.
fn ends_its_line(rest: &str) -> bool {
    rest.rsplit_once('\n').is_some_and(|(_, last)| !last.starts_with([' ', '\t']))
}

fn is_compound(statement: &Stmt) -> bool {
    use Stmt::{ClassDef, For, FunctionDef, If, Match, Try, While, With};
    matches!(statement, FunctionDef(_) | ClassDef(_) | For(_) | While(_) | If(_) | With(_) | Match(_) | Try(_))
}
