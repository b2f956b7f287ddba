//! Tests. Each sets the flags and says which condition then means true, so a guard branches on it directly.

use super::operands::{Address, immediate, with_address, with_float_source, with_source};
use super::{Emitter, Placed};
use crate::x64::asm;
use crate::x64::location::{Location, R10, R11, RBP, Register, slot_offset};
use crate::x64::lower::{Kind, Node};
use crate::{FieldId, Op, Storage};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};
use sidewinder_gc::raw::{header, record_table, tags, thread};

/// The processor's own condition codes, in which flipping the low bit negates.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Condition(u8);

impl Condition {
    const OVERFLOW: Condition = Condition(0);
    const BELOW: Condition = Condition(2);
    pub const EQUAL: Condition = Condition(4);
    const ABOVE: Condition = Condition(7);
    const LESS: Condition = Condition(12);
    const GREATER: Condition = Condition(15);

    pub fn negated(self) -> Condition {
        Condition(self.0 ^ 1)
    }
}

impl Emitter<'_> {
    /// Ends in a 32-bit displacement, which can be patched.
    pub(super) fn jump_if(&mut self, condition: Condition, target: DynamicLabel) {
        match condition.0 {
            0 => asm!(self.code; jo =>target),
            1 => asm!(self.code; jno =>target),
            2 => asm!(self.code; jb =>target),
            3 => asm!(self.code; jae =>target),
            4 => asm!(self.code; je =>target),
            5 => asm!(self.code; jne =>target),
            6 => asm!(self.code; jbe =>target),
            7 => asm!(self.code; ja =>target),
            12 => asm!(self.code; jl =>target),
            13 => asm!(self.code; jge =>target),
            14 => asm!(self.code; jle =>target),
            _ => asm!(self.code; jg =>target),
        }
    }

    /// Jumps if the flag of a guard or a conditional call is `when`. Like `jump_if`, it ends in the usual way there.
    pub(super) fn branch(&mut self, node: &Node, placed: &Placed, when: bool, target: DynamicLabel) {
        let (operands, past) = (&placed.operands, self.code.new_dynamic_label());
        let holds = match node.kind {
            Kind::Guard { test: Op::FloatEq } => {
                self.compare_floats(operands[0], operands[1]);
                if when {
                    asm!(self.code; jp BYTE =>past)
                } else {
                    asm!(self.code; jp =>target)
                }
                Condition::EQUAL
            }
            Kind::Guard { test } => self.test(test, operands, placed.result),
            Kind::GuardField { field } => self.test_field(field, operands[0], operands[1]),
            _ => self.test(Op::Not, operands, None).negated(),
        };
        self.jump_if(if when { holds } else { holds.negated() }, target);
        asm!(self.code; =>past);
    }

    pub(super) fn materialize_flag(&mut self, op: Op, result: Register, operands: &[Location]) {
        let condition = self.test(op, operands, None);
        // `setcc r11b`
        self.code.extend([0x41, 0x0f, 0x90 | condition.0, 0xc3]);
        asm!(self.code; movzx Rd(result), r11b);
    }

    /// A test for overflow leaves its arithmetic's result in `result`, which is no operand's register.
    fn test(&mut self, op: Op, operands: &[Location], result: Option<Register>) -> Condition {
        let [a, b] = [0, 1].map(|index| operands.get(index).copied().unwrap_or(Location::Constant(0)));
        match op {
            Op::IntEq | Op::ValueEq | Op::Not => self.compare(a, b, Condition::EQUAL, Condition::EQUAL),
            Op::IntLt => self.compare(a, b, Condition::LESS, Condition::GREATER),
            Op::UintLt => self.compare(a, b, Condition::BELOW, Condition::ABOVE),
            Op::IntBetween => self.test_between(a, b, operands[2]),
            Op::RecordExtends => self.test_extends(a, b),
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows => {
                let result = result.unwrap_or(R10);
                self.put(result, a);
                match op {
                    Op::AddOverflows => with_source!(self; add result, b),
                    Op::SubOverflows => with_source!(self; sub result, b),
                    _ => self.multiply(result, b),
                }
                Condition::OVERFLOW
            }
            Op::FitsTag => {
                self.put(R11, a);
                asm!(self.code; add r11, r11);
                Condition::OVERFLOW.negated()
            }
            // With the operands swapped, "above" is false of NaN, as it must be.
            Op::FloatLt | Op::FloatLe => {
                self.compare_floats(b, a);
                if op == Op::FloatLt { Condition::ABOVE } else { Condition::BELOW.negated() }
            }
            Op::FloatEq => {
                self.compare_floats(a, b);
                asm!(self.code; setnp r10b; sete r11b; test r10b, r11b);
                Condition::EQUAL.negated()
            }
            Op::IsInt => {
                let a = self.general(a, R10);
                asm!(self.code; test Rb(a), 1);
                Condition::EQUAL.negated()
            }
            Op::IsObject => {
                self.test_tag(a, tags::REFERENCE, tags::REFERENCE_MASK);
                Condition::EQUAL
            }
            Op::IsFloat => {
                let (a, done) = (Location::Register(self.general(a, R10)), self.code.new_dynamic_label());
                self.test_tag(a, tags::FLOAT, tags::FLOAT_MASK);
                asm!(self.code; jz BYTE =>done);
                self.test_float_box(a);
                asm!(self.code; =>done);
                Condition::EQUAL
            }
            Op::StacksHaveRoom => {
                let done = self.code.new_dynamic_label();
                asm!(self.code
                    ; mov r11, [r15 + thread::STACK_TOP]; cmp r11, [r15 + thread::STACK_LIMIT]; jae BYTE =>done
                    ; cmp [r15 + thread::NATIVE_STACK_LIMIT], rsp; =>done);
                Condition::BELOW
            }
            Op::PollWanted => {
                asm!(self.code; test BYTE [r15 + thread::POLL], !thread::STRESS as i8);
                Condition::EQUAL.negated()
            }
            _ => unreachable!("`{}` is no test", op.name()),
        }
    }

    /// NaN sets parity, and looks both equal and below.
    fn compare_floats(&mut self, a: Location, b: Location) {
        let a = self.sse(a);
        with_float_source!(self; ucomisd a => b);
    }

    fn compare(&mut self, a: Location, b: Location, condition: Condition, swapped: Condition) -> Condition {
        if immediate(a).is_some() && immediate(b).is_none() {
            return self.compare(b, a, swapped, condition);
        }
        if let (Location::Slot(slot), Some(n)) = (a, immediate(b)) {
            with_address!(self, Address::at(RBP, slot_offset(slot)); (cmp QWORD) (, n));
            return condition;
        }
        let a = self.general(a, R10);
        if immediate(b) == Some(0) {
            asm!(self.code; test Rq(a), Rq(a))
        } else {
            with_source!(self; cmp a, b)
        }
        condition
    }

    fn test_between(&mut self, a: Location, start: Location, end: Location) -> Condition {
        if let (Some(start), Some(end)) = (immediate(start), immediate(end))
            && let (Some(negated), Some(count @ 0..)) = (start.checked_neg(), end.checked_sub(start))
        {
            if start != 0 {
                self.add_constant(R11, a, negated);
            }
            let distance = if start == 0 { a } else { Location::Register(R11) };
            return self.compare(distance, Location::Constant(count as u64), Condition::BELOW, Condition::ABOVE);
        }
        let (a, done) = (self.general(a, R10), self.code.new_dynamic_label());
        // Each way to `done` leaves "greater" only if the number is in the range.
        self.put(R11, end);
        asm!(self.code; cmp r11, Rq(a); jle BYTE =>done);
        with_source!(self; cmp a, start);
        asm!(self.code; setge r11b; test r11b, r11b; =>done);
        Condition::GREATER
    }

    /// Looks for `base` among the record's ancestors, at the depth of `base`.
    fn test_extends(&mut self, record: Location, base: Location) -> Condition {
        use record_table::{ANCESTORS, DEPTH, SCALE};
        let [too_shallow, done] = [(); 2].map(|()| self.code.new_dynamic_label());
        self.put(R10, record);
        self.put(R11, base);
        asm!(self.code
            ; cmp r10, r11; je BYTE =>done
            ; imul r10, r10, SCALE as i32; add r10, [r15 + thread::RECORDS]
            ; imul r11, r11, SCALE as i32; add r11, [r15 + thread::RECORDS]
            ; mov r11d, [r11 + DEPTH]; cmp r11d, [r10 + DEPTH]; jae BYTE =>too_shallow
            ; mov r10, [r10 + ANCESTORS]; mov r10d, [r10 + r11 * 4]);
        with_source!(self; cmp R10, base);
        asm!(self.code; jmp BYTE =>done; =>too_shallow; or r11d, 1; =>done);
        Condition::EQUAL
    }

    /// Equal if `value` has the tag. Leaves it without the tag in `r11`.
    pub(super) fn test_tag(&mut self, value: Location, tag: u64, mask: u64) {
        self.add_constant(R11, value, -(tag as i32));
        asm!(self.code; test r11b, mask as i8);
    }

    /// Equal if `value` is a boxed float.
    pub(super) fn test_float_box(&mut self, value: Location) {
        let done = self.code.new_dynamic_label();
        self.test_tag(value, tags::REFERENCE, tags::REFERENCE_MASK);
        let offset = header::LAYOUT_OFFSET + tags::REFERENCE as i32;
        asm!(self.code; jnz BYTE =>done; movzx r11d, WORD [r11 + offset]; cmp r11d, i32::from(tags::FLOAT_BOX_LAYOUT); =>done);
    }

    /// `expected` is a constant that fits the field, and is not negative.
    fn test_field(&mut self, field: FieldId, object: Location, expected: Location) -> Condition {
        let (descr, object) = (&self.context.descrs[field], self.general(object, R10));
        let (address, n) = (Address::at(object, descr.offset), immediate(expected).expect("lowering checked it"));
        match descr.storage {
            Storage::U8 => with_address!(self, address; (cmp BYTE) (, n as i8)),
            // A 16-bit immediate stalls the decoder.
            Storage::U16 => with_address!(self, address; (movzx r11d, WORD) (; cmp r11d, n)),
            Storage::U32 | Storage::Record => with_address!(self, address; (cmp DWORD) (, n)),
            _ => with_address!(self, address; (cmp QWORD) (, n)),
        }
        Condition::EQUAL
    }
}
