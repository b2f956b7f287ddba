//! `__del__`, generators that a loop owns, and the exceptions that either may raise. Invariant: such an exception is
//! printed and dropped, so the code that was interrupted never sees it.

use crate::report::report_unraisable;
use sidewinder_core::prelude::*;
use sidewinder_gc::{Description, entry, set_error_reporter};

pub(super) fn install() {
    set_error_reporter(entry!(report_unraisable));
    define_intrinsics!(OwnGenerator => own_generator, DropGenerator => drop_generator);
}

/// For a class that has just been made.
#[collects]
pub(super) fn watch_instances(cx: Cx, class: Class) {
    if class.special(Name::Del).is_some() {
        let mut description = Description::default();
        description.hooks.finalizer = Some(entry!(finalize));
        class.instance_record().describe(cx, description);
    }
}

#[collects]
fn finalize(cx: Cx, instance: Value) -> std::result::Result<(), Value> {
    let Some(method) = class_of(instance).special(Name::Del) else { return Ok(()) };
    call_method_0(cx, method, instance)
        .map(drop)
        .map_err(|error| unraisable(error, "while calling deallocator", method))
}

#[builtin(traced)]
fn own_generator(result: Value, will_end: Value, callee: Value) -> Option<Generator> {
    let generator = Generator::exactly(result)?;
    let function = Function::of(if let Some(method) = Method::of(callee) { method.function() } else { callee })?;
    if function.code() != generator.code() {
        return None;
    }
    generator.set_has_closer(will_end == TRUE);
    Some(generator)
}

#[builtin(traced)]
fn drop_generator(cx: Cx, generator: Generator) {
    if let Err(error) = generator.close(cx) {
        report_closing(cx, error, generator);
    }
}

#[residual]
#[cold]
fn report_closing(cx: Cx, error: Exception, generator: Generator) {
    report_unraisable(cx, unraisable(error, CLOSING, generator.value()));
}
