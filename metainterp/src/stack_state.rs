//! What the JIT has in progress on one stack. Invariant: only that stack holds it, so it goes with a coroutine that is freed
//! while it is suspended, although nothing unwinds.

use crate::machine::Machine;
use crate::resume::Forced;
use sidewinder_gc::raw::{Reference, thread};
use sidewinder_gc::{Handle, Scan, Traced, Visitor};
use slab::Slab;
use std::cell::RefCell;

#[derive(Default)]
pub(crate) struct StackState {
    /// The token of a forced activation is one more than its key.
    pub forced: Slab<Forced>,
    /// Those in use, the innermost last. Each came from a box.
    machines: RefCell<Vec<*mut Machine>>,
}

// SAFETY: a machine roots itself.
unsafe impl Scan for StackState {
    fn scan(&mut self, visitor: &mut Visitor) {
        for (_, forced) in &mut self.forced {
            forced.objects.scan(visitor);
            forced.slots.scan(visitor);
        }
    }
}

impl Drop for StackState {
    fn drop(&mut self) {
        // SAFETY: the calls that were using them will never go on.
        self.machines.take().into_iter().for_each(|machine| drop(unsafe { Box::from_raw(machine) }));
    }
}

impl StackState {
    /// Of the running stack. It is old, so it needs no rooting.
    #[inline]
    pub fn current() -> Traced<StackState> {
        let held = &thread().stack.host_state;
        if held.get().is_null() {
            held.set(Traced::new(StackState::default()).reference().value());
        }
        // SAFETY: nothing else writes it.
        unsafe { Traced::from_reference(Reference::from_bits(held.get().bits())) }
    }

    /// Owns `machine` while `action` uses it, and then gives it back.
    #[inline]
    pub fn lend<R>(machine: Box<Machine>, action: impl FnOnce(&mut Machine) -> R) -> (Box<Machine>, R) {
        let (state, machine) = (StackState::current(), Box::into_raw(machine));
        state.with(|state| state.machines.borrow_mut().push(machine));
        let take_back = move || {
            state.with(|state| state.machines.borrow_mut().pop());
            // SAFETY: it has left the list, and `action` has ended.
            unsafe { Box::from_raw(machine) }
        };
        let unwinding = scopeguard::guard((), |()| drop(take_back()));
        // SAFETY: the list only frees it, and only if this call never goes on.
        let result = action(unsafe { &mut *machine });
        scopeguard::ScopeGuard::into_inner(unwinding);
        (take_back(), result)
    }
}
