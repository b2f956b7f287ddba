//! Random damage to valid traces. Whatever comes of it is compiled, or refused by both CPUs alike, and nothing panics.

use crate::machine::{self, Backend};
use crate::program::Program;
use crate::random::setting;
use crate::report::Reporter;
use crate::values::random_int;
use crate::world::{World, heap};
use fastrand::Rng;
use sidewinder_backend::{CodeId, CompileError, Descrs, Inst, Invalid, Op, Ref, Trace, Type};
use std::collections::HashSet;

/// How many damaged traces are made from each program.
const COPIES: u64 = 60;
const TYPES: [Type; 4] = [Type::Int, Type::Float, Type::Value, Type::Void];

fn random_ref(trace: &Trace, at: usize, rng: &mut Rng) -> Ref {
    match rng.u8(..8) {
        0 => Ref::NONE,
        1 => Ref::instruction(rng.usize(..trace.insts.len() + 2)),
        2..5 => Ref::constant(rng.usize(..trace.constants.len() + 2)),
        _ => Ref::instruction(rng.usize(..=at)),
    }
}

fn damage(trace: &mut Trace, foreign: &Trace, world: &World, rng: &mut Rng) {
    let [at, other] = [(); 2].map(|()| rng.usize(..trace.insts.len()));
    let (inst, stranger) = (trace.insts[at], random_ref(trace, at, rng));
    match rng.u8(..12) {
        0 => trace.insts[at].op = *rng.choice(Op::ALL).unwrap(),
        1 => trace.insts[at].ty = rng.choice(TYPES).unwrap(),
        2 | 3 => rng.choice(trace.insts[at].operands_mut()).into_iter().for_each(|operand| *operand = stranger),
        4 if inst.op.has_call_descr() => trace.insts[at] = inst.with_call(*rng.choice(&world.calls).unwrap()),
        4 => trace.insts[at] = inst.with_field(rng.choice(&world.places).unwrap().1),
        5 => rng.choice(&mut trace.constants).into_iter().for_each(|constant| constant.bits = random_int(rng) as u64),
        6 => rng.choice(&mut trace.constants).into_iter().for_each(|constant| constant.ty = rng.choice(TYPES).unwrap()),
        7 => trace.insts.swap(at, other),
        8 => trace.insts[at] = *rng.choice(&foreign.insts).unwrap(),
        9 => trace.insts[at] = Inst::new(inst.op, &[(); 3].map(|()| random_ref(trace, at, rng))).typed(inst.ty),
        10 if trace.insts.len() > 1 => _ = trace.insts.remove(at),
        _ => {
            let mut list = if trace.verify(&world.descrs).is_ok() { trace.list(inst).to_vec() } else { Vec::new() };
            let start = rng.usize(..=list.len());
            list.splice(start..list.len().min(start + rng.usize(..2)), rng.bool().then_some(stranger));
            trace.push_with_list(inst, list);
            trace.insts.swap_remove(at);
        }
    }
}

/// Each trace of the program is compiled, and then damaged copies of it for the same gap.
fn verdicts(program: &Program, backend: Backend) -> Vec<Result<CodeId, Invalid>> {
    let (descrs, rng) = (&program.world.descrs, &mut Rng::with_seed(program.seed));
    program.start(backend);
    program.traces.iter().for_each(|(gap, trace)| _ = machine::compile(trace, descrs, *gap));
    let try_one = |_| {
        let [(gap, trace), (_, foreign)] = [(); 2].map(|()| rng.choice(&program.traces).unwrap());
        let mut trace = trace.clone();
        (0..rng.usize(1..3)).for_each(|_| damage(&mut trace, foreign, program.world, rng));
        machine::cpu().compile(&trace, descrs, *gap).map_err(|error| {
            let CompileError::Invalid(invalid) = error else { panic!("{error}") };
            // A misfit with the gap is blamed on the inputs, even if there are none.
            assert!(invalid.op == trace.insts[invalid.index].op || (invalid.index, invalid.op) == (0, Op::Input));
            assert!(invalid.to_string().contains(&format!("`{}`", invalid.op.name())));
            invalid
        })
    };
    (0..COPIES).map(try_one).collect()
}

#[test]
fn damaged_traces_are_compiled_or_refused_alike() {
    let (world, mut heap, mut problems) = (World::new(), heap(1 << 20, false), HashSet::new());
    let first = setting("SIDEWINDER_FIRST_SEED", 0);
    for seed in first..first + setting("SIDEWINDER_SEEDS", 0).max(9000).div_ceil(COPIES) {
        let program = Program::grow(&world, seed, &mut heap);
        let _reporter = Reporter::new(&program);
        let expected = verdicts(&program, Backend::Reference);
        assert_eq!(verdicts(&program, Backend::X64), expected);
        problems.extend(expected.into_iter().map(|verdict| verdict.err().map(|invalid| invalid.problem)));
    }
    assert!(problems.contains(&None) && problems.len() > 15, "{problems:?}");
}

fn damage_text(text: &mut Vec<char>, rng: &mut Rng) {
    const PIECES: [&str; 22] = [
        "",
        "[",
        "]",
        ",",
        "=",
        "_",
        "#",
        " ",
        "\n",
        ".",
        "é",
        "(",
        "9",
        "-",
        "v0",
        ":",
        "->",
        " Value",
        " F32",
        "0x",
        "99999999999",
        "\nfield ",
    ];
    let [start, other] = [(); 2].map(|()| rng.usize(..text.len()));
    let copied = text[other..text.len().min(other + rng.usize(..30))].to_vec();
    let insertion = if rng.u8(..4) == 0 { copied } else { rng.choice(PIECES).unwrap().chars().collect() };
    text.splice(start..text.len().min(start + rng.usize(..4)), insertion);
}

/// What is accepted prints as text that reads back the same.
#[test]
fn damaged_text_is_parsed_or_refused_at_a_line_that_it_has() {
    let (world, mut heap, mut outcomes) = (World::new(), heap(1 << 20, false), HashSet::new());
    let print = |trace: &Trace, descrs: &Descrs| format!("{}{}", trace.declarations(descrs), trace.display(descrs));
    let first = setting("SIDEWINDER_FIRST_SEED", 0);
    for seed in first..first + setting("SIDEWINDER_SEEDS", 0).max(1800).div_ceil(COPIES) {
        let (program, rng) = (Program::grow(&world, seed, &mut heap), &mut Rng::with_seed(seed));
        let original: Vec<char> = print(&program.traces[0].1, &world.descrs).chars().collect();
        for _ in 0..COPIES {
            let mut text = original.clone();
            (0..rng.usize(1..3)).for_each(|_| damage_text(&mut text, rng));
            let text: String = text.into_iter().collect();
            let parsed = Trace::parse_declared(&text).inspect_err(|error| {
                assert!((1..=text.lines().count()).contains(&error.line), "{text}seed {seed}: {error}");
            });
            let valid =
                parsed.ok().map(|(trace, descrs)| trace.verify(&descrs).is_ok().then(|| print(&trace, &descrs)));
            if let Some(Some(printed)) = &valid {
                let (trace, descrs) = Trace::parse_declared(printed).unwrap_or_else(|error| panic!("{printed}{error}"));
                assert_eq!(&print(&trace, &descrs), printed, "seed {seed}");
            }
            outcomes.insert(valid.map(|printed| printed.is_some()));
        }
    }
    assert_eq!(outcomes, HashSet::from([None, Some(false), Some(true)]));
}
