//! `await`. Invariant: waiting is delegating, as in `yield from`, so a coroutine needs nothing that a generator lacks.

use ruff_text_size::TextRange;

use super::Builder;
use super::control::BlockKind;
use crate::assembler::Label;
use crate::instruction::{AwaitSource, Instruction, Intrinsic, Reg};

impl Builder<'_> {
    pub(super) fn await_value(&mut self, dst: Reg, awaitable: Reg, source: AwaitSource, at: TextRange) {
        self.emit(Instruction::Await { source, awaitable }, at);
        self.emit(Instruction::Resume { dst }, at);
    }

    /// One step of an `async for`.
    pub(super) fn await_next(&mut self, dst: Reg, iterator: Reg, exhausted: Label, at: TextRange) {
        let (handler, scratch, has_item) = (self.new_handler(), self.temporary(), self.code.label());
        self.in_block(BlockKind::Guarded, Some(handler), at, |this| {
            this.unary_intrinsic(Intrinsic::AsyncNext, scratch, iterator, at);
            this.await_value(dst, scratch, AwaitSource::Next, at);
        });
        self.jump(has_item);
        self.code.bind(handler.target);
        self.unary_intrinsic(Intrinsic::IsAsyncStop, scratch, handler.exception, at);
        self.emit(Instruction::JumpIf { when: true, src: scratch, target: exhausted }, at);
        self.emit(Instruction::Reraise { exception: handler.exception }, at);
        self.code.bind(has_item);
    }
}
