//! Who a process runs as, and which group and session it is in.

use rustix::process;
use sidewinder_calls::c_text;
use sidewinder_calls::{CInt, OsPath, OwnerId, checked, integers, last_error, list_of, to_owner_id};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.add(cx, "NGROUPS_MAX", from_length(MOST_GROUPS));
    module.define(cx, NUMERIC_CALLS);
    module.define(
        cx,
        definitions![setpgrp, getresuid, getresgid, getgroups, setgroups, getgrouplist, initgroups, getlogin],
    );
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
