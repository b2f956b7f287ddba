//! The ways to run a program. Invariant: a run ends, since one that outlasts its time is killed.

use crate::{Outcome, sidewinder};
use std::fmt;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// For a batch, or for each of its programs if the collector is stressed.
const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// The arguments of the command.
    Sidewinder(&'static str),
    CPython(PathBuf),
}

const INTERPRETER: Mode = Mode::Sidewinder("--jit off program.py");
pub const BRIEF_INTERPRETER: Mode = Mode::Sidewinder("--jit off --nursery 256K program.py 11");

/// It runs every program, and its log tells whether that left compiled code. Its thresholds are the usual ones, kept from
/// rising through a batch.
const DEFAULT: Mode = Mode::Sidewinder("--jit-thresholds 300,60 --jit-log log --jit-log-categories exits program.py");

/// Each other mode, and how many batches there are for each that runs it. Collecting at every chance is slow. A small
/// nursery makes objects move even in so short a run.
const RIVALS: [(&str, u64); 6] = [
    ("--jit off --nursery 256K program.py", 1),
    ("--jit stress --nursery 64K program.py", 1),
    ("--jit reference --nursery 256K program.py", 1),
    ("--jit flaky --nursery 256K program.py", 1),
    ("--jit stress --gc stress program.py 11", 8),
    ("--jit-thresholds 300,60 --gc stress program.py", 256),
];

impl Mode {
    /// Those that must agree with the interpreter on this batch. All but the default are `thinning` times rarer than
    /// usual, and take turns.
    pub fn rivals(batch: u64, thinning: u64) -> Vec<Mode> {
        let ours = RIVALS.map(|(arguments, period)| (Mode::Sidewinder(arguments), period));
        let cpython = std::env::var_os("SIDEWINDER_CPYTHON").map(|path| (Mode::CPython(path.into()), 1));
        let others = ours.into_iter().chain(cpython).zip(batch + 1..);
        let due = others.filter(|((_, period), turn)| turn % (period * thinning) == 0);
        std::iter::once(DEFAULT).chain(due.map(|((mode, _), _)| mode)).collect()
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
        self.run_several(mode, source, 1)
    }

    pub fn run_several(&self, mode: &Mode, source: &str, programs: u32) -> Outcome {
        let folder = self.0.path();
        // A file that is emptied and written again goes to the disk at once, and a new one does not.
        let create = |name| {
            _ = fs::remove_file(folder.join(name));
            File::create(folder.join(name)).expect("the folder is writable")
        };
        create("program.py").write_all(source.as_bytes()).expect("the folder is writable");
        let mut command = match mode {
            Mode::Sidewinder(_) => sidewinder(folder),
            Mode::CPython(path) => Command::new(path),
        };
        command.current_dir(folder).args(mode.arguments().split(' '));
        let spawned = command.stdout(create("out")).stderr(create("err")).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("{:?} does not start: {error}", command.get_program()));
        let start = Instant::now();
        let time_limit = TIME_LIMIT * if mode.arguments().contains("--gc stress") { programs } else { 1 };
        while child.try_wait().expect("it is our child").is_none() {
            if start.elapsed() > time_limit {
                child.kill().and_then(|()| child.wait()).expect("it is our child");
                return Outcome { status: None, stdout: String::new(), stderr: "timed out".into() };
            }
            sleep(Duration::from_micros(500) * programs);
        }
        let status = child.wait().expect("it has ended").code();
        Outcome { status, stdout: self.read("out"), stderr: self.read("err") }
    }

    /// How many of these files the last log names. It has a line for each failure of a guard, and none for a poll.
    pub fn count_left_through_a_guard(&self, file_names: &[String]) -> usize {
        let log = self.read("log");
        file_names.iter().filter(|name| log.contains(&format!("{name}:"))).count()
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.0.path().join(name)).expect("the run wrote it")).into_owned()
    }
}
