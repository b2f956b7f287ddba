//! Terminals, and pseudo-terminals.

use rustix::fd::IntoRawFd;
use rustix::pty::{self, OpenptFlags};
use sidewinder_builtins::system::from_os;
use sidewinder_calls::{CInt, Descriptor, NO_PATHS, checked, integers, last_error, system_call};
use sidewinder_core::prelude::*;
use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.define(cx, NUMERIC_CALLS);
    module.define(cx, definitions![openpty, posix_openpt, login_tty, ttyname, ptsname, ctermid]);
}

numeric_calls! {
    tcgetpgrp(fd: Descriptor) -> group;
    tcsetpgrp(fd: Descriptor, pgid: CInt);
    grantpt(fd: Descriptor);
    unlockpt(fd: Descriptor);
}

/// The side that controls it, and the terminal itself.
#[collects]
pub(super) fn open_terminal(cx: Cx) -> Result<(Descriptor, Descriptor)> {
    system_call(cx, NO_PATHS, || {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = pty::openpt(flags)?;
        pty::unlockpt(&master)?;
        let terminal = rustix::fs::open(pty::ptsname(&master, Vec::new())?, flags.into(), rustix::fs::Mode::empty())?;
        Ok((Descriptor { number: master.into_raw_fd() }, Descriptor { number: terminal.into_raw_fd() }))
    })
}

#[builtin]
fn openpty(cx: Cx) -> Result<Tuple> {
    open_terminal(cx).map(|(master, terminal)| integers([master.number, terminal.number]))
}

#[builtin]
fn posix_openpt(oflag: CInt) -> Result<i64> {
    let flags = OpenptFlags::from_bits_retain(oflag.number as u32) | OpenptFlags::CLOEXEC;
    Ok(checked(pty::openpt(flags))?.into_raw_fd().into())
}

#[builtin]
pub(super) fn login_tty(fd: Descriptor) -> Result<()> {
    // SAFETY: it touches no memory.
    checked(last_error(unsafe { libc::login_tty(fd.number) })).map(drop)
}

fn to_text(name: rustix::io::Result<CString>) -> Result<Str> {
    Ok(from_os(OsStr::from_bytes(checked(name)?.as_bytes())))
}

#[builtin]
fn ttyname(fd: Descriptor) -> Result<Str> {
    to_text(rustix::termios::ttyname(fd.fd(), Vec::new()))
}

#[builtin]
fn ptsname(fd: Descriptor) -> Result<Str> {
    to_text(pty::ptsname(fd.fd(), Vec::new()))
}

/// Linux has one name for every process's own.
#[builtin]
fn ctermid() -> Str {
    Str::interned("/dev/tty")
}
