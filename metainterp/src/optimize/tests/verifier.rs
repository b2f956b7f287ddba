//! The verifier must name each kind of damage.

#![cfg(debug_assertions)]

use super::files::record;
use super::world::{for_each_seed, world};
use crate::optimize::Optimizer;
use crate::optimize::facts::Role;
use crate::optimize::peel::Loop;
use sidewinder_backend::{Inst, Op, Ref, Type};
use std::panic::{AssertUnwindSafe, catch_unwind};

const LOOP: &str = "
    v0 = stack_load 0
    i1 = is_int v0
    guard_true i1 []
    v2 = new @Node, 0
    v3 = new @Node, 0
    store v2, v3, Node.left
    store v3, v0, Node.left
    c4 = call writes [v0, 0]
    i5 = result c4, 0
    i6 = int_eq i5, 0
    guard_true i6 [v2]
    jump []";

fn last(optimizer: &Optimizer, op: Op) -> usize {
    optimizer.trace.insts.iter().rposition(|inst| inst.op == op).unwrap()
}

fn set_operand(optimizer: &mut Optimizer, op: Op, source: Op) {
    let (index, source) = (last(optimizer, op), Ref::instruction(last(optimizer, source)));
    optimizer.trace.insts[index].operands_mut()[0] = source;
}

fn peeled(optimizer: &mut Optimizer) -> &mut Loop {
    optimizer.peeled.as_mut().unwrap()
}

type Damage = fn(&mut Optimizer);

const CASES: &[(Damage, &str)] = &[
    (|o| set_operand(o, Op::IsInt, Op::IntEq), "1 of the trace, `is_int`: an operand is not defined before it"),
    (|o| set_operand(o, Op::IntEq, Op::StackLoad), "`int_eq`: an operand has the wrong type"),
    (|o| o.trace.insts[1].ty = Type::Float, "`is_int`: its result has the wrong type"),
    (|o| _ = o.emit_with_list(Inst::new(Op::Call, &[]).with_call(world().calls.pure), &[]), "its arguments differ"),
    (|o| _ = o.emit(Inst::new(Op::KeepAlive, &[Ref::instruction(last(o, Op::New))])), "an operand is virtual"),
    (|o| o.facts[0].role = Role::Placeholder(0), "only `new` names a virtual object"),
    (|o| o.facts[2].role = Role::Ordinary, "`guard_true`: it has no snapshot"),
    (|o| _ = o.snapshots[1].virtuals.pop(), "its snapshot lacks a virtual object"),
    (|o| o.snapshots[0].state.values.push(Ref::instruction(5)), "a value that is not defined before it"),
    (|o| o.snapshots[1].state.slots.push((0, Ref::instruction(1))), "a value of the wrong type"),
    (|o| peeled(o).body.facts[0].role = Role::Ordinary, "of the body, `is_int`: it is hoisted, and an operand is not"),
    (|o| peeled(o).body.snapshots.clear(), "of the body, `guard_true`: it has no snapshot"),
    (|o| peeled(o).header.trace.insts[2] = Inst::new(Op::KeepAlive, &[Ref::instruction(0)]), "it has an effect"),
    (|o| peeled(o).next.clear(), "0 of the header, `stack_load`: a turn ends with no real value"),
    (|o| peeled(o).first[0] = Ref::instruction(3), "a turn ends with no real value"),
];

#[test]
fn the_verifier_names_the_pass_the_instruction_and_the_damage() {
    for_each_seed(0..CASES.len() as u64, |number| {
        let ((damage, expected), mut optimizer) = (CASES[number as usize], record(LOOP));
        optimizer.verify("recording");
        damage(&mut optimizer);
        let panic = catch_unwind(AssertUnwindSafe(|| optimizer.verify("damaging"))).expect_err(expected);
        let message = panic.downcast::<String>().unwrap();
        assert!(message.starts_with("after damaging, instruction ") && message.contains(expected), "{message}");
    });
}
