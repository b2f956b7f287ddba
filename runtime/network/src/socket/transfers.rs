//! Sending and receiving. Invariant: a stream is given a bounded part at a time, so the copying that sending a large buffer
//! takes grows no faster than its size.

use super::Socket;
use super::addresses::{Address, parse};
use rustix::io::Errno;
use sidewinder_builtins::Buffer;
use sidewinder_calls::{CInt, Deadline, Writable, last_error, to_c_int};
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] = definitions![recv, recv_into, recvfrom, recvfrom_into, send, sendall, sendto];

const LARGEST_PART: usize = 1 << 20;

/// With the size that the system reports, which `MSG_TRUNC` may make larger than the data.
#[collects]
fn receive(cx: Cx, socket: Socket, size: usize, flags: Option<CInt>) -> Result<(Vec<u8>, usize, Address)> {
    check_size(size)?;
    socket.attempt(cx, libc::POLLIN, socket.deadline(), move |number| {
        let (mut data, flags) = (Vec::<u8>::new(), CInt::or(flags, 0));
        data.try_reserve_exact(size).map_err(|_| Errno::NOMEM)?;
        // With this flag a stream reports bytes that it has only discarded.
        data.resize(if flags & libc::MSG_TRUNC != 0 { size } else { 0 }, 0);
        // SAFETY: it writes no more than it is told to, and has written as much as it reports, up to that.
        unsafe {
            let (count, sender) = Address::receive(|from, length| {
                libc::recvfrom(number, data.as_mut_ptr().cast(), size, flags, from, length)
            })?;
            data.set_len(size.min(count as usize));
            Ok((data, count as usize, sender))
        }
    })
}

fn checked_size(function: &str, size: i64) -> Result<usize> {
    usize::try_from(size).map_err(|_| Type::ValueError.error(format!("negative buffersize in {function}")))
}

#[builtin]
fn recv(cx: Cx, this: Socket, size: i64, flags: Option<CInt>) -> Result<Bytes> {
    let data = if size == 0 { Vec::new() } else { receive(cx, this, checked_size("recv", size)?, flags)?.0 };
    Bytes::try_new(&data).ok_or_else(memory_error)
}

#[builtin]
fn recvfrom(cx: Cx, this: Socket, size: i64, flags: Option<CInt>) -> Result<Tuple> {
    let (data, _, sender) = receive(cx, this, checked_size("recvfrom", size)?, flags)?;
    Ok(Tuple::pair(Bytes::try_new(&data).ok_or_else(memory_error)?.value(), sender.to_value()))
}

fn room_in(function: &str, target: Writable, wanted: Option<i64>) -> Result<usize> {
    match checked_size(function, wanted.unwrap_or(0))? {
        0 => Ok(target.size),
        size if size <= target.size => Ok(size),
        _ => Err(Type::ValueError.error("buffer too small for requested bytes")),
    }
}

#[builtin]
fn recv_into(
    cx: Cx,
    this: Socket,
    #[named] buffer: Value,
    #[named] nbytes: Option<i64>,
    #[named] flags: Option<CInt>,
) -> Result<usize> {
    let target = Writable::of(cx, buffer, "recv_into")?;
    let size @ 1.. = room_in("recv_into", target, nbytes)? else { return Ok(0) };
    let (data, count, _) = receive(cx, this, size, flags)?;
    target.fill(&data).and(Ok(count))
}

#[builtin]
fn recvfrom_into(
    cx: Cx,
    this: Socket,
    #[named] buffer: Value,
    #[named] nbytes: Option<i64>,
    #[named] flags: Option<CInt>,
) -> Result<Tuple> {
    let target = Writable::of(cx, buffer, "recvfrom_into")?;
    let (data, count, sender) = receive(cx, this, room_in("recvfrom_into", target, nbytes)?, flags)?;
    target.fill(&data).and(Ok(Tuple::pair(from_length(count), sender.to_value())))
}

#[collects]
fn transmit(
    cx: Cx,
    socket: Socket,
    data: Buffer,
    start: usize,
    flags: i32,
    mut peer: Option<Address>,
    deadline: Deadline,
) -> Result<usize> {
    let end = if socket.kind() == libc::SOCK_STREAM { data.size().min(start + LARGEST_PART) } else { data.size() };
    let part = data.read(start.min(end)..end).into_owned();
    socket.attempt(cx, libc::POLLOUT, deadline, move |number| {
        let (to, length) = peer.as_mut().map_or((std::ptr::null_mut(), 0), |peer| (peer.pointer(), peer.size));
        // SAFETY: it only reads the part and the address.
        last_error(unsafe { libc::sendto(number, part.as_ptr().cast(), part.len(), flags, to, length) })
            .map(|count| count as usize)
    })
}

#[builtin]
fn send(cx: Cx, this: Socket, data: Buffer, flags: Option<CInt>) -> Result<usize> {
    transmit(cx, this, data, 0, CInt::or(flags, 0), None, this.deadline())
}

#[builtin]
fn sendall(cx: Cx, this: Socket, data: Buffer, flags: Option<CInt>) -> Result<()> {
    let (deadline, mut sent) = (this.deadline(), 0);
    loop {
        sent += transmit(cx, this, data, sent, CInt::or(flags, 0), None, deadline)?;
        if sent >= data.size() {
            return Ok(());
        }
        // A signal may have cut it short, and the next part might wait for ever.
        poll(cx)?;
    }
}

#[builtin]
fn sendto(cx: Cx, this: Socket, args: Args) -> Result<usize> {
    if !(2..=3).contains(&args.len()) {
        return Err(Type::TypeError.error(format!("sendto() takes 2 or 3 arguments ({} given)", args.len())));
    }
    let data = Buffer::of(cx, args.get(0))?;
    let flags = if args.len() == 3 { to_c_int(cx, args.get(1))? } else { 0 };
    let peer = parse(cx, "sendto", this.family(), args.get(args.len() - 1))?;
    transmit(cx, this, data, 0, flags, Some(peer), this.deadline())
}
