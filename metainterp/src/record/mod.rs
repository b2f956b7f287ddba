//! The recorder: turns what the machine does into operations for the optimizer, and decides where a trace ends.
//!
//! Invariant: frames exist only here. `slots` says what each slot of the value stack holds, from the root frame up, and
//! the trace touches the real stack only to load a slot of a real root frame, or to hand a frame or `Args` to other code.

mod calls;
mod snapshot;

pub(crate) use calls::allocate_zeroed;

use crate::anchor::{Anchor, Patience, Watcher};
use crate::jit::jit;
use crate::machine::{Held, Stack};
use crate::optimize::Optimizer;
use crate::portal::{COMPILED, Counters, Position};
use crate::resume::Exit;
use crate::{Frame, report};
use sidewinder_backend::{Constant, ExitId, FieldId, Gap, Op, Ref};
use sidewinder_gc::Value;
use snapshot::Levels;
use std::rc::Rc;

/// Past this many instructions, a trace is cut at the next merge point.
const MAX_LENGTH: usize = 6000;
/// Past this many bridges, a tree's new ones end at the guest's next join, so that its code grows no faster than paths meet.
const MAX_FREE_BRIDGES: u32 = 64;

#[derive(Clone)]
pub(crate) enum Origin {
    Anchor(Rc<Anchor>),
    Exit(ExitId, Rc<Exit>),
}

impl Origin {
    /// Where the trace's tree starts.
    pub fn anchor(&self) -> &Rc<Anchor> {
        match self {
            Origin::Anchor(anchor) => anchor,
            Origin::Exit(_, exit) => &exit.tree.anchor,
        }
    }

    pub fn patience(&self) -> &Patience {
        match self {
            Origin::Anchor(anchor) => &anchor.patience,
            Origin::Exit(_, exit) => &exit.patience,
        }
    }

    pub fn gap(&self) -> Gap {
        match self {
            Origin::Anchor(anchor) => Gap::Entry(anchor.entry),
            Origin::Exit(id, _) => Gap::Exit(*id),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    /// What memory has, which above the real frame is null.
    Untouched,
    Written(Ref),
    /// Written, but the guest will not read it, so memory need not be brought up to date.
    Dead,
}

/// What to do at a merge point.
pub(crate) enum Verdict {
    Continue,
    CloseLoop,
    /// Leave the rest of this guest call to the trace that starts here.
    Link,
}

pub(crate) struct Recorder {
    pub origin: Origin,
    pub optimizer: Optimizer,
    pub watcher: Rc<Watcher>,
    /// The last merge point.
    pub position: Position,
    /// The address of the root frame.
    pub root: u64,
    slots: Vec<Slot>,
    /// How many of them are really on the stack when the trace runs.
    real_slots: usize,
    levels: Levels,
    /// For each active portal, the pcs that it has been at.
    visited: Vec<Vec<usize>>,
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.origin.patience().busy.set(false);
    }
}

impl Recorder {
    pub fn new(origin: Origin) -> Box<Recorder> {
        origin.patience().busy.set(true);
        let (position, real_slots) = (origin.anchor().position, origin.anchor().real_slots());
        let optimizer = Optimizer::new(&jit().descrs, jit().header);
        let (watcher, slots, levels, visited) = Default::default();
        Box::new(Recorder { origin, optimizer, watcher, position, root: 0, slots, real_slots, levels, visited })
    }

    pub fn is_too_long(&self) -> bool {
        self.optimizer.length() > MAX_LENGTH
    }

    pub fn is_far_too_long(&self) -> bool {
        self.optimizer.length() > MAX_LENGTH * 4
    }

    #[inline]
    fn name(&mut self, held: Held) -> Ref {
        if held.is_constant() {
            self.optimizer.constant(Constant { ty: held.kind.ty(), bits: held.bits })
        } else {
            held.name
        }
    }

    /// The optimizer has the last word on a constant: it may know two boxes of one float to be the same value.
    #[inline]
    pub fn named(&self, held: Held, name: Ref) -> Held {
        self.optimizer.known(name).map_or(Held { name, ..held }, |bits| Held::constant(bits, held.kind))
    }

    pub fn knows(&self, held: Held) -> bool {
        held.is_constant() || self.optimizer.known(held.name).is_some()
    }

    pub fn operation(&mut self, op: Op, operands: [Held; 2], result: Held) -> Held {
        let operands = operands.map(|operand| self.name(operand));
        let name = self.optimizer.pure(op, operands);
        self.named(result, name)
    }

    pub fn load(&mut self, object: Held, index: Option<Held>, field: FieldId, loaded: Held) -> Held {
        let (object, index) = (self.name(object), index.map(|index| self.name(index)));
        let name = self.optimizer.load(object, index, field);
        self.named(loaded, name)
    }

    pub fn store(&mut self, object: Held, index: Option<Held>, field: FieldId, value: Held) {
        let (object, index, value) = (self.name(object), index.map(|index| self.name(index)), self.name(value));
        self.optimizer.store(object, index, field, value);
    }

    pub fn set_height(&mut self, height: usize) {
        self.slots.resize(height, Slot::Untouched);
    }

    /// Counted from the root frame.
    #[inline]
    fn offset(&self, frame: Frame) -> usize {
        (frame.address() - self.root) as usize / size_of::<Value>()
    }

    pub fn push_frame(&mut self, frame: Frame) {
        self.set_height(self.offset(frame) + frame.len());
    }

    pub fn pop_frame(&mut self, frame: Frame) {
        self.set_height(self.offset(frame));
    }

    fn slot_name(&mut self, slot: usize) -> Ref {
        match self.slots[slot] {
            Slot::Written(name) => name,
            Slot::Untouched if slot < self.real_slots => {
                self.optimizer.stack_load(slot as i64 - self.real_slots as i64)
            }
            Slot::Untouched | Slot::Dead => self.optimizer.null(),
        }
    }

    pub fn slot(&mut self, frame: Frame, index: usize, value: Held) -> Held {
        let name = self.slot_name(self.offset(frame) + index);
        self.named(value, name)
    }

    pub fn set_slot(&mut self, frame: Frame, index: usize, value: Held) {
        let slot = self.offset(frame) + index;
        self.slots[slot] = Slot::Written(self.name(value));
    }

    /// A null stays: it may be a local that was unbound, which must not find its old value when it is live again.
    fn drop_dead_slots(&mut self, position: Position, frame: Frame) {
        let (first, null) = (self.offset(frame), self.optimizer.null());
        for (index, slot) in self.slots[first..].iter_mut().enumerate() {
            if matches!(*slot, Slot::Written(name) if name != null) && !position.is_live(index) {
                *slot = Slot::Dead;
                frame.set(index, Value::NULL);
            }
        }
    }

    pub fn enter_portal(&mut self) {
        self.visited.push(Vec::new());
    }

    pub fn leave_portal(&mut self) {
        self.visited.pop();
    }

    pub fn merge_point(&mut self, position: Position, frame: Frame, looped: bool, stack: &mut Stack) -> Verdict {
        assert!(frame.is_topmost(), "a portal has pushed a frame and not popped it");
        self.position = position;
        self.drop_dead_slots(position, frame);
        let is_start =
            matches!(self.origin, Origin::Anchor(_)) && self.visited.len() == 1 && self.visited[0].is_empty();
        // Every cycle, of jumps or of calls, passes one of these.
        if looped || is_start && self.origin.anchor().is_call {
            self.poll(stack);
        }
        let verdict = if is_start { Verdict::Continue } else { self.judge(position, looped) };
        self.visited.last_mut().into_iter().for_each(|visited| visited.push(position.pc));
        if report::wants_notes() {
            self.optimizer.note(position.describe().into());
        }
        verdict
    }

    fn judge(&self, position: Position, looped: bool) -> Verdict {
        let anchor = self.origin.anchor();
        if self.visited.len() == 1 && anchor.arguments.is_none() {
            if matches!(self.origin, Origin::Anchor(_)) && !anchor.is_call && position.pc == anchor.position.pc {
                return Verdict::CloseLoop;
            }
            // With a real frame a link is a jump, so it is worth making as soon as there is something to jump to.
            if position.counters().get(Counters::index(position.pc, false)) & COMPILED != 0 {
                return Verdict::Link;
            }
        }
        // Not on the first visit, so that a loop that runs no turn, or a generator's back edge, is still inlined.
        let is_loop = looped && self.visited.last().is_some_and(|visited| visited.contains(&position.pc));
        let should_merge = anchor.bridges.get() >= MAX_FREE_BRIDGES && position.is_join();
        if is_loop || should_merge || self.is_too_long() { Verdict::Link } else { Verdict::Continue }
    }

    pub fn close_loop(&mut self) {
        if !self.optimizer.peel(&self.changed_slots(), self.real_slots) {
            self.jump_to(&self.origin.anchor().clone());
        }
    }

    pub fn link(&mut self, target: &Anchor, frame: Frame) {
        if self.origin.anchor().arguments.is_none() {
            return self.jump_to(target);
        }
        let [succeeded, value] = self.call_trace(target, frame, 0);
        self.optimizer.effect(Op::Finish, &[succeeded, value]);
    }

    fn jump_to(&mut self, target: &Anchor) {
        for (slot, name) in self.changed_slots().into_iter().filter(|&(_, name)| name != Ref::NONE) {
            self.optimizer.stack_store(i64::from(slot) - self.real_slots as i64, name);
        }
        self.optimizer.jump_to_trace(target.entry);
    }

    pub fn finish(&mut self, succeeded: Held, value: Held) {
        let operands = [self.name(succeeded), self.name(value)];
        self.optimizer.effect(Op::Finish, &operands);
    }
}
