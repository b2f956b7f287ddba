//! Chooses what becomes one piece of machine code. A guard or a conditional call takes in its comparison, and with it a
//! load that only the comparison uses. A guard also takes in the arithmetic whose overflow it tests. Neighbouring
//! allocations share one check.
//!
//! Invariant: a node reads exactly its `operands` and `list`, and defines exactly its `result`.

use crate::verify::MAX_NEW_SIZE;
use crate::{Descrs, FieldId, Form, Inst, Op, Ref, Storage, Trace, Type};
use sidewinder_gc::raw::{self, header, tags};
use smallvec::SmallVec;

pub(super) enum Kind {
    /// What the table says.
    Plain,
    /// A branch that computes `test` of the operands itself. Its result, if any, is what the test makes safe to
    /// compute.
    Guard {
        test: Op,
    },
    /// A branch that compares a field of its first operand with its second, a constant.
    GuardField {
        field: FieldId,
    },
    Store {
        barrier: Barrier,
    },
    /// The first `new` of a group, which makes them all. Offsets are from the start of the first.
    Allocate {
        size: i32,
        words: Vec<(i32, u64)>,
    },
    /// A later one, which lies this far beyond its operand.
    Allocated {
        distance: i32,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Barrier {
    None,
    /// The value is a float, so hardly ever a reference.
    Unlikely,
    Needed,
    /// The value is a reference or a record. Even a constant one needs it, since its trace may be freed before marking ends.
    Certain,
}

pub(super) struct Node {
    /// Of `inst`, in the trace.
    pub position: usize,
    pub inst: Inst,
    pub kind: Kind,
    pub operands: SmallVec<[Ref; 3]>,
    pub result: Option<Ref>,
}

/// How far after its guard the computation that it protects is looked for.
const LOOKAHEAD: usize = 3;

pub(super) fn lower(trace: &Trace, descrs: &Descrs) -> Vec<Node> {
    let mut uses = vec![0_u32; trace.insts.len()];
    trace
        .insts
        .iter()
        .flat_map(|inst| trace.uses(inst))
        .filter(|value| !value.is_constant())
        .for_each(|value| uses[value.index()] += 1);
    let plain = |(index, &inst): (usize, &Inst)| {
        let declared = inst.operands().iter().zip(inst.op.operands()).filter(|(_, form)| **form != Form::Call);
        let result = (inst.ty != Type::Void).then(|| Ref::instruction(index));
        Some(Node {
            position: index,
            inst,
            kind: Kind::Plain,
            operands: declared.map(|(&operand, _)| operand).collect(),
            result,
        })
    };
    let nodes = trace.insts.iter().enumerate().map(plain).collect();
    let mut lowering = Lowering { trace, descrs, uses, nodes, first_visible: 0, first_young: 0, group: None };
    (0..trace.insts.len()).for_each(|index| lowering.visit(index));
    lowering.nodes.into_iter().flatten().collect()
}

struct Lowering<'a> {
    trace: &'a Trace,
    descrs: &'a Descrs,
    uses: Vec<u32>,
    /// `None` where another node does the work.
    nodes: Vec<Option<Node>>,
    /// An instruction before the label cannot be looked into: its operands are gone, and it may be assigned anew.
    first_visible: usize,
    /// What `new` has made from here on is surely still in the nursery.
    first_young: usize,
    /// The allocations of the group that is still open, with their offsets.
    group: Option<Vec<(Ref, i32)>>,
}

impl Lowering<'_> {
    fn definition(&self, value: Ref) -> Option<Inst> {
        self.trace.definition(value).filter(|_| value.index() >= self.first_visible)
    }

    fn node(&mut self, index: usize) -> &mut Node {
        self.nodes[index].as_mut().expect("only what a guard took in is gone")
    }

    fn visit(&mut self, index: usize) {
        let inst = self.trace.insts[index];
        // A group's objects must be whole before anything can look at them.
        if inst.has_list() || matches!(inst.op, Op::Load | Op::LoadItem | Op::KeepAlive) {
            self.group = None;
        }
        match inst.op {
            Op::Label => (self.first_visible, self.first_young) = (index, index),
            Op::GuardTrue | Op::GuardFalse | Op::CallIf => self.fuse_guard(index, inst),
            Op::New => self.allocation(index, inst),
            Op::Store | Op::StoreItem | Op::RawStore => self.store(index, inst),
            _ if inst.may_collect(self.descrs) => self.first_young = index,
            _ => {}
        }
    }

    fn fuse_guard(&mut self, index: usize, guard: Inst) {
        let flag = guard.operand(0);
        let is_fusable =
            |test: &Inst| test.op.result() == Form::Flag && (test.op.is_pure() || flag.index() + 1 == index);
        let Some(test) = self.definition(flag).filter(is_fusable) else { return };
        let (mut kind, mut operands) = (Kind::Guard { test: test.op }, SmallVec::<[Ref; 3]>::from(test.operands()));
        if self.uses[flag.index()] == 1 {
            self.nodes[flag.index()] = None;
            if let Some(load) = self.compared_load(index, flag, test) {
                self.nodes[operands[0].index()] = None;
                (kind, operands[0]) = (Kind::GuardField { field: load.field() }, load.operand(0));
            }
        }
        let protected = match (test.op, guard.op) {
            (Op::AddOverflows, Op::GuardFalse) => Some(Op::IntAdd),
            (Op::SubOverflows, Op::GuardFalse) => Some(Op::IntSub),
            (Op::MulOverflows, Op::GuardFalse) => Some(Op::IntMul),
            (Op::IsFloat, Op::GuardTrue) => Some(Op::UnboxFloat),
            _ => None,
        };
        let following = self
            .trace
            .insts
            .iter()
            .enumerate()
            .skip(index + 1)
            .take(LOOKAHEAD)
            .take_while(|(_, inst)| !inst.has_list());
        // Equal constants may have different names.
        let content = |value: &Ref| self.trace.constant(*value).ok_or(*value);
        let has_same_operands =
            |inst: &Inst| inst.operands().iter().map(content).eq(test.operands().iter().map(content));
        let found = following
            .filter(|(_, inst)| Some(inst.op) == protected && has_same_operands(inst))
            .map(|(at, _)| at)
            .next();
        let result = found.and_then(|at| self.nodes[at].take()?.result);
        self.nodes[index] = Some(Node { position: index, inst: guard, kind, operands, result });
    }

    /// The load just before `test`, if only `test` uses it, to compare it with a small constant.
    fn compared_load(&self, guard: usize, flag: Ref, test: Inst) -> Option<Inst> {
        let loaded = Some(test.operand(0)).filter(|_| matches!(test.op, Op::IntEq | Op::ValueEq))?;
        let load = self.definition(loaded).filter(|load| load.op == Op::Load && self.uses[loaded.index()] == 1)?;
        let storage = self.descrs[load.field()].storage;
        let is_extended_by_sign = storage.is_signed() && storage.size() < 8;
        let fits = self.trace.constant(test.operand(1))? < 1 << (storage.size() * 8).min(31);
        (fits && !is_extended_by_sign && loaded.index() + 2 == guard && flag.index() + 1 == guard).then_some(load)
    }

    fn allocation(&mut self, index: usize, inst: Inst) {
        let (header, size) = (self.trace.immediate(inst, 0) as u64, self.trace.immediate(inst, 1) as i32);
        let is_full = |lowering: &mut Self, first: Ref| matches!(lowering.node(first.index()).kind, Kind::Allocate { size, .. } if i64::from(size) > MAX_NEW_SIZE);
        let mut group = self.group.take().filter(|group| !is_full(self, group[0].0)).unwrap_or_default();
        if group.is_empty() {
            self.first_young = index;
            self.node(index).kind = Kind::Allocate { size: 0, words: Vec::new() };
        }
        let first = group.first().map_or(index, |first| first.0.index());
        let Kind::Allocate { size: total, words } = &mut self.node(first).kind else {
            unreachable!("a group starts with one")
        };
        let offset = std::mem::replace(total, *total + size);
        words.extend((0..size).step_by(8).map(|at| (offset + at, if at == 0 { header } else { 0 })));
        self.node(index).operands.clear();
        if let Some(&(previous, previous_offset)) = group.last() {
            self.node(index).kind = Kind::Allocated { distance: offset - previous_offset };
            self.node(index).operands.push(previous);
        }
        group.push((Ref::instruction(index), offset));
        self.group = Some(group);
    }

    fn store(&mut self, index: usize, inst: Inst) {
        let (descr, object, value) =
            (&self.descrs[inst.field()], inst.operand(0), inst.operands()[inst.operands().len() - 1]);
        let is_young =
            self.definition(object).is_some_and(|made| made.op == Op::New && object.index() >= self.first_young);
        let barrier = match self.definition(value).map(|made| made.op) {
            _ if descr.storage.ty() != Type::Value || is_young => Barrier::None,
            _ if let Some(bits) = self.trace.constant(value) => {
                if raw::is_traced(bits) {
                    Barrier::Certain
                } else {
                    Barrier::None
                }
            }
            _ if descr.storage == Storage::Record => Barrier::Certain,
            Some(Op::TagInt) => Barrier::None,
            Some(Op::BoxFloat) => Barrier::Unlikely,
            _ => Barrier::Needed,
        };
        self.node(index).kind = Kind::Store { barrier };

        // A word that is stored while its group is open needs no zeroing.
        let item = if inst.op == Op::StoreItem { self.trace.constant(inst.operand(1)) } else { Some(0) };
        let group =
            self.group.as_ref().and_then(|group| Some((group[0].0, group.iter().find(|member| member.0 == object)?.1)));
        if let (Some((first, start)), Some(item), 8) = (group, item, descr.storage.size())
            && let Kind::Allocate { words, .. } = &mut self.node(first.index()).kind
        {
            let stored = i64::from(start + descr.offset - header::FLAGS_OFFSET)
                .wrapping_add(item.wrapping_mul(descr.stride.into()) as i64);
            words.retain(|word| i64::from(word.0) != stored);
        }
    }
}

const _: () = assert!(header::FLAGS_OFFSET == -(tags::REFERENCE as i32), "an object starts with its flags");
