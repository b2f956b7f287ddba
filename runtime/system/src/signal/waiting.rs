//! Sending, blocking and waiting for signals, and the timers that send them.

use super::{SIGNAL_COUNT, signal_number};
use rustix::io::Errno;
use sidewinder_builtins::system::os_error;
use sidewinder_builtins::{structure, structure_class};
use sidewinder_calls::c_text;
use sidewinder_calls::{
    CInt, Deadline, NANOSECONDS, NO_PATHS, checked, flush_writers, integers, last_error, list_of, system_call,
    to_nanoseconds,
};
use sidewinder_core::prelude::*;
use std::mem::zeroed;

const TIMER_ERROR: &str = "ItimerError";

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.define(
        cx,
        definitions![raise_signal, pthread_kill, pidfd_send_signal, pause, alarm, getitimer, setitimer, strsignal],
    );
    module.define(cx, definitions![pthread_sigmask, sigpending, valid_signals, sigwait, sigwaitinfo, sigtimedwait]);
    module.keep_class(cx, Class::builtin(cx, ClassSpec::derived("signal.ItimerError", Type::OSError), &[]));
    let fields = "si_signo si_code si_errno si_pid si_uid si_status si_band";
    module.keep_class(cx, structure_class(cx, "signal.struct_siginfo", fields));
}

fn no_signals() -> libc::sigset_t {
    // SAFETY: zeros are an empty set.
    unsafe { zeroed() }
}

#[collects]
pub(crate) fn signal_set(cx: Cx, numbers: Value) -> Result<libc::sigset_t> {
    let mut set = no_signals();
    for item in List::collect(cx, numbers)?.to_vec() {
        let number = to_integer(cx, item)?.int().unwrap_or(-1);
        let complaint =
            |_| Type::ValueError.error(format!("signal number {number} out of range [1; {}]", SIGNAL_COUNT - 1));
        // SAFETY: it only changes the set. It leaves out the signals that libc keeps for itself.
        unsafe { libc::sigaddset(&raw mut set, signal_number(number).map_err(complaint)?) };
    }
    Ok(set)
}

#[collects]
fn members(cx: Cx, set: libc::sigset_t) -> Result<Value> {
    // SAFETY: it only reads the set.
    let numbers = list_of(
        (1..SIGNAL_COUNT)
            .filter(|&number| unsafe { libc::sigismember(&raw const set, number as i32) } == 1)
            .map(from_i64),
    );
    call_1(cx, Type::Set.class().value(), numbers.value())
}

fn unless_failed(code: i32) -> Result<()> {
    checked(if code == 0 { Ok(()) } else { Err(Errno::from_raw_os_error(code)) })
}

#[builtin]
fn raise_signal(cx: Cx, signalnum: CInt) -> Result<()> {
    flush_writers(cx)?;
    // SAFETY: it touches no memory.
    let raise = move || last_error(unsafe { libc::raise(signalnum.number) });
    checked(blocking(cx, raise))?;
    poll(cx)
}

#[builtin]
fn pthread_kill(cx: Cx, thread_id: i64, signalnum: CInt) -> Result<()> {
    if !crate::thread::is_running(thread_id as u64) {
        return checked(Err(Errno::SRCH));
    }
    // SAFETY: the thread cannot end while this one has the heap.
    unless_failed(unsafe { libc::pthread_kill(thread_id as libc::pthread_t, signalnum.number) })?;
    poll(cx)
}

#[builtin]
fn pidfd_send_signal(cx: Cx, pidfd: CInt, signalnum: CInt, siginfo: Option<Value>, flags: Option<CInt>) -> Result<()> {
    if present(siginfo).is_some() {
        return Err(Type::TypeError.error("siginfo must be None"));
    }
    // SAFETY: it touches no memory.
    checked(last_error(unsafe {
        libc::syscall(libc::SYS_pidfd_send_signal, pidfd.number, signalnum.number, 0_usize, CInt::or(flags, 0))
    }))?;
    poll(cx)
}

#[builtin]
fn pause(cx: Cx) -> Result<()> {
    blocking(cx, rustix::event::pause);
    poll(cx)
}

#[builtin]
fn alarm(seconds: CInt) -> i64 {
    // SAFETY: it touches no memory.
    unsafe { libc::alarm(seconds.number as u32) }.into()
}

/// Returns what it was set to before.
fn timer(which: CInt, setting: Option<[i64; 2]>) -> Result<Tuple> {
    let span = |nanoseconds: i64| {
        let microseconds = nanoseconds / 1000 + (nanoseconds % 1000).signum();
        libc::timeval { tv_sec: microseconds / 1_000_000, tv_usec: microseconds % 1_000_000 }
    };
    let whole = |[first, later]: [i64; 2]| libc::itimerval { it_value: span(first), it_interval: span(later) };
    let mut former = whole([0, 0]);
    // SAFETY: they only read the one structure and fill in the other.
    let outcome = last_error(unsafe {
        match setting.map(whole) {
            Some(new) => libc::setitimer(which.number, &raw const new, &raw mut former),
            None => libc::getitimer(which.number, &raw mut former),
        }
    });
    outcome.map_err(|error| Exception::blank(kept_class(TIMER_ERROR), os_error(error.into(), &[]).args()))?;
    Ok(Tuple::new(
        &[former.it_value, former.it_interval].map(|it| Value::from_f64(it.tv_sec as f64 + it.tv_usec as f64 / 1e6)),
    ))
}

#[builtin]
fn getitimer(which: CInt) -> Result<Tuple> {
    timer(which, None)
}

#[builtin]
fn setitimer(cx: Cx, which: CInt, seconds: Value, interval: Option<Value>) -> Result<Tuple> {
    let first = to_nanoseconds(cx, seconds, NANOSECONDS)?;
    timer(which, Some([first, to_nanoseconds(cx, interval.unwrap_or(from_length(0)), NANOSECONDS)?]))
}

#[builtin]
fn strsignal(signalnum: i64) -> Result<Value> {
    // SAFETY: the text is libc's, and is copied at once.
    let text = unsafe { c_text(libc::strsignal(signal_number(signalnum)?)) };
    Ok(if Str::of(text).is_some_and(|text| text.to_string().starts_with("Unknown signal")) { NONE } else { text })
}

#[builtin]
fn pthread_sigmask(cx: Cx, how: CInt, mask: Value) -> Result<Value> {
    let (new, mut former) = (signal_set(cx, mask)?, no_signals());
    // SAFETY: it only reads the one set and fills in the other.
    unless_failed(unsafe { libc::pthread_sigmask(how.number, &raw const new, &raw mut former) })?;
    poll(cx)?;
    members(cx, former)
}

#[builtin]
fn sigpending(cx: Cx) -> Result<Value> {
    let mut set = no_signals();
    // SAFETY: it only fills in the set.
    unsafe { libc::sigpending(&raw mut set) };
    members(cx, set)
}

#[builtin]
fn valid_signals(cx: Cx) -> Result<Value> {
    let mut set = no_signals();
    // SAFETY: it only fills in the set.
    unsafe { libc::sigfillset(&raw mut set) };
    members(cx, set)
}

#[collects]
fn wait_for(cx: Cx, signals: Value, deadline: Deadline) -> Result<Option<Tuple>> {
    let set = signal_set(cx, signals)?;
    let fields = system_call(cx, NO_PATHS, move || {
        let left = deadline.timespec().map(|left| libc::timespec { tv_sec: left.tv_sec, tv_nsec: left.tv_nsec });
        // SAFETY: zeros are a valid `siginfo_t`, which the call fills in, and all that is read from its union is numbers.
        unsafe {
            let mut it: libc::siginfo_t = zeroed();
            match last_error(libc::sigtimedwait(
                &raw const set,
                &raw mut it,
                left.as_ref().map_or(std::ptr::null(), |left| left),
            )) {
                Err(Errno::AGAIN) => return Ok(None),
                outcome => outcome?,
            };
            // The band lies where the two ids do.
            let (process, user) = (i64::from(it.si_pid()), i64::from(it.si_uid()));
            Ok(Some([
                it.si_signo.into(),
                it.si_code.into(),
                it.si_errno.into(),
                process,
                user,
                it.si_status().into(),
                user << 32 | process,
            ]))
        }
    })?;
    fields.map(|fields| structure(kept_class("struct_siginfo"), integers(fields).items())).transpose()
}

#[builtin]
fn sigwaitinfo(cx: Cx, sigset: Value) -> Result<Option<Tuple>> {
    wait_for(cx, sigset, Deadline::NEVER)
}

#[builtin]
fn sigwait(cx: Cx, sigset: Value) -> Result<Option<Value>> {
    Ok(sigwaitinfo(cx, sigset)?.map(|details| details.get(0)))
}

#[builtin]
fn sigtimedwait(cx: Cx, sigset: Value, timeout: Value) -> Result<Option<Tuple>> {
    let span @ 0.. = to_nanoseconds(cx, timeout, NANOSECONDS)? else {
        return Err(Type::ValueError.error("timeout must be non-negative"));
    };
    wait_for(cx, sigset, Deadline::after(span))
}
