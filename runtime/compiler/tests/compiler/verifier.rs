//! Checks the structure of a unit. It shares the table of effects with the compiler, but none of its analyses.

use std::collections::BTreeSet;
use std::sync::Arc;

use sidewinder_compiler::{CodeUnit, Instruction, Mode, Pc, Reg, compile};

/// The first problem in `unit` or its descendants.
pub fn verify(unit: &CodeUnit) -> Result<(), String> {
    let fail = |pc: Pc, problem: String| Err(format!("{} at {pc}: {problem}", unit.qualified_name));
    let length = unit.instructions.len() as Pc;
    assert_eq!(unit.positions.len(), unit.instructions.len());
    for (pc, &instruction) in (0..).zip(&unit.instructions) {
        let effects = instruction.effects();
        if let Some(register) = effects.reads().chain(effects.writes()).find(|&it| it >= unit.register_count) {
            return fail(pc, format!("register {register} is outside the frame"));
        }
        if successors(unit, pc).any(|next| next >= length) {
            return fail(pc, "leaves the code".into());
        }
        let is_loop = matches!(instruction, Instruction::Loop { .. });
        if instruction.target().is_some_and(|target| (target <= pc) != is_loop)
            || unit.handler(pc).is_some_and(|it| it.target <= pc)
        {
            return fail(pc, "jumps in the wrong direction".into());
        }
    }
    for (pc, filled) in (0..).zip(surely_filled(unit)) {
        let Some(filled) = filled else { return fail(pc, "is unreachable".into()) };
        let instruction = unit.instructions[pc as usize];
        let accepts_empty = matches!(instruction, Instruction::CheckBound { .. } | Instruction::MakeCell { .. });
        for register in instruction.effects().reads().filter(|_| !accepts_empty) {
            if !filled.contains(&register) {
                return fail(pc, format!("reads register {register}, which may be unwritten"));
            }
            if !unit.is_live(pc, register) {
                return fail(pc, format!("reads register {register}, which is dead"));
            }
        }
        let mut temporaries = unit.free_variables.end..unit.register_count;
        if let Some(register) = temporaries.find(|&it| unit.is_live(pc, it) && !filled.contains(&it)) {
            return fail(pc, format!("register {register} is live but may be unwritten"));
        }
    }
    unit.children.iter().try_for_each(|child| verify(child.unit()))
}

fn successors(unit: &CodeUnit, pc: Pc) -> impl Iterator<Item = Pc> {
    let instruction = unit.instructions[pc as usize];
    [instruction.falls_through().then_some(pc + 1), instruction.target(), unit.handler(pc).map(|it| it.target)]
        .into_iter()
        .flatten()
}

/// The registers that every path to each instruction has filled.
fn surely_filled(unit: &CodeUnit) -> Vec<Option<BTreeSet<Reg>>> {
    let mut states: Vec<Option<BTreeSet<Reg>>> = vec![None; unit.instructions.len()];
    let mut pending = vec![(0, BTreeSet::from_iter(0..=unit.parameter_count()))];
    while let Some((pc, mut filled)) = pending.pop() {
        match &states[pc as usize] {
            Some(known) if known.is_subset(&filled) => continue,
            Some(known) => filled.retain(|register| known.contains(register)),
            None => {}
        }
        states[pc as usize] = Some(filled.clone());
        let instruction = unit.instructions[pc as usize];
        pending.extend(instruction.target().map(|target| (target, filled.clone())));
        pending.extend(unit.handler(pc).map(|it| (it.target, filled.iter().copied().chain([it.exception]).collect())));
        match instruction {
            Instruction::Clear { local } => filled.retain(|&register| register != local),
            Instruction::CheckBound { local } => filled.extend([local]),
            _ => filled.extend(instruction.effects().writes()),
        }
        pending.extend(instruction.falls_through().then_some((pc + 1, filled)));
    }
    states
}

#[test]
fn broken_units_are_rejected() {
    let problem = |first: Instruction| {
        let mut unit = Arc::into_inner(compile("a + b", "test.py", Mode::Expression).unwrap()).unwrap();
        unit.instructions[0] = first;
        verify(&unit).unwrap_err()
    };
    assert_eq!(problem(Instruction::LoadInt { dst: 9, value: 0 }), "<module> at 0: register 9 is outside the frame");
    assert_eq!(problem(Instruction::Jump { target: 9 }), "<module> at 0: leaves the code");
    assert_eq!(problem(Instruction::Jump { target: 0 }), "<module> at 0: jumps in the wrong direction");
    assert_eq!(problem(Instruction::Loop { target: 1 }), "<module> at 0: jumps in the wrong direction");
    assert_eq!(problem(Instruction::RaiseHandled), "<module> at 1: is unreachable");
    assert_eq!(problem(Instruction::Not { dst: 1, src: 2 }), "<module> at 0: reads register 2, which may be unwritten");
    assert_eq!(
        problem(Instruction::LoadInt { dst: 2, value: 0 }),
        "<module> at 0: register 1 is live but may be unwritten"
    );
}
