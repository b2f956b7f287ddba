//! The command line. Invariant: whatever is wrong with the arguments or the program ends as one message.

use crate::bytecode::{Error, Module};
use crate::compiler::compile;
use sidewinder_gc::Entry;
use sidewinder_metainterp::{Engine, Options};

const USAGE: &str = "expected [--jit MODE] [--jit-summary] [--jit-log LOG] [--gc stress] FILE";

/// Runs a module, and gives the text of its last value.
pub type Interpreter = Entry<Module, Result<String, Error>>;

pub fn execute(arguments: &[String], interpreter: Interpreter) -> Result<String, String> {
    let (path, flags) = arguments.split_last().filter(|(path, _)| !path.starts_with("--")).ok_or(USAGE)?;
    let (mut options, mut flags) = (Options::default(), flags.iter());
    while let Some(flag) = flags.next() {
        if flag == "--gc" && flags.next().is_some_and(|mode| mode == "stress") {
            options.heap.stress = true;
        } else {
            options.set(flag, || flags.next().map(Into::into)).map_err(|error| format!("{error}; {USAGE}"))?;
        }
    }
    let locate = |Error { line, message }| format!("{path}:{line}: {message}");
    let source = std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let module = compile(&source).map_err(locate)?;
    let engine = Engine::new(options).map_err(|error| error.to_string())?;
    let outcome = engine.enter(interpreter, module).and_then(|outcome| engine.write_reports().and(Ok(outcome)));
    outcome.map_err(|error| error.to_string())?.map_err(locate)
}
