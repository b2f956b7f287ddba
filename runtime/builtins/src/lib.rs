//! The `builtins` module: the methods of the builtin types, and the builtin functions.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod classes;
mod containers;
mod language;
mod report;
mod scalars;
pub mod system;

pub use classes::address;
pub use report::{report_exception, syntax_error};
pub use scalars::copy_bytes;
use sidewinder_core::prelude::*;

/// Boots the VM, with `builtins` as its only module.
#[collects]
pub fn boot(cx: Cx) {
    sidewinder_core::boot(cx);
    let builtins = Module::new(vm().builtins());
    builtins.add(cx, "__name__", Str::interned("builtins").value());
    builtins.add(cx, "__debug__", TRUE);
    vm().modules().insert_name(cx, Str::interned("builtins"), builtins.value());
    classes::install(cx, builtins);
    scalars::install(cx, builtins);
    containers::install(cx, builtins);
    system::install(cx, builtins);
    language::install(cx, builtins);
}
