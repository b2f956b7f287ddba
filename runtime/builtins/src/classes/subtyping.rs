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
            subclass_check(cx, plain, subject)
        };
    } else if Tuple::of(class).is_some() {
        return relates_to_nested(cx, relation, subject, class);
    } else if relation == Relation::Instance && class_of(subject).value() == class {
        return Ok(true);
    }
    let hook = if relation == Relation::Instance { Name::InstanceCheck } else { Name::SubclassCheck };
    let Some(hook) = class_of(class).special(hook) else { return relates_by_bases(cx, relation, subject, class) };
    is_true(cx, call_method_1(cx, hook, class, subject)?)
}

#[residual]
fn relates_to_nested(cx: Cx, relation: Relation, subject: Value, classes: Value) -> Result<bool> {
    let _deeper = deeper()?;
    relates_to_any(cx, relation, subject, classes)
}

#[builtin(traced, name = "__instancecheck__")]
fn instance_check(cx: Cx, this: Class, object: Value) -> Result<bool> {
    let (class, actual) = (try_promote(this), class_of(object));
    if actual.is_subclass(class) {
        return Ok(true);
    }
    let is_honest = actual.is_builtin()
        || actual.inherits(Type::Object, Name::Class) && actual.inherits(Type::Object, Name::GetAttribute);
    if is_honest { Ok(false) } else { Ok(claimed_subclass(cx, object, class)?.is_some()) }
}

/// What `object.__class__` says, if that derives from `class`.
#[residual]
pub(super) fn claimed_subclass(cx: Cx, object: Value, class: Class) -> Result<Option<Class>> {
    Ok(find_attribute(cx, object, Name::Class.str())?.and_then(Class::of).filter(|claimed| claimed.is_subclass(class)))
}

#[builtin(traced, name = "__subclasscheck__")]
fn subclass_check(cx: Cx, this: Class, candidate: Value) -> Result<bool> {
    match Class::of(candidate) {
        Some(class) => Ok(try_promote(class).is_subclass(try_promote(this))),
        None => relates_by_bases(cx, Relation::Subclass, candidate, this.value()),
    }
}

/// Anything that has a tuple of `__bases__` passes for a class.
#[residual]
#[cold]
fn relates_by_bases(cx: Cx, relation: Relation, subject: Value, class: Value) -> Result<bool> {
    if relation == Relation::Subclass && bases_of(cx, subject)?.is_none() {
        return Err(Type::TypeError.error("issubclass() arg 1 must be a class"));
    }
    let (heir, complaint) = match relation {
        Relation::Subclass => (Some(subject), "issubclass() arg 2 must be a class, a tuple of classes, or a union"),
        Relation::Instance => (None, "isinstance() arg 2 must be a type, a tuple of types, or a union"),
    };
    bases_of(cx, class)?.ok_or_else(|| Type::TypeError.error(complaint))?;
    let heir = if heir.is_some() { heir } else { find_attribute(cx, subject, Name::Class.str())? };
    if let Some(heir) = heir { descends(cx, heir, class) } else { Ok(false) }
}

#[collects]
fn bases_of(cx: Cx, class: Value) -> Result<Option<Tuple>> {
    Ok(find_attribute(cx, class, Str::interned("__bases__"))?.and_then(Tuple::of))
}

#[collects]
fn descends(cx: Cx, heir: Value, class: Value) -> Result<bool> {
    if heir == class {
        return Ok(true);
    }
    let _deeper = deeper()?;
    let Some(bases) = bases_of(cx, heir)? else { return Ok(false) };
    for index in 0..bases.len() {
        if descends(cx, bases.get(index), class)? {
            return Ok(true);
        }
    }
    Ok(false)
}
