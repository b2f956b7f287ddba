//! Scanning for the format parsers. Invariant: a cursor only moves forward, so parsing takes linear time.

use crate::{Error, Result, chars, lossy_char};

pub(crate) struct Cursor<'a> {
    pub rest: &'a [u32],
}

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> Option<char> {
        self.rest.first().copied().map(lossy_char)
    }

    pub fn next_code(&mut self) -> Option<u32> {
        self.rest.split_off_first().copied()
    }

    pub fn eat_any(&mut self, choices: &str) -> Option<char> {
        let found = self.peek().filter(|&next| choices.contains(next))?;
        self.next_code();
        Some(found)
    }

    pub fn eat(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.next_code().is_some()
    }

    pub fn take_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> &'a [u32] {
        let length = self.rest.iter().take_while(|&&code| wanted(lossy_char(code))).count();
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Takes the text before the bracket that closes one already consumed, and skips that bracket.
    pub fn take_bracketed(&mut self, open: char, close: char) -> Option<&'a [u32]> {
        let mut depth = 1_usize;
        let inside = self.take_while(|next| {
            depth = depth + usize::from(next == open) - usize::from(next == close);
            depth > 0
        });
        self.eat(close).then_some(inside)
    }

    /// Reads a number in the decimal digits of any script.
    pub fn number(&mut self) -> Result<Option<usize>> {
        let digits = self.take_while(|next| chars::is_decimal(next.into()));
        if digits.is_empty() {
            return Ok(None);
        }
        size_from_digits(digits).map(Some).ok_or_else(|| Error::value("Too many decimal digits in format string"))
    }
}

/// The value of a run of decimal digits, if it fits an `isize`.
pub(crate) fn size_from_digits(digits: &[u32]) -> Option<usize> {
    let append = |size: isize, &digit| size.checked_mul(10)?.checked_add(chars::decimal_value(digit)?.into());
    digits.iter().try_fold(0, append).map(isize::unsigned_abs)
}
