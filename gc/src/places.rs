//! Where an object's values are. Invariant: its layout and its header say so, except in a [`Traced`](crate::Traced)
//! payload, which shows its own.

use crate::collect::Visitor;
use crate::handle::Reference;
use crate::layout::{Layout, Tracing};
use crate::{Record, Value, native};
use std::num::NonZeroU64;
use std::ops::Range;

pub(crate) const ALL_WORDS: Range<usize> = 0..usize::MAX;

/// All that the collector needs to know of the commonest objects, which have no items and are traced strongly. Bit `i` is set
/// if word `i` is a value, and the highest bit is just past the end.
#[derive(Clone, Copy)]
pub(crate) struct Outline(NonZeroU64);

impl Outline {
    pub fn of(layout: &Layout, slot_count: u8) -> Option<Outline> {
        let (first_slot, end) = (layout.fixed_size / 8, layout.fixed_size / 8 + usize::from(slot_count));
        let bits = || layout.value_words | (u64::MAX >> (63 - end) >> first_slot << first_slot);
        (layout.item_size == 0 && layout.tracing == Tracing::Strong && end < 64)
            .then(bits)
            .and_then(NonZeroU64::new)
            .map(Outline)
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        self.0.ilog2() as usize * 8
    }

    /// `object` has it.
    #[inline(always)]
    pub fn for_each_place(self, object: Reference, visit: impl FnMut(&mut Value)) {
        // SAFETY: the module's invariant.
        unsafe { visit_masked(object.start().cast(), self.0.get() ^ 1 << self.0.ilog2(), visit) }
    }
}

/// # Safety
/// For each bit `i` of `mask`, word `i` from `first` is a value.
#[inline(always)]
unsafe fn visit_masked(first: *mut Value, mut mask: u64, mut visit: impl FnMut(&mut Value)) {
    while mask != 0 {
        // SAFETY: the caller's promise.
        visit(unsafe { &mut *first.add(mask.trailing_zeros() as usize) });
        mask &= mask - 1;
    }
}

/// Starts to fetch the memory there.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: any address may be prefetched.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address as *const i8, std::arch::x86_64::_MM_HINT_T0)
    };
}

impl Reference {
    /// Shows `visit` the values among `words`, which count from the header, and perhaps a few beside them. The object
    /// has `layout`.
    #[inline(always)]
    pub(crate) fn for_each_place(self, layout: &Layout, words: Range<usize>, mut visit: impl FnMut(&mut Value)) {
        let (start, first) = (self.start().cast::<Value>(), layout.fixed_size / 8);
        if words.start < first {
            // SAFETY: the module's invariant.
            unsafe { visit_masked(start, layout.value_words, &mut visit) };
        }
        let run = if layout.item_value_words == 1 && layout.item_size == 8 {
            first
        } else {
            if layout.item_value_words != 0 {
                let stride = layout.item_size / 8;
                let end = words.end.saturating_sub(first).div_ceil(stride).min(self.length(layout));
                for item in words.start.saturating_sub(first) / stride..end {
                    // SAFETY: the module's invariant.
                    unsafe { visit_masked(start.add(first + item * stride), layout.item_value_words, &mut visit) };
                }
            }
            self.slots_start(layout) / 8
        };
        for word in run.max(words.start)..(self.size(layout) / 8).min(words.end) {
            // SAFETY: the module's invariant.
            visit(unsafe { &mut *start.add(word) });
        }
    }
}

/// Shows `visit` each object and each record made at run time that `node`, which is one of those, refers to. That
/// includes what it holds weakly.
pub(crate) fn for_each_referent(node: Value, visit: &mut dyn FnMut(Value)) {
    let mut visit_traced = |value: Value| {
        if value.is_traced() {
            visit(value);
        }
    };
    let Some(object) = node.object() else { return Record::from_word(node).for_each_referent(visit_traced) };
    let (reference, layout) = (object.reference(), object.layout());
    visit_traced(object.record().word());
    reference.for_each_place(layout, ALL_WORDS, |value| visit_traced(*value));
    if layout.tracing == Tracing::Custom {
        native::scan(reference, &mut Visitor::thorough(&mut |value| visit_traced(*value)));
    }
}
