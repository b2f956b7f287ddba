//! The stack that the parser and the passes recurse on.
//!
//! Invariant: they run only where `stacker` knows how much room is left. It does not on a stack of the VM's: there it
//! either maps a new one at each check, which costs more than a short source does, or believes in room that is not
//! there. So each thread keeps one that `stacker` has made, with a coroutine waiting on it for work.

use std::cell::Cell;
use std::rc::Rc;

use corosensei::Coroutine;

const KEPT_SIZE: usize = 2 << 20;

type Job = Box<dyn FnOnce()>;

/// It ends when it is sent no job.
struct Worker(Coroutine<Option<Job>, (), ()>);

thread_local! {
    static WORKER: Cell<Option<Worker>> = const { Cell::new(None) };
}

impl Worker {
    fn new() -> Worker {
        Worker(Coroutine::new(|yielder, mut next: Option<Job>| {
            stacker::grow(KEPT_SIZE, || {
                while let Some(job) = next.take() {
                    job();
                    next = yielder.suspend(());
                }
            });
        }))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if !self.0.done() {
            self.0.resume(None);
        }
    }
}

/// For each of this crate's entry points.
pub(crate) fn on_own_stack<T: 'static>(work: impl FnOnce() -> T + 'static) -> T {
    let (mut worker, result) = (WORKER.take().unwrap_or_else(Worker::new), Rc::new(Cell::new(None)));
    let place = Rc::clone(&result);
    worker.0.resume(Some(Box::new(move || place.set(Some(work())))));
    WORKER.set(Some(worker));
    result.take().expect("the job has run")
}

/// Frees this thread's stack for compiling. Until then `stacker` takes that for the running one, so call it before
/// returning to a program that may use `stacker` too.
pub fn release_stack() {
    WORKER.take();
}

/// Runs `work` with enough stack for one more level of a recursion over the tree.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 1 << 20, work)
}

/// Runs `work` with at least `size` bytes of stack in one piece.
pub(crate) fn with_room<T>(size: usize, work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(size, size, work)
}
