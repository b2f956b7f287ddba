//! The system's names and errors. Invariant: any bytes survive the trip through a `str`, since those that are not
//! UTF-8 become the lone surrogates U+DC80 to U+DCFF.

use crate::classes::exception_fields::class_for_errno;
use crate::codecs::Codec;
use sidewinder_core::prelude::*;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub fn from_os(name: impl AsRef<OsStr>) -> Str {
    let mut codes = Vec::new();
    for chunk in name.as_ref().as_bytes().utf8_chunks() {
        codes.extend(chunk.valid().chars().map(u32::from));
        codes.extend(chunk.invalid().iter().map(|&byte| 0xdc00 + u32::from(byte)));
    }
    Str::from_units(&codes)
}

/// Refuses a surrogate that stands for no byte.
pub fn encode_os(text: Str) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(text.length());
    if Codec::Utf8.try_encode(text, &mut bytes) {
        return Ok(bytes);
    }
    for (position, code) in text.codes().enumerate() {
        match char::from_u32(code) {
            Some(character) => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            None if (0xdc80..=0xdcff).contains(&code) => bytes.push(code as u8),
            None => return Err(crate::scalars::unencodable(text, position)),
        }
    }
    Ok(bytes)
}

/// An empty path is the current folder.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).map_or_else(|_| path.into(), |path| path.components().collect())
}

pub fn error_text(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_owned()
}

/// As an `OSError` shows it.
pub fn describe_os_error(error: &io::Error) -> String {
    error.raw_os_error().map_or_else(|| error_text(error), |number| format!("[Errno {number}] {}", error_text(error)))
}

/// An instance of the subclass of `OSError` that goes with it, which names up to two files.
pub fn os_error(error: io::Error, filenames: &[Value]) -> Exception {
    let number = error.raw_os_error();
    let exception = number.and_then(class_for_errno).unwrap_or(Type::OSError).error_with(Value::NULL);
    exception.set_args(Tuple::pair(number.map_or(NONE, Value::from_i32), Str::from(error_text(&error)).value()));
    ["filename", "filename2"]
        .into_iter()
        .zip(filenames)
        .fold(exception, |it, (field, &name)| it.with_field(field, name))
}
