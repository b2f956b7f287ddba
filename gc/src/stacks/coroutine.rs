//! Coroutines: functions with stacks of their own, which can be suspended from any depth, even of compiled code.
//!
//! Invariant: resuming one swaps its parked stack with the thread's, and so does suspending it. So a coroutine that is
//! running holds the stack of whoever resumed it, and its own stack holds it.

use super::{Parked, Stack};
use crate::address_space::Reservation;
use crate::collect::Visitor;
use crate::cx::{Cx, Entry};
use crate::heap::shared;
use crate::thread::thread;
use crate::{ExternalMemory, Root, Scan, Traced, Value, object};
use corosensei::stack::{DefaultStack, Stack as _};
use corosensei::{CoroutineResult, Yielder};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::{fmt, io};

/// Of the native stack, beyond its limit: room for the tracer, the compiler and a collection.
const NATIVE_RESERVE: usize = 1 << 20;
/// About what the stacks of a shallow coroutine cost.
const USUAL_COST: usize = 64 << 10;

struct Fiber {
    parked: Rc<Parked>,
    /// It is borrowed while it runs.
    context: RefCell<corosensei::Coroutine<Value, Value, Value>>,
    /// It lies on the coroutine's own stack, once that has started.
    yielder: Cell<*const Yielder<Value, Value>>,
    _memory: (Reservation, ExternalMemory),
}

impl Drop for Fiber {
    fn drop(&mut self) {
        // SAFETY: nothing outside refers to its frames. It was suspended in a call that passes `cx`, which no closure may
        // make, so no scoped guard is among them. Unwinding is no option, since some frames may be compiled code.
        unsafe { self.context.get_mut().force_reset() };
    }
}

struct Payload(Rc<Fiber>);

// SAFETY: a coroutine's references are all in its stack.
unsafe impl Scan for Payload {
    fn scan(&mut self, visitor: &mut Visitor) {
        self.0.parked.stack.scan(visitor);
    }
}

/// One that becomes unreachable while it is suspended is freed without being unwound, so its frames' destructors do not
/// run. To have them run, finish it from a finalizer.
#[object(old, sealed)]
pub struct Coroutine {
    #[immutable]
    payload: Traced<Payload>,
}

/// How a [`Coroutine`] has given control back.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Root)]
pub enum Resumed {
    /// It can be resumed again.
    Suspended(Value),
    /// It has finished.
    Returned(Value),
}

/// Why a [`Coroutine`] cannot be resumed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum NotResumable {
    /// It is, or is waiting for one that it has resumed.
    Running,
    /// It has returned.
    Finished,
    /// A coroutine stays on the thread that first resumed it.
    OtherThread,
}

impl fmt::Display for NotResumable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            NotResumable::Running => "the coroutine is running already",
            NotResumable::Finished => "the coroutine has finished",
            NotResumable::OtherThread => "the coroutine belongs to another thread",
        })
    }
}

impl std::error::Error for NotResumable {}

impl Coroutine {
    /// `body` gets what the first [`resume`](Coroutine::resume) is given. Its native stack and its stack of values have
    /// `stack_size` bytes each, of which only the part in use costs memory. Fails if the system refuses them.
    pub fn create(body: Entry<Value, Value>, stack_size: usize) -> io::Result<Coroutine> {
        if !shared().stacks.has_room_for_coroutine() {
            return Err(io::Error::new(io::ErrorKind::OutOfMemory, "the process has too many mappings"));
        }
        let (stack, values) = Stack::new(stack_size)?;
        let native = DefaultStack::new(stack_size.next_multiple_of(NATIVE_RESERVE) + NATIVE_RESERVE)?;
        stack.native_floor.set(native.limit().get() + NATIVE_RESERVE);
        stack.native_base.set(native.base().get());
        stack.allow_native(usize::MAX);
        let context = corosensei::Coroutine::with_stack(native, move |yielder, first| {
            Coroutine::current().expect("it is running").fiber().yielder.set(yielder);
            // SAFETY: the stack that resumed it is parked, and this one holds nothing else.
            body.call(unsafe { Cx::assume() }, first)
        });
        let parked = Rc::new(Parked { stack, owner: Cell::new(None) });
        shared().stacks.add_coroutine(&parked);
        let (yielder, memory) = (Cell::new(std::ptr::null()), (values, ExternalMemory::new(USUAL_COST)));
        let fiber = Fiber { parked, context: RefCell::new(context), yielder, _memory: memory };
        Ok(Coroutine::new(Traced::new(Payload(Rc::new(fiber)))))
    }

    /// The innermost one that is running.
    pub fn current() -> Option<Coroutine> {
        Coroutine::of(thread().stack.coroutine.get())
    }

    /// It lives as long as the coroutine, which is old, and so needs no rooting while it runs.
    fn fiber<'a>(self) -> &'a Fiber {
        // SAFETY: see above.
        self.payload().with(|payload| unsafe { &*Rc::as_ptr(&payload.0) })
    }

    fn swap_stacks(self) {
        self.payload().with_mut(|payload| thread().stack.swap(&payload.0.parked.stack));
    }

    /// Runs it until it suspends or returns. `sent` is what its [`suspend`](Coroutine::suspend) returns.
    pub fn resume(self, _: Cx, sent: Value) -> Result<Resumed, NotResumable> {
        let (Fiber { parked, context, .. }, this_thread) = (self.fiber(), std::thread::current().id());
        if parked.owner.get().is_some_and(|owner| owner != this_thread) {
            return Err(NotResumable::OtherThread);
        }
        let mut context = context.try_borrow_mut().map_err(|_| NotResumable::Running)?;
        if context.done() {
            return Err(NotResumable::Finished);
        } else if parked.owner.replace(Some(this_thread)).is_none() {
            parked.stack.calls_left.set(thread().stack.calls_left.get());
            parked.stack.coroutine.set(self.value());
        }
        thread().stack.note_native_top();
        self.swap_stacks();
        let ending = scopeguard::guard((), |()| {
            // A panic leaves records and frames behind.
            thread().stack.swap(&Stack::none());
            self.swap_stacks();
        });
        Ok(match context.resume(sent) {
            CoroutineResult::Return(result) => Resumed::Returned(result),
            CoroutineResult::Yield(value) => {
                scopeguard::ScopeGuard::into_inner(ending);
                self.swap_stacks();
                Resumed::Suspended(value)
            }
        })
    }

    /// Hands `value` to whoever resumed the innermost coroutine, and returns what it is next resumed with. `None` if no
    /// coroutine is running.
    pub fn suspend(_: Cx, value: Value) -> Option<Value> {
        // SAFETY: it is running, so it has started, and this is its stack.
        Some(unsafe { &*Coroutine::current()?.fiber().yielder.get() }.suspend(value))
    }
}
