//! Finds the locals that are live after each collecting call, on a control-flow graph of the function.
//!
//! Invariant: the graph has every edge that the function has, so a local that it finds dead is never read again.
//! This walk also refuses every use of `cx` but passing it to a call, since under another name it would collect unseen.

use crate::syntax::{collects, is_cx, passes_cx};
use proc_macro2::{Ident, TokenStream, TokenTree};
use std::collections::{BTreeSet, HashMap, HashSet};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Error, Expr, FnArg, Lifetime, Pat, Result, Signature, Type};

/// Syntax nodes are known by their addresses, which hold until the tree is changed.
#[derive(Default)]
pub struct Rooting {
    /// For each collecting call, the locals to save.
    pub calls: HashMap<*const Expr, Vec<Ident>>,
    /// The patterns that bind those locals.
    pub patterns: HashSet<*const syn::PatIdent>,
}

/// `exempt` names parameters that the caller keeps alive and in place.
pub fn analyze(signature: &Signature, body: &Block, exempt: &[Ident]) -> Result<Rooting> {
    let mut graph = Graph { nodes: vec![Node::default()], ..Graph::default() };
    let mut lent = BTreeSet::new();
    for input in &signature.inputs {
        match input {
            FnArg::Receiver(receiver) => graph.bind(receiver.self_token.into(), None),
            FnArg::Typed(typed) => graph.bind_pattern(&typed.pat),
        }
        // The caller will read what it lent, even if this function has finished with it.
        if is_mutable_borrow(input) {
            lent.insert(graph.bindings.len() - 1);
        }
    }
    let parameters = graph.bindings.len();
    graph.visit_block(body);
    graph.error.take().map_or(Ok(()), Err)?;

    let (live, mut rooting) = (graph.solve(), Rooting::default());
    for call in &graph.calls {
        let mut names = Vec::new();
        for &index in live[call.node].union(&lent) {
            let binding = &graph.bindings[index];
            if index < parameters && exempt.contains(&binding.name) {
                continue;
            }
            if call.scope.iter().rfind(|&&other| graph.bindings[other].name == binding.name) != Some(&index) {
                let message = format!("`{}` is needed after this call, but shadowed here; rename one", binding.name);
                return Err(Error::new(call.expr.span(), message));
            }
            names.push(binding.name.clone());
            rooting.patterns.extend(&binding.patterns);
        }
        rooting.calls.insert(call.expr, names);
    }
    Ok(rooting)
}

pub fn is_mutable_borrow(input: &FnArg) -> bool {
    let (FnArg::Receiver(syn::Receiver { ty, .. }) | FnArg::Typed(syn::PatType { ty, .. })) = input;
    matches!(&**ty, Type::Reference(reference) if reference.mutability.is_some())
}

type NodeId = usize;
type BindingId = usize;

#[derive(Default)]
struct Node {
    reads: Option<BindingId>,
    writes: Option<BindingId>,
    successors: Vec<NodeId>,
}

struct Binding {
    name: Ident,
    /// Several, in an or-pattern.
    patterns: Vec<*const syn::PatIdent>,
}

struct Call<'a> {
    expr: &'a Expr,
    node: NodeId,
    scope: Vec<BindingId>,
}

/// Where a `break` or `continue` goes. A labeled block has no head.
struct Target {
    label: Option<Lifetime>,
    head: Option<NodeId>,
    end: NodeId,
}

#[derive(Default)]
struct Graph<'a> {
    nodes: Vec<Node>,
    current: NodeId,
    bindings: Vec<Binding>,
    scope: Vec<BindingId>,
    calls: Vec<Call<'a>>,
    targets: Vec<Target>,
    error: Option<Error>,
}

impl<'a> Graph<'a> {
    /// What is live on entry to each node.
    fn solve(&self) -> Vec<BTreeSet<BindingId>> {
        let mut live = vec![BTreeSet::new(); self.nodes.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, node) in self.nodes.iter().enumerate().rev() {
                let after = node.successors.iter().flat_map(|&next| &live[next]).copied();
                let before: BTreeSet<_> = after.filter(|&b| Some(b) != node.writes).chain(node.reads).collect();
                changed |= before != live[index];
                live[index] = before;
            }
        }
        live
    }

    fn refuse(&mut self, at: impl quote::ToTokens, message: &str) {
        self.error.get_or_insert(Error::new_spanned(at, message));
    }

    fn label(&mut self) -> NodeId {
        self.nodes.push(Node::default());
        self.nodes.len() - 1
    }

    fn branch(&mut self, to: NodeId) {
        self.nodes[self.current].successors.push(to);
    }

    fn fall_into(&mut self, node: NodeId) {
        self.branch(node);
        self.current = node;
    }

    fn jump(&mut self, to: Option<NodeId>) {
        self.nodes[self.current].successors.extend(to);
        self.current = self.label();
    }

    fn step(&mut self, reads: Option<BindingId>, writes: Option<BindingId>) {
        self.nodes.push(Node { reads, writes, successors: Vec::new() });
        self.fall_into(self.nodes.len() - 1);
    }

    fn resolve(&self, name: &str) -> Option<BindingId> {
        self.scope.iter().copied().rfind(|&index| self.bindings[index].name == name)
    }

    fn local(&self, expr: &Expr) -> Option<BindingId> {
        let Expr::Path(path) = expr else { return None };
        self.resolve(&path.path.get_ident()?.to_string())
    }

    fn bind(&mut self, name: Ident, pattern: Option<*const syn::PatIdent>) {
        self.bindings.push(Binding { name, patterns: Vec::from_iter(pattern) });
        self.scope.push(self.bindings.len() - 1);
        self.step(None, Some(self.bindings.len() - 1));
    }

    fn bind_pattern(&mut self, pattern: &Pat) {
        struct Binder<'g, 'a>(&'g mut Graph<'a>, BindingId);
        impl Visit<'_> for Binder<'_, '_> {
            fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
                visit::visit_pat_ident(self, pattern);
                let (Binder(graph, first), name) = (self, &pattern.ident);
                if let Some(same) = graph.bindings[*first..].iter_mut().find(|binding| binding.name == *name) {
                    same.patterns.push(pattern);
                // Without types, only its case tells a constant or a variant from a new name.
                } else if name != "cx" && !name.to_string().starts_with(char::is_uppercase) {
                    graph.bind(name.clone(), Some(pattern));
                }
            }
        }
        let first = self.bindings.len();
        Binder(self, first).visit_pat(pattern);
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let depth = self.scope.len();
        walk(self);
        self.scope.truncate(depth);
    }

    /// Falls through if `test` holds, with its bindings in scope.
    fn condition(&mut self, test: &'a Expr, otherwise: NodeId) {
        match test {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                self.condition(&both.left, otherwise);
                self.condition(&both.right, otherwise);
            }
            Expr::Let(test) => {
                self.visit_expr(&test.expr);
                self.branch(otherwise);
                self.bind_pattern(&test.pat);
            }
            _ => {
                self.visit_expr(test);
                self.branch(otherwise);
            }
        }
    }

    /// `inside` is given the end.
    fn breakable(&mut self, label: &Option<syn::Label>, repeats: bool, inside: impl FnOnce(&mut Self, NodeId)) {
        let (head, end) = (self.label(), self.label());
        self.fall_into(head);
        let label = label.as_ref().map(|label| label.name.clone());
        self.targets.push(Target { label, head: repeats.then_some(head), end });
        self.scoped(|graph| inside(graph, end));
        self.targets.pop();
        self.branch(if repeats { head } else { end });
        self.current = end;
    }

    fn target(&self, label: &Option<Lifetime>) -> Option<&Target> {
        self.targets.iter().rfind(|target| if label.is_some() { target.label == *label } else { target.head.is_some() })
    }

    fn matching(&mut self, expr: &'a syn::ExprMatch) {
        self.visit_expr(&expr.expr);
        let end = self.label();
        for arm in &expr.arms {
            let next = self.label();
            self.branch(next);
            self.scoped(|graph| {
                graph.bind_pattern(&arm.pat);
                if let Some((_, guard)) = &arm.guard {
                    if collects(guard) {
                        graph.refuse(guard, "a match guard cannot pass `cx`; test inside the arm");
                    }
                    graph.condition(guard, next);
                }
                graph.visit_expr(&arm.body);
            });
            self.branch(end);
            self.current = next;
        }
        self.current = end;
    }

    /// A macro is taken to read every local that its tokens mention.
    fn macro_tokens(&mut self, tokens: TokenStream) {
        let mut after_dot = false;
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.macro_tokens(group.stream()),
                TokenTree::Ident(name) if name == "cx" || name == "break" || name == "continue" => {
                    self.refuse(name, &format!("`{name}` cannot be followed into a macro; move it out to a statement"));
                }
                TokenTree::Ident(name) if !after_dot => self.step(self.resolve(&name.to_string()), None),
                TokenTree::Literal(literal) => {
                    for placeholder in literal.to_string().replace("{{", "").split('{').skip(1) {
                        let name = placeholder.split([':', '}']).next().unwrap_or_default();
                        self.step(self.resolve(name), None);
                    }
                }
                _ => {}
            }
            // The second dot of `a..b` is followed by an expression, not by a member.
            after_dot = matches!(&token, TokenTree::Punct(dot) if dot.as_char() == '.') && !after_dot;
        }
    }
}

impl<'a> Visit<'a> for Graph<'a> {
    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.macro_tokens(call.tokens.clone());
    }

    fn visit_block(&mut self, block: &'a Block) {
        self.scoped(|graph| visit::visit_block(graph, block));
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        if let Some(init) = &local.init {
            self.visit_expr(&init.expr);
            if let Some((_, otherwise)) = &init.diverge {
                let matched = self.label();
                self.branch(matched);
                self.visit_expr(otherwise);
                self.current = matched;
            }
        }
        self.bind_pattern(&local.pat);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            _ if is_cx(expr) => self.refuse(expr, "`cx` can only be passed to a call, not copied or stored"),
            _ if passes_cx(expr) => {
                let operands: Vec<&Expr> = match expr {
                    Expr::MethodCall(call) => [&*call.receiver].into_iter().chain(&call.args).collect(),
                    Expr::Call(call) => [&*call.func].into_iter().chain(&call.args).collect(),
                    _ => Vec::new(),
                };
                operands.into_iter().filter(|operand| !is_cx(operand)).for_each(|operand| self.visit_expr(operand));
                self.step(None, None);
                self.calls.push(Call { expr, node: self.current, scope: self.scope.clone() });
            }
            Expr::Path(_) => self.step(self.local(expr), None),
            Expr::Assign(assign) => {
                self.visit_expr(&assign.right);
                match self.local(&assign.left) {
                    Some(local) => self.step(None, Some(local)),
                    None => self.visit_expr(&assign.left),
                }
            }
            Expr::Binary(binary) if crate::syntax::short_circuits(binary.op) => {
                let end = self.label();
                self.visit_expr(&binary.left);
                self.branch(end);
                self.visit_expr(&binary.right);
                self.fall_into(end);
            }
            Expr::If(choice) => {
                let (otherwise, end) = (self.label(), self.label());
                self.scoped(|graph| {
                    graph.condition(&choice.cond, otherwise);
                    graph.visit_block(&choice.then_branch);
                });
                self.branch(end);
                self.current = otherwise;
                choice.else_branch.iter().for_each(|(_, branch)| self.visit_expr(branch));
                self.fall_into(end);
            }
            Expr::Match(matching) => self.matching(matching),
            Expr::Block(block) => self.breakable(&block.label, false, |graph, _| graph.visit_block(&block.block)),
            Expr::Loop(repeat) => self.breakable(&repeat.label, true, |graph, _| graph.visit_block(&repeat.body)),
            Expr::While(repeat) => self.breakable(&repeat.label, true, |graph, end| {
                graph.condition(&repeat.cond, end);
                graph.visit_block(&repeat.body);
            }),
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                self.breakable(&repeat.label, true, |graph, end| {
                    graph.branch(end);
                    graph.bind_pattern(&repeat.pat);
                    graph.visit_block(&repeat.body);
                });
            }
            Expr::Break(jump) => {
                jump.expr.iter().for_each(|value| self.visit_expr(value));
                self.jump(self.target(&jump.label).map(|target| target.end));
            }
            Expr::Continue(jump) => self.jump(self.target(&jump.label).and_then(|target| target.head)),
            Expr::Return(jump) => {
                jump.expr.iter().for_each(|value| self.visit_expr(value));
                self.jump(None);
            }
            Expr::Closure(_) | Expr::Async(_) if collects(expr) => {
                self.refuse(expr, "a closure cannot use `cx`, since its captures cannot be rooted; write a loop");
            }
            // It reads its captures here. If it is kept across a collection, rustc will find that it is no root.
            Expr::Closure(closure) => self.breakable(&None, false, |graph, end| {
                graph.branch(end);
                closure.inputs.iter().for_each(|input| graph.bind_pattern(input));
                graph.visit_expr(&closure.body);
            }),
            _ => visit::visit_expr(self, expr),
        }
    }
}
