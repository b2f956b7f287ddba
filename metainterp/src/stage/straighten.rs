//! Removes the moves and jumps that staging leaves between one piece of work and the next. Each arm of a branch ends by
//! moving its result and jumping to a join, and the join often only does the same, or tests what was just moved.
//!
//! Invariant: a step reads what it would have read before, though perhaps from another register.

use crate::jitcode::{Operand, Register, Step, Target};
use crate::machine::Held;

/// How far a jump is followed. It also stops at an empty infinite loop.
const MAX_FOLLOWED: usize = 16;

/// Registers that are known to hold what another operand does.
#[derive(Default)]
struct Copies(Vec<(Register, Operand)>);

impl Copies {
    fn source(&self, operand: Operand) -> Operand {
        self.0.iter().find(|copy| Operand::register(copy.0) == operand).map_or(operand, |copy| copy.1)
    }

    /// Takes in what `step` writes.
    fn apply(&mut self, step: &Step) {
        let copied = if let Step::Move { to, from } = *step { Some((to, self.source(from))) } else { None };
        for written in step.writes() {
            self.0.retain(|&(to, from)| to != written && from != Operand::register(written));
        }
        self.0.extend(copied.filter(|&(to, from)| Operand::register(to) != from));
    }

    /// Where `step`, which is at `at`, leads if it does nothing else.
    fn settled_target(&self, step: &Step, at: usize, constants: &[Held]) -> Option<usize> {
        match *step {
            Step::Jump(target) => Some(target as usize),
            Step::Require { flag, expected, otherwise } => {
                let is_set = constants[self.source(flag).locate().err()?].bits != 0;
                Some(if is_set == expected { at + 1 } else { otherwise as usize })
            }
            _ => None,
        }
    }
}

/// For each step, how many of those that can be reached lead to it. The start counts as one.
fn predecessor_counts(steps: &mut [Step]) -> Vec<u32> {
    let (mut counts, mut pending) = (vec![0; steps.len()], vec![0]);
    while let Some(at) = pending.pop() {
        counts[at] += 1;
        if counts[at] == 1 {
            pending.extend(steps[at].falls_through().then_some(at + 1));
            steps[at].for_each_target(|target| pending.push(*target as usize));
        }
    }
    counts
}

/// Gives each jump its own copy of the moves that it leads to, and sends it past them and the tests that they decide.
pub(super) fn thread_jumps(steps: &mut Vec<Step>, constants: &[Held]) {
    let (counts, mut copies, mut detours) = (predecessor_counts(steps), Copies::default(), Vec::new());
    let mut redirected = Vec::new();
    for (index, step) in steps.iter().enumerate().filter(|&(index, _)| counts[index] > 0) {
        // A new jump may come to any step that reads a register, so only what was moved just before is relied on.
        if counts[index] > 1 || index == 0 || counts[index - 1] == 0 || !matches!(steps[index - 1], Step::Move { .. }) {
            copies.0.clear();
        }
        copies.apply(step);
        let &Step::Jump(target) = step else { continue };
        redirected.push((index, steps.len() + detours.len()));
        let mut at = target as usize;
        for _ in 0..MAX_FOLLOWED {
            at = match steps[at] {
                Step::Move { to, from } => {
                    copies.apply(&steps[at]);
                    detours.push(Step::Move { to, from });
                    at + 1
                }
                ref step if let Some(next) = copies.settled_target(step, at, constants) => next,
                _ => break,
            };
        }
        // Stopping short may land among moves that another jump relies on, so then this one stays as it was.
        if matches!(steps[at], Step::Move { .. } | Step::Jump(_)) {
            detours.truncate(redirected.pop().map_or(0, |(_, start)| start - steps.len()));
        } else {
            detours.push(Step::Jump(at as Target));
        }
    }
    redirected.into_iter().for_each(|(index, detour)| steps[index] = Step::Jump(detour as Target));
    steps.extend(detours);
}

/// Puts each step that only one leads to right after that one, where it reads the sources of moves in place of their
/// results. What cannot be reached is dropped.
pub(super) fn lay_out(mut steps: Vec<Step>, constants: &[Held]) -> Vec<Step> {
    let counts = predecessor_counts(&mut steps);
    let (mut laid, mut positions, mut pending) = (Vec::new(), vec![None; steps.len()], vec![0]);
    while let Some(mut at) = pending.pop() {
        let mut copies = Copies::default();
        while positions[at].is_none() {
            positions[at] = Some(laid.len() as Target);
            let mut step = std::mem::replace(&mut steps[at], Step::BackEdge);
            let next = copies.settled_target(&step, at, constants).or_else(|| {
                step.for_each_read(|operand| *operand = copies.source(*operand));
                step.for_each_target(|target| pending.push(*target as usize));
                copies.apply(&step);
                let next = step.falls_through().then_some(at + 1);
                laid.push(step);
                next
            });
            let Some(next) = next else { break };
            if counts[next] > 1 {
                copies.0.clear();
            }
            laid.extend(positions[next].map(|_| Step::Jump(next as Target)));
            at = next;
        }
    }
    let position = |target: &mut Target| *target = positions[*target as usize].expect("it can be reached");
    laid.iter_mut().for_each(|step| step.for_each_target(position));
    laid
}
