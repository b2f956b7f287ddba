//! The heaps and frames that a program starts from. Invariant: all the scenes of one program have the same objects, so
//! that it can have them as constants, and differ only in what is mutable.

use super::callees::{OUTSIDE, Outside, RAW};
use super::world::{Shape, Sort, allocate, record_of, value, world};
use super::{choose, number};
use fastrand::Rng;
use sidewinder_backend::{FieldId, Storage};
use sidewinder_gc::Value;
use sidewinder_gc::raw::thread;

pub const FRAME_LENGTH: usize = 6;

#[derive(Clone)]
pub struct Scene {
    pub objects: Vec<u64>,
    /// Each is an object, an index, a field, and what it holds.
    contents: Vec<(u64, u64, FieldId, u64)>,
    pub slots: [u64; FRAME_LENGTH],
    /// The loop leaves at the start of this turn.
    pub fuel: u64,
    is_hostile: bool,
}

pub fn small_number(rng: &mut Rng) -> i64 {
    if rng.u8(..5) == 0 { number(rng) } else { rng.i64(0..4) }
}

/// The large and the small ones need a box.
pub fn float(rng: &mut Rng) -> f64 {
    choose(rng, &[0.0, -0.0, 1.0, 2.0, 0.5, -3.25, 10.0, 1e60, -1e-60, 2_f64.powi(1023), f64::INFINITY])
}

impl Scene {
    pub fn new(rng: &mut Rng) -> Scene {
        let shapes = Shape::ALL.into_iter().chain([Shape::Node, Shape::Node, Shape::Array, Shape::Instance]);
        let mut objects: Vec<_> =
            shapes.map(|shape| allocate(choose(rng, &world().records_of(shape)), rng.u64(1..5))).collect();
        let extra = choose(rng, &Shape::ALL);
        objects.push(allocate(choose(rng, &world().records_of(extra)), rng.u64(0..3)));
        let mut scene = Scene { objects, contents: Vec::new(), slots: [0; FRAME_LENGTH], fuel: 5, is_hostile: false };
        for object in scene.objects.clone() {
            for place in world().places_of(Shape::of(object).unwrap()) {
                for index in 0..world().count(object, place.id) {
                    let bits = scene.content(rng, place.sort);
                    world().store(object, index, place.id, bits);
                    scene.contents.extend(place.descr.mutable.then_some((object, index, place.id, bits)));
                }
            }
            scene.contents.push((object, 0, world().header.record, record_of(object).unwrap().bits().into()));
        }
        scene.slots = [(); FRAME_LENGTH].map(|()| scene.content(rng, Sort::Any));
        scene
    }

    pub fn object(&self, rng: &mut Rng, shape: Shape) -> u64 {
        choose(
            rng,
            &self.objects.iter().copied().filter(|&object| Shape::of(object) == Some(shape)).collect::<Vec<_>>(),
        )
    }

    pub fn content(&self, rng: &mut Rng, sort: Sort) -> u64 {
        match (sort, rng.u8(..12)) {
            (Sort::Int | Sort::Private, _) => small_number(rng) as u64,
            (Sort::Flag, _) => rng.bool().into(),
            (Sort::Float, _) => float(rng).to_bits(),
            (Sort::Object(shape), _) => self.object(rng, shape),
            (Sort::OptionalNode, 0..3) => 0,
            (Sort::OptionalNode, _) | (Sort::Any, 0..2) => self.object(rng, Shape::Node),
            (Sort::Any, 2..6) => choose(rng, &self.objects),
            (Sort::Any, 6..9) => Value::from_small_i64(small_number(rng)).bits(),
            (Sort::Any, 9..11) => Value::from_f64(float(rng)).bits(),
            (Sort::Any, _) => Value::immediate(rng.u32(..2)).bits(),
        }
    }

    /// Mostly one that passes the same tests of form and layout.
    fn similar(&self, rng: &mut Rng, bits: u64) -> u64 {
        match Shape::of(bits) {
            _ if rng.u8(..3) == 0 => self.content(rng, Sort::Any),
            Some(shape) => self.object(rng, shape),
            None if value(bits).is_float() => Value::from_f64(float(rng)).bits(),
            None => Value::from_small_i64(if rng.bool() { number(rng) } else { rng.i64(-1..6) }).bits(),
        }
    }

    pub fn varied(&self, rng: &mut Rng) -> Scene {
        let mut scene = Scene { fuel: rng.u64(2..8), is_hostile: rng.u8(..4) == 0, ..self.clone() };
        let rarity = choose(rng, &[2, 6, 20]);
        for (object, _, field, bits) in &mut scene.contents {
            if rng.u8(..rarity) != 0 {
                continue;
            }
            *bits = match world().places.iter().find(|place| place.id == *field) {
                Some(place) if place.sort == Sort::Any => self.similar(rng, *bits),
                Some(place) => self.content(rng, place.sort),
                None => {
                    rng.choice(world().alternatives(record_of(*object).unwrap())).map_or(*bits, |r| r.bits().into())
                }
            };
        }
        for slot in &mut scene.slots {
            if rng.u8(..rarity.min(6)) == 0 {
                *slot = self.similar(rng, *slot);
            }
        }
        scene
    }

    /// Undoes whatever the last run did.
    pub fn set_up(&self) {
        for &(object, index, field, bits) in &self.contents {
            // SAFETY: `new` has stored there.
            unsafe { world().descrs[field].store(object, index, bits) }
        }
        OUTSIDE.set(Outside { objects: self.objects.clone(), is_hostile: self.is_hostile, ..Outside::default() });
        RAW.set([self.fuel, 3, u64::MAX]);
        thread().stack.calls_left.set(100);
        thread().stack.top.set(thread().stack.base.get().wrapping_add(FRAME_LENGTH));
        // SAFETY: the stack has room for a frame.
        unsafe { thread().stack.base.get().cast::<[u64; FRAME_LENGTH]>().write(self.slots) }
    }
}

/// What the real frame holds, and the slot above it.
pub fn stack() -> [u64; FRAME_LENGTH + 1] {
    // SAFETY: the stack has room for a frame.
    unsafe { thread().stack.base.get().cast::<[u64; FRAME_LENGTH + 1]>().read() }
}

/// A name for a part of the state, and its content.
pub type Token = (&'static str, u64);

/// All that `roots` and the scene's objects lead to. Objects are numbered as they are found, so addresses do not show,
/// and sharing does. A float has no identity.
pub fn describe_values(roots: &[u64]) -> Vec<Token> {
    let (mut found, mut tokens) = (OUTSIDE.with_borrow(|outside| outside.objects.clone()), Vec::with_capacity(256));
    let name = |found: &mut Vec<u64>, bits: u64| match value(bits) {
        number if let Some(x) = number.float() => x.to_bits().rotate_left(8) ^ 0xf2,
        other if other.object().is_none() => bits,
        _ => {
            let position = found.iter().position(|&object| object == bits).unwrap_or(found.len());
            found.extend((position == found.len()).then_some(bits));
            (position as u64) << 8 | 4
        }
    };
    tokens.extend(roots.iter().map(|&root| ("root", name(&mut found, root))));
    let mut next = 0;
    while let Some(&object) = found.get(next) {
        tokens.extend([("object", next as u64), ("record", record_of(object).unwrap().bits().into())]);
        for place in world().places_of(Shape::of(object).expect("it has a shape")) {
            // SAFETY: the object has the place's shape, and the index is below its count.
            let load = |field: FieldId, index| unsafe { world().descrs[field].load(object, index) };
            for index in 0..place.descr.count.map_or(1, |count| load(count, 0)) {
                let (bits, is_value) = (load(place.id, index), place.descr.storage == Storage::Value);
                tokens.push((place.descr.name, if is_value { name(&mut found, bits) } else { bits }));
            }
        }
        next += 1;
    }
    tokens
}
