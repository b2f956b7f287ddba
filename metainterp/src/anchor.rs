//! Anchors: the places in guest code where a trace starts, or might. Each has an entry of the CPU, so traces can link
//! to it and call it before it is compiled and after it is invalidated.
//!
//! Invariant: an anchor's counter says `COMPILED` exactly while a valid trace is installed at its entry.

use crate::Counters;
use crate::jit::Jit;
use crate::portal::{COMPILED, Position};
use crate::report;
use sidewinder_backend::{CodeId, EntryId, MAX_ARGUMENTS};
use sidewinder_gc::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub(crate) struct Anchor {
    pub position: Position,
    pub is_call: bool,
    pub frame_length: usize,
    /// The slots that it takes in registers, if its traces have no frame. Otherwise they work on the topmost frame.
    pub arguments: Option<Vec<usize>>,
    pub entry: EntryId,
    /// Changes with each invalidation, so that the exits of the old code get no more bridges.
    pub generation: Cell<u32>,
    pub bridges: Cell<u32>,
    pub patience: Patience,
}

/// Keeps the tracer away from what it is tracing already, and for twice as long after each failure.
#[derive(Default)]
pub(crate) struct Patience {
    pub busy: Cell<bool>,
    failures: Cell<u32>,
    turns_to_skip: Cell<u32>,
}

impl Patience {
    /// Call each time that a threshold is reached.
    pub fn should_trace(&self) -> bool {
        !self.busy.get() && self.turns_to_skip.replace(self.turns_to_skip.get().saturating_sub(1)) == 0
    }

    pub fn back_off(&self) {
        self.turns_to_skip.set((1 << self.failures.get().min(30)) - 1);
        self.failures.set(self.failures.get() + 1);
    }
}

impl Anchor {
    pub fn counter(&self) -> (Counters, usize) {
        (self.position.counters(), Counters::index(self.position.pc, self.is_call))
    }

    pub fn set_compiled(&self, compiled: bool) {
        let (counters, index) = self.counter();
        counters.set(index, if compiled { COMPILED | self.entry.0 } else { 0 });
    }

    /// How many slots of its frame are really on the stack while its traces run.
    pub fn real_slots(&self) -> usize {
        if self.arguments.is_some() { 0 } else { self.frame_length }
    }
}

/// A trace that has folded quasi-immutable fields, from the first such read until one of them changes.
#[derive(Default)]
pub(crate) struct Watcher {
    pub invalid: Cell<bool>,
    pub installed: RefCell<Option<(CodeId, Rc<Anchor>, u32)>>,
}

impl Jit {
    /// `None` if nothing more can be compiled.
    pub fn anchor(&self, position: Position, is_call: bool, frame_length: usize) -> Option<Rc<Anchor>> {
        let key = (position.code, Counters::index(position.pc, is_call));
        if let Some(anchor) = self.anchor_index.borrow().get(&key) {
            return Some(anchor.clone());
        }
        let live = is_call.then(|| (0..frame_length).filter(|&slot| position.is_live(slot)).collect::<Vec<_>>());
        let arguments = live.filter(|live| live.len() <= MAX_ARGUMENTS);
        let entry = self.cpu()?.new_entry(arguments.as_ref().map_or(0, Vec::len))?;
        let (generation, bridges, patience) = Default::default();
        let anchor =
            Rc::new(Anchor { position, is_call, frame_length, arguments, entry, generation, bridges, patience });
        // SAFETY: a position's code is alive.
        self.kept.borrow_mut().push(unsafe { Value::from_bits(position.code) });
        self.anchors.borrow_mut().push(anchor.clone());
        self.anchor_index.borrow_mut().insert(key, anchor.clone());
        Some(anchor)
    }

    pub fn anchor_at(&self, entry: EntryId) -> Rc<Anchor> {
        self.anchors.borrow()[entry.0 as usize].clone()
    }

    pub fn watch(&self, object: u64, offset: i32, watcher: &Rc<Watcher>) {
        let mut watchers = self.watchers.borrow_mut();
        let list = watchers.entry((object, offset)).or_default();
        if !list.last().is_some_and(|last| Rc::ptr_eq(last, watcher)) {
            list.push(watcher.clone());
        }
    }

    /// An invalid bridge takes its whole tree with it: the tree is traced anew, and its running activations go on
    /// until they reach the invalid part or leave.
    #[cold]
    pub fn invalidate_watchers(&self, object: u64, offset: i32) {
        for watcher in self.watchers.borrow_mut().remove(&(object, offset)).unwrap_or_default() {
            watcher.invalid.set(true);
            let (Some((code, anchor, generation)), Some(cpu)) = (watcher.installed.take(), self.cpu()) else {
                continue;
            };
            cpu.invalidate(code);
            report::invalidated(self, code, anchor.position);
            if anchor.generation.get() == generation {
                cpu.clear_entry(anchor.entry);
                anchor.set_compiled(false);
                anchor.generation.set(generation + 1);
                anchor.bridges.set(0);
                anchor.patience.back_off();
            }
        }
    }
}
