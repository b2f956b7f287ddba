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

fn starts_at(program: &Program, first: usize, mut steps_left: usize, visited_for: &mut [usize]) -> Option<Box<Starts>> {
    use Instruction::*;
    let (mut table, mut is_ascii, mut pending) = ([false; 256], true, vec![first as u32]);
    while let Some(pc) = pending.pop() {
        if std::mem::replace(&mut visited_for[pc as usize], first) == first {
            continue;
        }
        steps_left = steps_left.checked_sub(1)?;
        let instruction = program.instructions[pc as usize];
        match instruction {
            Character(code) => {
                table.get_mut(code as usize).into_iter().for_each(|admitted| *admitted = true);
                is_ascii &= code < 0x80;
            }
            OneOf(class) | Run { class, .. } => {
                table
                    .iter_mut()
                    .zip(program.classes[class as usize].table)
                    .for_each(|(admitted, has)| *admitted |= has);
                is_ascii = false;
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
    let mut admitted = (0..=u8::MAX).filter(|&byte| table[usize::from(byte)]);
    let only = admitted.next().filter(|_| is_ascii && admitted.next().is_none());
    Some(Box::new(Starts { table, only }))
}
