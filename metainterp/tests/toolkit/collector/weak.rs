//! Weak references and ephemerons. A test makes what must die in a call of its own, since a dead temporary is still a root.

use super::{NOTHING, check, stayed_compiled};
use crate::builtins::required;
use crate::harness::Extra;
use crate::interpreter::{OUT_OF_RANGE, Outcome};
use sidewinder_gc::{Value, Weak, WeakTable};
use sidewinder_metainterp::{Args, function, residual, traced};

fn extras() -> [Extra; 7] {
    [
        ("weak", function!(weak(arguments) without cx)),
        ("target-or-0", function!(target_or_nothing(arguments) without cx)),
        ("is-cleared", function!(is_cleared(arguments) without cx)),
        ("table", function!(table(arguments) without cx)),
        ("insert", function!(insert(arguments) without cx)),
        ("find", function!(find(arguments) without cx)),
        ("entry-count", function!(entry_count(arguments) without cx)),
    ]
}

#[residual(writes())]
pub fn weak(arguments: Args) -> Outcome {
    Ok(Weak::to(required(arguments.get(0).object())?).value())
}

#[traced]
fn target_or_nothing(arguments: Args) -> Outcome {
    Ok(if let Some(target) = required(Weak::of(arguments.get(0)))?.target() { target.value() } else { NOTHING })
}

/// Unlike `target-or-0`, it leaves the target in no frame, where a collection would find it.
#[traced]
pub fn is_cleared(arguments: Args) -> Outcome {
    Ok(Value::from_i32(required(Weak::of(arguments.get(0)))?.target().is_none() as i32))
}

#[residual(writes())]
fn table(_arguments: Args) -> Outcome {
    Ok(WeakTable::empty().value())
}

#[residual]
fn insert(arguments: Args) -> Outcome {
    required(WeakTable::of(arguments.get(0)))?.insert(required(arguments.get(1).object())?, arguments.get(2));
    Ok(NOTHING)
}

#[residual]
fn find(arguments: Args) -> Outcome {
    required(WeakTable::of(arguments.get(0)))?.get(required(arguments.get(1).object())?).ok_or(OUT_OF_RANGE)
}

#[residual]
fn entry_count(arguments: Args) -> Outcome {
    Ok(Value::from_small_i64(required(WeakTable::of(arguments.get(0)))?.entries().len() as i64))
}

const HOLDING: &str = "(def hold (cell) (set-rest cell (pair 3 0)) (weak (rest cell)))
    (def peek (w) (set target (target-or-0 w)) (if (same target 0) 0 (first target)))";

#[test]
fn a_loop_sees_its_weak_reference_cleared_on_the_turn_that_collects() {
    let source = format!(
        "{HOLDING}
        (def release-if (flag cell) (if flag (set-rest cell 0) 0) (collect-if flag))
        (def main () (set cell (pair 0 0)) (set w (hold cell)) (set sum 0)
            (for i 1000 (collect-if (= i 500)) (apply release-if (= i 800) cell) (set sum (+ sum (peek w))))
            sum)"
    );
    check(&source, &extras(), "2400", stayed_compiled);
}

#[test]
fn a_loop_that_only_allocates_sees_its_weak_reference_cleared() {
    let source = format!(
        "{HOLDING}
        (def main () (set cell (pair 0 0)) (set w (hold cell)) (set ring (vector 999))
            (for i 1000000 (put ring (% i 999) (pair i 0)) (if (= i 1000) (set-rest cell 0) 0)
                (if (is-cleared w) (return (< 999 i)) 0))
            (raise w))"
    );
    check(&source, &extras(), "1", stayed_compiled);
}

#[test]
fn an_ephemeron_keeps_its_dependent_only_while_its_key_lives() {
    // Each key that is kept leads to a second one, which only its dependent holds. All dependents refer to their keys.
    let source = "(def fill (t kept) (for i 600 (set key (pair i 0)) (set second (pair i 0))
            (insert t key (pair key second)) (insert t second (pair second i)) (put kept (/ i 3) key)))
        (def total (t kept) (set sum 0) (for i 600 (set sum (+ sum (rest (find t (rest (find t (at kept (/ i 3))))))))) sum)
        (def main () (set t (table)) (set kept (vector 200)) (fill t kept) (collect)
            (tuple (entry-count t) (total t kept)))";
    check(source, &extras(), "(tuple 400 180300)", |jit| jit.loops > 1 && stayed_compiled(jit));
}
