//! Looking up hosts, through libc's resolver. Invariant: an address that is written in numbers is never looked up.

use super::addresses::{Address, spell};
use sidewinder_builtins::system::{encode_os, from_os, os_error};
use sidewinder_builtins::{Buffer, codecs};
use sidewinder_calls::{CInt, c_text, list_of, to_vec};
use sidewinder_core::prelude::*;
use std::ffi::{CStr, CString, OsStr};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};

const HOST_NOT_FOUND: i32 = 1;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    for name in ["socket.gaierror", "socket.herror"] {
        module.keep_class(cx, Class::builtin(cx, ClassSpec::derived(name, Type::OSError), &[]));
    }
    module.define(
        cx,
        definitions![getaddrinfo, getnameinfo, gethostname, gethostbyname, gethostbyname_ex, gethostbyaddr],
    );
}

/// A code of the resolver's, and `errno` at the time.
struct Failure(i32, std::io::Error);

fn unless_failed(code: i32) -> std::result::Result<(), Failure> {
    if code == 0 { Ok(()) } else { Err(Failure(code, std::io::Error::last_os_error())) }
}

impl From<Failure> for Exception {
    fn from(Failure(code, error): Failure) -> Exception {
        if code == libc::EAI_SYSTEM {
            return os_error(error, &[]);
        }
        // SAFETY: the text is a constant of libc's.
        Exception::blank(
            kept_class("gaierror"),
            Tuple::pair(Value::from_i32(code), unsafe { c_text(libc::gai_strerror(code)) }),
        )
    }
}

struct Found {
    kind: i32,
    protocol: i32,
    canonical: Vec<u8>,
    address: Address,
}

/// `hints` are the family, the type, the protocol and the flags.
fn resolve(
    host: Option<CString>,
    service: Option<CString>,
    hints: [i32; 4],
) -> std::result::Result<Vec<Found>, Failure> {
    let [host_name, service_name] = [&host, &service].map(|name| name.as_deref().map_or(null(), CStr::as_ptr));
    // SAFETY: zeros are valid hints. The list is libc's until it is freed, and each of its addresses has the size that it says.
    unsafe {
        let (mut wanted, mut first): (libc::addrinfo, _) = (std::mem::zeroed(), null_mut());
        [wanted.ai_family, wanted.ai_socktype, wanted.ai_protocol, wanted.ai_flags] = hints;
        unless_failed(libc::getaddrinfo(host_name, service_name, &raw const wanted, &raw mut first))?;
        let describe = |entry: &libc::addrinfo| Found {
            kind: entry.ai_socktype,
            protocol: entry.ai_protocol,
            canonical: entry
                .ai_canonname
                .as_ref()
                .map_or(Vec::new(), |_| CStr::from_ptr(entry.ai_canonname).to_bytes().to_vec()),
            address: Address::from_parts(&[std::slice::from_raw_parts(
                entry.ai_addr.cast(),
                entry.ai_addrlen as usize,
            )]),
        };
        let all = std::iter::successors(first.as_ref(), |entry| entry.ai_next.as_ref()).map(describe).collect();
        libc::freeaddrinfo(first);
        Ok(all)
    }
}

/// The host and the service.
fn name_of(mut address: Address, flags: i32) -> std::result::Result<[Vec<u8>; 2], Failure> {
    const ROOM: u32 = libc::NI_MAXHOST;
    let [mut host, mut service] = [[0_u8; ROOM as usize]; 2];
    // SAFETY: it reads the address, and writes no more than it is told to.
    unless_failed(unsafe {
        libc::getnameinfo(
            address.pointer(),
            address.size,
            host.as_mut_ptr().cast(),
            ROOM,
            service.as_mut_ptr().cast(),
            ROOM,
            flags,
        )
    })?;
    Ok([host, service].map(|name| name.into_iter().take_while(|&byte| byte != 0).collect()))
}

fn to_text(name: &[u8]) -> Value {
    from_os(OsStr::from_bytes(name)).value()
}

#[collects]
pub(super) fn to_host(cx: Cx, host: Value) -> Result<CString> {
    let encoded = match Str::of(host) {
        Some(text) if text.codes().all(|code| code < 0x80) => encode_os(text)?,
        Some(text) => to_vec(cx, codecs::encode(cx, text, Some(Str::interned("idna")), None)?.value())?,
        None => Buffer::of_binary(host)
            .ok_or_else(|| Type::TypeError.error_about("str, bytes or bytearray expected, not {}", host))?
            .to_vec(),
    };
    CString::new(encoded).map_err(|_| Type::TypeError.error("host name must not contain null character"))
}

#[collects]
pub(super) fn look_up_host(cx: Cx, host: CString, family: i32) -> Result<IpAddr> {
    let known = match host.to_bytes() {
        b"" if family == libc::AF_INET6 => Some(Ipv6Addr::UNSPECIFIED.into()),
        b"" => Some(Ipv4Addr::UNSPECIFIED.into()),
        b"<broadcast>" => Some(Ipv4Addr::BROADCAST.into()),
        _ => host.to_str().ok().and_then(|text| text.parse::<IpAddr>().ok()),
    };
    if let Some(ip) = known.filter(|ip| family != if ip.is_ipv4() { libc::AF_INET6 } else { libc::AF_INET }) {
        return Ok(ip);
    }
    let found = blocking(cx, move || resolve(Some(host), None, [family, 0, 0, 0]))?;
    found.iter().find_map(|entry| entry.address.ip()).ok_or_else(|| Type::OSError.error("unknown address family"))
}

#[builtin]
fn getaddrinfo(
    cx: Cx,
    #[named] host: Value,
    #[named] port: Value,
    #[named] family: Option<CInt>,
    #[named] type_: Option<CInt>,
    #[named] proto: Option<CInt>,
    #[named] flags: Option<CInt>,
) -> Result<List> {
    let name = match Str::of(host) {
        Some(text) if text.codes().any(|code| code >= 0x80) || text.length() > 63 => {
            Some(to_host(cx, codecs::encode(cx, text, Some(Str::interned("idna")), None)?.value())?)
        }
        _ if host == NONE => None,
        _ => Some(to_host(cx, host)?),
    };
    let service = match (try_integer(cx, port)?.and_then(as_big), Str::of(port), Bytes::of(port)) {
        (Some(number), ..) => Some(number.to_string().into_bytes()),
        (_, Some(text), _) => Some(encode_os(codecs::checked_name(text)?)?),
        (.., Some(bytes)) => Some(bytes.bytes().to_vec()),
        _ if port == NONE => None,
        _ => return Err(Type::OSError.error("Int or String expected")),
    };
    let service = service.map(CString::new).transpose().map_err(|_| Type::ValueError.error("embedded null byte"))?;
    let hints = [family, type_, proto, flags].map(|hint| CInt::or(hint, 0));
    let found = blocking(cx, move || resolve(name, service, hints))?;
    Ok(list_of(found.iter().map(|entry| {
        let [family, kind, protocol] = [entry.address.family(), entry.kind, entry.protocol].map(Value::from_i32);
        Tuple::new(&[family, kind, protocol, to_text(&entry.canonical), entry.address.to_value()])
    })))
}

#[builtin]
fn getnameinfo(cx: Cx, sockaddr: Value, flags: CInt) -> Result<Tuple> {
    let parts = Tuple::of(sockaddr).ok_or_else(|| Type::TypeError.error("getnameinfo() argument 1 must be a tuple"))?;
    let host = parts.items().first().and_then(|&host| Str::of(host)).filter(|_| (2..=4).contains(&parts.len()));
    let host =
        to_host(cx, host.ok_or_else(|| Type::TypeError.error("getnameinfo(): illegal sockaddr argument"))?.value())?;
    let found = resolve(Some(host), None, [0, libc::SOCK_DGRAM, 0, libc::AI_NUMERICHOST])?;
    let family = found.first().map_or(libc::AF_INET, |entry| entry.address.family());
    if family == libc::AF_INET && parts.len() != 2 {
        return Err(Type::OSError.error("IPv4 sockaddr must be 2 tuple"));
    }
    let address = super::addresses::parse(cx, "getnameinfo", family, sockaddr)?;
    Ok(Tuple::new(&blocking(cx, move || name_of(address, flags.number))?.map(|name| to_text(&name))))
}

#[builtin]
fn gethostname() -> Value {
    to_text(rustix::system::uname().nodename().to_bytes())
}

#[builtin]
fn gethostbyname(cx: Cx, host: Value) -> Result<Str> {
    look_up_host(cx, to_host(cx, host)?, libc::AF_INET).map(spell)
}

/// The resolver tells of no aliases.
fn describe_host(name: &[u8], addresses: impl IntoIterator<Item = IpAddr>) -> Tuple {
    Tuple::new(&[to_text(name), List::empty().value(), list_of(addresses.into_iter().map(spell)).value()])
}

#[builtin]
fn gethostbyname_ex(cx: Cx, host: Value) -> Result<Tuple> {
    let name = to_host(cx, host)?;
    let found =
        blocking(cx, move || resolve(Some(name), None, [libc::AF_INET, libc::SOCK_STREAM, 0, libc::AI_CANONNAME]))?;
    Ok(describe_host(
        found.first().map_or(&[], |first| &first.canonical),
        found.iter().filter_map(|entry| entry.address.ip()),
    ))
}

#[builtin]
fn gethostbyaddr(cx: Cx, host: Value) -> Result<Tuple> {
    let ip = look_up_host(cx, to_host(cx, host)?, libc::AF_UNSPEC)?;
    let Ok([name, _]) = blocking(cx, move || name_of(Address::from_ip(ip, 0, 0, 0), libc::NI_NAMEREQD)) else {
        let details = Tuple::pair(Value::from_i32(HOST_NOT_FOUND), Str::from_text("Unknown host").value());
        return Err(Exception::blank(kept_class("herror"), details));
    };
    Ok(describe_host(&name, [ip]))
}
