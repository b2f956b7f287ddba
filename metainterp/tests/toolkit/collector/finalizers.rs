//! Finalizers that interrupt compiled code. The heap's globals hold the guest's two functions: a finalizer and a reporter.

use super::{NOTHING, call_with, check};
use crate::builtins::required;
use crate::harness::Extra;
use crate::interpreter::{OUT_OF_MEMORY, Outcome};
use sidewinder_gc::{Array, Finalizer, Value, collects, entry, globals, set_error_reporter, set_globals};
use sidewinder_metainterp::{Args, function, residual};

pub const FINALIZER: Finalizer = entry!(finalize);

pub fn extras() -> [Extra; 3] {
    [
        ("finalize-with", function!(finalize_with(arguments) without cx)),
        ("watch", function!(watch(arguments) without cx)),
        ("finalizing-after", function!(finalizing_after(arguments))),
    ]
}

fn guest_function(index: usize) -> Value {
    Array::of(globals()).expect("the guest has called `finalize-with`").get(index)
}

#[collects]
fn finalize(cx: Cx, object: Value) -> Result<(), Value> {
    call_with(cx, guest_function(0), object).map(drop)
}

#[collects]
fn report(cx: Cx, error: Value) {
    call_with(cx, guest_function(1), error).expect("the test has a reporter, which raises nothing");
}

#[residual]
fn finalize_with(arguments: Args) -> Outcome {
    let functions = Array::new(2);
    arguments.iter().enumerate().for_each(|(index, function)| functions.set(index, function));
    set_globals(functions.value());
    set_error_reporter(entry!(report));
    Ok(NOTHING)
}

#[residual(writes())]
fn watch(arguments: Args) -> Outcome {
    required(arguments.get(0).object())?.add_finalizer(FINALIZER);
    Ok(NOTHING)
}

/// Calls a function, and runs the finalizers while its outcome is on the way up.
#[residual]
fn finalizing_after(cx: Cx, arguments: Args) -> Outcome {
    let outcome = call_with(cx, arguments.get(0), arguments.get(1));
    cx.collect();
    cx.poll().map_err(|_| OUT_OF_MEMORY)?;
    outcome
}

/// `(wait count 0 0)` allocates until so many finalizers have run. It has no guest call, so only its loop polls, and it alone has
/// three parameters. `drop-one` is opaque, since a recording keeps what it has made until it ends, which may be after the wait.
const WAITING: &str = "(def wait (count ring turns) (set ring (vector 999))
        (for turns 1000000 (put ring (% turns 999) (pair turns 0)) (if (< (rest $runs) count) 0 (return 0)))
        (raise (tuple count $runs)))
    (def watch-one (n) (watch (pair n 0)))
    (def drop-one (n) (apply watch-one n))";

#[test]
fn a_compiled_loop_runs_the_finalizers_that_its_allocations_make_due() {
    let source = format!(
        "{WAITING}
        (def finalizer (p) (add $runs 1) (add $in-wait (= (/ (position 1) 1000) 3)))
        (def hold-one (n) (set p (pair n 0)) (put $held 0 p) (watch p))
        (def main () (set $runs (pair 0 0)) (set $in-wait (pair 0 0)) (set $held (vector 1)) (finalize-with finalizer)
            (for round 4 (apply hold-one round) (put $held 0 0) (wait (+ round 1) 0 0))
            (tuple (rest $runs) (rest $in-wait)))"
    );
    check(&source, &extras(), "(tuple 4 4)", |jit| jit.loops > 0 && jit.exits > 0);
}

#[test]
fn a_resurrected_object_is_whole_and_is_not_finalized_again() {
    let source = format!(
        "{WAITING}
        (def finalizer (p) (add $runs 1) (add p 1) (put $saved (first (first p)) p))
        (def drop-many () (for i 500 (watch (pair (pair i 2) 0))))
        (def count-saved () (set sum 0) (for i 500 (set p (at $saved i)) (set sum (+ sum (* (rest p) (rest (first p))))))
            sum)
        (def main () (set $runs (pair 0 0)) (set $saved (vector 500)) (finalize-with finalizer)
            (drop-many) (wait 500 0 0) (collect) (set sum (count-saved))
            (for i 500 (put $saved i 0)) (collect) (heat)
            (tuple sum (rest $runs)))"
    );
    check(&source, &extras(), "(tuple 1000 500)", |jit| jit.loops > 1 && jit.functions > 0);
}

const FAILING: &str = "(def finalizer (p) (add $runs 1) (try (raise 99) e 0) (raise (pair (first p) 0)))
    (def reporter (error) (add $reported (first error)))
    (def prepare () (set $runs (pair 0 0)) (set $reported (pair 0 0)) (finalize-with finalizer reporter))
    (def fail (n) (drop-one n) (raise (pair n 7)))";

#[test]
fn an_error_that_is_being_handled_is_undisturbed() {
    let source = format!(
        "{WAITING} {FAILING}
        (def clean-up-after (n) (try (fail n) e (do (wait n 0 0) (raise e))))
        (def main () (prepare) (set sum 0)
            (for i 4 (try (clean-up-after (+ i 1)) e (set sum (+ sum (* (first e) (rest e))))))
            (tuple sum (rest $reported)))"
    );
    check(&source, &extras(), "(tuple 70 10)", |jit| jit.loops > 0);
}

#[test]
fn an_error_that_is_propagating_into_compiled_code_is_undisturbed() {
    let source = format!(
        "{WAITING} {FAILING}
        (def main () (prepare) (set sum 0)
            (for i 500 (try (finalizing-after fail i) e (set sum (+ sum (* (first e) (rest e))))))
            (tuple sum (rest $reported) (rest $runs)))"
    );
    check(&source, &extras(), "(tuple 873250 124750 500)", |jit| jit.loops > 0 && jit.functions > 0);
}
