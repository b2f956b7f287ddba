//! A lock between Python's threads. Invariant: a lock's state is changed only by the thread that has the heap, so taking a free
//! one is a plain store. One that must wait sleeps on a futex, which a signal interrupts, until a release rings it.

use crate::idling::Vigil;
use crate::{Deadline, NANOSECONDS};
use rustix::io::Errno;
use rustix::thread::futex;
use sidewinder_core::handle_signals;
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

#[object]
pub struct Lock {
    /// How often its owner has taken it.
    pub count: i64,
    pub owner: u64,
    /// A waiter that has lost once, and is handed the lock at the next release, or zero. Without that, an owner that lets the
    /// heap go only while it has the lock would starve the others.
    heir: u64,
    heir_process: u32,
    /// Counts releases. It exists once a thread has had to wait.
    bell: Option<Native<Arc<AtomicU32>>>,
}

sidewinder_core::builtin_handles!(Lock "_thread.lock");

/// When the handlers of signals that come during a wait run.
#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub enum Handlers {
    /// One that raises leaves the lock untaken.
    BeforeTaking,
    /// The same if the signal interrupts the wait. If a release ends it, they run once the lock is taken.
    AfterTaking,
    /// At the next poll. Nothing interrupts the wait.
    Later,
}

#[traced]
impl Lock {
    pub fn unowned() -> Lock {
        Lock::new(0, 0, 0, 0, None)
    }

    pub fn unowned_as(record: Record) -> Lock {
        Lock::new_as(record, 0, 0, 0, 0, None)
    }

    /// By this thread.
    pub fn is_owned(self) -> bool {
        self.count() > 0 && self.owner() == vm().thread().identity()
    }

    /// Says whether it was free.
    pub fn try_take(self) -> bool {
        if self.count() > 0 {
            return false;
        }
        self.set_count(1);
        self.set_owner(vm().thread().identity());
        true
    }

    /// `timeout` is in seconds, and negative for none.
    pub fn take(self, cx: Cx, timeout: f64, handlers: Handlers) -> Result<bool> {
        Ok(self.try_take() || timeout != 0.0 && self.compete(cx, timeout, handlers)?)
    }

    pub fn free(self) {
        self.set_count(0);
        if let Some(bell) = self.bell() {
            self.ring(bell);
        }
    }

    #[residual(writes(Lock.count, Lock.owner, Lock.heir))]
    fn ring(self, bell: Native<Arc<AtomicU32>>) {
        // After a fork, the heir is a thread of another process.
        if self.heir() != 0 && self.heir_process() == std::process::id() {
            self.set_count(1);
            self.set_owner(self.heir());
        }
        self.set_heir(0);
        bell.get().fetch_add(1, SeqCst);
        _ = futex::wake(bell.get(), futex::Flags::PRIVATE, i32::MAX as u32);
    }

    #[residual]
    fn compete(self, cx: Cx, timeout: f64, handlers: Handlers) -> Result<bool> {
        let (deadline, identity, mut has_lost) = (in_seconds(timeout), vm().thread().identity(), false);
        let mut vigil = Vigil::begin();
        let is_taken = loop {
            if self.count() == 0 || deadline.has_passed() {
                break self.try_take();
            }
            let is_heir = has_lost && self.heir() == 0;
            if is_heir {
                self.set_heir(identity);
                self.set_heir_process(std::process::id());
            }
            let waking = self.sleep(cx, deadline, vigil);
            if is_heir && self.heir() != identity {
                break true;
            } else if is_heir {
                self.set_heir(0);
            }
            vigil = attend(cx, waking, vigil, handlers)?;
            has_lost = true;
        };
        if handlers == Handlers::AfterTaking {
            handle_signals(cx)?;
        }
        Ok(is_taken)
    }
}

#[derive(Clone, Copy)]
enum Waking {
    ReleaseOrDeadline,
    Signal,
    NapEnded,
}

sidewinder_gc::root_as_nothing!(Waking);

#[collects]
fn attend(cx: Cx, waking: Waking, vigil: Vigil, handlers: Handlers) -> Result<Vigil> {
    match (waking, handlers) {
        (_, Handlers::Later) | (Waking::ReleaseOrDeadline, Handlers::AfterTaking) => {}
        // The thread that has ended the wait may have sent a signal first. The next poll could be outside the `try`.
        (Waking::ReleaseOrDeadline, Handlers::BeforeTaking) => handle_signals(cx)?,
        (Waking::Signal, _) => poll(cx)?,
        (Waking::NapEnded, _) => return vigil.after_nap(cx),
    }
    Ok(vigil)
}

fn in_seconds(timeout: f64) -> Deadline {
    if timeout < 0.0 { Deadline::NEVER } else { Deadline::after((timeout * NANOSECONDS as f64).ceil() as i64) }
}

#[collects]
impl Lock {
    /// Says whether it is free by the end, and does not take it. `timeout` is as for [`Lock::take`].
    pub fn wait(self, cx: Cx, timeout: f64) -> Result<bool> {
        self.wait_until(cx, in_seconds(timeout))
    }

    pub fn wait_until(self, cx: Cx, deadline: Deadline) -> Result<bool> {
        let mut vigil = Vigil::begin();
        while self.count() > 0 && !deadline.has_passed() {
            let waking = self.sleep(cx, deadline, vigil);
            vigil = attend(cx, waking, vigil, Handlers::BeforeTaking)?;
        }
        Ok(self.count() == 0)
    }

    /// Until the next release, at the longest.
    fn sleep(self, cx: Cx, deadline: Deadline, vigil: Vigil) -> Waking {
        let shared = self.bell().unwrap_or_else(|| Native::new(Arc::default()));
        self.set_bell(Some(shared));
        let bell = shared.get().clone();
        let rings = bell.load(SeqCst);
        let end = if deadline.is_never() { vigil.next_waking() } else { deadline };
        match blocking(cx, move || futex::wait(&bell, futex::Flags::PRIVATE, rings, end.timespec().as_ref())) {
            Err(Errno::INTR) => Waking::Signal,
            Err(Errno::TIMEDOUT) if deadline.is_never() => Waking::NapEnded,
            _ => Waking::ReleaseOrDeadline,
        }
    }
}
