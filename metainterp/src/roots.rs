//! What the JIT keeps alive. A trace that names a record made at run time is of use only while that lives, so it holds its
//! constants only for as long, or the class among them would keep the record for ever.
//!
//! Invariant: a tree with a record that is about to be freed has no activation and no recording, and never runs again.

use crate::jit::Jit;
use crate::report;
use crate::tree::Compiled;
use rustc_hash::FxHashSet;
use sidewinder_gc::raw::{Cx, Host};
use sidewinder_gc::{Scan, Value, Visitor};
use std::rc::Rc;

fn is_wanted(trace: &Compiled, is_marked: &dyn Fn(Value) -> bool) -> bool {
    !trace.tree.is_abandoned.get() && trace.records.iter().all(|record| is_marked(record.word()))
}

// SAFETY: all other references in the JIT's state are to objects among these, or belong to a machine that roots itself.
unsafe impl Host for Jit {
    fn scan(&self, visitor: &mut Visitor) {
        for (_, forced) in self.forced.borrow_mut().iter_mut() {
            forced.objects.scan(visitor);
            forced.slots.scan(visitor);
        }
        if visitor.wants_old_objects() {
            self.anchors.borrow().values().for_each(|anchor| visitor.visit(&mut anchor.position.program()));
        }
    }

    fn scan_dependents(&self, is_marked: &dyn Fn(Value) -> bool, visitor: &mut Visitor) {
        // SAFETY: the collector is running.
        let (running, traces) = (self.running(unsafe { Cx::assume() }), self.traces.borrow());
        // The recording of a bridge shares its parent.
        let busy = traces
            .values()
            .filter(|trace| Rc::strong_count(trace) > 1)
            .chain(running.iter().map(|code| &traces[&code.0]));
        let busy: FxHashSet<_> =
            busy.filter(|trace| !trace.tree.is_abandoned.get()).map(|trace| Rc::as_ptr(&trace.tree)).collect();
        for trace in
            traces.values().filter(|trace| busy.contains(&Rc::as_ptr(&trace.tree)) || is_wanted(trace, is_marked))
        {
            let records = trace.records.iter().map(|record| record.word());
            trace.constants.iter().copied().chain(records).for_each(|mut old| visitor.visit(&mut old));
        }
    }

    fn marking_ended(&self, is_marked: &dyn Fn(Value) -> bool) {
        for trace in self.traces.borrow().values().filter(|trace| !is_wanted(trace, is_marked)) {
            if !trace.tree.is_abandoned.replace(true) && self.withdraw(&trace.tree) {
                report::abandoned(self, trace.tree.codes.borrow()[0]);
            }
        }
        self.count_major_collection();
    }
}
