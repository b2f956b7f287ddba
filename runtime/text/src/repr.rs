//! Quoting of strings and bytes. Invariant: the result is a literal that evaluates to the input.

use crate::{chars, lossy_string};

pub fn str(text: &[u32]) -> Vec<u32> {
    quote(text.iter().copied(), chars::is_printable)
}

pub fn bytes(bytes: &[u8]) -> String {
    let quoted = quote(bytes.iter().map(|&byte| byte.into()), |code| (0x20..0x7f).contains(&code));
    format!("b{}", lossy_string(&quoted))
}

/// Turns the `repr` of any object into its `ascii`.
pub fn escape_non_ascii(repr: &[u32]) -> String {
    let mut out = String::with_capacity(repr.len());
    for &code in repr {
        if code < 0x80 { out.push(char::from(code as u8)) } else { out.push_str(&numeric_escape(code)) }
    }
    out
}

fn quote(text: impl ExactSizeIterator<Item = u32> + Clone, is_printable: impl Fn(u32) -> bool) -> Vec<u32> {
    let contains = |wanted: char| text.clone().any(|code| code == u32::from(wanted));
    let delimiter = if contains('\'') && !contains('"') { '"' } else { '\'' };
    let mut out = Vec::with_capacity(text.len() + 2);
    out.push(delimiter.into());
    for code in text {
        match char::from_u32(code) {
            Some(special) if special == delimiter || matches!(special, '\\' | '\t' | '\n' | '\r') => {
                out.extend(special.escape_default().map(u32::from));
            }
            _ if is_printable(code) => out.push(code),
            _ => out.extend(numeric_escape(code).chars().map(u32::from)),
        }
    }
    out.push(delimiter.into());
    out
}

fn numeric_escape(code: u32) -> String {
    match code {
        ..=0xff => format!("\\x{code:02x}"),
        0x100..=0xffff => format!("\\u{code:04x}"),
        _ => format!("\\U{code:08x}"),
    }
}
