//! The parts of the runtime that are written in Python. Invariant: each is run on first use, so it costs nothing at
//! start-up, and is kept where a program's own modules cannot replace it.

use super::{extension, run_source};
use sidewinder_core::prelude::*;

const SOURCES: [(&str, &str); 4] = [
    ("_frames", include_str!("../../python/_frames.py")),
    ("_nodes", include_str!("../../python/_nodes.py")),
    ("_templates", include_str!("../../python/_templates.py")),
    ("_typing", include_str!("../../python/_typing.py")),
];

#[collects]
pub(crate) fn call_embedded(cx: Cx, module: &'static str, function: &'static str, args: Vec<Value>) -> Result<Value> {
    let module = match extension(module) {
        Some(loaded) => loaded,
        None => load(cx, module)?,
    };
    crate::classes::call_named(cx, module, function, args)
}

#[collects]
fn load(cx: Cx, name: &'static str) -> Result<Value> {
    let source = SOURCES.iter().find(|entry| entry.0 == name).expect("it is listed above").1;
    let module = Module::named(cx, Str::interned(name));
    run_source(cx, module, format!("<embedded {name}>").into(), source.to_owned())?;
    vm().extensions().insert_name(cx, Str::interned(name), module.value());
    Ok(module.value())
}
