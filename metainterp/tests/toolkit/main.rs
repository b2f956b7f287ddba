//! Tests the toolkit as its users meet it, through a tiny interpreter. Invariant: every program gives the same result
//! in every mode of the JIT and of the collector.

mod builtins;
mod bytecode;
mod collector;
mod compiler;
mod frames;
mod harness;
mod hints;
mod interpreter;
mod memory;
mod numbers;
mod operators;
mod policies;
mod portals;
mod probe;
mod programs;
mod random;
mod reflection;
mod reports;
mod subset;
