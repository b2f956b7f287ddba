//! The interpreter's poll. Invariant: every cycle in compiled code leaves for the interpreter while one is due, so a trace
//! has nothing to do here.

use crate::{traced, tracing};
use sidewinder_gc::OutOfMemory;

/// `cx.poll()`, for traced code. Call it before each `back_edge!()` and each call of a portal. Without it no finalizer runs,
/// no thread gets a turn, and compiled code is slow once either is waiting.
#[traced]
#[inline(always)]
pub fn poll(cx: Cx) -> Result<(), OutOfMemory> {
    if tracing() { Ok(()) } else { cx.poll() }
}
