//! How each kind of Python object is represented.
//!
//! `H::of(value)` accepts instances of subclasses, which have the same layout under another record. `H::exactly(value)`
//! does not, and is what a fast path must ask, since a subclass may override anything.

mod appending;
mod binding;
mod blueprint;
mod class;
mod code;
mod consumer;
mod delegation;
mod derive;
mod descriptor;
mod dict;
mod exception;
mod finalizing;
mod frame;
mod function;
mod generator;
mod instance;
mod interning;
mod list;
mod number;
mod program;
mod scope;
mod set;
mod shape;
mod simple;
mod string;
mod weak_list;

pub use appending::end_of;
pub(crate) use appending::{Appended, add_strings, has_other_length, part_of_appended};
pub(crate) use binding::Binding;
pub(crate) use blueprint::Blueprint;
pub use class::*;
pub use code::*;
pub use consumer::*;
pub use descriptor::*;
pub use dict::*;
pub use exception::*;
pub(crate) use finalizing::watch_instance;
pub use frame::*;
pub use function::*;
pub use generator::*;
pub use instance::*;
pub(crate) use interning::Interned;
pub use list::*;
pub use number::*;
pub use scope::*;
pub use set::*;
pub(crate) use shape::Shape;
pub use simple::*;
pub use string::*;
pub use weak_list::{WeakList, weak_target};
