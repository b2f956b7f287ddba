//! Coroutines that are suspended in compiled code and in the tracer. A loop that suspends on every turn also does so on the
//! turn that is recorded.

use super::{NOTHING, call_with, check};
use crate::builtins::required;
use crate::harness::Extra;
use crate::interpreter::{OUT_OF_RANGE, Outcome};
use sidewinder_gc::{Coroutine, Resumed, Value, collects, entry};
use sidewinder_metainterp::{Args, function, residual};

const STACK_SIZE: usize = 1 << 20;

fn extras() -> [Extra; 5] {
    [
        ("coroutine", function!(coroutine(arguments))),
        ("resume", function!(resume(arguments))),
        ("suspend", function!(suspend(arguments))),
        ("weak", function!(super::weak::weak(arguments) without cx)),
        ("is-cleared", function!(super::weak::is_cleared(arguments) without cx)),
    ]
}

/// It takes the guest's function, and then waits for the argument.
#[collects]
fn body(cx: Cx, function: Value) -> Value {
    let argument = Coroutine::suspend(cx, NOTHING).expect("this is a coroutine");
    let (Ok(result) | Err(result)) = call_with(cx, function, argument);
    result
}

#[residual]
fn coroutine(cx: Cx, arguments: Args) -> Outcome {
    let coroutine = Coroutine::create(entry!(body), STACK_SIZE).expect("there is address space");
    coroutine.resume(cx, arguments.get(0)).expect("it is new");
    Ok(coroutine.value())
}

#[residual]
fn resume(cx: Cx, arguments: Args) -> Outcome {
    let coroutine = required(Coroutine::of(arguments.get(0)))?;
    let (Resumed::Suspended(value) | Resumed::Returned(value)) =
        coroutine.resume(cx, arguments.get(1)).map_err(|_| OUT_OF_RANGE)?;
    Ok(value)
}

#[residual]
fn suspend(cx: Cx, arguments: Args) -> Outcome {
    Coroutine::suspend(cx, arguments.get(0)).ok_or(OUT_OF_RANGE)
}

/// On turn `i` it gives a pair that holds `i * $step`. It waits in an inlined call, with a real object and a virtual one.
const PRODUCER: &str = "(def give (n) (set real (pair n 0)) (set unescaped (pair real 0)) (suspend real)
        (if (= (first (first unescaped)) n) 0 (raise n)))
    (def produce (count) (for i count (give (* i $step))) (pair 0 0))";

#[test]
fn two_coroutines_wait_in_one_trace_while_their_resumer_collects() {
    let source = format!(
        "{PRODUCER}
        (def main () (set $step 1) (set a (coroutine produce)) (set b (coroutine produce)) (set sum 0)
            (for i 1001 (set p (resume a 1000)) (set q (resume b 1000)) (minor) (collect-if (= (% i 50) 0))
                (set sum (+ sum (+ (first p) (first q)))))
            sum)"
    );
    check(&source, &extras(), "999000", |jit| jit.loops > 1 && jit.aborts == 0 && jit.exits < 200);
}

#[test]
fn a_coroutine_collects_while_its_resumers_wait_in_compiled_code() {
    let source = "(def inner (p) (for i 1000 (minor) (collect-if (= (% i 50) 0)) (set p (suspend (pair (first p) 0)))))
        (def pass (next n) (set own (pair n 0)) (+ (first (resume next own)) (first own)))
        (def outer (n) (set next (coroutine inner)) (for i 1000 (set n (suspend (pass next n)))))
        (def main () (set next (coroutine outer)) (set sum 0)
            (for i 1000 (set own (pair i 0)) (set-rest-opaquely own 0) (set sum (+ sum (+ (resume next i) (first own)))))
            sum)";
    check(source, &extras(), "1498500", |jit| jit.loops > 2 && jit.aborts == 0);
}

#[test]
fn every_turn_collects_fully_including_the_one_that_is_recorded() {
    let source = format!(
        "{PRODUCER}
        (def main () (set $step 1) (set a (coroutine produce)) (set sum 0)
            (for i 400 (set sum (+ sum (first (resume a 400)))) (collect)) sum)"
    );
    check(&source, &extras(), "79800", |jit| jit.loops > 1 && jit.aborts == 0);
}

#[test]
fn a_recording_is_dropped_if_what_it_assumed_changes_while_it_is_suspended() {
    let source = format!(
        "{PRODUCER}
        (def main () (set a (coroutine produce)) (set sum 0)
            (for i 1000 (if (< i 400) (set $step (+ i 1)) 0) (set sum (+ sum (first (resume a 1000))))) sum)"
    );
    check(&source, &extras(), "189213200", |jit| jit.aborts > 0);
}

#[test]
fn invalid_code_is_freed_only_after_the_coroutine_has_left_it() {
    let source = format!(
        "{PRODUCER}
        (def take (a count) (set sum 0) (for i count (set sum (+ sum (first (resume a 1000))))) sum)
        (def age () (for i 6 (collect) (heat)))
        (def main () (set $step 1) (set a (coroutine produce))
            (set early (take a 400)) (age) (set middle (take a 400)) (set $step 2) (age) (set late (take a 201)) (age)
            (tuple early middle late))"
    );
    check(&source, &extras(), "(tuple 79800 239800 359800)", |jit| jit.invalidations > 0 && jit.freed > 0);
}

#[test]
fn a_coroutine_that_is_dropped_in_compiled_code_is_freed() {
    let source = format!(
        "{PRODUCER}
        (def drop-one () (set a (coroutine produce)) (for i 500 (set last (resume a 1000))) (pair (weak a) (weak last)))
        (def main () (set $step 1) (set both (drop-one)) (for i 7 (collect)) (heat)
            (tuple (is-cleared (first both)) (is-cleared (rest both))))"
    );
    check(&source, &extras(), "(tuple 1 1)", |jit| jit.loops > 1 && jit.freed > 1);
}

#[test]
fn a_coroutine_that_is_dropped_while_it_is_forced_is_freed() {
    let source = "(def meddle (i) (if (= i 500) (do (frame-set (frame 1) 1 (rest $self)) (suspend 0)) 0))
        (def count (n kept) (for i n (apply meddle i)))
        (def start (n) (count n 0))
        (def drop-one () (set a (coroutine start)) (set-rest $self a) (resume a 1000) (set-rest $self 0) (weak a))
        (def main () (set $self (pair 0 0)) (set w (drop-one)) (collect) (collect) (is-cleared w))";
    check(source, &extras(), "1", |jit| jit.forced == 1);
}

#[test]
fn a_loop_is_compiled_although_a_recording_of_it_was_dropped() {
    // Only `count` gets hot in a loop. Each coroutine passes its back edge once, and is dropped on the next turn.
    let source = "(def count (n) (for i n (try (suspend i) e 0)))
        (def drop-one () (set a (coroutine count)) (resume a 9) (resume a 9) 0)
        (def drop-many (n) (if (< 1 n) (do (drop-many (/ n 2)) (drop-many (/ n 2))) (drop-one)))
        (def main () (drop-many 512) (collect) (count 5000))";
    check(source, &extras(), "0", |jit| jit.loops > 0);
}
