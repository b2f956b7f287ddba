//! Globals, the names of a class body, and cells.

use super::Registers;
use crate::prelude::*;
use sidewinder_compiler::{CONTEXT, Reg};

#[traced]
#[inline(always)]
pub(super) fn load_global(cx: Cx, code: Code, name: u32) -> Result<Value> {
    if let Some(value) = non_null(code.binding(name, false).get()) {
        return Ok(value);
    }
    if let Some(value) = non_null(code.binding(name, true).get()) {
        Ok(value)
    } else {
        load_by_subscript(cx, code, name)
    }
}

/// The globals may be an instance of a subclass of `dict`, which has its own idea of what is in it.
#[residual]
#[cold]
#[inline(never)]
fn load_by_subscript(cx: Cx, code: Code, name: u32) -> Result<Value> {
    match find_name(cx, code.globals().value(), code.name_at(name))? {
        Some(value) => Ok(value),
        None => find_builtin(cx, code, code.name_at(name))?.ok_or_else(|| undefined(code.name_at(name))),
    }
}

#[collects]
pub(super) fn find_builtin(cx: Cx, code: Code, name: Str) -> Result<Option<Value>> {
    let own = if code.builtins().length() == 0 { code.globals().get_name(Name::Builtins.str()) } else { None };
    let mapping = own.filter(|&own| Module::of(own).is_none()).unwrap_or(code.builtins().value());
    find_name(cx, mapping, name)
}

#[traced]
#[inline(always)]
pub(super) fn store_global(cx: Cx, code: Code, name: u32, value: Value) {
    if !code.binding(name, false).try_set(value) {
        code.globals().insert_name(cx, code.name_at(name), value);
    }
}

#[residual]
pub(super) fn delete_global(cx: Cx, code: Code, name: u32) -> Result<()> {
    code.globals().remove_name(cx, code.name_at(name)).map(drop).ok_or_else(|| undefined(code.name_at(name)))
}

#[residual]
pub(super) fn load_build_class(cx: Cx, code: Code) -> Result<Value> {
    find_builtin(cx, code, Name::BuildClass.str())?.ok_or_else(|| Type::NameError.error("__build_class__ not found"))
}

#[residual]
pub(crate) fn find_name(cx: Cx, namespace: Value, name: Str) -> Result<Option<Value>> {
    if let Some(dict) = Dict::exactly(namespace) {
        return Ok(dict.get_name(name));
    } else if let Some(scope) = Scope::of(namespace) {
        return scope.load(cx, name).map(Some);
    }
    match get_item(cx, namespace, name.value()) {
        Err(error) if error.is(Type::KeyError) => Ok(None),
        outcome => outcome.map(Some),
    }
}

#[residual]
pub(super) fn delete_name(cx: Cx, namespace: Value, name: Str) -> Result<()> {
    delete_item(cx, namespace, name.value()).map_err(|_| undefined(name))
}

#[residual(writes())]
#[cold]
pub(crate) fn undefined(name: Str) -> Exception {
    Type::NameError.error(format!("name '{name}' is not defined")).with_field("name", name.value())
}

/// `value` is what the local in `register` holds, or its cell.
#[traced]
#[inline(always)]
pub(super) fn bound_variable(code: Code, register: Reg, value: Value) -> Result<Value> {
    if value.is_null() { Err(unbound(code, register)) } else { Ok(value) }
}

#[residual(writes())]
#[cold]
fn unbound(code: Code, register: Reg) -> Exception {
    let name = code.local_name(register.into());
    if code.unit().get().free_variables.contains(&register) {
        return Type::NameError.error(format!(
            "cannot access free variable '{name}' where it is not associated with a value in enclosing scope"
        ));
    }
    Type::UnboundLocalError
        .error(format!("cannot access local variable '{name}' where it is not associated with a value"))
}

#[traced]
#[inline]
pub(super) fn copy_closure(r: Registers, first: Reg, count: u16) {
    let Some(closure) = r.known::<Function>(CONTEXT).closure() else { unreachable!("the compiler gave it one") };
    #[unroll]
    for index in 0..count {
        r.set(first + index, closure.get(index as usize));
    }
}
