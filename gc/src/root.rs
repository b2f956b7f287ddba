//! How a local survives a collection. Invariant: a type is either [`Root`], and shows every reference that it holds,
//! or [`Plain`], and can hold none. A borrow of an object's contents is neither, so it cannot be kept across one.

use crate::collect::Visitor;
use crate::{Handle, Value};
use std::marker::PhantomData;

/// Shows the collector the values inside. Derive it with `#[derive(Root)]`.
///
/// # Safety
/// `scan` visits every reference and record that `self` holds, and neither allocates nor reads an object. Dropping
/// `self` uses none of them, since in a [`Traced`](crate::Traced) they may be gone by then.
pub unsafe trait Scan {
    fn scan(&mut self, visitor: &mut Visitor);
}

/// A type that may be live across a call that passes `cx`.
///
/// # Safety
/// Scanning what `save` returns, and then restoring it, has the effect of scanning `self`.
pub unsafe trait Root: Scan {
    /// Small types are copied out and back, so that they can stay in registers in between. Others are scanned in place.
    #[doc(hidden)]
    type Saved: Scan;
    #[doc(hidden)]
    fn save(&mut self) -> Self::Saved;
    #[doc(hidden)]
    fn restore(&mut self, saved: Self::Saved);
}

/// A type that can be lent as `&mut` to a call that passes `cx`.
///
/// # Safety
/// `restore` does nothing, so it cannot undo what the callee wrote.
#[diagnostic::on_unimplemented(
    message = "a function that takes `cx` cannot take `&mut {Self}`",
    note = "return the new value instead, or lend a `Vec` or a struct with `#[derive(Root)]`"
)]
pub unsafe trait RootedInPlace: Root {}

#[doc(hidden)]
pub fn require_rooted_in_place<T: RootedInPlace>(_: &T) {}

/// Data that needs no rooting. Handles are not `Send`, and a borrow from the heap is not `'static`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be kept across a call that passes `cx`",
    note = "the collector may move what it refers to; finish with it before the call, or use `#[derive(Root)]`"
)]
pub trait Plain: Send + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Send + 'static + ?Sized> Plain for T {}

/// Lets the macro choose between `Root` and `Plain` without knowing the type: inherent methods are tried first.
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    #[inline(always)]
    pub fn of(_: &T) -> Probe<T> {
        Probe(PhantomData)
    }
}

impl<T: Root> Probe<T> {
    #[inline(always)]
    pub fn save(&self, local: &mut T) -> T::Saved {
        local.save()
    }

    #[inline(always)]
    pub fn restore(&self, local: &mut T, saved: T::Saved) {
        local.restore(saved);
    }
}

pub trait ProbeFallback {
    #[inline(always)]
    fn save<T: Plain>(&self, _: &mut T) {}
    #[inline(always)]
    fn restore<T>(&self, _: &mut T, (): ()) {}
}

impl<T> ProbeFallback for Probe<T> {}

pub struct InPlace<T>(pub(crate) *mut T);

impl<T> InPlace<T> {
    /// # Safety
    /// `place` outlives the result.
    #[inline(always)]
    pub unsafe fn new(place: &mut T) -> InPlace<T> {
        InPlace(place)
    }
}

// SAFETY: it scans the whole of what it points to.
unsafe impl<T: Scan> Scan for InPlace<T> {
    fn scan(&mut self, visitor: &mut Visitor) {
        // SAFETY: the promise made to `new`.
        unsafe { (*self.0).scan(visitor) }
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! root_in_place {
    ([$($generics:tt)*] $ty:ty) => {
        // SAFETY: what is saved is `self`.
        unsafe impl<$($generics)*> $crate::Root for $ty {
            type Saved = $crate::raw::InPlace<Self>;
            #[inline(always)]
            fn save(&mut self) -> Self::Saved {
                // SAFETY: a local is saved only while it is live.
                unsafe { $crate::raw::InPlace::new(self) }
            }
            #[inline(always)]
            fn restore(&mut self, _: Self::Saved) {}
        }
        // SAFETY: see `restore` above.
        unsafe impl<$($generics)*> $crate::RootedInPlace for $ty {}
    };
}

/// For a type with the representation of a [`Value`].
#[doc(hidden)]
#[macro_export]
macro_rules! root_as_value {
    ($ty:ty $(, $($generics:tt)*)?) => {
        // SAFETY: the type is one value, and a reference is only ever replaced by one to the same object.
        unsafe impl<$($($generics)*)?> $crate::Scan for $ty {
            #[inline(always)]
            fn scan(&mut self, visitor: &mut $crate::Visitor) {
                // SAFETY: as above.
                visitor.visit(unsafe { &mut *::std::ptr::from_mut(self).cast() });
            }
        }
        // SAFETY: what is saved is a copy, which then replaces the original.
        unsafe impl<$($($generics)*)?> $crate::Root for $ty {
            type Saved = Self;
            #[inline(always)]
            fn save(&mut self) -> Self {
                *self
            }
            #[inline(always)]
            fn restore(&mut self, saved: Self) {
                *self = saved;
            }
        }
    };
}

/// For a type that holds no reference.
#[doc(hidden)]
#[macro_export]
macro_rules! root_as_nothing {
    ($ty:ty $(, $($generics:tt)*)?) => {
        // SAFETY: there is nothing to visit.
        unsafe impl<$($($generics)*)?> $crate::Scan for $ty {
            #[inline(always)]
            fn scan(&mut self, _: &mut $crate::Visitor) {}
        }
        // SAFETY: there is nothing to save.
        unsafe impl<$($($generics)*)?> $crate::Root for $ty {
            type Saved = ();
            #[inline(always)]
            fn save(&mut self) {}
            #[inline(always)]
            fn restore(&mut self, (): ()) {}
        }
        // SAFETY: see `restore` above.
        unsafe impl<$($($generics)*)?> $crate::RootedInPlace for $ty {}
    };
}

/// Lets `Copy` types that hold no handle be fields of objects, and parts of types that are rooted.
#[macro_export]
macro_rules! plain {
    ($($ty:ty),* $(,)?) => {$(
        const _: fn() = || {
            fn holds_no_handle<T: $crate::Plain>() {}
            holds_no_handle::<$ty>();
        };
        // SAFETY: checked above.
        unsafe impl $crate::Stored for $ty {
            const VALUE_WORDS: u64 = 0;
        }
        $crate::root_as_nothing!($ty);
    )*};
}

plain!((), bool, char, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64, &'static str);
root_as_nothing!(String);
root_as_value!(Value);

// SAFETY: it scans what it points to.
unsafe impl<T: Scan> Scan for &mut T {
    fn scan(&mut self, visitor: &mut Visitor) {
        (**self).scan(visitor);
    }
}

// SAFETY: it saves what it points to.
unsafe impl<T: RootedInPlace> Root for &mut T {
    type Saved = T::Saved;
    #[inline(always)]
    fn save(&mut self) -> T::Saved {
        (**self).save()
    }
    #[inline(always)]
    fn restore(&mut self, _: T::Saved) {}
}

macro_rules! root_each {
    ($([$($generics:tt)*] $ty:ty: |$this:ident| $parts:expr;)*) => {$(
        // SAFETY: it scans every part.
        unsafe impl<$($generics)*> Scan for $ty {
            fn scan(&mut self, visitor: &mut Visitor) {
                let $this = self;
                $parts.for_each(|part| part.scan(visitor));
            }
        }
        root_in_place!([$($generics)*] $ty);
    )*};
}

root_each! {
    [T: Scan] Vec<T>: |items| items.iter_mut();
    [T: Scan] Box<T>: |boxed| std::iter::once(&mut **boxed);
    [T: Scan, const N: usize] [T; N]: |items| items.iter_mut();
    [T: Scan] std::vec::IntoIter<T>: |items| items.as_mut_slice().iter_mut();
    [T: Scan, const N: usize] std::array::IntoIter<T, N>: |items| items.as_mut_slice().iter_mut();
}

// SAFETY: it scans its content.
unsafe impl<T: Scan> Scan for Option<T> {
    fn scan(&mut self, visitor: &mut Visitor) {
        self.iter_mut().for_each(|content| content.scan(visitor));
    }
}

// SAFETY: it saves and restores its content.
unsafe impl<T: Root> Root for Option<T> {
    type Saved = Option<T::Saved>;
    #[inline(always)]
    fn save(&mut self) -> Self::Saved {
        self.as_mut().map(T::save)
    }
    #[inline(always)]
    fn restore(&mut self, saved: Self::Saved) {
        if let (Some(content), Some(saved)) = (self, saved) {
            content.restore(saved);
        }
    }
}

// SAFETY: it scans whichever content it has.
unsafe impl<T: Scan, E: Scan> Scan for Result<T, E> {
    fn scan(&mut self, visitor: &mut Visitor) {
        match self {
            Ok(content) => content.scan(visitor),
            Err(content) => content.scan(visitor),
        }
    }
}

// SAFETY: it saves and restores whichever content it has.
unsafe impl<T: Root, E: Root> Root for Result<T, E> {
    type Saved = Result<T::Saved, E::Saved>;
    #[inline(always)]
    fn save(&mut self) -> Self::Saved {
        self.as_mut().map(T::save).map_err(E::save)
    }
    #[inline(always)]
    fn restore(&mut self, saved: Self::Saved) {
        match (self, saved) {
            (Ok(content), Ok(saved)) => content.restore(saved),
            (Err(content), Err(saved)) => content.restore(saved),
            _ => {}
        }
    }
}

macro_rules! root_tuple {
    ($($part:ident $index:tt),*) => {
        // SAFETY: it scans every part.
        unsafe impl<$($part: Scan),*> Scan for ($($part,)*) {
            #[inline(always)]
            fn scan(&mut self, visitor: &mut Visitor) {
                $(self.$index.scan(visitor);)*
            }
        }
        // SAFETY: it saves and restores every part.
        unsafe impl<$($part: Root),*> Root for ($($part,)*) {
            type Saved = ($($part::Saved,)*);
            #[inline(always)]
            fn save(&mut self) -> Self::Saved {
                ($(self.$index.save(),)*)
            }
            #[inline(always)]
            fn restore(&mut self, saved: Self::Saved) {
                $(self.$index.restore(saved.$index);)*
            }
        }
    };
}

root_tuple!(A 0, B 1);
root_tuple!(A 0, B 1, C 2);
root_tuple!(A 0, B 1, C 2, D 3);

impl<H: Handle> From<H> for Value {
    #[inline(always)]
    fn from(handle: H) -> Value {
        handle.reference().value()
    }
}
