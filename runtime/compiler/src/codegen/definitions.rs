//! Functions, lambdas and classes. Invariant: each is compiled once, however often a `finally` clause repeats it.

use ruff_python_ast::{self as ast, Decorator, Identifier};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::names::Place;
use super::{Builder, FIRST_PARAMETER as NAMESPACE, Header};
use crate::instruction::{FunctionPart, Instruction, Reg};
use crate::literals;
use crate::scopes::{ScopeId, ScopeKind};
use crate::unit::Constant;

impl<'a> Builder<'a> {
    pub(super) fn function_definition(&mut self, def: &'a ast::StmtFunctionDef) {
        let header = Header {
            doc: literals::docstring(self.source.text, &def.body),
            parameters: Some(&def.parameters),
            ..self.definition_header("def", &def.name, &def.decorator_list, def.range)
        };
        self.decorated(&def.name, &def.decorator_list, header.start, |this, dst| {
            this.make_function(dst, def.range, header, |child| {
                child.body(&def.body);
                child.return_none();
            });
        });
    }

    pub(super) fn lambda(&mut self, dst: Reg, lambda: &'a ast::ExprLambda) {
        let (first_line, parameters) = (self.source.line(lambda.start()), lambda.parameters.as_deref());
        let header = Header { name: "<lambda>", first_line, start: lambda.range, doc: None, parameters };
        let function = self.scratch(dst);
        self.make_function(function, lambda.range, header, |child| child.return_value(&lambda.body));
        self.copy(dst, function, lambda);
    }

    pub(super) fn class_definition(&mut self, def: &'a ast::StmtClassDef) {
        let header = self.definition_header("class", &def.name, &def.decorator_list, def.range);
        let at = header.start;
        self.decorated(&def.name, &def.decorator_list, at, |this, callee| {
            this.emit(Instruction::LoadBuildClass { dst: callee }, at);
            let body = this.temporary();
            this.make_function(body, def.range, header, |child| child.class_body(def));
            this.constant_operand(Constant::string(&def.name), at);
            match &def.arguments {
                Some(arguments) => this.finish_call(callee, callee, arguments, at),
                None => this.emit(Instruction::Call { dst: callee, callee, count: 2 }, at),
            }
        });
    }

    /// A definition's span starts at its keyword, but its first line is that of its first decorator.
    fn definition_header(
        &self,
        keyword: &str,
        name: &'a Identifier,
        decorators: &[Decorator],
        node: TextRange,
    ) -> Header<'a> {
        let start = self.source.text[..name.start().to_usize()].rfind(keyword).expect("the keyword precedes the name");
        let start = TextSize::new(start as u32);
        let first_line = self.source.line(decorators.first().map_or(start, |decorator| decorator.expression.start()));
        Header { name, first_line, start: TextRange::new(start, node.end()), ..Header::default() }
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
        if let Some(doc) = literals::docstring(self.source.text, &def.body) {
            self.define_in_namespace("__doc__", Constant::Str(doc));
        }
        self.body(&def.body);
        self.define_in_namespace("__static_attributes__", Constant::strings(scope.static_attributes.iter().copied()));
        if let Some(cell) = scope.class_cell {
            self.store_in_namespace("__classcell__", self.registers[&cell]);
        }
        self.return_none();
    }

    fn define_in_namespace(&mut self, name: &'a str, value: Constant) {
        let src = self.scoped(|this| this.constant_operand(value, this.header.start));
        self.store_in_namespace(name, src);
    }

    fn store_in_namespace(&mut self, name: &'a str, src: Reg) {
        let name = self.name_index(name);
        self.emit(Instruction::StoreName { src, namespace: NAMESPACE, name }, self.header.start);
    }

    /// Leaves in the temporary `function` a function whose code `body` generates, for the scope that `node` opens.
    pub(super) fn make_function(
        &mut self,
        function: Reg,
        node: TextRange,
        header: Header<'a>,
        body: impl FnOnce(&mut Self),
    ) {
        let (scope, at, parameters) = (self.scopes.opened_by(node), header.start, header.parameters);
        self.scoped(|this| {
            let parts = [
                (FunctionPart::Defaults, parameters.and_then(|parameters| this.defaults(parameters, at))),
                (
                    FunctionPart::KeywordDefaults,
                    parameters.and_then(|parameters| this.keyword_defaults(parameters, at)),
                ),
                (FunctionPart::Closure, this.closure(scope, at)),
            ];
            let child = this.child(scope, header, body);
            this.emit(Instruction::MakeFunction { dst: function, child }, at);
            for (part, src) in parts {
                src.into_iter().for_each(|src| this.emit(Instruction::SetFunctionPart { part, function, src }, at));
            }
        });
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
            let qualified_name = self.qualify(header.name);
            let mut child = Builder::new(self.source, self.scopes, scope, header, qualified_name);
            child.statement = self.statement;
            body(&mut child);
            match child.finish() {
                Ok(unit) => self.children.push(unit),
                Err(error) => self.error = Some(error),
            }
        }
        index
    }

    fn qualify(&self, name: &'a str) -> String {
        let is_declared_global = !name.starts_with('<') && matches!(self.place(name), Place::Global);
        match self.scopes.scope(self.unit).kind {
            kind if kind == ScopeKind::Module || is_declared_global => name.into(),
            ScopeKind::Function => format!("{}.<locals>.{name}", self.qualified_name),
            _ => format!("{}.{name}", self.qualified_name),
        }
    }
}
