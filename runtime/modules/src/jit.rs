//! `jit`: the JIT's counters and parameters. Invariant: nothing here changes what a program computes.

use sidewinder_core::prelude::*;
use sidewinder_metainterp::{self as toolkit, Mode, Thresholds};

#[builtin(name = "jit")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(cx, definitions![mode, counters, thresholds, set_thresholds, reset_thresholds, summary]);
}

#[builtin]
fn mode() -> Str {
    Str::from_text(Mode::current().name())
}

#[builtin]
fn counters() -> Dict {
    let (so_far, count) = (toolkit::statistics(), |count: u64| from_length(count as usize));
    Dict::from_names([
        ("loops", count(so_far.loops)),
        ("functions", count(so_far.functions)),
        ("bridges", count(so_far.bridges)),
        ("exits", count(so_far.exits)),
        ("aborts", count(so_far.aborts)),
        ("invalidations", count(so_far.invalidations)),
        ("forced", count(so_far.forced)),
        ("freed", count(so_far.freed)),
        ("tracing_seconds", Value::from_f64(so_far.tracing_time.as_secs_f64())),
        ("compiling_seconds", Value::from_f64(so_far.compiling_time.as_secs_f64())),
    ])
}

#[builtin]
fn thresholds() -> Dict {
    let Thresholds { anchor, guard, .. } = toolkit::thresholds();
    Dict::from_names([("runs", from_i64(anchor.into())), ("failures", from_i64(guard.into()))])
}

#[builtin]
fn set_thresholds(#[named] runs: Option<i64>, #[named] failures: Option<i64>) -> Result<()> {
    let checked = |name: &str, given: Option<i64>, present: u32| {
        given
            .map_or(Ok(present), u32::try_from)
            .map_err(|_| Type::ValueError.error(format!("{name} must be from 0 to {}", u32::MAX)))
    };
    let now = toolkit::thresholds();
    toolkit::fix_thresholds(Some(Thresholds::new(
        checked("runs", runs, now.anchor)?,
        checked("failures", failures, now.guard)?,
    )));
    Ok(())
}

#[builtin]
fn reset_thresholds() {
    toolkit::fix_thresholds(None);
}

#[builtin]
fn summary() -> Result<Str> {
    let text = toolkit::summary().map(Str::from);
    text.ok_or_else(|| Type::RuntimeError.error("nothing is sampled without --jit-summary or --jit-report"))
}
