//! Functions, lambdas and classes. Invariant: each is compiled once, however often a `finally` clause repeats it.

use std::borrow::Cow;

use ruff_python_ast::{self as ast, Decorator, Identifier};
use ruff_text_size::{Ranged, TextRange};

use super::{Builder, FIRST_PARAMETER as NAMESPACE, Header};
use crate::instruction::{FunctionPart, Instruction, Intrinsic, Reg};
use crate::literals;
use crate::scopes::{CLASS, CLASS_NAMESPACE, ScopeId, ScopeKind, TYPE_PARAMETERS};
use crate::unit::Constant;

impl<'a> Builder<'a> {
    pub(super) fn function_definition(&mut self, def: &'a ast::StmtFunctionDef) {
        let header = Header {
            doc: literals::docstring(self.source, &def.body),
            parameters: Some(&def.parameters),
            ..self.definition_header(
                if def.is_async { "async" } else { "def" },
                &def.name,
                &def.decorator_list,
                def.range,
            )
        };
        let at = header.start;
        self.decorated(&def.name, &def.decorator_list, at, |this, dst| {
            this.with_defaults(dst, Some(&def.parameters), at, |this| {
                this.with_type_parameters(dst, &def.name, def.type_params.as_deref(), |this, function, parameters| {
                    this.make_function(function, this.scopes.opened_by(def.range), header, |child| {
                        child.body(&def.body);
                        child.return_none();
                    });
                    this.set_part(function, FunctionPart::TypeParameters, parameters, at);
                    let annotate = this.annotate_signature(def, at);
                    this.set_part(function, FunctionPart::Annotate, annotate, at);
                });
            });
        });
    }

    pub(super) fn lambda(&mut self, dst: Reg, lambda: &'a ast::ExprLambda) {
        let (function, parameters) = (self.scratch(dst), lambda.parameters.as_deref());
        let header = Header { parameters, ..self.header_at("<lambda>", lambda.range) };
        self.with_defaults(function, parameters, lambda.range, |this| {
            let scope = this.scopes.opened_by(lambda.range);
            this.make_function(function, scope, header, |child| child.return_value(&lambda.body));
        });
        self.copy(dst, function, lambda);
    }

    pub(super) fn class_definition(&mut self, def: &'a ast::StmtClassDef) {
        let header = self.definition_header("class", &def.name, &def.decorator_list, def.range);
        let at = header.start;
        self.decorated(&def.name, &def.decorator_list, at, |this, dst| {
            this.with_type_parameters(dst, &def.name, def.type_params.as_deref(), |this, callee, parameters| {
                this.emit(Instruction::LoadBuildClass { dst: callee }, at);
                if let Some(parameters) = parameters {
                    this.intrinsic(Intrinsic::GenericClassBuilder, callee, at, |this| {
                        this.push_copy(callee, at);
                        this.push_copy(parameters, at);
                    });
                }
                let body = this.temporary();
                this.make_function(body, this.scopes.opened_by(def.range), header, |child| child.class_body(def));
                this.constant_operand(Constant::string(&def.name), at);
                match &def.arguments {
                    Some(arguments) => this.finish_call(callee, callee, arguments, at),
                    None => this.emit(Instruction::Call { dst: callee, callee, count: 2 }, at),
                }
            });
        });
    }

    pub(super) fn header_at(&self, name: impl Into<Cow<'a, str>>, start: TextRange) -> Header<'a> {
        Header { name: name.into(), first_line: self.source.line(start.start()), start, ..Header::default() }
    }

    /// A definition's span starts at its keyword, but its first line is that of its first decorator.
    fn definition_header(
        &self,
        keyword: &str,
        name: &'a Identifier,
        decorators: &[Decorator],
        node: TextRange,
    ) -> Header<'a> {
        let start = self.source.definition_span(keyword, name, node);
        let first_line = self.source.line(decorators.first().map_or(start, |it| it.expression.range()).start());
        Header { name: name.as_str().into(), first_line, start, ..Header::default() }
    }

    /// Binds `name` to what `define` leaves in the top temporary, once the decorators have been applied to it.
    fn decorated(
        &mut self,
        name: &'a str,
        decorators: &'a [Decorator],
        at: TextRange,
        define: impl FnOnce(&mut Self, Reg),
    ) {
        let callees: Vec<Reg> = decorators.iter().map(|decorator| self.push(&decorator.expression)).collect();
        let defined = self.temporary();
        self.scoped(|this| define(this, defined));
        for (&callee, decorator) in callees.iter().zip(decorators).rev() {
            self.emit(Instruction::Call { dst: callee, callee, count: 1 }, &decorator.expression);
        }
        self.store_name(name, callees.first().copied().unwrap_or(defined), at);
    }

    fn class_body(&mut self, def: &'a ast::StmtClassDef) {
        let (scope, at) = (self.scopes.scope(self.unit), self.header.start);
        let (module, name) = (self.scoped(Self::temporary), self.name_index("__name__"));
        self.emit(Instruction::LoadName { dst: module, namespace: NAMESPACE, name }, at);
        self.store_in_namespace("__module__", module);
        self.define_in_namespace("__qualname__", Constant::string(&self.qualified_name));
        self.define_in_namespace("__firstlineno__", Constant::Int(self.header.first_line.into()));
        if def.type_params.is_some() {
            let parameters = self.scoped(Self::temporary);
            self.load_cell(parameters, TYPE_PARAMETERS);
            self.store_in_namespace("__type_params__", parameters);
        }
        if let Some(cell) = self.class_cell(CLASS_NAMESPACE) {
            self.emit(Instruction::StoreCell { src: NAMESPACE, cell }, at);
        }
        self.open_annotations();
        if let Some(doc) = literals::docstring(self.source, &def.body) {
            self.define_in_namespace("__doc__", Constant::Str(doc));
        }
        self.body(&def.body);
        self.publish_annotations("__annotate_func__", def.range);
        self.define_in_namespace("__static_attributes__", Constant::strings(scope.static_attributes.iter().copied()));
        for (cell, name) in [(CLASS_NAMESPACE, "__classdictcell__"), (CLASS, "__classcell__")] {
            self.class_cell(cell).into_iter().for_each(|cell| self.store_in_namespace(name, cell));
        }
        // `__build_class__` checks that the cell has been filled.
        match self.class_cell(CLASS) {
            Some(src) => self.emit(Instruction::Return { src }, self.code.last_range()),
            None => self.return_none(),
        }
    }

    pub(super) fn class_cell(&self, name: &str) -> Option<Reg> {
        self.scopes.class_cell(self.unit, name).map(|cell| self.registers[&cell])
    }

    fn define_in_namespace(&mut self, name: &'a str, value: Constant) {
        let src = self.scoped(|this| this.constant_operand(value, this.header.start));
        self.store_in_namespace(name, src);
    }

    pub(super) fn store_in_namespace(&mut self, name: &'a str, src: Reg) {
        let name = self.name_index(name);
        self.emit(Instruction::StoreName { src, namespace: NAMESPACE, name }, self.header.start);
    }

    /// Leaves in the temporary `function` a function for `scope`, whose code `body` generates.
    pub(super) fn make_function(
        &mut self,
        function: Reg,
        scope: ScopeId,
        header: Header<'a>,
        body: impl FnOnce(&mut Self),
    ) {
        let at = header.start;
        self.scoped(|this| {
            let (closure, child) = (this.closure(scope, at), this.child(scope, header, body));
            this.emit(Instruction::MakeFunction { dst: function, child }, at);
            this.set_part(function, FunctionPart::Closure, closure, at);
        });
    }

    fn set_part(&mut self, function: Reg, part: FunctionPart, src: Option<Reg>, at: TextRange) {
        src.into_iter().for_each(|src| self.emit(Instruction::SetFunctionPart { part, function, src }, at));
    }

    /// Evaluates the defaults of `parameters`, and gives them to what `make` then leaves in `function`.
    fn with_defaults(
        &mut self,
        function: Reg,
        parameters: Option<&'a ast::Parameters>,
        at: TextRange,
        make: impl FnOnce(&mut Self),
    ) {
        let positional = parameters.and_then(|parameters| self.defaults(parameters, at));
        let keyword = parameters.and_then(|parameters| self.keyword_defaults(parameters, at));
        make(self);
        self.set_part(function, FunctionPart::Defaults, positional, at);
        self.set_part(function, FunctionPart::KeywordDefaults, keyword, at);
    }

    fn defaults(&mut self, parameters: &'a ast::Parameters, at: TextRange) -> Option<Reg> {
        let first = self.next_temporary;
        for default in parameters.posonlyargs.iter().chain(&parameters.args).filter_map(|it| it.default()) {
            self.push(default);
        }
        self.pack(first, at, |dst, count| Instruction::BuildTuple { dst, first, count })
    }

    fn keyword_defaults(&mut self, parameters: &'a ast::Parameters, at: TextRange) -> Option<Reg> {
        let first = self.next_temporary;
        for parameter in &parameters.kwonlyargs {
            let Some(default) = parameter.default() else { continue };
            self.constant_operand(Constant::string(&self.scopes.scope(self.scope).mangle(parameter.name())), at);
            self.push(default);
        }
        self.pack(first, at, |dst, count| Instruction::BuildDict { dst, first, count })
    }

    fn closure(&mut self, scope: ScopeId, at: TextRange) -> Option<Reg> {
        let first = self.next_temporary;
        for variable in &self.scopes.scope(scope).free_variables {
            let dst = self.temporary();
            self.copy(dst, self.registers[variable], at);
        }
        self.pack(first, at, |dst, count| Instruction::BuildTuple { dst, first, count })
    }

    /// Replaces the temporaries from `first` on, if there are any, with the collection that `build` makes of them.
    fn pack(&mut self, first: Reg, at: TextRange, build: impl FnOnce(Reg, u16) -> Instruction) -> Option<Reg> {
        let count = self.take_run(first);
        (count > 0).then(|| {
            let dst = self.temporary();
            self.emit(build(dst, count), at);
            dst
        })
    }

    fn child(&mut self, scope: ScopeId, header: Header<'a>, body: impl FnOnce(&mut Self)) -> u32 {
        let next_index = self.children.len() as u32;
        let index = *self.child_indices.entry(scope).or_insert(next_index);
        if index == next_index && self.error.is_none() {
            let qualified_name = match header.name {
                Cow::Borrowed(name) if self.is_declared_global(name) => name.into(),
                _ => format!("{}{}", self.prefix, header.name),
            };
            let prefix = match self.scopes.scope(scope).kind {
                ScopeKind::Annotation(_) => self.prefix.clone(),
                ScopeKind::Function => format!("{qualified_name}.<locals>."),
                _ => format!("{qualified_name}."),
            };
            let mut child = Builder::new(self.source, self.scopes, scope, header, qualified_name);
            child.prefix = prefix;
            child.statement = self.statement;
            body(&mut child);
            match child.finish() {
                Ok(unit) => self.children.push(unit),
                Err(error) => self.error = Some(error),
            }
        }
        index
    }

    fn is_declared_global(&self, name: &'a str) -> bool {
        let scope = self.scopes.scope(self.scope);
        scope.is_declared_global(&scope.mangle(name))
    }
}
