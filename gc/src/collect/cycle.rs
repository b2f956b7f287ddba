//! The phases of a major collection. Invariant: once marking has ended, all that the program can reach is marked, so the
//! later phases can take their time over the rest.

use super::mark::OBJECT_EFFORT;
use super::order::Order;
use super::{Marker, Marks, RootKind, Visitor, scan_roots};
use crate::finalize::Pending;
use crate::heap::{Spaces, shared};
use crate::thread::thread;
use crate::weak::Cleared;
use crate::{Value, Weak, native};

/// A guess at what a destructor costs, in the marker's units.
const DESTRUCTOR_EFFORT: usize = 512;

pub(crate) enum Cycle {
    Idle,
    Marking(Box<Marker>),
    /// What becomes of the unmarked. Meanwhile, new objects are marked at once.
    Deciding(Marks, Decision),
    Sweeping,
    /// Returning free pages to the system.
    Releasing,
}

/// In order. A number counts the entries of a list that have been kept so far.
pub(crate) enum Decision {
    ClearingWeak(Vec<Weak>, Vec<Cleared>),
    FindingFinalizable(usize, Vec<Pending>),
    /// This marks all that their finalizers can reach.
    OrderingFinalizable(Box<Order>),
    ClearingLasting,
    RunningDestructors(usize),
    FreeingRecords(usize),
}

impl Cycle {
    /// While new objects must be marked.
    pub fn marks(&self) -> Option<Marks> {
        match self {
            Cycle::Marking(marker) => Some(marker.marks),
            Cycle::Deciding(marks, _) => Some(*marks),
            _ => None,
        }
    }

    pub fn marker(&mut self) -> Option<&mut Marker> {
        if let Cycle::Marking(marker) = self { Some(marker) } else { None }
    }

    pub fn is_marking(&self) -> bool {
        matches!(self, Cycle::Marking(_))
    }

    /// Once marking has ended, and until the sweep. A weak reference to what is not marked must then read as cleared.
    pub fn final_marks(&self) -> Option<Marks> {
        if let Cycle::Deciding(marks, _) = self { Some(*marks) } else { None }
    }
}

/// Goes on through `list`, and gives `remove` the entries that `keeps` refuses. `remove` returns its effort. Says whether it
/// has reached the end.
fn sift<T>(
    (list, kept): (&mut Vec<T>, &mut usize),
    budget: &mut usize,
    keeps: impl Fn(&T) -> bool,
    mut remove: impl FnMut(T) -> usize,
) -> bool {
    while *budget > 0 && *kept < list.len() {
        let mut effort = OBJECT_EFFORT;
        if keeps(&list[*kept]) {
            *kept += 1;
        } else {
            effort += remove(list.swap_remove(*kept));
        }
        *budget = budget.saturating_sub(effort);
    }
    *kept == list.len()
}

impl Spaces {
    /// Starts a cycle, or goes on with it, for about `budget`. In stress mode it stops after each phase.
    pub(super) fn advance(&mut self, mut budget: usize) {
        self.pace.pay(budget);
        while self.work(&mut budget) {
            self.cycle = self.next_phase();
            if self.stress || matches!(self.cycle, Cycle::Idle) {
                break;
            }
        }
    }

    /// Returns whether the phase is over.
    fn work(&mut self, budget: &mut usize) -> bool {
        match &mut self.cycle {
            Cycle::Idle => true,
            Cycle::Marking(marker) => marker.drain(budget) && self.try_to_end_marking(budget),
            Cycle::Deciding(marks, Decision::ClearingWeak(undecided, cleared)) => sift(
                (undecided, &mut 0),
                budget,
                |_| false,
                |weak| {
                    if weak.is_lasting() {
                        self.finalizers.lasting.push(weak);
                    } else if !marks.contains(weak.parts().0) {
                        cleared.extend(weak.clear());
                    }
                    OBJECT_EFFORT
                },
            ),
            Cycle::Deciding(marks, Decision::FindingFinalizable(kept, doomed)) => sift(
                (&mut self.finalizers.watched, kept),
                budget,
                |pending| marks.contains(pending.argument),
                |pending| {
                    doomed.push(pending);
                    0
                },
            ),
            Cycle::Deciding(marks, Decision::OrderingFinalizable(order)) => {
                order.search(|node| !marks.contains(node), |node| _ = marks.insert(node), budget)
            }
            Cycle::Deciding(marks, Decision::ClearingLasting) => sift(
                (&mut self.finalizers.lasting, &mut 0),
                budget,
                |_| false,
                |weak| {
                    if !marks.contains(weak.parts().0) {
                        weak.clear();
                    }
                    0
                },
            ),
            Cycle::Deciding(marks, Decision::RunningDestructors(kept)) => {
                let globals = thread().globals.take();
                let is_over = sift(
                    (&mut self.natives, kept),
                    budget,
                    |object| marks.contains(object.value()),
                    |object| {
                        // SAFETY: it is unreachable, and has left the list.
                        unsafe { native::destroy(object) };
                        DESTRUCTOR_EFFORT
                    },
                );
                thread().globals.set(globals);
                is_over
            }
            Cycle::Deciding(marks, Decision::FreeingRecords(kept)) => {
                let mut all = std::mem::take(&mut self.records.dynamic);
                let is_over = sift(
                    (&mut all, kept),
                    budget,
                    |record| marks.contains(record.word()),
                    |record| {
                        // SAFETY: nothing reachable holds it.
                        unsafe { self.records.free(record) };
                        DESTRUCTOR_EFFORT
                    },
                );
                self.records.dynamic = all;
                is_over
            }
            Cycle::Sweeping => self.old.sweep(budget),
            Cycle::Releasing => self.old.release(self.pace.allowance, *budget),
        }
    }

    fn next_phase(&mut self) -> Cycle {
        use Decision::*;
        // A cell that is kept for a young object has no mark until that moves in.
        if matches!(self.cycle, Cycle::Deciding(_, FreeingRecords(_))) && !self.destinations.is_empty() {
            self.collect_young();
        }
        match std::mem::replace(&mut self.cycle, Cycle::Idle) {
            Cycle::Idle => {
                self.begin_pacing();
                self.records.epoch = self.records.epoch.wrapping_add(1);
                let mut marker = Box::new(Marker::new(Marks { bits: self.old.marks(), epoch: self.records.epoch }));
                self.shade_roots(&mut marker);
                Cycle::Marking(marker)
            }
            Cycle::Marking(marker) => {
                shared().host.iter().for_each(|host| host.marking_ended(&|value| marker.marks.contains(value)));
                Cycle::Deciding(marker.marks, ClearingWeak(marker.undecided, Vec::new()))
            }
            Cycle::Deciding(marks, ClearingWeak(_, cleared)) => {
                self.finalizers.make_callbacks_due(cleared);
                Cycle::Deciding(marks, FindingFinalizable(0, Vec::new()))
            }
            Cycle::Deciding(marks, FindingFinalizable(_, doomed)) => {
                Cycle::Deciding(marks, OrderingFinalizable(Box::new(Order::new(doomed))))
            }
            Cycle::Deciding(marks, OrderingFinalizable(order)) => {
                self.finalizers.make_due(order.finish());
                Cycle::Deciding(marks, ClearingLasting)
            }
            Cycle::Deciding(marks, ClearingLasting) => Cycle::Deciding(marks, RunningDestructors(0)),
            Cycle::Deciding(marks, RunningDestructors(_)) => Cycle::Deciding(marks, FreeingRecords(0)),
            Cycle::Deciding(_, FreeingRecords(_)) => {
                self.old.begin_sweep();
                Cycle::Sweeping
            }
            Cycle::Sweeping => {
                self.old.end_sweep();
                self.end_pacing();
                self.statistics.major_collections += 1;
                Cycle::Releasing
            }
            Cycle::Releasing => Cycle::Idle,
        }
    }

    fn shade_roots(&mut self, marker: &mut Marker) {
        self.persistents.forget_released(&self.outside);
        for kind in RootKind::ALL {
            let shade = &mut |value: &mut Value| marker.shade(*value);
            scan_roots(kind, &mut self.persistents, &mut self.finalizers, &mut Visitor::thorough(shade));
        }
    }

    /// Roots have no barrier, so they are scanned again, and marking is over only if all that they add is marked before the
    /// program runs on.
    fn try_to_end_marking(&mut self, budget: &mut usize) -> bool {
        self.collect_young();
        let Cycle::Marking(mut marker) = std::mem::replace(&mut self.cycle, Cycle::Idle) else {
            unreachable!("it is marking")
        };
        self.shade_roots(&mut marker);
        let (marks, mut is_over) = (marker.marks, false);
        while !is_over && marker.drain(budget) {
            if let Some(host) = &shared().host {
                let shade = &mut |value: &mut Value| marker.shade(*value);
                host.scan_dependents(&|value| marks.contains(value), &mut Visitor::thorough(shade));
            }
            is_over = marker.waiting().next().is_none();
        }
        self.cycle = Cycle::Marking(marker);
        is_over
    }
}
