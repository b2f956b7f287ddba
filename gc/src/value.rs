//! The word. Invariant: equal floats have equal bits unless both are boxed, because a float that fits is never boxed.
//!
//! | low bits | meaning |
//! |---|---|
//! | `..1` | a 63-bit int |
//! | `.10` | a float whose exponent is tiny, moderate or huge: zero, 2^-127 to 2^129, infinity and NaN all fit |
//! | `100` | a reference, which is its object's address plus four |
//! | `000` | an immediate: null, a constant that the guest defines, or inside the toolkit, a [`Record`](crate::Record) |
//!
//! References carry the tag, and not immediates, so that zeroed memory is null and one test tells a reference.

use crate::record::table;
use crate::{Object, object};
use std::fmt;
use std::marker::PhantomData;

/// The encoding, for code generators.
pub mod tags {
    pub const REFERENCE: u64 = 0b100;
    pub const REFERENCE_MASK: u64 = 0b111;
    pub const FLOAT: u64 = 0b10;
    pub const FLOAT_MASK: u64 = 0b11;
    /// Added to a float's bits, this clears the second and third exponent bits of every magnitude that fits.
    pub const FLOAT_BIAS: u64 = 128 << 52;
    /// Rotating left by this brings those two bits into the tag.
    pub const FLOAT_ROTATION: u32 = 4;
    pub const FLOAT_BOX_LAYOUT: u16 = <super::FloatBox as crate::Handle>::LAYOUT_ID;
    /// From the reference to a boxed float, to its number.
    pub const FLOAT_BOX_OFFSET: i32 = super::FloatBox::FIELD_NUMBER.offset;
}

/// An int, a float, a reference or an immediate. `==` compares bits; see also [`Value::is`].
#[derive(Clone, Copy, PartialEq, Eq, Default)]
#[repr(transparent)]
pub struct Value(u64, PhantomData<*const ()>);

#[object]
struct FloatBox {
    #[immutable]
    number: f64,
}

impl Value {
    /// What zeroed memory holds.
    pub const NULL: Value = Value::immediate(0);
    /// The greatest int that is a word.
    pub const MAX_INT: i64 = i64::MAX >> 1;
    /// The least.
    pub const MIN_INT: i64 = i64::MIN >> 1;

    /// A constant that needs no object, such as a guest's `true`. Number 0 is [`Value::NULL`].
    ///
    /// # Panics
    /// From 2^27 on, which are the collector's own.
    pub const fn immediate(number: u32) -> Value {
        assert!(number < table::FIRST_WORD >> 3, "an immediate's number is below 2^27");
        Value((number as u64) << 3, PhantomData)
    }

    /// # Safety
    /// If `bits` has the reference tag, it refers to a live object of this thread's heap.
    #[doc(hidden)]
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        Value(bits, PhantomData)
    }

    /// A reference's bits change when its object moves.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// It always fits.
    #[inline(always)]
    pub const fn from_i32(n: i32) -> Value {
        Value::from_small_i64(n as i64)
    }

    /// `None` if `n` needs all 64 bits.
    #[inline(always)]
    pub const fn from_i64(n: i64) -> Option<Value> {
        match n.checked_add(n) {
            Some(doubled) => Some(Value(doubled as u64 | 1, PhantomData)),
            None => None,
        }
    }

    /// For a number that is known to fit, such as a length. Any other gives some int.
    #[inline(always)]
    pub const fn from_small_i64(n: i64) -> Value {
        Value((n << 1) as u64 | 1, PhantomData)
    }

    /// May allocate, but never collects.
    #[inline(always)]
    pub fn from_f64(x: f64) -> Value {
        let rotated = x.to_bits().wrapping_add(tags::FLOAT_BIAS).rotate_left(tags::FLOAT_ROTATION);
        if rotated & tags::FLOAT_MASK == 0 { Value(rotated | tags::FLOAT, PhantomData) } else { box_float(x) }
    }

    /// Whether it is [`Value::NULL`].
    #[inline(always)]
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    /// `None` unless it is an int.
    #[inline(always)]
    pub const fn int(self) -> Option<i64> {
        if self.0 & 1 != 0 { Some(self.0 as i64 >> 1) } else { None }
    }

    /// Boxed or not.
    #[inline(always)]
    pub fn is_float(self) -> bool {
        self.float().is_some()
    }

    /// `None` unless it is a float, boxed or not.
    #[inline(always)]
    pub fn float(self) -> Option<f64> {
        let rotated = self.0.wrapping_sub(tags::FLOAT);
        if rotated & tags::FLOAT_MASK == 0 {
            return Some(f64::from_bits(rotated.rotate_right(tags::FLOAT_ROTATION).wrapping_sub(tags::FLOAT_BIAS)));
        }
        FloatBox::of(self).map(FloatBox::number)
    }

    /// The object referred to. A boxed float is one too, so ask for [`Value::float`] first where that matters.
    #[inline(always)]
    pub fn object(self) -> Option<Object> {
        // SAFETY: a value with the reference tag refers to a live object.
        (self.0 & tags::REFERENCE_MASK == tags::REFERENCE).then(|| unsafe { Object::from_bits(self.0) })
    }

    #[inline(always)]
    pub(crate) fn is_traced(self) -> bool {
        is_traced(self.0)
    }

    /// Identity. Floats go by their bits, boxed or not, since compiled code boxes them when it pleases.
    #[inline(always)]
    pub fn is(self, other: Value) -> bool {
        self == other
            || FloatBox::of(self)
                .zip(FloatBox::of(other))
                .is_some_and(|(a, b)| a.number().to_bits() == b.number().to_bits())
    }
}

/// Whether a value with these bits is something that can be freed: a reference, or a record that was made at run time.
#[inline(always)]
pub fn is_traced(bits: u64) -> bool {
    bits & tags::REFERENCE_MASK == tags::REFERENCE || table::is_dynamic(bits)
}

#[cold]
#[inline(never)]
fn box_float(x: f64) -> Value {
    FloatBox::new(x).value()
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.int(), self.float(), self.object()) {
            (Some(n), ..) => write!(f, "{n}"),
            (_, Some(x), _) => write!(f, "{x:?}"),
            (.., Some(object)) => write!(f, "{}@{:#x}", object.layout().name, self.0),
            _ => write!(f, "immediate({})", self.0 >> 3),
        }
    }
}
