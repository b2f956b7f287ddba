//! `while` and `for`. Invariant: a loop's only way back is its one `Loop`, or that of a `continue`.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::Builder;
use super::control::BlockKind;
use crate::assembler::Label;
use crate::instruction::{Instruction, Intrinsic, Reg};
use crate::unit::{Constant, Handler};

/// Where an iteration keeps its state.
#[derive(Clone, Copy)]
pub(super) enum Iteration {
    /// The first of `ForStart`'s two registers.
    Plain(Reg),
    /// The asynchronous iterator.
    Async(Reg),
}

impl<'a> Builder<'a> {
    pub(super) fn while_loop(&mut self, statement: &'a ast::StmtWhile) {
        let (header, finished, end) = (self.code.label(), self.code.label(), self.code.label());
        self.code.bind(header);
        self.branch(&statement.test, false, finished);
        self.in_block(BlockKind::Loop { header, end }, None, statement.range, |this| this.body(&statement.body));
        self.emit(Instruction::Loop { target: header }, &*statement.test);
        self.code.bind(finished);
        self.body(&statement.orelse);
        self.code.bind(end);
    }

    pub(super) fn for_loop(&mut self, statement: &'a ast::StmtFor) {
        let (exhausted, end) = (self.code.label(), self.code.label());
        self.scoped(|this| match &*statement.iter {
            Expr::Call(call) if !statement.is_async => this.loop_over_call(statement, call, exhausted, end),
            source => {
                let state = this.start_iteration(source, statement.is_async);
                this.repeat(statement, state, exhausted, end);
            }
        });
        self.code.bind(exhausted);
        self.body(&statement.orelse);
        self.code.bind(end);
    }

    fn repeat(&mut self, statement: &'a ast::StmtFor, state: Iteration, exhausted: Label, end: Label) {
        let header = self.code.label();
        self.code.bind(header);
        self.in_block(BlockKind::Loop { header, end }, None, statement.range, |this| {
            this.next_item(state, &statement.target, exhausted, statement.iter.range());
            this.body(&statement.body);
        });
        self.emit(Instruction::Loop { target: header }, &*statement.iter);
    }

    /// If the call makes a generator, leaving the loop early closes that at once.
    fn loop_over_call(&mut self, statement: &'a ast::StmtFor, call: &'a ast::ExprCall, exhausted: Label, end: Label) {
        let (first, owned, at) = (self.temporary(), self.temporary(), call.range());
        // The callee is left in the next register.
        self.scoped(|this| this.call(first, call));
        self.load_constant(owned, Constant::Bool(!self.scopes.scope(self.unit).suspends()), at);
        self.emit(Instruction::CallIntrinsic { function: Intrinsic::OwnGenerator, dst: owned, first, count: 3 }, at);
        let (state, broken) = (self.iterate_over(first, at), self.code.label());
        let handler = Handler { target: self.code.label(), exception: first };
        let block = self.in_block(BlockKind::Owning(owned), Some(handler), at, |this| {
            this.repeat(statement, state, exhausted, broken)
        });
        self.code.bind(handler.target);
        self.clean_up(block);
        self.emit(Instruction::Reraise { exception: handler.exception }, at);
        self.code.bind(broken);
        self.clean_up(block);
        self.jump(end);
    }

    /// The state is in new temporaries.
    pub(super) fn start_iteration(&mut self, source: &'a Expr, is_async: bool) -> Iteration {
        let iterable = self.scoped(|this| if is_async { this.operand(source) } else { this.read_only_operand(source) });
        if !is_async {
            return self.iterate_over(iterable, source.range());
        }
        let iterator = self.temporary();
        self.unary_intrinsic(Intrinsic::AsyncIterator, iterator, iterable, source.range());
        Iteration::Async(iterator)
    }

    pub(super) fn iterate_over(&mut self, iterable: Reg, at: TextRange) -> Iteration {
        let state = self.temporaries(2);
        self.emit(Instruction::ForStart { state, iterable }, at);
        Iteration::Plain(state)
    }

    pub(super) fn next_item(&mut self, iteration: Iteration, target: &'a Expr, exhausted: Label, at: TextRange) {
        self.scoped(|this| {
            let dst = this.destination(target);
            match iteration {
                Iteration::Plain(state) => this.emit(Instruction::ForNext { dst, state, exhausted }, at),
                Iteration::Async(iterator) => this.await_next(dst, iterator, exhausted, at),
            }
            this.store(target, dst);
        });
    }
}
