//! Comparisons, and expressions that are evaluated only for their truth.
//!
//! Invariant: each operand is evaluated at most once and tested at most once, and every jump made here goes forwards.

use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, UnaryOp};
use ruff_text_size::TextRange;

use super::Builder;
use crate::assembler::Label;
use crate::instruction::{Comparison, Instruction, Reg};
use crate::stack::with_stack;

impl<'a> Builder<'a> {
    /// Jumps to `target` if the truth of `test` equals `when`.
    pub(super) fn branch(&mut self, test: &'a Expr, when: bool, target: Label) {
        match self.fold(test) {
            Some(constant) if constant.is_true() == when => self.jump(target),
            Some(_) => {}
            None => with_stack(|| self.scoped(|this| this.branch_at_run_time(test, when, target))),
        }
    }

    fn branch_at_run_time(&mut self, test: &'a Expr, when: bool, target: Label) {
        let end = self.code.label();
        match test {
            Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::Not, operand, .. }) => self.branch(operand, !when, target),
            Expr::BoolOp(chain) => {
                let deciding = chain.op == BoolOp::Or;
                let (last, leading) = chain.values.split_last().expect("a chain has operands");
                for value in leading {
                    self.branch(value, deciding, if deciding == when { target } else { end });
                }
                self.branch(last, when, target);
            }
            Expr::If(choice) => {
                let otherwise = self.code.label();
                self.branch(&choice.test, false, otherwise);
                self.branch(&choice.body, when, target);
                self.jump(end);
                self.code.bind(otherwise);
                self.branch(&choice.orelse, when, target);
            }
            Expr::Compare(chain) => {
                let mut left = self.operand(&chain.left);
                for (index, (&operator, right)) in chain.ops.iter().zip(&chain.comparators).enumerate() {
                    let is_last = index + 1 == chain.ops.len();
                    if is_last && matches!(operator, CmpOp::Is | CmpOp::IsNot) && right.is_none_literal_expr() {
                        self.emit(
                            Instruction::JumpIfNone { when: when == (operator == CmpOp::Is), src: left, target },
                            test,
                        );
                        break;
                    }
                    let right = self.right_operand(operator, right, is_last);
                    let target = if is_last || !when { target } else { end };
                    self.branch_on_comparison(operator, (left, right), is_last && when, target, chain.range);
                    left = right;
                }
            }
            _ => {
                let src = self.operand(test);
                self.emit(Instruction::JumpIf { when, src, target }, test);
            }
        }
        self.code.bind(end);
    }

    fn branch_on_comparison(
        &mut self,
        operator: CmpOp,
        (left, right): (Reg, Reg),
        when: bool,
        target: Label,
        at: TextRange,
    ) {
        if let Some(operator) = rich_comparison(operator) {
            return self.emit(Instruction::JumpIfCompare { operator, when, left, right, target }, at);
        }
        let src = self.scoped(Self::temporary);
        self.emit(compare(operator, src, left, right), at);
        self.emit(Instruction::JumpIf { when, src, target }, at);
    }

    pub(super) fn comparison(&mut self, dst: Reg, chain: &'a ast::ExprCompare) {
        let result = if chain.ops.len() == 1 { dst } else { self.scratch(dst) };
        let end = self.code.label();
        let mut left = self.operand_for(result, &chain.left);
        for (index, (&operator, right)) in chain.ops.iter().zip(&chain.comparators).enumerate() {
            let is_last = index + 1 == chain.ops.len();
            let right = self.right_operand(operator, right, is_last);
            self.emit(compare(operator, result, left, right), chain);
            if !is_last {
                self.emit(Instruction::JumpIf { when: false, src: result, target: end }, chain);
            }
            left = right;
        }
        self.code.bind(end);
        self.copy(dst, result, chain);
    }

    fn right_operand(&mut self, operator: CmpOp, right: &'a Expr, is_last: bool) -> Reg {
        if is_last && matches!(operator, CmpOp::In | CmpOp::NotIn) {
            self.read_only_operand(right)
        } else {
            self.operand(right)
        }
    }
}

fn rich_comparison(operator: CmpOp) -> Option<Comparison> {
    Some(match operator {
        CmpOp::Lt => Comparison::Less,
        CmpOp::LtE => Comparison::LessOrEqual,
        CmpOp::Eq => Comparison::Equal,
        CmpOp::NotEq => Comparison::NotEqual,
        CmpOp::Gt => Comparison::Greater,
        CmpOp::GtE => Comparison::GreaterOrEqual,
        CmpOp::Is | CmpOp::IsNot | CmpOp::In | CmpOp::NotIn => return None,
    })
}

fn compare(operator: CmpOp, dst: Reg, left: Reg, right: Reg) -> Instruction {
    let negated = matches!(operator, CmpOp::IsNot | CmpOp::NotIn);
    match rich_comparison(operator) {
        Some(operator) => Instruction::Compare { operator, dst, left, right },
        None if matches!(operator, CmpOp::Is | CmpOp::IsNot) => Instruction::Is { negated, dst, left, right },
        None => Instruction::Contains { negated, dst, item: left, container: right },
    }
}
