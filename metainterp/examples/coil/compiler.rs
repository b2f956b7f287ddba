//! Lists to bytecode. Invariant: the code for a form leaves one more value on the stack.

use crate::bytecode::{Error, Function, Instruction, Module, Op, Operator};
use crate::syntax::{Form, Shape::List, Shape::Word, read};
use sidewinder_gc::Value;
use std::sync::Arc;

const MAX_HEIGHT: usize = 1000;
const KEYWORDS: [&str; 7] = ["nil", "define", "set", "if", "while", "let", "fn"];

/// Each one's name, number of operands, and instruction.
const PRIMITIVES: [(&str, usize, Op); 9] = [
    ("+", 2, Op::Binary(Operator::Add)),
    ("-", 2, Op::Binary(Operator::Subtract)),
    ("*", 2, Op::Binary(Operator::Multiply)),
    ("<", 2, Op::Binary(Operator::Less)),
    ("=", 2, Op::Binary(Operator::Equal)),
    ("pair", 2, Op::Pair),
    ("first", 1, Op::First),
    ("rest", 1, Op::Rest),
    ("set-first", 2, Op::SetFirst),
];

/// Compiles one function.
#[derive(Default)]
struct Compiler<'a> {
    function: Function,
    height: usize,
    /// Each with its slot, innermost last.
    locals: Vec<(&'a str, usize)>,
    /// The locals of the enclosing functions, and those that this one has used.
    outer: Vec<&'a str>,
    captures: Vec<&'a str>,
    globals: &'a [&'a str],
}

pub fn compile(source: &str) -> Result<Module, Error> {
    let forms = read(source)?;
    let defined = forms.iter().filter_map(|form| match &form.0 {
        List(list) if let [Form(Word("define"), _), Form(Word(name), _), _] = list[..] => Some(name),
        _ => None,
    });
    let globals: Vec<_> = defined.collect();
    let main = Compiler { globals: &globals, ..Compiler::default() }.finish(&[], &forms, 1)?;
    Ok(Module { main, global_count: globals.len() })
}

fn name_of<'a>(form: &Form<'a>) -> Result<&'a str, Error> {
    match form.0 {
        Word(name) if !is_number(name) && !KEYWORDS.contains(&name) && PRIMITIVES.iter().all(|p| p.0 != name) => {
            Ok(name)
        }
        _ => Err(Error::new(form.1, "expected a name that is not built in")),
    }
}

fn is_number(word: &str) -> bool {
    word.strip_prefix('-').unwrap_or(word).starts_with(|first: char| first.is_ascii_digit())
}

impl<'a> Compiler<'a> {
    /// Gives the function's code. What it captures is left in `self.captures`.
    fn finish(&mut self, names: &[Form<'a>], body: &[Form<'a>], line: u32) -> Result<Arc<Function>, Error> {
        self.locals = names.iter().zip(1..).map(|(name, slot)| Ok((name_of(name)?, slot))).collect::<Result<_, _>>()?;
        (self.function.parameter_count, self.height) = (names.len(), names.len() + 1);
        self.sequence(body, line)?;
        self.emit(Op::Return, 1, 0, line);
        if self.function.instructions.iter().any(|instruction| instruction.height > MAX_HEIGHT) {
            return Err(Error::new(line, format!("this function holds more than {MAX_HEIGHT} values at once")));
        }
        Ok(Arc::new(std::mem::take(&mut self.function)))
    }

    /// Gives the instruction's pc.
    fn emit(&mut self, op: Op, pops: usize, pushes: usize, line: u32) -> usize {
        self.function.instructions.push(Instruction { op, height: self.height, line });
        self.height = self.height - pops + pushes;
        self.function.instructions.len() - 1
    }

    fn aim_here(&mut self, jump: usize, op: fn(usize) -> Op) {
        self.function.instructions[jump].op = op(self.function.instructions.len());
    }

    fn sequence(&mut self, forms: &[Form<'a>], line: u32) -> Result<(), Error> {
        let Some((last, others)) = forms.split_last() else { return self.form(&Form(Word("nil"), line)) };
        for form in others {
            self.form(form)?;
            self.emit(Op::Pop, 1, 0, form.1);
        }
        self.form(last)
    }

    /// The instruction that gets what `word` means.
    fn resolve(&mut self, word: &'a str, line: u32) -> Result<Op, Error> {
        if word == "nil" {
            Ok(Op::Nil)
        } else if is_number(word) {
            let int = word.parse().ok().filter(|n| (Value::MIN_INT..=Value::MAX_INT).contains(n));
            int.map(Op::Int).ok_or_else(|| Error::new(line, format!("`{word}` is not an int of 63 bits")))
        } else if let Some(&(_, slot)) = self.locals.iter().rfind(|local| local.0 == word) {
            Ok(Op::GetLocal(slot))
        } else if let Some(index) = self.captures.iter().position(|&name| name == word) {
            Ok(Op::GetCapture(index))
        } else if self.outer.contains(&word) {
            self.captures.push(word);
            Ok(Op::GetCapture(self.captures.len() - 1))
        } else {
            let index = self.globals.iter().position(|&name| name == word);
            index.map(Op::GetGlobal).ok_or_else(|| Error::new(line, format!("`{word}` is not defined")))
        }
    }

    fn form(&mut self, &Form(ref shape, line): &Form<'a>) -> Result<(), Error> {
        let (head, operands) = match shape {
            Word(word) => return self.resolve(word, line).map(|op| _ = self.emit(op, 0, 1, line)),
            List(list) => list.split_first().ok_or_else(|| Error::new(line, "`()` calls nothing"))?,
        };
        let keyword = if let Word(word) = head.0 { word } else { "" };
        match (keyword, operands) {
            ("define" | "set", [target, value]) => {
                let name = name_of(target)?;
                let op = match self.resolve(name, line)? {
                    Op::GetLocal(slot) => Op::SetLocal(slot),
                    Op::GetGlobal(index) => Op::SetGlobal(index),
                    _ => return Err(Error::new(line, format!("`{name}` is a captured copy; share a pair instead"))),
                };
                self.form(value)?;
                self.emit(op, 1, 1, line);
            }
            ("if", [test, then, otherwise]) => {
                self.form(test)?;
                let to_otherwise = self.emit(Op::JumpIfNil(0), 1, 0, line);
                self.form(then)?;
                // The other branch starts without this one's value.
                let to_end = self.emit(Op::Jump(0), 1, 0, line);
                self.aim_here(to_otherwise, Op::JumpIfNil);
                self.form(otherwise)?;
                self.aim_here(to_end, Op::Jump);
            }
            ("while", [test, body @ ..]) => {
                let start = self.function.instructions.len();
                self.form(test)?;
                let to_end = self.emit(Op::JumpIfNil(0), 1, 0, line);
                self.sequence(body, line)?;
                self.emit(Op::Pop, 1, 0, line);
                self.emit(Op::Loop(start), 0, 0, line);
                self.aim_here(to_end, Op::JumpIfNil);
                self.emit(Op::Nil, 0, 1, line);
            }
            ("let", [Form(List(bindings), _), body @ ..]) if let (bindings, []) = bindings.as_chunks() => {
                for [name, value] in bindings {
                    self.form(value)?;
                    self.locals.push((name_of(name)?, self.height - 1));
                }
                self.sequence(body, line)?;
                self.locals.truncate(self.locals.len() - bindings.len());
                self.emit(Op::Slide(bindings.len()), bindings.len(), 0, line);
            }
            ("fn", [Form(List(parameters), _), body @ ..]) => {
                let outer = self.locals.iter().map(|local| local.0).chain(self.outer.iter().copied()).collect();
                let mut inner = Compiler { outer, globals: self.globals, ..Compiler::default() };
                let (function, captures) = (inner.finish(parameters, body, line)?, inner.captures);
                captures.iter().try_for_each(|name| self.form(&Form(Word(name), line)))?;
                self.emit(Op::Closure(self.function.inner.len(), captures.len()), captures.len(), 1, line);
                self.function.inner.push(function);
            }
            ("define" | "set", _) => return Err(Error::new(line, format!("expected `({keyword} name value)`"))),
            ("if", _) => return Err(Error::new(line, "expected `(if test then otherwise)`")),
            ("while", _) => return Err(Error::new(line, "expected `(while test body..)`")),
            ("let", _) => return Err(Error::new(line, "expected `(let (name value ..) body..)`")),
            ("fn", _) => return Err(Error::new(line, "expected `(fn (name..) body..)`")),
            _ if let Some(&(_, count, op)) = PRIMITIVES.iter().find(|primitive| primitive.0 == keyword) => {
                if operands.len() != count {
                    return Err(Error::new(line, format!("expected `({keyword}{})`", " value".repeat(count))));
                }
                operands.iter().try_for_each(|operand| self.form(operand))?;
                self.emit(op, count, 1, line);
            }
            _ => {
                std::iter::once(head).chain(operands).try_for_each(|part| self.form(part))?;
                self.emit(Op::Call(operands.len()), operands.len() + 1, 1, line);
            }
        }
        Ok(())
    }
}
