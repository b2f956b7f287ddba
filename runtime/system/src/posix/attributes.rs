//! A file's extended attributes. Each function takes a path or an open descriptor.

use super::status::as_descriptor;
use rustix::buffer::spare_capacity;
use rustix::fs::{self, XattrFlags};
use sidewinder_builtins::system::from_os;
use sidewinder_calls::{CInt, Descriptor, OsPath, libc_constants, list_of, system_call, to_vec};
use sidewinder_core::prelude::*;
use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;

/// Of a value, and of the list of names.
const GREATEST_SIZE: usize = 64 << 10;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.add_numbers(cx, libc_constants!(XATTR_CREATE XATTR_REPLACE));
    module.add(cx, "XATTR_SIZE_MAX", from_length(GREATEST_SIZE));
    module.define(cx, definitions![getxattr, setxattr, removexattr, listxattr]);
}

enum Target {
    Open(Descriptor),
    Path(CString),
    Link(CString),
}

/// With the path for errors to name.
#[collects]
fn locate(cx: Cx, path: Value, follows: Option<bool>) -> Result<(Target, [Option<OsPath>; 2])> {
    if let Some(file) = as_descriptor(cx, path)? {
        return Ok((Target::Open(file), [None, None]));
    }
    let path = OsPath::convert(cx, path)?;
    Ok((if follows == Some(false) { Target::Link(path.to_c()) } else { Target::Path(path.to_c()) }, path.alone()))
}

#[builtin]
fn getxattr(
    cx: Cx,
    #[named] path: Value,
    #[named] attribute: OsPath,
    #[keyword] follow_symlinks: Option<bool>,
) -> Result<Bytes> {
    let ((target, paths), name) = (locate(cx, path, follow_symlinks)?, attribute.to_c());
    let value = system_call(cx, paths, move || {
        let mut value = Vec::with_capacity(GREATEST_SIZE);
        match &target {
            Target::Open(file) => fs::fgetxattr(file.fd(), &name, spare_capacity(&mut value)),
            Target::Path(path) => fs::getxattr(path, &name, spare_capacity(&mut value)),
            Target::Link(path) => fs::lgetxattr(path, &name, spare_capacity(&mut value)),
        }?;
        Ok(value)
    })?;
    Ok(Bytes::new(&value))
}

#[builtin]
fn setxattr(
    cx: Cx,
    #[named] path: Value,
    #[named] attribute: OsPath,
    #[named] value: Value,
    #[named] flags: Option<CInt>,
    #[keyword] follow_symlinks: Option<bool>,
) -> Result<()> {
    let (value, flags) = (to_vec(cx, value)?, XattrFlags::from_bits_retain(CInt::or(flags, 0) as u32));
    let ((target, paths), name) = (locate(cx, path, follow_symlinks)?, attribute.to_c());
    system_call(cx, paths, move || match &target {
        Target::Open(file) => fs::fsetxattr(file.fd(), &name, &value, flags),
        Target::Path(path) => fs::setxattr(path, &name, &value, flags),
        Target::Link(path) => fs::lsetxattr(path, &name, &value, flags),
    })
}

#[builtin]
fn removexattr(
    cx: Cx,
    #[named] path: Value,
    #[named] attribute: OsPath,
    #[keyword] follow_symlinks: Option<bool>,
) -> Result<()> {
    let ((target, paths), name) = (locate(cx, path, follow_symlinks)?, attribute.to_c());
    system_call(cx, paths, move || match &target {
        Target::Open(file) => fs::fremovexattr(file.fd(), &name),
        Target::Path(path) => fs::removexattr(path, &name),
        Target::Link(path) => fs::lremovexattr(path, &name),
    })
}

#[builtin]
fn listxattr(cx: Cx, #[named] path: Option<Value>, #[keyword] follow_symlinks: Option<bool>) -> Result<List> {
    let (target, paths) = locate(cx, present(path).unwrap_or_else(|| Str::interned(".").value()), follow_symlinks)?;
    let names = system_call(cx, paths, move || {
        let mut names = Vec::with_capacity(GREATEST_SIZE);
        match &target {
            Target::Open(file) => fs::flistxattr(file.fd(), spare_capacity(&mut names)),
            Target::Path(path) => fs::listxattr(path, spare_capacity(&mut names)),
            Target::Link(path) => fs::llistxattr(path, spare_capacity(&mut names)),
        }?;
        Ok(names)
    })?;
    Ok(list_of(
        names.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(|name| from_os(OsStr::from_bytes(name))),
    ))
}
