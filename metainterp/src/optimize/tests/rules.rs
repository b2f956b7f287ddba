//! Every integer operation with every edge value, under each kind of knowledge that a rule asks for.

use super::FIRED;
use super::integers::{INPUTS, Step, check, integer_ops, optimizers, run_steps};
use crate::optimize::rules::RULES;
use sidewinder_backend::{Form, Op};

/// The steps that every case starts with are its inputs.
const X: usize = 0;
const Y: usize = 1;

/// Powers of two with their neighbours, and divisors whose reciprocals round in each way, with both signs.
fn edges(exponents: &[u32]) -> Vec<i64> {
    let near_powers =
        exponents.iter().flat_map(|exponent| [-1, 0, 1].map(|step| (1_i64 << exponent).wrapping_add(step)));
    let mut all: Vec<_> =
        near_powers.chain([6, 7, 10, 641, 1_000_000_007]).flat_map(|n| [n, n.wrapping_neg()]).collect();
    all.sort();
    all.dedup();
    all
}

#[derive(Clone)]
struct Case(Vec<Step>);

impl Case {
    fn push(&mut self, step: Step) -> usize {
        self.0.push(step);
        self.0.len() - 1
    }

    fn with(&mut self, op: Op, a: usize, n: i64) -> usize {
        let n = self.push(Step::Constant(n));
        self.push(Step::Pure(op, [a, n, Y]))
    }

    /// Both inputs are unknown, or are between two bounds.
    fn starts() -> Vec<Case> {
        let unknown = Case((0..INPUTS).map(Step::Input).collect());
        let bounded = [(0, i64::MAX), (0, 1), (-128, 127), (1, 1 << 32), (i64::MIN, -1)].map(|(min, max)| {
            let mut case = unknown.clone();
            for input in [X, Y] {
                let (is_low, max) = (case.with(Op::IntLt, input, min), case.push(Step::Constant(max)));
                let is_high = case.push(Step::Pure(Op::IntLt, [max, input, 0]));
                case.0.extend([Step::Guard(is_low, false), Step::Guard(is_high, false)]);
            }
            case
        });
        bounded.into_iter().chain([unknown]).collect()
    }
}

/// Edge values, and those near `n` and near its extreme multiples, where a reciprocal errs most.
fn runs(n: i64) -> Vec<[i64; INPUTS]> {
    let multiple = |limit: i64| limit.wrapping_sub(limit.checked_rem(n).unwrap_or(0));
    let unsigned = (u64::MAX - u64::MAX.checked_rem(n as u64).unwrap_or(0)) as i64;
    let centres =
        [0, n, n.wrapping_neg(), 127, -128, 1 << 32, i64::MIN, multiple(i64::MAX), multiple(i64::MIN), unsigned];
    let values = centres.into_iter().flat_map(|centre| [-1, 0, 1].map(|step| centre.wrapping_add(step)));
    values.flat_map(|x| [[x, x, 0], [x, if x < 0 { -1 } else { 1 }, 0]]).collect()
}

/// Each is given a constant.
const PATTERNS: [fn(&mut Case, i64) -> usize; 9] = [
    |case, n| {
        let sum = case.with(Op::IntAdd, X, n);
        case.with(Op::IntAdd, sum, 3)
    },
    |case, _| {
        let sum = case.push(Step::Pure(Op::IntAdd, [X, Y, 0]));
        case.push(Step::Pure(Op::IntSub, [sum, X, 0]));
        case.push(Step::Pure(Op::IntSub, [sum, Y, 0]))
    },
    |case, n| {
        let masked = case.with(Op::IntAnd, X, n);
        case.with(Op::IntAnd, masked, 0x5555)
    },
    |case, n| {
        let shifted = case.with(Op::IntShl, X, n);
        case.with(Op::IntShr, shifted, n)
    },
    |case, n| {
        let sign = case.with(Op::IntShr, X, 63);
        let magnitude = case.push(Step::Pure(Op::IntXor, [X, sign, 0]));
        let quotient = case.with(Op::IntDiv, magnitude, n);
        case.push(Step::Pure(Op::IntXor, [quotient, sign, 0]))
    },
    |case, n| {
        let flag = case.push(Step::Pure(Op::IntLt, [X, Y, 0]));
        case.with(Op::IntEq, flag, n)
    },
    |case, n| {
        let bit = case.with(Op::IntAnd, X, 1);
        case.with(Op::IntEq, bit, n)
    },
    |case, n| {
        let odd = case.with(Op::IntOr, X, 1);
        case.with(Op::IntEq, odd, n)
    },
    |case, n| {
        let [start, end] = [n, n.wrapping_add(100)].map(|bound| case.push(Step::Constant(bound)));
        case.push(Step::Pure(Op::IntBetween, [X, start, end]))
    },
];

#[test]
fn every_rule_fires_and_is_right_on_edge_values() {
    let (optimizer, starts) = (optimizers(), Case::starts());
    // A test is also tried as a guard, each way that it can go.
    let judge = |case: Case, runs: &[[i64; INPUTS]]| {
        assert!(check(&mut optimizer(), &case.0, runs) > 0, "no input gets through {:?}", case.0);
        let is_test = matches!(case.0.last(), Some(Step::Pure(op, _)) if op.result() == Form::Flag);
        for expected in [false, true].into_iter().filter(|_| is_test) {
            let steps = [&case.0[..], &[Step::Guard(case.0.len() - 1, expected)]].concat();
            if runs.iter().any(|&inputs| run_steps(&steps, inputs).is_some()) {
                check(&mut optimizer(), &steps, runs);
            }
        }
    };
    for n in edges(&[0, 1, 2, 6, 7, 32, 62, 63]) {
        let runs = runs(n);
        for start in &starts {
            let constant = start.0.len();
            for op in integer_ops() {
                let variable = [[X, X, X], [X, Y, constant]].into_iter().filter(|_| n == 0 || op == Op::IntBetween);
                for operands in variable.chain([[X, constant, Y], [constant, X, Y]]) {
                    judge(Case([&start.0[..], &[Step::Constant(n), Step::Pure(op, operands)]].concat()), &runs);
                }
            }
            for pattern in PATTERNS {
                let mut case = start.clone();
                pattern(&mut case, n);
                judge(case, &runs);
            }
        }
    }
    let idle: Vec<_> = RULES.iter().filter(|rule| !FIRED.with_borrow(|fired| fired.contains(*rule))).collect();
    assert!(idle.is_empty(), "{idle:?} never fired");
}

#[test]
fn division_is_right_for_divisors_of_every_size() {
    let (optimizer, starts) = (optimizers(), Case::starts());
    for divisor in edges(&Vec::from_iter(0..64)).into_iter().chain(-130..130) {
        for mut case in [starts[0].clone(), starts[starts.len() - 1].clone()] {
            [Op::IntDiv, Op::IntRem, Op::UintDiv, Op::UintRem].iter().for_each(|&op| _ = case.with(op, X, divisor));
            assert!(check(&mut optimizer(), &case.0, &runs(divisor)) > 0);
        }
    }
}
