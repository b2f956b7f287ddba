//! Opening, reading, writing and closing descriptors. Invariant: a new one is not inherited unless it is asked to be.

use super::names::permissions;
use super::status::as_descriptor;
use rustix::fd::{IntoRawFd, OwnedFd};
use rustix::fs::{self, OFlags};
use rustix::io::{self, Errno, FdFlags};
use rustix::pipe::{PipeFlags, pipe_with};
use sidewinder_builtins::{structure, structure_class};
use sidewinder_calls::{Descriptor, NO_PATHS, OsPath, checked, last_error, system_call, to_vec};
use sidewinder_core::handle_signals;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.define(cx, definitions![open, close, closerange, read, pread, write, pwrite, lseek, dup, dup2, pipe, pipe2]);
    module.define(cx, definitions![truncate, ftruncate, fsync, fdatasync, isatty, get_terminal_size, device_encoding]);
    module.define(cx, definitions![get_inheritable, set_inheritable, get_blocking, set_blocking]);
    let size = structure_class(cx, "os.terminal_size", "columns lines");
    module.keep_class(cx, size);
}

fn released(file: OwnedFd) -> i64 {
    file.into_raw_fd().into()
}

#[builtin]
fn open(
    cx: Cx,
    #[named] path: OsPath,
    #[named] flags: i64,
    #[named] mode: Option<i64>,
    #[keyword] dir_fd: Option<Value>,
) -> Result<i64> {
    let folder = Descriptor::or_current(cx, dir_fd)?;
    let (name, flags) = (path.to_c(), OFlags::from_bits_retain(flags as u32) | OFlags::CLOEXEC);
    system_call(cx, path.alone(), move || fs::openat(folder.fd(), &name, flags, permissions(mode, 0o777))).map(released)
}

#[builtin]
fn close(#[named] fd: Descriptor) -> Result<()> {
    checked(fd.close())
}

#[builtin]
fn closerange(low: Descriptor, high: Descriptor) {
    close_between(low.number.max(0), high.number);
}

/// It allocates nothing.
pub(crate) fn close_between(first: i32, end: i32) {
    // SAFETY: it touches no memory, and the runtime relies on no descriptor staying open.
    if first < end && unsafe { libc::syscall(libc::SYS_close_range, first, end - 1, 0) } != 0 {
        let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current.unwrap_or(u64::MAX);
        (first..limit.min(end as u64) as i32).for_each(|number| _ = Descriptor { number }.close());
    }
}

#[builtin]
fn dup2(#[named] fd: Descriptor, #[named] fd2: Descriptor, #[named] inheritable: Option<bool>) -> Result<i64> {
    // SAFETY: as above.
    let copy = checked(last_error(unsafe { libc::dup2(fd.number, fd2.number) }))?.into();
    set_inheritable(fd2, inheritable.unwrap_or(true)).and(Ok(copy))
}

#[builtin]
fn dup(cx: Cx, fd: Descriptor) -> Result<i64> {
    system_call(cx, NO_PATHS, move || io::fcntl_dupfd_cloexec(fd.fd(), 0)).map(released)
}

#[collects]
pub(super) fn read_at(cx: Cx, file: Descriptor, length: i64, offset: Option<i64>) -> Result<Vec<u8>> {
    let length = checked(usize::try_from(length).map_err(|_| Errno::INVAL))?;
    check_size(length)?;
    system_call(cx, NO_PATHS, move || file.read(length, offset))
}

#[builtin]
fn read(cx: Cx, fd: Descriptor, length: i64) -> Result<Bytes> {
    Bytes::try_new(&read_at(cx, fd, length, None)?).ok_or_else(memory_error)
}

#[builtin]
fn pread(cx: Cx, fd: Descriptor, length: i64, offset: i64) -> Result<Bytes> {
    Bytes::try_new(&read_at(cx, fd, length, Some(offset))?).ok_or_else(memory_error)
}

#[builtin]
fn write(cx: Cx, fd: Descriptor, data: Value) -> Result<usize> {
    let bytes = to_vec(cx, data)?;
    let written = system_call(cx, NO_PATHS, move || io::write(fd.fd(), &bytes))?;
    // A signal may have cut it short.
    handle_signals(cx).and(Ok(written))
}

#[builtin]
fn pwrite(cx: Cx, fd: Descriptor, data: Value, offset: i64) -> Result<usize> {
    let bytes = to_vec(cx, data)?;
    system_call(cx, NO_PATHS, move || io::pwrite(fd.fd(), &bytes, offset as u64))
}

#[builtin]
fn lseek(fd: Descriptor, position: i64, whence: i64) -> Result<i64> {
    checked(fd.seek(position, whence))
}

#[builtin]
fn pipe(cx: Cx) -> Result<Tuple> {
    pipe2(cx, libc::O_CLOEXEC.into())
}

#[builtin]
fn pipe2(cx: Cx, flags: i64) -> Result<Tuple> {
    let (reader, writer) = system_call(cx, NO_PATHS, move || pipe_with(PipeFlags::from_bits_retain(flags as u32)))?;
    Ok(Tuple::pair(from_i64(released(reader)), from_i64(released(writer))))
}

#[builtin]
fn truncate(cx: Cx, #[named] path: Value, #[named] length: i64) -> Result<()> {
    if let Some(file) = as_descriptor(cx, path)? {
        return ftruncate(cx, file, length);
    }
    let path = OsPath::convert(cx, path)?;
    let (name, flags) = (path.to_c(), OFlags::WRONLY | OFlags::CLOEXEC);
    system_call(cx, path.alone(), move || fs::ftruncate(fs::open(&name, flags, fs::Mode::empty())?, length as u64))
}

#[builtin]
fn ftruncate(cx: Cx, fd: Descriptor, length: i64) -> Result<()> {
    system_call(cx, NO_PATHS, move || fs::ftruncate(fd.fd(), length as u64))
}

#[builtin]
fn fsync(cx: Cx, #[named] fd: Value) -> Result<()> {
    let file = Descriptor::of_file(cx, fd)?;
    system_call(cx, NO_PATHS, move || fs::fsync(file.fd()))
}

#[builtin]
fn fdatasync(cx: Cx, #[named] fd: Value) -> Result<()> {
    let file = Descriptor::of_file(cx, fd)?;
    system_call(cx, NO_PATHS, move || fs::fdatasync(file.fd()))
}

#[builtin]
fn isatty(fd: Descriptor) -> bool {
    rustix::termios::isatty(fd.fd())
}

#[builtin]
fn device_encoding(#[named] fd: Descriptor) -> Option<Str> {
    isatty(fd).then(|| Str::interned("utf-8"))
}

#[builtin]
fn get_terminal_size(fd: Option<Descriptor>) -> Result<Tuple> {
    let size = checked(rustix::termios::tcgetwinsize(fd.unwrap_or(Descriptor { number: libc::STDOUT_FILENO }).fd()))?;
    structure(kept_class("terminal_size"), &[size.ws_col, size.ws_row].map(|count| from_i64(count.into())))
}

#[builtin]
fn get_inheritable(fd: Descriptor) -> Result<bool> {
    Ok(!checked(io::fcntl_getfd(fd.fd()))?.contains(FdFlags::CLOEXEC))
}

#[builtin]
fn set_inheritable(fd: Descriptor, inheritable: bool) -> Result<()> {
    checked(io::fcntl_setfd(fd.fd(), if inheritable { FdFlags::empty() } else { FdFlags::CLOEXEC }))
}

#[builtin]
fn get_blocking(fd: Descriptor) -> Result<bool> {
    Ok(!checked(fs::fcntl_getfl(fd.fd()))?.contains(OFlags::NONBLOCK))
}

#[builtin]
fn set_blocking(fd: Descriptor, blocking: bool) -> Result<()> {
    checked(io::ioctl_fionbio(fd.fd(), !blocking))
}
