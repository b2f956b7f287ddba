//! Dataflow over sets of registers.
//!
//! Invariant: any instruction that a handler covers may raise, and does so before it has written anything. Sets are
//! kept only where blocks start, since one for each instruction would be quadratic in a function with many locals.

use std::collections::BTreeSet;
use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::instruction::{Instruction, Pc};
use crate::unit::Handler;

pub(crate) struct Graph<'a> {
    instructions: &'a [Instruction],
    /// The handler of each instruction.
    handlers: &'a [Option<Handler>],
    blocks: Vec<Range<usize>>,
    block_of: Vec<u32>,
}

impl<'a> Graph<'a> {
    pub fn new(instructions: &'a [Instruction], handlers: &'a [Option<Handler>]) -> Self {
        let mut starts_block = vec![false; instructions.len() + 1];
        for (pc, instruction) in instructions.iter().enumerate() {
            starts_block[pc + 1] |= instruction.target().is_some() || !instruction.falls_through();
            for target in instruction.target().into_iter().chain(handlers[pc].map(|handler| handler.target)) {
                starts_block[target as usize] = true;
            }
        }
        let (mut blocks, mut block_of, mut start) = (Vec::new(), Vec::with_capacity(instructions.len()), 0);
        for (end, &is_boundary) in starts_block.iter().enumerate().skip(1) {
            block_of.push(blocks.len() as u32);
            if is_boundary {
                blocks.push(start..end);
                start = end;
            }
        }
        Self { instructions, handlers, blocks, block_of }
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn block_at(&self, pc: Pc) -> usize {
        self.block_of[pc as usize] as usize
    }

    /// Spreads `entry` along every path, with `step` as the effect of going on to the next instruction. Then shows
    /// `visit` the union over the paths that reach each reachable instruction.
    pub fn forward(
        &self,
        entry: FixedBitSet,
        step: impl Fn(Instruction, &mut FixedBitSet),
        mut visit: impl FnMut(usize, &FixedBitSet),
    ) {
        let mut entries = vec![None; self.blocks.len()];
        entries[0] = Some(entry);
        let mut pending = BTreeSet::from([0]);
        while let Some(block) = pending.pop_first() {
            let mut set = entries[block].clone().expect("a pending block has been reached");
            let mut reach = |target: Pc, set: &FixedBitSet| {
                let successor = self.block_at(target);
                match &mut entries[successor] {
                    Some(known) if set.is_subset(known) => return,
                    Some(known) => known.union_with(set),
                    unreached => *unreached = Some(set.clone()),
                }
                pending.insert(successor);
            };
            let Range { start, end } = self.blocks[block];
            for pc in start..end {
                let instruction = self.instructions[pc];
                for target in instruction.target().into_iter().chain(self.handlers[pc].map(|handler| handler.target)) {
                    reach(target, &set);
                }
                step(instruction, &mut set);
            }
            if self.instructions[end - 1].falls_through() {
                reach(end as Pc, &set);
            }
        }
        for (block, entry) in self.blocks.iter().zip(entries) {
            let Some(mut set) = entry else { continue };
            for pc in block.clone() {
                visit(pc, &set);
                step(self.instructions[pc], &mut set);
            }
        }
    }

    /// Shows `visit` the registers that may be read, before being written, from each instruction on.
    pub fn future_reads(&self, register_count: usize, mut visit: impl FnMut(usize, &FixedBitSet)) {
        let mut entries = vec![FixedBitSet::with_capacity(register_count); self.blocks.len()];
        // Only a jump backwards can make a block's entry matter to one that has been walked already.
        let mut is_loop_head = vec![false; self.blocks.len()];
        for (pc, instruction) in self.instructions.iter().enumerate() {
            let targets = instruction.target().into_iter().chain(self.handlers[pc].map(|handler| handler.target));
            targets
                .filter(|&target| target as usize <= pc)
                .for_each(|target| is_loop_head[self.block_at(target)] = true);
        }
        let mut changed = is_loop_head.contains(&true);
        while std::mem::take(&mut changed) {
            for block in (0..self.blocks.len()).rev() {
                let entry = self.walk_backward(block, &entries, &mut |_, _| {});
                changed |= is_loop_head[block] && entry != entries[block];
                entries[block] = entry;
            }
        }
        for block in (0..self.blocks.len()).rev() {
            entries[block] = self.walk_backward(block, &entries, &mut visit);
        }
    }

    fn walk_backward(
        &self,
        block: usize,
        entries: &[FixedBitSet],
        visit: &mut impl FnMut(usize, &FixedBitSet),
    ) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(entries[block].len());
        if self.instructions[self.blocks[block].end - 1].falls_through() {
            live.union_with(&entries[block + 1]);
        }
        for pc in self.blocks[block].clone().rev() {
            let instruction = self.instructions[pc];
            let effects = instruction.effects();
            effects.writes().for_each(|register| live.remove(register.into()));
            effects.reads().for_each(|register| live.insert(register.into()));
            if let Some(target) = instruction.target() {
                live.union_with(&entries[self.block_at(target)]);
            }
            if let Some(Handler { target, exception }) = self.handlers[pc] {
                let was_live = live.contains(exception.into());
                live.union_with(&entries[self.block_at(target)]);
                live.set(exception.into(), was_live);
            }
            visit(pc, &live);
        }
        live
    }
}

/// Updates `locals`, a set of the first registers, to hold `filled` for those that `instruction` leaves bound, and the
/// opposite for one that it empties.
pub(crate) fn track_binding(instruction: Instruction, locals: &mut FixedBitSet, filled: bool) {
    let mut set = |register: u16, value| {
        if usize::from(register) < locals.len() {
            locals.set(register.into(), value);
        }
    };
    match instruction {
        Instruction::Clear { local } => set(local, !filled),
        Instruction::CheckBound { local } => set(local, filled),
        _ => instruction.effects().writes().for_each(|register| set(register, filled)),
    }
}
