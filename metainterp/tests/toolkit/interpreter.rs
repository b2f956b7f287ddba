//! The guest's dispatch loop and calls. Invariant: whatever a program does wrong is an error that it can catch.

use crate::bytecode::{Handler, Instruction, Listing};
use crate::numbers::binary;
use sidewinder_gc::{Native, Value};
use sidewinder_metainterp::{
    Args, Counters, Frame, Function, Location, Program, can_call, object, poll, promote, residual, traced,
};

pub type Outcome = Result<Value, Value>;

pub const WRONG_TYPE: Value = Value::from_i32(-1);
pub const OUT_OF_RANGE: Value = Value::from_i32(-2);
pub const DIVISION_BY_ZERO: Value = Value::from_i32(-3);
pub const TOO_DEEP: Value = Value::from_i32(-4);
pub const OUT_OF_MEMORY: Value = Value::from_i32(-5);

#[object(old)]
pub struct Code {
    #[immutable]
    heat: Counters,
    #[immutable]
    listing: Native<Listing>,
    #[immutable]
    pub parameter_count: usize,
    #[immutable]
    frame_length: usize,
    #[immutable]
    constants: [Value],
}

#[object(old)]
pub struct Global {
    #[quasi_immutable]
    pub content: Value,
}

#[object]
pub struct Builtin {
    #[immutable]
    pub function: Function<(Args,), Outcome>,
}

impl Program for Code {
    fn counters(self) -> Counters {
        self.heat()
    }

    fn is_live(self, pc: usize, slot: usize) -> bool {
        assert!(self.listing().get().name != "untraceable" || pc < 3, "a planted fault");
        slot < self.parameter_count() || self.listing().get().live[pc] >> slot & 1 != 0
    }

    fn is_join(self, pc: usize) -> bool {
        self.listing().get().instructions.iter().any(|instruction| instruction.target() == Some(pc))
    }

    fn may_inline(self) -> bool {
        self.listing().get().name != "apart"
    }

    fn locate(self, pc: usize) -> Location {
        let listing = self.listing();
        Location::new(&listing.get().name, pc as u32, "it", &format!("{:?}", listing.get().instructions[pc]))
    }
}

#[residual(pure)]
fn fetch(code: Code, pc: usize) -> Instruction {
    code.listing().get().instructions[pc]
}

#[residual(pure)]
fn handler(code: Code, pc: usize) -> Option<Handler> {
    code.listing().get().handlers[pc]
}

#[traced]
#[inline(always)]
fn global(code: Code, index: u16) -> Global {
    let Some(global) = Global::exactly(code.get(index as usize)) else { unreachable!("not a global") };
    global
}

#[traced]
#[inline(always)]
fn serve_requests(cx: Cx) -> Result<(), Value> {
    if poll(cx).is_ok() { Ok(()) } else { Err(OUT_OF_MEMORY) }
}

#[traced(portal)]
fn interpret(cx: Cx, frame: Frame, code: Code, mut pc: usize) -> Outcome {
    loop {
        merge_point!();
        let mut next = pc + 1;
        #[catch]
        let outcome: Result<(), Value> = match fetch(code, pc) {
            Instruction::Constant { to, index } => frame.set(to as usize, code.get(index as usize)),
            Instruction::GetGlobal { to, index } => frame.set(to as usize, global(code, index).content()),
            Instruction::SetGlobal { index, from } => global(code, index).set_content(cx, frame.get(from as usize)),
            Instruction::Move { to, from } => frame.set(to as usize, frame.get(from as usize)),
            Instruction::Binary { operator, to, left, right } => {
                frame.set(to as usize, binary(operator, frame.get(left as usize), frame.get(right as usize))?);
            }
            Instruction::Call { to, callee, count } => {
                let arguments = frame.args(callee as usize + 1, count as usize);
                frame.set(to as usize, call(cx, frame.get(callee as usize), arguments)?);
            }
            Instruction::Jump(target) => next = target as usize,
            Instruction::JumpUnless(test, target) => {
                if frame.get(test as usize) == Value::from_i32(0) {
                    next = target as usize;
                }
            }
            Instruction::Repeat(target) => {
                serve_requests(cx)?;
                pc = target as usize;
                back_edge!();
                next = pc;
            }
            Instruction::Raise(error) => Err(frame.get(error as usize))?,
            Instruction::Return(result) => return Ok(frame.get(result as usize)),
        };
        if let Err(error) = outcome {
            let Some(Handler { target, error: register }) = handler(code, pc) else { return Err(error) };
            frame.set(register as usize, error);
            next = target as usize;
        }
        pc = next;
    }
}

#[traced]
pub fn call(cx: Cx, callee: Value, arguments: Args) -> Outcome {
    if let Some(builtin) = Builtin::of(callee) {
        return builtin.function().call(cx, (arguments,));
    }
    let Some(any_code) = Code::of(callee) else { return Err(WRONG_TYPE) };
    let code = promote(any_code);
    if arguments.len() != code.parameter_count() {
        return Err(WRONG_TYPE);
    } else if !can_call() {
        return Err(TOO_DEEP);
    }
    serve_requests(cx)?;
    let frame = Frame::push(code.frame_length());
    #[unroll]
    for index in 0..arguments.len() {
        frame.set(index, arguments.get(index));
    }
    interpret(cx, frame, code, 0)
}
