//! `_socket`, for the Unix, IPv4 and IPv6 families.
//!
//! Invariant: a socket that has a timeout never blocks in the system. It waits in `poll`, and then tries.

mod addresses;
mod connections;
mod constants;
mod conversions;
mod messages;
mod names;
mod options;
mod transfers;

use crate::select::poll_all;
use rustix::io::{self, Errno};
use sidewinder_builtins::system::{import_name, report_unraisable};
use sidewinder_calls::{
    CInt, Deadline, Descriptor, NANOSECONDS, NO_PATHS, checked, last_error, system_call, to_nanoseconds,
};
use sidewinder_core::prelude::*;
use sidewinder_gc::entry;

const DEFAULT_TIMEOUT: &str = "default socket timeout";
const CREATION_FLAGS: i32 = libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC;

#[object]
struct Socket {
    /// Negative once it is closed.
    number: i32,
    family: i32,
    kind: i32,
    protocol: i32,
    /// In nanoseconds, and negative for none.
    timeout: i64,
}

sidewinder_core::builtin_handles!(Socket "_socket.socket");

#[builtin(name = "_socket")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    let members = definitions![
        new,
        init,
        close,
        detach,
        fileno,
        family,
        kind,
        proto,
        timeout,
        gettimeout,
        settimeout,
        getblocking,
        setblocking,
        repr,
        abandon,
    ];
    let class = Class::builtin(cx, ClassSpec::of::<Socket>("_socket.socket"), members);
    for methods in [connections::METHODS, messages::METHODS, options::METHODS, transfers::METHODS] {
        class.define(cx, methods);
    }
    module.add_class(cx, class);
    module.add(cx, "SocketType", class.value());
    module.add(cx, "error", Type::OSError.class().value());
    module.add(cx, "timeout", Type::TimeoutError.class().value());
    module.add(cx, "has_ipv6", TRUE);
    module.add_numbers(cx, constants::CONSTANTS);
    module.add_numbers(cx, constants::OTHER_CONSTANTS);
    module.define(cx, definitions![socketpair, close_number, dup, getdefaulttimeout, setdefaulttimeout]);
    module.define(cx, conversions::FUNCTIONS);
    module.define(cx, messages::FUNCTIONS);
    names::install(cx, module);
}

#[collects]
impl Socket {
    fn descriptor(self) -> Descriptor {
        Descriptor { number: self.number() }
    }

    fn deadline(self) -> Deadline {
        if self.timeout() > 0 { Deadline::after(self.timeout()) } else { Deadline::NEVER }
    }

    fn adopt(self, number: i32, family: i32, kind: i32, protocol: i32) -> Result<()> {
        self.set_number(number);
        self.set_family(family);
        self.set_kind(kind & !CREATION_FLAGS);
        self.set_protocol(protocol);
        self.set_timeout(if kind & libc::SOCK_NONBLOCK != 0 { 0 } else { default_timeout() });
        if self.timeout() >= 0 { self.use_timeout(self.timeout()) } else { Ok(()) }
    }

    fn use_timeout(self, span: i64) -> Result<()> {
        self.set_timeout(span);
        checked(io::ioctl_fionbio(self.descriptor().fd(), span >= 0))
    }

    /// Does `action` to its descriptor, once that has `event` if it has a deadline.
    #[inline(always)]
    fn attempt<T, F>(self, cx: Cx, event: i16, deadline: Deadline, mut action: F) -> Result<T>
    where
        T: Send + 'static,
        F: FnMut(i32) -> io::Result<T> + Send + 'static,
    {
        let (number, waits) = (self.number(), deadline.left().is_some() && self.number() >= 0);
        let outcome = system_call(cx, NO_PATHS, move || {
            loop {
                if waits && poll_all(&[(number, event as u16)], deadline)? == [0] {
                    return Ok(None);
                }
                match action(number) {
                    Err(Errno::AGAIN) if waits => {}
                    outcome => return outcome.map(Some),
                }
            }
        })?;
        outcome.ok_or_else(timed_out)
    }
}

fn timed_out() -> Exception {
    Type::TimeoutError.error("timed out")
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Socket> {
    blank(class)
}

fn blank(class: Class) -> Result<Socket> {
    let made = Socket::new_as(record_for::<Socket>(class)?, -1, 0, 0, 0, -1);
    // A subclass's instances have a finalizer already, for `__del__`.
    if class.is_builtin() {
        made.object().add_finalizer(entry!(finalize));
    }
    Ok(made)
}

#[collects]
fn finalize(cx: Cx, dropped: Value) -> std::result::Result<(), Value> {
    abandon(cx, Socket::of(dropped).expect("only sockets have this finalizer"));
    Ok(())
}

#[builtin(name = "__del__")]
fn abandon(cx: Cx, this: Socket) {
    // The warning is ignored by default, so only a program that has imported `warnings` can want it.
    if this.number() >= 0
        && vm().modules().get_name(Str::interned("warnings")).is_some()
        && let Err(error) = warn_unclosed(cx, this)
    {
        report_unraisable(cx, unraisable(error, "while finalizing socket", this.value()));
    }
    _ = close(this);
}

#[collects]
fn warn_unclosed(cx: Cx, socket: Socket) -> Result<Value> {
    let shown = to_repr(cx, socket.value())?;
    let message = Str::from(format!("unclosed {shown}")).value();
    let arguments: Vec<Value> = vec![message, Type::ResourceWarning.class().value(), from_length(1), socket.value()];
    call_with(cx, import_name(cx, "warnings", "warn")?, arguments, Vec::new())
}

#[builtin(name = "__init__")]
fn init(
    cx: Cx,
    this: Socket,
    #[named] family_: Option<CInt>,
    #[named] type_: Option<CInt>,
    #[named] proto_: Option<CInt>,
    #[named] fileno_: Option<Value>,
) -> Result<()> {
    let given = [family_, type_, proto_].map(|number| Some(CInt::or(number, -1)).filter(|&number| number != -1));
    let Some(open) = present(fileno_) else {
        let (domain, sort, protocol) =
            (given[0].unwrap_or(libc::AF_INET), given[1].unwrap_or(libc::SOCK_STREAM), given[2].unwrap_or(0));
        // SAFETY: it touches no memory.
        let create = move || last_error(unsafe { libc::socket(domain, sort | libc::SOCK_CLOEXEC, protocol) });
        return this.adopt(system_call(cx, NO_PATHS, create)?, domain, sort, protocol);
    };
    let number @ 0.. = sidewinder_calls::to_c_int(cx, open)? else {
        return Err(Type::ValueError.error("negative file descriptor"));
    };
    let [domain, sort, protocol] =
        [libc::SO_DOMAIN, libc::SO_TYPE, libc::SO_PROTOCOL].map(|name| options::number(number, libc::SOL_SOCKET, name));
    let (domain, sort, protocol) = (checked(domain)?, checked(sort)?, checked(protocol)?);
    this.adopt(number, given[0].unwrap_or(domain), given[1].unwrap_or(sort), given[2].unwrap_or(protocol))
}

#[builtin]
fn socketpair(cx: Cx, domain: Option<CInt>, sort: Option<CInt>, protocol: Option<CInt>) -> Result<Tuple> {
    let (domain, sort, protocol) =
        (CInt::or(domain, libc::AF_UNIX), CInt::or(sort, libc::SOCK_STREAM), CInt::or(protocol, 0));
    let numbers = system_call(cx, NO_PATHS, move || {
        let mut numbers = [0; 2];
        // SAFETY: it only fills in the two.
        last_error(unsafe { libc::socketpair(domain, sort | libc::SOCK_CLOEXEC, protocol, numbers.as_mut_ptr()) })
            .map(|_| numbers)
    })?;
    let ends = [blank(class_for::<Socket>())?, blank(class_for::<Socket>())?];
    ends.iter().zip(numbers).try_for_each(|(end, number)| end.adopt(number, domain, sort, protocol))?;
    Ok(Tuple::new(&ends.map(Socket::value)))
}

#[builtin(name = "close")]
fn close_number(fd: Descriptor) -> Result<()> {
    // That the other side has gone is no reason to complain.
    checked(fd.close().or_else(|error| if error == Errno::CONNRESET { Ok(()) } else { Err(error) }))
}

#[builtin]
fn dup(cx: Cx, fd: Descriptor) -> Result<i64> {
    let copy = system_call(cx, NO_PATHS, move || io::fcntl_dupfd_cloexec(fd.fd(), 0))?;
    Ok(rustix::fd::IntoRawFd::into_raw_fd(copy).into())
}

#[builtin]
fn close(this: Socket) -> Result<()> {
    if this.number() < 0 { Ok(()) } else { close_number(Descriptor { number: detach(this) as i32 }) }
}

#[builtin]
fn detach(this: Socket) -> i64 {
    let number = fileno(this);
    this.set_number(-1);
    number
}

#[builtin]
fn fileno(this: Socket) -> i64 {
    this.number().into()
}

#[builtin(getter)]
fn family(this: Socket) -> i64 {
    this.family().into()
}

#[builtin(getter, name = "type")]
fn kind(this: Socket) -> i64 {
    this.kind().into()
}

#[builtin(getter)]
fn proto(this: Socket) -> i64 {
    this.protocol().into()
}

#[builtin(name = "__repr__")]
fn repr(this: Socket) -> Str {
    format!(
        "<socket object, fd={}, family={}, type={}, proto={}>",
        this.number(),
        this.family(),
        this.kind(),
        this.protocol()
    )
    .into()
}

fn default_timeout() -> i64 {
    vm().extensions().get_name(Str::interned(DEFAULT_TIMEOUT)).and_then(Value::int).unwrap_or(-1)
}

#[collects]
fn parse_timeout(cx: Cx, seconds: Value) -> Result<i64> {
    if seconds == NONE {
        return Ok(-1);
    }
    match to_nanoseconds(cx, seconds, NANOSECONDS)? {
        ..0 => Err(Type::ValueError.error("Timeout value out of range")),
        span if Value::from_i64(span).is_none() => Err(Type::OverflowError.error("timeout doesn't fit into C timeval")),
        span => Ok(span),
    }
}

fn in_seconds(span: i64) -> Option<f64> {
    (span >= 0).then(|| span as f64 / NANOSECONDS as f64)
}

#[builtin]
fn getdefaulttimeout() -> Option<f64> {
    in_seconds(default_timeout())
}

#[builtin]
fn setdefaulttimeout(cx: Cx, seconds: Value) -> Result<()> {
    let span = parse_timeout(cx, seconds)?;
    vm().extensions().insert_name(cx, Str::interned(DEFAULT_TIMEOUT), from_i64(span));
    Ok(())
}

#[builtin(getter)]
fn timeout(this: Socket) -> Option<f64> {
    gettimeout(this)
}

#[builtin]
fn gettimeout(this: Socket) -> Option<f64> {
    in_seconds(this.timeout())
}

#[builtin]
fn settimeout(cx: Cx, this: Socket, seconds: Value) -> Result<()> {
    this.use_timeout(parse_timeout(cx, seconds)?)
}

#[builtin]
fn getblocking(this: Socket) -> bool {
    this.timeout() != 0
}

#[builtin]
fn setblocking(this: Socket, flag: bool) -> Result<()> {
    this.use_timeout(if flag { -1 } else { 0 })
}
