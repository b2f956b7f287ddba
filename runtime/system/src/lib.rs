//! The native modules that reach the operating system. Invariant: a call that may wait lets other threads run meanwhile, and
//! runs signal handlers if it is interrupted.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod errno;
mod locks;
mod posix;
mod signal;
mod thread;

use sidewinder_core::prelude::*;
pub use thread::wait_for_threads;

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx) {
    let modules = definitions![errno::initialize, posix::initialize, signal::initialize, thread::initialize];
    sidewinder_builtins::system::register_modules(cx, modules);
    signal::install(cx);
}
