//! Turns freshly staged steps into jitcode. The tracer pays for every step that it runs, so this removes those that
//! staging leaves behind: tests of a flag that was just set, jumps to jumps, and values that nothing reads.

use crate::jitcode::{JitCode, Operand, RegisterSets, Step, Target};
use crate::machine::Held;

pub(super) fn tidy(mut steps: Vec<Step>, labels: &[Target], constants: Vec<Held>, register_count: usize) -> JitCode {
    steps.iter_mut().for_each(|step| step.for_each_target(|target| *target = labels[*target as usize]));
    thread_jumps(&mut steps, &constants);
    let live = liveness(&mut steps, register_count);
    let keep: Vec<_> = (0..steps.len()).map(|index| !is_dead(&steps[index], index, &live)).collect();
    compact(&mut steps, &keep);
    thread_jumps(&mut steps, &constants);
    let keep: Vec<_> = (1..).zip(&steps).map(|(next, step)| !matches!(*step, Step::Jump(to) if to == next)).collect();
    compact(&mut steps, &keep);
    let live = liveness(&mut steps, register_count);
    fuse_moves(&mut steps);
    JitCode { steps, constants, register_count, live, portal: None }
}

/// Sends each jump past the jumps that it leads to, and past the tests that the moves before it decide.
fn thread_jumps(steps: &mut [Step], constants: &[Held]) {
    let mut is_target = vec![false; steps.len()];
    steps.iter_mut().for_each(|step| step.for_each_target(|target| is_target[*target as usize] = true));
    for index in 0..steps.len() {
        let Step::Jump(mut target) = steps[index] else { continue };
        let known = |flag: Operand| {
            let straight_line = (0..index).rev().take_while(|&before| !is_target[before + 1]);
            let mut moves = straight_line.map_while(|before| match steps[before] {
                Step::Move { to, from } => Some((Operand::register(to), from)),
                _ => None,
            });
            Some(constants[moves.find(|&(to, _)| to == flag)?.1.locate().err()?].bits != 0)
        };
        // The bound stops at an empty infinite loop.
        for _ in 0..8 {
            target =
                match steps[target as usize] {
                    Step::Jump(next) => next,
                    Step::Require { flag, expected, otherwise } if let Some(value) = known(flag) => {
                        if value == expected { target + 1 } else { otherwise }
                    }
                    _ => break,
                };
        }
        is_target[target as usize] = true;
        steps[index] = Step::Jump(target);
    }
}

/// The jump stays where it is, for whatever else leads to it.
fn fuse_moves(steps: &mut [Step]) {
    for index in 1..steps.len() {
        if let [Step::Move { to, from }, Step::Jump(target)] = steps[index - 1..=index] {
            steps[index - 1] = Step::MoveAndJump { to, from, target };
        }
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
                for register in step.reads().into_iter().filter_map(|operand| operand.locate().ok()) {
                    set[register / 64] |= 1 << (register % 64);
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
