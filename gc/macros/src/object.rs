//! `#[object]`. Invariant: offsets, the pointer map and barriers all come from one hidden struct that rustc lays out.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::{Attribute, Error, ItemStruct, LitStr, Result, Type, Visibility};

struct Field {
    name: Ident,
    /// For items, that of one.
    ty: Type,
    visibility: Visibility,
    docs: Vec<Attribute>,
    immutable: bool,
    /// No constructor takes it.
    zeroed: bool,
    /// Another macro wraps the setter, and names it here.
    setter: Option<Ident>,
}

impl Field {
    fn parse(field: &syn::Field) -> Result<Field> {
        let name = field.ident.clone().ok_or_else(|| Error::new_spanned(field, "an object's fields have names"))?;
        let (mut docs, mut immutable, mut zeroed, mut setter) = (Vec::new(), false, false, None);
        for attribute in &field.attrs {
            match attribute.path().require_ident()?.to_string().as_str() {
                "doc" => docs.push(attribute.clone()),
                "immutable" => immutable = true,
                "zeroed" => zeroed = true,
                "private_setter" => setter = Some(attribute.parse_args()?),
                _ => return Err(Error::new_spanned(attribute, "expected `#[immutable]` or `#[zeroed]`")),
            }
        }
        let ty = if let Type::Slice(slice) = &field.ty { (*slice.elem).clone() } else { field.ty.clone() };
        Ok(Field { name, ty, visibility: field.vis.clone(), docs, immutable, zeroed, setter })
    }

    fn descr(&self) -> Ident {
        format_ident!("FIELD_{}", self.name.to_string().to_uppercase())
    }
}

struct Object {
    name: Ident,
    layout_name: String,
    /// Of its constructors.
    visibility: Visibility,
    born_old: bool,
    has_own_casts: bool,
    /// A variant of `Tracing`.
    tracing: Ident,
    fields: Vec<Field>,
    items: Option<Field>,
}

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let item: ItemStruct = syn::parse2(item)?;
    if !item.generics.params.is_empty() {
        return Err(Error::new_spanned(
            item.generics,
            "an object cannot be generic; hold a `Value`, or declare an object for each type",
        ));
    }
    let (mut born_old, mut layout_name, mut visibility) = (false, item.ident.to_string(), item.vis.clone());
    let (mut tracing, mut has_own_casts) = (format_ident!("Strong"), false);
    let option = syn::meta::parser(|option| {
        match option.path.require_ident()?.to_string().as_str() {
            "old" => born_old = true,
            "cache" => tracing = format_ident!("Cache"),
            "unsafe_weak" => tracing = format_ident!("Weak"),
            "own_casts" => has_own_casts = true,
            "sealed" => visibility = Visibility::Inherited,
            "name" => layout_name = option.value()?.parse::<LitStr>()?.value(),
            _ => return Err(option.error("expected `old`, `cache`, `sealed`, `own_casts` or `name = \"..\"`")),
        }
        Ok(())
    });
    option.parse2(options)?;

    let mut fields = item.fields.iter().map(Field::parse).collect::<Result<Vec<_>>>()?;
    let slices = item.fields.iter().map(|field| matches!(field.ty, Type::Slice(_)));
    let items = match slices.rev().rposition(|is_slice| is_slice) {
        Some(0) => fields.pop(),
        Some(_) => return Err(Error::new_spanned(item.fields, "only the last field can be a slice")),
        None => None,
    };
    let may_be_null = |path: &syn::Path| path.is_ident("Value") || path.segments[0].ident == "Option";
    let is_values = |items: &Field| matches!(&items.ty, Type::Path(ty) if may_be_null(&ty.path)) && !items.immutable;
    if tracing == "Cache" && !items.as_ref().is_some_and(is_values) {
        return Err(Error::new_spanned(
            item.fields,
            "a cache ends with mutable items of type `Value`, or optional handles",
        ));
    }
    let object = Object { name: item.ident, layout_name, visibility, born_old, has_own_casts, tracing, fields, items };
    let (attributes, visibility, name) = (&item.attrs, &item.vis, &object.name);
    let (layout, common, constructors) = (object.layout(), object.common(), object.constructors());
    let accessors = object.fields.iter().map(|field| object.accessors(field));
    let item_accessors = object.items.as_ref().map_or_else(slot_accessors, |items| object.item_accessors(items));
    Ok(quote! {
        #(#attributes)*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        #visibility struct #name(::sidewinder_gc::raw::Reference);

        #[allow(dead_code, clippy::all)]
        const _: () = {
            use ::sidewinder_gc::raw::{self, header};
            #layout
            impl #name { #common #constructors #(#accessors)* #item_accessors }
        };
    })
}

/// FNV-1a, folded. Ids below 16 are the collector's own.
fn layout_id(name: &str) -> u16 {
    let hash = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    16 + (hash % u32::from(u16::MAX - 16)) as u16
}

impl Object {
    /// The fields that a constructor takes.
    fn parameters(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.zeroed)
    }

    fn layout(&self) -> TokenStream {
        let Object { name, layout_name, born_old, tracing, .. } = self;
        let (names, types): (Vec<_>, Vec<_>) = self.fields.iter().map(|field| (&field.name, &field.ty)).unzip();
        let (id, item) = (layout_id(layout_name), self.items.as_ref().map(|items| &items.ty));
        let (prefix, item) = item.map_or((8_usize, quote!(())), |item| (16, quote!(#item)));
        quote! {
            struct __Fields { #(#names: #types),* }
            const FIELDS_START: usize = #prefix;
            const FIXED_SIZE: usize = (FIELDS_START + size_of::<__Fields>()).next_multiple_of(8);
            const _: () = assert!(FIXED_SIZE <= 512, "an object's fields cannot exceed 512 bytes");
            const _: () = assert!(align_of::<(__Fields, #item)>() <= 8, "an object is aligned to 8 bytes");

            unsafe impl ::sidewinder_gc::Handle for #name {
                const LAYOUT: &'static raw::Layout = &raw::Layout {
                    name: #layout_name,
                    id: #id,
                    fixed_size: FIXED_SIZE,
                    value_words: 0 #(| <#types as ::sidewinder_gc::Stored>::VALUE_WORDS
                        << (FIELDS_START + ::std::mem::offset_of!(__Fields, #names)) / 8)*,
                    item_size: size_of::<#item>(),
                    item_value_words: <#item as ::sidewinder_gc::Stored>::VALUE_WORDS,
                    born_old: #born_old,
                    tracing: raw::Tracing::#tracing,
                };
                #[inline(always)]
                fn reference(self) -> raw::Reference { self.0 }
                #[inline(always)]
                unsafe fn from_reference(reference: raw::Reference) -> Self { Self(reference) }
            }
            unsafe impl ::sidewinder_gc::Stored for #name { const VALUE_WORDS: u64 = 1; }
            ::sidewinder_gc::root_as_value!(#name);
            impl ::sidewinder_gc::Downcast for #name {
                #[inline(always)]
                fn downcast(value: ::sidewinder_gc::Value) -> Option<Self> { Self::of(value) }
            }

            const LAYOUT: &raw::Layout = <#name as ::sidewinder_gc::Handle>::LAYOUT;
            #[raw::linkme::distributed_slice(raw::LAYOUTS)]
            #[linkme(crate = raw::linkme)]
            static REGISTERED: &raw::Layout = LAYOUT;
        }
    }

    fn common(&self) -> TokenStream {
        let [of, exactly] =
            ["of", "exactly"].map(|cast| format_ident!("{}{cast}", if self.has_own_casts { "plain_" } else { "" }));
        quote! {
            /// `value`, if it has this layout.
            #[inline(always)]
            pub fn #of(value: ::sidewinder_gc::Value) -> Option<Self> {
                let object = value.object()?.reference();
                if object.header().layout == LAYOUT.id { Some(Self(object)) } else { None }
            }
            /// `value`, if it has this layout's default record.
            #[inline(always)]
            pub fn #exactly(value: ::sidewinder_gc::Value) -> Option<Self> {
                let object = value.object()?.reference();
                if object.header().record == raw::Header::of_layout(LAYOUT.id).record { Some(Self(object)) } else { None }
            }
            #[inline(always)]
            pub fn value(self) -> ::sidewinder_gc::Value { self.0.value() }
            #[inline(always)]
            pub fn object(self) -> ::sidewinder_gc::Object { unsafe { ::sidewinder_gc::Object::from_bits(self.0.bits()) } }
            #[inline(always)]
            pub fn record(self) -> ::sidewinder_gc::Record { self.object().record() }
        }
    }

    fn constructors(&self) -> TokenStream {
        let visibility = &self.visibility;
        let (names, types): (Vec<_>, Vec<_>) = self.parameters().map(|field| (&field.name, &field.ty)).unzip();
        let descrs = self.parameters().map(Field::descr);
        let (zeroed_descrs, zeroed_types): (Vec<_>, Vec<_>) =
            self.fields.iter().filter(|field| field.zeroed).map(|field| (field.descr(), &field.ty)).unzip();
        let (items, length, zeroed, fill, bound) = match &self.items {
            None => (quote!(), quote!(0), false, quote!(), quote!()),
            Some(Field { ty, immutable: false, .. }) => {
                (quote!(__items: usize), quote!(__items), true, quote!(), quote!(where #ty: ::sidewinder_gc::Zeroable))
            }
            Some(Field { ty, .. }) => (
                quote!(__items: &[#ty]),
                quote!(__items.len()),
                false,
                quote!(__object.fill_with_runs(&[__items]);),
                quote!(),
            ),
        };
        let (parameters, pass_items) =
            (quote!(#(#names: #types,)* #items), self.items.as_ref().map(|_| quote!(__items)));
        let (arguments, with_items) =
            (quote!(#(#names,)* #pass_items), self.items.as_ref().map(|items| self.item_constructors(items)));
        quote! {
            #[inline(always)]
            unsafe fn allocate_raw(
                __record: ::sidewinder_gc::Record, #(#names: #types,)* __length: usize, __zeroed: bool, __is_fallible: bool
            ) -> Option<Self> {
                let __header = if __record == ::sidewinder_gc::Record::default_of::<Self>() {
                    raw::Header::of_layout(LAYOUT.id)
                } else {
                    assert!(__record.header().layout == LAYOUT.id, "the record is for another layout");
                    __record.header()
                };
                unsafe {
                    let __request = raw::Request { header: __header, length: __length, zeroed: __zeroed, is_fallible: __is_fallible };
                    let __object = raw::allocate(LAYOUT, __request)?;
                    #(__object.initialize(Self::#descrs.offset, #names);)*
                    #(__object.initialize(Self::#zeroed_descrs.offset, ::sidewinder_gc::raw::zero::<#zeroed_types>());)*
                    Some(Self(__object))
                }
            }
            #[inline(always)]
            fn construct(__is_fallible: bool, __record: ::sidewinder_gc::Record, #parameters) -> Option<Self> #bound {
                unsafe {
                    let __object = Self::allocate_raw(__record, #(#names,)* #length, #zeroed, __is_fallible)?;
                    #fill
                    Some(__object)
                }
            }
            /// `None` if it is too large.
            #[inline(always)]
            #visibility fn try_new_as(__record: ::sidewinder_gc::Record, #parameters) -> Option<Self> {
                Self::construct(true, __record, #arguments)
            }
            /// `None` if it is too large.
            #[inline(always)]
            #visibility fn try_new(#parameters) -> Option<Self> {
                Self::try_new_as(::sidewinder_gc::Record::default_of::<Self>(), #arguments)
            }
            #[inline(always)]
            #visibility fn new_as(__record: ::sidewinder_gc::Record, #parameters) -> Self {
                Self::construct(false, __record, #arguments).expect("out of memory")
            }
            #[inline(always)]
            #visibility fn new(#parameters) -> Self {
                Self::new_as(::sidewinder_gc::Record::default_of::<Self>(), #arguments)
            }
            #with_items
        }
    }

    fn item_constructors(&self, items: &Field) -> TokenStream {
        let (visibility, ty, descr) = (&self.visibility, &items.ty, items.descr());
        let (names, types): (Vec<_>, Vec<_>) = self.parameters().map(|field| (&field.name, &field.ty)).unzip();
        let (record, default) =
            (quote!(::sidewinder_gc::Record), quote!(::sidewinder_gc::Record::default_of::<Self>()));
        let draft = quote! {
            /// With room for `capacity` items, of which it may keep fewer. `None` if it is too large.
            #[inline]
            #visibility fn draft(#(#names: #types,)* __capacity: usize) -> Option<::sidewinder_gc::Draft<Self, #ty>>
            where for<'deferred> #ty: ::sidewinder_gc::Zeroable {
                unsafe { Some(::sidewinder_gc::Draft::new(Self::allocate_raw(#default, #(#names,)* __capacity, true, true)?)) }
            }
        };
        if !items.immutable {
            return draft;
        }
        quote! {
            #draft
            #[inline(always)]
            unsafe fn fill_with_runs(self, runs: &[&[#ty]]) {
                let first = self.0.pointer::<#ty>(Self::#descr.offset);
                runs.iter().fold(first, |next, run| unsafe {
                    next.copy_from_nonoverlapping(run.as_ptr(), run.len());
                    next.add(run.len())
                });
                self.0.barrier(first, self.len());
            }
            #[inline(always)]
            fn construct_from_fn(
                __is_fallible: bool, __record: #record, #(#names: #types,)* __length: usize, mut __item: impl FnMut(usize) -> #ty
            ) -> Option<Self> {
                // An unwinding `item` must leave no wild reference for the collector.
                let object = unsafe { Self::allocate_raw(__record, #(#names,)* __length, LAYOUT.item_value_words != 0, __is_fallible) }?;
                let first = object.0.pointer::<#ty>(Self::#descr.offset);
                (0..__length).for_each(|index| unsafe { first.add(index).write(__item(index)) });
                object.0.barrier(first, __length);
                Some(object)
            }
            #[inline]
            fn construct_from_runs(__is_fallible: bool, #(#names: #types,)* __runs: &[&[#ty]]) -> Option<Self> {
                let __length = __runs.iter().try_fold(0_usize, |sum, run| sum.checked_add(run.len()))?;
                unsafe { Self::allocate_raw(#default, #(#names,)* __length, false, __is_fallible).inspect(|object| object.fill_with_runs(__runs)) }
            }
            /// `None` if it is too large.
            #[inline(always)]
            #visibility fn from_fn(__record: #record, #(#names: #types,)* __length: usize, __item: impl FnMut(usize) -> #ty) -> Option<Self> {
                Self::construct_from_fn(true, __record, #(#names,)* __length, __item)
            }
            #[inline(always)]
            #visibility fn new_from_fn(__record: #record, #(#names: #types,)* __length: usize, __item: impl FnMut(usize) -> #ty) -> Self {
                Self::construct_from_fn(false, __record, #(#names,)* __length, __item).expect("out of memory")
            }
            /// With the items of each run in turn. `None` if it is too large.
            #[inline]
            #visibility fn from_runs(#(#names: #types,)* __runs: &[&[#ty]]) -> Option<Self> {
                Self::construct_from_runs(true, #(#names,)* __runs)
            }
        }
    }

    fn accessors(&self, field: &Field) -> TokenStream {
        let Field { name, ty, visibility, docs, .. } = field;
        let (descr, full_name) = (field.descr(), format!("{}.{name}", self.layout_name));
        let (setter, setter_visibility) = match &field.setter {
            Some(setter) => (setter.clone(), &Visibility::Inherited),
            None => (format_ident!("set_{name}"), visibility),
        };
        let setter = (!field.immutable).then(|| {
            quote! {
                #[inline(always)]
                #setter_visibility fn #setter(self, #name: #ty) { unsafe { self.0.write(self.0.pointer(Self::#descr.offset), #name) } }
            }
        });
        quote! {
            #[doc(hidden)]
            #visibility const #descr: raw::Field<#ty> = raw::Field {
                name: #full_name,
                offset: header::from_reference(FIELDS_START + ::std::mem::offset_of!(__Fields, #name)),
                stored: ::std::marker::PhantomData,
            };
            #(#docs)*
            #[inline(always)]
            #visibility fn #name(self) -> #ty { unsafe { self.0.read(Self::#descr.offset) } }
            #setter
        }
    }

    fn item_accessors(&self, items: &Field) -> TokenStream {
        let Field { name, ty, visibility, docs, .. } = items;
        let (descr, full_name) = (items.descr(), format!("{}.{name}", self.layout_name));
        let view = if items.immutable {
            quote! {
                #visibility fn #name(&self) -> &[#ty] {
                    unsafe { ::std::slice::from_raw_parts(self.0.pointer(Self::#descr.offset), self.len()) }
                }
                #[inline(always)]
                #visibility fn get(self, index: usize) -> #ty { self.#name()[index] }
            }
        } else {
            quote! {
                #visibility fn #name(&self) -> ::sidewinder_gc::Items<'_, #ty> {
                    unsafe { ::sidewinder_gc::Items::new(&self.0, Self::#descr.offset, self.len()) }
                }
                #[inline(always)]
                #visibility fn get(self, index: usize) -> #ty { self.#name().get(index) }
                #[inline(always)]
                #visibility fn set(self, index: usize, item: #ty) { self.#name().set(index, item) }
            }
        };
        quote! {
            #[doc(hidden)]
            #visibility const #descr: raw::ItemField<#ty> = raw::Field {
                name: #full_name,
                offset: header::from_reference(FIXED_SIZE),
                stored: ::std::marker::PhantomData,
            };
            #[inline(always)]
            #visibility fn len(self) -> usize { unsafe { self.0.read(header::LENGTH_OFFSET) } }
            #(#docs)*
            #[inline(always)]
            #view
        }
    }
}

/// Without items, the slots are at a fixed offset.
fn slot_accessors() -> TokenStream {
    quote! {
        /// One of the values that the object's record adds.
        #[inline(always)]
        pub fn slot(self, index: usize) -> ::sidewinder_gc::Value { unsafe { self.0.slot(LAYOUT, index) } }
        #[inline(always)]
        pub fn set_slot(self, index: usize, value: ::sidewinder_gc::Value) { unsafe { self.0.set_slot(LAYOUT, index, value) } }
    }
}
