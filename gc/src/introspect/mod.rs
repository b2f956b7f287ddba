//! Looking at the heap: what is in it, what keeps each thing there, and what collecting has cost.
//!
//! Invariant: what describes the whole heap starts with a full collection, so it shows only what is alive.

mod dump;
mod pauses;

pub use dump::DUMP_VERSION;
pub use pauses::Pauses;

use crate::collect::{Cycle, RootKind, Visitor, scan_roots};
use crate::cx::Cx;
use crate::handle::Reference;
use crate::header::UNFINISHED;
use crate::heap::{self, shared};
use crate::places::for_each_referent;
use crate::{Object, Record, Value, Weak};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// Counts and sizes of one heap.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// Ever.
    pub minor_collections: u64,
    /// Those that have ended.
    pub major_collections: u64,
    /// By the program, ever.
    pub allocated_bytes: u64,
    /// What the last major collection found alive, external memory included.
    pub live_bytes: usize,
    /// What the old space has now, and that is not known to be garbage.
    pub old_bytes: usize,
    /// See [`ExternalMemory`](crate::ExternalMemory).
    pub external_bytes: usize,
    /// The pages of the old space that have not been returned to the system.
    pub held_bytes: usize,
    /// Those that were made at run time, and have not been freed.
    pub records: usize,
    /// Whether a major collection is under way.
    pub is_collecting: bool,
}

/// Of the heap that this thread has entered.
pub fn statistics() -> Statistics {
    heap::with(|spaces| Statistics {
        allocated_bytes: spaces.statistics.allocated_bytes + spaces.nursery.used() as u64,
        old_bytes: spaces.old.bytes,
        external_bytes: spaces.outside.bytes(),
        held_bytes: spaces.old.footprint(),
        records: spaces.records.dynamic.len(),
        is_collecting: !matches!(spaces.cycle, Cycle::Idle),
        ..spaces.statistics
    })
}

/// Since the heap was made, or this was last called with `restart`. Stress mode records none.
pub fn pauses(restart: bool) -> Pauses {
    heap::with(
        |spaces| if restart { std::mem::replace(&mut spaces.pauses, Pauses::new()) } else { spaces.pauses.clone() },
    )
}

/// The instances of the records that have one name.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct TypeCount {
    /// What the namer has called it.
    pub name: String,
    /// Of its objects.
    pub count: usize,
    /// What those take themselves.
    pub bytes: usize,
}

/// Names records. A guest that does not [describe](Record::describe) its own can give another than [`Record::name`].
pub type Namer = fn(Record) -> String;

/// Right after a full collection.
fn for_each_object(mut visit: impl FnMut(Object)) {
    for start in heap::with(|spaces| spaces.old.survivors()) {
        // SAFETY: it has survived, and nothing collects meanwhile.
        visit(unsafe { Reference::at(start as *mut u8) }.object());
    }
}

fn finished_object(node: Value) -> Option<Object> {
    node.object().filter(|object| !object.reference().has_flag(UNFINISHED))
}

/// With records among them.
fn root_values(kind: RootKind) -> Vec<Value> {
    let mut found = Vec::new();
    heap::with(|spaces| {
        let note = &mut |value: &mut Value| found.push(*value);
        let visitor = &mut Visitor::thorough(note);
        spaces.persistents.forget_released(&spaces.outside);
        scan_roots(kind, &mut spaces.persistents, &mut spaces.finalizers, visitor);
        shared()
            .host
            .iter()
            .filter(|_| kind == RootKind::Jit)
            .for_each(|host| host.scan_dependents(&|_| true, visitor));
    });
    found
}

/// What `node` keeps alive, with records among them.
fn strong_referents(node: Value) -> Vec<Value> {
    let mut found = Vec::new();
    match Weak::of(node) {
        Some(weak) => {
            found.extend(weak.dependent().into_iter().chain([weak.parts().2]).filter(|value| value.is_traced()))
        }
        None => for_each_referent(node, &mut |value| found.push(value)),
    }
    found
}

impl Cx {
    /// The live objects by type, those with the most bytes first.
    pub fn census(self, name: Namer) -> Vec<TypeCount> {
        self.collect();
        let (mut by_record, mut by_name) = (FxHashMap::<Record, (usize, usize)>::default(), FxHashMap::default());
        for_each_object(|object| {
            let (count, bytes) = by_record.entry(object.record()).or_default();
            (*count, *bytes) = (*count + 1, *bytes + object.size());
        });
        for (record, (count, bytes)) in by_record {
            let sums: &mut (usize, usize) = by_name.entry(name(record)).or_default();
            *sums = (sums.0 + count, sums.1 + bytes);
        }
        let mut types: Vec<_> =
            by_name.into_iter().map(|(name, (count, bytes))| TypeCount { name, count, bytes }).collect();
        types.sort_by_cached_key(|ty| (Reverse(ty.bytes), ty.name.clone()));
        types
    }

    /// The objects that roots of this kind refer to, each as often as they do. Only read them: a trace that is being
    /// recorded may take some for its own.
    pub fn roots(self, kind: RootKind) -> Vec<Object> {
        root_values(kind).into_iter().filter_map(finished_object).collect()
    }
}

impl Object {
    /// The objects that it keeps alive, except through its record.
    ///
    /// # Panics
    /// If it is a [`Traced`](crate::Traced) that is borrowed.
    pub fn referents(self) -> Vec<Object> {
        strong_referents(self.value()).into_iter().filter_map(finished_object).collect()
    }
}
