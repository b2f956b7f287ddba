//! Blocks, the jumps that leave them, and `try` and `with`.
//!
//! Invariant: every way out of a block runs its cleanup exactly once, under the handler that surrounds the block. The
//! cleanup is compiled afresh for each way out, so no register has to remember where to go afterwards.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::Builder;
use crate::assembler::Label;
use crate::instruction::{AwaitSource, Instruction, Intrinsic, Reg};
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
pub(super) enum BlockKind<'a> {
    Loop {
        header: Label,
        end: Label,
    },
    /// The body of a `try` that has `except` clauses.
    Guarded,
    Finally(&'a [Stmt]),
    With {
        exit: Reg,
        is_async: bool,
    },
    /// A `for` loop over the result of a call. The register holds the generator that only the loop has, or `None`.
    Owning(Reg),
    /// The clauses of a `try` with `except*`, which no jump may leave.
    GroupClauses,
    /// Code that runs while an exception is being handled.
    Handling {
        saved: Reg,
    },
    /// The body of an `except ... as name` clause.
    Alias(&'a str),
}

impl<'a> Builder<'a> {
    /// Compiles `body` inside a block, under `handler` if there is one. The cleanup is left to the caller.
    pub(super) fn in_block(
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

    pub(super) fn clean_up(&mut self, Block { kind, at, .. }: Block<'a>) {
        match kind {
            BlockKind::Loop { .. } | BlockKind::Guarded | BlockKind::GroupClauses => {}
            BlockKind::Finally(body) => {
                self.duplicated_source +=
                    body.iter().map(|statement| statement.range().len().to_usize()).sum::<usize>();
                if self.duplicated_source > MAX_DUPLICATED_SOURCE {
                    self.fail(at, "'finally' clauses are nested too deeply or left in too many ways");
                }
                self.body(body);
            }
            BlockKind::With { exit, is_async } => self.scoped(|this| {
                let none = this.constant_operand(Constant::None, at);
                this.exit_with(none, exit, none, is_async, at);
            }),
            BlockKind::Owning(generator) => {
                let (dst, done) = (self.scoped(Self::temporary), self.code.label());
                self.emit(
                    Instruction::JumpIfNone { when: true, src: generator, target: done },
                    TextRange::empty(at.start()),
                );
                self.unary_intrinsic(Intrinsic::DropGenerator, dst, generator, TextRange::empty(at.start()));
                self.code.bind(done);
            }
            BlockKind::Handling { saved } => self.emit(Instruction::LeaveHandler { saved }, at),
            BlockKind::Alias(name) => self.unbind_name(name, at),
        }
    }

    /// Leaves all but the `kept` outermost blocks, then emits `exit`. What follows is inside the blocks again.
    pub(super) fn leave(&mut self, kept: usize, exit: Instruction, at: TextRange) {
        let (handler, left) = (self.code.handler, self.blocks[kept..].to_vec());
        // The statement's own line comes before that of any cleanup, and not again after it.
        let has_lines = left.iter().any(|block| matches!(block.kind, BlockKind::Finally(_) | BlockKind::With { .. }));
        if has_lines {
            self.emit(Instruction::Pass, at);
        }
        for &block in left.iter().rev() {
            if let BlockKind::GroupClauses = block.kind {
                self.fail(at, "'break', 'continue' and 'return' cannot appear in an except* block");
            }
            self.blocks.pop();
            self.code.handler = block.outer_handler;
            self.clean_up(block);
        }
        self.emit(exit, if has_lines { TextRange::empty(self.code.last_range().start()) } else { at });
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
        let scope = self.scopes.scope(self.unit);
        if scope.kind != ScopeKind::Function {
            return self.fail(statement, "'return' outside function");
        } else if scope.is_async && scope.is_generator && statement.value.is_some() {
            return self.fail(statement, "'return' with value in async generator");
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
        let at = TextRange::empty(if last.is_empty() { self.header.start } else { last }.start());
        let src = self.constant_operand(Constant::None, at);
        self.emit(Instruction::Return { src }, at);
    }

    pub(super) fn new_handler(&mut self) -> Handler {
        Handler { target: self.code.label(), exception: self.temporary() }
    }

    /// Compiles the code at `handler`. Whether `body` raises, runs off its end, or jumps to the handler that it is
    /// given, the previous exception is restored, and unwinding goes on with what the exception's register then holds.
    pub(super) fn handle(&mut self, handler: Handler, at: TextRange, body: impl FnOnce(&mut Self, Handler)) {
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
            if statement.is_star {
                this.group_clauses(&statement.handlers, unwind);
                return this.leave(this.blocks.len() - 1, Instruction::Jump { target: end }, statement.range);
            }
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
        self.with_alias(clause, exception, unwind, body);
        self.code.bind(next);
    }

    /// Compiles `body`, which must jump out at its end, with `caught` under the clause's name if it has one.
    pub(super) fn with_alias(
        &mut self,
        clause: &'a ast::ExceptHandlerExceptHandler,
        caught: Reg,
        unwind: Handler,
        body: impl FnOnce(&mut Self),
    ) {
        let Some(name) = &clause.name else { return body(self) };
        self.store_name(name, caught, clause.range);
        let unbind = Handler { target: self.code.label(), ..unwind };
        let block = self.in_block(BlockKind::Alias(name), Some(unbind), clause.range, body);
        self.code.bind(unbind.target);
        self.clean_up(block);
        self.jump(unwind.target);
    }

    fn exit_with(&mut self, dst: Reg, exit: Reg, exception: Reg, is_async: bool, at: TextRange) {
        self.emit(Instruction::ExitWith { dst, exit, exception }, at);
        if is_async {
            self.await_value(dst, dst, AwaitSource::Exit, at);
        }
    }

    pub(super) fn with_statement(&mut self, items: &'a [ast::WithItem], body: &'a [Stmt], is_async: bool) {
        let Some((item, inner)) = items.split_first() else { return self.body(body) };
        let (exit, handler, end, at) =
            (self.temporary(), self.new_handler(), self.code.label(), item.context_expr.range());
        let target = item.optional_vars.as_deref();
        // The exception's register is free until something is raised.
        let entered = target.and_then(|target| self.local(target)).filter(|_| !is_async).unwrap_or(handler.exception);
        let manager = self.operand_for(exit, &item.context_expr);
        self.emit(Instruction::EnterWith { is_async, dst: entered, exit, manager }, at);
        if is_async {
            self.await_value(entered, entered, AwaitSource::Enter, at);
        }
        let block = self.in_block(BlockKind::With { exit, is_async }, Some(handler), at, |this| {
            target.into_iter().for_each(|target| this.store(target, entered));
            this.with_statement(inner, body, is_async);
        });
        self.clean_up(block);
        self.jump(end);
        self.handle(handler, at, |this, Handler { target, exception }| {
            let suppresses = this.temporary();
            this.exit_with(suppresses, exit, exception, is_async, at);
            this.emit(Instruction::JumpIf { when: false, src: suppresses, target }, at);
            this.leave(this.blocks.len() - 1, Instruction::Jump { target: end }, at);
        });
        self.code.bind(end);
    }
}
