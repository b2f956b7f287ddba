//! Small programs, each aimed at one way into or out of compiled code.

use crate::harness::check;

#[test]
fn a_loop_is_compiled() {
    check("(def main () (set sum 0) (for i 1000 (set sum (+ sum i))) sum)", "499500", |jit| jit.loops > 0);
}

#[test]
fn a_guard_that_keeps_failing_gets_a_bridge() {
    let source = "(def main () (set a 0) (set b 0)
        (for i 3000 (if (% i 3) (set a (+ a 1)) (set b (+ b i))))
        (tuple a b))";
    check(source, "(tuple 2000 1498500)", |jit| jit.loops > 0 && jit.bridges > 0 && jit.exits < 200);
}

#[test]
fn a_guard_fails_inside_inlined_calls() {
    let source = "(def inner (i) (if (< i 990) 1 100))
        (def outer (i) (+ 2 (* 3 (inner i))))
        (def main () (set sum 0) (for i 1000 (set sum (+ sum (outer i)))) sum)";
    check(source, "7970", |jit| jit.loops > 0 && jit.exits > 1);
}

#[test]
fn a_bridge_starts_inside_an_inlined_call() {
    let source = "(def pick (i) (if (& i 1) (pair i 1) (pair 0 2)))
        (def main () (set sum 0) (for i 2000 (set p (pick i)) (set sum (+ sum (+ (first p) (rest p))))) sum)";
    check(source, "1003000", |jit| jit.bridges > 0);
}

#[test]
fn an_exception_leaves_compiled_code() {
    let source = "(def fail (i) (if (= i 900) (raise (pair i 0.5)) i))
        (def count () (for i 1000 (fail i)))
        (def main () (count))";
    check(source, "raised (pair 900 0.5)", |jit| jit.loops > 0 && jit.exits > 0);
}

#[test]
fn an_exception_is_caught_inside_a_trace() {
    let source = "(def divide (i) (/ 12 (% i 4)))
        (def main () (set sum 0) (for i 2000 (set sum (+ sum (try (divide i) error error)))) sum)";
    check(source, "9500", |jit| jit.bridges > 0 && jit.exits < 400);
}

#[test]
fn an_exception_crosses_calls_between_traces() {
    let source = "(def sink (n) (if n (+ 1 (sink (- n 1))) (raise 7)))
        (def main () (set sum 0) (for i 400 (set sum (+ sum (try (sink 12) error error)))) sum)";
    check(source, "2800", |jit| jit.functions > 0);
}

#[test]
fn an_int_overflows_into_a_float_in_a_loop() {
    let source = "(def main () (set n 0) (for i 1024 (set n (+ n 9007199254740992))) n)";
    check(source, "9.223372036854776e18", |jit| jit.loops > 0 && jit.exits > 1);
    let source = "(def main () (set n 1) (for i 1000 (set n (* n (if (< i 900) 1 256)))) n)";
    check(source, "6.668014432879854e240", |jit| jit.loops > 0 && jit.exits > 1);
}

#[test]
fn a_running_loop_invalidates_itself() {
    let source = "(def main () (set $step 1) (set sum 0)
        (for i 2000 (set sum (+ sum $step)) (if (= i 999) (set $step 10) 0))
        sum)";
    check(source, "11000", |jit| jit.invalidations > 0 && jit.loops > 1);
}

#[test]
fn a_residual_call_invalidates_the_loop_that_made_it() {
    let source = "(def change (i) (if (= i 1000) (set $step 10) 0))
        (def main () (set $step 1) (set sum 0)
            (for i 2000 (set sum (+ sum $step)) (apply change i) (set sum (+ sum $step)))
            sum)";
    check(source, "21991", |jit| jit.invalidations > 0);
}

#[test]
fn a_rebound_function_is_no_longer_inlined() {
    let source = "(def one () 1) (def two () 2)
        (def total () (set sum 0) (for i 500 (set sum (+ sum ($f)))) sum)
        (def main () (set $f one) (set before (total)) (set $f two) (tuple before (total)))";
    check(source, "(tuple 500 1000)", |jit| jit.invalidations > 0);
}

#[test]
fn a_global_that_changes_on_every_turn_is_never_folded() {
    check("(def main () (set $n 0) (for i 2000 (set $n (+ $n 2))) $n)", "4000", |jit| jit.aborts > 0);
}

#[test]
fn virtual_objects_are_rebuilt_at_an_exit() {
    let source = "(def main () (set s (shape))
        (for i 1000
            (set v (vector 2)) (put v 1 (* i 1e200))
            (set o (instance s)) (put o 2 v)
            (set t (tuple i o (pair v 0.5)))
            (if (= i 900) (return (tuple (same (at o 2) (first (at t 2))) (same (shape-of o) s) t)) 0)))";
    let expected =
        "(tuple 1 1 (tuple 900 (instance null null (vector/1 null 9e202)) (pair (vector/1 null 9e202) 0.5)))";
    check(source, expected, |jit| jit.loops > 0 && jit.exits > 0);
}

#[test]
fn a_virtual_cycle_is_rebuilt_at_an_exit() {
    let source = "(def main ()
        (for i 1000
            (set a (pair i 0)) (set b (pair (+ i 1) a)) (set-rest a b)
            (if (= i 900) (return (tuple (same a (rest (rest a))) a)) 0)))";
    check(source, "(tuple 1 (pair 900 (pair 901 (pair 900 ..))))", |jit| jit.loops > 0 && jit.exits > 0);
}

#[test]
fn objects_are_carried_around_a_loop() {
    let source = "(def main () (set a (pair 0 0)) (set b a) (set c a)
        (for i 1000 (set c b) (set b a) (set a (pair (+ (first a) 1) (+ (rest b) 2))))
        (tuple a b c))";
    check(source, "(tuple (pair 1000 2000) (pair 999 1998) (pair 998 1996))", |jit| jit.loops > 0);
}

#[test]
fn variables_rotate_around_a_loop() {
    let source = "(def main () (set a 1) (set b 2.5) (set c 3)
        (for i 1000 (set t a) (set a b) (set b c) (set c (+ t 1)))
        (tuple a b c))";
    check(source, "(tuple 335.5 336 335)", |jit| jit.loops > 0);
}

#[test]
fn a_store_is_seen_through_an_alias() {
    let source = "(def main () (set a (pair 0 0)) (set b (pair 0 0)) (set sum 0)
        (for i 1000
            (if (= i 500) (set b a) 0)
            (set-rest a 1) (set-rest b 2) (set sum (+ sum (rest a)))
            (set-rest-opaquely a 10) (set sum (+ sum (rest a))))
        sum)";
    check(source, "11500", |jit| jit.loops > 0);
}

#[test]
fn items_are_checked_and_reloaded() {
    let source = "(def main () (set v (vector 3)) (for i 3 (put v i 0))
        (try (for i 1000 (put v (/ i 301) (+ (at v 0) 1)) (reverse v) (reverse v)) error (tuple i error v)))";
    check(source, "(tuple 903 -2 (vector/138 301 302 302))", |jit| jit.loops > 0);
}

#[test]
fn a_record_changes_under_a_loop() {
    let source = "(def main () (set s (shape)) (set t (shape)) (set o (instance s)) (put o 0 0)
        (for i 2000
            (reshape o (if (% i 4) s t))
            (put o 0 (+ (at o 0) (if (same (shape-of o) t) 100 1))))
        (tuple o (same (reshape o t) s)))";
    check(source, "(tuple (instance 51500 null null) 1)", |jit| jit.bridges > 0);
}

#[test]
fn nested_loops_link_to_each_other() {
    let source = "(def main () (set sum 0) (for i 400 (for j 10 (for k (% j 3) (set sum (+ sum i))))) sum)";
    check(source, "718200", |jit| jit.loops > 0 && jit.bridges > 0);
}

#[test]
fn a_loop_calls_a_function_with_a_loop() {
    let source = "(def triangle (n) (set sum 0) (for i n (set sum (+ sum i))) sum)
        (def main () (set sum 0) (for i 1000 (set sum (+ sum (triangle (% i 10))))) sum)";
    check(source, "12000", |jit| jit.loops > 1 && jit.functions > 0);
}

#[test]
fn recursion_calls_compiled_functions() {
    let source = "(def fib (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))) (def main () (fib 18))";
    check(source, "2584", |jit| jit.functions > 0 && jit.bridges > 0);
}

#[test]
fn a_function_has_more_arguments_than_there_are_registers() {
    let source = "(def spin (n a b c d e f g h i j k)
            (if n (spin (- n 1) b c d e f g h i j k (+ a 1)) (tuple a b c d e f g h i j k)))
        (def main () (spin 705 0 0 0 0 0 0 0 0 0 0 0))";
    check(source, "(tuple 64 64 64 64 64 64 64 64 64 64 65)", |jit| jit.functions > 0);
}

#[test]
fn the_call_limit_is_the_same_in_every_mode() {
    let source = "(def dive (n) (try (dive (+ n 1)) error (tuple n (depth) error)))
        (def main () (limit-calls 50) (set sum 0)
            (for i 400 (if (= i 350) (limit-calls 37) 0) (set last (dive 0)) (set sum (+ sum (at last 0))))
            (tuple sum last))";
    check(source, "(tuple 18550 (tuple 35 37 -4))", |jit| jit.functions > 0 && jit.loops > 0);
}

#[test]
fn a_residual_function_calls_back_into_the_portal() {
    let source = "(def nest (n) (if n (+ (depth) (apply nest (- n 1))) 0))
        (def main () (set sum 0) (for i 500 (set sum (+ sum (nest 3)))) sum)";
    check(source, "4500", |jit| jit.functions > 0 && jit.loops > 0);
}

#[test]
fn a_collection_moves_references_that_are_in_registers() {
    let source = "(def keep (a b) a)
        (def main () (set sum 0)
            (for i 400
                (set a (apply keep (pair i 0) 0)) (set b (apply keep (pair 1 a) 0)) (set x (* i 1e200))
                (collect)
                (set sum (+ sum (+ (first a) (+ (same (rest b) a) (< x 1.995e202))))))
            sum)";
    check(source, "80400", |jit| jit.loops > 0);
}

#[test]
fn a_peeled_loop_lends_several_new_objects_to_a_call() {
    let source = "(def add (a b) (+ (first a) (first b)))
        (def main () (set sum 0) (for i 1000 (set sum (+ sum (apply add (pair i 0) (pair 1 0))))) sum)";
    check(source, "500500", |jit| jit.loops > 0);
}

#[test]
fn a_guard_fails_above_a_frame_of_arguments() {
    let source = "(def pick (i p) (if (% i 5) (first p) (raise 2)))
        (def main () (set sum 0) (for i 1000 (set sum (+ sum (try (relay pick i (pair 3 0)) error error)))) sum)";
    check(source, "2800", |jit| jit.bridges > 0);
}

#[test]
fn compiled_code_fills_the_nursery() {
    let source = "(def main () (set head (pair 0 0)) (set tail head)
        (for i 8000 (set next (pair (tuple i (* i 1e200)) 0)) (set-rest tail next) (set tail next))
        (set sum 0)
        (for i 8000 (set head (rest head)) (set sum (+ sum (* (at (first head) 0) (= (at (first head) 1) (* i 1e200))))))
        sum)";
    check(source, "31996000", |jit| jit.loops > 1);
}

#[test]
fn a_long_trace_is_cut_and_linked() {
    let body = "(set x (& (+ (* x 3) (rest p)) 1023)) (set-rest p x) (reverse v) ".repeat(500);
    let source = format!(
        "(def main () (set x 0) (set p (pair 0 0)) (set v (vector 0)) (for i 320 {body} (set x i)) (tuple x p))"
    );
    check(&source, "(tuple 319 (pair 0 0))", |jit| jit.loops > 0 && jit.aborts == 0);
}

#[test]
fn code_grows_with_the_joins_and_not_with_the_paths() {
    let tests: String = (0..12).map(|bit| format!("(if (& i {}) (set n (+ n 1)) 0)", 1 << bit)).collect();
    let source = format!("(def main () (set n 0) (for i 16384 {tests}) n)");
    check(&source, "98304", |jit| jit.bridges > 16 && jit.bridges < 12 * 64);
}

#[sidewinder_metainterp::traced]
fn hundred_over(arguments: sidewinder_metainterp::Args) -> crate::interpreter::Outcome {
    Ok(sidewinder_gc::Value::from_small_i64(100 / arguments.get(0).int().unwrap_or(1)))
}

#[test]
#[should_panic(expected = "attempt to divide by zero")]
fn compiled_code_panics_where_native_code_would() {
    let source = "(def over (n) (hundred-over n)) (def main () (for i 1000 (over (- 900 i))))";
    let extras = [("hundred-over", sidewinder_metainterp::function!(hundred_over(a) without cx))];
    crate::harness::run(source, &extras, (sidewinder_metainterp::Mode::On, false));
}

/// The tracer's own turn is the only one in which a constant can be an object that the trace has made.
#[test]
fn a_constant_may_be_an_object_that_the_trace_has_just_made() {
    for turn in [1, 2, 3, 299, 300, 301, 302] {
        let source = format!(
            "(def publish (p) (set $g p) (set-rest $g 1) (set-rest p 20) (+ (same p $g) (rest $g)))
            (def main () (set sum 0) (for i 400 (if (= i {turn}) (set sum (publish (pair i 0))) 0)) sum)"
        );
        check(&source, "21", |jit| jit.loops + jit.invalidations > 0);
    }
}
