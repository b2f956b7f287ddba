//! Finalizers: guest code that runs after its object has become unreachable.
//!
//! Invariant: each registration runs at most once, at a poll, never inside another on the same stack, and never beside one
//! on another thread, so they end in order. Errors are values, so a finalizer cannot see one that is on its way up the stack that it interrupts.

use crate::collect::Visitor;
use crate::cx::{Cx, Entry};
use crate::thread::{FINALIZERS_DUE, thread};
use crate::{Object, Value, Weak, heap};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::io::Write;

/// An error that it returns goes to [the reporter](set_error_reporter), and is then dropped.
pub type Finalizer = Entry<Value, Result<(), Value>>;

#[derive(Clone, Copy)]
pub(crate) struct Pending {
    pub finalizer: Finalizer,
    pub argument: Value,
}

#[derive(Default)]
pub(crate) struct Finalizers {
    /// Since the last minor collection.
    pub recent: Vec<Pending>,
    /// The addresses of those among them that have been spared, and were too far back to remove at once.
    spared: FxHashSet<u64>,
    pub watched: Vec<Pending>,
    due: VecDeque<Pending>,
    /// Those that a major collection will clear, unless a finalizer reaches their targets.
    pub lasting: Vec<Weak>,
    reporter: Option<Entry<Value, ()>>,
}

impl Finalizers {
    /// Call before anything moves.
    pub fn drop_spared(&mut self) {
        if !self.spared.is_empty() {
            self.recent.retain(|pending| !self.spared.remove(&pending.argument.bits()));
            self.spared.clear();
        }
    }

    /// A major collection leaves the recent ones for a minor one to judge.
    pub fn scan(&mut self, visitor: &mut Visitor) {
        if visitor.wants_old_objects() {
            self.recent.iter_mut().chain(&mut self.due).for_each(|pending| visitor.visit(&mut pending.argument));
        }
    }

    /// Their arguments are old.
    pub fn make_due(&mut self, all: impl IntoIterator<Item = Pending>) {
        self.due.extend(all);
        self.ask_if_due();
    }

    pub fn ask_if_due(&self) {
        if !self.due.is_empty() {
            thread().request(FINALIZERS_DUE);
        }
    }
}

impl Object {
    /// Has `finalizer` called with this object, at a [poll](Cx::poll) after a collection has found it unreachable.
    /// It may store the object, which then lives on. Of two such objects, one that refers to the other, however indirectly,
    /// is finalized first, unless they are in a cycle. Weak references to it have been cleared by then.
    ///
    /// Those that have not run when the heap is dropped never do; see [`Cx::finalize_all`].
    pub fn add_finalizer(self, finalizer: Finalizer) {
        heap::with(|spaces| {
            let Finalizers { recent, spared, .. } = &mut spaces.finalizers;
            if !spared.is_empty() && spared.remove(&self.value().bits()) {
                recent.retain(|pending| pending.argument != self.value());
            }
            recent.push(Pending { finalizer, argument: self.value() });
        });
    }

    /// Says that its finalizer would do nothing. If that was added since the last minor collection, it is dropped, so the
    /// object can die young. Otherwise it still runs.
    pub fn spare_finalizer(self) {
        heap::with(|spaces| {
            let Finalizers { recent, spared, .. } = &mut spaces.finalizers;
            if recent.pop_if(|last| last.argument == self.value()).is_none() {
                spared.insert(self.value().bits());
            }
        });
    }
}

impl Cx {
    /// For a program that is ending: runs every finalizer that has been added, whether or not its object is reachable.
    /// Those of the dead come first, and the rest follow in the order that they were added.
    pub fn finalize_all(self) {
        if heap::with(|spaces| spaces.finalizers.recent.len() + spaces.finalizers.watched.len() > 0) {
            crate::collect::fully(self);
            heap::with(|spaces| {
                let living = std::mem::take(&mut spaces.finalizers.watched);
                spaces.finalizers.make_due(living);
            });
        }
        run_due_here(self);
    }

    /// Does what a major collection under way has yet to do before it makes finalizers due. After a poll, all that a weak
    /// reference has stopped giving has then been finalized, unless [another thread is at that](is_finalizing_elsewhere).
    pub fn settle(self) {
        crate::collect::settle(self);
    }
}

/// Whether another thread is in the middle of a finalizer. It will run all those that are due.
pub fn is_finalizing_elsewhere() -> bool {
    heap::shared().stacks.any_waiting(|stack| stack.is_finalizing.get())
}

/// `reporter` is given each error of a finalizer or of a weak reference's callback. Without one, they go to standard error.
pub fn set_error_reporter(reporter: Entry<Value, ()>) {
    heap::with(|spaces| spaces.finalizers.reporter = Some(reporter));
}

pub(crate) fn run_due(cx: Cx) {
    if !is_finalizing_elsewhere() {
        run_due_here(cx);
    }
}

fn run_due_here(cx: Cx) {
    if thread().stack.is_finalizing.replace(true) {
        return;
    }
    while let Some(Pending { finalizer, argument }) = heap::with(|spaces| spaces.finalizers.due.pop_front()) {
        let Err(error) = finalizer.call(cx, argument) else { continue };
        if let Some(reporter) = heap::with(|spaces| spaces.finalizers.reporter) {
            reporter.call(cx, error);
        } else {
            let text = error.object().map_or_else(|| format!("{error:?}"), |object| object.to_string());
            // If standard error fails, there is nowhere left to say so.
            _ = writeln!(std::io::stderr(), "error in a finalizer, ignored: {text}");
        }
    }
    thread().stack.is_finalizing.set(false);
}
