//! `resource`: what a process has used, and may use.

use rustix::io::Errno;
use sidewinder_builtins::{structure, structure_class};
use sidewinder_calls::{CInt, checked, integers, last_error, libc_constants};
use sidewinder_core::prelude::*;

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    RLIMIT_AS RLIMIT_CORE RLIMIT_CPU RLIMIT_DATA RLIMIT_FSIZE RLIMIT_MEMLOCK RLIMIT_MSGQUEUE RLIMIT_NICE RLIMIT_NOFILE RLIMIT_NPROC
    RLIMIT_RSS RLIMIT_RTPRIO RLIMIT_RTTIME RLIMIT_SIGPENDING RLIMIT_STACK RLIM_INFINITY RUSAGE_CHILDREN RUSAGE_SELF RUSAGE_THREAD
};

#[builtin(name = "resource")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    module.add(cx, "error", Type::OSError.class().value());
    module.define(cx, definitions![getrusage, getrlimit, setrlimit, prlimit, getpagesize]);
    let fields = "ru_utime ru_stime ru_maxrss ru_ixrss ru_idrss ru_isrss ru_minflt ru_majflt ru_nswap ru_inblock ru_oublock \
        ru_msgsnd ru_msgrcv ru_nsignals ru_nvcsw ru_nivcsw";
    module.keep_class(cx, structure_class(cx, "resource.struct_rusage", fields));
}

pub(crate) struct Usage(pub libc::rusage);

impl Usage {
    pub fn blank() -> Usage {
        // SAFETY: it is only numbers.
        Usage(unsafe { std::mem::zeroed() })
    }
}

pub(crate) fn describe_usage(Usage(it): Usage) -> Result<Tuple> {
    let times = [it.ru_utime, it.ru_stime].map(|time| Value::from_f64(time.tv_sec as f64 + time.tv_usec as f64 * 1e-6));
    let memory = [it.ru_maxrss, it.ru_ixrss, it.ru_idrss, it.ru_isrss, it.ru_minflt, it.ru_majflt, it.ru_nswap];
    let events = [it.ru_inblock, it.ru_oublock, it.ru_msgsnd, it.ru_msgrcv, it.ru_nsignals, it.ru_nvcsw, it.ru_nivcsw];
    structure(kept_class("struct_rusage"), &[&times[..], &memory.map(from_i64), &events.map(from_i64)].concat())
}

#[builtin]
fn getrusage(who: CInt) -> Result<Tuple> {
    let mut usage = Usage::blank();
    // SAFETY: it only fills in the structure.
    last_error(unsafe { libc::getrusage(who.number, &raw mut usage.0) })
        .map_err(|_| Type::ValueError.error("invalid who parameter"))?;
    describe_usage(usage)
}

#[builtin]
fn prlimit(cx: Cx, pid: CInt, resource: CInt, limits: Option<Value>) -> Result<Tuple> {
    if !(0..=libc::RLIMIT_RTTIME as i32).contains(&resource.number) {
        return Err(Type::ValueError.error("invalid resource specified"));
    }
    let mut wanted = None;
    if let Some(limits) = present(limits) {
        let pair = List::collect(cx, limits)?;
        if pair.length() != 2 {
            return Err(Type::ValueError.error("expected a tuple of 2 integers"));
        }
        wanted = Some(libc::rlimit {
            rlim_cur: to_index(cx, pair.get(0))? as u64,
            rlim_max: to_index(cx, pair.get(1))? as u64,
        });
    }
    let is_own = pid.number == 0 || pid.number as u32 == std::process::id();
    let is_of_memory = [libc::RLIMIT_AS, libc::RLIMIT_DATA].contains(&(resource.number as u32));
    if let Some(limits) = wanted.filter(|it| it.rlim_cur <= it.rlim_max && it.rlim_cur != libc::RLIM_INFINITY)
        && is_own
        && is_of_memory
    {
        // Shrinking is for good, so the step that may be refused comes before it.
        let former = exchange_limits(pid, resource, None)?;
        exchange_limits(
            pid,
            resource,
            Some(libc::rlimit { rlim_max: former.rlim_max.max(limits.rlim_max), ..former }),
        )?;
        sidewinder_metainterp::fit_within(limits.rlim_cur as usize);
    }
    exchange_limits(pid, resource, wanted).map(|former| integers([former.rlim_cur as i64, former.rlim_max as i64]))
}

fn exchange_limits(pid: CInt, resource: CInt, wanted: Option<libc::rlimit>) -> Result<libc::rlimit> {
    let mut former = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    let new = wanted.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
    // SAFETY: it only reads the one structure and fills in the other.
    match last_error(unsafe { libc::prlimit(pid.number, resource.number as u32, new, &raw mut former) }) {
        Err(Errno::INVAL) => Err(Type::ValueError.error("current limit exceeds maximum limit")),
        outcome => checked(outcome).and(Ok(former)),
    }
}

#[builtin]
fn getrlimit(cx: Cx, resource: CInt) -> Result<Tuple> {
    prlimit(cx, CInt { number: 0 }, resource, None)
}

#[builtin]
fn setrlimit(cx: Cx, resource: CInt, limits: Value) -> Result<()> {
    match prlimit(cx, CInt { number: 0 }, resource, Some(List::collect(cx, limits)?.value())) {
        Err(error) if error.is(Type::PermissionError) => {
            Err(Type::ValueError.error("not allowed to raise maximum limit"))
        }
        outcome => outcome.map(drop),
    }
}

#[builtin]
fn getpagesize() -> usize {
    rustix::param::page_size()
}
