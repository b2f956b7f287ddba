//! `_signal`. Invariant: the system's handler only notes the signal and interrupts the main thread, whose next poll runs
//! Python's handler. Signals belong to the process, so they go to the first VM that is made in it.

mod terminal;
mod waiting;

use rustix::io::Errno;
use sidewinder_builtins::system::os_error;
use sidewinder_calls::libc_constants;
use sidewinder_calls::{Descriptor, checked, last_error};
use sidewinder_core::prelude::*;
use sidewinder_gc::Interrupter;
use sidewinder_metainterp::{Reports, frame_object};
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU64, Ordering::SeqCst};

pub use terminal::TerminalSignals;
pub(crate) use waiting::signal_set;

const SIGNAL_COUNT: i64 = 65;
const DEFAULT: Value = Value::from_i32(libc::SIG_DFL as i32);
const IGNORE: Value = Value::from_i32(libc::SIG_IGN as i32);

/// A bit for each signal, from the first.
static PENDING: AtomicU64 = AtomicU64::new(0);
static WAKEUP: AtomicI32 = AtomicI32::new(-1);
/// What it points to is never freed.
static MAIN_THREAD: AtomicPtr<Interrupter> = AtomicPtr::new(std::ptr::null_mut());

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGIOT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM SIGTERM
    SIGSTKFLT SIGCHLD SIGCONT SIGSTOP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGWINCH SIGIO SIGPOLL
    SIGPWR SIGSYS SIG_DFL SIG_IGN SIG_BLOCK SIG_UNBLOCK SIG_SETMASK ITIMER_REAL ITIMER_VIRTUAL ITIMER_PROF
};

#[collects]
pub(crate) fn install(cx: Cx) {
    vm().set_on_interrupt(Builtin::function(const { &run_handlers::DEFINITION }, None).value());
    if MAIN_THREAD.load(SeqCst).is_null() {
        start_afresh();
    }
}

/// For the command. A program that embeds the VM keeps its own handlers.
#[collects]
pub fn take_over_signals(cx: Cx) {
    // A program that was started with it ignored, as in the background, keeps it so.
    if disposition(libc::SIGINT, None).is_ok_and(|action| action == libc::SIG_DFL) {
        let handler = Builtin::function(const { &default_int_handler::DEFINITION }, None).value();
        vm().extensions().insert_name(cx, Str::interned("default_int_handler"), handler);
        _ = signal(cx, libc::SIGINT.into(), handler);
    }
    _ = disposition(libc::SIGXFSZ, Some(libc::SIG_IGN));
    // Rust's handler for these would swallow one that a process has sent.
    _ = [libc::SIGSEGV, libc::SIGBUS].map(|number| disposition(number, Some(libc::SIG_DFL)));
}

/// From now on signals go to this thread, and those that were pending are dropped.
pub(crate) fn start_afresh() {
    MAIN_THREAD.store(Box::leak(Box::new(Interrupter::of_this_thread())), SeqCst);
    PENDING.store(0, SeqCst);
}

/// So that a shell stops its script, as it does only for a child that the signal has killed. It returns if that is blocked.
pub fn die_of_interrupt() {
    _ = disposition(libc::SIGINT, Some(libc::SIG_DFL));
    _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::INT);
}

fn interrupt() {
    // SAFETY: see `MAIN_THREAD`.
    unsafe { MAIN_THREAD.load(SeqCst).as_ref() }.into_iter().for_each(Interrupter::interrupt);
}

#[builtin(name = "_signal")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    module.add(cx, "NSIG", from_i64(SIGNAL_COUNT));
    module.add(cx, "SIGRTMIN", Value::from_i32(libc::SIGRTMIN()));
    module.add(cx, "SIGRTMAX", Value::from_i32(libc::SIGRTMAX()));
    module.define(cx, definitions![signal, getsignal, default_int_handler, set_wakeup_fd, siginterrupt]);
    module.add(cx, "SIGCLD", Value::from_i32(libc::SIGCHLD));
    waiting::install(cx, module);
    if let Some(installed) = vm().extensions().get_name(Str::interned("default_int_handler")) {
        module.add(cx, "default_int_handler", installed);
    }
}

/// Python's handlers, by number.
fn handlers() -> Array {
    vm().extension_or("signal handlers", || Array::new(SIGNAL_COUNT as usize))
}

extern "C" fn note(number: libc::c_int) {
    PENDING.fetch_or(1 << (number - 1), SeqCst);
    interrupt();
    if let descriptor @ 0.. = WAKEUP.load(SeqCst) {
        // rustix leaves `errno` alone, which the interrupted code may be about to read.
        _ = rustix::io::write(Descriptor { number: descriptor }.fd(), &[number as u8]);
    }
}

/// Returns what the signal did before. No handler restarts a system call, so that a wait ends.
fn disposition(number: i32, action: Option<libc::sighandler_t>) -> Result<libc::sighandler_t> {
    // SAFETY: zeros are a valid `sigaction`, and the only handler that is passed is `note`, which is safe in a signal.
    let (result, former) = unsafe {
        let [mut new, mut former]: [libc::sigaction; 2] = std::mem::zeroed();
        new.sa_sigaction = action.unwrap_or_default();
        let new = if action.is_some() { &raw const new } else { std::ptr::null() };
        (libc::sigaction(number, new, &raw mut former), former)
    };
    if result == 0 { Ok(former.sa_sigaction) } else { Err(os_error(std::io::Error::last_os_error(), &[])) }
}

#[builtin]
fn run_handlers(cx: Cx) -> Result<()> {
    while let pending @ 1.. = PENDING.load(SeqCst) {
        let number = pending.trailing_zeros() as usize + 1;
        if PENDING.fetch_and(!(1 << (number - 1)), SeqCst) != 1 << (number - 1) {
            // The others must wait for another poll if this one raises.
            interrupt();
        }
        if let Some(handler) = non_null(handlers().get(number)).filter(|handler| handler.int().is_none()) {
            let frame = frame_object(cx, 0).into_value();
            call_2(cx, handler, from_length(number), frame)?;
        }
    }
    Ok(())
}

pub(crate) fn signal_number(number: i64) -> Result<i32> {
    if (1..SIGNAL_COUNT).contains(&number) {
        Ok(number as i32)
    } else {
        Err(Type::ValueError.error("signal number out of range"))
    }
}

fn require_main_thread(function: &str) -> Result<()> {
    if vm().thread() == vm().main_thread() {
        return Ok(());
    }
    Err(Type::ValueError.error(format!("{function} only works in main thread of the main interpreter")))
}

#[builtin]
fn signal(cx: Cx, number: i64, handler: Value) -> Result<Value> {
    require_main_thread("signal")?;
    poll(cx)?;
    let action = match handler {
        DEFAULT => libc::SIG_DFL,
        IGNORE => libc::SIG_IGN,
        _ if class_of(handler).special(Name::Call).is_some() => note as *const () as libc::sighandler_t,
        _ => {
            return Err(
                Type::TypeError.error("signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object")
            );
        }
    };
    let former = getsignal(number)?;
    if Reports::signal_in_use() != Some(signal_number(number)?) {
        disposition(signal_number(number)?, Some(action))?;
    } else if !matches!(handler, DEFAULT | IGNORE) {
        return Err(Type::OSError.error(format!("signal {number} is in use by --jit-summary or --jit-report")));
    }
    handlers().set(number as usize, handler);
    Ok(former)
}

#[builtin]
fn getsignal(number: i64) -> Result<Value> {
    let action = disposition(signal_number(number)?, None).ok();
    Ok(non_null(handlers().get(number as usize)).unwrap_or(if action == Some(libc::SIG_IGN) {
        IGNORE
    } else {
        DEFAULT
    }))
}

#[builtin]
fn siginterrupt(number: i64, interrupts: bool) -> Result<()> {
    let number = signal_number(number)?;
    // SAFETY: zeros are a valid `sigaction`, and only a flag of the present one is changed.
    let result = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(number, std::ptr::null(), &raw mut action);
        action.sa_flags = action.sa_flags & !libc::SA_RESTART | if interrupts { 0 } else { libc::SA_RESTART };
        libc::sigaction(number, &raw const action, std::ptr::null_mut())
    };
    checked(last_error(result)).map(drop)
}

#[builtin]
fn default_int_handler(_number: Value, _frame: Value) -> Result<()> {
    Err(Type::KeyboardInterrupt.error_with(Value::NULL))
}

#[builtin]
fn set_wakeup_fd(fd: Descriptor, #[keyword] warn_on_full_buffer: Option<bool>) -> Result<i64> {
    // A full buffer wakes its reader as well as one more byte would.
    _ = warn_on_full_buffer;
    require_main_thread("set_wakeup_fd")?;
    if fd.number != -1
        && !checked(rustix::fs::fcntl_getfl(fd.fd()).map_err(|_| Errno::BADF))?.contains(rustix::fs::OFlags::NONBLOCK)
    {
        return Err(Type::ValueError.error(format!("the fd {} must be in non-blocking mode", fd.number)));
    }
    Ok(WAKEUP.swap(fd.number, SeqCst).into())
}

#[builtin]
pub(crate) fn interrupt_main(cx: Cx, number: Option<i64>) -> Result<()> {
    note(signal_number(number.unwrap_or(libc::SIGINT.into()))?);
    poll(cx)
}
