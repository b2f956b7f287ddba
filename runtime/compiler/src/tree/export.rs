//! From the parser's tree to Python's. Invariant: nodes and positions are those that CPython's parser gives.

use ruff_python_ast::{self as ast, Expr, Mod, Pattern, Singleton, Stmt, TypeParam};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::grammar::Symbol;
use super::{Field, Kind, Node, Tree};
use crate::source::Source;
use crate::stack::with_stack;
use crate::unit::Constant;
use crate::{Mode, literals};

pub(crate) fn export(source: &Source, root: &Mod, mode: Mode) -> Tree {
    let (out, at) = (&mut Exporter { source, nodes: Vec::new() }, TextRange::default());
    match (root, mode) {
        (Mod::Module(it), Mode::Interactive) => node!(out, "Interactive", at, it.body),
        (Mod::Module(it), _) => node!(out, "Module", at, it.body, Vec::<Expr>::new()),
        (Mod::Expression(it), Mode::FunctionType) => {
            let parts = &it.body.as_tuple_expr().expect("a signature is parsed as a pair").elts;
            node!(out, "FunctionType", at, parts[0].as_list_expr().expect("its first item is a list").elts, parts[1])
        }
        (Mod::Expression(it), _) => node!(out, "Expression", at, it.body),
    };
    Tree { root: out.nodes.len() - 1, nodes: std::mem::take(&mut out.nodes) }
}

pub(super) struct Exporter<'a> {
    pub source: &'a Source<'a>,
    nodes: Vec<Node>,
}

impl Exporter<'_> {
    pub fn add(&mut self, kind: &str, at: TextRange, fields: Vec<Field>) -> Field {
        let kind = Kind::named(kind);
        let position = kind.has_position.then(|| self.source.position(self.full_span(kind, at)));
        let position = position.map_or([0; 4], |it| [it.line, it.column, it.end_line, it.end_column].map(|n| n as i32));
        self.nodes.push(Node { kind, fields, position });
        Field::Node(self.nodes.len() - 1)
    }

    /// A block includes a semicolon that follows its last statement.
    fn full_span(&self, kind: &Kind, at: TextRange) -> TextRange {
        let has_block = kind.fields.iter().any(|slot| matches!(slot.family, "stmt" | "match_case"));
        let rest = &self.source.text[at.end().to_usize()..];
        match rest.trim_start_matches([' ', '\t']).strip_prefix(';') {
            Some(after) if has_block => at.add_end(TextSize::of(rest) - TextSize::of(after)),
            _ => at,
        }
    }

    /// Each `elif` is the only statement in the `else` of the one before.
    fn conditional(&mut self, it: &ast::StmtIf) -> Field {
        let mut otherwise = Field::List(Vec::new());
        for clause in it.elif_else_clauses.iter().rev() {
            let body = clause.body.export(self);
            otherwise = match &clause.test {
                None => body,
                Some(test) => {
                    let fields = vec![test.export(self), body, otherwise];
                    Field::List(vec![self.add("If", TextRange::new(clause.start(), it.end()), fields)])
                }
            };
        }
        let fields = vec![it.test.export(self), it.body.export(self), otherwise];
        self.add("If", it.range, fields)
    }

    fn positional_arguments(&mut self, arguments: &ast::Arguments) -> Field {
        match &*arguments.args {
            [Expr::Generator(it)] if !it.parenthesized => {
                Field::List(vec![node!(self, "GeneratorExp", arguments.range, it.elt, it.generators)])
            }
            all => all.export(self),
        }
    }

    fn statement(&mut self, statement: &Stmt) -> Field {
        let (at, none) = (statement.range(), Constant::None);
        let either = |is_second, first, second| if is_second { second } else { first };
        match statement {
            Stmt::FunctionDef(it) => {
                let kind = either(it.is_async, "FunctionDef", "AsyncFunctionDef");
                let at = self.source.definition_span(either(it.is_async, "def", "async"), &it.name, at);
                let generic = type_parameters(&it.type_params);
                node!(self, kind, at, it.name, it.parameters, it.body, it.decorator_list, it.returns, none, generic)
            }
            Stmt::ClassDef(it) => {
                let (at, generic) =
                    (self.source.definition_span("class", &it.name, at), type_parameters(&it.type_params));
                let (bases, keywords) = it.arguments.as_ref().map_or((&[][..], &[][..]), |it| (&it.args, &it.keywords));
                node!(self, "ClassDef", at, it.name, bases, keywords, it.body, it.decorator_list, generic)
            }
            Stmt::Return(it) => node!(self, "Return", at, it.value),
            Stmt::Delete(it) => node!(self, "Delete", at, it.targets),
            Stmt::TypeAlias(it) => node!(self, "TypeAlias", at, it.name, type_parameters(&it.type_params), it.value),
            Stmt::Assign(it) => node!(self, "Assign", at, it.targets, it.value, none),
            Stmt::AugAssign(it) => node!(self, "AugAssign", at, it.target, it.op, it.value),
            Stmt::AnnAssign(it) => node!(self, "AnnAssign", at, it.target, it.annotation, it.value, it.simple),
            Stmt::For(it) => {
                node!(self, either(it.is_async, "For", "AsyncFor"), at, it.target, it.iter, it.body, it.orelse, none)
            }
            Stmt::While(it) => node!(self, "While", at, it.test, it.body, it.orelse),
            Stmt::If(it) => self.conditional(it),
            Stmt::With(it) => node!(self, either(it.is_async, "With", "AsyncWith"), at, it.items, it.body, none),
            Stmt::Match(it) => node!(self, "Match", at, it.subject, it.cases),
            Stmt::Raise(it) => node!(self, "Raise", at, it.exc, it.cause),
            Stmt::Try(it) => {
                node!(self, either(it.is_star, "Try", "TryStar"), at, it.body, it.handlers, it.orelse, it.finalbody)
            }
            Stmt::Assert(it) => node!(self, "Assert", at, it.test, it.msg),
            Stmt::Import(it) => node!(self, "Import", at, it.names),
            Stmt::ImportFrom(it) => node!(self, "ImportFrom", at, it.module, it.names, Constant::Int(it.level.into())),
            Stmt::Global(it) => node!(self, "Global", at, it.names),
            Stmt::Nonlocal(it) => node!(self, "Nonlocal", at, it.names),
            Stmt::Expr(it) => node!(self, "Expr", at, it.value),
            Stmt::Pass(_) => node!(self, "Pass", at),
            Stmt::Break(_) => node!(self, "Break", at),
            Stmt::Continue(_) => node!(self, "Continue", at),
            Stmt::IpyEscapeCommand(_) => unreachable!("the parser is not in IPython's mode"),
        }
    }

    fn expression(&mut self, expression: &Expr) -> Field {
        let at = expression.range();
        match expression {
            Expr::BoolOp(it) => node!(self, "BoolOp", at, it.op, it.values),
            Expr::Named(it) => node!(self, "NamedExpr", at, it.target, it.value),
            Expr::BinOp(it) => node!(self, "BinOp", at, it.left, it.op, it.right),
            Expr::UnaryOp(it) => node!(self, "UnaryOp", at, it.op, it.operand),
            Expr::Lambda(it) => {
                let empty = ast::Parameters::default();
                node!(self, "Lambda", at, it.parameters.as_deref().unwrap_or(&empty), it.body)
            }
            Expr::If(it) => node!(self, "IfExp", at, it.test, it.body, it.orelse),
            Expr::Dict(it) => node!(self, "Dict", at, Vec::from_iter(it.iter_keys()), Vec::from_iter(it.iter_values())),
            Expr::Set(it) => node!(self, "Set", at, it.elts),
            Expr::ListComp(it) => node!(self, "ListComp", at, it.elt, it.generators),
            Expr::SetComp(it) => node!(self, "SetComp", at, it.elt, it.generators),
            Expr::DictComp(it) => node!(self, "DictComp", at, it.key, it.value, it.generators),
            Expr::Generator(it) => node!(self, "GeneratorExp", at, it.elt, it.generators),
            Expr::Await(it) => node!(self, "Await", at, it.value),
            Expr::Yield(it) => node!(self, "Yield", at, it.value),
            Expr::YieldFrom(it) => node!(self, "YieldFrom", at, it.value),
            Expr::Compare(it) => node!(self, "Compare", at, it.left, it.ops, it.comparators),
            Expr::Call(it) => {
                let (callee, positional) = (it.func.export(self), self.positional_arguments(&it.arguments));
                let keywords = it.arguments.keywords.export(self);
                self.add("Call", at, vec![callee, positional, keywords])
            }
            Expr::FString(it) => self.formatted_string(it),
            Expr::TString(it) => self.template(it),
            Expr::Attribute(it) => node!(self, "Attribute", at, it.value, it.attr, it.ctx),
            Expr::Subscript(it) => node!(self, "Subscript", at, it.value, it.slice, it.ctx),
            Expr::Starred(it) => node!(self, "Starred", at, it.value, it.ctx),
            Expr::Name(it) => node!(self, "Name", at, Constant::string(&it.id), it.ctx),
            Expr::List(it) => node!(self, "List", at, it.elts, it.ctx),
            Expr::Tuple(it) => node!(self, "Tuple", at, it.elts, it.ctx),
            Expr::Slice(it) => node!(self, "Slice", at, it.lower, it.upper, it.step),
            _ => {
                let value = literals::fold(self.source, expression).expect("all the others are literals");
                let is_marked = self.source.text[at].starts_with('u');
                node!(self, "Constant", at, value, is_marked.then(|| Constant::string("u")))
            }
        }
    }

    fn pattern(&mut self, pattern: &Pattern) -> Field {
        let at = pattern.range();
        match pattern {
            Pattern::MatchValue(it) => node!(self, "MatchValue", at, it.value),
            Pattern::MatchSingleton(it) => {
                let value = (it.value != Singleton::None).then_some(Constant::Bool(it.value == Singleton::True));
                node!(self, "MatchSingleton", at, value)
            }
            Pattern::MatchSequence(it) => node!(self, "MatchSequence", at, it.patterns),
            Pattern::MatchMapping(it) => node!(self, "MatchMapping", at, it.keys, it.patterns, it.rest),
            Pattern::MatchClass(it) => {
                let keywords = it.arguments.keywords.iter().map(|keyword| (&keyword.attr, &keyword.pattern));
                let (names, named): (Vec<_>, Vec<_>) = keywords.unzip();
                node!(self, "MatchClass", at, it.cls, it.arguments.patterns, names, named)
            }
            Pattern::MatchStar(it) => node!(self, "MatchStar", at, it.name),
            Pattern::MatchAs(it) => node!(self, "MatchAs", at, it.pattern, it.name),
            Pattern::MatchOr(it) => node!(self, "MatchOr", at, it.patterns),
        }
    }

    fn parameters(&mut self, it: &ast::Parameters) -> Field {
        let [only, ordinary, named] = [&it.posonlyargs, &it.args, &it.kwonlyargs];
        let named_defaults = Vec::from_iter(named.iter().map(|parameter| &parameter.default));
        let defaults = Vec::from_iter(only.iter().chain(ordinary).filter_map(|parameter| parameter.default()));
        node!(self, "arguments", it.range, only, ordinary, it.vararg, named, named_defaults, it.kwarg, defaults)
    }

    /// The stars of `*args` and `**keywords` are not part of the node.
    fn parameter(&mut self, it: &ast::Parameter) -> Field {
        node!(self, "arg", TextRange::new(it.name.start(), it.end()), it.name, it.annotation, Constant::None)
    }
}

fn type_parameters(parameters: &Option<Box<ast::TypeParams>>) -> &[TypeParam] {
    parameters.as_ref().map_or(&[], |it| &it.type_params)
}

pub(super) trait Export {
    fn export(&self, out: &mut Exporter) -> Field;
}

/// Adds a node with these fields.
macro_rules! node {
    ($out:ident, $kind:expr, $at:expr $(, $field:expr)*) => {{
        let fields = vec![$($field.export($out)),*];
        $out.add($kind, $at, fields)
    }};
}
pub(super) use node;

macro_rules! exports {
    (|$it:ident, $out:ident| $($($Type:ty)|+ => $field:expr;)*) => {$($(
        impl Export for $Type {
            #[allow(unused_variables)]
            fn export(&self, $out: &mut Exporter) -> Field {
                let $it = self;
                $field
            }
        }
    )+)*};
}

exports! { |it, out|
    Stmt => with_stack(|| out.statement(it));
    Expr => with_stack(|| out.expression(it));
    Pattern => with_stack(|| out.pattern(it));
    Constant => Field::Constant(it.clone());
    bool => Field::Constant(Constant::Int((*it).into()));
    ast::Identifier => Field::Constant(Constant::string(it));
    ast::ExprContext | ast::BoolOp | ast::Operator | ast::UnaryOp | ast::CmpOp =>
        node!(out, it.name(), TextRange::default());
    ast::Parameters => out.parameters(it);
    ast::Parameter => out.parameter(it);
    ast::ParameterWithDefault => out.parameter(&it.parameter);
    ast::Decorator => it.expression.export(out);
    ast::Comprehension => node!(out, "comprehension", it.range, it.target, it.iter, it.ifs, it.is_async);
    ast::Keyword => node!(out, "keyword", it.range, it.arg, it.value);
    ast::Alias => node!(out, "alias", it.range, it.name, it.asname);
    ast::WithItem => node!(out, "withitem", it.range, it.context_expr, it.optional_vars);
    ast::MatchCase => node!(out, "match_case", it.range, it.pattern, it.guard, it.body);
    ast::ExceptHandler => {
        let ast::ExceptHandler::ExceptHandler(it) = it;
        node!(out, "ExceptHandler", it.range, it.type_, it.name, it.body)
    };
    TypeParam => match it {
        TypeParam::TypeVar(it) => node!(out, "TypeVar", it.range, it.name, it.bound, it.default),
        TypeParam::ParamSpec(it) => node!(out, "ParamSpec", it.range, it.name, it.default),
        TypeParam::TypeVarTuple(it) => node!(out, "TypeVarTuple", it.range, it.name, it.default),
    };
}

impl<T: Export> Export for Option<T> {
    fn export(&self, out: &mut Exporter) -> Field {
        self.as_ref().map_or(Field::NONE, |it| it.export(out))
    }
}

impl<T: Export> Export for [T] {
    fn export(&self, out: &mut Exporter) -> Field {
        Field::List(self.iter().map(|item| item.export(out)).collect())
    }
}

impl<T: Export> Export for Box<T> {
    fn export(&self, out: &mut Exporter) -> Field {
        T::export(self, out)
    }
}

impl<T: Export> Export for &T {
    fn export(&self, out: &mut Exporter) -> Field {
        T::export(self, out)
    }
}
