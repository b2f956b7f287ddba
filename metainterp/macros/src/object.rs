//! `#[object]`: hands the struct to the collector's macro, and adds a twin for each accessor that it generates.

use crate::catch::take_marker;
use crate::names::{stage, suffixed};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, ItemStruct, Result, Type, parse_quote};

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut item: ItemStruct = syn::parse2(item)?;
    let (mut twins, mut setters, mut constructor) = (Vec::new(), Vec::new(), Constructor::default());
    let mut natives = Vec::new();
    for field in &mut item.fields {
        let name = field.ident.clone().ok_or_else(|| Error::new_spanned(&field, "an object's fields have names"))?;
        let descr = format_ident!("FIELD_{}", name.to_string().to_uppercase());
        let immutable = field.attrs.iter().any(|attribute| attribute.path().is_ident("immutable"));
        let (visibility, ty) = (&field.vis, &field.ty);
        if let Type::Slice(syn::TypeSlice { elem: item, .. }) = ty {
            twins.push(item_twins(visibility, item, &descr, immutable));
            natives.push(item_methods(visibility, &name, item, immutable));
            constructor.items = Some(((**item).clone(), descr, immutable));
            constructor.items_name = Some(name);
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
                    ::sidewinder_metainterp::stage::field_changed(cx, self, Self::#descr.offset);
                }
            });
            field.attrs.push(parse_quote!(#[private_setter(#store)]));
        } else if !immutable {
            let setter = suffixed(&setter, "twin");
            twins.push(quote! {
                #visibility fn #setter(self, this: Var<Self>, value: Var<#ty>) -> Var<()> where #bound { #field_info.store(this, value) }
            });
        }
        if !field.attrs.iter().any(|attribute| attribute.path().is_ident("zeroed")) {
            constructor.fields.push((format_ident!("field_{name}"), field.ty.clone(), field_info));
        }
    }
    let (name, stage) = (&item.ident, stage());
    let has = |option: &str| options.clone().into_iter().any(|token| token.to_string() == option);
    let (is_sealed, prefix) = (has("sealed"), if has("own_casts") { "plain_" } else { "" });
    let [of, exactly] = ["of", "exactly"].map(|cast| format_ident!("{prefix}{cast}_twin"));
    let visibility = if is_sealed { &syn::Visibility::Inherited } else { &item.vis };
    let (constructors, from_args) = (constructor.twins(visibility), constructor.native_from_args(visibility));
    let from_runs = constructor.made_from_runs(visibility);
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

            impl #name { #from_args #from_runs #(#natives)* }

            #[doc(hidden)]
            impl #name {
                pub fn #of(value: Var<Value>) -> Var<Option<Self>> { stage::downcast(value, false) }
                pub fn #exactly(value: Var<Value>) -> Var<Option<Self>> { stage::downcast(value, true) }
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
    let setter = if immutable {
        quote! {
            #visibility fn promote_by_items_twin(self, this: Var<Self>) -> Var<Self> where for<'deferred> #item: stage::Integer {
                #items.promote(this)
            }
        }
    } else {
        quote! {
            #visibility fn set_twin(self, this: Var<Self>, index: Var<usize>, item: Var<#item>) -> Var<()> where #bound {
                #items.store(this, index, item)
            }
            #visibility fn copy_from_twin(
                self, this: Var<Self>, to: Var<usize>, source: Var<Self>, from: Var<usize>, count: Var<usize>
            ) -> Var<()> where #bound {
                #items.copy((this, to), (source, from), count)
            }
        }
    };
    quote! {
        #visibility fn len_twin(self, this: Var<Self>) -> Var<usize> { stage::length_of(this.part(0)) }
        #visibility fn get_twin(self, this: Var<Self>, index: Var<usize>) -> Var<#item> where #bound { #items.load(this, index) }
        #setter
    }
}

fn item_methods(visibility: &syn::Visibility, name: &Ident, item: &Type, immutable: bool) -> TokenStream {
    if immutable {
        return quote! {
            /// Specializes the trace to these items. There it may give another object that has them, which is
            /// constant, so use the result for nothing but its items.
            #[inline(always)]
            #visibility fn promote_by_items(self) -> Self where for<'deferred> #item: stage::Integer { self }
        };
    }
    quote! {
        /// Copies `count` items of `source`, starting at `from`, to this one's starting at `to`. They may overlap.
        #[inline(always)]
        #visibility fn copy_from(self, to: usize, source: Self, from: usize, count: usize) {
            self.#name().slice(to..to.wrapping_add(count)).copy_from(source.#name().slice(from..from.wrapping_add(count)))
        }
    }
}

#[derive(Default)]
struct Constructor {
    /// Each parameter, its type, and the expression for its `stage::Field`.
    fields: Vec<(Ident, Type, TokenStream)>,
    /// Their type, their descr, and whether they are immutable.
    items: Option<(Type, Ident, bool)>,
    items_name: Option<Ident>,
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
                    Self::new_from_fn(Record::default_of::<Self>(), #(#names,)* items.len(), |index| items.get(index))
                }
            }
        })
    }

    /// Immutable items cannot be copied into an object that exists, so these make one.
    fn made_from_runs(&self, visibility: &syn::Visibility) -> Option<TokenStream> {
        let ((item, descr, _), items) = (self.items.as_ref().filter(|items| items.2)?, &self.items_name);
        let (names, types): (Vec<_>, Vec<_>) = self.fields.iter().map(|(name, ty, _)| (name, ty)).unzip();
        let (infos, bounds) =
            (self.fields.iter().map(|field| &field.2), types.iter().copied().chain([item]).map(storable));
        let (initialize, bounds) = (quote!(#(#infos.store(this, #names);)* this), quote!(where #(#bounds)*));
        Some(quote! {
            /// With the items of `first`, and then those of `second`.
            #[inline]
            #visibility fn new_joined(#(#names: #types,)* first: Self, second: Self) -> Self {
                Self::construct_from_runs(false, #(#names,)* &[first.#items(), second.#items()]).expect("out of memory")
            }
            /// With `count` items of `source`.
            #[inline]
            #visibility fn new_sliced(#(#names: #types,)* source: Self, start: usize, count: usize) -> Self {
                Self::new(#(#names,)* &source.#items()[start..][..count])
            }
            #[doc(hidden)]
            #visibility fn new_joined_twin(#(#names: Var<#types>,)* first: Var<Self>, second: Var<Self>) -> Var<Self> #bounds {
                let this = stage::Items::of(Self::#descr, false).allocate_joined(first, second);
                #initialize
            }
            #[doc(hidden)]
            #visibility fn new_sliced_twin(
                #(#names: Var<#types>,)* source: Var<Self>, start: Var<usize>, count: Var<usize>
            ) -> Var<Self> #bounds {
                let this = stage::Items::of(Self::#descr, false).allocate_sliced(source, start, count);
                #initialize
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
