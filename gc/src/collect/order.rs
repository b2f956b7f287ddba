//! Resurrects the unreachable objects that have finalizers, with all that they reach, and puts them in order.
//!
//! Invariant: one that reaches another comes first, unless that reaches it too. A plain depth-first order would not do: it
//! can put a member of a cycle after something that the cycle refers to. So this finds the strongly connected components,
//! by the path-based method, which closes each one after all those that it reaches.

use super::mark::OBJECT_EFFORT;
use crate::finalize::Pending;
use crate::places::for_each_referent;
use crate::{Value, Weak};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

enum Task {
    Enter(Value),
    /// With its position in the path.
    Leave(usize),
}

#[derive(Clone, Copy)]
enum Progress {
    /// With its position in the path.
    Open(usize),
    /// With a number that grows from each component to the next.
    Closed(usize),
}

#[derive(Default)]
pub(crate) struct Order {
    doomed: Vec<Pending>,
    tasks: Vec<Task>,
    /// What has been resurrected is numbered in turn.
    numbers: FxHashMap<u64, usize>,
    progress: Vec<Progress>,
    /// The nodes that are open, and the positions at which their components may start.
    path: Vec<usize>,
    starts: Vec<usize>,
    closed: usize,
}

impl Order {
    pub(super) fn new(doomed: Vec<Pending>) -> Order {
        let tasks = doomed.iter().map(|pending| Task::Enter(pending.argument)).collect();
        Order { doomed, tasks, ..Order::default() }
    }

    /// Gives `resurrect` each dead node once, after which `is_dead` may say either of it. Returns whether it has finished.
    pub(super) fn search(
        &mut self,
        is_dead: impl Fn(Value) -> bool,
        resurrect: impl Fn(Value),
        budget: &mut usize,
    ) -> bool {
        while *budget > 0
            && let Some(task) = self.tasks.pop()
        {
            match task {
                Task::Enter(node) if let Some(&number) = self.numbers.get(&node.bits()) => {
                    if let Progress::Open(position) = self.progress[number] {
                        self.starts.truncate(self.starts.partition_point(|&start| start <= position));
                    }
                }
                Task::Enter(node) if is_dead(node) => {
                    resurrect(node);
                    self.open(node, &is_dead);
                }
                Task::Leave(position) if self.starts.pop_if(|start| *start == position).is_some() => {
                    self.closed += 1;
                    self.path
                        .drain(position..)
                        .for_each(|number| self.progress[number] = Progress::Closed(self.closed));
                }
                Task::Enter(_) | Task::Leave(_) => {}
            }
            *budget = budget.saturating_sub(2 * OBJECT_EFFORT);
        }
        self.tasks.is_empty()
    }

    fn open(&mut self, node: Value, is_dead: impl Fn(Value) -> bool) {
        let (number, position) = (self.progress.len(), self.path.len());
        self.numbers.insert(node.bits(), number);
        self.progress.push(Progress::Open(position));
        self.starts.push(position);
        self.tasks.push(Task::Leave(position));
        self.path.push(number);
        let is_unreachable = |target: Value| is_dead(target) || self.numbers.contains_key(&target.bits());
        if let Some(weak) = Weak::of(node).filter(|weak| !weak.is_lasting() && is_unreachable(weak.parts().0)) {
            // It was unreachable itself, so its callback does not run.
            weak.clear();
        }
        for_each_referent(node, &mut |referent| self.tasks.push(Task::Enter(referent)));
    }

    pub(super) fn finish(mut self) -> Vec<Pending> {
        self.doomed.sort_by_cached_key(|pending| match self.progress[self.numbers[&pending.argument.bits()]] {
            Progress::Closed(component) => Reverse(component),
            Progress::Open(_) => unreachable!("the search has finished"),
        });
        self.doomed
    }
}
