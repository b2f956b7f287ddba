//! Compares the modes on a range of seeds. Invariant: a program catches its own errors, so any ending but a clean one
//! is a failure, even if every mode shares it.

use super::batch::Batch;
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
const PROGRESS_PERIOD: u64 = 5000;

#[derive(Clone, Copy)]
pub struct Plan {
    /// How many programs share a process.
    batch_size: u64,
    /// See [`Mode::rivals`].
    thinning: u64,
}

pub const THOROUGH: Plan = Plan { batch_size: 1, thinning: 1 };
pub const QUICK: Plan = Plan { batch_size: 20, thinning: 16 };

#[derive(Default)]
pub struct Tally {
    pub programs: u64,
    pub left_through_a_guard: u64,
    pub failed_seeds: Vec<u64>,
    /// How many programs each mode ran, and for how long in all.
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
pub fn judge(seeds: Range<u64>, plan: Plan) -> Tally {
    let starts = Mutex::new(seeds.clone().step_by(plan.batch_size as usize));
    let tally = Mutex::new(Tally::default());
    let next_batch = || {
        let start =
            starts.lock().unwrap().next().filter(|_| tally.lock().unwrap().failed_seeds.len() < MOST_FAILURES)?;
        Some(start..seeds.end.min(start + plan.batch_size))
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                let runner = Runner::new();
                std::iter::from_fn(&next_batch).for_each(|seeds| judge_batch(seeds, plan, &runner, &tally));
            });
        }
    });
    tally.into_inner().unwrap()
}

fn judge_batch(seeds: Range<u64>, plan: Plan, runner: &Runner, tally: &Mutex<Tally>) {
    let Batch { source, file_names } = Batch::of(seeds.clone());
    let count = file_names.len() as u32;
    let timed_run = |mode: &Mode| {
        let start = Instant::now();
        let outcome = runner.run_several(mode, &source, count);
        let mut tally = tally.lock().unwrap();
        let (runs, time) = tally.times.entry(mode.clone()).or_default();
        (*runs, *time) = (*runs + count, *time + start.elapsed());
        outcome
    };
    let mut baselines = BTreeMap::new();
    let failure_of = |mode: Mode| {
        let expected = baselines.entry(mode.baseline()).or_insert_with_key(timed_run);
        Some((Failure::between(expected, &timed_run(&mode))?, mode))
    };
    let modes = Mode::rivals(seeds.start / plan.batch_size, plan.thinning);
    let failures: Vec<_> = modes.into_iter().filter_map(failure_of).collect();
    let left_through_a_guard = runner.count_left_through_a_guard(&file_names);
    let failed_seed = failures.split_first().map(|((failure, mode), others)| {
        let (seed, report) = find_culprit(seeds, failure, mode, runner);
        let others: String = others.iter().map(|(_, other)| format!("and so does {other}\n")).collect();
        println!("== seed {seed}: {mode} differs from {}\n{others}{report}", mode.baseline());
        seed
    });
    let mut tally = tally.lock().unwrap();
    tally.failed_seeds.extend(failed_seed);
    tally.programs += u64::from(count);
    tally.left_through_a_guard += left_through_a_guard as u64;
    if tally.programs.is_multiple_of(PROGRESS_PERIOD) {
        println!("{} programs so far, and {} failed", tally.programs, tally.failed_seeds.len());
    }
}

/// The first seed that fails alone, with its shrunk program. If none does, the batch's first stands for it.
fn find_culprit(seeds: Range<u64>, of_batch: &Failure, mode: &Mode, runner: &Runner) -> (u64, String) {
    let run_both = |source: &str| (runner.run(&mode.baseline(), source), runner.run(mode, source));
    let culprit = seeds.clone().find_map(|seed| {
        let program = Node::program(seed);
        let (expected, actual) = run_both(&program.source());
        Some((seed, explain(program, Failure::between(&expected, &actual)?, run_both)))
    });
    culprit.unwrap_or_else(|| (seeds.start, format!("{}\nnone of {seeds:?} fails again alone\n", of_batch.description)))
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
