//! `__import__`. It answers by itself for builtin modules and for those that are loaded, and leaves the rest to `importlib`.
//!
//! Invariant: `importlib` is set up only when a program first needs it, so a script that imports no file never pays for it.

use super::embedded::{call_embedded, embedded, run_embedded};
use sidewinder_core::prelude::*;

const IMPORTLIB: &str = "_frozen_importlib";

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    super::sys().add(cx, "modules", vm().modules().value());
    builtins.define(cx, definitions![import]);
}

fn initializers() -> Dict {
    vm().extension_or("native modules", Dict::empty)
}

pub(super) fn made_modules() -> Dict {
    vm().extension_or("builtin modules", Dict::empty)
}

/// A builtin module, if it has ever been imported.
pub fn made_module(name: &str) -> Option<Module> {
    made_modules().get_name(Str::from_text(name)).and_then(Module::of)
}

/// Each function has the name of a module, and fills in that module when it is first imported.
#[collects]
pub fn register_modules(cx: Cx, definitions: &'static [Definition]) {
    Module::new(initializers()).define(cx, definitions);
}

/// Those that are native, and those of the library's `modules` folder.
pub fn builtin_module_names() -> Vec<String> {
    let native = initializers().to_vec().into_iter().filter_map(|(name, _)| Some(Str::of(name)?.to_string()));
    let paths = (vm().library().get().paths)();
    let written =
        paths.into_iter().filter_map(|path| Some(path.strip_prefix("modules/")?.strip_suffix(".py")?.to_owned()));
    let mut names: Vec<_> = native.chain(written).chain(["builtins", "sys"].map(String::from)).collect();
    names.sort();
    names
}

/// Each is made once, whatever becomes of `sys.modules`, since native classes are.
#[collects]
pub fn builtin_module(cx: Cx, name: Str) -> Result<Option<Module>> {
    let made = made_modules();
    if let Some(known) = made.get_name(name) {
        return Ok(Module::of(known));
    }
    let text = name.to_string();
    let initializer = initializers().get_name(name);
    if initializer.is_none() && (vm().library().get().bytecode)(&format!("modules/{text}.py")).is_none() {
        return Ok(None);
    }
    let module = Module::named(cx, name);
    module.add(cx, "__package__", Str::interned("").value());
    made.insert_name(cx, name, module.value());
    let outcome = match initializer {
        Some(initializer) => call_1(cx, initializer, module.value()).map(drop),
        None => run_embedded(cx, "modules", text, module).map(drop),
    };
    if outcome.is_err() {
        made.remove_name(cx, name);
    }
    outcome.and(Ok(Some(module)))
}

/// A global of the module that `import module` loads.
#[collects]
pub fn import_name(cx: Cx, module: &'static str, name: &'static str) -> Result<Value> {
    let (module, name) = (Str::interned(module), Str::interned(name));
    let loaded = import(cx, module, None, None, Some(Tuple::new(&[name.value()]).value()), None)?;
    get_attribute(cx, loaded, name)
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
    let (globals, names, level) = (globals.unwrap_or(NONE), fromlist.unwrap_or(NONE), level.unwrap_or(0));
    if let Some(module) = import_quickly(cx, name, globals, names, level)? {
        return Ok(module);
    }
    let importlib = call_embedded(cx, "_startup", "complete", Vec::new())?;
    let arguments: Vec<Value> = vec![name.value(), globals, locals_.unwrap_or(NONE), names, from_i64(level)];
    crate::call_named(cx, importlib, "__import__", arguments).inspect_err(|&error| hide_importlib(error))
}

#[collects]
fn import_quickly(cx: Cx, name: Str, globals: Value, names: Value, level: i64) -> Result<Option<Value>> {
    let full_name = if level == 0 { Some(name) } else { resolve(name, globals, level) };
    let Some(full_name) = full_name else { return Ok(None) };
    if vm().modules().get_name(full_name).is_none()
        && vm().modules().get_name(Str::interned(IMPORTLIB)).is_none()
        && let Some(module) = builtin_module(cx, full_name)?
    {
        vm().modules().insert_name(cx, full_name, module.value());
    }
    let Some(module) = vm().modules().get_name(full_name).and_then(Module::of) else { return Ok(None) };
    // Another thread may be running its code, which `importlib` waits for.
    if vm().has_threads() && module.is_initializing() {
        return Ok(None);
    }
    let has = |name: Value| Str::of(name).is_some_and(|name| module.dict().get_name(name).is_some());
    Ok(match (Tuple::of(names).filter(|names| names.len() > 0), name.codes().position(|code| code == u32::from('.'))) {
        // A package may lack one of the names because it is a submodule.
        (Some(names), _) => Some(module.value())
            .filter(|_| !has(Str::interned("__path__").value()) || names.items().iter().all(|&name| has(name))),
        _ if names != NONE => None,
        (None, None) => Some(module.value()),
        // `import a.b.c` binds `a`.
        (None, Some(dot)) => vm().modules().get_name(name.substring(0..dot)).filter(|_| level == 0),
    })
}

/// The absolute name, if nothing is wrong with a relative one.
fn resolve(name: Str, globals: Value, level: i64) -> Option<Str> {
    let package = Str::of(Dict::of(globals)?.get_name(Str::interned("__package__"))?)?;
    let dots = (0..package.length()).rev().filter(|&index| package.code_at(index) == u32::from('.'));
    let end =
        std::iter::once(package.length()).chain(dots).nth(usize::try_from(level).ok()? - 1).filter(|&end| end > 0)?;
    let (base, dot) = (package.substring(0..end), Str::character('.'.into()));
    if name.length() == 0 { Some(base) } else { Str::concatenate(&[base, dot, name]).ok() }
}

/// Drops `importlib`'s frames from the traceback: all of them for an import that failed, and otherwise those that only led
/// to a module's code.
fn hide_importlib(error: Exception) {
    let entries: Vec<_> = std::iter::successors(error.traceback(), |entry| entry.next()).collect();
    let is_machinery =
        |entry: &Traceback| entry.code().unit().get().filename.starts_with("<frozen importlib._bootstrap");
    let is_hidden = |run: &[Traceback]| {
        let last = run[run.len() - 1];
        is_machinery(&last) && (error.is(Type::ImportError) || last.code().name().is("_call_with_frames_removed"))
    };
    let runs = entries.chunk_by(|one, next| is_machinery(one) && is_machinery(next)).filter(|run| !is_hidden(run));
    let first = runs.flatten().rev().fold(None, |next, &entry| {
        entry.set_next(next);
        Some(entry)
    });
    error.set_traceback(first);
}

/// `warnings.warn(message, category)`, as from the innermost Python call.
#[collects]
pub fn warn(cx: Cx, category: Type, message: String) -> Result<()> {
    let function = import_name(cx, "warnings", "warn")?;
    call_2(cx, function, Str::from(message).value(), category.class().value()).map(drop)
}

/// The `__getattr__` of `sys`, until most of its attributes have been made.
#[builtin(name = "__getattr__")]
pub fn complete_sys(cx: Cx, name: Str) -> Result<Value> {
    call_0(cx, embedded(cx, "_startup", "complete")?)?;
    get_attribute(cx, super::sys().value(), name.intern())
}
