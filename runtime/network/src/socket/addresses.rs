//! Socket addresses, between Python's tuples and the bytes of a `sockaddr`.

use super::names::{look_up_host, to_host};
use sidewinder_builtins::system::{encode_os, from_os};
use sidewinder_calls::{last_error, to_c_int, to_vec};
use sidewinder_core::prelude::*;
use std::ffi::OsStr;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::os::unix::ffi::OsStrExt;

const CAPACITY: usize = size_of::<libc::sockaddr_storage>();
const LONGEST_PATH: usize = 108;
const GREATEST_FLOW: i64 = 0xfffff;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(super) struct Address {
    bytes: [u8; CAPACITY],
    pub size: u32,
}

sidewinder_gc::root_as_nothing!(Address);

impl Address {
    /// For the system to fill in.
    pub const ROOM: Address = Address { bytes: [0; CAPACITY], size: CAPACITY as u32 };

    /// They fit.
    pub fn from_parts(parts: &[&[u8]]) -> Address {
        let (all, mut bytes) = (parts.concat(), [0; CAPACITY]);
        bytes[..all.len()].copy_from_slice(&all);
        Address { bytes, size: all.len() as u32 }
    }

    pub fn from_ip(ip: IpAddr, port: u16, flow: u32, scope: u32) -> Address {
        let [four, six] = [libc::AF_INET, libc::AF_INET6].map(|family| (family as u16).to_ne_bytes());
        match ip {
            IpAddr::V4(ip) => Address::from_parts(&[&four, &port.to_be_bytes(), &ip.octets(), &[0; 8]]),
            IpAddr::V6(ip) => Address::from_parts(&[
                &six,
                &port.to_be_bytes(),
                &flow.to_be_bytes(),
                &ip.octets(),
                &scope.to_ne_bytes(),
            ]),
        }
    }

    /// `call` is given where to write one, and its size. Also returns what `call` did.
    pub fn receive<T: PartialEq + From<i8>>(
        call: impl FnOnce(*mut libc::sockaddr, *mut u32) -> T,
    ) -> rustix::io::Result<(T, Address)> {
        let mut address = Address::ROOM;
        last_error(call(address.pointer(), &raw mut address.size)).map(|result| (result, address))
    }

    pub fn pointer(&mut self) -> *mut libc::sockaddr {
        self.bytes.as_mut_ptr().cast()
    }

    fn field<const SIZE: usize>(&self, offset: usize) -> [u8; SIZE] {
        std::array::from_fn(|index| self.bytes[offset + index])
    }

    pub fn family(&self) -> i32 {
        u16::from_ne_bytes(self.field(0)).into()
    }

    pub fn ip(&self) -> Option<IpAddr> {
        match self.family() {
            libc::AF_INET => Some(Ipv4Addr::from(self.field::<4>(4)).into()),
            libc::AF_INET6 => Some(Ipv6Addr::from(self.field::<16>(8)).into()),
            _ => None,
        }
    }

    pub fn scope(&self) -> u32 {
        u32::from_ne_bytes(self.field(24))
    }

    pub fn to_value(self) -> Value {
        let (port, body) =
            (from_i64(u16::from_be_bytes(self.field(2)).into()), self.bytes.get(2..CAPACITY.min(self.size as usize)));
        match (self.ip(), body) {
            (_, None) => NONE,
            (Some(ip @ IpAddr::V4(_)), _) => Tuple::pair(spell(ip).value(), port).value(),
            (Some(ip), _) => {
                let [flow, scope] =
                    [u32::from_be_bytes(self.field(4)), self.scope()].map(|number| from_i64(number.into()));
                Tuple::new(&[spell(ip).value(), port, flow, scope]).value()
            }
            (None, Some(name @ [0, ..])) if self.family() == libc::AF_UNIX => Bytes::new(name).value(),
            (None, Some(path)) if self.family() == libc::AF_UNIX => {
                from_os(OsStr::from_bytes(path.split(|&byte| byte == 0).next().unwrap_or_default())).value()
            }
            (None, Some(body)) => Tuple::pair(Value::from_i32(self.family()), Bytes::new(body).value()).value(),
        }
    }
}

/// As `inet_ntop` does, which writes the end of an old-style compatible address with dots too.
pub(super) fn spell(ip: IpAddr) -> Str {
    match ip {
        IpAddr::V6(six) if let [0, 0, 0, 0, 0, 0, 1..=u16::MAX, _] = six.segments() => {
            format!("::{}", Ipv4Addr::from(six.to_bits() as u32)).into()
        }
        _ => ip.to_string().into(),
    }
}

#[collects]
fn parse_path(cx: Cx, given: Value) -> Result<Address> {
    let mut path = if let Some(text) = Str::of(given) { encode_os(text)? } else { to_vec(cx, given)? };
    // An abstract name starts with a null, and needs none at its end.
    path.extend(path.first().is_some_and(|&first| first != 0).then_some(0));
    if path.len() > LONGEST_PATH {
        return Err(Type::OSError.error("AF_UNIX path too long"));
    }
    Ok(Address::from_parts(&[&(libc::AF_UNIX as u16).to_ne_bytes(), &path]))
}

/// `caller` names the method, for errors.
#[collects]
pub(super) fn parse(cx: Cx, caller: &'static str, family: i32, given: Value) -> Result<Address> {
    let (name, form, most) = match family {
        libc::AF_UNIX => return parse_path(cx, given),
        libc::AF_INET => ("AF_INET", "a pair (host, port)", 2),
        libc::AF_INET6 => ("AF_INET6", "a tuple (host, port[, flowinfo[, scopeid]])", 4),
        _ => return Err(unsupported(format!("addresses of the socket family {family}"))),
    };
    let complaint =
        || Type::TypeError.error(format!("{caller}(): {name} address must be tuple, not {}", type_name(given)));
    let parts = Tuple::of(given).ok_or_else(complaint)?;
    if !(2..=most).contains(&parts.len()) {
        return Err(Type::TypeError.error(format!("{name} address must be {form}")));
    }
    let host = to_host(cx, parts.get(0))?;
    let port = match to_c_int(cx, parts.get(1)) {
        Err(error) if !error.is(Type::OverflowError) => return Err(error),
        port => port.ok().and_then(|port| u16::try_from(port).ok()),
    };
    let port = port.ok_or_else(|| Type::OverflowError.error(format!("{caller}(): port must be 0-65535.")))?;
    let flow = if parts.len() > 2 { to_index(cx, parts.get(2))? } else { 0 };
    if !(0..=GREATEST_FLOW).contains(&flow) {
        return Err(Type::OverflowError.error(format!("{caller}(): flowinfo must be 0-{GREATEST_FLOW}.")));
    }
    let scope = if parts.len() > 3 { to_index(cx, parts.get(3))? } else { 0 };
    Ok(Address::from_ip(look_up_host(cx, host, family)?, port, flow as u32, scope as u32))
}
