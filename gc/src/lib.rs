//! A moving, generational collector for interpreters, with automatic and precise rooting.
//!
//! Invariant: only a call that passes `cx` may collect. [`macro@collects`] roots what is live across each such call,
//! and all other code, allocation included, is plain Rust with nothing to root.
//!
//! ```
//! use sidewinder_gc::{Config, Heap, Value, collects, entry, object};
//!
//! #[object]
//! struct Pair {
//!     first: Value,
//!     rest: Option<Pair>,
//! }
//!
//! #[collects]
//! fn count_down(cx: Cx, start: i32) -> Option<i64> {
//!     let mut list = None;
//!     for n in 0..=start {
//!         list = Some(Pair::new(Value::from_i32(n), list));
//!         cx.collect(); // moves the new pair, and updates `list`
//!     }
//!     list?.rest()?.first().int()
//! }
//!
//! assert_eq!(Heap::new(Config::default()).unwrap().enter(entry!(count_down), 10), Some(9));
//! ```

extern crate self as sidewinder_gc;

mod collect;
mod cx;
mod handle;
mod header;
mod heap;
mod items;
mod layout;
mod native;
mod nursery;
mod old_space;
mod record;
mod root;
mod shadow_stack;
mod thread;
mod value;

pub use collect::Visitor;
pub use cx::Entry;
pub use handle::{Handle, Object, Stored, Zeroable};
pub use heap::{Config, Heap, Statistics, globals, set_globals, statistics};
pub use items::{Array, Items};
pub use native::Native;
pub use record::Record;
pub use root::{Plain, Root, RootedInPlace, Scan};
pub use sidewinder_gc_macros::{Root, collects, object};
pub use value::Value;

/// What the macros and a JIT need: the heap's representation, without its safety. An interpreter never names these.
#[doc(hidden)]
pub mod raw {
    pub use crate::cx::Cx;
    pub use crate::handle::Reference;
    pub use crate::header::Header;
    pub use crate::heap::{allocate, allocate_polling, is_young, promote_all, remember};
    pub use crate::layout::{Field, ItemField, LAYOUTS, Layout};
    pub use crate::record::table as record_table;
    pub use crate::root::{InPlace, Probe, ProbeFallback, require_rooted_in_place};
    pub use crate::shadow_stack::{Roots, with_roots};
    pub use crate::thread::{Thread, thread};
    pub use crate::value::tags;
    pub use linkme;

    pub mod header {
        pub use crate::header::*;
    }

    pub mod thread {
        pub use crate::thread::*;
    }
}
