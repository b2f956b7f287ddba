//! The descrs that test traces use, and the heaps that they run on. Invariant: every heap has the same records.

use crate::shapes::{Entries, Entry, Floats, Ints, Node, Pair, Pairs, Shape, Singles, Slab, Slabs};
use crate::{c_functions, calls, raw_memory};
use sidewinder_backend::{CallId, Descrs, FieldDescr, FieldId, Storage};
use sidewinder_gc::raw::{Field, header};
use sidewinder_gc::{Array, Config, Heap, Persistent, Record};
use std::mem::offset_of;
use std::sync::OnceLock;

static RECORDS: OnceLock<Vec<u32>> = OnceLock::new();

/// The words of a family of records, once a heap has been made.
pub fn records() -> &'static [u32] {
    RECORDS.get().expect("a heap has been made")
}

pub fn heap(nursery_size: usize, stress: bool) -> Heap {
    let mut config = Config::default();
    (config.nursery_size, config.stress) = (nursery_size, stress);
    let heap = Heap::new(config).unwrap();
    // SAFETY: the closure holds no reference.
    let family = unsafe { heap.enter_unrooted(|_| make_records()) }.unwrap();
    assert_eq!(RECORDS.get_or_init(|| family.clone()), &family);
    heap
}

fn make_records() -> Vec<u32> {
    let mut family = vec![Record::default_of::<Node>(), Record::new::<Node>(0).unwrap()];
    for base in [0, 0, 1, 2, 2, 5] {
        family.push(Record::extending::<Node>(family[base], 0).unwrap());
    }
    family.iter().for_each(|&record| std::mem::forget(Persistent::new(record)));
    family.into_iter().map(Record::bits).collect()
}

pub struct World {
    pub descrs: Descrs,
    /// The fields of a `Node`, and the items of the other shapes.
    pub places: Vec<(Shape, FieldId)>,
    /// Those for `copy_items`.
    pub runs: Vec<(Shape, FieldId)>,
    pub raw_places: Vec<FieldId>,
    pub fuel: FieldId,
    pub length: FieldId,
    pub layout: FieldId,
    pub record: FieldId,
    pub calls: Vec<CallId>,
}

fn whole<T>(field: Field<T>, storage: Storage) -> FieldDescr {
    FieldDescr::new(field.name, field.offset, storage, true)
}

fn ints(name: &'static str, storage: Storage) -> FieldDescr {
    FieldDescr::new(name, Ints::FIELD_ITEMS.offset, storage, true)
}

fn interior<T>(items: Field<[T; 0]>, name: &'static str, offset: usize, storage: Storage) -> FieldDescr {
    FieldDescr::new(name, items.offset + offset as i32, storage, true).with_stride(size_of::<T>() as u32)
}

impl World {
    pub fn new() -> World {
        let pair = |name, offset, storage| (Shape::Pairs, interior(Pairs::FIELD_ITEMS, name, offset, storage));
        let entry = |name, offset, storage| (Shape::Entries, interior(Entries::FIELD_ITEMS, name, offset, storage));
        let fields = [
            whole(Node::FIELD_U8, Storage::U8),
            whole(Node::FIELD_I8, Storage::I8),
            whole(Node::FIELD_U16, Storage::U16),
            whole(Node::FIELD_I16, Storage::I16),
            whole(Node::FIELD_U32, Storage::U32),
            whole(Node::FIELD_I32, Storage::I32),
            whole(Node::FIELD_I64, Storage::I64),
            whole(Node::FIELD_F32, Storage::F32),
            whole(Node::FIELD_F64, Storage::F64),
            whole(Node::FIELD_LEFT, Storage::Value),
            whole(Node::FIELD_RIGHT, Storage::Value),
        ];
        let items = [
            (Shape::Ints, ints("Ints.u8", Storage::U8)),
            (Shape::Ints, ints("Ints.i8", Storage::I8)),
            (Shape::Ints, ints("Ints.u16", Storage::U16)),
            (Shape::Ints, ints("Ints.i16", Storage::I16)),
            (Shape::Ints, ints("Ints.u32", Storage::U32)),
            (Shape::Ints, ints("Ints.i32", Storage::I32)),
            (Shape::Ints, ints("Ints.i64", Storage::I64)),
            (Shape::Floats, whole(Floats::FIELD_ITEMS, Storage::F64)),
            (Shape::Singles, whole(Singles::FIELD_ITEMS, Storage::F32)),
            (Shape::Array, whole(Array::FIELD_ITEMS, Storage::Value)),
            (Shape::Slabs, interior(Slabs::FIELD_ITEMS, "Slabs.content", offset_of!(Slab, content), Storage::Value)),
        ];
        let interiors = [
            (Shape::Ints, ints("Ints.every_byte", Storage::I64).with_stride(1)),
            (Shape::Ints, ints("Ints.every_third", Storage::I16).with_stride(3)),
            (Shape::Ints, ints("Ints.every_word", Storage::U8).with_stride(8)),
            (Shape::Ints, ints("Ints.every_twelfth", Storage::I64).with_stride(12)),
            (Shape::Ints, ints("Ints.every_ninth", Storage::U32).with_stride(9)),
            (Shape::Ints, ints("Ints.every_fourth_word", Storage::I64).with_stride(32)),
            pair("Pairs.number", offset_of!(Pair, number), Storage::I64),
            pair("Pairs.content", offset_of!(Pair, content), Storage::Value),
            entry("Entries.key", offset_of!(Entry, key), Storage::Value),
            entry("Entries.hash", offset_of!(Entry, hash), Storage::I32),
            entry("Entries.weight", offset_of!(Entry, weight), Storage::F32),
            entry("Entries.content", offset_of!(Entry, content), Storage::Value),
        ];
        let structs = [pair("Pairs.items", 0, Storage::Value), entry("Entries.items", 0, Storage::Value)];

        let mut descrs = Descrs::default();
        let mut add = |(shape, descr)| (shape, descrs.field(descr));
        let places =
            fields.map(|descr| (Shape::Node, descr)).into_iter().chain(items).chain(interiors).map(&mut add).collect();
        let runs = items.into_iter().chain([interiors[1]]).chain(structs).map(add).collect();
        World {
            places,
            runs,
            raw_places: raw_memory::descrs().map(|descr| descrs.field(descr)).collect(),
            fuel: descrs.field(raw_memory::FUEL),
            length: descrs.field(FieldDescr::new("length", header::LENGTH_OFFSET, Storage::I64, true)),
            layout: descrs.field(FieldDescr::new("layout", header::LAYOUT_OFFSET, Storage::U16, true)),
            record: descrs.field(FieldDescr::new("record", header::RECORD_OFFSET, Storage::Record, true)),
            calls: calls::all().into_iter().chain(c_functions::all()).map(|call| descrs.call(call)).collect(),
            descrs,
        }
    }
}
