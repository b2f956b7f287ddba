//! `types.SimpleNamespace`.

use sidewinder_builtins::show_once;
use sidewinder_compiler::Comparison;
use sidewinder_core::prelude::*;

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let members = definitions![new, init, repr, is_equal, reduce, replace];
    let class = Class::builtin(cx, ClassSpec::derived("types.SimpleNamespace", Type::Object).with_dict(), members);
    class.set_own(cx, Name::Hash.str(), Some(NONE));
    module.keep_class(cx, class);
}

/// The attributes of a namespace.
fn attributes(value: Value) -> Result<Dict> {
    if class_of(value).is_subclass(kept_class("SimpleNamespace")) {
        return instance_dict(value);
    }
    Err(Type::TypeError.error_about("descriptor requires a 'types.SimpleNamespace' object but received a '{}'", value))
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Value> {
    Ok(Instance::new_as(class.record_as(kept_class("SimpleNamespace"))?).value())
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: Value, initial: Option<Value>, keywords: Keywords) -> Result<()> {
    let mut entries: Vec<(Value, Value)> = Vec::new();
    if let Some(initial) = initial {
        entries = Dict::of(call_1(cx, Type::Dict.class().value(), initial)?).map(Dict::to_vec).unwrap_or_default();
    }
    entries.extend(keywords.to_vec().into_iter().map(|(name, value)| (name.value(), value)));
    for (name, value) in entries {
        let name = Str::of(name).ok_or_else(|| Type::TypeError.error("keywords must be strings"))?;
        set_attribute_plainly(cx, this, name.intern(), value)?;
    }
    Ok(())
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Value) -> Result<Str> {
    let name = if class_of(this).is_builtin() { "namespace".to_owned() } else { type_name(this) };
    let entries = attributes(this)?.to_vec().into_iter().filter_map(|(key, value)| Some((Str::of(key)?, value)));
    let (keys, values): (Vec<Str>, Vec<Value>) = entries.filter(|(key, _)| key.length() > 0).unzip();
    let Some(shown) = show_once(cx, this, values)? else { return Ok(format!("{name}(...)").into()) };
    let parts: Vec<_> = keys.iter().zip(shown).map(|(key, value)| format!("{key}={value}")).collect();
    Ok(format!("{name}({})", parts.join(", ")).into())
}

#[builtin(name = "__eq__")]
fn is_equal(cx: Cx, this: Value, other: Value) -> Result<Value> {
    let Ok(theirs) = attributes(other) else { return Ok(NOT_IMPLEMENTED) };
    compare(cx, Comparison::Equal, attributes(this)?.value(), theirs.value())
}

#[builtin(name = "__reduce__")]
fn reduce(this: Value) -> Result<Tuple> {
    Ok(Tuple::new(&[class_of(this).value(), Tuple::new(&[]).value(), attributes(this)?.value()]))
}

#[builtin(name = "__replace__")]
fn replace(cx: Cx, this: Value, changes: Keywords) -> Result<Value> {
    let copy = call_0(cx, class_of(this).value())?;
    init(cx, copy, Some(attributes(this)?.value()), changes).and(Ok(copy))
}
