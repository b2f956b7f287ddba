//! A moving, generational, incremental collector for interpreters, with automatic and precise rooting.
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

mod address_space;
mod allocate;
mod barrier;
mod collect;
mod cushion;
mod cx;
mod draft;
mod finalize;
mod handle;
mod header;
mod heap;
mod interrupt;
mod introspect;
mod items;
mod layout;
mod limit;
mod native;
mod nursery;
mod old;
mod persistent;
mod places;
mod record;
mod root;
mod stacks;
mod thread;
mod value;
mod weak;

pub use allocate::unmoving;
pub use collect::{RootKind, Visitor};
pub use cushion::Allocator;
pub use cx::{Entry, poll_is_due};
pub use draft::Draft;
pub use finalize::{Finalizer, is_finalizing_elsewhere, set_error_reporter};
pub use handle::{Downcast, Handle, Object, Stored, Zeroable};
pub use heap::{Config, Heap, globals, set_globals};
pub use interrupt::{Interrupter, take_interrupt};
pub use introspect::{DUMP_VERSION, Namer, Pauses, Statistics, TypeCount, pauses, statistics};
pub use items::{Array, Items};
pub use limit::{OutOfMemory, check_limit, could_take, max_size, set_max_size};
pub use native::{Native, Traced};
pub use persistent::{ExternalMemory, Persistent, Pinned};
pub use record::{Description, Hooks, Record};
pub use root::{Plain, Root, RootedInPlace, Scan};
pub use sidewinder_gc_macros::{Root, collects, object};
pub use stacks::{Coroutine, NotResumable, Resumed, set_switch_interval, switch_interval};
pub use value::Value;
pub use weak::{Weak, WeakTable};

/// What the macros and a JIT need: the heap's representation, without its safety. An interpreter never names these.
#[doc(hidden)]
pub mod raw {
    pub use crate::address_space::{Reservation, affordable, fit_heap_within};
    pub use crate::allocate::{Request, allocate, allocate_polling, is_inline};
    pub use crate::barrier::{CARD_SIZE, remember};
    pub use crate::collect::{hasten_major_collection, promote_all, verify};
    pub use crate::cx::Cx;
    pub use crate::handle::{Reference, zero};
    pub use crate::header::Header;
    pub use crate::heap::{Host, is_young};
    pub use crate::layout::{Field, ItemField, LAYOUTS, Layout, Tracing};
    pub use crate::record::table as record_table;
    pub use crate::root::{InPlace, Probe, ProbeFallback, require_rooted_in_place};
    pub use crate::stacks::{Checkpoint, Roots, Stack, find_in_threads, for_each_stack, with_roots};
    pub use crate::thread::{Thread, thread};
    pub use crate::value::{is_traced, tags};
    pub use linkme;

    pub mod header {
        pub use crate::header::*;
    }

    pub mod thread {
        pub use crate::thread::*;
    }
}
