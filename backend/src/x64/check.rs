//! Checks the register allocator's output, by following what each register and slot holds from the inputs on.
//!
//! Invariant: it shares no logic with the allocator, and trusts it in nothing. One pass is enough for a loop, because
//! the body starts from only what the label promises, and every jump must keep that promise.

use super::allocate::{Action, Allocation, Placed, Safepoint};
use super::code::Label;
use super::location::{
    ARGUMENTS, CALLEE_SAVED, FIRST_XMM, GENERAL, Location, R11, RAX, RDX, RESULTS, Register, RegisterSet, SSE, members,
};
use super::lower::{Kind, Node};
use crate::verify::require;
use crate::{Convention, Descrs, Invalid, Op, Ref, Trace, Type};

#[cfg(test)]
mod tests;

type Checked = Result<(), &'static str>;

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Garbage,
    Constant(u64),
    Variable(Ref),
}

/// The arguments are those that the allocator was given. A wrong move is blamed on the instruction that follows it.
pub(super) fn check(
    trace: &Trace,
    descrs: &Descrs,
    nodes: &[Node],
    inputs: &[Location],
    target: Option<&Label>,
    allocation: &Allocation,
) -> Result<(), Invalid> {
    let mut checker = Checker {
        trace,
        descrs,
        nodes,
        target,
        allocation,
        registers: [Content::Garbage; 32],
        slots: vec![Content::Garbage; allocation.slot_count],
        contents: (0..trace.insts.len()).map(|index| Content::Variable(Ref::instruction(index))).collect(),
        constant_references: Vec::new(),
        last_uses: vec![0; trace.insts.len()],
        last_mapped: vec![usize::MAX; trace.insts.len()],
        next: 0,
    };
    checker.follow(inputs).map_err(|problem| {
        let Node { position, inst, .. } = nodes[checker.next.min(nodes.len() - 1)];
        Invalid { index: position, op: inst.op, problem }
    })
}

struct Checker<'a> {
    trace: &'a Trace,
    descrs: &'a Descrs,
    nodes: &'a [Node],
    target: Option<&'a Label>,
    allocation: &'a Allocation,
    registers: [Content; 32],
    slots: Vec<Content>,
    /// What stands for each result. Until the label, a bridge's input may be a constant, or the same as another.
    contents: Vec<Content>,
    constant_references: Vec<u64>,
    /// For each variable, the last node that needs it, and the last whose safepoint has it.
    last_uses: Vec<usize>,
    last_mapped: Vec<usize>,
    /// The node that is to run.
    next: usize,
}

impl Checker<'_> {
    fn follow(&mut self, inputs: &[Location]) -> Checked {
        for (index, &place) in inputs.iter().enumerate() {
            match self.read(place)? {
                Content::Garbage => self.write(place, self.contents[index])?,
                Content::Constant(bits) if self.trace.insts[index].ty == Type::Value => {
                    self.constant_references.push(bits);
                    self.contents[index] = Content::Constant(bits);
                }
                known => self.contents[index] = known,
            }
        }
        self.next = inputs.len();
        self.find_last_uses();
        for action in &self.allocation.actions {
            match *action {
                Action::Move { to, from } => {
                    let content = self.read(from)?;
                    require(content != Content::Garbage, "a move before it reads a place that holds nothing")?;
                    self.write(to, content)?;
                }
                Action::Run(ref placed) => self.run(placed)?,
            }
        }
        require(self.next == self.nodes.len(), "it is never run")
    }

    /// From the next node to the label, or to the end.
    fn find_last_uses(&mut self) {
        self.last_uses.fill(0);
        for (at, node) in self.nodes.iter().enumerate().skip(self.next) {
            for &value in node.operands.iter().chain(self.trace.list(node.inst)) {
                if let Content::Variable(variable) = self.content_of(value) {
                    self.last_uses[variable.index()] = at;
                }
            }
            if node.inst.op == Op::Label {
                break;
            }
        }
    }

    fn content_of(&self, value: Ref) -> Content {
        self.trace.constant(value).map_or_else(|| self.contents[value.index()], Content::Constant)
    }

    fn read(&self, place: Location) -> Result<Content, &'static str> {
        match place {
            Location::Register(register) => Ok(self.registers[usize::from(register)]),
            Location::Slot(slot) => self.slots.get(slot as usize).copied().ok_or("a slot lies outside the frame"),
            Location::Constant(bits) => Ok(Content::Constant(bits)),
        }
    }

    fn write(&mut self, place: Location, content: Content) -> Checked {
        *match place {
            Location::Register(register) if (GENERAL | SSE | 1 << R11) & 1 << register != 0 => {
                &mut self.registers[usize::from(register)]
            }
            Location::Slot(slot) => self.slots.get_mut(slot as usize).ok_or("a slot lies outside the frame")?,
            _ => return Err("a place is written that is not the allocator's"),
        } = content;
        Ok(())
    }

    fn destroy(&mut self, registers: RegisterSet) {
        members(registers).for_each(|register| self.registers[usize::from(register)] = Content::Garbage);
    }

    fn suits(&self, register: Register, value: Ref) -> bool {
        (if self.trace.ty(value) == Type::Float { SSE } else { GENERAL }) & 1 << register != 0
    }

    fn expect(&self, place: Location, value: Ref, problem: &'static str) -> Checked {
        let is_suitable = !matches!(place, Location::Register(register) if !self.suits(register, value));
        require(is_suitable && self.read(place)? == self.content_of(value), problem)
    }

    fn expect_all(&self, places: &[Location], values: &[Ref], problem: &'static str) -> Checked {
        require(places.len() == values.len(), problem)?;
        places.iter().zip(values).try_for_each(|(&place, &value)| self.expect(place, value, problem))
    }

    fn expect_passed(&self, registers: &[Register], values: &[Ref]) -> Checked {
        registers.iter().zip(values).try_for_each(|(&register, &value)| {
            self.expect(Location::Register(register), value, "a value is not in the register that passes it")
        })
    }

    fn expect_filled(&self, places: &[(usize, Location)], values: &[Ref]) -> Checked {
        places.iter().try_for_each(|&(position, place)| {
            self.expect(place, values[position], "one of the label's places does not hold its value")
        })
    }

    fn define(&mut self, register: Register, value: Ref) -> Checked {
        require(self.suits(register, value), "its result is in a register of the wrong class")?;
        self.write(Location::Register(register), Content::Variable(value))
    }

    fn run(&mut self, placed: &Placed) -> Checked {
        require(placed.node == self.next, "it is not run in its turn")?;
        let (node, allocation) = (&self.nodes[self.next], self.allocation);
        let (op, list) = (node.inst.op, self.trace.list(node.inst));
        self.destroy(!(GENERAL | SSE));
        match op {
            Op::Label | Op::Jump => self.expect_filled(&allocation.label_places, list)?,
            Op::JumpToLabel => self.expect_filled(&self.target.ok_or("it has no target")?.places, list)?,
            Op::Finish => self.expect_passed(&RESULTS, &node.operands)?,
            Op::CallTrace | Op::JumpToTrace => self.expect_passed(&ARGUMENTS, list)?,
            _ => {
                self.expect_all(&placed.operands, &node.operands, "an operand is not where it is read from")?;
                // A guard writes its result first.
                if let Some(register) = placed.result.filter(|_| op.is_guard()) {
                    let overwrites = placed.operands.contains(&Location::Register(register));
                    require(!overwrites, "its result overwrites an operand")?;
                    self.destroy(1 << register);
                }
                let places = &allocation.lists[placed.list.clone()];
                self.expect_all(places, list, "a value of its list is not where it is read from")?;
            }
        }
        self.destroy(match op {
            Op::CallTrace => !0,
            Op::Call | Op::CallIndirect | Op::CopyItems => !CALLEE_SAVED,
            Op::CallIf => !(CALLEE_SAVED | placed.saved),
            Op::IntMulHigh | Op::UintMulHigh | Op::IntDiv | Op::IntRem | Op::UintDiv | Op::UintRem => {
                1 << RAX | 1 << RDX
            }
            _ => 0,
        });
        if self.collects(node) {
            self.collect(placed.safepoint.as_ref().ok_or("it may collect, but has no safepoint")?, node)?;
        }
        if let Some(result) = node.result {
            self.define(placed.result.ok_or("its result has no register")?, result)?;
        }
        self.next += 1;
        match op {
            Op::Label => self.enter_loop(list),
            Op::Call | Op::CallIndirect | Op::CallTrace => self.receive_results(node),
            _ => Ok(()),
        }
    }

    fn collects(&self, node: &Node) -> bool {
        node.inst.may_collect(self.descrs) && !matches!(node.kind, Kind::Allocated { .. })
    }

    /// A collection updates the places in the map. Any other copy of a reference goes stale.
    fn collect(&mut self, safepoint: &Safepoint, node: &Node) -> Checked {
        require(node.inst.op == Op::New || safepoint.registers == 0, "its map has a register, which a callee hides")?;
        let slots = safepoint.slots.iter().copied().map(Location::Slot);
        let mut mapped = Vec::new();
        for place in members(safepoint.registers).map(Location::Register).chain(slots) {
            let content = self.read(place)?;
            match content {
                Content::Constant(bits) if self.constant_references.contains(&bits) => {}
                Content::Variable(value) if self.trace.ty(value) == Type::Value => {
                    require(self.last_uses[value.index()] > self.next, "its map has a dead reference")?;
                    self.last_mapped[value.index()] = self.next;
                }
                _ => return Err("its map has a place that holds no reference, or a stale one"),
            }
            mapped.push((place, content));
        }
        for content in self.registers.iter_mut().chain(&mut self.slots) {
            if let Content::Variable(value) = *content
                && self.trace.ty(value) == Type::Value
            {
                let is_live = self.last_uses[value.index()] > self.next;
                require(!is_live || self.last_mapped[value.index()] == self.next, "its map lacks a live reference")?;
                *content = Content::Garbage;
            }
        }
        mapped.into_iter().try_for_each(|(place, content)| self.write(place, content))?;
        self.expect_forcible(&safepoint.for_guard, node)
    }

    /// What a callee peeks at must be in the frame, and up to date after any collection.
    fn expect_forcible(&self, places: &[Location], call: &Node) -> Checked {
        let settles = |node: &&Node| matches!(node.inst.op, Op::GuardNotForced | Op::Label) || self.collects(node);
        let guard = self.nodes[self.next + 1..].iter().find(settles).filter(|node| node.inst.op == Op::GuardNotForced);
        let list = guard.map_or(&[][..], |guard| self.trace.list(guard.inst));
        let so_far =
            |&value: &Ref| if value.is_constant() || value.index() < call.position { value } else { Ref::NONE };
        let problem = "what its guard hands over cannot be found during the call";
        require(!places.iter().any(|place| matches!(place, Location::Register(_))), problem)?;
        self.expect_all(places, &list.iter().map(so_far).collect::<Vec<_>>(), problem)
    }

    /// Results that come back in registers need no code, so they are never run.
    fn receive_results(&mut self, call: &Node) -> Checked {
        let descr = call.inst.op.has_call_descr().then(|| &self.descrs[call.inst.call()]);
        if descr.is_some_and(|descr| descr.convention == Convention::Words) {
            return Ok(());
        }
        while let &Node { inst, result: Some(result), .. } = &self.nodes[self.next]
            && inst.op == Op::Result
        {
            let number = self.trace.immediate(inst, 1) as usize;
            let register = descr.map_or(RESULTS[number], |descr| {
                let is_float = inst.ty == Type::Float;
                let is_second_of_class = number == 1 && (descr.results[0].ty() == Type::Float) == is_float;
                (if is_float { [FIRST_XMM, FIRST_XMM + 1] } else { [RAX, RDX] })[usize::from(is_second_of_class)]
            });
            self.define(register, result)?;
            self.next += 1;
        }
        Ok(())
    }

    fn enter_loop(&mut self, carried: &[Ref]) -> Checked {
        self.destroy(!0);
        self.slots.fill(Content::Garbage);
        self.constant_references.clear();
        carried.iter().for_each(|&value| self.contents[value.index()] = Content::Variable(value));
        self.find_last_uses();
        self.allocation.label_places.iter().try_for_each(|&(position, place)| {
            require(self.read(place)? == Content::Garbage, "the label before it has one place for two values")?;
            self.write(place, Content::Variable(carried[position]))
        })
    }
}
