//! The grammar of format specifications: `[[fill]align][sign][z][#][0][width][,_][.[precision][,_]][type]`.
//! Invariant: a parsed specification's separators suit its presentation type.

use crate::cursor::Cursor;
use crate::layout::{Align, Padding};
use crate::{Error, Result, lossy_char, lossy_string, shown};

/// The presentation type of a float's specification that names none.
pub(crate) const NO_PRESENTATION: char = '\0';

#[derive(Clone, Copy)]
pub(crate) struct Spec {
    pub padding: Padding,
    pub sign: Option<char>,
    pub no_negative_zero: bool,
    pub alternate: bool,
    pub separator: Option<char>,
    pub precision: Option<usize>,
    pub fraction_separator: Option<char>,
    presentation: u32,
}

impl Spec {
    pub fn parse(text: &[u32], type_name: &str, default_presentation: char, default_align: Align) -> Result<Self> {
        let align_at = |index: usize| text.get(index).copied().and_then(alignment);
        let (mut fill, mut align, rest) = match (align_at(0), align_at(1)) {
            (_, Some(align)) => (Some(text[0]), Some(align), &text[2..]),
            (Some(align), None) => (None, Some(align), &text[1..]),
            (None, None) => (None, None, text),
        };
        let mut cursor = Cursor { rest };
        let sign = cursor.eat_any("+- ");
        let no_negative_zero = cursor.eat('z');
        let alternate = cursor.eat('#');
        if fill.is_none() && cursor.eat('0') {
            fill = Some('0'.into());
            align = align.or((default_align == Align::Right).then_some(Align::AfterSign));
        }
        let width = cursor.number()?.unwrap_or(0);
        let separator = parse_separator(&mut cursor)?;
        let (precision, fraction_separator) = parse_precision(&mut cursor)?;
        let presentation = match *cursor.rest {
            [] => default_presentation.into(),
            [presentation] => presentation,
            _ => {
                let text = lossy_string(text);
                return Err(Error::Value(format!(
                    "Invalid format specifier '{text}' for object of type '{type_name}'"
                )));
            }
        };
        let unsuited = match (separator, lossy_char(presentation)) {
            (None, 'n') => fraction_separator,
            (_, 'd' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%' | NO_PRESENTATION) => None,
            (Some('_'), 'b' | 'o' | 'x' | 'X') => None,
            _ => separator,
        };
        if let Some(separator) = unsuited {
            return Err(Error::Value(format!("Cannot specify '{separator}' with '{}'.", shown(presentation))));
        }
        let padding = Padding { fill: fill.unwrap_or(' '.into()), align: align.unwrap_or(default_align), width };
        Ok(Self { padding, sign, no_negative_zero, alternate, separator, precision, fraction_separator, presentation })
    }

    pub fn presentation(&self) -> char {
        lossy_char(self.presentation)
    }

    pub fn unknown_presentation(&self, type_name: &str) -> Error {
        Error::Value(format!("Unknown format code '{}' for object of type '{type_name}'", shown(self.presentation)))
    }
}

fn alignment(code: u32) -> Option<Align> {
    match lossy_char(code) {
        '<' => Some(Align::Left),
        '>' => Some(Align::Right),
        '^' => Some(Align::Center),
        '=' => Some(Align::AfterSign),
        _ => None,
    }
}

fn parse_separator(cursor: &mut Cursor) -> Result<Option<char>> {
    match (cursor.eat_any(",_"), cursor.peek()) {
        (Some(','), Some('_')) | (Some('_'), Some(',')) => Err(Error::value("Cannot specify both ',' and '_'.")),
        (separator, _) => Ok(separator),
    }
}

fn parse_precision(cursor: &mut Cursor) -> Result<(Option<usize>, Option<char>)> {
    if !cursor.eat('.') {
        return Ok((None, None));
    }
    match (cursor.number()?, parse_separator(cursor)?) {
        (None, None) => Err(Error::value("Format specifier missing precision")),
        parts => Ok(parts),
    }
}
