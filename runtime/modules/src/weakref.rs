//! `_weakref.ref`. Invariant: an object has at most one plain reference, that is, of no subclass and with no callback.

use sidewinder_builtins::address;
use sidewinder_compiler::Comparison;
use sidewinder_core::prelude::*;
use sidewinder_gc::{Weak, WeakTable, entry};

const PLAIN_REFERENCES: &str = "plain weak references";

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
    let members = definitions![new, init, target, callback, cached_hash, is_equal, repr];
    let class = Class::builtin(cx, ClassSpec::of::<Reference>("ReferenceType"), members);
    module.add_class(cx, class);
    module.add(cx, "ref", class.value());
    vm().extensions().insert_name(cx, Str::interned(PLAIN_REFERENCES), WeakTable::empty().value());
}

fn allows_weak_references(class: Class) -> bool {
    let never = [Type::Int, Type::Tuple, Type::Bytes];
    let builtin = [
        Type::Type,
        Type::Function,
        Type::Method,
        Type::BuiltinFunction,
        Type::Code,
        Type::Module,
        Type::Set,
        Type::FrozenSet,
        Type::Generator,
        Type::Coroutine,
        Type::AsyncGenerator,
    ];
    let is_the_slot = |&name: &Value| Str::of(name).is_some_and(|name| name.equals(Name::WeakRef.str()));
    let has_room = |class: Class| match class.dict().get_name(Name::Slots.str()) {
        _ if class.is_builtin() => builtin.iter().any(|ty| ty.class() == class),
        Some(slots) if let Some(names) = Tuple::of(slots) => names.items().iter().any(is_the_slot),
        Some(slots) => List::of(slots).map_or(vec![slots], List::to_vec).iter().any(is_the_slot),
        None => true,
    };
    !never.iter().any(|ty| class.is_subclass(ty.class())) && class.mro().any(has_room)
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, target: Value, callback: Option<Value>, _keywords: Keywords) -> Result<Value> {
    if class.layout() != Record::default_of::<Reference>() {
        return Err(Type::TypeError.error(format!("{} is not a subtype of weakref.ReferenceType", class.name())));
    }
    let object = target.object().filter(|_| allows_weak_references(class_of(target)));
    let object =
        object.ok_or_else(|| Type::TypeError.error_about("cannot create weak reference to '{}' object", target))?;
    let callback = callback.unwrap_or(NONE);
    let plain = vm().extensions().get_name(Str::interned(PLAIN_REFERENCES)).and_then(WeakTable::of);
    let plain = plain.filter(|_| class.is_builtin() && callback == NONE);
    if let Some(existing) = plain.and_then(|plain| plain.get(object)) {
        return Ok(existing);
    }
    let reference = Reference::new_as(class.instance_record(), None, callback, Value::NULL);
    let link = if callback == NONE {
        Weak::to(object)
    } else {
        Weak::with_callback(object, entry!(notify), reference.value())
    };
    reference.set_link(Some(link));
    plain.into_iter().for_each(|plain| plain.insert(object, reference.value()));
    Ok(reference.value())
}

#[builtin(name = "__init__")]
fn init(_reference: Reference, _target: Value, _callback: Option<Value>) {}

#[collects]
fn notify(cx: Cx, cleared: Value) -> std::result::Result<(), Value> {
    let reference = Reference::of(cleared).expect("it is its own callback's argument");
    let callback = reference.callback();
    reference.set_callback(NONE);
    call_1(cx, callback, cleared).map(drop).map_err(|error| unraisable(error, "calling weakref callback", callback))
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
    let state =
        target(this).map_or("dead".into(), |target| format!("to '{}' at {}", type_name(target), address(target)));
    format!("<weakref at {}; {state}>", address(this.value())).into()
}
