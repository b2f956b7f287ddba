//! Padding and digit grouping. Invariant: room for a width is reserved fallibly before it is filled, so an absurd
//! width is a `MemoryError` and not an abort.

use std::iter::repeat_n;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Align {
    Left,
    Right,
    Center,
    AfterSign,
}

#[derive(Clone, Copy)]
pub(crate) struct Padding {
    pub fill: u32,
    pub align: Align,
    pub width: usize,
}

impl Padding {
    /// Lays out `head`, a number's sign and base prefix, and then `body`.
    pub fn apply(self, head: &str, body: &[u32]) -> Result<Vec<u32>> {
        self.around(head, body.len(), body.iter().copied())
    }

    /// The same, for a body that is the ASCII `parts` in a row.
    pub fn apply_to_ascii(self, head: &str, parts: [&str; 2]) -> Result<Vec<u32>> {
        self.around(head, parts[0].len() + parts[1].len(), parts[0].bytes().chain(parts[1].bytes()).map(u32::from))
    }

    fn around(self, head: &str, body_length: usize, body: impl Iterator<Item = u32>) -> Result<Vec<u32>> {
        let length = head.len() + body_length;
        let spare = self.width.saturating_sub(length);
        let (before, between) = match self.align {
            Align::Left => (0, 0),
            Align::Right => (spare, 0),
            Align::Center => (spare / 2, 0),
            Align::AfterSign => (0, spare),
        };
        let mut out = reserve(length + spare)?;
        out.extend(repeat_n(self.fill, before));
        out.extend(head.chars().map(u32::from));
        out.extend(repeat_n(self.fill, between));
        out.extend(body);
        out.resize(length + spare, self.fill);
        Ok(out)
    }
}

fn reserve(length: usize) -> Result<Vec<u32>> {
    let mut out = Vec::new();
    out.try_reserve_exact(length).map_err(|_| Error::Memory)?;
    Ok(out)
}

/// Separates groups of `size` digits from the right, adding grouped zeros on the left to reach `least_width`.
pub(crate) fn group(digits: &str, separator: char, size: usize, least_width: usize) -> Result<Vec<u32>> {
    let mut out = reserve(least_width.max(2 * digits.len()) + 1)?;
    let mut remaining = digits.chars().rev();
    let mut written = 0;
    while written < digits.len() || out.len() < least_width {
        if written > 0 && written % size == 0 {
            out.push(separator.into());
        }
        out.push(remaining.next().unwrap_or('0').into());
        written += 1;
    }
    out.reverse();
    Ok(out)
}

/// `option` is the format's `+`, `-` or space.
pub(crate) fn sign(negative: bool, option: Option<char>) -> &'static str {
    match option {
        _ if negative => "-",
        Some('+') => "+",
        Some(' ') => " ",
        _ => "",
    }
}
