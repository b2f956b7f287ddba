//! The source under a frame's heading, with the failing part underlined.
//!
//! Invariant: offsets count bytes of the dedented excerpt, and become columns only as an underline is drawn.

use sidewinder_compiler::{Position, caret_anchors, is_whole_statement_call};
use sidewinder_core::source_line;
use sidewinder_text::chars::display_width;
use std::collections::BTreeSet;
use std::ops::Range;

/// `None` if the source is not known.
pub(super) fn excerpt(filename: &str, position: Position) -> Option<String> {
    let written =
        (position.line..=position.end_line).map(|line| Some(source_line(filename, line)?.trim_end().to_owned()));
    let written: Vec<_> = written.collect::<Option<_>>()?;
    let (lines, margin) = dedent(&written);
    let text = Some(lines.join("\n")).filter(|text| !text.is_empty())?;
    let offset_in = |line: &str, column: u32| line.floor_char_boundary((column as usize).saturating_sub(margin));
    let last = lines.last()?;
    let span = offset_in(lines[0], position.column)..text.len() - last.len() + offset_in(last, position.end_column);

    let focus = caret_anchors(text.get(span.clone())?).map(|(start, end)| span.start + start..span.start + end);
    let is_partial = !text[..span.start].trim().is_empty() || span.end < text.len();
    let is_underlined = (focus.is_some() || is_partial) && !is_whole_statement_call(&text, span.clone());

    let starts: Vec<_> = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut rows = Vec::new();
    let mut next = 0;
    for wanted in lines_of_interest(&starts, focus.as_ref()) {
        if wanted > next + 1 {
            rows.push(format!("...<{} lines>...", wanted - next));
            next = wanted;
        }
        for index in next..=wanted {
            rows.push(lines[index].to_owned());
            rows.extend(is_underlined.then(|| underline(lines[index], starts[index], &span, focus.as_ref())));
        }
        next = wanted + 1;
    }
    Some(dedent(&rows).0.iter().map(|row| format!("    {row}\n")).collect())
}

/// The first, the last, and those around either end of the focus.
fn lines_of_interest(starts: &[usize], focus: Option<&Range<usize>>) -> BTreeSet<usize> {
    let ends = focus.into_iter().flat_map(|focus| [focus.start, focus.end]);
    let around = ends.map(|offset| starts.partition_point(|&start| start <= offset) - 1);
    let around = around.flat_map(|line| line.saturating_sub(1)..starts.len().min(line + 2));
    around.chain([0, starts.len() - 1]).collect()
}

fn underline(line: &str, line_start: usize, span: &Range<usize>, focus: Option<&Range<usize>>) -> String {
    let first_marked = span.start.max(line_start + line.len() - line.trim_start().len());
    let characters = line.char_indices().map(|(offset, character)| (line_start + offset, character));
    let marks = characters.take_while(|&(offset, _)| offset < span.end).flat_map(|(offset, character)| {
        let mark = match focus {
            _ if offset < first_marked => ' ',
            Some(focus) if !focus.contains(&offset) => '~',
            _ => '^',
        };
        std::iter::repeat_n(mark, display_width(character))
    });
    marks.collect()
}

/// Removes the indentation that all but the blank lines share, and says how long it was.
fn dedent(lines: &[String]) -> (Vec<&str>, usize) {
    let is_blank = |line: &str| line.trim().is_empty();
    let indents = lines.iter().filter(|line| !is_blank(line));
    let indents = indents.map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
    let shared = indents.reduce(|a, b| &a[..a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count()]);
    let margin = shared.map_or(0, str::len);
    (lines.iter().map(|line| if is_blank(line) { "" } else { &line[margin..] }).collect(), margin)
}
