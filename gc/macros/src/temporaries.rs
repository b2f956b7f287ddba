//! Names the temporaries. Invariant afterwards: no unnamed value is held while a collecting call runs, and evaluating
//! that call's own arguments can neither jump away nor change a local.
//!
//! `f(g(), h(cx))` becomes `{ let t0 = g(); let t1 = h(cx); f(t0, t1) }`, so that `t0` can be rooted.

use crate::syntax::{collects, hidden, short_circuits};
use proc_macro2::Ident;
use std::mem::replace;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprBlock, Item, Stmt, UnOp, parse_quote};

pub fn name_all(body: &mut Block) {
    Temporaries { count: 0 }.visit_block_mut(body);
}

struct Temporaries {
    count: usize,
}

impl Temporaries {
    fn fresh(&mut self) -> Ident {
        self.count += 1;
        hidden(&format!("temporary_{}", self.count))
    }

    fn name(&mut self, operand: &mut Expr, statements: &mut Vec<Stmt>) {
        match operand {
            // A place must stay one, or `x += f(cx)` and `x.push(f(cx))` would change a copy.
            Expr::Path(_) | Expr::Lit(_) => {}
            // Naming these would cost a closure its expected type, and `&[]` its static lifetime.
            Expr::Closure(_) => {}
            Expr::Array(array) if array.elems.is_empty() => {}
            Expr::Field(field) => self.name(&mut field.base, statements),
            Expr::Paren(inner) => self.name(&mut inner.expr, statements),
            Expr::Group(inner) => self.name(&mut inner.expr, statements),
            Expr::Reference(inner) => self.name(&mut inner.expr, statements),
            Expr::Unary(inner) if matches!(inner.op, UnOp::Deref(_)) => self.name(&mut inner.expr, statements),
            Expr::Index(inner) => {
                self.name(&mut inner.expr, statements);
                self.name(&mut inner.index, statements);
            }
            _ => self.name_value(operand, statements),
        }
    }

    fn name_value(&mut self, operand: &mut Expr, statements: &mut Vec<Stmt>) {
        let name = self.fresh();
        let mut statement: Stmt = parse_quote!(let #name = (););
        if let Stmt::Local(syn::Local { init: Some(init), .. }) = &mut statement {
            *init.expr = replace(operand, parse_quote!(#name));
        }
        statements.push(statement);
    }

    /// The iterator of a `for` is a temporary too.
    fn name_iterator(&mut self, expr: &mut Expr) {
        let Expr::ForLoop(syn::ExprForLoop { label, pat, expr: source, body, .. }) = &*expr else { return };
        let iterator = self.fresh();
        *expr = parse_quote!({
            let mut #iterator = ::std::iter::IntoIterator::into_iter(#source);
            #label while let ::std::option::Option::Some(#pat) = ::std::iter::Iterator::next(&mut #iterator) #body
        });
    }
}

/// The parts of `expr` that are all evaluated before it, in their order.
fn operands(expr: &mut Expr) -> Vec<&mut Expr> {
    match expr {
        Expr::Call(call) => [&mut *call.func].into_iter().chain(&mut call.args).collect(),
        Expr::MethodCall(call) => [&mut *call.receiver].into_iter().chain(&mut call.args).collect(),
        Expr::Binary(binary) if !short_circuits(binary.op) => vec![&mut binary.left, &mut binary.right],
        Expr::Assign(assign) if collects(&assign.left) => vec![&mut assign.right, &mut assign.left],
        Expr::Index(index) => vec![&mut index.expr, &mut index.index],
        Expr::Tuple(tuple) => tuple.elems.iter_mut().collect(),
        Expr::Array(array) => array.elems.iter_mut().collect(),
        Expr::Range(range) => range.start.iter_mut().chain(&mut range.end).map(|end| &mut **end).collect(),
        Expr::Struct(literal) => {
            literal.fields.iter_mut().for_each(|field| field.colon_token = Some(Default::default()));
            literal.fields.iter_mut().map(|field| &mut field.expr).chain(literal.rest.as_deref_mut()).collect()
        }
        _ => Vec::new(),
    }
}

/// How many of the first operands may be borrowed though they are written with no `&`. The rest are read.
fn borrowed_operands(expr: &Expr) -> usize {
    use BinOp::*;
    match expr {
        Expr::Binary(binary) => match binary.op {
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitXor(_) | BitAnd(_) | BitOr(_) | Shl(_) | Shr(_) => 0,
            _ => 2,
        },
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Index(_) => 1,
        _ => 0,
    }
}

/// Whether `operand` is a place that evaluating `later` may change, as in `f(cx, self.position, self.advance())`.
fn is_changed_by(operand: &Expr, later: &Expr) -> bool {
    match operand {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            is_changed_by(expr, later)
        }
        Expr::Field(_) | Expr::Index(_) | Expr::Unary(_) => !matches!(later, Expr::Path(_) | Expr::Lit(_)),
        // Only if it must be, since naming a local that is a `&mut` would move it.
        Expr::Path(path) => path.path.get_ident().is_some_and(|local| writes(later, local)),
        _ => false,
    }
}

/// Whether `expr` assigns to `local`, or borrows it as `&mut`.
fn writes(expr: &Expr, local: &Ident) -> bool {
    struct Finder<'a>(&'a Ident, bool);
    impl Visit<'_> for Finder<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            let target = match expr {
                Expr::Assign(assign) => Some(&*assign.left),
                Expr::Binary(binary) if assigns(binary.op) => Some(&*binary.left),
                Expr::Reference(borrow) if borrow.mutability.is_some() => Some(&*borrow.expr),
                _ => None,
            };
            self.1 |= matches!(target, Some(Expr::Path(path)) if path.path.is_ident(self.0));
            visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(local, false);
    finder.visit_expr(expr);
    finder.1
}

fn assigns(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(operator, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(operator, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_))
}

impl VisitMut for Temporaries {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if !collects(expr) {
            return;
        }
        self.name_iterator(expr);
        let (borrowed, mut statements) = (borrowed_operands(expr), Vec::new());
        let mut operands = operands(expr);
        for index in 0..operands.len() {
            if index >= borrowed && operands[index + 1..].iter().any(|later| is_changed_by(operands[index], later)) {
                self.name_value(operands[index], &mut statements);
            } else {
                self.name(operands[index], &mut statements);
            }
        }
        statements.iter_mut().for_each(|statement| self.visit_stmt_mut(statement));
        if statements.is_empty() {
            return visit_mut::visit_expr_mut(self, expr);
        }
        statements.push(Stmt::Expr(replace(expr, Expr::PLACEHOLDER), None));
        let block = Block { brace_token: Default::default(), stmts: statements };
        *expr = Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block });
    }
}
