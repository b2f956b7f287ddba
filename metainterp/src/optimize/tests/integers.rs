//! Folding and ranges against the operation table: a random run is recorded through the optimizer, and then both its
//! own steps and the optimized trace are evaluated on other inputs.

use super::{number, setting};
use crate::optimize::Optimizer;
use crate::resume::{Departure, LevelId, State};
use crate::stage::HeaderFields;
use fastrand::Rng;
use sidewinder_backend::{Descrs, Form, Op, Ref, Type};
use std::cell::RefCell;

pub const INPUTS: usize = 3;

/// An operand is the index of an earlier step.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Input(usize),
    Constant(i64),
    Pure(Op, [usize; 3]),
    Guard(usize, bool),
}

fn evaluate(op: Op, operands: [u64; 3]) -> u64 {
    // SAFETY: no operand is a value.
    unsafe { op.evaluate(operands) }
}

/// The result of each step, or `None` if a guard fails.
pub fn run_steps(steps: &[Step], inputs: [i64; INPUTS]) -> Option<Vec<u64>> {
    steps.iter().try_fold(Vec::new(), |mut results: Vec<u64>, &step| {
        results.push(match step {
            Step::Input(index) => inputs[index] as u64,
            Step::Constant(n) => n as u64,
            Step::Pure(op, operands) => evaluate(op, operands.map(|operand| results[operand])),
            Step::Guard(flag, expected) => Some(results[flag]).filter(|&bits| (bits != 0) == expected)?,
        });
        Some(results)
    })
}

fn run_trace(optimizer: &Optimizer, names: &[Ref], inputs: [i64; INPUTS]) -> Option<Vec<u64>> {
    let (trace, mut results) = (&optimizer.trace, Vec::new());
    let read = |results: &[u64], value: Ref| trace.constant(value).unwrap_or_else(|| results[value.index()]);
    for inst in &trace.insts {
        let operands = [0, 1, 2].map(|at| inst.operands().get(at).map_or(0, |&operand| read(&results, operand)));
        results.push(match inst.op {
            Op::Input => inputs[results.len()] as u64,
            op if op.is_guard() => Some(0).filter(|_| (operands[0] != 0) == (op == Op::GuardTrue))?,
            op => evaluate(op, operands),
        });
    }
    Some(names.iter().map(|&name| read(&results, optimizer.resolve(name))).collect())
}

pub fn integer_ops() -> Vec<Op> {
    let is_on_ints = |op: &&Op| op.is_pure() && op.operands().iter().all(|&form| form == Form::Of(Type::Int));
    Op::ALL.iter().filter(is_on_ints).filter(|op| op.result().ty() == Some(Type::Int)).copied().collect()
}

/// Its guards pass on `inputs`.
fn random_steps(rng: &mut Rng, inputs: [i64; INPUTS]) -> Vec<Step> {
    let ops = integer_ops();
    let mut steps: Vec<_> = (0..INPUTS).map(Step::Input).collect();
    for _ in 0..12 {
        let (op, a) = (ops[rng.usize(..ops.len())], rng.usize(..steps.len()));
        steps.push(Step::Constant(number(rng)));
        let b = if rng.bool() { steps.len() - 1 } else { rng.usize(..steps.len()) };
        let operands = if op.operands().len() == 1 {
            [a; 3]
        } else if rng.u8(..5) == 0 {
            [b, a, rng.usize(..steps.len())]
        } else {
            [a, b, rng.usize(..steps.len())]
        };
        steps.push(Step::Pure(op, operands));
        let last = steps.len() - 1;
        if op.result() == Form::Flag {
            steps.push(Step::Guard(last, run_steps(&steps, inputs).expect("its guards pass")[last] != 0));
        }
        // The patterns that interpreters write, and that chance would hardly ever form.
        if let Some(&(checked, _)) = crate::optimize::numbers::OVERFLOW_TESTS.iter().find(|row| row.1 == op) {
            steps.push(Step::Pure(checked, operands));
        } else if op == Op::IntShl {
            steps.push(Step::Pure(Op::IntShr, [last, operands[1], 0]));
        } else if op == Op::IntDiv {
            steps.extend([
                Step::Constant(63),
                Step::Pure(Op::IntShr, [a, last + 1, 0]),
                Step::Pure(Op::IntXor, [a, last + 2, 0]),
            ]);
            steps.extend([Step::Pure(Op::IntDiv, [last + 3, b, 0]), Step::Pure(Op::IntXor, [last + 4, last + 2, 0])]);
            steps.push(Step::Pure(Op::IntRem, [last + 3, b, 0]));
        }
    }
    steps
}

/// Returns the name of each step's result.
fn record(optimizer: &mut Optimizer, steps: &[Step]) -> Vec<Ref> {
    let mut names: Vec<Ref> = Vec::new();
    for &step in steps {
        names.push(match step {
            Step::Input(_) => optimizer.input(Type::Int),
            Step::Constant(n) => optimizer.int(n),
            Step::Pure(op, operands) => optimizer.pure(op, &operands.map(|operand| names[operand])),
            Step::Guard(flag, expected) => {
                let state = State {
                    level: LevelId(0),
                    values: vec![],
                    slots: vec![],
                    stack_height: 0,
                    departure: Departure::Branch,
                    stack_top: None,
                };
                match optimizer.test_for(names[flag], expected) {
                    Ok(test) => optimizer.guard(test, state),
                    Err(passes) => assert!(passes, "a guard that has passed is said to fail: {steps:?}"),
                }
                names[flag]
            }
        });
    }
    names
}

/// Returns how many of the runs passed every guard.
pub fn check(optimizer: &mut Optimizer, steps: &[Step], runs: &[[i64; INPUTS]]) -> usize {
    let names = record(optimizer, steps);
    let passes = |&&inputs: &&[i64; INPUTS]| {
        let expected = run_steps(steps, inputs);
        assert_eq!(run_trace(optimizer, &names, inputs), expected, "inputs {inputs:?}: {steps:?}");
        for (index, (&name, &n)) in names.iter().zip(expected.iter().flatten()).enumerate() {
            let (range, bits) = (optimizer.range(name), optimizer.bits(name));
            let holds = (range.min..=range.max).contains(&(n as i64)) && n & bits.zeros | !n & bits.ones == 0;
            assert!(holds, "step {index} is not in {range:?} with {bits:?}, on inputs {inputs:?}: {steps:?}");
        }
        expected.is_some()
    };
    runs.iter().filter(passes).count()
}

/// Gives a source of fresh optimizers that need no heap.
pub fn optimizers() -> impl Fn() -> Optimizer {
    let descrs: &'static RefCell<Descrs> = Box::leak(Box::default());
    let header = HeaderFields::new(&mut descrs.borrow_mut());
    move || Optimizer::new(descrs, header)
}

#[test]
fn integer_code_means_the_same_after_optimizing() {
    let (optimizer, first) = (optimizers(), setting("SIDEWINDER_FIRST_SEED", 0));
    let (mut stayed, mut left) = (0, 0);
    for seed in first..first + setting("SIDEWINDER_SEEDS", 20_000) {
        let rng = &mut Rng::with_seed(seed);
        let recorded = [(); INPUTS].map(|()| number(rng));
        let steps = random_steps(rng, recorded);
        let runs = [(); 16].map(|()| recorded.map(|n| if rng.bool() { n } else { number(rng) }));
        let passed = check(&mut optimizer(), &steps, &runs);
        (stayed, left) = (stayed + passed, left + runs.len() - passed);
    }
    assert!(stayed > left / 10 && left > stayed / 10, "the inputs are too one-sided: {stayed} stayed, {left} left");
}
