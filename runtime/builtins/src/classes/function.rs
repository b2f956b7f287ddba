//! Python functions. Invariant: a function has a cell for each free variable of its code.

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
