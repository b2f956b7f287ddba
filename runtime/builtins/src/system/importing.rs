//! `__import__`. Invariant: a module is in `sys.modules` from before its code runs, so that circular imports end, and
//! is removed if that code fails.

use super::os::{absolute, from_os, os_error, to_path};
use super::{extension, sys, sys_attribute};
use crate::syntax_error;
use sidewinder_compiler::{Mode, compile, decode_source};
use sidewinder_core::prelude::*;
use std::path::PathBuf;

const NATIVE_MODULES: &str = "native modules";

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    vm().extensions().insert_name(cx, Str::interned(NATIVE_MODULES), Dict::empty().value());
    sys().add(cx, "modules", vm().modules().value());
    builtins.define(cx, definitions![import]);
}

fn native_modules() -> Dict {
    extension(NATIVE_MODULES).and_then(Dict::of).expect("the builtins are installed")
}

/// Each function has the name of a module, and fills in that module when it is first imported.
#[collects]
pub fn register_modules(cx: Cx, initializers: &'static [Definition]) {
    Module::new(native_modules()).define(cx, initializers);
}

#[collects]
pub fn run_file(cx: Cx, module: Module, path: PathBuf, bytes: Vec<u8>) -> Result<()> {
    let filename = from_os(&path);
    module.add(cx, "__file__", filename.value());
    let decoded = decode_source(&bytes, &filename.to_string());
    match decoded {
        Ok(source) => run_source(cx, module, filename, source),
        Err(error) => {
            let readable = String::from_utf8_lossy(&bytes).into_owned();
            Err(syntax_error(error, filename, &readable))
        }
    }
}

#[collects]
pub fn run_source(cx: Cx, module: Module, filename: Str, source: String) -> Result<()> {
    module.add(cx, "__builtins__", builtins_for(module));
    let name = filename.to_string();
    let compiled = compile(&source, &name, Mode::Module);
    let code = match compiled {
        Ok(unit) => Code::link(&unit, module.dict())?,
        Err(error) => return Err(syntax_error(error, filename, &source)),
    };
    remember_source(cx, name.into(), source);
    code.evaluate(cx, module.dict().value()).map(drop)
}

/// The main module has the `builtins` module itself, and the others its dict.
fn builtins_for(module: Module) -> Value {
    cached("builtins")
        .filter(|_| module.name().is_some_and(|name| name.is("__main__")))
        .unwrap_or(vm().builtins().value())
}

#[builtin(name = "__import__")]
fn import(
    cx: Cx,
    #[named] name: Str,
    #[named] globals: Option<Value>,
    #[named] locals_: Option<Value>,
    #[named] fromlist: Option<Value>,
    #[named] level: Option<i64>,
) -> Result<Value> {
    _ = locals_;
    let name = name.to_string();
    let full_name = resolve(&name, globals, level.unwrap_or(0))?;
    let module = import_module(cx, full_name.clone())?;
    if let Some(names) = fromlist
        && is_true(cx, names)?
    {
        import_submodules(cx, module, full_name, names, true)?;
        return Ok(module);
    }
    // `import a.b.c` binds `a`.
    let first_end = full_name.len() - name.find('.').map_or(0, |dot| name.len() - dot);
    let first = full_name[..first_end].to_owned();
    import_module(cx, first)
}

/// The absolute name.
fn resolve(name: &str, globals: Option<Value>, level: i64) -> Result<String> {
    let Ok(level) = usize::try_from(level) else { return Err(Type::ValueError.error("level must be >= 0")) };
    if level == 0 {
        return if name.is_empty() { Err(Type::ValueError.error("Empty module name")) } else { Ok(name.into()) };
    }
    let globals = globals.and_then(Dict::of).ok_or_else(|| Type::TypeError.error("globals must be a dict"))?;
    let package = globals.get_name(Str::from_text("__package__")).and_then(Str::of).filter(|name| name.length() > 0);
    let package = package.map(|package| package.to_string());
    let package =
        package.ok_or_else(|| Type::ImportError.error("attempted relative import with no known parent package"))?;
    let base = package.rsplitn(level, '.').nth(level - 1);
    let base = base.ok_or_else(|| Type::ImportError.error("attempted relative import beyond top-level package"))?;
    Ok(if name.is_empty() { base.into() } else { format!("{base}.{name}") })
}

/// Imports those of `names` that a package lacks as attributes and has as submodules.
#[collects]
fn import_submodules(cx: Cx, package: Value, package_name: String, names: Value, expands_star: bool) -> Result<()> {
    let Some(folders) = find_attribute(cx, package, Str::interned("__path__"))? else { return Ok(()) };
    for item in List::collect(cx, names)?.to_vec() {
        let complaint = if expands_star {
            "Item in ``from list'' must be str, not {}"
        } else {
            "Item in __all__ must be str, not {}"
        };
        let name = Str::of(item).ok_or_else(|| Type::TypeError.error_about(complaint, item))?.intern();
        if name.is("*") {
            if expands_star && let Some(all) = find_attribute(cx, package, Name::All.str())? {
                import_submodules(cx, package, package_name.clone(), all, false)?;
            }
        } else if find_attribute(cx, package, name)?.is_none() {
            let full_name = format!("{package_name}.{name}");
            if cached(&full_name).is_none() {
                load_child(cx, Some(package), folders, full_name)?;
            }
        }
    }
    Ok(())
}

fn cached(name: &str) -> Option<Value> {
    vm().modules().get_name(Str::from_text(name))
}

#[collects]
fn import_module(cx: Cx, name: String) -> Result<Value> {
    let _deeper = deeper()?;
    let quoted = to_repr(cx, Str::from_text(&name).value())?;
    let parent_name = name.rsplit_once('.').map(|(parent, _)| parent.to_owned());
    let parent = match parent_name.clone() {
        Some(package) if cached(&name).is_none() => Some(import_module(cx, package)?),
        _ => None,
    };
    // The parent's code may have imported it.
    let message = match cached(&name) {
        Some(NONE) => format!("import of {name} halted; None in sys.modules"),
        Some(module) => return Ok(module),
        None => {
            let folders = match parent {
                Some(package) => find_attribute(cx, package, Str::interned("__path__"))?,
                None => Some(sys_attribute("path")?),
            };
            match folders {
                Some(folders) => match load_child(cx, parent, folders, name.clone())? {
                    Some(module) => return Ok(module),
                    None => format!("No module named {quoted}"),
                },
                None => format!("No module named {quoted}; '{}' is not a package", parent_name.unwrap_or_default()),
            }
        }
    };
    let error = Type::ModuleNotFoundError.error(message);
    set_attribute(cx, error.value(), Str::interned("name"), Str::from(name).value())?;
    Err(error)
}

/// Where a module is on disk. A plain module has no folders, and a namespace package has no file.
struct Location {
    file: Option<PathBuf>,
    folders: Vec<PathBuf>,
}

fn locate(entries: List, name: &str) -> Option<Location> {
    if name.is_empty() || name.contains('/') {
        return None;
    }
    let mut portions = Vec::new();
    for entry in entries.to_vec().into_iter().filter_map(|entry| to_path(Str::of(entry)?).ok()) {
        let folder = absolute(&entry).join(name);
        let (initializer, file) = (folder.join("__init__.py"), folder.with_extension("py"));
        if initializer.is_file() {
            return Some(Location { file: Some(initializer), folders: vec![folder] });
        } else if file.is_file() {
            return Some(Location { file: Some(file), folders: Vec::new() });
        } else if folder.is_dir() {
            portions.push(folder);
        }
    }
    (!portions.is_empty()).then_some(Location { file: None, folders: portions })
}

/// `None` if there is no such module.
#[collects]
fn load_child(cx: Cx, parent: Option<Value>, folders: Value, name: String) -> Result<Option<Value>> {
    let (parent_name, child) = name.rsplit_once('.').unwrap_or(("", &name));
    let (key, parent_name, child) = (Str::from_text(&name), Str::from_text(parent_name), Str::interned(child));
    let initializer = native_modules().get_name(key);
    let location = if initializer.is_some() {
        Location { file: None, folders: Vec::new() }
    } else {
        let entries = List::collect(cx, folders)?;
        let Some(location) = locate(entries, &child.to_string()) else { return Ok(None) };
        location
    };
    let module = Module::named(cx, key);
    module.add(cx, "__package__", if location.folders.is_empty() { parent_name } else { key }.value());
    if !location.folders.is_empty() {
        let folders: Vec<Value> = location.folders.iter().map(|folder| from_os(folder).value()).collect();
        let folders = List::from_slice(&folders);
        module.add(cx, "__path__", folders.value());
    }
    vm().modules().insert_name(cx, key, module.value());
    if let Err(error) = initialize(cx, module, initializer, location.file) {
        vm().modules().remove_name(cx, key);
        return Err(error);
    }
    // A module may put something else in its own place.
    let loaded = vm().modules().get_name(key).ok_or_else(|| Type::KeyError.error_with(key.value()))?;
    if let Some(parent) = parent {
        set_attribute(cx, parent, child, loaded)?;
    }
    Ok(Some(loaded))
}

#[collects]
fn initialize(cx: Cx, module: Module, initializer: Option<Value>, file: Option<PathBuf>) -> Result<()> {
    if let Some(initializer) = initializer {
        call_1(cx, initializer, module.value())?;
    }
    let Some(path) = file else { return Ok(()) };
    let (contents, filename) = (std::fs::read(&path), from_os(&path));
    match contents {
        Ok(bytes) => run_file(cx, module, path, bytes),
        Err(error) => Err(os_error(cx, error, Some(filename))),
    }
}
