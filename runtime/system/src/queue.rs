//! `_queue`. Invariant: putting runs no Python code and never waits, so a finalizer or a signal handler may do it.

use sidewinder_builtins::class_get_item;
use sidewinder_calls::{Deadline, Lock, NANOSECONDS, to_nanoseconds};
use sidewinder_core::prelude::*;

#[object]
struct SimpleQueue {
    /// The newest is last.
    arrivals: List,
    /// The oldest is last.
    departures: List,
    /// Held while someone waits for an item.
    #[immutable]
    awaited: Lock,
}

sidewinder_core::builtin_handles!(SimpleQueue "_queue.SimpleQueue");

#[builtin(name = "_queue")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    let members = definitions![new, put, put_nowait, get, get_nowait, empty, qsize, class_get_item];
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<SimpleQueue>("_queue.SimpleQueue").weak(), members));
    module.keep_class(cx, Class::builtin(cx, ClassSpec::derived("_queue.Empty", Type::Exception), &[]));
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<SimpleQueue> {
    Ok(SimpleQueue::new_as(record_for::<SimpleQueue>(class)?, List::empty(), List::empty(), Lock::unowned()))
}

#[builtin]
fn put_nowait(this: SimpleQueue, #[named] item: Value) -> Result<()> {
    if this.awaited().count() > 0 {
        this.awaited().free();
    }
    this.arrivals().push(item)
}

#[builtin]
fn put(
    this: SimpleQueue,
    #[named] item: Value,
    #[named] block: Option<Value>,
    #[named] timeout: Option<Value>,
) -> Result<()> {
    // It has no limit to wait at.
    _ = (block, timeout);
    put_nowait(this, item)
}

#[builtin]
fn get_nowait(this: SimpleQueue) -> Result<Value> {
    if this.departures().length() == 0 {
        this.set_departures(List::from_slice(&this.arrivals().to_vec().into_iter().rev().collect::<Vec<_>>()));
        this.set_arrivals(List::empty());
    }
    let last = this
        .departures()
        .length()
        .checked_sub(1)
        .ok_or_else(|| Exception::blank(kept_class("Empty"), Tuple::new(&[])))?;
    let item = this.departures().get(last);
    this.departures().splice(last, 1, 0).and(Ok(item))
}

#[builtin]
fn get(cx: Cx, this: SimpleQueue, #[named] block: Option<bool>, #[named] timeout: Option<Value>) -> Result<Value> {
    let deadline = match present(timeout) {
        _ if block == Some(false) => return get_nowait(this),
        None => Deadline::NEVER,
        Some(seconds) => match to_nanoseconds(cx, seconds, NANOSECONDS)? {
            ..0 => return Err(Type::ValueError.error("'timeout' must be a non-negative number")),
            span => Deadline::after(span),
        },
    };
    while empty(this) && !deadline.has_passed() {
        this.awaited().set_count(1);
        this.awaited().wait_until(cx, deadline)?;
    }
    get_nowait(this)
}

#[builtin]
fn qsize(this: SimpleQueue) -> usize {
    this.arrivals().length() + this.departures().length()
}

#[builtin]
fn empty(this: SimpleQueue) -> bool {
    qsize(this) == 0
}
