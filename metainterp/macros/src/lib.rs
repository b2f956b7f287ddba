//! The attributes of `sidewinder-metainterp`. Each keeps the function as written, for `#[collects]` to root, and adds
//! a twin that builds its jitcode. They see syntax and no types: rustc checks the twin like any other code.

#![forbid(unsafe_code)]

mod catch;
mod derive;
mod function;
mod inline;
mod names;
mod object;
mod pattern;
mod portal;
mod twin;

use function::Mode;
use proc_macro::TokenStream;
use syn::{Error, Result};

fn finish(expansion: Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(Error::into_compile_error).into()
}

/// A function that runs natively, and that the tracer can step through. It goes on a free function, or on a whole
/// `impl` block or trait, whose members may then be marked `#[residual]`. `#[traced(portal)]` marks a dispatch loop.
#[proc_macro_attribute]
pub fn traced(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(match options.to_string().as_str() {
        "" => function::expand(&Mode::Traced, item.into()),
        "portal" => portal::expand(item.into()),
        _ => Err(Error::new_spanned(proc_macro2::TokenStream::from(options), "expected nothing, or `portal`")),
    })
}

/// A function in any Rust, which a trace calls.
///
/// If it takes `cx` it may do anything. Otherwise it may write any field, unless `writes(Type.field, ..)` lists them;
/// fields of objects that it allocates do not count. `pure` promises the same result for the same arguments for ever,
/// so that a call on constants is folded. `reads(Type.field, ..)` promises that until one of those is written.
///
/// A `conditional` one runs only if its last argument is true, and a trace tests that without a guard.
#[proc_macro_attribute]
pub fn residual(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(Mode::residual(options.into()).and_then(|mode| function::expand(&mode, item.into())))
}

/// The collector's `#[object]`, with accessors that traced code can call.
///
/// It adds `#[quasi_immutable]`, for a field of an `old` object that seldom changes: traces fold it, and its setter
/// takes `cx` and invalidates them. Mutable items add the method `copy_from`. Immutable ones add the constructors
/// `new_joined` and `new_sliced`, and `from_args` if they are values, or the hint `promote_by_items` if they are
/// integers.
#[proc_macro_attribute]
pub fn object(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(object::expand(options.into(), item.into()))
}

/// Lets traced code hold, build and match a `Copy` struct, or an enum whose fields are integers, flags and such enums.
#[proc_macro_derive(Data)]
pub fn derive_data(item: TokenStream) -> TokenStream {
    finish(derive::data(item.into()))
}

/// Lets a struct that derives `Data` be a field or an item, laid out in place. Its fields may be values.
#[proc_macro_derive(Inline)]
pub fn derive_inline(item: TokenStream) -> TokenStream {
    finish(inline::derive(item.into()))
}
