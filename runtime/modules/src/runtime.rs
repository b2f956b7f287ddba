//! `_sidewinder`: what the runtime's own Python modules need from Rust. It is no API.

use sidewinder_builtins::system::{builtin_module, builtin_module_names, embedded_code, private_module};
use sidewinder_builtins::{copy_bytes, structure, structure_class};
use sidewinder_compiler::{BYTECODE_VERSION, CodeUnit};
use sidewinder_core::prelude::*;

#[builtin(name = "_sidewinder")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(cx, definitions![library_paths, library_has, library_code, library_source, builtin_names]);
    module.define(
        cx,
        definitions![make_builtin, in_file, hash_source, constant_structure, thread_extensions, set_monitor],
    );
    module.define(cx, definitions![report_unraisable, private_module]);
    crate::namespace::install(cx, module);
    module.add(cx, "library_root", Str::from_text(&vm().library().get().root).value());
    module.add(cx, "bytecode_version", from_i64((BYTECODE_VERSION >> 1) as i64));
    module.add(cx, "version", Str::from_text(env!("CARGO_PKG_VERSION")).value());
}

fn strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Tuple {
    Tuple::new(&texts.into_iter().map(|text| Str::from_text(text.as_ref()).value()).collect::<Vec<_>>())
}

#[builtin]
fn library_paths() -> Tuple {
    strings((vm().library().get().paths)())
}

#[builtin]
fn library_has(path: Str) -> bool {
    (vm().library().get().bytecode)(&path.to_string()).is_some()
}

/// Running it with `globals` takes no further linking.
#[builtin]
fn library_code(path: Str, filename: Str, globals: Dict) -> Option<Code> {
    embedded_code(&path.to_string(), &filename.to_string(), globals)
}

#[builtin]
fn library_source(path: Str) -> Option<Str> {
    (vm().library().get().source)(&path.to_string()).map(Str::from)
}

#[builtin]
fn builtin_names() -> Tuple {
    strings(builtin_module_names())
}

#[builtin]
fn make_builtin(cx: Cx, name: Str) -> Result<Option<Module>> {
    builtin_module(cx, name)
}

/// The same code, as if it had been compiled from another file.
#[builtin]
fn in_file(code: Code, filename: Str) -> Code {
    let mut unit = code.unit().get().clone();
    CodeUnit::move_to_file(&mut unit, &filename.to_string().into());
    Code::link(&unit, code.globals())
}

#[builtin(name = "hash_bytes")]
fn hash_source(seed: i64, data: Value) -> Result<Bytes> {
    Ok(Bytes::new(&xxhash_rust::xxh3::xxh3_64_with_seed(&copy_bytes(data)?, seed as u64).to_le_bytes()))
}

/// The one instance of a new structure class, such as `sys.flags`.
#[builtin]
fn constant_structure(cx: Cx, name: Str, fields: Str, values: Tuple) -> Result<Tuple> {
    let [name, fields] = [name, fields].map(|text| text.to_string());
    if fields.split_whitespace().filter(|&field| field != "|").count() != values.len() {
        return Err(Type::ValueError.error("a structure needs one value for each field"));
    }
    let class = structure_class(cx, name.leak(), fields.leak());
    structure(class, values.items())
}

#[builtin(traced)]
fn thread_extensions() -> Dict {
    vm().thread().extensions()
}

#[builtin]
fn set_monitor(cx: Cx, function: Value, wants_opcodes: bool) {
    vm().hooks().install_monitor(cx, function, wants_opcodes);
}

#[builtin]
fn report_unraisable(cx: Cx, error: Exception, activity: Str, culprit: Value) {
    sidewinder_builtins::system::report_unraisable(cx, unraisable(error, &activity.to_string(), culprit));
}
