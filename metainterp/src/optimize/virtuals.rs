//! Allocation removal. An object starts out virtual: the optimizer keeps its contents, and the trace has nothing.
//! It is allocated when it escapes, and rebuilt at an exit that needs it.
//!
//! Invariant: no instruction has a virtual operand, and no real object refers to a virtual one.

use super::Optimizer;
use super::calls::Refs;
use super::facts::Role;
use crate::resume::Virtual;
use rustc_hash::FxHashSet;
use sidewinder_backend::{Constant, FieldId, Inst, Op, Ref, Type};
use sidewinder_gc::Record;
use smallvec::SmallVec;

const FEW: usize = 8;

fn is_among(objects: &[(Ref, Virtual<Ref>)], object: Ref) -> bool {
    objects.iter().any(|(name, _)| *name == object)
}

impl Optimizer {
    pub fn new_virtual(&mut self, record: Record, length: usize) -> Ref {
        self.record(record);
        self.virtuals.push(Virtual { record, length, fields: Vec::new() });
        self.emit_as(Role::Placeholder(self.virtuals.len() as u32 - 1), Inst::new(Op::New, &[]))
    }

    /// `value` has been resolved.
    #[inline]
    pub(super) fn is_virtual(&self, value: Ref) -> bool {
        self.virtual_index(value).is_some()
    }

    pub fn is_unallocated(&self, value: Ref) -> bool {
        self.is_virtual(self.resolve(value))
    }

    #[inline]
    fn virtual_index(&self, value: Ref) -> Option<usize> {
        match self.role(value) {
            Some(Role::Placeholder(index)) => Some(index as usize),
            _ => None,
        }
    }

    pub(super) fn virtual_contents(&self, value: Ref) -> Option<&Virtual<Ref>> {
        self.virtual_index(value).map(|index| &self.virtuals[index])
    }

    pub(super) fn contents(&mut self, object: Ref) -> &mut Virtual<Ref> {
        let index = self.virtual_index(object).expect("it is virtual");
        &mut self.virtuals[index]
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
    pub(super) fn reachable(&self, roots: impl IntoIterator<Item = Ref>) -> Vec<(Ref, Virtual<Ref>)> {
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), SmallVec::<[Ref; 16]>::new());
        roots.into_iter().filter(|&root| self.is_virtual(root)).for_each(|root| pending.push(root));
        while let Some(object) = pending.pop() {
            // Searching a few is quicker than hashing them.
            let mut is_new = || match found.split_at_checked(FEW) {
                Some((first, _)) => !is_among(first, object) && seen.insert(object),
                None => !is_among(&found, object),
            };
            if let Some(contents) = self.virtual_contents(object).filter(|_| is_new()) {
                let contents = contents.map(|value| self.resolve(value));
                contents.fields.iter().filter(|field| self.is_virtual(field.2)).for_each(|field| pending.push(field.2));
                found.push((object, contents));
            }
        }
        found
    }

    /// What is virtual needs no keeping, but what it refers to does.
    pub fn keep_alive(&mut self, value: Ref) {
        let value = self.resolve(value);
        let fields = self.reachable([value]).into_iter().flat_map(|(_, contents)| contents.fields).map(|field| field.2);
        for kept in fields.chain([value]) {
            if !kept.is_constant() && !self.is_virtual(kept) && self.trace.ty(kept) == Type::Value {
                self.emit(Inst::new(Op::KeepAlive, &[kept]));
            }
        }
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
            let contents = self.virtual_index(name).expect("it is virtual") as u32;
            let object = self.emit_as(Role::Allocation(contents), Inst::new(Op::New, &operands));
            self.facts[name.index()].same_as = Some(object);
            self.learn_record(object, record);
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

    pub(super) fn materialize_all(&mut self, values: &[Ref]) -> Refs {
        values.iter().map(|&value| self.materialize(value)).collect()
    }
}
