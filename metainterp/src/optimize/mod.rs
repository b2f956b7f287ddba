//! The optimizer. It sees each operation once, as it is recorded, and answers with a value that it has already where it
//! can, so most of the interpreter's work never reaches the trace. A loop is then replayed through a second one.
//!
//! Invariant: what it knows of a value holds from that point of the trace on. Operands are resolved as they come in, so
//! a stored instruction or snapshot never changes, except that a guard's test may be made stronger.

#![deny(unsafe_code)]

mod bits;
mod calls;
mod concrete;
mod facts;
mod fold;
mod guards;
mod header;
mod heap;
mod numbers;
mod peel;
mod range;
mod rules;
mod sweep;
#[cfg(test)]
mod tests;
mod verify;
mod virtuals;

pub(crate) use calls::Refs;
pub(crate) use concrete::references;
pub(crate) use facts::Heritage;
pub(crate) use header::Header;
pub(crate) use sweep::{Optimized, sweep};

use crate::explain::Note;
use crate::resume::Virtual;
use crate::stage::HeaderFields;
use calls::CallCache;
use facts::{Fact, Known, Role};
use guards::Snapshot;
use heap::HeapCache;
use rustc_hash::FxHashMap;
use sidewinder_backend::{Constant, Descrs, Inst, Op, Ref, Trace, Type};
use sidewinder_gc::Record;
use std::cell::RefCell;

/// Growing the tables would be much of the cost of a short trace.
const USUAL_LENGTH: usize = 400;

/// What comes between instructions, and is none.
#[derive(Clone)]
enum Remark {
    /// For the log.
    Note(Note),
    /// The interpreter's word that an object has this record.
    Promise(Ref, Record),
}

pub(crate) struct Optimizer {
    descrs: &'static RefCell<Descrs>,
    header: HeaderFields,
    trace: Trace,
    /// One for each instruction.
    facts: Vec<Fact>,
    /// For each time that more was learned of a value: the trace's length then, and what was known before.
    journal: Vec<(u32, Ref, Known)>,
    constants: FxHashMap<Constant, Ref>,
    /// The instructions whose results depend on their operands alone.
    common: FxHashMap<Inst, Ref>,
    calls: CallCache,
    heap: HeapCache,
    virtuals: Vec<Virtual<Ref>>,
    snapshots: Vec<Snapshot>,
    calls_left: Option<Ref>,
    may_be_invalidated: bool,
    /// Each comes before the instruction with this index.
    remarks: Vec<(usize, Remark)>,
    /// Once the loop is closed, what this first turn leads to.
    peeled: Option<Box<peel::Loop>>,
}

impl Optimizer {
    pub fn new(descrs: &'static RefCell<Descrs>, header: HeaderFields) -> Optimizer {
        let (trace, calls, heap, virtuals, remarks) = Default::default();
        let (facts, journal, snapshots) = (
            Vec::with_capacity(USUAL_LENGTH),
            Vec::with_capacity(USUAL_LENGTH / 2),
            Vec::with_capacity(USUAL_LENGTH / 4),
        );
        let constants = FxHashMap::with_capacity_and_hasher(USUAL_LENGTH / 4, Default::default());
        let common = FxHashMap::with_capacity_and_hasher(USUAL_LENGTH / 2, Default::default());
        let (calls_left, may_be_invalidated, peeled) = (None, true, None);
        Optimizer {
            descrs,
            header,
            trace,
            facts,
            journal,
            constants,
            common,
            calls,
            heap,
            virtuals,
            snapshots,
            calls_left,
            may_be_invalidated,
            remarks,
            peeled,
        }
    }

    pub fn length(&self) -> usize {
        self.trace.insts.len()
    }

    pub fn note(&mut self, note: Note) {
        self.remarks.push((self.length(), Remark::Note(note)));
    }

    /// For the log.
    pub fn recorded(&self) -> String {
        self.trace.display(&self.descrs.borrow()).to_string()
    }

    fn emit(&mut self, inst: Inst) -> Ref {
        self.facts.push(self.first_fact(inst));
        self.trace.push(inst)
    }

    fn emit_as(&mut self, role: Role, inst: Inst) -> Ref {
        let name = self.emit(inst);
        self.facts[name.index()].role = role;
        name
    }

    fn emit_with_list(&mut self, inst: Inst, list: &[Ref]) -> Ref {
        self.facts.push(self.first_fact(inst));
        self.trace.push_with_list(inst, list.iter().copied())
    }

    fn emit_common(&mut self, inst: Inst) -> Ref {
        let next = Ref::instruction(self.length());
        match *self.common.entry(inst).or_insert(next) {
            earlier if earlier != next => self.resolve(earlier),
            _ => self.emit(inst),
        }
    }

    pub fn input(&mut self, ty: Type) -> Ref {
        self.emit(Inst::new(Op::Input, &[]).typed(ty))
    }

    /// Emits an operation that nothing is known about.
    pub fn effect(&mut self, op: Op, operands: &[Ref]) -> Ref {
        self.effect_like(Inst::new(op, &[]), operands, &[])
    }

    /// Emits `inst`, with its descr and type, on other operands.
    pub fn effect_like(&mut self, mut inst: Inst, operands: &[Ref], list: &[Ref]) -> Ref {
        inst.operands_mut().copy_from_slice(&self.materialize_all(operands));
        let list = self.materialize_all(list);
        if inst.has_list() { self.emit_with_list(inst, &list) } else { self.emit(inst) }
    }

    /// `op` moves a counter of the thread's. It is moved back before the trace reads it again.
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

    /// What `stack_load` has given for this offset.
    fn loaded_slot(&mut self, offset: i64) -> Option<Ref> {
        let load = Inst::new(Op::StackLoad, &[self.int(offset)]);
        self.common.get(&load).map(|&value| self.resolve(value))
    }

    pub fn stack_store(&mut self, offset: i64, value: Ref) {
        if self.loaded_slot(offset) != Some(self.resolve(value)) {
            let offset = self.int(offset);
            self.effect(Op::StackStore, &[offset, value]);
        }
    }

    /// The address just past the real root frame. Ask while the stack has not grown.
    pub fn stack_top(&mut self) -> Ref {
        let zero = self.int(0);
        self.emit_common(Inst::new(Op::StackAddress, &[zero]))
    }

    /// An activation stays where it is on both stacks, so it need ask only once.
    pub fn stacks_have_room(&mut self) -> Ref {
        self.emit_common(Inst::new(Op::StacksHaveRoom, &[]))
    }

    pub fn calls_left(&mut self) -> Ref {
        let name = self.calls_left.unwrap_or_else(|| self.effect(Op::CallsLeft, &[]));
        *self.calls_left.insert(name)
    }

    /// Does what `inst`, of another trace, did there, on these operands. It is neither a guard nor a call, nor `new`.
    /// Returns its result, if it has one.
    fn repeat(&mut self, inst: Inst, uses: &[Ref]) -> Ref {
        match (inst.op, uses) {
            (op, _) if op.is_pure() => return self.pure(op, uses),
            (Op::Load, &[object]) => return self.load(object, None, inst.field()),
            (Op::LoadItem, &[object, index]) => return self.load(object, Some(index), inst.field()),
            (Op::StacksHaveRoom, _) => return self.stacks_have_room(),
            (Op::CallsLeft, _) => return self.calls_left(),
            (Op::StackAddress, &[offset]) if self.known(offset) == Some(0) => return self.stack_top(),
            (Op::Store, &[object, value]) => self.store(object, None, inst.field(), value),
            (Op::StoreItem, &[object, index, value]) => self.store(object, Some(index), inst.field(), value),
            (Op::CopyItems, &[source, from, target, to, count]) => {
                self.copy_items(inst.field(), [source, from, target, to, count])
            }
            (Op::KeepAlive, &[value]) => self.keep_alive(value),
            _ => return self.effect_like(inst, uses, &[]),
        }
        Ref::NONE
    }
}
