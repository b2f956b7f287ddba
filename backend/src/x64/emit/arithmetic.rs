//! The pure operations on ints. Where the processor and the table differ, the table wins.

use super::Emitter;
use super::operands::{immediate, with_source};
use crate::x64::asm;
use crate::x64::location::{Location, R10, R11, RAX, RCX, RDX, Register, slot_offset};
use crate::{Op, Storage};
use dynasmrt::{DynasmApi, DynasmLabelApi};

impl Emitter<'_> {
    pub(super) fn arithmetic(&mut self, op: Op, result: Register, operands: &[Location]) {
        match (op, operands) {
            (Op::IntAdd, &[a, b]) if let Some(n) = immediate(b) => self.add_constant(result, a, n),
            (Op::IntAdd, &[Location::Register(a), Location::Register(b)]) if a != result && b != result => {
                asm!(self.code; lea Rq(result), [Rq(a) + Rq(b)])
            }
            (Op::IntMul, &[Location::Register(a), b]) if let Some(n) = immediate(b) => {
                asm!(self.code; imul Rq(result), Rq(a), n)
            }
            (Op::IntAnd, &[Location::Register(a), Location::Constant(0xffff_ffff)]) => {
                self.extend(result, a, Storage::U32)
            }
            (Op::IntMulHigh | Op::UintMulHigh | Op::IntDiv | Op::IntRem | Op::UintDiv | Op::UintRem, &[a, b]) => {
                self.widening(op, result, a, b)
            }
            (Op::IntShl | Op::IntShr | Op::UintShr, &[a, count]) => self.shift(op, result, a, count),
            (_, &[a, b]) => self.two_address(op, result, a, b),
            (Op::UntagInt, &[a]) => {
                self.put(result, a);
                asm!(self.code; sar Rq(result), 1);
            }
            _ => {
                let a = self.general(operands[0], result);
                match op {
                    Op::TagInt => asm!(self.code; lea Rq(result), [BYTE Rq(a) + Rq(a) + 1]),
                    Op::SignExtend8 => self.extend(result, a, Storage::I8),
                    Op::SignExtend16 => self.extend(result, a, Storage::I16),
                    Op::SignExtend32 => self.extend(result, a, Storage::I32),
                    _ => unreachable!("`{}` is no arithmetic on ints", op.name()),
                }
            }
        }
    }

    /// Extends the part of `from` that `storage` would keep.
    pub(super) fn extend(&mut self, to: Register, from: Register, storage: Storage) {
        match storage {
            Storage::U8 => asm!(self.code; movzx Rd(to), Rb(from)),
            Storage::I8 => asm!(self.code; movsx Rq(to), Rb(from)),
            Storage::U16 => asm!(self.code; movzx Rd(to), Rw(from)),
            Storage::I16 => asm!(self.code; movsx Rq(to), Rw(from)),
            Storage::U32 => asm!(self.code; mov Rd(to), Rd(from)),
            Storage::I32 => asm!(self.code; movsxd Rq(to), Rd(from)),
            _ => self.put(to, Location::Register(from)),
        }
    }

    fn two_address(&mut self, op: Op, result: Register, a: Location, b: Location) {
        let destroys_b = b == Location::Register(result) && a != b;
        if destroys_b && op.commutes() {
            return self.two_address(op, result, b, a);
        }
        let to = if destroys_b { R10 } else { result };
        self.put(to, a);
        match op {
            Op::IntAdd => with_source!(self; add to, b),
            Op::IntSub => with_source!(self; sub to, b),
            Op::IntMul => self.multiply(to, b),
            Op::IntAnd => with_source!(self; and to, b),
            Op::IntOr => with_source!(self; or to, b),
            Op::IntXor => with_source!(self; xor to, b),
            _ => unreachable!("`{}` is no arithmetic on ints", op.name()),
        }
        self.put(result, Location::Register(to));
    }

    pub(super) fn multiply(&mut self, target: Register, factor: Location) {
        match factor {
            _ if let Some(n) = immediate(factor) => asm!(self.code; imul Rq(target), Rq(target), n),
            Location::Slot(slot) => asm!(self.code; imul Rq(target), [rbp + slot_offset(slot)]),
            _ => {
                let factor = self.general(factor, R11);
                asm!(self.code; imul Rq(target), Rq(factor));
            }
        }
    }

    fn shift(&mut self, op: Op, result: Register, a: Location, count: Location) {
        if let Location::Constant(bits) = count {
            let count = (bits & 63) as i8;
            self.put(result, a);
            return match op {
                Op::IntShl => asm!(self.code; shl Rq(result), count),
                Op::IntShr => asm!(self.code; sar Rq(result), count),
                _ => asm!(self.code; shr Rq(result), count),
            };
        }
        if self.context.extensions.bmi2 {
            let (a, count) = (self.general(a, R10), self.general(count, R11));
            return match op {
                Op::IntShl => asm!(self.code; shlx Rq(result), Rq(a), Rq(count)),
                Op::IntShr => asm!(self.code; sarx Rq(result), Rq(a), Rq(count)),
                _ => asm!(self.code; shrx Rq(result), Rq(a), Rq(count)),
            };
        }
        self.put(R10, a);
        asm!(self.code; mov r11, rcx);
        self.put(RCX, count);
        match op {
            Op::IntShl => asm!(self.code; shl r10, cl),
            Op::IntShr => asm!(self.code; sar r10, cl),
            _ => asm!(self.code; shr r10, cl),
        }
        asm!(self.code; mov rcx, r11; mov Rq(result), r10);
    }

    /// The allocator has freed `rax` and `rdx`.
    fn widening(&mut self, op: Op, result: Register, a: Location, b: Location) {
        self.put(R11, b);
        self.put(RAX, a);
        match op {
            Op::IntMulHigh => asm!(self.code; imul r11),
            Op::UintMulHigh => asm!(self.code; mul r11),
            // The processor traps on a divisor of 0, and may on -1. Multiplying by either gives the table's quotient.
            Op::IntDiv | Op::IntRem => {
                let (special, back) = self.detour(|emitter| asm!(emitter.code; imul rax, r11; xor edx, edx));
                asm!(self.code; lea r10, [r11 + 1]; cmp r10, 1; jbe =>special; cqo; idiv r11; =>back);
            }
            _ => {
                let (zero, back) = self.detour(|emitter| asm!(emitter.code; xor eax, eax));
                asm!(self.code; xor edx, edx; test r11, r11; jz =>zero; div r11; =>back);
            }
        }
        self.put(result, Location::Register(if matches!(op, Op::IntDiv | Op::UintDiv) { RAX } else { RDX }));
    }
}
