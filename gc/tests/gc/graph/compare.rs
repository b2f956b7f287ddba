//! Walks the heap and the model side by side. Invariant: the model learns only what it has allowed: that an ephemeron
//! was cleared, or a cache emptied.

use super::make::FLOAT_UNIT;
use super::model::{Edge, Id, Kind};
use super::objects::*;
use super::world::{Both, DRAFT, PINNED, World};
use sidewinder_gc::{Value, WeakTable};
use std::collections::{HashMap, HashSet};

fn zip(values: impl IntoIterator<Item = Value>, edges: &[Edge]) -> impl Iterator<Item = Both> {
    let pairs = values.into_iter().zip(edges).map(|(value, &edge)| Both { value, edge });
    pairs.filter(|both| !both.value.is_null() || both.edge != Edge::Null)
}

impl World {
    pub fn compare_from_roots(&mut self) {
        let mut starts: Vec<_> = (0..=PINNED).map(|index| self.root(index)).collect();
        if let Some((draft, id)) = self.draft.as_ref().zip(self.model.roots[DRAFT].id()) {
            starts.extend(zip(draft.items().iter(), &self.model.vertices[id].places));
        }
        if let Some(pinned) = &self.pinned {
            let bytes = Bytes::of(pinned.get()).unwrap();
            assert!(std::ptr::eq(pinned.bytes(), bytes.bytes()), "a pinned object has moved");
        }
        self.compare(starts);
    }

    /// Compares all that can be read from `pending` on, whether it is held strongly or not.
    pub fn compare(&mut self, mut pending: Vec<Both>) {
        self.model.survey();
        let (mut values, mut addresses, mut identities) = (HashMap::new(), HashSet::new(), HashSet::new());
        while let Some(both @ Both { value, edge }) = pending.pop() {
            match edge {
                Edge::Null => assert!(value.is_null(), "{:#x} is not null", value.bits()),
                Edge::Int(number) => assert_eq!(value.int(), Some(number.into())),
                Edge::Float(number) => assert_eq!(value.float(), Some(f64::from(number) * FLOAT_UNIT)),
                Edge::To(id) => match values.insert(id, value.bits()) {
                    Some(before) => assert_eq!(before, value.bits(), "vertex {id} has become two objects"),
                    None => {
                        assert!(addresses.insert(value.bits()), "vertex {id} and another have become one object");
                        let identity = self.vertex(both).identity;
                        assert!(
                            identity.is_none_or(|identity| identities.insert(identity)),
                            "{id} shares its identity"
                        );
                        self.compare_contents(id as Id, value);
                        pending.extend(self.strong_children(id as Id, value));
                        pending.extend(self.weak_children(both));
                    }
                },
            }
        }
    }

    fn compare_contents(&self, id: Id, value: Value) {
        let vertex = &self.model.vertices[id];
        let layout = value.object().map(|object| object.record().layout().name);
        assert_eq!(layout, layout_of(vertex.kind).map(|layout| layout.name), "vertex {id}");
        assert!(vertex.drops.as_ref().is_none_or(|drops| drops.count() == 0), "vertex {id} was dropped too soon");
        assert!(vertex.identity.is_none_or(|identity| identity == value.object().unwrap().identity()), "vertex {id}");
        let is_intact = Pair::of(value).is_none_or(|pair| (pair.mark(), pair.id()) == (7, id))
            && Bytes::of(value).is_none_or(|bytes| bytes.bytes() == bytes_of(id))
            && NativeOwner::of(value).is_none_or(|owner| owner.payload().get().id == id);
        assert!(is_intact, "vertex {id} has other contents");
    }

    fn strong_children(&self, id: Id, value: Value) -> Vec<Both> {
        let vertex = &self.model.vertices[id];
        let (fixed, count) = (fixed(vertex.kind, value), place_count(vertex.kind, value));
        assert_eq!((fixed.len(), count), (vertex.fixed.len(), vertex.places.len()), "vertex {id}");
        let mut children: Vec<_> = zip(fixed, &vertex.fixed).collect();
        if vertex.kind != Kind::Cache {
            children.extend(zip((0..count).map(|index| place(vertex.kind, value, index)), &vertex.places));
        }
        if let Some(object) = value.object() {
            assert_eq!(usize::from(object.record().slot_count()), vertex.slots.len(), "vertex {id}");
            children.extend(zip((0..vertex.slots.len()).map(|index| object.slot(index)), &vertex.slots));
            children.push(Both { value: word_of(Some(object.record())), edge: vertex.record });
        }
        // A run that was filled counts once.
        children.dedup_by_key(|both| (both.value, both.edge));
        children
    }

    /// What a cache or ephemerons still hold. Call it after a survey.
    pub fn weak_children(&mut self, holder: Both) -> Vec<Both> {
        let kind = self.vertex(holder).kind;
        if kind == Kind::Cache {
            let (cache, edges) = (Cache::of(holder.value).unwrap(), &mut self.vertex(holder).places);
            let emptied = cache.items().iter().zip(edges.iter_mut()).filter(|(value, _)| value.is_null());
            emptied.for_each(|(_, edge)| *edge = Edge::Null);
            return zip(cache.items().iter(), edges).collect();
        }
        let (mut intact, mut children) = (ephemerons(kind, holder.value), Vec::new());
        for mut entry in std::mem::take(&mut self.vertex(holder).ephemerons) {
            // A table's keys are told apart by their identities.
            let is_its_key = |key: Value| kind == Kind::Weak || self.has_identity(entry.key, key);
            let Some((key, dependent)) = intact.extract_if(.., |(key, _)| is_its_key(*key)).next() else {
                assert!(entry.may_be_cleared, "{:?} was cleared, though {} was reachable", holder.edge, entry.key);
                continue;
            };
            let looked_up = WeakTable::of(holder.value).map(|table| table.get(key.object().unwrap()));
            assert!(
                looked_up.is_none_or(|found| found == Some(dependent)),
                "a table cannot find an entry that it lists"
            );
            children.extend(zip([key, dependent], &[Edge::to(entry.key), entry.dependent]));
            entry.may_be_cleared = false;
            self.vertex(holder).ephemerons.push(entry);
        }
        assert!(intact.is_empty(), "{:?} has an entry that was cleared or removed", holder.edge);
        children
    }

    fn has_identity(&self, id: Id, value: Value) -> bool {
        self.model.vertices[id].identity == value.object().map(|object| object.identity())
    }
}
