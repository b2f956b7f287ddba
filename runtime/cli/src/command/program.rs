//! Runs a program as `__main__`. Invariant: however it ends, its output is flushed and its status is CPython's.

use super::arguments::{PythonOptions, Source};
use super::executable::Executable;
use crate::lifetime::{self, Setup};
use sidewinder_builtins::system::{self, describe_os_error};
use sidewinder_builtins::{report_exception, report_uncaught};
use sidewinder_core::prelude::*;
use sidewinder_io::StreamSettings;
use sidewinder_modules::Settings;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

const FLUSH_FAILED_STATUS: u8 = 120;
/// What a zip archive starts with.
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub struct Program {
    text: Text,
    settings: Settings,
    streams: StreamSettings,
    library_root: String,
    hash_seed: Option<u64>,
    digit_limit: Option<u32>,
    preparations: Preparations,
    ends_at_prompt: bool,
}

/// What is imported before the program runs.
struct Preparations {
    has_filters: bool,
    reports_faults: bool,
    is_customized: bool,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Status(u8),
    /// By an uncaught `KeyboardInterrupt`.
    Interrupted,
}

enum Text {
    File(PathBuf, Vec<u8>),
    /// A bytecode cache.
    Compiled(PathBuf),
    Command(String),
    Module(String),
    /// A folder or an archive that has a `__main__`, and is first on the search path.
    Package,
    Nothing,
}

sidewinder_gc::root_as_nothing!(Text);
sidewinder_gc::root_as_nothing!(Preparations);
sidewinder_gc::root_as_nothing!(Ending);

impl Program {
    pub fn load(options: PythonOptions) -> std::result::Result<Program, String> {
        let (text, name, folder) = match &options.source {
            Source::Code(code) => {
                let code = code.to_str().ok_or("the code after -c is not valid UTF-8")?;
                (Text::Command(dedent(code)), "-c".into(), PathBuf::new())
            }
            Source::Module(name) => {
                (Text::Module(name.to_string_lossy().into()), "-m".into(), env::current_dir().unwrap_or_default())
            }
            Source::Script(script) => load_script(script).map(|(text, folder)| (text, script.into(), folder))?,
            Source::Input => (load_input(&options)?, "-".into(), PathBuf::new()),
            Source::Unnamed => (load_input(&options)?, "".into(), PathBuf::new()),
        };
        let Executable { path: executable, library_root } = Executable::find()?;
        let folder = Some(folder).filter(|_| !options.has("safe_path") || matches!(text, Text::Package));
        let listed = options.search_path.iter().flat_map(env::split_paths).map(|entry| system::absolute(&entry));
        let listed: Vec<_> = listed.collect();
        let customizes = |folder: &PathBuf| {
            ["sitecustomize.py", "sitecustomize/__init__.py"].iter().any(|it| folder.join(it).exists())
        };
        let preparations = Preparations {
            has_filters: !options.warnings.is_empty(),
            reports_faults: options.has("faulthandler") || options.has("dev_mode"),
            is_customized: !options.has("no_site") && listed.iter().any(customizes),
        };
        let search_path = folder.into_iter().chain(listed).chain([format!("{library_root}lib").into()]).collect();
        let ends_at_prompt = matches!(text, Text::Nothing)
            || options.has("interactive")
            || options.has("inspect") && io::stdin().is_terminal();
        let variable =
            |name| env::var(name).ok().filter(|value| !value.is_empty() && !options.has("ignore_environment"));
        let streams = StreamSettings {
            is_unbuffered: options.has("unbuffered"),
            encoding: variable("PYTHONIOENCODING").unwrap_or_default(),
            warns_of_default_encoding: options.has("warn_default_encoding"),
        };
        let PythonOptions {
            arguments,
            flags,
            warnings: warning_options,
            extras: extra_options,
            hash_seed,
            digit_limit,
            ..
        } = options;
        let argv = iter::once(name).chain(arguments).collect();
        Ok(Program {
            text,
            settings: Settings { executable, argv, search_path, warning_options, extra_options, flags },
            streams,
            library_root,
            hash_seed,
            digit_limit,
            preparations,
            ends_at_prompt,
        })
    }
}

/// With the folder to import from.
fn load_script(script: &Path) -> std::result::Result<(Text, PathBuf), String> {
    // Tracebacks show it as it was spelled, with any `.` and `..`.
    let path = env::current_dir().unwrap_or_default().join(script);
    if path.is_dir() {
        return Ok((Text::Package, path));
    }
    let bytes = fs::read(&path)
        .map_err(|error| format!("can't open file '{}': {}", path.display(), describe_os_error(&error)))?;
    let after_shebang = bytes.strip_prefix(b"#!").and_then(|rest| rest.splitn(2, |&byte| byte == b'\n').nth(1));
    if after_shebang.unwrap_or(&bytes).starts_with(ZIP_MAGIC) {
        return Ok((Text::Package, path));
    }
    let real = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
    let text =
        if path.extension().is_some_and(|it| it == "pyc") { Text::Compiled(path) } else { Text::File(path, bytes) };
    Ok((text, real.parent().map(Path::to_owned).unwrap_or_default()))
}

fn load_input(options: &PythonOptions) -> std::result::Result<Text, String> {
    if options.has("interactive") || io::stdin().is_terminal() {
        return Ok(Text::Nothing);
    }
    let mut bytes = Vec::new();
    io::stdin()
        .read_to_end(&mut bytes)
        .map_err(|error| format!("can't read standard input: {}", describe_os_error(&error)))?;
    Ok(Text::File("<stdin>".into(), bytes))
}

/// Removes the indentation that all lines share, as Python does for `-c`.
fn dedent(code: &str) -> String {
    let indents = code.lines().filter_map(|line| Some(&line[..line.find(|c| c != ' ' && c != '\t')?]));
    let shared = indents.reduce(|a, b| &a[..a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count()]);
    code.split_inclusive('\n').map(|line| line.strip_prefix(shared.unwrap_or("")).unwrap_or(line)).collect()
}

#[collects]
pub fn run(cx: Cx, program: Program) -> Ending {
    let Program { text, settings, streams, library_root, hash_seed, digit_limit, preparations, ends_at_prompt } =
        program;
    if let Err(error) = lifetime::boot(cx, Setup { settings, streams, library_root, hash_seed }) {
        return conclude(cx, error);
    }
    sidewinder_system::take_over_signals(cx);
    if let Some(limit) = digit_limit {
        sidewinder_builtins::set_digit_limit(cx, limit);
    }
    let (module, is_whole_program) = (system::main_module(cx), matches!(text, Text::Nothing));
    let mut outcome = run_main(cx, module, text, preparations);
    if ends_at_prompt {
        if let Err(exception) = outcome {
            report_uncaught(cx, exception);
        }
        outcome = super::prompt::interact(cx, module, is_whole_program);
    }
    let ending = match outcome {
        Ok(()) => Ending::Status(0),
        Err(exception) => conclude(cx, exception),
    };
    let Err(error) = lifetime::shut_down(cx, module) else { return ending };
    let report = report_exception(cx, error);
    system::write_error(cx, format!("Exception ignored while flushing sys.stdout:\n{report}"));
    Ending::Status(FLUSH_FAILED_STATUS)
}

#[collects]
fn prepare(cx: Cx, preparations: Preparations) -> Result<()> {
    if preparations.has_filters {
        system::import_name(cx, "warnings", "filters")?;
    }
    if preparations.reports_faults {
        call_0(cx, system::import_name(cx, "faulthandler", "enable")?)?;
    }
    if preparations.is_customized {
        system::call_embedded(cx, "_launching", "customize", Vec::new())?;
    }
    Ok(())
}

#[collects]
fn run_main(cx: Cx, module: Module, text: Text, preparations: Preparations) -> Result<()> {
    prepare(cx, preparations)?;
    let (name, sets_argv) = match text {
        Text::File(path, bytes) => return system::run_file(cx, module, path, bytes),
        Text::Compiled(path) => {
            let arguments = vec![module.dict().value(), system::from_os(path).value()];
            return system::call_embedded(cx, "_launching", "run_compiled", arguments).map(drop);
        }
        Text::Command(code) => return system::run_source(cx, module, Str::from_text("<string>"), code),
        Text::Nothing => return Ok(()),
        Text::Module(name) => (Str::from(name), TRUE),
        Text::Package => (Str::interned("__main__"), FALSE),
    };
    call_2(cx, system::import_name(cx, "runpy", "_run_module_as_main")?, name.value(), sets_argv).map(drop)
}

/// Reports an uncaught exception.
#[collects]
fn conclude(cx: Cx, exception: Exception) -> Ending {
    if !exception.is(Type::SystemExit) {
        report_uncaught(cx, exception);
        return if exception.is(Type::KeyboardInterrupt) { Ending::Interrupted } else { Ending::Status(1) };
    }
    let code = get_attribute(cx, exception.value(), Str::interned("code")).unwrap_or(exception.value());
    if code == NONE {
        return Ending::Status(0);
    } else if let Some(status) = as_big(code) {
        return Ending::Status(i64::try_from(status).unwrap_or(-1) as u8);
    }
    let message = to_str(cx, code).map(|message| message.to_string()).unwrap_or_default();
    system::write_error(cx, message + "\n");
    Ending::Status(1)
}
