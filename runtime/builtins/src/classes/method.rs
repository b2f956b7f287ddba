//! Bound methods.

use super::attributes::{callable, load};
use super::builtin_function::by_getattr;
use super::function::invoke;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    let members = definitions![new, invoke, function, receiver, doc, forward, is_equal, hash, repr, bind, reduce];
    Type::Method.class().define(cx, members);
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, function: Value, receiver: Value) -> Result<Method> {
    class.record_as(Type::Method.class())?;
    if !callable(function) {
        return Err(Type::TypeError.error("first argument must be callable"));
    } else if receiver == NONE {
        return Err(Type::TypeError.error("instance must not be None"));
    }
    Ok(Method::new(function, receiver))
}

#[builtin(traced, getter, name = "__func__")]
fn function(this: Method) -> Value {
    this.function()
}

#[builtin(traced, getter, name = "__self__")]
fn receiver(this: Method) -> Value {
    this.receiver()
}

#[builtin(getter, name = "__doc__")]
fn doc(cx: Cx, this: Method) -> Result<Value> {
    get_attribute(cx, this.function(), Name::Doc.str())
}

#[builtin(name = "__getattr__")]
fn forward(cx: Cx, this: Method, name: Value) -> Result<Value> {
    let _deeper = deeper()?;
    load(cx, this.function(), name)
}

#[builtin(name = "__eq__")]
fn is_equal(cx: Cx, this: Method, other: Value) -> Result<Value> {
    let Some(other) = Method::of(other) else { return Ok(NOT_IMPLEMENTED) };
    let _deeper = deeper()?;
    Ok(from_bool(this.receiver().is(other.receiver()) && equal(cx, this.function(), other.function())?))
}

#[builtin(name = "__hash__")]
fn hash(cx: Cx, this: Method) -> Result<i64> {
    let _deeper = deeper()?;
    Ok(hash_of(cx, this.function())? ^ identity_hash(this.receiver()))
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Method) -> Result<Str> {
    let name = match find_attribute(cx, this.function(), Name::QualifiedName.str())? {
        None => find_attribute(cx, this.function(), Name::Name.str())?,
        found => found,
    };
    let receiver = to_repr(cx, this.receiver())?;
    Ok(format!("<bound method {} of {receiver}>", name.and_then(Str::of).unwrap_or(Str::from_text("?"))).into())
}

#[builtin(traced, name = "__get__")]
fn bind(this: Method, _instance: Value, _owner: Option<Value>) -> Method {
    this
}

#[builtin(name = "__reduce__")]
fn reduce(cx: Cx, this: Method) -> Result<Value> {
    let name = get_attribute(cx, this.function(), Name::Name.str())?;
    Ok(by_getattr(this.receiver(), name))
}
