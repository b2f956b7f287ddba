//! The objects and values that test traces work on, and a description of them in which no address appears.

use crate::calls;
use fastrand::Rng;
use sidewinder_backend::{CallId, Descrs, FieldDescr, FieldId, Storage, Type};
use sidewinder_gc::raw::{Field, Header, header};
use sidewinder_gc::{Array, Handle, Value, object};

/// Every array has this many words.
pub const LENGTH: usize = 32;

#[object]
pub struct Node {
    u8: u8,
    i8: i8,
    u16: u16,
    i16: i16,
    u32: u32,
    i32: i32,
    i64: i64,
    f64: f64,
    pub left: Value,
    right: Value,
}

/// Traces read and write it at every width.
#[object]
struct Ints {
    items: [u64],
}

#[object]
struct Floats {
    items: [f64],
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Shape {
    Node,
    Ints,
    Floats,
    Array,
}

impl Shape {
    pub const ALL: [Shape; 4] = [Shape::Node, Shape::Ints, Shape::Floats, Shape::Array];

    pub fn header_and_size(self) -> (Header, usize) {
        let layout = [Node::LAYOUT, Ints::LAYOUT, Floats::LAYOUT, Array::LAYOUT][self as usize];
        (Header::of_layout(layout.id), layout.size(LENGTH, 0).unwrap())
    }
}

/// What is known about a register, which is enough to meet every precondition.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Int,
    Flag,
    Float,
    Any,
    IntValue,
    FloatValue,
    Object(Shape),
}

impl Kind {
    pub fn of(ty: Type) -> Kind {
        match ty {
            Type::Int => Kind::Int,
            Type::Float => Kind::Float,
            _ => Kind::Any,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Kind::Int | Kind::Flag => Type::Int,
            Kind::Float => Type::Float,
            _ => Type::Value,
        }
    }

    pub fn accepts(self, other: Kind) -> bool {
        self == other || self == Kind::of(other.ty())
    }

    pub fn random_value_kind(rng: &mut Rng) -> Kind {
        let object = Kind::Object(Shape::ALL[rng.usize(..4)]);
        [Kind::IntValue, Kind::FloatValue, Kind::Any, Kind::Object(Shape::Node), object, object][rng.usize(..6)]
    }
}

pub struct World {
    pub descrs: Descrs,
    /// The fields of a `Node`, and the items of the other shapes.
    pub places: Vec<(Shape, FieldId)>,
    pub length: FieldId,
    pub layout: FieldId,
    pub calls: Vec<CallId>,
}

impl World {
    pub fn new() -> World {
        let mut descrs = Descrs::default();
        let mut add = |(name, offset), storage| descrs.field(FieldDescr { name, offset, storage, mutable: true });
        fn at<T>(field: Field<T>) -> (&'static str, i32) {
            (field.name, field.offset)
        }
        let ints = |name| (name, Ints::FIELD_ITEMS.offset);
        let places = [
            (Shape::Node, at(Node::FIELD_U8), Storage::U8),
            (Shape::Node, at(Node::FIELD_I8), Storage::I8),
            (Shape::Node, at(Node::FIELD_U16), Storage::U16),
            (Shape::Node, at(Node::FIELD_I16), Storage::I16),
            (Shape::Node, at(Node::FIELD_U32), Storage::U32),
            (Shape::Node, at(Node::FIELD_I32), Storage::I32),
            (Shape::Node, at(Node::FIELD_I64), Storage::I64),
            (Shape::Node, at(Node::FIELD_F64), Storage::F64),
            (Shape::Node, at(Node::FIELD_LEFT), Storage::Value),
            (Shape::Node, at(Node::FIELD_RIGHT), Storage::Value),
            (Shape::Ints, ints("Ints.u8"), Storage::U8),
            (Shape::Ints, ints("Ints.i8"), Storage::I8),
            (Shape::Ints, ints("Ints.u16"), Storage::U16),
            (Shape::Ints, ints("Ints.i16"), Storage::I16),
            (Shape::Ints, ints("Ints.u32"), Storage::U32),
            (Shape::Ints, ints("Ints.i32"), Storage::I32),
            (Shape::Ints, ints("Ints.i64"), Storage::I64),
            (Shape::Floats, at(Floats::FIELD_ITEMS), Storage::F64),
            (Shape::Array, at(Array::FIELD_ITEMS), Storage::Value),
        ];
        let places = places.map(|(shape, field, storage)| (shape, add(field, storage))).to_vec();
        let length = add(("length", header::LENGTH_OFFSET), Storage::I64);
        let layout = add(("layout", header::LAYOUT_OFFSET), Storage::U16);
        let calls = calls::all().into_iter().map(|call| descrs.call(call)).collect();
        World { descrs, places, length, layout, calls }
    }
}

pub fn random_int(rng: &mut Rng) -> i64 {
    match rng.u8(..6) {
        0 | 1 => rng.i64(-2..=3),
        2 => rng.i64(-130..=130),
        3 => rng.i64(..) >> rng.u8(..64),
        _ => {
            let power = 1_i64 << [6, 7, 8, 15, 16, 31, 32, 62, 63, 63][rng.usize(..10)];
            (if rng.bool() { power } else { power.wrapping_neg() }).wrapping_add(rng.i64(-1..=1))
        }
    }
}

pub fn random_float(rng: &mut Rng) -> f64 {
    let magnitude = match rng.u8(..6) {
        0 => [0.0, f64::NAN, f64::INFINITY, f64::MAX, f64::MIN_POSITIVE, 5e-324][rng.usize(..6)],
        // Where the tagged range, and that of an int, begin and end.
        1 => f64::from_bits(2_f64.powi([-127, 129, 63, 64][rng.usize(..4)]).to_bits() - rng.u64(..2)),
        2 => f64::from_bits(rng.u64(..)),
        3 => random_int(rng) as f64,
        _ => f64::from(rng.u8(..12)) / 4.0,
    };
    if rng.bool() { magnitude } else { -magnitude }
}

pub fn node_holding(left: Value) -> Node {
    Node::new(200, -100, 60_000, -30_000, 4_000_000_000, -2_000_000_000, 1, 0.5, left, Value::NULL)
}

pub fn random_value(rng: &mut Rng, kind: Kind) -> Value {
    match kind {
        Kind::IntValue => Value::from_small_i64(random_int(rng)),
        Kind::FloatValue => Value::from_f64(random_float(rng)),
        Kind::Object(Shape::Node) => node_holding(random_value(rng, Kind::Any)).value(),
        Kind::Object(Shape::Ints) => {
            let ints = Ints::new(LENGTH);
            (0..LENGTH).for_each(|index| ints.set(index, random_int(rng) as u64));
            ints.value()
        }
        Kind::Object(Shape::Floats) => {
            let floats = Floats::new(LENGTH);
            (0..LENGTH).for_each(|index| floats.set(index, random_float(rng)));
            floats.value()
        }
        Kind::Object(Shape::Array) => {
            let array = Array::new(LENGTH);
            (0..2).for_each(|index| array.set(index, random_value(rng, Kind::Any)));
            array.value()
        }
        _ if rng.u8(..4) == 0 => Value::immediate(rng.u32(..3)),
        _ => {
            let kind = Kind::random_value_kind(rng);
            random_value(rng, kind)
        }
    }
}

#[derive(Clone, Copy, PartialEq, Hash, Debug)]
pub enum Token {
    Event(&'static str, u32),
    Int(i64),
    Float(u64),
    /// Which operand's payload the result of arithmetic gets is not defined.
    Nan,
    Word(u64),
    /// Numbered in the order reached.
    Object(usize),
}

fn float_token(x: f64) -> Token {
    if x.is_nan() { Token::Nan } else { Token::Float(x.to_bits()) }
}

/// Describes the words, and then every object that they reach.
///
/// # Safety
/// Each word of type `Value` is a live one.
pub unsafe fn describe(words: impl IntoIterator<Item = (Type, u64)>, tokens: &mut Vec<Token>) {
    fn name(value: Value, reached: &mut Vec<Value>) -> Token {
        match (value.float(), value.object()) {
            (Some(x), _) => float_token(x),
            (_, None) => Token::Word(value.bits()),
            _ => Token::Object(reached.iter().position(|&known| known == value).unwrap_or_else(|| {
                reached.push(value);
                reached.len() - 1
            })),
        }
    }
    let (mut reached, mut next) = (Vec::new(), 0);
    tokens.extend(words.into_iter().map(|(ty, bits)| match ty {
        Type::Int => Token::Int(bits as i64),
        Type::Float => float_token(f64::from_bits(bits)),
        // SAFETY: the caller's promise.
        _ => name(unsafe { Value::from_bits(bits) }, &mut reached),
    }));
    while let Some(&value) = reached.get(next) {
        next += 1;
        if let Some(n) = Node::exactly(value) {
            let narrow = [n.u8().into(), n.i8().into(), n.u16().into(), n.i16().into(), n.u32().into(), n.i32().into()];
            tokens.extend(narrow.map(Token::Int));
            tokens.extend([Token::Int(n.i64()), float_token(n.f64())]);
            tokens.extend([n.left(), n.right()].map(|field| name(field, &mut reached)));
        } else if let Some(ints) = Ints::exactly(value) {
            tokens.extend(ints.items().iter().map(Token::Word));
        } else if let Some(floats) = Floats::exactly(value) {
            tokens.extend(floats.items().iter().map(float_token));
        } else {
            let array = Array::exactly(value).expect("a reference leads to an object of a known shape");
            tokens.extend(array.items().iter().map(|item| name(item, &mut reached)));
        }
    }
}
