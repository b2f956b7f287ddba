//! Between the names and the numbers of addresses, services, protocols and interfaces, and between byte orders.

use super::addresses::spell;
use rustix::io::Errno;
use sidewinder_builtins::Buffer;
use sidewinder_calls::{CInt, OsPath, c_text, checked, last_error, list_of};
use sidewinder_core::prelude::*;
use std::ffi::{CStr, CString, c_char};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ptr::null;

pub(super) const FUNCTIONS: &[Definition] = definitions![
    htons,
    ntohs,
    htonl,
    ntohl,
    inet_aton,
    inet_ntoa,
    inet_pton,
    inet_ntop,
    getservbyname,
    getservbyport,
    getprotobyname,
    if_nameindex,
    if_nametoindex,
    if_indextoname,
];

unsafe extern "C" {
    #[link_name = "inet_aton"]
    fn parse_leniently(text: *const c_char, address: *mut [u32; 1]) -> i32;
}

fn unsigned<T: TryFrom<i64>>(number: i64) -> Result<T> {
    if number < 0 {
        return Err(Type::ValueError.error("Cannot convert negative int"));
    }
    T::try_from(number)
        .map_err(|_| Type::OverflowError.error(format!("Python int too large for C uint{}_t", size_of::<T>() * 8)))
}

macro_rules! swaps {
    ($($function:ident $ty:ty),*) => {$(
        #[builtin]
        fn $function(number: i64) -> Result<i64> {
            Ok(unsigned::<$ty>(number)?.to_be().into())
        }
    )*};
}

swaps!(htons u16, ntohs u16, htonl u32, ntohl u32);

fn to_c(text: Str) -> Result<CString> {
    Ok(CString::new(sidewinder_builtins::codecs::checked_name(text)?.to_string()).expect("it has been checked"))
}

#[builtin]
fn inet_aton(text: Str) -> Result<Bytes> {
    let mut address = [0];
    // SAFETY: it reads the text, and fills in the address.
    if unsafe { parse_leniently(to_c(text)?.as_ptr(), &raw mut address) } == 0 {
        return Err(Type::OSError.error("illegal IP address string passed to inet_aton"));
    }
    Ok(Bytes::new(&address[0].to_ne_bytes()))
}

#[builtin]
fn inet_ntoa(packed: Buffer) -> Result<Str> {
    let bytes = <[u8; 4]>::try_from(packed.to_vec()).map_err(|_| Type::OSError.error("packed IP wrong length"))?;
    Ok(spell(bytes.into()))
}

#[builtin]
fn inet_pton(family: CInt, text: Str) -> Result<Bytes> {
    let packed = match family.number {
        libc::AF_INET => text.to_string().parse().map(|ip: Ipv4Addr| Bytes::new(&ip.octets())),
        libc::AF_INET6 => text.to_string().parse().map(|ip: Ipv6Addr| Bytes::new(&ip.octets())),
        _ => return checked(Err(Errno::AFNOSUPPORT)),
    };
    packed.map_err(|_| Type::OSError.error("illegal IP address string passed to inet_pton"))
}

#[builtin]
fn inet_ntop(family: CInt, packed: Buffer) -> Result<Str> {
    let ip = match family.number {
        libc::AF_INET => <[u8; 4]>::try_from(packed.to_vec()).map(IpAddr::from),
        libc::AF_INET6 => <[u8; 16]>::try_from(packed.to_vec()).map(IpAddr::from),
        other => return Err(Type::ValueError.error(format!("unknown address family {other}"))),
    };
    ip.map(spell).map_err(|_| Type::ValueError.error("invalid length of packed IP address string"))
}

#[builtin]
fn getservbyname(service: Str, protocol: Option<Str>) -> Result<i64> {
    let protocol = protocol.map(to_c).transpose()?;
    // SAFETY: the entry is libc's, and is read before this thread lets the heap go.
    let entry = unsafe {
        libc::getservbyname(to_c(service)?.as_ptr(), protocol.as_deref().map_or(null(), CStr::as_ptr)).as_ref()
    };
    Ok(u16::from_be(entry.ok_or_else(|| Type::OSError.error("service/proto not found"))?.s_port as u16).into())
}

#[builtin]
fn getservbyport(port: CInt, protocol: Option<Str>) -> Result<Value> {
    let port =
        u16::try_from(port.number).map_err(|_| Type::OverflowError.error("getservbyport: port must be 0-65535."))?;
    let protocol = protocol.map(to_c).transpose()?;
    // SAFETY: as above.
    let name = unsafe {
        libc::getservbyport(port.to_be().into(), protocol.as_deref().map_or(null(), CStr::as_ptr))
            .as_ref()
            .map(|it| c_text(it.s_name))
    };
    name.ok_or_else(|| Type::OSError.error("port/proto not found"))
}

#[builtin]
fn getprotobyname(name: Str) -> Result<i64> {
    // SAFETY: as above.
    let entry = unsafe { libc::getprotobyname(to_c(name)?.as_ptr()).as_ref() };
    Ok(entry.ok_or_else(|| Type::OSError.error("protocol not found"))?.p_proto.into())
}

#[builtin]
fn if_nameindex() -> Result<List> {
    // SAFETY: the list is libc's until it is freed, and ends with an index of zero.
    unsafe {
        let first = libc::if_nameindex();
        checked(last_error(-i32::from(first.is_null())))?;
        let entries = (0..).map(|index| &*first.add(index)).take_while(|entry| entry.if_index != 0);
        let all = list_of(entries.map(|entry| Tuple::pair(from_i64(entry.if_index.into()), c_text(entry.if_name))));
        libc::if_freenameindex(first);
        Ok(all)
    }
}

#[builtin]
fn if_nametoindex(name: OsPath) -> Result<i64> {
    // SAFETY: it only reads the name.
    match unsafe { libc::if_nametoindex(name.to_c().as_ptr()) } {
        0 => Err(Type::OSError.error("no interface with this name")),
        index => Ok(index.into()),
    }
}

#[builtin]
fn if_indextoname(index: i64) -> Result<Value> {
    let mut room = [0; libc::IF_NAMESIZE];
    // SAFETY: the room is as large as any name, and the result is null or that room.
    match unsafe { c_text(libc::if_indextoname(unsigned(index)?, room.as_mut_ptr())) } {
        NONE => checked(last_error(-1).and(Ok(NONE))),
        name => Ok(name),
    }
}
