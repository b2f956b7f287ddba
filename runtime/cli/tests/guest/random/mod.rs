//! Random programs, which run hot and then change their behaviour, must print the same in every mode.
//!
//! `SIDEWINDER_SEEDS` says how many to try and `SIDEWINDER_FIRST_SEED` where to start. If `SIDEWINDER_CPYTHON` names
//! CPython 3.14, that must agree too. `SIDEWINDER_QUICK` tries more programs in the same time, each in fewer modes.
//! The programs come from `rules/`, whose notation `grammar.rs` explains.

mod batch;
mod grammar;
mod judge;
mod modes;
mod shrink;
mod tree;

use crate::Outcome;
use batch::Batch;
use grammar::GRAMMAR;
use judge::{Failure, QUICK, THOROUGH, explain, judge};
use libtest_mimic::{Failed, Trial};
use modes::{BRIEF_INTERPRETER, Runner};
use std::collections::HashSet;
use tree::Node;

pub fn trials() -> [Trial; 4] {
    [
        Trial::test("random::every_mode_agrees_with_the_interpreter", every_mode_agrees_with_the_interpreter),
        Trial::test("random::a_batch_prints_what_its_programs_do", a_batch_prints_what_its_programs_do),
        Trial::test("random::every_rule_is_used", every_rule_is_used),
        Trial::test("random::a_wrong_operator_is_found_and_shrunk", a_wrong_operator_is_found_and_shrunk),
    ]
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn every_mode_agrees_with_the_interpreter() -> Result<(), Failed> {
    let first = setting("SIDEWINDER_FIRST_SEED", 0);
    let plan = if std::env::var_os("SIDEWINDER_QUICK").is_some() { QUICK } else { THOROUGH };
    let tally = judge(first..first + setting("SIDEWINDER_SEEDS", 8), plan);
    print!("{tally}");
    if !tally.failed_seeds.is_empty() {
        return Err(format!("these seeds failed: {:?}", tally.failed_seeds).into());
    }
    // A few programs say little about the share.
    let is_too_cold = tally.programs >= 100 && tally.left_through_a_guard * 10 < tally.programs * 9;
    if is_too_cold { Err("fewer than 90% left compiled code through a guard".into()) } else { Ok(()) }
}

fn a_batch_prints_what_its_programs_do() -> Result<(), Failed> {
    let output_of = |seeds| Runner::new().run(&BRIEF_INTERPRETER, &Batch::of(seeds).source).stdout;
    let alone: Vec<_> = (0..4).map(|seed| output_of(seed..seed + 1)).collect();
    assert!(alone.iter().all(|output| !output.is_empty()));
    assert_eq!(output_of(0..4), alone.concat());
    Ok(())
}

fn every_rule_is_used() -> Result<(), Failed> {
    let mut used = HashSet::new();
    for seed in 0..2000 {
        used.extend(Node::program(seed).nodes().iter().map(|node| node.rule.index));
    }
    let unused = GRAMMAR.values().flatten().filter(|rule| !used.contains(&rule.index));
    assert_eq!(unused.map(|rule| (rule.kind, rule.texts.join("_"))).collect::<Vec<_>>(), []);
    Ok(())
}

/// The other mode is an interpreter that takes `^` for `|`.
fn a_wrong_operator_is_found_and_shrunk() -> Result<(), Failed> {
    let runner = Runner::new();
    let run_both = |source: &str| -> (Outcome, Outcome) {
        let run = |source: &str| runner.run(&BRIEF_INTERPRETER, source);
        (run(source), run(&source.replace(" ^ ", " | ")))
    };
    let mut failing = (0..100).map(Node::program).filter_map(|program| {
        let (expected, actual) = run_both(&program.source());
        Some((Failure::between(&expected, &actual)?, program))
    });
    let (failure, program) = failing.next().ok_or("no program noticed")?;
    let lines_before = program.source().lines().count();
    let report = explain(program, failure, run_both);
    assert!(report.starts_with("interpreter: exit 0") && report.matches(" ^ ").count() == 1, "{report}");
    assert!(report.lines().count() < lines_before / 5, "{report}");
    Ok(())
}
