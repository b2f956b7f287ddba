//! The General Decimal Arithmetic, on plain data. Invariant: nothing here touches the heap or fails. What goes wrong is
//! a bit of a [`Status`], and the result is then what the specification gives when that is not trapped.

#![forbid(unsafe_code)]

mod basic;
mod coefficient;
mod converting;
pub mod format;
mod ordering;
mod powers;
mod rescaling;
mod rounding;
mod text;

pub use coefficient::Coefficient;
pub use rounding::Rounding;

pub const MAX_PRECISION: i64 = 999_999_999_999_999_999;
pub const MAX_EXPONENT: i64 = MAX_PRECISION;
const MAX_DIGITS: i64 = 1_000_000_000;
/// Any heap has room for so many.
const FEW_DIGITS: i64 = 10_000;
/// Working on a number, or showing it, takes up to so many bytes for each digit.
const BYTES_PER_DIGIT: usize = 8;

/// Whether a result of so many digits is refused, before it is computed.
#[inline]
fn is_too_long(digits: i64) -> bool {
    digits > FEW_DIGITS && (digits > MAX_DIGITS || digits as usize * BYTES_PER_DIGIT > sidewinder_gc::max_size())
}

pub type Status = u32;

/// The signals come first, in the order in which they take precedence.
pub mod status {
    use super::Status;

    pub const INVALID: Status = 1;
    pub const FLOAT_OPERATION: Status = 1 << 1;
    pub const DIVISION_BY_ZERO: Status = 1 << 2;
    pub const OVERFLOW: Status = 1 << 3;
    pub const UNDERFLOW: Status = 1 << 4;
    pub const SUBNORMAL: Status = 1 << 5;
    pub const INEXACT: Status = 1 << 6;
    pub const ROUNDED: Status = 1 << 7;
    pub const CLAMPED: Status = 1 << 8;
    pub const SIGNALS: Status = (1 << 9) - 1;

    pub const BAD_SYNTAX: Status = 1 << 9;
    pub const DIVISION_IMPOSSIBLE: Status = 1 << 10;
    pub const DIVISION_UNDEFINED: Status = 1 << 11;
    /// Each of these signals [`INVALID`].
    pub const CONDITIONS: Status = INVALID | BAD_SYNTAX | DIVISION_IMPOSSIBLE | DIVISION_UNDEFINED;

    pub const NO_MEMORY: Status = 1 << 12;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Finite,
    Infinite,
    Quiet,
    Signaling,
}

/// Unless it is finite its exponent is zero, and its coefficient is zero or a NaN's payload.
#[derive(Clone)]
pub struct Number {
    pub kind: Kind,
    pub is_negative: bool,
    pub coefficient: Coefficient,
    pub exponent: i64,
}

impl Number {
    #[inline]
    pub fn finite(is_negative: bool, coefficient: Coefficient, exponent: i64) -> Number {
        Number { kind: Kind::Finite, is_negative, coefficient, exponent }
    }

    #[inline]
    pub fn integer(n: i64) -> Number {
        Number::finite(n < 0, n.unsigned_abs().into(), 0)
    }

    pub fn special(kind: Kind, is_negative: bool) -> Number {
        Number { kind, is_negative, coefficient: Coefficient::ZERO, exponent: 0 }
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        self.kind == Kind::Finite
    }

    pub fn is_infinite(&self) -> bool {
        self.kind == Kind::Infinite
    }

    #[inline]
    pub fn is_nan(&self) -> bool {
        matches!(self.kind, Kind::Quiet | Kind::Signaling)
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.is_finite() && self.coefficient.is_zero()
    }

    /// The exponent of its first digit.
    #[inline]
    pub fn adjusted(&self) -> i64 {
        self.exponent + self.coefficient.digits() - 1
    }

    pub fn with_sign(&self, is_negative: bool) -> Number {
        Number { is_negative, ..self.clone() }
    }
}

/// A context's settings, and what has been signaled under them.
#[derive(Clone, Copy)]
pub struct Calculator {
    pub precision: i64,
    pub min_exponent: i64,
    pub max_exponent: i64,
    pub rounding: Rounding,
    pub clamps: bool,
    pub status: Status,
}

impl Calculator {
    pub const WIDEST: Calculator = Calculator {
        precision: MAX_PRECISION,
        min_exponent: -MAX_EXPONENT,
        max_exponent: MAX_EXPONENT,
        rounding: Rounding::HalfEven,
        clamps: false,
        status: 0,
    };

    /// The least exponent of a subnormal number.
    pub fn tiny_exponent(&self) -> i64 {
        self.min_exponent - self.precision + 1
    }

    /// The greatest exponent of a number that uses the whole precision.
    pub fn top_exponent(&self) -> i64 {
        self.max_exponent - self.precision + 1
    }

    fn greatest_stored_exponent(&self) -> i64 {
        if self.clamps { self.top_exponent() } else { self.max_exponent }
    }

    pub fn is_subnormal(&self, a: &Number) -> bool {
        a.is_finite() && !a.is_zero() && a.adjusted() < self.min_exponent
    }

    #[cold]
    pub fn fail(&mut self, reason: Status) -> Number {
        self.status |= reason;
        Number::special(Kind::Quiet, false)
    }

    /// The result of any operation on these, if one of them is a NaN.
    fn propagate(&mut self, operands: &[&Number]) -> Option<Number> {
        let first = |kind| operands.iter().find(|operand| operand.kind == kind);
        let &nan = first(Kind::Signaling).or_else(|| first(Kind::Quiet))?;
        if nan.kind == Kind::Signaling {
            self.status |= status::INVALID;
        }
        Some(self.finish(Number { kind: Kind::Quiet, ..nan.clone() }))
    }
}
