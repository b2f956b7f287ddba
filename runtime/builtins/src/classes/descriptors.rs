//! The descriptors of builtin classes' attributes, and of `__slots__`.
//!
//! The interpreter applies these by itself. Their `__get__` and `__set__` are for code that does so by hand.

use super::builtin_function::{AnyBuiltin, function_name, function_qualified_name, reduce_to_attribute};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    let (accessor, member) = (Type::Accessor.class(), Type::Member.class());
    accessor.define(cx, definitions![accessor_get, accessor_set, accessor_delete, accessor_name, accessor_repr]);
    accessor.define(cx, definitions![accessor_qualified_name, accessor_owner, reduce_to_attribute]);
    member.define(cx, definitions![member_get, member_set, member_delete, member_name, member_repr]);
    member.define(cx, definitions![member_qualified_name, member_owner, reduce_to_attribute]);
}

#[builtin(name = "__get__")]
fn accessor_get(cx: Cx, this: Accessor, instance: Value, _owner: Option<Value>) -> Result<Value> {
    bind_descriptor(cx, this.value(), Some(instance).filter(|&instance| instance != NONE), class_of(instance))
}

#[builtin(name = "__set__")]
fn accessor_set(cx: Cx, this: Accessor, instance: Value, value: Value) -> Result<()> {
    assign_descriptor(cx, this.value(), instance, Some(value))
}

#[builtin(name = "__delete__")]
fn accessor_delete(cx: Cx, this: Accessor, instance: Value) -> Result<()> {
    assign_descriptor(cx, this.value(), instance, None)
}

#[builtin(getter, name = "__name__")]
fn accessor_name(this: Accessor) -> Str {
    function_name(AnyBuiltin { function: this.getter(), receiver: None })
}

#[builtin(getter, name = "__qualname__")]
fn accessor_qualified_name(this: Accessor) -> Str {
    function_qualified_name(AnyBuiltin { function: this.getter(), receiver: None })
}

#[builtin(getter, name = "__objclass__")]
fn accessor_owner(this: Accessor) -> Option<Class> {
    this.getter().owner()
}

#[builtin(name = "__repr__")]
fn accessor_repr(this: Accessor) -> Str {
    let owner = this.getter().owner().expect("an accessor is a member of a class");
    format!("<attribute '{}' of '{}' objects>", accessor_name(this), owner.name()).into()
}

/// The index of `member`'s slot, which only instances of its owner have.
fn slot_in(member: Member, instance: Value) -> Result<usize> {
    if class_of(instance).is_subclass(member.owner()) {
        return Ok(member.index());
    }
    let (name, owner, actual) = (member.name(), member.owner().name(), type_name(instance));
    Err(Type::TypeError
        .error(format!("descriptor '{name}' for '{owner}' objects doesn't apply to a '{actual}' object")))
}

#[builtin(name = "__get__")]
fn member_get(this: Member, instance: Value, _owner: Option<Value>) -> Result<Value> {
    if instance == NONE {
        return Ok(this.value());
    }
    non_null(slot(instance, slot_in(this, instance)?)).ok_or_else(|| no_attribute(instance, this.name()))
}

#[builtin(name = "__set__")]
fn member_set(this: Member, instance: Value, value: Value) -> Result<()> {
    set_slot(instance, slot_in(this, instance)?, value);
    Ok(())
}

#[builtin(name = "__delete__")]
fn member_delete(this: Member, instance: Value) -> Result<()> {
    if slot(instance, slot_in(this, instance)?).is_null() {
        return Err(Type::AttributeError.error_with(this.name().value()));
    }
    member_set(this, instance, Value::NULL)
}

#[builtin(getter, name = "__name__")]
fn member_name(this: Member) -> Str {
    this.name()
}

#[builtin(name = "__repr__")]
fn member_repr(this: Member) -> Str {
    format!("<member '{}' of '{}' objects>", this.name(), this.owner().name()).into()
}

#[builtin(getter, name = "__qualname__")]
fn member_qualified_name(this: Member) -> Str {
    format!("{}.{}", this.owner().qualified_name(), this.name()).into()
}

#[builtin(getter, name = "__objclass__")]
fn member_owner(this: Member) -> Class {
    this.owner()
}
