//! Entries and bridges that run together. Invariant: a program names no object's address, so it runs alike on any heap.
//!
//! A random guard fails half the time, which would leave most code unreached. So a program is grown as a JIT would grow
//! it: run it, and reverse or bridge a guard that failed.

use crate::calls::LEAF;
use crate::describe::Token;
use crate::generate::Generator;
use crate::machine::{self, Backend};
use crate::raw_memory;
use crate::shapes::Shape;
use crate::values::{Kind, random_value};
use crate::world::World;
use fastrand::Rng;
use sidewinder_backend::{EntryId, Gap, MAX_ARGUMENTS, Op, Trace, Type};
use sidewinder_gc::raw::{self, tags, thread};
use sidewinder_gc::{Array, Heap, Value, collects, globals, set_globals};

pub const STACK_SLOTS: usize = 20;
/// The least that a heap accepts.
pub const NURSERY_SIZE: usize = 64 << 10;

fn old_kinds() -> impl Iterator<Item = Kind> {
    Shape::ALL.map(Kind::Object).into_iter().chain([Kind::FloatValue])
}

/// A constant that stands for an old object until the program is installed.
pub fn old_object(kind: Kind) -> u64 {
    (old_kinds().position(|old| old == kind).unwrap() as u64) << 3 | tags::REFERENCE
}

#[derive(Clone)]
pub struct Guard {
    pub at: usize,
    pub level: usize,
    pub kinds: Vec<Kind>,
    pub reversible: bool,
}

#[derive(Clone)]
pub struct Label {
    pub code: usize,
    pub kinds: Vec<Kind>,
    /// Whether the number of rounds left comes after those.
    pub has_counter: bool,
}

pub struct Program<'a> {
    pub world: &'a World,
    pub seed: u64,
    /// Those after `LEAF` stay missing.
    entries: Vec<Vec<Kind>>,
    /// In the order compiled, so positions here and in `guards` are the CPU's numbers.
    pub traces: Vec<(Gap, Trace)>,
    guards: Vec<Vec<Guard>>,
    labels: Vec<Label>,
}

impl<'a> Program<'a> {
    pub fn grow(world: &'a World, seed: u64, heap: &mut Heap) -> Program<'a> {
        let rng = &mut Rng::with_seed(seed);
        let mut signature = || (0..rng.usize(..=MAX_ARGUMENTS)).map(|_| Kind::random_value_kind(rng)).collect();
        let entries = vec![signature(), signature(), vec![Kind::Any; 2], signature()];
        let mut program = Program { world, seed, entries, traces: Vec::new(), guards: Vec::new(), labels: Vec::new() };
        for entry in 0..=LEAF.0 {
            let inputs = program.entries[entry as usize].clone();
            program.add(rng, Gap::Entry(EntryId(entry)), entry as usize, &inputs);
        }
        for _ in 0..rng.usize(..10) {
            let exit = |token| if let Token::Exit(exit) = token { Some(exit) } else { None };
            let failed = program.execute(heap, Backend::Reference, 1).into_iter().filter_map(exit);
            let Some(exit) = rng.choice(failed.collect::<Vec<_>>()) else { break };
            let guard = program.guards[exit.code.0 as usize][exit.guard as usize].clone();
            if guard.reversible && rng.u8(..4) != 0 {
                let op = &mut program.traces[exit.code.0 as usize].1.insts[guard.at].op;
                *op = if *op == Op::GuardTrue { Op::GuardFalse } else { Op::GuardTrue };
                program.guards[exit.code.0 as usize][exit.guard as usize].reversible = false;
            } else {
                program.add(rng, Gap::Exit(exit), guard.level, &guard.kinds);
            }
        }
        program
    }

    fn add(&mut self, rng: &mut Rng, gap: Gap, level: usize, inputs: &[Kind]) {
        let (Program { world, entries, guards, labels, traces, .. }, (trace, pool)) = (self, Default::default());
        let guards = guards.push_mut(Vec::new());
        let generator = Generator { world, rng, entries, level, code: traces.len(), guards, labels, trace, pool };
        traces.push((gap, generator.generate(inputs)));
    }

    /// Gives this thread a new CPU, with the program's entries and none of its traces.
    pub fn start(&self, backend: Backend) {
        machine::start(backend, self.entries.iter().map(Vec::len).collect());
    }

    /// Runs the first entry `runs` times, and returns the log.
    pub fn execute(&self, heap: &mut Heap, backend: Backend, runs: usize) -> Vec<Token> {
        self.start(backend);
        // SAFETY: the closure keeps no reference.
        unsafe {
            heap.enter_unrooted(|cx| {
                let rng = &mut Rng::with_seed(self.seed);
                make_old_objects(rng);
                raw::promote_all(cx);
                self.install();
                (0..runs).for_each(|_| self.run(rng));
                // What the barrier has missed does not survive this.
                finish(cx);
            })
            .unwrap();
        }
        machine::take_log()
    }

    fn install(&self) {
        for (gap, trace) in &self.traces {
            let mut trace = trace.clone();
            for constant in trace.constants.iter_mut().filter(|constant| constant.ty == Type::Value) {
                if constant.bits & tags::REFERENCE_MASK == tags::REFERENCE {
                    constant.bits = Array::of(globals()).unwrap().get(constant.bits as usize >> 3).bits();
                }
            }
            machine::compile(&trace, &self.world.descrs, *gap);
        }
    }

    fn run(&self, rng: &mut Rng) {
        let arguments: Vec<_> = self.entries[0].iter().map(|&kind| random_value(rng, kind).bits()).collect();
        // Garbage, so that a small nursery runs out part of the way through.
        Array::new((NURSERY_SIZE - 16 - rng.usize(..6000)) / 8);
        thread().stack.calls_left.set(1000);
        raw_memory::fill(rng);
        // SAFETY: a heap has been entered, the generator's invariant holds, and no reference is used afterwards.
        unsafe {
            machine::run(EntryId(0), &arguments);
            machine::log(Token::Event("calls_left", 0), [(Type::Int, thread().stack.calls_left.get() as u64)]);
            let jumps = raw_memory::FULL_TANK - raw_memory::fuel();
            machine::log(Token::Event("jumps to labels", jumps as u32), raw_memory::contents());
        }
    }

    pub fn text(&self) -> String {
        let listing = |(gap, trace): &(Gap, Trace)| format!("# {gap:?}\n{}\n", trace.display(&self.world.descrs));
        self.traces.iter().map(listing).collect()
    }
}

fn make_old_objects(rng: &mut Rng) {
    let old = Array::new(old_kinds().count());
    for (index, kind) in old_kinds().enumerate() {
        old.set(index, if kind == Kind::FloatValue { Value::from_f64(1e100) } else { random_value(rng, kind) });
    }
    set_globals(old.value());
    thread().stack.top.set(thread().stack.top.get().wrapping_add(STACK_SLOTS));
}

#[collects]
fn finish(cx: Cx) {
    raw::promote_all(cx);
    // The nursery is reused from its start, so this wipes out what a stale reference would find.
    Array::new(NURSERY_SIZE / 8 - 2);
    log_roots();
}

fn log_roots() {
    let (base, top) = (thread().stack.base.get(), thread().stack.top.get());
    // SAFETY: the value stack holds live values below its top, and null above.
    unsafe {
        let stack = std::slice::from_raw_parts(base, top.offset_from_unsigned(base) + 4);
        machine::log(
            Token::Event("roots", 0),
            stack.iter().chain([&globals()]).map(|value| (Type::Value, value.bits())),
        );
    }
}
