//! Freeing the traces that are no longer used, and with them their constants and their code's memory.
//!
//! Invariant: a tree stays while it has an activation. A valid one also stays while the interpreter has been to it
//! lately, or a tree that stays links to it.

use crate::anchor::Anchor;
use crate::jit::Jit;
use crate::tree::Tree;
use rustc_hash::{FxHashMap, FxHashSet};
use sidewinder_backend::{CodeId, EntryId};
use sidewinder_gc::raw::{Cx, for_each_stack, hasten_major_collection};
use std::rc::Rc;

/// In major collections.
const MAX_IDLE_AGE: u64 = 4;
/// After this many, the code of invalid traces is freed, even if there has been no major collection.
const INVALIDATIONS_PER_RETIREMENT: u64 = 64;
/// A major collection is asked for when the traces have doubled in number, and grown by at least so many.
const LEAST_GROWTH: usize = 1024;

impl Jit {
    /// Call after adding a trace. Only a major collection tells which are of no more use, and traces do not grow the heap.
    pub fn review_growth(&self) {
        let (count, kept) = (self.traces.borrow().len(), self.traces_kept.get());
        if count >= kept + kept.max(LEAST_GROWTH) {
            self.traces_kept.set(count);
            hasten_major_collection();
        }
    }

    pub fn count_major_collection(&self) {
        self.epoch.set(self.epoch.get() + 1);
        self.should_retire.set(true);
    }

    pub fn count_invalidation(&self) {
        self.statistics.borrow_mut().invalidations += 1;
        if self.statistics.borrow().invalidations.is_multiple_of(INVALIDATIONS_PER_RETIREMENT) {
            self.should_retire.set(true);
        }
    }

    #[cold]
    pub fn retire(&self, cx: Cx) {
        self.should_retire.set(false);
        let Some(cpu) = self.cpu() else { return };
        for tree in self.unused_trees(cx) {
            let codes = tree.codes.take();
            // SAFETY: it has no activation.
            let is_freed = unsafe { cpu.free(codes[0]) };
            assert!(is_freed, "a bridge jumps only to its own tree's label");
            for story in codes.iter().filter_map(|code| self.traces.borrow_mut().remove(&code.0)?.story.clone()) {
                self.explainer.iter().for_each(|explainer| explainer.freed(&story));
            }
            if tree.is_valid.replace(false) {
                tree.anchor.set_compiled(false);
            }
            self.statistics.borrow_mut().freed += 1;
        }
        // Whatever needs an anchor, such as a link or a recording, shares it.
        let is_listed = |anchor: &Anchor| self.entries.borrow().get(&anchor.key()) == Some(&anchor.entry);
        let is_idle = |anchor: &Rc<Anchor>| {
            Rc::strong_count(anchor) == 1 && !(is_listed(anchor) && self.is_recent(anchor.last_used.get()))
        };
        for anchor in self.anchors.borrow_mut().iter_mut().filter_map(|place| place.take_if(|anchor| is_idle(anchor))) {
            let is_freed = cpu.free_entry(anchor.entry);
            assert!(is_freed, "a trace that names an entry shares its anchor");
            if is_listed(&anchor) {
                self.entries.borrow_mut().remove(&anchor.key());
            }
        }
        self.watchers.borrow_mut().retain(|_, (_, trees)| {
            trees.retain(|tree| tree.strong_count() > 0);
            !trees.is_empty()
        });
        self.traces_kept.set(self.traces.borrow().len());
    }

    fn is_recent(&self, epoch: u64) -> bool {
        self.epoch.get() - epoch <= MAX_IDLE_AGE
    }

    /// The traces that have an activation, on any stack.
    pub fn running(&self, _: Cx) -> FxHashSet<CodeId> {
        let mut running = FxHashSet::default();
        if let Some(cpu) = (!self.traces.borrow().is_empty()).then(|| self.cpu()).flatten() {
            // SAFETY: every stack is in a call that may collect, and no guest code runs meanwhile.
            unsafe {
                let waiting = || std::iter::successors(cpu.waiting(None), |&callee| cpu.waiting(Some(callee)));
                for_each_stack(|| waiting().for_each(|activation| _ = running.insert(activation.code)));
            }
        }
        running
    }

    fn unused_trees(&self, cx: Cx) -> Vec<Rc<Tree>> {
        let traces = self.traces.borrow();
        let mut unused: FxHashMap<_, _> =
            traces.values().map(|trace| (trace.tree.codes.borrow()[0], &trace.tree)).collect();
        let valid = || unused.values().copied().filter(|tree| tree.is_valid.get());
        let installed: FxHashMap<EntryId, _> = valid().map(|tree| (tree.anchor.entry, tree)).collect();

        let recent = valid().filter(|tree| self.is_recent(tree.anchor.last_used.get()));
        let mut pending: Vec<_> = self.running(cx).iter().map(|code| &traces[&code.0].tree).chain(recent).collect();
        while let Some(tree) = pending.pop() {
            let codes = tree.codes.borrow();
            if unused.remove(&codes[0]).is_some() {
                let links = codes.iter().flat_map(|code| &traces[&code.0].links);
                pending.extend(links.filter_map(|anchor| installed.get(&anchor.entry)));
            }
        }
        unused.into_values().cloned().collect()
    }
}
