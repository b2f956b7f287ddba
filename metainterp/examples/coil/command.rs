//! The command line. Invariant: whatever is wrong with the arguments or the program ends as one message.

use crate::bytecode::{Error, Module};
use crate::compiler::compile;
use sidewinder_gc::Entry;
use sidewinder_metainterp::{Engine, Mode, Options};

const USAGE: &str = "expected [--jit off|on|stress|flaky|reference] [--gc stress] FILE";

/// Runs a module, and gives the text of its last value.
pub type Interpreter = Entry<Module, Result<String, Error>>;

pub fn execute(arguments: &[String], interpreter: Interpreter) -> Result<String, String> {
    let (path, flags) = arguments.split_last().filter(|(path, _)| !path.starts_with("--")).ok_or(USAGE)?;
    let mut options = Options::default();
    for flag in flags.chunks(2) {
        match flag.join(" ").as_str() {
            "--jit off" => options.mode = Mode::Off,
            "--jit on" => options.mode = Mode::On,
            "--jit stress" => options.mode = Mode::Stress,
            "--jit flaky" => options.mode = Mode::Flaky,
            "--jit reference" => options.mode = Mode::Reference,
            "--gc stress" => options.heap.stress = true,
            other => return Err(format!("unknown option `{other}`; {USAGE}")),
        }
    }
    let locate = |Error { line, message }| format!("{path}:{line}: {message}");
    let source = std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let module = compile(&source).map_err(locate)?;
    let outcome = Engine::new(options).and_then(|engine| engine.enter(interpreter, module));
    outcome.map_err(|error| format!("cannot reserve memory: {error}"))?.map_err(locate)
}
