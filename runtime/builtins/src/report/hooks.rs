//! `sys.excepthook` and `sys.unraisablehook`. Invariant: an exception is shown even if its hook fails or is gone.

use super::{report_exception, report_one};
use crate::system::{extension, sys, write_error};
use crate::{structure, structure_class, structure_fields};
use sidewinder_core::prelude::*;

const ARGUMENTS_CLASS: &str = "UnraisableHookArgs";

#[collects]
pub(crate) fn install(cx: Cx) {
    sys().define(cx, definitions![excepthook, unraisablehook]);
    sys().add(cx, "__excepthook__", hook("excepthook").unwrap_or(NONE));
    sys().add(cx, "__unraisablehook__", hook("unraisablehook").unwrap_or(NONE));
}

fn hook(name: &str) -> Option<Value> {
    present(sys().dict().get_name(Str::interned(name)))
}

#[collects]
fn show(cx: Cx, heading: String, exception: Exception) {
    let report = report_exception(cx, exception);
    write_error(cx, heading + &report);
}

/// It comes without its cause or context.
#[collects]
fn show_ignored(cx: Cx, heading: String, exception: Exception) {
    let report = report_one(cx, exception, 0);
    write_error(cx, format!("{heading}:\n{report}"));
}

#[builtin]
fn excepthook(cx: Cx, _class: Value, value: Value, traceback: Value) {
    let Some(exception) = Exception::of(value) else {
        let actual = type_name(value);
        return write_error(
            cx,
            format!("TypeError: print_exception(): Exception expected for value, {actual} found\n"),
        );
    };
    exception.set_traceback(exception.traceback().or(Traceback::of(traceback)));
    show(cx, String::new(), exception);
}

/// For an exception that has ended the program, or a statement at the prompt.
#[collects]
pub fn report_uncaught(cx: Cx, exception: Exception) {
    let (class, traceback) = (class_of(exception.value()).value(), exception.traceback().into_value());
    sys().add(cx, "last_exc", exception.value());
    sys().add(cx, "last_type", class);
    sys().add(cx, "last_value", exception.value());
    sys().add(cx, "last_traceback", traceback);
    let Some(function) = hook("excepthook") else {
        return show(cx, "sys.excepthook is missing\n".to_owned(), exception);
    };
    if let Err(failure) = call_3(cx, function, class, exception.value(), traceback) {
        show(cx, "Error in sys.excepthook:\n".to_owned(), failure);
        show(cx, "\nOriginal exception was:\n".to_owned(), exception);
    }
}

#[builtin]
fn unraisablehook(cx: Cx, arguments: Value) -> Result<()> {
    let is_ours = Some(class_of(arguments).value()) == extension(ARGUMENTS_CLASS);
    let complaint = || Type::TypeError.error("sys.unraisablehook argument type must be UnraisableHookArgs");
    let fields = structure_fields(Tuple::of(arguments).filter(|_| is_ours).ok_or_else(complaint)?);
    let (exception, message) = (Exception::of(fields[1]).ok_or_else(complaint)?, fields[3]);
    let message = to_str(cx, message)?;
    show_ignored(cx, message.to_string(), exception);
    Ok(())
}

/// Takes what [`unraisable`] made.
#[collects]
pub fn report_unraisable(cx: Cx, parts: Value) {
    let parts = Tuple::of(parts).expect("every finalizer wraps its error");
    let (Some(error), Some(activity)) = (Exception::of(parts.get(0)), Str::of(parts.get(1))) else { return };
    let culprit = to_repr(cx, parts.get(2)).map_or_else(|_| "<object repr() failed>".into(), |text| text.to_string());
    let message = format!("Exception ignored {activity} {culprit}");
    let Some(function) = hook("unraisablehook") else { return show_ignored(cx, message, error) };
    if extension(ARGUMENTS_CLASS).is_none() {
        let class = structure_class(cx, ARGUMENTS_CLASS, "exc_type exc_value exc_traceback err_msg object");
        vm().extensions().insert_name(cx, class.name(), class.value());
    }
    let (class, traceback) = (class_of(error.value()).value(), error.traceback().into_value());
    let arguments =
        structure(kept_class(ARGUMENTS_CLASS), &[class, error.value(), traceback, Str::from(message).value(), NONE]);
    if let Err(failure) = call_1(cx, function, arguments.expect("it has those fields").value()) {
        show_ignored(cx, "Exception ignored in sys.unraisablehook".to_owned(), failure);
    }
}
