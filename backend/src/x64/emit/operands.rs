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

/// The same for an SSE or AVX instruction, whose other operands are numbers within that class.
macro_rules! with_float_source {
    ($emitter:expr; $op:ident $($register:expr),+ => $source:expr) => {
        match $source {
            Location::Register(source) => {
                asm!($emitter.code; $op $(Rx($register),)+ Rx(source - $crate::x64::location::FIRST_XMM))
            }
            Location::Slot(slot) => {
                asm!($emitter.code; $op $(Rx($register),)+ QWORD [rbp + $crate::x64::location::slot_offset(slot)])
            }
            Location::Constant(bits) => {
                let constant = $emitter.constant(bits);
                asm!($emitter.code; $op $(Rx($register),)+ QWORD [=>constant]);
            }
        }
    };
}
pub(super) use with_float_source;

/// A memory operand: a base, an offset, and perhaps an index with its scale.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub base: u8,
    pub offset: i32,
    pub index: Option<(u8, u32)>,
}

impl Address {
    pub fn at(base: u8, offset: i32) -> Address {
        Address { base, offset, index: None }
    }
}

/// Writes an instruction with the address between its two parts.
macro_rules! with_address {
    ($emitter:expr, $address:expr; ($($before:tt)*) ($($after:tt)*)) => {{
        let $crate::x64::emit::operands::Address { base, offset, index } = $address;
        match (index, i8::try_from(offset)) {
            (None, Ok(near)) => asm!($emitter.code; $($before)* [BYTE Rq(base) + near] $($after)*),
            (None, _) => asm!($emitter.code; $($before)* [Rq(base) + offset] $($after)*),
            (Some((index, 1)), _) => asm!($emitter.code; $($before)* [Rq(base) + Rq(index) + offset] $($after)*),
            (Some((index, 2)), _) => asm!($emitter.code; $($before)* [Rq(base) + Rq(index) * 2 + offset] $($after)*),
            (Some((index, 4)), _) => asm!($emitter.code; $($before)* [Rq(base) + Rq(index) * 4 + offset] $($after)*),
            (Some((index, _)), Ok(near)) => {
                asm!($emitter.code; $($before)* [BYTE Rq(base) + Rq(index) * 8 + near] $($after)*)
            }
            (Some((index, _)), _) => asm!($emitter.code; $($before)* [Rq(base) + Rq(index) * 8 + offset] $($after)*),
        }
    }};
}
pub(super) use with_address;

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
            (Some(to), Location::Constant(_)) => with_float_source!(self; movsd to => from),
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
        self.load_word_at(to, Address::at(base, offset));
    }

    pub(super) fn load_word_at(&mut self, to: Register, address: Address) {
        match xmm(to) {
            Some(to) => with_address!(self, address; (movsd Rx(to), QWORD) ()),
            None => with_address!(self, address; (mov Rq(to),) ()),
        }
    }

    pub(super) fn store_word(&mut self, base: u8, offset: i32, from: Location, scratch: Register) {
        self.store_word_at(Address::at(base, offset), from, scratch);
    }

    pub(super) fn store_word_at(&mut self, address: Address, from: Location, scratch: Register) {
        match from {
            _ if let Some(n) = immediate(from) => with_address!(self, address; (mov QWORD) (, n)),
            Location::Register(from) if let Some(from) = xmm(from) => {
                with_address!(self, address; (movsd QWORD) (, Rx(from)))
            }
            _ => {
                let from = self.general(from, scratch);
                with_address!(self, address; (mov) (, Rq(from)));
            }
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
