//! Each step of `docs/tutorial.md`. Invariant: they differ in speed, and in no result.
//!
//! The first argument is the step, from 1 to 4, and the others are those of `coil`, which is step 4.

#![forbid(unsafe_code)]
#![allow(clippy::duplicate_mod, reason = "one dispatch loop is compiled with different hints")]

#[path = "../coil/bytecode.rs"]
mod bytecode;
#[path = "../coil/command.rs"]
mod command;
#[path = "../coil/compiler.rs"]
mod compiler;
#[path = "../coil/syntax.rs"]
mod syntax;
#[path = "../coil/values.rs"]
mod values;

mod step1;
mod step2;
mod step3;
#[path = "../coil"]
mod step4 {
    pub mod code;
    pub mod interpreter;
}

#[cfg(test)]
mod tests;

use bytecode::{Error, Module};
use command::Interpreter;
use sidewinder_gc::{collects, entry};

const STEPS: [Interpreter; 4] =
    [entry!(run_step1), entry!(step2::run), entry!(step3::interpreter::run), entry!(step4::interpreter::run)];

/// Step 1 needs no engine, but sharing the command gives it the same large stack as the others.
#[collects]
fn run_step1(cx: Cx, module: Module) -> Result<String, Error> {
    step1::run(module)
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    let step = arguments.next().and_then(|number| STEPS.get(number.parse::<usize>().ok()?.checked_sub(1)?));
    let outcome = match step {
        Some(&step) => command::execute(&arguments.collect::<Vec<_>>(), step),
        None => Err(format!("expected a step from 1 to {}, and then the arguments of `coil`", STEPS.len())),
    };
    let Err(message) = outcome.map(|result| println!("{result}")) else { return };
    eprintln!("error: {message}");
    std::process::exit(1)
}
