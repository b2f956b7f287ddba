//! The last pass: drops what nothing uses, closes the loop, and turns snapshots into lists of values with recipes.
//!
//! Invariant: the loop's label carries exactly the first turn's values that the second turn uses.

use super::{Optimizer, Snapshot};
use crate::resume::{ExitState, Recipe, State, Virtual};
use sidewinder_backend::{Effects, Inst, Op, Ref, Trace};
use std::rc::Rc;

pub(crate) struct Optimized {
    pub trace: Trace,
    /// One for each guard, in order.
    pub exits: Vec<ExitState>,
    pub notes: Vec<(usize, Rc<str>)>,
}

pub(crate) fn sweep(optimizer: &mut Optimizer) -> Optimized {
    let (body, counterparts) = optimizer.peeled.take().unwrap_or((usize::MAX, Vec::new()));
    let mut marker = Marker {
        optimizer,
        body,
        counterparts,
        live: Vec::new(),
        is_carried: Vec::new(),
        carried: Vec::new(),
        pending: Vec::new(),
    };
    marker.mark_all();
    let Marker { live, carried, .. } = marker;

    let names = vec![Ref::NONE; live.len()];
    let constants = vec![Ref::NONE; optimizer.trace.constants.len()];
    let mut copier = Copier {
        optimizer,
        trace: Trace::default(),
        names,
        constants,
        positions: vec![(0, 0); live.len()],
        exits: Vec::new(),
    };
    let (mut notes, mut old_notes) = (Vec::new(), optimizer.notes.iter().peekable());
    for index in 0..=live.len() {
        if index == body {
            copier.push_with_list(Inst::new(Op::Label, &[]), carried.iter().map(|pair| pair.0));
        }
        while let Some((_, text)) = old_notes.next_if(|note| note.0 <= index) {
            notes.push((copier.trace.insts.len(), text.clone()));
        }
        if live.get(index) == Some(&true) {
            copier.copy(index);
        }
    }
    if body != usize::MAX {
        copier.push_with_list(Inst::new(Op::Jump, &[]), carried.iter().map(|pair| pair.1));
    }
    Optimized { trace: copier.trace, exits: copier.exits, notes }
}

impl Optimizer {
    /// The operation that boxed `value`, and the number.
    fn unboxed(&self, value: Ref) -> Option<(Op, Ref)> {
        let inst = self.trace.definition(value).filter(|inst| matches!(inst.op, Op::TagInt | Op::BoxFloat))?;
        Some((inst.op, inst.operand(0)))
    }

    fn must_stay(&self, inst: Inst) -> bool {
        !inst.op.is_removable() && (inst.op != Op::Call || self.descrs.borrow()[inst.call()].effects != Effects::Pure)
    }
}

impl Snapshot {
    fn values(&self) -> impl Iterator<Item = Ref> {
        let fields = self.virtuals.iter().flat_map(|(_, contents)| &contents.fields).map(|field| field.2);
        self.state.values.iter().copied().chain(self.state.slots.iter().map(|slot| slot.1)).chain(fields)
    }
}

struct Marker<'a> {
    optimizer: &'a mut Optimizer,
    /// Where the second turn starts.
    body: usize,
    counterparts: Vec<Ref>,
    live: Vec<bool>,
    is_carried: Vec<bool>,
    /// Each value of the label, and what the jump gives it.
    carried: Vec<(Ref, Ref)>,
    /// Values that are used, and whether by the second turn.
    pending: Vec<(Ref, bool)>,
}

impl Marker<'_> {
    fn mark_all(&mut self) {
        self.is_carried.resize(self.counterparts.len(), false);
        // Carrying a value may allocate it, which adds instructions.
        while self.live.len() < self.optimizer.length() {
            let first = self.live.len();
            self.live.resize(self.optimizer.length(), false);
            for index in first..self.live.len() {
                if self.optimizer.must_stay(self.optimizer.trace.insts[index]) {
                    self.pending.push((Ref::instruction(index), index >= self.body));
                }
            }
            let mut later = Vec::new();
            while let Some((value, from_body)) = self.pending.pop() {
                if value.is_constant() || value.index() < self.live.len() {
                    self.mark(value, from_body)
                } else {
                    later.push((value, from_body))
                }
            }
            self.pending = later;
        }
    }

    fn mark(&mut self, value: Ref, from_body: bool) {
        if value.is_constant() {
            return;
        }
        let index = value.index();
        if from_body && index < self.body && !std::mem::replace(&mut self.is_carried[index], true) {
            let counterpart = self.counterparts[index];
            let next = if counterpart == value { value } else { self.optimizer.materialize(counterpart) };
            self.carried.push((value, next));
            self.pending.push((next, true));
        }
        if std::mem::replace(&mut self.live[index], true) {
            return;
        }
        let (optimizer, in_body) = (&*self.optimizer, index >= self.body);
        let inst = optimizer.trace.insts[index];
        self.pending.extend(optimizer.trace.uses(&inst).map(|operand| (operand, in_body)));
        if inst.op.is_guard() {
            let snapshot = optimizer.snapshot_of(index);
            let real = snapshot.values().filter(|&value| !value.is_constant() && !optimizer.is_virtual(value));
            self.pending
                .extend(real.map(|value| (optimizer.unboxed(value).map_or(value, |(_, number)| number), in_body)));
        }
    }
}

struct Copier<'a> {
    optimizer: &'a Optimizer,
    trace: Trace,
    /// The new names of instructions and of constants.
    names: Vec<Ref>,
    constants: Vec<Ref>,
    /// For each instruction, the last exit to hand it over, counting from one, and where in that list.
    positions: Vec<(u32, u32)>,
    exits: Vec<ExitState>,
}

impl Copier<'_> {
    fn name(&mut self, old: Ref) -> Ref {
        if !old.is_constant() {
            return self.names[old.index()];
        }
        if self.constants[old.index()] == Ref::NONE {
            self.constants[old.index()] = self.trace.push_constant(self.optimizer.trace.constants[old.index()]);
        }
        self.constants[old.index()]
    }

    fn push_with_list(&mut self, inst: Inst, list: impl Iterator<Item = Ref>) -> Ref {
        let list: smallvec::SmallVec<[Ref; 32]> = list.map(|value| self.name(value)).collect();
        self.trace.push_with_list(inst, list)
    }

    fn copy(&mut self, index: usize) {
        let (optimizer, mut inst) = (self.optimizer, self.optimizer.trace.insts[index]);
        inst.operands_mut().iter_mut().for_each(|operand| *operand = self.name(*operand));
        self.names[index] = if inst.op.is_guard() {
            let list = self.add_exit(&optimizer.snapshot_of(index));
            self.push_with_list(inst, list.into_iter())
        } else if inst.op.is_variadic() {
            self.push_with_list(inst, optimizer.trace.list(inst).iter().copied())
        } else {
            self.trace.push(inst)
        };
    }

    /// Returns what the guard hands over.
    fn add_exit(&mut self, Snapshot { state, virtuals }: &Snapshot) -> Vec<Ref> {
        let (optimizer, exit, mut list) = (self.optimizer, self.exits.len() as u32 + 1, Vec::new());
        let mut recipe = |value: Ref| {
            if value.is_constant() {
                // Being among the trace's constants keeps it alive.
                self.name(value);
                return Recipe::Constant(optimizer.trace.constants[value.index()]);
            } else if optimizer.is_virtual(value) {
                return Recipe::Virtual(
                    virtuals.iter().position(|(name, _)| *name == value).expect("a snapshot has its objects") as u32,
                );
            }
            let boxing = optimizer.unboxed(value);
            let live = boxing.map_or(value, |(_, number)| number);
            let position = &mut self.positions[live.index()];
            if position.0 != exit {
                *position = (exit, list.len() as u32);
                list.push(live);
            }
            boxing.map_or(Recipe::Live(position.1), |(op, _)| Recipe::Boxed(op, position.1))
        };
        let values = state.values.iter().map(|&value| recipe(value)).collect();
        let slots =
            state.slots.iter().filter(|slot| slot.1 != Ref::NONE).map(|&(slot, value)| (slot, recipe(value))).collect();
        let contents = |(_, Virtual { record, length, fields }): &(Ref, Virtual<Ref>)| {
            let fields = fields.iter().map(|&(field, index, value)| (field, index, recipe(value))).collect();
            Virtual { record: *record, length: *length, fields }
        };
        let virtuals = virtuals.iter().map(contents).collect();
        let state =
            State { level: state.level, values, slots, stack_height: state.stack_height, may_bridge: state.may_bridge };
        self.exits.push(ExitState {
            state,
            virtuals,
            types: list.iter().map(|&value| optimizer.trace.ty(value)).collect(),
        });
        list
    }
}
