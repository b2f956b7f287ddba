//! Patterns in a twin: statements that bind the pattern's names, or jump to the `fail` label in scope.

use crate::names::{capitalized, field_twin, hidden, is_associated, member_name, stage, unsupported, with_suffix};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit::Visit;
use syn::{Error, Member, Pat, Path, Result};

const UNMATCHABLE: &str = "match a range, a slice, a reference or `@`; bind a plain name, and test it with `if`";

fn is_constant(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => capitalized(&name.ident) && name.ident != "None",
        other => matches!(other, Pat::Lit(_) | Pat::Path(_)),
    }
}

/// Whether a constant pattern is a variant without fields, which its number alone decides. Case tells it from a
/// `const`.
fn is_variant(pattern: &Pat) -> bool {
    let name = match pattern {
        Pat::Ident(name) => Some(&name.ident),
        Pat::Path(name) => name.path.segments.last().map(|last| &last.ident),
        _ => None,
    };
    name.map(ToString::to_string).is_some_and(|name| name.len() == 1 || name.contains(char::is_lowercase))
}

fn binds(pattern: &Pat) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
            self.0 |= !capitalized(&name.ident);
        }
    }
    let mut finder = Finder(false);
    finder.visit_pat(pattern);
    finder.0
}

fn always_matches(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => !capitalized(&name.ident),
        other => matches!(other, Pat::Wild(_) | Pat::Rest(_)),
    }
}

/// The first words for which `pattern` matches, if the first word alone decides. None means all the rest.
pub fn cases(pattern: &Pat, subject: &TokenStream) -> Option<Vec<TokenStream>> {
    let tag = |path: &Path| is_associated(path).then(|| with_suffix(path, "TAG")).map(|tag| vec![quote!(#tag)]);
    match pattern {
        Pat::Wild(_) => Some(Vec::new()),
        Pat::Lit(syn::ExprLit { lit: syn::Lit::Float(_), .. }) => None,
        Pat::Or(_) if binds(pattern) => None,
        _ if is_constant(pattern) && is_variant(pattern) => Some(vec![quote!(#subject.variant_case(#pattern))]),
        _ if is_constant(pattern) => Some(vec![quote!(#subject.case(#pattern))]),
        Pat::Or(or) => Some(or.cases.iter().map(|case| cases(case, subject)).collect::<Option<Vec<_>>>()?.concat()),
        Pat::Struct(variant) if variant.fields.iter().all(|field| always_matches(&field.pat)) => tag(&variant.path),
        Pat::TupleStruct(variant) if variant.elems.iter().all(always_matches) => tag(&variant.path),
        _ => None,
    }
}

/// For a pattern that is known to match.
pub fn bind_case(pattern: &Pat, subject: &TokenStream) -> Result<TokenStream> {
    match pattern {
        Pat::Struct(_) | Pat::TupleStruct(_) => destructure(pattern, subject, false),
        _ => Ok(TokenStream::new()),
    }
}

pub fn test(pattern: &Pat, value: &TokenStream) -> Result<TokenStream> {
    let (fail, stage) = (hidden("fail"), stage());
    Ok(match pattern {
        _ if is_constant(pattern) && is_variant(pattern) => quote!(#value.require_variant(#pattern, #fail);),
        _ if is_constant(pattern) => quote!(#stage::equal(#value, #stage::constant(#pattern)).require(#fail);),
        Pat::Ident(name) if name.ident == "None" => quote!(#value.require_none(#fail);),
        Pat::Ident(syn::PatIdent { ident, mutability, by_ref: None, subpat: None, .. }) => match mutability {
            Some(_) => quote!(let mut #ident = #value.copy();),
            None => quote!(let #ident = #value;),
        },
        Pat::Wild(_) => quote!(let _ = #value;),
        Pat::Paren(inner) => test(&inner.pat, value)?,
        Pat::Type(syn::PatType { pat, ty, .. }) => {
            test(pat, &quote!(::std::convert::identity::<#stage::Var<#ty>>(#value)))?
        }
        Pat::TupleStruct(variant)
            if let Some(name) = standard_variant(&variant.path)
                && variant.elems.len() == 1 =>
        {
            let method = format_ident!("require_{name}");
            test(&variant.elems[0], &quote!(#value.#method(#fail)))?
        }
        Pat::Tuple(tuple) if tuple.elems.is_empty() => quote!(let _: #stage::Var<()> = #value;),
        Pat::Tuple(_) | Pat::Struct(_) | Pat::TupleStruct(_) => destructure(pattern, value, true)?,
        Pat::Or(_) if binds(pattern) => {
            return Err(Error::new_spanned(
                pattern,
                "a traced or-pattern cannot bind names; write an arm for each case",
            ));
        }
        Pat::Or(or) => {
            let (subject, matched) = (hidden("alternative"), hidden("matched"));
            let tests = or.cases.iter().map(|case| test(case, &quote!(#subject))).collect::<Result<Vec<_>>>()?;
            // In a block, or a nested or-pattern would shadow `matched`.
            quote!({
                let (#subject, #matched) = (#value, #stage::label());
                #({ let #fail = #stage::label(); #tests #matched.jump(); #fail.place(); })*
                #fail.jump(); #matched.place();
            })
        }
        _ => return unsupported(pattern, UNMATCHABLE),
    })
}

/// `some`, `ok` or `err`.
pub fn standard_variant(path: &Path) -> Option<String> {
    let name = path.get_ident()?.to_string();
    ["Some", "Ok", "Err"].contains(&name.as_str()).then(|| name.to_lowercase())
}

fn destructure(pattern: &Pat, value: &TokenStream, check_tag: bool) -> Result<TokenStream> {
    fn numbered<'a>(parts: impl Iterator<Item = &'a Pat>) -> Vec<(Member, &'a Pat)> {
        parts.enumerate().map(|(index, part)| (Member::from(index), part)).collect()
    }
    let (path, parts) = match pattern {
        Pat::Tuple(tuple) => (None, numbered(tuple.elems.iter())),
        Pat::TupleStruct(variant) => (Some(&variant.path), numbered(variant.elems.iter())),
        Pat::Struct(variant) => {
            (Some(&variant.path), variant.fields.iter().map(|f| (f.member.clone(), &*f.pat)).collect())
        }
        _ => return unsupported(pattern, UNMATCHABLE),
    };
    let (whole, fail, variant) = (hidden("whole"), hidden("fail"), path.filter(|path| is_associated(path)));
    let mut code = quote!(let #whole = #value;);
    if let Some(tag) = variant.filter(|_| check_tag).map(|path| with_suffix(path, "TAG")) {
        code.extend(quote!(#whole.require_tag(#tag, #fail);));
    }
    // Every part is taken out before any is tested, since a nested pattern shadows `whole`.
    let mut tests = TokenStream::new();
    for (index, (member, part)) in parts.iter().enumerate() {
        match part {
            Pat::Rest(_) if index + 1 == parts.len() => continue,
            Pat::Rest(_) => return unsupported(part, "match `..` before the last part; write `_` for each"),
            _ => {}
        }
        let (name, field) = (hidden(&format!("part_{index}_of_{}", length(pattern))), field_twin(member));
        code.extend(match variant.map(|path| with_suffix(path, &member_name(member))) {
            Some(accessor) => quote!(let #name = #accessor(#whole);),
            None => quote!(let #name = #whole.dummy().#field(#whole);),
        });
        tests.extend(test(part, &quote!(#name))?);
    }
    Ok(quote!(#code #tests))
}

/// Differs between a pattern and any pattern inside it.
fn length(pattern: &Pat) -> usize {
    quote!(#pattern).to_string().len()
}
