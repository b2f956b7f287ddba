//! A heap with its JIT. Invariant: nothing is process-wide, so any number of engines can run at once.

use crate::jit::{Jit, jit};
use sidewinder_gc::raw::thread;
use sidewinder_gc::{Config, Entry, Heap};
use std::io;

/// Guest code runs on a stack of this size, of which only the part in use costs memory.
const NATIVE_STACK_SIZE: usize = 2 << 30;
const NATIVE_STACK_RESERVE: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum Mode {
    Off,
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
    pub const fn new(anchor: u32, guard: u32) -> Thresholds {
        Thresholds { anchor, guard }
    }
}

impl Mode {
    pub fn thresholds(self) -> Thresholds {
        match self {
            Mode::Off => Thresholds { anchor: u32::MAX, guard: u32::MAX },
            Mode::Stress | Mode::Flaky => Thresholds { anchor: 1, guard: 1 },
            Mode::On | Mode::Reference => Thresholds { anchor: 300, guard: 60 },
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub mode: Mode,
    pub heap: Config,
    /// The most machine code, in bytes, up to 1 GB. When it is all in use, what is not compiled yet is interpreted.
    pub code_capacity: usize,
    /// Without these, they start at the mode's, and in [`Mode::On`] they rise with the number of traces.
    pub thresholds: Option<Thresholds>,
}

impl Default for Options {
    fn default() -> Options {
        let code_capacity = sidewinder_backend::X64Options::MAX_CODE_CAPACITY;
        Options { mode: Mode::default(), heap: Config::default(), code_capacity, thresholds: None }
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
    /// Fails if the system refuses the address space.
    pub fn new(options: Options) -> io::Result<Engine> {
        Ok(Engine { heap: Heap::with_host(options.heap.clone(), Some(Box::new(Jit::new(options))))? })
    }

    /// The one that this thread has entered.
    pub fn current() -> Engine {
        assert!(!thread().host.get().is_null(), "no engine has been entered on this thread");
        Engine { heap: Heap::current() }
    }

    /// Runs a function that takes `cx`, on a large stack. See [`Heap::enter`]. Fails if the system refuses the stack.
    pub fn enter<A: Send, R: Send>(&self, entry: Entry<A, R>, argument: A) -> io::Result<R> {
        let mut stack = memmap2::MmapOptions::new().len(NATIVE_STACK_SIZE).no_reserve_swap().stack().map_anon()?;
        let (base, limit) = (stack.as_mut_ptr(), stack.as_ptr() as usize + NATIVE_STACK_RESERVE);
        // SAFETY: the JIT roots its own references, and the entry the rest.
        let run = std::panic::AssertUnwindSafe(|| unsafe {
            self.heap.enter_unrooted(|cx| {
                thread().stack.native_limit.set(limit);
                jit().activate(|| entry.call(cx, argument))
            })
        });
        // SAFETY: the mapping is aligned and outlives the call, and no panic leaves it.
        let outcome = unsafe { psm::on_stack(base, NATIVE_STACK_SIZE, || std::panic::catch_unwind(run)) };
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
