//! `#[builtin]`: derives a Python builtin's argument parsing and errors from a Rust signature.

#![forbid(unsafe_code)]

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::{Error, FnArg, GenericArgument, ItemFn, LitStr, Pat, PathArguments, Result, ReturnType, Type};

/// Makes a function callable from Python, through `name::DEFINITION`. It stays an ordinary function too.
///
/// | parameter | takes |
/// |---|---|
/// | `cx: Cx` | nothing; only a function that needs it has it |
/// | `this: T` | a method's receiver, which errors do not count |
/// | `x: T` | a positional argument, converted by `FromValue` |
/// | `x: Option<T>` | one that may be left out |
/// | `#[named] x` | one that may also be given by its name, less any trailing `_` |
/// | `#[keyword] x: Option<T>` | one that can only be given by name |
/// | `x: Args` | the remaining positional arguments |
/// | `x: Keywords` | all the keyword arguments, whatever their names |
///
/// It returns anything that is `IntoValue`, or a `Result` of that. The options are `name = ".."`; `traced`, which
/// makes the body `#[traced]`; `writes(..)`, which makes it a `#[residual]` with that claim, and traces the parsing of
/// its arguments; and for a class's members `static_method`, `class_method`, `getter` or `setter`.
#[proc_macro_attribute]
pub fn builtin(options: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(options.into(), item.into()).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut function: ItemFn = syn::parse2(item)?;
    let (mut python_name, mut twin, mut role) = (function.sig.ident.to_string(), None, format_ident!("Ordinary"));
    let option = syn::meta::parser(|option| {
        match option.path.require_ident()?.to_string().as_str() {
            "name" => python_name = option.value()?.parse::<LitStr>()?.value(),
            "traced" => twin = Some(quote!(traced)),
            "writes" => {
                let fields: proc_macro2::Group = option.input.parse()?;
                twin = Some(quote!(residual(writes #fields)));
            }
            "static_method" => role = format_ident!("StaticMethod"),
            "class_method" => role = format_ident!("ClassMethod"),
            "getter" => role = format_ident!("Getter"),
            "setter" => role = format_ident!("Setter"),
            _ => return Err(option.error("no such option")),
        }
        Ok(())
    });
    option.parse2(options)?;

    let mut signature = Signature::default();
    let arguments = function.sig.inputs.iter_mut().map(|input| signature.add(input)).collect::<Result<Vec<_>>>()?;
    let text = signature.text();
    let Signature { statements, names, required, positional, has_receiver, has_rest, any_keywords, .. } = signature;
    let (name, visibility) = (&function.sig.ident, &function.vis);
    let (entry, constant) =
        (format_ident!("{name}_entry"), format_ident!("{}_SIGNATURE", name.to_string().to_uppercase()));
    let may_fail = matches!(&function.sig.output, ReturnType::Type(_, ty) if argument_of(ty, "Result").is_some());
    let (question, core) = (may_fail.then(|| quote!(?)), quote!(::sidewinder_core));
    let (body_attribute, entry_attribute, holder) = match twin {
        Some(attribute) => (quote!(::sidewinder_metainterp::#attribute), quote!(traced), quote!()),
        None => (
            quote!(::sidewinder_gc::collects),
            quote!(residual),
            quote!(#[allow(non_camel_case_types)] #visibility struct #name {}),
        ),
    };
    Ok(quote! {
        #[#body_attribute]
        #function
        #holder

        const _: () = {
            use #core::builtin::{self as __builtin, FromValue as _, IntoValue as _};
            use ::sidewinder_metainterp::Static as __Static;

            const #constant: __Static<__builtin::Signature> = __Static::new(&__builtin::Signature {
                name: #python_name, names: &[#(#names),*], text: #text, required: #required, positional: #positional,
                has_receiver: #has_receiver, has_rest: #has_rest, any_keywords: #any_keywords,
            });

            #[::sidewinder_metainterp::#entry_attribute]
            #[inline(always)]
            #[allow(unused_variables, clippy::all)]
            fn #entry(cx: Cx, __args: ::sidewinder_metainterp::Args, __names: Option<#core::Tuple>) -> #core::Result<::sidewinder_gc::Value> {
                let __signature = #constant;
                let __given = if __names.is_none() && __args.len() >= #required && (#has_rest || __args.len() <= #positional) {
                    __args.len()
                } else {
                    __builtin::check_arguments(__signature, __args, __names)?
                };
                #(#statements)*
                let __result = #name(#(#arguments),*) #question;
                Ok(__result.into_value())
            }

            impl #name {
                #visibility const DEFINITION: __builtin::Definition = __builtin::Definition {
                    signature: #constant,
                    role: __builtin::Role::#role,
                    entry: ::sidewinder_metainterp::function!(#entry(args, names)),
                };
            }
        };
    })
}

/// `T`, if `ty` is `wrapper<T>`.
fn argument_of<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    if let GenericArgument::Type(inner) = arguments.args.first()? { Some(inner) } else { None }
}

#[derive(Default)]
struct Signature {
    statements: Vec<TokenStream>,
    /// Empty for a parameter that cannot be given by name.
    names: Vec<String>,
    /// The name of each in Python, with `=...` if it is optional.
    written: Vec<String>,
    required: usize,
    positional: usize,
    has_receiver: bool,
    has_rest: bool,
    any_keywords: bool,
}

impl Signature {
    fn text(&self) -> String {
        let positional_only = self.names.iter().take_while(|name| name.is_empty()).count();
        let mut parts: Vec<&str> = self.written.iter().map(String::as_str).collect();
        if self.has_rest || self.positional < parts.len() {
            parts.insert(self.positional, if self.has_rest { "*args" } else { "*" });
        }
        if positional_only > 0 {
            parts.insert(positional_only, "/");
        }
        parts.extend(self.any_keywords.then_some("**kwargs"));
        parts.join(", ")
    }

    /// Returns what to pass for `input`.
    fn add(&mut self, input: &mut FnArg) -> Result<Ident> {
        let FnArg::Typed(syn::PatType { attrs, pat, ty, .. }) = input else {
            return Err(Error::new_spanned(input, "a builtin is a free function; call its receiver `this`"));
        };
        let Pat::Ident(syn::PatIdent { ident, .. }) = &**pat else {
            return Err(Error::new_spanned(pat, "expected a name"));
        };
        let mut marked = |marker: &str| attrs.extract_if(.., |attribute| attribute.path().is_ident(marker)).count() > 0;
        let (named, keyword_only) = (marked("named"), marked("keyword"));
        let (index, local) = (self.names.len(), format_ident!("__argument_{}", self.statements.len()));
        let value = match quote!(#ty).to_string().as_str() {
            "Cx" => return Ok(format_ident!("cx")),
            "Args" => {
                let first = self.positional;
                self.has_rest = true;
                quote!(__args.slice(__given.min(#first), __given - __given.min(#first)))
            }
            "Keywords" => {
                self.any_keywords = true;
                quote!(__builtin::Keywords { args: __args, names: __names })
            }
            _ => {
                let optional = argument_of(ty, "Option");
                self.has_receiver |= ident == "this";
                self.names.push(if named || keyword_only {
                    ident.to_string().trim_end_matches('_').to_owned()
                } else {
                    String::new()
                });
                let name = ident.to_string().trim_matches('_').replace("class", "cls");
                self.written.push(if optional.is_some() { name + "=..." } else { name });
                self.positional += usize::from(!keyword_only);
                self.required += usize::from(optional.is_none());
                let inner = optional.unwrap_or(ty);
                let convert = quote!(__builtin::convert::<#inner>(cx, __signature, __args, #index, __value)?);
                let by_position =
                    (!keyword_only).then(|| quote!(if #index < __given { Some(__args.get(#index)) } else));
                let by_name = if named || keyword_only {
                    quote!(__builtin::keyword_argument(__signature, #index, __args, __names))
                } else {
                    quote!(None)
                };
                match optional {
                    Some(_) => {
                        quote!({ let __found = #by_position { #by_name }; if let Some(__value) = __found { Some(#convert) } else { None } })
                    }
                    None if named => {
                        quote!({ let __found = #by_position { #by_name }; let __value = __found.unwrap_or(::sidewinder_gc::Value::NULL); #convert })
                    }
                    None => quote!({ let __value = __args.get(#index); #convert }),
                }
            }
        };
        self.statements.push(quote!(let #local = #value;));
        Ok(local)
    }
}
