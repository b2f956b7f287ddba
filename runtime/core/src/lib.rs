//! Python's objects, the protocols that act on them, and the interpreter.
//!
//! This crate is a part of the `sidewinder` command, not an API: what is public here is for the crates that define the
//! builtins and the modules. It knows how objects are represented, and leaves their methods to those crates.

extern crate self as sidewinder_core;

pub mod builtin;
mod builtin_errors;
mod errors;
mod hooks;
mod interpreter;
mod names;
mod objects;
mod protocols;
mod room;
mod sources;
mod state;
mod threads;
mod types;

pub use errors::*;
pub use hooks::Hooks;
pub use interpreter::{awaited_iterator, catches};
pub use names::Name;
pub use objects::*;
pub use protocols::*;
pub use room::*;
pub use sidewinder_core_macros::builtin;
pub use sources::{Library, remember_source, source_line};
pub use state::{Vm, boot, define_intrinsic, kept_class, vm};
pub use threads::{Thread, Turn, blocking, handle_signals, poll, run_finalizers};
pub use types::{ClassSpec, Type};

/// What nearly every file of the runtime uses.
pub mod prelude {
    pub use crate::builtin::{Definition, FromValue, IntoValue, Keywords};
    pub use crate::errors::*;
    pub use crate::objects::*;
    pub use crate::protocols::*;
    pub use crate::room::*;
    pub use crate::{
        ClassSpec, Name, Type, blocking, define_intrinsics, definitions, kept_class, poll, run_finalizers, vm,
    };
    pub use sidewinder_core_macros::builtin;
    pub use sidewinder_gc::{Record, Root, Value, collects};
    pub use sidewinder_metainterp::{
        Args, Data, Frame, FrameObject, Static, is_constant, object, promote, residual, traced, tracing, try_promote,
    };
}
