//! `#[derive(Root)]`: scans each field, where the value lies.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, Fields, Result};

pub fn root(item: TokenStream) -> Result<TokenStream> {
    let DeriveInput { ident: name, generics, data, .. } = syn::parse2(item)?;
    let arms: Vec<_> = match &data {
        Data::Struct(data) => vec![arm(quote!(Self), &data.fields)],
        Data::Enum(data) => {
            data.variants.iter().map(|syn::Variant { ident, fields, .. }| arm(quote!(Self::#ident), fields)).collect()
        }
        Data::Union(_) => return Err(Error::new_spanned(name, "a union cannot be rooted; use an enum")),
    };
    let (parameters, (_, arguments, _)) = (&generics.params, generics.split_for_impl());
    Ok(quote! {
        unsafe impl<#parameters> ::sidewinder_gc::Scan for #name #arguments {
            fn scan(&mut self, visitor: &mut ::sidewinder_gc::Visitor) {
                #[allow(unused_imports)]
                use ::sidewinder_gc::raw::ProbeFallback as _;
                match self { #(#arms)* }
            }
        }
        ::sidewinder_gc::root_in_place!([#parameters] #name #arguments);
        const _: () = {
            // The two conflict if it implements `Drop`, which could use its handles after they have been freed.
            trait RootMustNotImplementDrop {}
            #[allow(drop_bounds)]
            impl<T: ::std::ops::Drop> RootMustNotImplementDrop for T {}
            impl<#parameters> RootMustNotImplementDrop for #name #arguments {}
        };
    })
}

fn arm(path: TokenStream, fields: &Fields) -> TokenStream {
    let (members, names): (Vec<_>, Vec<_>) =
        fields.members().enumerate().map(|(index, member)| (member, format_ident!("field_{index}"))).unzip();
    quote!(#path { #(#members: #names),* } => {#(
        let mut saved = ::sidewinder_gc::raw::Probe::of(&*#names).save(#names);
        ::sidewinder_gc::Scan::scan(&mut saved, visitor);
        ::sidewinder_gc::raw::Probe::of(&*#names).restore(#names, saved);
    )*})
}
