//! Records where each name is bound and read, and rejects what the grammar allows but the language does not.
//!
//! Invariant: a tree that passes is at most [`MAX_DEPTH`] deep and holds only constructs that code generation knows.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, ExprContext, Mod, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{CLASS, Declaration, MODULE_SCOPE, Scope, ScopeId, ScopeKind, Scopes, Symbol, TYPE_PARAMETERS};
use crate::error::{CompileError, ErrorKind};
use crate::source::Source;
use crate::stack::with_stack;
use crate::syntax::{captured_name, future_import};

const MAX_DEPTH: u32 = 5_000;
/// Units are dropped and printed recursively, on a stack that does not grow.
const MAX_SCOPE_DEPTH: usize = 200;

const FUTURE_FEATURES: [&str; 8] = [
    "nested_scopes",
    "generators",
    "division",
    "absolute_import",
    "with_statement",
    "print_function",
    "unicode_literals",
    "generator_stop",
];

pub(super) struct Collector<'a> {
    pub source: &'a Source<'a>,
    pub scopes: Scopes<'a>,
    pub current: ScopeId,
    statement: TextSize,
    /// Where the leading docstring and `from __future__` imports end.
    future_end: TextSize,
    /// Counts bindings and reads, to order them.
    clock: u32,
    pub depth: u32,
    /// The depth of the statements that stand directly in the innermost class's body.
    pub class_body_depth: u32,
    in_comprehension_iterable: bool,
    pub innermost_comprehension: TextRange,
    error: Option<CompileError>,
}

pub(super) fn collect<'a>(source: &'a Source<'a>, root: &'a Mod) -> Result<Scopes<'a>, CompileError> {
    let mut collector = Collector {
        source,
        scopes: Scopes::default(),
        current: MODULE_SCOPE,
        statement: TextSize::default(),
        future_end: TextSize::default(),
        clock: 0,
        depth: 0,
        class_body_depth: 0,
        in_comprehension_iterable: false,
        innermost_comprehension: TextRange::default(),
        error: None,
    };
    collector.scopes.scopes.push(new_scope(ScopeKind::Module, None, MODULE_SCOPE, None));
    collector.scopes.annotations_are_text = source.options.annotations_are_text;
    match root {
        Mod::Module(module) => {
            let is_docstring =
                |statement: &Stmt| statement.as_expr_stmt().is_some_and(|it| it.value.is_string_literal_expr());
            let code = &module.body[usize::from(module.body.first().is_some_and(is_docstring))..];
            collector.future_end = code.iter().map_while(future_import).last().map(Ranged::end).unwrap_or_default();
            collector.visit_body(&module.body);
            collector.body_annotations(TextRange::default());
        }
        Mod::Expression(expression) => collector.visit_expr(&expression.body),
    }
    collector.error.map_or(Ok(collector.scopes), Err)
}

fn new_scope(kind: ScopeKind, parent: Option<ScopeId>, unit: ScopeId, class_name: Option<&str>) -> Scope<'_> {
    Scope {
        kind,
        parent,
        unit,
        class_name,
        symbols: Default::default(),
        is_generator: kind == ScopeKind::GeneratorExpression,
        is_async: false,
        visible_class: None,
        annotations: Vec::new(),
        variables: Vec::new(),
        comprehensions: Vec::new(),
        free_variables: Default::default(),
        static_attributes: Default::default(),
    }
}

impl<'a> Collector<'a> {
    pub fn fail(&mut self, at: impl Ranged, message: impl Into<String>) {
        self.error.get_or_insert_with(|| self.source.error(at, message));
    }

    pub fn unsupported(&mut self, at: impl Ranged, construct: &str) {
        let error = self.source.error(at, format!("{construct} are not supported"));
        self.error.get_or_insert(error.with_kind(ErrorKind::Unsupported));
    }

    fn descend(&mut self, at: TextRange, visit: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            self.fail(at, format!("source is nested more than {MAX_DEPTH} levels deep"));
        }
        if self.error.is_none() {
            self.depth += 1;
            with_stack(|| visit(self));
            self.depth -= 1;
        }
    }

    pub fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.scope_mut(self.current)
    }

    pub fn in_scope(&mut self, kind: ScopeKind, node: TextRange, visit: impl FnOnce(&mut Self)) {
        if self.scopes.ancestors(self.current).count() > MAX_SCOPE_DEPTH {
            return self.fail(node, format!("scopes are nested more than {MAX_SCOPE_DEPTH} levels deep"));
        }
        let (parent, id) = (self.current, ScopeId(self.scopes.scopes.len() as u32));
        let mut scope = new_scope(kind, Some(parent), id, self.scope().class_name);
        match kind {
            ScopeKind::Comprehension(_) => {
                scope.unit = self.scope().unit;
                self.scopes.scope_mut(scope.unit).comprehensions.push(id);
            }
            ScopeKind::Class => scope.visible_class = Some(id),
            ScopeKind::Annotation(_) => scope.visible_class = self.scope().visible_class,
            _ => {}
        }
        self.scopes.scopes.push(scope);
        self.scopes.by_node.insert((node, matches!(kind, ScopeKind::Annotation(_))), id);
        self.current = id;
        visit(self);
        self.current = parent;
    }

    pub fn symbol(&mut self, scope: ScopeId, name: &'a str) -> &mut Symbol {
        let scope = self.scopes.scope_mut(scope);
        let name = scope.mangle(name);
        scope.symbols.entry(name).or_default()
    }

    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    pub fn read(&mut self, name: &'a str) {
        let now = self.tick();
        self.symbol(self.current, name).first_read.get_or_insert(now);
    }

    pub fn bind(&mut self, name: &'a str, at: TextRange) {
        self.check_assignable(name, at);
        let now = self.tick();
        let symbol = self.symbol(self.current, name);
        symbol.first_bound.get_or_insert(now);
        if symbol.is_assigned_outside {
            self.fail(at, format!("comprehension inner loop cannot rebind assignment expression target '{name}'"));
        }
    }

    /// Adds a parameter that the source does not name.
    pub fn hidden_parameter(&mut self, name: &'a str, at: TextRange) {
        self.bind(name, at);
        self.symbol(self.current, name).is_parameter = true;
    }

    fn check_assignable(&mut self, name: &str, at: TextRange) {
        if name == "__debug__" {
            self.fail(at, "cannot assign to __debug__");
        }
    }

    fn declare(&mut self, names: &'a [ast::Identifier], declaration: Declaration, at: TextRange) {
        let keyword = if declaration == Declaration::Global { "global" } else { "nonlocal" };
        for name in names {
            let symbol = self.symbol(self.current, name);
            let (earlier, earlier_at) = *symbol.declaration.get_or_insert((declaration, at));
            if symbol.is_parameter {
                self.fail(at, format!("name '{name}' is parameter and {keyword}"));
            } else if symbol.first_read.is_some() {
                self.fail(at, format!("name '{name}' is used prior to {keyword} declaration"));
            } else if symbol.is_annotated {
                self.fail(at, format!("annotated name '{name}' can't be {keyword}"));
            } else if symbol.first_bound.is_some() {
                self.fail(at, format!("name '{name}' is assigned to before {keyword} declaration"));
            } else if earlier != declaration {
                self.fail(earlier_at, format!("name '{name}' is nonlocal and global"));
            }
        }
    }

    fn defaults(&mut self, parameters: &'a ast::Parameters) {
        parameters
            .iter_non_variadic_params()
            .filter_map(|it| it.default())
            .for_each(|default| self.visit_expr(default));
    }

    fn function(&mut self, node: TextRange, parameters: Option<&'a ast::Parameters>, body: impl FnOnce(&mut Self)) {
        let Some(parameters) = parameters else { return self.in_scope(ScopeKind::Function, node, body) };
        let ordinary = || parameters.iter_non_variadic_params();
        self.in_scope(ScopeKind::Function, node, |this| {
            let variadic = parameters.vararg.as_deref().into_iter().chain(parameters.kwarg.as_deref());
            for ast::Parameter { name, .. } in ordinary().map(|it| &it.parameter).chain(variadic) {
                this.bind(name, name.range);
                if std::mem::replace(&mut this.symbol(this.current, name).is_parameter, true) {
                    this.fail(name, format!("duplicate argument '{name}' in function definition"));
                }
            }
            body(this);
        });
    }

    fn comprehension(
        &mut self,
        kind: ScopeKind,
        node: TextRange,
        clauses: &'a [ast::Comprehension],
        results: &[&'a Expr],
    ) {
        // Each clause is a loop inside the one before.
        if clauses.len() > MAX_SCOPE_DEPTH {
            return self.fail(node, format!("a comprehension has more than {MAX_SCOPE_DEPTH} 'for' clauses"));
        }
        self.comprehension_iterable(&clauses[0].iter);
        let outer = std::mem::replace(&mut self.innermost_comprehension, node);
        self.in_scope(kind, node, |this| {
            if kind == ScopeKind::GeneratorExpression {
                this.hidden_parameter(".0", node);
            }
            if clauses.iter().any(|clause| clause.is_async) {
                this.require_async(node, "asynchronous comprehension outside of an asynchronous function");
            }
            for (index, clause) in clauses.iter().enumerate() {
                if index > 0 {
                    this.comprehension_iterable(&clause.iter);
                }
                this.visit_expr(&clause.target);
                clause.ifs.iter().for_each(|condition| this.visit_expr(condition));
            }
            results.iter().for_each(|result| this.visit_expr(result));
        });
        self.innermost_comprehension = outer;
    }

    fn comprehension_iterable(&mut self, iterable: &'a Expr) {
        let outer = std::mem::replace(&mut self.in_comprehension_iterable, true);
        self.visit_expr(iterable);
        self.in_comprehension_iterable = outer;
    }

    fn inline_assignment(&mut self, named: &'a ast::ExprNamed) {
        if self.in_comprehension_iterable {
            self.fail(named, "assignment expression cannot be used in a comprehension iterable expression");
        }
        self.visit_expr(&named.value);
        let target = named.target.as_name_expr().expect("the parser allows only a name");
        let (name, inner) = (target.id.as_str(), self.current);
        *self.scopes.inline_assignments.entry((self.statement, name)).or_default() += 1;
        while self.scope().is_comprehension() {
            let symbol = self.symbol(self.current, name);
            symbol.is_assigned_outside = true;
            if symbol.first_bound.is_some() {
                self.fail(
                    target,
                    format!("assignment expression cannot rebind comprehension iteration variable '{name}'"),
                );
            }
            self.current = self.scope().parent.expect("a comprehension is inside another scope");
        }
        if self.current != inner && self.scope().kind == ScopeKind::Class {
            self.fail(target, "assignment expression within a comprehension cannot be used in a class body");
        }
        if let ScopeKind::Annotation(place) = self.scope().kind {
            if self.current != inner {
                self.fail(target, format!("assignment expression within a comprehension cannot be used in {place}"));
            }
            self.fail(named, format!("named expression cannot be used within {place}"));
        }
        self.bind(name, target.range);
        self.current = inner;
    }

    fn annotated_assignment(&mut self, assignment: &'a ast::StmtAnnAssign) {
        if let (Expr::Name(name), true) = (&*assignment.target, assignment.simple) {
            let symbol = self.symbol(self.current, &name.id);
            symbol.is_annotated = true;
            if let Some((declaration, _)) = symbol.declaration
                && self.current != MODULE_SCOPE
            {
                let keyword = if declaration == Declaration::Global { "global" } else { "nonlocal" };
                self.fail(assignment, format!("annotated name '{}' can't be {keyword}", name.id));
            }
            self.defer_annotation(assignment);
        }
        self.check_annotation(&assignment.annotation);
        match &assignment.value {
            Some(value) => {
                self.visit_expr(value);
                self.visit_expr(&assignment.target);
            }
            None if assignment.simple => self.visit_expr(&assignment.target),
            None => self.unassigned_target(&assignment.target),
        }
    }

    /// Visits the parts of a target without binding it.
    fn unassigned_target(&mut self, target: &'a Expr) {
        target.as_attribute_expr().into_iter().for_each(|it| self.check_assignable(&it.attr, it.range));
        visitor::walk_expr(self, target);
    }

    fn future_import(&mut self, import: &ast::StmtImportFrom) {
        if import.end() > self.future_end {
            self.fail(import, "from __future__ imports must occur at the beginning of the file");
        }
        for alias in &import.names {
            match alias.name.as_str() {
                "braces" => self.fail(alias, "not a chance"),
                "barry_as_FLUFL" => self.unsupported(alias, "imports of barry_as_FLUFL"),
                "annotations" => self.scopes.annotations_are_text = true,
                name if FUTURE_FEATURES.contains(&name) => {}
                name => self.fail(alias, format!("future feature {name} is not defined")),
            }
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        if let Some(import) = future_import(statement) {
            return self.future_import(import);
        }
        match statement {
            Stmt::For(ast::StmtFor { is_async: true, .. }) | Stmt::With(ast::StmtWith { is_async: true, .. }) => {
                let keyword = if statement.is_for_stmt() { "for" } else { "with" };
                self.require_async(statement.range(), &format!("'async {keyword}' outside async function"));
                visitor::walk_stmt(self, statement);
            }
            Stmt::FunctionDef(def) => {
                def.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
                self.defaults(&def.parameters);
                self.with_type_parameters(def.type_params.as_deref(), |this| {
                    this.signature_annotations(def);
                    this.function(def.range, Some(&def.parameters), |this| {
                        this.scope().is_async = def.is_async;
                        this.visit_body(&def.body);
                    });
                });
                self.bind(&def.name, def.range);
            }
            Stmt::ClassDef(def) => {
                def.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
                self.with_type_parameters(def.type_params.as_deref(), |this| {
                    def.arguments.iter().for_each(|arguments| this.visit_arguments(arguments));
                    this.in_scope(ScopeKind::Class, def.range, |this| this.class_body(def));
                });
                self.bind(&def.name, def.range);
            }
            Stmt::TypeAlias(alias) => {
                self.with_type_parameters(alias.type_params.as_deref(), |this| this.lazy("a type alias", &alias.value));
                self.visit_expr(&alias.name);
            }
            Stmt::Try(it) if it.handlers.is_empty() && !it.orelse.is_empty() => {
                let (end, first) = (it.body.last().map_or(it.start(), Ranged::end), it.orelse[0].start());
                let between = TextRange::new(end, first);
                let keyword = self.source.text[between].rfind("else").unwrap_or(0);
                self.fail(
                    TextRange::empty(end + TextSize::new(keyword as u32)),
                    "expected 'except' or 'finally' block",
                );
            }
            Stmt::Global(it) => self.declare(&it.names, Declaration::Global, it.range),
            Stmt::Nonlocal(it) => self.declare(&it.names, Declaration::Nonlocal, it.range),
            Stmt::AnnAssign(assignment) => self.annotated_assignment(assignment),
            // `self.x += 1` does not count towards `__static_attributes__`.
            Stmt::AugAssign(assignment) if assignment.target.is_attribute_expr() => {
                self.unassigned_target(&assignment.target);
                self.visit_expr(&assignment.value);
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn class_body(&mut self, def: &'a ast::StmtClassDef) {
        self.scope().class_name = Some(&def.name);
        if def.type_params.is_some() {
            self.read(TYPE_PARAMETERS);
        }
        let outer = std::mem::replace(&mut self.class_body_depth, self.depth + 1);
        self.visit_body(&def.body);
        self.class_body_depth = outer;
        self.body_annotations(def.range);
    }

    fn name(&mut self, name: &'a ast::ExprName) {
        match name.ctx {
            ExprContext::Load => {
                self.read(&name.id);
                let unit = self.scope().unit;
                if name.id == "super" && !matches!(self.scopes.scope(unit).kind, ScopeKind::Module | ScopeKind::Class) {
                    self.read(CLASS);
                }
            }
            ExprContext::Del if name.id == "__debug__" => self.fail(name, "cannot delete __debug__"),
            _ => self.bind(&name.id, name.range),
        }
    }

    fn attribute_store(&mut self, attribute: &'a ast::ExprAttribute) {
        self.check_assignable(&attribute.attr, attribute.range);
        if attribute.value.as_name_expr().is_some_and(|name| name.id == "self") {
            let class =
                self.scopes.ancestors(self.current).skip(1).find(|&id| self.scopes.scope(id).kind == ScopeKind::Class);
            if let Some(class) = class {
                self.scopes.scope_mut(class).static_attributes.insert(&attribute.attr);
            }
        }
    }

    fn expression(&mut self, expression: &'a Expr) {
        use ScopeKind::{Comprehension, GeneratorExpression};
        match expression {
            Expr::Name(name) => self.name(name),
            Expr::Named(named) => self.inline_assignment(named),
            Expr::Lambda(it) => {
                it.parameters.iter().for_each(|parameters| self.defaults(parameters));
                self.function(it.range, it.parameters.as_deref(), |this| this.visit_expr(&it.body));
            }
            Expr::ListComp(it) => self.comprehension(Comprehension("list"), it.range, &it.generators, &[&it.elt]),
            Expr::SetComp(it) => self.comprehension(Comprehension("set"), it.range, &it.generators, &[&it.elt]),
            Expr::DictComp(it) => match &it.key {
                Some(key) => self.comprehension(Comprehension("dict"), it.range, &it.generators, &[key, &it.value]),
                None => self.fail(it, "dict unpacking cannot be used in dict comprehension"),
            },
            Expr::Generator(it) => self.comprehension(GeneratorExpression, it.range, &it.generators, &[&it.elt]),
            Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Await(_) => {
                self.suspension(expression);
                visitor::walk_expr(self, expression);
            }
            Expr::Attribute(it) if it.ctx.is_del() && it.attr.as_str() == "__debug__" => {
                self.fail(it, "cannot delete __debug__")
            }
            Expr::Attribute(attribute) if attribute.ctx.is_store() => {
                self.attribute_store(attribute);
                self.visit_expr(&attribute.value);
            }
            _ => visitor::walk_expr(self, expression),
        }
    }
}

impl<'a> Visitor<'a> for Collector<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let outer = std::mem::replace(&mut self.statement, statement.start());
        self.descend(statement.range(), |this| this.statement(statement));
        self.statement = outer;
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.descend(expression.range(), |this| this.expression(expression));
    }

    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        self.descend(pattern.range(), |this| {
            captured_name(pattern).into_iter().for_each(|name| this.bind(name, pattern.range()));
            for keyword in pattern.as_match_class().iter().flat_map(|class| &class.arguments.keywords) {
                this.check_assignable(&keyword.attr, keyword.pattern.range());
            }
            visitor::walk_pattern(this, pattern);
        });
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name, clause.range));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_alias(&mut self, alias: &'a ast::Alias) {
        match alias.asname.as_ref().unwrap_or(&alias.name).as_str() {
            "*" if self.current == MODULE_SCOPE => {}
            "*" => self.fail(alias, "import * only allowed at module level"),
            name => self.bind(name.split_once('.').map_or(name, |(package, _)| package), alias.range),
        }
    }

    fn visit_arguments(&mut self, arguments: &'a ast::Arguments) {
        let mut seen = rustc_hash::FxHashSet::default();
        for keyword in &arguments.keywords {
            let Some(name) = &keyword.arg else { continue };
            self.check_assignable(name, keyword.range);
            if !seen.insert(name.as_str()) {
                self.fail(keyword, format!("keyword argument repeated: {name}"));
            }
        }
        visitor::walk_arguments(self, arguments);
    }
}
