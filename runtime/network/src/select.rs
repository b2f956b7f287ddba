//! `select`. Invariant: a wait that a signal interrupts goes on for only the time that was left.

use rustix::event::{self, PollFd, PollFlags};
use rustix::io::Errno;
use sidewinder_builtins::system::os_error;
use sidewinder_calls::{
    Deadline, Descriptor, NANOSECONDS, NO_PATHS, integers, libc_constants, list_of, system_call, to_nanoseconds,
};
use sidewinder_core::prelude::*;

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    PIPE_BUF POLLIN POLLPRI POLLOUT POLLERR POLLHUP POLLNVAL POLLRDNORM POLLRDBAND POLLWRNORM POLLWRBAND POLLRDHUP
};
const MILLISECOND: i64 = 1_000_000;

#[builtin(name = "select")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    module.add(cx, "error", Type::OSError.class().value());
    module.define(cx, definitions![select, new_poller]);
    Class::builtin(
        cx,
        ClassSpec::of::<Poller>("select.poll").sealed(),
        definitions![register, modify, unregister, wait],
    );
    crate::epoll::install(cx, module);
}

/// In nanoseconds, or `None` for no limit.
#[collects]
pub(crate) fn to_span(cx: Cx, timeout: Option<Value>, unit: i64) -> Result<Option<i64>> {
    let Some(timeout) = present(timeout) else { return Ok(None) };
    match to_nanoseconds(cx, timeout, unit) {
        Err(error) if error.is(Type::TypeError) => Err(Type::TypeError.error("timeout must be a number or None")),
        span => span.map(Some),
    }
}

/// For the calls that take their timeout as an `int` of milliseconds.
pub(crate) fn short_deadline(span: Option<i64>) -> Result<Deadline> {
    let span = span.unwrap_or(-1);
    i32::try_from(span / MILLISECOND)
        .map(|_| Deadline::after(span))
        .map_err(|_| Type::OverflowError.error("timeout is too large"))
}

/// Returns what has happened to each.
pub(crate) fn poll_all(wanted: &[(i32, u16)], deadline: Deadline) -> rustix::io::Result<Vec<u16>> {
    let entry =
        |&(number, events)| PollFd::from_borrowed_fd(Descriptor { number }.fd(), PollFlags::from_bits_retain(events));
    let mut entries: Vec<_> = wanted.iter().map(entry).collect();
    event::poll(&mut entries, deadline.timespec().as_ref())?;
    Ok(entries.iter().map(|entry| entry.revents().bits()).collect())
}

#[builtin]
fn select(cx: Cx, rlist: Value, wlist: Value, xlist: Value, timeout: Option<Value>) -> Result<Tuple> {
    /// For each list: what to wait for, and what else counts as ready.
    const EVENTS: [(i16, i16); 3] =
        [(libc::POLLIN, libc::POLLHUP | libc::POLLERR), (libc::POLLOUT, libc::POLLERR), (libc::POLLPRI, 0)];
    let span = to_span(cx, timeout, NANOSECONDS)?;
    if span.is_some_and(|span| span < 0) {
        return Err(Type::ValueError.error("timeout must be non-negative"));
    }
    let mut files: Vec<(usize, Value)> = Vec::new();
    let mut wanted: Vec<(i32, u16)> = Vec::new();
    for (index, given) in [(0_usize, rlist), (1, wlist), (2, xlist)] {
        if !is_iterable(given) {
            return Err(Type::TypeError.error("arguments 1-3 must be sequences"));
        }
        let iterator = iterate(cx, given)?;
        while let Some(file) = next_item(cx, iterator)? {
            wanted.push((Descriptor::of_file(cx, file)?.number, EVENTS[index].0 as u16));
            files.push((index, file));
        }
    }
    let deadline = Deadline::after(span.unwrap_or(-1));
    let counted: Vec<u16> = files.iter().map(|&(index, _)| (EVENTS[index].0 | EVENTS[index].1) as u16).collect();
    let ready = system_call(cx, NO_PATHS, move || {
        loop {
            let happened = poll_all(&wanted, deadline)?;
            if happened.iter().any(|&events| events & libc::POLLNVAL as u16 != 0) {
                return Err(Errno::BADF);
            }
            let ready: Vec<bool> =
                happened.iter().zip(&counted).map(|(events, counted)| events & counted != 0).collect();
            if ready.contains(&true) || deadline.has_passed() {
                return Ok(ready);
            }
            // `poll` reports a hang-up that was not asked about, and would go on doing so. It skips a negative descriptor.
            wanted.iter_mut().zip(happened).filter(|(_, events)| *events != 0).for_each(|(entry, _)| entry.0 = -1);
        }
    })?;
    let in_list = |list| {
        list_of(
            files
                .iter()
                .zip(&ready)
                .filter(|((index, _), ready)| *index == list && **ready)
                .map(|((_, file), _)| *file),
        )
    };
    Ok(Tuple::new(&[0, 1, 2].map(|list| in_list(list).value())))
}

#[object]
struct Poller {
    /// The events of each descriptor.
    #[immutable]
    wanted: Dict,
    is_waiting: bool,
}

sidewinder_core::builtin_handles!(Poller "select.poll");

#[builtin(name = "poll")]
fn new_poller() -> Poller {
    Poller::new(Dict::empty(), false)
}

#[collects]
fn key_of(cx: Cx, file: Value) -> Result<Value> {
    Ok(Value::from_i32(Descriptor::of_file(cx, file)?.number))
}

#[builtin]
fn register(cx: Cx, this: Poller, fd: Value, eventmask: Option<i64>) -> Result<()> {
    match eventmask.unwrap_or((libc::POLLIN | libc::POLLPRI | libc::POLLOUT).into()) {
        ..0 => Err(Type::ValueError.error("Cannot convert negative int")),
        0x10000.. => Err(Type::OverflowError.error("Python int too large for C unsigned short")),
        events => this.wanted().insert(cx, key_of(cx, fd)?, from_i64(events)),
    }
}

#[builtin]
fn modify(cx: Cx, this: Poller, fd: Value, eventmask: i64) -> Result<()> {
    let key = key_of(cx, fd)?;
    this.wanted().get(cx, key)?.ok_or_else(|| os_error(Errno::NOENT.into(), &[]))?;
    register(cx, this, key, Some(eventmask))
}

#[builtin]
fn unregister(cx: Cx, this: Poller, fd: Value) -> Result<()> {
    let key = key_of(cx, fd)?;
    this.wanted().remove(cx, key)?.map(drop).ok_or_else(|| Type::KeyError.error_with(key))
}

#[builtin(name = "poll")]
fn wait(cx: Cx, this: Poller, timeout: Option<Value>) -> Result<List> {
    let deadline = short_deadline(to_span(cx, timeout, MILLISECOND)?)?;
    if this.is_waiting() {
        return Err(Type::RuntimeError.error("concurrent poll() invocation"));
    }
    let entries = this.wanted().to_vec().into_iter();
    let wanted: Vec<(i32, u16)> =
        entries.filter_map(|(number, events)| Some((number.int()? as i32, events.int()? as u16))).collect();
    this.set_is_waiting(true);
    let outcome = system_call(cx, NO_PATHS, move || {
        let happened = wanted.iter().zip(poll_all(&wanted, deadline)?).filter(|(_, events)| *events != 0);
        Ok(happened.map(|(&(number, _), events)| [number, events.into()]).collect::<Vec<_>>())
    })
    .map(|pairs| list_of(pairs.into_iter().map(integers)));
    this.set_is_waiting(false);
    outcome
}
