//! The command line. Invariant: whatever follows the script, `-c CODE` or `-m MODULE` is the program's, untouched.

use lexopt::Arg::{Long, Short, Value};
use lexopt::{Error, Parser};
use sidewinder_metainterp::{Destination, Options};
use std::ffi::OsString;
use std::path::PathBuf;

const OPTIONS_VARIABLE: &str = "SIDEWINDER_OPTIONS";

/// The JIT's own options come between these two.
const USAGE: &str = "\
usage: sidewinder [options] [script.py | -c CODE | -m MODULE | -] [args]

options:
  -c CODE         run CODE in place of a script
  -m MODULE       run a module as a script
  -               read the program from standard input, as when there is no script. A terminal gets a prompt
  -i              show a prompt when the program has ended
  -u              do not buffer standard output
  -O, -OO         leave out assertions, or docstrings too
  -B              write no bytecode caches
  -E              ignore the PYTHON* variables
  -P              do not import from the script's folder, or the current one
  -I              the same as -E -P -s
  -q              show no banner at the prompt
  -W FILTER       add a filter for warnings
  -X NAME[=VALUE] set an entry of sys._xoptions
  -R              hash strings at random even if PYTHONHASHSEED is set
  -b, -d, -s, -S, -v
                  only set their entries of sys.flags
";
const MORE_OPTIONS: &str = "  \
  --gc stress     collect wherever that is allowed, poison what moved or was freed, and verify the heap
  --gc-summary    at exit, show what collecting cost, and the types that take the most memory
  --max-heap SIZE raise MemoryError when more than SIZE is alive, such as 512M (the default is the machine's memory)
  --nursery SIZE  the room for new objects (the default is 4M)
  --heap-dump FILE
                  at exit, write every live object to FILE
  -h, -?, --help  show this help
  --help-env, --help-xoptions, --help-all
                  show the environment's variables, the -X options that take effect, or everything
  -V, --version   show the version
";
const X_OPTIONS: &str = "\
-X options that take effect:
  -X dev          turn on checks and warnings for development
  -X faulthandler show a traceback at a crash
  -X int_max_str_digits=NUMBER
                  limit the digits in converting between int and str
  -X pycache_prefix=FOLDER
                  keep bytecode caches there
  -X warn_default_encoding
                  warn where a text file is opened with no encoding
";
const ENVIRONMENT: &str = "\
environment:
  SIDEWINDER_OPTIONS
                  options that start with --jit, which child processes then have too
  PYTHONPATH      folders to import from, after the script's own, separated by ':'
  PYTHONHASHSEED  a number that fixes the hashes of strings, or 'random'
  PYTHONIOENCODING
                  the encoding of the standard streams
  PYTHONDONTWRITEBYTECODE, PYTHONINSPECT, PYTHONOPTIMIZE, PYTHONSAFEPATH, PYTHONUNBUFFERED, PYTHONWARNINGS
                  the same as -B, -i, -O, -P, -u and -W
  PYTHONDEVMODE, PYTHONFAULTHANDLER, PYTHONINTMAXSTRDIGITS, PYTHONPYCACHEPREFIX, PYTHONWARNDEFAULTENCODING
                  the same as the -X options of those names
  PYTHONSTARTUP   a file to run before the first prompt, if there is no program
";

/// The least and the most, as they are written.
const MAX_HEAP_SIZES: [&str; 2] = ["2M", "1024T"];
const NURSERY_SIZES: [&str; 2] = ["64K", "16G"];

fn usage() -> String {
    [USAGE, Options::HELP, MORE_OPTIONS].concat()
}

pub enum Command {
    Help(String),
    Version,
    Run(Box<Run>),
}

pub struct Run {
    pub options: Options,
    pub wants_gc_summary: bool,
    pub heap_dump: Option<PathBuf>,
    pub python: PythonOptions,
}

/// What CPython's own options say.
#[derive(Default)]
pub struct PythonOptions {
    pub source: Source,
    pub arguments: Vec<OsString>,
    /// The fields of `sys.flags`, and a few more, each as many times as it was asked for.
    pub flags: Vec<&'static str>,
    pub warnings: Vec<OsString>,
    pub extras: Vec<OsString>,
    /// `PYTHONPATH`.
    pub search_path: Option<OsString>,
    pub hash_seed: Option<u64>,
    pub digit_limit: Option<u32>,
}

/// An option of `-X`, the variable that does the same, and the flag that either sets.
const EXTRA_FLAGS: [(&str, &str, &str); 3] = [
    ("dev", "PYTHONDEVMODE", "dev_mode"),
    ("faulthandler", "PYTHONFAULTHANDLER", "faulthandler"),
    ("warn_default_encoding", "PYTHONWARNDEFAULTENCODING", "warn_default_encoding"),
];

/// An option, the variable that does the same, and the flags that either sets.
const FLAGS: [(char, &str, &[&str]); 14] = [
    ('B', "PYTHONDONTWRITEBYTECODE", &["dont_write_bytecode"]),
    ('E', "", &["ignore_environment"]),
    ('I', "", &["isolated", "ignore_environment", "no_user_site", "safe_path"]),
    ('O', "PYTHONOPTIMIZE", &["optimize"]),
    ('P', "PYTHONSAFEPATH", &["safe_path"]),
    ('R', "", &["random_hashes"]),
    ('S', "", &["no_site"]),
    ('b', "", &["bytes_warning"]),
    ('d', "PYTHONDEBUG", &["debug"]),
    ('i', "PYTHONINSPECT", &["inspect", "interactive"]),
    ('q', "", &["quiet"]),
    ('s', "PYTHONNOUSERSITE", &["no_user_site"]),
    ('u', "PYTHONUNBUFFERED", &["unbuffered"]),
    ('v', "PYTHONVERBOSE", &["verbose"]),
];

impl PythonOptions {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }

    fn read_environment(&mut self) -> Result<(), Error> {
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
        for (_, name, flags) in FLAGS.into_iter().filter(|(_, name, _)| !name.is_empty()) {
            let level = |value: OsString| value.to_str().and_then(|text| text.parse::<u8>().ok()).unwrap_or(1);
            let asked = self.flags.iter().filter(|&&flag| flag == flags[0]).count();
            let more = usize::from(variable(name).map_or(0, level)).saturating_sub(asked);
            self.flags.extend(std::iter::repeat_n(flags[0], more));
        }
        let filters = variable("PYTHONWARNINGS").unwrap_or_default();
        self.warnings.splice(..0, filters.to_string_lossy().split_terminator(',').map(|filter| filter.trim().into()));
        self.search_path = variable("PYTHONPATH");
        self.flags.extend(EXTRA_FLAGS.into_iter().filter_map(|(_, name, flag)| variable(name).and(Some(flag))));
        if let Some(limit) = variable("PYTHONINTMAXSTRDIGITS") {
            self.digit_limit = Some(digit_limit("PYTHONINTMAXSTRDIGITS", &limit.to_string_lossy())?);
        }
        let prefix = variable("PYTHONPYCACHEPREFIX").map(|prefix| ["pycache_prefix=".into(), prefix]);
        self.extras.splice(..0, prefix.map(OsString::from_iter));
        if let Some(seed) = variable("PYTHONHASHSEED").filter(|seed| seed != "random" && !self.has("random_hashes")) {
            let seed = seed.to_str().and_then(|text| text.parse::<u32>().ok());
            let seed = seed.ok_or("PYTHONHASHSEED must be \"random\" or an integer in range [0; 4294967295]")?;
            self.hash_seed = Some(seed.into());
            self.flags.extend((seed == 0).then_some("fixed_hashes"));
        }
        Ok(())
    }

    fn read_extras(&mut self) -> Result<(), Error> {
        for extra in &self.extras {
            let extra = extra.to_string_lossy();
            let (name, value) = extra.split_once('=').unwrap_or((&extra, ""));
            self.flags.extend(EXTRA_FLAGS.into_iter().filter(|row| row.0 == name).map(|(.., flag)| flag));
            if name == "int_max_str_digits" {
                self.digit_limit = Some(digit_limit("-X int_max_str_digits", value)?);
            }
        }
        Ok(())
    }

    /// The filters that `-X dev` and `-b` stand for go around those that were given.
    fn add_implied_filters(&mut self) {
        self.warnings.splice(..0, self.has("dev_mode").then(|| "default".into()));
        match self.flags.iter().filter(|&&flag| flag == "bytes_warning").count() {
            0 => {}
            1 => self.warnings.push("default::BytesWarning".into()),
            _ => self.warnings.push("error::BytesWarning".into()),
        }
    }
}

#[derive(Default)]
pub enum Source {
    Script(PathBuf),
    Code(OsString),
    Module(OsString),
    /// `-`.
    Input,
    #[default]
    Unnamed,
}

pub fn parse() -> Result<Command, Error> {
    let (mut parser, mut options) = (Parser::from_env(), Options::default());
    options.set_from_variable(OPTIONS_VARIABLE).map_err(|error| error.to_string())?;
    let (mut wants_gc_summary, mut heap_dump) = (false, None::<PathBuf>);
    let mut python = PythonOptions::default();
    parser.set_short_equals(false);
    python.source = loop {
        let Some(argument) = parser.next()? else { break Source::Unnamed };
        match argument {
            Short('h' | '?') | Long("help") => return Ok(Command::Help(usage())),
            Long("help-env") => return Ok(Command::Help(ENVIRONMENT.into())),
            Long("help-xoptions") => return Ok(Command::Help(X_OPTIONS.into())),
            Long("help-all") => return Ok(Command::Help([&usage(), ENVIRONMENT, X_OPTIONS].join("\n"))),
            Short('V') | Long("version") => return Ok(Command::Version),
            Long(name) if name.starts_with("jit") => {
                let option = format!("--{name}");
                options.set(&option, || parser.value().ok()).map_err(|error| error.to_string())?;
            }
            Long("gc") => options.heap.stress = choose("--gc", parser.value()?, &[("stress", true)])?,
            Long("gc-summary") => wants_gc_summary = true,
            Long("max-heap") => options.heap.max_size = size("--max-heap", parser.value()?, MAX_HEAP_SIZES)?,
            Long("nursery") => options.heap.nursery_size = size("--nursery", parser.value()?, NURSERY_SIZES)?,
            Long("heap-dump") => heap_dump = Some(parser.value()?.into()),
            Short('c') => break Source::Code(parser.value()?),
            Short('m') => break Source::Module(parser.value()?),
            Short('W') => python.warnings.push(parser.value()?),
            Short('X') => python.extras.push(parser.value()?),
            Short(letter) if let Some((.., flags)) = FLAGS.iter().find(|flag| flag.0 == letter) => {
                python.flags.extend(*flags)
            }
            Value(script) if script == "-" => break Source::Input,
            Value(script) => break Source::Script(script.into()),
            other => return Err(other.unexpected()),
        }
    };
    let reports = [&options.reports.log, &options.reports.page].into_iter().flatten();
    let paths = reports.filter_map(|report| if let Destination::File(path) = report { Some(path) } else { None });
    if let Some(script) = paths.chain(&heap_dump).find(|path: &&PathBuf| path.extension().is_some_and(|it| it == "py"))
    {
        return Err(format!("{script:?} would be overwritten; name the report's file before the script").into());
    }
    python.arguments = parser.raw_args()?.collect();
    if !python.has("ignore_environment") {
        python.read_environment()?;
    }
    python.read_extras()?;
    python.add_implied_filters();
    Ok(Command::Run(Box::new(Run { options, wants_gc_summary, heap_dump, python })))
}

fn choose<T: Copy>(option: &str, given: OsString, choices: &[(&str, T)]) -> Result<T, Error> {
    choices.iter().find(|(name, _)| given == *name).map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        format!("{option} takes {}, not {given:?}", names.join("|")).into()
    })
}

fn digit_limit(option: &str, given: &str) -> Result<u32, Error> {
    let limit = given.parse::<i32>().ok().filter(|&limit| limit == 0 || limit >= 640);
    limit
        .map(i32::unsigned_abs)
        .ok_or_else(|| format!("{option}: invalid limit; must be >= 640 or 0 for unlimited").into())
}

/// `K`, `M` and `G` are powers of 1024.
fn size(option: &str, given: OsString, [least, most]: [&str; 2]) -> Result<usize, Error> {
    let parse = |text: &str| parse_size::Config::new().with_binary().parse_size(text).ok();
    let size = given.to_str().and_then(parse).filter(|&size| (parse(least)..=parse(most)).contains(&Some(size)));
    size.map(|size| size as usize)
        .ok_or_else(|| format!("{option} takes a size from {least} to {most}, not {given:?}").into())
}
