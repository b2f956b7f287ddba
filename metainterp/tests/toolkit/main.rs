//! Tests the toolkit as its users meet it, through a tiny interpreter. Invariant: every program gives the same result
//! in every mode of the JIT and of the collector.

mod builtins;
mod bytecode;
mod compiler;
mod harness;
mod interpreter;
mod numbers;
mod operators;
mod probe;
mod programs;
mod random;
mod subset;
