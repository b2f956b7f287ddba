//! Compiles Python source to register bytecode. The result is plain data: this crate never touches a heap.

#![forbid(unsafe_code)]

mod error;
mod instruction;
mod liveness;
mod unit;

pub use error::{CompileError, ErrorKind};
pub use instruction::*;
pub use unit::{CodeUnit, Constant, Handler, Position, UnitKind};
