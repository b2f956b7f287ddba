//! What each Python thread has for itself, and the two places where another may take over.
//!
//! Invariant: the VM holds the state of the thread that has the heap. Whoever may let the heap go puts its own back after.

use crate::prelude::*;
use sidewinder_gc::Downcast;

#[object(old)]
pub struct Thread {
    #[immutable]
    pub identity: u64,
    /// The functions of `sys.settrace` and `sys.setprofile`, or `None`. Set them through the VM's [`Hooks`](crate::Hooks).
    pub trace: Value,
    pub profile: Value,
    /// What a hook itself does is not reported.
    pub is_in_hook: bool,
    /// What the crates above keep for each thread, by name.
    #[immutable]
    pub extensions: Dict,
}

impl Thread {
    pub fn with_identity(identity: u64) -> Thread {
        Thread::new(identity, NONE, NONE, false, Dict::empty())
    }

    /// The same as [`Vm::extension_or`](crate::Vm::extension_or), for this thread.
    pub fn extension_or<H: Downcast>(self, name: &str, make: impl FnOnce() -> H) -> H {
        self.extensions().name_or(name, make)
    }

    /// For a thread that has just entered the heap.
    pub fn begin(self) {
        Turn { thread: self, handled: NONE, inherited: NONE, native_depth: 0 }.resume();
    }
}

/// What must be put back once another thread, or another stack, has run.
#[derive(Clone, Copy, Root)]
pub struct Turn {
    thread: Thread,
    handled: Value,
    inherited: Value,
    native_depth: i64,
}

impl Turn {
    pub fn current() -> Turn {
        Turn {
            thread: vm().thread(),
            handled: vm().handled(),
            inherited: vm().inherited(),
            native_depth: NATIVE_DEPTH.get(),
        }
    }

    pub fn resume(self) {
        vm().set_thread(self.thread);
        vm().set_handled(self.handled);
        vm().set_inherited(self.inherited);
        NATIVE_DEPTH.set(self.native_depth);
    }
}

/// Lets other threads run during `action`. Use it in place of `cx.blocking`.
#[collects]
#[inline(always)]
pub fn blocking<R: Send>(cx: Cx, action: impl FnOnce() -> R + Send + 'static) -> R {
    let turn = Turn::current();
    let result = cx.blocking(action);
    turn.resume();
    result
}

/// Use it in place of `cx.run_finalizers`.
#[collects]
pub fn run_finalizers(cx: Cx) -> bool {
    let turn = Turn::current();
    let has_run_any = cx.run_finalizers();
    turn.resume();
    has_run_any
}

/// Where finalizers and signal handlers run, other threads get a turn, and a heap that is over its limit raises: before
/// each call and each turn of a loop. Compiled code leaves for the interpreter instead.
#[traced]
#[inline(always)]
pub fn poll(cx: Cx) -> Result<()> {
    if !tracing() && sidewinder_gc::poll_is_due() { serve_requests(cx) } else { Ok(()) }
}

#[residual]
#[cold]
#[inline(never)]
fn serve_requests(cx: Cx) -> Result<()> {
    // A finalizer would otherwise run the handlers, and what they raise would be ignored.
    handle_signals(cx)?;
    let turn = Turn::current();
    let room = cx.poll();
    turn.resume();
    room?;
    handle_signals(cx)
}

/// Unlike a poll it runs no finalizer, which might want a stream that the caller has locked.
#[collects]
pub fn handle_signals(cx: Cx) -> Result<()> {
    if sidewinder_gc::take_interrupt() { call_0(cx, vm().on_interrupt()).map(drop) } else { Ok(()) }
}
