//! The attributes of `sidewinder-gc`. They see syntax and no types, and leave every question of type to rustc.

#![forbid(unsafe_code)]

mod collects;
mod derive;
mod liveness;
mod object;
mod syntax;
mod temporaries;

use proc_macro::TokenStream;
use syn::Error;

/// Lets a function, or each one in an `impl` block, take `cx: Cx`, and roots the locals that are live across each call
/// that passes it on.
#[proc_macro_attribute]
pub fn collects(options: TokenStream, item: TokenStream) -> TokenStream {
    collects::expand(options.into(), item.into()).unwrap_or_else(Error::into_compile_error).into()
}

/// Turns a struct into a handle to an object on the heap.
///
/// | written | generated, with the visibility of the field or struct |
/// |---|---|
/// | the struct | `new(fields..)`, `new_as(record, fields..)`, `of(value)`, `exactly(value)`, `value()`, `record()` |
/// | `x: T` | `x()`, `set_x(x)` |
/// | `#[immutable] x: T` | `x()` |
/// | `#[zeroed] x: T` | `x()`, `set_x(x)`; no constructor takes it, and it starts as zero, null or `None` |
/// | a last field `xs: [T]` | `len()`, `get(i)`, `set(i, x)`, `xs()` as `Items`; `new` takes a length and zeroes them |
/// | `#[immutable] xs: [T]` | `len()`, `get(i)`, `xs()` as a slice; `new` takes a slice, `from_runs` several, and `from_fn` a closure |
///
/// With items, `new` has a fallible form, `try_new`, for sizes that come from input. `#[object(old)]` makes instances
/// that never move, `#[object(sealed)]` keeps the constructors private, and `#[object(name = "..")]` tells apart two
/// structs of one name. With `#[object(own_casts)]` the casts are `plain_of` and `plain_exactly`, and the author writes `of` and
/// `exactly`, so that another kind of object can stand for this one.
#[proc_macro_attribute]
pub fn object(options: TokenStream, item: TokenStream) -> TokenStream {
    object::expand(options.into(), item.into()).unwrap_or_else(Error::into_compile_error).into()
}

/// Lets a struct or enum that holds handles be live across a call that passes `cx`, or be lent to one as `&mut`.
#[proc_macro_derive(Root)]
pub fn derive_root(item: TokenStream) -> TokenStream {
    derive::root(item.into()).unwrap_or_else(Error::into_compile_error).into()
}
