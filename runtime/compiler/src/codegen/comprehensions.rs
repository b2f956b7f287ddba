//! Comprehensions, which are inlined, and generator expressions, which are not.
//!
//! Invariant: the outermost iterable is evaluated in the enclosing scope, and each run starts with unbound variables
//! and new cells.

use ruff_python_ast::{self as ast, Comprehension, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::displays::Collection;
use super::loops::Iteration;
use super::{Builder, FIRST_PARAMETER};
use crate::assembler::Label;
use crate::instruction::{Instruction, Intrinsic, Reg};
use crate::stack::with_stack;

impl<'a> Builder<'a> {
    pub(super) fn sequence_comprehension(
        &mut self,
        dst: Reg,
        kind: Collection,
        item: &'a Expr,
        clauses: &'a [Comprehension],
        at: TextRange,
    ) {
        let result = self.scratch(dst);
        self.inline(at, clauses, kind.build(result, result, 0), &|this| {
            let src = this.operand(item);
            this.emit(kind.add(result, src), item);
        });
        self.copy(dst, result, at);
    }

    pub(super) fn dict_comprehension(&mut self, dst: Reg, comprehension: &'a ast::ExprDictComp) {
        let ast::ExprDictComp { key, value, generators, range, .. } = comprehension;
        let key = key.as_deref().expect("the scope pass rejects unpacking");
        let dict = self.scratch(dst);
        self.inline(*range, generators, Instruction::BuildDict { dst: dict, first: dict, count: 0 }, &|this| {
            let insert = Instruction::DictInsert { dict, key: this.operand(key), src: this.operand(value) };
            this.emit(insert, key.range().cover(value.range()));
        });
        self.copy(dst, dict, range);
    }

    fn inline(
        &mut self,
        node: TextRange,
        clauses: &'a [Comprehension],
        start_result: Instruction,
        produce: &dyn Fn(&mut Self),
    ) {
        let state = self.start_iteration(&clauses[0].iter, clauses[0].is_async);
        self.emit(start_result, node);
        let outer = std::mem::replace(&mut self.scope, self.scopes.opened_by(node));
        let variables = &self.scopes.scope(self.scope).variables;
        for id in variables {
            if self.scopes.variable(*id).is_cell {
                self.emit(Instruction::MakeCell { local: self.registers[id] }, node);
            }
        }
        let clear = |this: &mut Self| {
            variables.iter().for_each(|id| this.emit(Instruction::Clear { local: this.registers[id] }, node))
        };
        let (handler, exhausted) = (self.new_handler(), self.code.label());
        let outer_handler = self.code.handler.replace(handler);
        self.loop_until(exhausted, state, clauses, produce);
        self.code.handler = outer_handler;
        self.code.bind(handler.target);
        clear(self);
        self.emit(Instruction::Reraise { exception: handler.exception }, node);
        self.code.bind(exhausted);
        clear(self);
        self.scope = outer;
    }

    /// Runs `produce` inside the loops of `clauses`. The first has been started in `state`.
    fn loop_over(&mut self, state: Iteration, clauses: &'a [Comprehension], produce: &dyn Fn(&mut Self)) {
        let exhausted = self.code.label();
        self.loop_until(exhausted, state, clauses, produce);
        self.code.bind(exhausted);
    }

    fn loop_until(
        &mut self,
        exhausted: Label,
        state: Iteration,
        clauses: &'a [Comprehension],
        produce: &dyn Fn(&mut Self),
    ) {
        let (clause, inner) = clauses.split_first().expect("a comprehension has a clause");
        let (header, next) = (self.code.label(), self.code.label());
        self.code.bind(header);
        self.next_item(state, &clause.target, exhausted, clause.iter.range());
        for condition in &clause.ifs {
            self.branch(condition, false, next);
        }
        self.scoped(|this| match inner.first() {
            Some(clause) => {
                let state = this.start_iteration(&clause.iter, clause.is_async);
                with_stack(|| this.loop_over(state, inner, produce));
            }
            None => produce(this),
        });
        self.code.bind(next);
        self.emit(Instruction::Loop { target: header }, &clause.iter);
    }

    pub(super) fn generator_expression(&mut self, dst: Reg, generator: &'a ast::ExprGenerator, at: TextRange) {
        let Comprehension { iter: outermost, is_async, .. } = &generator.generators[0];
        let (scope, header) = (self.scopes.opened_by(generator.range), self.header_at("<genexpr>", at));
        self.reclaim(dst);
        let callee = self.temporary();
        self.make_function(callee, scope, header, |child| {
            let first = child.next_temporary;
            let state = match is_async {
                true => Iteration::Async(FIRST_PARAMETER),
                false => child.iterate_over(FIRST_PARAMETER, outermost.range()),
            };
            child.loop_over(state, &generator.generators, &|child| {
                let src = child.operand(&generator.elt);
                child.emit(Instruction::Yield { src }, &*generator.elt);
                let dst = child.temporary();
                child.emit(Instruction::Resume { dst }, &*generator.elt);
            });
            child.take_run(first);
            child.return_none();
        });
        let iterator = self.temporary();
        let src = self.operand_for(iterator, outermost);
        match is_async {
            true => self.unary_intrinsic(Intrinsic::AsyncIterator, iterator, src, outermost.range()),
            false => self.emit(Instruction::GetIterator { dst: iterator, src }, outermost),
        }
        self.emit(Instruction::Call { dst, callee, count: 1 }, at);
    }
}
