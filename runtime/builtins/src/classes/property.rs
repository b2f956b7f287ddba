//! `property`.

use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    let class = Class::builtin(cx, ClassSpec::of::<Property>("property"), definitions![new, init, get, set, delete]);
    class.define(cx, definitions![getter, setter, deleter, fget, fset, fdel, doc, set_doc, name, set_name, learn_name]);
    class.define(cx, definitions![is_abstract]);
    builtins.add_class(cx, class);
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Property> {
    let record = record_for::<Property>(class)?;
    Ok(Property::new_as(record, NONE, NONE, NONE, NONE, false, Value::NULL))
}

#[builtin(name = "__init__")]
fn init(
    cx: Cx,
    this: Property,
    #[named] fget: Option<Value>,
    #[named] fset: Option<Value>,
    #[named] fdel: Option<Value>,
    #[named] doc: Option<Value>,
) -> Result<()> {
    this.set_reader(cx, fget.unwrap_or(NONE));
    this.set_writer(cx, fset.unwrap_or(NONE));
    this.set_remover(fdel.unwrap_or(NONE));
    let doc = doc.unwrap_or(NONE);
    this.set_has_getters_doc(doc == NONE && this.reader() != NONE);
    let doc = if this.has_getters_doc() { find_attribute(cx, this.reader(), Name::Doc.str())? } else { Some(doc) };
    this.set_doc(doc.unwrap_or(NONE));
    // A subclass's own `__doc__` hides the descriptor.
    if class_of(this.value()).has_dict() {
        set_attribute(cx, this.value(), Name::Doc.str(), this.doc())?;
    }
    Ok(())
}

#[builtin(traced, name = "__get__")]
fn get(cx: Cx, this: Property, instance: Value, _owner: Option<Value>) -> Result<Value> {
    match this.reader() {
        _ if instance == NONE => Ok(this.value()),
        NONE => Err(lacks(cx, this, instance, "getter")),
        reader => call_1(cx, reader, instance),
    }
}

#[builtin(traced, name = "__set__")]
fn set(cx: Cx, this: Property, instance: Value, value: Value) -> Result<()> {
    if this.writer() == NONE {
        return Err(lacks(cx, this, instance, "setter"));
    }
    call_2(cx, this.writer(), instance, value)?;
    Ok(())
}

#[builtin(name = "__delete__")]
fn delete(cx: Cx, this: Property, instance: Value) -> Result<()> {
    if this.remover() == NONE {
        return Err(lacks(cx, this, instance, "deleter"));
    }
    call_1(cx, this.remover(), instance).map(drop)
}

#[residual]
#[cold]
fn lacks(cx: Cx, property: Property, instance: Value, part: &'static str) -> Exception {
    let name = known_name(cx, property).ok().flatten().and_then(Str::of);
    let (name, class) =
        (name.map(|name| format!(" '{name}'")).unwrap_or_default(), class_of(instance).qualified_name());
    Type::AttributeError.error(format!("property{name} of '{class}' object has no {part}"))
}

#[collects]
fn known_name(cx: Cx, property: Property) -> Result<Option<Value>> {
    if property.name().is_null() {
        find_attribute(cx, property.reader(), Name::Name.str())
    } else {
        Ok(Some(property.name()))
    }
}

/// A copy with `function`, unless that is `None`, in place of the constructor's argument at `position`.
#[collects]
fn replacing(cx: Cx, original: Property, position: usize, function: Value) -> Result<Value> {
    let doc = if original.has_getters_doc() { NONE } else { original.doc() };
    let mut arguments: Vec<Value> = vec![original.reader(), original.writer(), original.remover(), doc];
    if function != NONE {
        arguments[position] = function;
    }
    let copy = call_with(cx, class_of(original.value()).value(), arguments, Vec::new())?;
    if let Some(copy) = Property::of(copy) {
        copy.set_name(original.name());
    }
    Ok(copy)
}

#[builtin]
fn getter(cx: Cx, this: Property, function: Value) -> Result<Value> {
    replacing(cx, this, 0, function)
}

#[builtin]
fn setter(cx: Cx, this: Property, function: Value) -> Result<Value> {
    replacing(cx, this, 1, function)
}

#[builtin]
fn deleter(cx: Cx, this: Property, function: Value) -> Result<Value> {
    replacing(cx, this, 2, function)
}

#[builtin(traced, getter)]
fn fget(this: Property) -> Value {
    this.reader()
}

#[builtin(traced, getter)]
fn fset(this: Property) -> Value {
    this.writer()
}

#[builtin(getter)]
fn fdel(this: Property) -> Value {
    this.remover()
}

#[builtin(getter, name = "__doc__")]
fn doc(this: Property) -> Value {
    this.doc()
}

#[builtin(setter, name = "__doc__")]
fn set_doc(this: Property, value: Option<Value>) {
    this.set_doc(value.unwrap_or(NONE));
}

#[builtin(getter, name = "__name__")]
fn name(cx: Cx, this: Property) -> Result<Value> {
    known_name(cx, this)?.ok_or_else(|| no_attribute(this.value(), Name::Name.str()))
}

#[builtin(setter, name = "__name__")]
fn set_name(this: Property, value: Option<Value>) {
    this.set_name(value.unwrap_or(Value::NULL));
}

#[builtin(name = "__set_name__")]
fn learn_name(this: Property, _owner: Value, name: Value) {
    this.set_name(name);
}

#[builtin(getter, name = "__isabstractmethod__")]
fn is_abstract(cx: Cx, this: Property) -> Result<bool> {
    use super::wrappers::is_abstract;
    Ok(is_abstract(cx, this.reader())? || is_abstract(cx, this.writer())? || is_abstract(cx, this.remover())?)
}
