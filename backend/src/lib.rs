//! The trace IR, and two CPUs that run it: an interpreter that defines what is right, and an x86-64 assembler.

mod catalog;
mod cpu;
mod descr;
mod op;
mod reference;
mod text;
mod trace;
mod verify;
#[cfg(feature = "x64")]
mod x64;

pub use cpu::{
    CodeId, CompileError, Completer, Cpu, EntryId, ExitId, Finished, Gap, MAX_ARGUMENTS, MachineCode, Outcome, Waiting,
};
pub use descr::{
    CallDescr, CallId, Convention, Descrs, Effects, FieldDescr, FieldId, Function, MAX_CALL_WORDS, Storage,
};
pub use op::{Form, Op, Type};
pub use reference::ReferenceCpu;
pub use text::{Listing, ParseError};
pub use trace::{Constant, Inst, Ref, Trace};
pub use verify::Invalid;
#[cfg(feature = "x64")]
pub use x64::{X64Cpu, X64Options};
