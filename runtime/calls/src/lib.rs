//! What the modules that reach the operating system share. Invariant: a call that may wait lets other threads run meanwhile,
//! and runs signal handlers if it is interrupted.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod arguments;
mod buffers;
mod calling;
mod idling;
mod lock;
mod numbers;
mod reclaiming;
mod writers;

pub use arguments::{Descriptor, OsPath, c_text, fspath};
pub use buffers::{Writable, slice_of, to_bytes, to_vec};
pub use calling::{NO_PATHS, checked, last_error, system_call, transfer};
pub use lock::{Handlers, Lock};
pub use numbers::*;
pub use reclaiming::{note_closed, note_opened, prepare_to_start_program};
pub use writers::{Flusher, flush_writers, flush_writers_with, forget_writers, note_writer};

/// Libc's constants of these names, for `Module::add_numbers`.
#[macro_export]
macro_rules! libc_constants {
    ($($NAME:ident)*) => { &[$((stringify!($NAME), libc::$NAME as i64)),*] };
}
