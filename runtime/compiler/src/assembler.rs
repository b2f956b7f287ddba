//! Collects instructions, then resolves their labels and drops those that are not needed.
//!
//! Invariant: until [`Assembler::finish`], the target of a jump or handler is a label, not an address. Every read of a
//! named local arrives with a `CheckBound`, so dropping the provably useless ones is all that definite assignment does.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use ruff_text_size::TextRange;

use crate::flow::{Graph, track_binding};
use crate::instruction::{Instruction, Pc};
use crate::unit::Handler;

/// Of blocks times locals, which would be quadratic. The locals that do not fit keep all their checks.
const MAX_TRACKED_BITS: usize = 1 << 26;

pub(crate) type Label = Pc;

#[derive(Default)]
pub(crate) struct Assembler {
    /// Covers the instructions emitted from now on.
    pub handler: Option<Handler>,
    instructions: Vec<Instruction>,
    ranges: Vec<TextRange>,
    handlers: Vec<Option<Handler>>,
    label_addresses: Vec<Pc>,
}

#[derive(Default)]
pub(crate) struct Assembled {
    pub instructions: Vec<Instruction>,
    pub ranges: Vec<TextRange>,
    pub handlers: Vec<(Range<Pc>, Handler)>,
}

impl Assembler {
    pub fn emit(&mut self, instruction: Instruction, range: TextRange) {
        self.instructions.push(instruction);
        self.ranges.push(range);
        self.handlers.push(self.handler);
    }

    pub fn last_range(&self) -> TextRange {
        self.ranges.last().copied().unwrap_or_default()
    }

    pub fn label(&mut self) -> Label {
        self.label_addresses.push(Pc::MAX);
        self.label_addresses.len() as Label - 1
    }

    pub fn bind(&mut self, label: Label) {
        self.label_addresses[label as usize] = self.instructions.len() as Pc;
    }

    /// `unbound` is the registers of the named locals that are not parameters.
    pub fn finish(mut self, unbound: Range<usize>) -> Assembled {
        let label_addresses = std::mem::take(&mut self.label_addresses);
        self.retarget(&label_addresses);
        self.shorten_jumps();
        let needed = self.needed_instructions(unbound);
        self.keep(&needed)
    }

    fn retarget(&mut self, addresses: &[Pc]) {
        let jumps = self.instructions.iter_mut().filter_map(Instruction::target_mut);
        for target in jumps.chain(self.handlers.iter_mut().flatten().map(|handler| &mut handler.target)) {
            *target = addresses[*target as usize];
        }
    }

    /// Goes from the end, so that the jump that is jumped to has been shortened already.
    fn shorten_jumps(&mut self) {
        for pc in (0..self.instructions.len()).rev() {
            let instruction = self.instructions[pc];
            let Some(landing) = instruction.target().map(|target| target as usize) else { continue };
            match (instruction, self.instructions[landing]) {
                (Instruction::Loop { .. }, _) => {}
                (_, Instruction::Loop { target }) if target as usize > pc => {}
                (_, Instruction::Jump { target }) => *self.instructions[pc].target_mut().expect("it jumps") = target,
                (Instruction::Jump { .. }, exit @ (Instruction::Loop { .. } | Instruction::Return { .. })) => {
                    self.instructions[pc] = exit;
                    self.ranges[pc] = self.ranges[landing];
                    self.handlers[pc] = self.handlers[landing];
                }
                _ => {}
            }
        }
    }

    fn needed_instructions(&self, unbound: Range<usize>) -> Vec<bool> {
        let mut needed = vec![false; self.instructions.len()];
        let graph = Graph::new(&self.instructions, &self.handlers);
        let mut entry = FixedBitSet::with_capacity(unbound.end.min(MAX_TRACKED_BITS / graph.block_count().max(1)));
        entry.insert_range(unbound.start.min(entry.len())..);
        let step = |instruction, unbound: &mut FixedBitSet| track_binding(instruction, unbound, false);
        graph.forward(entry, step, |pc, maybe_unbound| {
            needed[pc] = match self.instructions[pc] {
                Instruction::CheckBound { local } => {
                    let local = usize::from(local);
                    maybe_unbound.contains(local) || (maybe_unbound.len()..unbound.end).contains(&local)
                }
                _ => true,
            };
        });
        let mut next_needed = Pc::MAX;
        for pc in (0..needed.len()).rev() {
            needed[pc] &= !matches!(self.instructions[pc], Instruction::Jump { target } if target <= next_needed);
            if needed[pc] {
                next_needed = pc as Pc;
            }
        }
        // A handler is dead once all that it covered has been dropped.
        let mut reached = vec![false; needed.len() + 1];
        reached[0] = true;
        for (pc, instruction) in self.instructions.iter().enumerate() {
            needed[pc] &= reached[pc];
            reached[pc + 1] |= reached[pc] && (!needed[pc] || instruction.falls_through());
            if needed[pc] {
                for target in instruction.target().into_iter().chain(self.handlers[pc].map(|handler| handler.target)) {
                    reached[target as usize] = true;
                }
            }
        }
        needed
    }

    fn keep(mut self, needed: &[bool]) -> Assembled {
        let count_before = |count: &mut Pc, &is_needed| Some(std::mem::replace(count, *count + Pc::from(is_needed)));
        let addresses: Vec<Pc> = needed.iter().scan(0, count_before).collect();
        self.retarget(&addresses);
        let mut assembled = Assembled::default();
        for old in (0..needed.len()).filter(|&old| needed[old]) {
            let pc = addresses[old];
            assembled.instructions.push(self.instructions[old]);
            assembled.ranges.push(self.ranges[old]);
            match (self.handlers[old], assembled.handlers.last_mut()) {
                (Some(handler), Some((covered, last))) if covered.end == pc && *last == handler => covered.end += 1,
                (Some(handler), _) => assembled.handlers.push((pc..pc + 1, handler)),
                (None, _) => {}
            }
        }
        assembled
    }
}
