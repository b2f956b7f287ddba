//! The recorder: turns what the machine does into operations for the optimizer.
//!
//! Invariant: frames exist only here. `slots` says what each slot of the value stack holds, from the root frame up, and
//! the trace touches the real stack only to load a slot of a real root frame, or to hand a frame or `Args` to other
//! code.

mod calls;
mod ending;
mod flaky;
mod snapshot;

pub(crate) use calls::allocate_zeroed;
pub(crate) use ending::Verdict;

use crate::Frame;
use crate::anchor::{Anchor, Patience};
use crate::data::Kind;
use crate::explain::Note;
use crate::inspect::MARK;
use crate::jit::jit;
use crate::machine::Held;
use crate::optimize::Optimizer;
use crate::portal::Position;
use crate::statistics::{self, Effort};
use crate::tree::{Compiled, Crowding, Tree};
use rustc_hash::FxHashSet;
use sidewinder_backend::{Constant, ExitId, FieldId, Gap, Inst, Op, Ref, Type};
use sidewinder_gc::raw::thread;
use sidewinder_gc::{Scan, Value, Visitor};
use snapshot::SharedLevels;
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone)]
pub(crate) enum Origin {
    Anchor(Rc<Tree>),
    Exit(ExitId, Rc<Compiled>),
}

impl Origin {
    pub fn tree(&self) -> &Rc<Tree> {
        match self {
            Origin::Anchor(tree) => tree,
            Origin::Exit(_, parent) => &parent.tree,
        }
    }

    /// Where the trace's tree starts.
    pub fn anchor(&self) -> &Anchor {
        &self.tree().anchor
    }

    pub fn patience(&self) -> &Patience {
        match self {
            Origin::Anchor(tree) => &tree.anchor.patience,
            Origin::Exit(id, parent) => &parent.exit(*id).patience,
        }
    }

    pub fn gap(&self) -> Gap {
        match self {
            Origin::Anchor(tree) => Gap::Entry(tree.anchor.entry),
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

pub(crate) struct Recorder {
    pub origin: Origin,
    pub optimizer: Optimizer,
    /// Those that its calls run, which must stay alive.
    pub programs: Vec<Value>,
    pub links: Vec<Rc<Anchor>>,
    /// Set when a call has got at a frame in a way that the trace would not notice.
    pub is_disturbed: Cell<bool>,
    pub effort: Effort,
    /// Where it has last noted the operands, until the next guest instruction.
    has_evidence_at: Option<Position>,
    /// The address of the root frame.
    root: u64,
    slots: Vec<Slot>,
    /// How many of them are really on the stack when the trace runs.
    real_slots: usize,
    levels: SharedLevels,
    /// The objects that the optimizer's virtual ones really are in this turn.
    made: FxHashSet<u64>,
    /// For each active portal, the pcs that it has been at.
    visited: Vec<Vec<usize>>,
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.origin.patience().busy.set(false);
        // The recording of a suspended coroutine may be dropped with the heap.
        if !std::thread::panicking() && !thread().host.get().is_null() {
            statistics::spent(jit(), &self.effort);
            jit().review_pace();
        }
    }
}

// SAFETY: its other references are to the programs of its anchors.
unsafe impl Scan for Recorder {
    fn scan(&mut self, visitor: &mut Visitor) {
        self.optimizer.scan(visitor);
        self.programs.scan(visitor);
        self.links.iter().for_each(|anchor| visitor.visit(&mut anchor.position.program()));
        let moved = |bits| {
            // SAFETY: it has been a root since it was made.
            let mut object = unsafe { Value::from_bits(bits) };
            visitor.visit(&mut object);
            object.bits()
        };
        self.made = self.made.drain().map(moved).collect();
    }
}

impl Recorder {
    pub fn new(origin: Origin) -> Box<Recorder> {
        origin.patience().busy.set(true);
        let (real_slots, optimizer) = (origin.anchor().real_slots(), Optimizer::new(&jit().descrs, jit().header));
        let (programs, links, is_disturbed, root, slots, levels, made, visited) = Default::default();
        let effort = Effort::start();
        Box::new(Recorder {
            origin,
            optimizer,
            programs,
            links,
            is_disturbed,
            effort,
            has_evidence_at: None,
            root,
            slots,
            real_slots,
            levels,
            made,
            visited,
        })
    }

    /// `stack` is all that the trace has of the value stack when it starts.
    pub fn set_stack(&mut self, stack: Frame) {
        self.root = stack.address();
        self.slots.resize(stack.len(), Slot::Untouched);
    }

    /// For the reports, if there are any.
    pub fn note(&mut self, note: impl FnOnce() -> Note) {
        if jit().explainer.is_some() {
            self.optimizer.note(note());
        }
    }

    #[inline]
    fn name(&mut self, held: Held) -> Ref {
        if !held.is_constant() {
            return held.name();
        }
        let name = self.optimizer.constant(Constant { ty: held.kind().ty(), bits: held.bits });
        if held.kind() == Kind::Value && self.made.contains(&held.bits) {
            self.optimizer.learn_newborn(name);
        }
        name
    }

    /// The optimizer has the last word on a constant: it may know two boxes of one float to be the same value.
    #[inline]
    pub fn named(&self, held: Held, name: Ref) -> Held {
        self.optimizer.known(name).map_or(held.named(name), |bits| Held::constant(bits, held.kind()))
    }

    pub fn knows(&self, held: Held) -> bool {
        held.is_constant() || self.optimizer.known(held.name()).is_some()
    }

    /// Whether this is a bridge from a promotion that has had too many, and has yet to get past it.
    pub fn is_tired_of_promoting(&self) -> bool {
        let most = match self.origin.tree().crowding() {
            Crowding::Roomy => 8,
            Crowding::Busy => 4,
            Crowding::Crowded | Crowding::Full => 2,
        };
        matches!(&self.origin, Origin::Exit(id, parent) if parent.retries_at(*id) >= most) && !self.levels.has_any()
    }

    pub fn operation<const N: usize>(&mut self, op: Op, operands: [Held; N], result: Held) -> Held {
        self.effort.operations += 1;
        let mut names = [Ref::NONE; N];
        names.iter_mut().zip(operands).for_each(|(name, operand)| *name = self.name(operand));
        let name = self.optimizer.pure(op, &names);
        self.named(result, name)
    }

    /// `base` is an object, or a raw address.
    pub fn load(&mut self, base: Held, index: Option<Held>, field: FieldId, loaded: Held) -> Held {
        self.effort.operations += 1;
        let (object, index) = (self.name(base), index.map(|index| self.name(index)));
        if let (Kind::Int, Some(index)) = (base.kind(), index) {
            let inst = Inst::new(Op::RawLoad, &[]).with_field(field).typed(loaded.kind().ty());
            return loaded.named(self.optimizer.effect_like(inst, &[object, index], &[]));
        }
        let name = self.optimizer.load(object, index, field);
        self.named(loaded, name)
    }

    pub fn store(&mut self, base: Held, index: Option<Held>, field: FieldId, value: Held) {
        self.effort.operations += 1;
        let (object, index, value) = (self.name(base), index.map(|index| self.name(index)), self.name(value));
        if let (Kind::Int, Some(index)) = (base.kind(), index) {
            self.optimizer.effect_like(Inst::new(Op::RawStore, &[]).with_field(field), &[object, index, value], &[]);
        } else {
            self.optimizer.store(object, index, field, value);
        }
    }

    pub fn copy_items(&mut self, field: FieldId, list: [Held; 5]) {
        self.effort.operations += 1;
        let list = list.map(|held| self.name(held));
        self.optimizer.copy_items(field, list);
    }

    pub fn keep_alive(&mut self, held: Held) {
        let name = self.name(held);
        self.optimizer.keep_alive(name);
    }

    /// Counted from the root frame.
    #[inline]
    fn offset(&self, frame: Frame) -> usize {
        (frame.address() - self.root) as usize / size_of::<Value>()
    }

    pub fn push_frame(&mut self, frame: Frame) {
        self.slots.resize(self.offset(frame) + frame.with_hidden_slots().len(), Slot::Untouched);
    }

    pub fn pop_frame(&mut self, frame: Frame) {
        self.slots.truncate(self.offset(frame));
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

    pub fn has_virtual_in(&self, frame: Frame, index: usize) -> bool {
        matches!(self.slots.get(self.offset(frame) + index), Some(&Slot::Written(name)) if self.optimizer.is_unallocated(name))
    }

    /// Allocates the virtual objects in the slots from `first` up to `end`, or to the top.
    pub fn materialize_slots(&mut self, first: Frame, end: Option<Frame>) {
        for slot in &self.slots[self.offset(first)..end.map_or(self.slots.len(), |end| self.offset(end))] {
            if let &Slot::Written(name) = slot
                && self.optimizer.is_unallocated(name)
            {
                // It will be swept away, but until then it makes the object escape in a loop's body as well.
                self.optimizer.effect_like(Inst::new(Op::Copy, &[]).typed(Type::Value), &[name], &[]);
            }
        }
    }

    /// The slots of the scope that the trace has opened for a virtual reference, if it knows this to be that reference.
    pub fn scope_of(&mut self, reference: Held) -> Option<Frame> {
        let (mark, reference) = (Slot::Written(self.name(MARK.into())), self.name(reference));
        let is_scope = |pair: &[Slot]| {
            pair[0] == mark && matches!(pair[1], Slot::Written(name) if self.optimizer.are_same(name, reference))
        };
        // SAFETY: a scope has three slots.
        self.slots
            .windows(2)
            .rposition(is_scope)
            .map(|first| unsafe { Frame::at((self.root as *mut Value).wrapping_add(first), 3) })
    }

    pub fn enter_portal(&mut self, position: Position) {
        self.visited.push(Vec::new());
        self.programs.push(position.program());
    }

    pub fn leave_portal(&mut self) {
        self.visited.pop();
    }
}
