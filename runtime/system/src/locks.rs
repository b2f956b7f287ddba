//! `_thread.lock` and `RLock`. Invariant: a lock's state is changed only by the thread that has the heap, so taking a free
//! one is a plain store. One that must wait sleeps on a futex, which a signal interrupts, until a release rings it.

use rustix::io::Errno;
use rustix::thread::futex;
use sidewinder_builtins::address;
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

pub(crate) const TIMEOUT_MAX: f64 = 9_223_372_036.0;

#[object]
pub(crate) struct Lock {
    /// How often its owner has taken it.
    pub count: i64,
    owner: u64,
    /// Counts releases. It exists once a thread has had to wait.
    bell: Option<Native<Arc<AtomicU32>>>,
}

sidewinder_core::builtin_handles!(Lock "_thread.lock");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let shared = definitions![new, locked, reset];
    let plain = Class::builtin(cx, ClassSpec::of::<Lock>("_thread.lock").sealed().weak(), shared);
    plain.define(cx, definitions![acquire, enter, release, exit, repr]);
    module.add_class(cx, plain);
    module.add(cx, "LockType", plain.value());
    let reentrant = Class::builtin(cx, ClassSpec::of::<Lock>("_thread.RLock").weak(), shared);
    reentrant.define(cx, definitions![acquire_again, enter_again, release_once, exit_once, reentrant_repr]);
    reentrant.define(cx, definitions![is_owned, recursion_count, release_save, acquire_restore]);
    module.add_class(cx, reentrant);
    module.define(cx, definitions![allocate_lock]);
}

#[traced]
impl Lock {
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
        let deadline = Deadline((timeout >= 0.0).then(|| Instant::now() + Duration::from_secs_f64(timeout)));
        while self.count() > 0 {
            let left = deadline.0.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if left == Some(Duration::ZERO) {
                return Ok(false);
            }
            let bell = self.bell().unwrap_or_else(|| Native::new(Arc::default()));
            self.set_bell(Some(bell));
            let (bell, left) = (bell.get().clone(), left.and_then(|left| futex::Timespec::try_from(left).ok()));
            let rings = bell.load(SeqCst);
            if blocking(cx, move || futex::wait(&bell, futex::Flags::PRIVATE, rings, left.as_ref())) == Err(Errno::INTR)
            {
                poll(cx)?;
            }
        }
        Ok(true)
    }
}

#[derive(Clone, Copy)]
struct Deadline(Option<Instant>);

sidewinder_gc::root_as_nothing!(Deadline);

#[residual(writes())]
fn ring(bell: Native<Arc<AtomicU32>>) {
    bell.get().fetch_add(1, SeqCst);
    _ = futex::wake(bell.get(), futex::Flags::PRIVATE, i32::MAX as u32);
}

#[traced]
fn patience(may_wait: Option<bool>, timeout: Option<f64>) -> Result<f64> {
    let (may_wait, timeout) = (may_wait.unwrap_or(true), timeout.unwrap_or(-1.0));
    if timeout == -1.0 {
        Ok(if may_wait { timeout } else { 0.0 })
    } else if !may_wait {
        Err(Type::ValueError.fixed_error("can't specify a timeout for a non-blocking call"))
    } else if timeout > TIMEOUT_MAX {
        Err(Type::OverflowError.fixed_error("timeout value is too large"))
    } else if timeout >= 0.0 {
        Ok(timeout)
    } else {
        Err(Type::ValueError.fixed_error("timeout value must be a non-negative number"))
    }
}

#[builtin(traced)]
pub(crate) fn allocate_lock() -> Lock {
    Lock::new(0, 0, None)
}

#[builtin(traced, static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Lock> {
    if promote(class).layout() != class_for::<Lock>().layout() {
        return Err(Type::TypeError.fixed_error("__new__() takes a class of locks"));
    }
    Ok(Lock::new_as(class.instance_record(), 0, 0, None))
}

#[builtin(traced)]
fn locked(this: Lock) -> bool {
    this.count() > 0
}

#[builtin(name = "_at_fork_reinit")]
fn reset(this: Lock) {
    this.free();
}

#[builtin(traced)]
fn acquire(cx: Cx, this: Lock, #[named] blocking_: Option<bool>, #[named] timeout: Option<f64>) -> Result<bool> {
    this.take(cx, patience(blocking_, timeout)?)
}

#[builtin(traced, name = "__enter__")]
fn enter(cx: Cx, this: Lock) -> Result<bool> {
    this.take(cx, -1.0)
}

#[builtin(traced)]
fn release(this: Lock) -> Result<()> {
    if this.count() == 0 {
        return Err(Type::RuntimeError.fixed_error("release unlocked lock"));
    }
    this.free();
    Ok(())
}

#[builtin(traced, name = "__exit__")]
fn exit(this: Lock, _details: Args) -> Result<()> {
    release(this)
}

fn state(lock: Lock) -> String {
    let class = class_of(lock.value());
    let name = if class.is_builtin() { format!("_thread.{}", class.name()) } else { class.name().to_string() };
    format!("{}locked {name} object", if lock.count() > 0 { "" } else { "un" })
}

#[builtin(name = "__repr__")]
fn repr(this: Lock) -> Str {
    format!("<{} at {}>", state(this), address(this.value())).into()
}

#[builtin(name = "__repr__")]
fn reentrant_repr(this: Lock) -> Str {
    let owner = if this.count() > 0 { this.owner() } else { 0 };
    format!("<{} owner={owner} count={} at {}>", state(this), this.count(), address(this.value())).into()
}

#[builtin(traced, name = "_is_owned")]
fn is_owned(this: Lock) -> bool {
    this.count() > 0 && this.owner() == vm().thread().identity()
}

#[builtin(name = "_recursion_count")]
fn recursion_count(this: Lock) -> i64 {
    if is_owned(this) { this.count() } else { 0 }
}

#[builtin(traced, name = "acquire")]
fn acquire_again(cx: Cx, this: Lock, #[named] blocking_: Option<bool>, #[named] timeout: Option<f64>) -> Result<bool> {
    let timeout = patience(blocking_, timeout)?;
    if !is_owned(this) {
        return this.take(cx, timeout);
    }
    this.set_count(this.count() + 1);
    Ok(true)
}

#[builtin(traced, name = "__enter__")]
fn enter_again(cx: Cx, this: Lock) -> Result<bool> {
    acquire_again(cx, this, None, None)
}

#[builtin(traced, name = "release")]
fn release_once(this: Lock) -> Result<()> {
    if !is_owned(this) {
        return Err(Type::RuntimeError.fixed_error("cannot release un-acquired lock"));
    }
    if this.count() > 1 {
        this.set_count(this.count() - 1)
    } else {
        this.free()
    }
    Ok(())
}

#[builtin(traced, name = "__exit__")]
fn exit_once(this: Lock, _details: Args) -> Result<()> {
    release_once(this)
}

#[builtin(name = "_release_save")]
fn release_save(this: Lock) -> Result<Tuple> {
    if this.count() == 0 {
        return Err(Type::RuntimeError.error("cannot release un-acquired lock"));
    }
    let saved = Tuple::pair(from_i64(this.count()), from_i64(this.owner() as i64));
    this.free();
    Ok(saved)
}

#[builtin(name = "_acquire_restore")]
fn acquire_restore(cx: Cx, this: Lock, saved: Tuple) -> Result<()> {
    let count = to_index(cx, get_item(cx, saved.value(), from_length(0))?)?;
    this.take(cx, -1.0).map(|_| this.set_count(count.max(1)))
}
