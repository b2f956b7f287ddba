//! Compares the modes on a range of seeds. Invariant: a program catches its own errors, so any ending but a clean one
//! is a failure, even if every mode shares it.

use super::modes::{Mode, Runner};
use super::shrink::shrink;
use super::tree::Node;
use crate::Outcome;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// One bug may fail many seeds, and each takes a while to shrink.
const MOST_FAILURES: usize = 5;
const SHRINKING_TIME: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct Tally {
    pub programs: u64,
    pub left_through_a_guard: u64,
    pub failed_seeds: Vec<u64>,
    /// How often each mode ran, and for how long in all.
    times: BTreeMap<Mode, (u32, Duration)>,
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let share = 100.0 * self.left_through_a_guard as f64 / self.programs as f64;
        writeln!(out, "{} programs, of which {share:.1}% left compiled code through a guard", self.programs)?;
        let mut times = self.times.iter();
        times.try_for_each(|(mode, &(runs, time))| writeln!(out, "{runs:8} runs of {:8.1?}  {mode}", time / runs))
    }
}

/// Prints each failure as soon as it is shrunk.
pub fn judge(seeds: Range<u64>) -> Tally {
    let (seeds, tally) = (Mutex::new(seeds), Mutex::new(Tally::default()));
    let next_seed =
        || seeds.lock().unwrap().next().filter(|_| tally.lock().unwrap().failed_seeds.len() < MOST_FAILURES);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                let runner = Runner::new();
                std::iter::from_fn(&next_seed).for_each(|seed| judge_seed(seed, &runner, &tally));
            });
        }
    });
    tally.into_inner().unwrap()
}

fn judge_seed(seed: u64, runner: &Runner, tally: &Mutex<Tally>) {
    let program = Node::program(seed);
    let source = program.source();
    let timed_run = |mode: &Mode| {
        let start = Instant::now();
        let outcome = runner.run(mode, &source);
        let mut tally = tally.lock().unwrap();
        let (runs, time) = tally.times.entry(mode.clone()).or_default();
        (*runs, *time) = (*runs + 1, *time + start.elapsed());
        outcome
    };
    let mut baselines = BTreeMap::new();
    let mut failures = Mode::rivals(seed).filter_map(|mode| {
        let expected = baselines.entry(mode.baseline()).or_insert_with_key(timed_run);
        Some((Failure::between(expected, &timed_run(&mode))?, mode))
    });
    if let Some((failure, mode)) = failures.next() {
        tally.lock().unwrap().failed_seeds.push(seed);
        let others: String = failures.map(|(_, other)| format!("and so does {other}\n")).collect();
        let baseline = mode.baseline();
        let report = explain(program, failure, |source| (runner.run(&baseline, source), runner.run(&mode, source)));
        println!("== seed {seed}: {mode} differs from {baseline}\n{others}{report}");
    }
    let left_through_a_guard = runner.left_through_a_guard();
    let mut tally = tally.lock().unwrap();
    tally.programs += 1;
    tally.left_through_a_guard += u64::from(left_through_a_guard);
}

pub struct Failure {
    /// What shrinking must keep, or it would drift to programs that merely lack a definition.
    endings: (Option<i32>, Option<i32>, Option<String>),
    description: String,
}

impl Failure {
    pub fn between(expected: &Outcome, actual: &Outcome) -> Option<Failure> {
        if expected == actual && expected.status == Some(0) {
            return None;
        }
        let same_lines = expected.stdout.lines().zip(actual.stdout.lines()).take_while(|(a, b)| a == b).count();
        let describe = |Outcome { status, stdout, stderr }: &Outcome| {
            let ending = status.map_or("killed".into(), |status| format!("exit {status}"));
            let line = stdout.lines().nth(same_lines).unwrap_or("missing");
            format!("{ending}, and line {} is {line}\n{stderr}", same_lines + 1)
        };
        Some(Failure {
            endings: (expected.status, actual.status, expected.stderr.lines().last().map(String::from)),
            description: format!("interpreter: {}other mode:  {}", describe(expected), describe(actual)),
        })
    }
}

/// The shrunk program, after the first line on which its two runs differ.
pub fn explain(program: Node, mut failure: Failure, run_both: impl Fn(&str) -> (Outcome, Outcome)) -> String {
    let start = Instant::now();
    let shrunk = shrink(program, |source| {
        if start.elapsed() > SHRINKING_TIME {
            return false;
        }
        let (expected, actual) = run_both(source);
        let same_failure = Failure::between(&expected, &actual).filter(|new| new.endings == failure.endings);
        same_failure.map(|new| failure = new).is_some()
    });
    format!("{}\n{}\n", failure.description, shrunk.source())
}
