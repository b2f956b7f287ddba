//! `#[traced(portal)]`. Invariant: a portal's parameters are its whole state, since an exit resumes by calling it.
//!
//! The loop as written becomes `dispatch`. Its name goes to a wrapper that counts the call, enters compiled code if
//! there is any, and pops the frame afterwards.

use crate::catch;
use crate::function::{Function, StripUnroll};
use crate::names::{hidden, stage};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ItemFn, Result, Stmt, parse_quote};

pub fn is_hint(statement: &Stmt, name: &str) -> bool {
    matches!(statement, Stmt::Macro(hint) if hint.mac.path.is_ident(name))
}

pub fn expand(item: TokenStream) -> Result<TokenStream> {
    let ItemFn { attrs, vis, sig, mut block } = syn::parse2(item)?;
    let misshapen = || Error::new_spanned(&sig, "expected `fn(cx, frame, code, pc) { loop { merge_point!(); .. } }`");
    let function = Function::new(&sig, false)?;
    let ([frame, code, pc], [_, code_type, _], Some(syn::FnArg::Typed(cx)), 4) =
        (&function.names[..], &function.types[..], sig.inputs.first(), sig.inputs.len())
    else {
        return Err(misshapen());
    };
    if crate::twin::mutable_parameters(&sig).iter().any(|name| name == code || name == frame) {
        return Err(Error::new_spanned(&sig, "a portal's frame and code cannot change; call the portal instead"));
    }
    catch::desugar(&mut block);
    let staging = function.staging(&block, true)?;
    let [Stmt::Expr(Expr::Loop(dispatch), _)] = &mut block.stmts[..] else { return Err(misshapen()) };
    if !dispatch.body.stmts.first().is_some_and(|first| is_hint(first, "merge_point")) {
        return Err(misshapen());
    }

    let (name, result, stage, cx) = (&sig.ident, &function.result, stage(), &cx.pat);
    let portal = quote!(::sidewinder_metainterp::portal);
    let pc_cell = hidden("pc_cell");
    dispatch.body.stmts[0] = parse_quote!(#pc_cell.set(#pc););
    block.stmts.insert(0, parse_quote!(let #pc_cell = unsafe { #portal::PcCell::innermost() };));
    let enter = parse_quote! {
        match #portal::back_edge::<#name>(#cx, #frame, #code, #pc) {
            #portal::Flow::Resume(resumed) => #pc = resumed,
            #portal::Flow::Return(returned) => return returned,
        };
    };
    BackEdges(enter).visit_block_mut(&mut block);
    StripUnroll.visit_block_mut(&mut block);
    let dispatch = syn::Signature { ident: format_ident!("dispatch"), ..sig.clone() };
    let parameters =
        quote!(cx: ::sidewinder_gc::raw::Cx, frame: ::sidewinder_metainterp::Frame, code: #code_type, pc: usize);
    Ok(quote! {
        #(#attrs)*
        #[inline(always)]
        #vis fn #name(#parameters) -> #result {
            #portal::call::<#name>(cx, frame, code, pc)
        }

        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #vis struct #name {}

        #[::sidewinder_gc::collects(unsafe_pinned = #code)]
        impl #name {
            #[inline(never)]
            #dispatch #block
        }

        impl #name {
            #[doc(hidden)]
            #vis fn twin(
                frame: #stage::Var<::sidewinder_metainterp::Frame>, code: #stage::Var<#code_type>, pc: #stage::Var<usize>
            ) -> #stage::Var<#result> {
                #stage::call_portal::<Self>(frame, code, pc)
            }
        }

        #[allow(unused, clippy::all)]
        impl #portal::Portal for #name {
            type Code = #code_type;
            type Result = #result;

            #[inline(always)]
            unsafe fn interpret(#parameters) -> #result {
                Self::dispatch(cx, frame, code, pc)
            }

            fn stage() {
                #staging
            }
        }
    })
}

struct BackEdges(Stmt);

impl VisitMut for BackEdges {
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if is_hint(statement, "back_edge") {
            *statement = self.0.clone()
        } else {
            visit_mut::visit_stmt_mut(self, statement)
        }
    }
}
