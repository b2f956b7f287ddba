//! What the JIT counts, and the reasons that it gives for what it does not do.

use crate::jit::{Jit, jit};
use sidewinder_backend::CompileError;
use std::fmt;
use std::time::{Duration, Instant};

/// What an engine's JIT has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Traces that start at a loop's header, or where other traces link.
    pub loops: u64,
    /// Traces that start at a call.
    pub functions: u64,
    /// Traces that start at a guard.
    pub bridges: u64,
    /// Recordings that were dropped.
    pub aborts: u64,
    /// Traces at loops and functions that were withdrawn, since what they assumed had changed.
    pub invalidations: u64,
    /// Traces at loops and functions that were given up because their program, or a record of theirs, was freed.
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
    /// See `traced_instructions`.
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
    pub began: Instant,
    /// When recording ended.
    pub recorded: Option<Instant>,
    /// When the clock was last started, and what it had measured before.
    clock: (Instant, Duration),
    tracing_time: Option<Duration>,
}

impl Effort {
    pub fn start() -> Effort {
        let began = Instant::now();
        Effort {
            instructions: 0,
            operations: 0,
            began,
            recorded: None,
            clock: (began, Duration::ZERO),
            tracing_time: None,
        }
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
        if self.recorded.is_none() {
            (self.recorded, self.tracing_time) = (Some(Instant::now()), Some(self.elapsed()));
        }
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
    Collection,
    NotConstant,
    TooManySignatures,
    Backend(CompileError),
    /// With the panic's message.
    Panicked(String),
}

impl fmt::Display for Abort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Abort::PromotedNewObject => f.write_str("it would be specialized to an object that it has just made"),
            Abort::InstructionTooLong => f.write_str("one instruction unrolled past the length limit"),
            Abort::StackFull => f.write_str("a stack is nearly full"),
            Abort::Invalidated => f.write_str("something that it assumed changed while it was recorded"),
            Abort::FrameForced => f.write_str("a call changed one of its frames, or took a virtual object from one"),
            Abort::Collection => f.write_str("the program asked for a collection"),
            Abort::NotConstant => f.write_str("the argument of `assert_constant` is not one"),
            Abort::TooManySignatures => f.write_str("too many kinds of C function have been called"),
            Abort::Backend(error) => error.fmt(f),
            Abort::Panicked(message) => write!(f, "the JIT panicked, which is a bug: {message}"),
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
    pub fn note(self) -> String {
        let reason = match self {
            NotInlined::TraceIsLong => "the trace is long already",
            NotInlined::TreeIsCrowded => "the trace has many bridges already",
            NotInlined::TooDeep => "too many calls are inlined here",
            NotInlined::Recursive => "it is recursive",
            NotInlined::BreedsBridges => "it has led to many bridges",
            NotInlined::Refused => "its program says so",
        };
        format!("not inlined, since {reason}")
    }
}
