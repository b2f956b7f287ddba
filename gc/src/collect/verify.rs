//! The heap's verifier. It follows every reference from the roots, and checks the invariants of the barrier and the marker.

use super::{Cycle, Marks, RootKind, Visitor, scan_roots};
use crate::barrier::is_remembered;
use crate::cx::Cx;
use crate::heap::{self, Spaces, shared};
use crate::layout::{LAYOUTS, Tracing};
use crate::places::{ALL_WORDS, for_each_referent};
use crate::thread::thread;
use crate::{Value, Weak};
use rustc_hash::FxHashSet;

/// Returns how many references it has checked, with an allowance for finding the roots.
///
/// # Panics
/// If a reference dangles, or a store has missed its barrier.
pub fn verify(_: Cx) -> usize {
    heap::with(|spaces| {
        let mut roots = Vec::new();
        let note = &mut |value: &mut Value| roots.push(*value);
        let visitor = &mut Visitor::thorough(note);
        RootKind::ALL
            .into_iter()
            .for_each(|kind| scan_roots(kind, &mut spaces.persistents, &mut spaces.finalizers, visitor));
        shared().host.iter().for_each(|host| host.scan_dependents(&|_| true, visitor));
        let unscanned =
            spaces.cycle.marker().into_iter().flat_map(|marker| marker.waiting()).map(Value::bits).collect();
        let mut verifier = Verifier { spaces, unscanned, seen: FxHashSet::default(), pending: Vec::new(), checked: 0 };
        roots.into_iter().for_each(|root| verifier.reach(None, root));
        while let Some(node) = verifier.pending.pop() {
            verifier.check_referents(node);
        }
        verifier.checked + LAYOUTS.len() + thread().stack.size() / 64
    })
}

struct Verifier<'a> {
    spaces: &'a Spaces,
    /// What the marker has yet to scan.
    unscanned: FxHashSet<u64>,
    seen: FxHashSet<u64>,
    pending: Vec<Value>,
    checked: usize,
}

impl Verifier<'_> {
    fn is_young(&self, value: Value) -> bool {
        self.spaces.nursery.addresses().contains(&(value.bits() as usize))
    }

    fn exists(&self, node: Value) -> bool {
        let Some(object) = node.object() else { return self.spaces.records.header_of(node.bits()).is_some() };
        let (address, end) = (node.bits() as usize, thread().nursery_next.get());
        if !(end - self.spaces.nursery.used()..end).contains(&address)
            && !self.spaces.old.addresses().contains(&address)
        {
            return false;
        }
        let header = object.reference().header();
        let template = self.spaces.records.header_of(header.record.into());
        template.is_some_and(|template| (template.layout, template.slot_count) == (header.layout, header.slot_count))
    }

    fn reach(&mut self, holder: Option<Value>, node: Value) {
        self.checked += 1;
        if node.is_traced() && self.seen.insert(node.bits()) {
            assert!(self.exists(node), "{:#x} dangles, in {holder:?}", node.bits());
            if let Cycle::Deciding(marks, _) = self.spaces.cycle {
                assert!(marks.contains(node), "{node:?} is about to be freed, and is in {holder:?}");
            }
            self.pending.push(node);
        }
    }

    /// The marks, if the marker has finished with `node`.
    fn marks_behind(&self, node: Value) -> Option<Marks> {
        let marks = self.spaces.cycle.marks().filter(|_| self.spaces.cycle.is_marking());
        marks.filter(|marks| marks.contains(node) && !self.unscanned.contains(&node.bits()))
    }

    fn check_referents(&mut self, node: Value) {
        let (weak, behind) = (Weak::of(node), self.marks_behind(node));
        let is_condemned = |target| self.spaces.cycle.final_marks().is_some_and(|marks| !marks.contains(target));
        if let Some((_, _, argument)) = weak.map(Weak::parts).filter(|parts| is_condemned(parts.0)) {
            return self.reach(Some(node), argument);
        }
        let object = node.object().map(|object| object.reference());
        let mut check = |value: Value, address: usize| {
            self.reach(Some(node), value);
            if value.is_traced() && !self.is_young(node) && !object.is_some_and(|object| is_remembered(object, address))
            {
                assert!(!self.is_young(value), "{node:?} refers to the young {value:?}, and is not remembered");
                let is_hidden = weak.is_none() && behind.is_some_and(|marks| !marks.contains(value));
                assert!(!is_hidden, "{node:?} is marked, refers to the unmarked {value:?}, and is not remembered");
            }
        };
        match object.filter(|object| object.layout().tracing != Tracing::Custom) {
            Some(object) => {
                check(object.record().word(), object.start() as usize);
                object.for_each_place(object.layout(), ALL_WORDS, |value| check(*value, (&raw const *value) as usize));
            }
            None => for_each_referent(node, &mut |value| check(value, 0)),
        }
    }
}
