//! A socket's options, which are numbers or the bytes of a structure.

use super::Socket;
use rustix::io;
use sidewinder_calls::{CInt, checked, last_error, to_c_int, to_vec};
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] = definitions![getsockopt, setsockopt];

const GREATEST_SIZE: i32 = 1024;

/// Returns how much of `room` it has filled.
fn read(socket: i32, level: i32, name: i32, room: &mut [u8]) -> io::Result<usize> {
    let mut size = room.len() as u32;
    // SAFETY: it writes no more than it is told to.
    last_error(unsafe { libc::getsockopt(socket, level, name, room.as_mut_ptr().cast(), &raw mut size) })?;
    Ok(room.len().min(size as usize))
}

pub(super) fn number(socket: i32, level: i32, name: i32) -> io::Result<i32> {
    let mut room = [0; size_of::<i32>()];
    read(socket, level, name, &mut room).map(|_| i32::from_ne_bytes(room))
}

#[builtin]
fn getsockopt(this: Socket, level: CInt, option: CInt, size: Option<CInt>) -> Result<Value> {
    let mut room = match CInt::or(size, 0) {
        0 => return checked(number(this.number(), level.number, option.number)).map(Value::from_i32),
        size @ 1..=GREATEST_SIZE => vec![0; size as usize],
        _ => return Err(Type::OSError.error("getsockopt buflen out of range")),
    };
    let filled = checked(read(this.number(), level.number, option.number, &mut room))?;
    Ok(Bytes::new(&room[..filled]).value())
}

#[builtin]
fn setsockopt(cx: Cx, this: Socket, level: CInt, option: CInt, value: Value, size: Option<CInt>) -> Result<()> {
    let data = match size {
        Some(_) if value == NONE => Vec::new(),
        Some(_) => return Err(Type::TypeError.error("setsockopt() takes a length only after None")),
        None if class_of(value).special(Name::Index).is_some() => to_c_int(cx, value)?.to_ne_bytes().to_vec(),
        None => to_vec(cx, value)?,
    };
    let (start, size) = size.map_or((data.as_ptr(), data.len() as u32), |size| (std::ptr::null(), size.number as u32));
    // SAFETY: it only reads the data, or is given none.
    checked(last_error(unsafe { libc::setsockopt(this.number(), level.number, option.number, start.cast(), size) }))
        .map(drop)
}
