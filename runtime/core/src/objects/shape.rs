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
}

impl Shape {
    /// The shape of a new instance.
    pub fn first(class: Class, record: Record) -> Shape {
        Shape::new(class, record, None, None, 0, false, None).install()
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

    fn successor(self, key: Str, make: impl FnOnce(Record) -> Option<Shape>) -> Option<Shape> {
        let successors = self.successors().unwrap_or_else(Dict::empty);
        self.set_successors(Some(successors));
        successors.get_name(key).and_then(Shape::of).or_else(|| {
            let shape = make(self.instance_record().sibling(self.instance_record().slot_count())?)?.install();
            successors.append_name(key, shape.value());
            Some(shape)
        })
    }

    /// `None` if the object should become a bag instead.
    pub fn adding(self, name: Str) -> Option<Shape> {
        let is_known = self.successors().is_some_and(|successors| successors.get_name(name).is_some());
        let has_room =
            self.attribute_count() < MAX_ATTRIBUTES && self.successors().map_or(0, Dict::length) < MAX_SUCCESSORS;
        let make = |record| {
            Some(Shape::new(self.class(), record, Some(self), Some(name), self.attribute_count() + 1, false, None))
        };
        (name != Name::Dict.str() && (is_known || has_room)).then(|| self.successor(name, make))?
    }

    /// It is kept among the successors of the first shape, under a name that `adding` refuses.
    pub fn bag(self) -> Option<Shape> {
        let first = Shape::of_record(self.class().instance_record());
        first.successor(Name::Dict.str(), |record| Some(Shape::new(self.class(), record, None, None, 0, true, None)))
    }
}
