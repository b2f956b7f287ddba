//! Stores of what is old already, into an object that the marker has passed.
//!
//! Invariant: the holder alone leads to a chain that takes many steps to mark, and only the chain's end and the trace hold
//! what is stored. So when marking has just begun, the holder is marked and that is not.

use super::{NOTHING, check, stayed_compiled};
use crate::builtins::{Instance, Pair, Shape, required};
use crate::harness::Extra;
use crate::interpreter::{Outcome, WRONG_TYPE};
use sidewinder_gc::{Array, Value, Weak, raw, statistics, unmoving};
use sidewinder_metainterp::{Args, function, residual, traced};

const CHAIN_LENGTH: usize = 50_000;

fn extras() -> [Extra; 6] {
    [
        ("chain-to", function!(chain_to(arguments) without cx)),
        ("weak", function!(super::weak::weak(arguments) without cx)),
        ("lasting-target", function!(lasting_target(arguments) without cx)),
        ("set-shape", function!(set_shape(arguments) without cx)),
        ("begin-marking-if", function!(begin_marking_if(arguments))),
        ("verify-if", function!(verify_if(arguments))),
    ]
}

#[residual(writes())]
fn chain_to(arguments: Args) -> Outcome {
    Ok((0..CHAIN_LENGTH).fold(arguments.get(0), |rest, _| Pair::new(NOTHING, rest).value()))
}

/// These tests keep the target alive.
#[residual(pure)]
fn target_of(weak: Weak) -> Outcome {
    Ok(weak.target().ok_or(WRONG_TYPE)?.value())
}

/// A constant of the trace, if the weak reference is.
#[traced]
fn lasting_target(arguments: Args) -> Outcome {
    target_of(required(Weak::of(arguments.get(0)))?)
}

/// Unlike `reshape` it stores no reference, whose barrier would do for the record's.
#[traced]
fn set_shape(arguments: Args) -> Outcome {
    let record = required(Shape::of(arguments.get(1)))?.of_instances();
    required(Instance::of(arguments.get(0)))?.object().set_record(record);
    Ok(NOTHING)
}

#[residual]
fn begin_marking_if(cx: Cx, arguments: Args) -> Outcome {
    if arguments.get(0) != NOTHING {
        cx.collect();
        while !statistics().is_collecting {
            unmoving(|| Array::new(100));
            cx.collect_if_due();
        }
    }
    Ok(NOTHING)
}

/// Gives 1 if it has verified the heap during a major collection.
#[residual]
fn verify_if(cx: Cx, arguments: Args) -> Outcome {
    let is_wanted = arguments.get(0) != NOTHING;
    if is_wanted {
        raw::verify(cx);
    }
    Ok(Value::from_i32((is_wanted && statistics().is_collecting).into()))
}

/// `plant` gives the holder the `hidden` thing, and `uproot` takes it away. On the last turn it is left there and the chain
/// is cut, and then `result` is the program's.
#[track_caller]
fn check_planting([holder, hidden]: [&str; 2], [plant, uproot]: [&str; 2], result: &str, expected: &str) {
    let source = format!(
        "(def hide (thing) (set $weak (weak thing)) (chain-to thing))
        (def prepare () (set $usual (shape)) (set holder {holder}) (put holder 0 (hide {hidden})) holder)
        (def plant (holder) (set thing (lasting-target $weak)) {plant} 0)
        (def main () (set holder (prepare)) (set verified 0)
            (for i 500 {uproot} (begin-marking-if (= i 499)) (plant holder)
                (set verified (+ verified (verify-if (= i 499)))))
            (put holder 0 0) (collect) (tuple verified {result}))"
    );
    check(&source, &extras(), &format!("(tuple 1 {expected})"), stayed_compiled);
}

#[test]
fn a_constant_in_a_slot_is_marked() {
    let actions = ["(put holder 1 thing)", "(put holder 1 0)"];
    check_planting(["(instance $usual)", "(pair 7 8)"], actions, "(at holder 1)", "(pair 7 8)");
}

#[test]
fn a_constant_on_a_card_is_marked() {
    let actions = ["(put holder 50 thing)", "(put holder 50 0)"];
    check_planting(["(vector 999)", "(pair 7 8)"], actions, "(at holder 50)", "(pair 7 8)");
}

#[test]
fn a_new_record_is_marked() {
    let actions = ["(set-shape holder thing)", "(set-shape holder $usual)"];
    check_planting(["(instance $usual)", "(shape)"], actions, "(same (shape-of holder) (lasting-target $weak))", "1");
}
