//! What the JIT keeps alive. A trace holds its constants only while it is valid, and its program and the records that it
//! names are alive for other reasons. Otherwise those constants would keep them for ever.
//!
//! Invariant: a tree whose constants may have been freed has no activation and no recording, and never runs again. An anchor
//! whose program may have been freed cannot be looked up, and only such trees link to it.

use crate::jit::Jit;
use crate::tree::Compiled;
use rustc_hash::FxHashSet;
use sidewinder_gc::raw::{Cx, Host};
use sidewinder_gc::{Value, Visitor};
use std::rc::Rc;

impl Jit {
    /// Tells whether a trace is still of use. It is called during a collection.
    fn is_wanted<'a>(&self, is_marked: &'a dyn Fn(Value) -> bool) -> impl Fn(&Compiled) -> bool + 'a {
        // SAFETY: see above.
        let (running, traces) = (self.running(unsafe { Cx::assume() }), self.traces.borrow());
        // The recording of a bridge shares its parent.
        let recorded = traces.values().filter(|trace| Rc::strong_count(trace) > 1);
        let busy: FxHashSet<_> =
            recorded.chain(running.iter().map(|code| &traces[&code.0])).map(|trace| Rc::as_ptr(&trace.tree)).collect();
        move |Compiled { tree, records, .. }| {
            let mut premises = records.iter().map(|record| record.word()).chain([tree.anchor.position.program()]);
            busy.contains(&Rc::as_ptr(tree)) || tree.is_valid.get() && premises.all(is_marked)
        }
    }
}

// SAFETY: all other references in the JIT's state are to objects among these, or belong to a machine that roots itself.
unsafe impl Host for Jit {
    fn scan(&self, visitor: &mut Visitor) {
        if visitor.wants_old_objects() {
            self.profile().into_iter().for_each(|profile| profile.scan(visitor));
        }
    }

    fn scan_dependents(&self, is_marked: &dyn Fn(Value) -> bool, visitor: &mut Visitor) {
        let is_wanted = self.is_wanted(is_marked);
        for trace in self.traces.borrow().values().filter(|trace| is_wanted(trace)) {
            let records = trace.records.iter().map(|record| record.word());
            let programs = trace.links.iter().map(|anchor| anchor.position.program());
            trace.constants.iter().copied().chain(records).chain(programs).for_each(|mut old| visitor.visit(&mut old));
        }
    }

    fn marking_ended(&self, is_marked: &dyn Fn(Value) -> bool) {
        let is_wanted = self.is_wanted(is_marked);
        for trace in self.traces.borrow().values().filter(|trace| !is_wanted(trace) && self.withdraw(&trace.tree)) {
            self.statistics.borrow_mut().abandoned += 1;
            self.explainer.iter().for_each(|explainer| explainer.abandoned(trace.tree.codes.borrow()[0]));
        }
        self.entries.borrow_mut().retain(|_, &mut entry| is_marked(self.anchor_at(entry).position.program()));
        self.count_major_collection();
    }

    fn paused(&self, length: std::time::Duration) {
        self.explainer.iter().for_each(|explainer| explainer.paused(length));
    }
}
