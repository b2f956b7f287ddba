//! `compile`, `eval` and `exec`. Invariant: code is linked to one dict of globals, so running it in another links its
//! unit again.

use super::locals;
use crate::{copy_bytes, syntax_error};
use sidewinder_compiler::{CodeUnit, Mode, UnitKind, decode_source};
use sidewinder_core::prelude::*;
use std::sync::Arc;

/// The flags of `compile` that are accepted: those of `__future__` features that are always on.
const HARMLESS_FLAGS: i64 = 0x10 | 0x2_0000 | 0x4_0000 | 0x8_0000 | 0x10_0000 | 0x20_0000 | 0x80_0000;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, definitions![compile, eval, exec]);
}

fn compile_source(source: Value, filename: Str, mode: Mode, complaint: &str) -> Result<Arc<CodeUnit>> {
    let name = filename.to_string();
    let text = if let Some(text) = Str::of(source) {
        text.to_string()
    } else {
        let bytes = copy_bytes(source).map_err(|_| Type::TypeError.error(complaint))?;
        decode_source(&bytes, &name).map_err(|error| syntax_error(error, filename, &String::from_utf8_lossy(&bytes)))?
    };
    let text = if mode == Mode::Expression { text.trim_start_matches([' ', '\t']) } else { &text };
    sidewinder_compiler::compile(text, &name, mode).map_err(|error| syntax_error(error, filename, text))
}

#[builtin]
fn compile(
    #[named] source: Value,
    #[named] filename: Str,
    #[named] mode: Str,
    #[named] flags: Option<i64>,
    #[named] dont_inherit: Option<bool>,
    #[named] optimize: Option<i64>,
) -> Result<Code> {
    _ = dont_inherit;
    let mode = match mode.to_string().as_str() {
        "exec" => Mode::Module,
        "eval" => Mode::Expression,
        "single" => return Err(unsupported("compile() in mode 'single'")),
        _ => return Err(Type::ValueError.error("compile() mode must be 'exec', 'eval' or 'single'")),
    };
    if flags.unwrap_or(0) & !HARMLESS_FLAGS != 0 || optimize.unwrap_or(0) > 0 {
        return Err(unsupported("compile() with flags or optimization"));
    }
    let complaint = "compile() arg 1 must be a string, bytes or AST object";
    Code::link(&compile_source(source, filename, mode, complaint)?, Dict::empty())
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
    link(builtin, source, globals, namespace != globals.value())?.evaluate(cx, namespace)
}

fn wrong_globals(builtin: &str, given: Value) -> Exception {
    match class_of(given).special(Name::GetItem) {
        _ if builtin == "exec" => Type::TypeError.error_about("exec() globals must be a dict, not {}", given),
        Some(_) => Type::TypeError.error("globals must be a real dict; try eval(expr, {}, mapping)"),
        None => Type::TypeError.error("globals must be a dict"),
    }
}

fn link(builtin: &str, source: Value, globals: Dict, has_own_namespace: bool) -> Result<Code> {
    let unit = match Code::of(source) {
        Some(code) if code.unit().get().kind == UnitKind::Module => code.unit().get().clone(),
        Some(_) => return Err(unsupported(format!("{builtin}() of the code of a function or class"))),
        None => {
            let mode = if builtin == "eval" { Mode::Expression } else { Mode::Module };
            let complaint = format!("{builtin}() arg 1 must be a string, bytes or code object");
            compile_source(source, Str::interned("<string>"), mode, &complaint)?
        }
    };
    Code::link(&if has_own_namespace { Arc::new(unit.with_own_namespace()) } else { unit }, globals)
}
