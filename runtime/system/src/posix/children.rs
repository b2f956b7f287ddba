//! Waiting for other processes, and signalling them.

use crate::resource::{Usage, describe_usage};
use sidewinder_builtins::system::builtin_module;
use sidewinder_builtins::{structure, structure_class};
use sidewinder_calls::{CInt, NO_PATHS, checked, flush_writers, integers, last_error, libc_constants, system_call};
use sidewinder_core::prelude::*;

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    WNOHANG WUNTRACED WCONTINUED WEXITED WSTOPPED WNOWAIT P_ALL P_PID P_PGID P_PIDFD CLD_EXITED CLD_KILLED CLD_DUMPED CLD_TRAPPED
    CLD_STOPPED CLD_CONTINUED
};

/// The statuses of `sysexits.h`, from 64 on.
const EXIT_NAMES: &str = "EX_USAGE EX_DATAERR EX_NOINPUT EX_NOUSER EX_NOHOST EX_UNAVAILABLE EX_SOFTWARE EX_OSERR EX_OSFILE \
    EX_CANTCREAT EX_IOERR EX_TEMPFAIL EX_PROTOCOL EX_NOPERM EX_CONFIG";

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    for (name, status) in EXIT_NAMES.split(' ').zip(64..).chain([("EX_OK", 0)]).collect::<Vec<_>>() {
        module.add(cx, name, from_length(status));
    }
    module.define(
        cx,
        definitions![wait, waitpid, wait3, wait4, waitid, waitstatus_to_exitcode, kill, killpg, pidfd_open],
    );
    module.define(cx, STATUS_TESTS);
    module.keep_class(cx, structure_class(cx, "posix.waitid_result", "si_pid si_uid si_signo si_status si_code"));
}

macro_rules! status_tests {
    ($($function:ident $NAME:ident $name:literal)*) => {
        const STATUS_TESTS: &[Definition] = definitions![$($function),*];
        $(#[builtin(name = $name)]
        fn $function(#[named] status: CInt) -> Value {
            Answer::into_python(libc::$NAME(status.number))
        })*
    };
}

trait Answer {
    fn into_python(self) -> Value;
}

impl Answer for bool {
    fn into_python(self) -> Value {
        from_bool(self)
    }
}

impl Answer for i32 {
    fn into_python(self) -> Value {
        Value::from_i32(self)
    }
}

status_tests! {
    has_dumped WCOREDUMP "WCOREDUMP" has_continued WIFCONTINUED "WIFCONTINUED" has_stopped WIFSTOPPED "WIFSTOPPED"
    was_killed WIFSIGNALED "WIFSIGNALED" has_exited WIFEXITED "WIFEXITED" exit_status WEXITSTATUS "WEXITSTATUS"
    killer WTERMSIG "WTERMSIG" stopper WSTOPSIG "WSTOPSIG"
}

#[builtin]
fn waitstatus_to_exitcode(#[named] status: CInt) -> Result<i64> {
    match status.number {
        status if libc::WIFEXITED(status) => Ok(libc::WEXITSTATUS(status).into()),
        status if libc::WIFSIGNALED(status) => Ok((-libc::WTERMSIG(status)).into()),
        status if libc::WIFSTOPPED(status) => {
            Err(Type::ValueError.error(format!("process stopped by delivery of signal {}", libc::WSTOPSIG(status))))
        }
        status => Err(Type::ValueError.error(format!("unknown wait status: {status}"))),
    }
}

#[collects]
fn reap(cx: Cx, process: i32, options: i32) -> Result<(i32, i32, Usage)> {
    system_call(cx, NO_PATHS, move || {
        let (mut status, mut usage) = (0, Usage::blank());
        // SAFETY: it only fills in the two.
        let child = last_error(unsafe { libc::wait4(process, &raw mut status, options, &raw mut usage.0) })?;
        Ok((child, status, usage))
    })
}

#[builtin]
fn waitpid(cx: Cx, pid: CInt, options: CInt) -> Result<Tuple> {
    let (child, status, _) = reap(cx, pid.number, options.number)?;
    Ok(integers([child, status]))
}

#[builtin]
fn wait(cx: Cx) -> Result<Tuple> {
    waitpid(cx, CInt { number: -1 }, CInt { number: 0 })
}

#[builtin]
fn wait4(cx: Cx, #[named] pid: CInt, #[named] options: CInt) -> Result<Tuple> {
    builtin_module(cx, Str::interned("resource"))?;
    let (child, status, usage) = reap(cx, pid.number, options.number)?;
    Ok(Tuple::new(&[Value::from_i32(child), Value::from_i32(status), describe_usage(usage)?.value()]))
}

#[builtin]
fn wait3(cx: Cx, #[named] options: CInt) -> Result<Tuple> {
    wait4(cx, CInt { number: -1 }, options)
}

#[builtin]
fn waitid(cx: Cx, idtype: CInt, id: CInt, options: CInt) -> Result<Option<Tuple>> {
    let fields = system_call(cx, NO_PATHS, move || {
        // SAFETY: zeros are a valid `siginfo_t`, and the call fills in the fields that a child's signal has.
        unsafe {
            let mut it: libc::siginfo_t = std::mem::zeroed();
            last_error(libc::waitid(idtype.number as u32, id.number as u32, &raw mut it, options.number))?;
            Ok([
                it.si_pid().into(),
                i64::from(it.si_uid()),
                it.si_signo.into(),
                it.si_status().into(),
                it.si_code.into(),
            ])
        }
    })?;
    (fields[0] != 0).then(|| structure(kept_class("waitid_result"), integers(fields).items())).transpose()
}

#[builtin]
fn kill(cx: Cx, pid: CInt, signal: CInt) -> Result<()> {
    flush_writers(cx)?;
    // SAFETY: it touches no memory.
    checked(last_error(unsafe { libc::kill(pid.number, signal.number) }))?;
    // The signal may have been for this process.
    poll(cx)
}

#[builtin]
fn killpg(cx: Cx, pgid: CInt, signal: CInt) -> Result<()> {
    flush_writers(cx)?;
    // SAFETY: it touches no memory.
    checked(last_error(unsafe { libc::killpg(pgid.number, signal.number) }))?;
    poll(cx)
}

#[builtin]
fn pidfd_open(cx: Cx, #[named] pid: CInt, #[named] flags: Option<CInt>) -> Result<i64> {
    let flags = CInt::or(flags, 0);
    // SAFETY: it touches no memory.
    system_call(cx, NO_PATHS, move || last_error(unsafe { libc::syscall(libc::SYS_pidfd_open, pid.number, flags) }))
}
