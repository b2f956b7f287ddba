//! Opens the scopes of annotations, type parameters and their lazy values.
//!
//! Invariant: a local variable's annotation, and any that is kept as text, is never evaluated, so it reads no name.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Expr, TypeParam};
use ruff_text_size::{Ranged, TextRange};

use super::collect::Collector;
use super::{CLASS_NAMESPACE, REACHED_ANNOTATIONS, ScopeKind, TYPE_PARAMETERS};
use crate::stack::with_stack;

/// Each annotation of a function with its key, in CPython's order.
pub(crate) fn function_annotations(def: &ast::StmtFunctionDef) -> Vec<(&str, &Expr)> {
    let ast::Parameters { posonlyargs, args, vararg, kwonlyargs, kwarg, .. } = &*def.parameters;
    let positional = args.iter().chain(posonlyargs).map(|it| &it.parameter);
    let all =
        positional.chain(vararg.as_deref()).chain(kwonlyargs.iter().map(|it| &it.parameter)).chain(kwarg.as_deref());
    let annotated = all.filter_map(|parameter| Some((parameter.name.as_str(), parameter.annotation.as_deref()?)));
    annotated.chain(def.returns.as_deref().map(|returns| ("return", returns))).collect()
}

/// Finds the first expression that would act on the scope around it.
struct Forbidden(Option<(TextRange, &'static str)>);

impl Visitor<'_> for Forbidden {
    fn visit_expr(&mut self, expression: &Expr) {
        let noun = match expression {
            Expr::Named(_) => "named",
            Expr::Await(_) => "await",
            Expr::Yield(_) | Expr::YieldFrom(_) => "yield",
            Expr::Lambda(_) | Expr::Generator(_) | Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) => return,
            _ => return with_stack(|| walk_expr(self, expression)),
        };
        self.0.get_or_insert((expression.range(), noun));
    }
}

impl<'a> Collector<'a> {
    fn in_annotation_scope(&mut self, place: &'static str, node: TextRange, visit: impl FnOnce(&mut Self)) {
        self.in_scope(ScopeKind::Annotation(place), node, |this| {
            visit(this);
            if this.scope().visible_class.is_some() {
                this.read(CLASS_NAMESPACE);
            }
        });
    }

    /// The scope of a function that is called later, with the format that its caller wants.
    fn in_lazy_scope(&mut self, place: &'static str, node: TextRange, visit: impl FnOnce(&mut Self)) {
        self.in_annotation_scope(place, node, |this| {
            this.hidden_parameter(".format", node);
            visit(this);
        });
    }

    pub fn lazy(&mut self, place: &'static str, value: &'a Expr) {
        self.in_lazy_scope(place, value.range(), |this| this.visit_expr(value));
    }

    pub fn signature_annotations(&mut self, def: &'a ast::StmtFunctionDef) {
        let annotations = function_annotations(def);
        annotations.iter().for_each(|(_, annotation)| self.check_annotation(annotation));
        if !annotations.is_empty() {
            self.in_lazy_scope("an annotation", def.parameters.range, |this| {
                if !this.scopes.annotations_are_text {
                    annotations.into_iter().for_each(|(_, annotation)| this.visit_expr(annotation));
                }
            });
        }
    }

    /// Rejects what no annotation may hold, even one that is never evaluated.
    pub fn check_annotation(&mut self, annotation: &'a Expr) {
        let mut search = Forbidden(None);
        search.visit_expr(annotation);
        if let Some((at, noun)) = search.0 {
            self.fail(at, format!("{noun} expression cannot be used within an annotation"));
        }
    }

    pub fn defer_annotation(&mut self, assignment: &'a ast::StmtAnnAssign) {
        let is_conditional = match self.scope().kind {
            // A module can be asked for its annotations before it has run to its end.
            ScopeKind::Module => true,
            ScopeKind::Class => self.depth != self.class_body_depth,
            _ => return,
        };
        self.scope().annotations.push((assignment, is_conditional));
    }

    /// Follows the body of the module, or of the class that spans `node`.
    pub fn body_annotations(&mut self, node: TextRange) {
        let annotations = self.scope().annotations.clone();
        if annotations.is_empty() || self.scopes.annotations_are_text {
            return;
        }
        self.in_lazy_scope("an annotation", node, |this| {
            for (assignment, is_conditional) in annotations {
                if is_conditional {
                    this.read(REACHED_ANNOTATIONS);
                }
                this.visit_expr(&assignment.annotation);
            }
        });
    }

    pub fn with_type_parameters(&mut self, parameters: Option<&'a ast::TypeParams>, visit: impl FnOnce(&mut Self)) {
        let Some(parameters) = parameters else { return visit(self) };
        self.in_annotation_scope("the definition of a generic", parameters.range, |this| {
            let mut follows_default = false;
            for parameter in parameters.iter() {
                if parameter.default().is_none() && follows_default {
                    let name = parameter.name();
                    this.fail(parameter, format!("non-default type parameter '{name}' follows default type parameter"));
                }
                follows_default |= parameter.default().is_some();
                this.type_parameter(parameter);
            }
            this.bind(TYPE_PARAMETERS, parameters.range);
            visit(this);
        });
    }

    fn type_parameter(&mut self, parameter: &'a TypeParam) {
        let name = parameter.name();
        if self.symbol(self.current, name).first_bound.is_some() {
            self.fail(parameter, format!("duplicate type parameter '{name}'"));
        }
        if name.as_str() == CLASS_NAMESPACE {
            self.fail(parameter, format!("reserved name '{name}' cannot be used for type parameter"));
        }
        self.symbol(self.current, name).is_type_parameter = true;
        self.bind(name, parameter.range());
        let place = match parameter {
            TypeParam::TypeVar(variable) => {
                if let Some(bound) = &variable.bound {
                    self.lazy(if bound.is_tuple_expr() { "a TypeVar constraint" } else { "a TypeVar bound" }, bound);
                }
                "a TypeVar default"
            }
            TypeParam::TypeVarTuple(_) => "a TypeVarTuple default",
            TypeParam::ParamSpec(_) => "a ParamSpec default",
        };
        parameter.default().into_iter().for_each(|default| self.lazy(place, default));
    }
}
