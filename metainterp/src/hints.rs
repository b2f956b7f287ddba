//! What an interpreter tells the JIT, and asks it. Invariant: a hint changes speed and never a result, so what
//! depends on its answer must mean the same either way.

use crate::jitcode::Intrinsic;
use crate::stage;
use crate::{Data, Frame};
use sidewinder_gc::{Object, Record, Value};

/// Declares functions whose twins are written by hand. Generic parameters go in the brackets.
macro_rules! intrinsics {
    ($(
        $(#[$attribute:meta])* $visibility:vis $(unsafe $($is_unsafe:block)?)? fn $name:ident [$($generics:tt)*]
        ($($parameter:ident: $ty:ty),*) -> $result:ty $native:block staged $twin:block
    )*) => {$(
        $(#[$attribute])*
        #[inline(always)]
        #[allow(unused_variables, clippy::unused_unit)]
        $visibility $(unsafe $($is_unsafe)?)? fn $name<$($generics)*>($($parameter: $ty),*) -> $result $native

        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        $visibility struct $name {}

        impl $name {
            #[doc(hidden)]
            #[allow(unused_variables)]
            $visibility fn twin<$($generics)*>($($parameter: stage::Var<$ty>),*) -> stage::Var<$result> $twin
        }
    )*};
}
pub(crate) use intrinsics;

intrinsics! {
    /// Specializes the trace to this value, so that what follows from it folds. Each other value costs a bridge.
    pub fn promote[T: Data](value: T) -> T { value } staged { stage::promote(value) }

    /// Like [`promote`], until the guest's instruction has met several values. From then on it does nothing, which
    /// [`is_constant`] reveals, so that one trace can serve them all.
    pub fn try_promote[T: Data](value: T) -> T { value } staged { stage::try_promote(value) }

    /// Whether the guest's instruction has given [`promote`] value after value. It had then better call a residual function
    /// than step into whatever promotes. Natively it is false.
    pub fn is_erratic[]() -> bool { false } staged { stage::intrinsic(Intrinsic::IsErratic, &[]) }

    /// Whether the trace knows `value`. Natively it is false.
    pub fn is_constant[T: Data](value: T) -> bool { false } staged { stage::twins::is_constant(value) }

    /// Whether `value` is an object that the trace has made, and has not had to allocate. Natively it is false.
    pub fn is_virtual[](value: Value) -> bool { false } staged { stage::intrinsic(Intrinsic::IsVirtual, &[value.words()]) }

    /// Abandons a trace that does not know `value`, and says so in the log.
    pub fn assert_constant[T: Data](value: T) -> () {} staged { stage::intrinsic(Intrinsic::AssertConstant, &[value.words()]) }

    /// Spares the trace its checks of the object's layout and record, if it knows `record`.
    ///
    /// # Safety
    /// The object has that record. A debug build checks this when it runs natively.
    pub unsafe fn assume_record[](object: Object, record: Record) -> () {
        debug_assert!(object.record() == record, "the object has another record than was assumed");
    } staged { stage::intrinsic(Intrinsic::AssumeRecord, &[object.words(), record.words()]) }

    /// No collection before this point frees the object, even if nothing else uses it.
    pub fn keep_alive[](value: Value) -> () { std::hint::black_box(value); } staged {
        stage::intrinsic(Intrinsic::KeepAlive, &[value.words()])
    }

    /// How many instructions the trace has so far, some of which will prove dead. It is zero when nothing is recorded.
    pub fn trace_length[]() -> usize { 0 } staged { stage::intrinsic(Intrinsic::TraceLength, &[]) }

    /// Puts a comment at this point of the trace, in the log.
    pub fn note[](text: &'static str) -> () {} staged { stage::intrinsic(Intrinsic::Note, &[text.words()]) }

    /// True in jitcode and false natively. As the condition of an `if`, negated or not, it keeps the native branch out
    /// of the twin, so that branch may be any Rust: this is where inline caches go.
    pub fn tracing[]() -> bool { false } staged { stage::constant(true) }

    /// How many of the innermost guest calls the jitcode is inside of.
    pub(crate) fn visible_calls[]() -> usize { 0 } staged { stage::intrinsic(Intrinsic::VisibleCalls, &[]) }

    /// The slots of one of those, with the hidden one, and its program and pc.
    pub(crate) fn visible_call[](depth: usize) -> (Frame, Value, usize) { unreachable!("native code sees no calls") } staged {
        stage::intrinsic(Intrinsic::VisibleCall, &[stage::promote(depth).words()])
    }

    /// The target of a virtual reference, if this trace has opened it.
    pub(crate) fn visible_target[](reference: Value) -> Option<Value> { None } staged {
        stage::intrinsic(Intrinsic::VisibleTarget, &[reference.words()])
    }
}
