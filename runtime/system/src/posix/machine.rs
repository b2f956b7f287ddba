//! The system's limits, its load and its devices.

use super::status::as_descriptor;
use rustix::fs;
use rustix::io::Errno;
use sidewinder_builtins::system::os_error;
use sidewinder_builtins::{structure, structure_class};
use sidewinder_calls::c_text;
use sidewinder_calls::{Descriptor, OsPath, checked, libc_constants, to_c_int};
use sidewinder_core::prelude::*;

type Names = &'static [(&'static str, i64)];

#[rustfmt::skip]
const SYSTEM_NAMES: Names = libc_constants! {
    _SC_ARG_MAX _SC_CHILD_MAX _SC_CLK_TCK _SC_NGROUPS_MAX _SC_OPEN_MAX _SC_STREAM_MAX _SC_TZNAME_MAX _SC_VERSION _SC_PAGESIZE
    _SC_PAGE_SIZE _SC_RTSIG_MAX _SC_SEM_NSEMS_MAX _SC_SEM_VALUE_MAX _SC_SIGQUEUE_MAX _SC_TIMER_MAX _SC_LINE_MAX _SC_IOV_MAX
    _SC_GETGR_R_SIZE_MAX _SC_GETPW_R_SIZE_MAX _SC_LOGIN_NAME_MAX _SC_TTY_NAME_MAX _SC_THREAD_STACK_MIN _SC_THREAD_THREADS_MAX
    _SC_NPROCESSORS_CONF _SC_NPROCESSORS_ONLN _SC_PHYS_PAGES _SC_AVPHYS_PAGES _SC_HOST_NAME_MAX _SC_SYMLOOP_MAX
};

#[rustfmt::skip]
const PATH_NAMES: Names = libc_constants! {
    _PC_LINK_MAX _PC_MAX_CANON _PC_MAX_INPUT _PC_NAME_MAX _PC_PATH_MAX _PC_PIPE_BUF _PC_CHOWN_RESTRICTED _PC_NO_TRUNC
    _PC_VDISABLE _PC_SYNC_IO _PC_ASYNC_IO _PC_PRIO_IO _PC_FILESIZEBITS _PC_SYMLINK_MAX
};

const TEXT_NAMES: Names = libc_constants!(_CS_PATH _CS_GNU_LIBC_VERSION _CS_GNU_LIBPTHREAD_VERSION);

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    for (table, names) in
        [("sysconf_names", SYSTEM_NAMES), ("pathconf_names", PATH_NAMES), ("confstr_names", TEXT_NAMES)]
    {
        let numbers = Dict::empty();
        names.iter().for_each(|&(name, number)| numbers.append_name(Str::interned(&name[1..]), from_i64(number)));
        module.add(cx, table, numbers.value());
    }
    module.define(cx, definitions![sysconf, pathconf, fpathconf, confstr, getloadavg, times, major, minor, makedev]);
    module
        .keep_class(cx, structure_class(cx, "posix.times_result", "user system children_user children_system elapsed"));
}

#[collects]
fn setting(cx: Cx, names: Names, given: Value) -> Result<i32> {
    if let Some(text) = Str::of(given) {
        let found = names.iter().find(|(name, _)| text.is(&name[1..]));
        return Ok(found.ok_or_else(|| Type::ValueError.error("unrecognized configuration name"))?.1 as i32);
    } else if class_of(given).special(Name::Index).is_none() {
        return Err(Type::TypeError.error("configuration names must be strings or integers"));
    }
    to_c_int(cx, given)
}

/// For the calls whose -1 means no limit, unless they set `errno`.
fn limit(paths: &[Value], ask: impl FnOnce() -> i64) -> Result<i64> {
    // SAFETY: it is this thread's own.
    unsafe { *libc::__errno_location() = 0 };
    let (answer, error) = (ask(), std::io::Error::last_os_error());
    if answer == -1 && error.raw_os_error() != Some(0) { Err(os_error(error, paths)) } else { Ok(answer) }
}

#[builtin]
fn sysconf(cx: Cx, name: Value) -> Result<i64> {
    let name = setting(cx, SYSTEM_NAMES, name)?;
    // SAFETY: it touches no memory.
    limit(&[], || unsafe { libc::sysconf(name) })
}

#[builtin]
fn fpathconf(cx: Cx, fd: Value, name: Value) -> Result<i64> {
    let (file, name) = (Descriptor::of_file(cx, fd)?, setting(cx, PATH_NAMES, name)?);
    // SAFETY: it touches no memory.
    limit(&[], || unsafe { libc::fpathconf(file.number, name) })
}

#[builtin]
fn pathconf(cx: Cx, #[named] path: Value, #[named] name: Value) -> Result<i64> {
    if let Some(file) = as_descriptor(cx, path)? {
        checked(rustix::io::fcntl_getfd(file.fd()))?;
        return fpathconf(cx, path, name);
    }
    let (path, name) = (OsPath::convert(cx, path)?, setting(cx, PATH_NAMES, name)?);
    let text = path.to_c();
    // SAFETY: it only reads the path.
    limit(&[path.given], || unsafe { libc::pathconf(text.as_ptr(), name) })
}

#[builtin]
fn confstr(cx: Cx, name: Value) -> Result<Value> {
    let (name, mut room) = (setting(cx, TEXT_NAMES, name)?, [0; 1024]);
    // SAFETY: it writes no more than it is told to, and ends that with a null.
    unsafe {
        checked(if libc::confstr(name, room.as_mut_ptr(), room.len()) == 0 {
            Err(Errno::INVAL)
        } else {
            Ok(c_text(room.as_ptr()))
        })
    }
}

#[builtin]
fn getloadavg() -> Result<Tuple> {
    let mut loads = [0.0; 3];
    // SAFETY: it writes no more than it is told to.
    if unsafe { libc::getloadavg(loads.as_mut_ptr(), 3) } != 3 {
        return Err(Type::OSError.error("Load averages are unobtainable"));
    }
    Ok(Tuple::new(&loads.map(Value::from_f64)))
}

#[builtin]
fn times() -> Result<Tuple> {
    let mut it = libc::tms { tms_utime: 0, tms_stime: 0, tms_cutime: 0, tms_cstime: 0 };
    // SAFETY: it only fills in the structure.
    let elapsed = unsafe { libc::times(&raw mut it) };
    let seconds = |ticks: i64| Value::from_f64(ticks as f64 / rustix::param::clock_ticks_per_second() as f64);
    structure(
        kept_class("times_result"),
        &[it.tms_utime, it.tms_stime, it.tms_cutime, it.tms_cstime, elapsed].map(seconds),
    )
}

#[builtin]
fn major(device: i64) -> i64 {
    fs::major(device as u64).into()
}

#[builtin]
fn minor(device: i64) -> i64 {
    fs::minor(device as u64).into()
}

#[builtin]
fn makedev(high: i64, low: i64) -> Result<Value> {
    let part = |number: i64| {
        u32::try_from(number)
            .map_err(|_| Type::OverflowError.error("Python int too large to convert to C unsigned int"))
    };
    from_big(&fs::makedev(part(high)?, part(low)?).into())
}
