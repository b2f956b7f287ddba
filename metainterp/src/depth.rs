//! The limit on the depth of guest calls. Invariant: it counts the same calls in every mode, inlined or not.

use crate::hints::intrinsics;
use crate::jit::jit;
use crate::stage;
use sidewinder_gc::raw::{for_each_stack, thread};

intrinsics! {
    /// Whether the guest may go one call deeper. Portals use up [`set_call_limit`], alike in
    /// every mode. It is also false when a stack is nearly full.
    pub fn can_call[]() -> bool { thread().stack.calls_left.get() > 0 && stacks_have_room() } staged { stage::twins::can_call() }

    /// For recursion that does not count as a guest call. How deep it gets depends on the mode.
    pub fn stacks_have_room[]() -> bool { thread().stack.has_room() } staged { stage::twins::stacks_have_room() }
}

/// How many calls may be active at once.
pub fn call_limit() -> i64 {
    jit().call_limit.get()
}

/// The engine's stack, not this, is the limit when it is above
/// [`Options::MAX_CALL_DEPTH`](crate::Options::MAX_CALL_DEPTH). A function that calls this must take `cx`, so that
/// compiled code sees the change.
pub fn set_call_limit(limit: i64) {
    let change = effective(limit) - effective(jit().call_limit.replace(limit));
    // SAFETY: it only counts.
    unsafe {
        for_each_stack(|| {
            add_calls_left(change);
            allow_stack_for(limit);
        })
    };
}

/// For a thread that has just entered the engine.
pub(crate) fn start_counting(limit: i64) {
    thread().stack.calls_left.set(effective(limit));
    allow_stack_for(limit);
}

fn effective(limit: i64) -> i64 {
    limit.clamp(0, crate::Options::MAX_CALL_DEPTH)
}

/// Recursion that counts no calls is stopped only by the stack, which must not take all the machine's memory first.
fn allow_stack_for(limit: i64) {
    const LEAST: usize = 128 << 20;
    const PER_CALL: usize = 16 << 10;
    thread().stack.allow_native(LEAST + effective(limit) as usize * PER_CALL);
}

/// How many calls are active. A coroutine starts with those of whoever first resumes it.
pub fn call_depth() -> i64 {
    effective(call_limit()) - thread().stack.calls_left.get()
}

#[inline(always)]
pub(crate) fn add_calls_left(change: i64) {
    thread().stack.calls_left.set(thread().stack.calls_left.get() + change);
}
