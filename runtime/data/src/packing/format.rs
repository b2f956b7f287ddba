//! The formats of `struct`. Invariant: a parsed format has every offset and size, and their total fits an `isize`.

use sidewinder_builtins::ItemKind;
use std::ffi::{c_int, c_long, c_longlong, c_short};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Item(ItemKind),
    Complex,
    Bytes,
    /// Bytes after a byte with their count.
    Counted,
}

/// `count` values in a row, each of `size` bytes.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub letter: char,
    pub content: Content,
    pub offset: usize,
    pub size: usize,
    pub count: usize,
}

pub(super) struct Format {
    pub runs: Vec<Run>,
    pub size: usize,
    pub value_count: usize,
    pub is_big_endian: bool,
}

/// What a letter stands for, and its size.
fn meaning(letter: char, is_native: bool) -> Option<(Content, usize)> {
    let integer = Content::Item(if letter.is_lowercase() { ItemKind::Signed } else { ItemKind::Unsigned });
    let sized = |native: usize, standard: usize| (integer, if is_native { native } else { standard });
    Some(match letter {
        'b' | 'B' => sized(1, 1),
        'h' | 'H' => sized(size_of::<c_short>(), 2),
        'i' | 'I' => sized(size_of::<c_int>(), 4),
        'l' | 'L' => sized(size_of::<c_long>(), 4),
        'q' | 'Q' => sized(size_of::<c_longlong>(), 8),
        'n' | 'N' if is_native => (integer, size_of::<usize>()),
        'P' if is_native => (Content::Item(ItemKind::Pointer), size_of::<usize>()),
        'e' => (Content::Item(ItemKind::Real), 2),
        'f' => (Content::Item(ItemKind::Real), 4),
        'd' => (Content::Item(ItemKind::Real), 8),
        'F' => (Content::Complex, 8),
        'D' => (Content::Complex, 16),
        '?' => (Content::Item(ItemKind::Truth), 1),
        'c' => (Content::Item(ItemKind::Character), 1),
        's' | 'x' => (Content::Bytes, 1),
        'p' => (Content::Counted, 1),
        _ => return None,
    })
}

impl Format {
    pub fn parse(text: &[u8]) -> Result<Format, &'static str> {
        const TOO_LONG: &str = "total struct size too long";
        if text.contains(&0) {
            return Err("embedded null character");
        }
        let (order, body) = match text {
            [order @ (b'@' | b'=' | b'<' | b'>' | b'!'), body @ ..] => (*order, body),
            _ => (b'@', text),
        };
        let is_big_endian = matches!(order, b'>' | b'!');
        let mut format = Format { runs: Vec::new(), size: 0, value_count: 0, is_big_endian };
        let mut repeat: Option<usize> = None;
        for letter in body.iter().map(|&byte| char::from(byte)) {
            if let Some(digit) = letter.to_digit(10) {
                let longer = repeat.unwrap_or(0).checked_mul(10).and_then(|tens| tens.checked_add(digit as usize));
                repeat = Some(longer.ok_or(TOO_LONG)?);
                continue;
            } else if repeat.is_none() && matches!(letter, ' ' | '\t'..='\r') {
                continue;
            }
            let (content, size) = meaning(letter, order == b'@').ok_or("bad char in struct format")?;
            let alignment = if order != b'@' { 1 } else { size / if content == Content::Complex { 2 } else { 1 } };
            let (offset, count) = (format.size.next_multiple_of(alignment), repeat.take().unwrap_or(1));
            let end = size.checked_mul(count).and_then(|length| length.checked_add(offset));
            format.size = end.filter(|&end| end <= isize::MAX as usize).ok_or(TOO_LONG)?;
            let (size, count) =
                if matches!(content, Content::Bytes | Content::Counted) { (count, 1) } else { (size, count) };
            if letter != 'x' && count > 0 {
                format.runs.push(Run { letter, content, offset, size, count });
                format.value_count += count;
            }
        }
        if repeat.is_some() { Err("repeat count given without format specifier") } else { Ok(format) }
    }
}
