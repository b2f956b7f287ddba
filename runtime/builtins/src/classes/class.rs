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
    class.define(cx, definitions![doc, set_doc, text_signature]);
    class.define(cx, super::class_layout::MEMBERS);
    builtins.add_class(cx, class);
}

/// `None` if it was made without a `__module__`.
pub(crate) fn module_of(class: Class) -> Option<Value> {
    let own = class.dict().get_name(Name::Module.str());
    if class.is_builtin() {
        own.filter(|&own| Str::of(own).is_some()).or(Some(Str::interned("builtins").value()))
    } else {
        own
    }
}

pub fn full_name(class: Class) -> String {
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
fn mro(this: Class) -> Result<List> {
    Ok(List::from_slice(&this.default_mro()?.into_iter().map(Class::value).collect::<Vec<_>>()))
}

/// Asks the metaclass for the MRO of `class` and of its subclasses, if it has its own `mro`.
#[collects]
pub(super) fn consult_metaclass(cx: Cx, class: Class) -> Result<()> {
    let name = Str::interned("mro");
    let own = class_of(class.value()).lookup(name).filter(|&own| Some(own) != Type::Type.class().lookup(name));
    if let Some(method) = own {
        let order = List::collect(cx, call_method_0(cx, method, class.value())?)?;
        class.impose_mro(cx, order.to_vec())?;
    }
    for subclass in class.subclasses() {
        consult_metaclass(cx, subclass)?;
    }
    Ok(())
}

#[builtin(getter, name = "__mro__")]
fn resolution_order(this: Class) -> Tuple {
    Tuple::new(&this.mro().map(Class::value).collect::<Vec<_>>())
}

/// A class does not inherit it.
#[builtin(getter, name = "__doc__")]
fn doc(cx: Cx, this: Class) -> Result<Value> {
    match this.dict().get_name(Name::Doc.str()) {
        Some(own) if !this.is_builtin() || Str::of(own).is_some() => bind_descriptor(cx, own, None, this),
        _ => Ok(NONE),
    }
}

#[builtin(setter, name = "__doc__")]
fn set_doc(cx: Cx, this: Class, value: Option<Value>) -> Result<()> {
    this.set_own(cx, Name::Doc.str(), Some(assigned(this, "__doc__", value)?));
    Ok(())
}

/// `inspect` falls back on `__new__` and `__init__`.
#[builtin(getter, name = "__text_signature__")]
fn text_signature(_class: Class) {}

#[builtin(name = "__subclasses__")]
fn subclasses(cx: Cx, this: Class) -> List {
    // The list revives those that are garbage. Near the heap's limit they go first, or it could cause a `MemoryError`.
    _ = cx.make_room(sidewinder_gc::max_size() / 4);
    List::from_slice(&this.subclasses().into_iter().map(Class::value).collect::<Vec<_>>())
}

#[builtin(getter, name = "__dict__")]
fn dict(this: Class) -> MappingProxy {
    MappingProxy::new(this.dict().value())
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
    module_of(this).ok_or_else(|| Type::AttributeError.error("__module__"))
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
    this.rebase(cx, bases)?;
    consult_metaclass(cx, this)
}

#[builtin(getter, name = "__base__")]
fn base(this: Class) -> Option<Class> {
    this.base()
}
