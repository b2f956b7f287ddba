//! What twins call. A `Var<T>` stands for a `T` that will exist when the jitcode runs, and each function here appends
//! the steps that compute one. A function is staged when the tracer first calls it.

mod builder;
mod calls;
mod control;
mod numbers;
mod objects;
mod places;
mod straighten;
mod tidy;
pub mod twins;

pub use builder::Words;
pub(crate) use builder::build;
pub use calls::*;
pub use control::*;
pub use numbers::*;
pub use objects::*;
pub use places::{Place, Storable};

pub use crate::data::{Integer, Kind, Scalar};
pub use crate::jitcode::Mutability;
pub use sidewinder_backend::Storage;

use crate::Data;
use crate::jitcode::Operand;
use sidewinder_backend::MAX_CALL_WORDS;
use std::marker::PhantomData;

pub struct Var<T>(u32, PhantomData<fn() -> T>);

impl<T> Clone for Var<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Var<T> {}

pub const UNIT: Var<()> = never();

/// The value of an expression that does not return.
pub const fn never<T>() -> Var<T> {
    Var(0, PhantomData)
}

impl<T: Data> Var<T> {
    fn new(words: Words) -> Var<T> {
        Var(words.start, PhantomData)
    }

    fn fresh() -> Var<T> {
        Var::new(builder::fresh(T::WORDS))
    }

    fn zeroed() -> Var<T> {
        Var::new(builder::constants(&[0; MAX_CALL_WORDS * 2], T::kinds))
    }

    pub fn words(self) -> Words {
        Words { start: self.0, count: T::WORDS as u32 }
    }

    /// The `P` that starts at word `offset`.
    pub fn part<P>(self, offset: usize) -> Var<P> {
        Var(self.0 + offset as u32, PhantomData)
    }

    pub fn dummy(self) -> T {
        T::dummy()
    }

    #[inline(never)]
    fn assign(self, value: Var<T>) {
        builder::with(|builder| builder.assign(self.words(), value.words()));
    }

    /// Takes `&mut` so that rustc checks `mut` here: rooting makes native bindings mutable.
    pub fn reassign(&mut self, value: Var<T>) -> Var<()> {
        self.assign(value);
        UNIT
    }

    #[inline(never)]
    pub fn copy(self) -> Var<T> {
        let copy = Var::fresh();
        copy.assign(self);
        copy
    }
}

/// Of its first word.
fn operand<T: Data>(value: Var<T>) -> Operand {
    builder::operand(value.words())
}

fn bits<T: Data>(value: T) -> [u64; MAX_CALL_WORDS] {
    let mut words = [0; MAX_CALL_WORDS];
    value.store(&mut words);
    words
}

#[inline(never)]
pub fn constant<T: Data>(value: T) -> Var<T> {
    Var::new(builder::constants(&bits(value), T::kinds))
}

/// A struct or a tuple, from its parts.
pub fn compose<T: Data>(parts: &[Words]) -> Var<T> {
    Var::new(builder::concatenate(parts))
}

/// A variant of an enum, from its fields.
pub fn variant<T: Data>(tag: u64, fields: &[Words]) -> Var<T> {
    compose(&[constant(tag).words(), builder::concatenate(fields), Var::<T>::zeroed().words()])
}

#[inline(never)]
pub fn some<T: Data>(content: Var<T>) -> Var<Option<T>> {
    compose(&[constant(true).words(), content.words()])
}

#[inline(never)]
pub fn none<T: Data>() -> Var<Option<T>> {
    Var::zeroed()
}

#[inline(never)]
pub fn ok<T: Data, E: Data>(content: Var<T>) -> Var<Result<T, E>> {
    compose(&[some(content).words(), Var::<E>::zeroed().words()])
}

#[inline(never)]
pub fn err<T: Data, E: Data>(error: Var<E>) -> Var<Result<T, E>> {
    compose(&[none::<T>().words(), error.words()])
}

/// A tuple of `Var`s.
pub trait Parts: Sized {
    type Whole: Data;
    fn join(self) -> Var<Self::Whole>;
}

pub fn tuple<P: Parts>(parts: P) -> Var<P::Whole> {
    parts.join()
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Data),*> Parts for ($(Var<$part>,)*) {
            type Whole = ($($part,)*);
            fn join(self) -> Var<Self::Whole> {
                compose(&[$(self.$index.words()),*])
            }
        }

        impl<$($part: Data),*> Var<($($part,)*)> {
            #[allow(unused, clippy::unused_unit)]
            pub fn split(self) -> ($(Var<$part>,)*) {
                let mut end = 0;
                ($({ end += $part::WORDS; self.part(end - $part::WORDS) },)*)
            }
        }
    )*};
}

tuples!(() (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
