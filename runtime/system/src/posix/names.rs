//! Making, moving and removing the names in a file system.

use rustix::fs::{self, AtFlags, FileType, Mode};
use sidewinder_calls::{Descriptor, OsPath, system_call};
use sidewinder_core::prelude::*;

pub(super) const FUNCTIONS: &[Definition] =
    definitions![mkdir, mkfifo, mknod, rmdir, unlink, remove, rename, replace, link, symlink, readlink];

pub(super) fn permissions(mode: Option<i64>, default: u32) -> Mode {
    Mode::from_bits_retain(mode.map_or(default, |mode| mode as u32))
}

#[builtin]
fn mkdir(cx: Cx, #[named] path: OsPath, #[named] mode: Option<i64>, #[keyword] dir_fd: Option<Value>) -> Result<()> {
    let folder = Descriptor::or_current(cx, dir_fd)?;
    let name = path.to_c();
    system_call(cx, path.alone(), move || fs::mkdirat(folder.fd(), &name, permissions(mode, 0o777)))
}

#[builtin]
fn mkfifo(cx: Cx, #[named] path: OsPath, #[named] mode: Option<i64>, #[keyword] dir_fd: Option<Value>) -> Result<()> {
    let folder = Descriptor::or_current(cx, dir_fd)?;
    let name = path.to_c();
    system_call(cx, path.alone(), move || fs::mknodat(folder.fd(), &name, FileType::Fifo, permissions(mode, 0o666), 0))
}

#[builtin]
fn mknod(
    cx: Cx,
    #[named] path: OsPath,
    #[named] mode: Option<i64>,
    #[named] device: Option<i64>,
    #[keyword] dir_fd: Option<Value>,
) -> Result<()> {
    let (folder, mode) = (Descriptor::or_current(cx, dir_fd)?, mode.unwrap_or(0o600) as u32);
    let kind = if mode & libc::S_IFMT == 0 { FileType::RegularFile } else { FileType::from_raw_mode(mode) };
    let (name, device) = (path.to_c(), device.unwrap_or(0) as u64);
    system_call(cx, path.alone(), move || fs::mknodat(folder.fd(), &name, kind, Mode::from_raw_mode(mode), device))
}

macro_rules! removals {
    ($($function:ident $flags:expr;)*) => {$(
        #[builtin]
        fn $function(cx: Cx, #[named] path: OsPath, #[keyword] dir_fd: Option<Value>) -> Result<()> {
            let folder = Descriptor::or_current(cx, dir_fd)?;
            let name = path.to_c();
            system_call(cx, path.alone(), move || fs::unlinkat(folder.fd(), &name, $flags))
        }
    )*};
}

removals!(rmdir AtFlags::REMOVEDIR; unlink AtFlags::empty(); remove AtFlags::empty(););

macro_rules! moves {
    ($($function:ident)*) => {$(
        #[builtin]
        fn $function(
            cx: Cx,
            #[named] src: OsPath,
            #[named] dst: OsPath,
            #[keyword] src_dir_fd: Option<Value>,
            #[keyword] dst_dir_fd: Option<Value>,
        ) -> Result<()> {
            let (from, to) = (Descriptor::or_current(cx, src_dir_fd)?, Descriptor::or_current(cx, dst_dir_fd)?);
            let (old, new) = (src.to_c(), dst.to_c());
            system_call(cx, [Some(src), Some(dst)], move || fs::renameat(from.fd(), &old, to.fd(), &new))
        }
    )*};
}

moves!(rename replace);

#[builtin]
fn link(
    cx: Cx,
    #[named] src: OsPath,
    #[named] dst: OsPath,
    #[keyword] src_dir_fd: Option<Value>,
    #[keyword] dst_dir_fd: Option<Value>,
    #[keyword] follow_symlinks: Option<bool>,
) -> Result<()> {
    let (from, to) = (Descriptor::or_current(cx, src_dir_fd)?, Descriptor::or_current(cx, dst_dir_fd)?);
    let flags = if follow_symlinks == Some(false) { AtFlags::empty() } else { AtFlags::SYMLINK_FOLLOW };
    let (old, new) = (src.to_c(), dst.to_c());
    system_call(cx, [Some(src), Some(dst)], move || fs::linkat(from.fd(), &old, to.fd(), &new, flags))
}

#[builtin]
fn symlink(
    cx: Cx,
    #[named] src: OsPath,
    #[named] dst: OsPath,
    #[named] target_is_directory: Option<bool>,
    #[keyword] dir_fd: Option<Value>,
) -> Result<()> {
    // Only Windows needs to know.
    _ = target_is_directory;
    let folder = Descriptor::or_current(cx, dir_fd)?;
    let (target, name) = (src.to_c(), dst.to_c());
    system_call(cx, [Some(src), Some(dst)], move || fs::symlinkat(&target, folder.fd(), &name))
}

#[builtin]
fn readlink(cx: Cx, #[named] path: OsPath, #[keyword] dir_fd: Option<Value>) -> Result<Value> {
    let folder = Descriptor::or_current(cx, dir_fd)?;
    let name = path.to_c();
    let target = system_call(cx, path.alone(), move || fs::readlinkat(folder.fd(), &name, Vec::new()))?;
    Ok(path.alike(target.as_bytes()))
}
