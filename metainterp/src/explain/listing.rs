//! What is remembered of a trace for the reports, and its lines: source, IR and assembly, side by side.

use super::evidence::Evidence;
use super::program::{Location, printable};
use crate::jit::Jit;
use crate::portal::Position;
use sidewinder_backend::{CodeId, MachineCode, Trace};
use std::cell::Cell;
use std::rc::Rc;

/// What a recording says between two of its instructions.
#[derive(Clone)]
pub(crate) enum Note {
    /// A guest instruction begins.
    Instruction(Position),
    /// What it was given, if it has a guard.
    Evidence(Rc<Evidence>),
    Text(Rc<str>),
}

impl Note {
    pub(super) fn position(&self) -> Option<Position> {
        match self {
            Note::Instruction(position) => Some(*position),
            Note::Evidence(evidence) => Some(evidence.position),
            Note::Text(_) => None,
        }
    }
}

/// Its positions are good while its trace is, or while a profile keeps their programs.
pub(crate) struct Story {
    /// Another trace may have it once this one is freed.
    pub code: CodeId,
    /// "loop", "function" or "bridge".
    pub kind: &'static str,
    pub start: Position,
    /// Of a bridge, with the number of the guard.
    pub parent: Option<(Rc<Story>, u32)>,
    pub trace: Trace,
    /// Each comes before the instruction with this index.
    pub notes: Vec<(usize, Note)>,
    pub machine_code: Option<MachineCode>,
    pub is_freed: Cell<bool>,
}

/// One instruction of a trace.
pub(super) struct Row {
    /// If it is the first from there.
    pub location: Option<Location>,
    pub remarks: Vec<String>,
    pub ir: String,
    pub assembly: Vec<String>,
}

impl Story {
    /// Those before the instruction, the nearest first.
    pub(super) fn notes_before(&self, index: usize) -> impl Iterator<Item = &Note> {
        self.notes[..self.notes.partition_point(|note| note.0 <= index)].iter().rev().map(|note| &note.1)
    }

    /// The guest instruction that this one is a part of.
    pub(super) fn position_of(&self, index: usize) -> Position {
        self.notes_before(index).find_map(Note::position).unwrap_or(self.start)
    }

    /// The index of each guard, in order.
    pub(super) fn guards(&self) -> impl Iterator<Item = usize> {
        self.trace.insts.iter().enumerate().filter(|(_, inst)| inst.op.is_guard()).map(|(index, _)| index)
    }

    pub(super) fn root(&self) -> &Story {
        std::iter::successors(Some(self), |story| Some(&story.parent.as_ref()?.0)).last().unwrap_or(self)
    }

    pub(super) fn title(&self) -> String {
        let from =
            self.parent.as_ref().map(|(parent, guard)| format!(" from exit {guard} of trace {},", parent.code.0));
        format!("trace {}: {}{} at {}", self.code.0, self.kind, from.unwrap_or_default(), self.start.locate())
    }

    /// A row for each instruction, and if `with_assembly`, then the code that is out of line.
    pub(super) fn rows(&self, jit: &Jit, with_assembly: bool) -> (Vec<Row>, Vec<String>) {
        let (text, guards): (_, Vec<_>) =
            (self.trace.display(&jit.descrs.borrow()).to_string(), self.guards().collect());
        let (mut last_position, mut last_location) = (None, None);
        let row = |(index, ir): (usize, &str)| {
            let position = self.position_of(index);
            let location = (last_position.replace(position) != Some(position)).then(|| position.locate());
            let location = location.filter(|it| last_location.replace(it.clone()).as_ref() != Some(it));
            let [first, end] = [index, index + 1].map(|index| self.notes.partition_point(|note| note.0 < index));
            let remarks = self.notes[first..end].iter().filter_map(|note| match &note.1 {
                Note::Text(text) => Some(format!("note: {}", printable(text))),
                _ => None,
            });
            let ir = guards.binary_search(&index).map_or(ir.to_owned(), |number| format!("{ir}  # exit {number}"));
            Row { location, remarks: remarks.collect(), ir, assembly: Vec::new() }
        };
        let (mut rows, mut out_of_line): (Vec<_>, _) = (text.lines().enumerate().map(row).collect(), Vec::new());
        if let Some((code, cpu)) =
            self.machine_code.as_ref().zip(jit.cpu()).filter(|_| with_assembly && !self.is_freed.get())
        {
            for (address, line) in cpu.assembly(self.code) {
                code.instruction_at(address).map_or(&mut out_of_line, |index| &mut rows[index].assembly).push(line);
            }
        }
        (rows, out_of_line)
    }
}

impl Row {
    /// What comes above its IR.
    pub fn comments(&self) -> impl Iterator<Item = String> {
        self.location
            .iter()
            .map(Location::to_string)
            .chain(self.remarks.iter().cloned())
            .map(|line| format!("# {line}"))
    }
}
