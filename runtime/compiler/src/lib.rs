//! Compiles Python source to register bytecode. The result is plain data: this crate never touches a heap.

#![forbid(unsafe_code)]

mod instruction;

pub use instruction::*;
