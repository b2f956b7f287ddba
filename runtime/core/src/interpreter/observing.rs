//! Works out the events that observed code reports to the hooks. It is traced, so such code is still compiled.
//!
//! Invariant: a line is reported when it differs from the last one reported, or after a jump backwards. The instructions
//! that only hold a construct together belong to no line.

use super::Registers;
use crate::hooks::Event;
use crate::prelude::*;
use sidewinder_compiler::{CONTEXT, Instruction, Reg};
use sidewinder_metainterp::frame_object;

/// The innermost call's frame, if any hook is to hear of it.
#[traced]
fn watched_frame(cx: Cx, code: Code) -> Option<FrameObject> {
    if !vm().hooks().are_set() {
        if !code.stays_observed() {
            code.stop_observing(cx);
        }
        return None;
    }
    if vm().thread().is_in_hook() { None } else { frame_object(cx, 0) }
}

/// Before the instruction at `pc`. Returns the pc to go on at, if a hook has moved the call.
#[traced]
#[cold]
#[inline(never)]
pub(super) fn observe(cx: Cx, r: Registers, code: Code, pc: usize) -> Result<Option<usize>> {
    let instruction = code.fetch(pc);
    let is_resume = matches!(instruction, Instruction::Resume { .. });
    if is_resume {
        r.known::<Generator>(CONTEXT).reclaim_frame(cx);
    } else if pc < code.prologue_length() {
        return Ok(None);
    }
    let Some(frame) = watched_frame(cx, code) else { return Ok(None) };
    let (hooks, state, line) = (vm().hooks(), FrameState::ensure(frame), code.line_at(pc));
    end_builtin_call(cx, frame, Event::BuiltinReturn)?;
    if !state.has_started() {
        state.set_has_started(true);
        if pc == code.prologue_length() {
            state.set_last_line(code.starting_line());
            hooks.report(cx, frame, Event::Start, NONE)?;
            state.set_last_line(NO_LINE);
        } else if is_resume {
            state.set_last_line(line);
            hooks.report(cx, frame, Event::Resume, NONE)?;
        } else if state.last_line() == NO_LINE {
            // The hook was set in the middle of this call.
            state.set_last_line(code.line_at(pc - 1));
        }
    }
    if line != state.last_line() && belongs_to_line(code, pc) {
        state.set_last_line(line);
        state.set_next_pc(pc);
        let outcome = hooks.report(cx, frame, Event::Line, NONE);
        let next = state.next_pc();
        state.set_next_pc(CANNOT_JUMP);
        outcome?;
        if next != pc {
            return Ok(Some(promote(next)));
        }
    } else if matches!(instruction, Instruction::Loop { .. }) {
        state.set_last_line(NO_LINE);
    }
    if state.traces_opcodes() || hooks.monitors_opcodes() {
        hooks.report(cx, frame, Event::Opcode, NONE)?;
    }
    if let Instruction::Return { src } = instruction {
        hooks.report(cx, frame, Event::Return, r.get(src))?;
    } else if let Some((callee, has_receiver)) = callee_at(code, pc) {
        start_call(cx, frame, r.get(callee), if has_receiver { r.get(callee + 1) } else { Value::NULL })?;
    }
    Ok(None)
}

/// The register that a call's callee is in, and whether the next may have its receiver.
#[residual(pure)]
fn callee_at(code: Code, pc: usize) -> Option<(Reg, bool)> {
    match code.fetch(pc) {
        Instruction::Call { callee, .. } | Instruction::CallUnpacked { callee, .. } => Some((callee, false)),
        Instruction::CallMethod { callee, .. } => Some((callee, true)),
        Instruction::CallWithKeywords { callee, method, .. } => Some((callee, method)),
        _ => None,
    }
}

#[residual(pure)]
fn belongs_to_line(code: Code, pc: usize) -> bool {
    code.unit().get().can_start_line(pc)
}

/// `receiver` may be null.
#[traced]
fn start_call(cx: Cx, frame: FrameObject, callee: Value, receiver: Value) -> Result<()> {
    let function = if let Some(method) = Method::of(callee) { method.function() } else { callee };
    let Some(function) = Builtin::of(function) else { return Ok(()) };
    if vm().thread().profile() == NONE {
        return Ok(());
    }
    let builtin = if receiver.is_null() { callee } else { function.bound_to(receiver).value() };
    vm().hooks().report(cx, frame, Event::BuiltinCall, builtin)?;
    FrameState::ensure(frame).set_builtin_in_progress(builtin);
    Ok(())
}

#[traced]
fn end_builtin_call(cx: Cx, frame: FrameObject, event: Event) -> Result<()> {
    let state = FrameState::ensure(frame);
    let Some(builtin) = non_null(state.builtin_in_progress()) else { return Ok(()) };
    state.set_builtin_in_progress(Value::NULL);
    vm().hooks().report(cx, frame, event, builtin)
}

#[traced]
#[cold]
#[inline(never)]
pub(super) fn observe_yield(cx: Cx, code: Code, value: Value) -> Result<()> {
    if let Some(frame) = watched_frame(cx, code) { vm().hooks().report(cx, frame, Event::Yield, value) } else { Ok(()) }
}

/// `event` is `Raise` or `Unwind`. Returns the exception to go on with, which is the hook's own if that fails.
#[traced]
#[cold]
#[inline(never)]
pub(super) fn observe_exception(cx: Cx, code: Code, event: Event, exception: Exception) -> Exception {
    let Some(frame) = watched_frame(cx, code) else { return exception };
    if let Err(error) = end_builtin_call(cx, frame, Event::BuiltinRaise) {
        return error;
    }
    if let Err(error) = vm().hooks().report(cx, frame, event, exception.value()) { error } else { exception }
}
