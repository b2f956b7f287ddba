//! How the JIT explains itself: each event is counted, and written to the `log` crate with its place in the guest.

use crate::jit::{Jit, jit};
use crate::portal::Position;
use crate::record::Origin;
use sidewinder_backend::{CodeId, CompileError, Op, Trace};
use std::fmt;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// What the interpreter's own notes start with.
pub(crate) const NOTE: &str = "note: ";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Traces that start at a loop's header, or where other traces link.
    pub loops: u64,
    /// Traces that start at a call.
    pub functions: u64,
    pub bridges: u64,
    pub aborts: u64,
    pub invalidations: u64,
    /// Traces at loops and functions that were given up because a record of theirs was freed.
    pub abandoned: u64,
    /// Guard failures that left compiled code.
    pub exits: u64,
    /// Guest calls that the tracer did not inline.
    pub calls_not_inlined: u64,
    /// Bridges that end by jumping into their peeled loop, past its first turn.
    pub bridges_into_loops: u64,
    /// Activations of compiled code whose frames had to be built while they were in a call.
    pub forced: u64,
    /// Traces at loops and functions that were freed, each with its bridges.
    pub freed: u64,
    /// The guest instructions that the tracer has stepped through, and the operations that it gave the optimizer.
    pub traced_instructions: u64,
    pub recorded_operations: u64,
    /// Spent on those, which includes most of optimizing, and not the calls that take `cx`.
    pub tracing_time: Duration,
    /// Spent afterwards: on peeling, sweeping, assembling and installing.
    pub compiling_time: Duration,
}

/// What one recording has cost so far.
pub(crate) struct Effort {
    pub instructions: u64,
    pub operations: u64,
    /// When the clock was last started, and what it had measured before.
    clock: (Instant, Duration),
    tracing_time: Option<Duration>,
}

impl Effort {
    pub fn start() -> Effort {
        Effort { instructions: 0, operations: 0, clock: (Instant::now(), Duration::ZERO), tracing_time: None }
    }

    fn elapsed(&self) -> Duration {
        self.clock.1 + self.clock.0.elapsed()
    }

    pub fn pause(&mut self) {
        self.clock.1 = self.elapsed();
    }

    pub fn resume(&mut self) {
        self.clock.0 = Instant::now();
    }

    /// From the first call on, time counts as compiling.
    pub fn stop_tracing(&mut self) {
        self.tracing_time = self.tracing_time.or_else(|| Some(self.elapsed()));
    }
}

pub(crate) fn spent(jit: &Jit, effort: &Effort) {
    let (mut statistics, total) = (jit.statistics.borrow_mut(), effort.elapsed());
    statistics.traced_instructions += effort.instructions;
    statistics.recorded_operations += effort.operations;
    statistics.tracing_time += effort.tracing_time.unwrap_or(total);
    statistics.compiling_time += total - effort.tracing_time.unwrap_or(total);
}

/// Of the engine that this thread has entered.
pub fn statistics() -> Statistics {
    *jit().statistics.borrow()
}

/// Why a recording was dropped. The program runs on.
#[derive(Debug)]
pub(crate) enum Abort {
    PromotedNewObject,
    InstructionTooLong,
    StackFull,
    Invalidated,
    FrameForced,
    NotConstant,
    TooManySignatures,
    Backend(CompileError),
}

impl fmt::Display for Abort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Abort::PromotedNewObject => f.write_str("it would be specialized to an object that it has just made"),
            Abort::InstructionTooLong => f.write_str("one instruction unrolled past the length limit"),
            Abort::StackFull => f.write_str("a stack is nearly full"),
            Abort::Invalidated => f.write_str("something that it assumed changed while it was recorded"),
            Abort::FrameForced => f.write_str("a call changed one of its frames, or took a virtual object from one"),
            Abort::NotConstant => f.write_str("the argument of `assert_constant` is not one"),
            Abort::TooManySignatures => f.write_str("too many kinds of C function have been called"),
            Abort::Backend(error) => error.fmt(f),
        }
    }
}

/// Why the tracer has recorded a call, and not the callee.
#[derive(Clone, Copy)]
pub(crate) enum NotInlined {
    TraceIsLong,
    TreeIsCrowded,
    TooDeep,
    Recursive,
    BreedsBridges,
    Refused,
}

impl NotInlined {
    pub fn note(self) -> Rc<str> {
        let reason = match self {
            NotInlined::TraceIsLong => "the trace is long already",
            NotInlined::TreeIsCrowded => "the trace has many bridges already",
            NotInlined::TooDeep => "too many calls are inlined here",
            NotInlined::Recursive => "it is recursive",
            NotInlined::BreedsBridges => "it has led to many bridges",
            NotInlined::Refused => "its program says so",
        };
        format!("{NOTE}not inlined, since {reason}").into()
    }
}

pub(crate) fn wants_notes() -> bool {
    log::log_enabled!(log::Level::Info)
}

pub(crate) fn compiled(jit: &Jit, code: CodeId, origin: &Origin, trace: &Trace, notes: &[(usize, Rc<str>)]) {
    let mut statistics = jit.statistics.borrow_mut();
    let (counter, kind) = match origin {
        Origin::Exit(..) => (&mut statistics.bridges, "bridge"),
        Origin::Anchor(tree) if tree.anchor.is_call => (&mut statistics.functions, "function"),
        Origin::Anchor(_) => (&mut statistics.loops, "loop"),
    };
    *counter += 1;
    statistics.bridges_into_loops += u64::from(trace.insts.last().is_some_and(|end| end.op == Op::JumpToLabel));
    if wants_notes() {
        let from = match origin {
            Origin::Exit(exit, _) => format!("from exit {} of trace {}", exit.guard, exit.code.0),
            Origin::Anchor(tree) => format!("at entry {}, {}", tree.anchor.entry.0, tree.anchor.position.describe()),
        };
        let descrs = jit.descrs.borrow();
        let exits = trace.insts.iter().enumerate().filter(|(_, inst)| inst.op.is_guard()).map(|(index, _)| index);
        let exits: Vec<_> = exits.collect();
        let text = trace.display(&descrs).with_comments(
            |index| {
                let [start, end] = [index, index + 1].map(|index| notes.partition_point(|note| note.0 < index));
                // Of the guest's instructions, only the last has left anything in the trace.
                let shown = (start..end).filter(|&at| at + 1 == end || notes[at].1.starts_with(NOTE));
                Some(shown.map(|at| format!("{}\n", notes[at].1)).collect())
            },
            |index| exits.binary_search(&index).ok().map(|number| format!("exit {number}")),
        );
        log::info!("# trace {}: {kind} {from}\n{text}", code.0);
    }
    if log::log_enabled!(log::Level::Debug)
        && let Some(assembly) = jit.cpu().and_then(|cpu| cpu.disassemble(code))
    {
        log::debug!(
            "# assembly of trace {}\n{}",
            code.0,
            assembly.lines().map(|line| format!("# {line}\n")).collect::<String>()
        );
    }
}

pub(crate) fn aborted(jit: &Jit, reason: &Abort, position: Position) {
    // A trace that the backend refuses is this crate's fault, so tests must not pass over it.
    debug_assert!(!matches!(reason, Abort::Backend(CompileError::Invalid(_))), "{reason}");
    jit.statistics.borrow_mut().aborts += 1;
    log::info!("# abort: {reason}, at {}", position.describe());
}

pub(crate) fn invalidated(jit: &Jit, code: CodeId, position: Position) {
    jit.statistics.borrow_mut().invalidations += 1;
    log::info!("# invalidate trace {}, which starts at {}", code.0, position.describe());
}

pub(crate) fn abandoned(jit: &Jit, code: CodeId) {
    jit.statistics.borrow_mut().abandoned += 1;
    log::info!("# abandon trace {}, since a type that it was specialized to is gone", code.0);
}

pub(crate) fn freed(jit: &Jit, code: CodeId, position: Position) {
    jit.statistics.borrow_mut().freed += 1;
    log::info!("# free trace {}, which starts at {}", code.0, position.describe());
}
