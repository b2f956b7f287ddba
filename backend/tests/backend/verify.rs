//! Both CPUs refuse a broken trace or descr, and name the instruction. An unknown id does no harm.

use crate::machine;
use crate::world::World;
use crate::written::{FIRST_EXIT, compile, entry, finished, on_each_cpu, parse, run};
use sidewinder_backend::{
    CallDescr, CodeId, Convention, Descrs, Effects, EntryId, ExitId, FieldDescr, Gap, Inst, MAX_ARGUMENTS,
    MAX_CALL_WORDS, Op, Ref, Storage, Trace,
};

/// What follows `v0 = input`, then the operation and problem to be named.
const BROKEN: &[(&str, &str, &str)] = &[
    ("i1 = int_add v0, 1; finish 1, v0", "int_add", "an operand has the wrong type"),
    ("f1 = int_add 1, 1; finish 1, v0", "int_add", "its result has the wrong type"),
    ("i1 = load v0, Node.left; finish 1, v0", "load", "its result has the wrong type"),
    ("store v0, 1, Node.f64; finish 1, v0", "store", "an operand has the wrong type"),
    ("i1 = is_int v0", "is_int", "one ending"),
    ("finish 1, v0; finish 1, v0", "finish", "one ending"),
    ("i1 = is_int v0; v2 = input; finish 1, v0", "input", "inputs come first"),
    ("v1 = input; finish 1, v0", "input", "the inputs differ"),
    ("i1 = calls_left; v2 = stack_load i1; finish 1, v0", "stack_load", "must be a constant"),
    ("stack_grow 16777216; finish 1, v0", "stack_grow", "too large"),
    ("v1 = new 0, 12; finish 1, v0", "new", "a multiple of 8"),
    ("v1 = new 0, 4104; finish 1, v0", "new", "up to 4096"),
    ("c1 = call pure [1, 2]; finish 1, v0", "call", "its arguments differ"),
    ("c1 = call want_poll []; guard_true 1 [c1]; finish 1, v0", "guard_true", "no result"),
    ("c1 = call pure [1, 2.0]; i2 = result c1, 2; finish 1, v0", "result", "no such result"),
    ("c1 = call pure [1, 2.0]; i2 = result c1, 1; i3 = result c1, 1; finish 1, v0", "result", "taken already"),
    ("c1 = call pure [1, 2.0]; i2 = calls_left; i3 = result c1, 1; finish 1, v0", "result", "does not follow"),
    ("i1 = result v0, 0; finish 1, v0", "result", "names no call"),
    ("c1 = call_trace 0 [1]; finish 1, v0", "call_trace", "up to 8 values"),
    ("c1 = call_trace 0 [v0, v0]; finish 1, v0", "call_trace", "no such entry"),
    ("jump_to_trace 2 [v0]", "jump_to_trace", "no such entry"),
    ("label []; finish 1, v0", "finish", "not carried by the label"),
    ("label [v0, v0]; finish 1, v0", "label", "one value twice"),
    ("label [v0, 1]; finish 1, v0", "label", "a constant"),
    ("label [v0]; label [v0]; finish 1, v0", "label", "at most one label"),
    ("finish 2, v0", "finish", "a flag must be 0 or 1"),
    ("finish 1, _", "finish", "not defined before it"),
    ("jump_to_trace 0 [_]", "jump_to_trace", "not defined before it"),
    ("c1 = copy v0; finish 1, v0", "copy", "it needs a type"),
    ("i1 = copy v0; finish 1, v0", "copy", "an operand has the wrong type"),
    ("i1 = raw_load v0, 0, raw.u8; finish 1, v0", "raw_load", "an operand has the wrong type"),
    ("v1 = raw_load 0, 0, Array.items; finish 1, v0", "raw_load", "cannot hold a value"),
    ("copy_items Array.items [v0, 0, v0, 0]; finish 1, v0", "copy_items", "and a count"),
    ("c1 = call_if 1, pure [1, 2.0]; finish 1, v0", "call_if", "must have no results"),
    ("c1 = call_if 1, invalidate [1]; finish 1, v0", "call_if", "and not collect"),
    ("c1 = call_indirect v0, want_poll []; finish 1, v0", "call_indirect", "an operand has the wrong type"),
    ("guard_not_forced []; finish 1, v0", "guard_not_forced", "follows no call"),
    ("c1 = call want_poll []; guard_not_forced []; finish 1, v0", "guard_not_forced", "follows no call"),
    ("c1 = call invalidate [9]; v2 = new 0, 8; guard_not_forced []; finish 1, v0", "guard_not_forced", "follows no"),
    ("c1 = call invalidate [9]; label [v0]; guard_not_forced []; finish 1, v0", "guard_not_forced", "follows no"),
    (
        "c1 = call invalidate [9]; guard_not_forced []; guard_not_forced []; finish 1, v0",
        "guard_not_forced",
        "follows no",
    ),
    ("jump_to_label 0 [v0]", "jump_to_label", "no such trace"),
    ("jump_to_label -1 [v0]", "jump_to_label", "no such trace"),
    ("jump_to_trace 4294967296 [v0]", "jump_to_trace", "no such entry"),
    ("jump [v0]", "jump", "there is no label"),
    ("label [v0]; jump [1]", "jump", "differ from the label's"),
];

#[track_caller]
fn assert_refused(trace: &Trace, descrs: &Descrs, gap: Gap, op: &str, problem: &str) {
    let error = machine::cpu().compile(trace, descrs, gap).expect_err(problem).to_string();
    assert!(error.contains(&format!("`{op}`")) && error.contains(problem), "not `{op}`, {problem}: {error}");
}

#[test]
fn broken_traces_are_refused() {
    on_each_cpu(|| {
        let descrs = World::new().descrs;
        for (body, op, problem) in BROKEN {
            assert_refused(&parse(&format!("v0 = input; {body}"), &descrs), &descrs, entry(0), op, problem);
        }
    });
}

#[test]
fn broken_field_descrs_are_refused() {
    on_each_cpu(|| {
        let field = |offset| FieldDescr::new("field", offset, Storage::Value, true);
        for (descr, problem) in [
            (field(4).with_stride(0), "stride must be"),
            (field(4).with_stride(1 << 24), "stride must be"),
            (field(i32::MAX - 3), "offset is too large"),
            (field(i32::MIN), "offset is too large"),
            (field(8), "no word of an object"),
            (field(4).with_stride(12), "no word of an object"),
        ] {
            let mut descrs = Descrs::default();
            descrs.field(descr);
            let trace = parse("v0 = input; v1 = load_item v0, 0, field; finish 1, v1", &descrs);
            assert_refused(&trace, &descrs, entry(0), "load_item", problem);
            assert_refused(&trace, &Descrs::default(), entry(0), "load_item", "no field descr");
        }
    });
}

#[test]
fn broken_call_descrs_are_refused() {
    on_each_cpu(|| {
        for (address, convention, results, problem) in [
            (0, Convention::Words, vec![], "no address"),
            (1, Convention::Words, vec![Storage::I64; MAX_CALL_WORDS + 1], "too many words"),
            (1, Convention::Words, vec![Storage::F32], "cannot be narrow"),
            (1, Convention::SystemV, vec![Storage::I64; 3], "more results than C can return"),
        ] {
            let (mut descrs, arguments) = (Descrs::default(), Vec::new());
            descrs.call(CallDescr::new("callee", address, convention, arguments, results, Effects::Pure));
            let trace = parse("v0 = input; c1 = call callee []; finish 1, v0", &descrs);
            assert_refused(&trace, &descrs, entry(0), "call", problem);
            assert_refused(&trace, &Descrs::default(), entry(0), "call", "no call descr");
        }
    });
}

#[test]
fn a_trace_must_fit_its_gap_and_its_target() {
    on_each_cpu(|| {
        let (descrs, code) = (Descrs::default(), CodeId(0));
        compile(entry(0), "v0 = input; label [v0]; guard_true 1 [_, 0.5]; finish 1, v0");
        let unlabelled = compile(entry(1), "v0 = input; finish 1, v0");
        let trace = parse("v0 = input; finish 1, v0", &descrs);
        for (code, guard) in [(code, 1), (code, u32::MAX), (unlabelled, 0), (CodeId(2), 0), (CodeId(u32::MAX), 0)] {
            assert_refused(&trace, &descrs, Gap::Exit(ExitId { code, guard }), "input", "no such gap");
        }
        assert_refused(&trace, &descrs, entry(2), "input", "no such gap");
        assert_refused(&trace, &descrs, Gap::Exit(FIRST_EXIT), "input", "the inputs differ");
        for jump in ["0 []", "0 [1]", "0 [v0, v0]", "1 [v0]"] {
            let trace = parse(&format!("v0 = input; jump_to_label {jump}"), &descrs);
            assert_refused(&trace, &descrs, entry(1), "jump_to_label", "no such trace has a label");
        }
    });
}

#[test]
fn unknown_ids_change_nothing() {
    on_each_cpu(|| {
        let cpu = machine::cpu();
        compile(entry(0), "v0 = input; guard_not_invalidated []; finish 1, v0");
        for unknown in [2, u32::MAX] {
            cpu.clear_entry(EntryId(unknown));
            cpu.invalidate(CodeId(unknown));
            assert!(!cpu.free_entry(EntryId(unknown)));
            assert_eq!(cpu.disassemble(CodeId(unknown)), None);
            // SAFETY: nothing is running.
            assert!(!unsafe { cpu.free(CodeId(unknown)) });
        }
        assert_eq!(cpu.new_entry(MAX_ARGUMENTS + 1), None);
        assert_eq!(cpu.take_values(&mut Vec::new()), None);
        assert_eq!(run(5), finished(5));
    });
}

#[test]
fn what_text_cannot_express_is_refused_too() {
    let (descrs, mut trace) = (World::new().descrs, Trace::default());
    assert_eq!(trace.verify(&descrs).unwrap_err().problem, "the trace is empty");
    trace.push(Inst::new(Op::Not, &[Ref::instruction(0)]));
    let error = trace.verify(&descrs).unwrap_err().to_string();
    assert!(error.starts_with("instruction 0, `not`: an operand is not defined before it"), "{error}");
}
