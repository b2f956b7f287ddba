//! Looking at the guest's active calls, wherever each is running.
//!
//! Invariant: each call that is not inlined has a [`Call`] on the shadow stack. While the machine or compiled code has
//! taken one over, that is its host, and stands for it and for all the calls that the host has made itself.

mod frames;
mod virtual_ref;
mod walk;

pub use frames::{FrameObject, call_position, existing_frame_object, frame_object};
pub(crate) use frames::{detach, leave};
pub(crate) use virtual_ref::MARK;
pub use virtual_ref::{VirtualRef, VirtualScope};

use crate::Frame;
use crate::machine::Machine;
use crate::portal::{PortalInfo, Position};
use crate::statistics::Abort;
use sidewinder_gc::Value;
use sidewinder_gc::raw::Checkpoint;
use std::cell::Cell;
use std::ptr::null_mut;

/// Its floor is the start of its frame.
type Call = Checkpoint<CallState>;

struct CallState {
    portal: &'static PortalInfo,
    frame_length: usize,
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

/// The innermost first. None may be used after the function that asked has returned.
#[inline(always)]
fn calls() -> impl Iterator<Item = &'static Call> {
    // SAFETY: only `with_call` makes checkpoints, and see above.
    unsafe { Checkpoint::all() }
}

#[inline(always)]
pub(crate) fn with_call<R>(frame: Frame, Position { portal, code, pc }: Position, action: impl FnOnce() -> R) -> R {
    let state = CallState { portal, frame_length: frame.len(), pc: Cell::new(pc), host: Cell::new(Host::INTERPRETER) };
    // SAFETY: a portal is given no borrow and no frame but its own, so only `walk` reaches what lies below.
    unsafe { Checkpoint::during(frame.address() as *mut Value, Value::from_bits(code), state, action) }
}

fn position_of(call: &Call) -> Position {
    Position { portal: call.data.portal, code: call.program.bits(), pc: call.data.pc.get() }
}

/// The innermost call that is not inlined, and whether compiled code has it. A signal handler may ask.
pub(crate) fn innermost_call() -> Option<(Position, bool)> {
    calls().next().map(|call| (position_of(call), call.data.host.get() == Host::COMPILED))
}

/// The guest's instruction in progress, inlined or not.
pub(crate) fn current_position(cx: sidewinder_gc::raw::Cx) -> Option<Position> {
    walk::find_call(cx, |found| Some(found.position))
}

/// Drops the recordings that are in progress on this stack. Each keeps alive all that it has seen, so call this before a
/// collection whose outcome the guest will look at.
pub fn abandon_recordings(_: sidewinder_gc::raw::Cx) {
    let hosts = calls().map(|call| call.data.host.get());
    for Host(machine) in hosts.filter(|host| ![Host::INTERPRETER, Host::COMPILED].contains(host)) {
        // SAFETY: it is waiting for a call, and meanwhile is reached only through this pointer.
        unsafe { &mut *machine }.abort(&Abort::Collection);
    }
}

/// The pc of the innermost call.
///
/// # Safety
/// There is one, and the reference is not used after it ends.
#[inline(always)]
pub(crate) unsafe fn innermost_pc() -> &'static Cell<usize> {
    // SAFETY: the caller's promise.
    &unsafe { calls().next().unwrap_unchecked() }.data.pc
}

/// What the hidden slot of the innermost call holds, if the interpreter is running that call.
#[inline(always)]
fn interpreted_hidden_slot() -> Option<Value> {
    let call = calls().next().filter(|call| call.data.host.get() == Host::INTERPRETER)?;
    // SAFETY: its floor is the start of its frame, which the hidden slot follows.
    Some(unsafe { call.floor.add(call.data.frame_length).read() })
}

/// Hands the innermost call over while `action` runs.
#[inline]
pub(crate) fn hosted_by<R>(host: Host, action: impl FnOnce() -> R) -> R {
    let call = &calls().next().expect("a portal has been called").data;
    let outer = call.host.replace(host);
    let result = action();
    call.host.set(outer);
    result
}
