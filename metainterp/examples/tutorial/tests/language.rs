//! What Coil programs mean. Invariant: the loops turn often enough to be compiled in every mode that compiles.

use super::harness::{COIL, check, run};
use crate::compiler::compile;
use sidewinder_metainterp::Mode;

/// One of the timed programs, with a smaller call in place of its last line.
fn shortened(program: &str, call: &str) -> String {
    format!("{}\n{call}", program.trim_end().rsplit_once('\n').unwrap().0)
}

#[test]
fn the_timed_programs_agree_and_are_compiled() {
    for (program, call, expected) in [
        (include_str!("../programs/walk.coil"), "(walk 1000)", "(pair 1498500 3000)"),
        (include_str!("../programs/fib.coil"), "(fib 15)", "610"),
        (include_str!("../programs/lists.coil"), "(sum-multiples 8)", "181800"),
    ] {
        let source = shortened(program, call);
        check(&source, expected);
        for mode in [Mode::On, Mode::Stress, Mode::Flaky, Mode::Reference] {
            let (_, jit) = run(COIL, &source, mode, false);
            assert!(jit.loops + jit.functions > 0 && jit.aborts == 0, "{call} in {mode:?}: {jit:?}");
        }
    }
}

#[test]
fn a_global_that_changes_invalidates_its_traces() {
    let source = "
        (define step (fn (n) (+ n 1)))
        (let (i 0 total 0)
          (while (< i 1000)
            (if (= i 600) (set step (fn (n) (+ n 100))) nil)
            (set total (step total))
            (set i (+ i 1)))
          total)";
    check(source, "40600");
    assert!(run(COIL, source, Mode::On, false).1.invalidations > 0);
}

#[test]
fn closures_copy_variables_and_share_pairs() {
    check("(let (x 1 get (fn () x)) (set x 2) (pair x (get)))", "(pair 2 1)");
    check("((((fn (a) (fn (b) (fn (c) (- (- a b) c)))) 10) 3) 2)", "5");
    let counters = "
        (define counter (fn (by) (let (cell (pair 0 nil)) (fn () (first (set-first cell (+ (first cell) by)))))))
        (let (ones (counter 1) tens (counter 10))
          (while (< (ones) 500) (tens))
          (tens))";
    check(counters, "5000");
}

#[test]
fn forms_have_values() {
    check("", "nil");
    check("(let (x 1) (pair (let (x (+ x 1)) x) x)) ; a comment (", "(pair 2 1)");
    check("(pair (pair (- -7 2) (* -7 2)) (pair (if 0 (let () 1 2) 3) (fn ())))", "(pair (pair -9 -14) (pair 2 fn))");
    let cycle = format!("{}..{}", "(pair ".repeat(8), " nil)".repeat(8));
    check("(let (p (pair 0 nil)) (set-first p p))", &cycle);
}

#[test]
fn a_fault_in_a_hot_loop_names_its_line() {
    for (body, message) in [
        ("(+ 4611686018427387504 i)", "the result needs more than 63 bits"),
        ("(* (if (< i 400) i 4611686018427387903) 1000)", "the result needs more than 63 bits"),
        ("(+ 1 (if (< i 400) 1 nil))", "expected an int"),
        ("(rest (if (< i 400) (pair 1 2) 3))", "expected a pair"),
        ("((if (< i 400) (fn ()) 3))", "expected a function"),
        ("((if (< i 400) (fn ()) (fn (x))))", "wrong number of arguments"),
    ] {
        let source = format!("(define try (fn (i)\n{body}))\n(let (i 0) (while (< i 401) (try i) (set i (+ i 1))))");
        check(&source, &format!("2: {message}"));
    }
}

#[test]
fn calls_nest_equally_deep_in_every_mode() {
    let down = |depth| format!("(define down (fn (n) (if (= n 0) 0 (+ 1 (down (- n 1)))))) (down {depth})");
    for interpreter in crate::STEPS {
        for mode in [Mode::Off, Mode::On, Mode::Stress] {
            assert_eq!(run(interpreter, &down(9998), mode, false).0, "9998");
            assert_eq!(run(interpreter, &down(9999), mode, false).0, "1: calls nest too deeply");
        }
    }
}

#[test]
fn bad_source_is_explained() {
    for (source, line, message) in [
        ("1\n(do\n(do)", 2, "this `(` is never closed"),
        ("1\n)", 2, "this `)` closes nothing"),
        (&"(".repeat(101), 1, "lists nest more than 100 deep"),
        (&format!("(1 {})", "1 ".repeat(1000)), 1, "this function holds more than 1000 values at once"),
        ("()", 1, "`()` calls nothing"),
        ("\nmissing", 2, "`missing` is not defined"),
        ("4611686018427387904", 1, "`4611686018427387904` is not an int of 63 bits"),
        ("(fn (1))", 1, "expected a name that is not built in"),
        ("(define first 1)", 1, "expected a name that is not built in"),
        ("(fn (x) (fn () (set x 1)))", 1, "`x` is a captured copy; share a pair instead"),
        ("(if 1 2)", 1, "expected `(if test then otherwise)`"),
        ("(let (x) x)", 1, "expected `(let (name value ..) body..)`"),
        ("(+ 1 2 3)", 1, "expected `(+ value value)`"),
    ] {
        assert_eq!(compile(source).err(), Some(crate::bytecode::Error::new(line, message)));
    }
}
