//! The objects that test traces work on. Invariant: all arrays of one shape are equally long.

use sidewinder_gc::raw::{Header, Layout};
use sidewinder_gc::{Array, Handle, Stored, Value, Zeroable, object};

#[object]
pub struct Node {
    pub u8: u8,
    pub i8: i8,
    pub u16: u16,
    pub i16: i16,
    pub u32: u32,
    pub i32: i32,
    pub i64: i64,
    pub f32: f32,
    pub f64: f64,
    pub left: Value,
    pub right: Value,
}

/// Traces read and write it at every width.
#[object]
pub struct Ints {
    pub items: [u64],
}

#[object]
pub struct Floats {
    pub items: [f64],
}

#[object]
pub struct Singles {
    pub items: [f32],
}

/// Its size is a power of two that no addressing mode scales by.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pair {
    pub number: i64,
    pub content: Value,
}

/// Its size is no power of two.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Entry {
    pub key: Value,
    pub hash: i32,
    pub weight: f32,
    pub content: Value,
}

/// A little longer than a card, so that an array with cards has few values to describe.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slab {
    pub content: Value,
    pub padding: [u64; 16],
}

// SAFETY: the first word is its only value.
unsafe impl Stored for Slab {
    const VALUE_WORDS: u64 = 0b1;
}

// SAFETY: the second word is its only value.
unsafe impl Stored for Pair {
    const VALUE_WORDS: u64 = 0b10;
}

// SAFETY: the first and third words are its only values.
unsafe impl Stored for Entry {
    const VALUE_WORDS: u64 = 0b101;
}

// SAFETY: zero is a number, and null.
unsafe impl Zeroable for Pair {}
// SAFETY: as above.
unsafe impl Zeroable for Entry {}
// SAFETY: as above.
unsafe impl Zeroable for Slab {}

#[object]
pub struct Pairs {
    pub items: [Pair],
}

#[object]
pub struct Entries {
    pub items: [Entry],
}

/// It has cards once it is old. No trace allocates one.
#[object]
pub struct Slabs {
    pub items: [Slab],
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Shape {
    Node,
    Ints,
    Floats,
    Singles,
    Array,
    Pairs,
    Entries,
    Slabs,
}

impl Shape {
    pub const ALL: [Shape; 8] = [
        Shape::Node,
        Shape::Ints,
        Shape::Floats,
        Shape::Singles,
        Shape::Array,
        Shape::Pairs,
        Shape::Entries,
        Shape::Slabs,
    ];

    pub fn layout(self) -> &'static Layout {
        match self {
            Shape::Node => Node::LAYOUT,
            Shape::Ints => Ints::LAYOUT,
            Shape::Floats => Floats::LAYOUT,
            Shape::Singles => Singles::LAYOUT,
            Shape::Array => Array::LAYOUT,
            Shape::Pairs => Pairs::LAYOUT,
            Shape::Entries => Entries::LAYOUT,
            Shape::Slabs => Slabs::LAYOUT,
        }
    }

    /// Some items lie too far off for a displacement of one byte.
    pub fn length(self) -> usize {
        if matches!(self, Shape::Ints | Shape::Array | Shape::Slabs) { 32 } else { 8 }
    }

    pub fn header_and_size(self) -> (Header, usize) {
        (Header::of_layout(self.layout().id), self.layout().size(self.length(), 0).unwrap())
    }
}
