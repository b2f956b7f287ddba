//! The frames of a traceback.

use super::excerpt::excerpt;
use sidewinder_compiler::Position;
use sidewinder_core::prelude::*;

/// How many frames in a row are shown for one line.
const MAX_REPEATS: usize = 3;

pub(super) fn entries(traceback: Option<Traceback>) -> impl Iterator<Item = Traceback> {
    std::iter::successors(traceback, |entry| entry.next())
}

pub(super) fn describe(traceback: Option<Traceback>) -> String {
    let frames: Vec<_> = entries(traceback).map(|entry| (heading(entry), entry)).collect();
    let mut text = String::from(if frames.is_empty() { "" } else { "Traceback (most recent call last):\n" });
    for run in frames.chunk_by(|(one, _), (other, _)| one == other) {
        for (heading, entry) in run.iter().take(MAX_REPEATS) {
            let unit = entry.code().unit();
            text += heading;
            let (at, line) = (unit.get().positions[entry.pc()], entry.line() as u32);
            let at = if at.line == line { at } else { Position { line, end_line: line, column: 0, end_column: 0 } };
            text += &excerpt(&unit.get().filename, at).unwrap_or_default();
        }
        match run.len().saturating_sub(MAX_REPEATS) {
            0 => {}
            1 => text += "  [Previous line repeated 1 more time]\n",
            more => text += &format!("  [Previous line repeated {more} more times]\n"),
        }
    }
    text
}

fn heading(entry: Traceback) -> String {
    let unit = entry.code().unit();
    let unit = unit.get();
    format!("  File \"{}\", line {}, in {}\n", unit.filename, entry.line(), unit.name)
}
