//! Making a thread stop at its next poll, from another thread or from a signal handler.
//!
//! Invariant: an [`Interrupter`] points to its thread's state only while that thread lives, and the thread does not end while
//! one is being used.

use crate::thread::{INTERRUPTED, thread};
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicUsize, Ordering::SeqCst};

struct Target {
    poll: AtomicPtr<AtomicU8>,
    users: AtomicUsize,
}

/// Interrupts the thread that made it, in compiled code too.
#[derive(Clone)]
pub struct Interrupter(Arc<Target>);

struct Registration(Interrupter);

thread_local!(static REGISTRATION: Registration = Registration(Interrupter(Arc::new(Target {
    poll: AtomicPtr::new((&raw const thread().poll).cast_mut()),
    users: AtomicUsize::new(0),
}))));

impl Drop for Registration {
    fn drop(&mut self) {
        let target = &self.0.0;
        target.poll.store(std::ptr::null_mut(), SeqCst);
        while target.users.load(SeqCst) > 0 {
            std::thread::yield_now();
        }
    }
}

impl Interrupter {
    /// It may be sent to another thread, and outlive this one.
    pub fn of_this_thread() -> Interrupter {
        REGISTRATION.with(|registration| registration.0.clone())
    }

    /// A poll is due from now until the thread calls [`take_interrupt`]. It takes no lock, so a signal handler may call it.
    pub fn interrupt(&self) {
        self.0.users.fetch_add(1, SeqCst);
        // SAFETY: the module's invariant.
        if let Some(poll) = unsafe { self.0.poll.load(SeqCst).as_ref() } {
            poll.fetch_or(INTERRUPTED, SeqCst);
        }
        self.0.users.fetch_sub(1, SeqCst);
    }
}

/// Whether this thread has been interrupted since it last asked. An interpreter that can be asks at each poll.
#[inline]
pub fn take_interrupt() -> bool {
    thread().take_requests(INTERRUPTED) != 0
}
