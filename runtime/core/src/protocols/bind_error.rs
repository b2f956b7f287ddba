//! CPython's words for a call whose arguments do not fit.

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub(super) enum Mismatch {
    /// The culprit is the name.
    Repeated,
    /// The culprit is the tuple of names, and the number is an index into it.
    Unexpected,
    /// The number is that of the positional arguments.
    TooMany,
    Missing,
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// `frame` has the parameters that were filled.
#[residual(writes())]
#[cold]
pub(super) fn binding_error(
    function: Function,
    mismatch: Mismatch,
    culprit: Value,
    number: usize,
    frame: Args,
) -> Exception {
    let (code, unit) = (function.code(), function.code().unit());
    let (parameters, names) = (code.parameters(), &unit.get().local_names);
    let (positional, keyword_only) =
        (0..parameters.positional, parameters.positional..parameters.positional + parameters.keyword_only);
    let text = |name: Value| Str::of(name).map(|name| name.to_string()).unwrap_or_default();
    let is_unfilled = |index: &usize| frame.get(index + 1).is_null();
    let problem = match mismatch {
        Mismatch::Repeated => format!("got multiple values for argument '{}'", text(culprit)),
        Mismatch::Unexpected => {
            let given: Vec<_> =
                Tuple::of(culprit).iter().flat_map(|names| names.items()).map(|&name| text(name)).collect();
            let (positional_only, named) = names[..keyword_only.end].split_at(unit.get().positional_only_count.into());
            let misplaced: Vec<_> = positional_only.iter().filter(|name| given.contains(name)).cloned().collect();
            match sidewinder_text::suggest::closest(&given[number], named) {
                _ if !misplaced.is_empty() => format!(
                    "got some positional-only arguments passed as keyword arguments: '{}'",
                    misplaced.join(", ")
                ),
                Some(close) => {
                    format!("got an unexpected keyword argument '{}'. Did you mean '{close}'?", given[number])
                }
                None => format!("got an unexpected keyword argument '{}'", given[number]),
            }
        }
        Mismatch::TooMany => {
            let (most, optional) = (positional.len(), function.defaults().map_or(0, Tuple::len));
            let takes = match optional {
                0 => format!("{most} positional argument{}", plural(most)),
                _ => format!("from {} to {most} positional arguments", most.saturating_sub(optional)),
            };
            let given = match keyword_only.filter(|index| !is_unfilled(index)).count() {
                0 => format!("{number} {}", if number == 1 { "was" } else { "were" }),
                named => format!(
                    "{number} positional argument{} (and {named} keyword-only argument{}) were",
                    plural(number),
                    plural(named)
                ),
            };
            format!("takes {takes} but {given} given")
        }
        Mismatch::Missing => {
            let (kind, range) = if positional.clone().any(|index| is_unfilled(&index)) {
                ("positional", positional)
            } else {
                ("keyword-only", keyword_only)
            };
            let missing: Vec<_> = range.filter(is_unfilled).map(|index| format!("'{}'", names[index])).collect();
            let list = match &missing[..] {
                [first @ .., last] if first.len() > 1 => format!("{}, and {last}", first.join(", ")),
                few => few.join(" and "),
            };
            format!("missing {} required {kind} argument{}: {list}", missing.len(), plural(missing.len()))
        }
    };
    Type::TypeError.error(format!("{}() {problem}", function.qualified_name()))
}
