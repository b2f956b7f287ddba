//! Turns freshly staged steps into jitcode. The tracer pays for every step that it runs, so there are as few as
//! can be.

use super::straighten::{lay_out, thread_jumps};
use crate::jitcode::{JitCode, Operand, PORTAL_STATE, RegisterSets, Step, Target};
use crate::machine::Held;

pub(super) fn tidy(mut steps: Vec<Step>, labels: &[Target], constants: Vec<Held>, register_count: usize) -> JitCode {
    steps.iter_mut().for_each(|step| step.for_each_target(|target| *target = labels[*target as usize]));
    thread_jumps(&mut steps, &constants);
    let mut steps = lay_out(steps, &constants);
    let live = liveness(&mut steps, register_count);
    let keep: Vec<_> = (0..steps.len()).map(|index| !is_dead(&steps[index], index, &live)).collect();
    compact(&mut steps, &keep);
    let live = liveness(&mut steps, register_count);
    fuse(&mut steps);
    JitCode { steps, constants, register_count, live, portal: None }
}

/// Makes one step of the commonest pairs. The second stays where it is, for whatever else leads to it.
fn fuse(steps: &mut [Step]) {
    for index in 1..steps.len() {
        steps[index - 1] = match steps[index - 1..=index] {
            [Step::Move { to, from }, Step::Jump(target)] => Step::MoveAndJump { to, from, target },
            [Step::Op { op, to, operands, .. }, Step::Require { flag, expected, otherwise }]
                if flag == Operand::register(to) =>
            {
                Step::OpAndRequire { op, to, operands, expected, otherwise }
            }
            _ => continue,
        };
    }
}

fn is_dead(step: &Step, index: usize, live: &RegisterSets) -> bool {
    matches!(*step, Step::Move { to, .. } | Step::Op { to, .. } if !live.contains(index + 1, to))
}

fn liveness(steps: &mut [Step], register_count: usize) -> RegisterSets {
    let mut live = RegisterSets::new(steps.len() + 1, register_count);
    let (mut set, mut changed) = (live.words(0).to_vec(), true);
    while std::mem::take(&mut changed) {
        for (index, step) in steps.iter_mut().enumerate().rev() {
            set.fill(0);
            let mut include = |next: usize| set.iter_mut().zip(live.words(next)).for_each(|(word, more)| *word |= more);
            if step.falls_through() {
                include(index + 1);
            }
            step.for_each_target(|target| include(*target as usize));
            if !is_dead(step, index, &live) {
                step.writes().for_each(|register| set[usize::from(register / 64)] &= !(1 << (register % 64)));
                let mut read = |register: usize| set[register / 64] |= 1 << (register % 64);
                step.for_each_read(|operand| operand.locate().into_iter().for_each(&mut read));
                if matches!(step, Step::MergePoint) {
                    PORTAL_STATE.into_iter().for_each(|register| read(register.into()));
                }
            }
            changed |= live.words(index) != set;
            live.words_mut(index).copy_from_slice(&set);
        }
    }
    live
}

fn compact(steps: &mut Vec<Step>, keep: &[bool]) {
    let positions: Vec<Target> =
        keep.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + Target::from(kept)))).collect();
    let mut kept = keep.iter();
    steps.retain_mut(|step| {
        step.for_each_target(|target| *target = positions[*target as usize]);
        kept.next() == Some(&true)
    });
}
