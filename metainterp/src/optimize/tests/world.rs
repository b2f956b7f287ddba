//! The objects and descrs that test programs use. Invariant: nothing collects while a program exists.

use super::callees::{self, Calls};
use crate::stage::HeaderFields;
use sidewinder_backend::{Descrs, FieldDescr, FieldId, Storage};
use sidewinder_gc::raw::{self, Cx, Field, header};
use sidewinder_gc::{Array, Config, Handle, Heap, Record, Stored, Value, Zeroable, object};
use std::cell::{Cell, RefCell};

#[object]
pub struct Node {
    pub count: i64,
    pub byte: u8,
    pub flag: bool,
    pub short: i16,
    pub word: u32,
    pub single: f32,
    pub weight: f64,
    pub left: Value,
    pub right: Value,
    pub next: Option<Node>,
    pub array: Array,
    #[immutable]
    pub key: i32,
    #[immutable]
    pub parent: Value,
}

/// Its records have slots.
#[object]
pub struct Instance {
    pub owner: Value,
}

#[object]
pub struct Tuple {
    #[immutable]
    pub items: [Value],
}

#[object]
pub struct Shorts {
    pub items: [i16],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pair(pub i64, pub Value);

// SAFETY: the second word is its only value.
unsafe impl Stored for Pair {
    const VALUE_WORDS: u64 = 0b10;
}

// SAFETY: zero is a number, and null.
unsafe impl Zeroable for Pair {}

#[object]
pub struct Pairs {
    pub items: [Pair],
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Shape {
    Node,
    Instance,
    Array,
    Tuple,
    Shorts,
    Pairs,
}

impl Shape {
    pub const ALL: [Shape; 6] = [Shape::Node, Shape::Instance, Shape::Array, Shape::Tuple, Shape::Shorts, Shape::Pairs];

    pub fn layout(self) -> u16 {
        [Node::LAYOUT_ID, Instance::LAYOUT_ID, Array::LAYOUT_ID, Tuple::LAYOUT_ID, Shorts::LAYOUT_ID, Pairs::LAYOUT_ID]
            [self as usize]
    }

    pub fn of(bits: u64) -> Option<Shape> {
        let layout = record_of(bits)?.header().layout;
        Shape::ALL.into_iter().find(|shape| shape.layout() == layout)
    }
}

/// What Rust's types would promise of a value, with no guard.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Sort {
    Int,
    Flag,
    Float,
    Any,
    Object(Shape),
    OptionalNode,
    /// Not for general use.
    Private,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub shape: Shape,
    pub id: FieldId,
    pub descr: FieldDescr,
    pub sort: Sort,
}

pub struct World {
    pub descrs: Descrs,
    /// The same, as an optimizer takes them.
    pub shared: &'static RefCell<Descrs>,
    pub header: HeaderFields,
    pub places: Vec<Place>,
    /// For `copy_items`.
    pub runs: Vec<(Shape, FieldId)>,
    pub raw_places: [FieldId; 3],
    pub fuel: FieldId,
    pub calls: Calls,
    pub records: Vec<(Shape, Record)>,
}

thread_local!(static WORLD: Cell<Option<&'static World>> = const { Cell::new(None) });

pub fn world() -> &'static World {
    WORLD.get().expect("a world has been entered")
}

/// `bits` is live, as every value is by the module's invariant.
pub fn value(bits: u64) -> Value {
    // SAFETY: the module's invariant.
    unsafe { Value::from_bits(bits) }
}

pub fn record_of(bits: u64) -> Option<Record> {
    value(bits).object().map(|object| object.record())
}

pub fn allocate(record: Record, length: u64) -> u64 {
    let mut words = [record.word().bits(), length];
    // SAFETY: these are the words that it takes.
    unsafe { crate::record::allocate_zeroed(words.as_mut_ptr()) };
    words[0]
}

/// Runs `action` on each seed, with an empty nursery that has room for all it allocates.
pub fn for_each_seed(seeds: impl Iterator<Item = u64> + Send, mut action: impl FnMut(u64) + Send) {
    let run = |cx: Cx| {
        WORLD.set(Some(Box::leak(Box::new(World::new()))));
        for seed in seeds {
            let collections = sidewinder_gc::statistics().minor_collections;
            action(seed);
            assert_eq!(sidewinder_gc::statistics().minor_collections, collections, "the nursery is too small");
            raw::thread().stack.top.set(raw::thread().stack.base.get());
            raw::promote_all(cx);
        }
    };
    // SAFETY: no reference outlives its seed.
    unsafe { Heap::new(Config::default()).unwrap().enter_unrooted(run) }.unwrap()
}

fn mutable<T>(field: Field<T>, storage: Storage) -> FieldDescr {
    FieldDescr::new(field.name, field.offset, storage, true)
}

fn immutable<T>(field: Field<T>, storage: Storage) -> FieldDescr {
    FieldDescr::new(field.name, field.offset, storage, false)
}

impl World {
    fn new() -> World {
        let mut descrs = Descrs::default();
        let header = HeaderFields::new(&mut descrs);
        let node = [
            (mutable(Node::FIELD_COUNT, Storage::I64), Sort::Int),
            (mutable(Node::FIELD_LEFT, Storage::Value), Sort::Any),
            (mutable(Node::FIELD_NEXT, Storage::Value), Sort::OptionalNode),
            (mutable(Node::FIELD_ARRAY, Storage::Value), Sort::Object(Shape::Array)),
            (immutable(Node::FIELD_PARENT, Storage::Value), Sort::Any),
            (immutable(Node::FIELD_KEY, Storage::I32), Sort::Int),
            (mutable(Node::FIELD_RIGHT, Storage::Value), Sort::Any),
            (mutable(Node::FIELD_BYTE, Storage::U8), Sort::Int),
            (mutable(Node::FIELD_FLAG, Storage::U8), Sort::Flag),
            (mutable(Node::FIELD_SHORT, Storage::I16), Sort::Int),
            (mutable(Node::FIELD_WORD, Storage::U32), Sort::Int),
            (mutable(Node::FIELD_SINGLE, Storage::F32), Sort::Float),
            (mutable(Node::FIELD_WEIGHT, Storage::F64), Sort::Float),
        ];
        let slots =
            FieldDescr::new("Instance", header::from_reference(Instance::LAYOUT.fixed_size), Storage::Value, true);
        let pair = |offset, storage| {
            let items = Pairs::FIELD_ITEMS;
            FieldDescr::new(items.name, items.offset + offset, storage, true).with_stride(16).counted_by(header.length)
        };
        let others = [
            (Shape::Instance, mutable(Instance::FIELD_OWNER, Storage::Value), Sort::Any),
            (Shape::Instance, slots.counted_by(header.slot_count), Sort::Any),
            (Shape::Array, mutable(Array::FIELD_ITEMS, Storage::Value).counted_by(header.length), Sort::Any),
            (Shape::Tuple, immutable(Tuple::FIELD_ITEMS, Storage::Value).counted_by(header.length), Sort::Any),
            (Shape::Shorts, mutable(Shorts::FIELD_ITEMS, Storage::I16).counted_by(header.length), Sort::Int),
            (Shape::Pairs, pair(0, Storage::I64), Sort::Int),
            (Shape::Pairs, pair(8, Storage::Value), Sort::Any),
        ];
        let places: Vec<_> = (node.map(|(descr, sort)| (Shape::Node, descr, sort)).into_iter().chain(others))
            .map(|(shape, descr, sort)| Place { shape, id: descrs.field(descr), descr, sort })
            .collect();
        let scalars = places.iter().filter(|place| matches!(place.shape, Shape::Array | Shape::Tuple | Shape::Shorts));
        let structs = (Shape::Pairs, descrs.field(pair(0, Storage::Value)));
        let runs = scalars.map(|place| (place.shape, place.id)).chain([structs]).collect();

        let raw = |storage| FieldDescr::new("raw", 8, storage, true).with_stride(1);
        let raw_places = [Storage::U8, Storage::I32, Storage::I64].map(|storage| descrs.field(raw(storage)));
        let fuel = descrs.field(FieldDescr::new("fuel", 0, Storage::I64, true));
        let calls = callees::describe(&mut descrs);

        let base = Record::new::<Instance>(2).unwrap();
        let records = vec![
            (Shape::Node, Record::default_of::<Node>()),
            (Shape::Node, Record::new::<Node>(0).unwrap()),
            (Shape::Node, Record::new::<Node>(0).unwrap()),
            (Shape::Instance, base),
            (Shape::Instance, Record::extending::<Instance>(base, 2).unwrap()),
            (Shape::Instance, Record::extending::<Instance>(base, 3).unwrap()),
            (Shape::Array, Record::default_of::<Array>()),
            (Shape::Tuple, Record::default_of::<Tuple>()),
            (Shape::Shorts, Record::default_of::<Shorts>()),
            (Shape::Pairs, Record::default_of::<Pairs>()),
        ];
        let shared = Box::leak(Box::new(RefCell::new(descrs.clone())));
        World { descrs, shared, header, places, runs, raw_places, fuel, calls, records }
    }

    pub fn places_of(&self, shape: Shape) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(move |place| place.shape == shape)
    }

    pub fn records_of(&self, shape: Shape) -> Vec<Record> {
        self.records.iter().filter(|row| row.0 == shape).map(|row| row.1).collect()
    }

    /// The records that an object with `record` may be given.
    pub fn alternatives(&self, record: Record) -> Vec<Record> {
        self.records.iter().map(|row| row.1).filter(|&other| record.can_become(other)).collect()
    }

    /// How many of `field` the object has. A field that is no item counts as one.
    pub fn count(&self, object: u64, field: FieldId) -> u64 {
        self.descrs[field].count.map_or(1, |count| self.load(object, 0, count))
    }

    /// # Panics
    /// Unless the object has such a field or item.
    fn check(&self, object: u64, index: u64, field: FieldId) {
        let (header, name) = (self.header, self.descrs[field].name);
        let record = record_of(object).unwrap_or_else(|| panic!("`{name}` of {object:#x}, which is no object"));
        let has_field = match self.places.iter().find(|place| place.id == field) {
            Some(place) => place.shape.layout() == record.header().layout,
            None => field != header.length || record.layout().item_size != 0,
        };
        assert!(has_field && index < self.count(object, field), "`{name}` {index} of a {}", record.layout().name);
    }

    pub fn load(&self, object: u64, index: u64, field: FieldId) -> u64 {
        self.check(object, index, field);
        // SAFETY: it has been checked.
        unsafe { self.descrs[field].load(object, index) }
    }

    pub fn store(&self, object: u64, index: u64, field: FieldId, bits: u64) {
        self.check(object, index, field);
        // SAFETY: it has been checked.
        unsafe { self.descrs[field].store(object, index, bits) }
    }
}
