//! Python functions, and the cells and tracebacks through which their workings can be seen.

use super::exception::optional;
use super::{address, required_name};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Type::Function.class();
    class.define(cx, definitions![bind, invoke, repr, name, set_name, qualified_name, set_qualified_name]);
    class.define(cx, definitions![doc, set_doc, module, set_module, closure, globals, code, set_code]);
    class.define(cx, definitions![defaults, set_defaults, keyword_defaults, set_keyword_defaults]);
    class.define(cx, definitions![new, builtins]);
    Type::Cell.class().define(cx, definitions![new_cell, cell_contents, set_cell_contents, cell_repr]);
    Type::Cell.class().define(cx, COMPARISONS);
    Type::Cell.class().set_own(cx, Name::Hash.str(), Some(NONE));
    Type::Traceback
        .class()
        .define(cx, definitions![new_traceback, tb_next, set_tb_next, tb_lineno, tb_frame, tb_lasti]);
}

#[builtin(static_method, name = "__new__")]
fn new(
    _class: Class,
    #[named] code: Code,
    #[named] globals: Dict,
    #[named] name: Option<Value>,
    #[named] argdefs: Option<Value>,
    #[named] closure: Option<Value>,
    #[named] kwdefaults: Option<Value>,
) -> Result<Function> {
    let name = optional(name.unwrap_or(NONE), Str::of, "arg 3 (name) must be None or string")?;
    let defaults = optional(argdefs.unwrap_or(NONE), Tuple::of, "arg 4 (defaults) must be None or tuple")?;
    let closure = optional(closure.unwrap_or(NONE), Tuple::of, "arg 5 (closure) must be None or tuple")?;
    let keyword_defaults = optional(kwdefaults.unwrap_or(NONE), Dict::of, "arg 6 (kwdefaults) must be None or dict")?;
    check_closure(code, closure)?;
    let function = Function::from_code(code.linked_to(globals, false));
    function.set_name(name.unwrap_or(code.name()));
    function.set_defaults(defaults);
    function.set_keyword_defaults(keyword_defaults);
    function.set_closure(closure);
    Ok(function)
}

/// The interpreter trusts a closure to hold a cell for each free variable.
fn check_closure(code: Code, closure: Option<Tuple>) -> Result<()> {
    let (needed, cells) = (code.unit().get().free_variables.len(), closure.map(|cells| cells.items().to_vec()));
    match cells.as_deref().unwrap_or_default() {
        _ if needed > 0 && closure.is_none() => Err(Type::TypeError.error("arg 5 (closure) must be tuple")),
        cells if cells.len() != needed => Err(Type::ValueError.error(format!(
            "{} requires closure of length {needed}, not {}",
            code.name(),
            cells.len()
        ))),
        cells => match cells.iter().find(|&&cell| Cell::of(cell).is_none()) {
            Some(&other) => Err(Type::TypeError.error_about("arg 5 (closure) expected cell, found {}", other)),
            None => Ok(()),
        },
    }
}

#[builtin(static_method, name = "__new__")]
fn new_cell(_class: Class, content: Option<Value>) -> Cell {
    Cell::new(content.unwrap_or(Value::NULL))
}

#[builtin(getter, name = "__builtins__")]
fn builtins(this: Function) -> Dict {
    this.code().builtins()
}

#[builtin(traced, name = "__get__")]
fn bind(this: Function, instance: Value, _owner: Option<Value>) -> Value {
    if instance == NONE { this.value() } else { Method::new(this.value(), instance).value() }
}

/// The `__call__` of each class that the interpreter knows how to call.
#[builtin(name = "__call__")]
pub(super) fn invoke(cx: Cx, this: Value, _args: Args, keywords: Keywords) -> Result<Value> {
    if Function::of(this).is_none() && Method::of(this).is_none() && Builtin::of(this).is_none() {
        return Err(Type::TypeError.error_about("descriptor '__call__' doesn't apply to a '{}' object", this));
    }
    call(cx, this, keywords.args.slice(1, keywords.args.len() - 1), keywords.names)
}

#[builtin(name = "__repr__")]
fn repr(this: Function) -> Str {
    format!("<function {} at {}>", this.qualified_name(), address(this.value())).into()
}

#[builtin(getter, name = "__name__")]
fn name(this: Function) -> Str {
    this.name()
}

#[builtin(setter, name = "__name__")]
fn set_name(this: Function, value: Option<Value>) -> Result<()> {
    this.set_name(required_name(value, || "__name__ must be set to a string object".to_owned())?);
    Ok(())
}

#[builtin(getter, name = "__qualname__")]
fn qualified_name(this: Function) -> Str {
    this.qualified_name()
}

#[builtin(setter, name = "__qualname__")]
fn set_qualified_name(this: Function, value: Option<Value>) -> Result<()> {
    this.set_qualified_name(required_name(value, || "__qualname__ must be set to a string object".to_owned())?);
    Ok(())
}

#[builtin(getter, name = "__doc__")]
fn doc(this: Function) -> Value {
    this.doc()
}

#[builtin(setter, name = "__doc__")]
fn set_doc(this: Function, value: Option<Value>) {
    this.set_known_doc(value.unwrap_or(NONE));
}

#[builtin(getter, name = "__module__")]
fn module(this: Function) -> Value {
    this.module()
}

#[builtin(setter, name = "__module__")]
fn set_module(this: Function, value: Option<Value>) {
    this.set_module(value.unwrap_or(NONE));
}

#[builtin(getter, name = "__defaults__")]
fn defaults(this: Function) -> Option<Tuple> {
    this.defaults()
}

#[builtin(setter, name = "__defaults__")]
fn set_defaults(this: Function, value: Option<Value>) -> Result<()> {
    this.set_defaults(optional(value.unwrap_or(NONE), Tuple::of, "__defaults__ must be set to a tuple object")?);
    Ok(())
}

#[builtin(getter, name = "__kwdefaults__")]
fn keyword_defaults(this: Function) -> Option<Dict> {
    this.keyword_defaults()
}

#[builtin(setter, name = "__kwdefaults__")]
fn set_keyword_defaults(this: Function, value: Option<Value>) -> Result<()> {
    this.set_keyword_defaults(optional(
        value.unwrap_or(NONE),
        Dict::of,
        "__kwdefaults__ must be set to a dict object",
    )?);
    Ok(())
}

#[builtin(getter, name = "__closure__")]
fn closure(this: Function) -> Option<Tuple> {
    this.closure()
}

#[builtin(getter, name = "__globals__")]
fn globals(this: Function) -> Dict {
    this.globals()
}

#[builtin(getter, name = "__code__")]
fn code(this: Function) -> Code {
    this.code().visible()
}

#[builtin(setter, name = "__code__")]
fn set_code(cx: Cx, this: Function, value: Option<Value>) -> Result<()> {
    let code =
        value.and_then(Code::of).ok_or_else(|| Type::TypeError.error("__code__ must be set to a code object"))?;
    let (held, needed) = (this.closure().map_or(0, Tuple::len), code.unit().get().free_variables.len());
    if held != needed {
        let message = format!("{}() requires a code object with {held} free vars, not {needed}", this.name());
        return Err(Type::ValueError.error(message));
    }
    let linked = code.linked_to(this.globals(), false);
    this.set_code(cx, linked);
    Ok(())
}

#[builtin(getter)]
fn cell_contents(this: Cell) -> Result<Value> {
    non_null(this.content()).ok_or_else(|| Type::ValueError.error("Cell is empty"))
}

#[builtin(setter, name = "cell_contents")]
fn set_cell_contents(this: Cell, value: Option<Value>) {
    this.set_content(value.unwrap_or(Value::NULL));
}

#[builtin(name = "__repr__")]
fn cell_repr(this: Cell) -> Str {
    let content =
        non_null(this.content()).map(|content| format!("{} object at {}", type_name(content), address(content)));
    format!("<cell at {}: {}>", address(this.value()), content.as_deref().unwrap_or("empty")).into()
}

#[builtin(getter)]
fn tb_next(this: Traceback) -> Option<Traceback> {
    this.next()
}

#[builtin(setter, name = "tb_next")]
fn set_tb_next(this: Traceback, value: Option<Value>) -> Result<()> {
    let value = value.ok_or_else(|| Type::TypeError.error("can't delete tb_next attribute"))?;
    let next = optional(value, Traceback::of, &format!("expected traceback object, got '{}'", type_name(value)))?;
    if std::iter::successors(next, |entry| entry.next()).any(|entry| entry == this) {
        return Err(Type::ValueError.error("traceback loop detected"));
    }
    this.set_next(next);
    Ok(())
}

#[builtin(getter)]
fn tb_lineno(this: Traceback) -> i64 {
    this.code().unit().get().positions[this.pc()].line.into()
}

#[builtin(getter)]
fn tb_frame(this: Traceback) -> FrameObject {
    this.frame()
}

/// Offsets count two for an instruction, as CPython's do.
#[builtin(getter)]
fn tb_lasti(this: Traceback) -> usize {
    this.pc() * 2
}

#[builtin(static_method, name = "__new__")]
fn new_traceback(
    _class: Class,
    #[named] tb_next: Value,
    #[named] tb_frame: FrameObject,
    #[named] tb_lasti: i64,
    #[named] tb_lineno: i64,
) -> Result<Traceback> {
    let complaint = format!("expected traceback object or None, got '{}'", type_name(tb_next));
    let positions = Code::of_frame(tb_frame).unit().get().positions.clone();
    // An entry has only a pc, so that must be one on the line.
    let pcs = std::iter::once((tb_lasti / 2) as usize).chain(0..positions.len());
    let mut on_line = pcs.filter(|&pc| positions.get(pc).is_some_and(|at| i64::from(at.line) == tb_lineno));
    let pc = on_line.next().unwrap_or((tb_lasti.max(0) as usize / 2).min(positions.len() - 1));
    Ok(Traceback::new(optional(tb_next, Traceback::of, &complaint)?, tb_frame, pc))
}

/// An empty cell comes before any other.
#[collects]
fn compare_cells(cx: Cx, operator: Comparison, cell: Cell, other: Value) -> Result<Value> {
    let Some(other) = Cell::of(other) else { return Ok(NOT_IMPLEMENTED) };
    match (non_null(cell.content()), non_null(other.content())) {
        (Some(mine), Some(theirs)) => compare(cx, operator, mine, theirs),
        (mine, theirs) => Ok(from_bool(satisfies(operator, Some(mine.is_some().cmp(&theirs.is_some()))))),
    }
}

crate::containers::comparison_methods!(compare_cells, Cell);
