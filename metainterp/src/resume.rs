//! Resume data: how to turn the values that a failed guard hands over back into jitcode activations, frames and objects.
//!
//! Invariant: an exit resumes exactly where the interpreter would have gone the other way, so nothing is redone, and a
//! bridge starts knowing why its guard failed. Callers' parts are shared between all the guards inside one call.

use crate::Frame;
use crate::anchor::{Anchor, Patience};
use crate::data::Kind;
use crate::hints::add_calls_left;
use crate::jitcode::{JitCode, Register};
use crate::machine::{Held, Machine};
use crate::record::Recorder;
use sidewinder_backend::{Constant, FieldId, Op, Type};
use sidewinder_gc::Record;
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

/// A promoted value that is always new would otherwise grow a chain of bridges for ever.
const MAX_RETRIES: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct LevelId(pub u32);

/// One jitcode activation.
pub(crate) struct Level {
    pub caller: Option<LevelId>,
    pub code: &'static JitCode,
    pub step: usize,
    pub registers: Range<usize>,
}

/// What a register of a level holds.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// Never a reference. A frame's address is relative to the root frame.
    Plain(u64, Kind),
    /// The next of the exit's `values`.
    Variable,
}

/// What the exits of one trace share.
pub(crate) struct Tree {
    pub anchor: Rc<Anchor>,
    pub generation: u32,
    /// How many bridges in a row lead here from a guard that was its trace's first, as when one value keeps changing.
    pub retries: u32,
    pub levels: Vec<Level>,
    pub registers: Vec<(Register, Source)>,
}

impl Tree {
    pub fn is_current(&self) -> bool {
        self.generation == self.anchor.generation.get()
    }

    /// From `innermost` outwards.
    pub fn chain(levels: &[Level], innermost: LevelId) -> impl Iterator<Item = &Level> {
        std::iter::successors(Some(&levels[innermost.0 as usize]), |level| Some(&levels[level.caller?.0 as usize]))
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

/// Everything that an exit restores.
#[derive(Clone)]
pub(crate) struct State<V> {
    pub level: LevelId,
    /// For the variable registers, outermost level first.
    pub values: Vec<V>,
    /// The slots that differ from memory, counted from the root frame.
    pub slots: Vec<(u32, V)>,
    pub stack_height: usize,
    pub may_bridge: bool,
}

/// How to make one value at an exit. Boxing is left until then, so a loop never boxes a number just for its guards.
#[derive(Clone, Copy)]
pub(crate) enum Recipe {
    Constant(Constant),
    /// An index into what the guard hands over.
    Live(u32),
    Boxed(Op, u32),
    Virtual(u32),
}

pub(crate) struct ExitState {
    pub state: State<Recipe>,
    pub virtuals: Vec<Virtual<Recipe>>,
    /// Of what the guard hands over.
    pub types: Vec<Type>,
}

pub(crate) struct Exit {
    data: ExitState,
    pub tree: Rc<Tree>,
    pub may_bridge: bool,
    /// What its bridge would have as `Tree::retries`.
    pub retries: u32,
    pub failures: Cell<u32>,
    pub patience: Patience,
}

impl Exit {
    pub fn new(data: ExitState, tree: &Rc<Tree>, is_first: bool) -> Exit {
        let retries = if is_first { tree.retries + 1 } else { 0 };
        let may_bridge = data.state.may_bridge && retries <= MAX_RETRIES;
        Exit { data, tree: tree.clone(), may_bridge, retries, failures: Cell::new(0), patience: Patience::default() }
    }

    /// Loads `machine` from its `exit_values`. It goes through the machine's ordinary operations, so a recorder sees the
    /// objects and boxes being made, and its bridge keeps them virtual. Nothing here collects.
    pub fn rebuild(&self, machine: &mut Machine, recorder: Option<Box<Recorder>>) {
        let (ExitState { state, virtuals, types }, anchor) = (&self.data, &self.tree.anchor);
        let real_slots = anchor.real_slots();
        Frame::push(state.stack_height - real_slots);
        let stack = Frame::topmost(state.stack_height);
        machine.reset(stack, recorder);
        machine.recorder.iter_mut().for_each(|recorder| recorder.set_height(state.stack_height));

        let live: SmallVec<[Held; 32]> =
            types.iter().enumerate().map(|(index, &ty)| machine.input(machine.exit_values[index], ty)).collect();
        let objects: SmallVec<[Held; 4]> =
            virtuals.iter().map(|object| machine.allocate(object.record, Held::int(object.length as u64))).collect();
        let cook = |machine: &mut Machine, recipe| match recipe {
            Recipe::Constant(Constant { ty, bits }) => Held::constant(bits, Kind::of(ty)),
            Recipe::Live(index) => live[index as usize],
            Recipe::Boxed(op, index) => machine.operation(op, [live[index as usize]; 2]),
            Recipe::Virtual(index) => objects[index as usize],
        };
        for (contents, &object) in virtuals.iter().zip(&objects) {
            for &(field, index, recipe) in &contents.fields {
                let value = cook(machine, recipe);
                machine.store(object, index.map(Held::int), field, value);
            }
        }
        for &(slot, recipe) in &state.slots {
            let value = cook(machine, recipe);
            machine.set_slot(stack, slot as usize, value);
        }

        let levels: SmallVec<[&Level; 16]> = Tree::chain(&self.tree.levels, state.level).collect();
        let mut values = state.values.iter();
        for level in levels.into_iter().rev() {
            machine.push_activation(level.code, level.step);
            for &(register, source) in &self.tree.registers[level.registers.clone()] {
                let held = match source {
                    Source::Plain(offset, Kind::Frame) => {
                        Held::constant(offset.wrapping_add(stack.address()), Kind::Frame)
                    }
                    Source::Plain(bits, kind) => Held::constant(bits, kind),
                    Source::Variable => cook(machine, *values.next().expect("each variable has a value")),
                };
                machine.write(register, held);
            }
        }
        add_calls_left(i64::from(anchor.arguments.is_none()) - machine.portal_depth() as i64);
    }
}
