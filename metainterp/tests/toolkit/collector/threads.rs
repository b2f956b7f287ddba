//! Threads that share an engine, and forks. Invariant: threads go strictly by turns, so results do not depend on the scheduler.

use super::{NOTHING, call_with, check, natural};
use crate::builtins::{Pair, required};
use crate::harness::Extra;
use crate::interpreter::{OUT_OF_RANGE, Outcome};
use sidewinder_gc::{Persistent, Value, collects, entry};
use sidewinder_metainterp::{Args, Engine, function, residual};

fn extras() -> [Extra; 5] {
    [
        ("in-threads", function!(in_threads(arguments))),
        ("await", function!(await_turn(arguments))),
        ("fork-if", function!(fork_if(arguments))),
        ("exit", function!(exit(arguments) without cx)),
        ("status-of", function!(status_of(arguments) without cx)),
    ]
}

#[collects]
fn run_thread(cx: Cx, task: (Persistent, i32)) -> Persistent {
    let (Ok(result) | Err(result)) = call_with(cx, task.0.get(), Value::from_i32(task.1));
    Persistent::new(result)
}

/// `(in-threads function count)` calls it with each thread's number, and lists the results.
#[residual]
fn in_threads(cx: Cx, arguments: Args) -> Outcome {
    let (engine, count) = (Engine::current(), natural(arguments.get(1))? as i32);
    let start = |number| {
        let (engine, function) = (engine.clone(), Persistent::new(arguments.get(0)));
        std::thread::spawn(move || engine.enter(entry!(run_thread), (function, number)).unwrap())
    };
    let threads: Vec<_> = (0..count).map(start).collect();
    let results = cx.blocking(|| threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Vec<_>>());
    Ok(results.iter().rev().fold(NOTHING, |rest, result| Pair::new(result.get(), rest).value()))
}

/// `(await cell turn)` lets the others run until the cell holds that. Its caller waits in compiled code meanwhile.
#[residual]
fn await_turn(cx: Cx, arguments: Args) -> Outcome {
    while required(Pair::of(arguments.get(0)))?.rest() != arguments.get(1) {
        cx.blocking(|| ());
    }
    Ok(NOTHING)
}

/// Gives the child's id, -1 in the child, or zero if it does not fork.
#[residual]
fn fork_if(cx: Cx, arguments: Args) -> Outcome {
    if arguments.get(0) == NOTHING {
        return Ok(NOTHING);
    }
    // SAFETY: the child takes no lock but the allocator's, which the C library hands over, and leaves by `exit`.
    let child = unsafe { cx.fork() }.map_err(|_| OUT_OF_RANGE)?;
    Ok(Value::from_i32(child.map_or(-1, |id| id as i32)))
}

#[residual]
fn exit(arguments: Args) -> Outcome {
    let status = natural(arguments.get(0))?;
    // SAFETY: it has no precondition.
    unsafe { libc::_exit(status as i32) }
}

#[residual]
fn status_of(arguments: Args) -> Outcome {
    let (child, mut status) = (natural(arguments.get(0))? as i32, 0);
    // SAFETY: it writes only the status.
    let has_exited = unsafe { libc::waitpid(child, &raw mut status, 0) } == child && libc::WIFEXITED(status);
    if has_exited { Ok(Value::from_i32(libc::WEXITSTATUS(status))) } else { Err(Value::from_i32(status)) }
}

#[test]
fn a_compiled_loop_that_calls_nothing_hands_the_heap_over() {
    let source = "(def spin (turn) (set p (pair turn 0))
            (for i 2000000000 (if (& (< 400 i) (= (rest $turn) turn)) (return (first p)) 0)) (raise turn))
        (def work (me) (set sum 0) (for round 4 (set sum (+ sum (spin (+ me (* round 3))))) (collect) (add $turn 1)) sum)
        (def main () (set $turn (pair 0 0)) (in-threads work 3))";
    check(source, &extras(), "(pair 18 (pair 22 (pair 26 0)))", |jit| jit.loops > 0 && jit.exits > 0);
}

#[test]
fn one_thread_collects_while_another_waits_in_compiled_code() {
    let source = "(def step (turn) (set p (pair turn 0)) (set-rest-opaquely p (pair 1 0)) (set unescaped (pair p 0))
            (await $turn turn) (minor) (collect-if (= (% turn 49) 0)) (add $turn 1)
            (* (first (first unescaped)) (first (rest p))))
        (def work (me) (set sum 0) (for round 300 (set sum (+ sum (step (+ me (* round 2)))))) sum)
        (def main () (set $turn (pair 0 0)) (in-threads work 2))";
    check(source, &extras(), "(pair 89700 (pair 90000 0))", |jit| jit.loops > 0 && jit.aborts == 0);
}

#[test]
fn one_thread_invalidates_and_retires_while_another_waits_in_compiled_code() {
    let source = "(def count () (set sum 0)
            (for i 1000 (set-rest $turn (= i 900)) (await $turn 0) (set sum (+ sum $step))) sum)
        (def meddle () (await $turn 1) (set $step 5) (for i 6 (collect) (heat)) (set-rest $turn 0))
        (def work (me) (if me (meddle) (count)))
        (def main () (set $turn (pair 0 0)) (set $step 1) (in-threads work 2))";
    check(source, &extras(), "(pair 1400 (pair 0 0))", |jit| jit.loops > 1 && jit.invalidations > 0);
}

/// The child patches the code that both are in. It exits with 42 if its sum is right.
const FORKING: &str = "(def meddle (child) (if (< child 0) (do (set $step 3) (collect) (heat)) 0))
    (def count (child) (set sum 0)
        (for i 1000 (set p (pair i 0)) (set-rest-opaquely p 0) (set child (+ child (fork-if (= i 500))))
            (apply meddle (* child (= i 500))) (minor) (set sum (+ sum (* $step (= i (first p))))))
        (if (< child 0) (exit (+ 41 (= sum 2000))) (tuple sum (status-of child))))";

#[test]
fn both_sides_of_a_fork_go_on_in_compiled_code() {
    let source = format!("{FORKING} (def main () (set $step 1) (count 0))");
    check(&source, &extras(), "(tuple 1000 42)", |jit| jit.loops > 0 && jit.invalidations == 0);
}

#[test]
fn a_child_does_without_the_thread_that_waited_in_compiled_code() {
    let source = format!(
        "{FORKING}
        (def idle () (for i 1000 (set-rest $turn (= i 900)) (await $turn 0)) i)
        (def work (me) (if me (idle) (do (await $turn 1) (set result (count 0)) (set-rest $turn 0) result)))
        (def main () (set $turn (pair 0 0)) (set $step 1) (in-threads work 2))"
    );
    check(&source, &extras(), "(pair (tuple 1000 42) (pair 1000 0))", |jit| jit.loops > 1);
}
