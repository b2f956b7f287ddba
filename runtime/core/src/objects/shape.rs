//! Shapes: an object's class, and which attributes it has where. Invariant: a shape is the data of one type record, and
//! never changes. So one comparison of an object's record settles everything about finding its attributes.
//!
//! An instance's slots are its `__slots__` members; then, if it has a `__dict__`, a holder and the first attributes in the
//! order that they were set. The holder has an array of the rest, or, once the shape is a bag, a real dict of them all.

use crate::prelude::*;

/// An object with more attributes becomes a bag.
const MAX_ATTRIBUTES: usize = 64;
/// So does one that would give a shape more successors than this, since its names are probably data.
const MAX_SUCCESSORS: usize = 32;

#[object(old)]
pub(crate) struct Shape {
    #[immutable]
    pub class: Class,
    #[immutable]
    pub instance_record: Record,
    /// The shape that lacks only the newest attribute, and that attribute's name.
    #[immutable]
    previous: Option<Shape>,
    #[immutable]
    newest: Option<Str>,
    #[immutable]
    pub attribute_count: usize,
    #[immutable]
    pub is_bag: bool,
    successors: Option<Dict>,
    /// A class's bags are a list that hangs from its first shape.
    next_bag: Option<Shape>,
}

impl Shape {
    /// The shape of a new instance.
    pub fn first(class: Class, record: Record) -> Shape {
        Shape::new(class, record, None, None, 0, false, None, None).install()
    }

    fn install(self) -> Shape {
        self.instance_record().set_data(self.value());
        self
    }

    #[inline(always)]
    pub fn of_record(record: Record) -> Shape {
        Shape::of(record.data()).expect("Python sees only objects that have a class")
    }

    /// Newest first.
    pub fn names(self) -> impl Iterator<Item = Str> {
        std::iter::successors(Some(self), |shape| shape.previous()).filter_map(Shape::newest)
    }

    /// `name` is interned.
    pub fn position(self, name: Str) -> Option<usize> {
        self.names().position(|other| other == name).map(|age| self.attribute_count() - 1 - age)
    }

    /// The slot of the attribute at `position`, or else its index in the holder's array.
    pub fn locate(self, position: usize) -> std::result::Result<usize, usize> {
        let slot = self.class().member_count() + 1 + position;
        slot.checked_sub(self.instance_record().slot_count().into()).map_or(Ok(slot), Err)
    }

    /// `None` if the object should become a bag instead.
    pub fn adding(self, name: Str) -> Option<Shape> {
        let successors = self.successors().unwrap_or_else(Dict::empty);
        self.set_successors(Some(successors));
        if let Some(known) = successors.get_name(name) {
            return Shape::of(known);
        } else if self.attribute_count() >= MAX_ATTRIBUTES || successors.length() >= MAX_SUCCESSORS {
            return None;
        }
        let (record, count) = (self.instance_record(), self.attribute_count() + 1);
        let record = record.sibling(record.slot_count())?;
        let shape = Shape::new(self.class(), record, Some(self), Some(name), count, false, None, None).install();
        successors.append_name(name, shape.value());
        Some(shape)
    }

    /// The shape with all its other attributes, in order. `None` as for `adding`.
    pub fn without(self, position: usize) -> Option<Shape> {
        let previous = self.previous()?;
        if position == previous.attribute_count() {
            Some(previous)
        } else {
            previous.without(position)?.adding(self.newest()?)
        }
    }

    /// An object that came from another class keeps its size, so a class may need a bag for each.
    pub fn bag(class: Class, slot_count: u8) -> Option<Shape> {
        let first = Shape::of_record(class.instance_record());
        let mut bags = std::iter::successors(first.next_bag(), |bag| bag.next_bag());
        bags.find(|bag| bag.instance_record().slot_count() == slot_count).or_else(|| {
            let record = class.layout().sibling(slot_count)?;
            first.set_next_bag(Some(Shape::new(class, record, None, None, 0, true, None, first.next_bag()).install()));
            first.next_bag()
        })
    }
}
