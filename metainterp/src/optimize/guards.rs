//! Guards and their snapshots.
//!
//! Invariant: a guard whose exit tests again may fail when it need not. So when a later guard implies it, it takes over
//! that one's test, and the later one is dropped: "not an int" and then "a float" is one check.

use super::Optimizer;
use super::facts::{Role, forms_tested};
use crate::resume::{Departure, State, Virtual};
use sidewinder_backend::{Inst, Op, Ref};

/// A guard's state, with the contents that its virtual objects had at the time.
pub(super) struct Snapshot {
    pub state: State<Ref>,
    pub virtuals: Vec<(Ref, Virtual<Ref>)>,
    /// See `HeapCache::record_epoch`.
    pub record_epoch: u32,
}

/// A flag, and what it must be.
pub(crate) type Test = (Ref, bool);

impl Optimizer {
    /// The flag to test, and for what, so that `flag` is `expected`. If that is settled already, whether it is so.
    pub fn test_for(&self, flag: Ref, expected: bool) -> Result<Test, bool> {
        let flag = self.resolve(flag);
        match self.trace.definition(flag) {
            None => Err((self.known(flag) != Some(0)) == expected),
            Some(inst) if inst.op == Op::Not => self.test_for(inst.operand(0), !expected),
            Some(_) => Ok((flag, expected)),
        }
    }

    /// What a test is about, if it is of a kind that a later one may imply, or that may imply an earlier one.
    fn subject(&self, test: Inst) -> Option<Ref> {
        match test.op {
            Op::UintLt if test.operand(0).is_constant() => Some(test.operand(1)),
            Op::IntEq if !self.is_header_field(test.operand(0)) => None,
            Op::IntEq | Op::ValueEq => test.operand(1).is_constant().then(|| test.operand(0)),
            op => forms_tested(op).map(|_| test.operand(0)),
        }
    }

    fn is_header_field(&self, value: Ref) -> bool {
        self.trace.definition(value).is_some_and(|load| load.op == Op::Load && self.header.tells_class(load.field()))
    }

    /// Whether its guard should leave by [`Departure::Retest`], since a stronger one often follows.
    pub fn may_be_strengthened(&self, (flag, expected): Test) -> bool {
        let test = self.trace.insts[flag.index()];
        self.subject(test).is_some() && expected == (test.op == Op::UintLt)
    }

    /// Makes an earlier guard do the work of this one, if there is one that can.
    pub fn strengthen(&mut self, (flag, expected): Test) -> bool {
        let test = self.trace.insts[flag.index()];
        let open = self.subject(test).filter(|_| expected).and_then(|subject| self.facts[subject.index()].open_guard);
        let Some(guard) = open.map(Ref::index) else { return false };
        // Its own copy of its test comes just before it.
        let earlier = self.trace.insts[guard - 1];
        let passing = |test: Inst| match test.op {
            Op::ValueEq => Some(self.forms(test.operand(1))),
            op => forms_tested(op),
        };
        let implies = match (earlier.op, test.op) {
            (Op::UintLt, Op::UintLt) => self.known(earlier.operand(0)) <= self.known(test.operand(0)),
            _ if self.trace.insts[guard].op == Op::GuardTrue => false,
            (Op::IntEq, Op::IntEq) | (Op::ValueEq, Op::ValueEq) => earlier.operand(1) != test.operand(1),
            _ => passing(earlier).zip(passing(test)).is_some_and(|(excluded, required)| excluded & required == 0),
        };
        if implies {
            (self.trace.insts[guard - 1], self.trace.insts[guard].op) = (test, Op::GuardTrue);
            self.learn(flag, true);
        }
        implies
    }

    /// Takes what `test_for` gives.
    pub fn guard(&mut self, (flag, expected): Test, state: State<Ref>) {
        let op = if expected { Op::GuardTrue } else { Op::GuardFalse };
        let test = self.trace.insts[flag.index()];
        if state.departure != Departure::Retest {
            // At the exit the flag is known to be the opposite, so nothing need compute it.
            self.facts[flag.index()].same_as = Some(self.int((!expected).into()));
            self.emit_guard(Inst::new(op, &[flag]), state);
        } else if let Some(subject) = self.subject(test).filter(|_| self.may_be_strengthened((flag, expected))) {
            let own_test = self.emit_as(Role::Private, test);
            let guard = self.emit_guard(Inst::new(op, &[own_test]), state);
            self.facts[subject.index()].open_guard.get_or_insert(guard);
        } else {
            self.emit_guard(Inst::new(op, &[flag]), state);
        }
        self.learn(flag, expected);
    }

    pub fn may_be_invalidated(&self) -> bool {
        self.may_be_invalidated
    }

    pub fn guard_not_invalidated(&mut self, state: State<Ref>) {
        self.emit_guard(Inst::new(Op::GuardNotInvalidated, &[]), state);
        self.may_be_invalidated = false;
    }

    pub fn guard_not_forced(&mut self, state: State<Ref>) {
        self.emit_guard(Inst::new(Op::GuardNotForced, &[]), state);
    }

    fn emit_guard(&mut self, inst: Inst, state: State<Ref>) -> Ref {
        let snapshot = self.snapshot(state);
        self.snapshots.push(snapshot);
        self.heap.observe_all();
        self.emit_as(Role::Guard(self.snapshots.len() as u32 - 1), inst)
    }

    pub(super) fn snapshot(&mut self, mut state: State<Ref>) -> Snapshot {
        for value in state.parts_mut().filter(|value| !value.is_constant()) {
            *value = self.resolve(*value);
            if let Some(inst) = self.trace.definition(*value).filter(|inst| inst.op == Op::Not) {
                *value = self.evaluate(Op::Not, &[inst.operand(0)]).unwrap_or(*value);
            }
        }
        Snapshot { virtuals: self.reachable(state.parts()), state, record_epoch: self.heap.record_epoch }
    }

    pub(super) fn snapshot_of(&self, guard: usize) -> &Snapshot {
        let Role::Guard(index) = self.facts[guard].role else { unreachable!("it is no guard") };
        &self.snapshots[index as usize]
    }

    /// How many objects the last guard would rebuild.
    pub fn virtuals_at_last_guard(&self) -> usize {
        self.snapshots.last().map_or(0, |snapshot| snapshot.virtuals.len())
    }
}
