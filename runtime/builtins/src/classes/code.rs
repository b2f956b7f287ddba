//! What a code object tells of itself. Invariant: an offset into it counts two for an instruction, as CPython's do.

use super::address;
use sidewinder_compiler::{CodeUnit, Position, Reg, UnitKind};
use sidewinder_core::prelude::*;

const ITERABLE_COROUTINE: i64 = 0x100;

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Type::Code.class();
    class.define(cx, definitions![co_name, co_qualname, co_filename, co_firstlineno, co_flags, co_positions]);
    class.define(cx, definitions![co_argcount, co_posonlyargcount, co_kwonlyargcount, code_repr]);
    class.define(cx, definitions![co_varnames, co_cellvars, co_freevars, co_nlocals, co_names]);
    class.define(cx, definitions![co_lines, replace]);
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
    this.unit().get().positional_count.into()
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

#[builtin]
fn replace(this: Code, changes: Keywords) -> Result<Code> {
    let mut unit = CodeUnit::clone(this.unit().get());
    for (name, value) in changes.to_vec() {
        let wrong = |expected| {
            let message = format!("replace() argument '{name}' must be {expected}, not {}", type_name(value));
            Type::TypeError.error(message)
        };
        let text = || Str::of(value).map(|text| text.to_string()).ok_or_else(|| wrong("str"));
        let number = || value.int().ok_or_else(|| wrong("int"));
        match name.to_string().as_str() {
            "co_name" => unit.name = text()?,
            "co_qualname" => unit.qualified_name = text()?,
            "co_filename" => unit.filename = text()?.into(),
            "co_firstlineno" => move_to_line(&mut unit, number()?)?,
            "co_flags" if (number()? ^ co_flags(this)) & !ITERABLE_COROUTINE == 0 => {
                unit.is_awaitable = number()? & ITERABLE_COROUTINE != 0;
            }
            other if other.starts_with("co_") => return Err(unsupported(format!("replacing a code object's {other}"))),
            other => {
                return Err(Type::TypeError.error(format!("replace() got an unexpected keyword argument '{other}'")));
            }
        }
    }
    Code::link(&unit.into(), this.globals())
}

fn move_to_line(unit: &mut CodeUnit, line: i64) -> Result<()> {
    let line = u32::try_from(line).map_err(|_| Type::ValueError.error("co_firstlineno must be a positive integer"))?;
    let former = std::mem::replace(&mut unit.first_line, line);
    for at in &mut unit.positions {
        [at.line, at.end_line] = [at.line, at.end_line].map(|old| old.saturating_sub(former).saturating_add(line));
    }
    Ok(())
}

#[builtin(name = "__repr__")]
fn code_repr(this: Code) -> Str {
    let (file, line) = (co_filename(this), co_firstlineno(this));
    format!("<code object {} at {}, file \"{file}\", line {line}>", this.name(), address(this.value())).into()
}
