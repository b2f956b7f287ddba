//! The native modules that reach the operating system. Invariant: a call that may wait lets other threads run meanwhile, and
//! runs signal handlers if it is interrupted.
//!
//! This crate is a part of the `sidewinder` command, not an API.

/// Defines builtins that pass their numbers to libc's functions of the same names, and `NUMERIC_CALLS`, which lists them. One
/// that has a result says what that is.
macro_rules! numeric_calls {
    ($($function:ident($($argument:ident: $Type:ident),*) $(-> $result:ident)?;)*) => {
        const NUMERIC_CALLS: &[Definition] = definitions![$($function),*];

        $(#[builtin]
        fn $function($(#[named] $argument: $Type),*) -> Result<Option<i64>> {
            // SAFETY: it takes only numbers, and touches no memory.
            let result = checked(last_error(unsafe { libc::$function($($argument.number as _),*) }))?;
            Ok((!stringify!($($result)?).is_empty()).then_some(result.into()))
        })*
    };
}

mod accounts;
mod control;
mod errno;
mod faults;
mod foreign;
mod locale;
mod locks;
mod mmap;
mod posix;
mod prototype;
mod queue;
mod resource;
mod sharing;
mod signal;
mod subprocess;
mod termios;
mod thread;
mod time;

use sidewinder_core::prelude::*;
pub use signal::{TerminalSignals, die_of_interrupt, take_over_signals};
pub use thread::wait_for_threads;

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx) {
    let modules = definitions![
        accounts::initialize_groups,
        accounts::initialize_users,
        control::initialize,
        errno::initialize,
        faults::initialize,
        foreign::initialize,
        locale::initialize,
        mmap::initialize,
        posix::initialize,
        queue::initialize,
        resource::initialize,
        sharing::initialize_memory,
        sharing::initialize_semaphores,
        signal::initialize,
        subprocess::initialize,
        termios::initialize,
        thread::initialize,
        time::initialize,
    ];
    sidewinder_builtins::system::register_modules(cx, modules);
    signal::install(cx);
}
