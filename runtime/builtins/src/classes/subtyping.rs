//! `isinstance` and `issubclass`. Invariant: for a class whose metaclass is exactly `type`, and an object that does not
//! disguise its class, the answer follows from the object's record, so a trace folds it.

use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    Type::Type.class().define(cx, definitions![instance_check, subclass_check]);
    builtins.define(cx, definitions![isinstance, issubclass]);
}

#[derive(Clone, Copy, PartialEq, Eq, Data)]
enum Relation {
    Instance,
    Subclass,
}

#[builtin(traced)]
fn isinstance(cx: Cx, object: Value, classes: Value) -> Result<bool> {
    relates_to_any(cx, Relation::Instance, object, classes)
}

#[traced]
#[inline]
pub fn is_instance(cx: Cx, object: Value, class: Value) -> Result<bool> {
    relates(cx, Relation::Instance, object, class)
}

#[traced]
#[inline]
pub fn is_subclass(cx: Cx, class: Value, base: Value) -> Result<bool> {
    relates(cx, Relation::Subclass, class, base)
}

#[builtin(traced)]
fn issubclass(cx: Cx, class: Value, classes: Value) -> Result<bool> {
    relates_to_any(cx, Relation::Subclass, class, classes)
}

#[traced]
#[inline]
fn relates_to_any(cx: Cx, relation: Relation, subject: Value, classes: Value) -> Result<bool> {
    let Some(tuple) = Tuple::of(classes) else { return relates(cx, relation, subject, classes) };
    #[unroll]
    for index in 0..promote(tuple.len()) {
        if relates(cx, relation, subject, tuple.get(index))? {
            return Ok(true);
        }
    }
    Ok(false)
}

#[traced]
#[inline]
fn relates(cx: Cx, relation: Relation, subject: Value, class: Value) -> Result<bool> {
    if let Some(plain) = Class::exactly(class) {
        return if relation == Relation::Instance {
            instance_check(cx, plain, subject)
        } else {
            subclass_check(plain, subject)
        };
    } else if Tuple::of(class).is_some() {
        return relates_to_nested(cx, relation, subject, class);
    } else if relation == Relation::Instance && class_of(subject).value() == class {
        return Ok(true);
    }
    let (hook, complaint) = if relation == Relation::Instance {
        (Name::InstanceCheck, "isinstance() arg 2 must be a type, a tuple of types, or a union")
    } else {
        (Name::SubclassCheck, "issubclass() arg 2 must be a class, a tuple of classes, or a union")
    };
    let Some(hook) = class_of(class).special(hook) else { return Err(Type::TypeError.fixed_error(complaint)) };
    is_true(cx, call_method_1(cx, hook, class, subject)?)
}

#[residual]
fn relates_to_nested(cx: Cx, relation: Relation, subject: Value, classes: Value) -> Result<bool> {
    let _deeper = deeper()?;
    relates_to_any(cx, relation, subject, classes)
}

#[builtin(traced, name = "__instancecheck__")]
fn instance_check(cx: Cx, this: Class, object: Value) -> Result<bool> {
    let (class, actual, root) = (promote(this), class_of(object), Type::Object.class());
    if actual.is_subclass(class) {
        return Ok(true);
    }
    let is_honest = actual.is_builtin()
        || actual.special(Name::Class) == root.special(Name::Class)
            && actual.special(Name::GetAttribute) == root.special(Name::GetAttribute);
    if is_honest { Ok(false) } else { Ok(claimed_subclass(cx, object, class)?.is_some()) }
}

/// What `object.__class__` says, if that derives from `class`.
#[residual]
pub(super) fn claimed_subclass(cx: Cx, object: Value, class: Class) -> Result<Option<Class>> {
    Ok(find_attribute(cx, object, Name::Class.str())?.and_then(Class::of).filter(|claimed| claimed.is_subclass(class)))
}

#[builtin(traced, name = "__subclasscheck__")]
fn subclass_check(this: Class, candidate: Value) -> Result<bool> {
    match Class::of(candidate) {
        Some(candidate) => Ok(promote(candidate).is_subclass(promote(this))),
        None => Err(Type::TypeError.fixed_error("issubclass() arg 1 must be a class")),
    }
}
