//! `super`. Invariant: the proxy is immutable and its search is pure, so a trace keeps neither.

use super::subtyping::claimed_subclass;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    let class = Type::Super.class();
    class.define(cx, definitions![new, init, bind, attribute, repr, this_class, receiver, receiver_class]);
    builtins.add_class(cx, class);
}

#[builtin(traced, static_method, name = "__new__")]
fn new(cx: Cx, class: Class, skipped: Option<Value>, receiver: Option<Value>) -> Result<Super> {
    let record = class.record_as(Type::Super.class())?;
    let (skipped, receiver) =
        if let Some(skipped) = skipped { (skipped, receiver.unwrap_or(NONE)) } else { arguments_of_caller(cx)? };
    let Some(skipped) = Class::of(promote(skipped)) else {
        return Err(Type::TypeError.error_about("super() argument 1 must be a type, not {}", skipped));
    };
    let receiver_class = match Class::of(receiver) {
        Some(subclass) if promote(subclass).is_subclass(skipped) => subclass,
        // An unbound one searches what follows `object`, which is nothing.
        _ if receiver == NONE => Type::Object.class(),
        _ if class_of(receiver).is_subclass(skipped) => class_of(receiver),
        _ => disguised_class(cx, skipped, receiver)?,
    };
    Ok(Super::new_as(record, skipped, receiver, receiver_class))
}

/// For a call with no arguments that is not written `super()`: the caller's `__class__`, and its first argument.
#[residual]
#[cold]
fn arguments_of_caller(cx: Cx) -> Result<(Value, Value)> {
    let frame = sidewinder_metainterp::frame_object(cx, 0).ok_or_else(|| misplaced("no current frame"))?;
    let unit = Code::of_frame(frame).unit().get().clone();
    if unit.positional_count == 0 || unit.kind == sidewinder_compiler::UnitKind::Class {
        return Err(misplaced("no arguments"));
    }
    let first = frame.get(cx, 1);
    let first = Cell::of(first).filter(|_| unit.cells().contains(&1)).map_or(first, Cell::content);
    let first = non_null(first).ok_or_else(|| misplaced("arg[0] deleted"))?;
    let register =
        unit.free_variables.clone().find(|&register| unit.local_names[usize::from(register) - 1] == "__class__");
    let cell = frame.get(cx, register.ok_or_else(|| misplaced("__class__ cell not found"))?.into());
    let class = Cell::of(cell).and_then(|cell| non_null(cell.content()));
    Ok((class.ok_or_else(|| misplaced("empty __class__ cell"))?, first))
}

fn misplaced(reason: &str) -> Exception {
    Type::RuntimeError.error(format!("super(): {reason}"))
}

/// `__new__` has done it all.
#[builtin(traced, name = "__init__")]
fn init(_proxy: Super, _args: Args) {}

#[builtin(name = "__get__")]
fn bind(cx: Cx, this: Super, instance: Value, _owner: Option<Value>) -> Result<Value> {
    if instance == NONE || this.receiver() != NONE {
        return Ok(this.value());
    }
    call_2(cx, class_of(this.value()).value(), this.class().value(), instance)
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
    let receiver = receiver_class(this).map_or("NULL".into(), |class| format!("<{} object>", class.name()));
    format!("<super: <class '{}'>, {receiver}>", this.class().name()).into()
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
fn receiver_class(this: Super) -> Option<Class> {
    Some(this.receiver_class()).filter(|_| this.receiver() != NONE)
}
