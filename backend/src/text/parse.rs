//! Reads the text form.

use super::{LETTERS, find};
use crate::{CallId, Constant, Descrs, FieldId, Inst, Op, Ref, Trace, Type};
use std::collections::HashMap;
use std::fmt;

/// What is wrong with the text of a trace.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ParseError {
    /// Counted from one.
    pub line: usize,
    /// In words.
    pub problem: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.problem)
    }
}

impl std::error::Error for ParseError {}

impl Trace {
    /// Fields and functions are looked up by name in `descrs`. The result has yet to be verified.
    pub fn parse(text: &str, descrs: &Descrs) -> Result<Trace, ParseError> {
        let mut parser = Parser { trace: Trace::default(), descrs, names: HashMap::from([("_", Ref::NONE)]) };
        for (line, content) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let content = content.split('#').next().unwrap_or_default().trim();
            if !content.is_empty() {
                parser.instruction(content).map_err(|problem| ParseError { line, problem })?;
            }
        }
        Ok(parser.trace)
    }
}

struct Parser<'a> {
    trace: Trace,
    descrs: &'a Descrs,
    names: HashMap<&'a str, Ref>,
}

fn items(text: &str) -> Vec<&str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
}

fn constant(text: &str) -> Option<Constant> {
    let bits_in = |wrapper| u64::from_str_radix(text.strip_prefix(wrapper)?.strip_suffix(')')?, 16).ok();
    let int = text.parse::<i64>().ok().map(|n| (Type::Int, n.cast_unsigned()));
    let float = || bits_in("float(0x").or(text.parse::<f64>().ok().map(f64::to_bits)).map(|bits| (Type::Float, bits));
    int.or_else(float).or(bits_in("value(0x").map(|bits| (Type::Value, bits))).map(|(ty, bits)| Constant { ty, bits })
}

impl<'a> Parser<'a> {
    fn values(&mut self, texts: &[&str]) -> Result<Vec<Ref>, String> {
        let value = |text: &&str| {
            let known = self
                .names
                .get(text)
                .copied()
                .or_else(|| constant(text).map(|constant| self.trace.push_constant(constant)));
            known.ok_or_else(|| format!("`{text}` is neither defined nor a constant"))
        };
        texts.iter().map(value).collect()
    }

    fn instruction(&mut self, line: &'a str) -> Result<(), String> {
        let (name, rest) = line.split_once('=').map_or((None, line), |(name, rest)| (Some(name.trim()), rest.trim()));
        let (head, list) = rest.split_once('[').unwrap_or((rest, "]"));
        let list = items(list.strip_suffix(']').ok_or("expected `]` at the end")?);
        let (word, operands) = head.split_once(char::is_whitespace).unwrap_or((head, ""));
        let op =
            *Op::ALL.iter().find(|op| op.name() == word).ok_or_else(|| format!("there is no operation `{word}`"))?;

        let mut operands = items(operands);
        let descr = if op.has_field_descr() || op.has_call_descr() { operands.pop() } else { None }.unwrap_or_default();
        if operands.len() != op.operands().len() {
            return Err(format!("`{word}` takes {} operands", op.operands().len()));
        }
        let mut inst = Inst::new(op, &self.values(&operands)?);
        if op.has_field_descr() {
            let index = find(self.descrs.field_names(), descr).ok_or_else(|| format!("there is no field `{descr}`"))?;
            inst = inst.with_field(FieldId(index));
        } else if op.has_call_descr() {
            let index =
                find(self.descrs.call_names(), descr).ok_or_else(|| format!("there is no function `{descr}`"))?;
            inst = inst.with_call(CallId(index));
        }
        if let Some(name) = name {
            let row = LETTERS.iter().find(|row| name.starts_with(row.1));
            inst = inst.typed(row.ok_or_else(|| format!("the name `{name}` must start with i, f, v or c"))?.0);
        }
        let list = self.values(&list)?;
        let result = match (inst.has_list(), list.is_empty()) {
            (true, _) => self.trace.push_with_list(inst, list),
            (false, true) => self.trace.push(inst),
            (false, false) => return Err(format!("`{word}` takes no list")),
        };
        match name.and_then(|name| self.names.insert(name, result).map(|_| name)) {
            Some(name) => Err(format!("`{name}` is defined twice")),
            None => Ok(()),
        }
    }
}
