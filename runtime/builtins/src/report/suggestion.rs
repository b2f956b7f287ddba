//! The "Did you mean" after a name or an attribute that was not found.

use super::stack::entries;
use crate::classes::dir;
use crate::classes::exception_fields::field;
use sidewinder_core::prelude::*;
use sidewinder_text::suggest::closest;

#[collects]
pub(super) fn hint(cx: Cx, exception: Exception) -> Option<String> {
    let name = Str::of(field(exception, "name"))?.to_string();
    let candidates: Vec<String> = if exception.is(Type::AttributeError) {
        let attributes = dir(cx, Some(field(exception, "obj"))).ok()?;
        texts(attributes.to_vec()).filter(|other| name.starts_with('_') || !other.starts_with('_')).collect()
    } else if exception.is(Type::NameError) {
        variables(entries(exception.traceback()).last()?.code())
    } else {
        return None;
    };
    closest(&name, &candidates).map(|meant| format!(". Did you mean: '{meant}'?"))
}

fn texts(values: impl IntoIterator<Item = Value>) -> impl Iterator<Item = String> {
    values.into_iter().filter_map(Str::of).map(|text| text.to_string())
}

fn variables(code: Code) -> Vec<String> {
    let shared = [code.globals(), vm().builtins()].into_iter().flat_map(Dict::to_vec).map(|(name, _)| name);
    code.unit().get().local_names.iter().cloned().chain(texts(shared)).collect()
}
