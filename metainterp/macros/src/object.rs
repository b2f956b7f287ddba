//! `#[object]`: hands the struct to the collector's macro, and adds a twin for each accessor that it generates.

use crate::catch::take_marker;
use crate::names::{stage, suffixed};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, ItemStruct, Result, Type, parse_quote};

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut item: ItemStruct = syn::parse2(item)?;
    let (mut twins, mut setters, mut constructor) = (Vec::new(), Vec::new(), Constructor::default());
    for field in &mut item.fields {
        let name = field.ident.clone().ok_or_else(|| Error::new_spanned(&field, "an object's fields have names"))?;
        let descr = format_ident!("FIELD_{}", name.to_string().to_uppercase());
        let immutable = field.attrs.iter().any(|attribute| attribute.path().is_ident("immutable"));
        let (visibility, ty) = (&field.vis, &field.ty);
        if let Type::Slice(syn::TypeSlice { elem: item, .. }) = ty {
            twins.push(item_twins(visibility, item, &descr, immutable));
            constructor.items = Some(((**item).clone(), descr, immutable));
            continue;
        }
        let quasi = take_marker(&mut field.attrs, "quasi_immutable");
        let mutability = format_ident!(
            "{}",
            if immutable {
                "Immutable"
            } else if quasi {
                "Quasi"
            } else {
                "Mutable"
            }
        );
        let (getter, setter) = (suffixed(&name, "twin"), format_ident!("set_{name}"));
        let (bound, field_info) =
            (storable(ty), quote!(stage::Field::of(Self::#descr, stage::Mutability::#mutability)));
        twins.push(
            quote!(#visibility fn #getter(self, this: Var<Self>) -> Var<#ty> where #bound { #field_info.load(this) }),
        );
        if quasi {
            let store = format_ident!("store_{name}");
            setters.push(quote! {
                /// Invalidates the traces that assumed the old value.
                #visibility fn #setter(self, cx: Cx, #name: #ty) {
                    self.#store(#name);
                    ::sidewinder_metainterp::stage::field_changed(self, Self::#descr.offset);
                }
            });
            field.attrs.push(parse_quote!(#[private_setter(#store)]));
        } else if !immutable {
            let setter = suffixed(&setter, "twin");
            twins.push(quote! {
                #visibility fn #setter(self, this: Var<Self>, value: Var<#ty>) -> Var<()> where #bound { #field_info.store(this, value) }
            });
        }
        constructor.fields.push((format_ident!("field_{name}"), field.ty.clone(), field_info));
    }
    let (name, stage) = (&item.ident, stage());
    let (constructors, from_args) = (constructor.twins(&item.vis), constructor.native_from_args(&item.vis));
    let slots = constructor.items.is_none().then(slot_twins);
    Ok(quote! {
        #[::sidewinder_gc::object(#options)]
        #item

        #[::sidewinder_metainterp::residual]
        #[allow(dead_code)]
        impl #name { #(#setters)* }

        #[allow(unused, clippy::all)]
        const _: () = {
            use ::sidewinder_gc::{Object, Record, Value};
            use #stage::{self, Var};
            ::sidewinder_metainterp::data_as_value!(#name);

            impl #name { #from_args }

            #[doc(hidden)]
            impl #name {
                pub fn of_twin(value: Var<Value>) -> Var<Option<Self>> { stage::downcast(value, false) }
                pub fn exactly_twin(value: Var<Value>) -> Var<Option<Self>> { stage::downcast(value, true) }
                pub fn value_twin(self, this: Var<Self>) -> Var<Value> { this.part(0) }
                pub fn object_twin(self, this: Var<Self>) -> Var<Object> { this.part(0) }
                pub fn record_twin(self, this: Var<Self>) -> Var<Record> { stage::record_of(this.part(0)) }
                #constructors #slots #(#twins)*
            }
        };
    })
}

/// The binder defers the check to each use, so that a field which traced code cannot hold is no error by itself.
fn storable(ty: &Type) -> TokenStream {
    quote!(for<'deferred> #ty: stage::Storable,)
}

fn slot_twins() -> TokenStream {
    quote! {
        pub fn slot_twin(self, this: Var<Self>, index: Var<usize>) -> Var<Value> { stage::Items::slots::<Self>().load(this, index) }
        pub fn set_slot_twin(self, this: Var<Self>, index: Var<usize>, value: Var<Value>) -> Var<()> {
            stage::Items::slots::<Self>().store(this, index, value)
        }
    }
}

fn item_twins(visibility: &syn::Visibility, item: &Type, descr: &Ident, immutable: bool) -> TokenStream {
    let (bound, items) = (storable(item), quote!(stage::Items::of(Self::#descr, !#immutable)));
    let setter = (!immutable).then(|| {
        quote! {
            #visibility fn set_twin(self, this: Var<Self>, index: Var<usize>, item: Var<#item>) -> Var<()> where #bound {
                #items.store(this, index, item)
            }
        }
    });
    quote! {
        #visibility fn len_twin(self, this: Var<Self>) -> Var<usize> { stage::length_of(this.part(0)) }
        #visibility fn get_twin(self, this: Var<Self>, index: Var<usize>) -> Var<#item> where #bound { #items.load(this, index) }
        #setter
    }
}

#[derive(Default)]
struct Constructor {
    /// Each parameter, its type, and the expression for its `stage::Field`.
    fields: Vec<(Ident, Type, TokenStream)>,
    /// Their type, their descr, and whether they are immutable.
    items: Option<(Type, Ident, bool)>,
}

impl Constructor {
    fn takes_args(&self) -> bool {
        matches!(&self.items, Some((Type::Path(item), _, true)) if item.path.is_ident("Value"))
    }

    fn native_from_args(&self, visibility: &syn::Visibility) -> Option<TokenStream> {
        let (names, types): (Vec<_>, Vec<_>) = self.fields.iter().map(|(name, ty, _)| (name, ty)).unzip();
        self.takes_args().then(|| {
            quote! {
                #[inline(always)]
                #visibility fn from_args(#(#names: #types,)* items: ::sidewinder_metainterp::Args) -> Self {
                    Self::from_fn(Record::default_of::<Self>(), #(#names,)* items.len(), |index| items.get(index)).expect("out of memory")
                }
            }
        })
    }

    fn twins(&self, visibility: &syn::Visibility) -> TokenStream {
        let (names, types): (Vec<_>, Vec<_>) = self.fields.iter().map(|(name, ty, _)| (name, ty)).unzip();
        let (infos, bounds) =
            (self.fields.iter().map(|field| &field.2), self.fields.iter().map(|field| storable(&field.1)));
        let (parameters, bounds) = (quote!(#(#names: Var<#types>,)*), quote!(where #(#bounds)*));
        let (initialize, default) =
            (quote!(#(#infos.store(this, #names);)*), quote!(stage::constant(Record::default_of::<Self>())));
        let (length_parameter, length, pass_length) = match &self.items {
            None => (quote!(), quote!(stage::constant(0)), quote!()),
            Some((_, _, false)) => (quote!(length: Var<usize>), quote!(length), quote!(length)),
            Some((_, descr, true)) if self.takes_args() => {
                return quote! {
                    #visibility fn from_args_twin(#parameters items: Var<::sidewinder_metainterp::Args>) -> Var<Self> #bounds {
                        let this = stage::Items::of(Self::#descr, false).allocate_from(#default, items);
                        #initialize
                        this
                    }
                };
            }
            Some(_) => return TokenStream::new(),
        };
        quote! {
            #visibility fn new_as_twin(record: Var<Record>, #parameters #length_parameter) -> Var<Self> #bounds {
                let this = stage::allocate(record, #length);
                #initialize
                this
            }
            #visibility fn new_twin(#parameters #length_parameter) -> Var<Self> #bounds {
                Self::new_as_twin(#default, #(#names,)* #pass_length)
            }
        }
    }
}
