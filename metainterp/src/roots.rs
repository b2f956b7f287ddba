//! What the JIT keeps alive. A trace holds its constants only while it is valid and the records that it names are alive for
//! other reasons. Otherwise the class among those constants would keep its record for ever.
//!
//! Invariant: a tree whose constants may have been freed has no activation and no recording, and never runs again.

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
            busy.contains(&Rc::as_ptr(tree))
                || tree.is_valid.get() && records.iter().all(|record| is_marked(record.word()))
        }
    }
}

// SAFETY: all other references in the JIT's state are to objects among these, or belong to a machine that roots itself.
unsafe impl Host for Jit {
    fn scan(&self, visitor: &mut Visitor) {
        if visitor.wants_old_objects() {
            self.anchors.borrow().iter().flatten().for_each(|anchor| visitor.visit(&mut anchor.position.program()));
            self.profile().into_iter().for_each(|profile| profile.scan(visitor));
        }
    }

    fn scan_dependents(&self, is_marked: &dyn Fn(Value) -> bool, visitor: &mut Visitor) {
        let is_wanted = self.is_wanted(is_marked);
        for trace in self.traces.borrow().values().filter(|trace| is_wanted(trace)) {
            let records = trace.records.iter().map(|record| record.word());
            trace.constants.iter().copied().chain(records).for_each(|mut old| visitor.visit(&mut old));
        }
    }

    fn marking_ended(&self, is_marked: &dyn Fn(Value) -> bool) {
        let is_wanted = self.is_wanted(is_marked);
        for trace in self.traces.borrow().values().filter(|trace| !is_wanted(trace) && self.withdraw(&trace.tree)) {
            self.statistics.borrow_mut().abandoned += 1;
            self.explainer.iter().for_each(|explainer| explainer.abandoned(trace.tree.codes.borrow()[0]));
        }
        self.count_major_collection();
    }

    fn paused(&self, length: std::time::Duration) {
        self.explainer.iter().for_each(|explainer| explainer.paused(length));
    }
}
