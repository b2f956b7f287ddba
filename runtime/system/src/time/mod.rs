//! `time`: the clocks, and sleeping.

mod calendar;

use rustix::thread::{NanosleepRelativeResult, nanosleep};
use rustix::time::{ClockId, clock_gettime as read_clock};
use sidewinder_builtins::system::import_name;
use sidewinder_calls::{
    CInt, Deadline, NANOSECONDS, NO_PATHS, checked, last_error, libc_constants, system_call, to_nanoseconds,
};
use sidewinder_core::prelude::*;

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    CLOCK_BOOTTIME CLOCK_MONOTONIC CLOCK_MONOTONIC_RAW CLOCK_PROCESS_CPUTIME_ID CLOCK_REALTIME CLOCK_TAI CLOCK_THREAD_CPUTIME_ID
};

#[builtin(name = "time")]
pub(crate) fn initialize(cx: Cx, module: Module) -> Result<()> {
    module.add_numbers(cx, CONSTANTS);
    module.define(cx, CLOCK_FUNCTIONS);
    module.define(
        cx,
        definitions![sleep, clock_gettime, clock_gettime_ns, clock_getres, clock_settime, clock_settime_ns],
    );
    module.define(cx, definitions![get_clock_info]);
    calendar::install(cx, module)
}

fn in_seconds(nanoseconds: i64) -> f64 {
    nanoseconds as f64 / NANOSECONDS as f64
}

macro_rules! clocks {
    ($($seconds:ident $nanoseconds:ident $Clock:ident $NAME:ident),*) => {
        const CLOCK_FUNCTIONS: &[Definition] = definitions![$($seconds, $nanoseconds),*];
        const CLOCKS: &[(&str, &str, i32)] = &[$((stringify!($seconds), stringify!($NAME), libc::$NAME)),*];

        $(
            #[builtin]
            fn $nanoseconds() -> i64 {
                let now = read_clock(ClockId::$Clock);
                now.tv_sec * NANOSECONDS + now.tv_nsec
            }

            #[builtin]
            fn $seconds() -> f64 {
                in_seconds($nanoseconds())
            }
        )*
    };
}

clocks! {
    time time_ns Realtime CLOCK_REALTIME,
    monotonic monotonic_ns Monotonic CLOCK_MONOTONIC,
    perf_counter perf_counter_ns Monotonic CLOCK_MONOTONIC,
    process_time process_time_ns ProcessCPUTime CLOCK_PROCESS_CPUTIME_ID,
    thread_time thread_time_ns ThreadCPUTime CLOCK_THREAD_CPUTIME_ID
}

fn ask_clock(function: unsafe extern "C" fn(i32, *mut libc::timespec) -> i32, clock: i32) -> Result<i64> {
    let mut answer = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: both functions that come here only fill in the structure.
    checked(last_error(unsafe { function(clock, &raw mut answer) }))?;
    Ok(answer.tv_sec * NANOSECONDS + answer.tv_nsec)
}

#[builtin]
fn clock_gettime_ns(clock: CInt) -> Result<i64> {
    ask_clock(libc::clock_gettime, clock.number)
}

#[builtin]
fn clock_gettime(clock: CInt) -> Result<f64> {
    clock_gettime_ns(clock).map(in_seconds)
}

#[builtin]
fn clock_getres(clock: CInt) -> Result<f64> {
    ask_clock(libc::clock_getres, clock.number).map(|step| step as f64 * 1e-9)
}

#[builtin]
fn clock_settime_ns(clock: CInt, moment: i64) -> Result<()> {
    let moment = libc::timespec { tv_sec: moment.div_euclid(NANOSECONDS), tv_nsec: moment.rem_euclid(NANOSECONDS) };
    // SAFETY: it only reads the structure.
    checked(last_error(unsafe { libc::clock_settime(clock.number, &raw const moment) })).map(drop)
}

#[builtin]
fn clock_settime(cx: Cx, clock: CInt, moment: Value) -> Result<()> {
    clock_settime_ns(clock, to_nanoseconds(cx, moment, NANOSECONDS)?)
}

#[builtin]
fn get_clock_info(cx: Cx, name: Str) -> Result<Value> {
    let (_, constant, number) =
        *CLOCKS.iter().find(|clock| name.is(clock.0)).ok_or_else(|| Type::ValueError.error("unknown clock"))?;
    let facts: Vec<(Str, Value)> = vec![
        (Str::interned("adjustable"), from_bool(number == libc::CLOCK_REALTIME)),
        (Str::interned("implementation"), Str::from(format!("clock_gettime({constant})")).value()),
        (Str::interned("monotonic"), from_bool(number != libc::CLOCK_REALTIME)),
        (Str::interned("resolution"), Value::from_f64(clock_getres(CInt { number })?)),
    ];
    call_with(cx, import_name(cx, "_sidewinder", "SimpleNamespace")?, Vec::new(), facts)
}

#[builtin]
fn sleep(cx: Cx, seconds: Value) -> Result<()> {
    let span @ 0.. = to_nanoseconds(cx, seconds, NANOSECONDS)? else {
        return Err(Type::ValueError.error("sleep length must be non-negative"));
    };
    let deadline = Deadline::after(span);
    poll(cx)?;
    system_call(cx, NO_PATHS, move || match nanosleep(&deadline.timespec().unwrap_or_default()) {
        NanosleepRelativeResult::Ok => Ok(()),
        NanosleepRelativeResult::Interrupted(_) => Err(rustix::io::Errno::INTR),
        NanosleepRelativeResult::Err(error) => Err(error),
    })
}
