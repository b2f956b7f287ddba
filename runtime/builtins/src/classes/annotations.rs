//! The annotations and type parameters of functions, classes and modules.
//!
//! Invariant: annotations are computed when first asked for, and kept until another `__annotate__` is assigned. Those
//! of a class are never inherited.

use super::class::assigned;
use super::exception::optional;
use sidewinder_core::prelude::*;

/// `annotationlib.Format.VALUE`.
const VALUE_FORMAT: usize = 1;

#[collects]
pub(super) fn install(cx: Cx) {
    let members = definitions![
        function_annotate,
        set_function_annotate,
        function_annotations,
        set_function_annotations,
        function_parameters,
        set_function_parameters
    ];
    Type::Function.class().define(cx, members);
    let members = definitions![annotate, set_annotate, annotations, set_annotations];
    Type::Module.class().define(cx, members);
    Type::Type.class().define(cx, members);
    Type::Type.class().define(cx, definitions![class_parameters, set_class_parameters]);
}

#[collects]
fn compute(cx: Cx, annotate: Value) -> Result<Dict> {
    if annotate == NONE {
        return Ok(Dict::empty());
    }
    let computed = call_1(cx, annotate, from_length(VALUE_FORMAT))?;
    Dict::of(computed)
        .ok_or_else(|| Type::TypeError.error_about("__annotate__ returned non-dict of type '{}'", computed))
}

fn assigned_annotate(value: Option<Value>) -> Result<Value> {
    match value {
        None => Err(Type::TypeError.error("__annotate__ cannot be deleted")),
        Some(value) if value == NONE || class_of(value).special(Name::Call).is_some() => Ok(value),
        Some(_) => Err(Type::TypeError.error("__annotate__ must be callable or None")),
    }
}

#[builtin(getter, name = "__annotate__")]
fn function_annotate(this: Function) -> Option<Value> {
    this.extras().map(Extras::annotate)
}

#[builtin(setter, name = "__annotate__")]
fn set_function_annotate(this: Function, value: Option<Value>) -> Result<()> {
    let (annotate, extras) = (assigned_annotate(value)?, this.ensure_extras());
    extras.set_annotate(annotate);
    extras.set_annotations(extras.annotations().filter(|_| annotate == NONE));
    Ok(())
}

#[builtin(getter, name = "__annotations__")]
fn function_annotations(cx: Cx, this: Function) -> Result<Option<Dict>> {
    let extras = this.ensure_extras();
    if extras.annotations().is_none() {
        let computed = compute(cx, extras.annotate())?;
        extras.set_annotations(Some(computed));
    }
    Ok(extras.annotations())
}

#[builtin(setter, name = "__annotations__")]
fn set_function_annotations(this: Function, value: Option<Value>) -> Result<()> {
    let annotations = optional(value.unwrap_or(NONE), Dict::of, "__annotations__ must be set to a dict object")?;
    this.ensure_extras().set_annotations(annotations);
    this.ensure_extras().set_annotate(NONE);
    Ok(())
}

#[builtin(getter, name = "__type_params__")]
fn function_parameters(this: Function) -> Tuple {
    this.extras().and_then(Extras::parameters).unwrap_or_else(|| Tuple::new(&[]))
}

#[builtin(setter, name = "__type_params__")]
fn set_function_parameters(this: Function, value: Option<Value>) -> Result<()> {
    let parameters =
        value.and_then(Tuple::of).ok_or_else(|| Type::TypeError.error("__type_params__ must be set to a tuple"))?;
    this.ensure_extras().set_parameters(Some(parameters));
    Ok(())
}

/// An attribute that a module or class keeps in its dict. A class uses another key, so that its instances and heirs do
/// not find it, unless its body bound the plain name.
#[derive(Clone, Copy, Root)]
struct Entry {
    owner: Value,
    dict: Dict,
    key: Str,
}

#[collects]
impl Entry {
    fn annotate(owner: Value) -> Result<Entry> {
        Entry::new(owner, "__annotate__", "__annotate_func__")
    }

    fn annotations(owner: Value) -> Result<Entry> {
        Entry::new(owner, "__annotations__", "__annotations_cache__")
    }

    fn new(owner: Value, name: &'static str, hidden_key: &'static str) -> Result<Entry> {
        let name = Str::interned(name);
        if let Some(module) = Module::of(owner) {
            return Ok(Entry { owner, dict: module.dict(), key: name });
        }
        let dict =
            Class::of(owner).filter(|class| !class.is_builtin()).ok_or_else(|| no_attribute(owner, name))?.dict();
        Ok(Entry { owner, dict, key: if dict.get_name(name).is_some() { name } else { Str::interned(hidden_key) } })
    }

    fn get(self) -> Option<Value> {
        self.dict.get_name(self.key)
    }

    fn set(self, cx: Cx, value: Option<Value>) {
        match (Class::of(self.owner), value) {
            (Some(class), _) => _ = class.set_own(cx, self.key, value),
            (None, Some(value)) => self.dict.insert_name(cx, self.key, value),
            (None, None) => _ = self.dict.remove_name(cx, self.key),
        }
    }
}

#[builtin(getter, name = "__annotate__")]
fn annotate(this: Value) -> Result<Option<Value>> {
    Ok(Entry::annotate(this)?.get())
}

#[builtin(setter, name = "__annotate__")]
fn set_annotate(cx: Cx, this: Value, value: Option<Value>) -> Result<()> {
    let annotate = assigned_annotate(value)?;
    Entry::annotate(this)?.set(cx, Some(annotate));
    if annotate != NONE {
        Entry::annotations(this)?.set(cx, None);
    }
    Ok(())
}

#[builtin(getter, name = "__annotations__")]
fn annotations(cx: Cx, this: Value) -> Result<Value> {
    let entry = Entry::annotations(this)?;
    if let Some(known) = entry.get() {
        return Ok(known);
    }
    let computed = compute(cx, annotate(this)?.unwrap_or(NONE))?.value();
    entry.set(cx, Some(computed));
    Ok(computed)
}

#[builtin(setter, name = "__annotations__")]
fn set_annotations(cx: Cx, this: Value, value: Option<Value>) -> Result<()> {
    let entry = Entry::annotations(this)?;
    if value.is_none() && entry.get().is_none() {
        return Err(Type::AttributeError.error("__annotations__"));
    }
    entry.set(cx, value);
    Entry::annotate(this)?.set(cx, None);
    Ok(())
}

#[builtin(getter, name = "__type_params__")]
fn class_parameters(this: Class) -> Value {
    let own = this.dict().get_name(Str::interned("__type_params__"));
    own.filter(|_| !this.is_builtin()).unwrap_or_else(|| Tuple::new(&[]).value())
}

#[builtin(setter, name = "__type_params__")]
fn set_class_parameters(cx: Cx, this: Class, value: Option<Value>) -> Result<()> {
    this.set_own(cx, Str::interned("__type_params__"), Some(assigned(this, "__type_params__", value)?));
    Ok(())
}
