//! Judges a traced function's jitcode by its native code, on every pair of some awkward numbers.

use crate::harness::check_with;
use crate::interpreter::{Outcome, WRONG_TYPE};
use sidewinder_gc::Value;
use sidewinder_metainterp::{Args, Function, promote, residual, traced};

pub type Subject = Function<(i64, i64), i64>;

const EDGES: [i64; 24] = [
    0,
    1,
    -1,
    2,
    3,
    4,
    5,
    7,
    -8,
    10,
    63,
    127,
    -128,
    255,
    256,
    0x7fff,
    0x8000,
    0x7fff_ffff,
    -0x8000_0000,
    0xffff_ffff,
    0x7ff0_0000_0000_0000,
    0x4009_21fb_5444_2d18,
    i64::MAX,
    i64::MIN,
];

#[residual(pure)]
fn edge(index: i64) -> i64 {
    EDGES[index as usize]
}

#[residual]
fn natively(cx: Cx, subject: Subject, a: i64, b: i64) -> i64 {
    subject.call(cx, (a, b))
}

/// The arguments are the indices of two edges, and then which of them the trace knows, as two bits.
#[traced]
pub fn agrees(cx: Cx, subject: Subject, arguments: Args) -> Outcome {
    let (Some(i), Some(j), Some(known)) = (arguments.get(0).int(), arguments.get(1).int(), arguments.get(2).int())
    else {
        return Err(WRONG_TYPE);
    };
    let a = edge(if known & 1 != 0 { promote(i) } else { i });
    let b = edge(if known & 2 != 0 { promote(j) } else { j });
    Ok(Value::from_i32((subject.call(cx, (a, b)) == natively(cx, subject, a, b)) as i32))
}

/// The guest raises the indices of the first pair on which the two differ.
#[track_caller]
pub fn check_agreement(agrees: Function<(Args,), Outcome>) {
    let source = "(def main () (set count 0)
        (for known 3 (for n 1152
            (set i (% n 24)) (set j (% (/ n 24) 24))
            (set count (+ count (if (agrees i j known) 1 (raise (tuple i j known)))))))
        count)";
    check_with(source, &[("agrees", agrees)], "3456", |jit| jit.loops > 0 && jit.bridges > 0 && jit.aborts == 0);
}

/// A test for each traced function of two `i64`s, or of `cx` and two.
macro_rules! probes {
    ($($test:ident: $subject:expr;)*) => {$(
        #[test]
        fn $test() {
            const SUBJECT: $crate::probe::Subject = $subject;
            #[sidewinder_metainterp::traced]
            fn builtin(cx: Cx, arguments: sidewinder_metainterp::Args) -> $crate::interpreter::Outcome {
                $crate::probe::agrees(cx, SUBJECT, arguments)
            }
            $crate::probe::check_agreement(sidewinder_metainterp::function!(builtin(arguments)));
        }
    )*};
}
pub(crate) use probes;

/// Folds one more result into a checksum, and loses none of its bits.
#[traced]
#[inline(always)]
pub fn mix(sum: i64, result: i64) -> i64 {
    sum.wrapping_mul(1_000_003).wrapping_add(result)
}
