//! `BaseException`: what all exceptions have.

use super::exception_fields::keep_implied_fields;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    let root = Type::BaseException.class();
    root.define(cx, definitions![new, init, text, repr, with_traceback, add_note, args, set_args]);
    root.define(cx, definitions![cause, set_cause, context, set_context, traceback, set_traceback]);
    root.define(cx, definitions![suppress_context, set_suppress_context, reduce, set_state]);
    Type::KeyError.class().define(cx, definitions![key_text]);
    let classes: Vec<Class> = Type::ALL.iter().map(|ty| ty.class()).filter(|class| class.is_subclass(root)).collect();
    for class in classes {
        builtins.add_class(cx, class);
    }
    builtins.add(cx, "IOError", Type::OSError.class().value());
    builtins.add(cx, "EnvironmentError", Type::OSError.class().value());
}

#[builtin(traced, static_method, name = "__new__")]
pub(super) fn new(class: Class, args: Args, _keywords: Keywords) -> Result<Exception> {
    class.record_as(Type::BaseException.class())?;
    Ok(Exception::blank(promote(class), Tuple::from_args(args)))
}

#[builtin(traced, name = "__init__")]
pub(super) fn init(this: Exception, args: Args, keywords: Keywords) -> Result<()> {
    if keywords.names.is_some() {
        return Err(Type::TypeError.error_about("{}() takes no keyword arguments", this.value()));
    }
    this.set_args(Tuple::from_args(args));
    Ok(())
}

#[builtin(name = "__str__")]
pub(super) fn text(cx: Cx, this: Exception) -> Result<Str> {
    match this.args().len() {
        0 => Ok(Str::from_text("")),
        1 => to_str(cx, this.args().get(0)),
        _ => to_str(cx, this.args().value()),
    }
}

#[builtin(name = "__str__")]
fn key_text(cx: Cx, this: Exception) -> Result<Str> {
    if this.args().len() == 1 { to_repr(cx, this.args().get(0)) } else { text(cx, this) }
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Exception) -> Result<Str> {
    let is_single = this.args().len() == 1;
    let shown = to_repr(cx, if is_single { this.args().get(0) } else { this.args().value() })?;
    let name = type_name(this.value());
    Ok(if is_single { format!("{name}({shown})") } else { format!("{name}{shown}") }.into())
}

#[builtin]
fn with_traceback(this: Exception, traceback: Value) -> Result<Exception> {
    set_traceback(this, Some(traceback))?;
    Ok(this)
}

#[builtin]
pub(super) fn add_note(cx: Cx, this: Exception, note: Str) -> Result<()> {
    let name = Str::interned("__notes__");
    match find_attribute(cx, this.value(), name)?.map(List::of) {
        Some(Some(notes)) => notes.push(note.value()),
        Some(None) => Err(Type::TypeError.error("Cannot add note: __notes__ is not a list")),
        None => set_attribute(cx, this.value(), name, List::from_slice(&[note.value()]).value()),
    }
}

fn undeletable(value: Option<Value>, name: &str) -> Result<Value> {
    value.ok_or_else(|| Type::TypeError.error(format!("{name} may not be deleted")))
}

/// What `cast` makes of the value given to a setter, unless that is `None`.
pub(super) fn optional<T>(value: Value, cast: fn(Value) -> Option<T>, complaint: &str) -> Result<Option<T>> {
    if value == NONE { Ok(None) } else { cast(value).map(Some).ok_or_else(|| Type::TypeError.error(complaint)) }
}

#[builtin(traced, getter)]
fn args(this: Exception) -> Tuple {
    this.args()
}

#[builtin(setter, name = "args")]
fn set_args(cx: Cx, this: Exception, value: Option<Value>) -> Result<()> {
    let items = List::collect(cx, undeletable(value, "args")?)?;
    keep_implied_fields(cx, this);
    this.set_args(items.to_tuple()?);
    Ok(())
}

#[builtin(getter, name = "__cause__")]
fn cause(this: Exception) -> Option<Exception> {
    this.cause()
}

#[builtin(setter, name = "__cause__")]
fn set_cause(this: Exception, value: Option<Value>) -> Result<()> {
    let complaint = "exception cause must be None or derive from BaseException";
    this.set_cause(optional(undeletable(value, "__cause__")?, Exception::of, complaint)?);
    this.set_suppress_context(true);
    Ok(())
}

#[builtin(getter, name = "__context__")]
fn context(this: Exception) -> Option<Exception> {
    this.context()
}

#[builtin(setter, name = "__context__")]
fn set_context(this: Exception, value: Option<Value>) -> Result<()> {
    let complaint = "exception context must be None or derive from BaseException";
    this.set_context(optional(undeletable(value, "__context__")?, Exception::of, complaint)?);
    Ok(())
}

#[builtin(getter, name = "__traceback__")]
fn traceback(this: Exception) -> Option<Traceback> {
    this.traceback()
}

#[builtin(setter, name = "__traceback__")]
fn set_traceback(this: Exception, value: Option<Value>) -> Result<()> {
    let complaint = "__traceback__ must be a traceback or None";
    this.set_traceback(optional(undeletable(value, "__traceback__")?, Traceback::of, complaint)?);
    Ok(())
}

#[builtin(getter, name = "__suppress_context__")]
fn suppress_context(this: Exception) -> bool {
    this.suppress_context()
}

#[builtin(setter, name = "__suppress_context__")]
fn set_suppress_context(this: Exception, value: Option<Value>) -> Result<()> {
    super::assigned_flag(value).map(|flag| this.set_suppress_context(flag))
}

#[builtin(name = "__reduce__")]
fn reduce(this: Exception) -> Result<Tuple> {
    let (args, state) = super::exception_fields::pickled(this, instance_dict(this.value())?.copy());
    let parts = [class_of(this.value()).value(), args.value(), state.value()];
    Ok(Tuple::new(&parts[..if state.length() > 0 { 3 } else { 2 }]))
}

#[builtin(name = "__setstate__")]
fn set_state(cx: Cx, this: Exception, state: Value) -> Result<()> {
    for (name, value) in optional(state, Dict::of, "state is not a dictionary")?.map(Dict::to_vec).unwrap_or_default() {
        super::attributes::store(cx, this.value(), name, value)?;
    }
    Ok(())
}
