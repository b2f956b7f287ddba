//! Raising exceptions from Rust. None of this takes `cx`: a builtin exception is made without running Python code.

use crate::prelude::*;

pub type Result<T> = std::result::Result<T, Exception>;

impl Type {
    /// An exception of this class, ready to be raised.
    #[cold]
    pub fn error(self, message: impl AsRef<str>) -> Exception {
        self.error_with(Str::from_text(message.as_ref()).value())
    }
}

#[residual(writes())]
impl Type {
    /// For traced code, which cannot format.
    #[cold]
    pub fn fixed_error(self, message: &'static str) -> Exception {
        self.error(message)
    }

    /// `template` has `{}` where the name of `culprit`'s type goes.
    #[cold]
    pub fn error_about(self, template: &'static str, culprit: Value) -> Exception {
        self.error(template.replacen("{}", &type_name(culprit), 1))
    }

    /// With one argument, or none if it is null.
    pub fn error_with(self, argument: Value) -> Exception {
        let args = Tuple::new(&[argument][..usize::from(!argument.is_null())]);
        let exception = Exception::blank(self.class(), args);
        exception.set_context(vm().current_exception());
        exception
    }
}

/// For what Python allows and this VM does not do. `what` names it.
#[cold]
pub fn unsupported(what: impl AsRef<str>) -> Exception {
    Type::NotImplementedError.error(format!("Sidewinder does not support {}", what.as_ref()))
}

#[residual(writes())]
#[cold]
pub fn memory_error() -> Exception {
    // The heap may have found the same shortage, and must not report it again inside the handler.
    _ = sidewinder_gc::check_limit();
    Type::MemoryError.error_with(Value::NULL)
}

#[residual(writes())]
#[cold]
pub fn recursion_error() -> Exception {
    Type::RecursionError.error("maximum recursion depth exceeded")
}

/// Before a call to a builtin: one that drains an iterator, or calls another over and over, passes no poll.
#[traced]
#[inline(always)]
pub(crate) fn check_heap_limit() -> Result<()> {
    if !tracing() {
        sidewinder_gc::check_limit()?;
    }
    Ok(())
}

/// An exception that has nowhere to go, as the heap's error reporter takes it: with what was being done, and to what.
pub fn unraisable(error: Exception, activity: &str, culprit: Value) -> Value {
    Tuple::new(&[error.value(), Str::from_text(activity).value(), culprit]).value()
}

impl From<sidewinder_gc::OutOfMemory> for Exception {
    fn from(_: sidewinder_gc::OutOfMemory) -> Exception {
        memory_error()
    }
}

/// Builtins may recurse this deep, or as deep as the recursion limit if that is more. Like CPython's, they use none of it up.
const MAX_NATIVE_DEPTH: i64 = 10_000;

thread_local! {
    /// Of the stack that is running.
    pub(crate) static NATIVE_DEPTH: std::cell::Cell<i64> = const { std::cell::Cell::new(0) };
}

/// One level of recursion, until it is dropped.
#[must_use]
pub struct Deeper(());

sidewinder_gc::root_as_nothing!(Deeper);

impl Drop for Deeper {
    #[inline]
    fn drop(&mut self) {
        NATIVE_DEPTH.set(NATIVE_DEPTH.get() - 1);
    }
}

/// Hold the result while recursing through objects, as `repr` and `==` do.
#[inline]
pub fn deeper() -> Result<Deeper> {
    let depth = NATIVE_DEPTH.get();
    if depth >= MAX_NATIVE_DEPTH && depth >= sidewinder_metainterp::call_limit()
        || !sidewinder_metainterp::stacks_have_room()
    {
        return Err(recursion_error());
    }
    NATIVE_DEPTH.set(depth + 1);
    Ok(Deeper(()))
}

pub fn type_name(value: Value) -> String {
    class_of(value).name().to_string()
}

impl From<sidewinder_text::Error> for Exception {
    fn from(error: sidewinder_text::Error) -> Exception {
        use sidewinder_text::Error;
        match error {
            Error::Value(message) => Type::ValueError.error(message),
            Error::Overflow(message) => Type::OverflowError.error(message),
            Error::ZeroDivision(message) => Type::ZeroDivisionError.error(message),
            Error::Memory => memory_error(),
        }
    }
}
