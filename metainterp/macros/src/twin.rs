//! The twin: straight-line code that visits every branch of the function once. An expression of type `T` becomes one
//! of type `Var<T>`, which appends jitcode as it is evaluated.
//!
//! Invariant: a `Var` shares its registers freely, except that reading a `mut` local copies it.

use crate::names::{
    capitalized, field_twin, hidden, is_associated, member_name, stage, suffixed, unsupported, with_suffix,
};
use crate::pattern::{self, standard_variant};
use crate::portal::is_hint;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, BinOp, Block, Error, Expr, Label, Lifetime, Pat, Result, Signature, Stmt, Token, UnOp};

/// A shorter `match` is a chain of tests, which specializes a trace no further than the arm that it takes.
const MIN_SWITCH_ARMS: usize = 4;

const UNNAMED_CALLEE: &str = "call this; write `name(..)` or `Type::name(..)`, or use a `Function` and its `call`";
const REFERENCE: &str = "make or follow a reference; pass a copy, a handle or a `Static`";

/// An expression that stages `body`, given a `Var` for each parameter.
pub fn body(signature: &Signature, result: &TokenStream, body: &Block, is_portal: bool) -> Result<TokenStream> {
    let parameters = mutable_parameters(signature);
    let mut twin = Twin { mutable: parameters.clone(), is_portal, ..Twin::default() };
    twin.visit_block(body);
    let (mut code, exit, stage) = (twin.block(body)?, hidden("exit"), stage());
    if twin.returns {
        code = quote!(let #exit = #stage::Join::<#result>::open(); #exit.arm(#code); #exit.close());
    }
    // A portal's parameters are updated where they are, since an exit reads them there.
    let copy = (!is_portal).then(|| quote!(.copy()));
    Ok(quote!({ use #stage::{self as __stage, twins::*}; #(let mut #parameters = #parameters #copy;)* #code }))
}

pub fn mutable_parameters(signature: &Signature) -> Vec<Ident> {
    let mut twin = Twin::default();
    twin.visit_signature(signature);
    twin.mutable
}

#[derive(Default)]
struct Twin {
    mutable: Vec<Ident>,
    /// The enclosing loops (`true`) and labeled blocks.
    targets: Vec<(Option<Lifetime>, bool)>,
    returns: bool,
    is_portal: bool,
}

impl Visit<'_> for Twin {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.mutable.extend(binding.mutability.map(|_| binding.ident.clone()));
    }
}

/// The function of `stage` for an operator, and whether the operator also assigns.
fn operator(op: BinOp) -> Option<(&'static str, bool)> {
    const ARITHMETIC: [(&str, &str); 10] = [
        ("+", "add"),
        ("-", "subtract"),
        ("*", "multiply"),
        ("/", "divide"),
        ("%", "remainder"),
        ("&", "and"),
        ("|", "or"),
        ("^", "xor"),
        ("<<", "shift_left"),
        (">>", "shift_right"),
    ];
    const COMPARISONS: [(&str, &str); 6] =
        [("==", "equal"), ("!=", "unequal"), ("<", "less"), ("<=", "at_most"), (">", "greater"), (">=", "at_least")];
    let text = op.to_token_stream().to_string();
    let find = |table: &[(&str, &'static str)], text: &str| table.iter().find(|row| row.0 == text).map(|row| row.1);
    let plain = find(&ARITHMETIC, &text).or(find(&COMPARISONS, &text)).map(|name| (name, false));
    plain.or_else(|| Some((find(&ARITHMETIC, text.strip_suffix('=')?)?, true)))
}

fn diverges(expr: &Expr) -> bool {
    matches!(expr, Expr::Return(_) | Expr::Break(_) | Expr::Continue(_))
        || matches!(expr, Expr::Macro(call) if panics(&call.mac))
}

fn panics(call: &syn::Macro) -> bool {
    call.path.is_ident("panic") || call.path.is_ident("unreachable")
}

/// What a condition is worth in jitcode, if `tracing()` settles it. The other branch then needs no twin.
fn settled_by_tracing(test: &Expr) -> Option<bool> {
    match test {
        Expr::Call(call) => {
            let Expr::Path(function) = &*call.func else { return None };
            (function.path.segments.last()?.ident == "tracing" && call.args.is_empty()).then_some(true)
        }
        Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => settled_by_tracing(expr).map(|value| !value),
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => settled_by_tracing(&both.left).filter(|value| !value),
        _ => None,
    }
}

fn problem_with(expr: &Expr) -> &'static str {
    match expr {
        Expr::Closure(_) => "make a closure; write a `#[traced]` function that takes what it would capture",
        Expr::Array(_) | Expr::Repeat(_) => "make an array; use a tuple, or an `#[object]` with items",
        Expr::Index(_) => "index with `[]`; call an object's `get`, or index in a `#[residual]` function",
        Expr::Reference(_) | Expr::RawAddr(_) => REFERENCE,
        Expr::Range(_) => "make a range outside a `for`; compare with both ends, or use `in_range`",
        _ => "do this; move it to a `#[residual]` function",
    }
}

fn is_cx(expr: &Expr) -> bool {
    matches!(expr, Expr::Path(path) if path.path.is_ident("cx"))
}

impl Twin {
    fn block(&mut self, block: &Block) -> Result<TokenStream> {
        let (mut code, mut value) = (TokenStream::new(), quote!(__stage::UNIT));
        for (index, statement) in block.stmts.iter().enumerate() {
            let (expr, semicolon) = match statement {
                Stmt::Local(local) => {
                    code.extend(self.binding(local)?);
                    continue;
                }
                Stmt::Item(constant @ syn::Item::Const(_)) => {
                    constant.to_tokens(&mut code);
                    continue;
                }
                Stmt::Macro(hint) if is_hint(statement, "merge_point") || is_hint(statement, "back_edge") => {
                    if !self.is_portal {
                        return Err(Error::new_spanned(hint, "this hint belongs in a `#[traced(portal)]` function"));
                    }
                    let name = &hint.mac.path;
                    code.extend(quote!(__stage::#name();));
                    continue;
                }
                Stmt::Macro(call) => {
                    (&Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: call.mac.clone() }), call.semi_token)
                }
                Stmt::Expr(expr, semicolon) => (expr, *semicolon),
                Stmt::Item(item) => return unsupported(item, "declare any item but a `const`; move it out"),
            };
            let (staged, open_ended) = (self.expr(expr)?, semicolon.is_none() || diverges(expr));
            // rustc gives `{ return x; }` any type that it likes. The twin has to say so itself.
            if open_ended && index + 1 == block.stmts.len() {
                value = staged;
            } else {
                let ty = open_ended.then(|| quote!(: __stage::Var<()>));
                code.extend(quote!(let _ #ty = #staged;));
            }
        }
        Ok(quote!({ #code #value }))
    }

    fn binding(&mut self, local: &syn::Local) -> Result<TokenStream> {
        let Some(init) = &local.init else { return unsupported(local, "leave a `let` without a value; give it one") };
        let test = pattern::test(&local.pat, &self.expr(&init.expr)?)?;
        let Some((_, otherwise)) = &init.diverge else { return Ok(test) };
        // The `else` block is staged first, so that it cannot see the new names.
        let (fail, start, otherwise) = (hidden("fail"), hidden("start"), self.expr(otherwise)?);
        Ok(quote! {
            let (#fail, #start) = (__stage::label(), __stage::label());
            #start.jump(); #fail.place(); let _: __stage::Var<()> = #otherwise; #start.place(); #test
        })
    }

    /// Statements that fall through, with the chain's bindings in scope, or jump to `fail`.
    fn condition(&mut self, test: &Expr) -> Result<TokenStream> {
        Ok(match test {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                [self.condition(&both.left)?, self.condition(&both.right)?].into_iter().collect()
            }
            Expr::Let(test) => pattern::test(&test.pat, &self.expr(&test.expr)?)?,
            _ => {
                let (value, fail) = (self.expr(test)?, hidden("fail"));
                quote!(__stage::Var::<bool>::require(#value, #fail);)
            }
        })
    }

    fn branch(test: &TokenStream, then: &TokenStream, otherwise: &TokenStream) -> TokenStream {
        let (join, fail) = (hidden("join"), hidden("fail"));
        quote!(({
            let (#join, #fail) = (__stage::Join::open(), __stage::label());
            { #test #join.arm(#then); }
            #fail.place(); #join.arm(#otherwise); #join.close()
        }))
    }

    fn choice(&mut self, choice: &syn::ExprIf) -> Result<TokenStream> {
        let otherwise = choice.else_branch.as_ref().map(|(_, branch)| &**branch);
        match settled_by_tracing(&choice.cond) {
            Some(true) => self.block(&choice.then_branch).map(|block| quote!((#block))),
            Some(false) => self.optional(otherwise),
            None => Ok(Self::branch(
                &self.condition(&choice.cond)?,
                &self.block(&choice.then_branch)?,
                &self.optional(otherwise)?,
            )),
        }
    }

    fn matching(&mut self, matching: &syn::ExprMatch) -> Result<TokenStream> {
        let (subject, join, fail, switch) = (hidden("subject"), hidden("join"), hidden("fail"), hidden("switch"));
        let (value, subject) = (self.expr(&matching.expr)?, quote!(#subject));
        let cases = matching.arms.iter().map(|arm| pattern::cases(&arm.pat, &subject).filter(|_| arm.guard.is_none()));
        let mut code = TokenStream::new();
        if let Some(cases) = cases.collect::<Option<Vec<_>>>().filter(|cases| cases.len() >= MIN_SWITCH_ARMS) {
            code.extend(quote!(let #switch = #subject.switch();));
            for (arm, cases) in matching.arms.iter().zip(cases) {
                let (bindings, body) = (pattern::bind_case(&arm.pat, &subject)?, self.expr(&arm.body)?);
                code.extend(quote!({ #switch.arm(&[#(#cases),*]); #bindings #join.arm(#body); }));
            }
        } else {
            for arm in &matching.arms {
                let guard = arm.guard.as_ref().map(|(_, guard)| self.condition(guard)).transpose()?;
                let (test, body) = (pattern::test(&arm.pat, &subject)?, self.expr(&arm.body)?);
                code.extend(quote!({ let #fail = __stage::label(); #test #guard #join.arm(#body); #fail.place(); }));
            }
            code.extend(quote!(__stage::unreachable();));
        }
        Ok(quote!(({ let #subject = #value; let #join = __stage::Join::open(); #code #join.close() })))
    }

    /// Stages a loop or a labeled block. `inside` is given the names of its join and its head.
    fn breakable(
        &mut self,
        label: &Option<Label>,
        repeats: bool,
        inside: impl FnOnce(&mut Self, &Ident, &Ident) -> Result<TokenStream>,
    ) -> Result<TokenStream> {
        let (join, head) = Self::target_names(self.targets.len());
        self.targets.push((label.as_ref().map(|label| label.name.clone()), repeats));
        let code = inside(self, &join, &head)?;
        self.targets.pop();
        Ok(
            quote!(({ let (#join, #head) = (__stage::Join::open(), __stage::label()); #head.place(); #code #join.close() })),
        )
    }

    /// `test` falls through to run the body once more.
    fn repetition(
        &mut self,
        (attributes, label): (&[Attribute], &Option<Label>),
        test: impl FnOnce(&mut Self) -> Result<Option<TokenStream>>,
        body: &Block,
    ) -> Result<TokenStream> {
        let is_dispatch = self.is_portal && self.targets.is_empty();
        if !is_dispatch && !attributes.iter().any(|attribute| attribute.path().is_ident("unroll")) {
            let message = "a trace repeats this body for each turn of the loop; mark the loop `#[unroll]` if the turns \
                           are few and constant, or else move it to a `#[residual]` function";
            return Err(Error::new(body.brace_token.span.open(), message));
        }
        self.breakable(label, true, |twin, join, head| {
            let (test, body, fail) = (test(twin)?, twin.block(body)?, hidden("fail"));
            let turn = quote!(let _: __stage::Var<()> = #body; #head.jump(););
            Ok(match test {
                Some(test) => {
                    quote!(let #fail = __stage::label(); #test #turn #fail.place(); #join.arm(__stage::UNIT);)
                }
                None => turn,
            })
        })
    }

    fn counting(&mut self, repeat: &syn::ExprForLoop) -> Result<TokenStream> {
        let Expr::Range(syn::ExprRange {
            start: Some(start),
            end: Some(end),
            limits: syn::RangeLimits::HalfOpen(_),
            ..
        }) = &*repeat.expr
        else {
            return Err(Error::new_spanned(
                &repeat.expr,
                "a traced `for` can only count; write `start..end`, and `get` each item",
            ));
        };
        let (counter, fail) = (hidden(&format!("counter_{}", self.targets.len())), hidden("fail"));
        let (start, end) = (self.expr(start)?, self.expr(end)?);
        let test = pattern::test(&repeat.pat, &quote!(#counter.next(#fail)))?;
        let code = self.repetition((&repeat.attrs, &repeat.label), |_| Ok(Some(test)), &repeat.body)?;
        Ok(quote!(({ let #counter = __stage::Counter::new(#start, #end); #code })))
    }

    fn target_names(depth: usize) -> (Ident, Ident) {
        (hidden(&format!("join_{depth}")), hidden(&format!("head_{depth}")))
    }

    fn target(&self, label: &Option<Lifetime>) -> (Ident, Ident) {
        let is_target = |(name, repeats): &(_, bool)| if label.is_some() { name == label } else { *repeats };
        Self::target_names(self.targets.iter().rposition(is_target).unwrap_or_default())
    }

    fn optional(&mut self, expr: Option<&Expr>) -> Result<TokenStream> {
        expr.map_or(Ok(quote!(__stage::UNIT)), |expr| self.expr(expr))
    }

    fn arguments<'a>(&mut self, arguments: impl IntoIterator<Item = &'a Expr>) -> Result<Vec<TokenStream>> {
        arguments.into_iter().filter(|argument| !is_cx(argument)).map(|argument| self.expr(argument)).collect()
    }

    fn call(&mut self, call: &syn::ExprCall) -> Result<TokenStream> {
        let Expr::Path(syn::ExprPath { path, qself: None, .. }) = &*call.func else {
            return unsupported(call, UNNAMED_CALLEE);
        };
        let (arguments, mut owner) = (self.arguments(&call.args)?, path.clone());
        let Some(last) = owner.segments.last_mut() else { return unsupported(call, UNNAMED_CALLEE) };
        let function = if let Some(name) = standard_variant(path).map(|name| format_ident!("{name}")) {
            quote!(__stage::#name)
        } else if is_associated(path) {
            with_suffix(path, "twin").into_token_stream()
        } else if capitalized(&last.ident) {
            quote!(#path::literal_twin)
        } else {
            let generics = std::mem::take(&mut last.arguments);
            quote_spanned!(path.span()=> #owner::twin #generics)
        };
        Ok(quote_spanned!(call.span()=> #function(#(#arguments),*)))
    }

    /// The fields are evaluated as written, and passed in the order of their names.
    fn literal(&mut self, literal: &syn::ExprStruct) -> Result<TokenStream> {
        if let Some(rest) = &literal.rest {
            return unsupported(rest, "copy fields with `..`; name each field");
        }
        let values = self.arguments(literal.fields.iter().map(|field| &field.expr))?;
        let names: Vec<_> = literal.fields.iter().map(|field| hidden(&member_name(&field.member))).collect();
        let (mut sorted, path) = (names.clone(), &literal.path);
        sorted.sort();
        let function = if is_associated(path) {
            with_suffix(path, "twin").into_token_stream()
        } else {
            quote!(#path::literal_twin)
        };
        Ok(quote!(({ let (#(#names,)*) = (#(#values,)*); #function(#(#sorted),*) })))
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Result<TokenStream> {
        let (place, right) = (&binary.left, self.expr(&binary.right)?);
        let function = operator(binary.op).map(|(name, assigns)| (Ident::new(name, binary.op.span()), assigns));
        Ok(match (function, binary.op) {
            (Some((function, true)), _) => {
                let (place, assigned) = (self.place(place)?, hidden("assigned"));
                quote!(({ let #assigned = #right; #place.reassign(__stage::#function(#place, #assigned)) }))
            }
            (Some((function, false)), _) => {
                let left = self.expr(place)?;
                quote!(__stage::#function(#left, #right))
            }
            (None, BinOp::And(_)) => Self::branch(&self.condition(place)?, &right, &quote!(__stage::constant(false))),
            (None, BinOp::Or(_)) => Self::branch(&self.condition(place)?, &quote!(__stage::constant(true)), &right),
            _ => return unsupported(binary.op, "use this operator; move it to a `#[residual]` function"),
        })
    }

    fn place<'a>(&self, place: &'a Expr) -> Result<&'a Ident> {
        match place {
            Expr::Path(path) => path.path.require_ident(),
            _ => Err(Error::new_spanned(
                place,
                "a traced function can only assign to a whole local; rebuild the value, or call an object's setter",
            )),
        }
    }

    fn macro_call(&mut self, call: &syn::Macro) -> Result<TokenStream> {
        if panics(call) {
            let message = call.to_token_stream().to_string();
            return Ok(quote!(__stage::panic(#message)));
        } else if !call.path.is_ident("matches") {
            return unsupported(
                call,
                "use any macro but `matches!`, `panic!` and `unreachable!`; move it to a `#[residual]` function",
            );
        }
        let (subject, pattern) = call.parse_body_with(|input: syn::parse::ParseStream| {
            Ok((input.parse::<Expr>()?, input.parse::<Token![,]>().and_then(|_| Pat::parse_multi(input))?))
        })?;
        let test = pattern::test(&pattern, &self.expr(&subject)?)?;
        Ok(Self::branch(&test, &quote!(__stage::constant(true)), &quote!(__stage::constant(false))))
    }

    fn expr(&mut self, expr: &Expr) -> Result<TokenStream> {
        let (exit, receiver) = (hidden("exit"), hidden("receiver"));
        self.returns |= matches!(expr, Expr::Return(_) | Expr::Try(_));
        Ok(match expr {
            Expr::Lit(literal) => quote!(__stage::constant(#literal)),
            Expr::Const(block) => quote!(__stage::constant(#block)),
            Expr::Path(path) => match path.path.get_ident() {
                Some(name) if name == "self" => hidden("this").into_token_stream(),
                Some(name) if name == "None" => quote!(__stage::none()),
                Some(name) if self.mutable.contains(name) => quote!(#name.copy()),
                Some(name) if !capitalized(name) => quote!(#name),
                _ => quote_spanned!(path.span()=> __stage::constant(#path)),
            },
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => self.expr(expr)?,
            Expr::Tuple(tuple) if tuple.elems.is_empty() => quote!(__stage::UNIT),
            Expr::Tuple(tuple) => {
                let parts = self.arguments(&tuple.elems)?;
                quote!(__stage::tuple((#(#parts,)*)))
            }
            Expr::Struct(literal) => self.literal(literal)?,
            Expr::Field(field) => {
                let (whole, method) = (self.expr(&field.base)?, field_twin(&field.member));
                quote!(({ let #receiver = #whole; #receiver.dummy().#method(#receiver) }))
            }
            Expr::Call(call) => self.call(call)?,
            Expr::MethodCall(call) if is_cx(&call.receiver) => {
                return unsupported(
                    call,
                    "call a method of `cx`; use `poll(cx)`, or pass `cx` to a `#[residual]` function",
                );
            }
            Expr::MethodCall(call) => {
                let (value, arguments) = (self.expr(&call.receiver)?, self.arguments(&call.args)?);
                let (method, generics) = (suffixed(&call.method, "twin"), &call.turbofish);
                quote!(({ let #receiver = #value; #receiver.dummy().#method #generics(#receiver, #(#arguments),*) }))
            }
            Expr::Macro(call) => self.macro_call(&call.mac)?,
            Expr::Binary(binary) => self.binary(binary)?,
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr: literal, .. })
                if matches!(**literal, Expr::Lit(_)) =>
            {
                quote!(__stage::constant(#expr))
            }
            Expr::Unary(unary) => match (unary.op, self.expr(&unary.expr)?) {
                (UnOp::Not(_), value) => quote!(__stage::not(#value)),
                (UnOp::Neg(_), value) => quote!(__stage::negate(#value)),
                _ => return unsupported(unary, REFERENCE),
            },
            Expr::Cast(cast) => {
                let (value, ty) = (self.expr(&cast.expr)?, &cast.ty);
                quote!(__stage::cast::<_, #ty>(#value))
            }
            Expr::Assign(assign) => {
                let (place, value) = (self.place(&assign.left)?, self.expr(&assign.right)?);
                quote!(({ let #receiver = #value; #place.reassign(#receiver) }))
            }
            Expr::Try(attempt) => {
                let value = self.expr(&attempt.expr)?;
                quote!(#value.propagate(#exit))
            }
            Expr::If(choice) => self.choice(choice)?,
            Expr::Match(matching) => self.matching(matching)?,
            Expr::Block(block) if block.label.is_none() => self.block(&block.block).map(|block| quote!((#block)))?,
            Expr::Unsafe(block) => self.block(&block.block).map(|block| quote!((#block)))?,
            Expr::Block(block) => self.breakable(&block.label, false, |twin, join, _| {
                twin.block(&block.block).map(|value| quote!(#join.arm(#value);))
            })?,
            Expr::Loop(repeat) => self.repetition((&repeat.attrs, &repeat.label), |_| Ok(None), &repeat.body)?,
            Expr::While(repeat) => self.repetition(
                (&repeat.attrs, &repeat.label),
                |twin| twin.condition(&repeat.cond).map(Some),
                &repeat.body,
            )?,
            Expr::ForLoop(repeat) => self.counting(repeat)?,
            Expr::Return(jump) => {
                let value = self.optional(jump.expr.as_deref())?;
                quote!(({ #exit.leave(#value); __stage::never() }))
            }
            Expr::Break(jump) => {
                let (join, value) = (self.target(&jump.label).0, self.optional(jump.expr.as_deref())?);
                quote!(({ #join.leave(#value); __stage::never() }))
            }
            Expr::Continue(jump) => {
                let head = self.target(&jump.label).1;
                quote!(({ #head.jump(); __stage::never() }))
            }
            _ => return unsupported(expr, problem_with(expr)),
        })
    }
}
