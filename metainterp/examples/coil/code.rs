//! Functions and globals on the heap, with the hints about them. Invariant: code never changes once it is loaded.

use crate::bytecode::{Function, Instruction, Module};
use sidewinder_gc::{Native, Value};
use sidewinder_metainterp::{Counters, Location, Program, object, promote, residual, traced};
use std::sync::Arc;

#[object(old)]
pub struct Code {
    #[immutable]
    heat: Counters,
    #[immutable]
    function: Native<Arc<Function>>,
    #[immutable]
    pub parameter_count: usize,
    #[immutable]
    pub frame_length: usize,
    #[immutable]
    globals: Globals,
    #[immutable]
    pub inner: [Code],
}

#[object]
pub struct Closure {
    #[immutable]
    code: Code,
    #[immutable]
    pub captures: [Value],
}

#[object(old)]
struct Globals {
    #[immutable]
    all: [Global],
}

#[object(old)]
struct Global {
    #[quasi_immutable]
    content: Value,
}

impl Program for Code {
    fn counters(self) -> Counters {
        self.heat()
    }

    fn is_live(self, pc: usize, slot: usize) -> bool {
        slot < fetch(self, pc).height
    }

    fn locate(self, pc: usize) -> Location {
        Location::new("program", fetch(self, pc).line, "a function", "")
    }
}

#[residual(pure)]
pub fn fetch(code: Code, pc: usize) -> Instruction {
    code.function().get().instructions[pc]
}

#[traced]
pub fn code_of(closure: Closure) -> Code {
    promote(closure.code())
}

#[traced]
pub fn get_global(code: Code, index: usize) -> Value {
    code.globals().get(index).content()
}

#[traced]
pub fn set_global(cx: Cx, code: Code, index: usize, value: Value) {
    code.globals().get(index).set_content(cx, value);
}

/// Gives the closure of the main function.
pub fn load(module: &Module) -> Closure {
    let globals: Vec<_> = (0..module.global_count).map(|_| Global::new(Value::NULL)).collect();
    Closure::new(load_function(&module.main, Globals::new(&globals)), &[])
}

fn load_function(function: &Arc<Function>, globals: Globals) -> Code {
    let inner: Vec<_> = function.inner.iter().map(|inner| load_function(inner, globals)).collect();
    let heat = Counters::for_instructions(function.instructions.len());
    let frame_length = function.instructions.iter().map(|instruction| instruction.height).fold(0, usize::max);
    Code::new(heat, Native::new(function.clone()), function.parameter_count, frame_length, globals, &inner)
}
