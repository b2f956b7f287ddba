//! Moving words between registers, memory and constants. None of this changes the flags.

use super::Emitter;
use crate::x64::asm;
use crate::x64::location::{FIRST_XMM, Location, R10, RBP, Register, XMM15, slot_offset};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

/// The constant, if an instruction can hold it.
pub(super) fn immediate(location: Location) -> Option<i32> {
    if let Location::Constant(bits) = location { i32::try_from(bits.cast_signed()).ok() } else { None }
}

/// The number of an SSE register within its class.
pub(super) fn xmm(register: Register) -> Option<u8> {
    register.checked_sub(FIRST_XMM)
}

/// Writes `$op $target, source` for a source of the general class, wherever it is. A big constant goes through `r11`.
macro_rules! with_source {
    ($emitter:expr; $op:ident $target:expr, $source:expr) => {{
        let (target, source): (u8, Location) = ($target, $source);
        match (source, $crate::x64::emit::operands::immediate(source)) {
            (_, Some(n)) if let Ok(small) = i8::try_from(n) => asm!($emitter.code; $op Rq(target), BYTE small as _),
            (_, Some(n)) => asm!($emitter.code; $op Rq(target), n),
            (Location::Slot(slot), _) => asm!($emitter.code; $op Rq(target), [rbp + $crate::x64::location::slot_offset(slot)]),
            _ => {
                let source = $emitter.general(source, $crate::x64::location::R11);
                asm!($emitter.code; $op Rq(target), Rq(source));
            }
        }
    }};
}
pub(super) use with_source;

/// The same for an SSE instruction, whose target is a number within that class.
macro_rules! with_float_source {
    ($emitter:expr; $op:ident $target:expr, $source:expr) => {{
        let target: u8 = $target;
        match $source {
            Location::Register(source) => asm!($emitter.code; $op Rx(target), Rx(source - $crate::x64::location::FIRST_XMM)),
            Location::Slot(slot) => asm!($emitter.code; $op Rx(target), QWORD [rbp + $crate::x64::location::slot_offset(slot)]),
            Location::Constant(bits) => {
                let constant = $emitter.constant(bits);
                asm!($emitter.code; $op Rx(target), QWORD [=>constant]);
            }
        }
    }};
}
pub(super) use with_float_source;

impl Emitter<'_> {
    /// The label of a word that holds `bits`.
    pub(super) fn constant(&mut self, bits: u64) -> DynamicLabel {
        *self.constants.entry(bits).or_insert_with(|| self.code.new_dynamic_label())
    }

    /// Any place to any other, whatever their classes. May use `r10`.
    pub(super) fn copy(&mut self, to: Location, from: Location) {
        match to {
            Location::Register(register) => self.put(register, from),
            Location::Slot(slot) => self.store_word(RBP, slot_offset(slot), from, R10),
            Location::Constant(_) => unreachable!("nothing is moved into a constant"),
        }
    }

    pub(super) fn put(&mut self, to: Register, from: Location) {
        match (xmm(to), from) {
            (_, Location::Register(from)) if from == to => {}
            (_, Location::Slot(slot)) => self.load_word(to, RBP, slot_offset(slot)),
            (Some(to), Location::Register(from)) if let Some(from) = xmm(from) => {
                asm!(self.code; movaps Rx(to), Rx(from))
            }
            (Some(to), Location::Register(from)) => asm!(self.code; movq Rx(to), Rq(from)),
            (Some(to), Location::Constant(_)) => with_float_source!(self; movsd to, from),
            (None, Location::Register(from)) if let Some(from) = xmm(from) => asm!(self.code; movq Rq(to), Rx(from)),
            (None, Location::Register(from)) => asm!(self.code; mov Rq(to), Rq(from)),
            (None, Location::Constant(bits)) if let Ok(small) = u32::try_from(bits) => {
                asm!(self.code; mov Rd(to), small.cast_signed())
            }
            (None, Location::Constant(bits)) => asm!(self.code; mov Rq(to), QWORD bits.cast_signed()),
        }
    }

    /// A general register that holds the word, which is `scratch` if it was not in one.
    pub(super) fn general(&mut self, location: Location, scratch: Register) -> u8 {
        match location {
            Location::Register(register) if xmm(register).is_none() => register,
            _ => {
                self.put(scratch, location);
                scratch
            }
        }
    }

    /// The number of an SSE register that holds the float, which may be the scratch one.
    pub(super) fn sse(&mut self, location: Location) -> u8 {
        if let Location::Register(register) = location {
            return register - FIRST_XMM;
        }
        self.put(FIRST_XMM + XMM15, location);
        XMM15
    }

    pub(super) fn load_word(&mut self, to: Register, base: u8, offset: i32) {
        match xmm(to) {
            Some(to) => asm!(self.code; movsd Rx(to), QWORD [Rq(base) + offset]),
            None if let Ok(near) = i8::try_from(offset) => asm!(self.code; mov Rq(to), [BYTE Rq(base) + near]),
            None => asm!(self.code; mov Rq(to), [Rq(base) + offset]),
        }
    }

    pub(super) fn store_word(&mut self, base: u8, offset: i32, from: Location, scratch: Register) {
        if let Some(n) = immediate(from) {
            return asm!(self.code; mov QWORD [Rq(base) + offset], n);
        } else if let Location::Register(register) = from
            && let Some(from) = xmm(register)
        {
            return asm!(self.code; movsd QWORD [Rq(base) + offset], Rx(from));
        }
        let from = self.general(from, scratch);
        match i8::try_from(offset) {
            Ok(near) => asm!(self.code; mov [BYTE Rq(base) + near], Rq(from)),
            Err(_) => asm!(self.code; mov [Rq(base) + offset], Rq(from)),
        }
    }

    pub(super) fn add_constant(&mut self, to: Register, from: Location, n: i32) {
        let from = self.general(from, to);
        match i8::try_from(n) {
            Ok(small) => asm!(self.code; lea Rq(to), [BYTE Rq(from) + small]),
            Err(_) => asm!(self.code; lea Rq(to), [Rq(from) + n]),
        }
    }
}
