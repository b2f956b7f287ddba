//! The compiler's tests, in one binary.

mod bytecode;
mod errors;
mod metadata;
mod verifier;

use std::sync::Arc;

use sidewinder_compiler::{CodeUnit, Mode, compile};

/// Compiles and verifies a module.
fn module(source: &str) -> Arc<CodeUnit> {
    let unit = compile(source, "test.py", Mode::Module).unwrap_or_else(|error| panic!("{error} in:\n{source}"));
    verifier::verify(&unit).unwrap_or_else(|problem| panic!("{problem}\n{unit}"));
    unit
}

/// The first function or class that `source` defines.
fn definition(source: &str) -> Arc<CodeUnit> {
    module(source).children[0].unit().clone()
}
