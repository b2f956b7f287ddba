//! What an event loop is told of asynchronous generators, and the warning for a coroutine that is never awaited.
//!
//! Invariant: neither costs a program that has no hooks, and awaits its coroutines at once, a finalizer.

use crate::system::{call_embedded, extension, sys};
use crate::{structure, structure_class};
use sidewinder_core::prelude::*;
use sidewinder_gc::entry;

const HOOKS_CLASS: &str = "asyncgen_hooks";

#[collects]
pub(crate) fn install(cx: Cx) {
    sys().define(cx, definitions![get_asyncgen_hooks, set_asyncgen_hooks]);
    define_intrinsics!(Discard => discard);
}

/// This thread's: what is called when a generator is first used, and what closes one that is abandoned.
fn hooks() -> List {
    vm().thread().extension_or("asynchronous generator hooks", || List::from_slice(&[NONE; 2]))
}

#[builtin]
fn get_asyncgen_hooks(cx: Cx) -> Result<Tuple> {
    if extension(HOOKS_CLASS).is_none() {
        let class = structure_class(cx, HOOKS_CLASS, "firstiter finalizer");
        vm().extensions().insert_name(cx, class.name(), class.value());
    }
    structure(kept_class(HOOKS_CLASS), &hooks().to_vec())
}

#[builtin]
fn set_asyncgen_hooks(#[named] firstiter: Option<Value>, #[named] finalizer: Option<Value>) -> Result<()> {
    for (name, hook) in [("finalizer", finalizer), ("firstiter", firstiter)] {
        if let Some(wrong) = present(hook).filter(|&hook| !super::attributes::callable(hook)) {
            return Err(Type::TypeError.error(format!("callable {name} expected, got {}", type_name(wrong))));
        }
    }
    hooks().set(0, firstiter.unwrap_or(hooks().get(0)));
    hooks().set(1, finalizer.unwrap_or(hooks().get(1)));
    Ok(())
}

/// For each request that is made of an asynchronous generator.
#[traced]
#[inline]
pub(super) fn announce(cx: Cx, generator: Generator) -> Result<()> {
    if generator.progress() == Progress::Created && !generator.has_closer() {
        call_hooks(cx, generator)
    } else {
        Ok(())
    }
}

#[residual]
fn call_hooks(cx: Cx, generator: Generator) -> Result<()> {
    let (first_use, closer) = (hooks().get(0), hooks().get(1));
    if first_use != NONE || closer != NONE {
        generator.close_with(closer);
    }
    if first_use == NONE { Ok(()) } else { call_1(cx, first_use, generator.value()).map(drop) }
}

#[builtin(traced)]
fn discard(result: Value) {
    if let Some(coroutine) = Generator::of(result)
        && coroutine.is_coroutine()
    {
        watch(coroutine);
    }
}

#[residual(writes(Generator.has_closer))]
fn watch(coroutine: Generator) {
    if coroutine.progress() == Progress::Created && !coroutine.has_closer() {
        coroutine.set_has_closer(true);
        coroutine.object().add_finalizer(entry!(finalize));
    }
}

#[collects]
fn finalize(cx: Cx, abandoned: Value) -> std::result::Result<(), Value> {
    let coroutine = Generator::of(abandoned).expect("it is added to coroutines");
    let outcome = match coroutine.progress() {
        Progress::Created => call_embedded(cx, "_warnings", "_never_awaited", vec![abandoned]),
        _ => coroutine.close(cx),
    };
    outcome.map(drop).map_err(|error| unraisable(error, "while finalizing coroutine", abandoned))
}
