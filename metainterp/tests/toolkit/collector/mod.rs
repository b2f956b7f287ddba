//! The collector's features under compiled code. Invariant: a builtin that acts on one turn of a loop takes a flag, since a
//! branch in the guest would leave the trace on that very turn.

mod cards;
mod coroutines;
mod finalizers;
mod limit;
mod marking;
mod owners;
mod records;
mod threads;
mod watermark;
mod weak;

use crate::builtins::required;
use crate::harness::{Extra, check_with};
use crate::interpreter::{Outcome, call};
use sidewinder_gc::{Value, collects, raw};
use sidewinder_metainterp::{Args, Frame, Statistics, function, residual, traced};

const NOTHING: Value = Value::from_i32(0);

/// Guest functions for every test. `heat` enters the JIT, which is when it frees code.
const PRELUDE: &str = "(def add (cell n) (set-rest cell (+ (rest cell) n)))
    (def heat () (for i 400 0))";

#[track_caller]
fn check(source: &str, extras: &[Extra], expected: &str, happened: fn(Statistics) -> bool) {
    let shared: [Extra; 2] = [("minor", function!(minor(arguments))), ("collect-if", function!(collect_if(arguments)))];
    check_with(&format!("{PRELUDE} {source}"), &[&shared, extras].concat(), expected, happened);
}

/// Whether a loop was compiled, and then seldom left.
fn stayed_compiled(jit: Statistics) -> bool {
    jit.loops > 0 && jit.aborts == 0 && jit.exits < 200
}

#[traced]
fn natural(value: Value) -> Result<usize, Value> {
    Ok(required(value.int())? as usize)
}

#[collects]
fn call_with(cx: Cx, function: Value, argument: Value) -> Outcome {
    let frame = Frame::push(1);
    frame.set(0, argument);
    let outcome = call(cx, function, frame.args(0, 1));
    frame.pop();
    outcome
}

#[residual]
fn minor(cx: Cx, _arguments: Args) -> Outcome {
    raw::promote_all(cx);
    Ok(NOTHING)
}

#[residual]
fn collect_if(cx: Cx, arguments: Args) -> Outcome {
    if arguments.get(0) != NOTHING {
        cx.collect();
    }
    Ok(NOTHING)
}
