//! What Rust holds on to while objects move: the handles in a `Traced`, and identities.

use super::{NOTHING, check, natural, stayed_compiled};
use crate::builtins::required;
use crate::harness::Extra;
use crate::interpreter::Outcome;
use sidewinder_gc::{Traced, Value};
use sidewinder_metainterp::{Args, function, object, residual};

#[object]
struct Bag {
    #[immutable]
    contents: Traced<Vec<Value>>,
}

fn extras() -> [Extra; 4] {
    [
        ("bag", function!(bag(arguments) without cx)),
        ("push", function!(push(arguments) without cx)),
        ("pushed", function!(pushed(arguments) without cx)),
        ("identity", function!(identity(arguments) without cx)),
    ]
}

#[residual(writes())]
fn bag(_arguments: Args) -> Outcome {
    Ok(Bag::new(Traced::new(Vec::new())).value())
}

#[residual]
fn push(arguments: Args) -> Outcome {
    required(Bag::of(arguments.get(0)))?.contents().with_mut(|contents| contents.push(arguments.get(1)));
    Ok(NOTHING)
}

#[residual]
fn pushed(arguments: Args) -> Outcome {
    let index = natural(arguments.get(1))?;
    Ok(required(Bag::of(arguments.get(0)))?.contents().with(|contents| contents[index]))
}

#[residual(writes())]
fn identity(arguments: Args) -> Outcome {
    Ok(Value::from_small_i64(required(arguments.get(0).object())?.identity() as i64))
}

#[test]
fn a_traced_payload_keeps_what_a_trace_allocates() {
    let source = "(def main () (set b (bag)) (set sum 0)
        (for i 1000 (push b (pair i 0)) (vector 100) (collect-if (= (% i 300) 0)) (minor)
            (set sum (+ sum (+ (first (pushed b i)) (first (pushed b (/ i 2)))))))
        sum)";
    check(source, &extras(), "749000", stayed_compiled);
}

#[test]
fn an_identity_outlasts_a_move_and_is_unique() {
    let source = "(def main () (set earlier (pair 0 0)) (set right 0)
        (for i 1000 (set p (pair i 0)) (set before (identity p)) (minor) (collect-if (= (% i 300) 0))
            (set right (+ right (- (= before (identity p)) (= before (identity earlier))))) (set earlier p))
        right)";
    check(source, &extras(), "1000", stayed_compiled);
}
