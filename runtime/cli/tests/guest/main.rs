//! Tests of the `sidewinder` command, run as a user runs it.

mod command;
mod embedding;
mod heap;
mod importing;
mod library;
mod limits;
mod loops;
mod output;
mod programs;
mod prompt;
mod random;
mod reports;
mod safety;
mod sources;

use libtest_mimic::Arguments;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

fn main() -> ExitCode {
    libtest_mimic::run(
        &Arguments::from_args(),
        command::trials()
            .chain(embedding::trials())
            .chain(reports::trials())
            .chain(heap::trials())
            .chain(importing::trials())
            .chain(library::trials())
            .chain(limits::trials())
            .chain(output::trials())
            .chain(safety::trials())
            .chain(prompt::trials())
            .chain(loops::trials())
            .chain(programs::trials())
            .chain(sources::trials())
            .chain(random::trials())
            .collect(),
    )
    .exit_code()
}

#[derive(Debug, PartialEq)]
struct Outcome {
    /// `None` if a signal ended it.
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

/// `SIDEWINDER_COMMAND` may give the absolute path of another build to test.
fn sidewinder(folder: &Path) -> Command {
    let path = std::env::var_os("SIDEWINDER_COMMAND").unwrap_or(env!("CARGO_BIN_EXE_sidewinder").into());
    let mut command = Command::new(path);
    command.current_dir(folder).env_remove("PYTHONPATH").env_remove("PYTHONUNBUFFERED").stdin(Stdio::null());
    // Tests rewrite a module faster than a cache's timestamp can tell.
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    command
}

/// The folder's absolute path is stripped from standard error.
fn finish(command: &mut Command) -> Outcome {
    let folder = command.get_current_dir().expect("it runs in a folder").canonicalize().expect("the folder exists");
    let output = command.output().expect("the command starts");
    Outcome {
        status: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).replace(&format!("{}/", folder.display()), ""),
    }
}
