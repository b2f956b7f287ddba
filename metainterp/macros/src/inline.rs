//! `#[derive(Inline)]`. Invariant: the collector's map and each field's descr come from rustc's layout of the struct.

use crate::derive::word_offsets;
use crate::names::stage;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, ItemStruct, Result};

pub fn derive(item: TokenStream) -> Result<TokenStream> {
    let ItemStruct { ident: name, generics, fields, .. } = syn::parse2(item)?;
    if !generics.params.is_empty() || fields.is_empty() {
        return Err(Error::new_spanned(name, "`Inline` needs a struct with fields and no generics"));
    }
    let (members, types): (Vec<_>, Vec<_>) = fields.members().zip(fields.iter().map(|field| &field.ty)).unzip();
    let (stage, words) = (stage(), word_offsets(&types));
    Ok(quote! {
        #[allow(unused, clippy::all)]
        const _: () = {
            use ::sidewinder_gc::{Stored, Zeroable};
            use ::sidewinder_metainterp::Data;
            use ::std::mem::offset_of;
            use #stage::{self, Place, Storable, Var};
            const _: () = assert!(size_of::<#name>() <= 512, "an inline struct cannot exceed 512 bytes");
            const _: () = assert!(
                true #(&& (<#types as Stored>::VALUE_WORDS == 0 || (offset_of!(#name, #members) | align_of::<#name>()) % 8 == 0))*,
                "a struct that holds values cannot be packed"
            );
            unsafe impl Stored for #name {
                const VALUE_WORDS: u64 = 0 #(| <#types as Stored>::VALUE_WORDS << offset_of!(#name, #members) / 8)*;
            }
            unsafe impl Zeroable for #name where #(for<'deferred> #types: Zeroable,)* {}
            impl Storable for #name {
                const STORAGE: Option<stage::Storage> = None;
                fn load_from(place: Place) -> Var<Self> {
                    stage::compose(&[#(<#types>::load_from(place.offset_by(offset_of!(#name, #members))).words()),*])
                }
                fn store_to(place: Place, content: Var<Self>) -> Var<()> {
                    #(<#types>::store_to(place.offset_by(offset_of!(#name, #members)), content.part(#words));)*
                    stage::UNIT
                }
            }
        };
    })
}
