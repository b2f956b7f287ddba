//! Where values live, and what each register is for.

use crate::MAX_ARGUMENTS;

pub(super) const RAX: u8 = 0;
pub(super) const RCX: u8 = 1;
pub(super) const RDX: u8 = 2;
pub(super) const RSP: u8 = 4;
pub(super) const RBP: u8 = 5;
/// The emitter's own: it loads spilled and constant operands into these. No value lives in one.
pub(super) const R10: u8 = 10;
pub(super) const R11: u8 = 11;
pub(super) const XMM15: u8 = 15;

/// Numbers 0 to 15 are the general registers, and 16 to 31 the SSE ones.
pub(super) type Register = u8;
pub(super) type RegisterSet = u32;

pub(super) const FIRST_XMM: Register = 16;
/// All but `rsp`, the frame pointer `rbp`, the scratch registers, and `r15`, which points to the thread's state.
pub(super) const GENERAL: RegisterSet = 0b0111_0011_1100_1111;
pub(super) const SSE: RegisterSet = 0x7fff << FIRST_XMM;
/// Those of `GENERAL` that System V has a callee preserve: `rbx` and `r12` to `r14`. A trace preserves none.
pub(super) const CALLEE_SAVED: RegisterSet = 0b0111_0000_0000_1000;
/// `rdi`, `rsi`, `rdx`, `rcx`, `r8`, `r9`, `rbx`, `r12`.
pub(super) const ARGUMENTS: [Register; MAX_ARGUMENTS] = [7, 6, 2, 1, 8, 9, 3, 12];
/// Of a trace's two results, in the order of `finish`.
pub(super) const RESULTS: [Register; 2] = [RDX, RAX];

pub(super) fn members(mut set: RegisterSet) -> impl Iterator<Item = Register> {
    std::iter::from_fn(move || {
        let next = (set != 0).then(|| set.trailing_zeros() as Register);
        set &= set.wrapping_sub(1);
        next
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Location {
    Register(Register),
    Slot(u32),
    Constant(u64),
}

/// From `rbp`. The frame holds the saved `rbp`, the number of the safepoint that it is at, the slots, and at `rsp` the
/// words of its calls. A bridge keeps its guard's slots, and moves `rsp` to make room for its own.
pub(super) const SAFEPOINT_OFFSET: i32 = -8;

pub(super) fn slot_offset(slot: u32) -> i32 {
    SAFEPOINT_OFFSET - 8 * (slot as i32 + 1)
}
