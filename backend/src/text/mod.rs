//! Traces as text. Invariant: what is printed parses back into a trace that prints the same.
//!
//! ```text
//! v0 = input
//! v1 = load v0, Pair.first       # a comment
//! i2 = is_int v1
//! guard_true i2 [v0, v1]
//! finish 1, v1
//! ```
//!
//! A name's letter gives its type. Constants are written `7`, `0.5`, `float(0x7ff8000000000000)` and `value(0x8)`, and
//! a hole `_`. A descr comes after the operands, and then the list in brackets.

mod declarations;
mod parse;

pub use parse::ParseError;

use crate::{Constant, Descrs, Ref, Trace, Type};
use std::fmt::{self, Write};

const LETTERS: [(Type, char); 4] = [(Type::Int, 'i'), (Type::Float, 'f'), (Type::Value, 'v'), (Type::Void, 'c')];

type Comments<'a> = Box<dyn Fn(usize) -> Option<String> + 'a>;

/// A trace, ready to be displayed.
pub struct Listing<'a> {
    trace: &'a Trace,
    descrs: &'a Descrs,
    above: Comments<'a>,
    beside: Comments<'a>,
}

impl Trace {
    /// The trace must be valid.
    pub fn display<'a>(&'a self, descrs: &'a Descrs) -> Listing<'a> {
        Listing { trace: self, descrs, above: Box::new(|_| None), beside: Box::new(|_| None) }
    }
}

impl<'a> Listing<'a> {
    /// Each function is given an instruction's index.
    pub fn with_comments(
        self,
        above: impl Fn(usize) -> Option<String> + 'a,
        beside: impl Fn(usize) -> Option<String> + 'a,
    ) -> Self {
        Listing { above: Box::new(above), beside: Box::new(beside), ..self }
    }

    fn name(&self, value: Ref) -> String {
        if value == Ref::NONE {
            return "_".to_owned();
        } else if !value.is_constant() {
            let letter = LETTERS.iter().find(|row| row.0 == self.trace.ty(value)).map_or('?', |row| row.1);
            return format!("{letter}{}", value.index());
        }
        match self.trace.constants[value.index()] {
            Constant { ty: Type::Float, bits } if f64::from_bits(bits).is_finite() => {
                format!("{:?}", f64::from_bits(bits))
            }
            Constant { ty: Type::Float, bits } => format!("float({bits:#x})"),
            Constant { ty: Type::Value, bits } => format!("value({bits:#x})"),
            Constant { bits, .. } => bits.cast_signed().to_string(),
        }
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, &inst) in self.trace.insts.iter().enumerate() {
            for line in (self.above)(index).iter().flat_map(|comment| comment.lines()) {
                writeln!(f, "# {line}")?;
            }
            if inst.ty != Type::Void || inst.op.is_call() {
                write!(f, "{} = ", self.name(Ref::instruction(index)))?;
            }
            let mut parts: Vec<_> = inst.operands().iter().map(|&operand| self.name(operand)).collect();
            parts.extend(inst.op.has_field_descr().then(|| label(self.descrs.field_names(), inst.field().index())));
            parts.extend(inst.op.has_call_descr().then(|| label(self.descrs.call_names(), inst.call().0.into())));
            f.write_str(format!("{} {}", inst.op.name(), parts.join(", ")).trim_end())?;
            if inst.has_list() {
                write!(
                    f,
                    " [{}]",
                    self.trace.list(inst).iter().map(|&value| self.name(value)).collect::<Vec<_>>().join(", ")
                )?;
            }
            if let Some(comment) = (self.beside)(index) {
                write!(f, "  # {}", comment.replace('\n', " "))?;
            }
            f.write_char('\n')?;
        }
        Ok(())
    }
}

impl Descrs {
    fn field_names(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.fields.iter().map(|field| field.name)
    }

    fn call_names(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.calls.iter().map(|call| call.name)
    }
}

/// Descrs may share a name, as methods of different types do. All but the first get a number.
fn label(names: impl Iterator<Item = &'static str> + Clone, index: usize) -> String {
    let name = names.clone().nth(index).unwrap_or("?");
    match names.take(index).filter(|&earlier| earlier == name).count() {
        0 => name.to_owned(),
        earlier => format!("{name}.{earlier}"),
    }
}

/// The inverse of `label`.
fn find(names: impl Iterator<Item = &'static str>, label: &str) -> Option<u16> {
    let numbered = label.rsplit_once('.').and_then(|(name, number)| Some((name, number.parse().ok()?)));
    let (name, number) = numbered.unwrap_or((label, 0));
    (0..=u16::MAX).zip(names).filter(|&(_, candidate)| candidate == name).nth(number).map(|(index, _)| index)
}
