//! Loads and stores. Invariant: a cached entry is what the field holds now. Stores are never delayed, so an exit has
//! none to make up for.

use super::Optimizer;
use rustc_hash::FxHashMap;
use sidewinder_backend::{Descrs, Effects, FieldId, Inst, Op, Ref};
use sidewinder_gc::Record;

/// The most that is remembered of one field, which keeps the cost of a store constant.
const MAX_ENTRIES: usize = 32;

#[derive(Clone, Copy)]
struct Entry {
    object: Ref,
    index: Option<Ref>,
    value: Ref,
}

/// What mutable fields are known to hold.
#[derive(Clone, Default)]
pub(super) struct HeapCache(FxHashMap<FieldId, Vec<Entry>>);

impl HeapCache {
    pub fn forget(&mut self, effects: &Effects, descrs: &Descrs) {
        match effects {
            Effects::Pure => {}
            Effects::Writes(names) => self.0.retain(|&field, _| !names.contains(&descrs[field].name)),
            Effects::WritesEverything | Effects::Anything => self.0.clear(),
        }
    }
}

fn load_inst(object: Ref, index: Option<Ref>, field: FieldId, descrs: &Descrs) -> Inst {
    let inst = index.map_or(Inst::new(Op::Load, &[object]), |index| Inst::new(Op::LoadItem, &[object, index]));
    inst.with_field(field).typed(descrs[field].storage.ty())
}

impl Optimizer {
    pub fn load(&mut self, object: Ref, index: Option<Ref>, field: FieldId) -> Ref {
        let (object, index) = (self.resolve(object), index.map(|index| self.resolve(index)));
        if let Some(value) = self.load_virtual(object, index, field) {
            return self.resolve(value);
        }
        let (object, descrs) = (self.materialize(object), self.descrs.borrow());
        let inst = load_inst(object, index, field, &descrs);
        if !descrs[field].mutable {
            return self.evaluate_load(object, index, &descrs[field]).unwrap_or_else(|| self.emit_common(inst));
        }
        if field == self.header.record
            && let Some(record) = self.default_record(object)
        {
            return record;
        }
        self.cached(object, index, field).unwrap_or_else(|| {
            let value = self.emit(inst);
            self.remember(field, Entry { object, index, value });
            value
        })
    }

    pub fn store(&mut self, object: Ref, index: Option<Ref>, field: FieldId, value: Ref) {
        let (object, index, value) =
            (self.resolve(object), index.map(|index| self.resolve(index)), self.resolve(value));
        if self.store_virtual(object, index, field, value) || self.cached(object, index, field) == Some(value) {
            return;
        }
        let (object, value) = (self.materialize(object), self.materialize(value));
        let mut entries = self.heap.0.remove(&field).unwrap_or_default();
        entries
            .retain(|entry| !self.may_be_equal(entry.index, index) || !self.may_be_same(entry.object, object, field));
        self.heap.0.insert(field, entries);
        self.initialize(object, index, field, value);
    }

    /// A store that changes nothing that is cached.
    pub(super) fn initialize(&mut self, object: Ref, index: Option<Ref>, field: FieldId, value: Ref) {
        let inst = index
            .map_or(Inst::new(Op::Store, &[object, value]), |index| Inst::new(Op::StoreItem, &[object, index, value]));
        self.emit(inst.with_field(field));
        self.assume(object, index, field, value);
    }

    fn assume(&mut self, object: Ref, index: Option<Ref>, field: FieldId, value: Ref) {
        let descrs = self.descrs.borrow();
        if descrs[field].mutable {
            self.remember(field, Entry { object, index, value });
        } else {
            self.common.insert(load_inst(object, index, field, &descrs), value);
        }
    }

    /// Takes in all that never changes about an object that has been seen with `record`.
    pub(super) fn learn_header(&mut self, object: Ref, record: Record) {
        let (header, fields) = (record.header(), self.header);
        for (field, n) in [
            (fields.layout, header.layout.into()),
            (fields.slot_count, header.slot_count.into()),
            (fields.first_record, header.record),
        ] {
            let value = self.int(n.into());
            self.assume(object, None, field, value);
        }
    }

    pub(super) fn learn_new_object(&mut self, object: Ref, record: Record) {
        self.learn_header(object, record);
        let index = self.int(record.index().into());
        self.assume(object, None, self.header.record, index);
    }

    /// An object that has a default record keeps it.
    fn default_record(&mut self, object: Ref) -> Option<Ref> {
        let (field, descrs) = (self.header.first_record, self.descrs.borrow());
        let first = self
            .evaluate_load(object, None, &descrs[field])
            .or_else(|| self.common.get(&load_inst(object, None, field, &descrs)).copied())?;
        self.known_record(first)?.is_default().then(|| self.resolve(first))
    }

    fn cached(&self, object: Ref, index: Option<Ref>, field: FieldId) -> Option<Ref> {
        let matches = |entry: &&Entry| {
            self.resolve(entry.object) == object && entry.index.map(|index| self.resolve(index)) == index
        };
        self.heap.0.get(&field)?.iter().rfind(matches).map(|entry| self.resolve(entry.value))
    }

    fn remember(&mut self, field: FieldId, entry: Entry) {
        let entries = self.heap.0.entry(field).or_default();
        if entries.len() == MAX_ENTRIES {
            entries.remove(0);
        }
        entries.push(entry);
    }

    fn may_be_equal(&self, a: Option<Ref>, b: Option<Ref>) -> bool {
        let (Some(a), Some(b)) = (a, b) else { return true };
        let ((a_base, a_offset), (b_base, b_offset)) = (self.as_sum(a), self.as_sum(b));
        self.range(a).intersect(self.range(b)).is_some() && (a_base != b_base || a_offset == b_offset)
    }

    /// Of two objects that have `field`.
    fn may_be_same(&self, a: Ref, b: Ref, field: FieldId) -> bool {
        let (a, b) = (self.resolve(a), self.resolve(b));
        // Constants sort last, and an allocation differs from everything that came before it.
        let later = a.max(b);
        if a == b
            || a.is_constant() && b.is_constant()
            || self.trace.definition(later).is_some_and(|inst| inst.op == Op::New)
        {
            return a == b;
        }
        let record = |object| self.cached(object, None, self.header.record).and_then(|record| self.known(record));
        field == self.header.record || record(a).zip(record(b)).is_none_or(|(a, b)| a == b)
    }
}
