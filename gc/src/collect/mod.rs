//! When the collector runs, and what it does then. Invariant: it runs only in [`pause`], from a function that has `cx`.
//!
//! A minor collection empties the nursery in one go. A major one is a [`Cycle`] of short steps, between which the program
//! runs.

mod cycle;
mod mark;
mod minor;
mod order;
mod pace;
mod roots;
mod verify;

pub(crate) use cycle::Cycle;
pub(crate) use mark::{Marker, Marks};
pub(crate) use pace::Pace;
pub use pace::hasten_major_collection;
pub(crate) use roots::scan_roots;
pub use roots::{RootKind, Visitor};
pub use verify::verify;

use crate::cx::Cx;
use crate::heap::{self, Spaces};
use crate::thread::{COLLECTION_WANTED, OUT_OF_MEMORY, thread};
use rustix::time::{ClockId, clock_gettime};
use std::time::Duration;

/// In stress mode, steps of the major collection are spaced so that verifying costs about this many references a poll.
const VERIFIED_PER_POLL: usize = 16;

/// Does what is due, and leaves room for `needed` bytes in the nursery.
#[cold]
#[inline(never)]
pub(crate) fn step(cx: Cx, needed: usize) {
    let wants_verifying = pause(cx, |spaces| {
        if spaces.stress || spaces.nursery.room() < needed || spaces.remembered.is_full() {
            spaces.collect_young();
        }
        if spaces.size() > spaces.limit.next_check || heap::shared().cushion.has_been_drawn_on() {
            spaces.collect_all();
            return spaces.stress;
        }
        let budget = spaces.budget();
        budget.into_iter().for_each(|budget| spaces.advance(budget));
        spaces.stress && budget.is_some()
    });
    if wants_verifying {
        let checked = verify(cx);
        heap::with(|spaces| spaces.pace.polls_to_skip = checked / VERIFIED_PER_POLL);
    }
}

#[cold]
pub(crate) fn fully(cx: Cx) {
    pause(cx, Spaces::collect_all);
    if heap::with(|spaces| spaces.stress) {
        verify(cx);
    }
}

/// Empties the nursery, after which no existing object will ever move.
pub fn promote_all(cx: Cx) {
    pause(cx, Spaces::collect_young);
}

/// Gets past the steps in which something unreachable may still be found through a table.
pub(crate) fn settle(cx: Cx) {
    if heap::with(|spaces| matches!(spaces.cycle, Cycle::Deciding(..))) {
        pause(cx, Spaces::finish_cycle);
    }
}

impl Spaces {
    fn collect_all(&mut self) {
        self.collect_young();
        // One that is under way may have marked what has died since.
        self.finish_cycle();
        self.finalizers.reconsider();
        self.pace.allowance = 0;
        self.advance(usize::MAX);
        self.finish_cycle();
        if self.review_limit() & heap::shared().cushion.refill() {
            thread().take_requests(OUT_OF_MEMORY);
        } else {
            thread().request(OUT_OF_MEMORY);
        }
    }

    fn finish_cycle(&mut self) {
        while !matches!(self.cycle, Cycle::Idle) {
            self.advance(usize::MAX);
        }
    }
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("it is not negative")
}

fn pause<R>(_: Cx, action: impl FnOnce(&mut Spaces) -> R) -> R {
    thread().is_collecting.set(true);
    let (result, length) = heap::with(|spaces| {
        // Reading this clock is a system call, which stress mode cannot afford.
        let start = (!spaces.stress).then(cpu_time);
        // A destructor that allocates must not find room.
        thread().nursery_limit.set(0);
        let half_done = scopeguard::guard_on_unwind((), |()| std::process::abort());
        let result = action(spaces);
        drop(half_done);
        spaces.schedule();
        spaces.nursery.open();
        thread().take_requests(COLLECTION_WANTED);
        (result, start.map(|start| cpu_time() - start).inspect(|&length| spaces.pauses.record(length)))
    });
    thread().is_collecting.set(false);
    heap::shared().host.iter().for_each(|host| host.paused(length.unwrap_or_default()));
    result
}
