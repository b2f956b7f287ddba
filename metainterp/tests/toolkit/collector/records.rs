//! Records that are made at run time: what traces learn from them, and how those traces go when they do.

use super::finalizers::{self, FINALIZER};
use super::{NOTHING, check, natural, stayed_compiled};
use crate::builtins::{Instance, Pair, SLOT_COUNT, Shape, required};
use crate::harness::Extra;
use crate::interpreter::{OUT_OF_RANGE, Outcome};
use sidewinder_gc::{Description, Record, Value};
use sidewinder_metainterp::{Args, function, promote, residual, statistics, traced};

fn extras() -> Vec<Extra> {
    let own: [Extra; 7] = [
        ("class", function!(class(arguments))),
        ("method", function!(method(arguments) without cx)),
        ("known-method", function!(known_method(arguments) without cx)),
        ("implements", function!(implements(arguments) without cx)),
        ("record-count", function!(record_count(arguments))),
        ("abandoned", function!(abandoned(arguments))),
        ("clear-if", function!(clear_if(arguments) without cx)),
    ];
    [&own[..], &finalizers::extras()].concat()
}

/// `(class method first-slot interface has-finalizer)` gives a shape. A zero leaves that part out.
#[residual]
fn class(cx: Cx, arguments: Args) -> Outcome {
    let record = Record::new::<Instance>(SLOT_COUNT as u8).ok_or(OUT_OF_RANGE)?;
    let (shape, mut description) = (Shape::new(record).value(), Description::default());
    record.set_data(shape);
    description.vtable.push(arguments.get(0));
    description.image.extend(Some(arguments.get(1)).filter(|&content| content != NOTHING));
    description.interfaces.extend(Shape::of(arguments.get(2)).map(Shape::of_instances));
    description.hooks.finalizer = (arguments.get(3) != NOTHING).then_some(FINALIZER);
    record.describe(cx, description);
    Ok(shape)
}

#[traced]
fn method(arguments: Args) -> Outcome {
    Ok(required(arguments.get(0).object())?.record().method(0))
}

/// It specializes the trace to the record.
#[traced]
fn known_method(arguments: Args) -> Outcome {
    Ok(promote(required(arguments.get(0).object())?.record()).method(0))
}

#[traced]
fn implements(arguments: Args) -> Outcome {
    let interface = required(Shape::of(arguments.get(1)))?.of_instances();
    Ok(Value::from_i32(required(arguments.get(0).object())?.record().implements(interface) as i32))
}

#[residual]
fn record_count(cx: Cx, _arguments: Args) -> Outcome {
    Ok(Value::from_small_i64(sidewinder_gc::statistics().records as i64))
}

#[residual]
fn abandoned(cx: Cx, _arguments: Args) -> Outcome {
    Ok(Value::from_small_i64(statistics().abandoned as i64))
}

#[residual]
fn clear_if(arguments: Args) -> Outcome {
    if natural(arguments.get(0))? != 0 {
        required(Pair::of(arguments.get(1)))?.set_rest(NOTHING);
    }
    Ok(NOTHING)
}

#[test]
fn an_instance_from_a_trace_has_its_image() {
    let source = "(def main () (set $class (class 0 (pair 5 0) 0 0)) (set sum 0)
        (for i 1000 (set x (instance $class)) (set sum (+ sum (first (at x 0)))) (put x 0 i))
        (tuple sum x (instance $class)))";
    let expected = "(tuple 5000 (instance 999 null null) (instance (pair 5 0) null null))";
    check(source, &extras(), expected, stayed_compiled);
}

#[test]
fn a_trace_calls_methods_and_tests_interfaces() {
    let source = "(def double (n) (* n 2)) (def negate (n) (- 0 n))
        (def main () (set $base (shape)) (set derived (class 0 0 $base 0))
            (set $with (class double 0 derived 0)) (set $without (class negate 0 0 0)) (set sum 0) (set count 0)
            (set all (tuple (instance $with) (instance $without)))
            (for i 1000 (set fresh (instance $with)) (set any (at all (& i 1)))
                (set sum (+ sum (+ ((method fresh) i) ((method any) i))))
                (set count (+ count (+ (implements fresh $base) (implements any $base)))))
            (tuple sum count))";
    check(source, &extras(), "(tuple 1248000 1500)", stayed_compiled);
}

#[test]
fn an_instance_that_a_trace_never_uses_is_finalized() {
    let source = "(def finalizer (x) (add $sum (at x 1)))
        (def drop-many () (for i 1000 (put (instance $class) 1 i)))
        (def main () (set $sum (pair 0 0)) (finalize-with finalizer) (set $class (class 0 0 0 1))
            (drop-many) (collect) (heat) (rest $sum))";
    check(source, &extras(), "499500", |jit| jit.loops > 0 && jit.aborts == 0);
}

#[test]
fn code_goes_with_the_record_that_it_was_specialized_to() {
    // Each record takes the place of the last, so code that outlived that one would pass its guard.
    let source = "(def total (x) (set sum 0) (for i 400 (set sum (+ sum (known-method x)))) sum)
        (def generation (n) (total (instance (class n 0 0 0))))
        (def main () (set sum 0) (for n 6 (set sum (+ sum (apply generation (+ n 1)))) (collect))
            (heat) (tuple sum (record-count)))";
    check(source, &extras(), "(tuple 8400 0)", |jit| jit.abandoned >= 6 && jit.freed >= 6);
}

#[test]
fn code_stays_while_its_record_has_an_instance() {
    let source = "(def total (x) (set sum 0) (for i 400 (set sum (+ sum (known-method x)))) sum)
        (def make () (instance (class 2 0 0 0)))
        (def main () (set x (make)) (set sum 0) (for n 3 (set sum (+ sum (total x))) (collect))
            (tuple sum (record-count) x))";
    check(source, &extras(), "(tuple 2400 1 (instance null null null))", |jit| jit.loops > 0 && jit.abandoned == 0);
}

#[test]
fn code_stays_while_it_has_an_activation() {
    let source = "(def make () (pair 0 (instance (class 2 0 0 0))))
        (def ask (cell) (known-method (rest cell)))
        (def total (cell) (set sum 0)
            (for i 500 (set sum (+ sum (ask cell))) (clear-if (= i 499) cell) (collect-if (= i 499)) (set early (abandoned)))
            (tuple sum early))
        (def main () (set result (total (make))) (collect) (heat) (tuple result (record-count)))";
    check(source, &extras(), "(tuple (tuple 1000 0) 0)", |jit| jit.loops > 0 && jit.abandoned > 0 && jit.freed > 0);
}
