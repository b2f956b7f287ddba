//! All that the summary and the page are made from. Invariant: it keeps alive each program that it has a position in.

use super::listing::Story;
use super::program::Location;
use super::sampler::{Activity, Sample, Samples};
use crate::machine::GuestCall;
use crate::portal::Position;
use rustc_hash::{FxHashMap, FxHashSet};
use sidewinder_gc::Visitor;
use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::atomic::Ordering::SeqCst;

pub(crate) struct Profile {
    pub(super) samples: Samples,
    counts: RefCell<Counts>,
}

#[derive(Default)]
pub(super) struct Counts {
    /// In the order that they were compiled.
    pub stories: Vec<Rc<Story>>,
    /// Of those that have code now: their indices, by where that starts.
    by_address: BTreeMap<usize, usize>,
    pub spots: FxHashMap<Spot, u64>,
    /// By the trace and the guard's number.
    pub exits: FxHashMap<(*const Story, u32), Failures>,
    /// Aborts and invalidations.
    pub setbacks: FxHashMap<(Position, String), u64>,
    programs: FxHashSet<Position>,
}

/// What a sample is counted under.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Spot {
    pub activity: Activity,
    pub position: Option<Position>,
    /// The index of a story, and of the instruction in its trace if that is known.
    pub place: Option<(usize, Option<usize>)>,
}

pub(super) struct Failures {
    pub position: Position,
    /// That of the first, or `None` for a poll.
    pub reason: Option<String>,
    pub count: u64,
}

impl Counts {
    fn keep(&mut self, position: Position) {
        self.programs.insert(Position { pc: 0, ..position });
    }

    fn place_of(&self, address: usize) -> Option<(usize, Option<usize>)> {
        let (_, &index) = self.by_address.range(..=address).next_back()?;
        let code = self.stories[index].machine_code.as_ref().filter(|code| code.addresses.contains(&address))?;
        Some((index, code.instruction_at(address)))
    }

    fn add_sample(&mut self, Sample { activity, position, addresses }: Sample) {
        let [inside, waiting] =
            addresses.map_or([None; 2], |addresses| addresses.map(|address| self.place_of(address)));
        let (activity, place) = match activity {
            Activity::Interpreter if inside.is_some() => (Activity::Compiled, inside),
            Activity::Interpreter if waiting.is_some() => (Activity::RuntimeCall, waiting),
            // On the way in or out, or on the reference CPU.
            Activity::Interpreter if addresses.is_some() => (Activity::Compiled, None),
            _ => (activity, None),
        };
        let in_trace = place.map(|(story, index)| {
            index.map_or(self.stories[story].start, |index| self.stories[story].position_of(index))
        });
        position.into_iter().for_each(|position| self.keep(position));
        *self.spots.entry(Spot { activity, position: in_trace.or(position), place }).or_default() += 1;
    }

    pub fn sample_count(&self) -> u64 {
        self.spots.values().sum()
    }

    /// The samples under each key, the most first.
    pub fn ranked<K: Hash + Ord>(&self, key: impl Fn(&Spot, Option<Location>) -> Option<K>) -> Vec<(K, u64)> {
        rank(
            self.spots
                .iter()
                .filter_map(|(spot, &count)| Some((key(spot, spot.position.map(Position::locate))?, count))),
        )
    }
}

/// Adds up the counts of equal keys, and puts the highest first.
pub(super) fn rank<K: Hash + Ord>(counts: impl Iterator<Item = (K, u64)>) -> Vec<(K, u64)> {
    let mut totals: FxHashMap<K, u64> = FxHashMap::default();
    counts.for_each(|(key, count)| *totals.entry(key).or_default() += count);
    let mut ranked: Vec<_> = totals.into_iter().collect();
    ranked.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    ranked
}

impl Profile {
    pub(super) fn new() -> Profile {
        Profile { samples: Samples::new(), counts: RefCell::default() }
    }

    pub(super) fn take_samples(&self) {
        self.samples.drain(|sample| self.counts.borrow_mut().add_sample(sample));
    }

    /// For a major collection.
    pub fn scan(&self, visitor: &mut Visitor) {
        self.take_samples();
        self.counts.borrow().programs.iter().for_each(|position| visitor.visit(&mut position.program()));
    }

    /// Writing a report is not a part of it.
    pub(super) fn read<R>(&self, report: impl FnOnce(Ref<Counts>) -> R) -> R {
        self.samples.is_paused.store(true, SeqCst);
        self.take_samples();
        let result = report(self.counts.borrow());
        self.samples.is_paused.store(false, SeqCst);
        result
    }

    pub(super) fn add_trace(&self, story: &Rc<Story>) {
        let counts = &mut *self.counts.borrow_mut();
        counts.keep(story.start);
        story.notes.iter().filter_map(|(_, note)| note.position()).for_each(|position| counts.keep(position));
        counts.by_address.extend(story.machine_code.as_ref().map(|code| (code.addresses.start, counts.stories.len())));
        counts.stories.push(story.clone());
    }

    pub(super) fn remove_code(&self, story: &Story) {
        self.take_samples();
        story
            .machine_code
            .iter()
            .for_each(|code| _ = self.counts.borrow_mut().by_address.remove(&code.addresses.start));
    }

    pub(super) fn add_exit(&self, story: &Rc<Story>, guard: u32, call: GuestCall) {
        let counts = &mut *self.counts.borrow_mut();
        let first = || Failures { position: call.position, reason: story.reason(guard, call), count: 0 };
        let failures = counts.exits.entry((Rc::as_ptr(story), guard)).or_insert_with(first);
        failures.count += 1;
        if failures.count == 1 {
            counts.keep(call.position);
        }
    }

    pub(super) fn add_setback(&self, position: Position, reason: String) {
        let counts = &mut *self.counts.borrow_mut();
        counts.keep(position);
        *counts.setbacks.entry((position, reason)).or_default() += 1;
    }
}
