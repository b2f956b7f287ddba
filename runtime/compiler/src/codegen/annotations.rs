//! Annotations. Invariant: none is evaluated until its `__annotate__` function is called, and that leaves out those
//! whose statement was never reached.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::{Builder, FIRST_PARAMETER, Header};
use crate::instruction::{Instruction, Intrinsic, Reg};
use crate::scopes::{REACHED_ANNOTATIONS, ScopeKind, function_annotations};
use crate::unit::Constant;
use crate::unparse::unparse;

impl<'a> Builder<'a> {
    /// Pushes the function for the lazy scope at `node`. It returns the register that `compute` names.
    pub(super) fn push_lazy(
        &mut self,
        header: Header<'a>,
        node: TextRange,
        compute: impl FnOnce(&mut Self) -> Reg,
    ) -> Reg {
        let (function, at) = (self.temporary(), header.start);
        self.make_function(function, self.scopes.annotation_scope(node), header, |child| {
            let unused = child.scoped(Self::temporary);
            child.unary_intrinsic(Intrinsic::CheckFormat, unused, FIRST_PARAMETER, at);
            let src = compute(child);
            child.emit(Instruction::Return { src }, at);
        });
        function
    }

    /// Like `push`, but `*Ts` stands for its only item.
    pub(super) fn push_type(&mut self, expression: &'a Expr) -> Reg {
        let Expr::Starred(starred) = expression else { return self.push(expression) };
        let (first, src) = (self.temporary(), self.scoped(|this| this.operand(&starred.value)));
        self.emit(Instruction::Unpack { src, first, count: 1 }, starred);
        first
    }

    fn push_empty_dict(&mut self) -> Reg {
        let dst = self.temporary();
        self.emit(Instruction::BuildDict { dst, first: dst, count: 0 }, self.header.start);
        dst
    }

    fn insert_annotation(&mut self, dict: Reg, name: &'a str, annotation: &'a Expr) {
        let at = annotation.range();
        self.scoped(|this| {
            let src = match this.scopes.annotations_are_text {
                true => this.constant_operand(Constant::string(&unparse(this.source, annotation)), at),
                false => this.push_type(annotation),
            };
            let key = this.constant_operand(Constant::string(&this.scopes.scope(this.scope).mangle(name)), at);
            this.emit(Instruction::StoreItem { src, object: dict, key }, at);
        });
    }

    /// Pushes the function's `__annotate__`, if it has annotations.
    pub(super) fn annotate_signature(&mut self, def: &'a ast::StmtFunctionDef, at: TextRange) -> Option<Reg> {
        let annotations = Some(function_annotations(def)).filter(|all| !all.is_empty())?;
        Some(self.push_lazy(self.header_at("__annotate__", at), def.parameters.range, |child| {
            let dict = child.push_empty_dict();
            annotations.into_iter().for_each(|(name, annotation)| child.insert_annotation(dict, name, annotation));
            dict
        }))
    }

    /// Starts the body of a module or class: makes what its annotated assignments will add to.
    pub(super) fn open_annotations(&mut self) {
        let (scope, at) = (self.scopes.scope(self.unit), self.header.start);
        self.scoped(|this| {
            if this.scopes.annotations_are_text && !scope.annotations.is_empty() {
                let dict = this.push_empty_dict();
                this.store_implicit("__annotations__", dict);
            } else if scope.annotations.iter().any(|&(_, is_conditional)| is_conditional) {
                let set = this.temporary();
                this.emit(Instruction::BuildSet { dst: set, first: set, count: 0 }, at);
                match this.class_cell(REACHED_ANNOTATIONS) {
                    Some(cell) => this.emit(Instruction::StoreCell { src: set, cell }, at),
                    None => this.store_implicit(REACHED_ANNOTATIONS, set),
                }
            }
        });
    }

    /// Binds a name in the body of a module or class, though its source does not.
    fn store_implicit(&mut self, name: &'a str, src: Reg) {
        match self.scopes.scope(self.unit).kind {
            ScopeKind::Class => self.store_in_namespace(name, src),
            _ => self.store_name(name, src, self.header.start),
        }
    }

    pub(super) fn reach_annotation(&mut self, assignment: &'a ast::StmtAnnAssign) {
        let (scope, at) = (self.scopes.scope(self.unit), assignment.range);
        let Ok(index) = scope.annotations.binary_search_by_key(&at.start(), |(other, _)| other.start()) else { return };
        let dst = self.temporary();
        if self.scopes.annotations_are_text {
            let name = self.name_index("__annotations__");
            match scope.kind {
                ScopeKind::Class => self.emit(Instruction::LoadName { dst, namespace: self.namespace, name }, at),
                _ => self.load_name(dst, "__annotations__", at),
            }
            self.insert_annotation(dst, annotated_name(assignment), &assignment.annotation);
        } else if scope.annotations[index].1 {
            match self.class_cell(REACHED_ANNOTATIONS) {
                Some(cell) => self.emit(Instruction::LoadCell { dst, cell }, at),
                None => self.load_name(dst, REACHED_ANNOTATIONS, at),
            }
            let src = self.constant_operand(Constant::Int(index as i64), at);
            self.emit(Instruction::SetAdd { set: dst, src }, at);
        }
    }

    /// Binds `name` to the function that computes the annotations of the module, or of the class that spans `node`.
    pub(super) fn publish_annotations(&mut self, name: &'a str, node: TextRange) {
        let annotations = &self.scopes.scope(self.unit).annotations;
        let Some((first, _)) = annotations.first().filter(|_| !self.scopes.annotations_are_text) else { return };
        let header = self.header_at("__annotate__", first.range);
        self.scoped(|this| {
            let function = this.push_lazy(header, node, |child| {
                let dict = child.push_empty_dict();
                for (index, &(assignment, is_conditional)) in annotations.iter().enumerate() {
                    let (skip, at) = (child.code.label(), assignment.range);
                    if is_conditional {
                        let (dst, item) = child.scoped(|child| {
                            (child.temporary(), child.constant_operand(Constant::Int(index as i64), at))
                        });
                        child.load_name(dst, REACHED_ANNOTATIONS, at);
                        child.emit(Instruction::Contains { negated: false, dst, item, container: dst }, at);
                        child.emit(Instruction::JumpIf { when: false, src: dst, target: skip }, at);
                    }
                    child.insert_annotation(dict, annotated_name(assignment), &assignment.annotation);
                    child.code.bind(skip);
                }
                dict
            });
            this.store_implicit(name, function);
        });
    }
}

fn annotated_name(assignment: &ast::StmtAnnAssign) -> &str {
    &assignment.target.as_name_expr().expect("only a name's annotation is kept").id
}
