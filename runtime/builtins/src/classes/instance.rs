//! `object`: what every instance can do unless its class says otherwise.

use super::address;
use super::class::full_name;
use super::class_layout::cannot_instantiate;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    let class = Type::Object.class();
    class.define(cx, definitions![new, init, init_subclass, subclass_hook, repr, text, formatted, hash]);
    class.define(cx, definitions![is_equal, is_unequal, less, less_or_equal, greater, greater_or_equal]);
    class.define(cx, definitions![own_class, set_class, size, reduce, reduce_ex, state_of]);
    class.set_own(cx, Name::Doc.str(), Some(NONE));
    builtins.add_class(cx, class);
}

#[builtin(traced, static_method, name = "__new__")]
fn new(cx: Cx, class: Class, args: Args, keywords: Keywords) -> Result<Value> {
    let (class, root) = (promote(class), Type::Object.class());
    if class.layout() != root.layout() || class.is_builtin() && class != root {
        return Err(cannot_create(class));
    } else if class.refuses_instances() {
        return cannot_instantiate(cx, class);
    }
    if !args.is_empty() || keywords.names.is_some() {
        if !class.inherits(Type::Object, Name::New) {
            return Err(
                Type::TypeError.fixed_error("object.__new__() takes exactly one argument (the type to instantiate)")
            );
        } else if class.inherits(Type::Object, Name::Init) {
            return Err(takes_no_arguments(class));
        }
    }
    Ok(Instance::new_as(class.roomy_record()).value())
}

#[residual(writes())]
#[cold]
fn cannot_create(class: Class) -> Exception {
    let (name, maker) =
        (class.name(), class.mro().find(|base| base.is_builtin() && !base.inherits(Type::Object, Name::New)));
    Type::TypeError.error(match maker {
        Some(maker) => format!("object.__new__({name}) is not safe, use {}.__new__()", maker.name()),
        None => format!("cannot create '{name}' instances"),
    })
}

#[builtin(traced, name = "__init__")]
fn init(this: Value, args: Args, keywords: Keywords) -> Result<()> {
    if !args.is_empty() || keywords.names.is_some() {
        if !class_of(this).inherits(Type::Object, Name::Init) {
            return Err(Type::TypeError
                .fixed_error("object.__init__() takes exactly one argument (the instance to initialize)"));
        } else if class_of(this).inherits(Type::Object, Name::New) {
            return Err(Type::TypeError
                .error_about("{}.__init__() takes exactly one argument (the instance to initialize)", this));
        }
    }
    Ok(())
}

#[builtin(class_method, name = "__init_subclass__")]
fn init_subclass(this: Class, keywords: Keywords) -> Result<()> {
    if keywords.to_vec().is_empty() {
        return Ok(());
    }
    Err(Type::TypeError.error(format!("{}.__init_subclass__() takes no keyword arguments", this.qualified_name())))
}

#[builtin(class_method, name = "__subclasshook__")]
fn subclass_hook(_class: Class, _candidate: Value) -> Value {
    NOT_IMPLEMENTED
}

#[builtin(name = "__repr__")]
fn repr(this: Value) -> Str {
    format!("<{} object at {}>", full_name(class_of(this)), address(this)).into()
}

#[builtin(name = "__str__")]
fn text(cx: Cx, this: Value) -> Result<Str> {
    to_repr(cx, this)
}

#[builtin(name = "__format__")]
fn formatted(cx: Cx, this: Value, spec: Str) -> Result<Str> {
    if spec.length() > 0 {
        return Err(Type::TypeError.error_about("unsupported format string passed to {}.__format__", this));
    }
    to_str(cx, this)
}

#[builtin(traced, name = "__hash__")]
fn hash(this: Value) -> i64 {
    identity_hash(this)
}

#[builtin(traced, name = "__eq__")]
fn is_equal(this: Value, other: Value) -> Value {
    if this.is(other) { TRUE } else { NOT_IMPLEMENTED }
}

#[builtin(traced, name = "__ne__")]
fn is_unequal(cx: Cx, this: Value, other: Value) -> Result<Value> {
    let Some(method) = class_of(this).special(Name::Equal) else { unreachable!("`object` has it") };
    let answer = call_method_1(cx, method, this, other)?;
    Ok(if answer == NOT_IMPLEMENTED { answer } else { from_bool(!is_true(cx, answer)?) })
}

macro_rules! unordered {
    ($($function:ident $name:literal)*) => {$(
        #[builtin(name = $name)]
        fn $function(this: Value, _other: Value) -> Value {
            let _ = this;
            NOT_IMPLEMENTED
        }
    )*};
}

unordered!(less "__lt__" less_or_equal "__le__" greater "__gt__" greater_or_equal "__ge__");

#[builtin(traced, getter, name = "__class__")]
fn own_class(this: Value) -> Class {
    class_of(this)
}

#[builtin(setter, name = "__class__")]
fn set_class(this: Value, value: Option<Value>) -> Result<()> {
    let value = value.ok_or_else(|| Type::TypeError.error("can't delete __class__ attribute"))?;
    let complaint = || Type::TypeError.error_about("__class__ must be set to a class, not '{}' object", value);
    change_class(this, Class::of(value).ok_or_else(complaint)?)
}

/// With what a list, dict or set keeps its items in. A value that is not an object takes the word that holds it.
#[builtin(name = "__sizeof__")]
fn size(this: Value) -> usize {
    let Some(object) = Str::of(this).map_or(this, Str::value).object() else { return size_of::<Value>() };
    let is_container =
        [Type::List, Type::Dict, Type::Set, Type::FrozenSet].iter().any(|ty| class_of(this).is_subclass(ty.class()));
    let parts = object.referents().into_iter().filter(|part| is_container && part.record().data().is_null());
    object.size() + parts.map(|part| part.size()).sum::<usize>()
}

crate::forwarded!("_pickling": reduce "__reduce__", reduce_ex "__reduce_ex__", state_of "__getstate__");
