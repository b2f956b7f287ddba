//! The system's names and errors. Invariant: any bytes survive the trip through a `str`, since those that are not
//! UTF-8 become the lone surrogates U+DC80 to U+DCFF.

use sidewinder_core::prelude::*;
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

pub fn from_os(name: impl AsRef<OsStr>) -> Str {
    let mut codes = Vec::new();
    for chunk in name.as_ref().as_bytes().utf8_chunks() {
        codes.extend(chunk.valid().chars().map(u32::from));
        codes.extend(chunk.invalid().iter().map(|&byte| 0xdc00 + u32::from(byte)));
    }
    Str::from_units(&codes)
}

/// Appends the bytes of `text`, or none of them if it has a surrogate that stands for no byte.
pub(super) fn encode(text: Str, bytes: &mut Vec<u8>) -> Result<()> {
    if let Units::Narrow(units) = text.units()
        && units.is_ascii()
    {
        bytes.extend_from_slice(units);
        return Ok(());
    }
    let start = bytes.len();
    for (position, code) in text.codes().enumerate() {
        match char::from_u32(code) {
            Some(character) => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            None if (0xdc80..=0xdcff).contains(&code) => bytes.push(code as u8),
            None => {
                bytes.truncate(start);
                return Err(crate::scalars::unencodable(text, position));
            }
        }
    }
    Ok(())
}

pub(super) fn to_path(text: Str) -> Result<PathBuf> {
    let mut bytes = Vec::new();
    encode(text, &mut bytes)?;
    Ok(OsString::from_vec(bytes).into())
}

/// An empty path is the current folder.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).map_or_else(|_| path.into(), |path| path.components().collect())
}

fn reason(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_owned()
}

/// As an `OSError` shows it.
pub fn describe_os_error(error: &io::Error) -> String {
    error.raw_os_error().map_or_else(|| reason(error), |number| format!("[Errno {number}] {}", reason(error)))
}

#[collects]
pub(super) fn os_error(cx: Cx, error: io::Error, filename: Option<Str>) -> Exception {
    let ty = match error.kind() {
        ErrorKind::BrokenPipe => Type::BrokenPipeError,
        ErrorKind::NotFound => Type::FileNotFoundError,
        ErrorKind::IsADirectory => Type::IsADirectoryError,
        ErrorKind::PermissionDenied => Type::PermissionError,
        _ => Type::OSError,
    };
    let mut arguments: Vec<Value> = vec![error.raw_os_error().map_or(NONE, Value::from_i32)];
    arguments.push(Str::from(reason(&error)).value());
    arguments.extend(filename.map(Str::value));
    match call_with(cx, ty.class().value(), arguments, Vec::new()) {
        Ok(made) => Exception::of(made).expect("its class is an exception's"),
        Err(other) => other,
    }
}
