//! Step 1: plain Rust. Invariant: a call leaves the stack as it found it, less the closure and its arguments.

use crate::bytecode::{Error, Fault, Function, Instruction, MAX_CALL_DEPTH, Module, Op, Operator};
use std::cell::RefCell;
use std::rc::Rc;

const PRINTED_DEPTH: usize = 8;

#[derive(Clone)]
enum Value<'a> {
    Nil,
    Int(i64),
    Pair(Rc<Pair<'a>>),
    Closure(Rc<Closure<'a>>),
}

struct Pair<'a> {
    first: RefCell<Value<'a>>,
    rest: Value<'a>,
}

struct Closure<'a> {
    function: &'a Function,
    captures: Vec<Value<'a>>,
}

struct Machine<'a> {
    stack: Vec<Value<'a>>,
    globals: Vec<Value<'a>>,
}

impl<'a> Machine<'a> {
    fn pop(&mut self) -> Value<'a> {
        self.stack.pop().expect("the compiler balances the stack")
    }

    fn interpret(&mut self, closure: &Closure<'a>, depth: i64) -> Result<Value<'a>, Error> {
        let (base, mut pc) = (self.stack.len() - closure.function.parameter_count - 1, 0);
        loop {
            let Instruction { op, line, .. } = closure.function.instructions[pc];
            let fail = move |fault: Fault| Error::new(line, fault);
            let top = self.stack.len() - 1;
            pc += 1;
            match op {
                Op::Nil => self.stack.push(Value::Nil),
                Op::Int(n) => self.stack.push(Value::Int(n)),
                Op::GetLocal(slot) => self.stack.push(self.stack[base + slot].clone()),
                Op::GetCapture(index) => self.stack.push(closure.captures[index].clone()),
                Op::GetGlobal(index) => self.stack.push(self.globals[index].clone()),
                Op::SetLocal(slot) => self.stack[base + slot] = self.stack[top].clone(),
                Op::SetGlobal(index) => self.globals[index] = self.stack[top].clone(),
                Op::Pop => self.stack.truncate(top),
                Op::Slide(count) => _ = self.stack.drain(top - count..top),
                Op::Binary(operator) => {
                    let right = self.pop();
                    self.stack[top - 1] = binary(operator, &self.stack[top - 1], &right).map_err(fail)?;
                }
                Op::Pair => {
                    let (rest, first) = (self.pop(), RefCell::new(self.pop()));
                    self.stack.push(Value::Pair(Rc::new(Pair { first, rest })));
                }
                Op::First => {
                    let first = as_pair(&self.stack[top]).map_err(fail)?.first.borrow().clone();
                    self.stack[top] = first;
                }
                Op::Rest => self.stack[top] = as_pair(&self.stack[top]).map_err(fail)?.rest.clone(),
                Op::SetFirst => {
                    let first = self.pop();
                    as_pair(&self.stack[top - 1]).map_err(fail)?.first.replace(first);
                }
                Op::Closure(index, count) => {
                    let captures = self.stack.split_off(top + 1 - count);
                    let function = &closure.function.inner[index];
                    self.stack.push(Value::Closure(Rc::new(Closure { function, captures })));
                }
                Op::Call(count) => {
                    let Value::Closure(callee) = self.stack[top - count].clone() else {
                        return Err(fail("expected a function"));
                    };
                    if count != callee.function.parameter_count {
                        return Err(fail("wrong number of arguments"));
                    } else if depth == MAX_CALL_DEPTH {
                        return Err(fail("calls nest too deeply"));
                    }
                    let result = self.interpret(&callee, depth + 1)?;
                    self.stack.push(result);
                }
                Op::Jump(target) | Op::Loop(target) => pc = target,
                Op::JumpIfNil(target) => pc = if matches!(self.pop(), Value::Nil) { target } else { pc },
                Op::Return => {
                    let result = self.pop();
                    self.stack.truncate(base);
                    return Ok(result);
                }
            }
        }
    }
}

fn as_pair<'v, 'a>(value: &'v Value<'a>) -> Result<&'v Pair<'a>, Fault> {
    if let Value::Pair(pair) = value { Ok(pair) } else { Err("expected a pair") }
}

fn binary<'a>(operator: Operator, left: &Value, right: &Value) -> Result<Value<'a>, Fault> {
    let (&Value::Int(a), &Value::Int(b)) = (left, right) else { return Err("expected an int") };
    let result = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a.checked_mul(b).unwrap_or(i64::MAX),
        Operator::Less => return Ok(if a < b { Value::Int(1) } else { Value::Nil }),
        Operator::Equal => return Ok(if a == b { Value::Int(1) } else { Value::Nil }),
    };
    if result.checked_mul(2).is_some() { Ok(Value::Int(result)) } else { Err("the result needs more than 63 bits") }
}

/// A pair may contain itself, so what is deep is left out.
fn show(value: &Value, depth: usize) -> String {
    match value {
        Value::Nil => "nil".into(),
        Value::Int(n) => n.to_string(),
        Value::Pair(_) if depth == PRINTED_DEPTH => "..".into(),
        Value::Pair(pair) => {
            format!("(pair {} {})", show(&pair.first.borrow(), depth + 1), show(&pair.rest, depth + 1))
        }
        Value::Closure(_) => "fn".into(),
    }
}

pub fn run(module: Module) -> Result<String, Error> {
    let main = Rc::new(Closure { function: &module.main, captures: Vec::new() });
    let (stack, globals) = (vec![Value::Closure(main.clone())], vec![Value::Nil; module.global_count]);
    Ok(show(&Machine { stack, globals }.interpret(&main, 1)?, 0))
}
