//! `fcntl`. Invariant: the system is given a copy of a buffer with room to spare, since a request does not say its size.

use sidewinder_calls::{CInt, Descriptor, NO_PATHS, Writable, last_error, libc_constants, system_call, to_vec};
use sidewinder_core::prelude::*;

/// The most that an argument which is not changed in place may have.
const GREATEST_ARGUMENT: usize = 1024;
/// The most that the number of an `ioctl` can ask for.
const GREATEST_REQUEST: usize = 16 << 10;

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    FD_CLOEXEC F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW F_OFD_GETLK F_OFD_SETLK F_OFD_SETLKW
    F_GETOWN F_SETOWN F_RDLCK F_WRLCK F_UNLCK F_GETLEASE F_SETLEASE F_NOTIFY F_GETPIPE_SZ F_SETPIPE_SZ F_ADD_SEALS F_GET_SEALS
    F_SEAL_SEAL F_SEAL_SHRINK F_SEAL_GROW F_SEAL_WRITE LOCK_SH LOCK_EX LOCK_NB LOCK_UN FICLONE FICLONERANGE
};

#[builtin(name = "fcntl")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    module.add(cx, "FASYNC", Value::from_i32(libc::O_ASYNC));
    module.define(cx, definitions![fcntl, ioctl, flock, lockf]);
}

/// Makes the system call `kind`. Returns its result, and what has become of `data`.
#[collects]
fn request(
    cx: Cx,
    kind: i64,
    file: Descriptor,
    command: i64,
    number: i64,
    data: Option<Vec<u8>>,
) -> Result<(i64, Vec<u8>)> {
    system_call(cx, NO_PATHS, move || {
        let mut copy = data.clone().unwrap_or_default();
        let size = copy.len();
        copy.resize(if data.is_some() { size + GREATEST_REQUEST } else { 0 }, 0);
        let argument = if data.is_some() { copy.as_mut_ptr() as i64 } else { number };
        // SAFETY: the module's invariant. A program that passes an address as a number answers for it, as in C.
        let result = last_error(unsafe { libc::syscall(kind, file.number, command, argument) })?;
        copy.truncate(size);
        Ok((result, copy))
    })
}

#[collects]
fn control(
    cx: Cx,
    function: &'static str,
    kind: i64,
    file: Descriptor,
    command: i64,
    argument: Option<Value>,
) -> Result<Value> {
    let argument = argument.unwrap_or(from_length(0));
    if class_of(argument).special(Name::Index).is_some() {
        return Ok(from_i64(request(cx, kind, file, command, to_index(cx, argument)?, None)?.0));
    }
    let data = if let Some(text) = Str::of(argument) { text.to_string().into_bytes() } else { to_vec(cx, argument)? };
    if data.len() > GREATEST_ARGUMENT {
        return Err(Type::ValueError.error(format!("{function} argument 3 is too long")));
    }
    let (_, changed) = request(cx, kind, file, command, 0, Some(data))?;
    Ok(Bytes::new(&changed).value())
}

#[builtin]
fn fcntl(cx: Cx, fd: Value, cmd: CInt, arg: Option<Value>) -> Result<Value> {
    control(cx, "fcntl", libc::SYS_fcntl, Descriptor::of_file(cx, fd)?, cmd.number.into(), arg)
}

#[builtin]
fn ioctl(cx: Cx, fd: Value, command: i64, arg: Option<Value>, mutate_flag: Option<bool>) -> Result<Value> {
    let file = Descriptor::of_file(cx, fd)?;
    if let Some(buffer) = arg.filter(|_| mutate_flag != Some(false))
        && let Ok(target) = Writable::of(cx, buffer, "ioctl")
    {
        let (result, changed) = request(cx, libc::SYS_ioctl, file, command, 0, Some(to_vec(cx, buffer)?))?;
        return target.fill(&changed).and(Ok(from_i64(result)));
    }
    control(cx, "ioctl", libc::SYS_ioctl, file, command, arg)
}

#[builtin]
fn flock(cx: Cx, fd: Value, operation: CInt) -> Result<()> {
    request(cx, libc::SYS_flock, Descriptor::of_file(cx, fd)?, operation.number.into(), 0, None).map(drop)
}

#[builtin]
fn lockf(cx: Cx, fd: Value, cmd: CInt, len: Option<i64>, start: Option<i64>, whence: Option<CInt>) -> Result<()> {
    let file = Descriptor::of_file(cx, fd)?;
    let kind = match cmd.number {
        libc::LOCK_UN => libc::F_UNLCK,
        operation if operation & libc::LOCK_SH != 0 => libc::F_RDLCK,
        operation if operation & libc::LOCK_EX != 0 => libc::F_WRLCK,
        _ => return Err(Type::ValueError.error("unrecognized lockf argument")),
    };
    let command = if cmd.number & libc::LOCK_NB != 0 { libc::F_SETLK } else { libc::F_SETLKW };
    let (l_start, l_len) = (start.unwrap_or(0), len.unwrap_or(0));
    let region = libc::flock { l_type: kind as i16, l_whence: CInt::or(whence, 0) as i16, l_start, l_len, l_pid: 0 };
    // SAFETY: it only reads the structure.
    system_call(cx, NO_PATHS, move || last_error(unsafe { libc::fcntl(file.number, command, &raw const region) }))
        .map(drop)
}
