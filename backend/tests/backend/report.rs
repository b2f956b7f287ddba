//! Prints the program and its seed when a test fails, even by a fault, which is how wrong machine code often ends.

use crate::program::Program;
use std::cell::Cell;
use std::ffi::c_int;
use std::io::Write;
use std::marker::PhantomData;

/// `SIGILL`, `SIGABRT`, `SIGFPE` and `SIGSEGV`.
const FATAL_SIGNALS: [c_int; 4] = [4, 6, 8, 11];

unsafe extern "C" {
    /// No handler means the default action.
    fn signal(number: c_int, handler: Option<extern "C" fn(c_int)>) -> usize;
    fn raise(number: c_int) -> c_int;
}

thread_local! {
    static RUNNING: Cell<*const ()> = const { Cell::new(std::ptr::null()) };
}

pub struct Reporter<'a>(PhantomData<&'a Program<'a>>);

impl<'a> Reporter<'a> {
    pub fn new(program: &'a Program) -> Reporter<'a> {
        RUNNING.set(std::ptr::from_ref(program).cast());
        for number in FATAL_SIGNALS {
            // SAFETY: the handler never lets the interrupted code go on.
            unsafe { signal(number, Some(report_and_die)) };
        }
        Reporter(PhantomData)
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            report();
        }
        RUNNING.set(std::ptr::null());
    }
}

fn report() {
    // SAFETY: it is set only while a reporter borrows the program.
    if let Some(program) = unsafe { RUNNING.get().cast::<Program>().as_ref() } {
        // What `eprintln!` prints is held back until the test ends, and so would be lost.
        _ = writeln!(std::io::stderr(), "{}# seed {}", program.text(), program.seed);
    }
}

extern "C" fn report_and_die(number: c_int) {
    // SAFETY: both take plain numbers. The signal stays blocked until the handler returns, and then ends the process.
    unsafe {
        signal(number, None);
        report();
        raise(number);
    }
}
