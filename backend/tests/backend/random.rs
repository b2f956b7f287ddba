//! Random programs must do the same on both CPUs.
//!
//! `SIDEWINDER_SEEDS=100000` tries programs until they have had that many traces, and `SIDEWINDER_FIRST_SEED` says
//! where to start.

use crate::describe::Token;
use crate::machine::Backend;
use crate::program::{NURSERY_SIZE, Program};
use crate::report::Reporter;
use crate::world::{World, heap};
use sidewinder_backend::{ExitId, Gap, Op};
use std::collections::HashSet;

pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn assert_same(actual: &[Token], expected: &[Token], mode: &str) {
    if let Some(at) = (0..actual.len().max(expected.len())).find(|&at| actual.get(at) != expected.get(at)) {
        let event =
            expected[..at].iter().rposition(|token| matches!(token, Token::Event(..) | Token::Exit(_))).unwrap_or(0);
        let (actual, wanted, agreed) = (actual.get(at), expected.get(at), &expected[event..at]);
        panic!("with {mode}, the assembler gave {actual:?} and the reference {wanted:?}, after {agreed:?}");
    }
}

#[test]
fn the_assembler_agrees_with_the_reference() {
    let (world, first) = (World::new(), setting("SIDEWINDER_FIRST_SEED", 0));
    let mut roomy = heap(1 << 20, false);
    let mut modes = [("a tiny nursery", heap(NURSERY_SIZE, false)), ("stress", heap(NURSERY_SIZE, true))];
    let (wanted, mut traces, mut seed) = (setting("SIDEWINDER_SEEDS", 2500), 0, first);
    while traces < wanted {
        let program = Program::grow(&world, seed, &mut roomy);
        let _reporter = Reporter::new(&program);
        let expected = program.execute(&mut roomy, Backend::Reference, 2);
        let mut backends = [Backend::X64, Backend::PlainX64];
        backends.rotate_left(seed as usize % 2);
        for ((mode, heap), backend) in modes.iter_mut().zip(backends) {
            assert_same(&program.execute(heap, backend, 2), &expected, &format!("{backend:?} and {mode}"));
        }
        (traces, seed) = (traces + program.traces.len() as u64, seed + 1);
    }
    println!("{traces} traces in {} programs agreed", seed - first);
}

#[test]
fn the_reference_does_not_depend_on_when_it_collects() {
    let (world, mut roomy, mut stressed) = (World::new(), heap(1 << 20, false), heap(NURSERY_SIZE, true));
    for seed in 0..100 {
        let program = Program::grow(&world, seed, &mut roomy);
        let _reporter = Reporter::new(&program);
        assert!(
            program.execute(&mut stressed, Backend::Reference, 2) == program.execute(&mut roomy, Backend::Reference, 2)
        );
    }
}

fn root(program: &Program, gap: Gap) -> Gap {
    if let Gap::Exit(exit) = gap { root(program, program.traces[exit.code.0 as usize].0) } else { gap }
}

#[test]
fn programs_have_every_operation_and_reach_every_event() {
    let (world, mut heap) = (World::new(), heap(1 << 20, false));
    let (mut operations, mut events, mut left_bridge_of_bridge) = (HashSet::new(), HashSet::new(), false);
    let mut jumps = HashSet::new();
    for seed in 0..200 {
        let program = Program::grow(&world, seed, &mut heap);
        operations.extend(program.traces.iter().flat_map(|(_, trace)| &trace.insts).map(|inst| inst.op));
        for (gap, trace) in &program.traces {
            let jump = trace.insts.last().filter(|end| end.op == Op::JumpToLabel);
            let target = jump.map(|&jump| program.traces[trace.immediate(jump, 0) as usize].0);
            jumps.extend(
                target.map(|target| (matches!(gap, Gap::Exit(_)), root(&program, *gap) == root(&program, target))),
            );
        }
        let parent = |exit: ExitId| match program.traces[exit.code.0 as usize].0 {
            Gap::Exit(parent) => Some(parent),
            Gap::Entry(_) => None,
        };
        for token in program.execute(&mut heap, Backend::Reference, 2) {
            match token {
                Token::Event("jumps to labels", 0) => {}
                Token::Event(event, _) => _ = events.insert(event),
                Token::Exit(exit) => left_bridge_of_bridge |= parent(exit).and_then(parent).is_some(),
                _ => {}
            }
        }
    }
    assert_eq!(Op::ALL.iter().find(|op| !operations.contains(op)), None);
    let calls = world.calls.iter().map(|&call| world.descrs[call].name);
    let others =
        ["entry", "finish", "forced", "peek", "waits", "waits for a run", "waits for a trace", "jumps to labels"];
    assert_eq!(calls.chain(others).find(|event| !events.contains(event)), None);
    assert!(left_bridge_of_bridge);
    // From a root to another tree, and from a bridge to another and to its own.
    assert_eq!(jumps, HashSet::from([(false, false), (true, false), (true, true)]));
}
