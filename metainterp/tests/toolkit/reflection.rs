//! The builtins by which the guest looks at its own calls. Only parameters are sure to be live, so it asks only for
//! those.

use crate::builtins::{index_below, required};
use crate::interpreter::{Code, OUT_OF_RANGE, Outcome, call};
use sidewinder_gc::Value;
use sidewinder_metainterp::{
    Args, Frame, FrameObject, Function, VirtualRef, VirtualScope, call_position, frame_object, function, traced,
};

const MAX_DEPTH: usize = 1000;
const NOTHING: Value = Value::from_i32(0);

pub fn all() -> Vec<(&'static str, Function<(Args,), Outcome>)> {
    vec![
        ("frame", function!(frame(arguments))),
        ("position", function!(position(arguments))),
        ("frame-get", function!(frame_get(arguments))),
        ("frame-set", function!(frame_set(arguments))),
        ("frame-pc", function!(frame_pc(arguments))),
        ("frame-caller", function!(frame_caller(arguments))),
        ("frame-active", function!(frame_active(arguments) without cx)),
        ("referring-to", function!(referring_to(arguments))),
        ("target", function!(target(arguments))),
    ]
}

#[traced]
fn frame(cx: Cx, arguments: Args) -> Outcome {
    match frame_object(cx, index_below(MAX_DEPTH, arguments.get(0))?) {
        Some(frame) => Ok(frame.value()),
        None => Err(OUT_OF_RANGE),
    }
}

/// A number that depends on the function and the pc.
#[traced]
fn position(cx: Cx, arguments: Args) -> Outcome {
    let Some((code, pc)) = call_position(cx, index_below(MAX_DEPTH, arguments.get(0))?) else {
        return Err(OUT_OF_RANGE);
    };
    Ok(Value::from_small_i64((required(Code::of(code))?.parameter_count() * 1000 + pc) as i64))
}

#[traced]
fn parameter(arguments: Args) -> Result<(FrameObject, usize), Value> {
    let frame = required(FrameObject::of(arguments.get(0)))?;
    Ok((frame, index_below(required(Code::of(frame.code()))?.parameter_count(), arguments.get(1))?))
}

#[traced]
fn frame_get(cx: Cx, arguments: Args) -> Outcome {
    let (frame, slot) = parameter(arguments)?;
    Ok(frame.get(cx, slot))
}

#[traced]
fn frame_set(cx: Cx, arguments: Args) -> Outcome {
    let (frame, slot) = parameter(arguments)?;
    frame.set(cx, slot, arguments.get(2));
    Ok(NOTHING)
}

#[traced]
fn frame_pc(cx: Cx, arguments: Args) -> Outcome {
    Ok(Value::from_small_i64(required(FrameObject::of(arguments.get(0)))?.pc(cx) as i64))
}

#[traced]
fn frame_caller(cx: Cx, arguments: Args) -> Outcome {
    Ok(if let Some(caller) = required(FrameObject::of(arguments.get(0)))?.caller(cx) {
        caller.value()
    } else {
        NOTHING
    })
}

#[traced]
fn frame_active(arguments: Args) -> Outcome {
    Ok(Value::from_i32(required(FrameObject::of(arguments.get(0)))?.is_active() as i32))
}

/// `(referring-to target function argument)` calls `(function reference argument)`.
#[traced]
fn referring_to(cx: Cx, arguments: Args) -> Outcome {
    let (scope, passed) = (VirtualScope::open(arguments.get(0)), Frame::push(2));
    passed.set(0, scope.reference().value());
    passed.set(1, arguments.get(2));
    let outcome = call(cx, arguments.get(1), passed.args(0, 2));
    scope.close();
    outcome
}

#[traced]
fn target(cx: Cx, arguments: Args) -> Outcome {
    match required(VirtualRef::of(arguments.get(0)))?.target(cx) {
        Some(target) => Ok(target),
        None => Err(OUT_OF_RANGE),
    }
}
