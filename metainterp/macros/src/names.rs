//! The names by which one expansion finds what another generated.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, Member, Path, Result};

/// A name that the function's own code cannot see or shadow.
pub fn hidden(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub fn stage() -> TokenStream {
    quote!(::sidewinder_metainterp::stage)
}

/// Without types, case is all that tells a constant, variant or type from a variable or module.
pub fn capitalized(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// Whether the last segment belongs to a type, as in `Type::last`, rather than to a module.
pub fn is_associated(path: &Path) -> bool {
    const NUMBERS: [&str; 12] = ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64"];
    let is_type = |name: &Ident| capitalized(name) || NUMBERS.iter().any(|number| name == number);
    path.segments.iter().rev().nth(1).is_some_and(|owner| is_type(&owner.ident))
}

pub fn suffixed(name: &Ident, suffix: &str) -> Ident {
    format_ident!("{name}_{suffix}", span = name.span())
}

pub fn with_suffix(path: &Path, suffix: &str) -> Path {
    let mut path = path.clone();
    path.segments.last_mut().into_iter().for_each(|last| last.ident = suffixed(&last.ident, suffix));
    path
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.to_string(),
        Member::Unnamed(index) => format!("_{}", index.index),
    }
}

/// The method that stages reading this field.
pub fn field_twin(member: &Member) -> Ident {
    format_ident!("{}_field", member_name(member), span = syn::spanned::Spanned::span(member))
}

/// `problem` completes "a traced function cannot", and says what to write instead.
pub fn unsupported<T>(what: impl quote::ToTokens, problem: &str) -> Result<T> {
    Err(Error::new_spanned(what, format!("a traced function cannot {problem}")))
}

/// `(a, (b, ()))`, so that any number of parts needs only the implementation for pairs.
pub fn nested<T: quote::ToTokens>(parts: &[T]) -> TokenStream {
    parts.iter().rfold(quote!(()), |rest, part| quote!((#part, #rest)))
}
