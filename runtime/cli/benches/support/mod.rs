//! What the benchmarks share.

use sidewinder_core::Library;
use sidewinder_core::prelude::*;
use sidewinder_library::{bytecode, paths, source};
use sidewinder_modules::Settings;

/// Boots a VM that has `sys` but no streams, and returns its main module.
#[collects]
pub fn boot(cx: Cx) -> Module {
    sidewinder_builtins::boot(cx, Library { root: "<library>/".into(), paths, bytecode, source }, None);
    sidewinder_modules::install(cx, Settings::default());
    sidewinder_builtins::system::main_module(cx)
}
