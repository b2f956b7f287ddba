//! Raising, catching and `with`. Invariant: an exception gains one traceback entry for each frame that it reaches, and
//! none when that frame only sends it on.

use super::observing::observe_exception;
use crate::hooks::Event;
use crate::prelude::*;
use sidewinder_compiler::Instruction;
use sidewinder_metainterp::frame_object;

/// Returns the pc of the handler that covers `pc`, or else the exception.
#[traced]
#[inline(never)]
pub(super) fn unwind(cx: Cx, frame: Frame, code: Code, pc: usize, mut exception: Exception) -> Result<usize> {
    let is_sent_on = match code.fetch(pc) {
        Instruction::Reraise { .. } => true,
        Instruction::RaiseHandled => vm().current_exception() == Some(exception),
        _ => false,
    };
    if !is_sent_on
        && !code.is_embedded()
        && let Some(call) = frame_object(cx, 0)
    {
        if let Some(inner) = exception.traceback() {
            remember_caller(inner.frame(), call);
        }
        exception.set_traceback(Some(Traceback::new(exception.traceback(), call, pc)));
        if code.is_observed() {
            exception = observe_exception(cx, code, Event::Raise, exception);
        }
    }
    let Some((target, register)) = code.handler(pc) else {
        if code.is_observed() {
            exception = observe_exception(cx, code, Event::Unwind, exception);
        }
        // The traceback keeps the frame, but has no use for its operands.
        #[unroll]
        for temporary in code.first_temporary()..code.frame_length() {
            frame.set(temporary, Value::NULL);
        }
        if let Instruction::Reraise { exception: register } = code.fetch(pc) {
            frame.set(register as usize, exception.value());
        }
        return Err(exception);
    };
    frame.set(register, exception.value());
    Ok(target)
}

#[traced]
pub(super) fn raise(cx: Cx, raised: Value, cause: Option<Value>) -> Result<()> {
    let exception = instance_of(cx, raised, "exceptions must derive from BaseException")?;
    if let Some(cause) = cause {
        let cause = if cause == NONE {
            None
        } else {
            Some(instance_of(cx, cause, "exception causes must derive from BaseException")?)
        };
        exception.set_cause(cause);
        exception.set_suppress_context(true);
    }
    if let Some(context) = vm().current_exception() {
        exception.chain(context);
    }
    Err(exception)
}

/// An exception, or an instance of an exception class.
#[traced]
fn instance_of(cx: Cx, value: Value, complaint: &'static str) -> Result<Exception> {
    let instance = if exception_class(value).is_some() { call_0(cx, value)? } else { value };
    if let Some(exception) = Exception::of(instance) {
        Ok(exception)
    } else {
        Err(Type::TypeError.fixed_error(complaint))
    }
}

#[traced]
fn exception_class(value: Value) -> Option<Class> {
    let class = try_promote(Class::of(value)?);
    if class.is_subclass(Type::BaseException.class()) { Some(class) } else { None }
}

#[traced]
pub(super) fn raise_handled() -> Result<()> {
    Err(if let Some(handled) = vm().current_exception() {
        handled
    } else {
        Type::RuntimeError.fixed_error("No active exception to reraise")
    })
}

#[traced]
pub(super) fn reraise(exception: Exception) -> Result<()> {
    Err(exception)
}

/// Whether `except classes:` takes `exception`.
#[traced]
pub fn catches(classes: Value, exception: Exception) -> Result<bool> {
    let Some(tuple) = Tuple::of(classes) else { return is_instance_of(exception, classes) };
    let mut is_caught = false;
    #[unroll]
    for index in 0..promote(tuple.len()) {
        is_caught |= is_instance_of(exception, tuple.get(index))?;
    }
    Ok(is_caught)
}

#[traced]
fn is_instance_of(exception: Exception, class: Value) -> Result<bool> {
    match exception_class(class) {
        Some(class) => Ok(class_of(exception.value()).is_subclass(class)),
        None => {
            Err(Type::TypeError.fixed_error("catching classes that do not inherit from BaseException is not allowed"))
        }
    }
}

/// Returns the bound `__exit__`, and what `__enter__` returned.
#[traced]
pub(super) fn enter_with(cx: Cx, manager: Value, is_async: bool) -> Result<(Value, Value)> {
    let Some((enter, exit)) = manager_methods(manager, is_async) else { return Err(not_a_manager(manager, is_async)) };
    Ok((bind_descriptor(cx, exit, Some(manager), class_of(manager))?, call_method_0(cx, enter, manager)?))
}

#[traced]
#[inline]
fn manager_names(is_async: bool) -> (Name, Name) {
    if is_async { (Name::AsyncEnter, Name::AsyncExit) } else { (Name::Enter, Name::Exit) }
}

#[traced]
#[inline]
fn manager_methods(manager: Value, is_async: bool) -> Option<(Value, Value)> {
    let ((enter, exit), class) = (manager_names(is_async), class_of(manager));
    Some((class.special(enter)?, class.special(exit)?))
}

#[residual(writes())]
#[cold]
fn not_a_manager(manager: Value, is_async: bool) -> Exception {
    let protocol = |is_async| format!("the {}context manager protocol", if is_async { "asynchronous " } else { "" });
    let (enter, exit) = manager_names(is_async);
    let missed = if class_of(manager).special(exit).is_none() { exit } else { enter }.text();
    let mut message =
        format!("'{}' object does not support {} (missed {missed} method)", type_name(manager), protocol(is_async));
    if manager_methods(manager, !is_async).is_some() {
        let statement = if is_async { "with" } else { "async with" };
        message += &format!(" but it supports {}. Did you mean to use '{statement}'?", protocol(!is_async));
    }
    Type::TypeError.error(message)
}

#[traced]
pub(super) fn exit_with(cx: Cx, exit: Value, exception: Option<Exception>) -> Result<Value> {
    match exception {
        Some(exception) => {
            call_3(cx, exit, class_of(exception.value()).value(), exception.value(), exception.traceback().into_value())
        }
        None => call_3(cx, exit, NONE, NONE, NONE),
    }
}
