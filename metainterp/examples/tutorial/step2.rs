//! Step 2: words and the collector. Invariant: a call leaves the stack as it found it, less the closure and its arguments.

use crate::bytecode::{Error, Fault, Function, Instruction, MAX_CALL_DEPTH, Module, Op};
use crate::values::{Pair, as_pair, binary, show};
use sidewinder_gc::{Native, Root, Value, collects, object};
use std::sync::Arc;

#[object(name = "Code2")]
struct Code {
    #[immutable]
    function: Native<Arc<Function>>,
    #[immutable]
    inner: [Code],
}

#[object(name = "Closure2")]
struct Closure {
    #[immutable]
    code: Code,
    #[immutable]
    captures: [Value],
}

#[derive(Root)]
struct Machine {
    stack: Vec<Value>,
    globals: Vec<Value>,
}

#[collects]
impl Machine {
    fn pop(&mut self) -> Value {
        self.stack.pop().expect("the compiler balances the stack")
    }

    fn interpret(&mut self, cx: Cx, closure: Closure, depth: i64) -> Result<Value, Error> {
        let function = closure.code().function();
        let (base, mut pc) = (self.stack.len() - function.get().parameter_count - 1, 0);
        loop {
            let Instruction { op, line, .. } = function.get().instructions[pc];
            let fail = move |fault: Fault| Error::new(line, fault);
            let top = self.stack.len() - 1;
            pc += 1;
            match op {
                Op::Nil => self.stack.push(Value::NULL),
                Op::Int(n) => self.stack.push(Value::from_small_i64(n)),
                Op::GetLocal(slot) => self.stack.push(self.stack[base + slot]),
                Op::GetCapture(index) => self.stack.push(closure.get(index)),
                Op::GetGlobal(index) => self.stack.push(self.globals[index]),
                Op::SetLocal(slot) => self.stack[base + slot] = self.stack[top],
                Op::SetGlobal(index) => self.globals[index] = self.stack[top],
                Op::Pop => self.stack.truncate(top),
                Op::Slide(count) => _ = self.stack.drain(top - count..top),
                Op::Binary(operator) => {
                    let right = self.pop();
                    self.stack[top - 1] = binary(operator, self.stack[top - 1], right).map_err(fail)?;
                }
                Op::Pair => {
                    let (rest, first) = (self.pop(), self.pop());
                    self.stack.push(Pair::new(first, rest).value());
                }
                Op::First => self.stack[top] = as_pair(self.stack[top]).map_err(fail)?.first(),
                Op::Rest => self.stack[top] = as_pair(self.stack[top]).map_err(fail)?.rest(),
                Op::SetFirst => {
                    let first = self.pop();
                    as_pair(self.stack[top - 1]).map_err(fail)?.set_first(first);
                }
                Op::Closure(index, count) => {
                    let captures = self.stack.split_off(top + 1 - count);
                    self.stack.push(Closure::new(closure.code().get(index), &captures).value());
                }
                Op::Call(count) => {
                    cx.poll().map_err(|_| fail("out of memory"))?;
                    let Some(callee) = Closure::of(self.stack[top - count]) else {
                        return Err(fail("expected a function"));
                    };
                    if count != callee.code().function().get().parameter_count {
                        return Err(fail("wrong number of arguments"));
                    } else if depth == MAX_CALL_DEPTH {
                        return Err(fail("calls nest too deeply"));
                    }
                    let result = self.interpret(cx, callee, depth + 1)?;
                    self.stack.push(result);
                }
                Op::Jump(target) => pc = target,
                Op::JumpIfNil(target) => pc = if self.pop().is_null() { target } else { pc },
                Op::Loop(target) => {
                    cx.poll().map_err(|_| fail("out of memory"))?;
                    pc = target;
                }
                Op::Return => {
                    let result = self.pop();
                    self.stack.truncate(base);
                    return Ok(result);
                }
            }
        }
    }
}

fn load(function: &Arc<Function>) -> Code {
    Code::new(Native::new(function.clone()), &function.inner.iter().map(load).collect::<Vec<_>>())
}

#[collects]
pub fn run(cx: Cx, module: Module) -> Result<String, Error> {
    let main = Closure::new(load(&module.main), &[]);
    let mut machine = Machine { stack: vec![main.value()], globals: vec![Value::NULL; module.global_count] };
    Ok(show(machine.interpret(cx, main, 1)?, 0))
}
