//! Random traces. Invariant: each is valid, meets every precondition, ends, and shows no address and no NaN's payload.

mod barriers;
mod calls;
mod control;
mod memory;
mod pure;
mod thread;

use crate::program::{Guard, Label, old_object};
use crate::raw_memory;
use crate::values::{Kind, random_float, random_int};
use crate::world::{World, records};
use fastrand::Rng;
use sidewinder_backend::{Constant, Inst, Op, Ref, Trace, Type};
use sidewinder_gc::Value;

pub struct Generator<'a> {
    pub world: &'a World,
    pub rng: &'a mut Rng,
    /// What each entry takes.
    pub entries: &'a [Vec<Kind>],
    /// The entry that this trace descends from.
    pub level: usize,
    /// The number that the CPU will give it.
    pub code: usize,
    pub guards: &'a mut Vec<Guard>,
    pub labels: &'a mut Vec<Label>,
    pub trace: Trace,
    /// What can be used as an operand.
    pub pool: Vec<(Ref, Kind)>,
}

impl Generator<'_> {
    pub fn generate(mut self, inputs: &[Kind]) -> Trace {
        for &kind in inputs {
            self.define(Inst::new(Op::Input, &[]), kind);
        }
        if self.one_in(3) {
            (0..self.rng.usize(2..6)).for_each(|_| self.call_named("produce"));
        }
        self.steps();
        match self.rng.u8(..6) {
            0 | 1 => self.repeat(),
            2 => {
                // A label needs no jump.
                self.label(None);
                self.steps();
                self.end();
            }
            _ => self.end(),
        }
        self.trace
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn int(&mut self, n: i64) -> Ref {
        self.trace.push_constant(Constant { ty: Type::Int, bits: n as u64 })
    }

    fn value(&mut self, bits: u64) -> Ref {
        self.trace.push_constant(Constant { ty: Type::Value, bits })
    }

    fn constant(&mut self, kind: Kind) -> Ref {
        let bits = match kind {
            Kind::Int => random_int(self.rng) as u64,
            Kind::Flag => self.rng.u64(..2),
            Kind::Record => self.choose(records()).into(),
            Kind::Address => raw_memory::address(),
            Kind::Float => random_float(self.rng).to_bits(),
            Kind::IntValue => Value::from_small_i64(random_int(self.rng)).bits(),
            Kind::FloatValue if self.one_in(3) => old_object(kind),
            Kind::FloatValue => Value::from_f64(self.choose(&[0.0, -0.0, 1.5, f64::NAN, f64::INFINITY])).bits(),
            Kind::Object(_) => old_object(kind),
            Kind::Any if self.one_in(3) => Value::immediate(self.rng.u32(..3)).bits(),
            Kind::Any => {
                let kind = Kind::random_value_kind(self.rng);
                return self.constant(kind);
            }
        };
        self.trace.push_constant(Constant { ty: kind.ty(), bits })
    }

    fn pick(&mut self, kind: Kind) -> Ref {
        let fitting: Vec<_> = self.pool.iter().filter(|known| kind.accepts(known.1)).map(|known| known.0).collect();
        match self.rng.u8(..6) {
            _ if fitting.is_empty() => self.constant(kind),
            0 => self.constant(kind),
            1 | 2 => fitting[fitting.len() - 1],
            _ => self.choose(&fitting),
        }
    }

    fn define(&mut self, inst: Inst, kind: Kind) -> Ref {
        let result = self.trace.push(inst.typed(kind.ty()));
        self.pool.push((result, kind));
        result
    }

    /// Its result stays out of the pool, so that it has only the uses that the caller gives it.
    fn private(&mut self, op: Op, operands: &[Ref]) -> Ref {
        self.trace.push(Inst::new(op, operands))
    }

    fn with_immediate(&mut self, op: Op, n: i64) -> Inst {
        Inst::new(op, &[self.int(n)])
    }

    fn test(&mut self, op: Op, operands: &[Ref]) -> Ref {
        if self.one_in(4) { self.define(Inst::new(op, operands), Kind::Flag) } else { self.private(op, operands) }
    }

    fn sample(&mut self) -> Vec<(Ref, Kind)> {
        let share = self.choose(&[1, 1, 2, 4, 16]);
        let mut sample: Vec<_> = self.pool.iter().copied().filter(|_| self.rng.u32(..share) == 0).collect();
        self.rng.shuffle(&mut sample);
        sample
    }

    /// It is `reversible` if nothing after it relies on what it tests.
    fn guard(&mut self, op: Op, operands: &[Ref], reversible: bool) {
        let mut list = self.sample();
        list.retain(|known| known.1 != Kind::Address);
        for _ in 0..self.rng.usize(..3) {
            let kind = self.choose(&[Kind::Int, Kind::Float, Kind::Any]);
            list.insert(self.rng.usize(..=list.len()), (self.pick(kind), kind));
        }
        let mut values: Vec<_> = list.iter().map(|known| known.0).collect();
        while self.one_in(3) {
            values.insert(self.rng.usize(..=values.len()), Ref::NONE);
        }
        let at = self.trace.push_with_list(Inst::new(op, operands), values).index();
        let kinds = list.iter().map(|known| known.1).collect();
        self.guards.push(Guard { at, level: self.level, kinds, reversible });
    }

    fn require(&mut self, test: Op, operands: &[Ref]) {
        let flag = self.test(test, operands);
        self.guard(Op::GuardTrue, &[flag], false);
    }

    fn branch_on(&mut self, flag: Ref) {
        let op = self.choose(&[Op::GuardTrue, Op::GuardFalse]);
        self.guard(op, &[flag], true);
    }

    fn steps(&mut self) {
        let most = self.choose(&[4, 20, 50]);
        for _ in 0..self.rng.usize(..most) {
            match self.rng.u8(..60) {
                0..22 => self.pure(),
                22..26 => self.load(),
                26..31 => self.store(None),
                31..33 => self.allocate(),
                33 => self.stack(),
                34 => self.thread_state(),
                35..37 => self.call(),
                37..39 => self.call_c(),
                39 => self.call_if(),
                40 => self.call_trace(),
                41 => self.checked_arithmetic(),
                42 => {
                    let flag = self.compare_field();
                    self.branch_on(flag);
                }
                43 => self.checked_unboxing(),
                44 => self.store_young(),
                45 if self.one_in(2) => self.copy_young(),
                45 | 46 => self.copy_items(),
                47..50 => self.raw_access(),
                50..52 => self.copy(),
                52 if self.one_in(2) => self.keep_alive(),
                52 => self.load_record(),
                53 if self.one_in(2) => self.guard(Op::GuardNotInvalidated, &[], false),
                57 | 58 => self.store_into_old(),
                59 => self.store_record_into_old(),
                _ => {
                    let flag = self.pick(Kind::Flag);
                    self.branch_on(flag);
                }
            }
        }
    }
}
