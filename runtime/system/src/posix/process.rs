//! This process: its identity, its folder, its environment and its machine.

use super::status::as_descriptor;
use rustix::{fs, process, rand};
use sidewinder_builtins::system::{error_text, from_os};
use sidewinder_builtins::{structure, structure_class};
use sidewinder_calls::{Descriptor, NO_PATHS, OsPath, checked, flush_writers, system_call};
use sidewinder_core::prelude::*;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module
        .define(cx, definitions![getpid, getppid, getuid, geteuid, getgid, getegid, umask, exit_now, abort, strerror]);
    module.define(
        cx,
        definitions![
            getcwd,
            getcwdb,
            chdir,
            fchdir,
            putenv,
            unsetenv,
            environment,
            uname,
            cpu_count,
            urandom,
            getrandom
        ],
    );
    let names = structure_class(cx, "posix.uname_result", "sysname nodename release version machine");
    module.keep_class(cx, names);
    let variables = environment(cx);
    module.add(cx, "environ", variables.map_or(NONE, Dict::value));
}

macro_rules! identities {
    ($($function:ident $value:expr;)*) => {$(
        #[builtin]
        fn $function() -> i64 {
            $value.into()
        }
    )*};
}

identities! {
    getpid std::process::id();
    getppid std::os::unix::process::parent_id();
    getuid process::getuid().as_raw();
    geteuid process::geteuid().as_raw();
    getgid process::getgid().as_raw();
    getegid process::getegid().as_raw();
}

#[builtin]
fn umask(mask: i64) -> i64 {
    process::umask(fs::Mode::from_bits_retain(mask as u32)).bits().into()
}

#[builtin(name = "_exit")]
fn exit_now(cx: Cx, #[named] status: i64) {
    _ = flush_writers(cx);
    // SAFETY: it ends the process, and runs nothing.
    unsafe { libc::_exit(status as i32) }
}

#[builtin]
fn abort(cx: Cx) {
    _ = flush_writers(cx);
    std::process::abort()
}

#[builtin]
fn strerror(code: i64) -> Str {
    error_text(&std::io::Error::from_raw_os_error(code as i32)).into()
}

#[builtin]
fn getcwdb() -> Result<Bytes> {
    Ok(Bytes::new(checked(process::getcwd(Vec::new()))?.as_bytes()))
}

#[builtin]
fn getcwd() -> Result<Str> {
    Ok(from_os(OsStr::from_bytes(getcwdb()?.bytes())))
}

#[builtin]
fn chdir(cx: Cx, #[named] path: Value) -> Result<()> {
    if let Some(folder) = as_descriptor(cx, path)? {
        return fchdir(cx, folder).map_err(|error| folder.named_in(error));
    }
    let path = OsPath::convert(cx, path)?;
    let name = path.to_c();
    system_call(cx, path.alone(), move || process::chdir(&name))
}

#[builtin]
fn fchdir(cx: Cx, #[named] fd: Descriptor) -> Result<()> {
    system_call(cx, NO_PATHS, move || process::fchdir(fd.fd()))
}

#[builtin(name = "_create_environ")]
pub(super) fn environment(cx: Cx) -> Result<Dict> {
    let bytes = |text: &OsStr| Bytes::new(text.as_bytes()).value();
    let pairs: Vec<(Value, Value)> = std::env::vars_os().map(|(name, value)| (bytes(&name), bytes(&value))).collect();
    let variables = Dict::empty();
    for (name, value) in pairs {
        variables.insert(cx, name, value)?;
    }
    Ok(variables)
}

fn change_variable(name: OsPath, value: Option<OsPath>) -> Result<()> {
    let (name, value) = (name.to_c(), value.map(OsPath::to_c));
    if value.is_some() && name.as_bytes().contains(&b'=') {
        return Err(Type::ValueError.error("illegal environment variable name"));
    } else if name.is_empty() || name.as_bytes().contains(&b'=') {
        return checked(Err(rustix::io::Errno::INVAL));
    }
    let name = OsStr::from_bytes(name.as_bytes());
    // SAFETY: this thread has the heap, and so the others are waiting for it or are in a system call.
    unsafe {
        match value {
            Some(value) => std::env::set_var(name, OsStr::from_bytes(value.as_bytes())),
            None => std::env::remove_var(name),
        }
    }
    Ok(())
}

#[builtin]
fn putenv(name: OsPath, value: OsPath) -> Result<()> {
    change_variable(name, Some(value))
}

#[builtin]
fn unsetenv(name: OsPath) -> Result<()> {
    change_variable(name, None)
}

#[builtin]
fn uname() -> Result<Tuple> {
    let it = rustix::system::uname();
    let parts = [it.sysname(), it.nodename(), it.release(), it.version(), it.machine()];
    structure(kept_class("uname_result"), &parts.map(|part| from_os(OsStr::from_bytes(part.to_bytes())).value()))
}

#[builtin]
fn cpu_count() -> Option<usize> {
    std::thread::available_parallelism().ok().map(usize::from)
}

#[builtin]
fn urandom(size: i64) -> Result<Bytes> {
    let size = usize::try_from(size).map_err(|_| Type::ValueError.error("negative argument not allowed"))?;
    check_size(size)?;
    let (mut bytes, mut filled) = (vec![0; size], 0);
    while filled < size {
        filled += checked(rustix::io::retry_on_intr(|| {
            rand::getrandom(&mut bytes[filled..], rand::GetRandomFlags::empty())
        }))?;
    }
    Bytes::try_new(&bytes).ok_or_else(memory_error)
}

#[builtin]
fn getrandom(cx: Cx, #[named] size: i64, #[named] flags: Option<i64>) -> Result<Bytes> {
    let size = checked(usize::try_from(size).map_err(|_| rustix::io::Errno::INVAL))?;
    check_size(size)?;
    let flags = rand::GetRandomFlags::from_bits_retain(flags.unwrap_or(0) as u32);
    let bytes = system_call(cx, NO_PATHS, move || {
        let mut bytes = vec![0; size];
        let filled = rand::getrandom(&mut bytes[..], flags)?;
        bytes.truncate(filled);
        Ok(bytes)
    })?;
    Bytes::try_new(&bytes).ok_or_else(memory_error)
}
