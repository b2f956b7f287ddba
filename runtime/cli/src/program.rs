//! Runs a program as `__main__`. Invariant: however it ends, its output is flushed and its status is CPython's.

use crate::arguments::Source;
use sidewinder_builtins::report_exception;
use sidewinder_builtins::system::{self, describe_os_error};
use sidewinder_core::prelude::*;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

const FLUSH_FAILED_STATUS: u8 = 120;
const INTERRUPTED_STATUS: u8 = 130;

pub struct Program {
    text: Text,
    argv: Vec<OsString>,
    search_path: Vec<PathBuf>,
}

enum Text {
    File(PathBuf, Vec<u8>),
    Command(String),
}

impl Program {
    pub fn load(source: Source, arguments: Vec<OsString>) -> std::result::Result<Program, String> {
        let (text, name, folder) = match source {
            Source::Code(code) => {
                let code = code.into_string().map_err(|_| "the code after -c is not valid UTF-8")?;
                (Text::Command(dedent(&code)), "-c".into(), PathBuf::new())
            }
            Source::Script(script) => {
                // Tracebacks show it as it was spelled, with any `.` and `..`.
                let path = env::current_dir().unwrap_or_default().join(&script);
                let bytes = fs::read(&path)
                    .map_err(|error| format!("can't open file '{}': {}", path.display(), describe_os_error(&error)))?;
                let real = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
                (Text::File(path, bytes), script.into(), real.parent().map(Path::to_owned).unwrap_or_default())
            }
        };
        let listed = env::var_os("PYTHONPATH").filter(|list| !list.is_empty());
        let listed = listed.iter().flat_map(env::split_paths);
        let search_path = iter::once(folder).chain(listed.map(|entry| system::absolute(&entry))).collect();
        Ok(Program { text, argv: iter::once(name).chain(arguments).collect(), search_path })
    }
}

/// Removes the indentation that all lines share, as Python does for `-c`.
fn dedent(code: &str) -> String {
    let indents = code.lines().filter_map(|line| Some(&line[..line.find(|c| c != ' ' && c != '\t')?]));
    let shared = indents.reduce(|a, b| &a[..a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count()]);
    code.split_inclusive('\n').map(|line| line.strip_prefix(shared.unwrap_or("")).unwrap_or(line)).collect()
}

/// Returns the exit status.
#[collects]
pub fn run(cx: Cx, program: Program) -> u8 {
    let Program { text, argv, search_path } = program;
    sidewinder_builtins::boot(cx);
    sidewinder_modules::install(cx, argv, search_path);
    let status = match run_main(cx, text) {
        Ok(()) => 0,
        Err(exception) => conclude(cx, exception),
    };
    cx.finalize_all();
    let Err(error) = system::flush_output(cx) else { return status };
    let report = report_exception(cx, error);
    system::write_error(cx, format!("Exception ignored while flushing sys.stdout:\n{report}"));
    FLUSH_FAILED_STATUS
}

#[collects]
fn run_main(cx: Cx, text: Text) -> Result<()> {
    let name = Str::interned("__main__");
    let module = Module::named(cx, name);
    module.add(cx, "__package__", NONE);
    vm().modules().insert_name(cx, name, module.value());
    match text {
        Text::File(path, bytes) => system::run_file(cx, module, path, bytes),
        Text::Command(code) => system::run_source(cx, module, Str::from_text("<string>"), code),
    }
}

/// Reports an uncaught exception, and returns the exit status.
#[collects]
fn conclude(cx: Cx, exception: Exception) -> u8 {
    if !exception.is(Type::SystemExit) {
        let report = report_exception(cx, exception);
        system::write_error(cx, report);
        return if exception.is(Type::KeyboardInterrupt) { INTERRUPTED_STATUS } else { 1 };
    }
    let code = get_attribute(cx, exception.value(), Str::interned("code")).unwrap_or(exception.value());
    if code == NONE {
        return 0;
    } else if let Some(status) = as_big(code) {
        return i64::try_from(status).unwrap_or(-1) as u8;
    }
    let message = to_str(cx, code).map(|message| message.to_string()).unwrap_or_default();
    system::write_error(cx, message + "\n");
    1
}
