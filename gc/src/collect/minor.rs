//! The minor collection, which copies the survivors to the old space. Invariant: afterwards nothing is young or remembered.
//!
//! During a major collection the copies are marked at once, and while marking goes on, so is all that the scan passes.
//! Weak references to what has died young are cleared and its finalizers made due, in the order that a major one keeps.

use super::order::Order;
use super::{Marker, Marks, RootKind, Visitor, scan_roots};
use crate::barrier::{self, Card};
use crate::finalize::Finalizers;
use crate::handle::Reference;
use crate::header::{FORWARDED, HAS_DESTINATION, NEEDS_BARRIER};
use crate::heap::Spaces;
use crate::layout::Tracing;
use crate::old::OldSpace;
use crate::places::{ALL_WORDS, Outline};
use crate::weak::Cleared;
use crate::{Handle, Value, Weak, native};
use rustc_hash::FxHashMap;
use std::ops::Range;

const CARDS_AHEAD: usize = 4;
/// Each takes a chain of ephemerons at least one link further. What a longer chain leaves undecided survives.
const EPHEMERON_ROUNDS: usize = 4;

struct Evacuator<'a> {
    nursery: Range<usize>,
    old: &'a mut OldSpace,
    destinations: &'a mut FxHashMap<u64, *mut u8>,
    marks: Option<Marks>,
    marker: Option<&'a mut Marker>,
    /// Old objects that may refer to young ones.
    pending: &'a mut Vec<Reference>,
    /// Copies whose targets have not been reached so far, and that are yet to be scanned. With `None`, all are strong.
    undecided: Option<Vec<Weak>>,
    /// The same for those that outlast finalizers.
    lasting: Vec<Weak>,
}

impl Spaces {
    pub(super) fn collect_young(&mut self) {
        self.persistents.forget_released(&self.outside);
        self.finalizers.drop_spared();
        let Spaces { nursery, old, destinations, cycle, remembered, persistents, finalizers, .. } = self;
        // SAFETY: they are about to be scanned.
        remembered.objects.iter().for_each(|object| unsafe { object.set_flag(NEEDS_BARRIER, true) });
        let (nursery, marks, pending) = (nursery.addresses(), cycle.marks(), &mut remembered.objects);
        let (marker, undecided) = (cycle.marker(), Some(Vec::new()));
        let mut evacuator =
            Evacuator { nursery, old, destinations, marks, marker, pending, undecided, lasting: Vec::new() };
        for kind in RootKind::ALL {
            scan_roots(kind, persistents, finalizers, &mut Visitor::new(false, &mut |value| evacuator.visit(value)));
        }
        evacuator.scan_cards(&remembered.cards);
        remembered.cards.clear();
        evacuator.drain();
        let callbacks = evacuator.decide_weak_references();
        finalizers.make_callbacks_due(callbacks);
        evacuator.resurrect(finalizers);
        evacuator.decide_lasting_references();
        self.destinations.clear();
        self.remembered.reset();
        self.statistics.allocated_bytes += self.nursery.used() as u64;
        self.statistics.minor_collections += 1;
        self.nursery.reset();
    }
}

impl Evacuator<'_> {
    #[inline(never)]
    fn drain(&mut self) {
        while let Some(object) = self.pending.pop() {
            self.scan_whole(object);
        }
    }

    /// Whether it is young, and has not been copied.
    #[inline]
    fn is_unreached(&self, value: Value) -> bool {
        let young = value.object().filter(|_| self.nursery.contains(&(value.bits() as usize)));
        young.is_some_and(|object| !object.reference().has_flag(FORWARDED))
    }

    /// Says whether it has put off the scan of `weak`.
    fn defer(&mut self, weak: Weak) -> bool {
        let (target, _, mut argument) = weak.parts();
        let is_doubtful = self.is_unreached(target);
        let list = if weak.is_lasting() { Some(&mut self.lasting) } else { self.undecided.as_mut() };
        let Some(list) = list.filter(|_| is_doubtful) else { return false };
        list.push(weak);
        self.visit(&mut argument);
        true
    }

    /// Clears those whose targets have died, and returns their callbacks.
    fn decide_weak_references(&mut self) -> Vec<Cleared> {
        let is_settled = (0..EPHEMERON_ROUNDS).any(|_| {
            let (dead, alive): (Vec<_>, Vec<_>) =
                self.undecided.iter().flatten().copied().partition(|weak: &Weak| self.is_unreached(weak.parts().0));
            self.undecided = Some(dead);
            alive.into_iter().for_each(|weak| self.scan(weak.reference(), ALL_WORDS));
            let has_copied = !self.pending.is_empty();
            self.drain();
            !has_copied
        });
        let mut callbacks = Vec::new();
        for weak in self.undecided.take().into_iter().flatten() {
            callbacks.extend(is_settled.then(|| weak.clear()).flatten());
            self.scan(weak.reference(), ALL_WORDS);
        }
        callbacks.iter_mut().for_each(|cleared| self.visit(&mut cleared.callback.argument));
        self.drain();
        callbacks
    }

    fn decide_lasting_references(&mut self) {
        for weak in std::mem::take(&mut self.lasting) {
            if self.is_unreached(weak.parts().0) {
                weak.clear();
            }
            self.scan(weak.reference(), ALL_WORDS);
        }
    }

    /// Copies the dead that have finalizers, with all that they reach, and makes those due.
    fn resurrect(&mut self, finalizers: &mut Finalizers) {
        let (doomed, mut alive): (Vec<_>, Vec<_>) =
            finalizers.recent.drain(..).partition(|pending| self.is_unreached(pending.argument));
        let mut order = Order::new(doomed);
        order.search(|node| self.is_unreached(node), drop, &mut { usize::MAX });
        let mut doomed = order.finish();
        doomed.iter_mut().chain(&mut alive).for_each(|pending| self.visit(&mut pending.argument));
        self.drain();
        finalizers.watched.extend(alive);
        finalizers.make_due(doomed);
    }

    /// Each card, and each mark that it leads to, is likely a cache miss, so they are fetched ahead.
    fn scan_cards(&mut self, cards: &[Card]) {
        for (index, card) in cards.iter().enumerate() {
            cards.get(index + 2 * CARDS_AHEAD).into_iter().for_each(|card| card.prefetch());
            if let Some((marker, &next @ Card { object, .. })) =
                self.marker.as_ref().zip(cards.get(index + CARDS_AHEAD))
            {
                object.for_each_place(object.layout(), next.words(), |value| marker.marks.prefetch(*value));
            }
            card.set_dirty(false);
            self.scan(card.object, card.words());
        }
    }

    #[inline(always)]
    fn scan_whole(&mut self, object: Reference) {
        let Some(outline) = object.outline() else {
            if !Weak::of(object.value()).is_some_and(|weak| self.defer(weak)) {
                self.scan(object, ALL_WORDS);
            }
            return;
        };
        self.marker.iter_mut().for_each(|marker| marker.shade(object.record().word()));
        outline.for_each_place(object, |value| self.visit(value));
    }

    #[inline(always)]
    fn scan(&mut self, object: Reference, words: Range<usize>) {
        let layout = object.layout();
        self.marker.iter_mut().for_each(|marker| marker.shade(object.record().word()));
        object.for_each_place(layout, words, |value| self.visit(value));
        if layout.tracing == Tracing::Custom {
            // A coroutine may have traded the stack that the marker saw for one that it has not.
            let is_thorough = self.marker.is_some();
            native::scan(object, &mut Visitor::new(is_thorough, &mut |value| self.visit(value)));
        }
    }

    #[inline(always)]
    fn visit(&mut self, value: &mut Value) {
        if let Some(object) = value.object().filter(|_| self.nursery.contains(&(value.bits() as usize))) {
            *value = self.evacuate(object.reference()).value();
        } else if let Some(marker) = &mut self.marker {
            marker.shade(*value);
        }
    }

    #[inline(always)]
    fn evacuate(&mut self, object: Reference) -> Reference {
        let forwarding = object.start().cast::<u64>();
        // SAFETY: the object is in the nursery, so it is intact or forwarded. Its new cell is at least its size.
        unsafe {
            let header = forwarding.read();
            if object.has_flag(FORWARDED) {
                return Reference::at((header - u64::from(FORWARDED)) as *mut u8);
            }
            let size = object.outline().map_or_else(|| object.size(object.layout()), Outline::size);
            let cell = if object.has_flag(HAS_DESTINATION) {
                self.destinations[&object.bits()]
            } else {
                self.old.allocate(size).expect("out of memory during a collection").0
            };
            copy(object.start(), cell, size);
            cell.cast::<u64>().write(header & !u64::from(HAS_DESTINATION) | u64::from(barrier::flags_for(size)));
            forwarding.write(cell as u64 + u64::from(FORWARDED));
            let copy = Reference::at(cell);
            self.marks.into_iter().for_each(|marks| _ = marks.insert(copy.value()));
            self.pending.push(copy);
            copy
        }
    }
}

/// Most objects are a few words, for which two moves that may overlap cost less than a call to `memcpy`.
///
/// # Safety
/// Both have `size` bytes, which is at least 8, and they are apart.
#[inline(always)]
unsafe fn copy(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        let both_ends = |width: usize| {
            to.copy_from_nonoverlapping(from, width);
            to.add(size - width).copy_from_nonoverlapping(from.add(size - width), width);
        };
        match size {
            ..16 => both_ends(8),
            16..=32 => both_ends(16),
            33..=64 => both_ends(32),
            _ => to.copy_from_nonoverlapping(from, size),
        }
    }
}
