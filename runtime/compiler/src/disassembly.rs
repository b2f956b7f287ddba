//! Prints a unit and its descendants. Operands come from `Instruction`'s `Debug`, so the two cannot disagree.

use std::fmt::{self, Display, Formatter};

use crate::instruction::Instruction;
use crate::unit::{CodeUnit, Constant};

impl Display for CodeUnit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}, {} registers", self.kind, self.qualified_name, self.register_count)?;
        for (register, name) in (1..).zip(&self.local_names) {
            write!(f, " {register}={name}")?;
        }
        writeln!(f)?;
        for (pc, &instruction) in (0..).zip(&self.instructions) {
            let text =
                format!("{instruction:?}").replace(" {", "").replace(" }", "").replace(',', "").replace(": ", "=");
            write!(f, "{pc:4} {}", text.replace(" in_place=false", "").replace("in_place=true", "in_place"))?;
            if let Some(subject) = self.subject(instruction) {
                write!(f, " ({subject})")?;
            }
            if let Some(handler) = self.handler(pc) {
                write!(f, " [except {} into {}]", handler.target, handler.exception)?;
            }
            writeln!(f)?;
        }
        self.children.iter().try_for_each(|child| write!(f, "\n{}", child.unit()))
    }
}

impl CodeUnit {
    /// The table entry that `instruction` refers to.
    fn subject(&self, instruction: Instruction) -> Option<&dyn Display> {
        use Instruction::*;
        Some(match instruction {
            LoadConstant { index, .. } | CallWithKeywords { names: index, .. } => &self.constants[index as usize],
            LoadGlobal { name, .. }
            | StoreGlobal { name, .. }
            | DeleteGlobal { name }
            | LoadName { name, .. }
            | StoreName { name, .. }
            | DeleteName { name, .. }
            | DeleteAttribute { name, .. }
            | Import { name, .. }
            | ImportFrom { name, .. } => &self.names[name as usize],
            LoadAttribute { site, .. } | LoadMethod { site, .. } | StoreAttribute { site, .. } => {
                &self.names[self.sites[site as usize] as usize]
            }
            MakeFunction { child, .. } => &self.children[child as usize].name,
            _ => return None,
        })
    }
}

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Ellipsis => f.write_str("..."),
            Self::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            Self::Int(value) => write!(f, "{value}"),
            Self::BigInt(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Complex(0.0, value) => write!(f, "{value:?}j"),
            Self::Complex(real, imaginary) => write!(f, "({real:?}{imaginary:+?}j)"),
            Self::FrozenSet(items) => write!(f, "frozenset({})", Self::Tuple(items.clone())),
            Self::Str(code_points) => {
                f.write_str("'")?;
                code_points.iter().try_for_each(|&code| match char::from_u32(code) {
                    Some(character) => write!(f, "{}", character.escape_debug()),
                    None => write!(f, "\\u{code:04x}"),
                })?;
                f.write_str("'")
            }
            Self::Bytes(bytes) => write!(f, "b'{}'", bytes.escape_ascii()),
            Self::Tuple(items) => write!(f, "({})", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}
