//! Statements that need no cleanup. Invariant: a statement leaves no temporary behind.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::Builder;
use super::displays::MAX_RUN;
use super::expressions::arithmetic;
use crate::instruction::{Instruction, Intrinsic, Reg};
use crate::scopes::MODULE_SCOPE;
use crate::stack::with_stack;
use crate::syntax::future_import;
use crate::unit::Constant;

impl<'a> Builder<'a> {
    pub(super) fn body(&mut self, statements: &'a [Stmt]) {
        let outer = self.statement;
        for statement in statements {
            if self.error.is_none() {
                self.statement = statement.start();
                with_stack(|| self.scoped(|this| this.statement(statement)));
            }
        }
        self.statement = outer;
    }

    fn statement(&mut self, statement: &'a Stmt) {
        let may_emit_nothing = match statement {
            Stmt::While(it) => it.test.is_literal_expr(),
            Stmt::If(it) => it.test.is_literal_expr(),
            Stmt::Expr(it) => it.value.is_literal_expr() && !it.value.is_string_literal_expr(),
            other => matches!(other, Stmt::Pass(_) | Stmt::Break(_) | Stmt::Try(_)),
        };
        if may_emit_nothing {
            self.emit(Instruction::Pass, statement);
        }
        match statement {
            Stmt::Pass(_) | Stmt::Global(_) | Stmt::Nonlocal(_) => {}
            Stmt::Expr(it) if self.shows_values => {
                let value = self.push(&it.value);
                self.unary_intrinsic(Intrinsic::Display, value, value, it.range);
            }
            // These are the places where an `await` or an event loop gets forgotten.
            Stmt::Expr(it)
                if it.value.is_call_expr() && (self.unit == MODULE_SCOPE || self.scopes.scope(self.unit).is_async) =>
            {
                let result = self.push(&it.value);
                self.unary_intrinsic(Intrinsic::Discard, result, result, it.range);
            }
            Stmt::Expr(it) => self.discard(&it.value),
            Stmt::Assign(it) => match &it.targets[..] {
                [target] => self.assign(target, &it.value),
                targets => {
                    let value = self.push(&it.value);
                    targets.iter().for_each(|target| self.store(target, value));
                }
            },
            Stmt::AugAssign(it) => self.augmented_assignment(it),
            Stmt::AnnAssign(it) => self.annotated_assignment(it),
            Stmt::Delete(it) => it.targets.iter().for_each(|target| self.delete(target)),
            Stmt::If(it) => self.if_statement(it),
            Stmt::While(it) => self.while_loop(it),
            Stmt::For(it) => self.for_loop(it),
            Stmt::Break(it) => self.leave_iteration(true, it.range),
            Stmt::Continue(it) => self.leave_iteration(false, it.range),
            Stmt::Return(it) => self.return_statement(it),
            Stmt::Try(it) => self.try_statement(it),
            Stmt::With(it) => self.with_statement(&it.items, &it.body, it.is_async),
            Stmt::Raise(it) => self.raise(it),
            Stmt::Assert(_) if self.source.options.optimization > 0 => {}
            Stmt::Assert(it) => self.assert(it),
            Stmt::Import(it) => it.names.iter().for_each(|alias| self.scoped(|this| this.import(alias, it.range))),
            Stmt::ImportFrom(_) if future_import(statement).is_some() => {}
            Stmt::ImportFrom(it) => self.import_from(it),
            Stmt::FunctionDef(it) => self.function_definition(it),
            Stmt::ClassDef(it) => self.class_definition(it),
            Stmt::Match(it) => self.match_statement(it),
            Stmt::TypeAlias(it) => self.type_alias(it),
            Stmt::IpyEscapeCommand(_) => unreachable!("the parser is not in IPython's mode"),
        }
    }

    fn annotated_assignment(&mut self, assignment: &'a ast::StmtAnnAssign) {
        match (&*assignment.target, &assignment.value) {
            (target, Some(value)) => self.assign(target, value),
            (Expr::Attribute(attribute), None) => self.discard(&attribute.value),
            (Expr::Subscript(subscript), None) => {
                self.discard(&subscript.value);
                self.discard(&subscript.slice);
            }
            (_, None) => {}
        }
        self.reach_annotation(assignment);
    }

    fn discard(&mut self, expression: &'a Expr) {
        if self.fold(expression).is_none() {
            self.operand(expression);
        }
    }

    fn assign(&mut self, target: &'a Expr, value: &'a Expr) {
        if let Some(local) = self.local(target) {
            return self.evaluate(local, value);
        }
        if let (Expr::Tuple(targets), Expr::Tuple(values)) = (target, value)
            && targets.len() == values.len()
            && targets.len() <= MAX_RUN
            && !targets.iter().chain(values).any(Expr::is_starred_expr)
        {
            return self.assign_in_parallel(&targets.elts, &values.elts);
        }
        let src = self.operand(value);
        self.store(target, src);
    }

    fn assign_in_parallel(&mut self, targets: &'a [Expr], values: &'a [Expr]) {
        let mut sources = Vec::with_capacity(values.len());
        for (index, value) in values.iter().enumerate() {
            let local = self.local(value.as_named_expr().map_or(value, |named| &named.target));
            let may_overwrite =
                |target: &'a Expr| target.is_tuple_expr() || target.is_list_expr() || self.local(target) == local;
            sources.push(if targets[..index].iter().any(may_overwrite) {
                self.push(value)
            } else {
                self.operand(value)
            });
        }
        targets.iter().zip(sources).for_each(|(target, src)| self.store(target, src));
    }

    fn augmented_assignment(&mut self, assignment: &'a ast::StmtAugAssign) {
        let target = &*assignment.target;
        let dst = self.destination(target);
        let update = |this: &mut Self, left: Reg| {
            let right = this.operand(&assignment.value);
            this.emit(arithmetic(assignment.op, true, dst, left, right), assignment);
        };
        match target {
            Expr::Attribute(attribute) => {
                let at = self.attribute_span(attribute, target);
                let (object, site) = (self.operand(&attribute.value), self.site(&attribute.attr));
                self.emit(Instruction::LoadAttribute { dst, object, site }, at);
                update(self, dst);
                let site = self.site(&attribute.attr);
                self.emit(Instruction::StoreAttribute { src: dst, object, site }, at);
            }
            Expr::Subscript(subscript) => {
                let (object, key) = (self.operand(&subscript.value), self.operand(&subscript.slice));
                self.emit(Instruction::LoadItem { dst, object, key }, target);
                update(self, dst);
                self.emit(Instruction::StoreItem { src: dst, object, key }, target);
            }
            _ => {
                let left = self.operand_for(dst, target);
                update(self, left);
                self.store(target, dst);
            }
        }
    }

    fn if_statement(&mut self, statement: &'a ast::StmtIf) {
        let end = self.code.label();
        let later = statement.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body));
        for (test, body) in [(Some(&*statement.test), &statement.body)].into_iter().chain(later) {
            let next = self.code.label();
            test.into_iter().for_each(|test| self.branch(test, false, next));
            self.body(body);
            self.jump(end);
            self.code.bind(next);
        }
        self.code.bind(end);
    }

    fn raise(&mut self, statement: &'a ast::StmtRaise) {
        let instruction = match (&statement.exc, &statement.cause) {
            (None, _) => Instruction::RaiseHandled,
            (Some(exception), None) => Instruction::Raise { exception: self.operand(exception) },
            (Some(exception), Some(cause)) => {
                Instruction::RaiseFrom { exception: self.operand(exception), cause: self.operand(cause) }
            }
        };
        self.emit(instruction, statement);
    }

    fn assert(&mut self, statement: &'a ast::StmtAssert) {
        let holds = self.code.label();
        self.branch(&statement.test, true, holds);
        let exception = self.temporary();
        self.emit(Instruction::LoadAssertionError { dst: exception }, statement);
        if let Some(message) = &statement.msg {
            self.push(message);
            self.emit(Instruction::Call { dst: exception, callee: exception, count: 1 }, statement);
        }
        self.emit(Instruction::Raise { exception }, &*statement.test);
        self.code.bind(holds);
    }

    fn import_module(&mut self, name: &'a str, level: u8, from_list: Constant, at: TextRange) -> Reg {
        let (dst, name) = (self.constant_operand(from_list, at), self.name_index(name));
        self.emit(Instruction::Import { level, dst, from_list: dst, name }, at);
        dst
    }

    fn import(&mut self, alias: &'a ast::Alias, at: TextRange) {
        let module = self.import_module(&alias.name, 0, Constant::None, at);
        let mut path = alias.name.split('.');
        let package = path.next().expect("a split yields something");
        let Some(binding) = &alias.asname else { return self.store_name(package, module, at) };
        for part in path {
            let name = self.name_index(part);
            self.emit(Instruction::ImportFrom { dst: module, module, name }, at);
        }
        self.store_name(binding, module, at);
    }

    fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let at = import.range;
        let Ok(level) = u8::try_from(import.level) else {
            return self.fail(at, format!("a relative import has more than {} leading dots", u8::MAX));
        };
        let from_list = Constant::strings(import.names.iter().map(|alias| alias.name.as_str()));
        let module = self.import_module(import.module.as_deref().unwrap_or(""), level, from_list, at);
        for alias in &import.names {
            if alias.name.as_str() == "*" {
                return self.emit(Instruction::ImportStar { module }, at);
            }
            let (dst, name) = (self.scoped(Self::temporary), self.name_index(&alias.name));
            self.emit(Instruction::ImportFrom { dst, module, name }, at);
            self.store_name(alias.asname.as_ref().unwrap_or(&alias.name), dst, at);
        }
    }
}
