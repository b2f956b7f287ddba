//! `#[collects]`: names the temporaries, finds what is live after each call that passes `cx`, and wraps that call.
//!
//! Identifiers keep their spans throughout, or errors would point nowhere and `macro_rules` hygiene would break.

use crate::liveness::{self, Rooting};
use crate::syntax::hidden;
use crate::temporaries;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Error, Expr, FnArg, ImplItem, Item, Pat, Result, Signature, TraitItem, TraitItemFn, Type,
    parse_quote,
};

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    // For other macros: `unsafe_pinned = name` promises that the caller keeps that parameter alive and in place.
    let mut exempt = Vec::new();
    let option = syn::meta::parser(|option| match option.path.is_ident("unsafe_pinned") {
        true => option.value()?.parse().map(|name| exempt.push(name)),
        false => Err(option.error("`#[collects]` takes no options")),
    });
    option.parse2(options)?;

    let mut item: Item = syn::parse2(item)?;
    match &mut item {
        Item::Fn(f) => function(&mut f.attrs, &mut f.sig, &mut f.block, &exempt)?,
        Item::Impl(block) => {
            for member in &mut block.items {
                if let ImplItem::Fn(f) = member {
                    function(&mut f.attrs, &mut f.sig, &mut f.block, &exempt)?;
                }
            }
        }
        Item::Trait(declaration) => {
            for member in &mut declaration.items {
                match member {
                    TraitItem::Fn(TraitItemFn { attrs, sig, default: Some(body), .. }) => {
                        function(attrs, sig, body, &exempt)?
                    }
                    TraitItem::Fn(f) => drop(resolve_cx(&mut f.sig)?),
                    _ => {}
                }
            }
        }
        other => return Err(Error::new_spanned(other, "expected a function, an `impl` block or a trait")),
    }
    Ok(item.into_token_stream())
}

fn function(
    attributes: &mut Vec<Attribute>,
    signature: &mut Signature,
    body: &mut Block,
    exempt: &[Ident],
) -> Result<()> {
    let Some(cx) = resolve_cx(signature)? else { return Ok(()) };
    // The callee collects, and not the caller, because only the callee roots the arguments.
    if !attributes.iter().any(is_inline_always) {
        body.stmts.insert(0, parse_quote!(if ::sidewinder_gc::raw::Cx::collection_is_due() { #cx.collect_if_due(); }));
    }
    temporaries::name_all(body);
    let mut wrapper = Wrapper(liveness::analyze(signature, body, exempt)?);
    wrapper.visit_signature_mut(signature);
    wrapper.visit_block_mut(body);

    for input in signature.inputs.iter().filter(|input| liveness::is_mutable_borrow(input)) {
        let name = match input {
            FnArg::Receiver(receiver) => receiver.self_token.into(),
            FnArg::Typed(typed) => name_of(&typed.pat)?.clone(),
        };
        body.stmts.insert(0, parse_quote!(::sidewinder_gc::raw::require_rooted_in_place(&*#name);));
    }
    body.stmts.insert(0, parse_quote!(let _ = #cx;));
    attributes.push(parse_quote! {
        #[allow(unused_mut, unused_parens, unused_braces, clippy::let_and_return, clippy::let_unit_value)]
    });
    attributes.push(parse_quote!(#[allow(clippy::while_let_on_iterator, clippy::blocks_in_conditions)]));
    attributes.push(parse_quote!(#[allow(clippy::redundant_field_names)]));
    Ok(())
}

fn name_of(pattern: &Pat) -> Result<&Ident> {
    match pattern {
        Pat::Ident(name) => Ok(&name.ident),
        _ => Err(Error::new_spanned(pattern, "expected a name; take the parameter apart with `let`")),
    }
}

/// Gives the name `Cx` its meaning, which it has nowhere else.
fn resolve_cx(signature: &mut Signature) -> Result<Option<Ident>> {
    for input in &mut signature.inputs {
        if let FnArg::Typed(typed) = input
            && matches!(&*typed.ty, Type::Path(ty) if ty.path.is_ident("Cx"))
        {
            *typed.ty = parse_quote!(::sidewinder_gc::raw::Cx);
            let name = name_of(&typed.pat)?;
            return if name == "cx" {
                Ok(Some(name.clone()))
            } else {
                Err(Error::new_spanned(name, "a `Cx` must be called `cx`"))
            };
        }
    }
    Ok(None)
}

fn is_inline_always(attribute: &Attribute) -> bool {
    attribute.path().is_ident("inline") && attribute.parse_args::<Ident>().is_ok_and(|when| when == "always")
}

struct Wrapper(Rooting);

impl VisitMut for Wrapper {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_receiver_mut(&mut self, receiver: &mut syn::Receiver) {
        if receiver.reference.is_none() {
            receiver.mutability = Some(Default::default());
        } else if receiver.colon_token.is_none() {
            let (this, ty) = (receiver.self_token, &receiver.ty);
            *receiver = parse_quote!(mut #this: #ty);
        }
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        visit_mut::visit_pat_ident_mut(self, pattern);
        if self.0.patterns.contains(&std::ptr::from_ref(pattern)) {
            pattern.mutability = Some(Default::default());
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Some(locals) = self.0.calls.remove(&std::ptr::from_ref(expr)).filter(|locals| !locals.is_empty()) {
            *expr = Expr::Verbatim(wrap(expr, &locals));
        }
    }
}

fn wrap(call: &Expr, locals: &[Ident]) -> TokenStream {
    let (record, result) = (hidden("record"), hidden("result"));
    let (mut saves, mut restores, mut saved) = (Vec::new(), Vec::new(), quote!(()));
    for (index, local) in locals.iter().enumerate() {
        let name = format_ident!("saved_{index}", span = record.span());
        let probe = quote_spanned!(local.span()=> ::sidewinder_gc::raw::Probe::of(&#local));
        saves.push(quote_spanned!(local.span()=> let #name = #probe.save(&mut #local);));
        restores.push(quote_spanned!(local.span()=> #probe.restore(&mut #local, #name);));
        saved = quote!((#name, #saved));
    }
    // Nothing can leave between `link` and `unlink`: the call's arguments are all places by now.
    quote!(({
        #[allow(unused_imports)]
        use ::sidewinder_gc::raw::ProbeFallback as _;
        #(#saves)*
        let mut #record = ::sidewinder_gc::raw::Roots::new(#saved);
        unsafe { #record.link() };
        let #result = #call;
        let #saved = unsafe { #record.unlink() };
        #(#restores)*
        #result
    }))
}
