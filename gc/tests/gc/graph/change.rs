//! The changes to the graph. Invariant: each is made on the heap and in the model alike.

use super::death::finalize;
use super::model::{BASE, DATA, Edge, Ephemeron, Kind, Vertex};
use super::objects::*;
use super::world::{Both, DRAFT, PINNED, World};
use sidewinder_gc::{Array, Coroutine, Items, Pinned, Resumed, Stored, Value, WeakTable, collects, entry, raw};
use std::ops::Range;

impl World {
    /// It never collects.
    pub fn change(&mut self) {
        // Some find nothing to work on.
        let _: Option<()> = match self.rng.u8(..40) {
            0..2 => self.ask_identity(),
            2..4 => self.change_record(),
            4 => self.set_data(),
            5 => self.set_record_field(),
            6..12 => self.write_run(),
            12 => self.add_finalizer(),
            13..16 => self.use_table(),
            16..19 => self.revive(),
            19 => self.make_chain().map(|chain| self.store(chain)),
            20..23 => self.work_on_draft(),
            23..27 => self.move_child(),
            _ => Some(self.make_or_pick()).map(|child| self.store(child)),
        };
    }

    /// Puts it in a place, a slot or a root.
    pub fn store(&mut self, child: Both) {
        let parent = self.pick_where(|vertex| vertex.places.len() + vertex.slots.len() > 0);
        let Some(parent) = parent.filter(|_| self.rng.u8(..8) != 0) else { return self.replace_root(child) };
        let (places, slots) = (self.vertex(parent).places.len(), self.vertex(parent).slots.len());
        if places == 0 || slots > 0 && self.rng.bool() {
            let index = self.index_below(slots);
            parent.value.object().unwrap().set_slot(index, child.value);
            self.vertex(parent).slots[index] = child.edge;
        } else {
            let index = self.index_below(places);
            self.set_place(parent, index, child);
        }
    }

    fn set_place(&mut self, parent: Both, index: usize, child: Both) {
        set_place(self.vertex(parent).kind, parent.value, index, child.value);
        self.vertex(parent).places[index] = child.edge;
    }

    /// This is how an object hides from the marker.
    fn move_child(&mut self) -> Option<()> {
        let parent = self.pick_where(|vertex| vertex.kind != Kind::Cache && !vertex.places.is_empty())?;
        let (kind, count) = (self.vertex(parent).kind, self.vertex(parent).places.len());
        let index = self.index_below(count);
        let child = Both { value: place(kind, parent.value, index), edge: self.vertex(parent).places[index] };
        self.set_place(parent, index, Both::default());
        self.store(child);
        Some(())
    }

    fn ask_identity(&mut self) -> Option<()> {
        let both = self.make_or_pick();
        let object = both.edge.id().and(both.value.object())?;
        assert_eq!(*self.vertex(both).identity.get_or_insert(object.identity()), object.identity());
        self.store(both);
        Some(())
    }

    fn change_record(&mut self) -> Option<()> {
        let instance = self.pick_where(|vertex| vertex.record != Edge::Null)?;
        let (object, current) = (instance.value.object()?, self.vertex(instance).record.id()?);
        let fits = |both: &Both| object.record().can_become(record_of(both.value).unwrap());
        let known = self.pick_kind(Kind::Record).filter(|known| fits(known) && known.edge.id() != Some(current));
        let other = known.unwrap_or_else(|| {
            let sibling = object.record().sibling(object.record().slot_count()).unwrap();
            self.add_record(sibling, self.model.vertices[current].fixed[BASE])
        });
        object.set_record(record_of(Some(other).filter(fits)?.value)?);
        self.vertex(instance).record = other.edge;
        Some(())
    }

    fn set_data(&mut self) -> Option<()> {
        let record = self.pick_where(|vertex| vertex.kind == Kind::Record && vertex.fixed[DATA] == Edge::Null)?;
        let data = Some(self.pick()).filter(|data| !raw::is_young(data.value))?;
        record_of(record.value)?.set_data(data.value);
        self.vertex(record).fixed[DATA] = data.edge;
        Some(())
    }

    fn set_record_field(&mut self) -> Option<()> {
        let (typed, record) = (self.pick_kind(Kind::Typed)?, self.pick_kind(Kind::Record)?);
        Typed::of(typed.value)?.set_held(record_of(record.value)?);
        self.vertex(typed).fixed[0] = record.edge;
        Some(())
    }

    fn add_finalizer(&mut self) -> Option<()> {
        let pair = self.pick_kind(Kind::Pair)?;
        pair.value.object()?.add_finalizer(entry!(finalize));
        self.vertex(pair).finalizers_left += 1;
        Some(())
    }

    fn write_run(&mut self) -> Option<()> {
        let (kind, least) = (self.rng.choice([Kind::Array, Kind::Array, Kind::Rows])?, self.rng.choice([0, 0, 300])?);
        let target = self.pick_where(|vertex| vertex.kind == kind && vertex.places.len() >= least)?;
        let source = self.pick_where(|vertex| vertex.kind == kind && vertex.places.len() >= least).unwrap_or(target);
        if kind == Kind::Array {
            let (to, from) = (Array::of(target.value)?, Array::of(source.value)?);
            self.write_items((target, to.items()), (source, from.items()), |value| value);
        } else {
            let (to, from) = (Rows::of(target.value)?, Rows::of(source.value)?);
            self.write_items((target, to.rows()), (source, from.rows()), |value| Row::new(value, value));
        }
        Some(())
    }

    fn run_within(&mut self, length: usize, whole: usize) -> Range<usize> {
        let start = self.index_below(whole - length + 1);
        start..start + length
    }

    /// `item` makes one with the same value in each of its places.
    fn write_items<T: Stored>(&mut self, to: (Both, Items<T>), from: (Both, Items<T>), item: fn(Value) -> T) {
        let most = to.1.len().min(from.1.len());
        let length = [most, most.saturating_sub(self.rng.usize(..40)), self.rng.usize(..=most), most.min(3)];
        let length = self.rng.choice(length).unwrap();
        let (written, read) = (self.run_within(length, to.1.len()), self.run_within(length, from.1.len()));
        let width = T::VALUE_WORDS.count_ones() as usize;
        let places = |run: &Range<usize>| run.start * width..run.end * width;
        let (target, source) = (to.1.slice(written.clone()), from.1.slice(read.clone()));
        let mut edges = self.vertex(from.0).places[places(&read)].to_vec();
        match self.rng.u8(..5) {
            0 => {
                let child = self.make_or_pick();
                target.fill(item(child.value));
                edges.fill(child.edge);
            }
            way => {
                if length > 0 {
                    // The source then has a dirty card, which the copy must follow.
                    let (child, index) = (self.make(), self.index_below(edges.len()));
                    self.set_place(from.0, places(&read).start + index, child);
                    edges[index] = child.edge;
                }
                if way == 1 { target.copy_from_slice(&Vec::from_iter(source.iter())) } else { target.copy_from(source) }
            }
        }
        self.vertex(to.0).places[places(&written)].copy_from_slice(&edges);
    }

    fn use_table(&mut self) -> Option<()> {
        let (both, key) = (self.pick_kind(Kind::Table)?, self.pick_object()?);
        let (table, object, id) = (WeakTable::of(both.value)?, key.value.object()?, key.edge.id()?);
        self.vertex(key).identity.get_or_insert(object.identity());
        let known = self.vertex(both).ephemerons.extract_if(.., |entry| entry.key == id).next();
        let found = if self.rng.u8(..4) == 0 {
            table.remove(object)
        } else {
            let (found, dependent) = (table.get(object), self.make_or_pick());
            table.insert(object, dependent.value);
            self.vertex(both).ephemerons.push(Ephemeron { key: id, dependent: dependent.edge, may_be_cleared: false });
            found
        };
        match (found, known) {
            (Some(value), Some(entry)) => self.compare(vec![Both { value, edge: entry.dependent }]),
            (None, _) => assert!(known.is_none_or(|entry| entry.may_be_cleared), "a table has lost a live key"),
            (Some(_), None) => panic!("a table has a key that it was not given"),
        }
        Some(())
    }

    /// Takes hold of something that is held weakly, or by a cache.
    fn revive(&mut self) -> Option<()> {
        let holder = self.pick_where(|vertex| vertex.kind == Kind::Cache || !vertex.ephemerons.is_empty())?;
        self.model.survey();
        let held = self.weak_children(holder);
        let revived = self.rng.choice(held)?;
        self.store(revived);
        Some(())
    }

    /// A draft is held across collections, so it can shrink in any phase of one.
    fn work_on_draft(&mut self) -> Option<()> {
        let Some(id) = self.model.roots[DRAFT].id() else {
            let capacity = self.rng.choice([self.mode.longest, 3000, 600, 20])?;
            let vertex = Vertex { kind: Kind::Array, places: vec![Edge::Null; capacity], ..Vertex::default() };
            (self.draft, self.model.roots[DRAFT]) = (Array::draft(capacity), self.model.add(vertex));
            return Some(());
        };
        let capacity = self.model.vertices[id].places.len();
        let (child, index) = (self.make_or_pick(), self.index_below(capacity));
        self.draft.as_ref()?.items().set(index, child.value);
        self.model.vertices[id].places[index] = child.edge;
        if self.rng.bool() {
            let length = self.index_below(capacity + 1);
            self.model.vertices[id].places.truncate(length);
            let value = self.draft.take()?.finish(length).value();
            let edge = std::mem::take(&mut self.model.roots[DRAFT]);
            self.store(Both { value, edge });
        }
        Some(())
    }
}

#[collects]
impl World {
    pub fn pin(&mut self, cx: Cx) {
        let bytes = self.pick_kind(Kind::Bytes).unwrap_or_default();
        self.pinned = None;
        if let Some(object) = bytes.value.object() {
            self.pinned = Some(Pinned::new(cx, object));
        }
        self.model.roots[PINNED] = bytes.edge;
    }

    pub fn trade_with_coroutine(&mut self, cx: Cx) {
        let Some(both) = self.pick_kind(Kind::Coroutine) else { return };
        let (coroutine, sent) = (Coroutine::of(both.value).unwrap(), self.make_or_pick());
        let edge = std::mem::replace(&mut self.vertex(both).hidden, sent.edge);
        let Ok(Resumed::Suspended(value)) = coroutine.resume(cx, sent.value) else { panic!("it never ends") };
        self.compare(vec![Both { value, edge }]);
        self.store(Both { value, edge });
    }
}
