//! Checks the optimizer's own invariants between passes, in debug builds. Invariant: it takes time in proportion to the
//! trace and its snapshots.

use super::Optimizer;
use super::facts::Role;
use super::guards::Snapshot;
use super::peel::Loop;
use rustc_hash::FxHashSet;
use sidewinder_backend::{Descrs, Inst, Op, Ref, Trace, Type};

type Verdict = Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Verdict {
    holds.then_some(()).ok_or(problem)
}

fn precedes(trace: &Trace, value: Ref, index: usize) -> bool {
    value.index() < if value.is_constant() { trace.constants.len() } else { index }
}

/// Panics at the first instruction that `check` finds fault with.
fn check_each(pass: &str, part: &str, trace: &Trace, check: impl Fn(usize, Inst) -> Verdict) {
    for (index, &inst) in trace.insts.iter().enumerate() {
        if let Err(problem) = check(index, inst) {
            panic!("after {pass}, instruction {index} of {part}, `{}`: {problem}", inst.op.name());
        }
    }
}

fn check_operands(trace: &Trace, descrs: &Descrs, index: usize, inst: Inst) -> Verdict {
    require(trace.uses(&inst).all(|value| precedes(trace, value, index)), "an operand is not defined before it")?;
    let described = if inst.op.has_field_descr() { descrs[inst.field()].storage.ty() } else { inst.ty };
    let declared = inst.op.operands().iter().map(|form| form.ty().unwrap_or(described));
    require(inst.operands().iter().map(|&value| trace.ty(value)).eq(declared), "an operand has the wrong type")?;
    require(inst.ty == inst.op.result().ty().unwrap_or(described), "its result has the wrong type")?;
    let arguments = trace.list(inst).iter().map(|&value| trace.ty(value));
    require(
        !inst.op.has_call_descr() || arguments.eq(descrs[inst.call()].arguments.iter().map(|storage| storage.ty())),
        "its arguments differ from its descr's",
    )
}

impl Optimizer {
    /// `pass` is the one that has just ended.
    pub(super) fn verify(&self, pass: &str) {
        if !cfg!(debug_assertions) {
            return;
        }
        check_each(pass, "the trace", &self.trace, |index, inst| self.check(index, inst));
        if let Some(peeled) = &self.peeled {
            check_each(pass, "the body", &peeled.body.trace, |index, inst| peeled.body.check(index, inst));
            check_each(pass, "the header", &peeled.header.trace, |index, inst| self.check_header(peeled, index, inst));
        }
    }

    fn check(&self, index: usize, inst: Inst) -> Verdict {
        let role = self.facts[index].role;
        if matches!(role, Role::Placeholder(_)) {
            return require(inst.op == Op::New, "only `new` names a virtual object");
        }
        check_operands(&self.trace, &self.descrs.borrow(), index, inst)?;
        require(!self.trace.uses(&inst).any(|value| self.is_virtual(value)), "an operand is virtual")?;
        let is_invariant =
            |value: Ref| value.is_constant() || matches!(self.facts[value.index()].role, Role::Hoisted(_));
        match role {
            Role::Guard(number) if let Some(snapshot) = self.snapshots.get(number as usize) => {
                self.check_snapshot(snapshot, index)
            }
            Role::Hoisted(_) => {
                require(self.trace.uses(&inst).all(is_invariant), "it is hoisted, and an operand is not")
            }
            _ => require(!inst.op.is_guard(), "it has no snapshot"),
        }
    }

    fn check_snapshot(&self, Snapshot { state, virtuals, .. }: &Snapshot, guard: usize) -> Verdict {
        let listed: FxHashSet<Ref> = virtuals.iter().map(|(name, _)| *name).collect();
        let fields = || virtuals.iter().flat_map(|(_, contents)| &contents.fields);
        let slots = state.slots.iter().map(|slot| slot.1).filter(|&value| value != Ref::NONE);
        let registers = state.values.iter().copied().chain(state.stack_top);
        for value in slots.clone().chain(registers).chain(fields().map(|field| field.2)) {
            require(precedes(&self.trace, value, guard), "its snapshot has a value that is not defined before it")?;
            require(!self.is_virtual(value) || listed.contains(&value), "its snapshot lacks a virtual object")?;
        }
        let descrs = self.descrs.borrow();
        let has_types = fields().all(|&(field, _, value)| self.trace.ty(value) == descrs[field].storage.ty())
            && slots.map(|value| self.trace.ty(value)).all(|ty| ty == Type::Value);
        require(has_types, "its snapshot has a value of the wrong type")
    }

    fn check_header(&self, Loop { body, header, first, next }: &Loop, index: usize, inst: Inst) -> Verdict {
        let descrs = self.descrs.borrow();
        check_operands(&header.trace, &descrs, index, inst)?;
        let is_harmless = match inst.op {
            Op::Call => descrs[inst.call()].effects.are_invisible(),
            Op::Input | Op::GuardTrue | Op::GuardFalse | Op::GuardNotInvalidated => true,
            op => op.is_removable() && op != Op::New,
        };
        require(is_harmless, "it has an effect")?;
        let supplies = |turn: &Optimizer, values: &[Ref]| {
            let value = values.get(index).copied().unwrap_or(Ref::NONE);
            turn.trace.ty(value) == inst.ty && !turn.is_unallocated(value)
        };
        require(supplies(self, first) && supplies(body, next), "a turn ends with no real value of its type for it")
    }
}
