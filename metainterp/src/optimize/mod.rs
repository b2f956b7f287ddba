//! The optimizer. It sees each operation once, as it is recorded, and answers with a value that it has already where it
//! can, so most of the interpreter's work never reaches the trace. A loop is then replayed through it once more.
//!
//! Invariant: what it knows of a value holds from that point of the trace on. Operands are resolved as they come in, so
//! an instruction or a snapshot never changes once it has been stored.

#![deny(unsafe_code)]

mod constants;
mod facts;
mod fold;
mod heap;
mod peel;
mod range;
mod sweep;
#[cfg(test)]
mod tests;
mod virtuals;

pub(crate) use sweep::{Optimized, sweep};

use crate::resume::{State, Virtual};
use crate::stage::HeaderFields;
use facts::Fact;
use heap::HeapCache;
use rustc_hash::FxHashMap;
use sidewinder_backend::{CallId, Constant, Descrs, Effects, EntryId, Inst, Op, Ref, Trace, Type};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;

type Results = SmallVec<[Ref; 4]>;

/// A guard's state, with the contents that its virtual objects had at the time.
#[derive(Clone)]
struct Snapshot {
    state: State<Ref>,
    virtuals: Vec<(Ref, Virtual<Ref>)>,
}

#[derive(Clone)]
pub(crate) struct Optimizer {
    descrs: &'static RefCell<Descrs>,
    header: HeaderFields,
    trace: Trace,
    /// One for each instruction.
    facts: Vec<Fact>,
    constants: FxHashMap<Constant, Ref>,
    /// The instructions whose results depend on their operands alone.
    common: FxHashMap<Inst, Ref>,
    pure_calls: FxHashMap<(CallId, SmallVec<[Ref; 4]>), Results>,
    heap: HeapCache,
    virtuals: Vec<Virtual<Ref>>,
    snapshots: Vec<Rc<Snapshot>>,
    calls_left: Option<Ref>,
    may_be_invalidated: bool,
    /// For the log: each comes before the instruction with this index.
    notes: Vec<(usize, Rc<str>)>,
    /// Once the loop is closed: where its body starts, and what each earlier value is on the next turn.
    peeled: Option<(usize, Vec<Ref>)>,
}

impl Optimizer {
    pub fn new(descrs: &'static RefCell<Descrs>, header: HeaderFields) -> Optimizer {
        let (trace, facts, constants, common, pure_calls, heap, virtuals, snapshots, notes) = Default::default();
        let (calls_left, may_be_invalidated, peeled) = (None, true, None);
        Optimizer {
            descrs,
            header,
            trace,
            facts,
            constants,
            common,
            pure_calls,
            heap,
            virtuals,
            snapshots,
            calls_left,
            may_be_invalidated,
            notes,
            peeled,
        }
    }

    pub fn length(&self) -> usize {
        self.trace.insts.len()
    }

    pub fn note(&mut self, text: Rc<str>) {
        if self.notes.last().is_none_or(|last| last.1 != text) {
            self.notes.push((self.length(), text));
        }
    }

    fn emit(&mut self, inst: Inst) -> Ref {
        self.facts.push(self.first_fact(inst));
        self.trace.push(inst)
    }

    fn emit_with_list(&mut self, inst: Inst, list: &[Ref]) -> Ref {
        self.facts.push(self.first_fact(inst));
        self.trace.push_with_list(inst, list.iter().copied())
    }

    fn emit_common(&mut self, inst: Inst) -> Ref {
        if let Some(&earlier) = self.common.get(&inst) {
            return self.resolve(earlier);
        }
        let name = self.emit(inst);
        self.common.insert(inst, name);
        name
    }

    pub fn input(&mut self, ty: Type) -> Ref {
        self.emit(Inst::new(Op::Input, &[]).typed(ty))
    }

    /// Emits an operation that nothing is known about.
    pub fn effect(&mut self, op: Op, operands: &[Ref]) -> Ref {
        let operands = self.materialize_all(operands);
        self.emit(Inst::new(op, &operands))
    }

    /// `op` moves a counter of the thread's. It is moved back before anything reads it.
    pub fn adjust(&mut self, op: Op, change: i64) {
        if change != 0 {
            let change = self.int(change);
            self.effect(op, &[change]);
        }
    }

    /// Of the real root frame, which nothing writes before the trace ends.
    pub fn stack_load(&mut self, offset: i64) -> Ref {
        let offset = self.int(offset);
        self.emit_common(Inst::new(Op::StackLoad, &[offset]))
    }

    pub fn stack_store(&mut self, offset: i64, value: Ref) {
        let offset = self.int(offset);
        if self.common.get(&Inst::new(Op::StackLoad, &[offset])) != Some(&value) {
            self.effect(Op::StackStore, &[offset, value]);
        }
    }

    /// An activation stays where it is on both stacks, so it need ask only once.
    pub fn stacks_have_room(&mut self) -> Ref {
        self.emit_common(Inst::new(Op::StacksHaveRoom, &[]))
    }

    pub fn calls_left(&mut self) -> Ref {
        let name = self.calls_left.unwrap_or_else(|| self.effect(Op::CallsLeft, &[]));
        *self.calls_left.insert(name)
    }

    pub fn call(&mut self, id: CallId, arguments: &[Ref]) -> Results {
        let (arguments, descrs) = (self.materialize_all(arguments), self.descrs.borrow());
        let key = (descrs[id].effects == Effects::Pure).then(|| (id, arguments.clone()));
        if let Some(earlier) = key.as_ref().and_then(|key| self.pure_calls.get(key)) {
            return earlier.iter().map(|&result| self.resolve(result)).collect();
        }
        let call = self.emit_with_list(Inst::new(Op::Call, &[]).with_call(id), &arguments);
        let results = self.results(call, &descrs[id].results);
        self.forget(&descrs[id].effects);
        self.pure_calls.extend(key.map(|key| (key, results.clone())));
        results
    }

    pub fn call_trace(&mut self, entry: EntryId, arguments: &[Ref]) -> [Ref; 2] {
        let (entry, arguments) = (self.int(entry.0.into()), self.materialize_all(arguments));
        let call = self.emit_with_list(Inst::new(Op::CallTrace, &[entry]), &arguments);
        let results = self.results(call, &[Type::Int, Type::Value]);
        self.forget(&Effects::Anything);
        [results[0], results[1]]
    }

    pub fn jump_to_trace(&mut self, entry: EntryId) {
        let entry = self.int(entry.0.into());
        self.emit_with_list(Inst::new(Op::JumpToTrace, &[entry]), &[]);
    }

    fn results(&mut self, call: Ref, types: &[Type]) -> Results {
        let result = |(index, &ty)| {
            let index = self.int(index);
            self.emit(Inst::new(Op::Result, &[call, index]).typed(ty))
        };
        (0..).zip(types).map(result).collect()
    }

    fn forget(&mut self, effects: &Effects) {
        self.heap.forget(effects, &self.descrs.borrow());
        if *effects == Effects::Anything {
            (self.calls_left, self.may_be_invalidated) = (None, true);
        }
    }

    /// The flag to test, and for what, so that `flag` is `expected`. If that is settled already, whether it is so.
    pub fn test_for(&self, flag: Ref, expected: bool) -> Result<(Ref, bool), bool> {
        let flag = self.resolve(flag);
        match self.trace.definition(flag) {
            None => Err((self.known(flag) != Some(0)) == expected),
            Some(inst) if inst.op == Op::Not => self.test_for(inst.operand(0), !expected),
            Some(_) => Ok((flag, expected)),
        }
    }

    /// Takes what `test_for` gives.
    pub fn guard(&mut self, (flag, expected): (Ref, bool), state: State<Ref>) {
        // At the exit the flag is known to be the opposite, so nothing need compute it.
        self.facts[flag.index()].same_as = Some(self.int((!expected).into()));
        let snapshot = self.snapshot(state);
        self.emit_guard(Inst::new(if expected { Op::GuardTrue } else { Op::GuardFalse }, &[flag]), snapshot);
        self.learn(flag, expected);
    }

    pub fn may_be_invalidated(&self) -> bool {
        self.may_be_invalidated
    }

    pub fn guard_not_invalidated(&mut self, state: State<Ref>) {
        let snapshot = self.snapshot(state);
        self.emit_guard(Inst::new(Op::GuardNotInvalidated, &[]), snapshot);
        self.may_be_invalidated = false;
    }

    fn emit_guard(&mut self, inst: Inst, snapshot: Snapshot) {
        let guard = self.emit(inst);
        self.facts[guard.index()].detail = self.snapshots.len() as u32;
        self.snapshots.push(Rc::new(snapshot));
    }

    fn snapshot_of(&self, guard: usize) -> Rc<Snapshot> {
        self.snapshots[self.facts[guard].detail as usize].clone()
    }
}
