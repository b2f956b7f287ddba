//! Both CPUs refuse a broken trace, and name the instruction.

use crate::machine::{self, Backend};
use crate::world::World;
use sidewinder_backend::{EntryId, Gap, Inst, Op, Ref, Trace};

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
    ("jump_to_trace 1 [v0]", "jump_to_trace", "no such entry"),
    ("label []; finish 1, v0", "finish", "not carried by the label"),
    ("label [v0, v0]; finish 1, v0", "label", "one value twice"),
    ("label [v0, 1]; finish 1, v0", "label", "a constant"),
    ("label [v0]; label [v0]; finish 1, v0", "label", "at most one label"),
    ("jump [v0]", "jump", "there is no label"),
    ("label [v0]; jump [1]", "jump", "differ from the label's"),
];

#[test]
fn broken_traces_are_refused() {
    let descrs = World::new().descrs;
    for backend in [Backend::Reference, Backend::X64] {
        machine::start(backend, vec![1]);
        for (body, op, problem) in BROKEN {
            let trace = Trace::parse(&format!("v0 = input\n{}", body.replace(';', "\n")), &descrs).unwrap();
            let error = machine::cpu().compile(&trace, &descrs, Gap::Entry(EntryId(0))).expect_err(body).to_string();
            assert!(error.contains(&format!("`{op}`")) && error.contains(problem), "{backend:?}: {body}: {error}");
        }
    }
}

#[test]
fn what_text_cannot_express_is_refused_too() {
    let (descrs, mut trace) = (World::new().descrs, Trace::default());
    assert_eq!(trace.verify(&descrs).unwrap_err().problem, "the trace is empty");
    trace.push(Inst::new(Op::Not, &[Ref::instruction(0)]));
    let error = trace.verify(&descrs).unwrap_err().to_string();
    assert!(error.starts_with("instruction 0, `not`: an operand is not defined before it"), "{error}");
}
