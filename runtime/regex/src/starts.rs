//! What the next character must be for a way through a program to get anywhere, so that the matcher can skip the others.
//!
//! Invariant: a way that is ruled out would have failed before reaching a `Cut`, so skipping it changes no other choice.

use crate::program::{Instruction, Program};

/// For all but the first instruction, so that the analysis is linear in the program.
const MAX_STEPS: usize = 48;

/// Only Latin-1 characters, and the end of the text, are ruled out.
pub struct Starts {
    table: [bool; 256],
    /// Its one character, if that is ASCII and no other can match.
    pub only: Option<u8>,
}

impl Starts {
    #[inline(always)]
    pub fn admit(&self, code: u32) -> bool {
        self.table.get(code as usize).copied().unwrap_or(self.only.is_none())
    }
}

/// What each of the first few characters of a match must be. It finds them all in one pass, by shifting a word of bits.
pub struct Prefix {
    /// For each Latin-1 character, a bit for each offset at which it may stand.
    offsets: [u8; 256],
    length: u32,
}

impl Prefix {
    /// `None` if it would rule out no more than the first character does.
    pub fn of(program: &Program) -> Option<Box<Prefix>> {
        let (mut prefix, mut pending) = (Box::new(Prefix { offsets: [0; 256], length: 0 }), vec![0]);
        while prefix.length < u8::BITS
            && let Some(step) =
                step_from(program, pending, usize::MAX, &mut vec![usize::MAX; program.instructions.len()], 0)
        {
            prefix.offsets.iter_mut().zip(step.table).for_each(|(bits, has)| *bits |= u8::from(has) << prefix.length);
            (pending, prefix.length) = (step.successors, prefix.length + 1);
        }
        (prefix.length > 1).then_some(prefix)
    }

    /// The first position at which a match may start.
    #[inline]
    pub fn find<U: Copy + Into<u32>>(&self, text: &[U]) -> Option<usize> {
        let mut matched = 0_u8;
        let last = text.iter().position(|&unit| {
            matched = (matched << 1 | 1) & self.offsets.get(unit.into() as usize).copied().unwrap_or(u8::MAX);
            matched & 1 << (self.length - 1) != 0
        })?;
        Some(last + 1 - self.length as usize)
    }
}

pub fn analyze(program: &Program) -> Vec<Option<Box<Starts>>> {
    let mut visited_for = vec![usize::MAX; program.instructions.len()];
    let after_choice =
        |pc: usize| matches!(program.instructions[pc - 1], Instruction::Either(_) | Instruction::Run { .. });
    let starts = (0..program.instructions.len()).map(|pc| match pc {
        0 => starts_at(program, pc, usize::MAX, &mut visited_for),
        _ if after_choice(pc) => starts_at(program, pc, MAX_STEPS, &mut visited_for),
        _ => None,
    });
    starts.collect()
}

fn starts_at(program: &Program, first: usize, max_steps: usize, visited_for: &mut [usize]) -> Option<Box<Starts>> {
    let Step { table, is_ascii, .. } = step_from(program, vec![first as u32], max_steps, visited_for, first)?;
    let mut admitted = (0..=u8::MAX).filter(|&byte| table[usize::from(byte)]);
    let only = admitted.next().filter(|_| is_ascii && admitted.next().is_none());
    Some(Box::new(Starts { table, only }))
}

/// The characters that some ways can take next.
struct Step {
    table: [bool; 256],
    is_ascii: bool,
    /// Where they may be afterwards.
    successors: Vec<u32>,
}

/// `None` if one of the ways at `pending` may take none. It puts `visitor` at each instruction that it passes.
fn step_from(
    program: &Program,
    mut pending: Vec<u32>,
    mut steps_left: usize,
    visited_for: &mut [usize],
    visitor: usize,
) -> Option<Step> {
    use Instruction::*;
    let (mut table, mut is_ascii, mut successors) = ([false; 256], true, Vec::new());
    while let Some(pc) = pending.pop() {
        if std::mem::replace(&mut visited_for[pc as usize], visitor) == visitor {
            continue;
        }
        steps_left = steps_left.checked_sub(1)?;
        let instruction = program.instructions[pc as usize];
        match instruction {
            Character(code) => {
                table.get_mut(code as usize).into_iter().for_each(|admitted| *admitted = true);
                is_ascii &= code < 0x80;
                successors.push(pc + 1);
            }
            OneOf(class) | Run { class, .. } => {
                table
                    .iter_mut()
                    .zip(program.classes[class as usize].table)
                    .for_each(|(admitted, has)| *admitted |= has);
                is_ascii = false;
                successors.push(pc + 1);
                successors.extend(matches!(instruction, Run { max: 2.., .. }).then_some(pc));
                pending.extend(matches!(instruction, Run { min: 0, .. }).then_some(pc + 1));
            }
            At(_) | Mark(_) | Enter(_) => pending.push(pc + 1),
            Either(target) | Loop { body: target, .. } | UnlessGroup { target, .. } => pending.extend([pc + 1, target]),
            Jump(target) => pending.push(target),
            StartLoop { test, .. } => {
                pending.push(if matches!(program.instructions[test as usize], Loop { min: 1.., .. }) {
                    pc + 1
                } else {
                    test
                });
            }
            Fail => {}
            Cut { .. } | Back(_) | SameAsGroup { .. } | Succeed => return None,
        }
    }
    Some(Step { table, is_ascii, successors })
}
