//! How Rust types map to the words that jitcode, residual calls and traces work on.
//!
//! Invariant: each word of a type has one kind, whatever the value, and words that a value does not use are zero. So
//! the collector and the register allocator can go by the kind, and equal values have equal words.

use sidewinder_backend::{Op, Storage, Type};
use sidewinder_gc::{Coroutine, Native, Object, OutOfMemory, Plain, Record, Scan, Traced, Value, Weak, WeakTable};
use std::ops::Deref;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Kind {
    #[default]
    Int,
    Float,
    Value,
    /// A run of the value stack. The tracer always knows which, so it never reaches a trace.
    Frame,
}

impl Kind {
    #[inline]
    pub(crate) fn ty(self) -> Type {
        match self {
            Kind::Int | Kind::Frame => Type::Int,
            Kind::Float => Type::Float,
            Kind::Value => Type::Value,
        }
    }

    #[inline]
    pub(crate) fn of_result(op: Op) -> Kind {
        op.result().ty().map_or(Kind::Int, Kind::of)
    }

    #[inline]
    pub(crate) fn of(ty: Type) -> Kind {
        match ty {
            Type::Int | Type::Void => Kind::Int,
            Type::Float => Kind::Float,
            Type::Value => Kind::Value,
        }
    }
}

/// A type that traced code can hold. Derive it with `#[derive(Data)]`.
///
/// # Safety
/// `kinds` lists `WORDS` kinds, `store` writes that many words, and exactly those of kind `Value` are values.
#[diagnostic::on_unimplemented(
    message = "traced code cannot hold a `{Self}`",
    note = "use numbers, values, handles, options, results and tuples, or `#[derive(Data)]`; keep anything else \
            inside a `#[residual]` function"
)]
pub unsafe trait Data: Copy + 'static {
    #[doc(hidden)]
    const WORDS: usize;
    /// Whether a [`Frame`](crate::Frame) is among its parts. Compiled code can lend only copies of slots, so a residual
    /// function must not be able to write or pop them.
    ///
    /// ```compile_fail,E0080
    /// use sidewinder_metainterp::{VirtualScope, function, residual};
    ///
    /// #[residual]
    /// fn close(scope: Option<(u8, VirtualScope)>) {
    ///     scope.into_iter().for_each(|(_, scope)| scope.close());
    /// }
    ///
    /// std::hint::black_box(function!(close(scope) without cx));
    /// ```
    #[doc(hidden)]
    const HAS_FRAME: bool = false;
    #[doc(hidden)]
    fn kinds(kinds: &mut Vec<Kind>);
    /// Lets rustc find a method's twin, which never looks at it.
    #[doc(hidden)]
    fn dummy() -> Self;
    /// # Safety
    /// `store` wrote the words, and the collector has kept them up to date.
    #[doc(hidden)]
    unsafe fn load(words: &[u64]) -> Self;
    #[doc(hidden)]
    fn store(self, words: &mut [u64]);
}

/// One word, which `==` compares.
///
/// # Safety
/// In memory the type is `STORAGE`, and loading that gives its word.
pub unsafe trait Scalar: Data {
    const STORAGE: Storage;
    const IS_SIGNED: bool = false;
}

/// What `as` can turn into a number, and what an enum's fields can be.
pub trait Integer: Scalar {
    /// # Safety
    /// As for [`Data::load`].
    #[inline(always)]
    unsafe fn load_integer(word: u64) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::load(&[word]) }
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! data_as_word {
    ([$($generics:tt)*] $ty:ty, $kind:ident, $storage:expr, $dummy:expr, |$word:ident| $from:expr, |$this:ident| $to:expr $(, $signed:expr)?) => {
        // SAFETY: it is one word, of this kind.
        unsafe impl<$($generics)*> $crate::Data for $ty {
            const WORDS: usize = 1;
            fn kinds(kinds: &mut Vec<$crate::stage::Kind>) {
                kinds.push($crate::stage::Kind::$kind);
            }
            fn dummy() -> Self {
                // SAFETY: a dummy is never looked at, and this word breaks no niche.
                unsafe { <Self as $crate::Data>::load(&[$dummy]) }
            }
            #[inline(always)]
            unsafe fn load(words: &[u64]) -> Self {
                let $word = words[0];
                $from
            }
            #[inline(always)]
            fn store(self, words: &mut [u64]) {
                let $this = self;
                words[0] = $to;
            }
        }
        // SAFETY: the storage is the type's own.
        unsafe impl<$($generics)*> $crate::stage::Scalar for $ty {
            const STORAGE: $crate::stage::Storage = $storage;
            $(const IS_SIGNED: bool = $signed;)?
        }
    };
}

/// For a type with the representation of a value.
#[doc(hidden)]
#[macro_export]
macro_rules! data_as_value {
    ($ty:ty $(, $($generics:tt)*)?) => {
        $crate::data_as_word!(
            [$($($generics)*)?] $ty,
            Value,
            $crate::stage::Storage::Value,
            4,
            // SAFETY: the promise made to `load`.
            |word| unsafe { ::std::mem::transmute_copy::<u64, Self>(&word) },
            // SAFETY: any word is an integer.
            |this| unsafe { ::std::mem::transmute_copy::<Self, u64>(&this) }
        );
    };
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        data_as_word!([] $ty, Int, Storage::int(size_of::<$ty>(), <$ty>::MIN != 0), 0, |word| word as $ty, |n| n as u64, <$ty>::MIN != 0);
        impl Integer for $ty {}
    )*};
}

integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
data_as_word!([] bool, Int, Storage::U8, 0, |word| word != 0, |flag| flag.into());
impl Integer for bool {}
data_as_word!([] f32, Float, Storage::F32, 0, |word| f64::from_bits(word) as f32, |x| f64::from(x).to_bits());
data_as_word!([] f64, Float, Storage::F64, 0, |word| f64::from_bits(word), |x| x.to_bits());
data_as_value!(Record);
data_as_value!(Value);
data_as_value!(Object);
data_as_value!(Native<T>, T: Plain);
data_as_value!(Traced<T>, T: Scan + 'static);
data_as_value!(Weak);
data_as_value!(WeakTable);
data_as_value!(Coroutine);

// SAFETY: it has no words.
unsafe impl Data for OutOfMemory {
    const WORDS: usize = 0;
    fn kinds(_: &mut Vec<Kind>) {}
    fn dummy() -> Self {
        OutOfMemory
    }
    unsafe fn load(_: &[u64]) -> Self {
        OutOfMemory
    }
    fn store(self, _: &mut [u64]) {}
}

/// A `&'static T` that traced code can hold, and objects can store. `==` compares addresses.
#[repr(transparent)]
pub struct Static<T: 'static>(std::ptr::NonNull<T>);

// SAFETY: it is a shared reference.
unsafe impl<T: Sync> Send for Static<T> {}
// SAFETY: it is a shared reference.
unsafe impl<T: Sync> Sync for Static<T> {}

impl<T: Sync> Static<T> {
    /// Traced code can hold it.
    pub const fn new(target: &'static T) -> Static<T> {
        Static(std::ptr::NonNull::from_ref(target))
    }

    /// What it was made from.
    #[inline(always)]
    pub fn get(self) -> &'static T {
        // SAFETY: it was made from such a reference. Dummies are not, and are never looked at.
        unsafe { self.0.as_ref() }
    }
}

impl<T: Sync> Deref for Static<T> {
    type Target = T;
    #[inline(always)]
    fn deref(&self) -> &T {
        self.get()
    }
}

impl<T> Clone for Static<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Static<T> {}

impl<T> PartialEq for Static<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

// SAFETY: what is `Sync` holds no handle.
unsafe impl<T: Sync> sidewinder_gc::Stored for Static<T> {
    const VALUE_WORDS: u64 = 0;
}
sidewinder_gc::root_as_nothing!(Static<T>, T: Sync);
data_as_word!(
    [T: Sync] Static<T>,
    Int,
    Storage::I64,
    8,
    // SAFETY: the word was a reference.
    |word| Static(unsafe { std::ptr::NonNull::new_unchecked(word as *mut T) }),
    |this| this.0.as_ptr() as u64
);

// SAFETY: an address and a length.
unsafe impl Data for &'static str {
    const WORDS: usize = 2;
    fn kinds(kinds: &mut Vec<Kind>) {
        kinds.extend([Kind::Int; 2]);
    }
    fn dummy() -> Self {
        ""
    }
    unsafe fn load(words: &[u64]) -> Self {
        // SAFETY: `store` took them from such a string.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(words[0] as *const u8, words[1] as usize)) }
    }
    fn store(self, words: &mut [u64]) {
        words[..2].copy_from_slice(&[self.as_ptr() as u64, self.len() as u64]);
    }
}

// SAFETY: a flag, then the content's words.
unsafe impl<T: Data> Data for Option<T> {
    const WORDS: usize = 1 + T::WORDS;
    const HAS_FRAME: bool = T::HAS_FRAME;
    fn kinds(kinds: &mut Vec<Kind>) {
        <(bool, T)>::kinds(kinds);
    }
    fn dummy() -> Self {
        None
    }
    #[inline(always)]
    unsafe fn load(words: &[u64]) -> Self {
        // SAFETY: the flag says that they were written.
        (words[0] != 0).then(|| unsafe { T::load(&words[1..]) })
    }
    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        match self {
            Some(content) => (true, content).store(words),
            None => words[..Self::WORDS].fill(0),
        }
    }
}

// SAFETY: an `Option<T>`, then the error's words.
unsafe impl<T: Data, E: Data> Data for Result<T, E> {
    const WORDS: usize = 1 + T::WORDS + E::WORDS;
    const HAS_FRAME: bool = T::HAS_FRAME || E::HAS_FRAME;
    fn kinds(kinds: &mut Vec<Kind>) {
        <(bool, T, E)>::kinds(kinds);
    }
    fn dummy() -> Self {
        Ok(T::dummy())
    }
    #[inline(always)]
    unsafe fn load(words: &[u64]) -> Self {
        // SAFETY: the flag says which were written.
        unsafe { Option::load(words).ok_or_else(|| E::load(&words[1 + T::WORDS..])) }
    }
    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        self.ok().store(words);
        match self {
            Ok(_) => words[1 + T::WORDS..Self::WORDS].fill(0),
            Err(error) => error.store(&mut words[1 + T::WORDS..]),
        }
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        // SAFETY: its parts' words, in order.
        #[allow(unused, clippy::unused_unit)]
        unsafe impl<$($part: Data),*> Data for ($($part,)*) {
            const WORDS: usize = 0 $(+ $part::WORDS)*;
            const HAS_FRAME: bool = false $(|| $part::HAS_FRAME)*;
            fn kinds(kinds: &mut Vec<Kind>) {
                $($part::kinds(kinds);)*
            }
            fn dummy() -> Self {
                ($($part::dummy(),)*)
            }
            #[inline(always)]
            unsafe fn load(mut words: &[u64]) -> Self {
                // SAFETY: the caller's promise.
                ($({ let part = unsafe { $part::load(words) }; words = &words[$part::WORDS..]; part },)*)
            }
            #[inline(always)]
            fn store(self, mut words: &mut [u64]) {
                $(self.$index.store(words); words = &mut words[$part::WORDS..];)*
            }
        }
    )*};
}

tuples!(() (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
