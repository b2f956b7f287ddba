//! `#[catch] let outcome: Result<T, E> = e;` is the `try` block that stable Rust lacks: a `?` in `e` lands in
//! `outcome`. A dispatch loop needs one, or every guest exception would leave the portal and end the trace.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Local, parse_quote};

pub fn desugar(body: &mut Block) {
    Catch { inside: false }.visit_block_mut(body);
}

/// Removes `#[name]`, and says whether it was there.
pub fn take_marker(attributes: &mut Vec<Attribute>, name: &str) -> bool {
    attributes.extract_if(.., |attribute| attribute.path().is_ident(name)).count() > 0
}

struct Catch {
    inside: bool,
}

impl VisitMut for Catch {
    fn visit_local_mut(&mut self, local: &mut Local) {
        let (true, Some(init)) = (take_marker(&mut local.attrs, "catch"), &mut local.init) else {
            return visit_mut::visit_local_mut(self, local);
        };
        Catch { inside: true }.visit_expr_mut(&mut init.expr);
        let value = &init.expr;
        init.expr = parse_quote!('catch: { let value = #value; Ok(value) });
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::Closure(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        if let (true, Expr::Try(syn::ExprTry { expr: tried, .. })) = (self.inside, &*expr) {
            *expr = parse_quote!((match #tried { Ok(value) => value, Err(error) => break 'catch Err(error) }));
        }
    }
}
