//! `_multiprocessing` and `_posixshmem`: the semaphores and the memory that processes share by name.

use rustix::fd::IntoRawFd;
use rustix::fs::Mode;
use rustix::io::{self, Errno};
use rustix::shm;
use rustix::time::{ClockId, clock_gettime};
use sidewinder_calls::{CInt, Deadline, NANOSECONDS, NO_PATHS, OsPath, checked, last_error, system_call};
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::sync::Arc;

const RECURSIVE_MUTEX: i32 = 0;

#[builtin(name = "_multiprocessing")]
pub(crate) fn initialize_semaphores(cx: Cx, module: Module) {
    let members = definitions![
        new, rebuild, acquire, release, enter, exit, count, is_mine, value, is_zero, after_fork, handle, kind,
        maxvalue, name,
    ];
    let class = Class::builtin(cx, ClassSpec::of::<SemLock>("_multiprocessing.SemLock"), members);
    class.set_own(cx, Str::interned("SEM_VALUE_MAX"), Some(Value::from_i32(i32::MAX)));
    module.add_class(cx, class);
    module.add(cx, "flags", Dict::empty().value());
    module.define(cx, definitions![sem_unlink]);
}

#[builtin(name = "_posixshmem")]
pub(crate) fn initialize_memory(cx: Cx, module: Module) {
    module.define(cx, definitions![shm_open, shm_unlink]);
}

/// One that is open.
struct Semaphore(*mut libc::sem_t);

// SAFETY: a semaphore is made to be used from any thread.
unsafe impl Send for Semaphore {}
// SAFETY: as above.
unsafe impl Sync for Semaphore {}

impl Semaphore {
    /// It is created if it is given a value.
    fn open(name: OsPath, initial: Option<i32>) -> Result<Semaphore> {
        let flags = if initial.is_some() { libc::O_CREAT | libc::O_EXCL } else { 0 };
        // SAFETY: it only reads the name.
        let opened = unsafe { libc::sem_open(name.to_c().as_ptr(), flags, 0o600, initial.unwrap_or(0)) };
        checked(last_error(-i32::from(opened == libc::SEM_FAILED))).map(|_| Semaphore(opened))
    }

    fn value(&self) -> i32 {
        let mut value = 0;
        // SAFETY: it is open.
        unsafe { libc::sem_getvalue(self.0, &raw mut value) };
        value.max(0)
    }

    fn post(&self) -> io::Result<i32> {
        // SAFETY: it is open.
        last_error(unsafe { libc::sem_post(self.0) })
    }

    fn take(&self, deadline: Deadline) -> io::Result<bool> {
        // SAFETY: it is open, and the time is only read.
        let outcome = last_error(unsafe {
            match deadline.timespec().map(|left| clock_gettime(ClockId::Realtime) + left) {
                Some(end) => libc::sem_timedwait(self.0, &libc::timespec { tv_sec: end.tv_sec, tv_nsec: end.tv_nsec }),
                None => libc::sem_wait(self.0),
            }
        });
        if outcome == Err(Errno::TIMEDOUT) { Ok(false) } else { outcome.and(Ok(true)) }
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: it is open, and no thread waits for it, since one that does has a reference.
        unsafe { libc::sem_close(self.0) };
    }
}

#[object]
struct SemLock {
    #[immutable]
    semaphore: Native<Arc<Semaphore>>,
    #[immutable]
    kind: i32,
    #[immutable]
    greatest: i32,
    /// `None` if it has been unlinked.
    #[immutable]
    name: Option<Str>,
    /// How often this process has taken it, and which thread did so last.
    count: i64,
    owner: u64,
}

sidewinder_core::builtin_handles!(SemLock "_multiprocessing.SemLock");

#[builtin(static_method, name = "__new__")]
fn new(
    cx: Cx,
    class: Class,
    #[named] kind_: CInt,
    #[named] value_: CInt,
    #[named] maxvalue_: CInt,
    #[named] name_: Str,
    #[named] unlink: bool,
) -> Result<SemLock> {
    if !(0..=1).contains(&kind_.number) {
        return Err(Type::ValueError.error("unrecognized kind"));
    }
    let path = OsPath::convert(cx, name_.value())?;
    let semaphore = Native::new(Arc::new(Semaphore::open(path, Some(value_.number))?));
    if unlink {
        sem_unlink(path)?;
    }
    Ok(SemLock::new_as(
        record_for::<SemLock>(class)?,
        semaphore,
        kind_.number,
        maxvalue_.number,
        Some(name_).filter(|_| !unlink),
        0,
        0,
    ))
}

#[builtin(class_method, name = "_rebuild")]
fn rebuild(this: Class, _handle: Value, sort: CInt, greatest: CInt, path: OsPath) -> Result<SemLock> {
    let semaphore = Native::new(Arc::new(Semaphore::open(path, None)?));
    Ok(SemLock::new_as(
        record_for::<SemLock>(this)?,
        semaphore,
        sort.number,
        greatest.number,
        Str::of(path.given),
        0,
        0,
    ))
}

#[builtin]
fn sem_unlink(path: OsPath) -> Result<()> {
    // SAFETY: it only reads the name.
    checked(last_error(unsafe { libc::sem_unlink(path.to_c().as_ptr()) })).map(drop)
}

#[builtin]
fn acquire(cx: Cx, this: SemLock, #[named] block: Option<bool>, #[named] timeout: Option<Value>) -> Result<bool> {
    if this.kind() != RECURSIVE_MUTEX || !is_mine(this) {
        let deadline = match present(timeout) {
            _ if block == Some(false) => Deadline::after(0),
            Some(seconds) => Deadline::after((to_float(cx, seconds)?.max(0.0) * NANOSECONDS as f64) as i64),
            None => Deadline::NEVER,
        };
        let semaphore = this.semaphore().get().clone();
        if !system_call(cx, NO_PATHS, move || semaphore.take(deadline))? {
            return Ok(false);
        }
    }
    this.set_count(this.count() + 1);
    this.set_owner(vm().thread().identity());
    Ok(true)
}

#[builtin]
fn release(this: SemLock) -> Result<()> {
    if this.kind() == RECURSIVE_MUTEX && !is_mine(this) {
        return Err(Type::AssertionError.error("attempt to release recursive lock not owned by thread"));
    } else if this.kind() != RECURSIVE_MUTEX && value(this) >= this.greatest().into() {
        return Err(Type::ValueError.error("semaphore or lock released too many times"));
    } else if this.kind() != RECURSIVE_MUTEX || this.count() == 1 {
        checked(this.semaphore().get().post())?;
    }
    this.set_count(this.count() - 1);
    Ok(())
}

#[builtin(name = "__enter__")]
fn enter(cx: Cx, this: SemLock) -> Result<bool> {
    acquire(cx, this, None, None)
}

#[builtin(name = "__exit__")]
fn exit(this: SemLock, _details: Args) -> Result<()> {
    release(this)
}

#[builtin(name = "_count")]
fn count(this: SemLock) -> i64 {
    this.count()
}

#[builtin(name = "_is_mine")]
fn is_mine(this: SemLock) -> bool {
    this.count() > 0 && this.owner() == vm().thread().identity()
}

#[builtin(name = "_get_value")]
fn value(this: SemLock) -> i64 {
    this.semaphore().get().value().into()
}

#[builtin(name = "_is_zero")]
fn is_zero(this: SemLock) -> bool {
    value(this) == 0
}

#[builtin(name = "_after_fork")]
fn after_fork(this: SemLock) {
    this.set_count(0);
}

#[builtin(getter)]
fn handle(this: SemLock) -> i64 {
    this.semaphore().get().0 as i64
}

#[builtin(getter)]
fn kind(this: SemLock) -> i64 {
    this.kind().into()
}

#[builtin(getter)]
fn maxvalue(this: SemLock) -> i64 {
    this.greatest().into()
}

#[builtin(getter)]
fn name(this: SemLock) -> Option<Str> {
    this.name()
}

#[builtin]
fn shm_open(cx: Cx, #[named] path: OsPath, #[named] flags: CInt, #[named] mode: Option<CInt>) -> Result<i64> {
    let (text, flags) = (path.to_c(), shm::OFlags::from_bits_retain(flags.number as u32));
    let mode = Mode::from_bits_retain(CInt::or(mode, 0o777) as u32);
    Ok(system_call(cx, path.alone(), move || shm::open(&text, flags, mode))?.into_raw_fd().into())
}

#[builtin]
fn shm_unlink(cx: Cx, path: OsPath) -> Result<()> {
    let text = path.to_c();
    system_call(cx, path.alone(), move || shm::unlink(&text))
}
