//! Adds a twin to each function. Invariant: a twin takes a `Var` for each parameter but `cx`, and a method's twin also
//! takes a dummy receiver, which is how rustc finds it.
//!
//! A method's twin is `name_twin` beside it. A free function's is `name::twin`, on a braced struct, which lives in the
//! type namespace only: it can share the function's name, so one `use` imports both.

use crate::names::{hidden, nested, stage, suffixed};
use crate::{catch, twin};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Error, Expr, FnArg, ImplItem, Item, Pat, Result, ReturnType, Signature, Token, TraitItem, Type,
};

/// An `#[inline(always)]` body of up to this many tokens is staged in its caller, where it costs the tracer no call.
const MAX_INLINED_TOKENS: usize = 64;

#[derive(Clone)]
pub enum Mode {
    Traced,
    Residual(Claims),
}

#[derive(Clone, Default)]
pub struct Claims {
    /// The expression for its `stage::Effects`.
    effects: Option<TokenStream>,
    is_conditional: bool,
}

impl Mode {
    pub fn residual(options: TokenStream) -> Result<Mode> {
        let (stage, mut claims, mut is_conditional) = (stage(), Vec::new(), false);
        let field = |input: ParseStream| -> Result<TokenStream> {
            let (owner, _, name): (syn::Path, Token![.], Ident) = (input.parse()?, input.parse()?, input.parse()?);
            let descr = format_ident!("FIELD_{}", name.to_string().to_uppercase(), span = name.span());
            Ok(quote!(#owner::#descr.name))
        };
        let option = syn::meta::parser(|option| {
            if option.path.is_ident("pure") {
                claims.push(quote!(#stage::Effects::Pure));
            } else if option.path.is_ident("conditional") {
                is_conditional = true;
            } else if option.path.is_ident("reads") || option.path.is_ident("writes") {
                let kind = if option.path.is_ident("reads") { quote!(Reads) } else { quote!(Writes) };
                let list;
                syn::parenthesized!(list in option.input);
                let mut fields = Punctuated::<TokenStream, Token![,]>::new();
                while !list.is_empty() {
                    fields.push(field(&list)?);
                    list.parse::<Option<Token![,]>>()?;
                }
                claims.push(quote!(#stage::Effects::#kind(&[#fields])));
            } else {
                return Err(
                    option.error("expected `pure`, `reads(Type.field, ..)`, `writes(Type.field, ..)` or `conditional`")
                );
            }
            if claims.len() > 1 {
                Err(option.error("only one of `pure`, `reads` and `writes` can apply"))
            } else {
                Ok(())
            }
        });
        option.parse2(options)?;
        Ok(Mode::Residual(Claims { effects: claims.pop(), is_conditional }))
    }

    /// A member's own `#[residual]` overrides its block's attribute.
    fn of_member(&self, attributes: &mut Vec<Attribute>) -> Result<Mode> {
        match attributes
            .extract_if(.., |attribute| attribute.path().is_ident("residual"))
            .next()
            .map(|found| found.meta)
        {
            Some(syn::Meta::List(list)) => Mode::residual(list.tokens),
            Some(_) => Ok(Mode::Residual(Claims::default())),
            None => Ok(self.clone()),
        }
    }
}

pub fn expand(mode: &Mode, item: TokenStream) -> Result<TokenStream> {
    let hide = quote!(#[doc(hidden)] #[allow(unused, clippy::all)]);
    match syn::parse2(item)? {
        Item::Fn(mut f) => {
            let function = Function::new(&f.sig, false)?;
            let (header, body) = (function.header(), function.twin_body(mode, &f.attrs, &mut f.block)?);
            let (visibility, name) = (&f.vis, &f.sig.ident);
            Ok(quote! {
                #[::sidewinder_gc::collects] #f
                #hide #[allow(non_camel_case_types)] #visibility struct #name {}
                impl #name { #hide #[cold] #[inline(never)] #visibility #header { #body } }
            })
        }
        Item::Impl(mut block) => {
            let mut twins = Vec::new();
            for member in &mut block.items {
                let ImplItem::Fn(f) = member else { continue };
                let (function, mode) = (Function::new(&f.sig, true)?, mode.of_member(&mut f.attrs)?);
                let (header, body) = (function.header(), function.twin_body(&mode, &f.attrs, &mut f.block)?);
                let visibility = &f.vis;
                twins.push(ImplItem::Verbatim(quote!(#hide #[cold] #[inline(never)] #visibility #header { #body })));
            }
            block.items.extend(twins);
            Ok(quote!(#[::sidewinder_gc::collects] #block))
        }
        Item::Trait(mut declaration) => {
            let mut twins = Vec::new();
            for member in &mut declaration.items {
                let TraitItem::Fn(f) = member else { continue };
                if let Some(body) = &f.default {
                    return Err(Error::new_spanned(
                        body,
                        "a traced trait's methods cannot have default bodies; write this one in each `impl`",
                    ));
                }
                let header = Function::new(&f.sig, true)?.header();
                twins.push(TraitItem::Verbatim(quote!(#hide #header;)));
            }
            declaration.items.extend(twins);
            Ok(quote!(#[::sidewinder_gc::collects] #declaration))
        }
        other => Err(Error::new_spanned(other, "expected a function, an `impl` block or a trait")),
    }
}

pub struct Function<'a> {
    signature: &'a Signature,
    associated: bool,
    takes_cx: bool,
    /// Without `cx`.
    pub names: Vec<Ident>,
    pub types: Vec<Type>,
    pub result: TokenStream,
}

impl<'a> Function<'a> {
    pub fn new(signature: &'a Signature, associated: bool) -> Result<Function<'a>> {
        let result = match &signature.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => ty.to_token_stream(),
        };
        let mut function =
            Function { signature, associated, takes_cx: false, names: Vec::new(), types: Vec::new(), result };
        for input in &signature.inputs {
            let (name, ty) = match input {
                FnArg::Receiver(receiver) => (hidden("this"), &receiver.ty),
                FnArg::Typed(syn::PatType { pat, ty, .. }) => match &**pat {
                    Pat::Ident(name) => (name.ident.clone(), ty),
                    other => {
                        return Err(Error::new_spanned(other, "expected a name; take the parameter apart with `let`"));
                    }
                },
            };
            if is_named(ty, "Cx") {
                function.takes_cx = true;
            } else {
                function.names.push(name);
                function.types.push((**ty).clone());
            }
        }
        Ok(function)
    }

    fn header(&self) -> TokenStream {
        let Function { signature, names, types, result, .. } = self;
        let name = if self.associated { suffixed(&signature.ident, "twin") } else { format_ident!("twin") };
        let (stage, dummy) = (stage(), signature.receiver().map(|_| quote!(self,)));
        let (generics, bounds) = (&signature.generics, &signature.generics.where_clause);
        quote!(fn #name #generics(#dummy #(#names: #stage::Var<#types>),*) -> #stage::Var<#result> #bounds)
    }

    fn twin_body(&self, mode: &Mode, attributes: &[Attribute], body: &mut Block) -> Result<TokenStream> {
        catch::desugar(body);
        let (stage, names) = (stage(), &self.names);
        let arguments = quote!(&[#(#names.words()),*]);
        let twin_body = match mode {
            Mode::Residual(claims) => {
                if claims.is_conditional {
                    let flag = self.condition()?;
                    *body = syn::parse_quote!({ if #flag #body });
                }
                self.residual_call(claims, &arguments)?
            }
            Mode::Traced
                if attributes.iter().any(is_inline_always) && size(body.to_token_stream()) <= MAX_INLINED_TOKENS =>
            {
                twin::body(self.signature, &self.result, body, false)?
            }
            Mode::Traced => {
                let staging = self.staging(body, false)?;
                quote!(#stage::call(|| { #staging }, #arguments))
            }
        };
        StripUnroll.visit_block_mut(body);
        Ok(twin_body)
    }

    /// Statements that build the function's own jitcode.
    pub fn staging(&self, body: &Block, is_portal: bool) -> Result<TokenStream> {
        let (Function { names, types, result, .. }, stage) = (self, stage());
        let staged = twin::body(self.signature, result, body, is_portal)?;
        let finish = if is_portal { quote!(finish_portal) } else { quote!(finish) };
        Ok(quote! {
            #(let #names = #stage::parameter::<#types>();)*
            #stage::#finish(::std::convert::identity::<#stage::Var<#result>>(#staged));
        })
    }

    fn condition(&self) -> Result<&Ident> {
        let has_flag = self.types.last().is_some_and(|ty| is_named(ty, "bool"));
        let fits = has_flag && !self.takes_cx && matches!(self.signature.output, ReturnType::Default);
        let problem = "a conditional function's last parameter is a `bool`, and it has neither `cx` nor a result";
        self.names.last().filter(|_| fits).ok_or_else(|| Error::new_spanned(self.signature, problem))
    }

    fn residual_call(
        &self,
        Claims { effects, is_conditional }: &Claims,
        arguments: &TokenStream,
    ) -> Result<TokenStream> {
        let (Function { signature, names, types, .. }, stage) = (self, stage());
        if let Some(frame) = types.iter().find(|ty| is_named(ty, "Frame")) {
            return Err(Error::new_spanned(frame, "compiled code has no frame to lend; pass `Args` or single values"));
        }
        let effects = match (effects, self.takes_cx) {
            (Some(_), true) => {
                return Err(Error::new_spanned(
                    signature,
                    "a function that takes `cx` may do anything; remove `cx`, or the claim",
                ));
            }
            (Some(effects), false) => effects.clone(),
            (None, true) => quote!(#stage::Effects::Anything),
            (None, false) => quote!(#stage::Effects::WritesEverything),
        };
        let mut remaining = names.iter();
        let passed = signature.inputs.iter().map(|input| match input {
            FnArg::Typed(typed) if is_named(&typed.ty, "Cx") => quote!(unsafe { ::sidewinder_gc::raw::Cx::assume() }),
            _ => remaining.next().to_token_stream(),
        });
        let (name, owner) = (&signature.ident, self.associated.then(|| quote!(Self::)));
        let (_, generics, _) = signature.generics.split_for_impl();
        let (label, generics, pattern, ty) = (name.to_string(), generics.as_turbofish(), nested(names), nested(types));
        Ok(
            quote!(#stage::residual(#label, |#pattern: #ty| #owner #name #generics(#(#passed),*), #effects, #is_conditional, #arguments)),
        )
    }
}

fn size(tokens: TokenStream) -> usize {
    tokens.into_iter().map(|token| if let TokenTree::Group(group) = token { 1 + size(group.stream()) } else { 1 }).sum()
}

fn is_inline_always(attribute: &Attribute) -> bool {
    attribute.path().is_ident("inline") && attribute.parse_args::<Ident>().is_ok_and(|when| when == "always")
}

fn is_named(ty: &Type, name: &str) -> bool {
    matches!(ty, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == name))
}

/// Natively a loop is just a loop.
pub struct StripUnroll;

impl VisitMut for StripUnroll {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Loop(syn::ExprLoop { attrs, .. })
        | Expr::While(syn::ExprWhile { attrs, .. })
        | Expr::ForLoop(syn::ExprForLoop { attrs, .. }) = expr
        {
            catch::take_marker(attrs, "unroll");
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}
