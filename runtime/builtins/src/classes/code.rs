//! What a code object tells of itself. Invariant: an offset into it counts two for an instruction, as CPython's do.

use super::address;
use sidewinder_compiler::{CodeUnit, Position, Reg, UnitKind};
use sidewinder_core::prelude::*;

pub(super) const ITERABLE_COROUTINE: i64 = 0x100;

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Type::Code.class();
    class.define(cx, definitions![co_name, co_qualname, co_filename, co_firstlineno, co_flags, co_positions]);
    class.define(cx, definitions![co_argcount, co_posonlyargcount, co_kwonlyargcount, code_repr]);
    class.define(cx, definitions![co_varnames, co_cellvars, co_freevars, co_nlocals, co_names]);
    class.define(cx, definitions![co_lines, co_lnotab, co_consts, co_code, co_stacksize, co_linetable]);
    class.define(cx, definitions![co_exceptiontable, co_branches, variable_name, is_equal, hash]);
}

#[builtin(getter)]
fn co_name(this: Code) -> Str {
    this.name()
}

#[builtin(getter)]
fn co_qualname(this: Code) -> Str {
    this.qualified_name()
}

#[builtin(getter)]
fn co_filename(this: Code) -> Str {
    Str::from_text(&this.unit().get().filename)
}

#[builtin(getter)]
fn co_firstlineno(this: Code) -> i64 {
    this.unit().get().first_line.into()
}

#[builtin(getter)]
fn co_argcount(this: Code) -> i64 {
    // A class body takes its namespace as an argument, which is no business of the program's.
    if this.unit().get().kind == UnitKind::Class { 0 } else { this.unit().get().positional_count.into() }
}

#[builtin(getter)]
fn co_posonlyargcount(this: Code) -> i64 {
    this.unit().get().positional_only_count.into()
}

#[builtin(getter)]
fn co_kwonlyargcount(this: Code) -> i64 {
    this.unit().get().keyword_only_count.into()
}

/// The distinct names of the locals whose registers are `wanted`.
fn variable_names(unit: &CodeUnit, wanted: impl Fn(Reg) -> bool) -> Tuple {
    let mut seen = std::collections::HashSet::new();
    let chosen = unit.local_names.iter().zip(1..).filter(|&(name, register)| wanted(register) && seen.insert(name));
    strings(chosen.map(|(name, _)| name))
}

fn strings<'a>(texts: impl Iterator<Item = &'a String>) -> Tuple {
    Tuple::new(&texts.map(|text| Str::interned(text).value()).collect::<Vec<_>>())
}

#[builtin(getter)]
fn co_varnames(this: Code) -> Tuple {
    let unit = this.unit().get().clone();
    let cells = unit.cells();
    variable_names(&unit, |register| {
        unit.kind != UnitKind::Class && (register <= unit.parameter_count() || !cells.contains(&register))
    })
}

#[builtin(getter)]
fn co_cellvars(this: Code) -> Tuple {
    let unit = this.unit().get().clone();
    let cells = unit.cells();
    variable_names(&unit, |register| cells.contains(&register) && !unit.free_variables.contains(&register))
}

#[builtin(getter)]
fn co_freevars(this: Code) -> Tuple {
    let unit = this.unit().get().clone();
    variable_names(&unit, |register| unit.free_variables.contains(&register))
}

#[builtin(getter)]
fn co_nlocals(this: Code) -> usize {
    co_varnames(this).len()
}

#[builtin(getter)]
fn co_names(this: Code) -> Tuple {
    strings(this.unit().get().names.iter())
}

/// Its values are those of `inspect`'s `CO_*` constants.
#[builtin(getter)]
fn co_flags(this: Code) -> i64 {
    let unit = this.unit().get().clone();
    let is_function = !matches!(unit.kind, UnitKind::Module | UnitKind::Class);
    let flags = [
        (0x1 | 0x2, is_function),
        (0x4, unit.has_varargs),
        (0x8, unit.has_varkeywords),
        (0x10, is_function && unit.qualified_name.contains("<locals>")),
        (0x20, unit.kind == UnitKind::Generator),
        (0x80, unit.kind == UnitKind::Coroutine),
        (ITERABLE_COROUTINE, unit.is_awaitable),
        (0x200, unit.kind == UnitKind::AsyncGenerator),
        (crate::language::FUTURE_ANNOTATIONS, unit.annotations_are_text),
        (0x400_0000, unit.doc.is_some()),
        (
            0x800_0000,
            is_function && unit.qualified_name.rsplit('.').nth(1).is_some_and(|outer| !outer.starts_with('<')),
        ),
    ];
    flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum()
}

#[builtin]
fn co_positions(cx: Cx, this: Code) -> Result<Value> {
    let numbers = |at: &Position| [at.line, at.end_line, at.column, at.end_column].map(|n| from_i64(n.into()));
    let all: Vec<Value> = this.unit().get().positions.iter().map(|at| Tuple::new(&numbers(at)).value()).collect();
    iterate(cx, Tuple::new(&all).value())
}

#[builtin]
fn co_lines(cx: Cx, this: Code) -> Result<Value> {
    let (unit, mut end) = (this.unit().get().clone(), 0);
    let runs = unit.positions.chunk_by(|one, next| one.line == next.line).map(|run| {
        end += run.len() * 2;
        Tuple::new(&[end - run.len() * 2, end, run[0].line as usize].map(from_length)).value()
    });
    let all: Vec<Value> = runs.collect();
    iterate(cx, Tuple::new(&all).value())
}

#[builtin(getter)]
fn co_consts(this: Code) -> Result<Tuple> {
    Ok(Tuple::new(&this.all_constants()))
}

/// Tools read it as CPython's bytecode, so it has what means nothing there: a `RESUME`, and then a `NOP` for each instruction.
#[builtin(getter)]
fn co_code(this: Code) -> Bytes {
    const RESUME: [u8; 2] = [128, 0];
    const NOP: [u8; 2] = [27, 0];
    Bytes::new(&[RESUME.to_vec(), NOP.repeat(this.unit().get().instructions.len() - 1)].concat())
}

/// Its temporaries.
#[builtin(getter)]
fn co_stacksize(this: Code) -> i64 {
    (this.unit().get().register_count - this.unit().get().free_variables.end).into()
}

/// Pairs of a step in offset and a signed step in line.
#[builtin(getter)]
fn co_lnotab(this: Code) -> Bytes {
    let unit = this.unit().get().clone();
    let (mut table, mut offset, mut line) = (Vec::new(), 0_i64, i64::from(unit.first_line));
    for (at, position) in (0..).step_by(2).zip(&unit.positions) {
        while line != i64::from(position.line) {
            let offset_step = (at - offset).min(u8::MAX.into());
            let line_step = if offset + offset_step < at { 0 } else { i64::from(position.line) - line };
            let line_step = line_step.clamp(i8::MIN.into(), i8::MAX.into());
            table.extend([offset_step as u8, line_step as u8]);
            (offset, line) = (offset + offset_step, line + line_step);
        }
    }
    Bytes::new(&table)
}

/// `co_code` has no handlers, no jumps and no table of CPython's.
#[builtin(getter)]
fn co_exceptiontable(_code: Code) -> Bytes {
    Bytes::new(&[])
}

#[builtin(getter)]
fn co_linetable(code: Code) -> Bytes {
    co_exceptiontable(code)
}

/// The offset of each conditional jump, and those of its two ways on.
#[builtin]
fn co_branches(cx: Cx, this: Code) -> Result<Value> {
    let unit = this.unit().get().clone();
    let branches = unit.instructions.iter().enumerate().filter_map(|(pc, instruction)| {
        let target = instruction.target().filter(|_| instruction.falls_through())?;
        Some(Tuple::new(&[pc, pc + 1, target as usize].map(|pc| from_length(pc * 2))).value())
    });
    let all: Vec<Value> = branches.collect();
    iterate(cx, Tuple::new(&all).value())
}

#[builtin(name = "_varname_from_oparg")]
fn variable_name(this: Code, index: i64) -> Result<Str> {
    let name = this.unit().get().local_names.get(index as usize).map(|name| Str::interned(name));
    name.ok_or_else(|| Type::IndexError.error("tuple index out of range"))
}

#[builtin(name = "__eq__")]
fn is_equal(this: Code, other: Value) -> Value {
    Code::of(other).map_or(NOT_IMPLEMENTED, |other| from_bool(this.unit().get().is_like(other.unit().get())))
}

#[builtin(name = "__hash__")]
fn hash(this: Code) -> i64 {
    this.name().hash() >> 1 ^ co_firstlineno(this)
}

#[builtin(name = "__repr__")]
fn code_repr(this: Code) -> Str {
    let (file, line) = (co_filename(this), co_firstlineno(this));
    format!("<code object {} at {}, file \"{file}\", line {line}>", this.name(), address(this.value())).into()
}
