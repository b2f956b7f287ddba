//! Loads and stores. Invariant: a cached entry is what the field holds now. Stores are never delayed, so an exit has
//! none to make up for.

use super::Optimizer;
use super::facts::Role;
use rustc_hash::{FxHashMap, FxHashSet};
use sidewinder_backend::{Constant, Descrs, FieldId, Inst, Op, Ref};
use sidewinder_gc::Record;
use smallvec::SmallVec;

/// The most that is remembered of one field, which keeps the cost of a store constant.
pub(super) const MAX_ENTRIES: usize = 32;
/// The most items that are copied one by one, so that an array can stay virtual.
const MAX_UNROLLED_COPY: u64 = 64;

/// A field, or an item, of one object.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    pub object: Ref,
    pub index: Option<Ref>,
}

#[derive(Default)]
pub(super) struct HeapCache {
    /// What mutable fields are known to hold.
    fields: FxHashMap<FieldId, Vec<(Place, Ref)>>,
    /// The latest stores whose effect nothing has been able to see yet.
    unobserved: Vec<(FieldId, Place, Ref)>,
    /// Counts the times that an object may have been given another record.
    pub record_epoch: u32,
    /// The constants that are objects which the turn being recorded has made.
    newborn: FxHashSet<Ref>,
}

impl HeapCache {
    pub fn observe_all(&mut self) {
        self.unobserved.clear();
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
        self.known_load(object, index, field).unwrap_or_else(|| {
            let value = self.emit(load_inst(object, index, field, &descrs));
            self.heap.unobserved.retain(|store| store.0 != field);
            self.assume(object, index, field, value);
            value
        })
    }

    /// What a load from a real object would give, if there is no need of one. The operands have been resolved.
    pub(super) fn known_load(&mut self, object: Ref, index: Option<Ref>, field: FieldId) -> Option<Ref> {
        let descrs = self.descrs.borrow();
        if let Some(bits) = self.known_header_field(object, field) {
            Some(self.constant(Constant { ty: descrs[field].storage.ty(), bits: bits.into() }))
        } else if descrs[field].mutable {
            self.cached(object, index, field)
        } else {
            let earlier = self.common.get(&load_inst(object, index, field, &descrs)).map(|&value| self.resolve(value));
            earlier.or_else(|| self.evaluate_load(object, index, &descrs[field]))
        }
    }

    /// An object that has a default record keeps it.
    fn known_header_field(&self, object: Ref, field: FieldId) -> Option<u32> {
        let (fields, known) = (self.header, || self.facts[object.index()].known);
        let record = || self.past_record(object);
        match field {
            _ if field == fields.layout && !object.is_constant() => known().layout.map(u32::from),
            _ if field == fields.slot_count => Some(record()?.slot_count().into()),
            _ if field == fields.first_record => Some(record()?.bits()),
            _ if field == fields.record => record().filter(|record| record.is_default()).map(Record::bits),
            _ => None,
        }
    }

    pub fn store(&mut self, object: Ref, index: Option<Ref>, field: FieldId, value: Ref) {
        let (object, index, value) =
            (self.resolve(object), index.map(|index| self.resolve(index)), self.resolve(value));
        if self.store_virtual(object, index, field, value) || self.cached(object, index, field) == Some(value) {
            return;
        }
        let (object, value, descrs) = (self.materialize(object), self.materialize(value), self.descrs.borrow());
        let mut entries = self.heap.fields.remove(&field).unwrap_or_default();
        entries.retain(|&(place, _)| !self.may_overlap(place, Place { object, index }, field));
        self.heap.fields.insert(field, entries);
        self.calls.forget(&descrs, |name| name == descrs[field].name);
        self.heap.record_epoch += u32::from(field == self.header.record);
        self.initialize(object, index, field, value);
    }

    /// A store that changes nothing that is cached.
    pub(super) fn initialize(&mut self, object: Ref, index: Option<Ref>, field: FieldId, value: Ref) {
        let inst = index
            .map_or(Inst::new(Op::Store, &[object, value]), |index| Inst::new(Op::StoreItem, &[object, index, value]));
        let (store, place) = (self.emit(inst.with_field(field)), Place { object, index });
        let unobserved = &mut self.heap.unobserved;
        if let Some(position) = unobserved.iter().position(|earlier| (earlier.0, earlier.1) == (field, place)) {
            self.facts[unobserved.remove(position).2.index()].role = Role::Overwritten;
        } else if unobserved.len() == MAX_ENTRIES {
            unobserved.remove(0);
        }
        unobserved.push((field, place, store));
        self.assume(object, index, field, value);
    }

    /// Takes what `copy_items` takes.
    pub fn copy_items(&mut self, field: FieldId, list @ [source, from, target, to, count]: [Ref; 5]) {
        let descr = self.descrs.borrow()[field];
        let stays_virtual = |array, start| self.is_virtual(self.resolve(array)) && self.known(start).is_some();
        let is_unrolled =
            descr.stride as usize == descr.storage.size() && (stays_virtual(source, from) || stays_virtual(target, to));
        let Some(count) = self.known(count).filter(|&count| count == 0 || is_unrolled && count <= MAX_UNROLLED_COPY)
        else {
            self.effect_like(Inst::new(Op::CopyItems, &[]).with_field(field), &[], &list);
            self.heap.observe_all();
            return self.forget(|name| name == descr.name);
        };
        let index = |optimizer: &mut Optimizer, start: Ref, offset: u64| {
            let offset = optimizer.int(offset as i64);
            Some(optimizer.pure(Op::IntAdd, &[start, offset]))
        };
        let mut items = SmallVec::<[Ref; 8]>::new();
        for offset in 0..count {
            let index = index(self, from, offset);
            items.push(self.load(source, index, field));
        }
        for (offset, item) in (0..).zip(items) {
            let index = index(self, to, offset);
            self.store(target, index, field, item);
        }
    }

    /// Drops what is known of the fields with the names that `is_written` picks.
    pub(super) fn forget(&mut self, is_written: impl Fn(&str) -> bool) {
        let descrs = self.descrs.borrow();
        self.heap.fields.retain(|&field, _| !is_written(descrs[field].name));
        self.heap.record_epoch += u32::from(is_written(descrs[self.header.record].name));
        self.calls.forget(&descrs, is_written);
    }

    pub(super) fn assume(&mut self, object: Ref, index: Option<Ref>, field: FieldId, value: Ref) {
        let descrs = self.descrs.borrow();
        if !descrs[field].mutable {
            self.common.insert(load_inst(object, index, field, &descrs), value);
            return;
        }
        let entries = self.heap.fields.entry(field).or_default();
        if entries.len() == MAX_ENTRIES {
            entries.remove(0);
        }
        entries.push((Place { object, index }, value));
    }

    /// Takes in that `object` has `record` now.
    pub(super) fn learn_record(&mut self, object: Ref, record: Record) {
        self.learn_header(object, record.header().layout, Some((record, self.heap.record_epoch)));
        if !record.is_default() {
            let record = self.record(record);
            self.assume(object, None, self.header.record, record);
        }
    }

    /// The tracer acts on what is folded, so that must hold in its own turn, where `constant` is one of the allocations.
    pub fn learn_newborn(&mut self, constant: Ref) {
        self.heap.newborn.insert(constant);
    }

    /// For an object that a call has just allocated.
    pub fn learn_allocation(&mut self, object: Ref, record: Record, length: Ref) {
        self.learn_record(object, record);
        if record.layout().item_size != 0 {
            self.assume(object, None, self.header.length, self.resolve(length));
        }
    }

    pub(super) fn cached(&self, object: Ref, index: Option<Ref>, field: FieldId) -> Option<Ref> {
        let matches = |(place, _): &&(Place, Ref)| {
            self.resolve(place.object) == object && place.index.map(|index| self.resolve(index)) == index
        };
        self.heap.fields.get(&field)?.iter().rfind(matches).map(|entry| self.resolve(entry.1))
    }

    /// Of two places that have `field`.
    pub(super) fn may_overlap(&self, a: Place, b: Place, field: FieldId) -> bool {
        self.may_be_equal(a.index, b.index) && self.may_be_same(a.object, b.object, field)
    }

    fn may_be_equal(&self, a: Option<Ref>, b: Option<Ref>) -> bool {
        let (Some(a), Some(b)) = (a, b) else { return true };
        let ((a_base, a_offset), (b_base, b_offset)) = (self.as_sum(a), self.as_sum(b));
        self.range(a).intersect(self.range(b)).is_some() && (a_base != b_base || a_offset == b_offset)
    }

    fn may_be_same(&self, a: Ref, b: Ref, field: FieldId) -> bool {
        let (a, b) = (self.resolve(a), self.resolve(b));
        // An allocation differs from everything that came before it, as nearly every constant did.
        let came_before = |a: Ref, b: Ref| if b.is_constant() { !self.heap.newborn.contains(&b) } else { b < a };
        let is_newer = |a: Ref, b: Ref| self.made_by(Op::New, a).is_some() && came_before(a, b);
        if a == b || a.is_constant() && b.is_constant() || is_newer(a, b) || is_newer(b, a) {
            return a == b;
        }
        let record = |object| self.cached(object, None, self.header.record).and_then(|record| self.known(record));
        field == self.header.record || record(a).zip(record(b)).is_none_or(|(a, b)| a == b)
    }
}
