//! Operations that are one instruction or two in a trace, and that Rust spells in ways which traced code cannot.

use crate::hints::intrinsics;
use crate::jitcode::Intrinsic;
use crate::stage;
use sidewinder_backend::Op;

intrinsics! {
    /// `(start..end).contains(&n)`, with one guard.
    pub fn in_range[](n: i64, start: i64, end: i64) -> bool { (start..end).contains(&n) } staged {
        stage::intrinsic(Intrinsic::Between, &[n.words(), start.words(), end.words()])
    }

    /// The upper half of the 128-bit product.
    pub fn multiply_high[](a: i64, b: i64) -> i64 { ((i128::from(a) * i128::from(b)) >> 64) as i64 } staged {
        stage::binary(Op::IntMulHigh, a, b)
    }

    /// The upper half of the 128-bit product.
    pub fn multiply_high_unsigned[](a: u64, b: u64) -> u64 { ((u128::from(a) * u128::from(b)) >> 64) as u64 } staged {
        stage::binary(Op::UintMulHigh, a, b)
    }
}
