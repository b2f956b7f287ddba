//! Python's objects, the protocols that act on them, and the interpreter.
//!
//! This crate is a part of the `sidewinder` command, not an API: what is public here is for the crates that define the
//! builtins and the modules. It knows how objects are represented, and leaves their methods to those crates.

extern crate self as sidewinder_core;

pub mod builtin;
mod errors;
mod interpreter;
mod names;
mod objects;
mod protocols;
mod state;
mod types;

pub use errors::*;
pub use interpreter::{awaited_iterator, catches};
pub use names::Name;
pub use objects::*;
pub use protocols::*;
pub use sidewinder_core_macros::builtin;
pub use state::{Vm, boot, define_intrinsic, vm};
pub use types::{ClassSpec, Type};

/// What nearly every file of the runtime uses.
pub mod prelude {
    pub use crate::builtin::{Definition, FromValue, IntoValue, Keywords};
    pub use crate::errors::*;
    pub use crate::objects::*;
    pub use crate::protocols::*;
    pub use crate::{ClassSpec, Name, Type, define_intrinsics, definitions, vm};
    pub use sidewinder_core_macros::builtin;
    pub use sidewinder_gc::{Record, Root, Value, collects};
    pub use sidewinder_metainterp::{
        Args, Data, Frame, FrameObject, Static, is_constant, object, promote, residual, traced, tracing, try_promote,
    };
}
