//! A process's priority, its policy and the processors that it may use.

use rustix::io::Errno;
use rustix::process::{self, Pid};
use rustix::thread::{self, CpuSet};
use sidewinder_calls::{CInt, checked, last_error, libc_constants, list_of, to_c_ints};
use sidewinder_core::prelude::*;

const CONSTANTS: &[(&str, i64)] =
    libc_constants!(PRIO_PROCESS PRIO_PGRP PRIO_USER SCHED_OTHER SCHED_FIFO SCHED_RR SCHED_BATCH SCHED_IDLE);

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    module.define(cx, NUMERIC_CALLS);
    module.define(cx, definitions![nice, getpriority, sched_getaffinity, sched_setaffinity]);
}

numeric_calls! {
    setpriority(which: CInt, who: CInt, priority: CInt);
    sched_yield();
    sched_getscheduler(pid: CInt) -> policy;
    sched_get_priority_min(policy: CInt) -> priority;
    sched_get_priority_max(policy: CInt) -> priority;
}

#[builtin]
fn nice(increment: CInt) -> Result<i64> {
    checked(process::nice(increment.number)).map(i64::from)
}

#[builtin]
fn getpriority(#[named] which: CInt, #[named] who: CInt) -> Result<i64> {
    /// The kernel returns this less the priority, so that no result is negative.
    const BIAS: i64 = 20;
    // SAFETY: it touches no memory.
    checked(last_error(unsafe { libc::syscall(libc::SYS_getpriority, which.number, who.number) }))
        .map(|biased| BIAS - biased)
}

/// Zero stands for this process.
fn to_process(id: CInt) -> Result<Option<Pid>> {
    checked(if id.number < 0 { Err(Errno::SRCH) } else { Ok(Pid::from_raw(id.number)) })
}

#[builtin]
fn sched_getaffinity(cx: Cx, pid: CInt) -> Result<Value> {
    let allowed = checked(thread::sched_getaffinity(to_process(pid)?))?;
    let numbers = list_of((0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)).map(from_length));
    call_1(cx, Type::Set.class().value(), numbers.value())
}

#[builtin]
fn sched_setaffinity(cx: Cx, pid: CInt, mask: Value) -> Result<()> {
    let (numbers, mut allowed) = (to_c_ints(cx, mask)?, CpuSet::new());
    if numbers.iter().any(|&cpu| cpu < 0) {
        return Err(Type::ValueError.error("negative CPU number"));
    }
    numbers.into_iter().map(|cpu| cpu as usize).filter(|&cpu| cpu < CpuSet::MAX_CPU).for_each(|cpu| allowed.set(cpu));
    checked(thread::sched_setaffinity(to_process(pid)?, &allowed))
}
