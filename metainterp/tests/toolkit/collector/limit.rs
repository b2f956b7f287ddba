//! The heap's limit, reached by compiled code.

use super::{NOTHING, check, natural};
use crate::harness::Extra;
use crate::interpreter::Outcome;
use sidewinder_gc::{Value, set_max_size, statistics};
use sidewinder_metainterp::{Args, function, residual};

fn extras() -> [Extra; 2] {
    [("limit-heap", function!(limit_heap(arguments))), ("old-bytes", function!(old_bytes(arguments)))]
}

#[residual]
fn limit_heap(cx: Cx, arguments: Args) -> Outcome {
    set_max_size(natural(arguments.get(0))?);
    Ok(NOTHING)
}

#[residual]
fn old_bytes(cx: Cx, _arguments: Args) -> Outcome {
    Ok(Value::from_small_i64(statistics().old_bytes as i64))
}

/// `grow` keeps far more than the limit in `cell`, unless it is stopped. It is, twice, near the limit.
#[track_caller]
fn check_stopped(grow: &str) {
    let source = format!(
        "{grow}
        (def attempt () (set cell (pair 0 0))
            (try (grow cell 0) e (tuple e (< 900000 (old-bytes)) (< (old-bytes) 1300000))))
        (def main () (limit-heap 1000000) (limit-calls 100000) (set once (attempt)) (collect) (tuple once (attempt)))"
    );
    check(&source, &extras(), "(tuple (tuple -5 1 1) (tuple -5 1 1))", |jit| jit.loops + jit.functions > 0);
}

#[test]
fn a_loop_that_allocates_inline_is_stopped() {
    check_stopped("(def grow (cell n) (for i 100000 (set-rest cell (pair (vector 30) (rest cell)))))");
}

#[test]
fn a_loop_that_allocates_by_calls_is_stopped() {
    check_stopped("(def grow (cell n) (for i 100000 (set-rest cell (pair (vector 100) (rest cell)))))");
}

#[test]
fn recursion_with_no_loop_is_stopped() {
    check_stopped("(def grow (cell n) (set-rest cell (pair (vector 60) (rest cell))) (grow cell (+ n 1)))");
}

#[test]
fn garbage_does_not_count() {
    let source = "(def main () (limit-heap 1000000) (set ring (vector 500))
        (for i 10000 (put ring (% i 500) (vector 100))) i)";
    check(source, &extras(), "10000", |jit| jit.loops > 0);
}
