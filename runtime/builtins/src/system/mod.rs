//! What connects a program to the world outside: its streams, and the files that it imports.

mod embedded;
mod importing;
mod os;
mod streams;

pub(crate) use embedded::call_embedded;
pub use importing::{register_modules, run_file, run_source};
pub use os::{absolute, describe_os_error, from_os};
pub use streams::{flush_output, write_error};

use sidewinder_core::prelude::*;

#[collects]
pub(crate) fn install(cx: Cx, builtins: Module) {
    let name = Str::interned("sys");
    let module = Module::named(cx, name);
    vm().extensions().insert_name(cx, name, module.value());
    vm().modules().insert_name(cx, name, module.value());
    streams::install(cx, builtins);
    importing::install(cx, builtins);
}

/// The `sys` module, whatever has become of `sys.modules`.
pub fn sys() -> Module {
    extension("sys").and_then(Module::of).expect("the builtins are installed")
}

pub(crate) fn extension(name: &str) -> Option<Value> {
    vm().extensions().get_name(Str::from_text(name))
}

fn sys_attribute(name: &str) -> Result<Value> {
    sys().dict().get_name(Str::from_text(name)).ok_or_else(|| Type::RuntimeError.error(format!("lost sys.{name}")))
}
