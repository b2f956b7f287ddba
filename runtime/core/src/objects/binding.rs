//! A variable of a module or a class. Most never change, so traces fold them; one that keeps changing is loaded instead.
//!
//! Invariant: `constant` is `current`, or `UNDECIDED` for good. A namespace keeps one binding for each name for ever,
//! null while the name is unbound, so code can hold on to it, and even assume that it stays unbound.

use crate::prelude::*;

/// After this many changes, traces stop assuming that there will be no more.
const MAX_CHANGES: u8 = 2;

#[object(old)]
pub(crate) struct Binding {
    #[quasi_immutable]
    constant: Value,
    pub(super) current: Value,
    changes: u8,
}

impl Binding {
    pub fn holding(value: Value) -> Binding {
        Binding::new(value, value, 0)
    }
}

#[traced]
impl Binding {
    #[inline(always)]
    pub fn get(self) -> Value {
        if tracing() && !self.is_variable() { self.constant() } else { self.current() }
    }

    #[inline(always)]
    pub fn is_variable(self) -> bool {
        self.constant() == UNDECIDED
    }

    /// Assigns a bound variable, or else says that it is not one.
    #[inline(always)]
    pub fn try_set(self, value: Value) -> bool {
        let can = self.is_variable() && !self.current().is_null();
        if can {
            self.set_current(value);
        }
        can
    }

    #[residual]
    pub fn set(self, cx: Cx, value: Value) {
        if !self.is_variable() && self.current() != value {
            self.set_changes(self.changes() + u8::from(!self.current().is_null()));
            self.set_constant(cx, if self.changes() > MAX_CHANGES { UNDECIDED } else { value });
        }
        self.set_current(value);
    }
}
