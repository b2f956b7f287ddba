//! Where traces end and what they inline, when their code is freed, and what happens when there is no room for more.

use crate::harness::{Extra, check, logged, options, run, run_with};
use crate::interpreter::{Outcome, TOO_DEEP};
use sidewinder_gc::Value;
use sidewinder_metainterp::{Args, Mode, function, stacks_have_room, traced};

#[test]
fn a_bridge_jumps_into_the_peeled_loop_with_numbers_unboxed_and_objects_virtual() {
    let source = "(def main () (set p (pair 0 0.5)) (set v (vector 1)) (put v 0 3)
        (for i 3000 (set p (if (% i 3) (pair (+ (first p) (at v 0)) (+ (rest p) 2.0)) (pair (- (first p) 1) (+ (rest p) 1.0))))) p)";
    check(source, "(pair 5000 5000.5)", |jit| jit.bridges_into_loops > 0 && jit.exits < 200);
    let log = logged(source, &[]);
    let bridge = log.split("# trace").find(|trace| trace.contains("jump_to_label")).unwrap();
    assert!(!["new ", "box_float", "stack_store"].iter().any(|op| bridge.contains(&format!(" {op}"))), "{log}");
}

#[test]
fn a_bridge_whose_state_the_loop_cannot_take_goes_to_the_top() {
    let source = "(def main () (set x 0) (for i 3002 (set x (if (= (% i 7) 3) (pair i i) (+ (hash x) 1)))) x)";
    check(source, "4", |jit| jit.bridges > jit.bridges_into_loops && jit.exits < 400);
}

#[test]
fn a_function_that_says_so_is_not_inlined() {
    let source =
        |name: &str| format!("(def {name} (n) (+ n 1)) (def main () (set n 0) (for i 1000 (set n ({name} n))) n)");
    check(&source("apart"), "1000", |jit| jit.functions > 0);
    assert!(
        logged(&source("apart"), &[]).contains("not inlined, since its program says so")
            && !logged(&source("next"), &[]).contains("call_trace")
    );
}

#[test]
fn a_callee_that_breeds_bridges_stops_being_inlined() {
    let tests: String = (0..8).map(|bit| format!("(if (& n {}) (set count (+ count 1)) 0)", 1 << bit)).collect();
    let source = format!(
        "(def ones (n) (set count 0) {tests} count)
        (def early () (set sum 0) (for i 40960 (set sum (+ sum (ones i)))) sum)
        (def late () (set sum 0) (for i 1024 (set sum (+ sum (ones i)))) sum)
        (def main () (tuple (early) (late)))"
    );
    let log = logged(&source, &[]);
    let late =
        log.split("# trace").find(|trace| trace.contains("loop at") && trace.lines().next().unwrap().contains("late"));
    assert!(
        late.unwrap().contains("not inlined, since it has led to many bridges") && !late.unwrap().contains("ones:"),
        "{log}"
    );
}

/// Each of its functions is hot for a while, and then never called again.
fn phases(count: usize, between: &str) -> (String, String) {
    let functions: String = (0..count)
        .map(|n| format!("(def f{n} () (set sum 0) (for i 700 (set sum (+ sum (if (& i 1) {n} 1)))) sum)"))
        .collect();
    let calls: String = (0..count).map(|n| format!("(set sum (+ sum (f{n}))) {between}")).collect();
    (
        format!("{functions} (def main () (set sum 0) {calls} sum)"),
        (0..count).map(|n| 350 * (n + 1)).sum::<usize>().to_string(),
    )
}

#[test]
fn the_interpreter_carries_on_when_code_memory_runs_out() {
    let (source, expected) = phases(40, "");
    for capacity in [0, 1, 4096, 8192] {
        let mut options = options((Mode::On, false));
        options.code_capacity = capacity;
        let (result, jit) = run_with(&source, &[], options);
        assert_eq!(result, expected);
        assert!(jit.loops < 40 && (capacity < 8192 || jit.loops > 0 && jit.aborts > 0), "{jit:?}");
    }
}

#[test]
fn unused_traces_are_freed_and_their_memory_is_reused() {
    let (source, expected) = phases(40, "(collect) (collect) (collect)");
    check(&source, &expected, |jit| jit.freed > 30);
    let mut options = options((Mode::On, false));
    options.code_capacity = 8192;
    let (result, jit) = run_with(&source, &[], options);
    assert!(result == expected && jit.loops == 40 && jit.aborts == 0, "{jit:?}");
}

#[test]
fn a_trace_stays_while_it_waits_or_is_linked_to() {
    let source = "(def apart (i) (if (< i 900) 0 (do (collect) (apply spin))) 1)
        (def spin () (for k 2 0))
        (def main () (set sum 0) (for i 1000 (set sum (+ sum (apart i)))) sum)";
    check(source, "1000", |jit| jit.loops > 0 && jit.functions > 0 && jit.freed == 0);
}

#[test]
fn a_loop_is_compiled_while_its_caller_is_being_recorded() {
    let source = "(def inner (n) (set sum 0) (for j n (set sum (+ sum j))) sum)
        (def main () (set sum 0) (for i 400 (set sum (+ sum (apply inner (if (= i 301) 1000 0))))) sum)";
    check(source, "499500", |jit| jit.loops > 1);
    let log = logged(source, &[]);
    let loops: Vec<_> = log.lines().filter(|line| line.contains(": loop at")).collect();
    assert!(loops[0].contains("inner:") && loops[1].contains("main:") && !log.contains("# abort"), "{log}");
}

#[test]
fn every_cycle_passes_a_poll() {
    let source = "(def main () (set sum 0) (for i 2000 (for j 3 (set sum (+ sum (if (& (+ i j) 1) 1 0.5))))) sum)";
    let log = logged(source, &[]);
    let cycles: Vec<_> = log.split("# trace").filter(|trace| trace.contains("\njump")).collect();
    assert!(cycles.len() > 2 && cycles.iter().all(|trace| trace.contains("poll_wanted")), "{log}");
}

#[test]
fn a_long_chain_of_virtual_objects_is_allocated() {
    let links = "(set p (pair i p)) (if (< i 0) (return 0) 0) (set i (^ i (first (rest p))))".repeat(200);
    let source =
        format!("(def main () (for n 400 (set i n) (set p (pair (& n 7) 0)) {links} (set last (first p))) last)");
    let log = logged(&source, &[]);
    assert!(log.contains("= new ") && !log.contains("# abort"), "{log}");
}

#[traced]
fn churn(arguments: Args) -> Outcome {
    let mut hash = arguments.get(0).int().unwrap_or(0);
    #[unroll]
    for _ in 0..10_000 {
        hash = if hash & 4 == 0 { hash.wrapping_mul(5) + 1 } else { hash.wrapping_mul(3) >> 1 };
    }
    Ok(Value::from_small_i64(hash & 255))
}

#[traced]
fn descend(depth: i64) -> Outcome {
    if !stacks_have_room() {
        Err(TOO_DEEP)
    } else if depth == 0 {
        Ok(Value::from_i32(1))
    } else {
        descend(depth - 1)
    }
}

#[traced]
fn plunge(arguments: Args) -> Outcome {
    descend(if arguments.get(0) == Value::from_i32(0) { 0 } else { 1 << 20 })
}

#[test]
fn a_recording_that_passes_a_limit_is_dropped_and_the_program_goes_on() {
    let extras: [Extra; 2] =
        [("churn", function!(churn(arguments) without cx)), ("plunge", function!(plunge(arguments) without cx))];
    let source = "(def main () (set sum 0) (for i 400 (set sum (+ sum (churn i)))) sum)";
    assert_eq!(run(source, &extras, (Mode::On, false)).0, run(source, &extras, (Mode::Off, false)).0);
    assert!(logged(source, &extras).contains("# abort: one instruction unrolled past the length limit"));

    let source = "(def main () (for i 400 (try (plunge (= i 301)) error 0)) 7)";
    assert_eq!(run(source, &extras, (Mode::On, false)).0, "7");
    assert!(logged(source, &extras).contains("# abort: a stack is nearly full"));
}

#[test]
fn a_tree_has_a_limited_number_of_bridges() {
    let cases: String = (0..300).map(|n| format!("(if (= n {n}) (return 1) 0)")).collect();
    let source = format!(
        "(def apart (n) {cases} 0) (def main () (set sum 0) (for i 5120 (set sum (+ sum (apart (- 511 (& i 511)))))) sum)"
    );
    let (result, jit) = run(&source, &[], (Mode::Stress, false));
    assert!(result == "3000" && (256..260).contains(&jit.bridges), "{result} {jit:?}");
}
