//! What the compiler produces.
//!
//! Invariant: a unit never changes once it is built, and refers to no heap, so any number of VMs may share it.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use dashu_int::IBig;
use serde::{Deserialize, Serialize};

use crate::child::Child;
use crate::instruction::{Instruction, NameIndex, Pc, Reg};
use crate::liveness::Liveness;

/// The bytecode of one module, class body, function, lambda or generator expression.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CodeUnit {
    pub name: String,
    pub qualified_name: String,
    #[serde(skip)]
    pub filename: Arc<str>,
    pub first_line: u32,
    /// A function's docstring, as code points. Modules and classes store theirs with an instruction.
    pub doc: Option<Vec<u32>>,
    pub kind: UnitKind,
    /// Includes the positional-only parameters.
    pub positional_count: u16,
    pub positional_only_count: u16,
    pub keyword_only_count: u16,
    pub has_varargs: bool,
    pub has_varkeywords: bool,
    /// Whether this generator can be awaited, and can `yield from` a coroutine. Only `types.coroutine` sets it.
    pub is_awaitable: bool,
    /// Whether `from __future__ import annotations` is in force.
    pub annotations_are_text: bool,
    /// Whether it has a `try` or a `with`.
    pub handles_exceptions: bool,
    /// `local_names[i]` names register `i + 1`: the positional and keyword-only parameters, `*args`, `**kwargs`, the
    /// other locals and cells, then the free variables. A comprehension's variable may repeat an earlier name.
    pub local_names: Vec<String>,
    /// Those of its comprehensions, each of which is bound only while that runs.
    pub inlined_variables: Range<Reg>,
    pub free_variables: Range<Reg>,
    pub register_count: u16,
    pub instructions: Vec<Instruction>,
    /// One for each instruction.
    pub positions: Vec<Position>,
    pub constants: Vec<Constant>,
    pub names: Vec<String>,
    /// The attribute that each site names.
    pub sites: Vec<NameIndex>,
    pub children: Vec<Child>,
    /// The `SyntaxWarning`s of a whole source are in its outermost unit.
    #[serde(skip)]
    pub warnings: Vec<crate::CompileError>,
    /// Of a module: the names in its `global` statements, and in those of all that it defines.
    pub(crate) declared_globals: BTreeSet<String>,
    /// Sorted and disjoint.
    pub(crate) handlers: Vec<(Range<Pc>, Handler)>,
    #[serde(skip)]
    pub(crate) liveness: Liveness,
    #[serde(skip)]
    pub(crate) joins: OnceLock<Vec<bool>>,
}

impl CodeUnit {
    /// The innermost handler that covers `pc`.
    pub fn handler(&self, pc: Pc) -> Option<Handler> {
        let (range, handler) = self.handlers.get(self.handlers.partition_point(|(range, _)| range.end <= pc))?;
        range.contains(&pc).then_some(*handler)
    }

    /// The registers of the named locals that live in cells, the free variables included.
    pub fn cells(&self) -> BTreeSet<Reg> {
        let made = self.instructions.iter().filter_map(|instruction| match instruction {
            Instruction::MakeCell { local } => Some(*local),
            _ => None,
        });
        made.chain(self.free_variables.clone()).collect()
    }

    /// Whether the two do the same under the same name, on the same lines of whatever files.
    pub fn is_like(&self, other: &CodeUnit) -> bool {
        let header = |it: &CodeUnit| {
            let counts = [it.positional_count, it.positional_only_count, it.keyword_only_count];
            (it.first_line, it.kind, counts, it.has_varargs, it.has_varkeywords, it.is_awaitable)
        };
        std::ptr::eq(self, other)
            || header(self) == header(other)
                && (&self.name, &self.doc, &self.local_names) == (&other.name, &other.doc, &other.local_names)
                && (&self.instructions, &self.positions) == (&other.instructions, &other.positions)
                && (&self.constants, &self.names, &self.sites) == (&other.constants, &other.names, &other.sites)
                && self.children.len() == other.children.len()
                && self.children.iter().zip(&other.children).all(|(one, another)| one.unit().is_like(another.unit()))
    }

    /// About how many bytes it takes, with the units inside it that have been decoded.
    pub fn footprint(&self) -> usize {
        /// With its text, and what the allocator adds.
        const ENTRY: usize = 64;
        let entries = self.local_names.len() + self.names.len() + self.constants.len() + 3 * self.children.len();
        let inner: usize = self.children.iter().filter_map(Child::decoded).map(CodeUnit::footprint).sum();
        size_of::<CodeUnit>()
            + size_of_val(&self.instructions[..])
            + size_of_val(&self.positions[..])
            + entries * ENTRY
            + inner
    }

    /// How many registers, from 1 on, a call fills.
    pub fn parameter_count(&self) -> u16 {
        self.positional_count + self.keyword_only_count + u16::from(self.has_varargs) + u16::from(self.has_varkeywords)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UnitKind {
    Module,
    Class,
    Function,
    Generator,
    Coroutine,
    AsyncGenerator,
}

impl UnitKind {
    /// Whether a call makes an object that runs the unit later, in steps.
    pub fn suspends(self) -> bool {
        matches!(self, Self::Generator | Self::Coroutine | Self::AsyncGenerator)
    }
}

/// Where an exception goes: the interpreter writes it to `exception` and continues at `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handler {
    pub target: Pc,
    pub exception: Reg,
}

/// A span of source. Lines count from 1, and columns are UTF-8 byte offsets from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub end_line: u32,
    pub column: u32,
    pub end_column: u32,
}

impl Position {
    /// That of an instruction which stands for nothing in the source, such as an implied `return`.
    pub fn is_empty(self) -> bool {
        (self.line, self.column) == (self.end_line, self.end_column)
    }
}

/// Two constants are equal only if either can stand for the other, so `0.0` differs from `-0.0`, and `1` from `True`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Constant {
    None,
    Ellipsis,
    Bool(bool),
    Int(i64),
    /// Never fits an `i64`.
    BigInt(IBig),
    Float(f64),
    Complex(f64, f64),
    /// Code points, which may be lone surrogates.
    Str(Vec<u32>),
    Bytes(Vec<u8>),
    Tuple(Vec<Constant>),
    /// Its items are added in this order, and some may be equal.
    FrozenSet(Vec<Constant>),
}

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) | (Self::Ellipsis, Self::Ellipsis) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::BigInt(a), Self::BigInt(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Complex(a, x), Self::Complex(b, y)) => (a.to_bits(), x.to_bits()) == (b.to_bits(), y.to_bits()),
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Tuple(a), Self::Tuple(b)) | (Self::FrozenSet(a), Self::FrozenSet(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Constant {}

impl Hash for Constant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        discriminant(self).hash(state);
        match self {
            Self::None | Self::Ellipsis => {}
            Self::Bool(value) => value.hash(state),
            Self::Int(value) => value.hash(state),
            Self::BigInt(value) => value.hash(state),
            Self::Float(value) | Self::Complex(_, value) => value.to_bits().hash(state),
            Self::Str(value) => value.hash(state),
            Self::Bytes(value) => value.hash(state),
            Self::Tuple(items) | Self::FrozenSet(items) => items.hash(state),
        }
    }
}
