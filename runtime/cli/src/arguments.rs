//! The command line. Invariant: whatever follows the script or `-c CODE` is the program's, untouched.

use lexopt::Arg::{Long, Short, Value};
use lexopt::{Error, Parser};
use sidewinder_metainterp::{Mode, Options};
use std::ffi::OsString;
use std::path::PathBuf;

pub const HELP: &str = "\
usage: sidewinder [options] (script.py | -c CODE) [args]

options:
  -c CODE         run CODE in place of a script
  --jit MODE      on         compile hot loops and functions (the default)
                  off        only interpret
                  stress     compile loops, functions and guards on their second run
                  reference  run traces on the reference CPU
  --gc stress     collect wherever that is allowed, and poison what moved or was freed
  --jit-log FILE  write each trace, its assembly and each abort to FILE, or to standard error if it is -
  -h, --help      show this help
  -V, --version   show the version

environment:
  PYTHONPATH      folders to import from, after the script's own, separated by ':'
";

pub enum Command {
    Help,
    Version,
    Run(Run),
}

pub struct Run {
    pub options: Options,
    pub jit_log: Option<PathBuf>,
    pub source: Source,
    pub arguments: Vec<OsString>,
}

pub enum Source {
    Script(PathBuf),
    Code(OsString),
}

pub fn parse() -> Result<Command, Error> {
    const MODES: [(&str, Mode); 4] =
        [("on", Mode::On), ("off", Mode::Off), ("stress", Mode::Stress), ("reference", Mode::Reference)];
    let (mut parser, mut options, mut jit_log) = (Parser::from_env(), Options::default(), None);
    let source = loop {
        match parser.next()?.ok_or("expected a script or -c CODE")? {
            Short('h') | Long("help") => return Ok(Command::Help),
            Short('V') | Long("version") => return Ok(Command::Version),
            Long("jit") => options.mode = choose("--jit", parser.value()?, &MODES)?,
            Long("gc") => options.heap.stress = choose("--gc", parser.value()?, &[("stress", true)])?,
            Long("jit-log") => jit_log = Some(parser.value()?.into()),
            Short('c') => break Source::Code(parser.value()?),
            Value(script) => break Source::Script(script.into()),
            other => return Err(other.unexpected()),
        }
    };
    Ok(Command::Run(Run { options, jit_log, source, arguments: parser.raw_args()?.collect() }))
}

fn choose<T: Copy>(option: &str, given: OsString, choices: &[(&str, T)]) -> Result<T, Error> {
    choices.iter().find(|(name, _)| given == *name).map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        format!("{option} takes {}, not {given:?}", names.join("|")).into()
    })
}
