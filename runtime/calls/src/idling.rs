//! Collecting while the program waits. A thread may be waiting for what only a finalizer or a weak reference's callback will
//! do, and with nothing allocating, no collection would ever run one.
//!
//! Invariant: it collects only after a nap in which no thread allocated, and only if one has since it last did. So neither a
//! busy program nor an idle one keeps collecting.

use crate::{Deadline, NANOSECONDS};
use sidewinder_builtins::system::collect_dropped;
use sidewinder_core::prelude::*;

const FIRST_NAP: i64 = NANOSECONDS / 2;
/// Naps grow, so that many waiting threads do not keep taking the heap from a busy one.
const NAPS_PER_DOUBLING: i64 = 4;
const MOST_DOUBLINGS: i64 = 5;

#[object]
struct LastCollection {
    /// How many bytes the program had ever allocated by its end.
    allocated: u64,
    /// A collection clears the dead temporaries only of its own thread, and the main one's matter most.
    was_by_main_thread: bool,
}

/// One wait that has no timeout.
#[derive(Clone, Copy, Root)]
pub(crate) struct Vigil {
    naps: i64,
    /// As of the last nap's end.
    allocated: u64,
    /// Looking it up allocates, so that is done once.
    last: Option<LastCollection>,
}

fn allocated() -> u64 {
    sidewinder_gc::statistics().allocated_bytes
}

impl Vigil {
    pub fn begin() -> Vigil {
        Vigil { naps: 0, allocated: 0, last: None }
    }

    pub fn next_waking(self) -> Deadline {
        Deadline::after(FIRST_NAP << (self.naps / NAPS_PER_DOUBLING).min(MOST_DOUBLINGS))
    }
}

#[collects]
impl Vigil {
    pub fn after_nap(self, cx: Cx) -> Result<Vigil> {
        let last = self.last.unwrap_or_else(|| vm().extension_or("idle collection", || LastCollection::new(0, false)));
        let is_main = vm().thread() == vm().main_thread();
        let is_due = last.allocated() != allocated() || is_main && !last.was_by_main_thread();
        if is_due && self.allocated == allocated() {
            collect_dropped(cx);
            last.set_allocated(allocated());
            last.set_was_by_main_thread(is_main);
        }
        poll(cx)?;
        Ok(Vigil { naps: self.naps + 1, allocated: allocated(), last: Some(last) })
    }
}
