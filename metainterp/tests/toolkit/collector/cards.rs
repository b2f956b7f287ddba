//! Young objects that only an old one holds. Each is read back after a minor collection, which finds it by the barrier alone.

use super::{NOTHING, check, natural, stayed_compiled};
use crate::builtins::{Vector, required};
use crate::harness::Extra;
use crate::interpreter::Outcome;
use sidewinder_gc::Value;
use sidewinder_metainterp::{Args, Data, Inline, function, object, traced};

/// Its size does not divide a card's, so some have their values on two.
#[derive(Clone, Copy, Data, Inline)]
struct Row {
    key: Value,
    number: i64,
    content: Value,
}

#[object]
struct Rows {
    rows: [Row],
}

/// Without cards, given them when it is promoted, and born old with them.
const LENGTHS: [usize; 3] = [100, 1000, 9000];

fn extras() -> [Extra; 7] {
    [
        ("long-vector", function!(long_vector(arguments) without cx)),
        ("copy", function!(copy(arguments) without cx)),
        ("rows", function!(rows(arguments) without cx)),
        ("put-row", function!(put_row(arguments) without cx)),
        ("key", function!(key(arguments) without cx)),
        ("content", function!(content(arguments) without cx)),
        ("copy-rows", function!(copy_rows(arguments) without cx)),
    ]
}

#[traced]
fn long_vector(arguments: Args) -> Outcome {
    Ok(Vector::new(0, natural(arguments.get(0))?).value())
}

/// `(copy target to source from count)`
#[traced]
fn copy(arguments: Args) -> Outcome {
    let (target, source) = (required(Vector::of(arguments.get(0)))?, required(Vector::of(arguments.get(2)))?);
    target.copy_from(natural(arguments.get(1))?, source, natural(arguments.get(3))?, natural(arguments.get(4))?);
    Ok(NOTHING)
}

#[traced]
fn rows(arguments: Args) -> Outcome {
    Ok(Rows::new(natural(arguments.get(0))?).value())
}

#[traced]
fn put_row(arguments: Args) -> Outcome {
    let row = Row { key: arguments.get(2), number: -4, content: arguments.get(3) };
    required(Rows::of(arguments.get(0)))?.set(natural(arguments.get(1))?, row);
    Ok(NOTHING)
}

#[traced]
fn key(arguments: Args) -> Outcome {
    Ok(required(Rows::of(arguments.get(0)))?.get(natural(arguments.get(1))?).key)
}

#[traced]
fn content(arguments: Args) -> Outcome {
    Ok(required(Rows::of(arguments.get(0)))?.get(natural(arguments.get(1))?).content)
}

#[traced]
fn copy_rows(arguments: Args) -> Outcome {
    let (target, source) = (required(Rows::of(arguments.get(0)))?, required(Rows::of(arguments.get(2)))?);
    target.copy_from(natural(arguments.get(1))?, source, natural(arguments.get(3))?, natural(arguments.get(4))?);
    Ok(NOTHING)
}

/// Runs `store`, a minor collection and `load` on each turn `i`, for which `load` must give `i`. They have two old arrays
/// that `maker` made, and two indices that leave room for 40 items.
#[track_caller]
fn check_survival(maker: &str, store: &str, load: &str) {
    for length in LENGTHS {
        let source = format!(
            "(def main () (set a ({maker} {length})) (set b ({maker} {length})) (minor) (set right 0)
                (for i 700 (set j (% (* i 37) (- {length} 40))) (set k (% (* i 101) (- {length} 40)))
                    {store} (minor) (set right (+ right (= i {load}))))
                right)"
        );
        check(&source, &extras(), "700", stayed_compiled);
    }
}

#[test]
fn a_store_is_remembered_whichever_other_card_is_dirty() {
    let store = "(put a 0 (pair 0 0)) (put a j (pair 0 0)) (put a (+ j 32) (pair 0 0)) (put a (+ j 16) (pair i 0))";
    check_survival("long-vector", store, "(first (at a (+ j 16)))");
}

#[test]
fn a_store_at_a_constant_index_is_remembered() {
    check_survival("long-vector", "(put a 1 (pair 0 0)) (put a 99 (pair i 0))", "(first (at a 99))");
}

#[test]
fn a_boxed_float_is_remembered() {
    check_survival("long-vector", "(put a j (* (+ i 1) 1e200))", "(* i (= (at a j) (* (+ i 1) 1e200)))");
}

#[test]
fn each_value_of_a_struct_is_remembered() {
    check_survival("rows", "(put-row a j (pair 1 0) (pair i 0))", "(* (first (key a j)) (first (content a j)))");
}

#[test]
fn a_copy_from_a_young_array_is_remembered() {
    let store = "(set young (vector 40)) (put young (% i 40) (pair i 0)) (copy a j young 0 40) (set young 0)";
    check_survival("long-vector", store, "(first (at a (+ j (% i 40))))");
}

#[test]
fn a_copy_between_old_arrays_is_remembered() {
    let store = "(put b (+ k (% i 40)) (pair i 0)) (copy a j b k 40)";
    check_survival("long-vector", store, "(first (at a (+ j (% i 40))))");
}

#[test]
fn an_overlapping_copy_is_remembered() {
    let store = "(put a (+ j (% i 25)) (pair i 0)) (copy a (+ j 15) a j 25)";
    check_survival("long-vector", store, "(first (at a (+ (+ j 15) (% i 25))))");
}

#[test]
fn a_copy_of_structs_is_remembered() {
    let store = "(put-row b (+ k (% i 40)) (pair 1 0) (pair i 0)) (copy-rows a j b k 40)";
    check_survival("rows", store, "(* (first (key a (+ j (% i 40)))) (first (content a (+ j (% i 40)))))");
}

#[test]
fn a_loop_that_calls_nothing_fills_a_large_array() {
    let source = "(def main () (set a (long-vector 9000)) (for i 9000 (put a (% (* i 37) 9000) (pair i 0)))
        (collect) (set sum 0) (for i 9000 (set sum (+ sum (first (at a i))))) sum)";
    check(source, &extras(), "40495500", stayed_compiled);
}
