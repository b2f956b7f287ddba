//! The content of a register. Invariant: its bits are always the real ones, whether or not the trace has a name for
//! them.

use crate::Frame;
use crate::data::Kind;
use sidewinder_backend::Ref;
use sidewinder_gc::Value;

/// It is two plain words, so that it travels in processor registers, and is never read in other pieces than it was
/// written in, which stalls.
#[derive(Clone, Copy)]
pub(crate) struct Held {
    pub bits: u64,
    /// Its name, and above that its kind, since registers are reused at other types.
    about: u64,
}

impl Held {
    #[inline(always)]
    pub fn constant(bits: u64, kind: Kind) -> Held {
        Held { bits, about: u64::from(Ref::NONE.to_bits()) | (kind as u64) << 32 }
    }

    #[inline(always)]
    pub fn int(bits: u64) -> Held {
        Held::constant(bits, Kind::Int)
    }

    /// Word by word, where a plain copy would be one wide load.
    #[inline(always)]
    pub fn copied(&self) -> Held {
        // SAFETY: it is a reference.
        Held { bits: self.bits, about: unsafe { std::ptr::read_volatile(&self.about) } }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        match self.about >> 32 & 3 {
            0 => Kind::Int,
            1 => Kind::Float,
            2 => Kind::Value,
            _ => Kind::Frame,
        }
    }

    /// The same content in the trace, or `Ref::NONE` if it would be the same on every run.
    #[inline(always)]
    pub fn name(self) -> Ref {
        Ref::from_bits(self.about as u32)
    }

    #[inline(always)]
    pub fn named(self, name: Ref) -> Held {
        Held { about: self.about >> 32 << 32 | u64::from(name.to_bits()), ..self }
    }

    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.name() == Ref::NONE
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: jitcode is well typed, and the machine roots its live registers.
        unsafe { Value::from_bits(self.bits) }
    }

    #[inline(always)]
    pub fn frame(self) -> Frame {
        // SAFETY: jitcode is well typed.
        unsafe { Frame::from_word(self.bits) }
    }
}

impl From<Value> for Held {
    #[inline(always)]
    fn from(value: Value) -> Held {
        Held::constant(value.bits(), Kind::Value)
    }
}
