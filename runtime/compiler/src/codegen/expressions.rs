//! Computes values.
//!
//! Invariant: a named destination is written only by the last instruction of each path, so the expression, and any
//! handler, still sees its old value. A temporary destination is fair game for intermediate results.

use ruff_python_ast::{self as ast, BoolOp, Expr, Operator, UnaryOp};
use ruff_text_size::{Ranged, TextRange};

use super::Builder;
use super::displays::Collection;
use crate::instruction::{AwaitSource, BinaryOperator, Instruction, Reg, UnaryOperator};
use crate::literals;
use crate::stack::with_stack;
use crate::unit::Constant;

impl<'a> Builder<'a> {
    pub(super) fn fold(&self, expression: &Expr) -> Option<Constant> {
        literals::fold(self.source, expression)
    }

    /// A register that holds the value of `expression`, and must not be written: a local, or a new temporary.
    pub(super) fn operand(&mut self, expression: &'a Expr) -> Reg {
        self.in_place(expression).unwrap_or_else(|| self.push(expression))
    }

    /// Like [`Self::operand`], for an instruction that writes `dst`, which is used instead of a new temporary if it can
    /// be.
    pub(super) fn operand_for(&mut self, dst: Reg, expression: &'a Expr) -> Reg {
        self.in_place(expression).unwrap_or_else(|| {
            let register = self.scratch(dst);
            self.evaluate(register, expression);
            register
        })
    }

    /// Evaluates `expression` if its value is, and for the rest of the statement stays, in a local.
    fn in_place(&mut self, expression: &'a Expr) -> Option<Reg> {
        let (name, own_assignments) = expression.as_named_expr().map_or((expression, 0), |named| (&named.target, 1));
        let local = self.local(name)?;
        if self.scopes.inline_assignments(self.statement, &name.as_name_expr()?.id) > own_assignments {
            return None;
        }
        match expression {
            Expr::Named(named) => self.evaluate(local, &named.value),
            _ => self.check_bound(local, name.range()),
        }
        Some(local)
    }

    /// Evaluates `expression` into the next temporary.
    pub(super) fn push(&mut self, expression: &'a Expr) -> Reg {
        let dst = self.temporary();
        self.evaluate(dst, expression);
        dst
    }

    pub(super) fn operand_or_none(&mut self, expression: Option<&'a Expr>, at: TextRange) -> Reg {
        match expression {
            Some(expression) => self.operand(expression),
            None => self.constant_operand(Constant::None, at),
        }
    }

    pub(super) fn evaluate(&mut self, dst: Reg, expression: &'a Expr) {
        match self.fold(expression) {
            Some(constant) => self.load_constant(dst, constant, expression.range()),
            None => with_stack(|| self.scoped(|this| this.compute(dst, expression))),
        }
    }

    fn compute(&mut self, dst: Reg, expression: &'a Expr) {
        let at = expression.range();
        match expression {
            Expr::Name(name) => self.load_name(dst, &name.id, at),
            Expr::Named(named) => {
                let value = self.operand_for(dst, &named.value);
                self.store(&named.target, value);
                self.copy(dst, value, at);
            }
            Expr::Attribute(attribute) => {
                let (object, site) = (self.operand_for(dst, &attribute.value), self.site(&attribute.attr));
                self.emit(Instruction::LoadAttribute { dst, object, site }, self.attribute_span(attribute, at));
            }
            Expr::Subscript(subscript) => {
                let (object, key) = self.operand_pair(dst, &subscript.value, &subscript.slice);
                self.emit(Instruction::LoadItem { dst, object, key }, at);
            }
            Expr::Slice(slice) => self.slice(dst, slice),
            Expr::BinOp(binary) => {
                let (left, right) = self.operand_pair(dst, &binary.left, &binary.right);
                self.emit(arithmetic(binary.op, false, dst, left, right), at);
            }
            Expr::UnaryOp(unary) => {
                let src = self.operand_for(dst, &unary.operand);
                let operator = match unary.op {
                    UnaryOp::Not => return self.emit(Instruction::Not { dst, src }, at),
                    UnaryOp::USub => UnaryOperator::Negative,
                    UnaryOp::UAdd => UnaryOperator::Positive,
                    UnaryOp::Invert => UnaryOperator::Invert,
                };
                self.emit(Instruction::Unary { operator, dst, src }, at);
            }
            Expr::BoolOp(chain) => self.short_circuit(dst, chain),
            Expr::Compare(chain) => self.comparison(dst, chain),
            Expr::If(choice) => {
                let (otherwise, end) = (self.code.label(), self.code.label());
                self.branch(&choice.test, false, otherwise);
                self.evaluate(dst, &choice.body);
                self.jump(end);
                self.code.bind(otherwise);
                self.evaluate(dst, &choice.orelse);
                self.code.bind(end);
            }
            Expr::Call(call) => self.call(dst, call),
            Expr::Lambda(lambda) => self.lambda(dst, lambda),
            Expr::Tuple(tuple) => self.display(dst, Collection::Tuple, &tuple.elts, at),
            Expr::List(list) => self.display(dst, Collection::List, &list.elts, at),
            Expr::Set(set) => self.display(dst, Collection::Set, &set.elts, at),
            Expr::Dict(dict) => self.dict(dst, dict),
            Expr::FString(string) => self.formatted_string(dst, string),
            Expr::ListComp(it) => self.sequence_comprehension(dst, Collection::List, &it.elt, &it.generators, at),
            Expr::SetComp(it) => self.sequence_comprehension(dst, Collection::Set, &it.elt, &it.generators, at),
            Expr::DictComp(it) => self.dict_comprehension(dst, it),
            Expr::Generator(generator) => self.generator_expression(dst, generator, at),
            Expr::Yield(it) => {
                let src = self.operand_or_none(it.value.as_deref(), at);
                self.emit(Instruction::Yield { src }, at);
                self.emit(Instruction::Resume { dst }, at);
            }
            Expr::YieldFrom(it) => {
                let iterable = self.operand_for(dst, &it.value);
                self.emit(Instruction::YieldFrom { iterable }, at);
                self.emit(Instruction::Resume { dst }, at);
            }
            Expr::Await(it) => {
                let awaitable = self.operand_for(dst, &it.value);
                self.await_value(dst, awaitable, AwaitSource::Expression, at);
            }
            Expr::TString(string) => self.template(dst, string),
            Expr::Starred(_) => self.fail(at, "can't use starred expression here"),
            _ => unreachable!("literals are folded"),
        }
    }

    pub(super) fn operand_pair(&mut self, dst: Reg, first: &'a Expr, second: &'a Expr) -> (Reg, Reg) {
        let first = self.operand_for(dst, first);
        (first, if first == dst { self.operand(second) } else { self.operand_for(dst, second) })
    }

    fn slice(&mut self, dst: Reg, slice: &'a ast::ExprSlice) {
        let mut none = None;
        let [start, stop, step] = [&slice.lower, &slice.upper, &slice.step].map(|bound| match bound {
            Some(bound) => self.operand(bound),
            None => *none.get_or_insert_with(|| self.constant_operand(Constant::None, slice.range)),
        });
        self.emit(Instruction::BuildSlice { dst, start, stop, step }, slice);
    }

    fn short_circuit(&mut self, dst: Reg, chain: &'a ast::ExprBoolOp) {
        let (result, end) = (self.scratch(dst), self.code.label());
        let (last, leading) = chain.values.split_last().expect("a chain has operands");
        for value in leading {
            self.evaluate(result, value);
            self.emit(Instruction::JumpIf { when: chain.op == BoolOp::Or, src: result, target: end }, chain);
        }
        self.evaluate(result, last);
        self.code.bind(end);
        self.copy(dst, result, chain);
    }
}

pub(super) fn arithmetic(operator: Operator, in_place: bool, dst: Reg, left: Reg, right: Reg) -> Instruction {
    let operator = match operator {
        Operator::Add => return Instruction::Add { in_place, dst, left, right },
        Operator::Sub => return Instruction::Subtract { in_place, dst, left, right },
        Operator::Mult => return Instruction::Multiply { in_place, dst, left, right },
        Operator::MatMult => BinaryOperator::MatrixMultiply,
        Operator::Div => BinaryOperator::TrueDivide,
        Operator::FloorDiv => BinaryOperator::FloorDivide,
        Operator::Mod => BinaryOperator::Modulo,
        Operator::Pow => BinaryOperator::Power,
        Operator::LShift => BinaryOperator::ShiftLeft,
        Operator::RShift => BinaryOperator::ShiftRight,
        Operator::BitAnd => BinaryOperator::And,
        Operator::BitOr => BinaryOperator::Or,
        Operator::BitXor => BinaryOperator::Xor,
    };
    Instruction::Binary { operator, in_place, dst, left, right }
}
