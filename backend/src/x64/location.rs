//! Where values live, and what each register is for.

use crate::descr::{FLOAT_REGISTERS, INT_REGISTERS};
use crate::{CallDescr, MAX_ARGUMENTS, Storage, Type};

pub(super) const RAX: u8 = 0;
pub(super) const RCX: u8 = 1;
pub(super) const RDX: u8 = 2;
pub(super) const RSP: u8 = 4;
pub(super) const RBP: u8 = 5;
pub(super) const RSI: u8 = 6;
pub(super) const RDI: u8 = 7;
pub(super) const R8: u8 = 8;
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
/// Of an entry: System V's six, then `rbx` and `r12`.
pub(super) const ARGUMENTS: [Register; MAX_ARGUMENTS] = [RDI, RSI, RDX, RCX, R8, 9, 3, 12];
/// Of a trace's two results, in the order of `finish`.
pub(super) const RESULTS: [Register; 2] = [RDX, RAX];

/// Gives each word the next register of its class, while there is one.
fn classify(words: &[Storage], general: &'static [Register], sse_count: u8) -> impl Iterator<Item = Option<Register>> {
    let (mut general, mut sse) = (general.iter().copied(), FIRST_XMM..FIRST_XMM + sse_count);
    words.iter().map(move |storage| if storage.ty() == Type::Float { sse.next() } else { general.next() })
}

/// Where System V puts each argument. `None` is the next word of the stack.
pub(super) fn c_arguments(descr: &CallDescr) -> impl Iterator<Item = Option<Register>> {
    classify(&descr.arguments, &ARGUMENTS[..INT_REGISTERS], FLOAT_REGISTERS as u8)
}

pub(super) fn c_results(descr: &CallDescr) -> impl Iterator<Item = Register> {
    classify(&descr.results, &[RAX, RDX], 2).flatten()
}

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

/// From `rbp`. The frame holds the saved `rbp`, the token that it was forced with, the key of the safepoint that it is
/// at, the floor of the value stack during its call, the slots, and at `rsp` the words of its calls. A bridge keeps its guard's slots, and moves `rsp` to make room
/// for its own.
pub(super) const SAFEPOINT_OFFSET: i32 = -8;
pub(super) const TOKEN_OFFSET: i32 = -4;
pub(super) const FLOOR_OFFSET: i32 = -16;
pub(super) const FIXED_WORDS: usize = 2;

pub(super) fn slot_offset(slot: u32) -> i32 {
    FLOOR_OFFSET - 8 * (slot as i32 + 1)
}
