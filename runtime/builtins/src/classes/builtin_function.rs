//! Functions written in Rust, bound or not. CPython has five classes for them, which `inspect` tells apart, so there are
//! five here. Invariant: an instance of any is a [`Builtin`], or a [`Method`] that holds one.

use super::address;
use super::function::invoke;
use sidewinder_core::builtin::Role;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    let (bound, unbound) = (
        [Type::BuiltinFunction, Type::MethodWrapper],
        [Type::MethodDescriptor, Type::SlotWrapper, Type::ClassMethodDescriptor],
    );
    for class in bound.iter().chain(&unbound).map(|ty| ty.class()).collect::<Vec<_>>() {
        class.define(cx, definitions![invoke, function_name, function_qualified_name, text_signature, repr]);
        if class != Type::BuiltinFunction.class() {
            class.define(cx, definitions![owner]);
        }
    }
    for class in bound.map(Type::class).to_vec() {
        class.define(cx, definitions![receiver, is_equal, hash, reduce]);
    }
    for class in unbound.map(Type::class).to_vec() {
        class.define(cx, definitions![bind, reduce_to_attribute]);
    }
    Type::BuiltinFunction.class().define(cx, definitions![module]);
}

#[derive(Clone, Copy, Data, Root)]
pub(super) struct AnyBuiltin {
    pub function: Builtin,
    pub receiver: Option<Value>,
}

#[traced]
impl FromValue for AnyBuiltin {
    const EXPECTED: &'static str = "builtin_function_or_method";

    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>> {
        Ok(unbind(value))
    }
}

#[traced]
fn unbind(value: Value) -> Option<AnyBuiltin> {
    match Method::of(value) {
        Some(method) => {
            Some(AnyBuiltin { function: Builtin::of(method.function())?, receiver: Some(method.receiver()) })
        }
        None => Some(AnyBuiltin { function: Builtin::of(value)?, receiver: None }),
    }
}

#[builtin(getter, name = "__name__")]
pub(super) fn function_name(this: AnyBuiltin) -> Str {
    Str::from_text(this.function.definition().signature.name)
}

#[builtin(getter, name = "__qualname__")]
pub(super) fn function_qualified_name(this: AnyBuiltin) -> Str {
    let class = this.receiver.map(|receiver| Class::of(receiver).unwrap_or(class_of(receiver)));
    let class = class.filter(|_| !this.function.is_slot()).or(this.function.owner());
    class.map_or(function_name(this), |class| format!("{}.{}", class.qualified_name(), function_name(this)).into())
}

#[builtin(getter, name = "__module__")]
fn module(this: AnyBuiltin) -> Option<Str> {
    this.function.module()?.name()
}

#[builtin(getter, name = "__self__")]
fn receiver(this: AnyBuiltin) -> Option<Value> {
    let constructed = this.function.owner().filter(|_| function_name(this).is("__new__"));
    this.receiver.or(this.function.module().map(Module::value)).or(constructed.map(Class::value))
}

#[builtin(getter, name = "__objclass__")]
fn owner(this: AnyBuiltin) -> Option<Class> {
    this.function.owner()
}

/// What `inspect.signature` parses. A `$` marks the parameter that binding fills.
#[builtin(getter, name = "__text_signature__")]
fn text_signature(this: AnyBuiltin) -> Str {
    let parameters = this.function.definition().signature.text;
    let is_method = this.function.owner().is_some() && this.function.role() != Role::StaticMethod;
    match parameters.split_once(", ") {
        Some((first, rest)) if is_method && !first.starts_with('*') => format!("($self, {rest})"),
        _ => format!("({parameters})"),
    }
    .into()
}

#[builtin(name = "__repr__")]
fn repr(this: AnyBuiltin) -> Str {
    let (name, is_slot) = (function_name(this), this.function.is_slot());
    let of_class = this.function.owner().filter(|_| this.function.role() == Role::StaticMethod).map(Class::value);
    Str::from(match (this.receiver.or(of_class), this.function.owner()) {
        (Some(it), _) if is_slot => format!("<method-wrapper '{name}' of {} object at {}>", type_name(it), address(it)),
        (Some(it), _) => format!("<built-in method {name} of {} object at {}>", type_name(it), address(it)),
        (_, Some(owner)) if is_slot => format!("<slot wrapper '{name}' of '{}' objects>", owner.name()),
        (_, Some(owner)) => format!("<method '{name}' of '{}' objects>", owner.name()),
        (None, None) => format!("<built-in function {name}>"),
    })
}

#[builtin(name = "__get__")]
fn bind(cx: Cx, this: Builtin, instance: Value, owner: Option<Value>) -> Result<Value> {
    let class = owner.and_then(Class::of).unwrap_or(class_of(instance));
    if let Some(expected) = this.owner().filter(|_| instance != NONE && this.role() == Role::Ordinary)
        && !class_of(instance).is_subclass(expected)
    {
        let (name, expected, actual) = (this.definition().signature.name, expected.name(), type_name(instance));
        let message = format!("descriptor '{name}' for '{expected}' objects doesn't apply to a '{actual}' object");
        return Err(Type::TypeError.error(message));
    }
    bind_descriptor(cx, this.value(), Some(instance).filter(|&instance| instance != NONE), class)
}

#[builtin(name = "__eq__")]
fn is_equal(this: AnyBuiltin, other: Value) -> Value {
    let is_same = |other: AnyBuiltin| this.function == other.function && this.receiver == other.receiver;
    unbind(other).map_or(NOT_IMPLEMENTED, |other| from_bool(is_same(other)))
}

#[builtin(name = "__hash__")]
fn hash(this: AnyBuiltin) -> i64 {
    identity_hash(this.function.value()) ^ this.receiver.map_or(0, identity_hash)
}

/// `getattr(holder, name)`, as `__reduce__` says it.
pub(super) fn by_getattr(holder: Value, name: Value) -> Value {
    let getattr = vm().builtins().get_name(Str::interned("getattr")).unwrap_or(NONE);
    Tuple::pair(getattr, Tuple::pair(holder, name).value()).value()
}

#[builtin(name = "__reduce__")]
fn reduce(this: AnyBuiltin) -> Value {
    let name = function_name(this).value();
    this.receiver.or(this.function.owner().map(Class::value)).map_or(name, |holder| by_getattr(holder, name))
}

#[builtin(name = "__reduce__")]
pub(super) fn reduce_to_attribute(cx: Cx, this: Value) -> Result<Value> {
    let owner = get_attribute(cx, this, Str::interned("__objclass__"))?;
    Ok(by_getattr(owner, get_attribute(cx, this, Name::Name.str())?))
}
