//! Loads, stores with their barrier, and allocation.

use super::Emitter;
use super::operands::{Address, immediate, with_address};
use crate::x64::asm;
use crate::x64::location::{FIRST_XMM, Location, R10, R11, Register, SAFEPOINT_OFFSET, XMM15};
use crate::x64::lower::Barrier;
use crate::{FieldDescr, FieldId, Storage};
use dynasmrt::{DynasmApi, DynasmLabelApi};
use sidewinder_gc::raw::{CARD_SIZE, header, tags, thread};

impl Emitter<'_> {
    /// Of the field or item. It may use both scratch registers.
    fn address(&mut self, field: FieldId, base: Location, index: Option<Location>) -> Address {
        let (FieldDescr { offset, stride, .. }, base) = (self.context.descrs[field], self.general(base, R10));
        let fixed = |index| immediate(index)?.checked_mul(stride as i32)?.checked_add(offset);
        match index {
            None => Address::at(base, offset),
            Some(index) if let Some(offset) = fixed(index) => Address::at(base, offset),
            Some(index) => {
                let scale = 1 << stride.trailing_zeros().min(3);
                Address { base, offset, index: Some((self.multiple_of(index, stride / scale), scale)) }
            }
        }
    }

    /// A register that holds the product, which may be `r11`.
    fn multiple_of(&mut self, index: Location, factor: u32) -> Register {
        let index = self.general(index, R11);
        match factor {
            1 => return index,
            2 | 3 | 5 | 9 => {
                with_address!(self, Address { base: index, offset: 0, index: Some((index, factor - 1)) }; (lea r11,) ())
            }
            _ => asm!(self.code; imul r11, Rq(index), factor as i32),
        }
        R11
    }

    pub(super) fn load(&mut self, to: Register, field: FieldId, operands: &[Location]) {
        let address = self.address(field, operands[0], operands.get(1).copied());
        match self.context.descrs[field].storage {
            Storage::U8 => with_address!(self, address; (movzx Rd(to), BYTE) ()),
            Storage::I8 => with_address!(self, address; (movsx Rq(to), BYTE) ()),
            Storage::U16 => with_address!(self, address; (movzx Rd(to), WORD) ()),
            Storage::I16 => with_address!(self, address; (movsx Rq(to), WORD) ()),
            Storage::U32 | Storage::Record => with_address!(self, address; (mov Rd(to), DWORD) ()),
            Storage::I32 => with_address!(self, address; (movsxd Rq(to), DWORD) ()),
            Storage::F32 => {
                let to = to - FIRST_XMM;
                with_address!(self, address; (movss Rx(to), DWORD) (; cvtss2sd Rx(to), Rx(to)));
            }
            Storage::I64 | Storage::F64 | Storage::Value => self.load_word_at(to, address),
        }
    }

    pub(super) fn store(&mut self, field: FieldId, operands: &[Location], barrier: Barrier) {
        let (object, value, storage) = (operands[0], operands[operands.len() - 1], self.context.descrs[field].storage);
        let mut address = self.address(field, object, (operands.len() == 3).then(|| operands[1]));
        // The value may need `r11`.
        if address.index.is_some_and(|(index, _)| index == R11) && !matches!(value, Location::Register(_)) {
            with_address!(self, address; (lea r10,) ());
            address = Address::at(R10, 0);
        }
        let is_tested = matches!(barrier, Barrier::Unlikely | Barrier::Needed);
        let value = if is_tested { Location::Register(self.general(value, R11)) } else { value };
        match storage.size() {
            8 => self.store_word_at(address, value, R11),
            _ if storage == Storage::F32 => {
                self.put(FIRST_XMM + XMM15, value);
                with_address!(self, address; (cvtsd2ss xmm15, xmm15; movss DWORD) (, xmm15));
            }
            1 if let Location::Constant(bits) = value => with_address!(self, address; (mov BYTE) (, bits as i8)),
            4 if let Location::Constant(bits) = value => with_address!(self, address; (mov DWORD) (, bits as i32)),
            // A 16-bit immediate stalls the decoder.
            size => match (size, self.general(value, R11)) {
                (1, value) => with_address!(self, address; (mov BYTE) (, Rb(value))),
                (2, value) => with_address!(self, address; (mov WORD) (, Rw(value))),
                (_, value) => with_address!(self, address; (mov DWORD) (, Rd(value))),
            },
        }
        if barrier != Barrier::None {
            self.barrier(field, operands, value, barrier);
        }
    }

    /// Numbers are ruled out first, since an old object that only ever gets those is never remembered.
    fn barrier(&mut self, field: FieldId, operands: &[Location], value: Location, barrier: Barrier) {
        let (object, index) = (operands[0], (operands.len() == 3).then(|| operands[1]));
        let test_flag = move |emitter: &mut Emitter| {
            let object = emitter.general(object, R10);
            asm!(emitter.code; test BYTE [BYTE Rq(object) + header::FLAGS_OFFSET as i8], header::NEEDS_BARRIER as i8);
        };
        let (remember, back) = self.detour(move |emitter| {
            let done = emitter.code.new_dynamic_label();
            if barrier == Barrier::Unlikely {
                test_flag(emitter);
                asm!(emitter.code; jz =>done);
            }
            let address = emitter.address(field, object, index);
            with_address!(emitter, address; (lea r10,) ());
            // A large array always needs the barrier, and its card is usually dirty already. No other card ever is.
            if index.is_some() {
                asm!(emitter.code
                    ; mov r11, r10; shr r11, CARD_SIZE.ilog2() as i8; add r11, [r15 + thread::CARDS]
                    ; cmp BYTE [r11], 0; jne =>done);
            }
            emitter.put(R11, object);
            emitter.call_routine(emitter.context.routines.remember);
            asm!(emitter.code; =>done);
        });
        if barrier != Barrier::Certain {
            let value = self.general(value, R11);
            asm!(self.code; test Rb(value), tags::FLOAT_MASK as i8);
        }
        match barrier {
            Barrier::Unlikely => return asm!(self.code; jz =>remember; =>back),
            Barrier::Needed => asm!(self.code; jnz BYTE =>back),
            Barrier::Certain | Barrier::None => {}
        }
        test_flag(self);
        asm!(self.code; jnz =>remember; =>back);
    }

    /// Takes `size` bytes of the nursery, and writes each of `words` at its offset.
    pub(super) fn allocate(&mut self, result: Register, size: i32, words: &[(i32, u64)], safepoint: i32) {
        let (full, back) = self.detour(move |emitter| {
            asm!(emitter.code; mov QWORD [BYTE rbp + SAFEPOINT_OFFSET as i8], safepoint; mov r11d, size);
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
