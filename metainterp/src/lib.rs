//! A meta-tracing JIT for interpreters written in ordinary Rust.
//!
//! An interpreter is written once, in [`macro@traced`] functions. They run natively until a guest loop or function gets
//! hot. Then the tracer steps through the same functions, and what they do on that path becomes machine code.

extern crate self as sidewinder_metainterp;

mod anchor;
mod arithmetic;
mod counters;
mod data;
mod driver;
mod engine;
mod foreign;
mod frame;
mod function;
mod hints;
mod inspect;
mod jit;
mod jitcode;
mod machine;
mod optimize;
mod pace;
mod record;
mod report;
mod resume;
mod retire;
mod tree;

#[doc(hidden)]
pub mod portal;
#[doc(hidden)]
pub mod stage;

pub use arithmetic::*;
pub use counters::Counters;
pub use data::{Data, Static};
pub use engine::{Engine, Mode, Options, Thresholds};
pub use foreign::*;
pub use frame::{Args, Frame};
pub use function::Function;
#[doc(hidden)]
pub use function::Pointee;
pub use hints::*;
pub use inspect::{FrameObject, VirtualRef, VirtualScope, call_position, frame_object};
pub use portal::Program;
pub use report::{Statistics, statistics};
pub use sidewinder_metainterp_macros::{Data, Inline, object, residual, traced};
