//! Intervals of integers. Invariant: an interval contains every value that its integer can have, wrapping included.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Range {
    pub min: i64,
    pub max: i64,
}

/// An interval of the exact results of an operation, which may not fit in 64 bits.
#[derive(Clone, Copy)]
pub(super) struct Exact(i128, i128);

impl Range {
    pub const ALL: Range = Range { min: i64::MIN, max: i64::MAX };
    pub const FLAG: Range = Range { min: 0, max: 1 };
    pub const TAGGED: Range = Range { min: sidewinder_gc::Value::MIN_INT, max: sidewinder_gc::Value::MAX_INT };

    pub const fn of(n: i64) -> Range {
        Range { min: n, max: n }
    }

    pub const fn up_to(max: i64) -> Range {
        Range { min: 0, max }
    }

    /// Of an integer with this many bits, which is fewer than 64.
    pub const fn of_width(bits: usize, signed: bool) -> Range {
        if signed { Range { min: -1 << (bits - 1), max: (1 << (bits - 1)) - 1 } } else { Range::up_to((1 << bits) - 1) }
    }

    pub fn is_within(self, other: Range) -> bool {
        other.min <= self.min && self.max <= other.max
    }

    /// `None` if they have nothing in common.
    pub fn intersect(self, other: Range) -> Option<Range> {
        Some(Range { min: self.min.max(other.min), max: self.max.min(other.max) })
            .filter(|range| range.min <= range.max)
    }

    /// Whether each of its numbers is below each of the other's, or none is below any.
    pub fn is_below(self, other: Range) -> Option<bool> {
        (self.max < other.min || self.min >= other.max).then_some(self.max < other.min)
    }

    /// How many bits its numbers take, without their sign.
    pub fn magnitude(self) -> u32 {
        64 - (self.min ^ self.min >> 63 | self.max ^ self.max >> 63).leading_zeros()
    }

    /// By a positive divisor of at most `divisor`.
    pub fn remainder(self, divisor: i64) -> Range {
        Range { min: self.min.clamp(1 - divisor, 0), max: self.max.clamp(0, divisor - 1) }
    }

    /// For an operation whose extremes are at the corners.
    pub fn combine(self, other: Range, operation: impl Fn(i128, i128) -> i128) -> Exact {
        let corners = [(self.min, other.min), (self.min, other.max), (self.max, other.min), (self.max, other.max)];
        let [a, b, c, d] = corners.map(|(a, b)| operation(a.into(), b.into()));
        Exact(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// Holds every bitwise combination of the two.
    pub fn bitwise(self, other: Range) -> Range {
        let max = (u64::MAX >> 1 >> (63 - self.magnitude().max(other.magnitude()))) as i64;
        Range { min: if self.min < 0 || other.min < 0 { !max } else { 0 }, max }
    }
}

impl Exact {
    pub fn fits(self) -> bool {
        self.0 >= i64::MIN.into() && self.1 <= i64::MAX.into()
    }

    pub fn wrapped(self) -> Range {
        if self.fits() { self.clamped() } else { Range::ALL }
    }

    /// For when a guard has ruled out overflow.
    pub fn clamped(self) -> Range {
        let clamp = |n: i128| n.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Range { min: clamp(self.0), max: clamp(self.1) }
    }
}
