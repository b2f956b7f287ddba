//! The JIT's options as words, so that every guest's command takes the same ones.

use crate::explain::{Category, Destination, LogFormat};
use crate::{Mode, Options, Thresholds};
use std::ffi::{OsStr, OsString};
use std::fmt;

const FORMATS: [(&str, LogFormat); 2] = [("text", LogFormat::Text), ("json", LogFormat::Json)];

/// What is wrong with an option, in one line.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct OptionError(String);

impl fmt::Display for OptionError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for OptionError {}

impl Options {
    /// The lines for a command's help.
    pub const HELP: &str = "  \
  --jit MODE      on         compile hot loops and functions (the default)
                  off        only interpret
                  stress     compile loops, functions and guards on their second run
                  flaky      as stress, and leave compiled code at random
                  reference  run traces on the reference CPU
  --jit-summary   at exit, show where the time went, and why
  --jit-report FILE
                  at exit, write that as a page of HTML, with the source, the traces and their assembly
  --jit-log FILE  write what the JIT does to FILE, or to standard error if it is -
  --jit-log-categories LIST
                  all, or some of recorded, optimized, assembly, aborts, exits, invalidations and gc, with commas between.
                  The default is optimized,assembly,aborts,invalidations
  --jit-log-format text|json
                  the default is json if FILE ends in .jsonl
  --jit-symbols LIST
                  tell perf, gdb or both the names of traces
  --jit-thresholds RUNS,FAILURES
                  trace a loop or function after so many runs, and a guard after so many failures
";

    /// Sets one of the options in [`Options::HELP`], all of which start with `--jit`. If it takes a value and has none
    /// after `=`, it calls `next_argument` for that.
    pub fn set(&mut self, option: &str, next_argument: impl FnOnce() -> Option<OsString>) -> Result<(), OptionError> {
        let (option, attached) =
            option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value.into())));
        if option == "--jit-summary" && attached.is_none() {
            self.reports.summary = Some(Destination::StandardError);
            return Ok(());
        }
        let value = || {
            attached
                .or_else(next_argument)
                .ok_or_else(|| OptionError(format!("missing argument for option '{option}'")))
        };
        match option {
            "--jit" => self.mode = choose(option, &value()?, &Mode::NAMES)?,
            "--jit-summary" => return Err(OptionError(format!("{option} takes no value"))),
            "--jit-report" => self.reports.page = Some(destination(value()?)),
            "--jit-log" => self.reports.log = Some(destination(value()?)),
            "--jit-log-format" => self.reports.log_format = Some(choose(option, &value()?, &FORMATS)?),
            "--jit-log-categories" => {
                self.reports.log_categories = match value()? {
                    all if all == "all" => Category::NAMES.map(|(_, category)| category).into(),
                    some => choose_each(option, &some, &Category::NAMES)?,
                }
            }
            "--jit-symbols" => {
                let tools = choose_each(option, &value()?, &[("perf", "perf"), ("gdb", "gdb")])?;
                (self.reports.perf_map, self.reports.gdb) = (tools.contains(&"perf"), tools.contains(&"gdb"));
            }
            "--jit-thresholds" => self.thresholds = Some(thresholds(option, &value()?)?),
            _ => return Err(OptionError(format!("invalid option '{}'", option.escape_debug()))),
        }
        Ok(())
    }

    /// Sets those in an environment variable, if there is one. It is split into words as a shell would.
    pub fn set_from_variable(&mut self, name: &str) -> Result<(), OptionError> {
        let Some(text) = std::env::var_os(name) else { return Ok(()) };
        let words = text.to_str().and_then(shlex::split);
        let mut words =
            words.ok_or_else(|| OptionError(format!("{name} has an unclosed quote, or is not UTF-8")))?.into_iter();
        while let Some(option) = words.next() {
            self.set(&option, || words.next().map(OsString::from))
                .map_err(|error| OptionError(format!("in {name}: {error}")))?;
        }
        Ok(())
    }
}

fn destination(path: OsString) -> Destination {
    if path == "-" { Destination::StandardError } else { Destination::File(path.into()) }
}

fn choose<T: Copy>(option: &str, given: &OsStr, choices: &[(&str, T)]) -> Result<T, OptionError> {
    choices.iter().find(|(name, _)| given == *name).map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        OptionError(format!("{option} takes {}, not {given:?}", names.join("|")))
    })
}

fn choose_each<T: Copy>(option: &str, given: &OsStr, choices: &[(&str, T)]) -> Result<Vec<T>, OptionError> {
    given.to_string_lossy().split(',').map(|word| choose(option, word.trim().as_ref(), choices)).collect()
}

fn thresholds(option: &str, given: &OsStr) -> Result<Thresholds, OptionError> {
    let parse = |(runs, failures): (&str, &str)| Some(Thresholds::new(runs.parse().ok()?, failures.parse().ok()?));
    let parsed = given.to_str().and_then(|text| text.split_once(',')).and_then(parse);
    parsed.ok_or_else(|| OptionError(format!("{option} takes two whole numbers, such as 300,60, not {given:?}")))
}
