//! Loops, `try` and `with`, and the jumps that leave them.
//!
//! Invariant: every way out of a block runs its cleanup exactly once, under the handler that surrounds the block. The
//! cleanup is compiled afresh for each way out, so no register has to remember where to go afterwards.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::Builder;
use crate::assembler::Label;
use crate::instruction::{Instruction, Reg};
use crate::scopes::ScopeKind;
use crate::unit::{Constant, Handler};

const MAX_BLOCK_DEPTH: usize = 100;
/// Nested `finally` clauses multiply their copies, so a short source could otherwise fill the memory.
const MAX_DUPLICATED_SOURCE: usize = 16 << 20;

#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    kind: BlockKind<'a>,
    outer_handler: Option<Handler>,
    at: TextRange,
}

#[derive(Clone, Copy)]
enum BlockKind<'a> {
    Loop {
        header: Label,
        end: Label,
    },
    /// The body of a `try` that has `except` clauses.
    Guarded,
    Finally(&'a [Stmt]),
    With {
        exit: Reg,
    },
    /// Code that runs while an exception is being handled.
    Handling {
        saved: Reg,
    },
    /// The body of an `except ... as name` clause.
    Alias(&'a str),
}

impl<'a> Builder<'a> {
    /// Compiles `body` inside a block, under `handler` if there is one. The cleanup is left to the caller.
    fn in_block(
        &mut self,
        kind: BlockKind<'a>,
        handler: Option<Handler>,
        at: TextRange,
        body: impl FnOnce(&mut Self),
    ) -> Block<'a> {
        let block = Block { kind, outer_handler: self.code.handler, at };
        if self.blocks.len() == MAX_BLOCK_DEPTH {
            self.fail(at, "too many statically nested blocks");
            return block;
        }
        self.blocks.push(block);
        self.code.handler = handler.or(block.outer_handler);
        self.scoped(body);
        self.code.handler = block.outer_handler;
        self.blocks.pop();
        block
    }

    fn clean_up(&mut self, Block { kind, at, .. }: Block<'a>) {
        match kind {
            BlockKind::Loop { .. } | BlockKind::Guarded => {}
            BlockKind::Finally(body) => {
                self.duplicated_source +=
                    body.iter().map(|statement| statement.range().len().to_usize()).sum::<usize>();
                if self.duplicated_source > MAX_DUPLICATED_SOURCE {
                    self.fail(at, "'finally' clauses are nested too deeply or left in too many ways");
                }
                self.body(body);
            }
            BlockKind::With { exit } => {
                let none = self.scoped(|this| this.constant_operand(Constant::None, at));
                self.emit(Instruction::ExitWith { dst: none, exit, exception: none }, at);
            }
            BlockKind::Handling { saved } => self.emit(Instruction::LeaveHandler { saved }, at),
            BlockKind::Alias(name) => self.unbind_name(name, at),
        }
    }

    /// Leaves all but the `kept` outermost blocks, then emits `exit`. What follows is inside the blocks again.
    fn leave(&mut self, kept: usize, exit: Instruction, at: TextRange) {
        let (handler, left) = (self.code.handler, self.blocks[kept..].to_vec());
        for &block in left.iter().rev() {
            self.blocks.pop();
            self.code.handler = block.outer_handler;
            self.clean_up(block);
        }
        self.emit(exit, at);
        self.blocks.extend(left);
        self.code.handler = handler;
    }

    pub(super) fn leave_iteration(&mut self, is_break: bool, at: TextRange) {
        let innermost = self.blocks.iter().enumerate().rev().find_map(|(index, block)| match block.kind {
            BlockKind::Loop { end, .. } if is_break => Some((index, Instruction::Jump { target: end })),
            BlockKind::Loop { header, .. } => Some((index, Instruction::Loop { target: header })),
            _ => None,
        });
        match innermost {
            Some((index, exit)) => self.leave(index + 1, exit, at),
            None if is_break => self.fail(at, "'break' outside loop"),
            None => self.fail(at, "'continue' not properly in loop"),
        }
    }

    pub(super) fn return_statement(&mut self, statement: &'a ast::StmtReturn) {
        if self.scopes.scope(self.unit).kind != ScopeKind::Function {
            return self.fail(statement, "'return' outside function");
        }
        let changes_locals = |block: &Block| matches!(block.kind, BlockKind::Finally(_) | BlockKind::Alias(_));
        let src = match statement.value.as_deref() {
            Some(value) if self.blocks.iter().any(changes_locals) => self.push(value),
            value => self.operand_or_none(value, statement.range),
        };
        self.leave(0, Instruction::Return { src }, statement.range);
    }

    pub(super) fn return_value(&mut self, value: &'a Expr) {
        let src = self.operand(value);
        self.emit(Instruction::Return { src }, value);
    }

    pub(super) fn return_none(&mut self) {
        let last = self.code.last_range();
        let at = if last.is_empty() { self.header.start } else { last };
        let src = self.constant_operand(Constant::None, at);
        self.emit(Instruction::Return { src }, at);
    }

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
        let (header, exhausted, end) = (self.code.label(), self.code.label(), self.code.label());
        self.in_block(BlockKind::Loop { header, end }, None, statement.range, |this| {
            let state = this.start_iteration(&statement.iter);
            this.code.bind(header);
            this.next_item(state, &statement.target, exhausted, statement.iter.range());
            this.body(&statement.body);
        });
        self.emit(Instruction::Loop { target: header }, &*statement.iter);
        self.code.bind(exhausted);
        self.body(&statement.orelse);
        self.code.bind(end);
    }

    /// Returns the first of two new temporaries that hold the state of an iteration over `source`.
    pub(super) fn start_iteration(&mut self, source: &'a Expr) -> Reg {
        let iterable = self.scoped(|this| this.operand(source));
        let state = self.temporaries(2);
        self.emit(Instruction::ForStart { state, iterable }, source);
        state
    }

    pub(super) fn next_item(&mut self, state: Reg, target: &'a Expr, exhausted: Label, at: TextRange) {
        self.scoped(|this| {
            let dst = this.destination(target);
            this.emit(Instruction::ForNext { dst, state, exhausted }, at);
            this.store(target, dst);
        });
    }

    fn new_handler(&mut self) -> Handler {
        Handler { target: self.code.label(), exception: self.temporary() }
    }

    /// Compiles the code at `handler`. Whether `body` raises, runs off its end, or jumps to the handler that it is
    /// given, the previous exception is restored, and unwinding goes on with what the exception's register then holds.
    fn handle(&mut self, handler: Handler, at: TextRange, body: impl FnOnce(&mut Self, Handler)) {
        let (exception, saved) = (handler.exception, self.temporary());
        let unwind = Handler { target: self.code.label(), exception };
        self.code.bind(handler.target);
        self.emit(Instruction::EnterHandler { saved, exception }, at);
        let block = self.in_block(BlockKind::Handling { saved }, Some(unwind), at, |this| body(this, unwind));
        self.code.bind(unwind.target);
        self.clean_up(block);
        self.emit(Instruction::Reraise { exception }, at);
    }

    pub(super) fn try_statement(&mut self, statement: &'a ast::StmtTry) {
        if statement.finalbody.is_empty() {
            return self.try_except(statement);
        }
        let (handler, end, at) = (self.new_handler(), self.code.label(), statement.range);
        let block = self.in_block(BlockKind::Finally(&statement.finalbody), Some(handler), at, |this| {
            if statement.handlers.is_empty() { this.body(&statement.body) } else { this.try_except(statement) }
        });
        self.clean_up(block);
        self.jump(end);
        self.handle(handler, at, |this, _| this.clean_up(block));
        self.code.bind(end);
    }

    fn try_except(&mut self, statement: &'a ast::StmtTry) {
        let (handler, end) = (self.new_handler(), self.code.label());
        self.in_block(BlockKind::Guarded, Some(handler), statement.range, |this| this.body(&statement.body));
        self.body(&statement.orelse);
        self.jump(end);
        self.handle(handler, statement.handlers[0].range(), |this, unwind| {
            for (index, ast::ExceptHandler::ExceptHandler(clause)) in statement.handlers.iter().enumerate() {
                if clause.type_.is_none() && index + 1 < statement.handlers.len() {
                    this.fail(clause, "default 'except:' must be last");
                }
                this.except_clause(clause, unwind, end);
            }
        });
        self.code.bind(end);
    }

    fn except_clause(&mut self, clause: &'a ast::ExceptHandlerExceptHandler, unwind: Handler, end: Label) {
        let (exception, next, at) = (unwind.exception, self.code.label(), clause.range);
        let outside_handling = self.blocks.len() - 1;
        let body = |this: &mut Self| {
            this.body(&clause.body);
            this.leave(outside_handling, Instruction::Jump { target: end }, at);
        };
        if let Some(class) = &clause.type_ {
            let class = self.scoped(|this| this.operand(class));
            self.emit(Instruction::JumpUnlessCaught { exception, class, target: next }, at);
        }
        if let Some(name) = &clause.name {
            self.store_name(name, exception, at);
            let unbind = Handler { target: self.code.label(), exception };
            let block = self.in_block(BlockKind::Alias(name), Some(unbind), at, body);
            self.code.bind(unbind.target);
            self.clean_up(block);
            self.jump(unwind.target);
        } else {
            body(self);
        }
        self.code.bind(next);
    }

    pub(super) fn with_statement(&mut self, items: &'a [ast::WithItem], body: &'a [Stmt]) {
        let Some((item, inner)) = items.split_first() else { return self.body(body) };
        let (exit, handler, end, at) =
            (self.temporary(), self.new_handler(), self.code.label(), item.context_expr.range());
        let target = item.optional_vars.as_deref();
        // The exception's register is free until something is raised.
        let entered = target.and_then(|target| self.local(target)).unwrap_or(handler.exception);
        let manager = self.operand_for(exit, &item.context_expr);
        self.emit(Instruction::EnterWith { dst: entered, exit, manager }, at);
        let block = self.in_block(BlockKind::With { exit }, Some(handler), at, |this| {
            target.into_iter().for_each(|target| this.store(target, entered));
            this.with_statement(inner, body);
        });
        self.clean_up(block);
        self.jump(end);
        self.handle(handler, at, |this, Handler { target, exception }| {
            let suppresses = this.temporary();
            this.emit(Instruction::ExitWith { dst: suppresses, exit, exception }, at);
            this.emit(Instruction::JumpIf { when: false, src: suppresses, target }, at);
            this.leave(this.blocks.len() - 1, Instruction::Jump { target: end }, at);
        });
        self.code.bind(end);
    }
}
