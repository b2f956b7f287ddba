//! Which bits of an integer are known. Invariant: no bit is in both masks.

use super::range::Range;

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub(super) struct Bits {
    pub zeros: u64,
    pub ones: u64,
}

const SIGN: u64 = 1 << 63;

fn low_mask(count: u32) -> u64 {
    1_u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}

impl Bits {
    /// The bits of `n` that `mask` selects.
    pub fn some_of(n: i64, mask: u64) -> Bits {
        Bits { zeros: !n as u64 & mask, ones: n as u64 & mask }
    }

    /// All the numbers of a range share the leading bits that its ends share.
    pub fn of_range(Range { min, max }: Range) -> Bits {
        Bits::some_of(min, !low_mask(64 - (min ^ max).leading_zeros()))
    }

    pub fn unknown(self) -> u64 {
        !(self.zeros | self.ones)
    }

    pub fn range(self) -> Range {
        let unknown = self.unknown();
        Range { min: (self.ones | unknown & SIGN) as i64, max: (self.ones | unknown & !SIGN) as i64 }
    }

    /// What is known from both. `None` if no number fits both.
    pub fn merge(self, other: Bits) -> Option<Bits> {
        Some(Bits { zeros: self.zeros | other.zeros, ones: self.ones | other.ones })
            .filter(|all| all.zeros & all.ones == 0)
    }

    pub fn not(self) -> Bits {
        Bits { zeros: self.ones, ones: self.zeros }
    }

    pub fn and(self, other: Bits) -> Bits {
        Bits { zeros: self.zeros | other.zeros, ones: self.ones & other.ones }
    }

    pub fn or(self, other: Bits) -> Bits {
        self.not().and(other.not()).not()
    }

    pub fn xor(self, other: Bits) -> Bits {
        Bits::some_of((self.ones ^ other.ones) as i64, !(self.unknown() | other.unknown()))
    }

    /// A bit of the sum is known if its two addends are, and the least and the greatest sum carry alike into it.
    pub fn add(self, other: Bits) -> Bits {
        let (least, greatest) = (self.ones.wrapping_add(other.ones), (!self.zeros).wrapping_add(!other.zeros));
        Bits::some_of(least as i64, !(self.unknown() | other.unknown() | least ^ greatest))
    }

    pub fn subtract(self, other: Bits) -> Bits {
        self.not().add(other).not()
    }

    /// The low bits of a product depend only on the low bits of its factors, and their trailing zeros add up.
    pub fn multiply(self, other: Bits) -> Bits {
        let known = (self.unknown() | other.unknown()).trailing_zeros();
        let zeros = self.zeros.trailing_ones() + other.zeros.trailing_ones();
        Bits::some_of(self.ones.wrapping_mul(other.ones) as i64, low_mask(known.max(zeros)))
    }

    /// For an operation that only moves and copies bits, or makes them zero.
    pub fn rearranged(self, operation: impl Fn(u64) -> u64) -> Bits {
        Bits { zeros: !operation(!self.zeros), ones: operation(self.ones) }
    }
}
