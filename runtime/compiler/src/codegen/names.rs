//! Reads, writes and deletes names and other assignment targets.
//!
//! Invariant: a local's own register stands for its value only if no `:=` in the same statement can change it.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::Builder;
use crate::instruction::{Instruction, Reg};
use crate::scopes::Binding;
use crate::stack::with_stack;
use crate::unit::Constant;

#[derive(Clone, Copy)]
pub(super) enum Place {
    Local(Reg),
    Cell(Reg),
    Global,
    Namespace,
}

impl<'a> Builder<'a> {
    pub(super) fn place(&self, name: &'a str) -> Place {
        let scope = self.scopes.scope(self.scope);
        match scope.binding(&scope.mangle(name)) {
            Binding::Global => Place::Global,
            Binding::Namespace => Place::Namespace,
            Binding::Variable(id) if self.scopes.variable(id).is_cell => Place::Cell(self.registers[&id]),
            Binding::Variable(id) => Place::Local(self.registers[&id]),
        }
    }

    /// The register of `expression`, if it names a local that is not a cell.
    pub(super) fn local(&self, expression: &'a Expr) -> Option<Reg> {
        match self.place(&expression.as_name_expr()?.id) {
            Place::Local(register) => Some(register),
            _ => None,
        }
    }

    /// Where to compute a value that is then stored in `target`: in the local itself, or in a new temporary.
    pub(super) fn destination(&mut self, target: &'a Expr) -> Reg {
        self.local(target).unwrap_or_else(|| self.temporary())
    }

    pub(super) fn check_bound(&mut self, local: Reg, at: TextRange) {
        if !self.is_temporary(local) {
            self.emit(Instruction::CheckBound { local }, at);
        }
    }

    pub(super) fn load_name(&mut self, dst: Reg, name: &'a str, at: TextRange) {
        let instruction = match self.place(name) {
            Place::Local(local) => {
                self.check_bound(local, at);
                return self.copy(dst, local, at);
            }
            Place::Cell(cell)
                if self.scopes.scope(self.scope).visible_class.is_some() && self.free_variables.contains(&cell) =>
            {
                Instruction::LoadNameOrCell { dst, namespace: self.namespace, cell }
            }
            Place::Cell(cell) => Instruction::LoadCell { dst, cell },
            Place::Global => Instruction::LoadGlobal { dst, name: self.name_index(name) },
            Place::Namespace => Instruction::LoadName { dst, namespace: self.namespace, name: self.name_index(name) },
        };
        self.emit(instruction, at);
    }

    /// Reads a cell that the compiler made, which no class's namespace can hide.
    pub(super) fn load_cell(&mut self, dst: Reg, name: &'a str) {
        let Place::Cell(cell) = self.place(name) else { unreachable!("the scope pass asked for {name}") };
        self.emit(Instruction::LoadCell { dst, cell }, self.header.start);
    }

    pub(super) fn store_name(&mut self, name: &'a str, src: Reg, at: TextRange) {
        let instruction = match self.place(name) {
            Place::Local(local) => return self.copy(local, src, at),
            Place::Cell(cell) => Instruction::StoreCell { src, cell },
            Place::Global => Instruction::StoreGlobal { src, name: self.name_index(name) },
            Place::Namespace => Instruction::StoreName { src, namespace: self.namespace, name: self.name_index(name) },
        };
        self.emit(instruction, at);
    }

    fn delete_name(&mut self, name: &'a str, at: TextRange) {
        let instruction = match self.place(name) {
            Place::Local(local) => {
                self.check_bound(local, at);
                Instruction::Clear { local }
            }
            Place::Cell(cell) => Instruction::DeleteCell { cell },
            Place::Global => Instruction::DeleteGlobal { name: self.name_index(name) },
            Place::Namespace => Instruction::DeleteName { namespace: self.namespace, name: self.name_index(name) },
        };
        self.emit(instruction, at);
    }

    /// Deletes `name`, which may be unbound already.
    pub(super) fn unbind_name(&mut self, name: &'a str, at: TextRange) {
        if let Place::Local(local) = self.place(name) {
            return self.emit(Instruction::Clear { local }, at);
        }
        let none = self.scoped(|this| this.constant_operand(Constant::None, at));
        self.store_name(name, none, at);
        self.delete_name(name, at);
    }

    pub(super) fn store(&mut self, target: &'a Expr, src: Reg) {
        self.scoped(|this| match target {
            Expr::Name(name) => this.store_name(&name.id, src, name.range),
            Expr::Attribute(attribute) => {
                let (object, site) = (this.operand(&attribute.value), this.site(&attribute.attr));
                this.emit(Instruction::StoreAttribute { src, object, site }, this.attribute_span(attribute, target));
            }
            Expr::Subscript(subscript) => {
                let (object, key) = (this.operand(&subscript.value), this.operand(&subscript.slice));
                this.emit(Instruction::StoreItem { src, object, key }, target);
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                with_stack(|| this.unpack(elts, src, target.range()));
            }
            Expr::Starred(_) => this.fail(target, "starred assignment target must be in a list or tuple"),
            _ => this.fail(target, "invalid assignment target"),
        });
    }

    fn unpack(&mut self, targets: &'a [Expr], src: Reg, at: TextRange) {
        let first = self.temporaries(targets.len());
        let mut stars = (0..targets.len()).filter(|&index| targets[index].is_starred_expr());
        let instruction = match (stars.next(), stars.next()) {
            (None, _) => Instruction::Unpack { src, first, count: targets.len() as u16 },
            (Some(star), None) => {
                Instruction::UnpackStarred { src, first, before: star as u16, after: (targets.len() - star - 1) as u16 }
            }
            _ => return self.fail(at, "multiple starred expressions in assignment"),
        };
        self.emit(instruction, at);
        for (target, item) in targets.iter().zip(first..=Reg::MAX) {
            self.store(target.as_starred_expr().map_or(target, |starred| &starred.value), item);
        }
    }

    pub(super) fn delete(&mut self, target: &'a Expr) {
        self.scoped(|this| match target {
            Expr::Name(name) => this.delete_name(&name.id, name.range),
            Expr::Attribute(attribute) => {
                let (object, name) = (this.operand(&attribute.value), this.name_index(&attribute.attr));
                this.emit(Instruction::DeleteAttribute { object, name }, this.attribute_span(attribute, target));
            }
            Expr::Subscript(subscript) => {
                let (object, key) = (this.operand(&subscript.value), this.operand(&subscript.slice));
                this.emit(Instruction::DeleteItem { object, key }, target);
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                with_stack(|| elts.iter().for_each(|target| this.delete(target)));
            }
            _ => this.fail(target, "invalid target for 'del'"),
        });
    }

    /// The span of `whole`, cut to start at the attribute's name if that is on a later line, as in a chain of calls.
    pub(super) fn attribute_span(&self, attribute: &ast::ExprAttribute, whole: impl Ranged) -> TextRange {
        let is_one_line = self.source.line(whole.start()) == self.source.line(attribute.end());
        TextRange::new(if is_one_line { whole.start() } else { attribute.attr.start() }, whole.end())
    }
}
