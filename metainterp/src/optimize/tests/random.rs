//! Random programs must do the same after optimizing, and every exit must rebuild the state that its guard had.
//!
//! `SIDEWINDER_SEEDS=100000` tries programs until they have had that many traces, and `SIDEWINDER_FIRST_SEED` says
//! where to start.

use super::callees::{OUTSIDE, RAW, fuel};
use super::direct::{Interpreter, Path, Point, Turnoff};
use super::exits::{rebuild, run_header};
use super::generate::{FUEL_GUARD, Generator};
use super::recording::{Closing, ENTRY, ROOT, Recording};
use super::report::reporting;
use super::scene::{FRAME_LENGTH, Scene, Token, describe_values, stack};
use super::setting;
use super::world::{for_each_seed, record_of, value, world};
use crate::optimize::facts::Role;
use crate::optimize::{Optimized, sweep};
use crate::resume::{Departure, ExitState};
use fastrand::Rng;
use sidewinder_backend::{Cpu, ExitId, Finished, Gap, Op, Outcome, ReferenceCpu, Trace, Type};
use sidewinder_gc::raw::thread;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

const RUNS: usize = 8;
const MAX_PATHS: usize = 4;

/// How often each thing has happened.
type Tally = BTreeMap<&'static str, u64>;

pub struct Program<'a> {
    pub seed: u64,
    tally: &'a mut Tally,
    temporaries: [bool; FRAME_LENGTH],
    pub paths: Vec<Path>,
    /// One for each path.
    pub compiled: Vec<(Gap, Optimized)>,
    cpu: Rc<ReferenceCpu>,
}

/// A CPU whose first entry has the trace that programs call, and whose second is for them.
fn new_cpu() -> Rc<ReferenceCpu> {
    fn complete(_: Gap) -> Finished {
        unreachable!("the callee has no exits")
    }
    let (cpu, descrs) = (ReferenceCpu::new(complete), &world().descrs);
    let callee = Trace::parse("v0 = input\nc1 = call anything [v0, 0]\nv2 = result c1, 1\nfinish 1, v2", descrs);
    cpu.compile(&callee.unwrap(), descrs, Gap::Entry(cpu.new_entry(1).unwrap())).unwrap();
    assert_eq!(cpu.new_entry(0), Some(ENTRY));
    Rc::new(cpu)
}

/// The whole state, given the live slots and registers.
fn describe(slots: [Option<u64>; FRAME_LENGTH], registers: impl Iterator<Item = (Type, u64)>) -> Vec<Token> {
    let (values, numbers): (Vec<_>, Vec<_>) = registers.partition(|register| register.0 == Type::Value);
    let roots: Vec<_> = slots.into_iter().flatten().chain(values.iter().map(|value| value.1)).collect();
    let mut tokens = OUTSIDE.with_borrow(|outside| outside.log.iter().map(|&seen| ("call", seen)).collect::<Vec<_>>());
    tokens.extend(numbers.iter().map(|number| ("number", number.1)).chain(RAW.get().map(|word| ("raw", word))));
    tokens.push(("calls left", thread().stack.calls_left.get() as u64));
    tokens.extend(describe_values(&roots));
    tokens
}

impl Program<'_> {
    fn note(&mut self, event: &'static str, happened: bool) {
        *self.tally.entry(event).or_default() += u64::from(happened);
    }

    fn exit(&self, id: ExitId) -> &ExitState {
        &self.compiled[(id.code.0 - ROOT.0) as usize].1.exits[id.guard as usize]
    }

    fn add(&mut self, gap: Gap, (path, frame): (Path, [Option<u64>; FRAME_LENGTH])) {
        path.trace.insts.iter().for_each(|inst| self.note(inst.op.name(), true));
        self.paths.push(path);
        self.check_header(frame);
        let (mut recording, closing) = match gap {
            Gap::Entry(_) => (Recording::new(), Closing::Peel),
            Gap::Exit(id) => {
                let header = self.compiled[0].1.header.as_ref();
                (
                    Recording::from_exit(self.exit(id)),
                    header.map_or(Closing::Link, |header| Closing::Enter(header, frame)),
                )
            }
        };
        recording.record(self.compiled.len(), &self.paths[self.compiled.len()], closing);
        self.note("a strengthened guard", recording.strengthened > 0);
        self.note("a dead store", recording.optimizer.facts.iter().any(|fact| fact.role == Role::Overwritten));
        let optimized = sweep(&mut recording.optimizer);
        if let Some(header) = &optimized.header {
            let has = |ops: &[Op]| header.trace.insts.iter().any(|inst| ops.contains(&inst.op));
            self.note("a peeled loop", true);
            self.note("a hoisted guard", has(&[Op::GuardTrue, Op::GuardFalse]));
            self.note("a hoisted load", has(&[Op::Load]));
            self.note("a hoisted item", has(&[Op::LoadItem]));
            self.note("a hoisted call", has(&[Op::Call]));
            self.note("a number unboxed across the jump", has(&[Op::UntagInt, Op::UnboxFloat]));
            self.note("a virtual across the jump", !header.virtuals.is_empty());
        }
        if optimized.trace.insts.last().is_some_and(|end| end.op == Op::JumpToLabel) {
            let has_virtuals = self.compiled[0].1.header.as_ref().is_some_and(|header| !header.virtuals.is_empty());
            self.note("a jump to a label", true);
            self.note("a jump to a label with virtuals", has_virtuals);
        }
        self.compiled.push((gap, optimized));
        let trace = &self.compiled.last().unwrap().1.trace;
        trace.verify(&world().descrs).unwrap();
        self.cpu.compile(trace, &world().descrs, gap).unwrap();
    }

    /// The header must be safe on any frame, and `admits` must agree with it.
    fn check_header(&self, frame: [Option<u64>; FRAME_LENGTH]) {
        let Some(header) = self.compiled.first().and_then(|root| root.1.header.as_ref()) else { return };
        let frame = frame.map(Option::unwrap_or_default);
        let (passes, has_called) = run_header(header, frame);
        let is_admitted = header.admits(&world().descrs, world().header, |slot| value(frame[slot]));
        assert!(if has_called { passes || !is_admitted } else { passes == is_admitted }, "`admits` is wrong");
    }

    /// Puts each object in each slot, as some bridge might.
    fn check_header_with_strangers(&self, scene: &Scene) {
        let frame = self.start(scene).slots;
        for slot in (0..FRAME_LENGTH).filter(|&slot| frame[slot].is_some_and(|bits| record_of(bits).is_some())) {
            for &stranger in scene.objects.iter().chain(&[0]) {
                self.check_header(std::array::from_fn(
                    |other| if other == slot { Some(stranger) } else { frame[other] },
                ));
            }
        }
    }

    fn start(&self, scene: &Scene) -> Interpreter {
        scene.set_up();
        Interpreter::new(std::array::from_fn(|slot| Some(scene.slots[slot]).filter(|_| !self.temporaries[slot])))
    }

    fn turnoff(&self, fuel: u64, id: ExitId, bridge: Option<usize>) -> Turnoff {
        let exit = self.exit(id);
        Turnoff { fuel, point: Point::of(exit), may_be_early: exit.state.departure == Departure::Retest, bridge }
    }

    /// Runs the compiled code. Returns the way that it went, and its last exit.
    fn run(&mut self, scene: &Scene) -> (Vec<Turnoff>, Outcome) {
        self.check_header(self.start(scene).slots);
        OUTSIDE.with_borrow_mut(|outside| outside.cpu = Some((self.cpu.clone(), self.compiled.len() as u32 + 1)));
        // SAFETY: a program is safe on every scene, unless the optimizer is at fault.
        let outcome = unsafe { self.cpu.run(ENTRY, &[]) };
        assert!(
            thread().stack.top.get() == thread().stack.base.get().wrapping_add(FRAME_LENGTH)
                && stack()[FRAME_LENGTH] == 0
        );
        let origin = |bridge: usize| if let Gap::Exit(id) = self.compiled[bridge].0 { id } else { unreachable!() };
        let bridges = OUTSIDE.with_borrow(|outside| outside.bridges.clone()).into_iter();
        let mut route: Vec<_> =
            bridges.map(|(fuel, bridge)| self.turnoff(fuel, origin(bridge), Some(bridge))).collect();
        if let Outcome::Left(Gap::Exit(id)) = outcome {
            route.push(self.turnoff(fuel(), id, None));
        }
        (route, outcome)
    }

    /// Runs both forms, and compares them. Returns the exit that was taken, and the interpreter as it is there.
    fn compare(&mut self, scene: &Scene) -> Option<(ExitId, Interpreter)> {
        // Only the interpreter knows which slots are live, and what the registers' types are.
        let (route, outcome) = self.run(scene);
        let mut handed = Vec::new();
        self.cpu.take_values(&mut handed);
        let (exit, (slots, registers)) = match outcome {
            Outcome::Left(Gap::Exit(id)) => (Some(id), rebuild(self.exit(id), &handed)),
            Outcome::Finished(Finished { succeeded, value }) => (None, ([0; FRAME_LENGTH], vec![succeeded, value])),
            Outcome::Left(Gap::Entry(_)) => unreachable!("both entries are filled"),
        };
        let (live, types) = self.liveness(&route, exit.is_some());
        assert_eq!(registers.len(), types.len());
        let actual =
            describe(std::array::from_fn(|slot| live[slot].then_some(slots[slot])), types.into_iter().zip(registers));
        if OUTSIDE.with_borrow(|outside| outside.is_invalidated) {
            self.cpu = new_cpu();
            self.compiled
                .iter()
                .for_each(|(gap, code)| _ = self.cpu.compile(&code.trace, &world().descrs, *gap).unwrap());
        }

        let mut interpreter = self.start(scene);
        let first_fuel = fuel();
        let registers = interpreter.follow(&self.paths, &route);
        let expected = describe(interpreter.slots.map(|slot| slot.filter(|_| exit.is_some())), registers.into_iter());
        if let Some(at) = (0..actual.len().max(expected.len())).find(|&at| actual.get(at) != expected.get(at)) {
            let agreed = &expected[at.saturating_sub(20)..at];
            panic!("by {route:?}, got {:x?} and not {:x?}, after {agreed:x?}", actual.get(at), expected.get(at));
        }
        self.note("a run of three turns", first_fuel - fuel() > 3);
        self.note("a run through a bridge and on", route.len() > 1 && route[0].fuel > fuel() + 1);
        self.note("an exit with virtuals", exit.is_some_and(|id| !self.exit(id).virtuals.is_empty()));
        Some((exit?, interpreter))
    }

    /// The slots that are live where `route` ends, and the types of the registers that are.
    fn liveness(&self, route: &[Turnoff], has_left: bool) -> ([bool; FRAME_LENGTH], Vec<Type>) {
        let Some(Point { path, index }) = route.last().filter(|_| has_left).map(|turnoff| turnoff.point) else {
            return ([false; FRAME_LENGTH], vec![Type::Int, Type::Value]);
        };
        let trace = &self.paths[path].trace;
        (
            self.live_slots(Point { path, index }),
            trace.list(trace.insts[index]).iter().map(|&live| trace.ty(live)).collect(),
        )
    }

    fn live_slots(&self, Point { path, index }: Point) -> [bool; FRAME_LENGTH] {
        let mut live = match self.compiled[path].0 {
            Gap::Entry(_) => self.temporaries.map(|is_dead| !is_dead),
            Gap::Exit(id) => self.live_slots(Point::of(self.exit(id))),
        };
        let trace = &self.paths[path].trace;
        for &store in trace.insts[..index].iter().filter(|inst| inst.op == Op::StackStore) {
            live[trace.immediate(store, 0) as usize] = trace.ty(store.operand(1)) != Type::Void;
        }
        live
    }

    /// Returns whether the exit is one that may have a bridge.
    fn grow(&mut self, rng: &mut Rng, scene: &Scene, id: ExitId, interpreter: Interpreter) -> bool {
        let (point, departure) = (Point::of(self.exit(id)), self.exit(id).state.departure);
        if departure == Departure::ForGood || point == (Point { path: 0, index: FUEL_GUARD }) {
            return false;
        }
        let Path { trace, sorts, .. } = &self.paths[point.path];
        let inputs: Vec<_> =
            trace.list(trace.insts[point.index]).iter().map(|&live| (trace.ty(live), sorts[live.index()])).collect();
        let bridge = Generator::new(rng, scene, self.temporaries, interpreter).bridge(self.paths.len(), &inputs);
        self.add(Gap::Exit(id), bridge);
        true
    }

    fn exercise(&mut self, rng: &mut Rng, recorded: &Scene) {
        let root = Generator::new(rng, recorded, self.temporaries, self.start(recorded)).root();
        self.add(Gap::Entry(ENTRY), root);

        self.check_header_with_strangers(recorded);
        let (route, _) = self.run(recorded);
        let leaves_at_once = route.first().is_some_and(|turnoff| turnoff.fuel + 1 == recorded.fuel);
        assert!(!leaves_at_once, "the turn that was recorded leaves by {route:?}");
        let mut scene = recorded.clone();
        for _ in 0..RUNS {
            let exit = self.compare(&scene).filter(|_| self.paths.len() < MAX_PATHS);
            // A new bridge is first run on the scene that led to it.
            if !exit.is_some_and(|(id, interpreter)| self.grow(rng, &scene, id, interpreter)) {
                scene = recorded.varied(rng);
            }
        }
    }
}

/// Returns how many traces the program had.
fn judge(seed: u64, tally: &mut Tally) -> u64 {
    let rng = &mut Rng::with_seed(seed);
    let (recorded, temporaries) = (Scene::new(rng), [(); FRAME_LENGTH].map(|()| rng.u8(..6) == 0));
    let mut program = Program { seed, tally, temporaries, paths: Vec::new(), compiled: Vec::new(), cpu: new_cpu() };
    reporting(&mut program, |program| program.exercise(rng, &recorded));
    program.paths.len() as u64
}

#[test]
fn programs_mean_the_same_after_optimizing() {
    let (first, wanted) = (setting("SIDEWINDER_FIRST_SEED", 0), setting("SIDEWINDER_SEEDS", 10_000));
    let (traces, mut programs, mut tally) = (AtomicU64::new(0), 0, Tally::new());
    for_each_seed((first..).take_while(|_| traces.load(Ordering::Relaxed) < wanted), |seed| {
        traces.fetch_add(judge(seed, &mut tally), Ordering::Relaxed);
        programs += 1;
    });
    println!("{} traces in {programs} programs agreed", traces.into_inner());
}

#[test]
fn programs_have_every_operation_and_reach_every_optimization() {
    const PROGRAMS: u64 = 1000;
    let mut tally = Tally::new();
    for_each_seed(0..PROGRAMS, |seed| _ = judge(seed, &mut tally));
    // The recording makes these, from calls that borrow a slot and from `jump`.
    let made =
        [Op::Copy, Op::StackGrow, Op::StackAddress, Op::AddCallsLeft, Op::Label, Op::JumpToLabel, Op::JumpToTrace];
    let missing: Vec<_> = Op::ALL.iter().filter(|op| !made.contains(op) && !tally.contains_key(op.name())).collect();
    assert!(missing.is_empty(), "no program has {missing:?}");
    let events: Vec<_> = tally.iter().filter(|(name, _)| name.contains(' ')).collect();
    println!("{events:?}");
    assert!(events.len() == 14 && events.iter().all(|&(_, &count)| count >= PROGRAMS / 100), "too rare: {events:?}");
}
