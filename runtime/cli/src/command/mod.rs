//! The `sidewinder` command. Invariant: a mistake in the command line is reported, with status 2, before any Python runs.

mod arguments;
mod executable;
mod heap_report;
mod program;
mod prompt;

use arguments::{Command, Run};
use program::Ending;
use sidewinder_builtins::system::describe_os_error;
use sidewinder_gc::entry;
use sidewinder_metainterp::Engine;
use std::io::{self, Write};
use std::process::ExitCode;

const USAGE_STATUS: u8 = 2;
const INTERRUPTED_STATUS: u8 = 130;

pub fn main() -> ExitCode {
    let outcome = match arguments::parse() {
        Ok(Command::Help(text)) => show(&text),
        Ok(Command::Version) => show(concat!("Python 3.14.0 (Sidewinder ", env!("CARGO_PKG_VERSION"), ")\n")),
        Ok(Command::Run(request)) => run(*request),
        Err(error) => Err(format!("{error}; try 'sidewinder -h'")),
    };
    ExitCode::from(outcome.unwrap_or_else(|message| {
        complain(&format!("sidewinder: {message}\n"));
        USAGE_STATUS
    }))
}

fn show(text: &str) -> Result<u8, String> {
    let written = io::stdout().write_all(text.as_bytes());
    written.map(|()| 0).map_err(|error| format!("can't write to standard output: {}", describe_os_error(&error)))
}

fn complain(text: &str) {
    // If standard error fails, there is nowhere left to say so.
    _ = io::stderr().write_all(text.as_bytes());
}

fn run(Run { options, wants_gc_summary, heap_dump, python }: Run) -> Result<u8, String> {
    let program = program::Program::load(python)?;
    let report = heap_report::HeapReport::prepare(wants_gc_summary, heap_dump)?;
    let refused = |error: io::Error| error.to_string();
    // The system takes the heap back faster than its destructors would.
    let engine = Box::leak(Box::new(Engine::new(options).map_err(refused)?));
    let ending = engine.enter(entry!(program::run), program).map_err(refused)?;
    let reported = engine.write_reports().map_err(refused);
    let reported = reported.and(engine.enter(entry!(heap_report::write), report).map_err(refused)?);
    match ending {
        Ending::Status(0) => reported.and(Ok(0)),
        Ending::Status(status) => {
            reported.err().into_iter().for_each(|message| complain(&format!("sidewinder: {message}\n")));
            Ok(status)
        }
        Ending::Interrupted => {
            sidewinder_system::die_of_interrupt();
            Ok(INTERRUPTED_STATUS)
        }
    }
}
