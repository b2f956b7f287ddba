//! Syntax errors: from the compiler's form to an exception, and from that to a report.

use super::text_or;
use crate::classes::exception_fields::field;
use crate::system::call_embedded;
use sidewinder_compiler::{CodeUnit, CompileError, ErrorKind};
use sidewinder_core::prelude::*;
use std::sync::Arc;

/// The exception for a `source` that did not compile. That is empty for a tree.
pub fn syntax_error(error: CompileError, filename: Str, source: &str) -> Exception {
    let class = match error.kind {
        ErrorKind::Syntax => Type::SyntaxError,
        ErrorKind::Indentation => Type::IndentationError,
        ErrorKind::Tab => Type::TabError,
        ErrorKind::Incomplete => Type::_IncompleteInputError,
        ErrorKind::InvalidValue => Type::ValueError,
        ErrorKind::InvalidType => Type::TypeError,
        ErrorKind::OutOfMemory => Type::MemoryError,
        ErrorKind::Unsupported => {
            let line = error.position.map(|position| format!(", line {}", position.line)).unwrap_or_default();
            return Type::NotImplementedError.error(format!("{} ({filename}{line})", error.message));
        }
    };
    let exception = class.error(&error.message);
    let Some(position) = error.position else { return exception };
    let source = source.replace("\r\n", "\n");
    let line = |number: u32| source.split(['\n', '\r']).nth((number as usize).saturating_sub(1)).unwrap_or_default();
    let offset = |number: u32, column: u32| {
        let (text, column) = (line(number), column as usize);
        from_length(
            1 + text.char_indices().take_while(|&(at, _)| at < column).count() + column.saturating_sub(text.len()),
        )
    };
    let location = Tuple::new(&[
        filename.value(),
        from_i64(position.line.into()),
        offset(position.line, position.column),
        if source.is_empty() { NONE } else { Str::from(format!("{}\n", line(position.line))).value() },
        from_i64(position.end_line.into()),
        offset(position.end_line, position.end_column),
    ]);
    exception.set_args(Tuple::pair(exception.args().get(0), location.value()));
    exception
}

/// Issues the warnings of a unit that has just been compiled from `source`. A filter may make one a `SyntaxError`.
#[collects]
pub(crate) fn issue_warnings(cx: Cx, unit: Arc<CodeUnit>, source: Value) -> Result<()> {
    for index in 0..unit.warnings.len() {
        let line = from_i64(unit.warnings[index].position.map_or(1, |position| position.line).into());
        let filename = Str::from_text(&unit.filename);
        let arguments = vec![Str::from_text(&unit.warnings[index].message).value(), filename.value(), line];
        if let Some(message) = Str::of(call_embedded(cx, "_warnings", "_syntax_warning", arguments)?) {
            let error = CompileError { message: message.to_string(), ..unit.warnings[index].clone() };
            return Err(syntax_error(
                error,
                filename,
                &Str::of(source).map(|text| text.to_string()).unwrap_or_default(),
            ));
        }
    }
    Ok(())
}

#[collects]
pub(super) fn summarize(cx: Cx, error: Exception, class_name: String) -> String {
    let file = shown(cx, error, "filename");
    let line = shown(cx, error, "lineno");
    let message = shown(cx, error, "msg").unwrap_or_else(|| "<no detail available>".to_owned());
    let quoted = Str::of(field(error, "text")).map(|text| quote(error, &text.to_string())).unwrap_or_default();
    match (file, line) {
        (file, Some(line)) => {
            let file = file.as_deref().unwrap_or("<string>");
            format!("  File \"{file}\", line {line}\n{quoted}{class_name}: {message}\n")
        }
        (Some(file), None) => format!("{quoted}{class_name}: {message} ({file})\n"),
        (None, None) => format!("{quoted}{class_name}: {message}\n"),
    }
}

#[collects]
fn shown(cx: Cx, error: Exception, name: &'static str) -> Option<String> {
    let value = Some(field(error, name)).filter(|&value| value != NONE)?;
    Some(text_or(cx, value, "<unknown>")).filter(|text| !text.is_empty())
}

/// The line, and under it the carets, unless they would start in its indentation.
fn quote(error: Exception, text: &str) -> String {
    let line = text.trim_end_matches('\n');
    let trimmed = line.trim_start_matches([' ', '\n', '\x0c']);
    let (length, indent) = (line.chars().count(), line.len() - trimmed.len());
    let index = |name| Some(usize::try_from(field(error, name).int()?).ok()?.checked_sub(1)?.min(length));
    let Some(start) = index("offset").filter(|&start| start >= indent) else { return format!("    {trimmed}\n") };
    let end = if field(error, "lineno") == field(error, "end_lineno") { index("end_offset") } else { Some(length) };
    let padding: String = trimmed
        .chars()
        .take(start - indent)
        .map(|character| if character.is_whitespace() { character } else { ' ' })
        .collect();
    format!("    {trimmed}\n    {padding}{}\n", "^".repeat(end.unwrap_or(0).saturating_sub(start).max(1)))
}
