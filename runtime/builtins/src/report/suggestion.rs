//! The "Did you mean" after a name or an attribute that was not found.

use super::stack::entries;
use crate::classes::dir;
use crate::classes::exception_fields::field;
use crate::system::sys;
use sidewinder_core::prelude::*;
use sidewinder_text::suggest::closest;

#[collects]
pub(super) fn hint(cx: Cx, exception: Exception) -> Option<String> {
    let name = Str::of(field(exception, "name"))?;
    let meant = if exception.is(Type::AttributeError) {
        similar_attribute(cx, field(exception, "obj"), name)
    } else if exception.is(Type::ImportError) {
        similar_attribute(cx, vm().modules().get_name(name)?, Str::of(field(exception, "name_from"))?)
    } else if exception.is(Type::NameError) {
        similar_variable(cx, entries(exception.traceback()).last()?.frame(), name)
    } else {
        return None;
    };
    let is_module = exception.is(Type::NameError) && is_in_library(cx, name) == Some(true);
    match meant {
        Some(meant) if is_module => Some(format!(". Did you mean: '{meant}'? Or did you forget to import '{name}'?")),
        Some(meant) => Some(format!(". Did you mean: '{meant}'?")),
        None => is_module.then(|| format!(". Did you forget to import '{name}'?")),
    }
}

#[collects]
fn is_in_library(cx: Cx, name: Str) -> Option<bool> {
    let names = get_attribute(cx, sys().value(), Str::interned("stdlib_module_names")).ok()?;
    contains(cx, names, name.value()).ok()
}

fn texts(values: impl IntoIterator<Item = Value>) -> impl Iterator<Item = String> {
    values.into_iter().filter_map(Str::of).map(|text| text.to_string())
}

#[collects]
fn similar_attribute(cx: Cx, object: Value, name: Str) -> Option<String> {
    let (attributes, name) = (dir(cx, Some(object)).ok()?, name.to_string());
    let is_shown = |other: &String| name.starts_with('_') || !other.starts_with('_');
    closest(&name, &texts(attributes.to_vec()).filter(is_shown).collect::<Vec<_>>()).map(|meant| meant.to_string())
}

#[collects]
fn similar_variable(cx: Cx, frame: FrameObject, name: Str) -> Option<String> {
    let code = Code::of_frame(frame);
    let mut candidates: Vec<String> = code.unit().get().local_names.clone();
    if let Some(index) = candidates.iter().position(|local| local == "self") {
        let held = register_of(cx, frame, index + 1);
        let receiver = Cell::of(held).map_or(held, Cell::content);
        if !receiver.is_null() && find_attribute(cx, receiver, name.intern()).is_ok_and(|found| found.is_some()) {
            return Some(format!("self.{name}"));
        }
    }
    let (globals, builtins) = (globals_of(cx, frame), builtins_of_frame(cx, frame));
    candidates.extend(texts([globals, builtins].into_iter().flat_map(Dict::to_vec).map(|(name, _)| name)));
    closest(&name.to_string(), &candidates).map(|meant| meant.to_string())
}
