//! `super`. Invariant: the proxy is immutable and its search is pure, so a trace keeps neither.

use super::subtyping::claimed_subclass;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    let class = Type::Super.class();
    class.define(cx, definitions![new, attribute, repr, this_class, receiver, receiver_class]);
    builtins.add_class(cx, class);
}

#[builtin(traced, static_method, name = "__new__")]
fn new(cx: Cx, class: Class, skipped: Option<Value>, receiver: Option<Value>) -> Result<Super> {
    let record = class.record_as(Type::Super.class())?;
    let (Some(skipped), Some(receiver)) = (skipped, receiver) else { return Err(too_few_arguments(skipped.is_some())) };
    let Some(skipped) = Class::of(promote(skipped)) else {
        return Err(Type::TypeError.error_about("super() argument 1 must be a type, not {}", skipped));
    };
    let receiver_class = match Class::of(receiver) {
        Some(subclass) if promote(subclass).is_subclass(skipped) => subclass,
        _ if class_of(receiver).is_subclass(skipped) => class_of(receiver),
        _ => disguised_class(cx, skipped, receiver)?,
    };
    Ok(Super::new_as(record, skipped, receiver, receiver_class))
}

#[residual(writes())]
#[cold]
fn too_few_arguments(has_one: bool) -> Exception {
    unsupported(if has_one {
        "super() with one argument"
    } else {
        "super() without arguments, except so written in a method"
    })
}

#[residual]
#[cold]
fn disguised_class(cx: Cx, skipped: Class, receiver: Value) -> Result<Class> {
    claimed_subclass(cx, receiver, skipped)?.ok_or_else(|| {
        let culprit = Class::of(receiver)
            .map_or_else(|| format!("instance of {}", type_name(receiver)), |class| format!("type {}", class.name()));
        let expected = skipped.name();
        Type::TypeError
            .error(format!("super(type, obj): obj ({culprit}) is not an instance or subtype of type ({expected})."))
    })
}

#[builtin(traced, name = "__getattribute__")]
fn attribute(cx: Cx, this: Super, name: Str) -> Result<Value> {
    let (receiver, class) = (this.receiver(), this.receiver_class());
    if !name.equals(Name::Class.str())
        && let Some(found) = class.lookup_after(this.class(), name)
    {
        let is_of_class = Class::of(receiver) == Some(class);
        return bind_descriptor(cx, found, if is_of_class { None } else { Some(receiver) }, class);
    }
    super::attributes::load_plainly(cx, this.value(), name.value())
}

#[builtin(name = "__repr__")]
fn repr(this: Super) -> Str {
    format!("<super: <class '{}'>, <{} object>>", this.class().name(), this.receiver_class().name()).into()
}

#[builtin(getter, name = "__thisclass__")]
fn this_class(this: Super) -> Class {
    this.class()
}

#[builtin(getter, name = "__self__")]
fn receiver(this: Super) -> Value {
    this.receiver()
}

#[builtin(getter, name = "__self_class__")]
fn receiver_class(this: Super) -> Class {
    this.receiver_class()
}
