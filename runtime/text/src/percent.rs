//! `text % arguments`. Invariant: parsing never fails. A mistake is kept at its place among the pieces, because
//! Python reports it only after converting the arguments before it.
//!
//! Fetching and converting an argument may run guest code, so the caller does both. For each [`Field`] it looks up
//! the key, fetches the starred width and precision, fetches the value, and calls the method its conversion names.

use std::ops::Range;

use dashu_int::IBig;

use crate::cursor::{Cursor, size_from_digits};
use crate::layout::{self, Align, Padding};
use crate::{Error, Result, float, format, int, lossy_char};

#[derive(Clone, Debug)]
pub enum Piece {
    /// A part of the text.
    Literal(Range<usize>),
    Field(Field),
    /// A `%(` with no `)`. Python first checks that the arguments are a mapping.
    UnclosedKey(Error),
}

/// What the caller turns the argument into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// `s`, `r` and `a`, for [`Field::format_text`].
    Str,
    Repr,
    Ascii,
    /// `c`: an int for [`Field::format_char`], or the code point of a string of one character.
    Char,
    /// `d`, `i` and `u`: any real number, truncated, for [`Field::format_int`].
    Decimal,
    /// `o`, `x` and `X`: the result of `__index__`, for [`Field::format_int`].
    Index,
    /// `e`, `f`, `g` and their capitals, for [`Field::format_float`].
    Float,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub key: Option<Vec<u32>>,
    /// The width is `*`: pass the next argument to [`Field::set_width`].
    pub takes_width: bool,
    /// The precision is `*`: pass the next argument to [`Field::set_precision`].
    pub takes_precision: bool,
    /// It is raised once the key and the stars have been fetched. Nothing after it has a meaning.
    pub flaw: Option<Error>,
    /// An unknown conversion is raised after its argument has been fetched.
    pub conversion: Result<Conversion>,
    /// The conversion's letter, for the caller's `TypeError`s.
    pub letter: char,
    left_aligned: bool,
    zero_padded: bool,
    alternate: bool,
    sign: Option<char>,
    width: usize,
    precision: Option<usize>,
}

/// The piece that starts at `start`, and where it ends.
pub fn piece_at(text: &[u32], start: usize) -> Option<(Piece, usize)> {
    let mut cursor = Cursor { rest: text.get(start..).filter(|rest| !rest.is_empty())? };
    let piece = if !cursor.eat('%') {
        Piece::Literal(start..start + cursor.take_while(|next| next != '%').len())
    } else if cursor.eat('%') {
        Piece::Literal(start..start + 1)
    } else {
        parse_field(&mut cursor, text.len()).map_or_else(Piece::UnclosedKey, Piece::Field)
    };
    Some((piece, text.len() - cursor.rest.len()))
}

fn parse_field(cursor: &mut Cursor, text_length: usize) -> Result<Field> {
    let key = if cursor.eat('(') {
        Some(cursor.take_bracketed('(', ')').ok_or_else(|| Error::value("incomplete format key"))?.to_vec())
    } else {
        None
    };
    let flags = cursor.take_while(|next| matches!(next, '-' | '+' | ' ' | '#' | '0'));
    let has_flag = |flag: char| flags.contains(&flag.into());
    let mut flaw = None;
    let (takes_width, width) = parse_size(cursor, "width", isize::MAX as usize, &mut flaw);
    let has_precision = flaw.is_none() && cursor.eat('.');
    let precision = has_precision.then(|| parse_size(cursor, "precision", i32::MAX as usize, &mut flaw));
    cursor.eat_any("hlL");
    let index = text_length - cursor.rest.len();
    let code = cursor.next_code().unwrap_or_else(|| {
        flaw.get_or_insert_with(|| Error::value("incomplete format"));
        0
    });
    Ok(Field {
        key,
        takes_width,
        takes_precision: precision.is_some_and(|(starred, _)| starred),
        flaw,
        conversion: conversion(code, index),
        letter: lossy_char(code),
        left_aligned: has_flag('-'),
        zero_padded: has_flag('0'),
        alternate: has_flag('#'),
        sign: ['+', ' '].into_iter().find(|&flag| has_flag(flag)),
        width,
        precision: precision.map(|(_, size)| size),
    })
}

/// Whether the size is a star, and otherwise its value.
fn parse_size(cursor: &mut Cursor, name: &str, limit: usize, flaw: &mut Option<Error>) -> (bool, usize) {
    if cursor.eat('*') {
        return (true, 0);
    }
    let size = size_from_digits(cursor.take_while(|next| next.is_ascii_digit())).filter(|&size| size <= limit);
    if size.is_none() {
        *flaw = Some(Error::Value(format!("{name} too big")));
    }
    (false, size.unwrap_or(0))
}

fn conversion(code: u32, index: usize) -> Result<Conversion> {
    Ok(match lossy_char(code) {
        's' => Conversion::Str,
        'r' => Conversion::Repr,
        'a' => Conversion::Ascii,
        'c' => Conversion::Char,
        'd' | 'i' | 'u' => Conversion::Decimal,
        'o' | 'x' | 'X' => Conversion::Index,
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' => Conversion::Float,
        letter => {
            let shown = if (31..127).contains(&code) { letter } else { '?' };
            return Err(Error::Value(format!("unsupported format character '{shown}' ({code:#x}) at index {index}")));
        }
    })
}

impl Field {
    pub fn set_width(&mut self, width: i64) {
        self.left_aligned |= width < 0;
        self.width = width.unsigned_abs() as usize;
    }

    pub fn set_precision(&mut self, precision: i64) -> Result<()> {
        let precision =
            i32::try_from(precision).map_err(|_| Error::overflow("Python int too large to convert to C int"));
        self.precision = Some(precision?.max(0) as usize);
        Ok(())
    }

    /// Whether it shows just what `str` would, of anything or of an int.
    pub fn is_bare(&self) -> bool {
        self.width == 0 && self.precision.is_none() && self.sign.is_none()
    }

    /// How many characters the width and precision alone call for.
    pub fn least_length(&self) -> usize {
        self.width.max(self.precision.filter(|_| "diouxXeEfF".contains(self.letter)).unwrap_or(0))
    }

    pub fn format_text(&self, text: &[u32]) -> Result<Vec<u32>> {
        self.padding(false).apply("", self.precision.and_then(|length| text.get(..length)).unwrap_or(text))
    }

    /// A caller clamps a larger int to `i64`.
    pub fn format_char(&self, code: i64) -> Result<Vec<u32>> {
        self.padding(false).apply("", &[format::character(code)?])
    }

    pub fn format_int(&self, value: &IBig, digit_limit: usize) -> Result<Vec<u32>> {
        let digits = int::digits(value, self.letter, digit_limit)?;
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        let prefix = if self.alternate { int::base_prefix(self.letter) } else { "" };
        let head = [layout::sign(*value < IBig::ZERO, self.sign), prefix].concat();
        self.padding(self.zero_padded).apply_to_ascii(&head, [&zeros, &digits])
    }

    pub fn format_float(&self, value: f64) -> Result<Vec<u32>> {
        let digits = float::presented(value, self.letter, self.precision, self.alternate);
        self.padding(self.zero_padded).apply_to_ascii(layout::sign(float::is_negative(value), self.sign), [&digits, ""])
    }

    fn padding(&self, with_zeros: bool) -> Padding {
        let (fill, align) = match (self.left_aligned, with_zeros) {
            (true, _) => (' ', Align::Left),
            (false, true) => ('0', Align::AfterSign),
            (false, false) => (' ', Align::Right),
        };
        Padding { fill: fill.into(), align, width: self.width }
    }
}
