//! `code.replace`. Invariant: the copy differs only in what its instructions do not depend on: names, lines and constants.

use super::code::ITERABLE_COROUTINE;
use crate::language::to_constant;
use sidewinder_compiler::{Child, CodeUnit, Instruction};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    Type::Code.class().define(cx, definitions![replace, copy_replacing, new]);
}

#[builtin(static_method, name = "__new__")]
fn new(_class: Class, _fields: Args) -> Result<()> {
    Err(unsupported("making a code object from CPython's bytecode"))
}

#[builtin(name = "__replace__")]
fn copy_replacing(cx: Cx, this: Code, changes: Keywords) -> Result<Code> {
    replace(cx, this, changes)
}

#[builtin]
fn replace(cx: Cx, this: Code, changes: Keywords) -> Result<Code> {
    let mut changed: Vec<(Str, Value, Value)> = Vec::new();
    for (name, new) in changes.to_vec() {
        let found = find_attribute(cx, this.value(), name.intern())?;
        let Some(old) = found.filter(|_| name.to_string().starts_with("co_")) else {
            return Err(Type::TypeError.error(format!("replace() got an unexpected keyword argument '{name}'")));
        };
        if !class_of(new).is_subclass(class_of(old)) {
            let (wanted, given) = (type_name(old), type_name(new));
            return Err(Type::TypeError.error(format!("replace() argument '{name}' must be {wanted}, not {given}")));
        } else if name.is("co_consts") || !equal(cx, old, new)? {
            changed.push((name, old, new));
        }
    }
    let mut unit = CodeUnit::clone(this.unit().get());
    changed.into_iter().try_for_each(|(name, old, new)| change(&mut unit, &name.to_string(), old, new))?;
    Ok(Code::link(&unit.into(), this.globals()))
}

fn change(unit: &mut CodeUnit, field: &str, old: Value, new: Value) -> Result<()> {
    let refused = || unsupported(format!("this change to a code object's {field}"));
    let text = |value| Str::of(value).map(|text| text.to_string()).ok_or_else(refused);
    let number = |value: Value| value.int().ok_or_else(refused);
    let pairs = || {
        let (old, new) =
            Tuple::of(old).zip(Tuple::of(new)).filter(|(old, new)| old.len() == new.len()).ok_or_else(refused)?;
        Result::Ok(old.items().iter().copied().zip(new.items().iter().copied()).collect::<Vec<_>>())
    };
    match field {
        "co_name" => unit.name = text(new)?,
        "co_qualname" => unit.qualified_name = text(new)?,
        "co_filename" => unit.filename = text(new)?.into(),
        "co_firstlineno" => move_to_line(unit, number(new)?)?,
        "co_flags" if number(new)? ^ number(old)? == ITERABLE_COROUTINE => unit.is_awaitable ^= true,
        "co_names" => unit.names = pairs()?.into_iter().map(|(_, new)| text(new)).collect::<Result<_>>()?,
        "co_varnames" | "co_cellvars" | "co_freevars" => {
            let renamed: Vec<_> =
                pairs()?.into_iter().map(|(old, new)| Ok((text(old)?, text(new)?))).collect::<Result<_>>()?;
            for name in &mut unit.local_names {
                renamed.iter().find(|(old, _)| old == name).into_iter().for_each(|(_, new)| name.clone_from(new));
            }
        }
        "co_consts" => change_constants(unit, &pairs()?).ok_or_else(refused)?,
        _ => return Err(refused()),
    }
    Ok(())
}

/// `pairs` has each of `Code::all_constants`, and what is to take its place.
fn change_constants(unit: &mut CodeUnit, pairs: &[(Value, Value)]) -> Option<()> {
    let (rest, children) = pairs.split_at(pairs.len() - unit.children.len());
    let (rest, constants) = rest.split_at(rest.len() - unit.constants.len());
    let (doc, small_ints) = rest.split_at(usize::from(unit.doc.is_some()));
    unit.doc = doc.first().and_then(|&(_, new)| Some(Str::of(new)?.to_codes()));
    for (child, &(_, new)) in unit.children.iter_mut().zip(children) {
        let new = Code::of(new)?.unit().get().clone();
        let fits = (new.kind, new.free_variables.len()) == (child.unit().kind, child.unit().free_variables.len());
        *child = fits.then(|| Child::compiled(new))?;
    }
    for (index, &(old, new)) in constants.iter().enumerate().filter(|(_, (old, new))| old != new) {
        unit.constants[index] = to_constant(new, 0).ok().filter(|_| may_change(unit, index, old, new))?;
    }
    for instruction in &mut unit.instructions {
        if let Instruction::LoadInt { dst, value } = *instruction
            && let Some(&(_, new)) = small_ints.iter().find(|&&(old, new)| old == Value::from_i32(value) && old != new)
        {
            *instruction = Instruction::LoadConstant { dst, index: unit.constants.len() as u32 };
            unit.constants.push(to_constant(new, 0).ok()?);
        }
    }
    Some(())
}

/// Instructions trust the names of keywords, a tuple of defaults, and the parts of an f-string.
fn may_change(unit: &CodeUnit, index: usize, old: Value, new: Value) -> bool {
    let trusts = |instruction: &Instruction| match *instruction {
        Instruction::CallWithKeywords { names, .. } => names as usize == index,
        Instruction::SetFunctionPart { .. } => Tuple::of(old).is_some() && Tuple::of(new).is_none(),
        Instruction::FormatWithSpec { .. } | Instruction::BuildString { .. } => {
            Str::of(old).is_some() && Str::of(new).is_none()
        }
        _ => false,
    };
    !unit.instructions.iter().any(trusts)
}

fn move_to_line(unit: &mut CodeUnit, line: i64) -> Result<()> {
    let line = u32::try_from(line).map_err(|_| Type::ValueError.error("co_firstlineno must be a positive integer"))?;
    let former = std::mem::replace(&mut unit.first_line, line);
    for at in &mut unit.positions {
        [at.line, at.end_line] = [at.line, at.end_line].map(|old| old.saturating_sub(former).saturating_add(line));
    }
    Ok(())
}
