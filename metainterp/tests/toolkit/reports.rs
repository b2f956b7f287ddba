//! The log, as something to read back.

use crate::harness::logged;
use sidewinder_backend::{Cpu, Finished, Gap, Trace, X64Cpu, X64Options};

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
