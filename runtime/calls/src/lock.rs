//! A lock between Python's threads. Invariant: a lock's state is changed only by the thread that has the heap, so taking a free
//! one is a plain store. One that must wait sleeps on a futex, which a signal interrupts, until a release rings it.

use crate::{Deadline, NANOSECONDS};
use rustix::io::Errno;
use rustix::thread::futex;
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

#[object]
pub struct Lock {
    /// How often its owner has taken it.
    pub count: i64,
    pub owner: u64,
    /// Counts releases. It exists once a thread has had to wait.
    bell: Option<Native<Arc<AtomicU32>>>,
}

sidewinder_core::builtin_handles!(Lock "_thread.lock");

#[traced]
impl Lock {
    pub fn unowned() -> Lock {
        Lock::new(0, 0, None)
    }

    pub fn unowned_as(record: Record) -> Lock {
        Lock::new_as(record, 0, 0, None)
    }

    /// By this thread.
    pub fn is_owned(self) -> bool {
        self.count() > 0 && self.owner() == vm().thread().identity()
    }

    /// `timeout` is in seconds, and negative for none.
    pub fn take(self, cx: Cx, timeout: f64) -> Result<bool> {
        let is_free = self.count() == 0 || timeout != 0.0 && self.wait(cx, timeout)?;
        if is_free {
            self.set_count(1);
            self.set_owner(vm().thread().identity());
        }
        Ok(is_free)
    }

    pub fn free(self) {
        self.set_count(0);
        if let Some(bell) = self.bell() {
            ring(bell);
        }
    }

    /// Says whether it is free by the end.
    #[residual]
    pub fn wait(self, cx: Cx, timeout: f64) -> Result<bool> {
        self.wait_until(cx, Deadline::after((timeout * NANOSECONDS as f64).ceil() as i64))
    }
}

#[collects]
impl Lock {
    pub fn wait_until(self, cx: Cx, deadline: Deadline) -> Result<bool> {
        while self.count() > 0 {
            if deadline.has_passed() {
                return Ok(false);
            }
            let bell = self.bell().unwrap_or_else(|| Native::new(Arc::default()));
            self.set_bell(Some(bell));
            let (bell, left) = (bell.get().clone(), deadline.timespec());
            let rings = bell.load(SeqCst);
            if blocking(cx, move || futex::wait(&bell, futex::Flags::PRIVATE, rings, left.as_ref())) == Err(Errno::INTR)
            {
                poll(cx)?;
            }
        }
        Ok(true)
    }
}

#[residual(writes())]
fn ring(bell: Native<Arc<AtomicU32>>) {
    bell.get().fetch_add(1, SeqCst);
    _ = futex::wake(bell.get(), futex::Flags::PRIVATE, i32::MAX as u32);
}
