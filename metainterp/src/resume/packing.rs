//! How a trace keeps its exits. Most guards never fail, and spelled out, their resume data would be many times the size of
//! the code. So each is a run of small numbers until it is first needed.
//!
//! Invariant: unpacking gives back exactly the [`ExitState`] that was packed.

use super::{Departure, ExitState, LevelId, Recipe, State, Virtual};
use crate::optimize::Heritage;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use sidewinder_backend::{Constant, FieldId, Op};
use sidewinder_gc::Record;

/// What is too big to be a number, and recurs from one exit to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Constant(Constant),
    Heritage(Heritage),
    Object(Record, usize),
    Place(FieldId, Option<u64>),
    Op(Op),
}

const DEPARTURES: [Departure; 3] = [Departure::Branch, Departure::Retest, Departure::ForGood];
/// Set in each byte of a number but its last.
const MORE: u8 = 0x80;

pub(crate) struct PackedExits {
    shared: Box<[Shared]>,
    bytes: Box<[u8]>,
    starts: Box<[usize]>,
}

impl PackedExits {
    pub fn new(exits: &[ExitState]) -> PackedExits {
        let mut writer = Writer::default();
        let starts = exits.iter().map(|exit| writer.exit(exit)).collect();
        PackedExits { shared: writer.shared.into_iter().collect(), bytes: writer.bytes[..].into(), starts }
    }

    pub fn unpack(&self, number: usize) -> ExitState {
        Reader { shared: &self.shared, bytes: self.bytes[self.starts[number]..].iter() }.exit()
    }
}

#[derive(Default)]
struct Writer {
    shared: IndexSet<Shared, FxBuildHasher>,
    bytes: Vec<u8>,
}

impl Writer {
    #[inline]
    fn number(&mut self, mut number: usize) {
        while number >= MORE.into() {
            self.bytes.push(number as u8 | MORE);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn shared(&mut self, item: Shared) {
        let index = self.shared.insert_full(item).0;
        self.number(index);
    }

    #[inline]
    fn recipe(&mut self, recipe: &Recipe) {
        let number = match *recipe {
            Recipe::Constant(constant) => self.shared.insert_full(Shared::Constant(constant)).0 * 4,
            Recipe::Live(index) => index as usize * 4 + 1,
            Recipe::Computed(index) => index as usize * 4 + 2,
            Recipe::Virtual(index) => index as usize * 4 + 3,
        };
        self.number(number);
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Writer, &T)) {
        self.number(items.len());
        items.iter().for_each(|item| write(self, item));
    }

    /// Returns where it starts.
    fn exit(&mut self, ExitState { state, virtuals, computations, inputs }: &ExitState) -> usize {
        let start = self.bytes.len();
        self.number(state.level.0 as usize);
        self.list(&state.values, Writer::recipe);
        self.list(&state.slots, |writer, (slot, recipe)| {
            writer.number(*slot as usize);
            writer.recipe(recipe);
        });
        self.number(state.stack_height);
        self.list(state.stack_top.as_slice(), Writer::recipe);
        self.number(DEPARTURES.iter().position(|&it| it == state.departure).expect("they are all listed"));
        self.list(virtuals, |writer, object| {
            writer.shared(Shared::Object(object.record, object.length));
            writer.list(&object.fields, |writer, (field, index, recipe)| {
                writer.shared(Shared::Place(*field, *index));
                writer.recipe(recipe);
            });
        });
        self.list(computations, |writer, (op, operands)| {
            writer.shared(Shared::Op(*op));
            operands.iter().for_each(|operand| writer.recipe(operand));
        });
        self.list(inputs, |writer, &heritage| writer.shared(Shared::Heritage(heritage)));
        start
    }
}

struct Reader<'a> {
    shared: &'a [Shared],
    bytes: std::slice::Iter<'a, u8>,
}

impl Reader<'_> {
    fn number(&mut self) -> usize {
        let byte = *self.bytes.next().expect("it was written");
        if byte < MORE { byte.into() } else { usize::from(byte - MORE) | self.number() << 7 }
    }

    fn shared(&mut self) -> Shared {
        self.shared[self.number()]
    }

    fn recipe(&mut self) -> Recipe {
        let number = self.number();
        let index = (number / 4) as u32;
        match number % 4 {
            1 => Recipe::Live(index),
            2 => Recipe::Computed(index),
            3 => Recipe::Virtual(index),
            _ if let Shared::Constant(constant) = self.shared[number / 4] => Recipe::Constant(constant),
            _ => unreachable!("a constant was written"),
        }
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.number()).map(|_| read(self)).collect()
    }

    fn exit(&mut self) -> ExitState {
        let state = State {
            level: LevelId(self.number() as u32),
            values: self.list(Self::recipe),
            slots: self.list(|reader| (reader.number() as u32, reader.recipe())),
            stack_height: self.number(),
            stack_top: self.list(Self::recipe).pop(),
            departure: DEPARTURES[self.number()],
        };
        let field = |reader: &mut Self| match reader.shared() {
            Shared::Place(field, index) => (field, index, reader.recipe()),
            _ => unreachable!("a place was written"),
        };
        let virtuals = self.list(|reader| match reader.shared() {
            Shared::Object(record, length) => Virtual { record, length, fields: reader.list(field) },
            _ => unreachable!("an object was written"),
        });
        let computations = self.list(|reader| match reader.shared() {
            Shared::Op(op) => (op, [reader.recipe(), reader.recipe()]),
            _ => unreachable!("an operation was written"),
        });
        let inputs = self.list(|reader| match reader.shared() {
            Shared::Heritage(heritage) => heritage,
            _ => unreachable!("a heritage was written"),
        });
        ExitState { state, virtuals, computations, inputs }
    }
}
