use sidewinder_core::prelude::*;

#[collects]
pub(crate) fn install(cx: Cx, _builtins: Module) {}
