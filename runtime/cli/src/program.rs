//! Runs a program as `__main__`. Invariant: however it ends, its output is flushed and its status is CPython's.

use crate::arguments::{PythonOptions, Source};
use sidewinder_builtins::system::{self, describe_os_error};
use sidewinder_builtins::{call_named, report_exception, report_uncaught};
use sidewinder_core::Library;
use sidewinder_core::prelude::*;
use sidewinder_io::StreamSettings;
use sidewinder_modules::Settings;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

const FLUSH_FAILED_STATUS: u8 = 120;
const INTERRUPTED_STATUS: u8 = 130;
/// What a zip archive starts with.
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub struct Program {
    text: Text,
    settings: Settings,
    streams: StreamSettings,
    hash_seed: Option<u64>,
    ends_at_prompt: bool,
}

enum Text {
    File(PathBuf, Vec<u8>),
    Command(String),
    Module(String),
    /// A folder or an archive that has a `__main__`, and is first on the search path.
    Package,
    Nothing,
}

sidewinder_gc::root_as_nothing!(Text);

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
        let executable =
            env::current_exe().map_err(|error| format!("can't find itself: {}", describe_os_error(&error)))?;
        let folder = Some(folder).filter(|_| !options.has("safe_path") || matches!(text, Text::Package));
        let listed = options.search_path.iter().flat_map(env::split_paths).map(|entry| system::absolute(&entry));
        let search_path = folder.into_iter().chain(listed).chain([executable.join("lib")]).collect();
        let ends_at_prompt = matches!(text, Text::Nothing)
            || options.has("interactive")
            || options.has("inspect") && io::stdin().is_terminal();
        let variable =
            |name| env::var(name).ok().filter(|value| !value.is_empty() && !options.has("ignore_environment"));
        let streams = StreamSettings {
            is_unbuffered: options.has("unbuffered"),
            encoding: variable("PYTHONIOENCODING").unwrap_or_default(),
            warns_of_default_encoding: options.extras.iter().any(|extra| extra == "warn_default_encoding")
                || variable("PYTHONWARNDEFAULTENCODING").is_some(),
        };
        let PythonOptions { arguments, flags, warnings: warning_options, extras: extra_options, hash_seed, .. } =
            options;
        let argv = iter::once(name).chain(arguments).collect();
        Ok(Program {
            text,
            settings: Settings { executable, argv, search_path, warning_options, extra_options, flags },
            streams,
            hash_seed,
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
    Ok((Text::File(path, bytes), real.parent().map(Path::to_owned).unwrap_or_default()))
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

/// Returns the exit status.
#[collects]
pub fn run(cx: Cx, program: Program) -> u8 {
    let Program { text, settings, streams, hash_seed, ends_at_prompt } = program;
    let (paths, bytecode, source) =
        (sidewinder_library::paths, sidewinder_library::bytecode, sidewinder_library::source);
    let library = Library { root: format!("{}/", settings.executable.to_string_lossy()), paths, bytecode, source };
    sidewinder_builtins::boot(cx, library, hash_seed);
    let has_filters = !settings.warning_options.is_empty();
    sidewinder_data::install(cx);
    sidewinder_formats::install(cx);
    sidewinder_modules::install(cx, settings);
    sidewinder_network::install(cx);
    sidewinder_regex::install(cx);
    sidewinder_system::install(cx);
    if let Err(error) = sidewinder_io::install(cx, streams) {
        return conclude(cx, error);
    }
    let (module, shows_banner) = (system::main_module(cx), matches!(text, Text::Nothing));
    let mut outcome = run_main(cx, module, text, has_filters);
    if ends_at_prompt {
        if let Err(exception) = outcome {
            report_uncaught(cx, exception);
        }
        outcome = crate::prompt::interact(cx, module, shows_banner);
    }
    let status = match outcome {
        Ok(()) => 0,
        Err(exception) => conclude(cx, exception),
    };
    if let Err(error) = sidewinder_system::wait_for_threads(cx) {
        system::report_unraisable(cx, unraisable(error, "on threading shutdown in", module.value()));
    }
    if let Some(atexit) = system::made_module("atexit") {
        // It reports its callbacks' errors itself.
        _ = call_named(cx, atexit.value(), "_run_exitfuncs", Vec::new());
    }
    sidewinder_modules::begin_finalizing(cx);
    sidewinder_io::finalize_all(cx);
    let flushed = system::flush_output(cx);
    sidewinder_io::close_remaining(cx);
    let Err(error) = flushed else { return status };
    let report = report_exception(cx, error);
    system::write_error(cx, format!("Exception ignored while flushing sys.stdout:\n{report}"));
    FLUSH_FAILED_STATUS
}

#[collects]
fn run_main(cx: Cx, module: Module, text: Text, has_filters: bool) -> Result<()> {
    if has_filters {
        system::import_name(cx, "warnings", "filters")?;
    }
    let (name, sets_argv) = match text {
        Text::File(path, bytes) => return system::run_file(cx, module, path, bytes),
        Text::Command(code) => return system::run_source(cx, module, Str::from_text("<string>"), code),
        Text::Nothing => return Ok(()),
        Text::Module(name) => (Str::from(name), TRUE),
        Text::Package => (Str::interned("__main__"), FALSE),
    };
    call_2(cx, system::import_name(cx, "runpy", "_run_module_as_main")?, name.value(), sets_argv).map(drop)
}

/// Reports an uncaught exception, and returns the exit status.
#[collects]
fn conclude(cx: Cx, exception: Exception) -> u8 {
    if !exception.is(Type::SystemExit) {
        report_uncaught(cx, exception);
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
