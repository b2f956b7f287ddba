//! Coil, a small Lisp with stack bytecode, closures and a JIT. `docs/tutorial.md` builds it, and `../tutorial` tests it.

#![forbid(unsafe_code)]

mod bytecode;
mod code;
mod command;
mod compiler;
mod interpreter;
mod syntax;
mod values;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let outcome = command::execute(&arguments, sidewinder_gc::entry!(interpreter::run));
    let Err(message) = outcome.map(|result| println!("{result}")) else { return };
    eprintln!("error: {message}");
    std::process::exit(1)
}
