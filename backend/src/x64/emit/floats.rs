//! The pure operations that take or give floats. Where the processor and the table differ, the table wins.

use super::Emitter;
use super::operands::with_float_source;
use crate::Op;
use crate::x64::asm;
use crate::x64::location::{FIRST_XMM, Location, R10, R11, Register, XMM15};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};
use sidewinder_gc::raw::tags;

const SIGN: u64 = 1 << 63;
const ROTATION: i8 = tags::FLOAT_ROTATION as i8;
const SCRATCH: Register = FIRST_XMM + XMM15;

impl Emitter<'_> {
    pub(super) fn float_arithmetic(&mut self, op: Op, result: Register, operands: &[Location]) {
        let (a, to) = (operands[0], result % FIRST_XMM);
        // Most of these write half a register, so without a move or `xorps` they would wait for the other half.
        match op {
            _ if let &[a, b] = operands => self.float_binary(op, result, a, b),
            Op::FloatNeg | Op::FloatAbs => {
                self.put(result, a);
                self.put(SCRATCH, Location::Constant(if op == Op::FloatNeg { SIGN } else { !SIGN }));
                if op == Op::FloatNeg {
                    asm!(self.code; xorps Rx(to), xmm15)
                } else {
                    asm!(self.code; andps Rx(to), xmm15)
                }
            }
            Op::FloatSqrt => {
                self.put(result, a);
                asm!(self.code; sqrtsd Rx(to), Rx(to));
            }
            Op::RoundToSingle => {
                self.put(result, a);
                asm!(self.code; cvtsd2ss Rx(to), Rx(to); cvtss2sd Rx(to), Rx(to));
            }
            Op::IntToFloat => {
                let a = self.general(a, R11);
                asm!(self.code; xorps Rx(to), Rx(to); cvtsi2sd Rx(to), Rq(a));
            }
            Op::IntToSingle => {
                let a = self.general(a, R11);
                asm!(self.code; xorps Rx(to), Rx(to); cvtsi2ss Rx(to), Rq(a); cvtss2sd Rx(to), Rx(to));
            }
            Op::BitsToSingle => {
                self.put(result, a);
                asm!(self.code; cvtss2sd Rx(to), Rx(to));
            }
            Op::SingleToBits => {
                self.put(SCRATCH, a);
                asm!(self.code; cvtsd2ss xmm15, xmm15; movd Rd(result), xmm15);
            }
            Op::UintToFloat => self.uint_to_float(to, a),
            Op::FloatToInt => self.float_to_int(result, a),
            Op::FloatToUint => self.float_to_uint(result, a),
            Op::FloatToBits | Op::BitsToFloat => self.put(result, a),
            Op::BoxFloat => self.box_float(result, a),
            Op::UnboxFloat => self.unbox_float(result, a, None),
            _ => unreachable!("`{}` is no arithmetic on floats", op.name()),
        }
    }

    fn float_binary(&mut self, op: Op, result: Register, a: Location, b: Location) {
        if self.context.extensions.avx {
            let (to, a) = (result - FIRST_XMM, self.sse(a));
            return match op {
                Op::FloatAdd => with_float_source!(self; vaddsd to, a => b),
                Op::FloatSub => with_float_source!(self; vsubsd to, a => b),
                Op::FloatMul => with_float_source!(self; vmulsd to, a => b),
                _ => with_float_source!(self; vdivsd to, a => b),
            };
        }
        let target = if b == Location::Register(result) && a != b { SCRATCH } else { result };
        self.put(target, a);
        let to = target - FIRST_XMM;
        match op {
            Op::FloatAdd => with_float_source!(self; addsd to => b),
            Op::FloatSub => with_float_source!(self; subsd to => b),
            Op::FloatMul => with_float_source!(self; mulsd to => b),
            _ => with_float_source!(self; divsd to => b),
        }
        self.put(result, Location::Register(target));
    }

    /// A number with its top bit set is halved first. Keeping its low bit makes it round as it should.
    fn uint_to_float(&mut self, to: u8, a: Location) {
        let (large, back) = self.detour(move |emitter| {
            asm!(emitter.code
                ; mov r10d, r11d; and r10d, 1; shr r11, 1; or r11, r10; cvtsi2sd Rx(to), r11; addsd Rx(to), Rx(to));
        });
        self.put(R11, a);
        asm!(self.code; xorps Rx(to), Rx(to); test r11, r11; js =>large; cvtsi2sd Rx(to), r11; =>back);
    }

    /// What the processor calls negative is that, or NaN, or at least 2^63 and so its own significand shifted.
    fn float_to_uint(&mut self, result: Register, a: Location) {
        let (from, two_to_64) = (self.sse(a), self.constant(2_f64.powi(64).to_bits()));
        let zero = self.constant(0);
        let (extreme, back) = self.detour(move |emitter| {
            let done = emitter.code.new_dynamic_label();
            asm!(emitter.code
                ; xor Rd(result), Rd(result); ucomisd Rx(from), QWORD [=>zero]; jbe =>done
                ; not Rq(result); ucomisd Rx(from), QWORD [=>two_to_64]; jae =>done
                ; movq Rq(result), Rx(from); shl Rq(result), 11; bts Rq(result), 63; =>done);
        });
        asm!(self.code; cvttsd2si Rq(result), Rx(from); test Rq(result), Rq(result); js =>extreme; =>back);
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
