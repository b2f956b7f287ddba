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
                  flaky      as stress, and leave compiled code at random
                  reference  run traces on the reference CPU
  --gc stress     collect wherever that is allowed, poison what moved or was freed, and verify the heap
  --gc-summary    at exit, show what collecting cost, and the types that take the most memory
  --max-heap SIZE raise MemoryError when more than SIZE is alive, such as 512M (the default is the machine's memory)
  --nursery SIZE  the room for new objects (the default is 4M)
  --heap-dump FILE
                  at exit, write every live object to FILE
  --jit-log FILE  write each trace, its assembly and each abort to FILE, or to standard error if it is -
  -h, --help      show this help
  -V, --version   show the version

environment:
  PYTHONPATH      folders to import from, after the script's own, separated by ':'
";

/// The least and the most, as they are written.
const MAX_HEAP_SIZES: [&str; 2] = ["2M", "1024T"];
const NURSERY_SIZES: [&str; 2] = ["64K", "16G"];

pub enum Command {
    Help,
    Version,
    Run(Run),
}

pub struct Run {
    pub options: Options,
    pub jit_log: Option<PathBuf>,
    pub wants_gc_summary: bool,
    pub heap_dump: Option<PathBuf>,
    pub source: Source,
    pub arguments: Vec<OsString>,
}

pub enum Source {
    Script(PathBuf),
    Code(OsString),
}

pub fn parse() -> Result<Command, Error> {
    const MODES: [(&str, Mode); 5] = [
        ("on", Mode::On),
        ("off", Mode::Off),
        ("stress", Mode::Stress),
        ("flaky", Mode::Flaky),
        ("reference", Mode::Reference),
    ];
    let (mut parser, mut options, mut jit_log) = (Parser::from_env(), Options::default(), None);
    let (mut wants_gc_summary, mut heap_dump) = (false, None);
    let source = loop {
        match parser.next()?.ok_or("expected a script or -c CODE")? {
            Short('h') | Long("help") => return Ok(Command::Help),
            Short('V') | Long("version") => return Ok(Command::Version),
            Long("jit") => options.mode = choose("--jit", parser.value()?, &MODES)?,
            Long("gc") => options.heap.stress = choose("--gc", parser.value()?, &[("stress", true)])?,
            Long("gc-summary") => wants_gc_summary = true,
            Long("max-heap") => options.heap.max_size = size("--max-heap", parser.value()?, MAX_HEAP_SIZES)?,
            Long("nursery") => options.heap.nursery_size = size("--nursery", parser.value()?, NURSERY_SIZES)?,
            Long("heap-dump") => heap_dump = Some(parser.value()?.into()),
            Long("jit-log") => jit_log = Some(parser.value()?.into()),
            Short('c') => break Source::Code(parser.value()?),
            Value(script) => break Source::Script(script.into()),
            other => return Err(other.unexpected()),
        }
    };
    Ok(Command::Run(Run {
        options,
        jit_log,
        wants_gc_summary,
        heap_dump,
        source,
        arguments: parser.raw_args()?.collect(),
    }))
}

fn choose<T: Copy>(option: &str, given: OsString, choices: &[(&str, T)]) -> Result<T, Error> {
    choices.iter().find(|(name, _)| given == *name).map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        format!("{option} takes {}, not {given:?}", names.join("|")).into()
    })
}

/// `K`, `M` and `G` are powers of 1024.
fn size(option: &str, given: OsString, [least, most]: [&str; 2]) -> Result<usize, Error> {
    let parse = |text: &str| parse_size::Config::new().with_binary().parse_size(text).ok();
    let size = given.to_str().and_then(parse).filter(|&size| (parse(least)..=parse(most)).contains(&Some(size)));
    size.map(|size| size as usize)
        .ok_or_else(|| format!("{option} takes a size from {least} to {most}, not {given:?}").into())
}
