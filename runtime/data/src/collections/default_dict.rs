//! `defaultdict`. Invariant: it is a dict whose first slot has the factory, or null for `None`.

use sidewinder_builtins::{call_named, class_get_item, show_once};
use sidewinder_core::prelude::*;

const CLASS: &str = "defaultdict";

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let members =
        definitions![init, repr, missing, factory, set_factory, copy, shallow_copy, reduce, union, union_reflected];
    let class = Class::builtin(cx, ClassSpec::derived("collections.defaultdict", Type::Dict).with_slots(1), members);
    class.define(cx, definitions![class_get_item]);
    module.keep_class(cx, class);
}

#[derive(Clone, Copy, Data, Root)]
struct DefaultDict {
    dict: Dict,
}

#[residual(pure)]
fn own_class() -> Class {
    kept_class(CLASS)
}

#[traced]
impl FromValue for DefaultDict {
    const EXPECTED: &'static str = "collections.defaultdict";

    fn from_value(cx: Cx, value: Value) -> Result<Option<DefaultDict>> {
        Ok(match Dict::of(value) {
            Some(dict) if class_of(value).is_subclass(own_class()) => Some(DefaultDict { dict }),
            _ => None,
        })
    }
}

#[builtin(traced, getter, name = "default_factory")]
fn factory(this: DefaultDict) -> Value {
    non_null(slot(this.dict.value(), 0)).unwrap_or(NONE)
}

#[builtin(setter, name = "default_factory")]
fn set_factory(this: DefaultDict, value: Option<Value>) {
    set_slot(this.dict.value(), 0, value.unwrap_or(Value::NULL));
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: DefaultDict, default_factory: Option<Value>, rest: Args, keywords: Keywords) -> Result<()> {
    if default_factory.is_some_and(|given| given != NONE && class_of(given).special(Name::Call).is_none()) {
        return Err(Type::TypeError.error("first argument must be callable or None"));
    }
    set_factory(this, default_factory);
    let (fill, named) = (Type::Dict.class().special(Name::Init).expect("`dict` has it"), keywords.to_vec());
    let arguments: Vec<Value> = [this.dict.value()].into_iter().chain(rest.iter()).collect();
    call_with(cx, fill, arguments, named).map(drop)
}

#[builtin(traced, name = "__missing__")]
fn missing(cx: Cx, this: DefaultDict, key: Value) -> Result<Value> {
    let function = factory(this);
    if function == NONE {
        return Err(Type::KeyError.error_with(key));
    }
    let made = call_0(cx, function)?;
    // The factory may have given the key a value itself.
    if let Some(earlier) = this.dict.get(cx, key)? {
        return Ok(earlier);
    }
    this.dict.insert(cx, key, made)?;
    Ok(made)
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: DefaultDict) -> Result<Str> {
    let entries = call_1(cx, Type::Dict.class().special(Name::Repr).expect("`dict` has it"), this.dict.value())?;
    let function = factory(this);
    let shown = show_once(cx, function, vec![function])?.map_or(Str::from_text("..."), |shown| shown[0]);
    crate::listed(&format!("{}(", type_name(this.dict.value())), &[shown, Str::of(entries).expect("it is a repr")], ")")
}

/// Of the same class and factory.
#[collects]
fn holding(cx: Cx, model: DefaultDict, entries: Value) -> Result<Value> {
    call_2(cx, class_of(model.dict.value()).value(), factory(model), entries)
}

#[builtin]
fn copy(cx: Cx, this: DefaultDict) -> Result<Value> {
    holding(cx, this, this.dict.value())
}

#[builtin(name = "__copy__")]
fn shallow_copy(cx: Cx, this: DefaultDict) -> Result<Value> {
    copy(cx, this)
}

#[builtin(name = "__reduce__")]
fn reduce(cx: Cx, this: DefaultDict) -> Result<Tuple> {
    let entries = iterate(cx, call_named(cx, this.dict.value(), "items", Vec::new())?)?;
    let arguments: Vec<_> = Some(factory(this)).filter(|&function| function != NONE).into_iter().collect();
    Ok(super::reduction(this.dict.value(), &arguments, NONE, NONE, entries))
}

#[collects]
fn merged(cx: Cx, model: DefaultDict, first: Value, second: Value) -> Result<Value> {
    if Dict::of(first).is_none() || Dict::of(second).is_none() {
        return Ok(NOT_IMPLEMENTED);
    }
    let update = Type::Dict.class().special(Name::InPlaceOr).expect("`dict` has it");
    call_2(cx, update, holding(cx, model, first)?, second)
}

#[builtin(name = "__or__")]
fn union(cx: Cx, this: DefaultDict, other: Value) -> Result<Value> {
    merged(cx, this, this.dict.value(), other)
}

#[builtin(name = "__ror__")]
fn union_reflected(cx: Cx, this: DefaultDict, other: Value) -> Result<Value> {
    merged(cx, this, other, this.dict.value())
}
