//! Where `yield` and `await` may stand, and what they make of their unit.

use ruff_python_ast::Expr;
use ruff_text_size::{Ranged, TextRange};

use super::ScopeKind;
use super::collect::Collector;

impl Collector<'_> {
    pub fn suspension(&mut self, expression: &Expr) {
        let keyword = match expression {
            Expr::Await(_) => "await",
            Expr::Yield(_) => "yield",
            _ => "yield from",
        };
        let (kind, is_async) = (self.scope().kind, self.scope().is_async);
        let complaint = match (kind, keyword) {
            (ScopeKind::Module, "await") => return self.require_async(expression.range(), "'await' outside function"),
            (ScopeKind::Module | ScopeKind::Class, _) => format!("'{keyword}' outside function"),
            (ScopeKind::Annotation(place), "await") => format!("await expression cannot be used within {place}"),
            (ScopeKind::Annotation(place), _) => format!("yield expression cannot be used within {place}"),
            (ScopeKind::Function, "await") => {
                return self.require_async(expression.range(), "'await' outside async function");
            }
            (_, "await") => {
                let complaint = "asynchronous comprehension outside of an asynchronous function";
                return self.require_async(self.innermost_comprehension, complaint);
            }
            (ScopeKind::Function, "yield from") if is_async => "'yield from' inside async function".into(),
            (ScopeKind::Function, _) => return self.scope().is_generator = true,
            (ScopeKind::GeneratorExpression, _) => "'yield' inside generator expression".into(),
            (ScopeKind::Comprehension(kind), _) => format!("'yield' inside {kind} comprehension"),
        };
        self.fail(expression, complaint);
    }

    /// A generator expression becomes asynchronous by need. Any other unit must have been declared so.
    pub fn require_async(&mut self, at: TextRange, complaint: &str) {
        let unit = self.scope().unit;
        let unit = self.scopes.scope_mut(unit);
        unit.is_async |= unit.kind == ScopeKind::GeneratorExpression;
        if unit.kind == ScopeKind::Module && self.source.options.allows_top_level_await {
            self.unsupported(at, "top-level awaits");
        } else if !unit.is_async {
            self.fail(at, complaint);
        }
    }
}
