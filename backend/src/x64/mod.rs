//! The x86-64 CPU. `compile` shows the pipeline: verify, lower, allocate registers, check, emit, install.
//!
//! Invariant: installed code never moves, and changes only where a guard is sent somewhere new.

mod allocate;
mod check;
mod code;
mod emit;
mod location;
mod lower;
mod memory;
mod moves;
mod runtime;

use crate::catalog::Catalog;
use crate::{
    CodeId, CompileError, Completer, Cpu, Descrs, EntryId, Gap, MAX_ARGUMENTS, MachineCode, Outcome, Trace, Waiting,
};
use allocate::Safepoint;
use code::Code;
use emit::Extensions;
use location::{ARGUMENTS, Location};
use memory::CodeMemory;
use runtime::{Routines, Run};
use sidewinder_gc::raw::{thread, with_roots};
use slab::Slab;
use std::cell::{Cell, RefCell};
use std::io;
use std::num::NonZeroU32;
use std::ptr::null_mut;

type Assembler = dynasmrt::VecAssembler<dynasmrt::x64::X64Relocation>;

macro_rules! asm {
    ($assembler:expr; $($code:tt)*) => {{
        #[allow(clippy::useless_conversion, clippy::fn_to_numeric_cast)]
        { dynasmrt::dynasm!($assembler; .arch x64; $($code)*); }
    }};
}
use asm;

/// How an [`X64Cpu`] compiles.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct X64Options {
    /// In bytes, and at most [`X64Options::MAX_CODE_CAPACITY`]. Only the part in use costs memory.
    pub code_capacity: usize,
    /// Whether to use BMI2 and AVX, where the processor has them.
    pub use_extensions: bool,
    /// Whether code notes where it makes each call, so that a profiler can tell who is waiting for one.
    pub marks_calls: bool,
}

impl X64Options {
    /// A 32-bit displacement must reach all code.
    pub const MAX_CODE_CAPACITY: usize = 1 << 30;
}

impl Default for X64Options {
    fn default() -> X64Options {
        X64Options { code_capacity: X64Options::MAX_CODE_CAPACITY, use_extensions: true, marks_calls: false }
    }
}

/// Code jumps through the first field, so installing a trace patches none of its callers.
#[repr(C)]
struct Entry {
    code: Cell<usize>,
    id: EntryId,
    argument_count: usize,
}

impl Entry {
    fn inputs(&self) -> impl Iterator<Item = Location> {
        ARGUMENTS[..self.argument_count].iter().copied().map(Location::Register)
    }
}

struct State {
    memory: CodeMemory,
    /// Entries are boxed because machine code holds their addresses.
    catalog: Catalog<Code, Box<Entry>>,
    /// A frame names one by its key.
    safepoints: Slab<(CodeId, Safepoint)>,
}

/// What the last gap reached has handed over.
struct Departure {
    gap: Gap,
    values: Vec<u64>,
    token: Option<NonZeroU32>,
}

/// Compiles traces to x86-64 code, and runs that.
pub struct X64Cpu {
    complete: Completer,
    routines: Routines,
    extensions: Extensions,
    marks_calls: bool,
    state: RefCell<State>,
    departure: RefCell<Departure>,
}

impl X64Cpu {
    /// Fails on another kind of machine, or if the system refuses executable memory.
    pub fn new(complete: Completer, options: &X64Options) -> io::Result<X64Cpu> {
        if !cfg!(all(target_arch = "x86_64", unix)) {
            let problem = "the assembler is for x86-64 with the System V ABI";
            return Err(io::Error::new(io::ErrorKind::Unsupported, problem));
        }
        let mut memory = CodeMemory::new(options.code_capacity.min(X64Options::MAX_CODE_CAPACITY))?;
        let routines = Routines::install(&mut memory)?;
        Ok(X64Cpu {
            complete,
            routines,
            extensions: if options.use_extensions { Extensions::detect() } else { Extensions::default() },
            marks_calls: options.marks_calls,
            state: RefCell::new(State { memory, catalog: Catalog::default(), safepoints: Slab::new() }),
            departure: RefCell::new(Departure { gap: Gap::Entry(EntryId(0)), values: Vec::new(), token: None }),
        })
    }
}

impl State {
    fn entry(&self, entry: EntryId) -> &Entry {
        self.catalog.entry(entry).expect("there is such an entry")
    }

    fn inputs(&self, gap: Gap) -> Vec<Location> {
        match gap {
            Gap::Entry(entry) => self.entry(entry).inputs().collect(),
            Gap::Exit(exit) => self.catalog[exit.code].handed_over(exit.guard).flatten().collect(),
        }
    }

    fn discard(&mut self, code: Code) {
        code.safepoints.iter().for_each(|&key| drop(self.safepoints.remove(key)));
        self.memory.free(code.memory);
    }
}

impl Cpu for X64Cpu {
    fn new_entry(&self, argument_count: usize) -> Option<EntryId> {
        let entry = |id| Box::new(Entry { code: Cell::new(self.routines.missing), id, argument_count });
        self.state.borrow_mut().catalog.add_entry(argument_count, entry)
    }

    fn free_entry(&self, entry: EntryId) -> bool {
        self.state.borrow_mut().catalog.remove_entry(entry)
    }

    fn compile(&self, trace: &Trace, descrs: &Descrs, gap: Gap) -> Result<CodeId, CompileError> {
        let state = &mut *self.state.borrow_mut();
        state.catalog.check(trace, descrs, gap)?;

        let (inputs, target) = (state.inputs(gap), code::jump_target(trace, &state.catalog).cloned());
        let nodes = lower::lower(trace, descrs);
        let allocation = allocate::allocate(trace, descrs, &nodes, &inputs, target.as_ref());
        if cfg!(debug_assertions)
            && let Err(broken) = check::check(trace, descrs, &nodes, &inputs, target.as_ref(), &allocation)
        {
            panic!("the register allocator is wrong at {broken}\n{}", trace.display(descrs));
        }
        let (routines, extensions) = (&self.routines, self.extensions);
        let context =
            emit::Context { trace, descrs, routines, extensions, marks_calls: self.marks_calls, target, state };
        let (mut code, image) = emit::emit(context, &nodes, allocation, gap);

        let Ok(memory) = state.memory.install(image) else {
            state.discard(code);
            return Err(CompileError::OutOfCodeMemory);
        };
        code.move_to(memory);
        match gap {
            Gap::Entry(entry) => state.entry(entry).code.set(code.memory.start),
            Gap::Exit(exit) => state.memory.patch(&state.catalog[exit.code].bridging(exit.guard, code.memory.start)),
        }
        Ok(state.catalog.add(trace, gap, code))
    }

    fn clear_entry(&self, entry: EntryId) {
        let catalog = &mut self.state.borrow_mut().catalog;
        catalog.entry(entry).into_iter().for_each(|entry| entry.code.set(self.routines.missing));
        catalog.clear(entry);
    }

    fn invalidate(&self, code: CodeId) {
        let State { memory, catalog, .. } = &mut *self.state.borrow_mut();
        catalog.get(code).into_iter().for_each(|code| memory.patch(&code.invalidating()));
    }

    fn shrink(&self, size: usize) {
        self.state.borrow_mut().memory.shrink(size);
    }

    unsafe fn free(&self, root: CodeId) -> bool {
        let mut state = self.state.borrow_mut();
        let Some((entry, tree)) = state.catalog.remove_tree(root) else { return false };
        if state.catalog.filling(entry).is_none() {
            state.entry(entry).code.set(self.routines.missing);
        }
        tree.into_iter().for_each(|code| state.discard(code));
        true
    }

    fn machine_code(&self, code: CodeId) -> Option<MachineCode> {
        let state = self.state.borrow();
        state.catalog.get(code).map(|code| MachineCode { addresses: code.memory.clone(), owners: code.owners.clone() })
    }

    fn assembly(&self, code: CodeId) -> Vec<(usize, String)> {
        let state = self.state.borrow();
        state.catalog.get(code).map(|code| code.disassemble(&state.memory, &self.routines)).unwrap_or_default()
    }

    unsafe fn run(&self, entry: EntryId, arguments: &[u64]) -> Outcome {
        let entry = std::ptr::from_ref(self.state.borrow().entry(entry));
        let mut registers = [0; MAX_ARGUMENTS];
        registers.iter_mut().zip(arguments).for_each(|(register, &argument)| *register = argument);
        let (outer, outer_site) = (runtime::current(), thread().stack.call_site.take());
        let mut run = Run { frame: null_mut(), registers: null_mut(), cpu: self, outer };
        let run = &raw mut run;
        thread().stack.machine_state.set(run.cast());
        // SAFETY: the routine has this signature, and the rest is the caller's promise.
        let finished = unsafe {
            let enter = std::mem::transmute::<usize, runtime::Enter>(self.routines.enter);
            with_roots(run, || enter(entry, &registers, thread()))
        };
        thread().stack.machine_state.set(outer.cast());
        thread().stack.call_site.set(outer_site);
        if finished.succeeded == runtime::LEFT as u64 {
            Outcome::Left(self.departure.borrow().gap)
        } else {
            Outcome::Finished(finished)
        }
    }

    fn take_values(&self, values: &mut Vec<u64>) -> Option<NonZeroU32> {
        let departure = &mut *self.departure.borrow_mut();
        std::mem::swap(values, &mut departure.values);
        departure.token
    }

    unsafe fn waiting(&self, callee: Option<Waiting>) -> Option<Waiting> {
        // SAFETY: the caller's promise.
        unsafe { runtime::waiting(&self.state.borrow(), callee) }
    }

    unsafe fn peek(&self, waiting: Waiting, index: usize) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { runtime::peek(&self.state.borrow(), waiting, index) }
    }

    unsafe fn force(&self, waiting: Waiting, token: NonZeroU32) {
        // SAFETY: the caller's promise.
        unsafe { runtime::force(waiting, token) }
    }
}
