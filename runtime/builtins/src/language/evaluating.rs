//! `eval` and `exec`. Invariant: code is linked to one dict of globals, so running it in another links its
//! unit again.

use super::compiling::{compile_string, inherited_options};
use super::locals;
use sidewinder_compiler::{Mode, Options, UnitKind};
use sidewinder_core::prelude::*;
use std::sync::Arc;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, definitions![eval, exec]);
}

#[builtin]
fn eval(cx: Cx, source: Value, #[named] globals: Option<Value>, #[named] locals_: Option<Value>) -> Result<Value> {
    run(cx, "eval", source, globals, locals_)
}

#[builtin]
fn exec(cx: Cx, source: Value, #[named] globals: Option<Value>, #[named] locals_: Option<Value>) -> Result<()> {
    run(cx, "exec", source, globals, locals_).map(drop)
}

#[collects]
fn run(
    cx: Cx,
    builtin: &'static str,
    source: Value,
    globals: Option<Value>,
    namespace: Option<Value>,
) -> Result<Value> {
    let (given, namespace) = (globals.filter(|&given| given != NONE), namespace.filter(|&given| given != NONE));
    let globals = match given {
        Some(given) => Dict::of(given).ok_or_else(|| wrong_globals(builtin, given))?,
        None => {
            Code::running(cx).ok_or_else(|| Type::SystemError.error("globals and locals cannot be NULL"))?.globals()
        }
    };
    let namespace = match namespace.or(given) {
        Some(namespace) => namespace,
        None => locals(cx)?,
    };
    if class_of(namespace).special(Name::GetItem).is_none() {
        let complaint =
            if builtin == "eval" { "locals must be a mapping" } else { "locals must be a mapping or None, not {}" };
        return Err(Type::TypeError.error_about(complaint, namespace));
    }
    let key = Name::Builtins.str();
    if globals.get_name(key).is_none() {
        globals.insert_name(cx, key, vm().builtins().value());
    }
    let options = if Code::of(source).is_some() { Options::default() } else { inherited_options(cx) };
    link(builtin, source, options, globals, namespace != globals.value())?.evaluate(cx, namespace)
}

fn wrong_globals(builtin: &str, given: Value) -> Exception {
    match class_of(given).special(Name::GetItem) {
        _ if builtin == "exec" => Type::TypeError.error_about("exec() globals must be a dict, not {}", given),
        Some(_) => Type::TypeError.error("globals must be a real dict; try eval(expr, {}, mapping)"),
        None => Type::TypeError.error("globals must be a dict"),
    }
}

fn link(builtin: &str, source: Value, options: Options, globals: Dict, has_own_namespace: bool) -> Result<Code> {
    let unit = match Code::of(source) {
        Some(code) if code.unit().get().kind == UnitKind::Module => code.unit().get().clone(),
        Some(_) => return Err(unsupported(format!("{builtin}() of the code of a function or class"))),
        None => {
            let mode = if builtin == "eval" { Mode::Expression } else { Mode::Module };
            let complaint = format!("{builtin}() arg 1 must be a string, bytes or code object");
            compile_string(source, mode, options, &complaint)?
        }
    };
    Code::link(&if has_own_namespace { Arc::new(unit.with_own_namespace()) } else { unit }, globals)
}
