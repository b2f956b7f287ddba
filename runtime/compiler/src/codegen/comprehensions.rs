//! Comprehensions, which are inlined, and generator expressions, which are not.
//!
//! Invariant: the outermost iterable is evaluated in the enclosing scope, and each run starts with unbound variables
//! and new cells.

use ruff_python_ast::{self as ast, Comprehension, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::displays::Collection;
use super::{Builder, FIRST_PARAMETER, Header};
use crate::instruction::{Instruction, Reg};
use crate::syntax::with_stack;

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
        let state = self.start_iteration(&clauses[0].iter);
        self.emit(start_result, node);
        let outer = std::mem::replace(&mut self.scope, self.scopes.opened_by(node));
        let mut named = Vec::new();
        for &id in &self.scopes.scope(self.scope).variables {
            let variable = self.scopes.variable(id);
            if !variable.is_named {
                let register = self.temporary();
                self.registers.insert(id, register);
                continue;
            }
            // An exception may have ended the previous run before it could clear its variables.
            let local = self.registers[&id];
            self.emit(Instruction::Clear { local }, node);
            if variable.is_cell {
                self.emit(Instruction::MakeCell { local }, node);
            }
            named.push(local);
        }
        self.loop_over(state, clauses, produce);
        for local in named {
            self.emit(Instruction::Clear { local }, node);
        }
        self.scope = outer;
    }

    /// Runs `produce` inside the loops of `clauses`. The first has been started in `state`.
    fn loop_over(&mut self, state: Reg, clauses: &'a [Comprehension], produce: &dyn Fn(&mut Self)) {
        let (clause, inner) = clauses.split_first().expect("a comprehension has a clause");
        let (header, next, exhausted) = (self.code.label(), self.code.label(), self.code.label());
        self.code.bind(header);
        self.next_item(state, &clause.target, exhausted, clause.iter.range());
        for condition in &clause.ifs {
            self.branch(condition, false, next);
        }
        self.scoped(|this| match inner.first() {
            Some(clause) => {
                let state = this.start_iteration(&clause.iter);
                with_stack(|| this.loop_over(state, inner, produce));
            }
            None => produce(this),
        });
        self.code.bind(next);
        self.emit(Instruction::Loop { target: header }, &clause.iter);
        self.code.bind(exhausted);
    }

    pub(super) fn generator_expression(&mut self, dst: Reg, generator: &'a ast::ExprGenerator, at: TextRange) {
        let outermost = &generator.generators[0].iter;
        let header =
            Header { name: "<genexpr>", first_line: self.source.line(at.start()), start: at, ..Header::default() };
        self.reclaim(dst);
        let callee = self.temporary();
        self.make_function(callee, generator.range, header, |child| {
            let state = child.temporaries(2);
            child.emit(Instruction::ForStart { state, iterable: FIRST_PARAMETER }, outermost);
            child.loop_over(state, &generator.generators, &|child| {
                let src = child.operand(&generator.elt);
                child.emit(Instruction::Yield { src }, &*generator.elt);
                let dst = child.temporary();
                child.emit(Instruction::Resume { dst }, &*generator.elt);
            });
            child.take_run(state);
            child.return_none();
        });
        let iterator = self.temporary();
        let src = self.operand_for(iterator, outermost);
        self.emit(Instruction::GetIterator { dst: iterator, src }, outermost);
        self.emit(Instruction::Call { dst, callee, count: 1 }, at);
    }
}
