//! What runs traces. Invariant: every CPU gives the same outcome, values and heap for the same trace.

use crate::{Descrs, Invalid, Trace};
use std::fmt;

/// The most values that an entry takes. They all go in registers.
pub const MAX_ARGUMENTS: usize = 8;

/// A place that traces can call before, during and after the life of the code behind it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct EntryId(pub u32);

/// A guard of a compiled trace. A CPU numbers them from zero, in the order compiled.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ExitId(pub u32);

/// A compiled trace. A CPU numbers them from zero, in the order compiled.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CodeId(pub u32);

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
    pub value: u64,
    pub succeeded: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Outcome {
    Finished(Finished),
    /// Fetch the values with [`Cpu::take_values`] before anything collects.
    Left(Gap),
}

/// Completes a `call_trace` whose callee left through a gap. It may collect and run traces, but must not unwind.
pub type Completer = unsafe fn(Gap) -> Finished;

#[derive(Debug)]
pub enum CompileError {
    Invalid(Invalid),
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

/// Methods take `&self` because running code calls back into whoever compiles it.
pub trait Cpu: Send {
    /// `None` if there is no room for another.
    fn new_entry(&self, argument_count: usize) -> Option<EntryId>;

    /// Fills `gap` with `trace`, replacing what was there.
    fn compile(&self, trace: &Trace, descrs: &Descrs, gap: Gap) -> Result<CodeId, CompileError>;

    /// Makes `entry` a gap again. Activations of its code run on.
    fn clear_entry(&self, entry: EntryId);

    /// Makes every `guard_not_invalidated` in `code` fail from now on.
    fn invalidate(&self, code: CodeId);

    /// # Safety
    /// A heap has been entered and may collect. The arguments are live values, as many as the entry takes. The traces
    /// that run keep their descrs' promises: they touch only fields that exist, and their constants are old and alive.
    unsafe fn run(&self, entry: EntryId, arguments: &[u64]) -> Outcome;

    /// Swaps the values of the last gap reached into `values`.
    fn take_values(&self, values: &mut Vec<u64>);
}
