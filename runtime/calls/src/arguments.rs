//! The arguments that name a file.

use crate::{last_error, to_c_int};
use rustix::buffer::spare_capacity;
use rustix::fd::BorrowedFd;
use rustix::io;
use sidewinder_builtins::system::{encode_os, from_os};
use sidewinder_core::prelude::*;
use std::ffi::{CStr, CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;

/// A file descriptor, which may be closed or negative: the system then says so.
#[derive(Clone, Copy, Data, Root)]
pub struct Descriptor {
    pub number: i32,
}

#[traced]
impl FromValue for Descriptor {
    const EXPECTED: &'static str = "int";

    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>> {
        Ok(Some(Descriptor { number: to_c_int(cx, value)? }))
    }
}

#[collects]
impl Descriptor {
    /// What an optional `dir_fd` argument stands for.
    pub fn or_current(cx: Cx, given: Option<Value>) -> Result<Descriptor> {
        Ok(Descriptor { number: if let Some(value) = present(given) { to_c_int(cx, value)? } else { libc::AT_FDCWD } })
    }

    /// A number, or what has a `fileno` method.
    pub fn of_file(cx: Cx, file: Value) -> Result<Descriptor> {
        let number = match find_attribute(cx, file, Str::interned("fileno"))? {
            _ if as_big(file).is_some() => file,
            Some(method) => call_0(cx, method)?,
            None => return Err(Type::TypeError.error("argument must be an int, or have a fileno() method.")),
        };
        if as_big(number).is_none() {
            return Err(Type::TypeError.error("fileno() returned a non-integer"));
        }
        match to_c_int(cx, number)? {
            number @ 0.. => Ok(Descriptor { number }),
            negative => {
                Err(Type::ValueError.error(format!("file descriptor cannot be a negative integer ({negative})")))
            }
        }
    }

    /// For a call that was given it in place of a path.
    pub fn named_in(self, error: Exception) -> Exception {
        if error.is(Type::OSError) { error.with_field("filename", Value::from_i32(self.number)) } else { error }
    }

    pub fn close(self) -> io::Result<()> {
        // SAFETY: it touches no memory, and the runtime relies on no descriptor staying open.
        last_error(unsafe { libc::close(self.number) }).map(drop)
    }

    /// Reads once, at `offset` if there is one.
    pub fn read(self, size: usize, offset: Option<i64>) -> io::Result<Vec<u8>> {
        let mut data = Vec::new();
        data.try_reserve_exact(size).map_err(|_| io::Errno::NOMEM)?;
        match offset {
            // The system still says whether it can be read.
            _ if size == 0 => io::read(self.fd(), &mut data[..]),
            Some(offset) => io::pread(self.fd(), spare_capacity(&mut data), offset as u64),
            None => io::read(self.fd(), spare_capacity(&mut data)),
        }?;
        Ok(data)
    }

    pub fn seek(self, offset: i64, whence: i64) -> io::Result<i64> {
        // SAFETY: it touches no memory.
        last_error(unsafe { libc::lseek(self.number, offset, whence.try_into().unwrap_or(-1)) })
    }

    pub fn fd(self) -> BorrowedFd<'static> {
        // rustix takes no other negative number.
        let number = if self.number >= 0 || self.number == libc::AT_FDCWD { self.number } else { -libc::EBADF };
        // SAFETY: it is only passed to the system, and Python's programs may name any descriptor, open or not.
        unsafe { BorrowedFd::borrow_raw(number) }
    }
}

/// A `str`, `bytes` or `os.PathLike` argument.
#[derive(Clone, Copy, Data, Root)]
pub struct OsPath {
    /// The `str` or `bytes`.
    pub given: Value,
    encoded: Bytes,
}

#[traced]
impl FromValue for OsPath {
    const EXPECTED: &'static str = "str, bytes or os.PathLike";

    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>> {
        Ok(Some(OsPath::convert(cx, value)?))
    }
}

#[residual]
impl OsPath {
    pub fn convert(cx: Cx, value: Value) -> Result<OsPath> {
        let given = fspath(cx, value)?;
        let encoded = match Str::of(given) {
            Some(text) => Bytes::new(&encode_os(text)?),
            None => Bytes::of(given).expect("`fspath` returns one or the other"),
        };
        if encoded.bytes().contains(&0) {
            Err(Type::ValueError.error("embedded null byte"))
        } else {
            Ok(OsPath { given, encoded })
        }
    }
}

impl OsPath {
    pub fn to_c(self) -> CString {
        CString::new(self.encoded.bytes()).expect("it has no null byte")
    }

    /// For the errors of a [`system_call`](crate::system_call).
    pub fn alone(self) -> [Option<OsPath>; 2] {
        [Some(self), None]
    }

    /// A name that the system has returned, as the same type as this path.
    pub fn alike(self, name: &[u8]) -> Value {
        if Bytes::of(self.given).is_some() {
            Bytes::new(name).value()
        } else {
            from_os(OsStr::from_bytes(name)).value()
        }
    }
}

#[builtin]
pub fn fspath(cx: Cx, #[named] path: Value) -> Result<Value> {
    let is_plain = |value: Value| Str::of(value).is_some() || Bytes::of(value).is_some();
    if is_plain(path) {
        return Ok(path);
    }
    let method = class_of(path).lookup(Str::interned("__fspath__")).filter(|&method| method != NONE);
    let complaint = || Type::TypeError.error_about("expected str, bytes or os.PathLike object, not {}", path);
    let result = call_method_0(cx, method.ok_or_else(complaint)?, path)?;
    if Str::of(result).is_none() && Bytes::of(result).is_none() {
        let message =
            format!("expected {}.__fspath__() to return str or bytes, not {}", type_name(path), type_name(result));
        return Err(Type::TypeError.error(message));
    }
    Ok(result)
}

/// A name that libc has returned, or `None` if it is null.
///
/// # Safety
/// Unless it is null, it points to a C string.
pub unsafe fn c_text(text: *const c_char) -> Value {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| from_os(OsStr::from_bytes(unsafe { CStr::from_ptr(text) }.to_bytes()))).into_value()
}
