//! Who a process runs as, which group and session it is in, and how it is scheduled.

use rustix::io::Errno;
use rustix::process::{self, Pid};
use rustix::thread::{self, CpuSet};
use sidewinder_calls::c_text;
use sidewinder_calls::{
    CInt, OsPath, OwnerId, checked, integers, last_error, libc_constants, list_of, to_c_ints, to_owner_id,
};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.add_numbers(cx, libc_constants!(PRIO_PROCESS PRIO_PGRP PRIO_USER));
    module.add(cx, "NGROUPS_MAX", from_length(MOST_GROUPS));
    module.define(cx, NUMERIC_CALLS);
    module.define(
        cx,
        definitions![setpgrp, getresuid, getresgid, getgroups, setgroups, getgrouplist, initgroups, getlogin],
    );
    module.define(cx, definitions![nice, getpriority, sched_getaffinity, sched_setaffinity]);
}

const MOST_GROUPS: usize = 65536;

numeric_calls! {
    setuid(uid: OwnerId);
    seteuid(euid: OwnerId);
    setgid(gid: OwnerId);
    setegid(egid: OwnerId);
    setreuid(ruid: OwnerId, euid: OwnerId);
    setregid(rgid: OwnerId, egid: OwnerId);
    setresuid(ruid: OwnerId, euid: OwnerId, suid: OwnerId);
    setresgid(rgid: OwnerId, egid: OwnerId, sgid: OwnerId);
    getpgid(pid: CInt) -> group;
    getpgrp() -> group;
    setpgid(pid: CInt, pgrp: CInt);
    getsid(pid: CInt) -> session;
    setsid();
    setpriority(which: CInt, who: CInt, priority: CInt);
    sched_yield();
}

#[builtin]
fn setpgrp() -> Result<()> {
    checked(process::setpgid(None, None))
}

fn three_ids(function: unsafe extern "C" fn(*mut u32, *mut u32, *mut u32) -> i32) -> Result<Tuple> {
    let [mut real, mut effective, mut saved] = [0; 3];
    // SAFETY: both functions that come here only fill in the three.
    checked(last_error(unsafe { function(&raw mut real, &raw mut effective, &raw mut saved) }))?;
    Ok(integers([real, effective, saved]))
}

#[builtin]
fn getresuid() -> Result<Tuple> {
    three_ids(libc::getresuid)
}

#[builtin]
fn getresgid() -> Result<Tuple> {
    three_ids(libc::getresgid)
}

#[builtin]
fn getgroups() -> Result<List> {
    Ok(list_of(checked(process::getgroups())?.into_iter().map(|group| from_i64(group.as_raw().into()))))
}

#[builtin]
fn setgroups(cx: Cx, groups: Value) -> Result<()> {
    let mut ids: Vec<u32> = Vec::new();
    for group in List::collect(cx, groups)?.to_vec() {
        ids.push(to_owner_id(cx, group)?);
    }
    // SAFETY: it only reads the list.
    checked(last_error(unsafe { libc::setgroups(ids.len(), ids.as_ptr()) })).map(drop)
}

#[builtin]
fn getgrouplist(user: OsPath, group: OwnerId) -> Result<List> {
    let (mut ids, mut count) = (vec![0; MOST_GROUPS + 1], MOST_GROUPS as i32 + 1);
    // SAFETY: it writes no more ids than it is told to.
    checked(last_error(unsafe {
        libc::getgrouplist(user.to_c().as_ptr(), group.number, ids.as_mut_ptr(), &raw mut count)
    }))?;
    Ok(List::from_slice(integers(ids.into_iter().take(count as usize)).items()))
}

#[builtin]
fn initgroups(username: OsPath, gid: OwnerId) -> Result<()> {
    // SAFETY: it only reads the name.
    checked(last_error(unsafe { libc::initgroups(username.to_c().as_ptr(), gid.number) })).map(drop)
}

#[builtin]
fn getlogin() -> Result<Value> {
    // SAFETY: the name is libc's, and is copied before any other thread can ask.
    match unsafe { c_text(libc::getlogin()) } {
        NONE => checked(last_error(-1).and(Ok(NONE))),
        name => Ok(name),
    }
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
pub(crate) fn to_process(id: CInt) -> Result<Option<Pid>> {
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
