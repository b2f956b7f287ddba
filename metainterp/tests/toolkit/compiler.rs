//! Compiles the guest's s-expressions. Invariant: a function's variables come first in its frame, then its temporaries.
//!
//! A program is a list of `(def name (parameters) body..)`. The special forms are `do`, `set`, `if`,
//! `(for name count body..)`, `(try body name handler)`, `raise` and `return`. A name is a variable if the function
//! binds it and it does not start with `$`; any other is a global.

use crate::bytecode::{Constant, Handler, Instruction, Listing, Operator, Register};

const OPERATORS: [(&str, Operator); 10] = [
    ("+", Operator::Add),
    ("-", Operator::Subtract),
    ("*", Operator::Multiply),
    ("/", Operator::Divide),
    ("%", Operator::Remainder),
    ("&", Operator::And),
    ("^", Operator::Xor),
    (">>", Operator::ShiftRight),
    ("<", Operator::Less),
    ("=", Operator::Equal),
];

#[derive(Debug)]
enum Form<'a> {
    Atom(&'a str),
    List(Vec<Form<'a>>),
}
use Form::{Atom, List};

fn parse<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Vec<Form<'a>> {
    let mut forms = Vec::new();
    while let Some(token) = tokens.next().filter(|&token| token != ")") {
        forms.push(if token == "(" { List(parse(tokens)) } else { Atom(token) });
    }
    forms
}

pub fn compile(source: &str) -> Vec<Listing> {
    let spaced = source.replace('(', " ( ").replace(')', " ) ");
    parse(&mut spaced.split_whitespace()).iter().map(definition).collect()
}

fn definition(form: &Form) -> Listing {
    let List(parts) = form else { panic!("expected a definition, not {form:?}") };
    let [Atom("def"), Atom(name), List(parameters), body @ ..] = &parts[..] else { panic!("misshapen: {form:?}") };
    let mut compiler = Compiler::default();
    for parameter in parameters {
        let Atom(parameter) = parameter else { panic!("expected a name, not {parameter:?}") };
        compiler.variables.push(parameter);
    }
    body.iter().for_each(|form| compiler.find_variables(form));
    compiler.next_register = compiler.variables.len() as Register;
    let result = compiler.temporary();
    compiler.sequence(body, result);
    compiler.emit(Instruction::Return(result));
    let mut listing = Listing { name: name.to_string(), parameter_count: parameters.len(), ..compiler.listing };
    listing.find_live_registers();
    listing
}

#[derive(Default)]
struct Compiler<'a> {
    listing: Listing,
    variables: Vec<&'a str>,
    next_register: Register,
}

impl<'a> Compiler<'a> {
    fn find_variables(&mut self, form: &Form<'a>) {
        let List(parts) = form else { return };
        if let [Atom("set" | "for"), Atom(name), ..] | [Atom("try"), _, Atom(name), _] = parts[..]
            && !name.starts_with('$')
            && !self.variables.contains(&name)
        {
            self.variables.push(name);
        }
        parts.iter().for_each(|part| self.find_variables(part));
    }

    fn variable(&self, name: &str) -> Option<Register> {
        self.variables.iter().position(|&variable| variable == name).map(|index| index as Register)
    }

    fn temporary(&mut self) -> Register {
        self.next_register += 1;
        self.listing.frame_length = self.listing.frame_length.max(self.next_register.into());
        self.next_register - 1
    }

    fn here(&self) -> u16 {
        self.listing.instructions.len() as u16
    }

    fn emit(&mut self, instruction: Instruction) -> usize {
        self.listing.instructions.push(instruction);
        self.listing.handlers.push(None);
        self.listing.instructions.len() - 1
    }

    fn land(&mut self, jump: usize) {
        let here = self.here();
        if let Instruction::Jump(target) | Instruction::JumpUnless(_, target) = &mut self.listing.instructions[jump] {
            *target = here;
        }
    }

    fn constant(&mut self, constant: Constant) -> u16 {
        self.listing.constants.push(constant);
        self.listing.constants.len() as u16 - 1
    }

    fn operand(&mut self, form: &Form) -> Register {
        if let Atom(name) = form
            && let Some(variable) = self.variable(name)
        {
            return variable;
        }
        let to = self.temporary();
        self.expression(form, to);
        to
    }

    fn sequence(&mut self, forms: &[Form], to: Register) {
        forms.iter().for_each(|form| self.expression(form, to));
    }

    fn expression(&mut self, form: &Form, to: Register) {
        let first_free = self.next_register;
        match form {
            Atom(atom) => self.atom(atom, to),
            List(parts) => self.list(parts, to),
        }
        self.next_register = first_free;
    }

    fn atom(&mut self, atom: &str, to: Register) {
        let number = atom.parse().map(Constant::Int).or_else(|_| atom.parse().map(Constant::Float));
        let instruction = match (self.variable(atom), number) {
            (Some(from), _) => Instruction::Move { to, from },
            (_, Ok(number)) => Instruction::Constant { to, index: self.constant(number) },
            _ => Instruction::GetGlobal { to, index: self.constant(Constant::Global(atom.into())) },
        };
        self.emit(instruction);
    }

    fn list(&mut self, parts: &[Form], to: Register) {
        let last = match parts {
            [Atom("do"), body @ ..] => return self.sequence(body, to),
            [Atom("if"), test, then, otherwise] => return self.choice(test, then, otherwise, to),
            [Atom("for"), Atom(name), count, body @ ..] => return self.repetition(name, count, body, to),
            [Atom("try"), body, Atom(name), handler] => return self.attempt(body, name, handler, to),
            [Atom("raise"), error] => Instruction::Raise(self.operand(error)),
            [Atom("return"), result] => Instruction::Return(self.operand(result)),
            [Atom("set"), Atom(name), value] => {
                self.expression(value, to);
                match self.variable(name) {
                    Some(variable) => Instruction::Move { to: variable, from: to },
                    None => {
                        Instruction::SetGlobal { index: self.constant(Constant::Global(name.to_string())), from: to }
                    }
                }
            }
            [Atom(symbol), left, right] if let Some(&(_, operator)) = OPERATORS.iter().find(|row| row.0 == *symbol) => {
                Instruction::Binary { operator, to, left: self.operand(left), right: self.operand(right) }
            }
            _ => {
                let callee = self.next_register;
                for part in parts {
                    let register = self.temporary();
                    self.expression(part, register);
                }
                Instruction::Call { to, callee, count: parts.len() as u8 - 1 }
            }
        };
        self.emit(last);
    }

    fn choice(&mut self, test: &Form, then: &Form, otherwise: &Form, to: Register) {
        let test = self.operand(test);
        let skip_then = self.emit(Instruction::JumpUnless(test, 0));
        self.expression(then, to);
        let skip_otherwise = self.emit(Instruction::Jump(0));
        self.land(skip_then);
        self.expression(otherwise, to);
        self.land(skip_otherwise);
    }

    /// Its own value is zero.
    fn repetition(&mut self, name: &str, count: &Form, body: &[Form], to: Register) {
        let (counter, limit) = (self.variable(name).expect("a loop counts in a variable"), self.temporary());
        self.expression(count, limit);
        self.atom("0", counter);
        let head = self.here();
        self.emit(Instruction::Binary { operator: Operator::Less, to, left: counter, right: limit });
        let leave = self.emit(Instruction::JumpUnless(to, 0));
        self.sequence(body, to);
        self.atom("1", to);
        self.emit(Instruction::Binary { operator: Operator::Add, to: counter, left: counter, right: to });
        self.emit(Instruction::Repeat(head));
        self.land(leave);
    }

    fn attempt(&mut self, body: &Form, name: &str, handler: &Form, to: Register) {
        let start = usize::from(self.here());
        self.expression(body, to);
        let skip = self.emit(Instruction::Jump(0));
        let caught = Handler { target: self.here(), error: self.variable(name).expect("an error goes to a variable") };
        self.listing.handlers[start..skip].iter_mut().for_each(|inner| *inner = inner.or(Some(caught)));
        self.expression(handler, to);
        self.land(skip);
    }
}
