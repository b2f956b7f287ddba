//! The dispatch loop. Invariant: each instruction knows the stack's height, so a frame and a pc are a call's whole state.

use super::code::{Closure, Code, code_of, fetch, get_global, load, set_global};
use crate::bytecode::{Error, Fault, Instruction, MAX_CALL_DEPTH, Module, Op};
use crate::values::{Pair, as_pair, binary, show};
use sidewinder_gc::{Native, Value, collects};
use sidewinder_metainterp::{Args, Frame, can_call, poll, residual, set_call_limit, traced};

#[traced(portal)]
fn interpret(cx: Cx, frame: Frame, code: Code, mut pc: usize) -> Result<Value, Native<Error>> {
    loop {
        merge_point!();
        let Instruction { op, height, line } = fetch(code, pc);
        let top = height - 1;
        pc += 1;
        #[catch]
        let outcome: Result<(), Fault> = match op {
            Op::Nil => frame.set(height, Value::NULL),
            Op::Int(n) => frame.set(height, Value::from_small_i64(n)),
            Op::GetLocal(slot) => frame.set(height, frame.get(slot)),
            Op::GetCapture(index) => frame.set(height, as_closure(frame.get(0))?.get(index)),
            Op::GetGlobal(index) => frame.set(height, get_global(code, index)),
            Op::SetLocal(slot) => frame.set(slot, frame.get(top)),
            Op::SetGlobal(index) => set_global(cx, code, index, frame.get(top)),
            Op::Pop => {}
            Op::Slide(count) => frame.set(top - count, frame.get(top)),
            Op::Binary(operator) => frame.set(top - 1, binary(operator, frame.get(top - 1), frame.get(top))?),
            Op::Pair => frame.set(top - 1, Pair::new(frame.get(top - 1), frame.get(top)).value()),
            Op::First => frame.set(top, as_pair(frame.get(top))?.first()),
            Op::Rest => frame.set(top, as_pair(frame.get(top))?.rest()),
            Op::SetFirst => as_pair(frame.get(top - 1))?.set_first(frame.get(top)),
            Op::Closure(index, count) => {
                let captures = frame.args(height - count, count);
                frame.set(height - count, Closure::from_args(code.get(index), captures).value());
            }
            Op::Call(count) => {
                serve_collector(cx)?;
                let (callee_frame, callee) = prepare_call(frame.args(top - count, count + 1))?;
                match interpret(cx, callee_frame, callee, 0) {
                    Ok(result) => frame.set(top - count, result),
                    Err(error) => return Err(error),
                }
            }
            Op::Jump(target) => pc = target,
            Op::JumpIfNil(target) => pc = if frame.get(top).is_null() { target } else { pc },
            Op::Loop(target) => {
                serve_collector(cx)?;
                pc = target;
                back_edge!();
            }
            Op::Return => return Ok(frame.get(top)),
        };
        if let Err(fault) = outcome {
            return Err(failure(fault, line));
        }
    }
}

/// Gives a frame that holds the closure and its arguments, and the code to run in it.
#[traced]
fn prepare_call(parts: Args) -> Result<(Frame, Code), Fault> {
    let code = code_of(as_closure(parts.get(0))?);
    if parts.len() - 1 != code.parameter_count() {
        return Err("wrong number of arguments");
    } else if !can_call() {
        return Err("calls nest too deeply");
    }
    let frame = Frame::push(code.frame_length());
    #[unroll]
    for slot in 0..parts.len() {
        frame.set(slot, parts.get(slot));
    }
    Ok((frame, code))
}

#[traced]
fn as_closure(value: Value) -> Result<Closure, Fault> {
    if let Some(closure) = Closure::of(value) { Ok(closure) } else { Err("expected a function") }
}

#[traced]
fn serve_collector(cx: Cx) -> Result<(), Fault> {
    if poll(cx).is_ok() { Ok(()) } else { Err("out of memory") }
}

#[residual]
fn failure(fault: Fault, line: u32) -> Native<Error> {
    Native::new(Error::new(line, fault))
}

#[collects]
pub fn run(cx: Cx, module: Module) -> Result<String, Error> {
    set_call_limit(MAX_CALL_DEPTH);
    let main = load(&module);
    let (frame, code) = (Frame::push(code_of(main).frame_length()), code_of(main));
    frame.set(0, main.value());
    let outcome = interpret(cx, frame, code, 0);
    outcome.map(|result| show(result, 0)).map_err(|error| error.get().clone())
}
