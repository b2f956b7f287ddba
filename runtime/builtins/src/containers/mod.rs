use sidewinder_core::prelude::*;

#[collects]
pub(crate) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, definitions![len]);
}

#[builtin(traced)]
fn len(cx: Cx, object: Value) -> Result<i64> {
    length(cx, object)
}
