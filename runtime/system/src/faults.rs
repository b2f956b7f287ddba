//! `_faults`, for `faulthandler`. Invariant: after a fatal signal has been reported, it does what it would have done.

use sidewinder_calls::Descriptor;
use sidewinder_core::prelude::*;
use std::mem::zeroed;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

const FATAL: [(i32, &str); 5] = [
    (libc::SIGSEGV, "Segmentation fault"),
    (libc::SIGFPE, "Floating-point exception"),
    (libc::SIGABRT, "Aborted"),
    (libc::SIGBUS, "Bus error"),
    (libc::SIGILL, "Illegal instruction"),
];

/// Negative while nothing is reported.
static REPORT: AtomicI32 = AtomicI32::new(-1);
static INSTALLED: OnceLock<()> = OnceLock::new();

#[builtin(name = "_faults")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(cx, definitions![report_to]);
}

extern "C" fn report(number: i32) {
    let (file, name) = (
        Descriptor { number: REPORT.load(SeqCst) },
        FATAL.iter().find(|fatal| fatal.0 == number).map_or("", |it| it.1),
    );
    for part in ["Fatal Python error: ", name, "\n\n"] {
        _ = rustix::io::write(file.fd(), part.as_bytes());
    }
    // SAFETY: it is safe in a signal. The handler has been reset, so this ends the process.
    unsafe { libc::raise(number) };
}

#[builtin]
fn report_to(file: Descriptor) {
    REPORT.store(file.number, SeqCst);
    if file.number >= 0 && INSTALLED.set(()).is_ok() {
        // SAFETY: zeros are a valid `sigaction`, and `report` is safe in a signal.
        unsafe {
            let mut action: libc::sigaction = zeroed();
            action.sa_sigaction = report as *const () as libc::sighandler_t;
            action.sa_flags = libc::SA_RESETHAND | libc::SA_NODEFER | libc::SA_ONSTACK;
            FATAL.iter().for_each(|&(number, _)| _ = libc::sigaction(number, &raw const action, std::ptr::null_mut()));
        }
    }
}
