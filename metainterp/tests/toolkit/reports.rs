//! The log, as something to read back.

use crate::harness::{logged, options, run_with};
use sidewinder_backend::{Cpu, Finished, Gap, Trace, X64Cpu, X64Options};
use sidewinder_metainterp::{Destination, Mode};
use std::sync::{Arc, Mutex};

#[test]
fn a_logged_trace_parses_and_compiles() {
    fn never_run(_: Gap) -> Finished {
        unreachable!("it is only compiled")
    }
    let log = logged("(def main () (set cell (pair 1 2)) (for i 1000 (first cell)))", &[]);
    let (trace, descrs) =
        Trace::parse_declared(log.split("\n\n").next().unwrap()).unwrap_or_else(|error| panic!("{error}: {log}"));
    assert!(
        log.contains("\nfield ") && trace.display(&descrs).to_string().lines().all(|line| log.contains(line)),
        "{log}"
    );
    let cpu = X64Cpu::new(never_run, &X64Options::default()).unwrap();
    let code = cpu.compile(&trace, &descrs, Gap::Entry(cpu.new_entry(0).unwrap())).unwrap();
    assert!(cpu.disassemble(code).unwrap().contains("jmp loop"));
}

#[test]
fn a_wrong_declaration_names_its_line() {
    let error = Trace::parse_declared("# a comment\nfield Pair.first: Value four 8 mutable").err().unwrap();
    assert_eq!(error.to_string(), "line 2: this is no declaration of a field");
}

/// The tracer asks what is live, and the answer for this function is a panic.
const FAULTY: &str = "
    (def untraceable (n) (set a (+ n 1)) (set b (+ a 2)) (+ a b))
    (def main () (set total 0) (for i 1000 (set total (+ total (untraceable i)))) total)";

#[test]
fn a_panic_in_the_tracer_abandons_the_trace_and_is_logged() {
    for mode in [Mode::On, Mode::Stress] {
        let (log, mut options) = (Arc::new(Mutex::new(String::new())), options((mode, false)));
        (options.contains_panics, options.reports.log) = (true, Some(Destination::Memory(log.clone())));
        assert_eq!(run_with(FAULTY, &[], options).0, "1003000");
        assert!(log.lock().unwrap().contains("abort: the JIT panicked, which is a bug: a planted fault"));
    }
}

#[test]
#[should_panic = "a planted fault"]
fn a_panic_in_the_tracer_can_fail_a_test() {
    let mut options = options((Mode::On, false));
    options.contains_panics = false;
    run_with(FAULTY, &[], options);
}
