//! What an interpreter tells the JIT, and asks it. Invariant: a hint changes speed and never a result.

use crate::Data;
use crate::stage::{self, Var};
use sidewinder_gc::raw::thread;

macro_rules! hints {
    ($($(#[$doc:meta])* $name:ident $(<$T:ident>)? ($($parameter:ident: $ty:ty)?) -> $result:ty $native:block staged $twin:block)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name $(<$T: Data>)? ($($parameter: $ty)?) -> $result $native

        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub struct $name {}

        impl $name {
            #[doc(hidden)]
            pub fn twin $(<$T: Data>)? ($($parameter: Var<$ty>)?) -> Var<$result> $twin
        }
    )*};
}

hints! {
    /// Specializes the trace to this value, so that what follows from it folds. Each other value costs a bridge.
    promote<T>(value: T) -> T { value } staged { stage::promote(value) }

    /// Whether the trace knows `value`. Natively it is false.
    is_constant<T>(_value: T) -> bool { false } staged { stage::twins::is_constant(_value) }

    /// True in jitcode and false natively. As the condition of an `if`, negated or not, it keeps the native branch out
    /// of the twin, so that branch may be any Rust: this is where inline caches go.
    tracing() -> bool { false } staged { stage::constant(true) }

    /// Whether the guest may go one call deeper. Portals and [`one_call_deeper`] use up [`set_call_limit`], alike in
    /// every mode. It is also false when a stack is nearly full.
    can_call() -> bool {
        thread().calls_left.get() > 0 && stacks_have_room()
    } staged { stage::twins::can_call() }

    /// For recursion that does not count as a guest call. How deep it gets depends on the mode.
    stacks_have_room() -> bool { thread().stacks_have_room() } staged { stage::twins::stacks_have_room() }
}

/// How many calls may be active at once.
pub fn call_limit() -> i64 {
    crate::jit::jit().call_limit.get()
}

/// The engine's stack, not this, is the limit when it is above [`Options::MAX_CALL_DEPTH`](crate::Options::MAX_CALL_DEPTH).
/// A function that calls this must take `cx`, so that compiled code sees the change.
pub fn set_call_limit(limit: i64) {
    let effective = |limit: i64| limit.clamp(0, crate::Options::MAX_CALL_DEPTH);
    let change = effective(limit) - effective(crate::jit::jit().call_limit.replace(limit));
    add_calls_left(change);
}

/// How many calls are active.
pub fn call_depth() -> i64 {
    call_limit().clamp(0, crate::Options::MAX_CALL_DEPTH) - thread().calls_left.get()
}

/// Counts as a call until it is dropped. For recursion that passes no portal, such as printing nested lists.
#[must_use]
pub struct Deeper(());

/// `None` unless [`can_call`].
#[inline]
pub fn one_call_deeper() -> Option<Deeper> {
    can_call().then(|| {
        add_calls_left(-1);
        Deeper(())
    })
}

impl Drop for Deeper {
    #[inline]
    fn drop(&mut self) {
        add_calls_left(1);
    }
}

#[inline(always)]
pub(crate) fn add_calls_left(change: i64) {
    thread().calls_left.set(thread().calls_left.get() + change);
}
