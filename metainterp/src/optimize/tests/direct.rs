//! Unoptimized programs, and what they mean. Invariant: this shares nothing with the optimizer but the operation table.
//!
//! A program is a tree of paths, each written as a trace with these differences:
//! - `stack_load` and `stack_store` take a slot's number, and storing a hole makes the slot dead.
//! - `new` takes a record and a length.
//! - A guard lists the registers that are live, which are the inputs of a path that branches off there.
//! - `jump` goes to the top of the first path, with nothing but the frame.

use super::callees::{OUTSIDE, anything, fuel};
use super::scene::FRAME_LENGTH;
use super::world::{Sort, allocate, world};
use sidewinder_backend::{MAX_CALL_WORDS, Op, Ref, Trace, Type};
use sidewinder_gc::Record;
use sidewinder_gc::raw::thread;

#[derive(Default)]
pub struct Path {
    pub trace: Trace,
    /// One for each instruction.
    pub sorts: Vec<Sort>,
    /// The guards that have no way to test again.
    pub plain_guards: Vec<usize>,
}

/// A guard, or the merge point that a `jump` reaches.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Point {
    pub path: usize,
    pub index: usize,
}

/// Where and when compiled code left a trace.
#[derive(Clone, Copy, Debug)]
pub struct Turnoff {
    pub fuel: u64,
    pub point: Point,
    pub may_be_early: bool,
    pub bridge: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Interpreter {
    /// `None` if it is dead.
    pub slots: [Option<u64>; FRAME_LENGTH],
    pub inputs: Vec<u64>,
    registers: Vec<u64>,
    results: [u64; 2],
}

impl Interpreter {
    pub fn new(slots: [Option<u64>; FRAME_LENGTH]) -> Interpreter {
        Interpreter { slots, ..Interpreter::default() }
    }

    pub fn get(&self, trace: &Trace, value: Ref) -> u64 {
        trace.constant(value).unwrap_or_else(|| self.registers[value.index()])
    }

    /// Runs the next instruction. Returns false if it is a guard that fails.
    pub fn step(&mut self, trace: &Trace) -> bool {
        let (inst, world) = (trace.insts[self.registers.len()], world());
        let [a, b, c] = [0, 1, 2].map(|at| inst.operands().get(at).map_or(0, |&operand| self.get(trace, operand)));
        let mut words = [0; MAX_CALL_WORDS];
        words.iter_mut().zip(trace.list(inst)).for_each(|(word, &value)| *word = self.get(trace, value));
        let mut result = 0;
        // SAFETY: a program checks what it must before each operation.
        unsafe {
            match inst.op {
                op if op.is_pure() => result = op.evaluate([a, b, c]),
                Op::Input => result = self.inputs[self.registers.len()],
                Op::StackLoad => result = self.slots[a as usize].expect("the slot is live"),
                Op::StackStore => self.slots[a as usize] = (inst.operand(1) != Ref::NONE).then_some(b),
                Op::Load | Op::LoadItem => result = world.load(a, b, inst.field()),
                Op::Store => world.store(a, 0, inst.field(), b),
                Op::StoreItem => world.store(a, b, inst.field(), c),
                Op::RawLoad => result = world.descrs[inst.field()].load(a, b),
                Op::RawStore => world.descrs[inst.field()].store(a, b, c),
                Op::CopyItems => world.descrs[inst.field()].copy(words[..5].try_into().unwrap()),
                Op::New => result = allocate(Record::from_bits(a), b),
                Op::CallsLeft => result = thread().stack.calls_left.get() as u64,
                Op::StacksHaveRoom => result = 1,
                Op::CallIf if a == 0 => {}
                Op::Call | Op::CallIf | Op::CallIndirect => {
                    let descr = &world.descrs[inst.call()];
                    descr.call(if inst.op == Op::CallIndirect { a as usize } else { descr.address }, &mut words);
                    self.results = [words[0], words[1]];
                }
                Op::CallTrace => self.results = [1, anything(words[0], 0)[1]],
                Op::Result => result = self.results[b as usize],
                _ => assert!(
                    inst.op.is_guard() || inst.op.ends_trace() || matches!(inst.op, Op::KeepAlive | Op::PollWanted)
                ),
            }
        }
        self.registers.push(result);
        match inst.op {
            Op::GuardTrue => a != 0,
            Op::GuardFalse => a == 0,
            Op::GuardNotForced => OUTSIDE.with_borrow(|outside| !outside.is_forced),
            Op::GuardNotInvalidated => OUTSIDE.with_borrow(|outside| !outside.is_invalidated),
            _ => true,
        }
    }

    /// Runs the program, and checks that `route` is a way through it. Returns what is live where that ends.
    pub fn follow(&mut self, paths: &[Path], mut route: &[Turnoff]) -> Vec<(Type, u64)> {
        let mut path = 0;
        loop {
            let (trace, point) = (&paths[path].trace, Point { path, index: self.registers.len() });
            let (inst, passes) = (trace.insts[point.index], self.step(trace));
            let turnoff = route.first().filter(|turnoff| (turnoff.fuel, turnoff.point) == (fuel(), point));
            let live = || trace.list(inst).iter().map(|&value| (trace.ty(value), self.get(trace, value))).collect();
            if let Some(turnoff) = turnoff {
                assert!(!passes || turnoff.may_be_early || inst.op == Op::Jump, "no guard fails at {turnoff:?}");
                let values: Vec<_> = live();
                self.inputs = values.iter().map(|value| value.1).collect();
                self.registers.clear();
                let Some(bridge) = turnoff.bridge else { return values };
                (path, route) = (bridge, &route[1..]);
            } else if inst.op == Op::Finish {
                assert!(route.is_empty(), "the program finishes before {route:?}");
                return inst.operands().iter().map(|&value| (trace.ty(value), self.get(trace, value))).collect();
            } else if inst.op == Op::Jump {
                path = 0;
                self.registers.clear();
            } else {
                assert!(passes, "a guard fails at {point:?} with fuel {}, before {route:?}", fuel());
            }
        }
    }
}
