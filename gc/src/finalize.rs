//! Finalizers: guest code that runs after its object has become unreachable.
//!
//! Invariant: each registration runs at most once. A stack takes all that are due as one *batch*, and runs it in order.
//! A batch is a root meanwhile, so nothing in it reaches what becomes due later, and another stack may run that.
//!
//! Errors are values, so a finalizer cannot see one that is on its way up the stack that it interrupts.

use crate::collect::Visitor;
use crate::cx::{Cx, Entry};
use crate::thread::{FINALIZERS_DUE, thread};
use crate::weak::Cleared;
use crate::{Object, Value, Weak, heap};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, VecDeque};
use std::io::Write;

/// A finalizer can go so many calls deep, however near its limit the stack that it interrupts is.
const LEAST_CALLS: i64 = 200;
/// Finalizers may add others, so the end of a program takes several.
const LAST_ROUNDS: usize = 8;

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
    callbacks_made: i64,
    due_callbacks: Vec<Pending>,
    due: Vec<Pending>,
    /// The first of each is running.
    batches: BTreeMap<u64, VecDeque<Pending>>,
    batches_taken: u64,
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
            let waiting = self.due_callbacks.iter_mut().chain(&mut self.due).chain(self.batches.values_mut().flatten());
            self.recent.iter_mut().chain(waiting).for_each(|pending| visitor.visit(&mut pending.argument));
        }
    }

    /// Their arguments are old.
    pub fn make_due(&mut self, all: impl IntoIterator<Item = Pending>) {
        self.due.extend(all);
        self.ask_if_due();
    }

    /// The same, for those of weak references.
    pub fn make_callbacks_due(&mut self, all: Vec<Cleared>) {
        self.due_callbacks.extend(Cleared::in_order(all));
        self.ask_if_due();
    }

    /// An int that is greater each time.
    pub fn number_callback(&mut self) -> Value {
        self.callbacks_made += 1;
        Value::from_small_i64(self.callbacks_made)
    }

    /// Has the next major collection judge those that are due once more, together with the garbage that they keep alive.
    pub fn reconsider(&mut self) {
        self.watched.append(&mut self.due);
    }

    fn is_any_due(&self) -> bool {
        !self.due.is_empty() || !self.due_callbacks.is_empty()
    }

    pub fn ask_if_due(&self) {
        if self.is_any_due() {
            thread().request(FINALIZERS_DUE);
        }
    }

    fn take_batch(&mut self) -> Option<u64> {
        self.is_any_due().then(|| {
            self.batches_taken += 1;
            self.batches.insert(self.batches_taken, self.due_callbacks.drain(..).chain(self.due.drain(..)).collect());
            self.batches_taken
        })
    }

    /// Call once the first has run. Returns the next.
    fn advance(&mut self, number: u64) -> Option<Pending> {
        let batch = self.batches.get_mut(&number)?;
        batch.pop_front();
        batch.front().copied().or_else(|| self.batches.remove(&number).and(None))
    }

    /// From the stacks that are in the middle of a batch, and may never go on.
    fn take_back_batches(&mut self) {
        self.watched.extend(self.batches.values_mut().flat_map(|batch| batch.drain(1..)));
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
        heap::with(|spaces| spaces.finalizers.take_back_batches());
        for _ in 0..LAST_ROUNDS {
            if heap::with(|spaces| spaces.finalizers.recent.len() + spaces.finalizers.watched.len() > 0) {
                crate::collect::fully(self);
                heap::with(|spaces| {
                    let living = std::mem::take(&mut spaces.finalizers.watched);
                    spaces.finalizers.make_due(living);
                });
            }
            if !self.run_finalizers() {
                return;
            }
        }
    }

    /// Runs those that are due, even inside another, where a poll would not. Says whether there were any.
    pub fn run_finalizers(self) -> bool {
        let stack = &thread().stack;
        let (was_finalizing, loan) = (stack.is_finalizing.replace(true), (LEAST_CALLS - stack.calls_left.get()).max(0));
        stack.calls_left.update(|calls| calls + loan);
        let batches = std::iter::from_fn(|| heap::with(|spaces| spaces.finalizers.take_batch()));
        let count = batches.map(|number| run_batch(self, number)).count();
        stack.calls_left.update(|calls| calls - loan);
        stack.is_finalizing.set(was_finalizing);
        count > 0
    }

    /// The objects that have been found dead, and whose finalizers have yet to run or to return. Any other that a weak
    /// reference has stopped giving has been finalized.
    pub fn awaiting_finalization(self) -> Vec<Value> {
        crate::collect::settle(self);
        heap::with(|spaces| {
            let Finalizers { batches, due, .. } = &spaces.finalizers;
            batches.values().flatten().chain(due).map(|pending| pending.argument).collect()
        })
    }
}

/// Whether another thread is in the middle of a finalizer.
pub fn is_finalizing_elsewhere() -> bool {
    heap::shared().stacks.any_waiting(|stack| stack.is_finalizing.get())
}

/// `reporter` is given each error of a finalizer or of a weak reference's callback. Without one, they go to standard error.
pub fn set_error_reporter(reporter: Entry<Value, ()>) {
    heap::with(|spaces| spaces.finalizers.reporter = Some(reporter));
}

pub(crate) fn run_due(cx: Cx) {
    if !thread().stack.is_finalizing.get() {
        cx.run_finalizers();
    }
}

fn run_batch(cx: Cx, number: u64) {
    let mut next = heap::with(|spaces| spaces.finalizers.batches[&number].front().copied());
    while let Some(Pending { finalizer, argument }) = next {
        finalizer.call(cx, argument).unwrap_or_else(|error| report(cx, error));
        next = heap::with(|spaces| spaces.finalizers.advance(number));
    }
}

fn report(cx: Cx, error: Value) {
    if let Some(reporter) = heap::with(|spaces| spaces.finalizers.reporter) {
        reporter.call(cx, error);
    } else {
        let text = error.object().map_or_else(|| format!("{error:?}"), |object| object.to_string());
        // If standard error fails, there is nowhere left to say so.
        _ = writeln!(std::io::stderr(), "error in a finalizer, ignored: {text}");
    }
}
