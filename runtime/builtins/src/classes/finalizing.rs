//! Generators that a loop owns, and the exceptions that they or a finalizer may raise. Invariant: such an exception is
//! printed and dropped, so the code that was interrupted never sees it.

use crate::report::report_unraisable;
use sidewinder_core::prelude::*;
use sidewinder_gc::{entry, set_error_reporter};

pub(super) fn install() {
    set_error_reporter(entry!(report_unraisable));
    define_intrinsics!(OwnGenerator => own_generator, DropGenerator => drop_generator);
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
