//! Each hint, and each claim about a residual function, has the effect on traces that it promises.

use crate::builtins::required;
use crate::harness::{check_with, logged, options, run_with};
use crate::interpreter::Outcome;
use sidewinder_gc::{Native, Record, Value};
use sidewinder_metainterp::{
    Args, Mode, assert_constant, assume_record, function, is_constant, is_virtual, keep_alive, note, object, residual,
    trace_length, traced, try_promote,
};
use std::sync::Arc;

#[object]
struct Text {
    #[immutable]
    units: [u8],
}

#[object]
struct Counter {
    count: i64,
    other: i64,
}

#[residual(writes())]
fn text(arguments: Args) -> Outcome {
    Ok(Text::new(format!("{:?}", arguments.get(0)).as_bytes()).value())
}

#[traced]
fn first_unit(arguments: Args) -> Outcome {
    let unit = required(Text::of(arguments.get(0)))?.promote_by_items().get(0);
    assert_constant(unit);
    Ok(Value::from_i32(unit as i32 - 48))
}

#[test]
fn a_string_is_promoted_by_its_items() {
    let source = "(def main () (set sum 0) (for i 3000 (set sum (+ sum (first-unit (text (% i 3)))))) sum)";
    let extras = [("text", function!(text(a) without cx)), ("first-unit", function!(first_unit(a) without cx))];
    check_with(source, &extras, "3000", |jit| jit.bridges >= 2 && jit.aborts == 0 && jit.exits < 300);
}

#[traced]
fn constant(arguments: Args) -> Outcome {
    assert_constant(arguments.get(0));
    Ok(arguments.get(0))
}

#[test]
fn a_trace_is_abandoned_if_what_must_be_constant_is_not() {
    let extras = [("constant", function!(constant(a) without cx))];
    check_with("(def main () (for i 1000 (constant 7)) i)", &extras, "1000", |jit| jit.loops > 0 && jit.aborts == 0);
    check_with("(def main () (for i 1000 (constant i)) i)", &extras, "1000", |jit| jit.loops == 0 && jit.aborts > 0);
}

#[traced]
fn square(arguments: Args) -> Outcome {
    let n = try_promote(required(arguments.get(0).int())?);
    if is_constant(n) {
        note("specialized");
    }
    Ok(Value::from_small_i64(n * n))
}

#[test]
fn a_site_that_meets_many_values_stops_promoting() {
    let (source, extras) = (
        "(def main () (set sum 0) (for i 10000 (set sum (+ sum (square (% i 100))))) sum)",
        [("square", function!(square(a) without cx))],
    );
    check_with(source, &extras, "32835000", |jit| jit.bridges < 12 && jit.exits < 1000);
    assert!((8..12).contains(&logged(source, &extras).matches("# note: specialized").count()));
}

#[traced]
fn counter(_arguments: Args) -> Outcome {
    Ok(Counter::new(3, 0).value())
}

#[traced]
fn trusted_count(arguments: Args) -> Outcome {
    // SAFETY: the program passes only counters.
    unsafe { assume_record(required(arguments.get(0).object())?, const { Record::default_of::<Counter>() }) };
    Ok(Value::from_small_i64(required(Counter::of(arguments.get(0)))?.count()))
}

#[traced]
fn checked_count(arguments: Args) -> Outcome {
    Ok(Value::from_small_i64(required(Counter::of(arguments.get(0)))?.count()))
}

#[test]
fn a_known_class_is_not_checked() {
    let source = "(def main () (set c (counter)) (set sum 0) (for i 1000 (set sum (+ sum (count c)))) sum)";
    for (count, is_checked) in
        [(function!(trusted_count(a) without cx), false), (function!(checked_count(a) without cx), true)]
    {
        let extras = [("counter", function!(counter(a) without cx)), ("count", count)];
        check_with(source, &extras, "3000", |jit| jit.loops > 0);
        let log = logged(source, &extras);
        assert!(log.contains("Counter.count") && log.contains("header.") == is_checked, "{log}");
    }
}

#[traced]
fn introspect(_arguments: Args) -> Outcome {
    let (before, counter) = (trace_length(), Counter::new(0, 0));
    if is_virtual(counter.value()) {
        note("virtual at first");
    }
    doubled(counter);
    if is_virtual(counter.value()) {
        note("virtual after a call");
    }
    if trace_length() > before {
        note("longer");
    }
    Ok(Value::from_i32(0))
}

#[test]
fn an_interpreter_can_ask_about_the_trace() {
    let log = logged("(def main () (for i 1000 (introspect)))", &[("introspect", function!(introspect(a) without cx))]);
    let noted = ["virtual at first", "virtual after a call", "longer"].map(|note| log.contains(note));
    assert_eq!(noted, [true, false, true], "{log}");
}

#[test]
fn what_keeps_failing_is_tried_ever_less_often() {
    let extras = [("constant", function!(constant(a) without cx))];
    let (source, options) = ("(def main () (for i 100000 (constant i)) i)", options((Mode::On, false)));
    assert!((5..12).contains(&run_with(source, &extras, options).1.aborts));
    assert!(logged(source, &extras).contains("# abort: the argument of `assert_constant` is not one, at main:"));
}

#[traced]
fn pin(arguments: Args) -> Outcome {
    Ok(sidewinder_metainterp::promote(arguments.get(0)))
}

#[test]
fn a_value_that_is_always_new_gets_few_bridges() {
    let extras = [("pin", function!(pin(a) without cx))];
    let (_, jit) = run_with("(def main () (for i 20000 (pin i)))", &extras, options((Mode::On, false)));
    assert!((30..40).contains(&jit.bridges), "{jit:?}");
    let log = logged("(def main () (for i 400 (pin (pair i i))))", &extras);
    assert!(log.contains("# abort: it would be specialized to an object that it has just made"), "{log}");
}

#[residual(reads(Counter.count))]
fn doubled(counter: Counter) -> i64 {
    counter.count() * 2
}

#[residual(conditional, writes(Counter.count))]
fn bump(counter: Counter, is_wanted: bool) {
    counter.set_count(counter.count() + 1);
}

#[traced]
fn observe(arguments: Args) -> Outcome {
    let (counter, n) = (required(Counter::of(arguments.get(0)))?, required(arguments.get(1).int())?);
    let before = doubled(counter);
    counter.set_other(n);
    let unchanged = doubled(counter);
    bump(counter, n % 3 == 0);
    Ok(Value::from_small_i64(doubled(counter) * 2 - before - unchanged + 1))
}

#[test]
fn a_reader_is_reused_until_a_conditional_call_may_have_written() {
    let source = "(def main () (set c (counter)) (set sum 0) (for i 3000 (set sum (+ sum (observe c i)))) sum)";
    let extras = [("counter", function!(counter(a) without cx)), ("observe", function!(observe(a) without cx))];
    check_with(source, &extras, "7000", |jit| jit.loops > 0 && jit.bridges <= 1);
    let log = logged(source, &extras);
    let body = log.split("label").nth(1).unwrap();
    assert_eq!((body.matches("call doubled").count(), body.matches("call_if").count()), (1, 1), "{log}");
}

thread_local!(static TOKEN: Arc<()> = Arc::default());

#[residual(writes())]
fn holder() -> Value {
    Native::new(TOKEN.with(Arc::clone)).into()
}

#[residual]
fn holders_left(cx: Cx) -> i64 {
    cx.collect();
    TOKEN.with(Arc::strong_count) as i64 - 1
}

#[traced]
fn survivors(cx: Cx, _arguments: Args) -> Outcome {
    let kept = holder();
    let count = holders_left(cx);
    keep_alive(kept);
    Ok(Value::from_small_i64((count > 0) as i64))
}

#[test]
fn an_object_is_kept_alive() {
    let source = "(def main () (set sum 0) (for i 500 (set sum (+ sum (survivors)))) sum)";
    check_with(source, &[("survivors", function!(survivors(a)))], "500", |jit| jit.loops > 0);
}

#[traced]
fn opaquely(cx: Cx, arguments: Args) -> Outcome {
    let builtin = required(crate::interpreter::Builtin::of(arguments.get(0)))?;
    builtin.function().call_opaquely(cx, (arguments.slice(1, 1),))
}

#[test]
fn an_opaque_call_serves_every_function() {
    let source = "(def main () (set sum 0) (set p (pair 1 2)) (set both (tuple first rest))
        (for i 1000 (set sum (+ sum (opaquely (at both (& i 1)) p)))) sum)";
    check_with(source, &[("opaquely", function!(opaquely(a)))], "1500", |jit| jit.loops > 0 && jit.bridges == 0);
}

#[test]
fn an_erratic_instruction_is_traced_again_without_its_promotion() {
    #[traced]
    fn pin_while_it_pays(arguments: Args) -> Outcome {
        Ok(if sidewinder_metainterp::is_erratic() {
            arguments.get(0)
        } else {
            sidewinder_metainterp::promote(arguments.get(0))
        })
    }
    let extras = [("pin", function!(pin_while_it_pays(arguments) without cx))];
    let source = "(def main () (set sum 0) (for i 20000 (set sum (+ sum (pin i)))) sum)";
    let (result, jit) = run_with(source, &extras, options((Mode::On, false)));
    assert!(
        result == "199990000" && jit.invalidations == 1 && jit.bridges <= 11 && jit.exits < 1000,
        "{result}: {jit:?}"
    );
}
