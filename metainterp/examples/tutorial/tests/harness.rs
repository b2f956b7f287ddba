//! Runs a program in every way there is. Invariant: a result counts only if all of them give it.

use crate::STEPS;
use crate::bytecode::Error;
use crate::command::Interpreter;
use crate::compiler::compile;
use sidewinder_gc::{collects, entry};
use sidewinder_metainterp::{Engine, Mode, Options, Statistics, statistics};

pub const COIL: Interpreter = STEPS[3];

#[collects]
fn read_statistics(cx: Cx, _nothing: ()) -> Statistics {
    statistics()
}

/// An error is given as its line and message.
pub fn run(interpreter: Interpreter, source: &str, mode: Mode, stress_heap: bool) -> (String, Statistics) {
    let mut options = Options::default();
    (options.mode, options.heap.stress) = (mode, stress_heap);
    let engine = Engine::new(options).unwrap();
    let outcome = compile(source).and_then(|module| engine.enter(interpreter, module).unwrap());
    let text = outcome.unwrap_or_else(|Error { line, message }| format!("{line}: {message}"));
    (text, engine.enter(entry!(read_statistics), ()).unwrap())
}

#[track_caller]
pub fn check(source: &str, expected: &str) {
    for (step, interpreter) in (1..).zip(STEPS) {
        let modes = [Mode::Off, Mode::On, Mode::Stress, Mode::Flaky, Mode::Reference];
        // The first two steps have no JIT.
        for &mode in if step < 3 { &modes[..1] } else { &modes } {
            for stress_heap in [false, true] {
                let (result, _) = run(interpreter, source, mode, stress_heap);
                assert_eq!(result, expected, "step {step}, {mode:?}, heap stressed: {stress_heap}, running {source}");
            }
        }
    }
}
