//! New objects and records of every kind, each with its vertex.

use super::death::{call_back, finalize};
use super::model::{ARGUMENT, BASE, DATA, Edge, Ephemeron, IMAGE, Kind, METHOD, Vertex};
use super::objects::*;
use super::world::{Both, World};
use crate::support::Drops;
use sidewinder_gc::{
    Array, Coroutine, Description, ExternalMemory, Handle, Native, Record, Traced, Value, Weak, WeakTable, collects,
    entry, unmoving,
};

pub const FLOAT_UNIT: f64 = 1e100;

/// Keeps what it is resumed with, and gives back what it kept before.
#[collects]
fn keep(cx: Cx, first: Value) -> Value {
    let mut kept = first;
    let mut sent = Coroutine::suspend(cx, Value::NULL).unwrap();
    loop {
        let returned = std::mem::replace(&mut kept, sent);
        sent = Coroutine::suspend(cx, returned).unwrap();
    }
}

impl World {
    pub fn make_or_pick(&mut self) -> Both {
        if self.rng.bool() { self.make() } else { self.pick() }
    }

    pub fn make(&mut self) -> Both {
        let number = self.rng.i32(1..1000);
        match self.rng.u8(..24) {
            0 => Both { value: Value::from_i32(number), edge: Edge::Int(number) },
            1 => Both { value: Value::from_f64(f64::from(number) * FLOAT_UNIT), edge: Edge::Float(number) },
            2 => self.make_record::<Pair>(),
            3..6 => unmoving(|| self.make_object()),
            _ => self.make_object(),
        }
    }

    /// In words. Most are small, and the others are near where an array gets cards, a span of its own, or is born old.
    pub fn length(&mut self) -> usize {
        match self.rng.u8(..24) {
            0..3 => self.rng.usize(500..700),
            3 => self.rng.usize(2040..2060),
            4 => self.rng.usize(8180..8200),
            5 => self.mode.longest - self.rng.usize(..100),
            _ => self.rng.usize(..40),
        }
    }

    /// For one that has just been made.
    pub fn add_record(&mut self, record: Record, base: Edge) -> Both {
        let mut fixed =
            base.id().map_or(vec![Edge::Null; ARGUMENT + 1], |base| self.model.vertices[base].fixed.clone());
        (fixed[DATA], fixed[BASE], fixed[ARGUMENT]) = (Edge::Null, base, Edge::Null);
        Both { value: record.word(), edge: self.model.add(Vertex { kind: Kind::Record, fixed, ..Vertex::default() }) }
    }

    fn make_record<H: Handle>(&mut self) -> Both {
        // Near 60, the pointer map of a small object no longer fits a word.
        let slot_count = [0, 1, 1, 3, self.rng.u8(57..64), 255][self.rng.usize(..6)];
        let base = self.pick_kind(Kind::Record).filter(|_| self.rng.bool()).unwrap_or_default();
        let record = match record_of(base.value) {
            Some(base) => Record::extending::<H>(base, slot_count),
            None => Record::new::<H>(slot_count),
        };
        self.add_record(record.unwrap(), base.edge)
    }

    /// Gives `vertex` the record, and the slots that an instance starts with.
    fn choose_record<H: Handle>(&mut self, vertex: &mut Vertex) -> Record {
        let fits = |both: &Both| record_of(both.value).unwrap().layout().id == H::LAYOUT_ID;
        let both = match self.pick_kind(Kind::Record).filter(fits) {
            Some(known) if self.rng.bool() => known,
            _ if self.rng.u8(..3) == 0 => self.make_record::<H>(),
            _ => return Record::default_of::<H>(),
        };
        let (record, image) = (record_of(both.value).unwrap(), self.vertex(both).fixed[IMAGE]);
        vertex.record = both.edge;
        vertex.slots = (0..record.slot_count()).map(|slot| if slot == 0 { image } else { Edge::Null }).collect();
        record
    }

    fn make_object(&mut self) -> Both {
        use Kind::*;
        let common = [Pair, Pair, Pair, Pair, Array, Array, Array, Array, Rows, Rows, Weak, Weak, Tuple, Native];
        let rare = [Anchor, Typed, Bytes, Cache, Traced, Table, Coroutine];
        let kind = self.rng.choice([&common[..], &rare].concat()).unwrap();
        let mut vertex = Vertex { kind, ..Vertex::default() };
        let value = self.construct(&mut vertex);
        Both { value, edge: self.model.add(vertex) }
    }

    /// It is to be the next vertex.
    fn construct(&mut self, vertex: &mut Vertex) -> Value {
        let (child, length) = (if self.rng.u8(..3) == 0 { self.make() } else { self.pick() }, self.length());
        match vertex.kind {
            Kind::Pair => {
                let (record, other) = (self.choose_record::<Pair>(vertex), self.pick());
                let pair = Pair::new_as(record, 7, child.value, self.model.vertices.len(), other.value);
                vertex.places = vec![child.edge, other.edge];
                if self.rng.u8(..3) == 0 {
                    pair.object().add_finalizer(entry!(finalize));
                    vertex.finalizers_left = 1;
                }
                pair.value()
            }
            Kind::Anchor => {
                vertex.places = vec![child.edge];
                Anchor::new_as(self.choose_record::<Anchor>(vertex), child.value).value()
            }
            Kind::Typed => {
                let held = self.make_record::<Pair>();
                vertex.fixed = vec![held.edge];
                Typed::new(record_of(held.value).unwrap()).value()
            }
            Kind::Bytes => {
                Bytes::new_as(self.choose_record::<Bytes>(vertex), &bytes_of(self.model.vertices.len())).value()
            }
            Kind::Array => {
                vertex.places = vec![Edge::Null; length];
                Array::new_as(self.choose_record::<Array>(vertex), length).value()
            }
            Kind::Rows => {
                vertex.places = vec![Edge::Null; length / 3 * 2];
                Rows::new_as(self.choose_record::<Rows>(vertex), length / 3).value()
            }
            Kind::Tuple => self.construct_tuple(vertex, child, length.min(9000)),
            Kind::Cache => {
                (vertex.fixed, vertex.places) = (vec![child.edge], vec![Edge::Null; length.min(9000)]);
                Cache::new_as(self.choose_record::<Cache>(vertex), child.value, length.min(9000)).value()
            }
            Kind::Native => {
                let _owned = (vertex.drops.insert(Drops::default()).witness(), ExternalMemory::new(EXTERNAL_BYTES));
                NativeOwner::new(Native::new(Payload { id: self.model.vertices.len(), _owned })).value()
            }
            Kind::Traced => {
                vertex.places = vec![child.edge, Edge::Null, Edge::Null];
                TracedOwner::new(Traced::new(vec![child.value, Value::NULL, Value::NULL])).value()
            }
            Kind::Weak => self.construct_weak(vertex, child),
            Kind::Table => WeakTable::empty().value(),
            Kind::Coroutine => Coroutine::create(entry!(keep), 64 << 10).unwrap().value(),
            Kind::Record => unreachable!("a record is no object"),
        }
    }

    fn construct_tuple(&mut self, vertex: &mut Vertex, label: Both, length: usize) -> Value {
        let mut items = vec![Both::default(); length];
        for _ in 0..length.min(2) {
            items[self.index_below(length)] = self.make_or_pick();
        }
        vertex.fixed = [label].iter().chain(&items).map(|item| item.edge).collect();
        let values: Vec<_> = items.iter().map(|item| item.value).collect();
        let (front, back) = values.split_at(self.rng.usize(..=length));
        let tuple = match self.rng.u8(..3) {
            0 => Tuple::try_new_as(self.choose_record::<Tuple>(vertex), label.value, &values),
            1 => Tuple::from_fn(self.choose_record::<Tuple>(vertex), label.value, length, |index| values[index]),
            _ => Tuple::from_runs(label.value, &[front, back]),
        };
        tuple.unwrap().value()
    }

    fn construct_weak(&mut self, vertex: &mut Vertex, child: Both) -> Value {
        let key = self.pick_object().unwrap_or_else(|| self.make_object());
        let (target, mut dependent) = (key.value.object().unwrap(), Edge::Null);
        let weak = match self.rng.u8(..4) {
            0 => Weak::to(target),
            1 => {
                (vertex.hidden, vertex.awaits_callback) = (child.edge, true);
                let ticket = Array::new(2);
                ticket.items().copy_from_slice(&[Value::from_i32(self.model.vertices.len() as i32), child.value]);
                Weak::with_callback(target, entry!(call_back), ticket.value())
            }
            _ => {
                dependent = child.edge;
                Weak::ephemeron(target, child.value)
            }
        };
        vertex.ephemerons = vec![Ephemeron { key: key.edge.id().unwrap(), dependent, may_be_cleared: false }];
        weak.value()
    }

    /// Ephemerons, each of whose keys is the dependent of the one before, in an array in any order.
    pub fn make_chain(&mut self) -> Option<Both> {
        let (mut key, mut links) = (self.pick_object()?, Vec::new());
        for _ in 0..self.rng.usize(2..6) {
            let next = self.make_object();
            let ephemerons = vec![Ephemeron { key: key.edge.id()?, dependent: next.edge, may_be_cleared: false }];
            let edge = self.model.add(Vertex { kind: Kind::Weak, ephemerons, ..Vertex::default() });
            links.push((Weak::ephemeron(key.value.object()?, next.value).value(), edge));
            key = next;
        }
        self.rng.shuffle(&mut links);
        let (values, places): (Vec<_>, _) = links.into_iter().unzip();
        let array = Array::new(values.len());
        array.items().copy_from_slice(&values);
        Some(Both {
            value: array.value(),
            edge: self.model.add(Vertex { kind: Kind::Array, places, ..Vertex::default() }),
        })
    }
}

#[collects]
impl World {
    pub fn describe(&mut self, cx: Cx) {
        let (method, image, interface) = (self.make_or_pick(), self.make_or_pick(), self.pick_kind(Kind::Record));
        let both = if self.rng.bool() { self.make_record::<Pair>() } else { self.make_record::<Array>() };
        let (record, mut description) = (record_of(both.value).unwrap(), Description::default());
        let vertex = self.vertex(both);
        description.vtable.push(method.value);
        vertex.fixed[METHOD] = method.edge.or(vertex.fixed[METHOD]);
        if record.slot_count() > 0 {
            description.image.push(image.value);
            vertex.fixed[IMAGE] = image.edge.or(vertex.fixed[IMAGE]);
        }
        description.interfaces.extend(interface.and_then(|interface| record_of(interface.value)));
        vertex.hidden = interface.unwrap_or_default().edge;
        self.replace_root(both);
        record.describe(cx, description);
    }

    /// It may find a record that has become unreachable, but not one that has been freed.
    pub fn declare(&mut self, cx: Cx) {
        let argument = self.pick_kind(Kind::Record).filter(|_| self.rng.bool()).unwrap_or_default();
        let (key, arguments) = ((self.rng.u8(..3), argument.edge.id()), Vec::from_iter(record_of(argument.value)));
        let (record, is_new) = Record::declare::<Pair>(cx, key.0.to_string(), arguments, None, 1).unwrap();
        let (reachable, known) = (self.model.survey(), self.declared.get(&key).copied());
        let both = if is_new {
            assert!(known.is_none_or(|id| !reachable[id]), "a reachable record was declared again");
            let both = self.add_record(record, Edge::Null);
            self.vertex(both).fixed[ARGUMENT] = argument.edge;
            self.declared.insert(key, both.edge.id().unwrap());
            both
        } else {
            Both { value: record.word(), edge: Edge::to(known.expect("it was never declared")) }
        };
        // The record may lead to objects whose finalizers are due already.
        self.deliver(cx, false);
        self.model.survey();
        self.store(both);
    }
}
