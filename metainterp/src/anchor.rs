//! Anchors: the places in guest code where a trace starts, or might. Each has an entry of the CPU, so traces can link
//! to it and call it before it is compiled and after it is invalidated.
//!
//! Invariant: an anchor's counter says so exactly while a valid trace is installed at its entry.

use crate::jit::Jit;
use crate::portal::Position;
use crate::{Counters, Frame};
use sidewinder_backend::{EntryId, MAX_ARGUMENTS};
use std::cell::Cell;
use std::rc::Rc;

pub(crate) struct Anchor {
    pub position: Position,
    pub is_call: bool,
    pub frame_length: usize,
    /// The slots that it takes in registers, if its traces have no frame. Otherwise they work on the topmost frame.
    pub arguments: Option<Vec<usize>>,
    pub entry: EntryId,
    pub patience: Patience,
    /// The number of major collections that there had been when the interpreter last came to it, or back from it.
    pub last_used: Cell<u64>,
}

/// Keeps the tracer away from what it is tracing already, and for twice as long after each failure.
#[derive(Default)]
pub(crate) struct Patience {
    pub busy: Cell<bool>,
    failures: Cell<u8>,
    turns_to_skip: Cell<u32>,
}

impl Patience {
    /// Call each time that a threshold is reached.
    pub fn should_trace(&self) -> bool {
        !self.busy.get() && self.turns_to_skip.replace(self.turns_to_skip.get().saturating_sub(1)) == 0
    }

    pub fn back_off(&self) {
        self.turns_to_skip.set((1 << self.failures.get()) - 1);
        self.failures.set((self.failures.get() + 1).min(30));
    }
}

impl Anchor {
    pub fn counter(&self) -> (Counters, usize) {
        (self.position.counters(), Counters::index(self.position.pc, self.is_call))
    }

    pub fn set_compiled(&self, compiled: bool) {
        let (counters, index) = self.counter();
        counters.set_compiled(index, compiled.then_some(self.entry.0));
    }

    /// How many slots are really on the stack while its traces run.
    pub fn real_slots(&self) -> usize {
        if self.arguments.is_some() { 0 } else { self.frame_length + Frame::HIDDEN_SLOTS }
    }

    /// It does not look at the program, which may have been freed.
    pub fn key(&self) -> (u64, usize) {
        (self.position.code, Counters::index(self.position.pc, self.is_call))
    }
}

impl Jit {
    /// `None` if nothing more can be compiled.
    pub fn anchor(&self, position: Position, is_call: bool, frame_length: usize) -> Option<Rc<Anchor>> {
        if let Some(&entry) = self.entries.borrow().get(&(position.code, Counters::index(position.pc, is_call))) {
            return Some(self.anchor_for(entry, position));
        }
        let live = is_call.then(|| (0..frame_length).filter(|&slot| position.is_live(slot)).collect::<Vec<_>>());
        let arguments = live.filter(|live| live.len() <= MAX_ARGUMENTS);
        let entry = self.cpu()?.new_entry(arguments.as_ref().map_or(0, Vec::len))?;
        let (patience, last_used) = (Patience::default(), self.epoch.clone());
        let anchor = Rc::new(Anchor { position, is_call, frame_length, arguments, entry, patience, last_used });
        self.entries.borrow_mut().insert(anchor.key(), entry);
        let (mut anchors, number) = (self.anchors.borrow_mut(), entry.0 as usize);
        if anchors.len() <= number {
            anchors.resize(number + 1, None);
        }
        anchors[number] = Some(anchor.clone());
        Some(anchor)
    }

    /// `entry` was found from `position`. Another portal's traces would return another type of error.
    #[inline]
    pub fn anchor_for(&self, entry: EntryId, position: Position) -> Rc<Anchor> {
        let anchor = self.anchor_at(entry);
        let is_its_own = anchor.position == position && anchor.position.portal.id == position.portal.id;
        assert!(is_its_own, "this trace belongs to another program or portal");
        anchor
    }

    #[inline]
    pub fn anchor_at(&self, entry: EntryId) -> Rc<Anchor> {
        self.anchors.borrow()[entry.0 as usize].clone().expect("an entry in use has its anchor")
    }
}
