//! Resume data: how to turn the values that a failed guard hands over back into jitcode activations, frames and
//! objects.
//!
//! Invariant: an exit resumes where the interpreter would have gone the other way, or at the test just before, so
//! nothing is redone. Callers' parts are shared between all the guards inside one call.

mod packing;
mod rebuild;

pub(crate) use packing::PackedExits;
pub(crate) use rebuild::Forced;

use crate::data::Kind;
use crate::jitcode::{JitCode, Register};
use crate::machine::GuestCall;
use crate::optimize::Heritage;
use sidewinder_backend::{Constant, FieldId, Op};
use sidewinder_gc::Record;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct LevelId(pub u32);

/// One jitcode activation.
pub(crate) struct Level {
    pub caller: Option<LevelId>,
    pub code: &'static JitCode,
    pub step: u32,
    pub registers: Range<u32>,
    /// For a portal's. Its frame's address is relative to the root frame.
    pub call: Option<GuestCall>,
    /// Whether it is between a back edge and its merge point, where a bridge must still poll.
    pub looped: bool,
}

/// What a register of a level holds. A trace has thousands, so it has no padding.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct Saved {
    /// Never what could be freed. A frame's address is relative to the root frame.
    pub bits: u64,
    pub register: Register,
    /// That of `bits`. With none, it holds the next of the exit's `values`.
    pub kind: Option<Kind>,
}

/// The levels of all the exits of one trace.
#[derive(Default)]
pub(crate) struct Levels {
    pub levels: Vec<Level>,
    pub registers: Vec<Saved>,
}

impl Levels {
    /// From `innermost` outwards.
    pub fn chain(&self, innermost: LevelId) -> impl Iterator<Item = &Level> {
        let level = |id: LevelId| &self.levels[id.0 as usize];
        std::iter::successors(Some(level(innermost)), move |inner| inner.caller.map(level))
    }
}

/// An object that the trace has not allocated. `V` is how its contents are named.
#[derive(Clone)]
pub(crate) struct Virtual<V> {
    pub record: Record,
    pub length: usize,
    /// With the index, for an item. The rest is zero.
    pub fields: Vec<(FieldId, Option<u64>, V)>,
}

impl<V: Copy> Virtual<V> {
    pub fn map<W>(&self, mut name: impl FnMut(V) -> W) -> Virtual<W> {
        let fields = self.fields.iter().map(|&(field, index, value)| (field, index, name(value))).collect();
        Virtual { record: self.record, length: self.length, fields }
    }

    /// Whether `other` has its record and length, and room for all its contents.
    pub fn fits<W>(&self, other: &Virtual<W>) -> bool {
        let has_room =
            |&(field, index, _): &(_, _, V)| other.fields.iter().any(|room| (room.0, room.1) == (field, index));
        (self.record, self.length) == (other.record, other.length) && self.fields.iter().all(has_room)
    }
}

/// What a guard's failure leads to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Departure {
    /// The branch that the trace did not take.
    Branch,
    /// The test itself, so the guard may fail when the test would pass.
    Retest,
    /// The interpreter, and never a bridge.
    ForGood,
}

/// Everything that an exit restores.
#[derive(Clone)]
pub(crate) struct State<V> {
    pub level: LevelId,
    /// For the variable registers, outermost level first.
    pub values: Vec<V>,
    /// The slots that differ from memory, in order, counted from the root frame.
    pub slots: Vec<(u32, V)>,
    pub stack_height: usize,
    /// At a `guard_not_forced`, where the real root frame ends, for whoever looks at it during the call.
    pub stack_top: Option<V>,
    pub departure: Departure,
}

impl<V: Copy> State<V> {
    pub fn parts(&self) -> impl Iterator<Item = V> {
        self.values.iter().copied().chain(self.slots.iter().map(|slot| slot.1)).chain(self.stack_top)
    }

    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.values.iter_mut().chain(self.slots.iter_mut().map(|slot| &mut slot.1)).chain(&mut self.stack_top)
    }

    pub fn map<W>(&self, mut name: impl FnMut(V) -> W) -> State<W> {
        State {
            values: self.values.iter().map(|&value| name(value)).collect(),
            slots: self.slots.iter().map(|&(slot, value)| (slot, name(value))).collect(),
            stack_top: self.stack_top.map(name),
            level: self.level,
            stack_height: self.stack_height,
            departure: self.departure,
        }
    }

    pub fn for_good(&self) -> State<V> {
        State { departure: Departure::ForGood, ..self.clone() }
    }

    /// What has been written there.
    pub fn slot(&self, slot: usize) -> Option<V> {
        self.slots.binary_search_by_key(&slot, |changed| changed.0 as usize).ok().map(|index| self.slots[index].1)
    }
}

/// How to make one value at an exit.
#[derive(Clone, Copy)]
pub(crate) enum Recipe {
    Constant(Constant),
    /// An index into what the guard hands over.
    Live(u32),
    Computed(u32),
    Virtual(u32),
}

pub(crate) struct ExitState {
    pub state: State<Recipe>,
    pub virtuals: Vec<Virtual<Recipe>>,
    /// Pure operations that are left until the exit, so that a loop never boxes a number just for its guards. Each uses
    /// only earlier ones, and no virtual object.
    pub computations: Vec<(Op, [Recipe; 2])>,
    /// What the guard hands over.
    pub inputs: Vec<Heritage>,
}
