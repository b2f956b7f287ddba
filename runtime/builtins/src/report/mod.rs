//! What is printed for an exception that nothing caught. Invariant: making the report never fails, whatever the
//! exception's own methods do.

mod excerpt;
mod stack;
mod suggestion;
mod syntax;

use crate::classes::module_of;
use sidewinder_core::prelude::*;
use std::collections::HashSet;
pub use syntax::syntax_error;

const CAUSED: &str = "\nThe above exception was the direct cause of the following exception:\n\n";
const INTERRUPTED: &str = "\nDuring handling of the above exception, another exception occurred:\n\n";

/// The report ends with a newline.
#[collects]
pub fn report_exception(cx: Cx, exception: Exception) -> String {
    let mut chain: Vec<(Exception, bool)> = chain_from(exception);
    let mut report = String::new();
    while let Some((link, is_cause)) = chain.pop() {
        let summary = summarize(cx, link);
        let notes = notes_of(cx, link);
        report.extend([stack::describe(link.traceback()), summary, notes]);
        if !chain.is_empty() {
            report += if is_cause { CAUSED } else { INTERRUPTED };
        }
    }
    report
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
