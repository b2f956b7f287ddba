//! The pure operations that give numbers and values. Where the processor and the table differ, the table wins.

use super::Emitter;
use super::operands::{immediate, with_float_source, with_source};
use crate::Op;
use crate::x64::asm;
use crate::x64::location::{FIRST_XMM, Location, R10, R11, RAX, RCX, RDX, Register, XMM15};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};
use sidewinder_gc::raw::tags;

const SIGN: u64 = 1 << 63;
const ROTATION: i8 = tags::FLOAT_ROTATION as i8;

impl Emitter<'_> {
    pub(super) fn arithmetic(&mut self, op: Op, result: Register, operands: &[Location]) {
        let (a, to) = (operands[0], result % FIRST_XMM);
        match op {
            Op::IntAdd if let Some(n) = immediate(operands[1]) => self.add_constant(result, a, n),
            Op::IntMulHigh | Op::IntDiv | Op::IntRem | Op::UintDiv | Op::UintRem => {
                self.widening(op, result, a, operands[1])
            }
            Op::IntShl | Op::IntShr | Op::UintShr => self.shift(op, result, a, operands[1]),
            _ if let &[a, b] = operands => self.two_address(op, result, a, b),
            Op::FloatNeg | Op::FloatAbs => {
                self.put(result, a);
                self.put(FIRST_XMM + XMM15, Location::Constant(if op == Op::FloatNeg { SIGN } else { !SIGN }));
                if op == Op::FloatNeg {
                    asm!(self.code; xorps Rx(to), xmm15)
                } else {
                    asm!(self.code; andps Rx(to), xmm15)
                }
            }
            // These two write half a register, so they would wait for whatever last wrote the other half.
            Op::FloatSqrt => {
                self.put(result, a);
                asm!(self.code; sqrtsd Rx(to), Rx(to));
            }
            Op::IntToFloat => {
                let a = self.general(a, R11);
                asm!(self.code; xorps Rx(to), Rx(to); cvtsi2sd Rx(to), Rq(a));
            }
            Op::FloatToInt => self.float_to_int(result, a),
            Op::FloatToBits | Op::BitsToFloat => self.put(result, a),
            Op::TagInt => {
                let a = self.general(a, result);
                asm!(self.code; lea Rq(result), [Rq(a) + Rq(a) + 1]);
            }
            Op::UntagInt => {
                self.put(result, a);
                asm!(self.code; sar Rq(result), 1);
            }
            Op::BoxFloat => self.box_float(result, a),
            Op::UnboxFloat => self.unbox_float(result, a, None),
            _ => unreachable!("`{}` is no arithmetic", op.name()),
        }
    }

    fn two_address(&mut self, op: Op, result: Register, a: Location, b: Location) {
        let destroys_b = b == Location::Register(result) && a != b;
        if destroys_b && op.commutes() {
            return self.two_address(op, result, b, a);
        }
        let target = if !destroys_b {
            result
        } else if result < FIRST_XMM {
            R10
        } else {
            FIRST_XMM + XMM15
        };
        self.put(target, a);
        let to = target % FIRST_XMM;
        match op {
            Op::IntAdd => with_source!(self; add to, b),
            Op::IntSub => with_source!(self; sub to, b),
            Op::IntMul => self.multiply(to, b),
            Op::IntAnd => with_source!(self; and to, b),
            Op::IntOr => with_source!(self; or to, b),
            Op::IntXor => with_source!(self; xor to, b),
            Op::FloatAdd => with_float_source!(self; addsd to, b),
            Op::FloatSub => with_float_source!(self; subsd to, b),
            Op::FloatMul => with_float_source!(self; mulsd to, b),
            Op::FloatDiv => with_float_source!(self; divsd to, b),
            _ => unreachable!("`{}` is no arithmetic", op.name()),
        }
        self.put(result, Location::Register(target));
    }

    pub(super) fn multiply(&mut self, target: Register, factor: Location) {
        if let Some(n) = immediate(factor) {
            return asm!(self.code; imul Rq(target), Rq(target), n);
        }
        let factor = self.general(factor, R11);
        asm!(self.code; imul Rq(target), Rq(factor));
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

    /// The processor gives the least integer for whatever is out of range, where the table saturates.
    fn float_to_int(&mut self, result: Register, a: Location) {
        let from = self.sse(a);
        let (extreme, back) = self.detour(move |emitter| {
            asm!(emitter.code
                ; movq r11, Rx(from); not r11; sar r11, 63; xor Rq(result), r11
                ; xor r11d, r11d; ucomisd Rx(from), Rx(from); cmovp Rq(result), r11);
        });
        asm!(self.code; cvttsd2si Rq(result), Rx(from); cmp Rq(result), 1; jo =>extreme; =>back);
    }

    fn box_float(&mut self, result: Register, a: Location) {
        let bias = self.constant(tags::FLOAT_BIAS);
        let (too_large, back) = self.detour(move |emitter| {
            emitter.put(R11, a);
            emitter.call_routine(emitter.context.routines.box_float);
            emitter.put(result, Location::Register(R11));
        });
        self.put(result, a);
        asm!(self.code
            ; add Rq(result), [=>bias]; rol Rq(result), ROTATION; test Rb(result), tags::FLOAT_MASK as i8; jnz =>too_large
            ; or Rq(result), tags::FLOAT as i32; =>back);
    }

    /// Jumps to `fail` if `value` is no float. Without one, it gives zero.
    pub(super) fn unbox_float(&mut self, result: Register, value: Location, fail: Option<DynamicLabel>) {
        let (bias, to) = (self.constant(tags::FLOAT_BIAS), result - FIRST_XMM);
        let (untagged, back) = self.detour(move |emitter| {
            let done = emitter.code.new_dynamic_label();
            asm!(emitter.code; xorps Rx(to), Rx(to));
            emitter.test_float_box(value);
            asm!(emitter.code; jne =>fail.unwrap_or(done));
            let object = emitter.general(value, R10);
            emitter.load_word(result, object, tags::FLOAT_BOX_OFFSET);
            asm!(emitter.code; =>done);
        });
        self.test_tag(value, tags::FLOAT, tags::FLOAT_MASK);
        asm!(self.code; jnz =>untagged; ror r11, ROTATION; sub r11, [=>bias]; movq Rx(to), r11; =>back);
    }
}
