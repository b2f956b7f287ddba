//! Questions about syntax that more than one pass asks.

use proc_macro2::{Ident, Span};
use syn::visit::{self, Visit};
use syn::{BinOp, Expr};

/// A name that the function's own code cannot see or shadow.
pub fn hidden(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub fn is_cx(expr: &Expr) -> bool {
    match expr {
        Expr::Path(path) => path.path.is_ident("cx"),
        Expr::Group(group) => is_cx(&group.expr),
        _ => false,
    }
}

pub fn passes_cx(expr: &Expr) -> bool {
    match expr {
        Expr::Call(call) => call.args.iter().any(is_cx),
        Expr::MethodCall(call) => is_cx(&call.receiver) || call.args.iter().any(is_cx),
        _ => false,
    }
}

/// Whether evaluating `expr` may collect.
pub fn collects(expr: &Expr) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= passes_cx(expr);
            if !self.0 {
                visit::visit_expr(self, expr);
            }
        }
    }
    let mut finder = Finder(false);
    finder.visit_expr(expr);
    finder.0
}

pub fn short_circuits(operator: BinOp) -> bool {
    matches!(operator, BinOp::And(_) | BinOp::Or(_))
}
