//! What Python adds to the toolkit's frame objects. Invariant: a frame's `data` is null, its [`FrameState`], or, while that
//! is all there is to say, the frame that an exception left it for.

use super::delegation::caller_in_chain;
use crate::prelude::*;
use sidewinder_compiler::Instruction;
use sidewinder_metainterp::{call_position, frame_object};

#[object]
pub struct FrameState {
    /// What was written through `f_locals` under names that the code does not have.
    pub extra_locals: Option<Dict>,
    /// Its caller, once an exception has ended it.
    former_caller: Option<FrameObject>,
    /// `f_trace`, `f_trace_lines` and `f_trace_opcodes`.
    pub tracer: Value,
    pub traces_lines: bool,
    pub traces_opcodes: bool,
    /// Whether hooks have been told of the call, or of its latest resumption.
    pub has_started: bool,
    /// The line that hooks were last told of, or [`NO_LINE`].
    pub last_line: i64,
    /// While a hook runs, `f_lineno` is `last_line`.
    pub is_in_hook: bool,
    /// The builtin whose call hooks have been told of, and not yet its end. Otherwise null.
    pub builtin_in_progress: Value,
    /// While a hook is told of a line, where the call will go on. Otherwise [`CANNOT_JUMP`].
    pub next_pc: usize,
}

pub const NO_LINE: i64 = -1;
pub const CANNOT_JUMP: usize = usize::MAX;

#[traced]
impl FrameState {
    pub fn ensure(frame: FrameObject) -> FrameState {
        if let Some(state) = FrameState::of(frame.data()) {
            return state;
        }
        let state = FrameState::new(
            None,
            FrameObject::of(frame.data()),
            NONE,
            true,
            false,
            false,
            NO_LINE,
            false,
            Value::NULL,
            CANNOT_JUMP,
        );
        frame.set_data(state.value());
        state
    }
}

/// The call that a program counts as `wanted` calls out. Like builtins, the runtime's own Python is left out.
#[traced]
pub fn visible_frame(cx: Cx, wanted: usize) -> Option<FrameObject> {
    let (mut depth, mut left) = (0, wanted);
    // Passing over a call needs no frame object, unless it is a generator's, whose callers may have been bypassed.
    #[unroll]
    loop {
        let code = Code::of(call_position(cx, depth)?.0)?;
        if !code.is_embedded() {
            if left == 0 || code.suspends() {
                break;
            }
            left -= 1;
        }
        depth += 1;
    }
    let mut frame = frame_object(cx, depth)?;
    #[unroll]
    for _ in 0..left {
        frame = caller_of(cx, frame)?;
    }
    Some(frame)
}

/// `f_back`.
#[traced]
pub fn caller_of(cx: Cx, frame: FrameObject) -> Option<FrameObject> {
    let mut caller = any_caller_of(cx, frame)?;
    #[unroll]
    while Code::of_frame(caller).is_embedded() {
        caller = any_caller_of(cx, caller)?;
    }
    Some(caller)
}

#[traced]
fn any_caller_of(cx: Cx, frame: FrameObject) -> Option<FrameObject> {
    if Code::of_frame(frame).suspends()
        && let Some(caller) = caller_in_chain(cx, frame)
    {
        return Some(caller);
    }
    match FrameState::of(frame.data()) {
        _ if frame.is_active() => frame.caller(cx),
        Some(state) => state.former_caller(),
        None => FrameObject::of(frame.data()),
    }
}

/// Notes that an exception which has passed through `callee` has reached `caller`.
#[traced]
#[inline]
pub(crate) fn remember_caller(callee: FrameObject, caller: FrameObject) {
    if callee.is_active() {
        return;
    }
    match FrameState::of(callee.data()) {
        Some(state) if state.former_caller().is_none() => state.set_former_caller(Some(caller)),
        None if callee.data().is_null() => callee.set_data(caller.value()),
        _ => {}
    }
}

/// `f_lineno`.
#[traced]
pub fn line_of(cx: Cx, frame: FrameObject) -> i64 {
    match FrameState::of(frame.data()) {
        Some(state) if state.is_in_hook() && state.last_line() != NO_LINE => state.last_line(),
        _ => {
            let pc = position_of(cx, frame);
            Code::of_frame(frame).line_at(pc)
        }
    }
}

/// The pc that Python sees. A call that ended by passing an exception on is where that exception reached it.
#[traced]
#[inline]
pub fn position_of(cx: Cx, frame: FrameObject) -> usize {
    if frame.is_active() { frame.pc(cx) } else { last_position(cx, frame) }
}

#[residual]
fn last_position(cx: Cx, frame: FrameObject) -> usize {
    let pc = frame.pc(cx);
    let last = Code::of_frame(frame).unit().get().instructions[pc];
    let Instruction::Reraise { exception } = last else { return pc };
    let passed_on = Exception::of(frame.get(cx, exception.into()));
    let mut entries = std::iter::successors(passed_on.and_then(Exception::traceback), |entry| entry.next());
    entries.find(|entry| entry.frame() == frame).map_or(pc, Traceback::pc)
}

/// The generator whose frame this is, unless that has finished.
#[collects]
pub fn generator_of(cx: Cx, frame: FrameObject) -> Option<Generator> {
    let context = frame.get(cx, sidewinder_compiler::CONTEXT.into());
    let suspends = Code::of_frame(frame).suspends();
    Generator::of(context).filter(|generator| suspends && generator.progress() != Progress::Finished)
}

/// A register of the frame. While a generator is suspended, it has them itself.
#[collects]
pub fn register_of(cx: Cx, frame: FrameObject, register: usize) -> Value {
    match generator_of(cx, frame) {
        Some(generator) if !frame.is_active() => generator.slots().get(register),
        _ => frame.get(cx, register),
    }
}

#[collects]
pub fn set_register_of(cx: Cx, frame: FrameObject, register: usize, value: Value) {
    match generator_of(cx, frame) {
        Some(generator) if !frame.is_active() => generator.slots().set(register, value),
        _ => frame.set(cx, register, value),
    }
}
