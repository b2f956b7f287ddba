//! Python 3.14 on a meta-tracing JIT, to embed in a Rust program. Start at [`Python`].
//!
//! ```
#![doc = include_str!("../examples/embed.rs")]
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[doc(hidden)]
pub mod command;
mod embedding;
mod lifetime;

pub use embedding::{Error, Interrupter, Object, Python, Value};
pub use sidewinder_metainterp::{Mode, Options};
