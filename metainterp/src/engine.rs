//! A heap with its JIT. Invariant: nothing is process-wide, so any number of engines can run at once.

use crate::explain::Reports;
use crate::jit::{Jit, jit};
use sidewinder_gc::raw::{Reservation, affordable, fit_heap_within, thread};
use sidewinder_gc::{Config, Entry, Heap};
use std::io;

/// Guest code runs on a stack of this size, of which only the part in use costs memory.
const NATIVE_STACK_SIZE: usize = 2 << 30;
const NATIVE_STACK_RESERVE: usize = 64 << 20;
/// Where address space is limited: the stack's share of it, and its least size. A quarter is then the reserve.
const STACK_PERCENT: usize = 10;
const LEAST_STACK_SIZE: usize = 4 << 20;

/// Whether and how an [`Engine`] compiles. All give the same results.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum Mode {
    /// It only interprets.
    Off,
    /// It compiles what is hot.
    #[default]
    On,
    /// Traces loops, functions and guards on their second run.
    Stress,
    /// Like `Stress`, and traces also leave at random between the guest's instructions, the same way in every run.
    Flaky,
    /// Runs traces on the reference CPU, which tells a fault of the optimizer from one of the assembler.
    Reference,
}

/// How often something happens before it is traced.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Thresholds {
    /// A turn of a loop, or a call of a function.
    pub anchor: u32,
    /// A guard's failure.
    pub guard: u32,
}

impl Thresholds {
    /// The arguments are the fields.
    pub const fn new(anchor: u32, guard: u32) -> Thresholds {
        Thresholds { anchor, guard }
    }
}

impl Mode {
    pub(crate) const NAMES: [(&str, Mode); 5] = [
        ("on", Mode::On),
        ("off", Mode::Off),
        ("stress", Mode::Stress),
        ("flaky", Mode::Flaky),
        ("reference", Mode::Reference),
    ];

    /// That of the engine which this thread has entered.
    pub fn current() -> Mode {
        jit().options.mode
    }

    /// What `--jit` calls it.
    pub fn name(self) -> &'static str {
        Mode::NAMES.into_iter().find(|&(_, mode)| mode == self).expect("each has a name").0
    }

    /// What they start at.
    pub fn thresholds(self) -> Thresholds {
        match self {
            Mode::Off => Thresholds { anchor: u32::MAX, guard: u32::MAX },
            Mode::Stress | Mode::Flaky => Thresholds { anchor: 1, guard: 1 },
            Mode::On | Mode::Reference => Thresholds { anchor: 300, guard: 60 },
        }
    }
}

/// How an [`Engine`] is set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether and how it compiles.
    pub mode: Mode,
    /// Its collector's.
    pub heap: Config,
    /// The most machine code, in bytes, up to 1 GB. When it is all in use, what is not compiled yet is interpreted.
    pub code_capacity: usize,
    /// Without these, they start at the mode's, and in [`Mode::On`] they rise with the number of traces.
    pub thresholds: Option<Thresholds>,
    /// The log, the summary and the page.
    pub reports: Reports,
    /// Whether a panic while a trace is recorded or compiled only abandons that trace. By default it does in a release
    /// build, and in a debug build it goes on to fail the test.
    pub contains_panics: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            mode: Mode::default(),
            heap: Config::default(),
            code_capacity: 1 << 30,
            thresholds: None,
            reports: Reports::default(),
            contains_panics: !cfg!(debug_assertions),
        }
    }
}

impl Options {
    /// Calls nest no deeper, whatever the call limit.
    pub const MAX_CALL_DEPTH: i64 = 1 << 21;
}

/// Its clones are the same engine, so that several threads can enter it. They share its traces.
#[derive(Clone)]
pub struct Engine {
    heap: Heap,
}

impl Engine {
    /// Fails if the system refuses the address space, or a report's file cannot be written. The error says which.
    pub fn new(options: Options) -> io::Result<Engine> {
        let (config, jit) = (options.heap.clone(), Jit::new(options)?);
        Ok(Engine { heap: Heap::with_host(config, Some(Box::new(jit))).map_err(refusal)? })
    }

    /// Writes the summary and the page that [`Reports`] asks for, if any. Call it when the guest has ended.
    pub fn write_reports(&self) -> io::Result<()> {
        // SAFETY: it does not pass `cx` on.
        unsafe { self.heap.enter_unrooted(|_| jit().explainer.as_ref().map_or(Ok(()), |it| it.write_reports(jit()))) }
            .map_err(refusal)?
    }

    /// The one that this thread has entered.
    pub fn current() -> Engine {
        assert!(!thread().host.get().is_null(), "no engine has been entered on this thread");
        Engine { heap: Heap::current() }
    }

    /// Runs a function that takes `cx`, on a large stack. See [`Heap::enter`]. Fails if the system refuses the stack.
    pub fn enter<A: Send, R: Send>(&self, entry: Entry<A, R>, argument: A) -> io::Result<R> {
        let size = affordable(NATIVE_STACK_SIZE, STACK_PERCENT).max(LEAST_STACK_SIZE);
        let stack = Reservation::new(size).map_err(refusal)?;
        let (base, memory) = (stack.addresses().start, (&raw const stack).expose_provenance());
        // SAFETY: the JIT roots its own references, and the entry the rest.
        let run = std::panic::AssertUnwindSafe(|| unsafe {
            self.heap.enter_unrooted(|cx| {
                thread().stack.native_memory.set(std::ptr::with_exposed_provenance(memory));
                thread().stack.native_floor.set(base + NATIVE_STACK_RESERVE.min(size / 4));
                jit().activate(|| entry.call(cx, argument))
            })
        });
        // SAFETY: the mapping is aligned and outlives the call, and no panic leaves it.
        let outcome = unsafe { psm::on_stack(base as *mut u8, size, || std::panic::catch_unwind(run)) };
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(refusal)
    }
}

/// Call it before the guest lowers the process's limit on address space to so many bytes. This thread's engine gives back
/// what it has reserved beyond a share of that, for good.
pub fn fit_within(limit: usize) {
    const CODE_DIVISOR: usize = 32;
    jit().shrink_code(limit / CODE_DIVISOR);
    fit_heap_within(limit);
}

fn refusal(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("can't reserve memory: {error}"))
}
