//! `#[derive(Data)]`. A struct is its fields' words in order. An enum is its variant's number, then that variant's
//! fields, one word each and padded with zeros; they overlap between variants, which is why none may be a value.

use crate::names::{field_twin, member_name, stage, suffixed};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Member, Result, Type};

pub fn data(item: TokenStream) -> Result<TokenStream> {
    let DeriveInput { ident: name, generics, data, .. } = syn::parse2(item)?;
    let code = match &data {
        _ if !generics.params.is_empty() => {
            return Err(Error::new_spanned(
                generics,
                "`Data` cannot be derived for generics; declare a type for each use, or use a tuple",
            ));
        }
        Data::Struct(data) => structure(&name, &Parts::of(&data.fields)),
        Data::Enum(data) => enumeration(&name, data)?,
        Data::Union(_) => return Err(Error::new_spanned(name, "traced code cannot hold a union; use an enum")),
    };
    let stage = stage();
    Ok(quote! {
        #[allow(unused, non_snake_case, non_upper_case_globals, clippy::all)]
        const _: () = {
            use ::sidewinder_metainterp::Data;
            use #stage::{self, Kind, Var};
            #code
        };
    })
}

struct Parts<'a> {
    members: Vec<Member>,
    names: Vec<Ident>,
    types: Vec<&'a Type>,
}

impl<'a> Parts<'a> {
    fn of(fields: &'a Fields) -> Parts<'a> {
        let members: Vec<_> = fields.members().collect();
        let names = members.iter().map(|member| format_ident!("field_{}", member_name(member))).collect();
        Parts { members, names, types: fields.iter().map(|field| &field.ty).collect() }
    }

    /// Of a constructor's twin, which a caller knows by name only.
    fn sorted_parameters(&self) -> TokenStream {
        let mut parameters: Vec<_> = self.names.iter().zip(&self.types).collect();
        if matches!(self.members.first(), Some(Member::Named(_))) {
            parameters.sort_by_key(|(name, _)| name.to_string());
        }
        parameters.into_iter().map(|(name, ty)| quote!(#name: Var<#ty>,)).collect()
    }
}

/// Where each of a struct's fields starts among its words.
pub fn word_offsets(types: &[&Type]) -> Vec<TokenStream> {
    (0..types.len()).map(|index| &types[..index]).map(|before| quote!(0 #(+ <#before>::WORDS)*)).collect()
}

fn structure(name: &Ident, parts: &Parts) -> TokenStream {
    let Parts { members, names, types } = parts;
    let (parameters, accessors) = (parts.sorted_parameters(), members.iter().map(field_twin));
    let offsets = word_offsets(types);
    quote! {
        unsafe impl Data for #name {
            const WORDS: usize = 0 #(+ <#types>::WORDS)*;
            const HAS_FRAME: bool = false #(|| <#types>::HAS_FRAME)*;
            fn kinds(kinds: &mut Vec<Kind>) { #(<#types>::kinds(kinds);)* }
            fn dummy() -> Self { Self { #(#members: Data::dummy()),* } }
            #[inline(always)]
            unsafe fn load(words: &[u64]) -> Self { unsafe { Self { #(#members: Data::load(&words[#offsets..])),* } } }
            #[inline(always)]
            fn store(self, words: &mut [u64]) { #(Data::store(self.#members, &mut words[#offsets..]);)* }
        }
        #[doc(hidden)]
        impl #name {
            pub fn literal_twin(#parameters) -> Var<Self> { stage::compose(&[#(#names.words()),*]) }
            #(pub fn #accessors(self, whole: Var<Self>) -> Var<#types> { whole.part(#offsets) })*
        }
    }
}

fn enumeration(name: &Ident, data: &DataEnum) -> Result<TokenStream> {
    let variants: Vec<_> = data.variants.iter().map(|variant| (&variant.ident, Parts::of(&variant.fields))).collect();
    let widest = variants.iter().map(|(_, parts)| parts.types.len()).max().unwrap_or(0);
    if let Some((_, number)) = data.variants.iter().find_map(|variant| variant.discriminant.as_ref()) {
        return Err(Error::new_spanned(number, "`Data` numbers the variants itself; remove this number"));
    }
    let Some((first, Parts { members: first_members, .. })) = variants.first() else {
        return Err(Error::new_spanned(name, "traced code cannot hold an empty enum; give it a variant"));
    };
    let (mut loads, mut stores, mut twins) = (Vec::new(), Vec::new(), Vec::new());
    for (tag, (variant, parts)) in (0_u64..).zip(&variants) {
        let (Parts { members, names, types }, parameters) = (parts, parts.sorted_parameters());
        let offsets: Vec<_> = (1..=types.len()).collect();
        let (tag_name, constructor) = (suffixed(variant, "TAG"), suffixed(variant, "twin"));
        let accessors = members.iter().map(|member| suffixed(variant, &member_name(member)));
        loads.push(quote!(#tag => Self::#variant { #(#members: <#types as stage::Integer>::load_integer(words[#offsets])),* },));
        stores.push(quote!(Self::#variant { #(#members: #names),* } => { words[0] = #tag; #(#names.store(&mut words[#offsets..]);)* }));
        twins.push(quote! {
            pub const #tag_name: u64 = #tag;
            pub fn #constructor(#parameters) -> Var<Self> { stage::variant(#tag, &[#(#names.words()),*]) }
            #(pub fn #accessors(whole: Var<Self>) -> Var<#types> { whole.part(#offsets) })*
        });
    }
    let fieldless = (widest == 0).then(|| {
        quote! {
            ::sidewinder_gc::plain!(#name);
            unsafe impl stage::Scalar for #name { const STORAGE: stage::Storage = stage::Storage::int(size_of::<Self>(), false); }
            impl stage::Integer for #name {}
        }
    });
    Ok(quote! {
        unsafe impl Data for #name {
            const WORDS: usize = 1 + #widest;
            fn kinds(kinds: &mut Vec<Kind>) { kinds.extend([Kind::Int; 1 + #widest]); }
            fn dummy() -> Self { Self::#first { #(#first_members: Data::dummy()),* } }
            #[inline(always)]
            unsafe fn load(words: &[u64]) -> Self {
                unsafe { match words[0] { #(#loads)* _ => unreachable!("not a variant's number") } }
            }
            #[inline(always)]
            fn store(self, words: &mut [u64]) {
                words[..Self::WORDS].fill(0);
                match self { #(#stores)* }
            }
        }
        #fieldless
        #[doc(hidden)]
        impl #name { #(#twins)* }
    })
}
