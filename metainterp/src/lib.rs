//! A meta-tracing JIT for interpreters written in ordinary Rust.
//!
//! An interpreter is written once, in [`macro@traced`] functions. They run natively until a guest loop or function gets
//! hot. Then the tracer steps through the same functions, and what they do on that path becomes machine code.

extern crate self as sidewinder_metainterp;

mod anchor;
mod data;
mod driver;
mod engine;
mod frame;
mod function;
mod hints;
mod jit;
mod jitcode;
mod machine;
mod optimize;
mod record;
mod report;
mod resume;

#[doc(hidden)]
pub mod portal;
#[doc(hidden)]
pub mod stage;

pub use data::{Data, Static};
pub use engine::{Engine, Mode, Options};
pub use frame::{Args, Frame};
pub use function::Function;
#[doc(hidden)]
pub use function::Pointee;
pub use hints::*;
pub use portal::{Counters, Program};
pub use report::{Statistics, statistics};
pub use sidewinder_metainterp_macros::{Data, object, residual, traced};
