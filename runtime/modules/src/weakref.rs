//! `_weakref`. Invariant: an object has at most one plain reference, that is, of no subclass and with no callback.

use sidewinder_builtins::{
    address, class_get_item, first_weak_reference, forwarded, note_weak_reference, weak_references,
};
use sidewinder_compiler::Comparison;
use sidewinder_core::prelude::*;
use sidewinder_gc::{Weak, entry};

#[object]
struct Reference {
    /// `None` only while it is being made.
    link: Option<Weak>,
    callback: Value,
    /// Null until it has been asked for. It outlives the target.
    hash: Value,
}

sidewinder_core::builtin_handles!(Reference "weakref.ReferenceType");

#[builtin(name = "_weakref")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    let members = definitions![new, init, target, callback, cached_hash, is_equal, repr, class_get_item];
    let class = Class::builtin(cx, ClassSpec::of::<Reference>("weakref.ReferenceType"), members);
    module.add_class(cx, class);
    module.add(cx, "ref", class.value());
    module.define(cx, definitions![getweakrefs, getweakrefcount, remove_dead, proxy, proxy_class]);
}

forwarded!("_proxies": proxy "proxy", proxy_class "__getattr__");

#[builtin(static_method, name = "__new__")]
fn new(class: Class, target: Value, callback: Option<Value>, _keywords: Keywords) -> Result<Value> {
    let record = record_for::<Reference>(class)?;
    let object = target.object().filter(|_| class_of(target).allows_weak_references());
    let object =
        object.ok_or_else(|| Type::TypeError.error_about("cannot create weak reference to '{}' object", target))?;
    let callback = callback.unwrap_or(NONE);
    let is_plain = class.is_builtin() && callback == NONE;
    if is_plain
        && let Some(existing) = first_weak_reference(object).and_then(|first| Reference::of(first.value()))
        && existing.record() == record
        && existing.callback() == NONE
    {
        return Ok(existing.value());
    }
    let reference = Reference::new_as(record, None, callback, Value::NULL);
    let link = if callback == NONE {
        Weak::to(object)
    } else {
        Weak::with_callback(object, entry!(notify), reference.value())
    };
    reference.set_link(Some(link));
    note_weak_reference(object, reference.object(), is_plain)?;
    Ok(reference.value())
}

#[builtin(name = "__init__")]
fn init(_reference: Reference, _target: Value, _callback: Option<Value>) {}

#[collects]
fn notify(cx: Cx, cleared: Value) -> std::result::Result<(), Value> {
    let reference = Reference::of(cleared).expect("it is its own callback's argument");
    let callback = reference.callback();
    reference.set_callback(NONE);
    call_1(cx, callback, cleared)
        .map(drop)
        .map_err(|error| unraisable(error, "while calling weakref callback", callback))
}

#[builtin(name = "__call__")]
fn target(this: Reference) -> Option<Value> {
    Some(this.link()?.target()?.value())
}

#[builtin(getter, name = "__callback__")]
fn callback(this: Reference) -> Value {
    this.callback()
}

#[builtin(name = "__hash__")]
fn cached_hash(cx: Cx, this: Reference) -> Result<Value> {
    if this.hash().is_null() {
        let computed = hash_of(cx, target(this).ok_or_else(|| Type::TypeError.error("weak object has gone away"))?)?;
        this.set_hash(from_i64(computed));
    }
    Ok(this.hash())
}

#[builtin(name = "__eq__")]
fn is_equal(cx: Cx, this: Reference, other: Value) -> Result<Value> {
    let Some(other) = Reference::of(other) else { return Ok(NOT_IMPLEMENTED) };
    match target(this).zip(target(other)) {
        Some((mine, theirs)) => compare(cx, Comparison::Equal, mine, theirs),
        None => Ok(from_bool(this == other)),
    }
}

#[builtin(name = "__repr__")]
fn repr(this: Reference) -> Str {
    let describe = |target| {
        let name = Function::of(target).map(Function::name).or(Class::of(target).map(Class::name));
        let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
        format!("to '{}' at {}{name}", type_name(target), address(target))
    };
    format!("<weakref at {}; {}>", address(this.value()), target(this).map_or("dead".into(), describe)).into()
}

#[builtin]
fn getweakrefs(object: Value) -> List {
    List::from_slice(&weak_references(object))
}

#[builtin]
fn getweakrefcount(object: Value) -> usize {
    weak_references(object).len()
}

#[builtin(name = "_remove_dead_weakref")]
fn remove_dead(cx: Cx, dict: Dict, key: Value) -> Result<()> {
    if dict.get(cx, key)?.and_then(Reference::of).is_some_and(|reference| target(reference).is_none()) {
        dict.remove(cx, key)?;
    }
    Ok(())
}
