//! Says which seed was running when a test panics, or when a broken heap kills the process.

use std::cell::Cell;
use std::io::Write;

thread_local! {
    static RUNNING: Cell<Option<(u64, &'static str)>> = const { Cell::new(None) };
}

pub struct Reporter(());

impl Reporter {
    pub fn new(seed: u64, mode: &'static str) -> Reporter {
        RUNNING.set(Some((seed, mode)));
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGABRT] {
            // SAFETY: the handler never lets the interrupted code go on.
            unsafe { libc::signal(signal, report_and_die as *const () as libc::sighandler_t) };
        }
        Reporter(())
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        if std::thread::panicking() {
            report();
        }
        RUNNING.set(None);
    }
}

fn report() {
    if let Some((seed, mode)) = RUNNING.get() {
        // The harness holds back what `eprintln!` prints, and a crash would lose it.
        _ = writeln!(std::io::stderr(), "failed {mode}: SIDEWINDER_FIRST_SEED={seed} SIDEWINDER_SEEDS=1");
    }
}

extern "C" fn report_and_die(signal: i32) {
    report();
    // SAFETY: the signal is delivered again once this returns, and then ends the process.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
