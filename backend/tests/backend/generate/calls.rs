//! Calls of functions and of other traces. Invariant: a call reaches only later entries than its own, so none recurses.

use super::Generator;
use crate::calls::LEAF;
use crate::values::Kind;
use sidewinder_backend::{CallDescr, CallId, Convention, Effects, Inst, Op, Ref, Type};

impl Generator<'_> {
    pub(super) fn function(&self, name: &str) -> CallId {
        self.world.calls.iter().copied().find(|&call| self.world.descrs[call].name == name).unwrap()
    }

    pub(super) fn call(&mut self) {
        match self.choose(&[
            "pure",
            "observe",
            "produce",
            "link",
            "promote",
            "collect",
            "reenter",
            "invalidate",
            "force",
        ]) {
            "reenter" if self.level >= LEAF.0 as usize => {}
            "invalidate" if self.one_in(2) => {
                let code = self.int(self.code as i64);
                self.call_with(self.function("invalidate"), vec![code]);
            }
            "invalidate" => {}
            name => self.call_named(name),
        }
    }

    pub(super) fn call_named(&mut self, name: &str) {
        let call = self.function(name);
        let arguments = self.arguments(call);
        self.call_with(call, arguments);
    }

    pub(super) fn call_with(&mut self, call: CallId, arguments: Vec<Ref>) {
        let (descr, mut inst) = (&self.world.descrs[call], Inst::new(Op::Call, &[]));
        if self.one_in(4) {
            let mut address = self.int(descr.address as i64);
            if !self.one_in(4) {
                address = self.trace.push(Inst::new(Op::Copy, &[address]).typed(Type::Int));
            }
            inst = Inst::new(Op::CallIndirect, &[address]);
        }
        let made = self.trace.push_with_list(inst.with_call(call), arguments);
        self.results(made, descr.results.iter().map(|storage| Kind::of(storage.ty())));
        if descr.effects == Effects::Anything {
            self.perhaps_guard_not_forced();
        }
    }

    fn results(&mut self, call: Ref, kinds: impl IntoIterator<Item = Kind>) {
        let mut taken: Vec<_> = (0..).zip(kinds).filter(|_| !self.one_in(5)).collect();
        self.rng.shuffle(&mut taken);
        for (number, kind) in taken {
            let number = self.int(number);
            self.define(Inst::new(Op::Result, &[call, number]), kind);
        }
    }

    pub(super) fn transfer(&mut self, op: Op) -> Ref {
        let entry = self.rng.usize(self.level + 1..self.entries.len());
        let arguments: Vec<_> = self.entries[entry].iter().map(|&kind| self.pick(kind)).collect();
        let inst = self.with_immediate(op, entry as i64);
        self.trace.push_with_list(inst, arguments)
    }

    pub(super) fn call_trace(&mut self) {
        let call = self.transfer(Op::CallTrace);
        self.results(call, [Kind::Flag, Kind::Any]);
        self.perhaps_guard_not_forced();
    }

    fn function_where(&mut self, suits: impl Fn(&CallDescr) -> bool) -> CallId {
        let suitable: Vec<_> =
            self.world.calls.iter().copied().filter(|&call| suits(&self.world.descrs[call])).collect();
        self.choose(&suitable)
    }

    fn arguments(&mut self, call: CallId) -> Vec<Ref> {
        self.world.descrs[call].arguments.iter().map(|storage| self.pick(Kind::of(storage.ty()))).collect()
    }

    pub(super) fn call_c(&mut self) {
        let call = self.function_where(|descr| descr.convention == Convention::SystemV);
        let arguments = self.arguments(call);
        self.call_with(call, arguments);
    }

    pub(super) fn call_if(&mut self) {
        let call = self.function_where(|descr| descr.results.is_empty() && descr.effects != Effects::Anything);
        let arguments = self.arguments(call);
        let flag = match self.rng.u8(..4) {
            0 => self.pick(Kind::Flag),
            1 => self.compare_field(),
            _ => {
                let (op, kind) = self.choose(&[(Op::IntLt, Kind::Int), (Op::FloatEq, Kind::Float)]);
                let operands = [self.pick(kind), self.pick(kind)];
                self.test(op, &operands)
            }
        };
        self.trace.push_with_list(Inst::new(Op::CallIf, &[flag]).with_call(call), arguments);
    }

    /// It may come some way after its call, and hand over what has been computed since.
    fn perhaps_guard_not_forced(&mut self) {
        if self.one_in(3) {
            return;
        }
        for _ in 0..self.rng.usize(..3) {
            self.choose(&[Self::pure, Self::load, Self::copy, Self::call_if])(self);
        }
        self.guard(Op::GuardNotForced, &[], false);
    }
}
