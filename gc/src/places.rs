//! Where an object's values are. Invariant: its layout and its header say so, except in a [`Traced`](crate::Traced)
//! payload, which shows its own.

use crate::collect::Visitor;
use crate::handle::Reference;
use crate::layout::{Layout, Tracing};
use crate::{Record, Value, native};
use std::ops::Range;

pub(crate) const ALL_WORDS: Range<usize> = 0..usize::MAX;

impl Reference {
    /// Shows `visit` the values among `words`, which count from the header, and perhaps a few beside them. The object
    /// has `layout`.
    #[inline(always)]
    pub(crate) fn for_each_place(self, layout: &Layout, words: Range<usize>, mut visit: impl FnMut(&mut Value)) {
        let (start, first) = (self.start().cast::<Value>(), layout.fixed_size / 8);
        let mut visit_masked = |base: usize, mut mask: u64| {
            while mask != 0 {
                // SAFETY: the module's invariant.
                visit(unsafe { &mut *start.add(base + mask.trailing_zeros() as usize) });
                mask &= mask - 1;
            }
        };
        if words.start < first {
            visit_masked(0, layout.value_words);
        }
        let run = if layout.item_value_words == 1 && layout.item_size == 8 {
            first
        } else {
            if layout.item_value_words != 0 {
                let stride = layout.item_size / 8;
                let end = words.end.saturating_sub(first).div_ceil(stride).min(self.length(layout));
                for item in words.start.saturating_sub(first) / stride..end {
                    visit_masked(first + item * stride, layout.item_value_words);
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
