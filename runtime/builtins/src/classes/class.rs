//! What can be asked of a class, and changed in it, once it exists.

use super::mapping_proxy::MappingProxy;
use super::required_name;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    let class = Type::Type.class();
    class.define(cx, definitions![invoke, repr, mro, subclasses, dict]);
    class.define(cx, definitions![name, set_name, qualified_name, set_qualified_name, module, set_module]);
    class.define(cx, definitions![resolution_order, bases, set_bases, base]);
    builtins.add_class(cx, class);
}

/// `None` if it was made without a `__module__`.
pub(crate) fn module_of(class: Class) -> Option<Value> {
    if class.is_builtin() { Some(Str::interned("builtins").value()) } else { class.dict().get_name(Name::Module.str()) }
}

pub(super) fn full_name(class: Class) -> String {
    match module_of(class).and_then(Str::of).filter(|module| !module.is("builtins")) {
        Some(module) => format!("{module}.{}", class.qualified_name()),
        None => class.name().to_string(),
    }
}

#[builtin(traced, name = "__call__")]
fn invoke(cx: Cx, this: Class, _args: Args, keywords: Keywords) -> Result<Value> {
    instantiate(cx, this, keywords.args.slice(1, keywords.args.len() - 1), keywords.names)
}

#[builtin(name = "__repr__")]
fn repr(this: Class) -> Str {
    format!("<class '{}'>", full_name(this)).into()
}

#[builtin]
fn mro(this: Class) -> List {
    List::from_slice(&this.mro().map(Class::value).collect::<Vec<_>>())
}

#[builtin(getter, name = "__mro__")]
fn resolution_order(this: Class) -> Result<Tuple> {
    mro(this).to_tuple()
}

#[builtin(name = "__subclasses__")]
fn subclasses(this: Class) -> List {
    List::from_slice(&this.subclasses().into_iter().map(Class::value).collect::<Vec<_>>())
}

#[builtin(getter, name = "__dict__")]
fn dict(this: Class) -> MappingProxy {
    MappingProxy::new(this.dict())
}

#[builtin(traced, getter, name = "__name__")]
fn name(this: Class) -> Str {
    this.name()
}

#[builtin(setter, name = "__name__")]
fn set_name(this: Class, value: Option<Value>) -> Result<()> {
    this.set_name(assigned_name(this, "__name__", value)?);
    Ok(())
}

#[builtin(getter, name = "__qualname__")]
fn qualified_name(this: Class) -> Str {
    this.qualified_name()
}

#[builtin(setter, name = "__qualname__")]
fn set_qualified_name(this: Class, value: Option<Value>) -> Result<()> {
    this.set_qualified_name(assigned_name(this, "__qualname__", value)?);
    Ok(())
}

#[builtin(getter, name = "__module__")]
fn module(this: Class) -> Result<Value> {
    module_of(this).ok_or_else(|| unsupported("the __module__ of a class that type() was not given one for"))
}

#[builtin(setter, name = "__module__")]
fn set_module(cx: Cx, this: Class, value: Option<Value>) -> Result<()> {
    this.set_own(cx, Name::Module.str(), Some(assigned(this, "__module__", value)?));
    Ok(())
}

pub(super) fn assigned(class: Class, attribute: &str, value: Option<Value>) -> Result<Value> {
    let verb = if class.is_builtin() { "set" } else { "delete" };
    value.filter(|_| !class.is_builtin()).ok_or_else(|| {
        Type::TypeError.error(format!("cannot {verb} '{attribute}' attribute of immutable type '{}'", class.name()))
    })
}

fn assigned_name(class: Class, attribute: &str, value: Option<Value>) -> Result<Str> {
    let value = assigned(class, attribute, value)?;
    required_name(Some(value), || {
        format!("can only assign string to {}.{attribute}, not '{}'", class.name(), type_name(value))
    })
}

#[builtin(getter, name = "__bases__")]
fn bases(this: Class) -> Tuple {
    this.bases()
}

#[builtin(setter, name = "__bases__")]
fn set_bases(cx: Cx, this: Class, value: Option<Value>) -> Result<()> {
    let (value, name) = (assigned(this, "__bases__", value)?, this.name());
    let bases: Vec<Class> = match Tuple::of(value).map(|bases| bases.items().to_vec()) {
        None => Err(format!("can only assign tuple to {name}.__bases__, not {}", type_name(value))),
        Some(none) if none.is_empty() => Err(format!("can only assign non-empty tuple to {name}.__bases__, not ()")),
        Some(items) => {
            let complaint = |item| format!("{name}.__bases__ must be tuple of classes, not '{}'", type_name(item));
            items.into_iter().map(|item| Class::of(item).ok_or_else(|| complaint(item))).collect()
        }
    }
    .map_err(|message| Type::TypeError.error(message))?;
    this.rebase(cx, bases)
}

#[builtin(getter, name = "__base__")]
fn base(this: Class) -> Option<Class> {
    this.base()
}
