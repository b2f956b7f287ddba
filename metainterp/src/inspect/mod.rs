//! Looking at the guest's active calls, wherever each is running.
//!
//! Invariant: each call that is not inlined has a [`Call`] on the native stack. While the machine or compiled code has
//! taken one over, that is its host, and stands for it and for all the calls that the host has made itself.

mod frames;
mod virtual_ref;
mod walk;

pub use frames::{FrameObject, call_position, frame_object};
pub(crate) use frames::{detach, leave};
pub(crate) use virtual_ref::MARK;
pub use virtual_ref::{VirtualRef, VirtualScope};

use crate::Frame;
use crate::machine::Machine;
use std::cell::Cell;
use std::ptr::{null, null_mut};

struct Call {
    caller: *const Call,
    frame: Frame,
    /// A reference, which never moves.
    code: u64,
    /// Of the instruction in progress, while the interpreter is the host.
    pc: Cell<usize>,
    host: Cell<Host>,
}

/// A machine, or one of two constants, in one word because every guest call writes it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Host(pub *mut Machine);

impl Host {
    const INTERPRETER: Host = Host(null_mut());
    pub const COMPILED: Host = Host(std::ptr::without_provenance_mut(1));
}

thread_local!(static INNERMOST: Cell<*const Call> = const { Cell::new(null()) });

/// The innermost first. None may be used after the function that asked has returned.
fn calls() -> impl Iterator<Item = &'static Call> {
    // SAFETY: each lies in a frame of `with_call` that is still active, or `forget_calls` has been called.
    unsafe { std::iter::successors(INNERMOST.get().as_ref(), |call| call.caller.as_ref()) }
}

/// The programs that they are running, which nothing else need keep alive.
pub(crate) fn active_programs() -> impl Iterator<Item = u64> {
    calls().map(|call| call.code)
}

/// A panic leaves some behind.
pub(crate) fn forget_calls() {
    INNERMOST.set(null());
}

#[inline(always)]
pub(crate) fn with_call<R>(frame: Frame, code: u64, pc: usize, action: impl FnOnce() -> R) -> R {
    let call = Call { caller: INNERMOST.get(), frame, code, pc: Cell::new(pc), host: Cell::new(Host::INTERPRETER) };
    INNERMOST.set(&raw const call);
    let result = action();
    INNERMOST.set(call.caller);
    result
}

/// The pc of the innermost call.
///
/// # Safety
/// There is one, and the reference is not used after it ends.
#[inline(always)]
pub(crate) unsafe fn innermost_pc() -> &'static Cell<usize> {
    // SAFETY: the caller's promise.
    unsafe { &(*INNERMOST.get()).pc }
}

/// Hands the innermost call over while `action` runs.
#[inline]
pub(crate) fn hosted_by<R>(host: Host, action: impl FnOnce() -> R) -> R {
    let call = calls().next().expect("a portal has been called");
    let outer = call.host.replace(host);
    let result = action();
    call.host.set(outer);
    result
}
