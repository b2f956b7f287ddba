//! Starting and ending a VM, for the command and for embedders alike.

use sidewinder_builtins::{call_named, system};
use sidewinder_core::Library;
use sidewinder_core::prelude::*;
use sidewinder_io::StreamSettings;
use sidewinder_modules::Settings;

pub struct Setup {
    pub settings: Settings,
    pub streams: StreamSettings,
    /// What the paths of the embedded library start with.
    pub library_root: String,
    pub hash_seed: Option<u64>,
}

#[collects]
pub fn boot(cx: Cx, setup: Setup) -> Result<()> {
    let Setup { settings, streams, library_root, hash_seed } = setup;
    let (paths, bytecode, source) =
        (sidewinder_library::paths, sidewinder_library::bytecode, sidewinder_library::source);
    sidewinder_builtins::boot(cx, Library { root: library_root, paths, bytecode, source }, hash_seed);
    sidewinder_data::install(cx);
    sidewinder_datetime::install(cx);
    sidewinder_decimal::install(cx);
    sidewinder_formats::install(cx);
    sidewinder_modules::install(cx, settings);
    sidewinder_network::install(cx);
    sidewinder_regex::install(cx);
    sidewinder_system::install(cx);
    sidewinder_io::install(cx, streams)
}

/// Waits for the other threads, runs all that was left for the end, and closes the files. Fails if `sys.stdout` cannot be
/// flushed.
#[collects]
pub fn shut_down(cx: Cx, main: Module) -> Result<()> {
    if let Err(error) = sidewinder_system::wait_for_threads(cx) {
        system::report_unraisable(cx, unraisable(error, "on threading shutdown in", main.value()));
    }
    if let Some(atexit) = system::made_module("atexit") {
        // It reports its callbacks' errors itself.
        _ = call_named(cx, atexit.value(), "_run_exitfuncs", Vec::new());
    }
    sidewinder_modules::begin_finalizing(cx);
    sidewinder_io::finalize_all(cx);
    let flushed = system::flush_output(cx);
    sidewinder_io::close_remaining(cx);
    flushed
}

sidewinder_gc::root_as_nothing!(Setup);
