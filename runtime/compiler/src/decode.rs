//! Turns a file's bytes into text. Invariant: the text has no byte order mark, no `\r` and no NUL.

use std::borrow::Cow;

use encoding_rs::Encoding;

use crate::error::{CompileError, ErrorKind};
use crate::unit::Position;

/// Decodes a source file according to its byte order mark and its `coding:` line.
pub fn decode_source(bytes: &[u8], filename: &str) -> Result<String, CompileError> {
    let unmarked = bytes.strip_prefix(b"\xef\xbb\xbf");
    let bytes = unmarked.unwrap_or(bytes);
    if let Some(offset) = bytes.iter().position(|&byte| byte == 0) {
        return Err(error_on_line(line_of(bytes, offset), "source code cannot contain null bytes".into()));
    }
    let declared = declared_codec(bytes);
    let text = match declared.map_or(Some(Codec::Utf8), Codec::named) {
        Some(Codec::Utf8) => Cow::Borrowed(str::from_utf8(bytes).map_err(|error| {
            let (byte, line) = (bytes[error.valid_up_to()], line_of(bytes, error.valid_up_to()));
            let message = format!(
                "Non-UTF-8 code starting with '\\x{byte:02x}' in file {filename} on line {line}, but no encoding \
                 declared; see https://peps.python.org/pep-0263/ for details"
            );
            error_on_line(line, message)
        })?),
        codec if unmarked.is_some() => {
            let name = if codec == Some(Codec::Latin1) { "iso-8859-1" } else { declared.unwrap_or_default() };
            return Err(CompileError::unplaced(format!("encoding problem: {name} with BOM")));
        }
        Some(Codec::Ascii) if !bytes.is_ascii() => return Err(CompileError::unplaced("encoding problem: ascii")),
        Some(Codec::Ascii | Codec::Latin1) => bytes.iter().copied().map(char::from).collect(),
        Some(Codec::Other(encoding)) => encoding
            .decode_without_bom_handling_and_without_replacement(bytes)
            .ok_or_else(|| CompileError::unplaced(format!("encoding problem: {}", declared.unwrap_or_default())))?,
        None => return Err(CompileError::unplaced(format!("unknown encoding: {}", declared.unwrap_or_default()))),
    };
    Ok(normalize_newlines(&text).into_owned())
}

/// The encoding that the file declares, if [`decode_source`] does not know it.
pub fn foreign_encoding(bytes: &[u8]) -> Option<&str> {
    declared_codec(bytes).filter(|name| Codec::named(name).is_none())
}

pub(crate) fn normalize_newlines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

const LATIN_1_NAMES: [&str; 8] =
    ["latin-1", "latin1", "latin", "l1", "iso-8859-1", "iso8859-1", "iso-latin-1", "cp819"];

/// Python's names for encodings that the web knows by others.
const WEB_LABELS: [(&str, &str); 12] = [
    ("cp874", "windows-874"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("eucjp", "euc-jp"),
    ("euckr", "euc-kr"),
    ("latin-9", "iso-8859-15"),
    ("latin9", "iso-8859-15"),
    ("mac-cyrillic", "x-mac-cyrillic"),
    ("mac-roman", "macintosh"),
    ("macroman", "macintosh"),
];

#[derive(Clone, Copy, PartialEq)]
enum Codec {
    Utf8,
    Latin1,
    Ascii,
    Other(&'static Encoding),
}

impl Codec {
    fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase().replace('_', "-");
        // Editors append a line ending style, as in `utf-8-unix`.
        let is = |base: &str| name.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
        if is("utf-8") || name == "utf8" {
            Some(Self::Utf8)
        } else if LATIN_1_NAMES.into_iter().any(is) {
            Some(Self::Latin1)
        } else if matches!(name.as_str(), "ascii" | "us-ascii" | "646") {
            Some(Self::Ascii)
        } else {
            let label = WEB_LABELS.iter().find(|entry| entry.0 == name).map_or(&*name, |entry| entry.1);
            let labels = [label.to_owned(), label.replace('-', "")];
            let encoding = labels.iter().find_map(|label| Encoding::for_label(label.as_bytes()))?;
            // The web takes other names of ASCII and Latin-1 for this code page too.
            let is_meant = encoding != encoding_rs::WINDOWS_1252 || name.ends_with("1252");
            (is_meant && encoding.is_ascii_compatible()).then_some(Self::Other(encoding))
        }
    }
}

/// The codec named by a comment on one of the first two lines, if no code precedes it.
fn declared_codec(bytes: &[u8]) -> Option<&str> {
    let mut comments = lines(bytes).take(2).map(<[u8]>::trim_ascii).take_while(|line| matches!(line, [] | [b'#', ..]));
    comments.find_map(|comment| {
        (0..comment.len()).find_map(|start| {
            let [b':' | b'=', rest @ ..] = comment[start..].strip_prefix(b"coding")? else { return None };
            let mut words =
                rest.trim_ascii_start().split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.".contains(byte));
            str::from_utf8(words.next()?).ok().filter(|name| !name.is_empty())
        })
    })
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let without_return = |line| <[u8]>::strip_suffix(line, b"\r").unwrap_or(line);
    bytes.split(|&byte| byte == b'\n').map(without_return).flat_map(|line| line.split(|&byte| byte == b'\r'))
}

fn line_of(bytes: &[u8], offset: usize) -> u32 {
    lines(&bytes[..=offset]).count() as u32
}

fn error_on_line(line: u32, message: String) -> CompileError {
    let position = Some(Position { line, end_line: line, column: 0, end_column: 0 });
    CompileError { kind: ErrorKind::Syntax, message, position }
}
