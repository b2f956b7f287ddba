//! Random programs must do the same on both CPUs.
//!
//! `SIDEWINDER_SEEDS=100000` tries that many, and `SIDEWINDER_FIRST_SEED` says where to start.

use crate::machine::Backend;
use crate::program::{NURSERY_SIZE, Program};
use crate::report::Reporter;
use crate::world::{Token, World};
use sidewinder_backend::{Gap, Op};
use sidewinder_gc::{Config, Heap};
use std::collections::HashSet;

pub fn heap(nursery_size: usize, stress: bool) -> Heap {
    let mut config = Config::default();
    (config.nursery_size, config.stress) = (nursery_size, stress);
    Heap::new(config).unwrap()
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn assert_same(actual: &[Token], expected: &[Token], mode: &str) {
    if let Some(at) = (0..actual.len().max(expected.len())).find(|&at| actual.get(at) != expected.get(at)) {
        let event = expected[..at].iter().rposition(|token| matches!(token, Token::Event(..))).unwrap_or(0);
        let (actual, wanted, agreed) = (actual.get(at), expected.get(at), &expected[event..at]);
        panic!("with {mode}, the assembler gave {actual:?} and the reference {wanted:?}, after {agreed:?}");
    }
}

#[test]
fn the_assembler_agrees_with_the_reference() {
    let (world, first) = (World::new(), setting("SIDEWINDER_FIRST_SEED", 0));
    let mut roomy = heap(1 << 20, false);
    let mut modes = [("a tiny nursery", heap(NURSERY_SIZE, false)), ("stress", heap(NURSERY_SIZE, true))];
    for seed in first..first + setting("SIDEWINDER_SEEDS", 400) {
        let program = Program::grow(&world, seed, &mut roomy);
        let _reporter = Reporter::new(&program);
        let expected = program.execute(&mut roomy, Backend::Reference, 2);
        for (mode, heap) in &mut modes {
            assert_same(&program.execute(heap, Backend::X64, 2), &expected, mode);
        }
    }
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

#[test]
fn programs_have_every_operation_and_reach_every_event() {
    let (world, mut heap) = (World::new(), heap(1 << 20, false));
    let (mut operations, mut events, mut left_bridge_of_bridge) = (HashSet::new(), HashSet::new(), false);
    for seed in 0..150 {
        let program = Program::grow(&world, seed, &mut heap);
        operations.extend(program.traces.iter().flat_map(|(_, trace)| &trace.insts).map(|inst| inst.op));
        let parent = |exit: u32| match program.traces[program.guards[exit as usize].code].0 {
            Gap::Exit(parent) => Some(parent.0),
            Gap::Entry(_) => None,
        };
        for token in program.execute(&mut heap, Backend::Reference, 2) {
            let Token::Event(event, number) = token else { continue };
            events.insert(event);
            left_bridge_of_bridge |= event == "exit" && parent(number).and_then(parent).is_some();
        }
    }
    assert_eq!(Op::ALL.iter().find(|op| !operations.contains(op)), None);
    let calls = world.calls.iter().map(|&call| world.descrs[call].name);
    assert_eq!(calls.chain(["entry", "exit", "finish"]).find(|event| !events.contains(event)), None);
    assert!(left_bridge_of_bridge);
}
