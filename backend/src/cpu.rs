//! What runs traces. Invariant: every CPU gives the same outcome, values and heap for the same trace.

use crate::{Descrs, Invalid, Trace};
use std::fmt;
use std::num::NonZeroU32;
use std::ops::Range;

/// The most values that an entry takes. They all go in registers.
pub const MAX_ARGUMENTS: usize = 8;

/// A place that traces can call before, during and after the life of the code behind it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct EntryId(pub u32);

/// A compiled trace. Its number is reused once it has been freed, and likewise an entry's.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CodeId(pub u32);

/// A guard of a compiled trace. They count from zero in each.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ExitId {
    /// The trace that has it.
    pub code: CodeId,
    /// Its number there.
    pub guard: u32,
}

/// A place where control leaves compiled code for want of more. A trace compiled for it takes the same values.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Gap {
    /// An entry with nothing installed. The values are its arguments.
    Entry(EntryId),
    /// A failed guard with no bridge. The values are its list.
    Exit(ExitId),
}

/// The operands of `finish`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(C)]
pub struct Finished {
    /// The result, or the error.
    pub value: u64,
    /// One for a result, and zero for an error.
    pub succeeded: u64,
}

/// How [`Cpu::run`] has ended.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Outcome {
    /// By a `finish`.
    Finished(Finished),
    /// Fetch the values with [`Cpu::take_values`] before anything collects.
    Left(Gap),
}

/// Completes a `call_trace` whose callee left through a gap. It may collect and run traces, but must not unwind.
pub type Completer = unsafe fn(Gap) -> Finished;

/// An activation of compiled code that is in a call which may collect.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Waiting {
    /// The trace that it runs.
    pub code: CodeId,
    /// Whether [`Cpu::run`] called it, and not another trace.
    pub is_outermost: bool,
    /// The `guard_not_forced` that follows the call.
    pub guard: Option<ExitId>,
    /// What it has been forced with.
    pub token: Option<NonZeroU32>,
    /// How its CPU finds it.
    pub(crate) place: [usize; 2],
}

/// Where a trace lies in memory.
#[derive(Clone, Debug)]
pub struct MachineCode {
    /// All of it, with its stubs and constants.
    pub addresses: Range<usize>,
    /// Where each stretch starts, counted from the first address, and the instruction that it was made for.
    pub(crate) owners: Vec<(u32, Option<u32>)>,
}

impl MachineCode {
    /// The index of the trace's instruction that the code at `address` was made for. `None` for code that is out of line.
    pub fn instruction_at(&self, address: usize) -> Option<usize> {
        let offset = address.checked_sub(self.addresses.start)?;
        let next = self.owners.partition_point(|owner| owner.0 as usize <= offset);
        self.owners[..next].last()?.1.map(|index| index as usize)
    }
}

/// Why a trace has not been compiled.
#[derive(Debug)]
#[non_exhaustive]
pub enum CompileError {
    /// It has failed the verifier, or does not fit its gap.
    Invalid(Invalid),
    /// Freeing other traces may make room.
    OutOfCodeMemory,
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            CompileError::Invalid(invalid) => invalid.fmt(f),
            CompileError::OutOfCodeMemory => f.write_str("no memory is left for machine code"),
        }
    }
}

impl std::error::Error for CompileError {}

impl From<Invalid> for CompileError {
    fn from(invalid: Invalid) -> CompileError {
        CompileError::Invalid(invalid)
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for crate::ReferenceCpu {}
    #[cfg(feature = "x64")]
    impl Sealed for crate::X64Cpu {}
}

/// Only this crate implements it. Methods take `&self` because running code calls back into whoever compiles it.
pub trait Cpu: Send + sealed::Sealed {
    /// `None` if there is no room for another.
    fn new_entry(&self, argument_count: usize) -> Option<EntryId>;

    /// Fails if it has ever been filled with a trace that is not freed yet, or if such a trace names it.
    fn free_entry(&self, entry: EntryId) -> bool;

    /// Fills `gap` with `trace`, replacing what was there. A trace at an entry is the root of a tree, to which its
    /// bridges, and theirs, belong.
    fn compile(&self, trace: &Trace, descrs: &Descrs, gap: Gap) -> Result<CodeId, CompileError>;

    /// Makes `entry` a gap again. Activations of its code run on.
    fn clear_entry(&self, entry: EntryId);

    /// Makes every `guard_not_invalidated` in `code` fail from now on.
    fn invalidate(&self, code: CodeId);

    /// Frees a tree, and clears its entry if it is still there. Fails unless `root` is one's root and no other tree
    /// jumps to its labels.
    ///
    /// # Safety
    /// None of its traces is running or waiting.
    unsafe fn free(&self, root: CodeId) -> bool;

    /// Gives back the address space that it has reserved for code, but for `size` bytes beyond what is in use.
    fn shrink(&self, _size: usize) {}

    /// `None` if this CPU has no machine code, or no such trace.
    fn machine_code(&self, code: CodeId) -> Option<MachineCode>;

    /// Each line of the trace's assembly, with its address. There are none where [`Cpu::machine_code`] gives none.
    fn assembly(&self, code: CodeId) -> Vec<(usize, String)>;

    /// The same lines, as one text.
    fn disassemble(&self, code: CodeId) -> Option<String> {
        self.machine_code(code).map(|_| self.assembly(code).into_iter().map(|(_, line)| line + "\n").collect())
    }

    /// # Safety
    /// A heap has been entered and may collect. The arguments are live values, as many as the entry takes. The traces
    /// that run keep their descrs' promises: they touch only fields that exist, and their constants are old and alive.
    /// A trace that another calls writes no slot of the value stack below those by which that one has last grown it.
    unsafe fn run(&self, entry: EntryId, arguments: &[u64]) -> Outcome;

    /// Swaps the values of the last gap reached into `values`. At a `guard_not_forced`, also returns the token.
    fn take_values(&self, values: &mut Vec<u64>) -> Option<NonZeroU32>;

    /// The innermost waiting activation, or else the next one out from `callee`, through every run on this stack.
    ///
    /// # Safety
    /// The caller may collect, and `callee` is still waiting.
    unsafe fn waiting(&self, callee: Option<Waiting>) -> Option<Waiting>;

    /// One of the values that its guard will hand over. What has yet to be computed is zero.
    ///
    /// # Safety
    /// It is still waiting.
    ///
    /// # Panics
    /// If it has no guard, or the guard no such value.
    unsafe fn peek(&self, waiting: Waiting, index: usize) -> u64;

    /// Makes its guard fail when the call returns.
    ///
    /// # Safety
    /// It is still waiting.
    unsafe fn force(&self, waiting: Waiting, token: NonZeroU32);
}
