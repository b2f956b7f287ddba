//! `select.epoll`. Invariant: its descriptor is negative once it is closed, and one that is dropped is closed.

use crate::select::{short_deadline, to_span};
use rustix::buffer::spare_capacity;
use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
use rustix::fd::IntoRawFd;
use sidewinder_calls::{
    CInt, Descriptor, NANOSECONDS, NO_PATHS, checked, integers, libc_constants, list_of, system_call,
};
use sidewinder_core::prelude::*;
use sidewinder_gc::entry;

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    EPOLLIN EPOLLOUT EPOLLPRI EPOLLERR EPOLLHUP EPOLLRDHUP EPOLLONESHOT EPOLLEXCLUSIVE EPOLLRDNORM EPOLLRDBAND EPOLLWRNORM
    EPOLLWRBAND EPOLLMSG EPOLLWAKEUP EPOLL_CLOEXEC
};
const DEFAULT_EVENT_COUNT: i32 = 1023;

#[object]
struct Epoll {
    number: i32,
}

sidewinder_core::builtin_handles!(Epoll "select.epoll");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    module.add(cx, "EPOLLET", from_i64(EventFlags::ET.bits().into()));
    let members = definitions![new, fromfd, close, closed, fileno, register, modify, unregister, wait, enter, exit];
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<Epoll>("select.epoll").sealed(), members));
}

impl Epoll {
    fn owning(number: i32) -> Epoll {
        let made = Epoll::new(number);
        made.object().add_finalizer(entry!(finalize));
        made
    }

    fn open(self) -> Result<Descriptor> {
        let complaint = || Type::ValueError.error("I/O operation on closed epoll object");
        Some(Descriptor { number: self.number() }).filter(|_| !closed(self)).ok_or_else(complaint)
    }
}

#[collects]
fn finalize(cx: Cx, dropped: Value) -> std::result::Result<(), Value> {
    _ = Epoll::of(dropped).map(close);
    Ok(())
}

#[builtin(static_method, name = "__new__")]
fn new(cx: Cx, _class: Class, #[named] sizehint: Option<CInt>, #[named] flags: Option<CInt>) -> Result<Epoll> {
    if matches!(CInt::or(sizehint, -1), i32::MIN..=-2 | 0) {
        return Err(Type::ValueError.error("negative sizehint"));
    } else if CInt::or(flags, 0) & !libc::EPOLL_CLOEXEC != 0 {
        return Err(Type::OSError.error("invalid flags"));
    }
    Ok(Epoll::owning(system_call(cx, NO_PATHS, || epoll::create(CreateFlags::CLOEXEC))?.into_raw_fd()))
}

#[builtin(class_method)]
fn fromfd(_class: Class, fd: Descriptor) -> Epoll {
    Epoll::owning(fd.number)
}

#[builtin]
fn close(this: Epoll) -> Result<()> {
    let Ok(file) = this.open() else { return Ok(()) };
    this.set_number(-1);
    checked(file.close())
}

#[builtin(getter)]
fn closed(this: Epoll) -> bool {
    this.number() < 0
}

#[builtin]
fn fileno(this: Epoll) -> Result<i64> {
    Ok(this.open()?.number.into())
}

#[builtin(name = "__enter__")]
fn enter(this: Epoll) -> Result<Epoll> {
    this.open().and(Ok(this))
}

#[builtin(name = "__exit__")]
fn exit(this: Epoll, _details: Args) -> Result<()> {
    close(this)
}

#[builtin]
fn register(cx: Cx, this: Epoll, #[named] fd: Value, #[named] eventmask: Option<i64>) -> Result<()> {
    let file = Descriptor::of_file(cx, fd)?;
    let events = eventmask
        .map_or(EventFlags::IN | EventFlags::PRI | EventFlags::OUT, |mask| EventFlags::from_bits_retain(mask as u32));
    checked(epoll::add(this.open()?.fd(), file.fd(), EventData::new_u64(file.number as u64), events))
}

#[builtin]
fn modify(cx: Cx, this: Epoll, #[named] fd: Value, #[named] eventmask: i64) -> Result<()> {
    let (file, events) = (Descriptor::of_file(cx, fd)?, EventFlags::from_bits_retain(eventmask as u32));
    checked(epoll::modify(this.open()?.fd(), file.fd(), EventData::new_u64(file.number as u64), events))
}

#[builtin]
fn unregister(cx: Cx, this: Epoll, #[named] fd: Value) -> Result<()> {
    let file = Descriptor::of_file(cx, fd)?;
    checked(epoll::delete(this.open()?.fd(), file.fd()))
}

#[builtin(name = "poll")]
fn wait(cx: Cx, this: Epoll, #[named] timeout: Option<Value>, #[named] maxevents: Option<CInt>) -> Result<List> {
    let deadline = short_deadline(to_span(cx, timeout, NANOSECONDS)?)?;
    let most = match CInt::or(maxevents, -1) {
        -1 => DEFAULT_EVENT_COUNT as usize,
        most @ 1.. => most as usize,
        other => return Err(Type::ValueError.error(format!("maxevents must be greater than 0, got {other}"))),
    };
    let file = this.open()?;
    let events = system_call(cx, NO_PATHS, move || {
        let mut events = Vec::new();
        events.try_reserve_exact(most).map_err(|_| rustix::io::Errno::NOMEM)?;
        epoll::wait(file.fd(), spare_capacity(&mut events), deadline.timespec().as_ref())?;
        Ok(events.into_iter().map(|event| [{ event.data }.u64() as u32, { event.flags }.bits()]).collect::<Vec<_>>())
    })?;
    Ok(list_of(events.into_iter().map(integers)))
}
