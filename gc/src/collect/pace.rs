//! When a major collection starts, and how fast it goes.
//!
//! Invariant: work is owed in proportion to the heap's growth, so a cycle ends before the heap has grown by an eighth. It
//! is paid in steps of one size, which come closer together as more is owed. They grow only when that is not enough.

use super::Cycle;
use crate::heap::Spaces;
use crate::limit::Limit;
use crate::thread::thread;

/// The effort of one step. See [`OBJECT_EFFORT`](super::mark::OBJECT_EFFORT).
const QUANTUM: usize = 1 << 20;
/// The effort that is owed for each byte of growth.
const RATE: usize = 8;
/// A cycle starts when the heap has grown by this share of what is alive, or by so many nurseries.
const GROWTH_DIVISOR: usize = 2;
const LEAST_GROWTH: usize = 2;
/// The fewest bytes that are allocated between two steps.
const LEAST_INTERVAL: usize = 16 << 10;
/// The most steps in a nursery, in the phases that follow marking.
const LATER_STEPS: usize = 8;

pub(crate) struct Pace {
    /// The size at which the next cycle starts.
    trigger: usize,
    /// The heap's size when this one did, and all its growth until then.
    start: (usize, u64),
    paid: usize,
    /// How many bytes of pages are worth keeping. It falls slowly, since a heap that has been big is likely to be so again.
    pub(super) allowance: usize,
    /// In stress mode, before the next step.
    pub(super) polls_to_skip: usize,
}

/// Near the limit, cycles come sooner, so that a full collection is seldom needed.
fn growth_allowed(live: usize, nursery_size: usize, limit: usize) -> usize {
    let usual = ((live + thread().stack.size()) / GROWTH_DIVISOR).max(nursery_size * LEAST_GROWTH);
    usual.min(limit.saturating_sub(live) / 2).max(Limit::grace(limit).min(usual))
}

impl Pace {
    pub fn new(nursery_size: usize, limit: usize) -> Pace {
        Pace { trigger: growth_allowed(0, nursery_size, limit), start: (0, 0), paid: 0, allowance: 0, polls_to_skip: 0 }
    }

    pub(super) fn pay(&mut self, effort: usize) {
        self.paid = self.paid.saturating_add(effort);
    }
}

impl Spaces {
    fn all_growth(&self) -> u64 {
        self.old.allocated + self.outside.allocated()
    }

    /// Since the cycle started.
    fn growth(&self) -> usize {
        (self.all_growth() - self.pace.start.1) as usize
    }

    fn debt(&self) -> usize {
        (self.growth() * RATE).saturating_sub(self.pace.paid)
    }

    pub(super) fn begin_pacing(&mut self) {
        (self.pace.start, self.pace.paid) = ((self.size(), self.all_growth()), 0);
    }

    /// What was born during the cycle has survived it untested, so it does not count as alive.
    pub(super) fn end_pacing(&mut self) {
        let live = self.size().saturating_sub(self.growth());
        let allowed = growth_allowed(live, self.nursery.size, self.limit.size);
        self.pace.trigger = (live + allowed).max(self.size() + allowed / 4);
        // Gaps between large objects take a few megabytes, however small the heap is.
        let expected_peak = self.pace.trigger + (self.pace.trigger / RATE).max(self.nursery.size);
        self.pace.allowance = expected_peak.max(self.pace.allowance / 8 * 7);
        self.statistics.live_bytes = live;
    }

    /// For a step now, if one is due.
    pub(super) fn budget(&mut self) -> Option<usize> {
        if self.stress {
            let is_due = self.pace.polls_to_skip == 0;
            self.pace.polls_to_skip = self.pace.polls_to_skip.saturating_sub(1);
            return is_due.then(|| self.size() / 16 + 64);
        } else if matches!(self.cycle, Cycle::Idle) {
            return (self.size() > self.pace.trigger).then_some(QUANTUM);
        }
        let lateness = self.growth() * RATE / self.pace.start.0.max(QUANTUM);
        Some(QUANTUM << lateness.min(32))
    }

    /// Spreads what is owed over the rest of the nursery.
    pub(super) fn schedule(&mut self) {
        let steps = match self.cycle {
            Cycle::Idle => 0,
            Cycle::Marking(_) => self.debt() / QUANTUM,
            _ => LATER_STEPS * self.nursery.room() / self.nursery.size,
        };
        self.nursery.wake_after((self.nursery.room() / (steps + 1)).max(LEAST_INTERVAL));
    }

    /// Call when the heap has grown by other means than a minor collection.
    pub fn ask_if_behind(&self) {
        let is_behind =
            if matches!(self.cycle, Cycle::Idle) { self.size() > self.pace.trigger } else { self.debt() > QUANTUM };
        if is_behind || self.size() > self.limit.next_check {
            thread().want_collection();
        }
    }
}

/// Has one start at the next chance, unless one is under way.
pub fn hasten_major_collection() {
    crate::heap::with(|spaces| spaces.pace.trigger = 0);
    thread().want_collection();
}
