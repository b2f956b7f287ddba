//! What the JIT itself costs on Python code: recording, compiling, and leaving compiled code. Each figure is the best
//! of several runs.

mod support;

use sidewinder_builtins::system;
use sidewinder_core::prelude::*;
use sidewinder_metainterp::{Engine, Options, Statistics, Thresholds, statistics};
use std::time::{Duration, Instant};

/// Each round measures every row, so that a slow spell of the machine does not fall on one alone.
const ROUNDS: usize = 10;
const RUNS: usize = 6;
const EXITS: u32 = 100_000;

const PRELUDE: &str = "
class Point:
    def __init__(self, x, y):
        self.x = x
        self.y = y
    def shifted(self, step):
        return Point(self.x + step, self.y * 0.5)
";

/// Ordinary code, in which each repetition depends on the one before.
const STATEMENTS: &str = "
        total = (total + items[total & 7] * i) % 1009
        if total < 5000:
            point.x = total - point.x // 3
        moved = point.shifted(total)
        items[i & 7] = moved.x & 255
        weight = weight * 0.5 + moved.y + len(items)
";

/// Its first cells, and its figures.
type Row = (String, Vec<f64>);

/// What running one source text took.
struct Cost {
    time: Duration,
    before: Statistics,
    after: Statistics,
}

/// Runs them in turn, in one module.
#[collects]
fn run_all(cx: Cx, sources: Vec<String>) -> Vec<Cost> {
    let module = support::boot(cx);
    let mut costs: Vec<Cost> = Vec::new();
    for source in sources {
        let (before, start) = (statistics(), Instant::now());
        let outcome = system::run_source(cx, module, Str::from_text("<benchmark>"), source);
        outcome.expect("the benchmark raises nothing");
        costs.push(Cost { time: start.elapsed(), before, after: statistics() });
    }
    costs
}

fn costs(sources: Vec<String>) -> Vec<Cost> {
    let mut options = Options::default();
    // A guard never gets a bridge, so each failure is an exit.
    options.thresholds = Some(Thresholds::new(50, u32::MAX));
    let engine = Engine::new(options).expect("there is address space");
    engine.enter(sidewinder_gc::entry!(run_all), sources).expect("there is address space")
}

fn micros_each(time: Duration, count: u64) -> f64 {
    time.as_secs_f64() * 1e6 / count as f64
}

fn best(figures: impl Iterator<Item = f64>) -> f64 {
    figures.fold(f64::INFINITY, f64::min)
}

/// Each run traces fresh copies of one loop.
fn measure_compiling(repetitions: usize) -> Row {
    let (body, copies) = (STATEMENTS.repeat(repetitions), 100 / repetitions);
    let function = format!(
        "def f(items, point):\n    total, weight = 0, 1.0\n    for i in range(60):{body}f([1] * 8, Point(1, 2.0))\n"
    );
    // The first pays for staging the interpreter's jitcode, and `shifted` gets a trace of its own.
    let costs = costs([PRELUDE.to_owned()].into_iter().chain(vec![function.repeat(copies); RUNS + 1]).collect());
    let runs = || costs[2..].iter().map(|Cost { before, after, .. }| (before, after));
    assert!(runs().all(|(before, after)| after.loops - before.loops == copies as u64 && after.aborts == 0));

    let (before, after) = runs().next().expect("there are runs");
    let instructions = after.traced_instructions - before.traced_instructions;
    let operations = after.recorded_operations - before.recorded_operations;
    let tracing = || runs().map(|(before, after)| after.tracing_time - before.tracing_time);
    let compiling = || runs().map(|(before, after)| after.compiling_time - before.compiling_time);
    let figures = vec![
        best(tracing().map(|time| micros_each(time, instructions))),
        best(compiling().map(|time| micros_each(time, operations))),
        best(tracing().zip(compiling()).map(|(tracing, compiling)| micros_each(tracing + compiling, operations))),
    ];
    (format!("{} | {}", instructions / copies as u64, operations / copies as u64), figures)
}

/// The guard is in the innermost of `depth` inlined calls. The figure is for a whole turn that fails it, so it also has
/// the rest of that turn in the interpreter, and entering the trace again.
fn measure_exit(depth: usize) -> Row {
    let test = "(total + 1 if fails else total + 2)";
    let call = |level: usize| if level == 0 { test.to_owned() } else { format!("f{}(total, fails)", level - 1) };
    let callees: String =
        (0..depth).map(|level| format!("def f{level}(total, fails):\n    return {}\n", call(level))).collect();
    let driver =
        format!("def run(count, fails):\n    total = 0\n    for i in range(count):\n        total = {}\n", call(depth));
    let warm_up = format!("{callees}{driver}run(1000, False)\n");
    let costs = costs([warm_up].into_iter().chain(vec![format!("run({EXITS}, True)\n"); RUNS]).collect());
    assert!(costs[1..].iter().all(|cost| cost.after.exits - cost.before.exits >= u64::from(EXITS) - 1));
    (depth.to_string(), vec![best(costs[1..].iter().map(|cost| micros_each(cost.time, EXITS.into())))])
}

fn print_table(headings: &[&str], sizes: &[usize], measure: fn(usize) -> Row) {
    println!("| {} |\n|{}", headings.join(" | "), "--:|".repeat(headings.len()));
    let rounds: Vec<Vec<Row>> = (0..ROUNDS).map(|_| sizes.iter().copied().map(measure).collect()).collect();
    for (row, (label, figures)) in rounds[0].iter().enumerate() {
        let cell = |column: usize| format!(" {:.2} |", best(rounds.iter().map(|round| round[row].1[column])));
        println!("| {label} |{}", (0..figures.len()).map(cell).collect::<String>());
    }
    println!();
}

fn main() {
    let per_unit = ["recording, us an instruction", "compiling, us an operation", "both, us an operation"];
    print_table(&[&["instructions", "operations"], &per_unit[..]].concat(), &[1, 5, 10, 50], measure_compiling);
    print_table(&["inlined calls", "exit, us"], &[0, 1, 2, 4, 8], measure_exit);
}
