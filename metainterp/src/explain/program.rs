//! What the reports ask of a guest's program.

use crate::Program;
use sidewinder_gc::Value;
use std::fmt;

/// A line of the guest's source.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Default)]
#[non_exhaustive]
pub struct Location {
    /// Any name will do.
    pub file: String,
    /// Counted from one.
    pub line: u32,
    /// The one that the line is in.
    pub function: String,
    /// What the line says, if that is known.
    pub text: String,
}

impl Location {
    /// The text is trimmed.
    pub fn new(file: &str, line: u32, function: &str, text: &str) -> Location {
        Location { file: file.into(), line, function: function.into(), text: text.trim().into() }
    }
}

/// One line, whatever the guest has put in its names and its source.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Location { file, line, function, text } = self;
        let text = if text.is_empty() { String::new() } else { format!(": {}", excerpt(text)) };
        write!(f, "{}:{line} in {}{text}", printable(file), printable(function))
    }
}

/// With escapes in place of control characters, which could end a comment or command a terminal.
pub(super) fn printable(text: &str) -> String {
    text.chars().map(|it| if it.is_control() { it.escape_default().to_string() } else { it.into() }).collect()
}

/// As much as fits on a line.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 100;
    text.char_indices().nth(LONGEST).map_or_else(|| printable(text), |(end, _)| printable(&text[..end]) + "...")
}

/// A [`Program`] without its type.
pub(crate) trait Described {
    fn locate(&self, pc: usize) -> Location;
    fn source(&self) -> Option<String>;
    fn operands(&self, pc: usize) -> Vec<usize>;
    fn slot_name(&self, pc: usize, slot: usize) -> Option<String>;
    fn kind_of(&self, value: Value) -> String;
    fn surprise(&self, pc: usize) -> Option<&'static str>;
}

impl<P: Program> Described for P {
    fn locate(&self, pc: usize) -> Location {
        <P as Program>::locate(*self, pc)
    }

    fn source(&self) -> Option<String> {
        <P as Program>::source(*self)
    }

    fn operands(&self, pc: usize) -> Vec<usize> {
        <P as Program>::operands(*self, pc)
    }

    fn slot_name(&self, pc: usize, slot: usize) -> Option<String> {
        <P as Program>::slot_name(*self, pc, slot)
    }

    fn kind_of(&self, value: Value) -> String {
        <P as Program>::kind_of(value)
    }

    fn surprise(&self, pc: usize) -> Option<&'static str> {
        <P as Program>::surprise(*self, pc)
    }
}
