//! From a document's bytes to its text. Invariant: the text stops before the first character that XML does not allow, so
//! the parser never meets one, and the fault is reported only when it gets there.

use super::cursor::{is_legal, is_space};
use super::faults::Fault;

#[derive(Clone)]
pub(super) enum Encoding {
    Utf8,
    Utf16 {
        is_big_endian: bool,
    },
    /// The character for each byte, or one that is not legal.
    Table(Vec<char>),
}

#[derive(Default)]
pub(super) struct Decoder {
    /// The name that overrides what the document declares.
    pub imposed: Option<String>,
    pub encoding: Option<Encoding>,
    backlog: Vec<u8>,
    /// What lies just after the text that has been decoded.
    pub fault: Option<Fault>,
}

/// What `<?xml .. ?>` names, or `Err` if it has not ended yet.
fn declared(bytes: &[u8]) -> Result<Option<String>, ()> {
    const OPENING: &[u8] = b"<?xml";
    if !bytes.starts_with(OPENING) {
        return if OPENING.starts_with(bytes) { Err(()) } else { Ok(None) };
    }
    let declaration = String::from_utf8_lossy(&bytes[..bytes.iter().position(|&byte| byte == b'>').ok_or(())?]);
    let after = declaration.split_once("encoding").filter(|_| declaration[OPENING.len()..].starts_with(is_space));
    Ok(after.and_then(|(_, after)| after.split(['"', '\'']).nth(1)).map(str::to_owned))
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) {
        if self.fault.is_none() {
            self.backlog.extend_from_slice(bytes);
        }
    }

    /// Chooses the encoding once there are bytes enough. Returns the name of one that only Python's codecs know.
    pub fn detect(&mut self, is_last: bool) -> Option<String> {
        if self.encoding.is_some() || self.backlog.len() < 3 && !is_last {
            return None;
        }
        let (marked, mark_length) = match self.backlog[..] {
            [0xef, 0xbb, 0xbf, ..] => (None, 3),
            [0xfe, 0xff, ..] => (Some(true), 2),
            [0xff, 0xfe, ..] => (Some(false), 2),
            [0, _, ..] => (Some(true), 0),
            [_, 0, ..] => (Some(false), 0),
            _ => (None, 0),
        };
        let name =
            match self.imposed.clone().map_or_else(|| declared(&self.backlog[mark_length..]), |name| Ok(Some(name))) {
                Err(()) if !is_last => return None,
                found => found.ok().flatten().unwrap_or("UTF-8".into()),
            };
        self.backlog.drain(..mark_length);
        let up_to = |limit: u8| {
            Encoding::Table((0..=u8::MAX).map(|byte| if byte <= limit { byte.into() } else { '\0' }).collect())
        };
        self.encoding = Some(match (marked, name.to_uppercase().as_str()) {
            (Some(is_big_endian), _) => Encoding::Utf16 { is_big_endian },
            (_, "UTF-8") => Encoding::Utf8,
            (_, "ISO-8859-1") => up_to(u8::MAX),
            (_, "US-ASCII") => up_to(0x7f),
            (_, "UTF-16" | "UTF-16BE" | "UTF-16LE") => {
                self.fault = Some(Fault::IncorrectEncoding);
                Encoding::Utf8
            }
            _ => return Some(name),
        });
        None
    }

    pub fn decode_into(&mut self, text: &mut String, is_last: bool) {
        let Some(encoding) = self.encoding.as_ref().filter(|_| self.fault.is_none()) else { return };
        let (start, bytes) = (text.len(), &self.backlog[..]);
        let kept = match encoding {
            Encoding::Utf8 => {
                let error = str::from_utf8(bytes).err();
                let valid = error.map_or(bytes.len(), |error| error.valid_up_to());
                text.push_str(str::from_utf8(&bytes[..valid]).expect("it is valid up to there"));
                text.extend(error.and_then(|error| error.error_len()).map(|_| '\0'));
                bytes.len() - valid
            }
            &Encoding::Utf16 { is_big_endian } => {
                let read = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
                let mut units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| read(pair)).collect();
                units.pop_if(|last| (0xd800..0xdc00).contains(last));
                text.extend(char::decode_utf16(units.iter().copied()).map(|decoded| decoded.unwrap_or('\0')));
                bytes.len() - 2 * units.len()
            }
            Encoding::Table(table) => {
                text.extend(bytes.iter().map(|&byte| table[usize::from(byte)]));
                0
            }
        };
        self.backlog.drain(..self.backlog.len() - kept);
        if let Some(illegal) = text[start..].find(|character| !is_legal(character)) {
            text.truncate(start + illegal);
            self.fault = Some(Fault::InvalidToken);
        } else if is_last && kept > 0 {
            self.fault = Some(Fault::PartialChar);
        }
    }

    /// How many bytes of the document `text` came from.
    pub fn size_of(&self, text: &str) -> usize {
        match self.encoding {
            Some(Encoding::Utf16 { .. }) => 2 * text.encode_utf16().count(),
            Some(Encoding::Table(_)) => text.chars().count(),
            _ => text.len(),
        }
    }
}
