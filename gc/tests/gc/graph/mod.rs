//! Random changes to a graph, made both on the heap and in a model that never frees or moves anything.
//!
//! `SIDEWINDER_SEEDS=1000` tries that many graphs in each mode, and `SIDEWINDER_FIRST_SEED` says where to start.

mod change;
mod compare;
mod death;
mod make;
mod model;
mod objects;
mod report;
mod world;

use crate::support::{Drops, TINY_NURSERY, heap, step};
use report::Reporter;
use sidewinder_gc::{Array, Native, collects, entry, raw, statistics};
use world::World;

#[derive(Clone, Copy)]
struct Mode {
    name: &'static str,
    stress: bool,
    /// How many values the marker must pass before it finds the far roots.
    ballast: usize,
    /// The length of the longest arrays.
    longest: usize,
    /// The heap is verified after one operation in so many, and before each collection.
    verify_interval: u32,
    compare_interval: u32,
    operations: u32,
}

#[derive(Default)]
struct Outcome {
    payloads: Vec<Drops>,
    operations_while_collecting: u32,
}

/// Takes the major collection a little further.
#[collects]
fn advance(cx: Cx, world: &mut World) {
    if world.mode.stress {
        // Its steps are the further apart, the more there is to verify.
        let references = raw::verify(cx);
        for _ in 0..world.rng.usize(..references / 8) {
            cx.collect_if_due();
        }
        return;
    }
    if !statistics().is_collecting && world.rng.bool() {
        // So many destructors that the phases after marking take several steps too.
        (0..5000).for_each(|_| _ = Native::new(()));
    }
    step(cx);
}

#[collects]
fn operate(cx: Cx, world: &mut World) {
    match world.rng.u32(..400) {
        0 => world.collect_fully(cx),
        1..3 => {
            // What follows finds the nursery's spare room used up, and is born old.
            (0..TINY_NURSERY / 256).for_each(|_| _ = Array::new(100));
            (0..20).for_each(|_| world.change());
        }
        3..8 => world.pin(cx),
        8..18 => world.declare(cx),
        18..28 => world.describe(cx),
        28..48 => world.trade_with_coroutine(cx),
        48..88 => _ = world.deliver(cx, true),
        88..128 => advance(cx, world),
        128..148 => (0..8).for_each(|_| world.change()),
        _ => world.change(),
    }
}

#[collects]
fn churn(cx: Cx, (seed, mode): (u64, Mode)) -> Outcome {
    let (mut world, mut operations_while_collecting) = (World::new(seed, mode), 0);
    for operation in 1..=mode.operations {
        operations_while_collecting += u32::from(statistics().is_collecting);
        operate(cx, &mut world);
        if operation % mode.verify_interval == 0 || raw::Cx::collection_is_due() {
            raw::verify(cx);
        }
        if operation % mode.compare_interval == 0 {
            world.compare_from_roots();
        }
    }
    world.collect_fully(cx);
    let payloads = world.model.vertices.iter().filter_map(|vertex| vertex.drops.clone()).collect();
    Outcome { payloads, operations_while_collecting }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn churn_seeds(mode: Mode, usual_count: u64) {
    let (first, count) = (setting("SIDEWINDER_FIRST_SEED", 0), setting("SIDEWINDER_SEEDS", usual_count));
    let mut interleaved = 0;
    for seed in first..first + count {
        let _reporter = Reporter::new(seed, mode.name);
        let outcome = heap(TINY_NURSERY, mode.stress).enter(entry!(churn), (seed, mode));
        assert!(outcome.payloads.iter().all(|drops| drops.count() == 1), "the heap's end drops what is left, once");
        interleaved += outcome.operations_while_collecting;
    }
    assert!(interleaved > 0, "no operation ran during a major collection");
    println!("{count} graphs agreed {}, with {interleaved} operations during major collections", mode.name);
}

const SMALL: Mode = Mode {
    name: "in a small heap",
    stress: false,
    ballast: 0,
    longest: 10_000,
    verify_interval: 5,
    compare_interval: 10,
    operations: 1000,
};

#[test]
fn a_small_heap_agrees_with_the_model() {
    churn_seeds(SMALL, 5);
}

#[test]
fn a_stressed_heap_agrees_with_the_model() {
    churn_seeds(Mode { name: "under stress", stress: true, ballast: 12_000, verify_interval: 1, ..SMALL }, 2);
}

/// Its longest arrays have more cards than the barrier leaves to a minor collection.
#[test]
fn a_heap_that_is_marked_in_many_steps_agrees_with_the_model() {
    let (name, ballast, longest) = ("in a large heap", 600_000, 400_000);
    churn_seeds(Mode { name, ballast, longest, verify_interval: 25, compare_interval: 100, ..SMALL }, 1);
}
