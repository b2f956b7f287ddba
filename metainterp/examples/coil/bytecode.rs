//! Stack bytecode. Invariant: a call's stack starts with its closure and arguments, and is equally high on every path
//! to an instruction.

use sidewinder_metainterp::Data;
use std::sync::Arc;

pub const MAX_CALL_DEPTH: i64 = 10_000;

#[derive(Clone, Copy, Data)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Less,
    Equal,
}

#[derive(Clone, Copy, Data)]
pub enum Op {
    Nil,
    Int(i64),
    GetLocal(usize),
    GetCapture(usize),
    GetGlobal(usize),
    SetLocal(usize),
    SetGlobal(usize),
    Pop,
    /// Drops this many values from under the top one.
    Slide(usize),
    Binary(Operator),
    Pair,
    First,
    Rest,
    SetFirst,
    /// Which inner function, and how many values it captures from the stack.
    Closure(usize, usize),
    /// This many arguments lie above the callee.
    Call(usize),
    Jump(usize),
    JumpIfNil(usize),
    Loop(usize),
    Return,
}

#[derive(Clone, Copy, Data)]
pub struct Instruction {
    pub op: Op,
    /// Of the stack, before it runs.
    pub height: usize,
    pub line: u32,
}

#[derive(Default)]
pub struct Function {
    pub parameter_count: usize,
    pub instructions: Vec<Instruction>,
    pub inner: Vec<Arc<Function>>,
}

pub struct Module {
    pub main: Arc<Function>,
    pub global_count: usize,
}

/// What a running program has done wrong.
pub type Fault = &'static str;

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub line: u32,
    pub message: String,
}

impl Error {
    pub fn new(line: u32, message: impl Into<String>) -> Error {
        Error { line, message: message.into() }
    }
}
