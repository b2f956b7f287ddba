//! The import statements. Finding and loading a module is up to `builtins.__import__`.

use super::variables::find_builtin;
use crate::prelude::*;

#[residual]
pub(super) fn import(cx: Cx, code: Code, name: Str, from_list: Value, level: u8) -> Result<Value> {
    let found = find_builtin(cx, code, Name::Import.str())?;
    let function = found.ok_or_else(|| Type::ImportError.error("__import__ not found"))?;
    let _setting_up = sidewinder_metainterp::setting_up();
    let arguments = vec![name.value(), code.globals().value(), NONE, from_list, from_length(level.into())];
    call_with(cx, function, arguments, Vec::new())
}

#[residual]
pub(super) fn import_from(cx: Cx, module: Value, name: Str) -> Result<Value> {
    if let Some(value) = find_attribute(cx, module, name)? {
        return Ok(value);
    }
    let package = find_attribute(cx, module, Name::Name.str())?.and_then(Str::of);
    // In a circular import, a submodule is not an attribute of its package yet.
    if let Some(submodule) = package.and_then(|package| vm().modules().get_name(format!("{package}.{name}").into())) {
        return Ok(submodule);
    }
    let is_partial = Module::of(module).is_some_and(Module::is_initializing);
    let file = find_attribute(cx, module, Name::File.str())?.and_then(Str::of);
    let source = package.map_or("<unknown module name>".into(), |name| name.to_string());
    let source = match is_partial {
        true => format!("partially initialized module '{source}' (most likely due to a circular import)"),
        false => format!("'{source}'"),
    };
    let location = file.map_or("unknown location".into(), |file| file.to_string());
    let error = Type::ImportError.error(format!("cannot import name '{name}' from {source} ({location})"));
    Err(error
        .with_field("name", package.into_value())
        .with_field("path", file.into_value())
        .with_field("name_from", name.value()))
}

#[residual]
pub(super) fn import_star(cx: Cx, module: Value, namespace: Value) -> Result<()> {
    let all = find_attribute(cx, module, Name::All.str())?;
    let names = if let Some(all) = all { all } else { get_attribute(cx, module, Name::Dict.str())? };
    for name in List::collect(cx, names)?.to_vec() {
        let name = Str::of(name)
            .ok_or_else(|| Type::TypeError.error_about("Item in __all__ must be str, not {}", name))?
            .intern();
        if all.is_some() || name.codes().next() != Some('_'.into()) {
            let value = get_attribute(cx, module, name)?;
            set_item(cx, namespace, name.value(), value)?;
        }
    }
    Ok(())
}
