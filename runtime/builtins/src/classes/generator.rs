//! The methods of generators.

use super::address;
use super::exception::optional;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Type::Generator.class();
    class.define(cx, definitions![iter, next, send, throw, close, repr, name, qualified_name]);
    class.define(cx, definitions![gi_code, gi_running, gi_suspended, gi_yieldfrom, gi_frame]);
}

/// What was yielded, or else the end of the iteration.
#[traced]
#[inline]
fn outcome_of(step: Step) -> Result<Value> {
    match step.value {
        value if step.yielded => Ok(value),
        NONE => Ok(EXHAUSTED),
        value => Err(Type::StopIteration.error_with(value)),
    }
}

#[builtin(traced, name = "__iter__")]
fn iter(this: Generator) -> Generator {
    this
}

#[builtin(traced, name = "__next__")]
fn next(cx: Cx, this: Generator) -> Result<Value> {
    send(cx, this, NONE)
}

#[builtin(traced)]
fn send(cx: Cx, this: Generator, value: Value) -> Result<Value> {
    outcome_of(this.resume(cx, value, None)?)
}

#[builtin]
fn throw(cx: Cx, this: Generator, kind: Value, value: Option<Value>, traceback: Option<Value>) -> Result<Value> {
    let traceback =
        optional(traceback.unwrap_or(NONE), Traceback::of, "throw() third argument must be a traceback object")?;
    let thrown = exception_from(cx, kind, value.unwrap_or(NONE))?;
    thrown.set_traceback(traceback.or(thrown.traceback()));
    outcome_of(this.resume(cx, NONE, Some(thrown))?)
}

/// If the class fails to make one, that failure is what gets thrown.
#[collects]
fn exception_from(cx: Cx, kind: Value, value: Value) -> Result<Exception> {
    if let Some(instance) = Exception::of(kind) {
        let complaint = "instance exception may not have a separate value";
        return if value == NONE { Ok(instance) } else { Err(Type::TypeError.error(complaint)) };
    }
    let complaint = "exceptions must be classes or instances deriving from BaseException, not {}";
    let class = Class::of(kind).filter(|class| class.is_subclass(Type::BaseException.class()));
    let class = class.ok_or_else(|| Type::TypeError.error_about(complaint, kind))?;
    if let Some(instance) = Exception::of(value).filter(|_| class_of(value).is_subclass(class)) {
        return Ok(instance);
    }
    let arguments: Vec<Value> = match Tuple::of(value) {
        Some(items) => items.items().to_vec(),
        None => Some(value).filter(|&value| value != NONE).into_iter().collect(),
    };
    let made = call_with(cx, kind, arguments, Vec::new());
    let no_exception = |made| Type::TypeError.error_about(complaint, made);
    Ok(made.map_or_else(|failure| failure, |made| Exception::of(made).unwrap_or_else(|| no_exception(made))))
}

#[builtin]
fn close(cx: Cx, this: Generator) -> Result<Value> {
    this.close(cx)
}

#[builtin(name = "__repr__")]
fn repr(this: Generator) -> Str {
    format!("<generator object {} at {}>", qualified_name(this), address(this.value())).into()
}

#[builtin(getter, name = "__name__")]
fn name(this: Generator) -> Str {
    this.code().name()
}

#[builtin(getter, name = "__qualname__")]
fn qualified_name(this: Generator) -> Str {
    this.code().qualified_name()
}

#[builtin(getter)]
fn gi_code(this: Generator) -> Code {
    this.code()
}

#[builtin(getter)]
fn gi_running(this: Generator) -> bool {
    this.progress() == Progress::Running
}

#[builtin(getter)]
fn gi_suspended(this: Generator) -> bool {
    this.progress() == Progress::Suspended
}

#[builtin(getter)]
fn gi_yieldfrom(this: Generator) -> Option<Value> {
    non_null(this.delegate()).filter(|_| gi_suspended(this))
}

#[builtin(getter)]
fn gi_frame(this: Generator) -> Result<()> {
    if this.progress() == Progress::Finished { Ok(()) } else { Err(unsupported("frame objects")) }
}
