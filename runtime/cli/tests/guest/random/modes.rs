//! The ways to run a program. Invariant: a run ends, since one that outlasts `TIME_LIMIT` is killed.

use crate::{Outcome, sidewinder};
use std::fmt;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};
use tempfile::TempDir;

const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// The arguments of the command.
    Sidewinder(&'static str),
    CPython(PathBuf),
}

const INTERPRETER: Mode = Mode::Sidewinder("--jit off --nursery 256K program.py");
pub const BRIEF_INTERPRETER: Mode = Mode::Sidewinder("--jit off --nursery 256K program.py 11");

/// Each mode, and how many seeds there are for each that runs it. Collecting at every chance is slow. A small nursery
/// makes objects move even in so short a run.
const RIVALS: [(&str, u64); 6] = [
    ("--jit on --jit-log log program.py", 1),
    ("--jit stress --nursery 64K program.py", 1),
    ("--jit reference --nursery 256K program.py", 1),
    ("--jit flaky --nursery 256K program.py", 1),
    ("--jit stress --gc stress program.py 11", 8),
    ("--jit on --gc stress program.py", 256),
];

impl Mode {
    /// Those that must agree with the interpreter on this seed.
    pub fn rivals(seed: u64) -> impl Iterator<Item = Mode> {
        let ours = RIVALS.into_iter().filter(move |(_, period)| seed % period == period - 1);
        let cpython = std::env::var_os("SIDEWINDER_CPYTHON").map(|path| Mode::CPython(path.into()));
        ours.map(|(arguments, _)| Mode::Sidewinder(arguments)).chain(cpython)
    }

    /// The run of the interpreter that takes the same turns.
    pub fn baseline(&self) -> Mode {
        if self.arguments().ends_with(".py") { INTERPRETER } else { BRIEF_INTERPRETER }
    }

    fn arguments(&self) -> &'static str {
        match self {
            Mode::Sidewinder(arguments) => arguments,
            Mode::CPython(_) => "-I -S -W ignore::DeprecationWarning program.py",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let command = if matches!(self, Mode::CPython(_)) { "python3.14" } else { "sidewinder" };
        write!(out, "{command} {}", self.arguments())
    }
}

/// A folder in which one program runs at a time.
pub struct Runner(TempDir);

impl Runner {
    pub fn new() -> Runner {
        Runner(tempfile::tempdir().expect("a folder can be made"))
    }

    pub fn run(&self, mode: &Mode, source: &str) -> Outcome {
        let folder = self.0.path();
        fs::write(folder.join("program.py"), source).expect("the folder is writable");
        let mut command = match mode {
            Mode::Sidewinder(_) => sidewinder(folder),
            Mode::CPython(path) => Command::new(path),
        };
        let create = |name| File::create(folder.join(name)).expect("the folder is writable");
        command.current_dir(folder).args(mode.arguments().split(' '));
        let spawned = command.stdout(create("out")).stderr(create("err")).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("{:?} does not start: {error}", command.get_program()));
        let start = Instant::now();
        while child.try_wait().expect("it is our child").is_none() {
            if start.elapsed() > TIME_LIMIT {
                child.kill().and_then(|()| child.wait()).expect("it is our child");
                return Outcome { status: None, stdout: String::new(), stderr: "timed out".into() };
            }
            sleep(Duration::from_micros(500));
        }
        let status = child.wait().expect("it has ended").code();
        Outcome { status, stdout: self.read("out"), stderr: self.read("err") }
    }

    /// Whether the last run with a log compiled a bridge. The log shows no single exit, but a bridge takes many.
    pub fn left_through_a_guard(&self) -> bool {
        self.read("log").contains(": bridge from exit ")
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.0.path().join(name)).expect("the run wrote it")).into_owned()
    }
}
