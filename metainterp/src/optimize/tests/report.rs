//! Prints the program that is being judged if the test panics or crashes. Invariant: a thread judges one at a time.

use super::direct::Point;
use super::random::Program;
use super::world::world;
use crate::optimize::Optimized;
use std::cell::Cell;
use std::fmt::Write;

thread_local!(static CURRENT: Cell<*const Program<'static>> = const { Cell::new(std::ptr::null()) });

fn listing(program: &Program) -> String {
    let (descrs, mut text) = (&world().descrs, String::new());
    for (number, path) in program.paths.iter().enumerate() {
        let numbered = path.trace.display(descrs).with_comments(|_| None, |index| Some(index.to_string()));
        writeln!(text, "path {number}:\n{numbered}").unwrap();
        let Some((gap, Optimized { trace, exits, header, .. })) = program.compiled.get(number) else { continue };
        let exit = |index: usize| {
            let exit = exits.get(trace.insts[..index].iter().filter(|inst| inst.op.is_guard()).count());
            exit.filter(|_| trace.insts[index].op.is_guard()).map(|exit| format!("{:?}", Point::of(exit)))
        };
        writeln!(text, "optimized, at {gap:?}:\n{}", trace.display(descrs).with_comments(|_| None, exit)).unwrap();
        header.iter().for_each(|header| writeln!(text, "its header:\n{}", header.trace.display(descrs)).unwrap());
    }
    text + &format!("SIDEWINDER_FIRST_SEED={} fails\n", program.seed)
}

extern "C" fn crashed(signal: libc::c_int) {
    // SAFETY: the program outlives its report, and is not changing while its code runs. The fault recurs on return.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        if let Some(text) = CURRENT.get().as_ref().map(listing) {
            libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len());
        }
    }
}

pub fn reporting(program: &mut Program, action: impl FnOnce(&mut Program)) {
    CURRENT.set(std::ptr::from_ref(program).cast());
    // SAFETY: the handler has the signature of one.
    unsafe { libc::signal(libc::SIGSEGV, crashed as extern "C" fn(_) as libc::sighandler_t) };
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| action(program)));
    CURRENT.set(std::ptr::null());
    if let Err(panic) = outcome {
        eprint!("{}", listing(program));
        std::panic::resume_unwind(panic);
    }
}
