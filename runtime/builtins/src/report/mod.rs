//! What is printed for an exception that nothing caught. Invariant: making the report never fails, whatever the
//! exception's own methods do.

mod excerpt;
mod hooks;
mod stack;
mod suggestion;
mod syntax;

use crate::classes::exception_group::members;
use crate::classes::module_of;
pub(crate) use hooks::install;
pub use hooks::{report_uncaught, report_unraisable};
use sidewinder_core::prelude::*;
use std::collections::HashSet;
pub(crate) use syntax::issue_warnings;
pub use syntax::syntax_error;

const CAUSED: &str = "\nThe above exception was the direct cause of the following exception:\n\n";
const INTERRUPTED: &str = "\nDuring handling of the above exception, another exception occurred:\n\n";

const GROUP_END: &str = "+------------------------------------\n";
const MAX_GROUP_WIDTH: usize = 15;
const MAX_GROUP_DEPTH: usize = 10;

/// The report ends with a newline.
#[collects]
pub fn report_exception(cx: Cx, exception: Exception) -> String {
    report_chain(cx, exception, 0)
}

/// `depth` counts the groups around it.
#[collects]
fn report_chain(cx: Cx, newest: Exception, depth: usize) -> String {
    let mut chain: Vec<(Exception, bool)> = chain_from(newest);
    let mut report = String::new();
    while let Some((link, is_cause)) = chain.pop() {
        let part =
            if link.is(Type::BaseExceptionGroup) { report_group(cx, link, depth) } else { report_one(cx, link, depth) };
        report += &part;
        if !chain.is_empty() {
            report += &in_margin(if is_cause { CAUSED } else { INTERRUPTED }, depth);
        }
    }
    report
}

#[collects]
fn report_one(cx: Cx, exception: Exception, depth: usize) -> String {
    let summary = summarize(cx, exception);
    let notes = notes_of(cx, exception);
    let is_group = exception.is(Type::BaseExceptionGroup) && exception.traceback().is_some();
    let title = if is_group { "Exception Group " } else { "" };
    let text = in_margin(&[title, &stack::describe(exception.traceback()), &summary, &notes].concat(), depth);
    if is_group && depth == 1 { text.replacen('|', "+", 1) } else { text }
}

#[collects]
fn report_group(cx: Cx, group: Exception, depth: usize) -> String {
    if depth > MAX_GROUP_DEPTH {
        return in_margin(&format!("... (max_group_depth is {MAX_GROUP_DEPTH})\n"), depth);
    }
    let depth = depth.max(1);
    let indent = "  ".repeat(depth);
    let members: Vec<Exception> = members(group).unwrap_or_default();
    let mut report = report_one(cx, group, depth);
    for index in 0..members.len().min(MAX_GROUP_WIDTH) {
        let corner = if index == 0 { "+-" } else { "  " };
        report += &format!("{indent}{corner}+---------------- {} ----------------\n", index + 1);
        let member = report_chain(cx, members[index], depth + 1);
        report += &member;
    }
    let hidden = members.len().saturating_sub(MAX_GROUP_WIDTH);
    if hidden > 0 {
        report += &format!("{indent}  +---------------- ... ----------------\n");
        report += &in_margin(&format!("and {hidden} more exception{}\n", if hidden > 1 { "s" } else { "" }), depth + 1);
    }
    // A group that comes last has drawn the line for both.
    if !report.ends_with(&format!("  {GROUP_END}")) {
        report += &format!("{indent}  {GROUP_END}");
    }
    report
}

fn in_margin(text: &str, depth: usize) -> String {
    let margin = if depth == 0 { String::new() } else { "  ".repeat(depth) + "| " };
    text.split_inclusive('\n').flat_map(|line| [&margin, line]).collect()
}

/// Newest first, each with whether it is the cause of the one before, and not just its context.
fn chain_from(newest: Exception) -> Vec<(Exception, bool)> {
    let mut seen = HashSet::from([newest.value().bits()]);
    let mut unseen = move |link: Option<Exception>| link.filter(|link| seen.insert(link.value().bits()));
    let earlier = |&(link, _): &(Exception, bool)| match unseen(link.cause()) {
        Some(cause) => Some((cause, true)),
        None => Some((unseen(link.context().filter(|_| !link.suppress_context()))?, false)),
    };
    std::iter::successors(Some((newest, false)), earlier).collect()
}

#[collects]
fn summarize(cx: Cx, exception: Exception) -> String {
    let class = class_of(exception.value());
    let name = match module_of(class).map(Str::of) {
        Some(None) => format!("<unknown>.{}", class.qualified_name()),
        Some(Some(module)) if !module.is("builtins") && !module.is("__main__") => {
            format!("{module}.{}", class.qualified_name())
        }
        _ => class.qualified_name().to_string(),
    };
    if exception.is(Type::SyntaxError) {
        return syntax::summarize(cx, exception, name);
    }
    let text = text_or(cx, exception.value(), "<exception str() failed>");
    let hint = suggestion::hint(cx, exception).unwrap_or_default();
    if text.is_empty() && hint.is_empty() { format!("{name}\n") } else { format!("{name}: {text}{hint}\n") }
}

#[collects]
fn text_or(cx: Cx, value: Value, fallback: &'static str) -> String {
    to_str(cx, value).map_or_else(|_| fallback.to_owned(), |text| text.to_string())
}

#[collects]
fn notes_of(cx: Cx, exception: Exception) -> String {
    let found = find_attribute(cx, exception.value(), Str::interned("__notes__"));
    let Some(notes) = found.ok().flatten().filter(|&notes| notes != NONE) else { return String::new() };
    let listed: Option<Vec<Value>> =
        List::of(notes).map(List::to_vec).or_else(|| Tuple::of(notes).map(|notes| notes.items().to_vec()));
    let Some(listed) = listed else {
        return to_repr(cx, notes)
            .map_or_else(|_| "<__notes__ repr() failed>\n".to_owned(), |text| format!("{text}\n"));
    };
    let mut lines = String::new();
    for note in listed {
        let text = text_or(cx, note, "<note str() failed>");
        lines.extend([&text, "\n"]);
    }
    lines
}
