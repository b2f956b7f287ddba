//! Frame objects, virtual references and forcing. `apply` makes its call opaque, so the callee's callers are compiled.

use crate::builtins::required;
use crate::harness::{check, check_with};
use crate::interpreter::Outcome;
use sidewinder_gc::Value;
use sidewinder_metainterp::{Args, frame_object, function, residual, traced};

#[test]
fn inlined_frames_are_seen_without_forcing() {
    let source = "(def peek (k) (frame-get (frame 1) k))
        (def middle (a p) (+ (peek 0) (rest (peek 1))))
        (def main () (set sum 0) (for i 1000 (set sum (+ sum (middle i (pair 0 2))))) sum)";
    check(source, "501500", |jit| jit.loops > 0 && jit.forced == 0 && jit.aborts == 0 && jit.exits < 100);
}

#[test]
fn an_inlined_callee_writes_its_callers_frame() {
    let source = "(def bump () (frame-set (frame 1) 0 (+ (frame-get (frame 1) 0) 1)))
        (def count (n) (for i 1000 (bump)) n)
        (def main () (count 5))";
    check(source, "1005", |jit| jit.loops > 0 && jit.forced == 0);
}

#[test]
fn positions_are_read_without_forcing() {
    let source = "(def where () (+ (position 1) (position 2)))
        (def middle (a b) (apply where))
        (def main () (set first-time (middle 0 0)) (set others 0)
            (for i 1000 (set now (middle i i)) (if i (set others (+ others (= now before))) 0) (set before now))
            (tuple (/ first-time 1000) (/ now 1000) (< first-time now) others))";
    check(source, "(tuple 2 2 1 999)", |jit| jit.loops > 0 && jit.forced == 0 && jit.aborts == 0);
}

#[test]
fn a_forced_virtual_is_built_once() {
    let source = "(def meddle (i) (if (= i 900) (do (set $seen (frame-get (frame 1) 0)) (set-rest $seen 7)) 0))
        (def middle (p i) (apply meddle i) (if (= i 900) (set $same (same p $seen)) 0) (rest p))
        (def main () (set sum 0) (for i 1000 (set sum (+ sum (middle (pair i 1) i)))) (tuple sum $same $seen))";
    check(source, "(tuple 1006 1 (pair 900 7))", |jit| jit.forced == 1);
}

#[test]
fn a_write_to_a_compiled_loops_own_frame_is_seen() {
    let source = "(def meddle (i) (if (= i 900) (frame-set (frame 1) 0 100) 0))
        (def count (step sum) (for i 1000 (apply meddle i) (set sum (+ sum step))) sum)
        (def main () (count 1 0))";
    check(source, "10900", |jit| jit.forced == 1);
}

#[test]
fn many_activations_are_forced_at_once() {
    let source = "(def add-to-all () (set f (frame 1)) (for k 30 (frame-set f 1 (pair k (frame-get f 1))) (set f (frame-caller f))) (collect))
        (def sink (n p i) (+ (if n (sink (- n 1) (pair n 0) i) (if (= i 450) (apply add-to-all) 0)) (first p)))
        (def main () (set sum 0) (for i 500 (set sum (+ sum (sink 29 (pair 30 0) i)))) sum)";
    check(source, "232470", |jit| jit.functions > 0 && jit.forced > 5);
}

#[test]
fn a_site_that_is_often_forced_is_recompiled_so_that_it_is_not() {
    let source = "(def look (i) (if (< i 500) 0 (rest (frame-get (frame 1) 0))))
        (def middle (p i) (apply look i))
        (def main () (set sum 0) (for i 5000 (set sum (+ sum (middle (pair i 2) i)))) sum)";
    check(source, "9000", |jit| jit.invalidations > 0 && (1..200).contains(&jit.forced) && jit.exits < 500);
}

#[test]
fn the_tracer_learns_from_a_call_that_looks_at_its_frames() {
    let source = "(def look () (rest (frame-get (frame 1) 0)))
        (def middle (p) (apply look))
        (def main () (set sum 0) (for i 2000 (set sum (+ sum (middle (pair i 2))))) sum)";
    check(source, "4000", |jit| jit.aborts > 0 && jit.loops > 0 && jit.forced == 0);
}

#[test]
fn a_frame_object_that_the_tracer_had_virtual_is_found_again() {
    let source = "(def look () (frame-get (frame 1) 0))
        (def middle (a) (frame 0) (apply look))
        (def main () (set sum 0) (for i 1000 (set sum (+ sum (middle i)))) sum)";
    check(source, "499500", |jit| jit.aborts > 0 && jit.loops > 0);
}

#[test]
fn a_frame_object_outlives_its_call() {
    let source = "(def leak (a p) (set f (frame 0)) (set a (+ a 1)) (if (= a 800) (raise f) f))
        (def main () (set sum 0)
            (for i 1000 (set f (try (leak i (pair i 3)) raised raised))
                (frame-set f 0 (* 2 (frame-get f 0)))
                (set sum (+ sum (+ (+ (frame-get f 0) (rest (frame-get f 1))) (+ (frame-active f) (frame-caller f))))))
            (tuple sum (frame-get f 1) (frame-active (frame 0)) (same (frame 0) (frame 0))))";
    check(source, "(tuple 1004000 (pair 999 3) 1 1)", |jit| jit.loops > 0 && jit.forced == 0);
}

#[test]
fn a_frame_object_follows_its_call_into_a_loops_trace_and_out() {
    let source = "(def count (n) (set f (frame 0)) (for i 400 (set n (+ n 1))) f)
        (def main () (set sum 0) (for j 400 (set sum (+ sum (frame-get (count j) 0)))) sum)";
    check(source, "239800", |jit| jit.loops > 1);
}

#[test]
fn an_unused_virtual_reference_forces_nothing() {
    let source =
        "(def opaque (reference i) i) (def body (reference i) (+ (rest (target reference)) (apply opaque reference i)))
        (def main () (set sum 0) (for i 1000 (set sum (+ sum (referring-to (pair i 2) body i)))) sum)";
    check(source, "501500", |jit| jit.loops > 0 && jit.forced == 0 && jit.aborts == 0);
}

#[test]
fn a_virtual_reference_is_forced_by_a_call_that_follows_it() {
    let source = "(def opaque (reference i) (if (= i 900) (set-rest (target reference) 50) 0) reference)
        (def body (reference i) (apply opaque reference i))
        (def main () (set sum 0)
            (for i 1000 (set p (pair i 2)) (set closed (referring-to p body i)) (set sum (+ sum (rest p))))
            (tuple sum (try (target closed) error error)))";
    check(source, "(tuple 2048 -2)", |jit| jit.forced == 1);
}

#[residual(writes())]
fn count_given(given: Option<Args>) -> i64 {
    given.map_or(0, |given| given.len() as i64)
}

/// Has a guard between making an `Option<Args>` and passing it on.
#[traced]
fn count_optional(arguments: Args) -> Outcome {
    let given = if arguments.len() > 1 { Some(arguments) } else { None };
    let parity = if required(arguments.get(0).int())? & 1 == 0 { 0 } else { 10 };
    Ok(Value::from_small_i64(parity + count_given(given)))
}

#[test]
fn absent_arguments_are_lent_at_any_depth() {
    let source = "(def apart (i) (+ (optional i) (optional i i)))
        (def deeper (a b c) (set sum 0) (for i 400 (set sum (+ sum (apart 0)))) sum)
        (def main () (set sum (deeper 0 0 0)) (for i 400 (set sum (+ sum (apart i)))) sum)";
    check_with(source, &[("optional", function!(count_optional(a) without cx))], "5600", |jit| jit.bridges > 0);
}

/// Returns what its caller's frame object held before.
#[traced]
fn swap_data(cx: Cx, arguments: Args) -> Outcome {
    let frame = required(frame_object(cx, 0))?;
    let earlier = frame.data();
    frame.set_data(arguments.get(0));
    Ok(if earlier.is_null() { Value::from_i32(0) } else { earlier })
}

#[test]
fn each_call_has_its_own_data() {
    let source = "(def twice (i) (+ (swap-data (pair i 0)) (first (apply swap-data 1))))
        (def main () (set sum 0) (for i 1000 (set sum (+ sum (twice i)))) sum)";
    check_with(source, &[("swap-data", function!(swap_data(arguments)))], "499500", |jit| jit.loops > 0);
}
