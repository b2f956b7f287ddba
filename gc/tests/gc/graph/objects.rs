//! The heap's side of each kind of vertex, and how to read and write it in the model's terms.

use super::model::{Id, Kind};
use crate::support::Witness;
use sidewinder_gc::{
    Array, Coroutine, ExternalMemory, Handle, Native, Record, Stored, Traced, Value, Weak, WeakTable, Zeroable, object,
    raw,
};

pub const EXTERNAL_BYTES: usize = 3000;

#[object]
pub struct Pair {
    pub mark: u8,
    pub left: Value,
    #[immutable]
    pub id: usize,
    pub right: Value,
}

#[object(old)]
pub struct Anchor {
    pub content: Value,
}

#[object]
pub struct Typed {
    pub held: Record,
}

/// Its slots come after items that are not values, and do not fill a word.
#[object]
pub struct Bytes {
    #[immutable]
    pub bytes: [u8],
}

/// Its size does not divide a card's.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Row {
    pub key: Value,
    /// It looks like a reference to nowhere.
    decoy: u64,
    pub content: Value,
}

// SAFETY: the first and third words are its only values.
unsafe impl Stored for Row {
    const VALUE_WORDS: u64 = 0b101;
}

// SAFETY: zero is a number, and null.
unsafe impl Zeroable for Row {}

impl Row {
    pub fn new(key: Value, content: Value) -> Row {
        Row { key, decoy: 0x7004, content }
    }
}

#[object]
pub struct Rows {
    pub rows: [Row],
}

#[object]
pub struct Tuple {
    #[immutable]
    pub label: Value,
    #[immutable]
    pub items: [Value],
}

#[object(cache)]
pub struct Cache {
    #[immutable]
    pub owner: Value,
    pub items: [Value],
}

pub struct Payload {
    pub id: Id,
    pub _owned: (Witness, ExternalMemory),
}

/// A payload's handle cannot be recovered from a value, so these hold one.
#[object]
pub struct NativeOwner {
    pub payload: Native<Payload>,
}

#[object]
pub struct TracedOwner {
    pub payload: Traced<Vec<Value>>,
}

pub fn bytes_of(id: Id) -> Vec<u8> {
    let length = if id.is_multiple_of(16) { id * 997 % 80_000 } else { id * 37 % 300 };
    (0..length).map(|index| (id + index) as u8).collect()
}

pub fn record_of(value: Value) -> Option<Record> {
    // SAFETY: it is a record, and a value that the test holds is alive.
    raw::record_table::is_record(value.bits()).then(|| unsafe { Record::from_bits(value.bits()) })
}

/// The model leaves out default records.
pub fn word_of(record: Option<Record>) -> Value {
    record.filter(|record| !record.is_default()).map_or(Value::NULL, Record::word)
}

pub fn layout_of(kind: Kind) -> Option<&'static raw::Layout> {
    Some(match kind {
        Kind::Pair => Pair::LAYOUT,
        Kind::Anchor => Anchor::LAYOUT,
        Kind::Typed => Typed::LAYOUT,
        Kind::Bytes => Bytes::LAYOUT,
        Kind::Array => Array::LAYOUT,
        Kind::Rows => Rows::LAYOUT,
        Kind::Tuple => Tuple::LAYOUT,
        Kind::Cache => Cache::LAYOUT,
        Kind::Native => NativeOwner::LAYOUT,
        Kind::Traced => TracedOwner::LAYOUT,
        Kind::Weak => Weak::LAYOUT,
        Kind::Table => WeakTable::LAYOUT,
        Kind::Coroutine => Coroutine::LAYOUT,
        Kind::Record => return None,
    })
}

pub fn place_count(kind: Kind, parent: Value) -> usize {
    match kind {
        Kind::Pair => 2,
        Kind::Anchor => 1,
        Kind::Array => Array::of(parent).unwrap().len(),
        Kind::Rows => Rows::of(parent).unwrap().len() * 2,
        Kind::Cache => Cache::of(parent).unwrap().len(),
        Kind::Traced => TracedOwner::of(parent).unwrap().payload().with(Vec::len),
        _ => 0,
    }
}

pub fn place(kind: Kind, parent: Value, index: usize) -> Value {
    match kind {
        Kind::Pair => Pair::of(parent).map(|pair| [pair.left(), pair.right()][index]),
        Kind::Anchor => Anchor::of(parent).map(Anchor::content),
        Kind::Array => Array::of(parent).map(|array| array.get(index)),
        Kind::Rows => Rows::of(parent).map(|rows| rows.get(index / 2)).map(|row| [row.key, row.content][index % 2]),
        Kind::Cache => Cache::of(parent).map(|cache| cache.get(index)),
        Kind::Traced => TracedOwner::of(parent).map(|owner| owner.payload().with(|values| values[index])),
        _ => None,
    }
    .unwrap()
}

pub fn set_place(kind: Kind, parent: Value, index: usize, child: Value) {
    match kind {
        Kind::Pair if index == 0 => Pair::of(parent).unwrap().set_left(child),
        Kind::Pair => Pair::of(parent).unwrap().set_right(child),
        Kind::Anchor => Anchor::of(parent).unwrap().set_content(child),
        Kind::Array => Array::of(parent).unwrap().set(index, child),
        Kind::Rows => {
            let mut both = [0, 1].map(|half| place(kind, parent, index / 2 * 2 + half));
            both[index % 2] = child;
            Rows::of(parent).unwrap().set(index / 2, Row::new(both[0], both[1]));
        }
        Kind::Cache => Cache::of(parent).unwrap().set(index, child),
        Kind::Traced => TracedOwner::of(parent).unwrap().payload().with_mut(|values| values[index] = child),
        _ => unreachable!("{kind:?} has no places"),
    }
}

pub fn fixed(kind: Kind, parent: Value) -> Vec<Value> {
    match kind {
        Kind::Typed => vec![word_of(Some(Typed::of(parent).unwrap().held()))],
        Kind::Tuple => Tuple::of(parent).map(|tuple| [&[tuple.label()], tuple.items()].concat()).unwrap(),
        Kind::Cache => vec![Cache::of(parent).unwrap().owner()],
        Kind::Record => {
            let record = record_of(parent).unwrap();
            let (base, argument) = (word_of(record.base()), word_of(record.arguments().pop()));
            vec![record.data(), base, record.method(0), record.initial_slot(0), argument]
        }
        _ => Vec::new(),
    }
}

/// The keys and dependents that have not been cleared.
pub fn ephemerons(kind: Kind, parent: Value) -> Vec<(Value, Value)> {
    let entries = match kind {
        Kind::Weak => Vec::from_iter(Weak::of(parent).and_then(|weak| weak.target().zip(weak.dependent()))),
        Kind::Table => WeakTable::of(parent).unwrap().entries(),
        _ => Vec::new(),
    };
    entries.into_iter().map(|(key, dependent)| (key.value(), dependent)).collect()
}
