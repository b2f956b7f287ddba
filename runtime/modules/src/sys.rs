//! `sys`, less the streams and `modules`, which the builtins that use them put there.

use sidewinder_builtins::system::{from_os, sys};
use sidewinder_core::prelude::*;
use sidewinder_metainterp::{call_depth, call_limit, set_call_limit};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

const PYTHON_VERSION: [i32; 3] = [3, 14, 0];
const DEFAULT_RECURSION_LIMIT: i64 = 1000;

#[collects]
pub(crate) fn initialize(cx: Cx, argv: Vec<OsString>, search_path: Vec<PathBuf>) {
    set_call_limit(DEFAULT_RECURSION_LIMIT);
    let (module, argv, search_path) = (sys(), list_of(&argv), list_of(&search_path));
    module.define(cx, definitions![exit, exception, exc_info, getrecursionlimit, setrecursionlimit, intern, getsizeof]);
    let exit = module.dict().get_name(Str::interned("exit")).expect("it has just been defined");
    for name in ["exit", "quit"] {
        vm().builtins().insert_name(cx, Str::interned(name), exit);
    }
    module.add(cx, "argv", argv.value());
    module.add(cx, "path", search_path.value());
    module.add(cx, "maxsize", from_i64(i64::MAX));
    module.add(cx, "maxunicode", from_length(char::MAX as usize));
    module.add(cx, "byteorder", Str::interned("little").value());
    module.add(cx, "platform", Str::interned(std::env::consts::OS).value());

    let numbers = PYTHON_VERSION.map(|number| number.to_string()).join(".");
    let version = format!("{numbers} (Sidewinder {})", env!("CARGO_PKG_VERSION"));
    module.add(cx, "version", Str::from(version).value());
    let fields = definitions![major, minor, micro, releaselevel, serial];
    let class = Class::builtin(cx, ClassSpec::derived("version_info", Type::Tuple).sealed(), fields);
    let [first, second, third] = PYTHON_VERSION.map(Value::from_i32);
    let parts = [first, second, third, Str::interned("final").value(), from_length(0)];
    let version_info = Tuple::new_as(class.instance_record(), &parts);
    module.add(cx, "version_info", version_info.value());

    let class = Class::builtin(cx, ClassSpec::derived("SimpleNamespace", Type::Object).with_dict(), &[]);
    let implementation = Instance::new_as(class.instance_record()).value();
    let attributes = instance_dict(implementation).expect("there is room for the builtins");
    attributes.insert_name(cx, Str::interned("name"), Str::interned("sidewinder").value());
    module.add(cx, "implementation", implementation);
}

fn list_of(names: &[impl AsRef<OsStr>]) -> List {
    List::from_slice(&names.iter().map(|name| from_os(name).value()).collect::<Vec<_>>())
}

macro_rules! version_fields {
    ($($name:ident $index:literal),*) => {$(
        #[builtin(getter)]
        fn $name(this: Tuple) -> Option<Value> {
            this.items().get($index).copied()
        }
    )*};
}

version_fields!(major 0, minor 1, micro 2, releaselevel 3, serial 4);

#[builtin]
fn exit(cx: Cx, status: Option<Value>) -> Result<()> {
    let arguments: Vec<Value> = status.into_iter().filter(|&status| status != NONE).collect();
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
