//! What connects a program to the world outside: its streams, and the files that it imports.

mod collecting;
mod embedded;
mod importing;
mod interactive;
mod os;
mod running;
mod streams;

pub use crate::report::report_unraisable;
pub use collecting::collect_dropped;
pub use embedded::{call_embedded, embedded, embedded_code, private_module};
pub use importing::{
    builtin_module, builtin_module_names, complete_sys, import_name, made_module, register_modules, warn,
};
pub use os::{absolute, describe_os_error, encode_os, error_text, from_os, os_error};
pub use running::{main_module, optimization, run_file, run_source, set_optimization};
pub use streams::{flush_output, write_error};

use sidewinder_core::prelude::*;

#[collects]
pub(crate) fn install(cx: Cx, builtins: Module) {
    let name = Str::interned("sys");
    let module = Module::named(cx, name);
    vm().extensions().insert_name(cx, name, module.value());
    module.add(cx, "__package__", Str::interned("").value());
    for made in [builtins, module].to_vec() {
        let name = made.name().expect("both have one");
        vm().modules().insert_name(cx, name, made.value());
        importing::made_modules().insert_name(cx, name, made.value());
    }
    interactive::install(cx, builtins);
    importing::install(cx, builtins);
}

/// The `sys` module, whatever has become of `sys.modules`.
pub fn sys() -> Module {
    vm().extensions().get_name(Name::Sys.str()).and_then(Module::of).expect("the builtins are installed")
}

pub(crate) fn extension(name: &str) -> Option<Value> {
    vm().extensions().get_name(Str::interned(name))
}

fn sys_attribute(name: &str) -> Result<Value> {
    sys().dict().get_name(Str::interned(name)).ok_or_else(|| Type::RuntimeError.error(format!("lost sys.{name}")))
}
