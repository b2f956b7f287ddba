//! The lock that threads hand to one another, so that they can share a heap.
//!
//! Invariant: threads get it in the order in which they asked. One that lets it go does so at a `cx` call, with its stack
//! parked, so the others can collect.

use super::{Parked, Stack};
use crate::cx::Cx;
use crate::heap::shared;
use crate::thread::{LOCK_WANTED, thread};
use std::io;
use std::rc::Rc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

struct Queue {
    next_ticket: u64,
    serving: u64,
    /// The `poll` of the thread that has the lock, which cannot end meanwhile.
    holder: Option<*const AtomicU8>,
    switch_interval: Duration,
}

pub(crate) struct Lock {
    queue: Mutex<Queue>,
    moved: Condvar,
}

/// How long a thread waits for the heap before it asks for it.
pub fn switch_interval() -> Duration {
    shared().lock.queue().switch_interval
}

/// Changes [`Config::switch_interval`](crate::Config::switch_interval).
pub fn set_switch_interval(interval: Duration) {
    shared().lock.queue().switch_interval = interval;
}

impl Lock {
    pub fn new(switch_interval: Duration) -> Lock {
        let queue = Mutex::new(Queue { next_ticket: 0, serving: 0, holder: None, switch_interval });
        Lock { queue, moved: Condvar::new() }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn acquire(&self) {
        let mut queue = self.queue();
        let ticket = queue.next_ticket;
        queue.next_ticket += 1;
        while queue.serving != ticket {
            let (turn, since) = (queue.serving, Instant::now());
            let interval = queue.switch_interval.max(Duration::from_micros(1));
            queue = self.moved.wait_timeout(queue, interval).unwrap_or_else(PoisonError::into_inner).0;
            if let Some(poll) = queue.holder.filter(|_| queue.serving == turn && since.elapsed() >= interval) {
                // SAFETY: see `holder`.
                unsafe { (*poll).fetch_or(LOCK_WANTED, Relaxed) };
            }
        }
        queue.holder = Some(&raw const thread().poll);
    }

    pub fn release(&self) {
        let mut queue = self.queue();
        (queue.serving, queue.holder) = (queue.serving + 1, None);
        if queue.serving != queue.next_ticket {
            self.moved.notify_all();
        }
    }
}

impl Cx {
    /// Runs `action` outside the heap, so that other threads can use it meanwhile. Its bounds keep it from holding a handle
    /// or a borrow of an object. To give it a buffer, move a [`Pinned`](crate::Pinned) in.
    pub fn blocking<R: Send>(self, action: impl FnOnce() -> R + Send + 'static) -> R {
        let heap = shared();
        let parked = Rc::new(Parked { stack: Stack::none(), owner: Some(std::thread::current().id()).into() });
        thread().stack.note_native_top();
        thread().stack.swap(&parked.stack);
        heap.stacks.waiting.borrow_mut().push(parked.clone());
        let _return = scopeguard::guard(heap.detach(), move |requests| {
            heap.attach();
            heap.stacks.waiting.borrow_mut().retain(|other| !Rc::ptr_eq(other, &parked));
            thread().stack.swap(&parked.stack);
            thread().request(requests);
        });
        action()
    }

    /// Forks the process, and returns the child's id, or `None` in the child. There the heap has only this thread: the
    /// others' stacks are no longer roots, and their coroutines cannot be resumed.
    ///
    /// # Safety
    /// As for `fork` itself: the child must need no other lock that another thread may have held.
    pub unsafe fn fork(self) -> io::Result<Option<u32>> {
        let (heap, this_thread) = (shared(), std::thread::current().id());
        let outside = crate::heap::with(|spaces| spaces.outside.clone());
        let (mut queue, _released) = (heap.lock.queue(), outside.released());
        // SAFETY: the caller's promise. The heap's own locks are held by this thread.
        match unsafe { libc::fork() } {
            -1 => return Err(io::Error::last_os_error()),
            0 => queue.next_ticket = queue.serving + 1,
            child => return Ok(Some(child as u32)),
        }
        let is_lost = |parked: &Rc<Parked>| parked.owner.get().is_some_and(|owner| owner != this_thread);
        heap.stacks.parked().into_iter().filter(is_lost).for_each(|parked| parked.stack.swap(&Stack::none()));
        heap.stacks.waiting.borrow_mut().retain(|parked| !is_lost(parked));
        Ok(None)
    }
}
