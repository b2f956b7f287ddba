//! `_thread.lock` and `RLock`.

use sidewinder_builtins::address;
use sidewinder_calls::{Handlers, Lock};
use sidewinder_core::handle_signals;
use sidewinder_core::prelude::*;

pub(crate) const TIMEOUT_MAX: f64 = 9_223_372_036.0;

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
    Lock::unowned()
}

#[builtin(traced, static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Lock> {
    if promote(class).layout() != class_for::<Lock>().layout() {
        return Err(Type::TypeError.fixed_error("__new__() takes a class of locks"));
    }
    Ok(Lock::unowned_as(class.instance_record()))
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
    this.take(cx, patience(blocking_, timeout)?, Handlers::AfterTaking)
}

#[builtin(traced, name = "__enter__")]
fn enter(cx: Cx, this: Lock) -> Result<bool> {
    this.take(cx, -1.0, Handlers::BeforeTaking)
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
    this.is_owned()
}

#[builtin(name = "_recursion_count")]
fn recursion_count(this: Lock) -> i64 {
    if is_owned(this) { this.count() } else { 0 }
}

#[builtin(traced, name = "acquire")]
fn acquire_again(cx: Cx, this: Lock, #[named] blocking_: Option<bool>, #[named] timeout: Option<f64>) -> Result<bool> {
    take_again(cx, this, patience(blocking_, timeout)?, Handlers::AfterTaking)
}

#[traced]
fn take_again(cx: Cx, this: Lock, timeout: f64, handlers: Handlers) -> Result<bool> {
    if !is_owned(this) {
        return this.take(cx, timeout, handlers);
    }
    this.set_count(this.count() + 1);
    Ok(true)
}

#[builtin(traced, name = "__enter__")]
fn enter_again(cx: Cx, this: Lock) -> Result<bool> {
    take_again(cx, this, -1.0, Handlers::BeforeTaking)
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
    // The `with` around a condition's `wait` releases the lock however that ends.
    this.take(cx, -1.0, Handlers::Later)?;
    this.set_count(count.max(1));
    handle_signals(cx)
}
