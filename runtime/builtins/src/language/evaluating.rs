//! `eval` and `exec`.

use super::compiling::{inherited_options, source_text};
use super::locals;
use crate::syntax_error;
use sidewinder_compiler::{Mode, Options, UnitKind, compile_with};
use sidewinder_core::prelude::*;
use std::sync::Arc;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, definitions![eval, exec]);
}

#[builtin]
fn eval(cx: Cx, source: Value, #[named] globals: Option<Value>, #[named] locals_: Option<Value>) -> Result<Value> {
    run(cx, "eval", source, globals, locals_, None)
}

#[builtin]
fn exec(
    cx: Cx,
    source: Value,
    #[named] globals: Option<Value>,
    #[named] locals_: Option<Value>,
    #[keyword] closure: Option<Value>,
) -> Result<()> {
    run(cx, "exec", source, globals, locals_, present(closure)).map(drop)
}

#[collects]
fn run(
    cx: Cx,
    builtin: &'static str,
    source: Value,
    globals: Option<Value>,
    namespace: Option<Value>,
    closure: Option<Value>,
) -> Result<Value> {
    let (given, namespace) = (present(globals), present(namespace));
    let globals = match given {
        Some(given) => Dict::of(given).ok_or_else(|| wrong_globals(builtin, given))?,
        None => running_globals(cx).ok_or_else(|| Type::SystemError.error("globals and locals cannot be NULL"))?,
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
    let has_own_namespace = namespace != globals.value();
    match Code::of(source) {
        Some(code) if closure.is_some() || code.unit().get().kind != UnitKind::Module => {
            let function = Function::from_code(code.linked_to(globals, false));
            function.set_closure(closure_for(builtin, code, closure)?);
            let takes_namespace = code.unit().get().kind == UnitKind::Class;
            if takes_namespace { call_1(cx, function.value(), namespace) } else { call_0(cx, function.value()) }
        }
        Some(code) => code.evaluate_in(cx, globals, namespace),
        None if closure.is_some() => {
            Err(Type::TypeError.error("closure can only be used when source is a code object"))
        }
        None => {
            let options = inherited_options(cx);
            let mode = if builtin == "eval" { Mode::Expression } else { Mode::Module };
            let code = link_text(cx, mode, source, options, globals, has_own_namespace)?;
            let unit = code.unit().get().clone();
            crate::report::issue_warnings(cx, unit, source)?;
            code.evaluate(cx, namespace)
        }
    }
}

fn closure_for(builtin: &str, code: Code, closure: Option<Value>) -> Result<Option<Tuple>> {
    let needed = code.unit().get().free_variables.len();
    let fits = |cells: &Tuple| cells.len() == needed && cells.items().iter().all(|&cell| Cell::of(cell).is_some());
    Err(Type::TypeError.error(match closure.and_then(Tuple::exactly).filter(fits) {
        _ if needed == 0 && closure.is_none() => return Ok(None),
        _ if needed == 0 => "cannot use a closure with this code object".to_owned(),
        Some(cells) => return Ok(Some(cells)),
        None if builtin == "eval" => "code object passed to eval() may not contain free variables".to_owned(),
        None => format!("code object requires a closure of exactly length {needed}"),
    }))
}

fn wrong_globals(builtin: &str, given: Value) -> Exception {
    match class_of(given).special(Name::GetItem) {
        _ if builtin == "exec" => Type::TypeError.error_about("exec() globals must be a dict, not {}", given),
        Some(_) => Type::TypeError.error("globals must be a real dict; try eval(expr, {}, mapping)"),
        None => Type::TypeError.error("globals must be a dict"),
    }
}

#[collects]
fn link_text(
    cx: Cx,
    mode: Mode,
    source: Value,
    options: Options,
    globals: Dict,
    has_own_namespace: bool,
) -> Result<Code> {
    let filename = Str::interned("<string>");
    let complaint = match mode {
        Mode::Expression => "eval() arg 1 must be a string, bytes or code object",
        _ => "exec() arg 1 must be a string, bytes or code object",
    };
    let whole = source_text(cx, source, filename, complaint)?;
    let text = if mode == Mode::Expression { whole.trim_start_matches([' ', '\t']) } else { &whole };
    let unit = compile_with(text, "<string>", mode, options).map_err(|error| syntax_error(error, filename, text))?;
    Ok(Code::link(&if has_own_namespace { Arc::new(unit.with_own_namespace()) } else { unit }, globals))
}
