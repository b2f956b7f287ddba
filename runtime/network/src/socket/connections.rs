//! Giving a socket its own address and its peer.

use super::addresses::{Address, parse};
use super::{Socket, options, timed_out};
use crate::select::poll_all;
use rustix::io::Errno;
use sidewinder_calls::{CInt, NO_PATHS, checked, last_error, system_call};
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] =
    definitions![bind, listen, accept, connect, connect_ex, shutdown, getsockname, getpeername];

const DEFAULT_BACKLOG: i32 = 128;

#[builtin]
fn bind(cx: Cx, this: Socket, address: Value) -> Result<()> {
    let mut own = parse(cx, "bind", this.family(), address)?;
    // SAFETY: it only reads the address.
    checked(last_error(unsafe { libc::bind(this.number(), own.pointer(), own.size) })).map(drop)
}

#[builtin]
fn listen(this: Socket, backlog: Option<CInt>) -> Result<()> {
    checked(rustix::net::listen(this.descriptor().fd(), CInt::or(backlog, DEFAULT_BACKLOG).max(0)))
}

#[builtin(name = "_accept")]
fn accept(cx: Cx, this: Socket) -> Result<Tuple> {
    // SAFETY: it writes no more of the address than it is told to.
    let take =
        |number| Address::receive(|address, size| unsafe { libc::accept4(number, address, size, libc::SOCK_CLOEXEC) });
    let (number, peer) = this.attempt(cx, libc::POLLIN, this.deadline(), take)?;
    Ok(Tuple::pair(Value::from_i32(number), peer.to_value()))
}

/// Returns an error's number or zero, or `None` if the time ran out.
#[collects]
fn reach(cx: Cx, socket: Socket, caller: &'static str, address: Value) -> Result<Option<i32>> {
    let mut peer = parse(cx, caller, socket.family(), address)?;
    let (number, timeout, deadline) = (socket.number(), socket.timeout(), socket.deadline());
    // SAFETY: it only reads the address.
    let error = blocking(cx, move || last_error(unsafe { libc::connect(number, peer.pointer(), peer.size) })).err();
    if error == Some(Errno::INTR) {
        poll(cx)?;
    }
    // The system goes on connecting after a signal, so it must not be asked again.
    if !(error == Some(Errno::INTR) && timeout != 0 || error == Some(Errno::INPROGRESS) && timeout > 0) {
        return Ok(Some(error.map_or(0, Errno::raw_os_error)));
    }
    system_call(cx, NO_PATHS, move || {
        let is_done = poll_all(&[(number, libc::POLLOUT as u16)], deadline)? != [0];
        is_done.then(|| options::number(number, libc::SOL_SOCKET, libc::SO_ERROR)).transpose()
    })
}

#[builtin]
fn connect(cx: Cx, this: Socket, address: Value) -> Result<()> {
    match reach(cx, this, "connect", address)?.ok_or_else(timed_out)? {
        0 => Ok(()),
        error => checked(Err(Errno::from_raw_os_error(error))),
    }
}

#[builtin]
fn connect_ex(cx: Cx, this: Socket, address: Value) -> Result<i64> {
    Ok(reach(cx, this, "connect_ex", address)?.unwrap_or(libc::EAGAIN).into())
}

#[builtin]
fn shutdown(this: Socket, how: CInt) -> Result<()> {
    // SAFETY: it touches no memory.
    checked(last_error(unsafe { libc::shutdown(this.number(), how.number) })).map(drop)
}

#[builtin]
fn getsockname(this: Socket) -> Result<Value> {
    // SAFETY: it writes no more of the address than it is told to.
    Ok(checked(Address::receive(|address, size| unsafe { libc::getsockname(this.number(), address, size) }))?
        .1
        .to_value())
}

#[builtin]
fn getpeername(this: Socket) -> Result<Value> {
    // SAFETY: it writes no more of the address than it is told to.
    Ok(checked(Address::receive(|address, size| unsafe { libc::getpeername(this.number(), address, size) }))?
        .1
        .to_value())
}
