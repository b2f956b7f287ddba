//! Function pointers that carry their twin, so that the tracer can follow a call through one.

use crate::stage::{self, Var};
use crate::{Data, Static};
use sidewinder_gc::raw::Cx;

pub struct Pointee<P, R> {
    pub native: fn(Cx, P) -> R,
    pub twin: fn(Var<P>) -> Var<R>,
}

/// Points to a traced or residual function that takes `cx` and then the tuple `P`'s parts.
/// [`function!`](crate::function!) makes one. A trace is specialized to the function that it calls.
#[repr(transparent)]
pub struct Function<P: 'static, R: 'static>(Static<Pointee<P, R>>);

/// `function!(name(a, b))` points to `fn name(cx, a, b)`. Write `name(a, b) without cx` if it takes none.
#[macro_export]
macro_rules! function {
    ($($name:ident)::+ ($($parameter:ident),*)) => {
        $crate::function!(@ $($name)::+, |cx, ($($parameter,)*)| $($name)::+(cx, $($parameter),*), $($parameter)*)
    };
    ($($name:ident)::+ ($($parameter:ident),*) without cx) => {
        $crate::function!(@ $($name)::+, |_, ($($parameter,)*)| $($name)::+($($parameter),*), $($parameter)*)
    };
    (@ $($name:ident)::+, $native:expr, $($parameter:ident)*) => {
        $crate::Function::new(&$crate::Pointee::<($($crate::function!(@any $parameter),)*), _> {
            native: $native,
            twin: |arguments| {
                let ($($parameter,)*) = arguments.split();
                $($name)::+::twin($($parameter),*)
            },
        })
    };
    (@any $parameter:ident) => { _ };
}

impl<P: Data, R: Data> Function<P, R> {
    #[doc(hidden)]
    pub const fn new(pointee: &'static Pointee<P, R>) -> Function<P, R> {
        Function(Static::new(pointee))
    }

    /// The callee roots the arguments, and this has nothing else to keep.
    #[inline(always)]
    pub fn call(self, cx: Cx, arguments: P) -> R {
        (self.0.native)(cx, arguments)
    }

    /// Like `call`, but a trace neither follows it nor depends on which function this is.
    #[inline(always)]
    pub fn call_opaquely(self, cx: Cx, arguments: P) -> R {
        self.call(cx, arguments)
    }

    #[doc(hidden)]
    pub fn call_opaquely_twin(self, this: Var<Self>, arguments: Var<P>) -> Var<R> {
        // SAFETY: a call that may do anything is made with its caller's references rooted.
        let call = |(function, arguments): (Self, P)| function.call(unsafe { Cx::assume() }, arguments);
        stage::residual("call_opaquely", call, stage::Effects::Anything, false, &[this.words(), arguments.words()])
    }

    #[doc(hidden)]
    pub fn call_twin(self, this: Var<Self>, arguments: Var<P>) -> Var<R> {
        let build = |word| {
            // SAFETY: the word is `this`.
            let function = unsafe { Self::load(&[word]) };
            stage::finish((function.0.twin)(stage::parameter()));
        };
        stage::call_indirect(this.part(0), build, arguments.words())
    }
}

impl<P, R> Clone for Function<P, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P, R> Copy for Function<P, R> {}

impl<P, R> PartialEq for Function<P, R> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

// SAFETY: it points to code.
unsafe impl<P, R> sidewinder_gc::Stored for Function<P, R> {
    const VALUE_WORDS: u64 = 0;
}
sidewinder_gc::root_as_nothing!(Function<P, R>, P, R);
crate::data_as_word!(
    [P, R] Function<P, R>,
    Int,
    stage::Storage::I64,
    8,
    // SAFETY: the promise made to `load`.
    |word| Function(unsafe { Static::load(&[word]) }),
    |this| std::ptr::from_ref(this.0.get()) as u64
);
