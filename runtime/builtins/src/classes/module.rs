//! Modules as objects.

use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    Type::Module.class().define(cx, definitions![new, init, dict, repr]);
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Module> {
    let dict = Dict::empty();
    dict.make_namespace();
    Ok(Module::new_as(class.record_as(Type::Module.class())?, dict))
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: Module, #[named] name: Str, #[named] doc: Option<Value>) {
    this.add(cx, "__name__", name.value());
    this.add(cx, "__doc__", doc.unwrap_or(NONE));
    this.add(cx, "__package__", NONE);
    this.add(cx, "__loader__", NONE);
    this.add(cx, "__spec__", NONE);
}

#[builtin(getter, name = "__dict__")]
fn dict(this: Module) -> Dict {
    this.dict()
}

/// Of the modules with no file, only those that Python code made have a `__loader__` of `None`.
#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Module) -> Result<Str> {
    let name = to_repr(cx, this.name().unwrap_or(Str::from_text("?")).value())?;
    let origin = match this.dict().get_name(Name::File.str()) {
        Some(file) => {
            let file = to_repr(cx, file)?;
            format!(" from {file}")
        }
        None if this.dict().get_name(Str::interned("__loader__")) == Some(NONE) => String::new(),
        None => " (built-in)".to_owned(),
    };
    Ok(format!("<module {name}{origin}>").into())
}
