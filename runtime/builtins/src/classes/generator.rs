//! The methods of generators and coroutines, and the attributes that asynchronous generators share with them.

use super::exception::optional;
use super::{address, required_name};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    let (generator, coroutine) = (Type::Generator.class(), Type::Coroutine.class());
    for class in [generator, coroutine, Type::AsyncGenerator.class()].to_vec() {
        class.define(cx, definitions![repr, name, set_name, qualified_name, set_qualified_name, finalize]);
    }
    generator.define(cx, definitions![iter, next, send, throw, close]);
    generator.define(cx, definitions![gi_code, gi_running, gi_suspended, gi_yieldfrom, gi_frame]);
    coroutine.define(cx, definitions![wait, send, throw, close]);
    coroutine.define(cx, definitions![cr_code, cr_running, cr_suspended, cr_await, cr_frame, cr_origin]);
    Type::AsyncGenerator.class().define(cx, definitions![ag_code, ag_suspended, ag_await, ag_frame]);
    let members = definitions![wrapper_iter, wrapper_next, wrapper_send, wrapper_throw, wrapper_close];
    Class::builtin(cx, ClassSpec::of::<CoroutineWrapper>("coroutine_wrapper").sealed(), members);
}

/// What was yielded, or else the end of the iteration.
#[traced]
#[inline]
pub(super) fn outcome_of(step: Step) -> Result<Value> {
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
    outcome_of(this.resume(cx, NONE, Some(thrown_exception(cx, kind, value, traceback)?))?)
}

/// What the arguments of `throw` stand for.
#[collects]
pub(super) fn thrown_exception(
    cx: Cx,
    kind: Value,
    value: Option<Value>,
    traceback: Option<Value>,
) -> Result<Exception> {
    let traceback =
        optional(traceback.unwrap_or(NONE), Traceback::of, "throw() third argument must be a traceback object")?;
    let thrown = exception_from(cx, kind, value.unwrap_or(NONE))?;
    thrown.set_traceback(traceback.or(thrown.traceback()));
    Ok(thrown)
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

#[builtin(name = "__del__")]
fn finalize(cx: Cx, this: Generator) -> Result<()> {
    this.close(cx).map(drop)
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Generator) -> Result<Str> {
    let name = to_str(cx, qualified_name(this))?;
    Ok(format!("<{} object {name} at {}>", type_name(this.value()), address(this.value())).into())
}

#[builtin(getter, name = "__name__")]
fn name(this: Generator) -> Value {
    this.names()[0]
}

#[builtin(setter, name = "__name__")]
fn set_name(this: Generator, value: Option<Value>) -> Result<()> {
    let name = required_name(value, || "__name__ must be set to a string object".to_owned())?;
    this.set_names([name.value(), qualified_name(this)]);
    Ok(())
}

#[builtin(getter, name = "__qualname__")]
fn qualified_name(this: Generator) -> Value {
    this.names()[1]
}

#[builtin(setter, name = "__qualname__")]
fn set_qualified_name(this: Generator, value: Option<Value>) -> Result<()> {
    let qualified = required_name(value, || "__qualname__ must be set to a string object".to_owned())?;
    this.set_names([name(this), qualified.value()]);
    Ok(())
}

/// Each kind has the same attributes under its own prefix.
macro_rules! attributes {
    ($($($name:ident)+: |$this:ident| -> $result:ty $body:block)*) => {$($(
        #[builtin(getter)]
        fn $name($this: Generator) -> $result $body
    )+)*};
}

attributes! {
    gi_code cr_code ag_code: |this| -> Code { this.code().visible() }
    gi_running cr_running: |this| -> bool { this.is_running() }
    gi_suspended cr_suspended ag_suspended: |this| -> bool { this.progress() == Progress::Suspended && !this.is_running() }
    gi_yieldfrom cr_await ag_await: |this| -> Option<Value> { non_null(this.delegate()).filter(|_| gi_suspended(this)) }
}

macro_rules! frames {
    ($($name:ident)+) => {$(
        #[builtin(getter)]
        fn $name(cx: Cx, this: Generator) -> Option<FrameObject> {
            this.frame(cx)
        }
    )+};
}

frames!(gi_frame cr_frame ag_frame);

#[builtin(getter)]
fn cr_origin(_coroutine: Generator) {}

/// A coroutine as an iterator, which it is not itself.
#[object]
struct CoroutineWrapper {
    #[immutable]
    coroutine: Generator,
}

sidewinder_core::builtin_handles!(CoroutineWrapper "coroutine_wrapper");

#[builtin(traced, name = "__await__")]
fn wait(this: Generator) -> CoroutineWrapper {
    CoroutineWrapper::new(this)
}

#[builtin(traced, name = "__iter__")]
fn wrapper_iter(this: CoroutineWrapper) -> CoroutineWrapper {
    this
}

#[builtin(traced, name = "__next__")]
fn wrapper_next(cx: Cx, this: CoroutineWrapper) -> Result<Value> {
    send(cx, this.coroutine(), NONE)
}

#[builtin(traced, name = "send")]
fn wrapper_send(cx: Cx, this: CoroutineWrapper, value: Value) -> Result<Value> {
    send(cx, this.coroutine(), value)
}

#[builtin(name = "throw")]
fn wrapper_throw(
    cx: Cx,
    this: CoroutineWrapper,
    kind: Value,
    value: Option<Value>,
    traceback: Option<Value>,
) -> Result<Value> {
    throw(cx, this.coroutine(), kind, value, traceback)
}

#[builtin(name = "close")]
fn wrapper_close(cx: Cx, this: CoroutineWrapper) -> Result<Value> {
    this.coroutine().close(cx)
}
