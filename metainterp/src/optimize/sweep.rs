//! The last pass: drops what nothing uses, closes the loop, and turns snapshots into lists of values with recipes.
//!
//! Invariant: the loop's label carries exactly the values of the header that the body uses.

use super::facts::{Role, forms_tested};
use super::guards::Snapshot;
use super::peel::Loop;
use super::{Header, Optimizer, Remark};
use crate::explain::Note;
use crate::resume::{ExitState, Recipe};
use sidewinder_backend::{Constant, Inst, Op, Ref, Trace, Type};
use smallvec::SmallVec;

#[derive(Default)]
pub(crate) struct Optimized {
    pub trace: Trace,
    /// One for each guard, in order.
    pub exits: Vec<ExitState>,
    /// Each comes before the instruction with this index.
    pub notes: Vec<(usize, Note)>,
    pub header: Option<Header>,
}

/// The optimizer is of no more use afterwards.
pub(crate) fn sweep(optimizer: &mut Optimizer) -> Optimized {
    optimizer.verify(if optimizer.peeled.is_some() { "peeling" } else { "recording" });
    let mut output = Optimized::default();
    let Some(Loop { mut body, mut header, first, next }) = optimizer.peeled.take().map(|peeled| *peeled) else {
        let live = optimizer.live(Vec::new(), |_, _| unreachable!("only a body has hoisted values"));
        Copier::new(optimizer, &mut output).copy_all(&live);
        return output;
    };
    let mut parameters = Vec::new();
    let live_in_body = body.live(Vec::new(), |value, name: Ref| {
        parameters.push(value);
        header.parameters.push(name);
        body.resolve(next[name.index()])
    });
    let initial: Vec<_> = header.parameters.iter().map(|name| optimizer.resolve(first[name.index()])).collect();
    let live = optimizer.live(initial.clone(), |_, _| unreachable!("only a body has hoisted values"));

    let mut copier = Copier::new(optimizer, &mut output);
    copier.copy_all(&live);
    let label = copier.distinct_names(&initial);
    output.trace.push_with_list(Inst::new(Op::Label, &[]), label.iter().copied());

    let next: Vec<_> = header.parameters.iter().map(|name| body.resolve(next[name.index()])).collect();
    let mut copier = Copier::new(&mut body, &mut output);
    parameters.iter().zip(label).for_each(|(parameter, name)| copier.names[parameter.index()] = name);
    copier.copy_all(&live_in_body);
    copier.push_with_list(Inst::new(Op::Jump, &[]), &next);
    Optimized { header: Some(header), ..output }
}

impl Optimizer {
    /// The instruction that makes `value`, if it is cheaper for an exit to run than for the trace to keep the result.
    fn left_to_exit(&self, value: Ref) -> Option<Inst> {
        self.trace.definition(value).filter(|inst| match inst.op {
            Op::TagInt | Op::BoxFloat | Op::Not => true,
            Op::UintLt => inst.operand(0).is_constant(),
            Op::IntEq | Op::ValueEq => inst.operand(1).is_constant(),
            op => forms_tested(op).is_some(),
        })
    }

    fn must_stay(&self, index: usize) -> bool {
        let inst = self.trace.insts[index];
        let is_invisible = inst.op.has_call_descr() && self.descrs.borrow()[inst.call()].effects.are_invisible();
        !inst.op.is_removable()
            && !is_invisible
            && !matches!(self.facts[index].role, Role::Overwritten | Role::Hoisted(_))
    }

    /// Which instructions are needed, `pending` among them. `carry` is told of each hoisted one that is, with its name
    /// in the header, and answers with its value on the next turn.
    fn live(&self, mut pending: Vec<Ref>, mut carry: impl FnMut(Ref, Ref) -> Ref) -> Vec<bool> {
        let mut live = vec![false; self.length()];
        pending.extend((0..self.length()).filter(|&index| self.must_stay(index)).map(Ref::instruction));
        while let Some(value) = pending.pop() {
            if value.is_constant() || std::mem::replace(&mut live[value.index()], true) {
                continue;
            }
            match self.facts[value.index()].role {
                Role::Hoisted(name) => {
                    pending.push(carry(value, name));
                    continue;
                }
                Role::Guard(_) => {
                    let Snapshot { state, virtuals, .. } = self.snapshot_of(value.index());
                    let fields = virtuals.iter().flat_map(|(_, contents)| &contents.fields).map(|field| field.2);
                    for mut part in state.parts().chain(fields) {
                        while let Some(inst) = self.left_to_exit(part) {
                            part = inst.operand(inst.operand(0).is_constant().into());
                        }
                        pending.extend(
                            (!part.is_constant() && !live[part.index()] && !self.is_virtual(part)).then_some(part),
                        );
                    }
                }
                _ => {}
            }
            pending.extend(self.trace.uses(&self.trace.insts[value.index()]));
        }
        live
    }
}

struct Copier<'a> {
    optimizer: &'a mut Optimizer,
    output: &'a mut Optimized,
    /// The new names of instructions and of constants.
    names: Vec<Ref>,
    constants: Vec<Ref>,
    /// For each instruction, the last exit to hand it over, counting from one, and where in that list.
    positions: Vec<(u32, u32)>,
}

/// An exit in the making.
struct Exit {
    guard: Inst,
    list: SmallVec<[Ref; 32]>,
    computations: Vec<(Op, [Recipe; 2])>,
}

impl<'a> Copier<'a> {
    fn new(optimizer: &'a mut Optimizer, output: &'a mut Optimized) -> Copier<'a> {
        let (names, positions) = (vec![Ref::NONE; optimizer.length()], vec![(0, 0); optimizer.length()]);
        Copier { constants: vec![Ref::NONE; optimizer.trace.constants.len()], optimizer, output, names, positions }
    }

    fn name(&mut self, old: Ref) -> Ref {
        if !old.is_constant() {
            return self.names[old.index()];
        }
        if self.constants[old.index()] == Ref::NONE {
            self.constants[old.index()] = self.output.trace.push_constant(self.optimizer.trace.constants[old.index()]);
        }
        self.constants[old.index()]
    }

    /// A label carries no constant, and no value twice.
    fn distinct_names(&mut self, values: &[Ref]) -> Vec<Ref> {
        let mut is_taken = vec![false; self.optimizer.length()];
        let name = |&value: &Ref| {
            let name = self.name(value);
            if value.is_constant() || std::mem::replace(&mut is_taken[value.index()], true) {
                return self.output.trace.push(Inst::new(Op::Copy, &[name]).typed(self.optimizer.trace.ty(value)));
            }
            name
        };
        values.iter().map(name).collect()
    }

    fn push_with_list(&mut self, inst: Inst, list: &[Ref]) -> Ref {
        let list: SmallVec<[Ref; 32]> = list.iter().map(|&value| self.name(value)).collect();
        self.output.trace.push_with_list(inst, list)
    }

    /// Undoes what was learned, and redoes it on the way, so that each exit inherits what was known at its guard.
    fn copy_all(&mut self, live: &[bool]) {
        let mut journal = std::mem::take(&mut self.optimizer.journal);
        let facts = &mut self.optimizer.facts;
        journal.iter_mut().rev().for_each(|(_, value, known)| std::mem::swap(&mut facts[value.index()].known, known));
        let mut journal = journal.into_iter().peekable();
        let mut remarks = std::mem::take(&mut self.optimizer.remarks).into_iter().peekable();
        for (index, &is_live) in live.iter().enumerate() {
            while let Some((_, value, known)) = journal.next_if(|lesson| lesson.0 as usize <= index) {
                self.optimizer.facts[value.index()].known = known;
            }
            while let Some((_, remark)) = remarks.next_if(|remark| remark.0 <= index) {
                if let Remark::Note(text) = remark {
                    self.output.notes.push((self.output.trace.insts.len(), text));
                }
            }
            if is_live && !matches!(self.optimizer.facts[index].role, Role::Hoisted(_)) {
                self.copy(index);
            }
        }
    }

    fn copy(&mut self, index: usize) {
        let mut inst = self.optimizer.trace.insts[index];
        let list = if inst.op.is_guard() { self.add_exit(index) } else { self.optimizer.trace.list(inst).into() };
        inst.operands_mut().iter_mut().for_each(|operand| *operand = self.name(*operand));
        self.names[index] =
            if inst.has_list() { self.push_with_list(inst, &list) } else { self.output.trace.push(inst) };
    }

    /// Returns what the guard hands over.
    fn add_exit(&mut self, guard: usize) -> SmallVec<[Ref; 32]> {
        let Role::Guard(snapshot) = self.optimizer.facts[guard].role else { unreachable!("it is a guard") };
        let snapshots = std::mem::take(&mut self.optimizer.snapshots);
        let snapshot @ Snapshot { state, virtuals, record_epoch } = &snapshots[snapshot as usize];
        let mut exit =
            Exit { guard: self.optimizer.trace.insts[guard], list: SmallVec::new(), computations: Vec::new() };
        let mut state = state.map(|value| self.recipe(value, snapshot, &mut exit));
        state.slots.retain(|slot| !matches!(slot.1, Recipe::Constant(Constant { ty: Type::Void, .. })));
        let virtuals = virtuals
            .iter()
            .map(|(_, contents)| contents.map(|value| self.recipe(value, snapshot, &mut exit)))
            .collect();
        let optimizer = &*self.optimizer;
        let heritage =
            |value: &Ref| optimizer.facts[value.index()].known.heritage(optimizer.trace.ty(*value), *record_epoch);
        let inputs = exit.list.iter().map(heritage).collect();
        self.output.exits.push(ExitState { state, virtuals, computations: exit.computations, inputs });
        self.optimizer.snapshots = snapshots;
        exit.list
    }

    /// If so, its exit knows what it is.
    fn is_tested_by(&self, guard: Inst, value: Ref) -> bool {
        let (trace, flag) = (&self.optimizer.trace, guard.operand(0));
        let is_private = |flag: Ref| !flag.is_constant() && self.optimizer.facts[flag.index()].role == Role::Private;
        value == flag || is_private(flag) && trace.definition(flag) == trace.definition(value)
    }

    /// For a dead slot, a constant of no type.
    fn recipe(&mut self, value: Ref, snapshot: &Snapshot, exit: &mut Exit) -> Recipe {
        if value == Ref::NONE {
            return Recipe::Constant(Constant { ty: Type::Void, bits: 0 });
        } else if value.is_constant() {
            // Being among the trace's constants keeps it alive.
            self.name(value);
            return Recipe::Constant(self.optimizer.trace.constants[value.index()]);
        } else if self.optimizer.is_virtual(value) {
            let position = snapshot.virtuals.iter().position(|(name, _)| *name == value);
            return Recipe::Virtual(position.expect("a snapshot has its objects") as u32);
        } else if self.is_tested_by(exit.guard, value) {
            return Recipe::Constant(Constant { ty: Type::Int, bits: (exit.guard.op == Op::GuardFalse).into() });
        } else if let Some(inst) = self.optimizer.left_to_exit(value) {
            let operands = [0, inst.operands().len() - 1].map(|index| inst.operand(index));
            let last = self.recipe(operands[1], snapshot, exit);
            let first = if operands[0] == operands[1] { last } else { self.recipe(operands[0], snapshot, exit) };
            exit.computations.push((inst.op, [first, last]));
            return Recipe::Computed(exit.computations.len() as u32 - 1);
        }
        let (position, number) = (&mut self.positions[value.index()], self.output.exits.len() as u32 + 1);
        if position.0 != number {
            *position = (number, exit.list.len() as u32);
            exit.list.push(value);
        }
        Recipe::Live(position.1)
    }
}
