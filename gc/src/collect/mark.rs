//! Marking the old space, a little at a time.
//!
//! Invariant: a marked object refers to an unmarked one only while it waits here to be scanned, or is remembered. So
//! marking is over when nothing waits, right after a minor collection and a scan of the roots.

use super::Visitor;
use crate::handle::Reference;
use crate::header::{AWAITED, CARDED};
use crate::layout::Tracing;
use crate::old::Bits;
use crate::places::{ALL_WORDS, prefetch};
use crate::record::table;
use crate::{Handle, Record, Value, Weak, native};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// How many objects are being fetched from memory while one is scanned.
const PREFETCHED: usize = 8;
/// A large object is scanned in slices of so many words.
const SLICE: usize = 1024;
/// Effort is counted in bytes scanned, and this much for reaching an object.
pub(super) const OBJECT_EFFORT: usize = 32;

/// Which old objects and records one major collection has reached. Young objects count as marked.
#[derive(Clone, Copy)]
pub(crate) struct Marks {
    pub(super) bits: Bits,
    pub(super) epoch: u32,
}

impl Marks {
    #[inline(always)]
    pub fn contains(self, value: Value) -> bool {
        match value.object() {
            Some(_) => self.bits.get(value.bits() as usize),
            None => !table::is_dynamic(value.bits()) || Record::from_word(value).last_marked().get() == self.epoch,
        }
    }

    /// For a value that is about to be looked up.
    #[inline(always)]
    pub fn prefetch(self, value: Value) {
        self.bits.prefetch(value.bits() as usize);
    }

    /// Returns whether it was unmarked.
    #[inline(always)]
    pub fn insert(self, value: Value) -> bool {
        match value.object() {
            Some(_) => self.bits.set(value.bits() as usize),
            None if self.contains(value) => false,
            None => Record::from_word(value).last_marked().replace(self.epoch) != self.epoch,
        }
    }
}

pub(crate) struct Marker {
    pub marks: Marks,
    /// Marked, and yet to be scanned.
    grey: Vec<Value>,
    /// Large objects, each with its first word that is yet to be scanned.
    unfinished: Vec<(Reference, usize)>,
    /// The weak references whose targets were unmarked when they were scanned.
    pub(super) undecided: Vec<Weak>,
    /// What to mark if the object at each address is.
    dependents: FxHashMap<u64, Vec<Value>>,
}

impl Marker {
    pub(super) fn new(marks: Marks) -> Marker {
        Marker {
            marks,
            grey: Vec::new(),
            unfinished: Vec::new(),
            undecided: Vec::new(),
            dependents: FxHashMap::default(),
        }
    }

    #[inline(always)]
    pub fn shade(&mut self, value: Value) {
        if self.marks.insert(value) {
            self.grey.push(value);
        }
    }

    pub fn shade_part(&mut self, object: Reference, words: Range<usize>) {
        self.shade(object.record().word());
        object.for_each_place(object.layout(), words, |value| self.shade(*value));
    }

    /// What is marked, and not scanned to its end.
    pub(super) fn waiting(&self) -> impl Iterator<Item = Value> {
        self.grey.iter().copied().chain(self.unfinished.iter().map(|(object, _)| object.value()))
    }

    /// Returns whether nothing is left.
    pub(super) fn drain(&mut self, budget: &mut usize) -> bool {
        let (mut queue, mut head, mut tail, mut effort) = ([Value::NULL; PREFETCHED], 0, 0, 0);
        while effort < *budget {
            while tail - head < PREFETCHED
                && let Some(node) = self.grey.pop()
            {
                prefetch(node.bits() as usize);
                queue[tail % PREFETCHED] = node;
                tail += 1;
            }
            effort += if head < tail {
                head += 1;
                self.scan(queue[(head - 1) % PREFETCHED])
            } else if let Some((object, first)) = self.unfinished.pop() {
                self.scan_slice(object, first)
            } else {
                break;
            };
        }
        self.grey.extend((head..tail).map(|index| queue[index % PREFETCHED]));
        *budget = budget.saturating_sub(effort);
        self.waiting().next().is_none()
    }

    /// Returns the effort.
    #[inline(always)]
    fn scan(&mut self, node: Value) -> usize {
        let Some(object) = node.object().map(|object| object.reference()) else {
            Record::from_word(node).for_each_referent(|value| self.shade(value));
            return OBJECT_EFFORT;
        };
        self.shade(object.record().word());
        if let Some(outline) = object.outline().filter(|_| !object.has_flag(AWAITED)) {
            outline.for_each_place(object, |value| self.shade(*value));
            return OBJECT_EFFORT + outline.size();
        }
        let (layout, mut effort) = (object.layout(), OBJECT_EFFORT);
        if object.has_flag(CARDED | AWAITED) || layout.tracing != Tracing::Strong {
            return effort + self.scan_unusual(object);
        }
        object.for_each_place(layout, ALL_WORDS, |value| {
            self.shade(*value);
            effort += size_of::<Value>();
        });
        effort
    }

    #[inline(never)]
    fn scan_unusual(&mut self, object: Reference) -> usize {
        if object.has_flag(AWAITED) {
            // SAFETY: nothing waits for it any more.
            unsafe { object.set_flag(AWAITED, false) };
            self.dependents.remove(&object.bits()).into_iter().flatten().for_each(|value| self.shade(value));
        }
        let mut effort = 0;
        match object.layout().tracing {
            Tracing::Strong | Tracing::Cache => effort = self.scan_slice(object, 0),
            // SAFETY: only its layout is traced so.
            Tracing::Weak => self.scan_weak(unsafe { Weak::from_reference(object) }),
            Tracing::Custom => {
                let shade = &mut |value: &mut Value| {
                    self.shade(*value);
                    effort += size_of::<Value>();
                };
                native::scan(object, &mut Visitor::thorough(shade));
            }
        }
        effort
    }

    fn scan_slice(&mut self, object: Reference, first: usize) -> usize {
        let (layout, mut effort) = (object.layout(), 0);
        let end = if layout.item_value_words == 0 { usize::MAX } else { first + SLICE };
        let emptied =
            if layout.tracing == Tracing::Cache { layout.fixed_size..object.slots_start(layout) } else { 0..0 };
        object.for_each_place(layout, first..end, |value| {
            if emptied.contains(&((&raw const *value) as usize - object.start() as usize)) {
                *value = Value::NULL;
            }
            self.shade(*value);
            effort += size_of::<Value>();
        });
        if end < object.size(layout) / 8 {
            self.unfinished.push((object, end));
        }
        effort
    }

    fn scan_weak(&mut self, weak: Weak) {
        let (target, dependent, argument) = weak.parts();
        self.shade(argument);
        let Some(object) = target.object().filter(|_| !self.marks.contains(target)) else {
            return self.shade(dependent);
        };
        self.undecided.push(weak);
        if !self.marks.contains(dependent) {
            // SAFETY: it is about to be.
            unsafe { object.reference().set_flag(AWAITED, true) };
            self.dependents.entry(target.bits()).or_default().push(dependent);
        }
    }
}
