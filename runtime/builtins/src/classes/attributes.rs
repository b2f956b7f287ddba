//! Attributes whose names are values. Invariant: a trace is specialized to a name only if it already knows it, since
//! names that are data would each cost a bridge.

use super::mapping_proxy::MappingProxy;
use super::{call_named, identity};
use crate::language::locals;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    Type::Object.class().define(cx, definitions![object_getattribute, object_setattr, object_delattr, object_dir]);
    Type::Type.class().define(cx, definitions![class_dir]);
    Type::Module.class().define(cx, definitions![module_dir]);
    builtins.define(cx, definitions![getattr, hasattr, setattr, delattr, callable, id, dir, vars, globals]);
}

#[traced]
pub(super) fn attribute_name(name: Value) -> Result<Str> {
    match Str::of(name) {
        Some(name) => Ok(name.intern()),
        None => Err(Type::TypeError.error_about("attribute name must be string, not '{}'", name)),
    }
}

/// Wraps each protocol so that it takes any value as the name.
macro_rules! by_any_name {
    ($($wrapper:ident, $opaque:ident = $protocol:ident($($value:ident)?) -> $result:ty;)*) => {$(
        #[traced]
        pub(super) fn $wrapper(cx: Cx, object: Value, name: Value $(, $value: Value)?) -> Result<$result> {
            let name = attribute_name(name)?;
            if is_constant(name) {
                $protocol(cx, object, name $(, $value)?)
            } else {
                $opaque(cx, object, name $(, $value)?)
            }
        }

        #[residual]
        fn $opaque(cx: Cx, object: Value, name: Str $(, $value: Value)?) -> Result<$result> {
            $protocol(cx, object, name $(, $value)?)
        }
    )*};
}

by_any_name! {
    load, load_opaquely = get_attribute() -> Value;
    find, find_opaquely = find_attribute() -> Option<Value>;
    store, store_opaquely = set_attribute(value) -> ();
    load_plainly, load_plainly_and_opaquely = get_attribute_plainly() -> Value;
    store_plainly, store_plainly_and_opaquely = set_attribute_plainly(value) -> ();
}

#[builtin(traced, name = "__getattribute__")]
fn object_getattribute(cx: Cx, this: Value, name: Value) -> Result<Value> {
    load_plainly(cx, this, name)
}

#[builtin(traced, name = "__setattr__")]
fn object_setattr(cx: Cx, this: Value, name: Value, value: Value) -> Result<()> {
    store_plainly(cx, this, name, value)
}

#[builtin(name = "__delattr__")]
fn object_delattr(cx: Cx, this: Value, name: Value) -> Result<()> {
    delete_attribute_plainly(cx, this, attribute_name(name)?)
}

#[builtin(traced)]
fn getattr(cx: Cx, object: Value, name: Value, default: Option<Value>) -> Result<Value> {
    match default {
        Some(default) => Ok(find(cx, object, name)?.unwrap_or(default)),
        None => load(cx, object, name),
    }
}

#[builtin(traced)]
fn hasattr(cx: Cx, object: Value, name: Value) -> Result<bool> {
    Ok(find(cx, object, name)?.is_some())
}

#[builtin(traced)]
fn setattr(cx: Cx, object: Value, name: Value, value: Value) -> Result<()> {
    store(cx, object, name, value)
}

#[builtin]
fn delattr(cx: Cx, object: Value, name: Value) -> Result<()> {
    delete_attribute(cx, object, attribute_name(name)?)
}

#[builtin(traced)]
pub(super) fn callable(object: Value) -> bool {
    class_of(object).special(Name::Call).is_some()
}

#[builtin(writes())]
fn id(object: Value) -> Result<Value> {
    let identity = identity(object);
    i64::try_from(identity).map_or_else(|_| from_big(&identity.into()), |small| Ok(from_i64(small)))
}

#[builtin]
fn vars(cx: Cx, object: Option<Value>) -> Result<Value> {
    let Some(object) = object else { return locals(cx) };
    find_attribute(cx, object, Name::Dict.str())?
        .ok_or_else(|| Type::TypeError.error("vars() argument must have __dict__ attribute"))
}

#[builtin]
pub(crate) fn dir(cx: Cx, object: Option<Value>) -> Result<List> {
    let listed = match object {
        Some(object) => {
            let method = class_of(object).lookup(Str::interned("__dir__")).expect("`object` has it");
            call_method_0(cx, method, object)?
        }
        None => call_named(cx, locals(cx)?, "keys", Vec::new())?,
    };
    let names = List::collect(cx, listed)?;
    call_named(cx, names.value(), "sort", Vec::new())?;
    Ok(names)
}

/// The names in `own`, and those that `class` gives its instances.
#[collects]
fn names_in(cx: Cx, own: Option<Dict>, class: Option<Class>) -> Result<List> {
    let names = own.map_or_else(Dict::empty, Dict::copy);
    let inherited: Vec<(Value, Value)> =
        class.into_iter().flat_map(Class::mro).flat_map(|class| class.dict().to_vec()).collect();
    for (name, _) in inherited {
        names.insert(cx, name, NONE)?;
    }
    Ok(List::from_slice(&names.to_vec().into_iter().map(|(name, _)| name).collect::<Vec<_>>()))
}

#[builtin(name = "__dir__")]
fn object_dir(cx: Cx, this: Value) -> Result<List> {
    let own = find_attribute(cx, this, Name::Dict.str())?;
    let own = own.and_then(|own| Dict::of(own).or(MappingProxy::of(own).and_then(|own| Dict::of(own.mapping()))));
    let class = find_attribute(cx, this, Name::Class.str())?;
    names_in(cx, own, class.and_then(Class::of))
}

#[builtin(name = "__dir__")]
fn class_dir(cx: Cx, this: Class) -> Result<List> {
    names_in(cx, None, Some(this))
}

#[builtin(name = "__dir__")]
fn module_dir(cx: Cx, this: Module) -> Result<Value> {
    match this.dict().get_name(Str::interned("__dir__")) {
        Some(hook) => call_0(cx, hook),
        None => Ok(names_in(cx, Some(this.dict()), None)?.value()),
    }
}

#[builtin(traced)]
fn globals(cx: Cx) -> Result<Dict> {
    match running_globals(cx) {
        Some(globals) => Ok(globals),
        None => Err(Type::SystemError.fixed_error("globals(): no current frame")),
    }
}
