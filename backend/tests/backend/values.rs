//! Random numbers and objects, biased towards the edges at which code goes wrong.

use crate::shapes::{Entries, Entry, Floats, Ints, Node, Pair, Pairs, Shape, Singles, Slab, Slabs};
use fastrand::Rng;
use sidewinder_backend::Type;
use sidewinder_gc::{Array, Value};

/// What is known about a register, which is enough to meet every precondition.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Int,
    Flag,
    Record,
    /// Of the raw memory. It must not reach the log, so it is no `Int`.
    Address,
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
            Kind::Int | Kind::Flag | Kind::Address => Type::Int,
            Kind::Float => Type::Float,
            _ => Type::Value,
        }
    }

    pub fn accepts(self, other: Kind) -> bool {
        self == other || self == Kind::of(other.ty()) && other != Kind::Address
    }

    pub fn random_value_kind(rng: &mut Rng) -> Kind {
        let object = Kind::Object(Shape::ALL[rng.usize(..Shape::ALL.len())]);
        [Kind::IntValue, Kind::FloatValue, Kind::Any, Kind::Object(Shape::Node), object, object][rng.usize(..6)]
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
    Node::new(200, -100, 60_000, -30_000, 4_000_000_000, -2_000_000_000, 1, 0.25, 0.5, left, Value::NULL)
}

pub fn random_value(rng: &mut Rng, kind: Kind) -> Value {
    match kind {
        Kind::IntValue => Value::from_small_i64(random_int(rng)),
        Kind::FloatValue => Value::from_f64(random_float(rng)),
        Kind::Object(Shape::Node) => node_holding(random_value(rng, Kind::Any)).value(),
        Kind::Object(Shape::Ints) => {
            let ints = Ints::new(Shape::Ints.length());
            (0..ints.len()).for_each(|index| ints.set(index, random_int(rng) as u64));
            ints.value()
        }
        Kind::Object(Shape::Floats) => {
            let floats = Floats::new(Shape::Floats.length());
            (0..floats.len()).for_each(|index| floats.set(index, random_float(rng)));
            floats.value()
        }
        Kind::Object(Shape::Array) => {
            let array = Array::new(Shape::Array.length());
            (0..2).for_each(|index| array.set(index, random_value(rng, Kind::Any)));
            array.value()
        }
        Kind::Object(Shape::Singles) => {
            let singles = Singles::new(Shape::Singles.length());
            (0..singles.len()).for_each(|index| singles.set(index, random_float(rng) as f32));
            singles.value()
        }
        Kind::Object(Shape::Pairs) => {
            let pairs = Pairs::new(Shape::Pairs.length());
            pairs.set(rng.usize(..2), Pair { number: random_int(rng), content: random_value(rng, Kind::Any) });
            pairs.value()
        }
        Kind::Object(Shape::Entries) => {
            let entries = Entries::new(Shape::Entries.length());
            let [key, content] = [(); 2].map(|()| random_value(rng, Kind::Any));
            entries.set(rng.usize(..2), Entry { key, hash: rng.i32(..), weight: random_float(rng) as f32, content });
            entries.value()
        }
        Kind::Object(Shape::Slabs) => {
            let slabs = Slabs::new(Shape::Slabs.length());
            slabs.set(rng.usize(..2), Slab { content: random_value(rng, Kind::Any), padding: [0; _] });
            slabs.value()
        }
        _ if rng.u8(..4) == 0 => Value::immediate(rng.u32(..3)),
        _ => {
            let kind = Kind::random_value_kind(rng);
            random_value(rng, kind)
        }
    }
}
