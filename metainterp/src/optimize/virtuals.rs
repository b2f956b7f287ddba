//! Allocation removal. An object starts out virtual: the optimizer keeps its contents, and the trace has nothing.
//! It is allocated when it escapes, and rebuilt at an exit that needs it.
//!
//! Invariant: no instruction has a virtual operand, and no real object refers to a virtual one.

use super::{Optimizer, Snapshot};
use crate::resume::{State, Virtual};
use sidewinder_backend::{Constant, FieldId, Inst, Op, Ref};
use sidewinder_gc::Record;
use smallvec::SmallVec;

impl Optimizer {
    pub fn new_virtual(&mut self, record: Record, length: usize) -> Ref {
        let name = self.emit(Inst::new(Op::New, &[]));
        let fact = &mut self.facts[name.index()];
        (fact.is_placeholder, fact.detail) = (true, self.virtuals.len() as u32);
        self.virtuals.push(Virtual { record, length, fields: Vec::new() });
        name
    }

    /// `value` has been resolved.
    #[inline]
    pub(super) fn is_virtual(&self, value: Ref) -> bool {
        !value.is_constant() && self.facts[value.index()].is_placeholder
    }

    pub(super) fn contents(&mut self, object: Ref) -> &mut Virtual<Ref> {
        &mut self.virtuals[self.facts[object.index()].detail as usize]
    }

    /// The position of an item, which is `None` for a field. Fails unless the object is virtual and the index known.
    fn virtual_position(&self, object: Ref, index: Option<Ref>) -> Option<Option<u64>> {
        self.is_virtual(object).then(|| index.map_or(Some(None), |index| self.known(index).map(Some)))?
    }

    pub(super) fn load_virtual(&mut self, object: Ref, index: Option<Ref>, field: FieldId) -> Option<Ref> {
        let (index, fields) = (self.virtual_position(object, index)?, self.header);
        let contents = self.contents(object);
        if let Some(&(.., value)) = contents.fields.iter().find(|stored| (stored.0, stored.1) == (field, index)) {
            return Some(value);
        }
        let header = contents.record.header();
        let bits = match field {
            _ if field == fields.record || field == fields.first_record => header.record.into(),
            _ if field == fields.layout => header.layout.into(),
            _ if field == fields.slot_count => header.slot_count.into(),
            _ if field == fields.length => contents.length as u64,
            _ => 0,
        };
        let ty = self.descrs.borrow()[field].storage.ty();
        Some(self.constant(Constant { ty, bits }))
    }

    pub(super) fn store_virtual(&mut self, object: Ref, index: Option<Ref>, field: FieldId, value: Ref) -> bool {
        let Some(index) = self.virtual_position(object, index) else { return false };
        if field == self.header.record {
            return self.known_record(value).map(|record| self.contents(object).record = record).is_some();
        }
        let is_zero = self.known(value) == Some(0);
        let fields = &mut self.contents(object).fields;
        fields.retain(|stored| (stored.0, stored.1) != (field, index));
        fields.extend((!is_zero).then_some((field, index, value)));
        true
    }

    /// The virtual objects that `roots` lead to, with their contents resolved.
    fn reachable(&mut self, roots: impl IntoIterator<Item = Ref>) -> Vec<(Ref, Virtual<Ref>)> {
        let mut found: Vec<(Ref, Virtual<Ref>)> = Vec::new();
        let mut pending: SmallVec<[Ref; 8]> = roots.into_iter().filter(|&root| self.is_virtual(root)).collect();
        while let Some(object) = pending.pop() {
            if found.iter().all(|(name, _)| *name != object) {
                let mut contents = self.contents(object).clone();
                contents.fields.iter_mut().for_each(|(.., value)| *value = self.resolve(*value));
                pending.extend(contents.fields.iter().map(|field| field.2).filter(|&value| self.is_virtual(value)));
                found.push((object, contents));
            }
        }
        found
    }

    /// Resolves `value`, allocating it if it is virtual. All that it leads to is allocated before any field is stored,
    /// which allows cycles, and lets the backend make them with one check.
    pub fn materialize(&mut self, value: Ref) -> Ref {
        let value = self.resolve(value);
        if !self.is_virtual(value) {
            return value;
        }
        let objects = self.reachable([value]);
        for &(name, Virtual { record, length, .. }) in &objects {
            let size = record.layout().size(length, record.slot_count()).expect("a virtual object is small");
            let operands = [self.int(record.header().bits() as i64), self.int(size as i64)];
            let object = self.emit(Inst::new(Op::New, &operands));
            // The replay of a loop makes it virtual again from this.
            self.facts[object.index()].detail = self.facts[name.index()].detail;
            self.facts[name.index()].same_as = Some(object);
            self.learn_new_object(object, record);
            if record.layout().item_size != 0 {
                let length = self.int(length as i64);
                self.initialize(object, None, self.header.length, length);
            }
        }
        for (name, contents) in objects {
            for (field, index, value) in contents.fields {
                let index = index.map(|index| self.int(index as i64));
                self.initialize(self.resolve(name), index, field, self.resolve(value));
            }
        }
        self.resolve(value)
    }

    pub(super) fn materialize_all(&mut self, values: &[Ref]) -> SmallVec<[Ref; 4]> {
        values.iter().map(|&value| self.materialize(value)).collect()
    }

    pub(super) fn snapshot(&mut self, mut state: State<Ref>) -> Snapshot {
        let slots = state.slots.iter_mut().map(|(_, value)| value).filter(|value| **value != Ref::NONE);
        for value in state.values.iter_mut().chain(slots) {
            *value = self.resolve(*value);
            if let Some(inst) = self.trace.definition(*value).filter(|inst| inst.op == Op::Not) {
                *value = self.evaluate(Op::Not, [inst.operand(0); 2]).unwrap_or(*value);
            }
        }
        let virtuals = self.reachable(state.values.iter().copied().chain(state.slots.iter().map(|slot| slot.1)));
        Snapshot { state, virtuals }
    }
}
