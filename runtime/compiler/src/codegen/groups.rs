//! `except*`. Invariant: every clause gets its turn at what the earlier ones left, whatever they raised.

use ruff_python_ast as ast;
use ruff_text_size::Ranged;

use super::Builder;
use super::control::BlockKind;
use crate::instruction::{Instruction, Intrinsic, Reg};
use crate::unit::Handler;

impl<'a> Builder<'a> {
    /// Runs off its end if nothing is left to raise, and otherwise goes to `unwind`.
    pub(super) fn group_clauses(&mut self, clauses: &'a [ast::ExceptHandler], unwind: Handler) {
        let (at, handled) = (clauses[0].range(), self.code.label());
        let (first, raised) = (self.push_copy(unwind.exception, at), self.temporary());
        self.emit(Instruction::BuildList { dst: raised, first: raised, count: 0 }, at);
        let rest = self.push_copy(unwind.exception, at);
        self.in_block(BlockKind::GroupClauses, None, at, |this| {
            for ast::ExceptHandler::ExceptHandler(clause) in clauses {
                this.scoped(|this| this.group_clause(clause, raised, rest));
            }
        });
        self.emit(Instruction::CallIntrinsic { function: Intrinsic::Regroup, dst: rest, first, count: 3 }, at);
        self.emit(Instruction::JumpIfNone { when: true, src: rest, target: handled }, at);
        self.copy(unwind.exception, rest, at);
        self.jump(unwind.target);
        self.code.bind(handled);
    }

    fn group_clause(&mut self, clause: &'a ast::ExceptHandlerExceptHandler, raised: Reg, rest: Reg) {
        let (at, next) = (clause.range, self.code.label());
        let Some(classes) = &clause.type_ else { return self.fail(at, "expected one or more exception types") };
        let (parts, caught) = (self.temporary(), self.temporaries(2));
        self.intrinsic(Intrinsic::SplitGroup, parts, at, |this| {
            this.push_copy(rest, at);
            this.push(classes);
        });
        self.emit(Instruction::Unpack { src: parts, first: caught, count: 2 }, at);
        self.copy(rest, caught + 1, at);
        self.emit(Instruction::JumpIfNone { when: true, src: caught, target: next }, at);

        let (saved, failed, outside) = (self.temporary(), self.new_handler(), self.blocks.len());
        self.emit(Instruction::EnterHandler { saved, exception: caught }, at);
        let block = self.in_block(BlockKind::Handling { saved }, Some(failed), at, |this| {
            this.with_alias(clause, caught, failed, |this| {
                this.body(&clause.body);
                this.leave(outside, Instruction::Jump { target: next }, at);
            });
        });
        self.code.bind(failed.target);
        self.clean_up(block);
        self.emit(Instruction::ListAppend { list: raised, src: failed.exception }, at);
        self.code.bind(next);
    }
}
