//! `sys`. The builtins that use the streams, `modules` and the hooks for errors put those there, and `_startup.py` adds the rest
//! when a program first asks for any of it.

use sidewinder_builtins::system::{complete_sys, from_os, set_optimization, sys};
use sidewinder_core::prelude::*;
use sidewinder_metainterp::{call_depth, call_limit, set_call_limit};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

const DEFAULT_RECURSION_LIMIT: i64 = 1000;

/// What the command line and the environment say.
#[derive(Default)]
pub struct Settings {
    pub executable: PathBuf,
    pub argv: Vec<OsString>,
    pub search_path: Vec<PathBuf>,
    pub warning_options: Vec<OsString>,
    /// What followed each `-X`.
    pub extra_options: Vec<OsString>,
    /// The fields of `sys.flags` that were asked for, each as many times as it was.
    pub flags: Vec<&'static str>,
}

sidewinder_gc::root_as_nothing!(Settings);

#[collects]
pub(crate) fn initialize(cx: Cx, settings: Settings) {
    set_call_limit(DEFAULT_RECURSION_LIMIT);
    let module = sys();
    module.define(cx, definitions![exit, exception, exc_info, getrecursionlimit, setrecursionlimit, intern, getsizeof]);
    module.define(cx, definitions![getdefaultencoding, getfilesystemencoding, getfilesystemencodeerrors, audit]);
    module.define(cx, definitions![module_name_at, is_finalizing, getswitchinterval, setswitchinterval, complete_sys]);
    module.define(
        cx,
        definitions![
            get_int_max_str_digits,
            set_int_max_str_digits,
            is_gil_enabled,
            cpu_count_override,
            clear_type_descriptors
        ],
    );
    module.define(cx, crate::hooks::FUNCTIONS);
    let version = format!("3.14.0 (Sidewinder {}) [Rust]", env!("CARGO_PKG_VERSION"));
    set_optimization(cx, settings.flags.iter().filter(|&&flag| flag == "optimize").count().min(2) as u8);
    let options = Tuple::pair(list_of(&settings.flags), list_of(&settings.extra_options));
    let attributes: Vec<(&'static str, Value)> = vec![
        ("argv", list_of(&settings.argv)),
        ("orig_argv", list_of(&std::env::args_os().collect::<Vec<_>>())),
        ("path", list_of(&settings.search_path)),
        ("warnoptions", list_of(&settings.warning_options)),
        ("executable", from_os(&settings.executable).value()),
        ("maxsize", from_i64(i64::MAX)),
        ("maxunicode", from_length(char::MAX as usize)),
        ("byteorder", Str::interned("little").value()),
        ("platform", Str::interned(std::env::consts::OS).value()),
        ("version", Str::from(version).value()),
        ("_options", options.value()),
    ];
    for (name, value) in attributes {
        module.add(cx, name, value);
    }
}

fn list_of(names: &[impl AsRef<OsStr>]) -> Value {
    List::from_slice(&names.iter().map(|name| from_os(name).value()).collect::<Vec<_>>()).value()
}

macro_rules! encodings {
    ($($function:ident $text:literal)*) => {$(
        #[builtin]
        fn $function() -> Str {
            Str::interned($text)
        }
    )*};
}

encodings!(getdefaultencoding "utf-8" getfilesystemencoding "utf-8" getfilesystemencodeerrors "surrogateescape");

/// `addaudithook` is refused, so no one is listening.
#[builtin(traced)]
fn audit(_event: Str, _args: Args) {}

#[builtin(name = "_getframemodulename")]
fn module_name_at(cx: Cx, #[named] depth: Option<i64>) -> Option<Value> {
    let frame = visible_frame(cx, depth.unwrap_or(0).max(0) as usize)?;
    globals_of(cx, frame).get_name(Name::Name.str())
}

const IS_FINALIZING: &str = "is finalizing";

#[collects]
pub fn begin_finalizing(cx: Cx) {
    vm().extensions().insert_name(cx, Str::interned(IS_FINALIZING), TRUE);
}

#[builtin]
fn is_finalizing() -> bool {
    vm().extensions().get_name(Str::interned(IS_FINALIZING)).is_some()
}

#[builtin]
fn getswitchinterval() -> f64 {
    sidewinder_gc::switch_interval().as_secs_f64()
}

#[builtin]
fn setswitchinterval(seconds: f64) -> Result<()> {
    let interval = std::time::Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0);
    let interval = interval.ok_or_else(|| Type::ValueError.error("switch interval must be strictly positive"))?;
    sidewinder_gc::set_switch_interval(interval);
    Ok(())
}

#[builtin]
fn get_int_max_str_digits() -> i64 {
    i64::try_from(sidewinder_builtins::digit_limit()).unwrap_or(0)
}

#[builtin]
fn set_int_max_str_digits(cx: Cx, #[named] maxdigits: i64) -> Result<()> {
    let limit = u32::try_from(maxdigits).ok().filter(|&limit| limit == 0 || limit >= 640);
    let limit = limit.ok_or_else(|| Type::ValueError.error("maxdigits must be >= 640 or 0"))?;
    sidewinder_builtins::set_digit_limit(cx, limit);
    Ok(())
}

/// There is no `-X cpu_count`, so `os` asks the system.
#[builtin(name = "_get_cpu_count_config")]
fn cpu_count_override() -> i64 {
    -1
}

#[builtin(name = "_is_gil_enabled")]
fn is_gil_enabled() -> bool {
    true
}

/// For `dataclasses`, which is about to replace the class.
#[builtin(name = "_clear_type_descriptors")]
fn clear_type_descriptors(cx: Cx, class: Class) -> Result<()> {
    if class.is_builtin() {
        return Err(Type::TypeError.error("argument is immutable"));
    }
    class.set_own(cx, Name::Dict.str(), None);
    class.set_own(cx, Name::WeakRef.str(), None);
    Ok(())
}

#[builtin]
fn exit(cx: Cx, status: Option<Value>) -> Result<()> {
    let arguments: Vec<Value> = match status.and_then(Tuple::of) {
        Some(several) => several.items().to_vec(),
        None => present(status).into_iter().collect(),
    };
    let made = call_with(cx, Type::SystemExit.class().value(), arguments, Vec::new())?;
    Err(Exception::of(made).expect("its class is an exception's"))
}

#[builtin]
fn exception() -> Option<Exception> {
    vm().current_exception()
}

#[builtin]
fn exc_info() -> Tuple {
    Tuple::new(&vm().current_exception().map_or([NONE; 3], |handled| {
        [class_of(handled.value()).value(), handled.value(), handled.traceback().into_value()]
    }))
}

#[builtin]
fn getrecursionlimit() -> i64 {
    call_limit()
}

#[builtin]
fn setrecursionlimit(cx: Cx, limit: i64) -> Result<()> {
    let depth = call_depth();
    if i32::try_from(limit).is_err() {
        return Err(Type::OverflowError.error("Python int too large to convert to C int"));
    } else if limit < 1 {
        return Err(Type::ValueError.error("recursion limit must be greater or equal than 1"));
    } else if limit <= depth {
        return Err(Type::RecursionError.error(format!(
            "cannot set the recursion limit to {limit} at the recursion depth {depth}: the limit is too low"
        )));
    }
    set_call_limit(limit);
    Ok(())
}

#[builtin]
fn intern(text: Str) -> Result<Str> {
    let exact = Str::exactly(text.value());
    exact.map(Str::intern).ok_or_else(|| Type::TypeError.error("can't intern subclass of string"))
}

#[builtin]
fn getsizeof(cx: Cx, #[named] object: Value, #[named] default: Option<Value>) -> Result<Value> {
    let method = class_of(object).lookup(Str::interned("__sizeof__")).expect("`object` has it");
    let measured = call_method_0(cx, method, object).and_then(|size| match size.int() {
        Some(0..) => Ok(size),
        Some(_) => Err(Type::ValueError.error("__sizeof__() should return >= 0")),
        None => Err(Type::TypeError.error("an integer is required")),
    });
    measured.or_else(|error| default.filter(|_| error.is(Type::TypeError)).ok_or(error))
}
