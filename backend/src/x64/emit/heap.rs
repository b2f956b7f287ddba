//! Loads, stores with their barrier, and allocation.

use super::Emitter;
use super::operands::immediate;
use crate::x64::asm;
use crate::x64::location::{Location, R10, R11, Register, SAFEPOINT_OFFSET};
use crate::x64::lower::Barrier;
use crate::{FieldId, Storage};
use dynasmrt::{DynasmApi, DynasmLabelApi};
use sidewinder_gc::raw::{header, tags, thread};

impl Emitter<'_> {
    /// A register, which may be `r10`, and an offset that address the field or item. Leaves `r11` free.
    fn address(&mut self, field: FieldId, object: Location, index: Option<Location>) -> (u8, i32) {
        let (descr, object) = (&self.context.descrs[field], self.general(object, R10));
        let size = descr.storage.size() as i32;
        let fixed =
            index.map_or(Some(0), immediate).and_then(|index| index.checked_mul(size)?.checked_add(descr.offset));
        let (None, Some(index)) = (fixed, index) else { return (object, fixed.unwrap_or(descr.offset)) };
        let index = self.general(index, R11);
        match size {
            1 => asm!(self.code; lea r10, [Rq(object) + Rq(index)]),
            2 => asm!(self.code; lea r10, [Rq(object) + Rq(index) * 2]),
            4 => asm!(self.code; lea r10, [Rq(object) + Rq(index) * 4]),
            _ => asm!(self.code; lea r10, [Rq(object) + Rq(index) * 8]),
        }
        (R10, descr.offset)
    }

    pub(super) fn load(&mut self, to: Register, field: FieldId, operands: &[Location]) {
        let descr = &self.context.descrs[field];
        if let (Storage::Value | Storage::I64, &[object, Location::Register(index)]) = (descr.storage, operands) {
            let object = self.general(object, R10);
            return asm!(self.code; mov Rq(to), [Rq(object) + Rq(index) * 8 + descr.offset]);
        }
        let (base, offset) = self.address(field, operands[0], operands.get(1).copied());
        match descr.storage {
            Storage::U8 => asm!(self.code; movzx Rd(to), BYTE [Rq(base) + offset]),
            Storage::I8 => asm!(self.code; movsx Rq(to), BYTE [Rq(base) + offset]),
            Storage::U16 => asm!(self.code; movzx Rd(to), WORD [Rq(base) + offset]),
            Storage::I16 => asm!(self.code; movsx Rq(to), WORD [Rq(base) + offset]),
            Storage::U32 => asm!(self.code; mov Rd(to), DWORD [Rq(base) + offset]),
            Storage::I32 => asm!(self.code; movsxd Rq(to), DWORD [Rq(base) + offset]),
            Storage::I64 | Storage::F64 | Storage::Value => self.load_word(to, base, offset),
        }
    }

    pub(super) fn store(&mut self, field: FieldId, operands: &[Location], barrier: Barrier) {
        let (object, value) = (operands[0], operands[operands.len() - 1]);
        let (base, offset) = self.address(field, object, (operands.len() == 3).then(|| operands[1]));
        match self.context.descrs[field].storage.size() {
            8 => self.store_word(base, offset, value, R11),
            size => match (size, self.general(value, R11)) {
                (1, value) => asm!(self.code; mov BYTE [Rq(base) + offset], Rb(value)),
                (2, value) => asm!(self.code; mov WORD [Rq(base) + offset], Rw(value)),
                (_, value) => asm!(self.code; mov DWORD [Rq(base) + offset], Rd(value)),
            },
        }
        if barrier != Barrier::None {
            self.barrier(object, value, barrier);
        }
    }

    /// Numbers are ruled out first, since an old object that only ever gets those is never remembered.
    fn barrier(&mut self, object: Location, value: Location, barrier: Barrier) {
        let test_flag = move |emitter: &mut Emitter| {
            let object = emitter.general(object, R10);
            asm!(emitter.code; test BYTE [BYTE Rq(object) + header::FLAGS_OFFSET as i8], header::NEEDS_BARRIER as i8);
        };
        let (remember, back) = self.detour(move |emitter| {
            let done = emitter.code.new_dynamic_label();
            test_flag(emitter);
            asm!(emitter.code; jz =>done);
            emitter.put(R11, object);
            emitter.call_routine(emitter.context.routines.remember);
            asm!(emitter.code; =>done);
        });
        let value = self.general(value, R11);
        asm!(self.code; test Rb(value), tags::FLOAT_MASK as i8);
        if barrier == Barrier::Unlikely {
            asm!(self.code; jz =>remember);
        } else {
            asm!(self.code; jnz BYTE =>back);
            test_flag(self);
            asm!(self.code; jnz =>remember);
        }
        asm!(self.code; =>back);
    }

    /// Takes `size` bytes of the nursery, and writes each of `words` at its offset.
    pub(super) fn allocate(&mut self, result: Register, size: i32, words: &[(i32, u64)], safepoint: i32) {
        let (full, back) = self.detour(move |emitter| {
            asm!(emitter.code; mov DWORD [rbp + SAFEPOINT_OFFSET], safepoint; mov r11d, size);
            emitter.call_routine(emitter.context.routines.allocate);
            emitter.put(result, Location::Register(R11));
        });
        asm!(self.code
            ; mov r11, [r15 + thread::NURSERY_NEXT]; lea r10, [r11 + size]; cmp r10, [r15 + thread::NURSERY_LIMIT]; ja =>full
            ; mov [r15 + thread::NURSERY_NEXT], r10; lea Rq(result), [r11 + tags::REFERENCE as i32]; =>back);
        for &(offset, bits) in words {
            self.store_word(result, offset + header::FLAGS_OFFSET, Location::Constant(bits), R11);
        }
    }
}
