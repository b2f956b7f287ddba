//! `gc`. Invariant: the collector is the only way that memory is freed, and it paces itself. So `disable` and
//! `set_threshold` change only what `isenabled` and `get_threshold` say.

mod references;

use sidewinder_builtins::system::{collect_dropped, report_unraisable};
use sidewinder_core::prelude::*;

const DISABLED: &str = "gc is disabled";

#[builtin(name = "gc")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(cx, definitions![collect, enable, disable, isenabled]);
    module.define(cx, definitions![get_threshold, set_threshold, get_debug, set_debug, get_count, get_stats]);
    module.define(cx, definitions![freeze, unfreeze, get_freeze_count]);
    module.define(cx, references::FUNCTIONS);
    module.add(cx, "garbage", List::empty().value());
    module.add(cx, "callbacks", callbacks().value());
    let flags = &[
        ("DEBUG_STATS", 1),
        ("DEBUG_COLLECTABLE", 2),
        ("DEBUG_UNCOLLECTABLE", 4),
        ("DEBUG_SAVEALL", 32),
        ("DEBUG_LEAK", 38),
    ];
    module.add_numbers(cx, flags);
}

/// The collector never visits the dead, so it has no count of them to give.
#[builtin]
fn collect(cx: Cx, #[named] generation: Option<i64>) -> Result<i64> {
    if !(0..=2).contains(&generation.unwrap_or(0)) {
        return Err(Type::ValueError.error("invalid generation"));
    }
    announce(cx, "start", generation.unwrap_or(2));
    collect_dropped(cx);
    poll(cx)?;
    announce(cx, "stop", generation.unwrap_or(2));
    Ok(0)
}

fn callbacks() -> List {
    vm().extension_or("gc callbacks", List::empty)
}

fn counts<const N: usize>(entries: [(&str, i64); N]) -> Dict {
    Dict::from_names(entries.map(|(name, count)| (name, from_i64(count))))
}

/// Callbacks hear only of the collections that a program asks for.
#[collects]
fn announce(cx: Cx, phase: &'static str, generation: i64) {
    for callback in callbacks().to_vec() {
        let details = counts([("generation", generation), ("collected", 0), ("uncollectable", 0)]);
        if let Err(error) = call_2(cx, callback, Str::interned(phase).value(), details.value()) {
            report_unraisable(cx, unraisable(error, "while calling GC callback", callback));
        }
    }
}

/// For the young objects, a generation that is not there, and the old ones.
#[builtin]
fn get_stats() -> List {
    let statistics = sidewinder_gc::statistics();
    let entry = |count: u64| counts([("collections", count as i64), ("collected", 0), ("uncollectable", 0)]).value();
    List::from_slice(&[statistics.minor_collections, 0, statistics.major_collections].map(entry))
}

/// Allocations are not counted.
#[builtin]
fn get_count() -> Tuple {
    Tuple::new(&[from_length(0); 3])
}

fn thresholds() -> List {
    vm().extension_or("gc thresholds", || List::from_slice(&[2000, 10, 0].map(from_length)))
}

#[builtin]
fn get_threshold() -> Result<Tuple> {
    thresholds().to_tuple()
}

#[builtin]
fn set_threshold(young: i64, middle: Option<i64>, _old: Option<i64>) {
    thresholds().set(0, from_i64(young));
    thresholds().set(1, middle.map_or(thresholds().get(1), from_i64));
}

#[builtin]
fn get_debug() -> i64 {
    0
}

#[builtin]
fn set_debug(flags: i64) -> Result<()> {
    if flags == 0 { Ok(()) } else { Err(unsupported("the debugging flags of gc")) }
}

/// It is there so that a forked child does not copy pages to mark their objects. Our marks are kept apart from the objects.
#[builtin]
fn freeze() {}

#[builtin]
fn unfreeze() {}

#[builtin]
fn get_freeze_count() -> i64 {
    0
}

#[builtin]
fn enable(cx: Cx) {
    vm().extensions().remove_name(cx, Str::interned(DISABLED));
}

#[builtin]
fn disable(cx: Cx) {
    vm().extensions().insert_name(cx, Str::interned(DISABLED), TRUE);
}

#[builtin]
fn isenabled() -> bool {
    vm().extensions().get_name(Str::interned(DISABLED)).is_none()
}
