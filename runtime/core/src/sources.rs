//! Source text, for tracebacks and the JIT's log, and the modules that are built into the command.

use crate::prelude::*;
use sidewinder_compiler::decode_source;

/// The embedded files. The command supplies them, so that changing one rebuilds little.
pub struct Library {
    /// The file `lib/os.py` is known to Python as this followed by `lib/os.py`.
    pub root: String,
    pub paths: fn() -> Vec<&'static str>,
    pub bytecode: fn(&str) -> Option<&'static [u8]>,
    pub source: fn(&str) -> Option<String>,
}

sidewinder_gc::root_as_nothing!(Library);

fn sources() -> Dict {
    vm().extension_or("sources", Dict::empty)
}

/// Keeps the text that ran, whatever its file says later.
pub fn remember_source(filename: &str, source: &str) -> Tuple {
    let lines = Tuple::new(&source.lines().map(|line| Str::from_text(line).value()).collect::<Vec<_>>());
    if sources().get_name(Str::from_text(filename)).is_none() {
        sources().append_name(Str::from_text(filename), lines.value());
    }
    lines
}

fn read(filename: &str) -> Option<String> {
    let library = vm().library();
    match filename.strip_prefix(&library.get().root) {
        Some(path) => (library.get().source)(path),
        None if filename.starts_with('<') || !std::path::Path::new(filename).is_file() => None,
        None => Some(
            decode_source(&std::fs::read(filename).ok()?, filename).ok()?.replace("\r\n", "\n").replace('\r', "\n"),
        ),
    }
}

fn lines_of(filename: &str) -> Option<Tuple> {
    let known = sources().get_name(Str::from_text(filename)).and_then(Tuple::of);
    known.or_else(|| Some(remember_source(filename, &read(filename)?)))
}

/// Lines count from one.
pub fn source_line(filename: &str, line: u32) -> Option<String> {
    Str::of(*lines_of(filename)?.items().get((line as usize).checked_sub(1)?)?).map(|line| line.to_string())
}

pub(crate) fn source_text(filename: &str) -> Option<String> {
    Some(lines_of(filename)?.items().iter().filter_map(|&line| Str::of(line)).map(|line| format!("{line}\n")).collect())
}
