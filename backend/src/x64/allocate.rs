//! The register allocator: one pass forward, evicting the value whose next use is furthest away.
//!
//! Invariant: every live value is in a register, or a slot, or both, and the two agree. Being in a guard's list or the
//! jump's keeps a value alive but is not a use, so what only exits need drifts to the frame and stays there.

use super::code::Label;
use super::location::*;
use super::lower::{Kind, Node};
use super::moves::sequence;
use crate::{Convention, Descrs, Op, Ref, Trace, Type};
use smallvec::SmallVec;
use std::ops::Range;

/// At the label, each class keeps this many registers free for the body's own values.
const SPARE_AT_LABEL: u32 = 3;
const NEVER: u32 = u32::MAX;

/// Where a collection finds the references.
#[derive(Default)]
pub(super) struct Safepoint {
    pub registers: RegisterSet,
    pub slots: Vec<u32>,
    /// The number of the `guard_not_forced` that follows, and where what it will hand over is meanwhile.
    pub guard: Option<u32>,
    pub for_guard: Vec<Location>,
    /// Whether the code has stored the floor in its frame.
    pub has_floor: bool,
}

pub(super) struct Placed {
    pub node: usize,
    pub operands: SmallVec<[Location; 3]>,
    /// Its part of the allocation's `lists`.
    pub list: Range<usize>,
    pub result: Option<Register>,
    pub safepoint: Option<Box<Safepoint>>,
    /// What a conditional call must preserve.
    pub saved: RegisterSet,
}

pub(super) enum Action {
    Move { to: Location, from: Location },
    Run(Placed),
}

pub(super) struct Allocation {
    pub actions: Vec<Action>,
    pub lists: Vec<Location>,
    pub slot_count: usize,
    /// See [`Label::places`].
    pub label_places: Vec<(usize, Location)>,
}

#[derive(Default)]
struct Home {
    register: Option<Register>,
    slot: Option<u32>,
    /// Where the jump or a call wants it.
    hint: Option<Location>,
    last_node: u32,
    /// The nodes that read it as an operand, latest first.
    uses: SmallVec<[u32; 4]>,
}

/// `target` is the label of another trace, if this one ends there.
pub(super) fn allocate(
    trace: &Trace,
    descrs: &Descrs,
    nodes: &[Node],
    inputs: &[Location],
    target: Option<&Label>,
) -> Allocation {
    let mut allocator = Allocator {
        trace,
        descrs,
        nodes,
        target,
        homes: std::iter::repeat_with(Home::default).take(trace.insts.len()).collect(),
        registers: [None; 32],
        occupied: 0,
        slots: Vec::new(),
        actions: Vec::with_capacity(nodes.len() * 5 / 4),
        lists: Vec::new(),
        at: 0,
        label: Vec::new(),
        backups: Vec::new(),
        promised: 0,
        call_results: SmallVec::new(),
    };
    allocator.find_uses();
    allocator.take_inputs(inputs);
    for index in inputs.len()..nodes.len() {
        allocator.at = index as u32;
        allocator.visit(index);
    }
    let Allocator { actions, lists, slots, label, backups, .. } = allocator;
    let slot_count = slots.len().max(target.map_or(0, |target| target.slot_count));
    Allocation { actions, lists, slot_count, label_places: [label, backups].concat() }
}

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Free,
    /// Free, but the label has it, so it is kept for the value that the jump will put there.
    Promised,
    Holds(Ref),
}

struct Allocator<'a> {
    trace: &'a Trace,
    descrs: &'a Descrs,
    nodes: &'a [Node],
    target: Option<&'a Label>,
    homes: Vec<Home>,
    registers: [Option<Ref>; 32],
    occupied: RegisterSet,
    slots: Vec<Slot>,
    actions: Vec<Action>,
    lists: Vec<Location>,
    at: u32,
    /// Each place that the jump must fill, with the position of its value in the jump's list.
    label: Vec<(usize, Location)>,
    /// The second places of values that the loop never changes. Only a jump from another trace fills them.
    backups: Vec<(usize, Location)>,
    /// The registers among `label`.
    promised: RegisterSet,
    /// Where the last call left its results, if that is in registers.
    call_results: SmallVec<[Register; 2]>,
}

fn variables(values: &[Ref]) -> impl Iterator<Item = Ref> {
    values.iter().copied().filter(|value| !value.is_constant())
}

impl Allocator<'_> {
    fn home(&mut self, value: Ref) -> &mut Home {
        &mut self.homes[value.index()]
    }

    fn find_uses(&mut self) {
        for (at, node) in self.nodes.iter().enumerate().rev() {
            let (at, list) = (at as u32, self.trace.list(node.inst));
            for value in variables(&node.operands).chain(variables(list)).chain(node.result) {
                self.home(value).last_node = self.home(value).last_node.max(at);
            }
            variables(&node.operands).for_each(|value| self.home(value).uses.push(at));
            let mut hint = |value: Ref, register: Register| {
                variables(&[value])
                    .for_each(|value| self.homes[value.index()].hint = Some(Location::Register(register)))
            };
            match node.inst.op {
                Op::CallTrace | Op::JumpToTrace => list.iter().zip(ARGUMENTS).for_each(|(&value, to)| hint(value, to)),
                Op::Finish => node.operands.iter().zip(RESULTS).for_each(|(&value, to)| hint(value, to)),
                Op::Call | Op::CallIndirect if self.descrs[node.inst.call()].convention == Convention::SystemV => {
                    let wanted = list.iter().zip(c_arguments(&self.descrs[node.inst.call()]));
                    wanted.for_each(|(&value, to)| to.into_iter().for_each(|to| hint(value, to)));
                }
                Op::JumpToLabel => {
                    for &(position, place) in self.target.iter().flat_map(|target| &target.places) {
                        if let Location::Register(register) = place {
                            hint(list[position], register);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn take_inputs(&mut self, inputs: &[Location]) {
        let mut copies = Vec::new();
        for (index, &location) in inputs.iter().enumerate() {
            let value = Ref::instruction(index);
            if let Location::Slot(slot) = location {
                self.slots.resize(self.slots.len().max(slot as usize + 1), Slot::Free);
            }
            match location {
                _ if self.homes[index].last_node as usize == index => {}
                Location::Register(register) if self.registers[usize::from(register)].is_none() => {
                    self.occupy(register, value)
                }
                Location::Slot(slot) if self.slots[slot as usize] == Slot::Free => self.occupy_slot(slot, value),
                // A constant, or a value that the guard hands over twice.
                _ => copies.push((value, location)),
            }
        }
        for (value, from) in copies {
            let slot = self.free_slot(value);
            self.occupy_slot(slot, value);
            self.actions.push(Action::Move { to: Location::Slot(slot), from });
        }
    }

    fn class(&self, value: Ref) -> RegisterSet {
        if self.trace.ty(value) == Type::Float { SSE } else { GENERAL }
    }

    fn location(&self, value: Ref) -> Location {
        if let Some(bits) = self.trace.constant(value) {
            return Location::Constant(bits);
        }
        let home = &self.homes[value.index()];
        home.register.map(Location::Register).or(home.slot.map(Location::Slot)).expect("a live value is somewhere")
    }

    /// After the current node.
    fn next_use(&mut self, value: Ref) -> u32 {
        let (at, uses) = (self.at, &mut self.home(value).uses);
        while uses.last().is_some_and(|&last| last <= at) {
            uses.pop();
        }
        uses.last().copied().unwrap_or(NEVER)
    }

    fn outlives_node(&self, value: Ref) -> bool {
        self.homes[value.index()].last_node > self.at
    }

    fn occupy(&mut self, register: Register, value: Ref) {
        self.registers[usize::from(register)] = Some(value);
        self.occupied |= 1 << register;
        self.home(value).register = Some(register);
    }

    fn occupy_slot(&mut self, slot: u32, value: Ref) {
        self.slots[slot as usize] = Slot::Holds(value);
        self.home(value).slot = Some(slot);
    }

    fn vacate(&mut self, value: Ref) {
        if let Some(register) = self.home(value).register.take() {
            self.registers[usize::from(register)] = None;
            self.occupied &= !(1 << register);
        }
    }

    fn vacate_slot(&mut self, value: Ref) {
        if let Some(slot) = self.home(value).slot.take() {
            let is_promised = self.label.iter().any(|place| place.1 == Location::Slot(slot));
            self.slots[slot as usize] = if is_promised { Slot::Promised } else { Slot::Free };
        }
    }

    fn release_dead(&mut self, values: &[Ref]) {
        for value in variables(values) {
            if !self.outlives_node(value) {
                self.vacate(value);
                self.vacate_slot(value);
            }
        }
    }

    fn free_slot(&mut self, value: Ref) -> u32 {
        match self.homes[value.index()].hint {
            Some(Location::Slot(slot)) if self.slots[slot as usize] == Slot::Promised => slot,
            _ => self.slots.iter().position(|&slot| slot == Slot::Free).unwrap_or_else(|| {
                self.slots.push(Slot::Free);
                self.slots.len() - 1
            }) as u32,
        }
    }

    fn back_up(&mut self, value: Ref) {
        if self.home(value).slot.is_none() {
            let (slot, from) = (self.free_slot(value), self.location(value));
            self.occupy_slot(slot, value);
            self.actions.push(Action::Move { to: Location::Slot(slot), from });
        }
    }

    fn spill(&mut self, value: Ref) {
        self.back_up(value);
        self.vacate(value);
    }

    fn free_registers(&self, among: RegisterSet) -> RegisterSet {
        among & !self.occupied
    }

    /// A free register of `among` for `value`, after evicting something if need be.
    fn choose(&mut self, value: Ref, among: RegisterSet, preferred: Option<Register>) -> Register {
        let free = self.free_registers(among);
        let hinted = if let Some(Location::Register(register)) = self.home(value).hint { Some(register) } else { None };
        let wished = hinted.into_iter().chain(preferred).find(|register| free & 1 << register != 0);
        wished.or(members(free & !self.promised).next()).or(members(free).next()).unwrap_or_else(|| {
            let occupants: SmallVec<[_; 16]> = members(among)
                .filter_map(|register| Some((register, self.registers[usize::from(register)]?)))
                .collect();
            let cost = |&(_, occupant): &(Register, Ref)| (self.next_use(occupant), self.home(occupant).slot.is_some());
            let (register, victim) =
                occupants.into_iter().max_by_key(cost).expect("a node has fewer operands than there are registers");
            self.spill(victim);
            register
        })
    }

    fn move_to(&mut self, register: Register, value: Ref) {
        self.actions.push(Action::Move { to: Location::Register(register), from: self.location(value) });
        self.vacate(value);
        self.occupy(register, value);
    }

    fn registers_of(&self, values: &[Ref]) -> RegisterSet {
        variables(values)
            .filter_map(|value| self.homes[value.index()].register)
            .fold(0, |set, register| set | 1 << register)
    }

    /// Gets whatever outlives the node out of the registers that it destroys. Their contents stay for it to read.
    fn clear(&mut self, destroyed: impl Fn(Type) -> RegisterSet) {
        for register in members(self.occupied) {
            let Some(value) = self.registers[usize::from(register)].filter(|&value| self.outlives_node(value)) else {
                continue;
            };
            let destroyed = destroyed(self.trace.ty(value));
            if destroyed & 1 << register != 0 {
                match members(self.free_registers(self.class(value) & !destroyed))
                    .next()
                    .filter(|_| self.next_use(value) != NEVER)
                {
                    Some(safe) => self.move_to(safe, value),
                    None => self.spill(value),
                }
            }
        }
    }

    fn safepoint(&self) -> Box<Safepoint> {
        let is_reference = |value: Ref| self.trace.ty(value) == Type::Value;
        let registers =
            members(GENERAL).filter(|&register| self.registers[usize::from(register)].is_some_and(is_reference));
        let slots =
            (0..).zip(&self.slots).filter(|(_, slot)| matches!(slot, Slot::Holds(value) if is_reference(*value)));
        Box::new(Safepoint {
            registers: registers.fold(0, |set, register| set | 1 << register),
            slots: slots.map(|(slot, _)| slot).collect(),
            ..Safepoint::default()
        })
    }

    fn locations<C: FromIterator<Location>>(&self, values: &[Ref]) -> C {
        values.iter().map(|&value| self.location(value)).collect()
    }

    fn place_list(&mut self, values: &[Ref]) -> Range<usize> {
        let first = self.lists.len();
        values.iter().for_each(|&value| self.lists.push(self.location(value)));
        first..self.lists.len()
    }

    fn shuffle(&mut self, moves: impl IntoIterator<Item = (Location, Location)>) {
        sequence(moves.into_iter().collect(), |to, from| self.actions.push(Action::Move { to, from }));
    }

    fn visit(&mut self, index: usize) {
        let (node, trace) = (&self.nodes[index], self.trace);
        let mut placed =
            Placed { node: index, operands: SmallVec::new(), list: 0..0, result: None, safepoint: None, saved: 0 };
        let list = trace.list(node.inst);
        match node.inst.op {
            Op::Label => self.label(list),
            Op::Jump => self.jump(list, &self.label.clone()),
            Op::JumpToLabel => self.jump(list, &self.target.expect("it was verified").places),
            Op::Finish => self.pass(&node.operands, &RESULTS),
            Op::JumpToTrace => self.pass(list, &ARGUMENTS),
            Op::Call | Op::CallIndirect | Op::CallTrace | Op::CopyItems => self.call(node, &mut placed),
            Op::Result if let Some(&register) = self.call_results.get(trace.immediate(node.inst, 1) as usize) => {
                self.occupy(register, node.result.expect("it has one"));
                return self.release_dead(node.result.as_slice());
            }
            _ => self.ordinary(node, &mut placed),
        }
        self.actions.push(Action::Run(placed));
    }

    fn jump(&mut self, next: &[Ref], places: &[(usize, Location)]) {
        let is_in = |value: Ref, place| {
            !value.is_constant() && self.homes[value.index()].slot.map(Location::Slot) == Some(place)
        };
        let missing = places.iter().filter(|&&(position, to)| !is_in(next[position], to));
        self.shuffle(missing.map(|&(position, to)| (to, self.location(next[position]))).collect::<Vec<_>>());
    }

    fn pass(&mut self, values: &[Ref], registers: &[Register]) {
        self.shuffle(
            registers.iter().map(|&register| Location::Register(register)).zip(self.locations::<Vec<_>>(values)),
        );
    }

    fn ordinary(&mut self, node: &Node, placed: &mut Placed) {
        // One that is not needed again is read where it is, through a scratch register.
        for value in variables(&node.operands) {
            if self.home(value).register.is_none() && self.next_use(value) != NEVER {
                let register = self.choose(value, self.class(value) & !self.registers_of(&node.operands), None);
                self.move_to(register, value);
            }
        }
        if matches!(
            node.inst.op,
            Op::IntMulHigh | Op::UintMulHigh | Op::IntDiv | Op::IntRem | Op::UintDiv | Op::UintRem
        ) {
            self.clear(|_| 1 << RAX | 1 << RDX);
        }
        let (list, is_guard) = (self.trace.list(node.inst), node.inst.op.is_guard());
        placed.operands = self.locations(&node.operands);
        let first =
            if let Some(&Location::Register(register)) = placed.operands.first() { Some(register) } else { None };
        if let Some(result) = node.result {
            // A guard writes its result before it can fail, so that must overwrite nothing. Others may reuse a dying
            // operand's register, but not yet its slot, where an eviction would land before the operand is read.
            variables(&node.operands)
                .filter(|&value| !is_guard && !self.outlives_node(value))
                .collect::<SmallVec<[Ref; 3]>>()
                .into_iter()
                .for_each(|value| self.vacate(value));
            placed.result = Some(self.choose(result, self.class(result) & !self.registers_of(&node.operands), first));
        }
        placed.list = self.place_list(list);
        placed.safepoint = matches!(node.kind, Kind::Allocate { .. }).then(|| self.safepoint());
        self.release_dead(&node.operands);
        self.release_dead(list);
        placed.saved = self.occupied & !CALLEE_SAVED;
        if let Some((register, result)) = placed.result.zip(node.result) {
            self.occupy(register, result);
            self.release_dead(&[result]);
        }
    }

    fn call(&mut self, node: &Node, placed: &mut Placed) {
        let (trace, inst, collects) = (self.trace, node.inst, node.inst.may_collect(self.descrs));
        let (list, is_trace) = (trace.list(inst), inst.op == Op::CallTrace);
        let guard = if collects { trace.forcing_guard(node.position, self.descrs) } else { None };
        let arguments: SmallVec<[Location; 8]> = self.locations(list);
        // Neither the collector nor whoever forces the trace can find a register that Rust code has saved.
        self.clear(|ty| if is_trace || guard.is_some() || collects && ty == Type::Value { !0 } else { !CALLEE_SAVED });
        if is_trace {
            self.shuffle(ARGUMENTS.map(Location::Register).into_iter().zip(arguments));
        } else {
            (placed.operands, placed.list) = (self.locations(&node.operands), self.place_list(list));
            // What has just been spilled is still in its register, unless another value has moved in.
            for (place, earlier) in self.lists[placed.list.clone()].iter_mut().zip(arguments) {
                if matches!(earlier, Location::Register(register) if self.occupied & 1 << register == 0) {
                    *place = earlier;
                }
            }
        }
        self.release_dead(&node.operands);
        self.release_dead(list);
        self.call_results = match inst.op {
            Op::CallTrace => RESULTS.into(),
            Op::Call | Op::CallIndirect if self.descrs[inst.call()].convention == Convention::SystemV => {
                c_results(&self.descrs[inst.call()]).collect()
            }
            _ => SmallVec::new(),
        };
        placed.safepoint = collects.then(|| self.safepoint());
        if let (Some(safepoint), Some(guard)) = (&mut placed.safepoint, guard) {
            let exists = |value: Ref| value.is_constant() || value.index() < node.position;
            let locate = |&value: &Ref| if exists(value) { self.location(value) } else { Location::Constant(0) };
            safepoint.for_guard = trace.list(trace.insts[guard]).iter().map(locate).collect();
        }
    }

    /// Settles where the loop keeps what it carries: in registers the values that it reads soonest, those that vary
    /// first.
    fn label(&mut self, carried: &[Ref]) {
        let end = self.trace.insts.last().filter(|end| end.op == Op::Jump);
        let next = end.map_or(carried, |&jump| self.trace.list(jump));
        self.release_dead(carried);
        let mut order: Vec<_> = (0..carried.len()).filter(|&position| self.outlives_node(carried[position])).collect();
        order.sort_by_cached_key(|&position| (next[position] == carried[position], self.next_use(carried[position])));

        let mut room = [GENERAL, SSE].map(|class| class.count_ones() - SPARE_AT_LABEL);
        let (kept, spilled): (Vec<usize>, Vec<usize>) = order.iter().partition(|&&position| {
            let room = &mut room[usize::from(self.class(carried[position]) == SSE)];
            self.next_use(carried[position]) != NEVER && std::mem::replace(room, room.saturating_sub(1)) > 0
        });
        spilled.into_iter().for_each(|position| self.spill(carried[position]));
        for position in kept {
            let value = carried[position];
            if self.home(value).register.is_none() {
                let register = self.choose(value, self.class(value), None);
                self.move_to(register, value);
            }
            // With a copy in the frame, one that never varies can be evicted for nothing.
            if next[position] == value { self.back_up(value) } else { self.vacate_slot(value) }
        }
        for position in order {
            let location = self.location(carried[position]);
            self.label.push((position, location));
            let backup = self.home(carried[position]).slot.map(Location::Slot).filter(|&slot| slot != location);
            self.backups.extend(backup.map(|slot| (position, slot)));
            self.promised |= self.registers_of(&carried[position..=position]);
            variables(&next[position..=position]).for_each(|value| self.home(value).hint = Some(location));
        }
    }
}
