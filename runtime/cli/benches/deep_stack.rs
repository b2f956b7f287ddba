//! What a minor collection costs under a shallow guest stack and under a deep one.

mod support;

use sidewinder_builtins::system;
use sidewinder_core::prelude::*;
use sidewinder_gc::{Pauses, entry, pauses};
use sidewinder_metainterp::{Engine, Mode, Options};

/// Each goes down `depth` calls, holding a new object in each, and then makes garbage.
const DESCENTS: [(&str, &str); 3] = [
    ("plain calls", "return descend(depth - 1) + kept[0]"),
    (
        "calls from a loop",
        "for turn in range(4):\n        if turn == 3:\n            return descend(depth - 1) + kept[0]",
    ),
    ("calls through a builtin", "return next(map(descend, (depth - 1,))) + kept[0]"),
];

fn program(descent: &str, depth: usize) -> String {
    format!(
        "import sys
sys.setrecursionlimit(2_000_000)
def litter():
    for n in range(60_000_000):
        sink[0] = (n, n)
    return 0
def descend(depth):
    kept = [depth]
    if depth == 0:
        return litter()
    {descent}
sink = [None]
descend({depth})
"
    )
}

#[collects]
fn run(cx: Cx, source: String) -> Pauses {
    let module = support::boot(cx);
    system::run_source(cx, module, Str::from_text("<benchmark>"), source).expect("the benchmark raises nothing");
    pauses(false)
}

fn main() {
    println!(
        "| recursion | JIT | median pause under 10 calls, us | under a million, us | the longest, ms |\n|---|---|--:|--:|--:|"
    );
    for ((name, descent), mode) in DESCENTS.into_iter().flat_map(|descent| [(descent, Mode::On), (descent, Mode::Off)])
    {
        let [shallow, deep] = [10, 1_000_000].map(|depth| {
            let mut options = Options::default();
            options.mode = mode;
            let engine = Engine::new(options).expect("there is address space");
            engine.enter(entry!(run), program(descent, depth)).expect("there is address space")
        });
        let [shallow_median, deep_median] = [&shallow, &deep].map(|pauses| pauses.quantile(0.5).as_micros());
        println!("| {name} | {mode:?} | {shallow_median} | {deep_median} | {} |", deep.longest().as_millis());
    }
}
