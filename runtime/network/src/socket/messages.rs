//! `sendmsg` and `recvmsg`, with their ancillary data. Each item of that is a header and its bytes, padded to a word.

use super::Socket;
use super::addresses::{Address, parse};
use sidewinder_builtins::Buffer;
use sidewinder_calls::{CInt, Writable, last_error, list_of, to_c_int, to_vec};
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] = definitions![sendmsg, recvmsg, recvmsg_into];
pub(super) const FUNCTIONS: &[Definition] = definitions![item_length, item_space];

const HEADER_SIZE: usize = size_of::<libc::cmsghdr>();
const WORD: usize = size_of::<usize>();
/// A stream is given no more buffers once it has this much, since it would not take them.
const ENOUGH_FOR_STREAM: usize = 4 << 20;

fn checked_size(function: &str, size: Option<usize>) -> Result<usize> {
    size.filter(|&size| size <= i32::MAX as usize)
        .ok_or_else(|| Type::OverflowError.error(format!("{function}() argument out of range")))
}

#[builtin(name = "CMSG_LEN")]
fn item_length(length: i64) -> Result<usize> {
    checked_size("CMSG_LEN", usize::try_from(length).ok().map(|length| length + HEADER_SIZE))
}

#[builtin(name = "CMSG_SPACE")]
fn item_space(length: i64) -> Result<usize> {
    // There must be room for one more item, so that a reader can tell where this one ends.
    checked_size("CMSG_SPACE", usize::try_from(length).ok().map(|length| length + HEADER_SIZE + WORD))?;
    Ok((length as usize).next_multiple_of(WORD) + HEADER_SIZE)
}

/// It borrows all three.
fn header(address: Option<&mut Address>, data: &mut libc::iovec, control: &mut [u8]) -> libc::msghdr {
    let (msg_name, msg_namelen) =
        address.map_or((std::ptr::null_mut(), 0), |address| (address.pointer().cast(), address.size));
    let msg_control = if control.is_empty() { std::ptr::null_mut() } else { control.as_mut_ptr().cast() };
    libc::msghdr {
        msg_name,
        msg_namelen,
        msg_iov: data,
        msg_iovlen: 1,
        msg_control,
        msg_controllen: control.len(),
        msg_flags: 0,
    }
}

#[collects]
fn pack(cx: Cx, items: Value) -> Result<Vec<u8>> {
    let mut control: Vec<u8> = Vec::new();
    for item in List::collect(cx, items)?.to_vec() {
        let parts = List::collect(cx, item)?;
        if parts.length() != 3 {
            return Err(Type::TypeError.error("an item of ancillary data must be a sequence of length 3"));
        }
        let (level, kind, data) = (to_c_int(cx, parts.get(0))?, to_c_int(cx, parts.get(1))?, to_vec(cx, parts.get(2))?);
        control.resize(control.len().next_multiple_of(WORD), 0);
        control.extend(
            [&(HEADER_SIZE + data.len()).to_ne_bytes()[..], &level.to_ne_bytes(), &kind.to_ne_bytes(), &data].concat(),
        );
    }
    control.resize(control.len().next_multiple_of(WORD), 0);
    Ok(control)
}

fn unpack(mut control: &[u8]) -> List {
    let mut items = Vec::new();
    while let Some((length, rest)) = control.split_first_chunk()
        && let ([level, kind, ..], _) = rest.as_chunks()
        && let length @ HEADER_SIZE.. = usize::from_ne_bytes(*length)
    {
        let [level, kind] = [level, kind].map(|&number| Value::from_i32(i32::from_ne_bytes(number)));
        items.push(Tuple::new(&[level, kind, Bytes::new(&control[HEADER_SIZE..length.min(control.len())]).value()]));
        control = control.get(length.next_multiple_of(WORD)..).unwrap_or_default();
    }
    list_of(items)
}

#[builtin]
fn sendmsg(
    cx: Cx,
    this: Socket,
    buffers: Value,
    ancdata: Option<Value>,
    flags: Option<CInt>,
    address: Option<Value>,
) -> Result<usize> {
    let mut peer =
        if let Some(address) = present(address) { Some(parse(cx, "sendmsg", this.family(), address)?) } else { None };
    let (most, mut data) =
        (if this.kind() == libc::SOCK_STREAM { ENOUGH_FOR_STREAM } else { usize::MAX }, Vec::<u8>::new());
    for item in List::collect(cx, buffers)?.to_vec() {
        let buffer = Buffer::of(cx, item)?;
        data.extend_from_slice(&buffer.read(0..buffer.size().min(most - data.len())));
    }
    let mut control = if let Some(items) = ancdata { pack(cx, items)? } else { Vec::new() };
    this.attempt(cx, libc::POLLOUT, this.deadline(), move |number| {
        let mut run = libc::iovec { iov_base: data.as_mut_ptr().cast(), iov_len: data.len() };
        // SAFETY: it only reads what the header borrows.
        last_error(unsafe { libc::sendmsg(number, &header(peer.as_mut(), &mut run, &mut control), CInt::or(flags, 0)) })
            .map(|count| count as usize)
    })
}

/// The data, and the rest of what both methods return.
#[collects]
fn receive(
    cx: Cx,
    socket: Socket,
    size: usize,
    control_size: Option<i64>,
    flags: Option<CInt>,
) -> Result<(Vec<u8>, [Value; 3])> {
    let control_size @ 0..=0x7fff_ffff = control_size.unwrap_or(0) else {
        return Err(Type::ValueError.error("invalid ancillary data buffer length"));
    };
    check_size(size + control_size as usize)?;
    let (data, control, found, sender) = socket.attempt(cx, libc::POLLIN, socket.deadline(), move |number| {
        let (mut data, mut control, mut sender) = (vec![0_u8; size], vec![0; control_size as usize], Address::ROOM);
        let mut run = libc::iovec { iov_base: data.as_mut_ptr().cast(), iov_len: size };
        let mut message = header(Some(&mut sender), &mut run, &mut control);
        // SAFETY: it writes only to what the header borrows, and no more than that says.
        let count = last_error(unsafe { libc::recvmsg(number, &raw mut message, CInt::or(flags, 0)) })?;
        data.truncate(count as usize);
        control.truncate(message.msg_controllen);
        sender.size = message.msg_namelen;
        Ok((data, control, message.msg_flags, sender))
    })?;
    Ok((data, [unpack(&control).value(), Value::from_i32(found), sender.to_value()]))
}

#[builtin]
fn recvmsg(cx: Cx, this: Socket, bufsize: i64, ancbufsize: Option<i64>, flags: Option<CInt>) -> Result<Tuple> {
    let size = usize::try_from(bufsize).map_err(|_| Type::ValueError.error("negative buffer size in recvmsg()"))?;
    let (data, [items, found, sender]) = receive(cx, this, size, ancbufsize, flags)?;
    Ok(Tuple::new(&[Bytes::try_new(&data).ok_or_else(memory_error)?.value(), items, found, sender]))
}

#[builtin]
fn recvmsg_into(cx: Cx, this: Socket, buffers: Value, ancbufsize: Option<i64>, flags: Option<CInt>) -> Result<Tuple> {
    let (targets, size) = Writable::all_of(cx, buffers, "recvmsg_into")?;
    let (data, [items, found, sender]) = receive(cx, this, size, ancbufsize, flags)?;
    Ok(Tuple::new(&[from_length(Writable::scatter(&targets, &data)?), items, found, sender]))
}
