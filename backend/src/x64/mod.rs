//! The x86-64 CPU. `compile` shows the pipeline: verify, lower, allocate registers, emit, install.
//!
//! Invariant: installed code never moves or goes away, and changes only where a guard is sent somewhere new.

mod allocate;
mod emit;
mod location;
mod lower;
mod memory;
mod moves;
mod runtime;

use crate::{CodeId, CompileError, Completer, Cpu, Descrs, EntryId, Gap, MAX_ARGUMENTS, Outcome, Trace, Type};
use allocate::Safepoint;
use location::{ARGUMENTS, Location};
use memory::CodeMemory;
use runtime::{Routines, Run};
use sidewinder_gc::raw::{thread, with_roots};
use std::cell::{Cell, RefCell};
use std::io;
use std::ptr::null_mut;

type Assembler = dynasmrt::VecAssembler<dynasmrt::x64::X64Relocation>;

macro_rules! asm {
    ($assembler:expr; $($code:tt)*) => {{
        #[allow(clippy::useless_conversion, clippy::fn_to_numeric_cast)]
        { dynasmrt::dynasm!($assembler; .arch x64; $($code)*); }
    }};
}
use asm;

/// Code jumps through the first field, so installing a trace patches none of its callers.
#[repr(C)]
struct Entry {
    code: Cell<usize>,
    id: EntryId,
    inputs: Vec<Location>,
}

struct Exit {
    locations: Vec<Location>,
    types: Vec<Type>,
    /// The code that leaves. It is long enough to be overwritten by a jump.
    stub: usize,
    /// The end of the guard's own conditional jump. Its rare ones go on through the stub.
    branch: Option<usize>,
}

struct State {
    memory: CodeMemory,
    #[allow(clippy::vec_box, reason = "machine code holds their addresses")]
    entries: Vec<Box<Entry>>,
    exits: Vec<Exit>,
    safepoints: Vec<Safepoint>,
    /// For each trace, where its `guard_not_invalidated`s are, and their stubs.
    invalidation_points: Vec<Vec<(usize, usize)>>,
}

pub struct X64Cpu {
    complete: Completer,
    routines: Routines,
    state: RefCell<State>,
    last_gap: Cell<Gap>,
    values: RefCell<Vec<u64>>,
}

impl X64Cpu {
    /// Fails on another kind of machine, or if the system refuses executable memory.
    pub fn new(complete: Completer) -> io::Result<X64Cpu> {
        if !cfg!(all(target_arch = "x86_64", unix)) {
            return Err(io::Error::new(
                io::ErrorKind::Unsupported,
                "the assembler is for x86-64 with the System V ABI",
            ));
        }
        let mut memory = CodeMemory::new()?;
        let (routines, code) = Routines::assemble(memory.next_address());
        memory.append(&code)?;
        let (entries, exits, safepoints, invalidation_points) = Default::default();
        let state = RefCell::new(State { memory, entries, exits, safepoints, invalidation_points });
        Ok(X64Cpu {
            complete,
            routines,
            state,
            last_gap: Cell::new(Gap::Entry(EntryId(0))),
            values: RefCell::default(),
        })
    }
}

impl State {
    fn patch(&mut self, address: usize, bytes: &[u8]) {
        self.memory.write(address, bytes).expect("the system has let these pages be changed before");
    }

    fn fill(&mut self, gap: Gap, code: usize) {
        match gap {
            Gap::Entry(entry) => self.entries[entry.0 as usize].code.set(code),
            Gap::Exit(exit) => {
                let Exit { stub, branch, .. } = self.exits[exit.0 as usize];
                self.patch(stub, &memory::jump(stub, code));
                branch.into_iter().for_each(|end| self.patch(end - 4, &memory::displacement(end, code)));
            }
        }
    }
}

impl Cpu for X64Cpu {
    fn new_entry(&self, argument_count: usize) -> Option<EntryId> {
        let entries = &mut self.state.borrow_mut().entries;
        let (id, inputs) =
            (EntryId(entries.len() as u32), ARGUMENTS.get(..argument_count)?.iter().copied().map(Location::Register));
        entries.push(Box::new(Entry { code: Cell::new(self.routines.missing), id, inputs: inputs.collect() }));
        Some(id)
    }

    fn compile(&self, trace: &Trace, descrs: &Descrs, gap: Gap) -> Result<CodeId, CompileError> {
        let state = &mut *self.state.borrow_mut();
        let (inputs, types) = match gap {
            Gap::Entry(entry) => (&state.entries[entry.0 as usize].inputs, &[Type::Value; MAX_ARGUMENTS][..]),
            Gap::Exit(exit) => (&state.exits[exit.0 as usize].locations, &state.exits[exit.0 as usize].types[..]),
        };
        trace.verify(descrs)?;
        trace.verify_inputs(types.iter().copied().take(inputs.len()))?;
        trace.verify_entries(|entry| state.entries.get(entry).map(|entry| entry.inputs.len()))?;

        let nodes = lower::lower(trace, descrs);
        let allocation = allocate::allocate(trace, descrs, &nodes, inputs);
        let emitted =
            emit::emit(emit::Context { trace, descrs, routines: &self.routines, state }, &nodes, allocation, gap);

        let address = state.memory.next_address();
        state.memory.append(&emitted.code).map_err(|_| CompileError::OutOfCodeMemory)?;
        state.exits.extend(emitted.exits);
        state.safepoints.extend(emitted.safepoints);
        state.invalidation_points.push(emitted.invalidation_points);
        state.fill(gap, address);
        Ok(CodeId(state.invalidation_points.len() as u32 - 1))
    }

    fn clear_entry(&self, entry: EntryId) {
        self.state.borrow_mut().fill(Gap::Entry(entry), self.routines.missing);
    }

    fn invalidate(&self, code: CodeId) {
        let mut state = self.state.borrow_mut();
        for (point, stub) in std::mem::take(&mut state.invalidation_points[code.0 as usize]) {
            state.patch(point, &memory::jump(point, stub));
        }
    }

    unsafe fn run(&self, entry: EntryId, arguments: &[u64]) -> Outcome {
        let entry = std::ptr::from_ref(&*self.state.borrow().entries[entry.0 as usize]);
        let mut registers = [0; MAX_ARGUMENTS];
        registers.iter_mut().zip(arguments).for_each(|(register, &argument)| *register = argument);
        let mut run = Run { frame: null_mut(), registers: null_mut(), cpu: self };
        let run = &raw mut run;
        let outer = thread().machine_state.replace(run.cast());
        // SAFETY: the routine has this signature, and the rest is the caller's promise.
        let finished = unsafe {
            let enter = std::mem::transmute::<usize, runtime::Enter>(self.routines.enter);
            with_roots(run, || enter(entry, &registers, thread()))
        };
        thread().machine_state.set(outer);
        if finished.succeeded == runtime::LEFT as u64 {
            Outcome::Left(self.last_gap.get())
        } else {
            Outcome::Finished(finished)
        }
    }

    fn take_values(&self, values: &mut Vec<u64>) {
        std::mem::swap(values, &mut self.values.borrow_mut());
    }
}
